//! Rust closures as subs.

use super::error::{Failure, MachineResult};
use super::{Core, Engine, Entered, Error, FromValues, IntoValues, Result, Value};
use crate::Vm;
use pmc::{Args, Context, ErrorKind, Res, Runtime, Throw};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::{Rc, Weak};

/// An embedder's closure, as the machine holds it.
struct Function<F> {
    /// The machine owns the closure, so the closure must not own the machine.
    core: Weak<Core>,
    body: Option<F>,
}

impl<F> Function<F> {
    fn parts(&self) -> Option<(Engine, &F)> {
        Some((Engine(self.core.upgrade()?), self.body.as_ref()?))
    }
}

/// The collector drops it, and what it has captured may have a `Drop` that calls the engine.
impl<F> Drop for Function<F> {
    fn drop(&mut self) {
        let Some(core) = self.core.upgrade() else { return };
        let was_poisoned = core.is_poisoned.replace(true);
        self.body = None;
        core.is_poisoned.set(was_poisoned);
    }
}

impl Engine {
    /// Makes a sub of a closure, and stores it as [`Engine::set_global`] does.
    ///
    /// An `Err` or a panic becomes an exception that PIR can catch. When the closure calls PIR,
    /// an exception comes back to it as an `Err` before any handler of its own caller sees it.
    ///
    /// ```
    /// use corella::{Engine, Error};
    ///
    /// let engine = Engine::new();
    /// engine.define_function("divide", |_, (a, b): (i64, i64)| {
    ///     a.checked_div(b).ok_or_else(|| Error::new("no quotient"))
    /// })?;
    /// let output = engine.capture_output()?;
    /// engine.run_source(".sub main\n $I0 = divide(42, 6)\n say $I0\n.end")?;
    /// assert_eq!(output.take_text(), "7\n");
    /// # Ok::<(), Error>(())
    /// ```
    pub fn define_function<A: FromValues, R: IntoValues>(
        &self,
        path: &str,
        body: impl Fn(&Engine, A) -> Result<R> + 'static,
    ) -> Result<()> {
        self.set_global(path, self.function(path.rsplit(';').next().unwrap_or(path), body)?)
    }

    /// The same, but the sub is in no namespace.
    pub fn function<A: FromValues, R: IntoValues>(
        &self,
        name: &str,
        body: impl Fn(&Engine, A) -> Result<R> + 'static,
    ) -> Result<Value> {
        let function = Function { core: Rc::downgrade(&self.0), body: Some(body) };
        let call = move |rt: &Runtime, args: Args| {
            let Some((engine, body)) = function.parts() else {
                return Err(rt.error(ErrorKind::InvalidOperation, "the engine has been dropped"));
            };
            engine.serve(Entered(Vm::of(rt)?), args, body)
        };
        self.enter(|entered @ Entered(vm)| {
            #[allow(unsafe_code)]
            // SAFETY: safe code can capture no handle, and `Function` shuts the engine while it is dropped.
            let sub = unsafe { vm.new_native_closure(vm.str(name), call) };
            Ok(Value::rooting(entered, sub.into()))
        })
    }

    fn serve<A: FromValues, R: IntoValues>(
        &self,
        entered: Entered,
        args: Args,
        body: &impl Fn(&Engine, A) -> Result<R>,
    ) -> Res<pmc::Values> {
        let Entered(vm) = entered;
        let lower = |failure| match failure {
            Failure::Thrown(thrown) => thrown,
            Failure::Foreign => self.raise(entered, Error::Foreign),
        };
        let args = unpack(entered, args).map_err(lower)?;
        vm.io.flush_output(vm)?;
        let outcome = vm.catch(|| Ok(catch_unwind(AssertUnwindSafe(|| body(self, args)))))?;
        let outcome = outcome.map_err(Throw::new)?;
        if let Err(panic) = &outcome
            && self.0.is_poisoned.get()
        {
            // It came through the machine, which cannot go on.
            std::panic::resume_unwind(Box::new(panic_message(&**panic).to_owned()));
        }
        if vm.is_unwinding() {
            return Err(pmc::Cause::Unwind.throw());
        }
        vm.check_interrupt()?;
        let results = outcome.unwrap_or_else(|panic| {
            Err(Error::new(format_args!("A Rust function panicked: {}", panic_message(&*panic))))
        });
        let results = results.map_err(|error| self.raise(entered, error))?;
        results.pass(entered, |results| Ok(results.into())).map_err(lower)
    }
}

fn unpack<A: FromValues>(entered @ Entered(vm): Entered, args: Args) -> MachineResult<A> {
    if args.positional.len() > A::MOST {
        return Err(vm.arity_error("many", args.positional.len(), A::MOST).into());
    }
    // This refuses named arguments.
    pmc::Unpacker::new(Args { positional: &[], ..args }).finish(vm)?;
    A::receive(entered, args.positional)
}

fn panic_message(panic: &(dyn std::any::Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
