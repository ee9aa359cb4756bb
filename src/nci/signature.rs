//! The types of a C function's result and parameters.

use super::abi::{self, Places};
use super::data_type::{DataType, REF_FLAG};
use super::{integers_in, invalid};
use crate::Vm;
use pmc::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub struct Parameter {
    pub ty: DataType,
    /// C gets a pointer to the value, and what it leaves there is a further result.
    pub is_reference: bool,
    /// Its position in [`abi::Words`].
    pub place: usize,
}

#[derive(Clone, PartialEq)]
pub struct Signature {
    pub result: DataType,
    pub parameters: Vec<Parameter>,
    /// Which parameter is a callback's `U`.
    pub user_data: Option<usize>,
    pub uses_stack: bool,
}

impl Signature {
    /// From a string of letters, or from a list of the numbers in `datatypes.pasm`.
    pub fn parse(vm: &Vm, description: Value) -> Res<Signature> {
        let description = match description {
            Value::Pmc(list) if !list.is::<pmc::types::StringPmc>() => {
                return Signature::of_numbers(vm, &integers_in(vm, list)?);
            }
            letters => letters.to_str(vm)?.to_string(),
        };
        Signature::of_letters(vm, &description, false)
    }

    pub fn of_letters(vm: &Vm, letters: &str, is_callback: bool) -> Res<Signature> {
        let user_data = letters.chars().skip(1).position(|letter| letter == 'U');
        let mut types = Vec::new();
        for (position, letter) in letters.chars().enumerate() {
            let is_user_data = is_callback && user_data.is_some_and(|at| at + 1 == position);
            let unknown =
                || invalid(vm, format!("Unknown param Signature {letter} in '{letters}'"));
            let ty = DataType::lettered(if is_user_data { 'P' } else { letter });
            types.push((ty.ok_or_else(unknown)?, false));
        }
        let signature = Signature::of_types(&types)
            .map_err(|fault| invalid(vm, format!("Invalid NCI signature '{letters}': {fault}")))?;
        Ok(Signature { user_data, ..signature })
    }

    fn of_numbers(vm: &Vm, numbers: &[i64]) -> Res<Signature> {
        let ty = |&number: &i64| match DataType::numbered(number & !REF_FLAG) {
            Some(ty) => Ok((ty, number & REF_FLAG != 0)),
            None => Err(format!("{number} is no type")),
        };
        let types: Result<Vec<_>, String> = numbers.iter().map(ty).collect();
        types
            .and_then(|types| Signature::of_types(&types))
            .map_err(|fault| invalid(vm, format!("Invalid NCI signature {numbers:?}: {fault}")))
    }

    /// The result comes first. Each type says whether it is a reference.
    fn of_types(types: &[(DataType, bool)]) -> Result<Signature, String> {
        use DataType::*;
        let (result, rest) = match *types {
            [] => (Void, types),
            [(IntPointer(_), _) | (_, true), ..] => return Err("a result is no reference".into()),
            [(result, _), (Void, _)] => (result, &types[2..]),
            [(result, _), ..] => (result, &types[1..]),
        };
        if rest.len() > abi::MAX_ARGUMENTS {
            return Err(format!("it has more than {} parameters", abi::MAX_ARGUMENTS));
        }
        let is_unfit = |ty: &DataType| !(8..=64).contains(&ty.bits());
        let passed = rest.iter().map(|it| it.0).chain(Some(result).filter(|&ty| ty != Void));
        if let Some(unfit) = { passed }.find(is_unfit) {
            return Err(format!("a {} cannot be passed by value", unfit.name()));
        }
        let mut places = Places::default();
        let parameter = |&(ty, is_reference): &(DataType, bool)| {
            let place = places.take(ty.is_float() && !is_reference);
            Parameter { ty, is_reference, place }
        };
        let parameters = rest.iter().map(parameter).collect();
        Ok(Signature { result, parameters, user_data: None, uses_stack: places.uses_stack() })
    }
}
