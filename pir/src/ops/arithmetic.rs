/// Arithmetic on ints, floats and PMCs. With two operands, the first is changed.
#[macro_export]
macro_rules! arithmetic_ops {
    ($then:ident) => {
        $then! {
            /// Adds. Ints wrap around, and an Integer becomes a BigInt.
            add(inout I, in I) = integer::add, pure;
            add(out I, in I, in I) = integer::add, pure;
            add(inout N, in N) = float::add, pure;
            add(out N, in N, in N) = float::add, pure;
            add(in P, in V) = arithmetic::add_in_place, calls via i_add;
            add(out P, in P, in V) = arithmetic::add, calls via add;
            /// Subtracts.
            sub(inout I, in I) = integer::subtract, pure;
            sub(out I, in I, in I) = integer::subtract, pure;
            sub(inout N, in N) = float::subtract, pure;
            sub(out N, in N, in N) = float::subtract, pure;
            sub(in P, in V) = arithmetic::subtract_in_place, calls via i_subtract;
            sub(out P, in P, in V) = arithmetic::subtract, calls via subtract;
            /// Multiplies.
            mul(inout I, in I) = integer::multiply, pure;
            mul(out I, in I, in I) = integer::multiply, pure;
            mul(inout N, in N) = float::multiply, pure;
            mul(out N, in N, in N) = float::multiply, pure;
            mul(in P, in V) = arithmetic::multiply_in_place, calls via i_multiply;
            mul(out P, in P, in V) = arithmetic::multiply, calls via multiply;
            /// Divides. Ints round towards zero. A zero divisor is an error.
            div(inout I, in I) = integer::divide, throws;
            div(out I, in I, in I) = integer::divide, throws;
            div(inout N, in N) = float::divide, throws;
            div(out N, in N, in N) = float::divide, throws;
            div(in P, in V) = arithmetic::divide_in_place, calls via i_divide;
            div(out P, in P, in V) = arithmetic::divide, calls via divide;
            /// Divides and rounds down.
            fdiv(inout I, in I) = integer::floor_divide, throws;
            fdiv(out I, in I, in I) = integer::floor_divide, throws;
            fdiv(inout N, in N) = float::floor_divide, throws;
            fdiv(out N, in N, in N) = float::floor_divide, throws;
            fdiv(in P, in V) = arithmetic::floor_divide_in_place, calls via i_floor_divide;
            fdiv(out P, in P, in V) = arithmetic::floor_divide, calls via floor_divide;
            /// Gives the remainder, with the sign of the divisor. For native operands, `x mod 0` is `x`.
            mod(inout I, in I) = integer::modulus, pure;
            mod(out I, in I, in I) = integer::modulus, pure;
            mod(inout N, in N) = float::modulus, pure;
            mod(out N, in N, in N) = float::modulus, pure;
            mod(in P, in V) = arithmetic::modulus_in_place, calls via i_modulus;
            mod(out P, in P, in V) = arithmetic::modulus, calls via modulus;
            /// Adds 1.
            inc(inout I) = integer::increment, pure;
            inc(inout N) = float::increment, pure;
            inc(in P) = arithmetic::increment, calls via increment;
            /// Subtracts 1.
            dec(inout I) = integer::decrement, pure;
            dec(inout N) = float::decrement, pure;
            dec(in P) = arithmetic::decrement, calls via decrement;
            /// Changes the sign.
            neg(inout I) = integer::negate, pure;
            neg(out I, in I) = integer::negate, pure;
            neg(inout N) = float::negate, pure;
            neg(out N, in N) = float::negate, pure;
            neg(in P) = arithmetic::negate_in_place, calls via i_neg;
            neg(out P, in P) = arithmetic::negate, calls;
            /// Drops the sign.
            abs(inout I) = integer::absolute, pure;
            abs(out I, in I) = integer::absolute, pure;
            abs(inout N) = float::absolute, pure;
            abs(out N, in N) = float::absolute, pure;
            abs(in P) = arithmetic::absolute_in_place, calls via i_absolute;
            abs(out P, in P) = arithmetic::absolute, calls;
            /// Rounds down. NaN and the infinities have no int.
            floor(inout N) = float::floor, pure;
            floor(out N, in N) = float::floor, pure;
            floor(out I, in N) = float::floor_to_int, throws;
            /// Rounds up. NaN and the infinities have no int.
            ceil(inout N) = float::ceil, pure;
            ceil(out N, in N) = float::ceil, pure;
            ceil(out I, in N) = float::ceil_to_int, throws;
            /// Gives the square root.
            sqrt(out N, in N) = math::sqrt, pure;
            /// Whether a float is NaN or infinite.
            is_inf_or_nan(out I, in N) = float::is_inf_or_nan, pure;
        }
    };
}
