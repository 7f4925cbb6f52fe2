#version 330
// Positions are physical pixels from the window's bottom left. Colours leave with alpha multiplied in.
uniform vec2 window;

vec4 to_clip(vec2 pixel) { return vec4(pixel / window * 2.0 - 1.0, 0.0, 1.0); }

// Light runs from 0 (remembered) to 1 (in view). Memory loses the colours, and the dark keeps them.
uniform vec3 daylight;
uniform vec3 memory;
vec3 lit(vec3 color, float light) {
    vec3 faded = mix(color, vec3(dot(color, vec3(0.3, 0.59, 0.11))), 0.55) * memory;
    return mix(faded, color * daylight, light);
}

uniform vec2 half_hex;
uniform bool flat_top;

// How far outside the hex a point lies, and which way that edge faces.
float hex_distance(vec2 point, out vec2 facing) {
    vec2 p = flat_top ? point.yx : point;
    vec2 size = flat_top ? half_hex.yx : half_hex;
    vec2 slant = normalize(vec2(size.y * 0.5, size.x));
    float side = abs(p.x) - size.x, slope = dot(abs(p) - vec2(0.0, size.y), slant);
    facing = (side > slope ? vec2(1.0, 0.0) : slant) * sign(p);
    facing = flat_top ? facing.yx : facing;
    return max(side, slope);
}
