//! The functions of one float that are both ops and methods of Float.

/// Hands each function's documentation, name and formula to `$then`.
#[macro_export]
macro_rules! float_functions {
    ($then:ident) => {
        $then! {
            /// The arc cosine.
            acos(x) = x.acos();
            /// The arc cotangent.
            acot(x) = x.recip().atan();
            /// The arc secant.
            asec(x) = x.recip().acos();
            /// The arc sine.
            asin(x) = x.asin();
            /// The arc tangent.
            atan(x) = x.atan();
            /// The cosine.
            cos(x) = x.cos();
            /// The hyperbolic cosine.
            cosh(x) = x.cosh();
            /// The cotangent.
            cot(x) = x.tan().recip();
            /// The hyperbolic cotangent.
            coth(x) = x.tanh().recip();
            /// The cosecant.
            csc(x) = x.sin().recip();
            /// e to this power.
            exp(x) = x.exp();
            /// The natural logarithm.
            ln(x) = x.ln();
            /// The logarithm to base 10.
            log10(x) = x.log10();
            /// The logarithm to base 2.
            log2(x) = x.log2();
            /// The secant.
            sec(x) = x.cos().recip();
            /// The hyperbolic secant.
            sech(x) = x.cosh().recip();
            /// The sine.
            sin(x) = x.sin();
            /// The hyperbolic sine.
            sinh(x) = x.sinh();
            /// The square root.
            sqrt(x) = x.sqrt();
            /// The tangent.
            tan(x) = x.tan();
            /// The hyperbolic tangent.
            tanh(x) = x.tanh();
        }
    };
}
