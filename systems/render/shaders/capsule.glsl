// The shared part of the shaders that draw thick line segments with round ends. A segment of no length is a disc.
#ifdef VERTEX
in vec2 corner;
in vec4 color;
in float light;
out vec2 local_point;  // x runs along the segment from its start, and y runs across it.
flat out float segment_length;
flat out float segment_radius;
flat out vec4 lit_color;

// `from`, `to` and `radius` are in the window's pixels.
void place_segment(vec2 from, vec2 to, float radius, float alpha) {
    segment_length = distance(from, to);
    segment_radius = radius;
    vec2 along = segment_length > 0.001 ? (to - from) / segment_length : vec2(1.0, 0.0);
    vec2 across = vec2(-along.y, along.x);
    local_point = (corner * 2.0 - 1.0) * (radius + 1.0) + vec2(corner.x * segment_length, 0.0);
    lit_color = vec4(apply_light(color.rgb, light), 1.0) * color.a * alpha;
    gl_Position = to_clip_space(from + along * local_point.x + across * local_point.y);
}
#else
in vec2 local_point;
flat in float segment_length;
flat in float segment_radius;
flat in vec4 lit_color;
out vec4 pixel;

void main() {
    vec2 nearest_on_axis = vec2(clamp(local_point.x, 0.0, segment_length), 0.0);
    pixel = lit_color * clamp(segment_radius + 0.5 - length(local_point - nearest_on_axis), 0.0, 1.0);
}
#endif
