// Draws the tops of tiles in the close view. A top has a bevel on each side, except towards a tile that looks the same.
uniform float bevel;  // The strength of the bevel, from 0 to 1.
// These two convert a pixel to a phase of the ground's faint mottling, which is fixed to the world.
uniform vec2 mottle_origin;
uniform float mottle_scale;

#ifdef VERTEX
in vec2 corner;
in vec2 center;
in vec4 color;
in float light;
in float sides;   // A bit mask of the sides that get no bevel.
in float squash;  // The vertical scale, which is below 1 while the tile flips over.
out vec2 from_center;
flat out vec4 lit_color;
flat out int blended_sides;

void main() {
    from_center = (corner * 2.0 - 1.0) * (half_hex + 1.5);
    lit_color = vec4(apply_light(color.rgb, light), color.a);
    blended_sides = int(sides);
    gl_Position = to_clip_space(center + from_center * vec2(1.0, squash));
}
#else
in vec2 from_center;
flat in vec4 lit_color;
flat in int blended_sides;
out vec4 pixel;

const vec2 TOWARDS_SUN = vec2(-0.6, 0.8);

// Returns the number, from 0 to 5, of the hex's side that has this outward normal.
int side_facing(vec2 normal) {
    vec2 n = flat_top ? normal.yx : normal;
    int side;
    if (n.y == 0.0) side = n.x > 0.0 ? 0 : 3;
    else if (n.y > 0.0) side = n.x > 0.0 ? 1 : 2;
    else side = n.x > 0.0 ? 5 : 4;
    return flat_top ? (7 - side) % 6 : side;
}

void main() {
    vec2 normal;
    float outside = hex_distance(from_center, normal);
    float has_bevel = float(~blended_sides >> side_facing(normal) & 1);
    float rim_light = clamp(outside + half_hex.x * 0.045 + 0.5, 0.0, 1.0) * dot(normal, TOWARDS_SUN);
    // A thin, dark line runs along every edge. It is darker where the side has a bevel.
    float edge_line = clamp(outside + 1.1, 0.0, 1.0);
    float relief = has_bevel * (rim_light * 0.075 - edge_line * 0.065) - edge_line * 0.035;

    vec2 phase = flipped(gl_FragCoord.xy) * mottle_scale + mottle_origin;
    float mottle = sin(7.0 * phase.x + 4.0 * phase.y) + sin(13.0 * phase.y - 5.0 * phase.x + 2.0 * sin(9.0 * phase.x));

    vec3 shading = 1.0 + bevel * relief + mottle * vec3(0.026, 0.016, 0.0);
    float coverage = clamp(1.0 - outside, 0.0, 1.0);
    pixel = vec4(lit_color.rgb * shading, 1.0) * lit_color.a * coverage;
}
#endif
