// Line segments with round ends.
#ifdef VERTEX
in vec2 corner;
in vec2 start;
in vec2 end;
in float radius;
in vec4 color;
in float light;
out vec2 point;
flat out vec2 size;
flat out vec4 paint;

void main() {
    size = vec2(distance(start, end), radius);
    vec2 along = size.x > 0.001 ? (end - start) / size.x : vec2(1.0, 0.0);
    point = (corner * 2.0 - 1.0) * (radius + 1.0) + vec2(corner.x * size.x, 0.0);
    paint = vec4(lit(color.rgb, light), 1.0) * color.a;
    gl_Position = to_clip(start + along * point.x + vec2(-along.y, along.x) * point.y);
}
#else
in vec2 point;
flat in vec2 size;
flat in vec4 paint;
out vec4 pixel;

void main() {
    float away = length(point - vec2(clamp(point.x, 0.0, size.x), 0.0));
    pixel = paint * clamp(size.y + 0.5 - away, 0.0, 1.0);
}
#endif
