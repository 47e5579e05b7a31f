//! Draws numbers: usual ones, and wild ones from all of a key's limits.

use std::ops::RangeInclusive;

use throng_math::{Random, exp, ln};

use crate::hints::{self, CEILINGS, RANGES, Ranges};

/// A key that holds a number.
pub struct Number<'a> {
    pub path: &'a str,
    pub limits: &'a RangeInclusive<f64>,
    pub unit: &'a str,
    pub default: Option<f64>,
}

impl Number<'_> {
    /// One that a person might write. The `special` ranges come before the usual ones.
    pub fn usual(&self, special: Ranges, random: &mut Random) -> f64 {
        let (low, high) = (*self.limits.start(), *self.limits.end());
        let hint = hints::find(special, self.path);
        let range = match (hint.or(hints::find(RANGES, self.path)), self.default, self.unit) {
            (Some(range), ..) => range,
            _ if high - low <= 11.0 || self.unit == "degrees" => [low, high],
            (_, _, "s") => [0.0, 3.0],
            (_, Some(default), _) if default > 0.0 => [default / 4.0, default * 4.0],
            (.., unit) if unit.starts_with("health") => [1.0, 100.0],
            _ if low < 0.0 => [-4.0, 8.0],
            _ => [0.2, 12.0],
        };
        within(range, random).clamp(low, high)
    }

    /// A limit, the least number that there is, or one of any size between.
    pub fn wild(&self, random: &mut Random) -> f64 {
        let low = *self.limits.start();
        let high = hints::find(CEILINGS, self.path).unwrap_or(*self.limits.end());
        let sign = if low < 0.0 && random.below(2) == 0 { -1.0 } else { 1.0 };
        let number = match random.below(8) {
            0 | 1 => low,
            2 | 3 => high,
            4 => sign * [0.0, 1e-40, 1e-20][random.below(3) as usize],
            _ => sign * within([if low > 0.0 { low } else { 1e-3 }, high], random),
        };
        number.clamp(low, *self.limits.end())
    }
}

/// In a range above 0, each tenfold step is as likely as the next.
fn within([low, high]: [f64; 2], random: &mut Random) -> f64 {
    match low > 0.0 {
        true => exp(random.between(ln(low as f32), ln(high as f32))).into(),
        false => random.between(low as f32, high as f32).into(),
    }
}
