// What every shader starts with. Each file holds both stages: VERTEX or FRAGMENT is defined.

uniform mat4 u_matrix;
uniform vec4 u_eye;     // position; focal length in pixels
uniform vec4 u_picture;  // fraction of the tick; height of the picture; range of the camera; grid
uniform vec4 u_map;     // extent; cell; whether there is ground
uniform vec4 u_heights;  // lowest height; range of heights; extent of the fog, or 0

uniform sampler2D t_heights;
uniform sampler2D t_fog;

#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
out vec4 o_colour;
#endif

const vec3 SUN = vec3(-0.5, 0.42, 0.757);
const vec3 SUNLIGHT = vec3(1.0, 0.88, 0.68);
const vec3 SKYLIGHT = vec3(0.36, 0.44, 0.58);
const vec3 BOUNCE = vec3(0.24, 0.25, 0.18);
const vec3 HAZE = vec3(0.72, 0.81, 0.88);
// A vertex here is clipped, so its primitive is not drawn.
const vec4 CLIPPED = vec4(2.0, 2.0, 2.0, 1.0);

// The light that an sRGB colour is multiplied by. The square root approximates the sRGB curve.
vec3 light(vec3 normal, float sun) {
    vec3 ambient = mix(BOUNCE, SKYLIGHT, 0.5 + 0.5 * normal.z);
    return sqrt(ambient + SUNLIGHT * sun * max(dot(normal, SUN), 0.0));
}

// Haze starts beyond the camera's target, so a battle is clear at any zoom.
float haze(vec3 point) {
    float beyond = distance(point, u_eye.xyz) / (u_picture.z + 90.0) - 0.8;
    return 1.0 - exp(-0.3 * max(beyond, 0.0));
}

float fog_at(vec2 point) {
    return u_heights.z > 0.0 ? textureLod(t_fog, point / u_heights.zw, 0.0).a : 0.0;
}

vec3 fogged(vec3 colour, float amount) {
    return mix(colour, vec3(0.05, 0.06, 0.09), amount * 0.85);
}

float cell_height(ivec2 cell) {
    vec2 bytes = texelFetch(t_heights, min(cell, textureSize(t_heights, 0) - 1), 0).rg;
    return dot(bytes, vec2(65280.0, 255.0) / 65535.0);
}

// A filter would blend the two bytes of a height too coarsely.
float ground_height(vec2 point) {
    if (u_heights.y == 0.0) return u_heights.x;
    vec2 cells = max(min(point, u_map.xy) / u_map.z - 0.5, 0.0);
    ivec2 cell = ivec2(cells);
    vec2 share = fract(cells);
    float near = mix(cell_height(cell), cell_height(cell + ivec2(1, 0)), share.x);
    float far = mix(cell_height(cell + ivec2(0, 1)), cell_height(cell + ivec2(1, 1)), share.x);
    return u_heights.x + u_heights.y * mix(near, far, share.y);
}

// Projects a point to its own pixel but a little nearer, so that it is drawn over the ground.
vec4 lifted(vec3 point) {
    return u_matrix * vec4(mix(point, u_eye.xyz, 0.025), 1.0);
}

// Where the shadow of a point falls, if the ground under its owner is at this height.
vec3 shadow_of(vec3 point, float floor_height) {
    vec2 place = point.xy - SUN.xy / SUN.z * max(point.z - floor_height, 0.0);
    return vec3(place, ground_height(place));
}

vec3 camera_axis(int row) {
    return normalize(vec3(u_matrix[0][row], u_matrix[1][row], u_matrix[2][row]));
}

#ifdef FRAGMENT
// The normal of a triangle's visible side, in a left-handed world.
vec3 flat_normal(vec3 from_eye) {
    return cross(dFdy(from_eye), dFdx(from_eye));
}
#endif

// A word of a data texture, which has 4,096 in a row.
uint fetch_word(sampler2D data, int at) {
    uvec4 bytes = uvec4(texelFetch(data, ivec2(at & 4095, at >> 12), 0) * 255.0 + 0.5);
    return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

vec4 bytes_of(uint word) {
    return vec4((uvec4(word) >> uvec4(0u, 8u, 16u, 24u)) & 255u);
}

float random(vec3 seed) {
    uvec3 bits = floatBitsToUint(seed) * uvec3(0x9E3779B9u, 0x85EBCA6Bu, 0xC2B2AE35u);
    uint mixed = bits.x ^ (bits.y >> 7) ^ (bits.y << 25) ^ (bits.z >> 15) ^ (bits.z << 17);
    mixed = (mixed ^ (mixed >> 16)) * 0x7FEB352Du;
    mixed = (mixed ^ (mixed >> 15)) * 0x846CA68Bu;
    return float(mixed >> 8) / 16777216.0;
}
