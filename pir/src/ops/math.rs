/// The `trans_ops`, `math_ops` and `obscure_ops` libraries.
#[macro_export]
macro_rules! math_ops {
    ($then:ident) => {
        $then! {
            /// The arc cosine.
            acos(out N, in N) = math::acos, pure;
            /// The arc cotangent.
            acot(out N, in N) = math::acot, pure;
            /// The arc secant.
            asec(out N, in N) = math::asec, pure;
            /// The arc sine.
            asin(out N, in N) = math::asin, pure;
            /// The arc tangent.
            atan(out N, in N) = math::atan, pure;
            /// The cosine.
            cos(out N, in N) = math::cos, pure;
            /// The hyperbolic cosine.
            cosh(out N, in N) = math::cosh, pure;
            /// The cotangent.
            cot(out N, in N) = math::cot, pure;
            /// The hyperbolic cotangent.
            coth(out N, in N) = math::coth, pure;
            /// The cosecant.
            csc(out N, in N) = math::csc, pure;
            /// e to this power.
            exp(out N, in N) = math::exp, pure;
            /// The natural logarithm.
            ln(out N, in N) = math::ln, pure;
            /// The logarithm to base 10.
            log10(out N, in N) = math::log10, pure;
            /// The logarithm to base 2.
            log2(out N, in N) = math::log2, pure;
            /// The secant.
            sec(out N, in N) = math::sec, pure;
            /// The hyperbolic secant.
            sech(out N, in N) = math::sech, pure;
            /// The sine.
            sin(out N, in N) = math::sin, pure;
            /// The hyperbolic sine.
            sinh(out N, in N) = math::sinh, pure;
            /// The tangent.
            tan(out N, in N) = math::tan, pure;
            /// The hyperbolic tangent.
            tanh(out N, in N) = math::tanh, pure;
            /// The angle of the point with this y and x.
            atan(out N, in N, in N) = math::atan2, pure;
            /// Raises to a power.
            pow(out N, in N, in N) = math::power, pure;
            pow(out N, in N, in I) = math::whole_power, pure;
            pow(out P, in P, in V) = math::boxed_power, calls, facts restartable keeps_classes;

            /// Gives the remainder with the sign of the dividend, as C does.
            cmod(out I, in I, in I) = math::int_remainder, throws;
            cmod(out N, in N, in N) = math::float_remainder, throws;
            cmod(out P, in P, in V) = math::boxed_remainder, calls;
            /// Gives a random float: from 0 to 1, from 0 to a bound, or between two.
            rand(out N) = math::random_float, throws;
            rand(out N, in N) = math::random_float_below, throws;
            rand(out N, in N, in N) = math::random_float_between, throws;
            /// Gives a random int: any of 32 bits, from 0 to a bound, or between two, bounds included.
            rand(out I) = math::random_int, throws;
            rand(out I, in I) = math::random_int_up_to, throws;
            rand(out I, in I, in I) = math::random_int_between, throws;
            /// Seeds `rand`.
            srand(in I) = math::seed, throws;
            srand(in N) = math::seed, throws;

            /// The coversine.
            covers(out N, in N) = math::coversine, pure;
            /// The exsecant.
            exsec(out N, in N) = math::exsecant, pure;
            /// The haversine.
            hav(out N, in N) = math::haversine, pure;
            /// The versine.
            vers(out N, in N) = math::versine, pure;
            /// The greatest common divisor.
            gcd(out I, in I, in I) = math::greatest_common_divisor, pure;
            /// The least common multiple.
            lcm(out I, in I, in I) = math::least_common_multiple, pure;
            /// The factorial.
            fact(out I, in I) = math::int_factorial, pure;
            fact(out N, in I) = math::float_factorial, pure;
        }
    };
}
