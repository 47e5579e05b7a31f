// The grid: `place` comes before the sort, and the other two after it.

@group(0) @binding(1) var<uniform> cells: Cells;
@group(0) @binding(2) var<storage> balls: array<vec4f>;
@group(0) @binding(3) var<storage> inverse_masses: array<f32>;
// A ball's cell, and its index.
@group(0) @binding(4) var<storage, read_write> entries: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> starts: array<u32>;
@group(0) @binding(6) var<storage, read_write> ranked_balls: array<vec4f>;
@group(0) @binding(7) var<storage, read_write> ranked_inverse_masses: array<f32>;

@compute @workgroup_size(THREADS)
fn place(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x;
    if index < settings.count {
        let last = vec3f(cells.sides - 1u);
        let at = vec3u(clamp(balls[index].xyz * cells.per_metre, vec3f(), last));
        entries[index] = vec2u((at.z * cells.sides.y + at.y) * cells.sides.x + at.x, index);
    }
}

// Each cell searches for its own start, so no thread has a long run of empty cells to fill.
@compute @workgroup_size(THREADS)
fn find_starts(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) size: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let cell = workgroup_number(id, size) * THREADS + thread;
    if cell > cells.sides.x * cells.sides.y * cells.sides.z {
        return;
    }
    var low = 0u;
    var high = settings.count;
    while low < high {
        let middle = (low + high) / 2u;
        if entries[middle].x < cell {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    starts[cell] = low;
}

@compute @workgroup_size(THREADS)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    let rank = id.x;
    if rank < settings.count {
        let index = entries[rank].y;
        ranked_balls[rank] = balls[index];
        ranked_inverse_masses[rank] = inverse_masses[index];
    }
}
