// Draws the pale streaks on a river, each of which fades in and out as it drifts downstream. It follows capsule.glsl.
#ifdef VERTEX
in vec2 start;
in vec2 end;
in float radius;
in float phase;

void main() {
    float progress = fract(time * 0.8 + phase);
    vec2 drift = (end - start) * (progress * 2.0 - 1.0);
    place_segment(to_window(start + drift), to_window(end + drift), radius * placement.z, 0.7 * sin(PI * progress));
}
#endif
