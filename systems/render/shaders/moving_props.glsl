// Draws the props that move: waves, swaying plants and flames. It follows picture.glsl.
#ifdef VERTEX
uniform float world_pixel;  // The length of a world pixel, in the units of `area`.
in vec3 motion;             // Whether the prop is a wave, sways, or flickers.
in float phase;
in float foot;              // The y of the point on which the prop stands. Only the part above it stretches.

const float WAVE_TRAVEL = 34.0;

void main() {
    float wave_progress = fract(time / 3.4 + phase);
    float sway = motion.y * sin(time * 2.1 + phase);
    float flicker = motion.z * (0.1 * sin(time * 13.0 + phase) + 0.07 * sin(time * 21.7 + 2.0 * phase));
    float x = (area.x + area.z) / 2.0 + (motion.x * (wave_progress - 0.5) * WAVE_TRAVEL + sway * 3.0) * world_pixel;
    float half_width = (area.z - area.x) / 2.0 * (1.0 - flicker * 0.4 - sway * 0.08);
    float top = foot + (area.w - foot) * (1.0 + flicker + sway * 0.16);
    float alpha = mix(1.0, min(1.0, 1.6 * sin(PI * wave_progress)), motion.x);
    place_corner(mix(vec2(x - half_width, area.y), vec2(x + half_width, top), corner), alpha);
}
#endif
