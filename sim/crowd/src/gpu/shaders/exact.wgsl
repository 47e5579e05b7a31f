// Arithmetic with the bits of IEEE 754, for normal numbers and 0.
//
// A GPU rounds a sum and a product as a CPU does, but a compiler may fuse or reorder them. A quotient or a root may be
// a few places out, so integers correct those.

// The host says that it is 0. The compiler does not know that, and so cannot see through `kept`.
var<private> unknown_zero: u32;

const FRACTION = 0x7fffffu;
const ONE = 0x800000u;

fn kept(value: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(value) ^ unknown_zero);
}

fn plus(a: f32, b: f32) -> f32 {
    return kept(a + b);
}

fn minus(a: f32, b: f32) -> f32 {
    return kept(a - b);
}

fn times(a: f32, b: f32) -> f32 {
    return kept(a * b);
}

fn exponent_of(value: f32) -> u32 {
    return (bitcast<u32>(value) >> 23u) & 0xffu;
}

fn significand_of(value: f32) -> u32 {
    return (bitcast<u32>(value) & FRACTION) | ONE;
}

// Whether a number is 0, or its size is from 2^low up to 2^high.
fn is_between(value: f32, low: i32, high: i32) -> bool {
    let power = i32(exponent_of(value)) - 127;
    return (bitcast<u32>(value) << 1u) == 0u || (power >= low && power < high);
}

// For `a` that is not negative. `b` is positive, unless `a` is 0.
fn over(a: f32, b: f32) -> f32 {
    if a == 0.0 {
        return kept(0.0);
    }
    let bottom = significand_of(b);
    let shift = u32(significand_of(a) < bottom);
    let top = significand_of(a) << shift;
    var whole = u32(f32(top) / f32(bottom) * f32(ONE));
    // The remainder is small, so its low 32 bits are all of it.
    var rest = bitcast<i32>((top << 23u) - whole * bottom);
    for (; rest < 0; rest += i32(bottom)) {
        whole--;
    }
    for (; rest >= i32(bottom); rest -= i32(bottom)) {
        whole++;
    }
    // A quotient is never half way between two numbers.
    whole += u32(2u * u32(rest) > bottom);
    return kept(bitcast<f32>(((exponent_of(a) + 126u - exponent_of(b) - shift) << 23u) + whole));
}

// For a positive number.
fn root(value: f32) -> f32 {
    let shift = 24u - exponent_of(value) % 2u;
    var whole = u32(sqrt(f32(significand_of(value)) * f32(1u << shift)));
    var rest = bitcast<i32>((significand_of(value) << shift) - whole * whole);
    for (; rest < 0; whole--) {
        rest += i32(2u * whole - 1u);
    }
    for (; rest > i32(2u * whole); whole++) {
        rest -= i32(2u * whole + 1u);
    }
    whole += u32(u32(rest) > whole);
    return kept(bitcast<f32>((((exponent_of(value) + 125u) / 2u) << 23u) + whole));
}
