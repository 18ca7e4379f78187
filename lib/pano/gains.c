/* Gain compensation, for each channel. An overlap gives the median ratio of its two frames, which
 * a moving thing does not sway, and the logarithms of the gains are fitted to all of them. */
#include "sketch.h"

#include "system.h"

#include <stdlib.h>

enum {
    STEP = 3, /* cells between samples */
    FEWEST_SAMPLES = 12,
    DARKEST = 8, /* clipped values have no ratio */
    BRIGHTEST = 247,
    BINS_PER_UNIT = 256,
    BINS = 7 * BINS_PER_UNIT, /* log(BRIGHTEST / DARKEST) each way */
};

/* Pulls each gain towards 1, so that a long chain does not end in white or black. */
#define RESTRAINT 0.02
#define MOST_CHANGE 3.0

typedef struct {
    double ratio[3], weight[3];
} overlap;

typedef struct {
    gr_node_pair *pairs;
    overlap *overlaps;
    size_t count, pair_capacity, overlap_capacity;
    int logarithm[256];
} survey;

static bool compare(overlap *out, const survey *s, const gr_sketch *sketch, const gr_swatch *a,
                    const gr_swatch *b)
{
    if (!gr_place_meets(a->rect, b->rect, sketch->width) &&
        !gr_place_meets(b->rect, a->rect, sketch->width))
        return false;
    int histogram[3][BINS] = {0}, samples[3] = {0};
    for (int y = 0; y < a->rect.height; y += STEP)
        for (int x = 0; x < a->rect.width; x += STEP) {
            const uint8_t *in_a = a->cells[y * a->rect.width + x];
            const uint8_t *in_b =
                in_a[3] ? gr_swatch_at(sketch, b, (a->rect.x + x) % sketch->width, a->rect.y + y)
                        : NULL;
            for (int c = 0; in_b && in_b[3] && c < 3; c++)
                if (GR_MIN(in_a[c], in_b[c]) >= DARKEST && GR_MAX(in_a[c], in_b[c]) <= BRIGHTEST) {
                    histogram[c][BINS / 2 + s->logarithm[in_b[c]] - s->logarithm[in_a[c]]]++;
                    samples[c]++;
                }
        }
    for (int c = 0; c < 3; c++) {
        int bin = 0;
        for (int below = 0; 2 * (below += histogram[c][bin]) < samples[c];)
            bin++;
        out->ratio[c] = (bin - BINS / 2.0) / BINS_PER_UNIT;
        out->weight[c] = samples[c] < FEWEST_SAMPLES ? 0 : samples[c];
    }
    return out->weight[0] + out->weight[1] + out->weight[2] > 0;
}

static int find_overlaps(survey *s, const gr_sketch *sketch, gr_error *err)
{
    for (int i = 1; i < 256; i++)
        s->logarithm[i] = (int)lround(log(i) * BINS_PER_UNIT);
    /* Among many frames, near neighbours and a sample of the others say enough. */
    int stride = GR_DIV_UP(sketch->count, 32);
    overlap found;
    for (int a = 0; a < sketch->count; a++)
        for (int b = 0; b < a; b++) {
            if ((a - b > 3 && (a + b) % stride) ||
                !compare(&found, s, sketch, &sketch->swatches[a], &sketch->swatches[b]))
                continue;
            if (gr_reserve(&s->pairs, &s->pair_capacity, s->count + 1, sizeof *s->pairs, err) < 0 ||
                gr_reserve(&s->overlaps, &s->overlap_capacity, s->count + 1, sizeof found, err) < 0)
                return -1;
            s->pairs[s->count] = (gr_node_pair){a, b};
            s->overlaps[s->count++] = found;
        }
    return 0;
}

static void fit(gr_sketch *sketch, gr_system *system, const survey *s, int c)
{
    gr_system_clear(system);
    for (size_t i = 0; i < s->count; i++)
        for (int side = 0; side < 2; side++) {
            int own = side ? s->pairs[i].b : s->pairs[i].a,
                other = side ? s->pairs[i].a : s->pairs[i].b;
            double weight = s->overlaps[i].weight[c], ratio = s->overlaps[i].ratio[c];
            gr_system_add(system, own, 0, own, 0, weight * (1 + RESTRAINT));
            gr_system_add(system, own, 0, other, 0, -weight);
            gr_system_add_right(system, own, 0, weight * (side ? -ratio : ratio));
        }
    if (gr_system_solve(system, 1e-9))
        for (int i = 0; i < sketch->count; i++)
            sketch->prints[i].gain[c] =
                (float)exp(GR_CLAMP(*gr_system_answer(system, i), -MOST_CHANGE, MOST_CHANGE));
}

static void apply_gains(gr_swatch *swatch, const float gain[3])
{
    uint8_t tables[3][256];
    for (int c = 0; c < 3; c++)
        for (int v = 0; v < 256; v++) {
            double bend = pow(1 + gr_gain_shoulder(gain[c]) * pow(v / 255.0, 8), 1.0 / 8);
            tables[c][v] = (uint8_t)fmin(v * gain[c] / bend + 0.5, 255);
        }
    for (int i = 0; i < swatch->rect.width * swatch->rect.height; i++)
        for (int c = 0; c < 3; c++)
            swatch->cells[i][c] = tables[c][swatch->cells[i][c]];
}

int gr_sketch_equalise(gr_sketch *sketch, gr_error *err)
{
    survey s = {0};
    gr_system system = {0};
    int rc = find_overlaps(&s, sketch, err);
    rc = rc < 0 ? -1 : gr_system_new(&system, sketch->count, 1, s.pairs, (int)s.count, err);
    for (int c = 0; rc == 0 && c < 3; c++)
        fit(sketch, &system, &s, c);
    for (int i = 0; i < sketch->count; i++)
        apply_gains(&sketch->swatches[i], sketch->prints[i].gain);
    gr_system_free(&system);
    free(s.pairs);
    free(s.overlaps);
    return rc;
}
