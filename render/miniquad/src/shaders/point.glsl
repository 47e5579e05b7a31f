// A dot of the model's mean colour.

uniform vec4 u_dot;  // that colour; the mean team mask

flat VARYING vec3 v_colour;

#ifdef VERTEX
void main() {
    vec3 at = origin();
    // At this distance, only the team's colour matters.
    vec4 colour = mix(u_dot, vec4(0.9, 0.9, 0.9, 1.0), min(2.2 * u_dot.a, 0.85));
    v_colour = overlaid(team_tinted(colour, team()), overlay(at));
    vec3 centre = at + vec3(0.0, 0.0, u_sprite.x * a_scale);
    gl_Position = is_free() || dissolve() > 0.5 ? CLIPPED : lifted(centre);
    gl_PointSize = max(1.0, u_body.z * a_scale * u_eye.w / gl_Position.w);
}

#else
void main() {
    o_colour = vec4(v_colour, 1.0);
}
#endif
