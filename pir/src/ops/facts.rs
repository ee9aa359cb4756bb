//! What a row of the op table can declare besides its effect.

/// Each is false unless the row lists it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    /// It calls in place of the running sub.
    pub tail: bool,
    /// Its first operand is an invocant, which is passed before its list of arguments.
    pub method: bool,
    /// It goes to its `A` operand at once.
    pub jumps: bool,
    /// It goes to an address that it computes.
    pub computes_jump: bool,
    /// It hands out the address of the next op, so a computed jump may come back there.
    pub links: bool,
    /// It changes the running frame's handlers.
    pub handles: bool,
    /// It throws an exception of the program's own.
    pub raises: bool,
    /// That is its only operand, which it throws as it is.
    pub throws_operand: bool,
    /// It receives the pending values, such as a handler's exception.
    pub takes_results: bool,
    /// It suspends the running coroutine.
    pub yields: bool,
    /// It receives the sub's arguments.
    pub takes_parameters: bool,
    /// Its function does not look at the running frame, except for its language, and calls no
    /// vtable entry and converts no value once it has changed anything. So it can be attempted
    /// with no frame, and run again if an entry turns out to need one.
    pub restartable: bool,
    /// Such an attempt changes the class of no object that existed before it.
    pub keeps_classes: bool,
    /// With `via`, it is a test that holds if the override's result, as an int, is like this.
    pub if_negative: bool,
    pub if_zero: bool,
    pub if_positive: bool,
    /// The assembler takes it only if no other row fits, even loosely.
    pub last_resort: bool,
}

impl Facts {
    pub(super) const NONE: Facts = Facts {
        tail: false,
        method: false,
        jumps: false,
        computes_jump: false,
        links: false,
        handles: false,
        raises: false,
        throws_operand: false,
        takes_results: false,
        yields: false,
        takes_parameters: false,
        restartable: false,
        keeps_classes: false,
        if_negative: false,
        if_zero: false,
        if_positive: false,
        last_resort: false,
    };

    /// Whether it is a test that an override decides.
    pub const fn is_test(self) -> bool {
        self.if_negative || self.if_zero || self.if_positive
    }

    /// Whether that test holds for the override's result.
    pub const fn holds_for(self, result: i64) -> bool {
        match result {
            ..0 => self.if_negative,
            0 => self.if_zero,
            1.. => self.if_positive,
        }
    }
}

/// An operation on registers that takes a few machine instructions. Its inputs are the op's `in`
/// and `inout` operands, whose type says whether they are ints, floats or strings. A test gives
/// 1 or 0, or decides whether to go to the op's label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Nothing,
    Copy,
    Null,
    /// The address of the label.
    Address,
    /// From an int to a float, or back.
    Convert,
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulus,
    Increment,
    Decrement,
    Negate,
    Absolute,
    Sqrt,
    Floor,
    Ceil,
    And,
    Or,
    Xor,
    Complement,
    /// The second if the first is not zero, and otherwise the first.
    Both,
    /// The first, unless that is zero.
    Either,
    ShiftLeft,
    ShiftRight,
    ShiftRightLogical,
    /// -1, 0 or 1.
    Order,
    /// Of a string.
    Length,
    CodePoint,
    /// Zero or null.
    IsZero,
    IsNonZero,
    /// Strings are compared by their characters, and PMCs by their addresses.
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}
