// Draws foam and pale shallows on a water tile, along the edges at which it meets land.
// The ends of the hex's six edges are given in pixels from its centre.
uniform vec2 edge_starts[6];
uniform vec2 edge_ends[6];

#ifdef VERTEX
in vec2 corner;
in vec2 center;
in vec4 color;
in float light;
in float sides;  // A bit mask of the sides that touch land.
in vec2 phase;   // The phase of the foam's ripple at the tile's centre.
out vec2 from_center;
out vec2 ripple_phase;
flat out vec4 foam_color;
flat out int shore_sides;

void main() {
    from_center = (corner * 2.0 - 1.0) * (half_hex + 1.0);
    ripple_phase = phase + from_center / half_hex.x * 6.0;
    foam_color = vec4(apply_light(color.rgb, light), color.a);
    shore_sides = int(sides);
    gl_Position = to_clip_space(center + from_center);
}
#else
in vec2 from_center;
in vec2 ripple_phase;
flat in vec4 foam_color;
flat in int shore_sides;
out vec4 pixel;

void main() {
    float to_land = 1e6;
    for (int side = 0; side < 6; side++) {
        if ((shore_sides >> side & 1) == 0) continue;
        vec2 start = edge_starts[side];
        vec2 edge = edge_ends[side] - start;
        float along_edge = clamp(dot(from_center - start, edge) / dot(edge, edge), 0.0, 1.0);
        to_land = min(to_land, distance(from_center, start + edge * along_edge));
    }
    float radius = half_hex.x;
    float ripple = radius * 0.016 * (sin(ripple_phase.x) + sin(ripple_phase.y));
    float shallows = 0.3 * (1.0 - smoothstep(0.0, radius * 0.6, to_land));
    float wave_line = 0.3 * clamp(radius * 0.014 + 0.4 - abs(to_land - radius * 0.25 - ripple), 0.0, 1.0);
    float surf = 0.85 * clamp(radius * 0.12 + ripple - to_land + 0.5, 0.0, 1.0);

    vec2 normal;
    float coverage = clamp(0.5 - hex_distance(from_center, normal), 0.0, 1.0);
    pixel = vec4(foam_color.rgb, 1.0) * max(shallows + wave_line, surf) * foam_color.a * coverage;
}
#endif
