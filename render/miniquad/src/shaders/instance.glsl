// Decodes an instance. An array that the material does not read is replaced by a constant.

uniform vec4 u_scale;   // of the model's axes; whether it has a texture
uniform vec4 u_tint;    // colour; whether it glows
uniform vec4 u_body;    // height; radius; side of a square of its area; last frame
uniform vec4 u_sprite;  // height of the centre; side; frames in a row; rows

vec3 team_tinted(vec4 colour_and_mask, vec3 team) {
    return u_tint.rgb * colour_and_mask.rgb * mix(vec3(1.0), team, colour_and_mask.a);
}

// Blends an overlay, which is premultiplied by its alpha.
vec3 overlaid(vec3 colour, vec4 layer) {
    return colour * (1.0 - layer.a) + layer.rgb;
}

#ifdef VERTEX
uniform sampler2D t_teams;

in vec3 a_position;
in uint a_facing;
#ifdef HAS_PREVIOUS
in vec3 a_last_position;
in uint a_last_facing;
#else
#define a_last_position a_position
#define a_last_facing a_facing
#endif
#ifdef HAS_ANIMATION
in uvec2 a_animation;
#else
const uvec2 a_animation = uvec2(0u);
#endif
#ifdef HAS_STATUS
in uint a_status;
#else
const uint a_status = 0u;
#endif
#ifdef HAS_MARKS
in uint a_marks;
#else
const uint a_marks = 0u;
#endif
#ifdef HAS_HEALTH
in float a_health;
#else
const float a_health = 1.0;
#endif
#ifdef HAS_SCALE
in float a_scale;
#else
const float a_scale = 1.0;
#endif

const uint DEBUG = 1u << 29, BEING_SELECTED = 1u << 30, SELECTED = 1u << 31;

bool is_free() { return a_facing >> 24 == 0u; }
bool has(uint flag) { return (a_marks & flag) != 0u; }
float dissolve() { return float((a_marks >> 10) & 1023u) / 1023.0; }
vec3 team() { return texelFetch(t_teams, ivec2(a_marks & 1023u, 0), 0).rgb; }

bool is_new() { return (a_facing ^ a_last_facing) >> 24 != 0u; }

// Past the end of the tick, this extrapolates.
vec3 origin() {
    return is_new() ? a_position : mix(a_last_position, a_position, u_picture.x);
}

// The model's forward, left and up. A model is right-handed and the world is not, so this is a reflection.
mat3 axes() {
    vec3 now = bytes_of(a_facing).xyz - 128.0;
    vec3 forward = is_new() ? now : mix(bytes_of(a_last_facing).xyz - 128.0, now, min(u_picture.x, 1.0));
    // Half way through an about-turn there is no direction.
    forward = normalize(dot(forward, forward) > 1.0 ? forward : now + vec3(0.01, 0.0, 0.0));
    vec3 left = normalize(vec3(forward.y, -forward.x - 1e-6, 0.0));
    return mat3(forward, left, cross(left, forward));
}

ivec3 frames() {
    uvec3 own = uvec3(a_animation.x, a_animation.x >> 16, a_animation.y) & 65535u;
    return min(ivec3(own), int(u_body.w));
}

// The weight of each of the three frames.
vec3 frame_weights() {
    vec2 fade = bytes_of(a_animation.y).zw / 255.0;
    vec3 before = vec3(0.0, 1.0 - fade.x, fade.x), now = vec3(1.0 - fade.y, 0.0, fade.y);
    return mix(before, now, min(u_picture.x, 1.0));
}

vec4 over(vec4 under, vec3 colour, float amount) {
    return mix(under, vec4(colour, 1.0), amount);
}

// The overlay on an instance's lit colour: status, flags, fog and haze.
vec4 overlay(vec3 at) {
    // A giant that is tinted as strongly as a soldier loses its shape.
    vec4 status = bytes_of(a_status) / 255.0 * clamp(3.0 / u_body.x, 0.35, 0.85);
    vec4 all = over(vec4(0.0), vec3(0.2, 0.17, 0.14), dissolve() > 0.0 ? 0.35 : 0.0);
    all = over(all, vec3(0.35, 0.85, 0.1), 0.55 * status.w);
    all = over(all, vec3(0.65, 0.92, 1.0), 0.65 * status.y);
    all = over(all, vec3(1.0, 0.45, 0.05), 0.65 * status.z);
    all = over(all, vec3(1.0, 0.97, 0.9), 0.6 * status.x);
    all = over(all, vec3(0.65, 1.0, 0.75), has(SELECTED) ? 0.3 : 0.0);
    all = over(all, vec3(1.0, 1.0, 0.6), has(BEING_SELECTED) ? 0.4 : 0.0);
    all = over(all, fogged(vec3(0.0), 1.0) / 0.85, 0.85 * fog_at(at.xy));
    all = over(all, HAZE, haze(at));
    // Red, green, yellow, blue, magenta, and so on, by the bits of one more than the level.
    uint level = ((a_marks >> 20) & 511u) + 1u;
    return over(all, vec3((uvec3(level) >> uvec3(0u, 1u, 2u)) & 1u), has(DEBUG) ? 1.0 : 0.0);
}
#endif
