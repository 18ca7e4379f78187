/* The tiles that give texture to skin and clutter. */
#include "blend.h"
#include "look.h"

/* Value noise from -1 to 1 that repeats with the tile, in cells of 2^shift pixels. */
static float smooth_noise(const pattern_set *patterns, int x, int y, int x_shift, int y_shift)
{
    int columns = TILE >> x_shift, rows = TILE >> y_shift, column = x >> x_shift,
        row = y >> y_shift;
    const int8_t *above = patterns->noise + (size_t)row * TILE + (size_t)(x_shift * 999);
    const int8_t *below =
        patterns->noise + (size_t)((row + 1) & (rows - 1)) * TILE + (size_t)(x_shift * 999);
    int next = (column + 1) & (columns - 1);
    float across = (float)(x - (column << x_shift)) / (float)(1 << x_shift);
    float down = (float)(y - (row << y_shift)) / (float)(1 << y_shift);
    return mix(mix(above[column], above[next], across), mix(below[column], below[next], across),
               down) /
           64;
}

static void make_texel(pattern_set *patterns, int x, int y)
{
    float fine = smooth_noise(patterns, x, y, 1, 1), small = smooth_noise(patterns, x, y, 2, 2);
    float medium = smooth_noise(patterns, x, y, 4, 4), large = smooth_noise(patterns, x, y, 6, 6);
    const float values[PATTERNS] = {
        [CLOUD] = 0.8f * large + 0.4f * medium + 0.15f * small,
        [GRAIN] = 0.75f * fine + 0.45f * small,
        [STREAKS] = 0.8f * smooth_noise(patterns, x, y, 6, 2) + 0.2f * fine,
        [STRIPES] = (x & 15) < 5 ? -0.9f : 0.4f,
        [TILES] =
            (x & 31) < 3 || (y & 31) < 3 ? -0.9f : smooth_noise(patterns, x & ~31, y & ~31, 5, 5),
        [WOOD] = 0.6f * smooth_noise(patterns, x, y, 1, 6) +
                 0.4f * sinf(GR_PI / 8 * (float)x + 5 * large) + 0.3f * large,
        [BLOTS] = 1.4f * ramp(0, 0.15f, medium + 0.5f * small) - 0.7f,
    };
    for (int i = 0; i < PATTERNS; i++)
        for (int at = x; at < TILE_STRIDE; at += TILE)
            patterns->tiles[i][y][at] = (uint8_t)(128 + 127 * GR_CLAMP(values[i], -1.0f, 1.0f));
}

void gr_patterns_make(pattern_set *patterns)
{
    gr_rng rng = gr_rng_make(0, 0);
    for (size_t i = 0; i < sizeof patterns->noise; i++) {
        /* The sum of four uniform numbers is near enough to normal. */
        uint64_t bits = gr_rng_next(&rng);
        int sum = (int)((bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24 & 255));
        patterns->noise[i] = (int8_t)((sum - 510) * 2 / 9);
    }
    for (int y = 0; y < TILE; y++)
        for (int x = 0; x < TILE; x++)
            make_texel(patterns, x, y);
}
