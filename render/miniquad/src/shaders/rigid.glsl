// The pieces of a rigid mesh, or with SHADOW their shadows on the ground.

#ifndef SHADOW
VARYING vec3 v_from_eye;
// The position in the mesh's frame, so that a pattern moves with its face.
VARYING vec3 v_rest;
// Alpha is the number of the finish.
flat VARYING vec4 v_colour;
#endif

#ifdef VERTEX
uniform vec4 u_body;  // pieces in a copy; whether they are in the colours of their marks
uniform sampler2D t_frames;

in vec3 a_corner;
in vec3 a_pivot;
in vec4 a_colour;
in uint a_piece;

// Where each part of a slot starts, in words.
const int CURRENT = 0, PREVIOUS = 5, SCALE = 10, MARK = 13, SLOT = 16;

uint word(int at) {
    return fetch_word(t_frames, at);
}

vec3 vector(int at) {
    return uintBitsToFloat(uvec3(word(at), word(at + 1), word(at + 2)));
}

// A quaternion from four signed 16-bit numbers. It is not normalised.
vec4 rotation(int at) {
    uvec2 words = uvec2(word(at), word(at + 1));
    return vec4(ivec4(words.xxyy << uvec4(16u, 0u, 16u, 0u)) >> 16);
}

void main() {
    int slot = (gl_InstanceID * int(u_body.x) + int(a_piece)) * SLOT;
    vec4 mark = bytes_of(word(slot + MARK)) / 255.0;
    vec3 middle = mix(vector(slot + PREVIOUS), vector(slot + CURRENT), u_picture.x);
    vec4 before = rotation(slot + PREVIOUS + 3), now = rotation(slot + CURRENT + 3);
    // A quaternion and its negative are one rotation, and the nearer is the short way round.
    vec4 turn = normalize(mix(before, dot(before, now) < 0.0 ? -now : now, u_picture.x));
    vec3 local = (a_corner - a_pivot) * vector(slot + SCALE);
    vec3 point = middle + local + 2.0 * cross(turn.xyz, cross(turn.xyz, local) + turn.w * local);
#ifdef SHADOW
    gl_Position = lifted(shadow_of(point, ground_height(middle.xy)));
#else
    gl_Position = u_matrix * vec4(point, 1.0);
    v_from_eye = point - u_eye.xyz;
    v_rest = a_corner;
    // Neighbours with the same mark differ a little, so that each piece can be seen.
    vec3 marked = mark.rgb * (0.7 + 0.3 * random(a_pivot));
    v_colour = u_body.y > 0.0 ? vec4(marked, 0.0) : vec4(a_colour.rgb / 255.0, a_colour.a);
#endif
    if (mark.a == 0.0) gl_Position = CLIPPED;
}

#elif defined(SHADOW)
void main() {
    o_colour = vec4(1.0);
}

#else
const float MASONRY = 1.0, ROUGH = 2.0;
// The length and the height of a block, in metres.
const vec2 BLOCK = vec2(1.3, 0.65);

// Each pattern gets the size of a pixel in metres, and fades out before it would alias.
float masonry(vec3 facing, float pixel) {
    vec2 place = facing.z > 0.8 ? v_rest.xy : vec2(facing.x > facing.y ? v_rest.y : v_rest.x, v_rest.z);
    place /= BLOCK;
    place.x += 0.5 * floor(place.y);
    vec2 gaps = (0.5 - abs(fract(place) - 0.5)) * BLOCK;
    float joint = (1.0 - smoothstep(0.0, 0.04 + pixel, min(gaps.x, gaps.y))) * 0.04 / (0.04 + pixel);
    float own = random(vec3(floor(place) + 0.5, 1.0)) - 0.5;
    return 1.0 - 0.45 * joint + 0.13 * own * (1.0 - smoothstep(0.3, 0.7, pixel));
}

float grain(float side, float pixel) {
    // The odd offset keeps a level face from lying just between two layers of grains.
    return (random(floor(v_rest / side + 0.37) + 0.5) - 0.5) * (1.0 - smoothstep(0.4, 1.0, pixel / side));
}

void main() {
    vec3 normal = normalize(flat_normal(v_from_eye)), point = v_from_eye + u_eye.xyz;
    vec3 across = dFdx(v_rest), up = dFdy(v_rest);
    float pixel = max(length(across), length(up)), shade = 1.0;
    if (v_colour.a == MASONRY) shade = masonry(abs(normalize(cross(across, up))), pixel);
    if (v_colour.a == ROUGH) shade += 0.12 * grain(0.31, pixel) + 0.14 * grain(0.09, pixel);
    vec3 colour = fogged(v_colour.rgb * shade * light(normal, 1.0), fog_at(point.xy));
    o_colour = vec4(mix(colour, HAZE, haze(point)), 1.0);
}
#endif
