//! What passes between native code and callables: arguments, results, and their unpacking.

use crate::heap::{Trace, Tracer};
use crate::{ErrorKind, FromValue, Native, Pmc, Ref, Res, Rooted, Runtime, Str, Throw, Value};

/// The positional results of a call.
pub type Values = Rooted<Value, 2>;

/// A function that PIR can call. A method's first positional argument is the object.
pub type NativeFn = fn(&Runtime, Args) -> Res<Values>;

#[derive(Clone, Copy, Default)]
pub struct Args<'a> {
    pub positional: &'a [Value],
    pub named: &'a [(Str, Value)],
}

impl Trace for Args<'_> {
    fn trace(&self, tracer: &mut Tracer) {
        self.positional.trace(tracer);
        self.named.trace(tracer);
    }
}

impl<'a> Args<'a> {
    pub fn positional(positional: &'a [Value]) -> Args<'a> {
        Args { positional, named: &[] }
    }

    /// The argument passed under `name`.
    pub fn find<T: FromValue>(&self, rt: &Runtime, name: &str) -> Res<Option<T>> {
        let found = self.named.iter().find(|(key, _)| *key == name);
        found.map(|&(_, value)| T::from_value(rt, value)).transpose()
    }
}

/// As a method's parameter: all the remaining positional arguments.
pub struct Rest<'a>(pub &'a [Value]);

/// As a method's parameter: all the named arguments.
pub struct Named<'a>(pub Args<'a>);

/// Hands a method's arguments out to its parameters, in order.
pub struct Unpacker<'a> {
    args: Args<'a>,
    taken: usize,
    required: usize,
    took_named: bool,
}

impl<'a> Unpacker<'a> {
    #[inline(always)]
    pub fn new(args: Args<'a>) -> Unpacker<'a> {
        Unpacker { args, taken: 0, required: 0, took_named: false }
    }

    /// Parrot words the error in this way for a core method that has no optional parameters.
    #[inline(always)]
    pub fn require_count(&self, rt: &Runtime, expected: usize) -> Res<()> {
        #[cold]
        fn refuse(rt: &Runtime, passed: usize, expected: usize) -> Throw {
            let message =
                format!("wrong number of arguments: {passed} passed, {expected} expected");
            rt.error(ErrorKind::InvalidOperation, message)
        }
        let passed = self.args.positional.len();
        if passed == expected { Ok(()) } else { Err(refuse(rt, passed, expected)) }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<Value> {
        self.taken += 1;
        self.args.positional.get(self.taken - 1).map(Value::reread)
    }

    #[inline(always)]
    pub fn finish(&self, rt: &Runtime) -> Res<()> {
        let passed = self.args.positional.len();
        if passed > self.taken {
            return Err(rt.arity_error("many", passed, self.taken));
        }
        match self.args.named {
            [_, ..] if !self.took_named => {
                let message =
                    format!("too many named arguments: {} passed, 0 used", self.args.named.len());
                Err(rt.error(ErrorKind::InvalidOperation, message))
            }
            _ => Ok(()),
        }
    }
}

impl Runtime {
    /// `excess` is `few` or `many`.
    #[cold]
    pub fn arity_error(&self, excess: &str, passed: usize, expected: usize) -> Throw {
        let message =
            format!("too {excess} positional arguments: {passed} passed, {expected} expected");
        self.error(ErrorKind::InvalidOperation, message)
    }
}

/// A type that a method's parameter can have.
pub trait Parameter<'a>: Sized {
    fn take(rt: &Runtime, from: &mut Unpacker<'a>) -> Res<Self>;
}

impl<T: FromValue> Parameter<'_> for T {
    #[inline(always)]
    fn take(rt: &Runtime, from: &mut Unpacker) -> Res<T> {
        from.required += 1;
        match from.next() {
            Some(value) => T::from_value(rt, value),
            None => Err(rt.arity_error("few", from.args.positional.len(), from.required)),
        }
    }
}

impl<T: FromValue> Parameter<'_> for Option<T> {
    #[inline(always)]
    fn take(rt: &Runtime, from: &mut Unpacker) -> Res<Option<T>> {
        from.next().map(|value| T::from_value(rt, value)).transpose()
    }
}

impl<'a> Parameter<'a> for Rest<'a> {
    fn take(_: &Runtime, from: &mut Unpacker<'a>) -> Res<Rest<'a>> {
        let rest = from.args.positional.get(from.taken..).unwrap_or_default();
        from.taken += rest.len();
        Ok(Rest(rest))
    }
}

impl<'a> Parameter<'a> for Named<'a> {
    fn take(_: &Runtime, from: &mut Unpacker<'a>) -> Res<Named<'a>> {
        from.took_named = true;
        Ok(Named(Args { positional: &[], ..from.args }))
    }
}

/// Lets a function return `T` or `Res<T>`, whichever is natural.
pub trait IntoRes<T> {
    fn into_res(self) -> Res<T>;
}

impl<T> IntoRes<T> for T {
    #[inline(always)]
    fn into_res(self) -> Res<T> {
        Ok(self)
    }
}

impl<T> IntoRes<T> for Res<T> {
    #[inline(always)]
    fn into_res(self) -> Res<T> {
        self
    }
}

/// A type that a method can return.
pub trait IntoValues: Sized {
    fn into_values(self) -> Res<Values>;

    /// As on Parrot, a method that has no result gives its invocant.
    #[inline(always)]
    fn into_method_results(self, _invocant: Value) -> Res<Values> {
        self.into_values()
    }
}

macro_rules! single_results {
    ($($type:ty),*) => {$(
        impl IntoValues for $type {
            #[inline(always)]
            fn into_values(self) -> Res<Values> {
                Ok(Values::from_slice(&[self.into()]))
            }
        }
    )*};
}

single_results!(i64, f64, bool, Str, Pmc, Value);

impl<T: Native> IntoValues for Ref<T> {
    #[inline(always)]
    fn into_values(self) -> Res<Values> {
        self.pmc().into_values()
    }
}

impl IntoValues for () {
    #[inline(always)]
    fn into_values(self) -> Res<Values> {
        Ok(Values::new())
    }

    #[inline(always)]
    fn into_method_results(self, invocant: Value) -> Res<Values> {
        invocant.into_values()
    }
}

impl IntoValues for Values {
    fn into_values(self) -> Res<Values> {
        Ok(self)
    }
}

impl<T: IntoValues> IntoValues for Option<T> {
    fn into_values(self) -> Res<Values> {
        self.map_or(Ok(Values::new()), T::into_values)
    }
}

impl<T: IntoValues> IntoValues for Res<T> {
    #[inline(always)]
    fn into_values(self) -> Res<Values> {
        self?.into_values()
    }

    #[inline(always)]
    fn into_method_results(self, invocant: Value) -> Res<Values> {
        self?.into_method_results(invocant)
    }
}

/// What a native type's functions get besides the object: the runtime, or the machine around it.
pub trait Context {
    fn of(rt: &Runtime) -> Res<&Self>;
}

impl Context for Runtime {
    #[inline(always)]
    fn of(rt: &Runtime) -> Res<&Runtime> {
        Ok(rt)
    }
}
