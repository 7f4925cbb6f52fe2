// The foam and the pale water along a water tile's edges that face land.
uniform vec2 edge_starts[6];
uniform vec2 edge_ends[6];

#ifdef VERTEX
in vec2 corner;
in vec2 center;
in vec4 color;
in float light;
in float sides;
in vec2 phase;
out vec2 point;
out vec2 ripple;
flat out vec4 foam;
flat out int shore;

void main() {
    point = (corner * 2.0 - 1.0) * (half_hex + 1.0);
    ripple = phase + point / half_hex.x * 6.0;
    foam = vec4(lit(color.rgb, light), color.a);
    shore = int(sides);
    gl_Position = to_clip(center + point);
}
#else
in vec2 point;
in vec2 ripple;
flat in vec4 foam;
flat in int shore;
out vec4 pixel;

void main() {
    float unit = half_hex.x, to_land = 1e6;
    for (int side = 0; side < 6; side++) {
        if ((shore >> side & 1) == 0) continue;
        vec2 start = edge_starts[side], along = edge_ends[side] - start;
        float share = clamp(dot(point - start, along) / dot(along, along), 0.0, 1.0);
        to_land = min(to_land, distance(point, start + along * share));
    }
    float wobble = unit * 0.016 * (sin(ripple.x) + sin(ripple.y));
    float cover = max(
        0.3 * (1.0 - smoothstep(0.0, unit * 0.6, to_land)) + 0.3 * clamp(unit * 0.014 + 0.4 - abs(to_land - unit * 0.25 - wobble), 0.0, 1.0),
        0.85 * clamp(unit * 0.12 + wobble - to_land + 0.5, 0.0, 1.0));
    vec2 facing;
    pixel = vec4(foam.rgb, 1.0) * cover * foam.a * clamp(0.5 - hex_distance(point, facing), 0.0, 1.0);
}
#endif
