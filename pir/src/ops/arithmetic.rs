/// Arithmetic on ints, floats and PMCs. With two operands, the first is changed.
#[macro_export]
macro_rules! arithmetic_ops {
    ($then:ident) => {
        $then! {
            /// Adds. Ints wrap around, and an Integer becomes a BigInt.
            add(inout I, in I) = integer::add, pure, primitive Add;
            add(out I, in I, in I) = integer::add, pure, primitive Add;
            add(inout N, in N) = float::add, pure, primitive Add;
            add(out N, in N, in N) = float::add, pure, primitive Add;
            add(in P, in V) = arithmetic::add_in_place, calls via i_add,
                facts restartable, forms boxes::InPlace<Add>;
            add(out P, in P, in V) = arithmetic::add, calls via add,
                facts restartable keeps_classes, forms boxes::Arithmetic<Add>;
            /// Subtracts.
            sub(inout I, in I) = integer::subtract, pure, primitive Subtract;
            sub(out I, in I, in I) = integer::subtract, pure, primitive Subtract;
            sub(inout N, in N) = float::subtract, pure, primitive Subtract;
            sub(out N, in N, in N) = float::subtract, pure, primitive Subtract;
            sub(in P, in V) = arithmetic::subtract_in_place, calls via i_subtract,
                facts restartable, forms boxes::InPlace<Subtract>;
            sub(out P, in P, in V) = arithmetic::subtract, calls via subtract,
                facts restartable keeps_classes, forms boxes::Arithmetic<Subtract>;
            /// Multiplies.
            mul(inout I, in I) = integer::multiply, pure, primitive Multiply;
            mul(out I, in I, in I) = integer::multiply, pure, primitive Multiply;
            mul(inout N, in N) = float::multiply, pure, primitive Multiply;
            mul(out N, in N, in N) = float::multiply, pure, primitive Multiply;
            mul(in P, in V) = arithmetic::multiply_in_place, calls via i_multiply,
                facts restartable, forms boxes::InPlace<Multiply>;
            mul(out P, in P, in V) = arithmetic::multiply, calls via multiply,
                facts restartable keeps_classes, forms boxes::Arithmetic<Multiply>;
            /// Divides. Ints round towards zero. A zero divisor is an error.
            div(inout I, in I) = integer::divide, throws, primitive Divide;
            div(out I, in I, in I) = integer::divide, throws, primitive Divide;
            div(inout N, in N) = float::divide, throws, primitive Divide;
            div(out N, in N, in N) = float::divide, throws, primitive Divide;
            div(in P, in V) = arithmetic::divide_in_place, calls via i_divide,
                facts restartable, forms boxes::SteadyInPlace<Divide>;
            div(out P, in P, in V) = arithmetic::divide, calls via divide,
                facts restartable keeps_classes, forms boxes::SteadyArithmetic<Divide>;
            /// Divides and rounds down.
            fdiv(inout I, in I) = integer::floor_divide, throws, primitive FloorDivide;
            fdiv(out I, in I, in I) = integer::floor_divide, throws, primitive FloorDivide;
            fdiv(inout N, in N) = float::floor_divide, throws, primitive FloorDivide;
            fdiv(out N, in N, in N) = float::floor_divide, throws, primitive FloorDivide;
            fdiv(in P, in V) = arithmetic::floor_divide_in_place, calls via i_floor_divide,
                facts restartable;
            fdiv(out P, in P, in V) = arithmetic::floor_divide, calls via floor_divide,
                facts restartable keeps_classes, forms boxes::SteadyArithmetic<FloorDivide>;
            /// Gives the remainder, with the sign of the divisor. For native operands, `x mod 0` is `x`.
            mod(inout I, in I) = integer::modulus, pure, primitive Modulus;
            mod(out I, in I, in I) = integer::modulus, pure, primitive Modulus;
            mod(inout N, in N) = float::modulus, pure, primitive Modulus;
            mod(out N, in N, in N) = float::modulus, pure, primitive Modulus;
            mod(in P, in V) = arithmetic::modulus_in_place, calls via i_modulus,
                facts restartable, forms boxes::SteadyInPlace<Modulus>;
            mod(out P, in P, in V) = arithmetic::modulus, calls via modulus,
                facts restartable keeps_classes, forms boxes::SteadyArithmetic<Modulus>;
            /// Adds 1.
            inc(inout I) = integer::increment, pure, primitive Increment;
            inc(inout N) = float::increment, pure, primitive Increment;
            inc(in P) = arithmetic::increment, calls via increment,
                facts restartable, forms boxes::Step<Add>;
            /// Subtracts 1.
            dec(inout I) = integer::decrement, pure, primitive Decrement;
            dec(inout N) = float::decrement, pure, primitive Decrement;
            dec(in P) = arithmetic::decrement, calls via decrement,
                facts restartable, forms boxes::Step<Subtract>;
            /// Changes the sign.
            neg(inout I) = integer::negate, pure, primitive Negate;
            neg(out I, in I) = integer::negate, pure, primitive Negate;
            neg(inout N) = float::negate, pure, primitive Negate;
            neg(out N, in N) = float::negate, pure, primitive Negate;
            neg(in P) = arithmetic::negate_in_place, calls via i_neg,
                facts restartable, forms signs::NegateInPlace;
            neg(out P, in P) = arithmetic::negate, calls via neg,
                facts restartable keeps_classes, forms signs::Negate;
            /// Drops the sign.
            abs(inout I) = integer::absolute, pure, primitive Absolute;
            abs(out I, in I) = integer::absolute, pure, primitive Absolute;
            abs(inout N) = float::absolute, pure, primitive Absolute;
            abs(out N, in N) = float::absolute, pure, primitive Absolute;
            abs(in P) = arithmetic::absolute_in_place, calls via i_absolute,
                facts restartable, forms signs::AbsoluteInPlace;
            abs(out P, in P) = arithmetic::absolute, calls via absolute,
                facts restartable keeps_classes, forms signs::Absolute;
            /// Rounds down. NaN and the infinities have no int.
            floor(inout N) = float::floor, pure, primitive Floor;
            floor(out N, in N) = float::floor, pure, primitive Floor;
            floor(out I, in N) = float::floor_to_int, throws, primitive Floor;
            /// Rounds up. NaN and the infinities have no int.
            ceil(inout N) = float::ceil, pure, primitive Ceil;
            ceil(out N, in N) = float::ceil, pure, primitive Ceil;
            ceil(out I, in N) = float::ceil_to_int, throws, primitive Ceil;
            /// Gives the square root.
            sqrt(out N, in N) = math::sqrt, pure, primitive Sqrt;
            /// Whether a float is NaN or infinite.
            is_inf_or_nan(out I, in N) = float::is_inf_or_nan, pure;
        }
    };
}
