#version 330
// This file is put in front of each of the other shader files. Each of those holds a vertex shader, under
// `#ifdef VERTEX`, and a fragment shader. They draw one rectangle for each instance, and the attribute `corner`
// runs from (0, 0) to (1, 1) across that rectangle.
//
// Positions are in physical pixels from the window's bottom left. The output colours have premultiplied alpha.

uniform vec2 window;    // The window's size.
uniform vec3 daylight;  // Tiles in view are multiplied by this colour.
uniform vec3 fog_tint;  // Tiles under fog are multiplied by this colour.
uniform vec2 half_hex;  // Half the width and half the height of a hex.
uniform bool flat_top;  // True for flat-topped hexes, false for pointy-topped ones.
uniform bool upside_down;  // True while the framebuffer holds its top row first.
// A batch's points are multiplied by z, and then moved by x and y, to give the window's pixels. w is the seconds of
// `Clock.ambient_time`, for the shaders that animate.
uniform vec4 placement;
#define time placement.w

const float PI = 3.14159265;

vec2 to_window(vec2 point) { return point * placement.z + placement.xy; }

// Converts a pixel of the window to one of the framebuffer, or back.
vec2 flipped(vec2 pixel) { return upside_down ? vec2(pixel.x, window.y - pixel.y) : pixel; }

vec4 to_clip_space(vec2 pixel) { return vec4(flipped(pixel) / window * 2.0 - 1.0, 0.0, 1.0); }

// Applies daylight and fog to a colour. `light` is 1 for a tile in view, and 0 for a remembered tile, which is greyer.
vec3 apply_light(vec3 color, float light) {
    vec3 grey = vec3(dot(color, vec3(0.3, 0.59, 0.11)));
    vec3 remembered = mix(color, grey, 0.55) * fog_tint;
    return mix(remembered, color * daylight, light);
}

// Returns how far a point lies outside the hex that is centred on (0, 0). The distance is negative inside the hex.
// `normal` receives the outward direction of the nearest edge.
float hex_distance(vec2 point, out vec2 normal) {
    // A flat-topped hex is a pointy-topped one with x and y swapped.
    vec2 p = flat_top ? point.yx : point;
    vec2 size = flat_top ? half_hex.yx : half_hex;
    vec2 slanted_normal = normalize(vec2(size.y * 0.5, size.x));
    float past_vertical_edge = abs(p.x) - size.x;
    float past_slanted_edge = dot(abs(p) - vec2(0.0, size.y), slanted_normal);
    normal = (past_vertical_edge > past_slanted_edge ? vec2(1.0, 0.0) : slanted_normal) * sign(p);
    normal = flat_top ? normal.yx : normal;
    return max(past_vertical_edge, past_slanted_edge);
}
