// What every shader starts with: the rule for one pair, and the walls.
//
// A ball is a vec4f of its centre and its radius, and is only ever written whole. `FLAT` is put in
// front of this file, and says whether the balls keep to z = 0.

const THREADS = 256u;
const AXES = vec3f(1.0, 1.0, f32(!FLAT));
// A pair whose inverse masses add up to less than this cannot move, and is skipped.
const MIN_INVERSE_MASS = 1e-8;
// Centres whose squared distance is less than this are on one point. A shader cannot count on
// seeing the infinity that the division would give.
const SAME_POINT = 1e-30;

struct Settings {
    gravity: vec3f,
    keep: f32,
    extent: vec3f,
    has_walls: u32,
    count: u32,
    iterations: u32,
}

struct Cells {
    sides: vec3u,
    per_metre: f32,
    // More candidates in a row of three cells than this is a pile.
    pile: u32,
}

// An overlap. Each ball's correction is `push` times its own inverse mass. All is 0 if there is none.
struct Contact {
    push: vec3f,
    // The length of `push`.
    size: f32,
    depth: f32,
    count: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;

// The number of a workgroup, in a dispatch that may have several rows.
fn workgroup_number(id: vec3u, size: vec3u) -> u32 {
    return id.y * size.x + id.x;
}

// A round of the PCG generator.
fn hash(key: u32) -> u32 {
    let state = key * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

// A unit vector along which to separate two balls on one point; the opposite for the other ball.
fn separation_direction(numbers: vec2u) -> vec3f {
    let bits = hash(hash(min(numbers.x, numbers.y)) + max(numbers.x, numbers.y));
    let way = vec3f((vec3u(bits) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) - 511.5;
    return normalize(way * AXES) * select(-1.0, 1.0, numbers.x < numbers.y);
}

fn overlaps(one: vec4f, other: vec4f) -> bool {
    let offset = one.xyz - other.xyz;
    let reach = one.w + other.w;
    return dot(offset, offset) < reach * reach;
}

// For two balls that overlap. The numbers tell them apart.
fn contact(one: vec4f, other: vec4f, inverse_masses: f32, numbers: vec2u) -> Contact {
    if inverse_masses < MIN_INVERSE_MASS {
        return Contact();
    }
    let offset = one.xyz - other.xyz;
    let squared = dot(offset, offset);
    let reach = one.w + other.w;
    if squared < SAME_POINT {
        let size = reach / inverse_masses;
        return Contact(separation_direction(numbers) * size, size, reach, 1.0);
    }
    let apart = sqrt(squared);
    let scale = (reach - apart) / (apart * inverse_masses);
    return Contact(offset * scale, apart * scale, reach - apart, 1.0);
}

fn added(a: Contact, b: Contact) -> Contact {
    return Contact(a.push + b.push, a.size + b.size, a.depth + b.depth, a.count + b.count);
}

// The ball, moved by the mean of its corrections.
fn corrected(ball: vec4f, inverse_mass: f32, sum: Contact) -> vec4f {
    return ball + vec4f(sum.push * inverse_mass / max(sum.count, 1.0), 0.0);
}

// The ball, inside the walls if there are any.
fn confined(ball: vec4f, inverse_mass: f32) -> vec4f {
    if settings.has_walls == 0u || inverse_mass == 0.0 {
        return ball;
    }
    // A ball that is wider than the box stays in the middle.
    let margin = min(vec3f(ball.w), 0.5 * settings.extent);
    return vec4f(clamp(ball.xyz, margin, settings.extent - margin), ball.w);
}
