//! The list of fast paths.

use super::handlers::{COUNT, row_index};

/// Hands `$then` the rows whose handlers are inlined in the loop, each with the rows that do the
/// same to a register's bits, and then the fast paths that [`super::fast`] has a function for.
macro_rules! quick_forms {
    ($then:ident) => { $then! {
        rows {
            Move = "set I I" | "set N N" | "set S S" | "set P P";
            Clear = "null I" | "null N" | "null S" | "null P";
            IfInt = "if I L" | "unless_null P L" | "unless_null S L";
            UnlessInt = "unless I L" | "if_null P L" | "if_null S L";
            IsZero = "not I I" | "isnull I P" | "isnull I S";
            IntToNum = "set N I"; NumToInt = "set I N";
            AddInt = "add I I I"; AddToInt = "add I I"; SubInt = "sub I I I"; SubFromInt = "sub I I";
            MulInt = "mul I I I"; MulIntBy = "mul I I"; DivInt = "div I I I"; DivIntBy = "div I I";
            ModInt = "mod I I I"; ModIntBy = "mod I I"; IncInt = "inc I"; DecInt = "dec I";
            AndInt = "band I I I"; AndIntWith = "band I I"; OrInt = "bor I I I"; OrIntWith = "bor I I";
            XorInt = "bxor I I I"; XorIntWith = "bxor I I"; ShlInt = "shl I I I"; ShrInt = "shr I I I";
            AddNum = "add N N N"; AddToNum = "add N N"; SubNum = "sub N N N"; SubFromNum = "sub N N";
            MulNum = "mul N N N"; MulNumBy = "mul N N"; DivNum = "div N N N"; DivNumBy = "div N N";
            Sqrt = "sqrt N N";
            EqInt = "eq I I L" | "eq_addr P P L"; NeInt = "ne I I L" | "ne_addr P P L";
            LtInt = "lt I I L"; LeInt = "le I I L"; GtInt = "gt I I L"; GeInt = "ge I I L";
            EqNum = "eq N N L"; NeNum = "ne N N L";
            LtNum = "lt N N L"; LeNum = "le N N L"; GtNum = "gt N N L"; GeNum = "ge N N L";
            IsEqInt = "iseq I I I"; IsNeInt = "isne I I I"; IsLtInt = "islt I I I"; IsGtInt = "isgt I I I";
            CmpInt = "cmp I I I";
            EqStr = "eq S S L"; NeStr = "ne S S L"; IsEqStr = "iseq I S S"; Length = "length I S";
        }
        fast {
            Jump = jump;
            Call = call; CallNamed = call_named; CallMethod = call_method;
            TailCall = tail_call; TailCallNamed = tail_call_named; TailCallMethod = tail_call_method;
            YieldOne = yield_one; ReturnOne = return_one; ReturnList = return_list;
            ReturnNothing = return_nothing;
            // `guard` is the class word, and the first slot holds the value.
            Unbox = unbox; UnboxIntAsNum = unbox_int_as_num; StoreInBox = store_in_box;
            IfBox = if_box; UnlessBox = unless_box; IncBox = inc_box; DecBox = dec_box;
            BoxInt = box_int; BoxNum = box_num; BoxStr = box_str;
            // `guard` is the left operand's class word.
            AddBoxed = add_boxed; SubBoxed = sub_boxed; MulBoxed = mul_boxed; DivBoxed = div_boxed;
            ModBoxed = mod_boxed; AddToBox = add_to_box; SubFromBox = sub_from_box;
            MulBoxBy = mul_box_by; CompareBoxed = compare_boxed;
            // `guard` is the class word of an array.
            GetNumberAt = get_number_at; GetReferenceAt = get_reference_at;
            GetBoxedIntAt = get_boxed_int_at; GetBoxedNumAt = get_boxed_num_at;
            SetNumberAt = set_number_at; SetReferenceAt = set_reference_at; Elements = elements;
            SetBoxedAt = set_boxed_at; PushBoxed = push_boxed;
            // `detail` is the kind of its elements too.
            Pop = pop; Shift = shift; ShiftIterator = shift_iterator;
            Iterate = iterate; GetFlagAt = get_flag_at; SetFlagAt = set_flag_at;
            IfIterator = if_iterator; UnlessIterator = unless_iterator;
            PushNumber = push_number; PushReference = push_reference;
            // `guard` is the first class word seen, and `detail` the attribute's offset there.
            GetAttribute = get_attribute; SetAttribute = set_attribute;
            // `guard` is the class.
            New = new_object;
            GetClass = get_class; GetGlobal = get_global; SetGlobal = set_global;
            PushHandler = push_handler; PopHandler = pop_handler;
            FindLexical = find_lexical; StoreLexical = store_lexical;
        }
    } };
}
pub(super) use quick_forms;

macro_rules! declare {
    (rows { $($row:ident = $($signature:literal)|+;)* } fast { $($fast:ident = $function:ident;)* }) => {
        #[derive(Clone, Copy, PartialEq, Debug)]
        #[repr(u8)]
        pub enum Quick {
            /// It has not run yet.
            Fresh,
            /// It has run, but what it assumed then may no longer hold.
            Stale,
            /// No fast path: the op's handler.
            Generic,
            /// Builds the keys that have registers in them, and then runs the op's handler.
            BuildKeys,
            /// Ends the interpreter loop.
            Leave,
            /// A hook: shows the instruction to the VM's observer.
            Observed,
            /// A hook: counts down to a report to the JIT.
            #[cfg(feature = "jit")]
            Count,
            /// A hook: enters compiled code.
            #[cfg(feature = "jit")]
            Compiled,
            /// `new` of the class in `guard`, which has an `init`.
            NewInitialized,
            /// Like `Generic`, for an object with the class word in `guard`, which overrides the op.
            Overridden,
            /// Like `Generic`, for `pop` or `shift` of an object with the class word in `guard`,
            /// which gives values of the kind in `detail` without running PIR.
            Take,
            $($row,)*
            $($fast,)*
        }

        /// For each handler, its inlined form or else [`Quick::Generic`].
        pub static INLINED: [Quick; COUNT] = {
            let mut forms = [Quick::Generic; COUNT];
            $($(forms[row_index($signature) as usize] = Quick::$row;)+)*
            forms
        };
    };
}
quick_forms!(declare);

#[cfg(feature = "jit")]
impl Quick {
    /// For a tail call, the ordinary call that finds its callee in the same way.
    pub fn without_tail(self) -> Quick {
        match self {
            Quick::TailCall => Quick::Call,
            Quick::TailCallNamed => Quick::CallNamed,
            Quick::TailCallMethod => Quick::CallMethod,
            other => other,
        }
    }
}

/// The `detail` of arithmetic and comparisons on PMCs: how the operands hold their numbers.
pub const LEFT_IS_NUM: u16 = 1;
pub const RIGHT_IS_NUM: u16 = 2;
pub const RIGHT_IS_BOXED: u16 = 4;
/// And the outcomes of a comparison that make [`Quick::CompareBoxed`] branch.
pub const ON_LESS: u16 = 8;
pub const ON_EQUAL: u16 = ON_LESS << 1;
pub const ON_GREATER: u16 = ON_EQUAL << 1;
