use super::{Float, Key, StringPmc};
use crate::number::complex::{
    acos, acosh, asin, asinh, atan, atanh, parse, positive_zeros, reciprocal,
};
use crate::number::{Form, Number, compute};
use crate::prelude::*;
use num_complex::Complex64;

/// A complex number. Its parts are keyed by `real` and `imag`, or by 0 and 1.
#[pmc_type(provides = "complex scalar")]
pub struct Complex {
    pub re: Cell<f64>,
    pub im: Cell<f64>,
}

#[inline]
fn complex_of(rt: &Runtime, value: Value) -> Res<Complex64> {
    match value {
        Value::Str(text) => from_text(rt, text),
        Value::Pmc(pmc) if let Some(z) = pmc.cast::<Complex>() => Ok(z.get()),
        real => real.to_num(rt).map(Complex64::from),
    }
}

fn from_text(rt: &Runtime, text: Str) -> Res<Complex64> {
    parse(&text.to_string()).ok_or_else(|| {
        rt.error(ErrorKind::InvalidStringRepresentation, "Complex: malformed string")
    })
}

/// Like [`complex_of`], but a String PMC may have an imaginary part too.
fn read(rt: &Runtime, value: Value) -> Res<Complex64> {
    match value {
        Value::Pmc(pmc) if pmc.is::<StringPmc>() => complex_of(rt, pmc.get_string(rt)?.into()),
        other => complex_of(rt, other),
    }
}

/// Whether the key names the imaginary part.
fn is_imaginary(rt: &Runtime, key: Value) -> Res<bool> {
    let problem = match Key::split(key).0 {
        Value::Pmc(pmc) if pmc.is::<super::Integer>() => {
            return is_imaginary(rt, pmc.get_integer(rt)?.into());
        }
        Value::Int(index @ (0 | 1)) => return Ok(index == 1),
        Value::Int(_) => "Complex: key must be 0 or 1",
        name => match name.to_str(rt)? {
            name if name == "real" || name == "imag" => return Ok(name == "imag"),
            _ => "Complex: key is neither 'real' or 'imag'",
        },
    };
    Err(rt.error(ErrorKind::InvalidOperation, problem))
}

impl Complex {
    pub fn get(&self) -> Complex64 {
        Complex64::new(self.re.get(), self.im.get())
    }

    pub fn set(&self, z: Complex64) {
        self.re.set(z.re);
        self.im.set(z.im);
    }

    #[inline(always)]
    pub(crate) fn combine(rt: &Runtime, this: Pmc, op: BinaryOp, right: Value) -> Res<Complex64> {
        let (left, right) = (complex_of(rt, this.into())?, complex_of(rt, right)?);
        op.check_divisor(rt, right == Complex64::ZERO)?;
        Ok(match op {
            BinaryOp::Add => left + right,
            BinaryOp::Subtract => left - right,
            BinaryOp::Multiply if right.im == 0.0 => left * right.re,
            BinaryOp::Multiply => left * right,
            BinaryOp::Divide if right.im == 0.0 => left / right.re,
            BinaryOp::Divide => left / right,
            BinaryOp::FloorDivide | BinaryOp::Modulus => {
                let message = format!("Complex: {} is not defined", op.name());
                return Err(rt.error(ErrorKind::MethodNotFound, message));
            }
        })
    }

    fn assign(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        read(rt, value).map(|z| this.set(z))
    }

    fn result(this: Ref<Self>, rt: &Runtime, z: Complex64) -> Res<Pmc> {
        Number::Complex(z).boxed_like(rt, this.pmc())
    }
}

macro_rules! complex_behaviour {
    ($($(#[doc = $doc:literal])* $function:ident($z:ident) = $formula:expr;)*) => {
        #[pmc_impl]
        impl Complex {
            /// From another number, a string, or an array of the two parts.
            #[vtable(restartable)]
            fn init_pmc(this: Ref<Self>, rt: &Runtime, value: Pmc) -> Res<()> {
                if value.is_null() || value.is::<super::Hash>() {
                    return crate::vtable::defaults::init_pmc(this.pmc(), rt, value);
                }
                if value.does(rt, rt.intern("scalar"))? {
                    return Self::assign(this, rt, value.into());
                }
                if !value.does(rt, rt.intern("array"))? || value.elements(rt)? != 2 {
                    let message = "Invalid Complex initializer";
                    return Err(rt.error(ErrorKind::InvalidOperation, message));
                }
                let part = |index| value.get_keyed(rt, Value::Int(index), Kind::Num)?.to_num(rt);
                let z = Complex64::new(part(0)?, part(1)?);
                this.set(z);
                Ok(())
            }

            #[vtable(restartable)]
            fn get_integer(this: Ref<Self>, rt: &Runtime) -> Res<i64> {
                Value::Num(this.get().norm()).to_int(rt)
            }

            #[vtable(restartable)]
            fn get_number(this: Ref<Self>, _: &Runtime) -> f64 {
                this.get().norm()
            }

            #[vtable(restartable)]
            fn get_string(this: Ref<Self>, rt: &Runtime) -> Str {
                let z = this.get();
                if z.is_nan() {
                    return rt.str("NaN");
                }
                crate::string::number::format_complex(rt, z.re, z.im)
            }

            #[vtable(restartable)]
            fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
                this.get() != Complex64::ZERO
            }

            #[vtable(restartable)]
            fn elements(_: Pmc, _: &Runtime) -> i64 {
                2
            }

            #[vtable(restartable)]
            fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
                let part = if is_imaginary(rt, key)? { this.im.get() } else { this.re.get() };
                Value::Num(part).convert(rt, want)
            }

            #[vtable(restartable)]
            fn set_keyed(this: Ref<Self>, rt: &Runtime, key: Value, value: Value) -> Res<()> {
                let value = value.to_num(rt)?;
                if is_imaginary(rt, key)? { this.im.set(value) } else { this.re.set(value) }
                Ok(())
            }

            #[vtable(restartable)]
            #[vtable(name = "init_int", restartable)]
            fn set_integer_native(this: Ref<Self>, rt: &Runtime, value: i64) -> Res<()> {
                Self::assign(this, rt, value.into())
            }

            #[vtable(restartable)]
            fn set_number_native(this: Ref<Self>, rt: &Runtime, value: f64) -> Res<()> {
                Self::assign(this, rt, value.into())
            }

            #[vtable(restartable)]
            fn set_string_native(this: Ref<Self>, rt: &Runtime, value: Str) -> Res<()> {
                Self::assign(this, rt, value.into())
            }

            #[vtable(restartable)]
            fn set_pmc(this: Ref<Self>, rt: &Runtime, value: Pmc) -> Res<()> {
                Self::assign(this, rt, value.into())
            }

            #[vtable(restartable)]
            fn is_equal(this: Ref<Self>, rt: &Runtime, other: Pmc) -> Res<bool> {
                Ok(complex_of(rt, other.into())? == this.get())
            }

            #[vtable(restartable)]
            fn arithmetic(this: Pmc, rt: &Runtime, op: BinaryOp, right: Value) -> Res<Pmc> {
                let Some(result) = this.blank_sibling::<Self>(rt) else {
                    return compute(rt, this, op, right, Form::New);
                };
                let z = Self::combine(rt, this, op, right)?;
                result.set(z);
                Ok(result.pmc())
            }

            #[vtable(restartable)]
            fn i_arithmetic(this: Pmc, rt: &Runtime, op: BinaryOp, right: Value) -> Res<()> {
                compute(rt, this, op, right, Form::InPlace).map(drop)
            }

            #[vtable(restartable)]
            fn neg(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
                Number::Complex(-this.get()).boxed_like_core_of(rt, this.pmc())
            }

            #[vtable(restartable)]
            fn i_neg(this: Ref<Self>, _: &Runtime) {
                this.set(-this.get());
            }

            #[vtable(restartable)]
            fn absolute(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
                Value::Num(this.get().norm()).to_pmc(rt)
            }

            #[vtable(restartable)]
            fn i_absolute(this: Ref<Self>, rt: &Runtime) -> Res<()> {
                let size = this.get().norm();
                this.pmc().turn_into::<Float>(rt).map(|float| float.fv.set(size))
            }

            /// This to a real or complex power.
            #[method]
            fn pow(this: Ref<Self>, rt: &Runtime, exponent: Value) -> Res<Pmc> {
                let exponent = read(rt, exponent)?;
                let z = this.get();
                let power = if exponent.im == 0.0 {
                    Complex64::from_polar(z.norm().powf(exponent.re), z.arg() * exponent.re)
                } else {
                    z.powc(exponent)
                };
                Self::result(this, rt, power)
            }

            $(
                $(#[doc = $doc])*
                #[method]
                fn $function(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
                    let $z = positive_zeros(this.get());
                    Self::result(this, rt, $formula)
                }
            )*
        }
    };
}

complex_behaviour! {
    /// The natural logarithm.
    ln(z) = z.ln();
    /// e to this power.
    exp(z) = z.exp();
    /// The square root.
    sqrt(z) = z.sqrt();
    /// The sine.
    sin(z) = positive_zeros(z.sin());
    /// The cosine.
    cos(z) = positive_zeros(z.cos());
    /// The tangent.
    tan(z) = positive_zeros(z.tan());
    /// The cotangent.
    cot(z) = reciprocal(z.tan());
    /// The secant.
    sec(z) = reciprocal(z.cos());
    /// The cosecant.
    csc(z) = reciprocal(z.sin());
    /// The inverse sine.
    asin(z) = asin(z);
    /// The inverse cosine.
    acos(z) = acos(z);
    /// The inverse tangent.
    atan(z) = atan(z);
    /// The inverse cotangent.
    acot(z) = atan(reciprocal(z));
    /// The inverse secant.
    asec(z) = acos(reciprocal(z));
    /// The inverse cosecant.
    acsc(z) = asin(reciprocal(z));
    /// The hyperbolic sine.
    sinh(z) = z.sinh();
    /// The hyperbolic cosine.
    cosh(z) = positive_zeros(z.cosh());
    /// The hyperbolic tangent.
    tanh(z) = positive_zeros(z.tanh());
    /// The hyperbolic cotangent.
    coth(z) = reciprocal(z.tanh());
    /// The hyperbolic secant.
    sech(z) = reciprocal(z.cosh());
    /// The hyperbolic cosecant.
    csch(z) = reciprocal(z.sinh());
    /// The inverse hyperbolic sine.
    asinh(z) = asinh(z);
    /// The inverse hyperbolic cosine.
    acosh(z) = acosh(z);
    /// The inverse hyperbolic tangent.
    atanh(z) = atanh(z);
    /// The inverse hyperbolic cotangent.
    acoth(z) = atanh(reciprocal(z));
    /// The inverse hyperbolic secant.
    asech(z) = acosh(reciprocal(z));
    /// The inverse hyperbolic cosecant.
    acsch(z) = asinh(reciprocal(z));
}
