//! The three tables that drive the generic object.

use crate::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttributeType {
    Pointer,
    Pmc,
    String,
    Int,
    Float,
}

impl AttributeType {
    /// Its name in a class's metadata.
    pub fn name(self) -> &'static str {
        match self {
            AttributeType::Pointer => "Void*",
            AttributeType::Pmc => "PMC",
            AttributeType::String => "String",
            AttributeType::Int => "Integer",
            AttributeType::Float => "Float",
        }
    }

    /// The kind of register that holds it.
    pub fn kind(self) -> Option<Kind> {
        Kind::ALL.into_iter().find(|&kind| self == kind.into())
    }
}

impl From<Kind> for AttributeType {
    #[inline(always)]
    fn from(kind: Kind) -> AttributeType {
        match kind {
            Kind::Int => AttributeType::Int,
            Kind::Num => AttributeType::Float,
            Kind::Str => AttributeType::String,
            Kind::Pmc => AttributeType::Pmc,
        }
    }
}

/// Sizes in bytes. A slot is as wide as a pointer.
#[derive(Clone, Copy, Debug)]
pub struct TypeSizes {
    pub pointer: usize,
    pub int: usize,
    pub float: usize,
}

impl TypeSizes {
    pub const NATIVE: TypeSizes =
        TypeSizes { pointer: size_of::<usize>(), int: size_of::<i64>(), float: size_of::<f64>() };

    fn slots(self, ty: AttributeType) -> usize {
        match ty {
            AttributeType::Int => self.int.div_ceil(self.pointer),
            AttributeType::Float => self.float.div_ceil(self.pointer),
            _ => 1,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tables {
    /// The type in each slot; `None` where a wide value continues.
    pub index_to_type: Vec<Option<AttributeType>>,
    /// The slots that hold a PMC or a string.
    pub mark_walk: Vec<usize>,
    /// The slot where each attribute starts.
    pub indexes: Vec<usize>,
}

impl Tables {
    pub fn build(types: impl IntoIterator<Item = AttributeType>, sizes: TypeSizes) -> Tables {
        let mut tables = Tables::default();
        for ty in types {
            let index = tables.index_to_type.len();
            tables.indexes.push(index);
            if matches!(ty, AttributeType::Pmc | AttributeType::String) {
                tables.mark_walk.push(index);
            }
            tables.index_to_type.push(Some(ty));
            tables.index_to_type.resize(index + sizes.slots(ty), None);
        }
        tables
    }
}

#[cfg(test)]
mod tests {
    use super::AttributeType::{Float, Int, Pmc, Pointer, String};
    use super::*;

    const TYPES: [AttributeType; 5] = [Pointer, Pmc, Int, Float, String];

    #[test]
    fn every_type_takes_one_64_bit_slot() {
        let tables = Tables::build(TYPES, TypeSizes { pointer: 8, int: 8, float: 8 });
        assert_eq!(tables.index_to_type, TYPES.map(Some));
        assert_eq!(tables.mark_walk, [1, 4]);
        assert_eq!(tables.indexes, [0, 1, 2, 3, 4]);
    }

    #[test]
    fn a_float_takes_two_32_bit_slots() {
        let tables = Tables::build(TYPES, TypeSizes { pointer: 4, int: 4, float: 8 });
        let expected = [Some(Pointer), Some(Pmc), Some(Int), Some(Float), None, Some(String)];
        assert_eq!(tables.index_to_type, expected);
        assert_eq!(tables.mark_walk, [1, 5]);
        assert_eq!(tables.indexes, [0, 1, 2, 3, 5]);
    }
}
