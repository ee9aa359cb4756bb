use crate::Vm;
use crate::vm::frame::FrameRef;
use pmc::prelude::*;

/// The arguments of a call, or a view of a frame.
#[pmc_type(provides = "array hash")]
pub struct CallContext {
    pub frame: Field<FrameRef>,
    positionals: List<Pmc>,
    #[attribute(shared)]
    named: Boxed<Table<Str, Pmc>>,
}

#[pmc_impl]
impl CallContext {
    /// What a `:call_sig` parameter gets.
    pub fn of_arguments(vm: &Vm, args: Args) -> Res<Pmc> {
        let context = vm.create::<CallContext>();
        for value in args.positional {
            let value = value.to_pmc(vm)?;
            context.positionals.push(vm, value)?;
        }
        for &(name, value) in args.named {
            let value = value.to_pmc(vm)?;
            context.named.borrow_mut().insert(name, value);
        }
        Ok(context.pmc())
    }

    pub fn positional_values(&self) -> Vec<Value> {
        self.positionals.iter().map(Value::Pmc).collect()
    }

    pub fn named_values(&self) -> Vec<(Str, Value)> {
        self.named.borrow().iter().map(|(&name, &value)| (name, value.into())).collect()
    }
}
