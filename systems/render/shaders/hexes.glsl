// Draws plain hexes: the sides of tiles, their tops in the far view, and washes. The three uniforms are in pixels.
uniform float depth;    // Above 0, the shader draws a tile's side: the hex's lower half, extruded this far down.
uniform float inset;    // The hex shrinks by this much. A negative inset makes hexes overlap, so that no seam shows.
uniform float stripes;  // The distance between diagonal stripes, or 0 for a solid fill.

#ifdef VERTEX
in vec2 corner;
in vec2 center;
in vec4 color;
in float light;
out vec2 from_center;
flat out vec4 lit_color;

void main() {
    from_center = (corner * 2.0 - 1.0) * (half_hex + 1.0 - inset);
    if (depth > 0.0) from_center.y = corner.y > 0.5 ? 1.0 : from_center.y - depth;
    lit_color = vec4(apply_light(color.rgb, light), color.a);
    gl_Position = to_clip_space(to_window(center) + from_center);
}
#else
in vec2 from_center;
flat in vec4 lit_color;
out vec4 pixel;

void main() {
    vec2 normal;
    vec2 before_extrusion = from_center + vec2(0.0, clamp(-from_center.y, 0.0, depth));
    float outside = hex_distance(before_extrusion, normal);
    // A tile's side is darker where it faces right, away from the sun, and towards its outline.
    float shading = depth > 0.0 ? 1.0 - 0.24 * normal.x - 0.1 * clamp(outside / depth + 1.0, 0.0, 1.0) : 1.0;
    float coverage = clamp(0.5 - outside - inset, 0.0, 1.0);
    pixel = vec4(lit_color.rgb * shading, 1.0) * lit_color.a * coverage;
    if (stripes > 0.0) {
        float from_stripe = abs(fract((from_center.x - from_center.y) / stripes) - 0.5);
        pixel *= clamp((0.13 - from_stripe) * stripes + 0.5, 0.0, 1.0);
    }
}
#endif
