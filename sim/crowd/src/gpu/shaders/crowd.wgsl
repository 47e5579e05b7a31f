// A crowd's Jacobi iteration. It does what `contacts/jacobi.rs` does, in the same order, on the CPU's own grid.
// Each array holds some lists by rank, one after another.

struct Tier {
    count: u32,
    // More candidates in a row than this is a pile.
    pile: u32,
    zero: u32,
}

struct Verdict {
    // Some case that this shader cannot do to the bit has come up, so the result is void.
    is_irregular: atomic<u32>,
    has_moved: atomic<u32>,
}

const COLUMNS_IN_CELL = 4u;
const ROW = 0x10000u;

@group(0) @binding(1) var<uniform> tier: Tier;
// Radii, inverse masses, and keys.
@group(0) @binding(2) var<storage> properties: array<u32>;
// For the row before a ball's, its own and the next: the first candidate, and the end.
@group(0) @binding(3) var<storage, read_write> candidates: array<vec2u>;
// `x`, and `y`.
@group(0) @binding(4) var<storage> before: array<f32>;
// `x`, `y`, and then a `Pressure` for each ball.
@group(0) @binding(5) var<storage, read_write> after: array<f32>;
@group(0) @binding(6) var<storage, read_write> verdict: Verdict;

fn first_from(key: u32) -> u32 {
    var low = 0u;
    var high = tier.count;
    while low < high {
        let middle = (low + high) / 2u;
        if properties[2u * tier.count + middle] < key {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

@compute @workgroup_size(THREADS)
fn plan(@builtin(global_invocation_id) id: vec3u) {
    let rank = id.x;
    if rank >= tier.count {
        return;
    }
    let key = properties[2u * tier.count + rank];
    let low = key - min(key % ROW, COLUMNS_IN_CELL);
    let high = key + COLUMNS_IN_CELL + 1u;
    for (var row = 0u; row < 3u; row++) {
        var run = vec2u();
        if row > 0u || key >= ROW {
            run = vec2u(first_from(low + row * ROW - ROW), first_from(high + row * ROW - ROW));
        }
        candidates[row * tier.count + rank] = run;
    }
}

struct Disc {
    x: f32,
    y: f32,
    radius: f32,
    inverse_mass: f32,
}

fn disc(rank: u32) -> Disc {
    let radius = bitcast<f32>(properties[rank]);
    return Disc(before[rank], before[tier.count + rank], radius, bitcast<f32>(properties[tier.count + rank]));
}

// Within these limits no result is so small that a GPU would flush it to 0, nor so large that it overflows.
fn is_usual(ball: Disc) -> bool {
    return is_between(ball.x, -10, 30) && is_between(ball.y, -10, 30) && is_between(ball.radius, -10, 10)
        && is_between(ball.inverse_mass, -26, 14);
}

@compute @workgroup_size(THREADS)
fn iterate(@builtin(global_invocation_id) id: vec3u) {
    let rank = id.x;
    if rank >= tier.count {
        return;
    }
    unknown_zero = tier.zero;
    let own = disc(rank);
    var is_regular = is_usual(own);
    var push = vec2f(kept(0.0));
    var lengths = kept(0.0);
    var depths = kept(0.0);
    var contacts = 0.0;
    for (var row = 0u; row < 3u; row++) {
        let run = candidates[row * tier.count + rank];
        is_regular = is_regular && run.y - run.x <= tier.pile;
        for (var at = run.x; at < run.y && is_regular; at++) {
            let other = disc(at);
            let x = minus(own.x, other.x);
            let y = minus(own.y, other.y);
            let squared = plus(times(x, x), times(y, y));
            let reach = plus(own.radius, other.radius);
            let inverse_masses = plus(own.inverse_mass, other.inverse_mass);
            if squared < times(reach, reach) && inverse_masses >= MIN_INVERSE_MASS && at != rank {
                is_regular = squared > 0.0;
                let apart = root(squared);
                let depth = minus(reach, apart);
                let scale = over(depth, times(apart, inverse_masses));
                push = vec2f(plus(push.x, times(x, scale)), plus(push.y, times(y, scale)));
                lengths = plus(lengths, times(apart, scale));
                depths = plus(depths, depth);
                contacts += 1.0;
            }
        }
    }
    let share = over(own.inverse_mass, max(contacts, 1.0));
    let end = vec2f(plus(own.x, times(push.x, share)), plus(own.y, times(push.y, share)));
    let load = times(0.5, depths);
    let scale = over(load, lengths);
    after[rank] = end.x;
    after[tier.count + rank] = end.y;
    let pressure = 2u * tier.count + 3u * rank;
    after[pressure] = times(push.x, scale);
    after[pressure + 1u] = times(push.y, scale);
    after[pressure + 2u] = load;

    if !(is_regular && is_between(push.x, -60, 60) && is_between(push.y, -60, 60)) {
        atomicStore(&verdict.is_irregular, 1u);
    }
    if (end.x != own.x || end.y != own.y) && atomicLoad(&verdict.has_moved) == 0u {
        atomicStore(&verdict.has_moved, 1u);
    }
}
