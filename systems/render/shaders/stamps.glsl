// Rectangles cut from a texture whose first row is its top.
#ifdef VERTEX
// Each is turned about its middle by so many radians.
uniform float turn;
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
    vec2 point = mix(area.xy, area.zw, corner), middle = (area.xy + area.zw) / 2.0;
    if (turn != 0.0) {
        point = middle + mat2(cos(turn), sin(turn), -sin(turn), cos(turn)) * (point - middle);
    }
    gl_Position = to_clip(point);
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
