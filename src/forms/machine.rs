//! The steps that fast paths are made of.

use super::Running;
use crate::Vm;
use crate::code::sites::{ByClass, Offset};
use crate::code::{Code, Pc, Register};
use crate::nci::direct::Plan;
use crate::vm::Position;
use pmc::prelude::*;

pub const WORD: usize = size_of::<usize>();

#[derive(Clone, Copy, PartialEq)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// Of an index and a length: the index is negative or too large.
    OutOfBounds,
    /// Of two floats: either is NaN.
    Unordered,
}

impl Condition {
    /// For the bits of two values of this kind.
    #[inline(always)]
    pub fn holds(self, kind: Kind, left: usize, right: usize) -> bool {
        match (self, kind) {
            (Condition::OutOfBounds, _) => self.relates(left, right),
            (_, Kind::Num) => {
                self.relates(f64::from_bits(left as u64), f64::from_bits(right as u64))
            }
            _ => self.relates(left as i64, right as i64),
        }
    }

    #[inline(always)]
    fn relates<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Condition::Equal => left == right,
            Condition::NotEqual => left != right,
            Condition::Less => left < right,
            Condition::LessOrEqual => left <= right,
            Condition::Greater => left > right,
            Condition::GreaterOrEqual | Condition::OutOfBounds => left >= right,
            Condition::Unordered => left.partial_cmp(&right).is_none(),
        }
    }
}

/// A small job in Rust, on three words. It runs no PIR.
pub type Helper = extern "C" fn(&Vm, usize, usize, usize) -> usize;

/// What an instruction gives for any object with this class word, if that is all that it depends on.
/// The answer changes only with the epoch.
pub type Ask = fn(&Vm, Code, Pc, usize) -> Option<Value>;

/// What the constant name in an instruction stands for now, or null. `None` if it is not constant.
/// The answer changes only with the epoch.
pub type LookUp = fn(&Vm, Code, Pc) -> Option<Pmc>;

/// Runs one instruction, or emits code that does.
///
/// Rust values, such as the instruction and its payload, are known when compiling, so an `if` on
/// them costs compiled code nothing. A [`Machine::Value`] is known only when running. A step that
/// returns an `Option` is a guard: the interpreter returns `None` if it fails, and the JIT emits a
/// side exit. Nothing collects garbage in the middle of a fast path.
pub trait Machine {
    /// The bits of a register, or an address.
    type Value: Copy;
    /// Where control goes on.
    type Next;

    fn vm(&self) -> &Vm;
    fn pc(&self) -> Pc;

    fn register(&self, register: Register) -> Self::Value;
    fn set_register(&self, register: Register, value: Self::Value);
    fn constant(&self, bits: usize) -> Self::Value;
    /// The address of an object, which stays alive as long as the code.
    fn object(&self, object: Pmc) -> Self::Value;

    /// The number of the code's language.
    fn hll(&self) -> usize;

    fn next(&self) -> Option<Self::Next>;
    /// Goes to the label at this operand.
    fn jump(&self, label: usize) -> Option<Self::Next>;
    fn branch_if(&self, condition: Self::Value, label: usize) -> Option<Self::Next>;
    /// What `set_addr` gives for the label at this operand.
    fn label_address(&self, label: usize) -> Self::Value;
    /// What it gives for the next op.
    fn next_address(&self) -> Self::Value;
    /// Takes the steps of `first`, and goes to such an address. It gives up before those, if at all.
    fn jump_to(&self, address: Self::Value, first: impl Fn()) -> Option<Self::Next>;
    /// `usual()`, or `rare()` if the condition is not zero. Neither may touch a register or a box.
    fn rarely(
        &self,
        condition: Self::Value,
        rare: impl FnOnce() -> Option<Self::Value>,
        usual: impl FnOnce() -> Self::Value,
    ) -> Option<Self::Value>;
    /// `usual()`, or `otherwise()` if that gives up. Each gives a value of this kind. Neither may
    /// set a register, or store an operand.
    fn or_else(
        &self,
        kind: Kind,
        usual: impl FnOnce() -> Option<Self::Value>,
        otherwise: impl FnOnce() -> Option<Self::Value>,
    ) -> Option<Self::Value>;
    fn call(&self, helper: Helper, words: [Self::Value; 3]) -> Self::Value;
    /// Calls a C function, which runs no PIR.
    fn call_c(&self, plan: &Plan, address: Self::Value, arguments: &[Self::Value]) -> Self::Value;
    /// The same for a helper that changes nothing.
    fn ask(&self, helper: Helper, words: [Self::Value; 3]) -> Self::Value;
    /// Call after a helper that may have changed the epoch.
    fn forget_epoch(&self);
    /// Takes the steps in a function of their own.
    fn apart(&self, steps: fn(&Self) -> Option<Self::Next>) -> Option<Self::Next>;
    /// Changes the running frame. Compiled code has the interpreter do it, or does without frames.
    fn transfer(&self, change: impl FnOnce(Running) -> Option<Position>) -> Option<Self::Next>;

    fn fail_if(&self, condition: Self::Value) -> Option<()>;
    /// The value, unless it is null.
    fn expect_object(&self, value: Self::Value) -> Option<Self::Value>;
    fn expect_class(&self, value: Self::Value, class_word: usize) -> Option<Self::Value>;
    /// The object, and the offset that the cache has for its class. `first` is one of its entries.
    fn offset_by_class<'a>(
        &self,
        value: Self::Value,
        first: (usize, Offset),
        cache: impl FnOnce() -> Option<&'a ByClass<Offset>>,
    ) -> Option<(Self::Value, Self::Value)>;
    /// What `ask` gives for the object or null, from the instruction's site.
    fn ask_class(&self, value: Self::Value, ask: Ask) -> Option<Self::Value>;
    /// The object's class word, where that is known with no check.
    fn known_class(&self, value: Self::Value) -> Option<usize>;
    /// What `look_up` gives, from the instruction's site or as an assumption of the compiled code.
    fn looked_up(&self, look_up: LookUp) -> Option<Pmc>;

    /// Wraps around.
    fn add(&self, left: Self::Value, right: Self::Value) -> Self::Value;
    fn subtract(&self, left: Self::Value, right: Self::Value) -> Self::Value;
    /// The bytes that this many words take.
    fn words(&self, count: Self::Value) -> Self::Value;
    fn and(&self, value: Self::Value, mask: usize) -> Self::Value;
    fn shift_left(&self, value: Self::Value, bits: u32) -> Self::Value;
    /// The result of [`Machine::compare`] as an int.
    fn flag_to_int(&self, flag: Self::Value) -> Self::Value;
    /// One of two values of this kind, with no branch.
    fn select(
        &self,
        kind: Kind,
        condition: Self::Value,
        then: Self::Value,
        otherwise: Self::Value,
    ) -> Self::Value;
    fn int_to_num(&self, int: Self::Value) -> Self::Value;
    /// Of two ints or two floats. It fails on an overflow or a zero divisor.
    fn arithmetic(
        &self,
        op: BinaryOp,
        kind: Kind,
        left: Self::Value,
        right: Self::Value,
    ) -> Option<Self::Value>;
    fn compare(
        &self,
        condition: Condition,
        kind: Kind,
        left: Self::Value,
        right: Self::Value,
    ) -> Self::Value;

    /// Unless the offset is 0, `base` is the start of a cell or an entry of a hash. That lets
    /// compiled code remember what it has loaded and stored.
    fn load(&self, kind: Kind, base: Self::Value, offset: usize) -> Self::Value;
    fn load_attribute(&self, kind: Kind, object: Self::Value, offset: Self::Value) -> Self::Value;
    fn store_attribute(
        &self,
        kind: Kind,
        object: Self::Value,
        offset: Self::Value,
        value: Self::Value,
    );
    fn load_u8(&self, base: Self::Value, offset: usize) -> Self::Value;
    fn load_u32(&self, base: Self::Value, offset: usize) -> Self::Value;
    /// It runs no barrier.
    fn store(&self, kind: Kind, base: Self::Value, offset: usize, value: Self::Value);
    fn store_u8(&self, base: Self::Value, offset: usize, value: Self::Value);
    fn write_barrier(&self, cell: Self::Value);
    /// The barrier for an array's buffer, after the store to `slot`.
    fn write_barrier_for_slot(&self, buffer: Self::Value, slot: Self::Value);
    /// A new object of a class with no pointer attributes. `slots` are all its slots.
    fn allocate<const SLOTS: usize>(
        &self,
        class: Class,
        slots: [Self::Value; SLOTS],
    ) -> Self::Value;
    /// A blank instance of any class.
    fn new_instance(&self, class: Class) -> Self::Value;

    /// A plain Integer, Float or String. Compiled code allocates it only if it escapes.
    fn new_box(&self, kind: Kind, value: Self::Value) -> Self::Value;
    /// Likewise an Integer of the int if `is_int`, and otherwise a Float of the float.
    fn new_number(&self, is_int: Self::Value, int: Self::Value, float: Self::Value) -> Self::Value;
    /// The first slot of an object with this class word.
    fn unbox(&self, kind: Kind, boxed: Self::Value, class_word: usize) -> Option<Self::Value>;
    /// Changes the number in a box that [`Machine::unbox`] has checked.
    fn set_box(&self, kind: Kind, boxed: Self::Value, number: Self::Value);

    /// The sub's own frame. Frameless code has none.
    fn frame(&self) -> Option<Self::Value>;
    /// The frame that holds its lexicals. Frameless code has one if the sub encloses others.
    fn scope(&self) -> Option<Self::Value>;
    /// The frame of the sub that it is nested in, or null.
    fn outer_frame(&self) -> Self::Value;

    // The steps from here to the next comment serve compiled code alone.

    /// The value's bits, where those are a constant.
    #[inline(always)]
    fn known(&self, _: Self::Value) -> Option<usize> {
        None
    }

    /// A blank buffer for a few elements, and the address of the first.
    #[inline(always)]
    fn new_buffer(&self, _holds_references: bool, _capacity: usize) -> Option<[Self::Value; 2]> {
        None
    }

    /// What a new continuation holds in place of a frame that there is not.
    #[inline(always)]
    fn promised_frame(&self) -> Option<Self::Value> {
        None
    }

    #[inline(always)]
    fn is_promised_frame(&self, _: Self::Value) -> bool {
        false
    }

    // Shorthand.

    #[inline(always)]
    fn kind(&self, operand: usize) -> Kind {
        self.pc().kind(operand)
    }

    #[inline(always)]
    fn operand(&self, operand: usize) -> Self::Value {
        self.register(self.pc().register(operand))
    }

    /// Stores the first operand, and goes on.
    #[inline(always)]
    fn give(&self, result: Self::Value) -> Option<Self::Next> {
        self.set_register(self.pc().register(0), result);
        self.next()
    }

    /// Compares an int or an address with a constant.
    #[inline(always)]
    fn compare_with(&self, condition: Condition, value: Self::Value, bits: usize) -> Self::Value {
        self.compare(condition, Kind::Int, value, self.constant(bits))
    }

    #[inline(always)]
    fn is_zero(&self, value: Self::Value) -> Self::Value {
        self.compare_with(Condition::Equal, value, 0)
    }

    /// The class word of a plain box for this kind.
    #[inline(always)]
    fn box_class(&self, kind: Kind) -> usize {
        self.vm().classes().box_words[kind as usize]
    }
}
