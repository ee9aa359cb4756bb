/// Bitwise operations, with those of the `bit_ops` library.
#[macro_export]
macro_rules! bit_ops {
    ($then:ident) => {
        $then! {
            /// Gives the bits that both ints have. As in the other bit ops of two values, a PMC
            /// result goes into the object that its register holds, unless that is null.
            band(inout I, in I) = bits::and, pure, primitive And;
            band(out I, in I, in I) = bits::and, pure, primitive And;
            band(in P, in V) = bits::and::in_place, calls, facts restartable;
            band(inout P, in P, in V) = bits::and::into, calls, facts restartable;
            /// Gives the bits that either int has.
            bor(inout I, in I) = bits::or, pure, primitive Or;
            bor(out I, in I, in I) = bits::or, pure, primitive Or;
            bor(in P, in V) = bits::or::in_place, calls, facts restartable;
            bor(inout P, in P, in V) = bits::or::into, calls, facts restartable;
            /// Gives the bits that just one int has.
            bxor(inout I, in I) = bits::xor, pure, primitive Xor;
            bxor(out I, in I, in I) = bits::xor, pure, primitive Xor;
            bxor(in P, in V) = bits::xor::in_place, calls, facts restartable;
            bxor(inout P, in P, in V) = bits::xor::into, calls, facts restartable;
            /// Shifts left, or right if the count is negative. 64 places or more give 0.
            shl(inout I, in I) = bits::shift_left, pure, primitive ShiftLeft;
            shl(out I, in I, in I) = bits::shift_left, pure, primitive ShiftLeft;
            shl(in P, in V) = bits::shift_left::in_place, calls, facts restartable;
            shl(inout P, in P, in V) = bits::shift_left::into, calls, facts restartable;
            /// Shifts right and keeps the sign. 64 places or more give 0.
            shr(inout I, in I) = bits::shift_right, pure, primitive ShiftRight;
            shr(out I, in I, in I) = bits::shift_right, pure, primitive ShiftRight;
            shr(in P, in V) = bits::shift_right::in_place, calls, facts restartable;
            shr(inout P, in P, in V) = bits::shift_right::into, calls, facts restartable;
            /// Shifts right and fills with zeros. The count is taken modulo 64.
            lsr(inout I, in I) = bits::logical_shift_right, pure, primitive ShiftRightLogical;
            lsr(out I, in I, in I) = bits::logical_shift_right, pure, primitive ShiftRightLogical;
            lsr(in P, in V) = bits::logical_shift_right::in_place, calls, facts restartable;
            lsr(inout P, in P, in V) = bits::logical_shift_right::into, calls, facts restartable;
            /// Flips every bit.
            bnot(inout I) = bits::not, pure, primitive Complement;
            bnot(out I, in I) = bits::not, pure, primitive Complement;
            bnot(in P) = bits::not_in_place, calls;
            bnot(out P, in P) = bits::not_boxed, calls;
            /// Rotates left by a count, or right if it is negative, within a width in bits.
            rot(out I, in I, in I, in I) = bits::rotate, throws;
            /// `band` on each byte, as far as the shorter string goes.
            bands(out S, in S, in S) = bits::string_and, throws;
            bands(in P, in V) = bits::string_and::in_place, calls;
            bands(inout P, in P, in V) = bits::string_and::into, calls;
            /// `bor` on each byte, as far as the longer string goes.
            bors(out S, in S, in S) = bits::string_or, throws;
            bors(in P, in V) = bits::string_or::in_place, calls;
            bors(inout P, in P, in V) = bits::string_or::into, calls;
            /// `bxor` on each byte, as far as the longer string goes.
            bxors(out S, in S, in S) = bits::string_xor, throws;
            bxors(in P, in V) = bits::string_xor::in_place, calls;
            bxors(inout P, in P, in V) = bits::string_xor::into, calls;
            /// `bnot` on each byte.
            bnots(out S, in S) = bits::string_not, throws;
            bnots(in P) = bits::string_not_in_place, calls;
            bnots(inout P, in P) = bits::string_not_into, calls;
        }
    };
}
