//! A layout that is kept apart from the memory that it describes.

use super::data_type::DataType;
use super::memory::Span;
use super::pointers::{Ptr, PtrBuf, PtrObj, size_from};
use super::{integers_in, invalid};
use crate::Vm;
use pmc::prelude::*;
use pmc::types::{FixedArray, Key};
use std::rc::Rc;

#[derive(Clone, Copy)]
struct Element {
    ty: DataType,
    /// From the start of the struct, in bits.
    start: usize,
    bits: usize,
}

struct Layout {
    elements: Vec<Element>,
    size: usize,
    alignment: usize,
    /// How many numbers of the shape it took.
    shape_length: usize,
}

impl Layout {
    /// Sizes and offsets are held to this, so that no sum of them overflows.
    const LIMIT: i64 = 1 << 40;

    fn parse(shape: &[i64]) -> Result<Layout, String> {
        let mut numbers = shape.iter().copied();
        let mut next = || match numbers.next() {
            Some(number @ 0..Layout::LIMIT) => Ok(number as usize),
            Some(number) => Err(format!("{number} is out of range in the shape of a StructView")),
            None => Err(format!("Initializer too short ({}) for a StructView", shape.len())),
        };
        let number = next()?;
        let packing = DataType::numbered(number as i64)
            .filter(|ty| matches!(ty, DataType::Struct | DataType::Union | DataType::Sized))
            .ok_or_else(|| format!("Unknown struct type `{number}'"))?;
        let count = next()?;
        let stated = if packing == DataType::Sized { Some((next()?, next()?)) } else { None };
        let (mut elements, mut end, mut alignment) = (Vec::new(), 0usize, 1);
        for index in 0..count {
            let number = next()?;
            let ty = DataType::numbered(number as i64)
                .filter(|&ty| ty.bits() > 0 || ty == DataType::Sized)
                .ok_or_else(|| {
                    format!("Unsupported struct element type `{number}' (index {index})")
                })?;
            let stated_start = if stated.is_some() { Some(next()? * 8 + next()?) } else { None };
            let (bits, boundary) = match ty {
                DataType::Sized => (next()? * 8, next()?.max(1) * 8),
                _ => (ty.bits(), ty.bits()),
            };
            let start = match packing {
                DataType::Struct => end.next_multiple_of(boundary),
                _ => stated_start.unwrap_or(0),
            };
            if start % 8 != 0 && !matches!(ty, DataType::Unsigned(_)) {
                let name = ty.name();
                return Err(format!(
                    "Unaligned access unsupported on type `{name}' (index: {index})"
                ));
            }
            elements.push(Element { ty, start, bits });
            (end, alignment) = (end.max(start + bits), alignment.max(boundary / 8));
            if end / 8 > Layout::LIMIT as usize {
                return Err("The struct is too large".into());
            }
        }
        let (size, alignment) = stated.unwrap_or((end.div_ceil(8), alignment));
        let shape_length = shape.len() - numbers.len();
        Ok(Layout { elements, size, alignment: alignment.max(1), shape_length })
    }

    fn stride(&self) -> usize {
        self.size.next_multiple_of(self.alignment)
    }

    /// An element of the struct at `pointer`, and the byte in which it starts.
    fn find(&self, vm: &Vm, pointer: Value, index: i64) -> Res<(Element, Span)> {
        let outside =
            || vm.error(ErrorKind::OutOfBounds, format!("Struct index out of bounds ({index})"));
        let element = *self.elements.get(index as usize).ok_or_else(outside)?;
        let base = Span::of(vm, pointer)?;
        base.require(vm, self.size)?;
        Ok((element, base.offset(vm, element.start / 8)?))
    }
}

#[derive(Clone, Default)]
pub struct Parsed(Option<Rc<Layout>>);

#[allow(unsafe_code)]
// SAFETY: it holds no handle.
unsafe impl Data for Parsed {
    fn trace(&self, _: &mut Tracer) {}

    fn duplicate(&self, _: &Runtime) -> Parsed {
        self.clone()
    }
}

/// The layout of a C struct or union. `view[pointer; index]` is an element of one.
#[pmc_type]
pub struct StructView {
    /// An array of the ints that it was made from. An image holds only this.
    #[attribute(private, shared)]
    shape: Field<Pmc>,
    #[attribute(transient)]
    parsed: Boxed<Parsed>,
}

fn int_array(vm: &Vm, numbers: &[i64]) -> Res<Pmc> {
    let array = vm.create::<FixedArray<i64>>();
    array.items.extend(vm, numbers).map(|()| array.pmc())
}

#[pmc_impl]
impl StructView {
    fn layout(this: Ref<Self>, vm: &Vm) -> Res<Rc<Layout>> {
        if let Some(layout) = &this.parsed.borrow().0 {
            return Ok(layout.clone());
        }
        let shape = this.shape.get().expect::<FixedArray<i64>>(vm)?.items.to_vec();
        let layout = Rc::new(Layout::parse(&shape).map_err(|fault| invalid(vm, fault))?);
        this.parsed.borrow_mut().0 = Some(layout.clone());
        Ok(layout)
    }

    fn follow(this: Ref<Self>, vm: &Vm, key: Value) -> Res<(Element, Span)> {
        let (layout, (pointer, rest)) = (Self::layout(this, vm)?, Key::split(key));
        if rest.is_null() {
            return Err(invalid(vm, "The key of a StructView is a pointer and an index"));
        }
        layout.find(vm, pointer, Key::split(rest.into()).0.to_int(vm)?)
    }

    #[vtable]
    fn init(_: Pmc, vm: &Vm) -> Res<()> {
        Err(invalid(vm, "Meaningless creation of StructView without initializer"))
    }

    #[vtable]
    fn init_pmc(this: Pmc, vm: &Vm, shape: Pmc) -> Res<()> {
        let shape = integers_in(vm, shape)?;
        let layout = Layout::parse(&shape).map_err(|fault| invalid(vm, fault))?;
        let this = this.expect::<Self>(vm)?;
        this.shape.set(int_array(vm, &shape[..layout.shape_length])?);
        this.parsed.borrow_mut().0 = Some(Rc::new(layout));
        Ok(())
    }

    #[vtable]
    fn get_keyed(this: Ref<Self>, vm: &Vm, key: Value, want: Kind) -> Res<Value> {
        let (Element { ty, start, bits }, at) = Self::follow(this, vm, key)?;
        let is_address = ty.is_pointer() || ty == DataType::Sized;
        let value = match (ty, want) {
            (DataType::Sized, Kind::Pmc) => Ptr::to::<PtrBuf>(vm, at.limit(vm, bits / 8)?).into(),
            (_, Kind::Pmc) if is_address => Ptr::to::<Ptr>(vm, at.load_pointer(vm)?).into(),
            _ if is_address => {
                let wanted = ["integer", "number", "string"][want as usize];
                return Err(invalid(vm, format!("Not a valid {wanted} type (`{}')", ty.name())));
            }
            _ => at.load(vm, ty, start % 8)?,
        };
        value.convert(vm, want)
    }

    #[vtable]
    fn set_keyed(this: Ref<Self>, vm: &Vm, key: Value, value: Value) -> Res<()> {
        let (Element { ty, start, bits }, at) = Self::follow(this, vm, key)?;
        if ty != DataType::Sized {
            return at.store(vm, ty, start % 8, value);
        }
        let source = Span::of(vm, value)?;
        at.write(vm, &source.read(vm, source.room().unwrap_or(usize::MAX).min(bits / 8))?)
    }

    /// The bytes that one struct takes, with no padding after it.
    #[method]
    #[vtable(name = "get_integer")]
    fn size(this: Ref<Self>, vm: &Vm) -> Res<i64> {
        Ok(Self::layout(this, vm)?.size as i64)
    }

    /// The alignment of the struct, in bytes.
    #[method]
    fn align(this: Ref<Self>, vm: &Vm) -> Res<i64> {
        Ok(Self::layout(this, vm)?.alignment as i64)
    }

    /// The bytes that each struct of an array takes, as `sizeof` gives.
    #[method]
    fn aligned_size(this: Ref<Self>, vm: &Vm) -> Res<i64> {
        Ok(Self::layout(this, vm)?.stride() as i64)
    }

    /// A PtrObj to zeroed memory for one struct, or for an array of this many.
    #[method]
    fn alloc(this: Ref<Self>, vm: &Vm, count: Option<i64>) -> Res<Ref<PtrObj>> {
        let size =
            Self::layout(this, vm)?.stride().saturating_mul(size_from(vm, count.unwrap_or(1))?);
        Ok(Ptr::to(vm, Span::allocate(vm, size)?))
    }

    /// A Ptr to the struct at this index of an array.
    #[method]
    fn array_offs(this: Ref<Self>, vm: &Vm, array: Pmc, index: i64) -> Res<Ref<Ptr>> {
        let layout = Self::layout(this, vm)?;
        let offset = layout.stride().saturating_mul(size_from(vm, index)?);
        let at = Span::of(vm, array.into())?.offset(vm, offset)?;
        at.require(vm, layout.size).map(|_| Ptr::to(vm, at))
    }

    /// A Ptr to the element at this index of a struct.
    #[method]
    fn elt_offs(this: Ref<Self>, vm: &Vm, pointer: Pmc, index: i64) -> Res<Ref<Ptr>> {
        Ok(Ptr::to(vm, Self::layout(this, vm)?.find(vm, pointer.into(), index)?.1))
    }

    /// The ints that make a StructView like this one.
    #[method]
    fn get_shape(this: Ref<Self>, vm: &Vm) -> Res<Pmc> {
        this.shape.get().clone_object(vm)
    }
}
