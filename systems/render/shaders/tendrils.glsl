// Draws the pieces of a tendril, which sways, and along which pulses run to its tip. It follows capsule.glsl.
// Lengths are in world pixels.
#ifdef VERTEX
in vec2 start;
in vec2 end;
in vec3 start_sway;  // xy is the unit vector along which `start` sways, and z is its distance from the tendril's root.
in vec3 end_sway;
in float radius;     // The tendril's radius at `end`.
in vec2 thorn;       // The direction in which a thorn would stick out of `end`.
// In multiples of `radius`, x is this piece's radius, y is what a pulse adds to that, and z is its length as a thorn.
// w is an outline in the window's pixels.
in vec4 style;

const float SWAY = 17.0;
const float SWAY_LENGTH = 300.0;
const float PULSE_LENGTH = 420.0;

vec2 swayed(vec2 point, vec3 sway) { return point + sway.xy * SWAY * sin(sway.z * 2.0 * PI / SWAY_LENGTH - 2.2 * time); }

void main() {
    float wave = max(0.0, sin(end_sway.z * 2.0 * PI / PULSE_LENGTH - 4.0 * time));
    float pulse = wave * wave * wave * wave;
    float swollen = radius * (1.0 + 0.3 * pulse);
    vec2 from = to_window(swayed(start, start_sway));
    vec2 to = to_window(swayed(end, end_sway) + thorn * style.z * swollen);
    place_segment(from, to, (style.x + style.y * pulse) * swollen * placement.z + style.w, 1.0);
}
#endif
