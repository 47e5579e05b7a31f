// An animated mesh, or with SHADOW its shadow on the ground.

uniform vec4 u_low;   // corner of the model's bounds; vertices in a frame
uniform vec4 u_span;  // size of its bounds; whether it has normals

#ifndef SHADOW
VARYING vec3 v_from_eye;
// With a skin, the fourth is the team mask. Without, the team's colour is in it already.
VARYING vec4 v_colour;
// A colour to add; and the dissolve.
flat VARYING vec4 v_wash;
#ifdef HAS_SKIN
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
    int at = frame * int(u_low.w) + gl_VertexID;
    uvec4 bytes = uvec4(texelFetch(table, ivec2(at & 4095, at >> 12), 0) * 255.0 + 0.5);
    uint word = bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
    return vec3(word & 2047u, (word >> 11) & 2047u, word >> 22) / vec3(2047.0, 2047.0, 1023.0);
}

vec3 animate(sampler2D table) {
#ifdef HAS_ANIMATION
    ivec3 own = frames();
    vec3 shares = frame_shares();
    vec3 blend = fetch(table, own.x) * shares.x + fetch(table, own.y) * shares.y;
    return shares.z > 0.0 ? blend + fetch(table, own.z) * shares.z : blend;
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
    gl_Position = dissolve() > 0.5 ? NOWHERE : lifted(shadow_of(point, ground_height(at.xy)));
#else
    gl_Position = u_matrix * vec4(point, 1.0);
    v_from_eye = point - u_eye.xyz;
    vec4 over_all = wash(at);
    v_wash = vec4(over_all.rgb, dissolve());
    // Less light reaches the feet of a crowd than its heads.
    float height = local.z / (u_body.x * a_scale + 1e-6);
    float share = (1.0 - over_all.a) * (u_tint.w > 0.0 ? 1.0 : mix(0.78, 1.04, clamp(1.4 * height, 0.0, 1.0)));
#ifdef HAS_SKIN
    v_colour = a_colour / 255.0 * vec4(vec3(share), 1.0);
    v_normal = u_span.w > 0.0 ? turn * ((2.0 * animate(t_normals) - 1.0) / u_scale.xyz) : vec3(0.0);
    v_uv = a_uv;
    v_team = team();
#else
    v_colour = vec4(in_team(a_colour / 255.0, team()) * share, 0.0);
#endif
#endif
}

#elif defined(SHADOW)
void main() {
    o_colour = vec4(1.0);
}

#else
uniform sampler2D t_skin;

void main() {
    vec3 normal = flat_normal(v_from_eye), colour = v_colour.rgb;
#ifdef HAS_SKIN
    vec4 texel = u_scale.w > 0.0 ? texture(t_skin, v_uv) : vec4(1.0, 1.0, 1.0, 0.0);
    colour = in_team(vec4(colour * texel.rgb, min(v_colour.a + texel.a, 1.0)), v_team);
    if (u_span.w > 0.0) normal = gl_FrontFacing ? v_normal : -v_normal;
#endif
#ifdef HAS_MARKS
    // The odd offset keeps a level face from lying just between two layers of grains.
    if (v_wash.a > 0.001 && random(floor((v_from_eye + u_eye.xyz) * 24.0 / u_body.x + 0.37)) < v_wash.a) discard;
#endif
    normal = normalize(normal);
    vec3 lit = u_tint.w > 0.0 ? vec3(1.0 + 0.12 * normal.z) : light(normal, 1.0);
    o_colour = vec4(colour * lit + v_wash.rgb, 1.0);
}
#endif
