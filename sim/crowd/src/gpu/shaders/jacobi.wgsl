// One Jacobi iteration through the grid, with a thread for each ball in rank order.

@group(0) @binding(1) var<uniform> cells: Cells;
@group(0) @binding(2) var<storage> entries: array<vec2u>;
@group(0) @binding(3) var<storage> starts: array<u32>;
@group(0) @binding(4) var<storage> inverse_masses: array<f32>;
@group(0) @binding(5) var<storage> balls: array<vec4f>;
// By rank for `iterate`, and by index for `finish`.
@group(0) @binding(6) var<storage, read_write> moved: array<vec4f>;
@group(0) @binding(7) var<storage, read_write> pressures: array<vec4f>;

// At most a pile of the ranks from x up to y. Each ball of a pile samples another stretch of it, so
// that the whole pile has an effect.
fn candidates(ranks: vec2u, rank: u32) -> vec2u {
    let count = ranks.y - ranks.x;
    if count <= cells.pile {
        return ranks;
    }
    let key = hash(hash(bitcast<u32>(balls[rank].x)) + rank);
    let start = ranks.x + key % (count - cells.pile + 1u);
    return vec2u(start, start + cells.pile);
}

// The sum of a ball's contacts.
fn contacts(rank: u32) -> Contact {
    let ball = balls[rank];
    let inverse_mass = inverse_masses[rank];
    let sides = cells.sides;
    let cell = entries[rank].x;
    let home = vec3u(cell % sides.x, cell / sides.x % sides.y, cell / (sides.x * sides.y));
    let low = max(home, vec3u(1u)) - 1u;
    let high = min(home + 2u, sides);
    var sum = Contact();
    for (var z = low.z; z < high.z; z++) {
        for (var y = low.y; y < high.y; y++) {
            // Cells that are side by side hold one run of ranks.
            let row = (z * sides.y + y) * sides.x;
            let near = candidates(vec2u(starts[row + low.x], starts[row + high.x]), rank);
            for (var at = near.x; at < near.y; at++) {
                let other = balls[at];
                if overlaps(ball, other) && at != rank {
                    let both = inverse_mass + inverse_masses[at];
                    sum = added(sum, contact(ball, other, both, vec2u(rank, at)));
                }
            }
        }
    }
    return sum;
}

fn solved(rank: u32, sum: Contact) -> vec4f {
    return confined(corrected(balls[rank], inverse_masses[rank], sum), inverse_masses[rank]);
}

@compute @workgroup_size(THREADS)
fn iterate(@builtin(global_invocation_id) id: vec3u) {
    let rank = id.x;
    if rank < settings.count {
        moved[rank] = solved(rank, contacts(rank));
    }
}

// The last iteration, which puts each ball back in the caller's order.
@compute @workgroup_size(THREADS)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let rank = id.x;
    if rank < settings.count {
        let sum = contacts(rank);
        let index = entries[rank].y;
        moved[index] = solved(rank, sum);
        if FLAT {
            pressures[index] = vec4f(sum.push.xy, sum.size, sum.depth);
        }
    }
}
