// The shadow of a small instance: a capsule on the ground, drawn as one large point.

// The vector from the capsule's centre to one end, and its radius, as fractions of the point's side.
flat VARYING vec3 v_capsule;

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
    v_capsule = vec3(reach, radius) / side;
    // A point has one depth, so it must be nearer than all the ground that it covers.
    vec3 nearer = middle + normalize(u_eye.xyz - middle) * side;
    gl_Position = is_free() || dissolve() > 0.0 ? CLIPPED : lifted(nearer);
    gl_PointSize = side * u_eye.w / gl_Position.w;
}

#else
void main() {
    vec2 place = gl_PointCoord - 0.5, reach = v_capsule.xy;
    float along = clamp(dot(place, reach) / (dot(reach, reach) + 1e-6), -1.0, 1.0);
    if (distance(place, reach * along) > v_capsule.z) discard;
    o_colour = vec4(1.0);
}
#endif
