// Tiles' sides, the far view's tops, and washes.
uniform float depth;   // sweeps the hex's lower half down into a prism's side
uniform float inset;   // below zero, neighbours overlap and no seam can open
uniform float stripes; // from one to the next; zero for none

#ifdef VERTEX
in vec2 corner;
in vec2 center;
in vec4 color;
in float light;
out vec2 point;
flat out vec4 paint;

void main() {
    point = (corner * 2.0 - 1.0) * (half_hex + 1.0 - inset);
    if (depth > 0.0) point.y = corner.y > 0.5 ? 1.0 : point.y - depth;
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
    float shade = depth > 0.0 ? 1.0 - 0.24 * facing.x - 0.1 * clamp(outside / depth + 1.0, 0.0, 1.0) : 1.0;
    pixel = vec4(paint.rgb * shade, 1.0) * paint.a * clamp(0.5 - outside - inset, 0.0, 1.0);
    if (stripes > 0.0) pixel *= clamp((0.13 - abs(fract((point.x - point.y) / stripes) - 0.5)) * stripes + 0.5, 0.0, 1.0);
}
#endif
