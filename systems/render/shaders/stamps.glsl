// Rectangles cut from a texture whose first row is its top.
#ifdef VERTEX
in vec2 corner;
in vec4 area;
in vec4 source;
in vec4 color;
in float light;
out vec2 uv;
flat out vec4 tint;
flat out float brightness;

void main() {
    uv = mix(source.xw, source.zy, corner);
    tint = vec4(color.rgb, 1.0) * color.a;
    brightness = light;
    gl_Position = to_clip(mix(area.xy, area.zw, corner));
}
#else
uniform sampler2D picture;
in vec2 uv;
flat in vec4 tint;
flat in float brightness;
out vec4 pixel;

void main() {
    vec4 color = texture(picture, uv) * tint;
    pixel = vec4(lit(color.rgb, brightness), color.a);
}
#endif
