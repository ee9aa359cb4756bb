//! The table of what each thread's handles stand for.
//!
//! A handle is a slot's index below a serial number that the whole process counts up. So one that
//! is stale, or another thread's, matches no slot.

use crate::status::*;
use corella::native::ErrorKind;
use corella::pir::{Editor, cfg::Graph};
use corella::{Engine, Error, ThawOptions, Value};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Stands for something that Corella holds for the caller.
pub type CorellaHandle = u64;
pub type CorellaVm = CorellaHandle;
pub type CorellaProgram = CorellaHandle;
pub type CorellaGraph = CorellaHandle;
pub type CorellaThawOptions = CorellaHandle;

const INDEX_BITS: u32 = 26;
const SERIALS: u64 = (1 << (u64::BITS - INDEX_BITS)) - 1;

pub enum Held {
    Vm(Engine),
    /// It is released with its VM.
    Value(Value, CorellaVm),
    Bytes(#[expect(dead_code, reason = "C reads it")] Vec<u8>),
    Program(Rc<RefCell<Editor>>),
    Graph(Rc<RefCell<Graph>>),
    ThawOptions(Rc<RefCell<ThawOptions>>),
}

struct Table {
    slots: Vec<Option<(CorellaHandle, Held)>>,
    free: Vec<usize>,
}

thread_local! {
    static TABLE: RefCell<Table> = const { RefCell::new(Table { slots: Vec::new(), free: Vec::new() }) };
}

fn index_of(handle: CorellaHandle) -> usize {
    (handle % (1 << INDEX_BITS)) as usize
}

impl Table {
    #[inline(always)]
    fn get(&self, handle: CorellaHandle) -> Option<&Held> {
        let (known, held) = self.slots.get(index_of(handle))?.as_ref()?;
        (*known == handle).then_some(held)
    }

    fn insert(&mut self, held: Held) -> Option<CorellaHandle> {
        static ISSUED: AtomicU64 = AtomicU64::new(0);
        let index = self.free.pop().unwrap_or(self.slots.len());
        if index >> INDEX_BITS != 0 {
            return None;
        }
        let serial = ISSUED.fetch_add(1, Ordering::Relaxed) % SERIALS + 1;
        let handle = serial << INDEX_BITS | index as u64;
        self.slots.resize_with(self.slots.len().max(index + 1), || None);
        self.slots[index] = Some((handle, held));
        Some(handle)
    }

    /// The caller drops the result once the table is free again.
    fn remove(&mut self, handle: CorellaHandle) -> Option<Held> {
        let (_, held) = self.slots.get_mut(index_of(handle))?.take_if(|(it, _)| *it == handle)?;
        self.free.push(index_of(handle));
        if let Held::Vm(_) = held {
            for (index, slot) in self.slots.iter_mut().enumerate() {
                let owned =
                    slot.take_if(|(_, it)| matches!(it, Held::Value(_, vm) if *vm == handle));
                self.free.extend(owned.map(|_| index));
            }
        }
        Some(held)
    }
}

/// `None` too if the thread is ending, and has released everything.
#[inline(always)]
fn with_table<T>(use_table: impl FnOnce(&mut Table) -> Option<T>) -> Option<T> {
    TABLE.try_with(|table| use_table(&mut table.borrow_mut())).ok().flatten()
}

pub fn hold(held: Held) -> ApiResult<CorellaHandle> {
    with_table(|table| table.insert(held))
        .ok_or_else(|| failure(CORELLA_ERROR, "this thread can have no more handles"))
}

#[cold]
fn bad_handle(what: &str) -> Failure {
    failure(CORELLA_BAD_HANDLE, &format!("the handle is not that of a live {what} on this thread"))
}

macro_rules! lookups {
    ($($name:ident -> $type:ty = $variant:ident, $what:literal;)*) => {$(
        #[inline(always)]
        pub fn $name(handle: CorellaHandle) -> ApiResult<$type> {
            let found = with_table(|table| match table.get(handle)? {
                Held::$variant(held, ..) => Some(held.clone()),
                _ => None,
            });
            found.ok_or_else(|| bad_handle($what))
        }
    )*};
}

lookups! {
    engine -> Engine = Vm, "VM";
    value -> Value = Value, "value";
    program -> Rc<RefCell<Editor>> = Program, "program";
    graph -> Rc<RefCell<Graph>> = Graph, "graph";
    thaw_options -> Rc<RefCell<ThawOptions>> = ThawOptions, "set of thaw options";
}

/// Both at once, for the sake of a call's speed.
#[inline(always)]
pub fn engine_and_value(vm: CorellaVm, value: CorellaHandle) -> ApiResult<(Engine, Value)> {
    let found = with_table(|table| match (table.get(vm)?, table.get(value)?) {
        (Held::Vm(engine), Held::Value(value, _)) => Some((engine.clone(), value.clone())),
        _ => None,
    });
    found.ok_or_else(|| bad_handle(if engine(vm).is_ok() { "value" } else { "VM" }))
}

pub fn release(handle: CorellaHandle) -> ApiResult<()> {
    let held = with_table(|table| table.remove(handle)).ok_or_else(|| bad_handle("object"))?;
    if let Held::Vm(engine) = held
        && let Err(Error::Exception(unwritten)) = engine.flush()
        && unwritten.kind == ErrorKind::PioError as i64
    {
        return Err(Error::Exception(unwritten).into());
    }
    Ok(())
}

/// Lets go of a handle of any type. A VM flushes its files, and takes its values' handles with it.
/// If they cannot be written that is `CORELLA_ERROR`, and the VM is released all the same.
#[unsafe(no_mangle)]
pub extern "C" fn corella_release(handle: CorellaHandle) -> CorellaStatus {
    guard(|| release(handle))
}
