//! The receiving side of a call: matching arguments to parameters, at once or as a cached plan.

use super::Kinds;
use crate::Vm;
use crate::code::Register;
use crate::types::CallContext;
use crate::vm::Frame;
use pir::ArgumentFlags;
use pmc::prelude::*;

#[derive(Clone, Copy)]
pub struct Parameter {
    pub register: Register,
    pub name: Option<Str>,
    pub flags: ArgumentFlags,
}

impl Parameter {
    fn is_plain(&self) -> bool {
        self.name.is_none() && self.flags == ArgumentFlags::default()
    }
}

/// A sub's parameters, or the registers that take a call's results.
pub struct ParameterList {
    pub kinds: Kinds,
    pub items: Box<[Parameter]>,
}

/// What one parameter receives.
#[derive(Clone, Copy)]
pub enum Binding {
    Positional(usize),
    Named(usize),
    /// Zero or null.
    Missing,
    /// Whether the optional parameter before it received anything.
    Flag(bool),
    /// An array of the positional arguments from this one on.
    RestFrom(usize),
    /// A hash of the named arguments that no other parameter takes.
    OtherNamed,
    /// A CallContext with all the arguments.
    Signature,
}

impl ParameterList {
    pub fn new(items: Vec<Parameter>) -> ParameterList {
        let kinds =
            Kinds::of(items.iter().map(|item| item.is_plain().then_some(item.register.kind)));
        ParameterList { kinds: kinds.unwrap_or(Kinds::IRREGULAR_PARAMETERS), items: items.into() }
    }

    /// The only parameter, if that is plain.
    pub fn single(&self) -> Option<Register> {
        match &*self.items {
            [only] if only.is_plain() => Some(only.register),
            _ => None,
        }
    }

    /// Their registers, if they are all plain.
    pub fn plain_registers(&self) -> Option<Vec<Register>> {
        self.items.iter().map(|item| item.is_plain().then_some(item.register)).collect()
    }

    /// What each parameter receives from arguments of this count and these names, if they fit.
    pub fn bindings(&self, vm: &Vm, positionals: usize, names: &[Str]) -> Option<Vec<Binding>> {
        let named: Vec<_> = names.iter().map(|&name| (name, Value::NULL)).collect();
        let is_repeated = |(index, name)| names[..index].contains(name);
        let args = Args { positional: &vec![Value::NULL; positionals], named: &named };
        let mut bindings = Vec::new();
        let record = |_: &Parameter, binding| {
            bindings.push(binding);
            Ok(())
        };
        self.match_up(vm, args, true, record)
            .ok()
            .filter(|()| !names.iter().enumerate().any(is_repeated))?;
        Some(bindings)
    }

    /// Fills the parameters if the arguments are of just their kinds. Otherwise it may fill some.
    #[inline(always)]
    pub fn bind_exactly(&self, frame: Frame, positional: &[Value]) -> bool {
        self.kinds != Kinds::IRREGULAR_PARAMETERS
            && self.items.len() == positional.len()
            && self
                .items
                .iter()
                .zip(positional)
                .all(|(to, value)| frame.set_exactly(to.register, value))
    }

    /// Fills the parameters in the running `frame`. With `strict`, the counts must fit.
    #[inline]
    pub fn bind(&self, vm: &Vm, frame: Frame, args: Args, strict: bool) -> Res<()> {
        let is_plain = self.kinds != Kinds::IRREGULAR_PARAMETERS && args.named.is_empty();
        if is_plain && self.items.len() == args.positional.len() {
            let mut pairs = self.items.iter().zip(args.positional);
            return pairs
                .try_for_each(|(parameter, &value)| frame.set(vm, parameter.register, value));
        }
        self.bind_any(vm, frame, args, strict)
    }

    #[inline(never)]
    fn bind_any(&self, vm: &Vm, frame: Frame, args: Args, strict: bool) -> Res<()> {
        self.receive(vm, args, strict, |register, value| _ = frame.set_exactly(register, &value))
    }

    /// Shows `store` each parameter in turn, with a value of its kind.
    #[inline(always)]
    pub fn receive(
        &self,
        vm: &Vm,
        args: Args,
        strict: bool,
        mut store: impl FnMut(Register, Value),
    ) -> Res<()> {
        self.match_up(
            vm,
            args,
            strict,
            #[inline(always)]
            |parameter, binding| {
                let register = parameter.register;
                store(
                    register,
                    self.value_of(vm, register, binding, args)?
                        .convert(vm, register.kind)?
                        .reread(),
                );
                Ok(())
            },
        )
    }

    /// Decides what each parameter receives. It looks at the arguments' count and names only.
    #[inline(always)]
    fn match_up(
        &self,
        vm: &Vm,
        args: Args,
        strict: bool,
        mut assign: impl FnMut(&Parameter, Binding) -> Res<()>,
    ) -> Res<()> {
        let invalid = |message: String| Err(vm.error(ErrorKind::InvalidOperation, message));
        let passed = args.positional.len();
        let (mut taken, mut named_taken) = (0, 0);
        let mut previous = Binding::Missing;
        for parameter in &self.items {
            let ArgumentFlags { spread, named, optional, opt_flag, call_sig } = parameter.flags;
            let by_name =
                parameter.name.and_then(|name| args.named.iter().position(|arg| arg.0 == name));
            let binding = match by_name {
                _ if opt_flag => Binding::Flag(!matches!(previous, Binding::Missing)),
                _ if call_sig => {
                    (taken, named_taken) = (passed, args.named.len());
                    Binding::Signature
                }
                _ if spread && named => {
                    named_taken = args.named.len();
                    Binding::OtherNamed
                }
                _ if spread => Binding::RestFrom(std::mem::replace(&mut taken, passed)),
                // A named parameter takes a positional argument if one is left. As on Parrot, that
                // excuses one named argument that nothing takes.
                _ if taken < passed => {
                    taken += 1;
                    named_taken += usize::from(parameter.name.is_some());
                    Binding::Positional(taken - 1)
                }
                Some(index) => {
                    named_taken += 1;
                    Binding::Named(index)
                }
                None if optional || !strict => Binding::Missing,
                None => {
                    return invalid(match parameter.name {
                        Some(name) => format!(
                            "too few named arguments: no argument for required parameter '{name}'"
                        ),
                        None => format!(
                            "too few positional arguments: {passed} passed, {} (or more) expected",
                            taken + 1
                        ),
                    });
                }
            };
            assign(parameter, binding)?;
            previous = binding;
        }
        if strict && taken < passed {
            return Err(vm.arity_error("many", passed, taken));
        }
        if strict && named_taken < args.named.len() {
            return invalid(match args.named.iter().find(|arg| !self.has_name(arg.0)) {
                Some((name, _)) if named_taken > 0 => {
                    format!("too many named arguments: '{name}' not used")
                }
                _ => format!(
                    "too many named arguments: {} passed, {named_taken} used",
                    args.named.len()
                ),
            });
        }
        Ok(())
    }

    pub fn has_name(&self, name: Str) -> bool {
        self.items.iter().any(|parameter| parameter.name == Some(name))
    }

    #[inline(always)]
    fn value_of(&self, vm: &Vm, register: Register, binding: Binding, args: Args) -> Res<Value> {
        Ok(match binding {
            Binding::Positional(index) => args.positional[index].reread(),
            Binding::Named(index) => args.named[index].1.reread(),
            Binding::Missing => register.kind.zero(),
            Binding::Flag(present) => present.into(),
            Binding::RestFrom(first) => slurp(vm, args.positional[first..].iter().copied())?.into(),
            Binding::OtherNamed => {
                let others = args.named.iter().copied().filter(|arg| !self.has_name(arg.0));
                slurp_named(vm, others)?.into()
            }
            Binding::Signature => CallContext::of_arguments(vm, args)?.into(),
        })
    }
}

/// The array that a `:slurpy` parameter gets.
#[inline]
pub fn slurp(vm: &Vm, mut values: impl ExactSizeIterator<Item = Value>) -> Res<Pmc> {
    if vm.mapped_class(*vm.core().array) != *vm.core().array {
        let array = vm.new_mapped(*vm.core().array)?;
        return values.try_for_each(|value| array.push(vm, value)).map(|()| array);
    }
    let array = vm.core().array.create(vm);
    array.items.reserve(vm, values.len())?;
    for value in values {
        let element = value.to_pmc(vm)?;
        array.items.push(vm, element)?;
    }
    Ok(array.pmc())
}

/// The hash that a `:slurpy :named` parameter gets.
#[inline]
pub fn slurp_named(vm: &Vm, named: impl Iterator<Item = (Str, Value)>) -> Res<Pmc> {
    let is_mapped = vm.mapped_class(*vm.core().hash) != *vm.core().hash;
    let hash = if is_mapped { vm.new_mapped(*vm.core().hash)? } else { vm.new_hash().pmc() };
    for (name, value) in named {
        let is_usual = !name.is_null() && !matches!(value, Value::Str(text) if text.is_null());
        match hash.exactly(vm.core().hash).filter(|_| is_usual) {
            Some(plain) => {
                let value = value.to_pmc(vm)?;
                plain.try_insert(vm, name, value)?
            }
            None => hash.set_keyed(vm, name.into(), value)?,
        }
    }
    Ok(hash)
}
