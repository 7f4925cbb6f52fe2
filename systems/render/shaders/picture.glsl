// The shared part of the shaders that draw tinted rectangles from a texture, whose first row is the top of its picture.
#ifdef VERTEX
in vec2 corner;
in vec4 area;    // The left, bottom, right and top of the rectangle.
in vec4 source;  // The left, top, right and bottom of its picture, in texture coordinates.
in vec4 color;
in float light;
out vec2 uv;
flat out vec4 tint;
flat out float tile_light;

void place_corner(vec2 point, float alpha) {
    uv = mix(source.xw, source.zy, corner);
    tint = vec4(color.rgb, 1.0) * color.a * alpha;
    tile_light = light;
    gl_Position = to_clip_space(to_window(point));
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
