//! Portable replacements for the `f32` methods whose results depend on the platform.

/// The sine of an angle in radians.
#[inline]
pub fn sin(angle: f32) -> f32 {
    libm::sinf(angle)
}

/// The cosine of an angle in radians.
#[inline]
pub fn cos(angle: f32) -> f32 {
    libm::cosf(angle)
}

/// The angle from the x axis to the point `(x, y)`, in `-π..=π`.
#[inline]
pub fn atan2(y: f32, x: f32) -> f32 {
    libm::atan2f(y, x)
}

/// `e` to the power `x`.
#[inline]
pub fn exp(x: f32) -> f32 {
    libm::expf(x)
}

/// The natural logarithm.
#[inline]
pub fn ln(x: f32) -> f32 {
    libm::logf(x)
}

/// `base` to the power `exponent`.
#[inline]
pub fn pow(base: f32, exponent: f32) -> f32 {
    libm::powf(base, exponent)
}

/// The length of `(x, y)`, without overflow in the squares.
#[inline]
pub fn hypot(x: f32, y: f32) -> f32 {
    libm::hypotf(x, y)
}

/// The smaller value; `a` if they are equal (as `0.0` and `-0.0` are) or either is NaN.
#[inline]
pub fn min(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// The larger value; `a` if they are equal (as `0.0` and `-0.0` are) or either is NaN.
#[inline]
pub fn max(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::{E, FRAC_PI_3, FRAC_PI_4, FRAC_PI_6, LN_2, SQRT_2};

    use super::*;

    #[test]
    fn functions_match_closed_forms() {
        let pairs = [
            (sin(FRAC_PI_6), 0.5),
            (cos(FRAC_PI_3), 0.5),
            (atan2(1.0, -1.0), 3.0 * FRAC_PI_4),
            (exp(1.0), E),
            (ln(2.0), LN_2),
            (pow(2.0, 0.5), SQRT_2),
            (hypot(3e30, 4e30), 5e30),
        ];
        for (found, exact) in pairs {
            assert!((found / exact - 1.0).abs() < 3e-7, "{found} is not {exact}");
        }
    }

    #[test]
    fn ties_and_nan_give_the_first_argument() {
        for pick in [min, max] {
            assert!(pick(0.0, -0.0).is_sign_positive());
            assert!(pick(-0.0, 0.0).is_sign_negative());
            assert_eq!(pick(1.0, f32::NAN), 1.0);
        }
        assert_eq!((min(2.0, 1.0), max(1.0, 2.0)), (1.0, 2.0));
    }
}
