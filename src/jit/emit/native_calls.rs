//! Direct calls of C functions.

use super::Emitter;
use super::ir::{I64, InstBuilder, Type, Value};
use crate::jit::backend::signature;
use crate::nci::direct::Plan;
use crate::nci::{DataType, RELAYED_INTS, relay};
use cranelift_codegen::ir::types::{F32, F64};

fn c_type(ty: DataType) -> Type {
    match ty {
        DataType::Float => F32,
        DataType::Double => F64,
        _ => I64,
    }
}

impl Emitter<'_> {
    /// Cuts an int to its size in C, and widens it again.
    fn extend(&mut self, ty: DataType, value: Value) -> Value {
        let Some(narrow) = Type::int(ty.bits() as u16).filter(|it| it.bits() < 64) else {
            return value;
        };
        let value = self.ins().ireduce(narrow, value);
        match ty {
            DataType::Signed(_) => self.ins().sextend(I64, value),
            _ => self.ins().uextend(I64, value),
        }
    }

    /// The arguments and the result are as registers hold them.
    pub fn call_c(&mut self, plan: &Plan, mut address: Value, arguments: &[Value]) -> Value {
        let (mut ints, mut floats) = (Vec::new(), Vec::new());
        for (ty, &value) in plan.parameters().zip(arguments) {
            match ty {
                DataType::Float => floats.push(self.ins().fdemote(F32, value)),
                DataType::Double => floats.push(value),
                _ => ints.push(self.extend(ty, value)),
            }
        }
        let result = plan.result();
        if !floats.is_empty() {
            let padding = self.word(0);
            ints.resize(RELAYED_INTS, padding);
            ints.push(address);
            address = self.word(relay(result.is_float()));
        }
        let arguments = [ints, floats].concat();
        let types = Vec::from_iter(arguments.iter().map(|&it| self.function.dfg.value_type(it)));
        let callee = signature(self.backend.c_convention(), &types, &[c_type(result)]);
        let callee = self.function.import_signature(callee);
        let call = self.ins().call_indirect(callee, address, &arguments);
        let value = self.function.dfg.first_result(call);
        match result {
            DataType::Float => self.ins().fpromote(F64, value),
            DataType::Double => value,
            _ => self.extend(result, value),
        }
    }
}
