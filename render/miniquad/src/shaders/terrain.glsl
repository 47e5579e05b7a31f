// The ground. Alpha is the factor by which a shadow would darken it.

VARYING vec3 v_point;
VARYING float v_haze;

#ifdef VERTEX
in vec3 a_corner;  // in quads; whether it hangs down
in vec3 a_patch;   // corner; the side of a quad

void main() {
    vec2 place = a_patch.xy + a_corner.xy * a_patch.z;
    v_point = vec3(place, ground_height(place) - a_corner.z * min(a_patch.z, u_heights.y));
    v_haze = haze(v_point);
    gl_Position = u_matrix * vec4(v_point, 1.0);
}

#else
uniform sampler2D t_paint;
uniform sampler2D t_noise;

const vec3 LUSH = vec3(0.3, 0.46, 0.2), DRY = vec3(0.53, 0.58, 0.27), EARTH = vec3(0.56, 0.48, 0.33);
const vec3 STONE = vec3(0.5, 0.48, 0.43);

void main() {
    vec2 place = v_point.xy, on_map = place / u_map.xy;
    vec4 broad = texture(t_noise, place / 311.0), fine = texture(t_noise, place / 13.7);
    vec2 slope = (texture(t_heights, on_map).ba * 255.0 - 128.0) / 127.0;
    // The ground beyond an edge is level across it.
    vec2 outside = abs(place - clamp(place, vec2(0.0), u_map.xy));
    slope *= step(outside, vec2(0.0));
    vec3 normal = normalize(vec3(1.5 * slope, sqrt(max(1.0 - dot(slope, slope), 0.01))));

    float rise = u_heights.y > 0.0 ? (v_point.z - u_heights.x) / u_heights.y - 0.5 : 0.0;
    vec3 colour = mix(LUSH, DRY, smoothstep(0.2, 0.85, broad.r + 0.3 * (fine.g - 0.5) + 0.35 * rise));
    colour = mix(colour, EARTH, 0.75 * smoothstep(0.66, 0.8, broad.g + 0.3 * (fine.b - 0.5)));
    colour = mix(colour, STONE, smoothstep(0.5, 0.65, length(slope) + 0.2 * (fine.a - 0.5)));
    float beyond = max(outside.x, outside.y);
    vec4 paint = texture(t_paint, on_map);
    colour = beyond > 0.0 ? mix(colour, LUSH, 0.5) * 0.84 : mix(colour, paint.rgb, paint.a);
    colour *= 0.87 + 0.26 * fine.r;

    vec2 cells = place / max(u_picture.w, 1e-3), width = fwidth(cells);
    if (u_picture.w > 0.0 && beyond == 0.0) {
        vec2 lines = 1.0 - min(abs(fract(cells + 0.5) - 0.5) / width, 1.0);
        // Lines too close to tell apart fade away.
        colour = mix(colour, vec3(1.0), 0.6 * max(lines.x, lines.y) * (1.0 - smoothstep(0.15, 0.4, length(width))));
    }

    float fog = fog_at(place);
    vec3 sunlit = mix(fogged(colour * light(normal, 1.0), fog), HAZE, v_haze);
    vec3 shaded = mix(fogged(colour * light(normal, 0.0), fog), HAZE, v_haze);
    o_colour = vec4(sunlit, shaded.g / sunlit.g);
}
#endif
