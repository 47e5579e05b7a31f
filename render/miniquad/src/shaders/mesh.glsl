// An animated mesh, or with SHADOW its shadow on the ground.

uniform vec4 u_low;   // corner of the model's bounds; vertices in a frame
uniform vec4 u_span;  // size of its bounds; whether it has normals

flat VARYING float v_dissolve;
#ifndef SHADOW
VARYING vec3 v_from_eye;
VARYING vec3 v_local;
VARYING vec3 v_normal;
VARYING vec4 v_colour;
VARYING vec2 v_uv;
flat VARYING vec3 v_team;
flat VARYING vec4 v_wash;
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
    v_dissolve = dissolve();
#ifdef SHADOW
    gl_Position = lifted(shadow_of(point, ground_height(at.xy)));
#else
    gl_Position = u_matrix * vec4(point, 1.0);
    v_from_eye = point - u_eye.xyz;
    v_local = local / (u_body.x * a_scale + 1e-6);
    v_normal = u_span.w > 0.0 ? turn * ((2.0 * animate(t_normals) - 1.0) / u_scale.xyz) : vec3(0.0);
    v_colour = a_colour / 255.0;
    v_uv = a_uv;
    v_team = team();
    v_wash = wash(at);
#endif
}

#elif defined(SHADOW)
void main() {
#ifdef HAS_MARKS
    if (v_dissolve > 0.5) discard;
#endif
    o_colour = vec4(1.0);
}

#else
uniform sampler2D t_skin;

void main() {
    vec3 normal = normalize(u_span.w > 0.0 ? v_normal : cross(dFdx(v_from_eye), dFdy(v_from_eye)));
    vec4 colour = v_colour;
    if (u_scale.w > 0.0) {
        vec4 texel = texture(t_skin, v_uv);
        colour = vec4(colour.rgb * texel.rgb, min(colour.a + texel.a, 1.0));
    }
#ifdef HAS_MARKS
    if (v_dissolve > 0.001 && random(floor(v_local * 24.0) + 0.5) < v_dissolve) discard;
#endif
    // Less light reaches the feet of a crowd than its heads.
    float openness = mix(0.78, 1.04, clamp(1.4 * v_local.z, 0.0, 1.0));
    vec3 lit = u_tint.w > 0.0 ? vec3(1.0 + 0.12 * normal.z) : light(normal, 1.0) * openness;
    o_colour = vec4(washed(in_team(colour, v_team) * lit, v_wash), 1.0);
}
#endif
