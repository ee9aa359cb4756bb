//! Reading and writing C's memory, within its bounds where those are known.

use super::data_type::DataType;
use super::{State, invalid};
use crate::Vm;
use crate::os::c_library::Allocation;
use crate::vm::Capability;
use crate::vm::io::system_calls::from_os_str;
use hashbrown::HashMap;
use pmc::prelude::*;
use pmc::types::ByteBuffer;
use std::ffi::CStr;
use std::ops::Range;

/// Memory that is freed once no pointer leads to it. No program can get at this object.
#[pmc_type(name = "(Memory)")]
pub struct Memory {
    #[attribute(transient)]
    block: Boxed<Block>,
}

#[pmc_impl]
impl Memory {}

#[derive(Default)]
pub struct Block {
    bytes: Allocation,
    /// What the pointers and handles that were stored in it lead to, by where they are.
    // Unrooted: `trace` shows them.
    kept: HashMap<usize, Value>,
}

// SAFETY: it traces all that it keeps.
unsafe impl Data for Block {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_external(self.bytes.addresses().len());
        self.kept.values().for_each(|value| value.trace(tracer));
    }

    fn duplicate(&self, _: &Runtime) -> Block {
        Block::default()
    }
}

/// An address, and what is known of the memory there.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub address: usize,
    /// How many bytes the program has said there are.
    pub size: Option<usize>,
    /// The [`Memory`] or ByteBuffer that it lies in, or null if the memory is C's.
    pub owner: Pmc,
}

fn addresses_of(owner: Pmc) -> Option<Range<usize>> {
    if let Some(memory) = owner.cast::<Memory>() {
        return Some(memory.block.borrow().bytes.addresses());
    }
    let buffer = owner.cast::<ByteBuffer>()?;
    let start = buffer.bytes.as_ptr().expose_provenance();
    Some(start..start + buffer.bytes.len())
}

/// A string as C takes it, with a NUL after it. Wide encodings become UTF-8.
pub fn c_string(text: Str) -> Vec<u8> {
    let mut bytes =
        if text.encoding().unit() == 1 { text.to_bytes() } else { text.to_string().into_bytes() };
    bytes.push(0);
    bytes
}

/// UTF-8 as text, and any other bytes as a binary string.
pub fn text_of(vm: &Vm, bytes: &[u8]) -> Str {
    from_os_str(vm, crate::os::name::from_bytes(bytes))
}

/// The characters that C has passed to a callback, which may be on any thread.
pub fn copy_c_string(address: u64) -> Option<Vec<u8>> {
    let start = std::ptr::with_exposed_provenance::<std::ffi::c_char>(address as usize);
    // SAFETY: the callback's signature says that it is a C string, and the host trusts that.
    if start.is_null() { None } else { Some(unsafe { CStr::from_ptr(start) }.to_bytes().into()) }
}

impl Span {
    /// Memory that is C's own.
    pub fn foreign(address: usize) -> Span {
        Span { address, ..Span::default() }
    }

    /// All that an owner holds.
    pub fn whole(owner: Pmc) -> Span {
        let addresses = addresses_of(owner).unwrap_or_default();
        Span { address: addresses.start, size: Some(addresses.len()), owner }
    }

    /// New memory, which is zero.
    pub fn allocate(vm: &Vm, size: usize) -> Res<Span> {
        vm.require(Capability::NativeCalls)?;
        vm.require_memory(size)?;
        let refusal =
            || vm.error(ErrorKind::AllocationError, format!("Cannot allocate {size} bytes"));
        let bytes = Allocation::zeroed(size).ok_or_else(refusal)?;
        vm.heap.note_external(size);
        let memory = vm.define_once::<Memory>().create(vm);
        memory.block.borrow_mut().bytes = bytes;
        Ok(Span::whole(memory.pmc()))
    }

    /// New memory that starts as this does, and keeps alive what this does.
    pub fn resized_copy(self, vm: &Vm, size: usize) -> Res<Span> {
        let copy = Span::allocate(vm, size)?;
        let length = self.room().unwrap_or(0).min(size);
        if length > 0 {
            copy.write(vm, &self.read(vm, length)?)?;
            let (from, to) = (self.keeper(vm), copy.keeper(vm));
            let (from, mut to) = (from.block.borrow(), to.block.borrow_mut());
            let moved = from.kept.iter().map(|(&at, &kept)| (at.wrapping_sub(self.address), kept));
            to.kept.extend(moved.filter(|it| it.0 < length).map(|it| (copy.address + it.0, it.1)));
        }
        Ok(copy)
    }

    /// How many bytes there are from here on, if that is known.
    pub fn room(self) -> Option<usize> {
        // A ByteBuffer that has grown has left its old bytes behind.
        let in_owner = addresses_of(self.owner)
            .map(|all| if all.contains(&self.address) { all.end - self.address } else { 0 });
        in_owner.into_iter().chain(self.size).min()
    }

    /// Checks that there are this many bytes, as far as can be told.
    pub fn require(self, vm: &Vm, length: usize) -> Res<*mut u8> {
        vm.require(Capability::NativeCalls)?;
        if self.address == 0 {
            return Err(vm.error(ErrorKind::UnexpectedNull, "Attempt to dereference null pointer"));
        }
        if let Some(room) = self.room().filter(|&room| room < length) {
            let message = format!(
                "Buffer length too small for struct (at least {length} required, got {room})"
            );
            return Err(vm.error(ErrorKind::OutOfBounds, message));
        }
        Ok(std::ptr::with_exposed_provenance_mut(self.address))
    }

    /// The memory this many bytes further on.
    pub fn offset(self, vm: &Vm, bytes: usize) -> Res<Span> {
        self.require(vm, bytes)?;
        let size = self.size.map(|size| size - bytes);
        Ok(Span { address: self.address.wrapping_add(bytes), size, ..self })
    }

    /// Its first bytes alone.
    pub fn limit(self, vm: &Vm, size: usize) -> Res<Span> {
        self.require(vm, size).map(|_| Span { size: Some(size), ..self })
    }

    fn read_into(self, vm: &Vm, bytes: &mut [u8]) -> Res<()> {
        let start = self.require(vm, bytes.len())?;
        // SAFETY: they are within their owner, or else the host trusts the program that they exist.
        unsafe { start.copy_to(bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }

    pub fn read(self, vm: &Vm, length: usize) -> Res<Vec<u8>> {
        self.require(vm, length)?;
        vm.require_memory(length)?;
        let mut bytes = vec![0; length];
        self.read_into(vm, &mut bytes).map(|()| bytes)
    }

    pub fn write(self, vm: &Vm, bytes: &[u8]) -> Res<()> {
        let start = self.require(vm, bytes.len())?;
        // SAFETY: they are within their owner, or else the host trusts the program that they exist.
        unsafe { start.copy_from(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }

    /// The bytes up to a NUL, or up to a known end.
    pub fn read_c_string(self, vm: &Vm) -> Res<Vec<u8>> {
        let start = self.require(vm, 0)?;
        let Some(room) = self.room() else {
            return Ok(copy_c_string(self.address as u64).unwrap_or_default());
        };
        // SAFETY: as in `read_into`.
        let bytes = unsafe { std::slice::from_raw_parts(start, room) };
        Ok(bytes[..memchr::memchr(0, bytes).unwrap_or(room)].into())
    }

    /// The C string here, or a null string for a null pointer.
    pub fn text(self, vm: &Vm) -> Res<Str> {
        if self.address == 0 { Ok(Str::NULL) } else { Ok(text_of(vm, &self.read_c_string(vm)?)) }
    }

    /// Up to 64 bits, which start `shift` bits into the first byte.
    pub fn read_bits(self, vm: &Vm, shift: usize, count: usize) -> Res<u64> {
        let mut bytes = [0; 16];
        self.read_into(vm, &mut bytes[..(shift + count).div_ceil(8)])?;
        Ok((u128::from_le_bytes(bytes) >> shift) as u64)
    }

    pub fn write_bits(self, vm: &Vm, shift: usize, count: usize, bits: u64) -> Res<()> {
        let (mut bytes, length) = ([0; 16], (shift + count).div_ceil(8));
        self.read_into(vm, &mut bytes[..length])?;
        let mask = ((1u128 << count) - 1) << shift;
        let merged = u128::from_le_bytes(bytes) & !mask | u128::from(bits) << shift & mask;
        self.write(vm, &merged.to_le_bytes()[..length])
    }

    fn keeper(self, vm: &Vm) -> Ref<Memory> {
        self.owner.cast().unwrap_or_else(|| State::of(vm).foreign_memory)
    }

    /// The word here, and what was kept alive for it.
    fn read_word(self, vm: &Vm) -> Res<(usize, Option<Value>)> {
        let word = self.read_bits(vm, 0, usize::BITS as usize)? as usize;
        Ok((word, self.keeper(vm).block.borrow().kept.get(&self.address).copied()))
    }

    /// Stores a word, and keeps something alive until another word is stored here.
    fn write_word(self, vm: &Vm, word: usize, kept: Value) -> Res<()> {
        self.write(vm, &word.to_ne_bytes())?;
        let keeper = self.keeper(vm);
        let all = &mut keeper.block.borrow_mut().kept;
        _ = if kept.is_null() { all.remove(&self.address) } else { all.insert(self.address, kept) };
        Ok(())
    }

    /// Where the pointer here leads.
    pub fn load_pointer(self, vm: &Vm) -> Res<Span> {
        let (address, kept) = self.read_word(vm)?;
        Ok(match kept {
            Some(Value::Pmc(owner))
                if addresses_of(owner).is_some_and(|all| all.contains(&address)) =>
            {
                Span { address, size: None, owner }
            }
            _ => Span::foreign(address),
        })
    }

    pub fn store_pointer(self, vm: &Vm, target: Span) -> Res<()> {
        self.write_word(vm, target.address, target.owner.into())
    }

    /// The number, string or handle here. `shift` is for an int that starts within a byte.
    pub fn load(self, vm: &Vm, ty: DataType, shift: usize) -> Res<Value> {
        match ty {
            DataType::CString => Ok(self.load_pointer(vm)?.text(vm)?.into()),
            DataType::Handle(kind) => match self.read_word(vm)? {
                (0, _) => Ok(kind.zero()),
                (word, Some(kept)) if kept.to_bits() == word as u64 => Ok(kept),
                _ => Err(invalid(vm, format!("This memory holds no {}", ty.name()))),
            },
            _ if ty.is_number() => Ok(ty.decode(self.read_bits(vm, shift, ty.bits())?)),
            _ => Err(invalid(vm, format!("A {} cannot be read", ty.name()))),
        }
    }

    /// Stores anything but a struct. A string is copied.
    pub fn store(self, vm: &Vm, ty: DataType, shift: usize, value: Value) -> Res<()> {
        match ty {
            DataType::Handle(kind) => {
                let value = value.convert(vm, kind)?;
                self.write_word(vm, value.to_bits() as usize, value)
            }
            DataType::CString => self.store_pointer(vm, Span::of_text(vm, value)?),
            _ if ty.is_pointer() => self.store_pointer(vm, Span::of(vm, value)?),
            _ if ty.is_number() => self.write_bits(vm, shift, ty.bits(), ty.encode(vm, value)?),
            _ => Err(invalid(vm, format!("A {} cannot be written", ty.name()))),
        }
    }
}

/// Does what `free` does.
pub fn free_for_c(vm: &Vm, memory: Span) -> Res<()> {
    vm.require(Capability::NativeCalls)?;
    if !memory.owner.is_null() {
        return Err(invalid(vm, "This memory is freed by the collector"));
    }
    // SAFETY: the host trusts the program that it is from `malloc`, and is not used again.
    drop(unsafe { Allocation::adopt(memory.address) });
    Ok(())
}
