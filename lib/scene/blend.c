/* The three blends.
 *
 * The opacity that reaches a visibility is noisy, and is averaged over a wide window. That would
 * smear it across an occluder's edge, so the window keeps a sum for each level of visibility, and a
 * pixel draws only on those whose target is like its own: a bilateral grid. The mean is harmonic,
 * which meets the target on average; a plain one is ruled by the places where nothing shows. */
#include <grabar/outdoor.h>
#include <grabar/visibility.h>

#include "cell_grid.h"
#include "region.h"

#include <stdlib.h>

enum { LEVELS = 12 }; /* of visibility: 0, 1, 2 and so on */
enum { FRONT_LIGHT, FRONT_AREA, BACK_LIGHT, BACK_AREA, LIGHT_SUMS };

_Static_assert((int)BAND_ROWS % (int)CELL == 0, "two threads must not add to one cell");

#define UNSEEN 0.05f        /* a visibility that is not worth solving for */
#define USUALLY_OPAQUE 3.5f /* the least that an opaque object usually has */
#define NEARLY_CLEAR 0.02f
#define LAST_STRETCH 0.4f    /* of the way to the opaque visibility, where the opacity is raised */
#define BISTABLE_LEVEL 1.5f  /* the visibility that the bistable blend has as it is */
#define CLEAR_POLARITY 16.0f /* a difference of grey levels */

typedef struct {
    gr_image frame, object, foreground, opaque; /* the box round the object */
    gr_map target, opacity;                     /* at half its size */
    cell_grid cells;
    float opaque_from;
    float behind_shares[256], visibilities[256];
} blender;

static void set_tables(blender *b)
{
    /* Eq. 4, shifted so that a sure occluder leaves no ghost. */
    const float least = expf(-GR_PI);
    for (int i = 0; i < 256; i++) {
        float square = (float)(i * i) / (255 * 255);
        b->behind_shares[i] = fmaxf((expf(-GR_PI * square) - least) / (1 - least), 0);
        b->visibilities[i] = GR_MOST_VISIBLE * square;
    }
}

/* Eq. 3. */
static inline float wanted_visibility(const blender *b, int x, int y)
{
    const uint8_t *belief = gr_image_at(&b->foreground, x, y);
    float front = b->visibilities[belief[1]];
    return front + b->behind_shares[belief[0]] * (b->visibilities[belief[2]] - front);
}

static inline float unit_range(float x)
{
    return GR_CLAMP(x, 0.0f, 1.0f);
}

/* `share` is of 255. */
static inline void mix_into(uint8_t *rgb, const uint8_t *other, int share)
{
    for (int c = 0; c < 3; c++)
        rgb[c] = (uint8_t)((unsigned)(other[c] * share + rgb[c] * (255 - share) + 127) / 255);
}

/* Eq. 6. */
static void blend_alpha(void *context, int y, int thread)
{
    (void)thread;
    const blender *b = context;
    for (int x = 0; x < b->frame.width; x++) {
        const uint8_t *object = gr_image_at(&b->object, x, y);
        if (object[3])
            mix_into(gr_image_at(&b->frame, x, y), object,
                     (object[3] * (255 - *gr_image_at(&b->foreground, x, y)) + 127) / 255);
    }
}

static void set_targets(void *context, int y, int thread)
{
    (void)thread;
    const blender *b = context;
    const uint8_t *object = gr_image_at(&b->object, 0, y);
    uint8_t *opaque = gr_image_at(&b->opaque, 0, y);
    int width = b->frame.width;
    memcpy(opaque, gr_image_at(&b->frame, 0, y), 3 * (size_t)width);
    for (int x = 0; x < width; x++)
        if (object[4 * x + 3])
            mix_into(opaque + 3 * x, object + 4 * x, object[4 * x + 3]);
    float *target = b->target.values + (size_t)(y / 2) * (size_t)b->target.width;
    for (int x = 0; y % 2 == 0 && x < width; x += 2) {
        float wanted = object[4 * x + 3] ? wanted_visibility(b, x, y) : 0;
        target[x / 2] = wanted < UNSEEN || wanted >= b->opaque_from ? 0 : wanted;
    }
}

/* What is averaged is the opacity's ratio to this, so that it still falls to 0 with the target. */
static inline float rough_opacity(float visibility)
{
    return GR_MIN(visibility * (1 / USUALLY_OPAQUE), 1.0f);
}

static inline int level_below(float visibility, float *share_above)
{
    int level = GR_MIN((int)visibility, LEVELS - 2);
    *share_above = GR_MIN(visibility - (float)level, 1.0f);
    return level;
}

static void sum_opacities(void *context, int y, int thread)
{
    (void)thread;
    const blender *b = context;
    size_t first = (size_t)(y / 2) * (size_t)b->target.width;
    for (int x = 0; y % 2 == 0 && x < b->target.width; x++) {
        float target = b->target.values[first + (size_t)x], above;
        if (target == 0)
            continue;
        float *sums = cell_at(&b->cells, 2 * x, y) + level_below(target, &above);
        float ease = rough_opacity(target) / b->opacity.values[first + (size_t)x];
        sums[0] += 1 - above;
        sums[1] += above;
        sums[LEVELS] += (1 - above) * ease;
        sums[LEVELS + 1] += above * ease;
    }
}

static inline float opacity_for(const blender *b, float target, int x, int y)
{
    if (target < UNSEEN || target >= b->opaque_from)
        return target < UNSEEN ? 0 : 1;
    float above;
    int level = level_below(target, &above);
    float opacity = rough_opacity(target) * ((1 - above) * cell_value(&b->cells, x, y, level) +
                                             above * cell_value(&b->cells, x, y, level + 1));
    /* Each end is drawn out, with no step that a frame could flicker across. */
    opacity = unit_range(GR_MIN(opacity, 2 * (opacity - NEARLY_CLEAR)));
    return opacity + (1 - opacity) * unit_range(1 - (1 - target / b->opaque_from) / LAST_STRETCH);
}

static void blend_visibly(void *context, int y, int thread)
{
    (void)thread;
    const blender *b = context;
    for (int x = 0; x < b->frame.width; x++)
        if (gr_image_at(&b->object, x, y)[3])
            mix_into(gr_image_at(&b->frame, x, y), gr_image_at(&b->opaque, x, y),
                     (int)(255 * opacity_for(b, wanted_visibility(b, x, y), x, y) + 0.5f));
}

static int blend_by_visibility(blender *b, gr_pool *pool, gr_error *err)
{
    int width = b->frame.width, height = b->frame.height;
    if (gr_image_new(&b->opaque, width, height, 3, err) < 0 ||
        gr_map_new(&b->target, GR_DIV_UP(width, 2), GR_DIV_UP(height, 2), err) < 0 ||
        gr_map_new(&b->opacity, b->target.width, b->target.height, err) < 0 ||
        gr_cells_new(&b->cells, width, height, 2 * LEVELS, err) < 0)
        return -1;
    gr_run_rows(pool, height, set_targets, b);
    if (gr_visibility_opacity(&b->opacity, &b->frame, &b->opaque, &b->target, pool, err) < 0)
        return -1;
    gr_run_rows(pool, height, sum_opacities, b);
    if (gr_cells_widen(&b->cells, err) < 0)
        return -1;
    for (int cell = 0; cell < b->cells.columns * b->cells.rows; cell++) {
        float *sums = b->cells.sums + (size_t)cell * 2 * LEVELS;
        for (int level = 0; level < LEVELS; level++)
            sums[level] = (sums[level] + 0.01f) / (sums[LEVELS + level] + 0.01f);
    }
    gr_run_rows(pool, height, blend_visibly, b);
    return 0;
}

static void sum_light(void *context, int y, int thread)
{
    (void)thread;
    const blender *b = context;
    for (int x = 0; y % 2 == 0 && x < b->frame.width; x += 2) {
        const uint8_t *rgb = gr_image_at(&b->frame, x, y);
        float grey = 0.299f * (float)rgb[0] + 0.587f * (float)rgb[1] + 0.114f * (float)rgb[2];
        float front = (float)*gr_image_at(&b->foreground, x, y) / 255;
        float *sums = cell_at(&b->cells, x, y);
        sums[FRONT_LIGHT] += front * grey;
        sums[FRONT_AREA] += front;
        sums[BACK_LIGHT] += (1 - front) * grey;
        sums[BACK_AREA] += 1 - front;
    }
}

/* Multiplying keeps dark things in front, and screening light ones. */
static void blend_bistably(void *context, int y, int thread)
{
    (void)thread;
    const blender *b = context;
    for (int x = 0; x < b->frame.width; x++) {
        const uint8_t *object = gr_image_at(&b->object, x, y);
        if (!object[3])
            continue;
        uint8_t *real = gr_image_at(&b->frame, x, y), mixed[3];
        float target = wanted_visibility(b, x, y), screen = cell_value(&b->cells, x, y, 0);
        float opaque =
            unit_range((target - BISTABLE_LEVEL) / GR_MAX(b->opaque_from - BISTABLE_LEVEL, 0.01f));
        for (int c = 0; c < 3; c++) {
            float product = (float)(real[c] * object[c]) / 255;
            float both = product + screen * ((float)(real[c] + object[c]) - 2 * product);
            mixed[c] = (uint8_t)(both + opaque * ((float)object[c] - both) + 0.5f);
        }
        mix_into(real, mixed, (int)((float)object[3] * unit_range(target / BISTABLE_LEVEL) + 0.5f));
    }
}

static int blend_by_polarity(blender *b, gr_pool *pool, gr_error *err)
{
    if (gr_cells_new(&b->cells, b->frame.width, b->frame.height, LIGHT_SUMS, err) < 0)
        return -1;
    gr_run_rows(pool, b->frame.height, sum_light, b);
    if (gr_cells_widen(&b->cells, err) < 0)
        return -1;
    for (int cell = 0; cell < b->cells.columns * b->cells.rows; cell++) {
        /* A side that the window lacks counts as middle grey. */
        float *sums = b->cells.sums + (size_t)cell * LIGHT_SUMS;
        float lead = (sums[FRONT_LIGHT] + 128) / (sums[FRONT_AREA] + 1) -
                     (sums[BACK_LIGHT] + 128) / (sums[BACK_AREA] + 1);
        sums[0] = unit_range(0.5f + lead / (2 * CLEAR_POLARITY));
    }
    gr_run_rows(pool, b->frame.height, blend_bistably, b);
    return 0;
}

static int blend_box(blender *b, gr_blend_method method, gr_pool *pool, gr_error *err)
{
    set_tables(b);
    if (method == GR_BLEND_VISIBILITY)
        return blend_by_visibility(b, pool, err);
    if (method == GR_BLEND_BISTABLE)
        return blend_by_polarity(b, pool, err);
    gr_run_rows(pool, b->frame.height, blend_alpha, b);
    return 0;
}

int gr_blend(gr_image *frame, const gr_image *object, const gr_image *foreground, bool wraps,
             const gr_outdoor_style *style, gr_pool *pool, gr_error *err)
{
    gr_rect box;
    if (gr_image_expect(frame, "image", frame->width, frame->height, 3, err) < 0 ||
        gr_image_expect(object, "object", frame->width, frame->height, 4, err) < 0 ||
        gr_image_expect(foreground, "foreground", frame->width, frame->height, 4, err) < 0 ||
        gr_object_region(&box, object, wraps, GR_VISIBILITY_REACH, err) < 0)
        return -1;
    if (!box.width)
        return 0;
    blender b = {.opaque_from = style->opaque};
    bool blended = gr_region_copy(&b.frame, frame, box, err) == 0 &&
                   gr_region_copy(&b.object, object, box, err) == 0 &&
                   gr_region_copy(&b.foreground, foreground, box, err) == 0 &&
                   blend_box(&b, style->method, pool, err) == 0;
    if (blended)
        gr_region_paste(frame, &b.frame, box);
    gr_image_free(&b.frame);
    gr_image_free(&b.object);
    gr_image_free(&b.foreground);
    gr_image_free(&b.opaque);
    gr_map_free(&b.target);
    gr_map_free(&b.opacity);
    free(b.cells.sums);
    return blended ? 0 : -1;
}
