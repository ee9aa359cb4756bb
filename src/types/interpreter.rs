use super::PackfileView;
use crate::vm::{Position, Singleton};
use crate::{Standard, Vm};
use pmc::prelude::*;
use pmc::types::Key;

/// The machine that the program runs on. Every instance stands for the same one.
#[pmc_type]
pub struct ParrotInterpreter {}

/// The entries of `iglobals.pasm`.
fn numbered_global(vm: &Vm, index: i64) -> Res<Pmc> {
    const EXECUTABLE_FULLNAME: i64 = 26;
    vm.singleton(match index {
        0 => return Ok(vm.hll_namespace(0).pmc()),
        1 => Singleton::Compilers,
        2 => Singleton::Arguments,
        6 => Singleton::Interpreter,
        7 => Singleton::Extensions,
        8 => Singleton::Config,
        9 => Singleton::LibPaths,
        10 => Singleton::Libraries,
        11 => return Ok(vm.new_string(vm.string_info(EXECUTABLE_FULLNAME)?)),
        12 => Singleton::Packfiles,
        _ => return Ok(Pmc::NULL),
    })
}

/// Answers `[item]` and `[item; depth]` of a caller, or with `outer` first, of an enclosing sub.
fn introspect(vm: &Vm, first: Str, mut rest: Pmc) -> Res<Pmc> {
    let is_outer = first == "outer";
    let mut item = first;
    if is_outer && let (Value::Str(name), after) = Key::split(rest.into()) {
        (item, rest) = (name, after);
    }
    let depth =
        if rest.is_null() { is_outer.into() } else { Key::split(rest.into()).0.to_int(vm)? };
    let depth = usize::try_from(depth).unwrap_or(usize::MAX);
    let (found, direction) = if is_outer {
        (vm.frame().scopes().nth(depth).map(|frame| vm.position_of(frame)), "outer")
    } else {
        (vm.position().and_callers().nth(depth), "caller")
    };
    let too_deep = || vm.error(ErrorKind::InvalidOperation, format!("No such {direction} depth"));
    item_at(vm, item, found.ok_or_else(too_deep)?)
}

fn item_at(vm: &Vm, item: Str, at: Position) -> Res<Pmc> {
    Ok(match item {
        _ if item == "sub" || item == "outer" => at.frame.sub.get(),
        _ if item == "context" => at.context(vm).pmc(),
        _ if item == "lexpad" => at.lex_pad(vm)?,
        _ if item == "namespace" => at.frame.code.namespace(vm).pmc(),
        _ if item == "continuation" => at.continuation(vm),
        _ if item == "annotations" => at.annotations(vm),
        _ if item == "globals" => vm.root_namespace().pmc(),
        _ if item == "packfile" => PackfileView::of(vm, at.frame.code.unit(), Str::NULL).pmc(),
        _ => return Err(vm.error(ErrorKind::AttribNotFound, format!("No such item {item}"))),
    })
}

fn swap_handle(vm: &Vm, which: Standard, replacement: Option<Pmc>) -> Pmc {
    let old = vm.io.handle(vm, which);
    if let Some(handle) = replacement.and_then(Pmc::non_null) {
        vm.io.set_handle(which, handle);
    }
    old
}

#[pmc_impl]
impl ParrotInterpreter {
    /// An int key is from `iglobals.pasm`, or when an int is wanted, from `interpinfo.pasm`.
    #[vtable]
    fn get_keyed(_: Pmc, vm: &Vm, key: Value, want: Kind) -> Res<Value> {
        let found = match Key::split(key) {
            (Value::Int(question), rest) if rest.is_null() && want == Kind::Int => {
                return vm.integer_info(question).map(Value::Int);
            }
            (Value::Int(index), rest) => {
                let global = numbered_global(vm, index)?;
                return pmc::types::nested::get(vm, Some(global), rest, want);
            }
            (item, rest) => introspect(vm, item.to_str(vm)?, rest)?,
        };
        Value::Pmc(found).convert(vm, want)
    }

    #[vtable(restartable)]
    fn get_bool(_: Pmc, _: &Runtime) -> bool {
        true
    }

    #[vtable(restartable)]
    fn is_equal(_: Pmc, _: &Runtime, other: Pmc) -> bool {
        other.is::<Self>()
    }

    /// A Hash of the `file` and `line` that the sub at this depth has reached. Null past the top.
    #[method]
    fn caller_location(_: Pmc, vm: &Vm, depth: i64) -> Pmc {
        let Some(at) = vm.position().and_callers().nth(depth as usize) else { return Pmc::NULL };
        let (file, line) = at.frame.code.location(at.pc);
        vm.hash_of([("file", vm.new_string(vm.str(file))), ("line", vm.new_integer(line.into()))])
    }

    /// Gives the limit on the depth of calls, and sets a new one.
    #[method]
    fn recursion_limit(_: Pmc, vm: &Vm, limit: Option<i64>) -> i64 {
        let old = vm.recursion_limit.get();
        // As on Parrot, a negative limit is no limit.
        vm.recursion_limit.set(limit.map_or(old, |limit| limit.try_into().unwrap_or(u32::MAX)));
        old.into()
    }

    /// Makes the caller's language use the second class where the VM would make the first.
    /// An instance stands for its class.
    #[method]
    fn hll_map(_: Pmc, vm: &Vm, core: Value, replacement: Value) -> Res<()> {
        if vm.current_hll() == 0 {
            return Err(vm.error(ErrorKind::InvalidOperation, "Cannot map without an HLL"));
        }
        let class = |given: Value| {
            let of_instance = if let Value::Pmc(object) = given { object.class() } else { None };
            let of_instance = of_instance.filter(|_| !pmc::types::NameSpace::is_path(given));
            vm.find_class(given)?.or(of_instance).ok_or_else(|| vm.no_such_class(given))
        };
        vm.map_type(vm.current_hll(), class(core)?, class(replacement)?);
        Ok(())
    }

    /// Collects garbage now.
    #[method]
    fn run_gc(_: Pmc, vm: &Vm) -> Res<()> {
        vm.sweep()
    }

    /// Gives standard input's handle, and sets a new one.
    #[method]
    fn stdin_handle(_: Pmc, vm: &Vm, replacement: Option<Pmc>) -> Pmc {
        swap_handle(vm, Standard::Input, replacement)
    }

    /// Gives standard output's handle, and sets a new one.
    #[method]
    fn stdout_handle(_: Pmc, vm: &Vm, replacement: Option<Pmc>) -> Pmc {
        swap_handle(vm, Standard::Output, replacement)
    }

    /// Gives standard error's handle, and sets a new one.
    #[method]
    fn stderr_handle(_: Pmc, vm: &Vm, replacement: Option<Pmc>) -> Pmc {
        swap_handle(vm, Standard::Error, replacement)
    }

    /// The number of this process.
    #[method]
    fn getpid(_: Pmc, _: &Runtime) -> i64 {
        std::process::id().into()
    }

    /// The Task that is running.
    #[method]
    fn current_task(_: Pmc, vm: &Vm) -> Pmc {
        vm.scheduler().current_task()
    }

    /// Queues a task on this thread.
    #[method]
    fn schedule(_: Pmc, vm: &Vm, task: Pmc) -> Res<()> {
        vm.scheduler().schedule_local(vm, task)
    }

    /// Runs a task on the thread of the object that a Proxy stands for.
    #[method]
    fn schedule_proxied(_: Pmc, vm: &Vm, task: Pmc, proxy: Pmc) -> Res<()> {
        vm.scheduler().schedule_proxied(vm, task, proxy)
    }
}
