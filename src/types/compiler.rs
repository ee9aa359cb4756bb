use super::PackfileView;
use crate::Vm;
use pir::{Source, Syntax};
use pmc::prelude::*;

/// The compiler that `compreg` gives for `PIR` and for `PASM`.
#[pmc_type(name = "IMCCompiler", provides = "HLLCompiler invokable")]
pub struct Compiler {
    pub is_pasm: Cell<i64>,
}

#[pmc_impl]
impl Compiler {
    #[vtable]
    fn invoke(this: Ref<Self>, vm: &Vm, args: Args) -> Res<Values> {
        let text = args.positional.first().copied().unwrap_or_default().to_str(vm)?;
        let syntax = if this.is_pasm.get() == 0 { Syntax::Pir } else { Syntax::Pasm };
        let program = pir::compile(&Source::new("EVAL", text.to_string()), syntax, &vm.loader)
            .map_err(|error| vm.error(ErrorKind::SyntaxError, error.to_string()))?;
        let unit = vm.load_program(program)?;
        let view = vm.create::<PackfileView>();
        view.unit.set(unit.pmc());
        Ok(Values::from_slice(&[view.into()]))
    }
}
