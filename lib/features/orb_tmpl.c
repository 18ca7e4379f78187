/* ORB's measure of a corner, its direction and its descriptor. */
#include "lanes.h"

/* Of the Sobel gradients of 7x7 pixels. Its fourth root is in proportion to contrast. */
INLINE vf harris(const gr_level *level, vxy at)
{
    vi corner = (vf_truncate(at.y) - 4) * level->stride + vf_truncate(at.x) - 4;
    vf sums[9][7], differences[9][7], xx = {0}, xy = {0}, yy = {0};
    for (int y = 0; y < 9; y++) {
        vu words[3];
        vf row[9];
        UNROLL
        for (int i = 0; i < 3; i++)
            words[i] = vu_gather(level->pixels, corner + (y * level->stride + 4 * i));
        UNROLL
        for (int x = 0; x < 9; x++)
            row[x] = byte_of(words[x / 4], x % 4);
        UNROLL
        for (int x = 0; x < 7; x++) {
            sums[y][x] = row[x] + 2 * row[x + 1] + row[x + 2];
            differences[y][x] = row[x + 2] - row[x];
        }
    }
    for (int y = 0; y < 7; y++)
        for (int x = 0; x < 7; x++) {
            vf dx = differences[y][x] + 2 * differences[y + 1][x] + differences[y + 2][x];
            vf dy = sums[y + 2][x] - sums[y][x];
            xx += dx * dx;
            xy += dx * dy;
            yy += dy * dy;
        }
    vf measure = xx * yy - xy * xy - 0.04f * (xx + yy) * (xx + yy);
    return vf_sqrt(vf_sqrt(vf_max(measure, vf_splat(1)))) / 56;
}

void ISA(gr_rate_harris)(gr_batch *batch, const void *nothing)
{
    (void)nothing;
    for (int lane = 0; lane < GR_BATCH; lane += LANES)
        vf_store(batch->strength + lane, harris(batch->level, batch_points(batch, lane)));
}

static void find_centroid(gr_batch *batch, int lane, const gr_orb_disc *disc)
{
    ptrdiff_t stride = batch->level->stride;
    const uint8_t *corner = batch->level->pixels +
                            (ptrdiff_t)(batch->y[lane] + 0.5f - GR_ORB_RADIUS) * stride +
                            (ptrdiff_t)(batch->x[lane] + 0.5f - GR_ORB_RADIUS);
    uint8_t patch[GR_ORB_DISC];
    for (ptrdiff_t row = 0; row < GR_ORB_DISC / 32; row++)
        memcpy(patch + 32 * row, corner + row * stride, 32);
    int x = 0, y = 0;
    for (int i = 0; i < GR_ORB_DISC; i++) {
        x += (int16_t)patch[i] * disc->x[i];
        y += (int16_t)patch[i] * disc->y[i];
    }
    batch->cos[lane] = (float)x;
    batch->sin[lane] = (float)y;
}

/* `origin` is half a pixel ahead, so that truncation rounds. */
INLINE vi smooth_at(const gr_level *level, vxy origin, vxy axis, const int8_t point[2])
{
    vxy at = place_in(origin, axis, point[0], point[1]);
    return (vi)vu_gather(level->smooth, vf_truncate(at.y) * level->stride + vf_truncate(at.x)) &
           255;
}

void ISA(gr_describe_orb)(gr_batch *batch, const void *disc)
{
    const gr_level level = *batch->level;
    for (int lane = 0; lane < GR_BATCH; lane++)
        find_centroid(batch, lane, disc);
    for (int lane = 0; lane < GR_BATCH; lane += LANES) {
        vxy axis = unit_of((vxy){vf_load(batch->cos + lane), vf_load(batch->sin + lane)});
        vxy origin = {vf_load(batch->x + lane) + 0.5f, vf_load(batch->y + lane) + 0.5f};
        vu bits = {0};
        for (int test = 0; test < GR_ORB_TESTS; test++)
            bits = batch_add_bit(batch, lane, test, bits,
                                 smooth_at(&level, origin, axis, gr_orb_tests[test]) <
                                     smooth_at(&level, origin, axis, gr_orb_tests[test] + 2));
    }
}
