// Draws line segments that keep still. It follows capsule.glsl.
#ifdef VERTEX
in vec2 start;
in vec2 end;
in float radius;  // In the window's pixels, whatever the placement.

void main() { place_segment(to_window(start), to_window(end), radius, 1.0); }
#endif
