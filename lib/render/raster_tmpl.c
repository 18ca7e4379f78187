/* Draws one band: first which triangle is nearest at each sample, then the colours. */
#include "base/vec.h"
#include "raster.h"

#include <string.h>

enum { PIXELS = LANES / SAMPLES, WIDE = 8 };

typedef float quad __attribute__((vector_size(16), aligned(4)));

/* A rotated grid, from the pixel's centre. */
static const float SAMPLE_X[SAMPLES] = {-0.125f, 0.375f, -0.375f, 0.125f};
static const float SAMPLE_Y[SAMPLES] = {-0.375f, -0.125f, 0.125f, 0.375f};

/* Triangles overlap by this share of their size, so that rounding opens no cracks. */
#define SEAM 2e-5f
/* Samples whose nearness is within this ratio are shaded as one surface. */
#define SAME_SURFACE 0.988f

/* Narrows [*left, *right] to where a weight of at_zero + per_x * x is positive. */
INLINE void clip_span(float at_zero, float per_x, float *left, float *right)
{
    float edge = -at_zero / per_x;
    *left = per_x > 0 && edge > *left ? edge : *left;
    *right = per_x < 0 && edge < *right ? edge : *right;
}

/* The pixels of a row that a wide triangle may touch. */
INLINE void find_span(const screen_triangle *t, int row, int *first, int *last)
{
    float left = (float)t->left - t->x, right = (float)t->right - t->x, y = (float)row - t->y;
    float per_x[] = {t->weight_per_x[0], t->weight_per_x[1],
                     -t->weight_per_x[0] - t->weight_per_x[1]};
    float per_y[] = {t->weight_per_y[0], t->weight_per_y[1],
                     -t->weight_per_y[0] - t->weight_per_y[1]};
    UNROLL
    for (int i = 0; i < 3; i++) {
        float slack = 0.4f * (fabsf(per_x[i]) + fabsf(per_y[i])) + (i == 2 ? 1.0f : 0.0f);
        clip_span(per_y[i] * y + slack, per_x[i], &left, &right);
    }
    *first = (int)GR_CLAMP(left + t->x, (float)t->left, (float)t->right);
    *last = (int)GR_CLAMP(right + t->x + 0.5f, (float)t->left, (float)t->right);
}

INLINE void cover(const raster_band *band, uint32_t owner, vf lane_x, vf lane_y)
{
    const screen_triangle t = band->triangles[owner];
    int top = GR_MAX(t.top, band->top), bottom = GR_MIN(t.bottom, band->top + band->rows - 1);
    float rise1 = t.nearness[1] - t.nearness[0], rise2 = t.nearness[2] - t.nearness[0];
    vf owners = (vf)((vu){0} + owner);
    for (int row = top; row <= bottom; row++) {
        int first = t.left, last = t.right;
        if (last - first > WIDE)
            find_span(&t, row, &first, &last);
        first &= -PIXELS; /* so that a load meets the whole of an earlier store */
        vf x = lane_x + ((float)first - t.x), y = lane_y + ((float)row - t.y);
        vf row1 = y * t.weight_per_y[0], row2 = y * t.weight_per_y[1];
        size_t at = (size_t)(row - band->top) * (size_t)band->stride + (size_t)first * SAMPLES;
        float *nearness = band->nearness + at, *owner_bits = (float *)band->owners + at;
        for (int i = 0; i <= (last - first) * SAMPLES; i += LANES, x += PIXELS) {
            vf weight1 = x * t.weight_per_x[0] + row1, weight2 = x * t.weight_per_x[1] + row2;
            vf mine = weight1 * rise1 + weight2 * rise2 + t.nearness[0],
               held = vf_load(nearness + i);
            vi wins = (weight1 > -SEAM) & (weight2 > -SEAM) & (weight1 + weight2 < 1 + SEAM) &
                      (mine > held);
            vf_store(nearness + i, vf_select(wins, mine, held));
            vf_store(owner_bits + i, vf_select(wins, owners, vf_load(owner_bits + i)));
        }
    }
}

/* Fragments that wait for the shader. Each adds share / 256 of its colour to a pixel. */
typedef struct {
    gr_varyings fragments[GR_SHADER_BATCH];
    uint32_t *pixels[GR_SHADER_BATCH], shares[GR_SHADER_BATCH];
    int count;
} fragment_queue;

static void flush(fragment_queue *queue, const raster_band *band)
{
    uint32_t colors[GR_SHADER_BATCH];
    band->shader(band->context, queue->fragments, colors);
    for (int i = 0; i < GR_SHADER_BATCH; i++)
        colors[i] = ((colors[i] & 0xff00ff) * queue->shares[i] >> 8 & 0xff00ff) |
                    ((colors[i] & 0xff00) * queue->shares[i] >> 8 & 0xff00);
    for (int i = 0; i < queue->count; i++)
        *queue->pixels[i] += colors[i];
    queue->count = 0;
}

/* Interpolates at one sample, which unlike the pixel's centre is sure to be inside the triangle. */
INLINE void enqueue(fragment_queue *queue, const raster_band *band, const screen_triangle *t,
                    float x, float y, float nearness, uint32_t *pixel, uint32_t share)
{
    float dx = x - t->x, dy = y - t->y, z = 1 / nearness;
    float weight1 = (dx * t->weight_per_x[0] + dy * t->weight_per_y[0]) * t->nearness[1] * z;
    float weight2 = (dx * t->weight_per_x[1] + dy * t->weight_per_y[1]) * t->nearness[2] * z;
    float weight0 = 1 - weight1 - weight2;
    const uint32_t *corners = band->mesh->triangles[t->index].corners;
    const quad *a = (const quad *)&band->varyings[corners[0]],
               *b = (const quad *)&band->varyings[corners[1]],
               *c = (const quad *)&band->varyings[corners[2]];
    quad *out = (quad *)&queue->fragments[queue->count];
    UNROLL
    for (int i = 0; i < GR_VARYINGS / 4; i++)
        out[i] = a[i] * weight0 + b[i] * weight1 + c[i] * weight2;
    queue->pixels[queue->count] = pixel;
    queue->shares[queue->count] = share;
    if (++queue->count == GR_SHADER_BATCH)
        flush(queue, band);
}

/* The samples of one pixel that see the same surface. */
typedef struct {
    int count, sample;
    float nearness_sum;
} sample_group;

INLINE void resolve_edge(fragment_queue *queue, const raster_band *band, int column, int row,
                         size_t sample_at, float nearest)
{
    const float *nearness = band->nearness + sample_at;
    sample_group groups[2] = {{0}};
    for (int i = 0; i < SAMPLES; i++)
        if (nearness[i] > 0) {
            sample_group *group = &groups[nearness[i] < nearest * SAME_SURFACE];
            *group = (sample_group){group->count + 1, i, group->nearness_sum + nearness[i]};
        }
    size_t at = (size_t)row * (size_t)band->frame->color.width + (size_t)column;
    uint32_t *pixel = (uint32_t *)band->frame->color.pixels + at;
    int covered = groups[0].count + groups[1].count, larger = groups[1].count > groups[0].count;
    *pixel = (uint32_t)GR_MIN(covered * 256 / SAMPLES, 255) << 24;
    for (int i = 0; i < 2 && groups[i].count; i++) {
        int sample = groups[i].sample;
        const screen_triangle *t = &band->triangles[band->owners[sample_at + (size_t)sample]];
        if (i == larger) {
            band->frame->depth.values[at] = (float)groups[i].count / groups[i].nearness_sum;
            band->frame->triangles[at] = t->index;
        }
        enqueue(queue, band, t, (float)column + SAMPLE_X[sample], (float)row + SAMPLE_Y[sample],
                nearness[sample], pixel, (uint32_t)(groups[i].count * 256 / covered));
    }
}

INLINE void resolve_row(fragment_queue *queue, const raster_band *band, int row, int left,
                        int right)
{
    gr_frame *frame = band->frame;
    size_t row_at = (size_t)(row - band->top) * (size_t)band->stride;
    for (int column = left; column <= right; column++) {
        size_t sample_at = row_at + (size_t)column * SAMPLES;
        const float *n = band->nearness + sample_at;
        float nearest = GR_MAX(GR_MAX(n[0], n[1]), GR_MAX(n[2], n[3]));
        if (nearest == 0)
            continue;
        if (GR_MIN(GR_MIN(n[0], n[1]), GR_MIN(n[2], n[3])) < nearest * SAME_SURFACE) {
            resolve_edge(queue, band, column, row, sample_at, nearest);
            continue;
        }
        size_t at = (size_t)row * (size_t)frame->color.width + (size_t)column;
        uint32_t *pixel = (uint32_t *)frame->color.pixels + at;
        const screen_triangle *t = &band->triangles[band->owners[sample_at]];
        *pixel = 0xff000000;
        frame->depth.values[at] = SAMPLES / (n[0] + n[1] + n[2] + n[3]);
        frame->triangles[at] = t->index;
        enqueue(queue, band, t, (float)column + SAMPLE_X[0], (float)row + SAMPLE_Y[0], n[0], pixel,
                256);
    }
    memset(band->nearness + row_at + (size_t)left * SAMPLES, 0,
           (size_t)(right - left + PIXELS) * SAMPLES * sizeof(float));
}

void ISA(gr_raster_band)(const raster_band *band)
{
    gr_frame *frame = band->frame;
    size_t width = (size_t)frame->color.width, pixels = width * (size_t)band->rows;
    memset(gr_image_at(&frame->color, 0, band->top), 0, pixels * 4);
    memset(frame->depth.values + width * (size_t)band->top, 0, pixels * sizeof(float));
    if (!band->member_count)
        return;
    vf lane_x = {0}, lane_y = {0};
    for (int pixel = 0; pixel < PIXELS; pixel++)
        for (int i = 0; i < SAMPLES; i++) {
            lane_x[pixel * SAMPLES + i] = (float)pixel + SAMPLE_X[i];
            lane_y[pixel * SAMPLES + i] = SAMPLE_Y[i];
        }
    int left = frame->color.width, right = 0;
    for (size_t i = 0; i < band->member_count; i++) {
        cover(band, band->members[i], lane_x, lane_y);
        left = GR_MIN(left, band->triangles[band->members[i]].left);
        right = GR_MAX(right, band->triangles[band->members[i]].right);
    }
    fragment_queue queue = {0};
    for (int row = band->top; row < band->top + band->rows; row++)
        resolve_row(&queue, band, row, left, right);
    flush(&queue, band);
}
