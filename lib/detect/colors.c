/* Each label gets the bright colour that is least like those before it, by distance in Oklab. */
#include "log.h"

enum { LEVELS = 9, CANDIDATES = LEVELS * LEVELS * LEVELS, DISTINCT = 64 };

/* Darker and greyer colours are lost on a photo, and paler ones on a white page. */
#define DARKEST 0.58f
#define PALEST 0.92f
#define LEAST_CHROMA 0.11f

static gr_color candidate(int index)
{
    const int steps[] = {index / (LEVELS * LEVELS), index / LEVELS % LEVELS, index % LEVELS};
    uint8_t rgb[3];
    for (int i = 0; i < 3; i++)
        rgb[i] = (uint8_t)(steps[i] * 255 / (LEVELS - 1));
    return (gr_color){rgb[0], rgb[1], rgb[2], 255};
}

static void to_oklab(float lab[3], gr_color color)
{
    float r = powf(color.r / 255.0f, 2.2f), g = powf(color.g / 255.0f, 2.2f),
          b = powf(color.b / 255.0f, 2.2f);
    float l = cbrtf(0.4122f * r + 0.5363f * g + 0.0514f * b);
    float m = cbrtf(0.2119f * r + 0.6807f * g + 0.1074f * b);
    float s = cbrtf(0.0883f * r + 0.2817f * g + 0.6300f * b);
    lab[0] = 0.2105f * l + 0.7936f * m - 0.0041f * s;
    lab[1] = 1.9780f * l - 2.4286f * m + 0.4506f * s;
    lab[2] = 0.0259f * l + 0.7828f * m - 0.8087f * s;
}

void gr_label_colors(gr_box_label *labels, int count)
{
    float lab[CANDIDATES][3], room[CANDIDATES];
    for (int c = 0; c < CANDIDATES; c++) {
        to_oklab(lab[c], candidate(c));
        bool bright = lab[c][0] >= DARKEST && lab[c][0] <= PALEST &&
                      hypotf(lab[c][1], lab[c][2]) >= LEAST_CHROMA;
        room[c] = bright ? INFINITY : 0;
    }
    int chosen = (LEVELS - 1) * (LEVELS * LEVELS + 1); /* magenta */
    for (int i = 0; i < count; i++) {
        labels[i].color = i < DISTINCT ? candidate(chosen) : labels[i - DISTINCT].color;
        const float *last = lab[chosen];
        chosen = 0;
        for (int c = 0; i < DISTINCT && c < CANDIDATES; c++) {
            room[c] = fminf(room[c], hypotf(lab[c][0] - last[0],
                                            hypotf(lab[c][1] - last[1], lab[c][2] - last[2])));
            chosen = room[c] > room[chosen] ? c : chosen;
        }
    }
}
