// Draws the arrowheads that drift along a trail. It follows capsule.glsl.
//
// In one cycle, every arrowhead drifts to where the next one began. An instance is one of the two strokes of one
// arrowhead, for the part of the cycle that the arrowhead spends on one step of the trail.
#ifdef VERTEX
in vec2 start;    // The step runs from `start` to `end`.
in vec2 end;
in vec2 phases;   // The arrowhead passes `start` and `end` at these two points of the cycle.
in vec2 barb;     // The stroke's far end, in window pixels from the tip of an arrowhead that points right.
in float radius;  // In the window's pixels.

const float CYCLES_PER_SECOND = 0.9;

void main() {
    float progress = (fract(time * CYCLES_PER_SECOND) - phases.x) / (phases.y - phases.x);
    vec2 ahead = normalize(end - start);
    vec2 tip = to_window(mix(start, end, progress));
    place_segment(tip, tip + mat2(ahead, -ahead.y, ahead.x) * barb, radius, 1.0);
    if (progress < 0.0 || progress >= 1.0) gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
}
#endif
