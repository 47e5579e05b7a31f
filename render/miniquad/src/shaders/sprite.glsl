// An impostor: a tile of the model's sprite sheet, drawn as one large point.

const vec2 VIEWS = vec2(8.0, 3.0);

flat VARYING vec2 v_tile;
flat VARYING vec3 v_team;
flat VARYING vec4 v_overlay;

#ifdef VERTEX
void main() {
    vec3 at = origin();
    vec3 centre = at + vec3(0.0, 0.0, u_sprite.x * a_scale);
    vec3 back = normalize(u_eye.xyz - centre);
    // A point cannot be rotated, so choose the tile whose right is the picture's right.
    vec3 own = cross(cross(camera_axis(1), back), vec3(0.0, 0.0, 1.0)) * axes();
    float yaw = mod(floor(atan(own.y, own.x) / 6.28319 * VIEWS.x + 0.5), VIEWS.x);
    float pitch = clamp(floor(asin(back.z) / 1.5708 * VIEWS.y), 0.0, VIEWS.y - 1.0);
    v_tile = vec2(pitch * VIEWS.x + yaw, float(frames().x / int(u_sprite.z)));
    v_team = team();
    v_overlay = overlay(at);
    // A point has one depth. From the model's centre, the ground in front would cut off its feet.
    float side = u_sprite.y * a_scale;
    gl_Position = is_free() || dissolve() > 0.5 ? CLIPPED : u_matrix * vec4(centre + back * 0.4 * side, 1.0);
    gl_PointSize = side * u_eye.w / gl_Position.w;
}

#else
uniform sampler2D t_albedo;

void main() {
    vec2 inside = clamp(gl_PointCoord, 0.001, 0.999);
    vec4 texel = textureLod(t_albedo, (v_tile + inside) / vec2(VIEWS.x * VIEWS.y, u_sprite.w), 0.0);
    if (texel.a < 0.25) discard;
    vec3 colour = team_tinted(vec4(texel.rgb, 2.0 * texel.a - 1.0), v_team);
    o_colour = vec4(overlaid(colour, v_overlay), 1.0);
}
#endif
