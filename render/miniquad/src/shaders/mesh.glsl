// An animated mesh, or with SHADOW its shadow on the ground.

uniform vec4 u_low;   // corner of the model's bounds; vertices in a frame
uniform vec4 u_span;  // size of its bounds; whether it has normals

#ifndef SHADOW
VARYING vec3 v_from_eye;
// With HAS_SMOOTH_OR_TEXTURED, alpha is the team mask. Without, the team's colour is already applied.
VARYING vec4 v_colour;
// The overlay's colour; and the dissolve.
flat VARYING vec4 v_overlay;
#ifdef HAS_SMOOTH_OR_TEXTURED
VARYING vec3 v_normal;
VARYING vec2 v_uv;
flat VARYING vec3 v_team;
#endif
#endif

#ifdef VERTEX
uniform sampler2D t_frames;
uniform sampler2D t_normals;

in vec4 a_colour;
in vec2 a_uv;

vec3 fetch(sampler2D table, int frame) {
    uint word = fetch_word(table, frame * int(u_low.w) + gl_VertexID);
    return vec3(word & 2047u, (word >> 11) & 2047u, word >> 22) / vec3(2047.0, 2047.0, 1023.0);
}

vec3 animate(sampler2D table) {
#ifdef HAS_ANIMATION
    ivec3 own = frames();
    vec3 weights = frame_weights();
    vec3 blend = fetch(table, own.x) * weights.x + fetch(table, own.y) * weights.y;
    return weights.z > 0.0 ? blend + fetch(table, own.z) * weights.z : blend;
#else
    return fetch(table, 0);
#endif
}

void main() {
    vec3 at = origin();
    mat3 turn = axes();
    vec3 local = (u_low.xyz + u_span.xyz * animate(t_frames)) * u_scale.xyz * a_scale;
    vec3 point = at + turn * local;
#ifdef SHADOW
    gl_Position = dissolve() > 0.5 ? CLIPPED : lifted(shadow_of(point, ground_height(at.xy)));
#else
    gl_Position = u_matrix * vec4(point, 1.0);
    v_from_eye = point - u_eye.xyz;
    vec4 own_overlay = overlay(at);
    v_overlay = vec4(own_overlay.rgb, dissolve());
    // Less light reaches the feet of a crowd than its heads.
    float height = local.z / (u_body.x * a_scale + 1e-6);
    float share = (1.0 - own_overlay.a) * (u_tint.w > 0.0 ? 1.0 : mix(0.78, 1.04, clamp(1.4 * height, 0.0, 1.0)));
#ifdef HAS_SMOOTH_OR_TEXTURED
    v_colour = a_colour / 255.0 * vec4(vec3(share), 1.0);
    v_normal = u_span.w > 0.0 ? turn * ((2.0 * animate(t_normals) - 1.0) / u_scale.xyz) : vec3(0.0);
    v_uv = a_uv;
    v_team = team();
#else
    v_colour = vec4(team_tinted(a_colour / 255.0, team()) * share, 0.0);
#endif
#endif
}

#elif defined(SHADOW)
void main() {
    o_colour = vec4(1.0);
}

#else
uniform sampler2D t_albedo;

void main() {
    vec3 normal = flat_normal(v_from_eye), colour = v_colour.rgb;
#ifdef HAS_SMOOTH_OR_TEXTURED
    vec4 texel = u_scale.w > 0.0 ? texture(t_albedo, v_uv) : vec4(1.0, 1.0, 1.0, 0.0);
    colour = team_tinted(vec4(colour * texel.rgb, min(v_colour.a + texel.a, 1.0)), v_team);
    if (u_span.w > 0.0) normal = gl_FrontFacing ? v_normal : -v_normal;
#endif
#ifdef HAS_MARKS
    // The odd offset keeps a level face from lying just between two layers of grains.
    if (v_overlay.a > 0.001 && random(floor((v_from_eye + u_eye.xyz) * 24.0 / u_body.x + 0.37)) < v_overlay.a) discard;
#endif
    normal = normalize(normal);
    vec3 lit = u_tint.w > 0.0 ? vec3(1.0 + 0.12 * normal.z) : light(normal, 1.0);
    o_colour = vec4(colour * lit + v_overlay.rgb, 1.0);
}
#endif
