// Draws the particles of bursts, which fly out, slow down, rise, shrink and fade. It follows picture.glsl.
// `area` is a particle of size 1 at the middle of its burst. Lengths are in world pixels.
#ifdef VERTEX
uniform float now;
in vec2 flight;    // How far the particle flies.
in float rise;     // How far it rises besides.
in float speed;    // A faster particle shrinks more.
in vec2 lifetime;  // The times at which it appears and at which it has faded.

void main() {
    float progress = (now - lifetime.x) / (lifetime.y - lifetime.x);
    float left = 1.0 - progress;
    vec2 center = (area.xy + area.zw) / 2.0 + flight * (1.0 - left * left * left) + vec2(0.0, rise * progress);
    float size = progress < 0.0 || progress > 1.0 ? 0.0 : 1.4 - speed * progress;
    place_corner(center + (corner - 0.5) * (area.zw - area.xy) * size, min(1.0, 2.2 * left));
}
#endif
