// Tiles' tops from near by. Each has a bevel, except towards a neighbour of its own kind.
uniform float bevel;
// Take a pixel to a phase of the mottling, which lies still on the world and runs on from tile to tile.
uniform vec2 mottle_origin;
uniform float mottle_scale;

#ifdef VERTEX
in vec2 corner;
in vec2 center;
in vec4 color;
in float light;
in float sides;
in float squash;
out vec2 point;
flat out vec4 paint;
flat out int alike;

void main() {
    point = (corner * 2.0 - 1.0) * (half_hex + 1.5);
    paint = vec4(lit(color.rgb, light), color.a);
    alike = int(sides);
    gl_Position = to_clip(center + point * vec2(1.0, squash));
}
#else
in vec2 point;
flat in vec4 paint;
flat in int alike;
out vec4 pixel;

void main() {
    vec2 facing;
    float outside = hex_distance(point, facing);
    vec2 way = flat_top ? facing.yx : facing;
    int side = way.y == 0.0 ? (way.x > 0.0 ? 0 : 3) : way.y > 0.0 ? (way.x > 0.0 ? 1 : 2) : (way.x > 0.0 ? 5 : 4);
    float apart = float(~alike >> (flat_top ? (7 - side) % 6 : side) & 1);
    float rim = clamp(outside + half_hex.x * 0.045 + 0.5, 0.0, 1.0) * dot(facing, vec2(-0.6, 0.8));
    float joint = clamp(outside + 1.1, 0.0, 1.0);
    vec2 at = gl_FragCoord.xy * mottle_scale + mottle_origin;
    float mottle = sin(7.0 * at.x + 4.0 * at.y) + sin(13.0 * at.y - 5.0 * at.x + 2.0 * sin(9.0 * at.x));
    vec3 shade = 1.0 + bevel * (apart * (rim * 0.075 - joint * 0.065) - joint * 0.035) + mottle * vec3(0.026, 0.016, 0.0);
    pixel = vec4(paint.rgb * shade, 1.0) * paint.a * clamp(1.0 - outside, 0.0, 1.0);
}
#endif
