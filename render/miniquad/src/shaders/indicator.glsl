// Two quads for a unit: a health bar if it is hurt, and a ring on the ground if it is selected.

VARYING vec2 v_corner;
// The colour; and the health, or -1 for the ring.
flat VARYING vec4 v_paint;

#ifdef VERTEX
void main() {
    vec3 at = origin();
    bool is_selected = has(SELECTED | BEING_SELECTED);
    v_corner = 2.0 * vec2(gl_VertexID & 1, (gl_VertexID >> 1) & 1) - 1.0;
    if (gl_VertexID < 4) {
        vec3 centre = at + vec3(0.0, 0.0, 1.12 * u_body.x * a_scale);
        float metres_in_a_pixel = distance(centre, u_eye.xyz) / u_eye.w;
        vec2 half_size = vec2(0.14 * u_body.x * a_scale, 1.2 * metres_in_a_pixel * max(1.0, u_picture.y / 900.0));
        vec2 offset = v_corner * half_size;
        gl_Position = u_matrix * vec4(centre + camera_axis(0) * offset.x + camera_axis(1) * offset.y, 1.0);
        if (a_health <= 0.0 || a_health > 0.995) gl_Position = CLIPPED;
        v_paint = vec4(mix(vec3(0.95, 0.3, 0.12), vec3(0.42, 0.86, 0.3), smoothstep(0.2, 0.7, a_health)), a_health);
    } else if (is_selected) {
        vec2 place = at.xy + v_corner * 1.25 * u_body.y * a_scale;
        vec3 point = vec3(place, u_map.w > 0.0 ? ground_height(place) : at.z);
        gl_Position = u_matrix * vec4(point + normalize(u_eye.xyz - point) * 0.25 * u_body.y, 1.0);
        v_paint = vec4(has(BEING_SELECTED) ? vec3(1.0, 1.0, 0.6) : vec3(0.5, 1.0, 0.6), -1.0);
    } else {
        gl_Position = CLIPPED;
        v_paint = vec4(0.0);
    }
}

#else
void main() {
    bool is_ring = v_paint.a < 0.0;
    if (is_ring && abs(length(v_corner) - 0.88) > 0.12) discard;
    o_colour = vec4(is_ring || 0.5 + 0.5 * v_corner.x < v_paint.a ? v_paint.rgb : vec3(0.1), 1.0);
}
#endif
