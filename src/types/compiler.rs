use super::{PackfileView, Sub};
use crate::Vm;
use crate::loader::NO_FILE;
use crate::vm::Capability;
use crate::vm::io::system_calls::to_os_string;
use pir::{Source, Syntax};
use pmc::prelude::*;
use pmc::{Chars, Encoding};

/// The compiler that `compreg` gives for `PIR` and for `PASM`. Calling it is calling `compile`.
#[pmc_type(name = "IMCCompiler", provides = "HLLCompiler invokable")]
pub struct Compiler {
    is_pasm: Cell<i64>,
}

/// A binary string holds a file's bytes as they are, and any other holds characters.
fn source_of(vm: &Vm, text: Str, path: Option<Str>) -> Res<Source> {
    let bytes = match text.chars() {
        _ if text.is_null() => {
            return Err(
                vm.error(ErrorKind::UnexpectedNull, "IMCCompiler: Cannot compile a null string")
            );
        }
        Chars::Narrow(bytes) if text.encoding() == Encoding::Binary => bytes.to_vec(),
        _ => text.to_string().into_bytes(),
    };
    Ok(Source::new(path.map_or(NO_FILE.into(), |path| path.to_string()), bytes))
}

#[pmc_impl]
impl Compiler {
    pub fn of(vm: &Vm, syntax: Syntax) -> Ref<Compiler> {
        let compiler = vm.create::<Compiler>();
        compiler.is_pasm.set((syntax == Syntax::Pasm).into());
        compiler
    }

    fn syntax(&self) -> Syntax {
        if self.is_pasm.get() == 0 { Syntax::Pir } else { Syntax::Pasm }
    }

    fn load(this: Ref<Self>, vm: &Vm, source: &Source, options: Args) -> Res<Ref<PackfileView>> {
        if options.find::<Value>(vm, "target")?.is_some() {
            let message = "IMCCompiler: compiler does not support the target option";
            return Err(vm.error(ErrorKind::InvalidOperation, message));
        }
        // Reading the search path can run PIR, which may compile in turn.
        let mut session = vm.loader.session.take();
        let running = vm.current_sub().cast::<Sub>();
        let names = running.iter().flat_map(|sub| [sub.name.get(), sub.subid.get()]);
        session.running_sub = names.map(|name| name.to_string()).collect();
        let compiled = vm.compile(source, this.syntax(), &mut session);
        let nested = std::mem::take(&mut session.nested);
        vm.loader.session.replace(session);
        let mut program = compiled?;
        if source.path == NO_FILE && vm.current_hll() != 0 {
            // Until it names a language, a string of code is in that of whoever compiles it.
            let mut editor = pir::Editor::new(program);
            let hll = editor.string(vm.hll_name(vm.current_hll()).to_string().as_str());
            editor.subs.iter_mut().for_each(|sub| sub.hll = sub.hll.or(Some(hll)));
            program = editor.finish();
        }
        let unit = vm.install(program)?;
        for sub in nested.iter().filter_map(|id| unit.subs.get(id.0 as usize)?.cast::<Sub>()) {
            if let Some(outer) = running {
                Sub::set_outer(sub, vm, outer);
            }
        }
        let path = if source.path == NO_FILE { vm.empty_str() } else { vm.str(&source.path) };
        Ok(PackfileView::of(vm, unit, path))
    }

    #[vtable]
    fn init(_: Pmc, rt: &Runtime) -> Res<()> {
        let message = "IMCCompiler: Must initialize with an integer argument 0 (PIR) or 1 (PASM)";
        Err(rt.error(ErrorKind::InvalidOperation, message))
    }

    #[vtable]
    fn init_int(this: Ref<Self>, rt: &Runtime, is_pasm: i64) -> Res<()> {
        this.is_pasm.set(is_pasm);
        if matches!(is_pasm, 0 | 1) { Ok(()) } else { Self::init(this.pmc(), rt) }
    }

    #[vtable]
    fn init_pmc(this: Ref<Self>, rt: &Runtime, is_pasm: Pmc) -> Res<()> {
        Self::init_int(this, rt, is_pasm.get_integer(rt)?)
    }

    #[vtable(restartable)]
    fn get_integer(this: Ref<Self>, _: &Runtime) -> i64 {
        this.is_pasm.get()
    }

    #[vtable(restartable)]
    fn get_bool(_: Pmc, _: &Runtime) -> bool {
        true
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Str {
        rt.intern(if this.syntax() == Syntax::Pir { "PIR" } else { "PASM" })
    }

    #[vtable]
    fn invoke(this: Ref<Self>, vm: &Vm, args: Args) -> Res<Values> {
        let text = args.positional.first().ok_or_else(|| vm.arity_error("few", 0, 1))?;
        let view = Self::compile(this, vm, text.to_str(vm)?, Named(args))?;
        Ok(Values::from_slice(&[view.into()]))
    }

    /// Compiles a string to a PackfileView, and runs no `:load` or `:init` sub. `path` names it in messages.
    #[method]
    fn compile(this: Ref<Self>, vm: &Vm, text: Str, options: Named) -> Res<Ref<PackfileView>> {
        let source = source_of(vm, text, options.0.find(vm, "path")?)?;
        Self::load(this, vm, &source, options.0)
    }

    /// Like `compile`, for the source in a file.
    #[method]
    fn compile_file(this: Ref<Self>, vm: &Vm, path: Str, options: Named) -> Res<Ref<PackfileView>> {
        vm.require(Capability::Files)?;
        Self::load(this, vm, &vm.read_source(to_os_string(path).as_ref())?, options.0)
    }

    /// Prints the source in a file, with its macros and includes expanded.
    #[method]
    fn preprocess(_: Pmc, vm: &Vm, path: Str) -> Res<()> {
        vm.require(Capability::Files)?;
        let text = vm.preprocess(&vm.read_source(to_os_string(path).as_ref())?)?;
        vm.io.print(vm, crate::Standard::Output, vm.str(&text))
    }
}
