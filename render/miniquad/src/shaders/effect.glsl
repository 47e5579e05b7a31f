// Sparks, blasts, dust, beams, numbers and flashes. Each is ten quads that face the camera.

VARYING vec2 v_corner;
// Premultiplied by alpha. With an alpha of 0, it is additive.
flat VARYING vec4 v_paint;
// A digit's seven segments as bits, or PUFF or STREAK.
flat VARYING int v_form;
const int PUFF = -1, STREAK = -2;

#ifdef VERTEX
in vec4 a_start;  // position; age from 0 to 1
in vec4 a_end;    // a beam's end, or a number in x; size
in vec4 a_paint;  // colour; shape

const int SPARKS = 0, BLAST = 1, DUST = 2, BEAM = 3, FLASH = 5;
const int DIGITS[10] = int[10](63, 6, 91, 79, 102, 109, 125, 7, 127, 111);
const int POWERS[7] = int[7](1, 10, 100, 1000, 10000, 100000, 1000000);

void main() {
    int quad = gl_VertexID >> 2, shape = int(a_paint.w);
    float age = a_start.w, size = a_end.w, spread = 1.0 - pow(1.0 - age, 3.0);
    float jitter = random(a_start.xyz + float(quad)), angle = 0.628 * (float(quad) + jitter);
    vec3 direction = vec3(cos(angle), sin(angle), 0.0), centre = a_start.xyz, colour = a_paint.rgb;
    vec3 across = camera_axis(0), up = camera_axis(1);
    vec2 reach;
    v_corner = 2.0 * vec2(gl_VertexID & 1, (gl_VertexID >> 1) & 1) - 1.0;
    v_form = PUFF;

    if (shape == SPARKS) {
        centre += size * (direction * (0.6 + 1.6 * jitter) * spread + vec3(0.0, 0.0, age * (4.0 * jitter - 2.0 * age)));
        reach = vec2((quad & 1) == 0 ? 0.2 * size * (1.0 - age) : 0.0);
        v_paint = vec4(1.6 * colour, 0.4);
    } else if (shape == BLAST) {
        float heat = 1.0 - smoothstep(0.0, 0.25 + 0.4 * jitter, age), height = random(vec3(jitter));
        centre += size * (direction * 0.6 * jitter * spread + vec3(0.0, 0.0, 0.15 + height * (0.3 * spread + 1.3 * age)));
        reach = vec2(size * (0.22 + 0.42 * spread) * (0.7 + 0.5 * jitter));
        float smoke = 0.8 * (1.0 - age * age);
        v_paint = mix(vec4(vec3(0.2 + 0.2 * age), 1.0) * smoke, vec4(colour * (0.9 + 0.6 * heat * heat), 0.8), heat);
    } else if (shape == DUST) {
        centre += size * (direction * (0.3 + 0.8 * spread) + vec3(0.0, 0.0, 0.15 + 0.25 * age * jitter));
        reach = vec2(size * (0.25 + 0.3 * spread));
        v_paint = vec4(colour, 1.0) * 0.65 * (1.0 - age);
    } else if (shape == BEAM) {
        centre = 0.5 * (a_start.xyz + a_end.xyz);
        across = a_end.xyz - centre;
        up = normalize(cross(across, u_eye.xyz - centre));
        reach = quad < 2 ? vec2(1.0, size * (1.0 - 0.7 * float(quad))) : vec2(0.0);
        v_paint = vec4(mix(colour, vec3(1.0), float(quad)), 0.5) * (1.0 - age);
        v_form = STREAK;
    } else if (shape == FLASH) {
        // The first quad is the glow in the middle, and the other nine are the ring.
        float turn = 0.698 * float(quad) + 1.5 * age;
        vec3 place = vec3(size * spread * vec2(cos(turn), sin(turn)), 1.0 + 1.4 * age);
        centre += quad == 0 ? vec3(0.0, 0.0, 1.0) : place;
        reach = vec2(quad == 0 ? size * (0.6 + 0.5 * spread) : 0.14 + 0.06 * size);
        v_paint = quad == 0 ? vec4(colour, 0.3) * 0.7 * (1.0 - spread) : vec4(1.3 * colour, 0.6) * (1.0 - age * age);
    } else {
        int number = int(a_end.x), count = 1;
        while (count < 6 && number >= POWERS[count]) count++;
        centre += across * size * 1.3 * (0.5 * float(count - 1) - float(quad)) + up * size * 5.0 * spread;
        reach = quad < count ? size * vec2(0.85, 1.3) : vec2(0.0);
        v_paint = vec4(colour, 1.0) * min(1.0, 3.0 - 3.0 * age);
        v_form = DIGITS[number / POWERS[min(quad, 6)] % 10];
    }
    // The quad moves nearer by its own size, so that the ground or the victim does not cut it off.
    vec3 point = centre + across * v_corner.x * reach.x + up * v_corner.y * reach.y;
    gl_Position = u_matrix * vec4(point + normalize(u_eye.xyz - point) * min(reach.y + 0.3, 3.0), 1.0);
}

#else
// The centre of each segment, clockwise from the top, and then the middle bar.
const vec2 SEGMENTS[7] = vec2[7](
    vec2(0.0, 0.9), vec2(0.4, 0.45), vec2(0.4, -0.45), vec2(0.0, -0.9),
    vec2(-0.4, -0.45), vec2(-0.4, 0.45), vec2(0.0, 0.0));

void main() {
    if (v_form < 0) {
        vec2 place = v_form == STREAK ? vec2(pow(abs(v_corner.x), 8.0), v_corner.y) : v_corner;
        o_colour = v_paint * (1.0 - smoothstep(0.25, 1.0, length(place)));
        return;
    }
    vec2 place = v_corner * vec2(0.85, 1.3);
    float gap = 9.0;
    for (int segment = 0; segment < 7; segment++) {
        vec2 half_length = SEGMENTS[segment].x == 0.0 ? vec2(0.32, 0.0) : vec2(0.0, 0.38);
        float own = length(max(abs(place - SEGMENTS[segment]) - half_length, 0.0));
        if (((v_form >> segment) & 1) == 1) gap = min(gap, own);
    }
    o_colour = v_paint * vec4(vec3(1.0 - smoothstep(0.14, 0.24, gap)), 1.0 - smoothstep(0.28, 0.4, gap));
}
#endif
