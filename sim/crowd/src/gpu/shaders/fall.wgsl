// Carries each ball on as it was going, and adds gravity.

@group(0) @binding(1) var<storage> inverse_masses: array<f32>;
@group(0) @binding(2) var<storage, read_write> balls: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> previous: array<vec4f>;

@compute @workgroup_size(THREADS)
fn fall(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x;
    if index >= settings.count || inverse_masses[index] == 0.0 {
        return;
    }
    let ball = balls[index];
    var velocity = (ball.xyz - previous[index].xyz) * settings.keep + settings.gravity;
    // Any faster, and it could pass through another.
    let speed = length(velocity);
    if speed > ball.w {
        velocity *= ball.w / speed;
    }
    previous[index] = ball;
    balls[index] = confined(ball + vec4f(velocity, 0.0), inverse_masses[index]);
}
