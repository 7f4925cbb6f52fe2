// Draws pictures that keep still. It follows picture.glsl.
#ifdef VERTEX
uniform float rotation;  // Each rectangle is rotated about its centre by this many radians.

void main() {
    vec2 point = mix(area.xy, area.zw, corner);
    if (rotation != 0.0) {
        vec2 center = (area.xy + area.zw) / 2.0;
        point = center + mat2(cos(rotation), sin(rotation), -sin(rotation), cos(rotation)) * (point - center);
    }
    place_corner(point, 1.0);
}
#endif
