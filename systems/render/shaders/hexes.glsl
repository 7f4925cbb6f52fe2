// Tiles' tops and sides, and washes.
uniform float depth;   // sweeps the hex down into a prism's side
uniform float inset;   // below zero, neighbours overlap and no seam can open
uniform float bevel;

#ifdef VERTEX
in vec2 corner;
in vec2 center;
in vec4 color;
in float light;
out vec2 point;
flat out vec4 paint;

void main() {
    point = (corner * 2.0 - 1.0) * (half_hex + 1.0 - inset) - vec2(0.0, depth * (1.0 - corner.y));
    paint = vec4(lit(color.rgb, light), color.a);
    gl_Position = to_clip(center + point);
}
#else
in vec2 point;
flat in vec4 paint;
out vec4 pixel;

void main() {
    vec2 facing;
    float outside = hex_distance(point + vec2(0.0, clamp(-point.y, 0.0, depth)), facing);
    float sun = dot(facing, vec2(-0.6, 0.8));
    float rim = clamp(outside + half_hex.x * 0.045 + 0.5, 0.0, 1.0);
    float joint = clamp(outside + 1.1, 0.0, 1.0);
    float top = 1.0 + bevel * (rim * sun * 0.075 - joint * 0.1 + dot(point / half_hex, vec2(-0.012, 0.02)));
    float shade = depth > 0.0 ? 1.0 - 0.24 * facing.x - 0.1 * clamp(outside / depth + 1.0, 0.0, 1.0) : top;
    pixel = vec4(paint.rgb * shade, 1.0) * paint.a * clamp(0.5 - outside - inset, 0.0, 1.0);
}
#endif
