// A workgroup loads one group into shared memory, makes all of its iterations there, and stores it.

const MAX_GROUP = 16u;

struct Table {
    count: u32,
    // The first index of each group, and then the end.
    starts: array<u32>,
}

struct Group {
    first: u32,
    size: u32,
}

@group(0) @binding(1) var<storage> table: Table;
@group(0) @binding(2) var<storage> all_inverse_masses: array<f32>;
@group(0) @binding(3) var<storage, read_write> all_balls: array<vec4f>;

var<workgroup> balls: array<vec4f, MAX_GROUP>;
var<workgroup> inverse_masses: array<f32, MAX_GROUP>;

// A spare workgroup gets an empty group. Spare threads stay, as all must reach every barrier.
fn load(number: u32, thread: u32) -> Group {
    let first = table.starts[min(number, table.count)];
    let group = Group(first, table.starts[min(number + 1u, table.count)] - first);
    if thread < group.size {
        balls[thread] = all_balls[first + thread];
        inverse_masses[thread] = all_inverse_masses[first + thread];
    }
    workgroupBarrier();
    return group;
}

fn store(group: Group, thread: u32) {
    if thread < group.size {
        all_balls[group.first + thread] = balls[thread];
    }
}

fn between(group: Group, one: u32, other: u32) -> Contact {
    if one == other || !overlaps(balls[one], balls[other]) {
        return Contact();
    }
    let both = inverse_masses[one] + inverse_masses[other];
    return contact(balls[one], balls[other], both, group.first + vec2u(one, other));
}

@compute @workgroup_size(MAX_GROUP)
fn jacobi(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) size: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let group = load(workgroup_number(id, size), thread);
    for (var iteration = 0u; iteration < settings.iterations; iteration++) {
        var sum = Contact();
        if thread < group.size {
            for (var other = 0u; other < group.size; other++) {
                sum = added(sum, between(group, thread, other));
            }
        }
        workgroupBarrier();
        if thread < group.size {
            let inverse_mass = inverse_masses[thread];
            balls[thread] = confined(corrected(balls[thread], inverse_mass, sum), inverse_mass);
        }
        workgroupBarrier();
    }
    store(group, thread);
}

// Each pair moves at once, so later pairs see the result.
fn sweep(group: Group) {
    for (var one = 0u; one < group.size; one++) {
        for (var other = one + 1u; other < group.size; other++) {
            let touch = between(group, one, other);
            if touch.count > 0.0 {
                balls[one] += vec4f(touch.push * inverse_masses[one], 0.0);
                balls[other] -= vec4f(touch.push * inverse_masses[other], 0.0);
            }
        }
        // Its last pair is behind it.
        balls[one] = confined(balls[one], inverse_masses[one]);
    }
}

@compute @workgroup_size(MAX_GROUP)
fn gauss_seidel(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) size: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let group = load(workgroup_number(id, size), thread);
    if thread == 0u {
        for (var iteration = 0u; iteration < settings.iterations; iteration++) {
            sweep(group);
        }
    }
    workgroupBarrier();
    store(group, thread);
}
