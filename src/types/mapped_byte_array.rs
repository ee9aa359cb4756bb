use crate::Vm;
use crate::os::error::describe;
use crate::os::mapping::{Mapping, Refusal};
use crate::vm::Capability;
use crate::vm::io::system_calls::to_os_string;
use pmc::image::{Fault, ImageResult, ImageSink};
use pmc::prelude::*;
use pmc::types::StringPmc;
use pmc::{Chars, Encoding};
use std::rc::Rc;

/// What a mapping counts as towards the next collection, since a process can have only so many.
const MAPPING_WEIGHT: usize = 64 << 10;

/// The bytes of a file, mapped into memory. It can be made from the file's name.
#[pmc_type]
pub struct MappedByteArray {
    mapping: Boxed<SharedMapping>,
}

/// A clone has the same bytes, and is closed separately.
#[derive(Default)]
struct SharedMapping(Option<Rc<Mapping>>);

#[allow(unsafe_code)]
// SAFETY: it holds no handle.
unsafe impl Data for SharedMapping {
    fn trace(&self, _: &mut Tracer) {}

    fn duplicate(&self, _: &Runtime) -> Self {
        SharedMapping(self.0.clone())
    }

    fn freeze(&self, to: ImageSink) -> ImageResult<()> {
        if self.0.is_some() { Err(Fault::new("it is open")) } else { to.empty() }
    }
}

#[cold]
fn refused(rt: &Runtime, refusal: Refusal) -> Throw {
    match refusal {
        Refusal::OutOfBounds => rt.error(ErrorKind::OutOfBounds, "index out of bounds"),
        Refusal::ReadOnly => rt.error(ErrorKind::InvalidOperation, "not mapped for writing"),
        Refusal::Lost => rt.error(
            ErrorKind::PioError,
            "the mapped file has been truncated, or its disk is full or has failed",
        ),
    }
}

#[pmc_impl]
impl MappedByteArray {
    #[inline(always)]
    fn access<T>(&self, rt: &Runtime, work: impl FnOnce(&Mapping) -> Result<T, Refusal>) -> Res<T> {
        let outcome = self.mapping.borrow().0.as_deref().map(work);
        let unmapped = || rt.error(ErrorKind::InvalidOperation, "not mapped");
        outcome.ok_or_else(unmapped)?.map_err(|refusal| refused(rt, refusal))
    }

    fn size(&self) -> usize {
        self.mapping.borrow().0.as_deref().map_or(0, Mapping::size)
    }

    /// A binary string of `count` bytes.
    fn bytes(&self, rt: &Runtime, start: usize, count: usize) -> Res<Str> {
        if start.checked_add(count).is_none_or(|end| end > self.size()) {
            return Err(refused(rt, Refusal::OutOfBounds));
        }
        let mut outcome = Ok(());
        let bytes = rt.build_binary(count, |append| {
            if let Some(mapping) = &self.mapping.borrow().0 {
                outcome = mapping.read(start..start + count, append);
            }
        })?;
        outcome.map(|()| bytes).map_err(|refusal| refused(rt, refusal))
    }

    fn characters(&self, rt: &Runtime, start: i64, count: i64, encoding: Encoding) -> Res<Str> {
        let (start, count) = (start as usize, count as usize);
        let left = self.size().saturating_sub(start);
        if count > left {
            return Err(refused(rt, Refusal::OutOfBounds));
        }
        let varies = matches!(encoding, Encoding::Utf8 | Encoding::Utf16);
        let widest = if varies { size_of::<char>() } else { encoding.unit() };
        let bytes = self.bytes(rt, start, left.min(count.saturating_mul(widest)))?.to_bytes();
        match encoding.measure(&bytes, count) {
            (found, size) if found == count => rt.str_from_bytes(&bytes[..size], encoding),
            _ => Err(refused(rt, Refusal::OutOfBounds)),
        }
    }

    #[vtable]
    fn init_pmc(this: Ref<Self>, vm: &Vm, path: Pmc) -> Res<()> {
        if !path.is::<StringPmc>() {
            let message =
                "*feature unknown* not implemented: a MappedByteArray needs a file's name";
            return Err(vm.error(ErrorKind::Unimplemented, message));
        }
        Self::open(this, vm, path.get_string(vm)?, None).map(drop)
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        this.mapping.borrow().0.is_some()
    }

    #[vtable(restartable)]
    fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
        this.size() as i64
    }

    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, position: Value, want: Kind) -> Res<Value> {
        let position = position.to_int(rt)? as usize;
        Value::Int(this.access(rt, |mapping| mapping.get(position))?.into()).convert(rt, want)
    }

    #[vtable(restartable)]
    fn set_keyed(this: Ref<Self>, rt: &Runtime, position: Value, value: Value) -> Res<()> {
        let (position, byte) = (position.to_int(rt)? as usize, value.to_int(rt)? as u8);
        this.access(rt, |mapping| mapping.set(position, byte))
    }

    /// Whether files can be mapped, which they always can.
    #[method]
    fn supported(_: Pmc, _: &Runtime) -> bool {
        true
    }

    /// Maps a file in the mode `r`, which is the default, or `w` or `rw`, which write to it.
    #[method]
    fn open(this: Ref<Self>, vm: &Vm, path: Str, mode: Option<Str>) -> Res<Ref<Self>> {
        let is_writable = match mode.filter(|mode| !mode.is_null()) {
            Some(mode) if mode == "w" || mode == "rw" => true,
            Some(mode) if mode != "r" => {
                return Err(vm.error(ErrorKind::InvalidOperation, "invalid open mapped mode"));
            }
            _ => false,
        };
        vm.require(Capability::Files)?;
        vm.publish_output()?;
        let mapping = Mapping::open(to_os_string(path).as_ref(), is_writable).map_err(|error| {
            let message = format!("cannot open file '{path}': {}", describe(&error));
            vm.system_error(ErrorKind::InvalidOperation, message, &error)
        })?;
        vm.heap.note_external(MAPPING_WEIGHT);
        this.mapping.borrow_mut().0 = Some(Rc::new(mapping));
        Ok(this)
    }

    /// Gives 0, or 1 if it was not open.
    #[method]
    fn close(this: Ref<Self>, _: &Runtime) -> i64 {
        this.mapping.borrow_mut().0.take().is_none().into()
    }

    /// Decodes a number of bytes, from a position, in the named encoding.
    #[method]
    fn get_string(
        this: Ref<Self>,
        rt: &Runtime,
        start: i64,
        count: i64,
        encoding: Str,
    ) -> Res<Str> {
        let encoding = rt.require_encoding(encoding)?;
        let bytes = this.bytes(rt, start as usize, count as usize)?;
        match bytes.chars() {
            Chars::Narrow(raw) if encoding != Encoding::Binary => rt.str_from_bytes(raw, encoding),
            _ => Ok(bytes),
        }
    }

    /// Decodes a number of characters, from a byte position, in the named encoding.
    #[method]
    fn get_chars(this: Ref<Self>, rt: &Runtime, start: i64, count: i64, encoding: Str) -> Res<Str> {
        this.characters(rt, start, count, rt.require_encoding(encoding)?)
    }

    /// The same, in UTF-8.
    #[method]
    fn get_utf8(this: Ref<Self>, rt: &Runtime, start: i64, count: i64) -> Res<Str> {
        this.characters(rt, start, count, Encoding::Utf8)
    }
}
