// Draws tinted rectangles from a texture. The texture's first row is the top of its picture.
#ifdef VERTEX
uniform float rotation;  // Each rectangle is rotated about its centre by this many radians.
in vec2 corner;
in vec4 area;    // The left, bottom, right and top of the rectangle in the window.
in vec4 source;  // The left, top, right and bottom of its picture, in texture coordinates.
in vec4 color;
in float light;
out vec2 uv;
flat out vec4 tint;
flat out float tile_light;

void main() {
    uv = mix(source.xw, source.zy, corner);
    tint = vec4(color.rgb, 1.0) * color.a;
    tile_light = light;
    vec2 point = mix(area.xy, area.zw, corner);
    if (rotation != 0.0) {
        vec2 center = (area.xy + area.zw) / 2.0;
        point = center + mat2(cos(rotation), sin(rotation), -sin(rotation), cos(rotation)) * (point - center);
    }
    gl_Position = to_clip_space(point);
}
#else
uniform sampler2D picture;
in vec2 uv;
flat in vec4 tint;
flat in float tile_light;
out vec4 pixel;

void main() {
    vec4 color = texture(picture, uv) * tint;
    pixel = vec4(apply_light(color.rgb, tile_light), color.a);
}
#endif
