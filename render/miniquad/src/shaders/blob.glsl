// The shadow of something small: a round-ended stroke on the ground, drawn as one large point.

// From the middle of the stroke to one end, and its radius, as shares of the point's side.
flat VARYING vec3 v_stroke;

#ifdef VERTEX
void main() {
    vec3 at = origin();
    float floor_height = ground_height(at.xy);
    vec3 top = at + vec3(0.0, 0.0, 0.8 * u_body.x * a_scale);
    vec3 start = shadow_of(at, floor_height), end = shadow_of(top, floor_height);
    vec3 middle = 0.5 * (start + end), way = end - middle;
    float slant = abs(normalize(u_eye.xyz - middle).z);
    float radius = 0.6 * u_body.y * a_scale * sqrt(slant);
    vec2 reach = vec2(dot(way, camera_axis(0)), -dot(way, camera_axis(1)));
    float side = 2.0 * (length(reach) + radius);
    v_stroke = vec3(reach, radius) / side;
    // A point has one depth, so it must be nearer than all the ground that it covers.
    vec3 nearer = middle + normalize(u_eye.xyz - middle) * side;
    gl_Position = is_free() || dissolve() > 0.0 ? NOWHERE : lifted(nearer);
    gl_PointSize = side * u_eye.w / gl_Position.w;
}

#else
void main() {
    vec2 place = gl_PointCoord - 0.5, reach = v_stroke.xy;
    float along = clamp(dot(place, reach) / (dot(reach, reach) + 1e-6), -1.0, 1.0);
    if (distance(place, reach * along) > v_stroke.z) discard;
    o_colour = vec4(1.0);
}
#endif
