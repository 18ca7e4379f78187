/* Flow as colours, round the wheel of Baker et al. (2011). */
#include <grabar/flow.h>

/* Red, yellow, green, cyan, blue, magenta and red again, and where each lies on the wheel. */
static const float HUES[][3] = {{1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 1, 1},
                                {0, 0, 1}, {1, 0, 1}, {1, 0, 0}};
static const float PLACES[] = {0, 15, 21, 25, 36, 49, 55};

static void colour(uint8_t rgb[3], gr_vec2 vector, float full)
{
    vector = (gr_vec2){vector.x / full, vector.y / full};
    float length = hypotf(vector.x, vector.y);
    float place = (atan2f(-vector.y, -vector.x) / GR_PI + 1) / 2 * PLACES[GR_COUNT(PLACES) - 1];
    size_t next = 1;
    while (next + 1 < GR_COUNT(PLACES) && PLACES[next] < place)
        next++;
    float share = (place - PLACES[next - 1]) / (PLACES[next] - PLACES[next - 1]);
    for (int c = 0; c < 3; c++) {
        float hue = HUES[next - 1][c] + share * (HUES[next][c] - HUES[next - 1][c]);
        float value = length <= 1 ? 1 - length * (1 - hue) : hue * (0.5f + 0.5f / length);
        rgb[c] = (uint8_t)(255 * GR_CLAMP(value, 0.0f, 1.0f) + 0.5f);
    }
}

void gr_flow_draw(gr_image *out, const gr_flow *flow, float full)
{
    for (size_t i = 0; i < gr_image_area(out); i++) {
        uint8_t *rgb = out->pixels + 3 * i;
        if (gr_flow_is_known(flow->vectors[i]))
            colour(rgb, flow->vectors[i], full);
        else
            rgb[0] = rgb[1] = rgb[2] = 0;
    }
}

float gr_flow_usual_length(const gr_flow *flow)
{
    enum { PER_OCTAVE = 8, BINS = 16 * PER_OCTAVE };
    size_t counts[BINS] = {0}, known = 0, area = (size_t)flow->width * (size_t)flow->height;
    for (size_t i = 0; i < area; i++) {
        if (!gr_flow_is_known(flow->vectors[i]))
            continue;
        float length = hypotf(flow->vectors[i].x, flow->vectors[i].y);
        counts[GR_MIN((int)(PER_OCTAVE * log2f(1 + length)), BINS - 1)]++;
        known++;
    }
    int bin = 0;
    for (size_t within = counts[0]; 20 * within < 19 * known;)
        within += counts[++bin];
    return exp2f((float)(bin + 1) / PER_OCTAVE) - 1;
}
