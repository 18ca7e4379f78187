/* Draws one band: first which triangle is nearest at each sample, then the colours. */
#include "raster.h"
#include "shading.h"

#include <string.h>

enum { PIXELS = LANES / SAMPLES, WIDE = 12, QUEUE = 160 };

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

/* Weights and nearness at a vector of samples, or their change from one vector to another. */
typedef struct {
    vf weight1, weight2, nearness;
} sample_values;

INLINE sample_values step(sample_values from, sample_values change, float times)
{
    return (sample_values){from.weight1 + change.weight1 * times,
                           from.weight2 + change.weight2 * times,
                           from.nearness + change.nearness * times};
}

INLINE sample_values slope(const screen_triangle *t, const float weights[2])
{
    float nearness =
        weights[0] * (t->nearness1 - t->nearness0) + weights[1] * (t->nearness2 - t->nearness0);
    return (sample_values){vf_splat(weights[0]), vf_splat(weights[1]), vf_splat(nearness)};
}

INLINE void test_samples(float *nearness, float *owners, sample_values at, vf owner)
{
    vf held = vf_load(nearness);
    vf inside = vf_min(vf_min(at.weight1, at.weight2), 1 - at.weight1 - at.weight2) + SEAM;
    vi wins = vf_min(inside, at.nearness - held) > 0;
    vf_store(nearness, vf_select(wins, at.nearness, held));
    vf_store(owners, vf_select(wins, owner, vf_load(owners)));
}

/* Starts at whole vectors, so that each load meets the whole of an earlier store. */
INLINE void cover(const raster_band *band, uint32_t index, vf lane_x, vf lane_y)
{
    const screen_triangle *t = &band->triangles[index];
    int top = GR_MAX(t->top, band->top), rows = GR_MIN(t->bottom + 1, band->top + band->rows) - top;
    int left = t->left & -PIXELS, right = t->right, stride = band->stride;
    sample_values per_x = slope(t, t->weight_per_x), per_y = slope(t, t->weight_per_y);
    vf x = lane_x + ((float)left - t->x), y = lane_y + ((float)top - t->y),
       owner = (vf)((vu){0} + index);
    sample_values corner = {x * per_x.weight1 + y * per_y.weight1,
                            x * per_x.weight2 + y * per_y.weight2,
                            x * per_x.nearness + y * per_y.nearness + t->nearness0};
    ptrdiff_t start = (ptrdiff_t)(top - band->top) * stride;
    float *nearness = band->nearness + start, *owners = (float *)band->owners + start;
    bool is_wide = right - left > WIDE;
    for (int row = 0; row < rows; row++, nearness += stride, owners += stride) {
        int first = left, last = right;
        sample_values at = corner;
        if (is_wide) {
            find_span(t, top + row, &first, &last);
            first &= -PIXELS;
            at = step(corner, per_x, (float)(first - left));
        }
        for (ptrdiff_t column = first; column <= last;
             column += PIXELS, at = step(at, per_x, PIXELS))
            test_samples(nearness + column * SAMPLES, owners + column * SAMPLES, at, owner);
        corner = step(corner, per_y, 1);
    }
}

/* Fragments that wait for the shader: a sample, which unlike the pixel's centre is sure to be
 * inside its triangle, and its share of a pixel, as the 256ths at which that ends, and in the upper
 * half starts. Rounding at those two keeps the shares of a plain colour adding up to it. */
typedef struct {
    float x[QUEUE], y[QUEUE], nearness[QUEUE];
    uint32_t triangles[QUEUE], pixels[QUEUE], shares[QUEUE];
    gr_varyings fragments[QUEUE];
    int count;
} fragment_queue;

INLINE void interpolate(gr_varyings *out, const raster_band *band, const fragment_queue *queue,
                        int first)
{
    const uint32_t *triangles = queue->triangles + first;
    quad quads[2][LANES];
    UNROLL
    for (int i = 0; i < LANES; i++) {
        quads[0][i] = ((const quad *)&band->triangles[triangles[i]])[0];
        quads[1][i] = ((const quad *)&band->triangles[triangles[i]])[1];
    }
    vf t[8];
    spread_quads(t, quads[0]);
    spread_quads(t + 4, quads[1]);
    const vf *per_x = t + FIELD(screen_triangle, weight_per_x),
             *per_y = t + FIELD(screen_triangle, weight_per_y);
    vf dx = vf_load(queue->x + first) - t[0], dy = vf_load(queue->y + first) - t[1];
    vf z = 1 / vf_load(queue->nearness + first);
    vf weight1 = (dx * per_x[0] + dy * per_y[0]) * t[FIELD(screen_triangle, nearness1)] * z;
    vf weight2 = (dx * per_x[1] + dy * per_y[1]) * t[FIELD(screen_triangle, nearness2)] * z;
    vf weight0 = 1 - weight1 - weight2;
    const gr_triangle *faces = band->faces;
    const gr_varyings *varyings = band->varyings;
    for (int i = 0; i < LANES; i++) {
        const uint32_t *corners = faces[triangles[i]].corners;
        const quad *a = (const quad *)&varyings[corners[0]],
                   *b = (const quad *)&varyings[corners[1]],
                   *c = (const quad *)&varyings[corners[2]];
        UNROLL
        for (int k = 0; k < GR_VARYINGS / 4; k++)
            ((quad *)&out[i])[k] = a[k] * weight0[i] + b[k] * weight1[i] + c[k] * weight2[i];
    }
}

INLINE void enqueue(fragment_queue *queue, float x, float y, float nearness, uint32_t triangle,
                    uint32_t pixel, uint32_t share)
{
    int i = queue->count++;
    queue->x[i] = x;
    queue->y[i] = y;
    queue->nearness[i] = nearness;
    queue->triangles[i] = triangle;
    queue->pixels[i] = pixel;
    queue->shares[i] = share;
}

INLINE uint32_t part_of(uint32_t color, uint32_t share)
{
    return ((color & 0xff00ff) * share >> 8 & 0xff00ff) | ((color & 0xff00) * share >> 8 & 0xff00);
}

static void flush(fragment_queue *queue, const raster_band *band)
{
    if (queue->count <= 0)
        return;
    while (queue->count % GR_SHADER_GROUP)
        enqueue(queue, queue->x[0], queue->y[0], queue->nearness[0], queue->triangles[0],
                queue->pixels[0], 0);
    int count = queue->count;
    gr_varyings *fragments = queue->fragments;
    uint32_t colors[QUEUE], *pixels = (uint32_t *)band->frame->color.pixels;
    for (int i = 0; i < count; i += LANES)
        interpolate(fragments + i, band, queue, i);
    band->shader(band->context, fragments, count, colors);
    for (int i = 0; i < count; i++)
        colors[i] = part_of(colors[i], queue->shares[i] & 0xffff) -
                    part_of(colors[i], queue->shares[i] >> 16);
    for (int i = 0; i < count; i++)
        pixels[queue->pixels[i]] += colors[i];
    queue->count = 0;
}

/* A row of the band, with its samples and the number of its first pixel. */
typedef struct {
    int y;
    const float *nearness;
    const uint32_t *owners;
    uint32_t first_pixel;
} band_row;

/* Any pixel that is not empty. Its samples fall into a near surface and a far one. */
INLINE void resolve_pixel(fragment_queue *queue, gr_frame *frame, const band_row *row, int x,
                          float nearest, bool fine)
{
    const float *nearness = row->nearness + (ptrdiff_t)x * SAMPLES;
    unsigned covered = 0, near = 0;
    UNROLL
    for (int i = 0; i < SAMPLES; i++) {
        covered |= (unsigned)(nearness[i] > 0) << i;
        near |= (unsigned)(nearness[i] >= nearest * SAME_SURFACE) << i;
    }
    static const uint8_t counts[] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    unsigned groups[] = {near, covered & ~near}, larger = groups[counts[groups[1]] > counts[near]];
    uint32_t pixel = row->first_pixel + (uint32_t)x;
    const uint32_t *owners = row->owners + (ptrdiff_t)x * SAMPLES;
    float sum = 0;
    UNROLL
    for (int i = 0; i < SAMPLES; i++)
        sum += nearness[i] * (float)(larger >> i & 1);
    ((uint32_t *)frame->color.pixels)[pixel] =
        (uint32_t)GR_MIN(counts[covered] * 256 / SAMPLES, 255) << 24;
    frame->depth.values[pixel] = (float)counts[larger] / sum;
    frame->triangles[pixel] = owners[__builtin_ctz(larger)];
    for (uint32_t left = covered, start = 0; left;) {
        unsigned group = fine ? left & -left : left & near ? near : left;
        int sample = __builtin_ctz(group);
        left &= ~group;
        uint32_t end = 256 - 256U * counts[left] / counts[covered];
        enqueue(queue, (float)x + SAMPLE_X[sample], (float)row->y + SAMPLE_Y[sample],
                nearness[sample], owners[sample], pixel, start << 16 | end);
        start = end;
    }
}

INLINE bool has_several_owners(const band_row *row, int x)
{
    vf owners[SAMPLES];
    load_records(owners, SAMPLES, row->owners + (ptrdiff_t)x * SAMPLES, sizeof(quad));
    vi first = (vi)owners[0];
    return vi_any((first ^ (vi)owners[1]) | (first ^ (vi)owners[2]) | (first ^ (vi)owners[3]));
}

/* A vector of pixels, each wholly on one surface. */
INLINE void resolve_solid(fragment_queue *queue, gr_frame *frame, const band_row *row, int x,
                          const vf nearness[SAMPLES])
{
    vf owners[SAMPLES];
    load_records(owners, SAMPLES, row->owners + (ptrdiff_t)x * SAMPLES, sizeof(quad));
    uint32_t pixel = row->first_pixel + (uint32_t)x;
    vu opaque = (vu){0} + 0xff000000, pixels = (vu)vi_lanes() + pixel, whole = (vu){0} + 256;
    memcpy((uint32_t *)frame->color.pixels + pixel, &opaque, sizeof opaque);
    vf_store(frame->depth.values + pixel,
             SAMPLES / (nearness[0] + nearness[1] + nearness[2] + nearness[3]));
    memcpy(frame->triangles + pixel, owners, sizeof *owners);
    int at = queue->count;
    vf_store(queue->x + at, __builtin_convertvector(vi_lanes() + x, vf) + SAMPLE_X[0]);
    vf_store(queue->y + at, vf_splat((float)row->y + SAMPLE_Y[0]));
    vf_store(queue->nearness + at, nearness[0]);
    memcpy(queue->triangles + at, owners, sizeof *owners);
    memcpy(queue->pixels + at, &pixels, sizeof pixels);
    memcpy(queue->shares + at, &whole, sizeof whole);
    queue->count += LANES;
}

/* Leaves the row's samples empty. */
INLINE void resolve_row(fragment_queue *queue, const raster_band *band, int y, int left, int right)
{
    int width = band->frame->color.width;
    ptrdiff_t start = (ptrdiff_t)(y - band->top) * band->stride;
    band_row row = {y, band->nearness + start, band->owners + start, (uint32_t)(y * width)};
    for (int x = left & -PIXELS; x <= right; x += LANES) {
        vf n[SAMPLES];
        float *samples = band->nearness + start + (ptrdiff_t)x * SAMPLES;
        load_records(n, SAMPLES, samples, sizeof(quad));
        vf nearest = vf_max(vf_max(n[0], n[1]), vf_max(n[2], n[3]));
        if (!vi_any((vi)nearest))
            continue;
        vi broken = vf_min(vf_min(n[0], n[1]), vf_min(n[2], n[3])) <= nearest * SAME_SURFACE;
        if (x + LANES <= width && !vi_any(broken) && !(band->fine && has_several_owners(&row, x)))
            resolve_solid(queue, band->frame, &row, x, n);
        else
            for (int i = 0; i < GR_MIN(LANES, width - x); i++)
                if (nearest[i] > 0)
                    resolve_pixel(queue, band->frame, &row, x + i, nearest[i], band->fine);
        UNROLL
        for (ptrdiff_t i = 0; i < SAMPLES; i++)
            vf_store(samples + i * LANES, vf_splat(0));
        if (queue->count > QUEUE - SAMPLES * LANES)
            flush(queue, band);
    }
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
    fragment_queue queue;
    queue.count = 0;
    for (int row = band->top; row < band->top + band->rows; row++)
        resolve_row(&queue, band, row, left, right);
    flush(&queue, band);
}
