/// Bitwise operations, with those of the `bit_ops` library.
#[macro_export]
macro_rules! bit_ops {
    ($then:ident) => {
        $then! {
            /// Gives the bits that both ints have.
            band(inout I, in I) = bits::and, pure;
            band(out I, in I, in I) = bits::and, pure;
            band(in P, in V) = bits::and::in_place, calls;
            band(out P, in P, in V) = bits::and::boxed, calls;
            /// Gives the bits that either int has.
            bor(inout I, in I) = bits::or, pure;
            bor(out I, in I, in I) = bits::or, pure;
            bor(in P, in V) = bits::or::in_place, calls;
            bor(out P, in P, in V) = bits::or::boxed, calls;
            /// Gives the bits that just one int has.
            bxor(inout I, in I) = bits::xor, pure;
            bxor(out I, in I, in I) = bits::xor, pure;
            bxor(in P, in V) = bits::xor::in_place, calls;
            bxor(out P, in P, in V) = bits::xor::boxed, calls;
            /// Shifts left, or right if the count is negative. 64 places or more give 0.
            shl(inout I, in I) = bits::shift_left, pure;
            shl(out I, in I, in I) = bits::shift_left, pure;
            shl(in P, in V) = bits::shift_left::in_place, calls;
            shl(out P, in P, in V) = bits::shift_left::boxed, calls;
            /// Shifts right and keeps the sign. 64 places or more give 0.
            shr(inout I, in I) = bits::shift_right, pure;
            shr(out I, in I, in I) = bits::shift_right, pure;
            shr(in P, in V) = bits::shift_right::in_place, calls;
            shr(out P, in P, in V) = bits::shift_right::boxed, calls;
            /// Shifts right and fills with zeros. The count is taken modulo 64.
            lsr(inout I, in I) = bits::logical_shift_right, pure;
            lsr(out I, in I, in I) = bits::logical_shift_right, pure;
            lsr(in P, in V) = bits::logical_shift_right::in_place, calls;
            lsr(out P, in P, in V) = bits::logical_shift_right::boxed, calls;
            /// Flips every bit.
            bnot(inout I) = bits::not, pure;
            bnot(out I, in I) = bits::not, pure;
            bnot(in P) = bits::not_in_place, calls;
            bnot(out P, in P) = bits::not_boxed, calls;
            /// Rotates left by a count, or right if it is negative, within a width in bits.
            rot(out I, in I, in I, in I) = bits::rotate, throws;
            /// `band` on each byte, as far as the shorter string goes.
            bands(out S, in S, in S) = bits::string_and, throws;
            bands(in P, in V) = bits::string_and::in_place, calls;
            bands(out P, in P, in V) = bits::string_and::boxed, calls;
            /// `bor` on each byte, as far as the longer string goes.
            bors(out S, in S, in S) = bits::string_or, throws;
            bors(in P, in V) = bits::string_or::in_place, calls;
            bors(out P, in P, in V) = bits::string_or::boxed, calls;
            /// `bxor` on each byte, as far as the longer string goes.
            bxors(out S, in S, in S) = bits::string_xor, throws;
            bxors(in P, in V) = bits::string_xor::in_place, calls;
            bxors(out P, in P, in V) = bits::string_xor::boxed, calls;
            /// `bnot` on each byte.
            bnots(out S, in S) = bits::string_not, throws;
            bnots(in P) = bits::string_not_in_place, calls;
            bnots(out P, in P) = bits::string_not_boxed, calls;
        }
    };
}
