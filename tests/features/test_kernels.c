/* Each build of the detectors' kernels against plain references. */
#include "../image/pictures.h"

#include "features/diffusion.h"

static void assert_near(double got, double want, double tolerance)
{
    if (!(fabs(got - want) <= tolerance))
        fail_msg("%s: %g, not %g", getenv("GRABAR_ISA"), got, want);
}

static int pixel(const gr_level *level, int x, int y)
{
    return level->pixels[GR_CLAMP(y, 0, level->height - 1) * level->stride +
                         GR_CLAMP(x, 0, level->width - 1)];
}

static gr_stack rough_pyramid(gr_rng *rng)
{
    gr_image picture = noise(rng, between(rng, 80, 110), between(rng, 80, 90), 1);
    assert_ok(gr_image_blur(&picture, gr_rng_uniform(rng, 0, 1), &err));
    gr_stack stack;
    assert_ok(
        gr_pyramid_build(&stack, &picture, &(gr_pyramid_plan){2, 1, 2, 4, true, true}, NULL, &err));
    assert_int_equal(stack.count, 2);
    gr_image_free(&picture);
    return stack;
}

static int plain_corner_score(const gr_level *level, int x, int y)
{
    static const int circle[16][2] = {{0, -3}, {1, -3},  {2, -2},  {3, -1}, {3, 0},  {3, 1},
                                      {2, 2},  {1, 3},   {0, 3},   {-1, 3}, {-2, 2}, {-3, 1},
                                      {-3, 0}, {-3, -1}, {-2, -2}, {-1, -3}};
    int best = 0, steps[16];
    for (int i = 0; i < 16; i++)
        steps[i] = pixel(level, x + circle[i][0], y + circle[i][1]) - pixel(level, x, y);
    for (int start = 0; start < 16; start++) {
        int brighter = 255, darker = 255;
        for (int i = start; i < start + 9; i++) {
            brighter = GR_MIN(brighter, steps[i % 16]);
            darker = GR_MIN(darker, -steps[i % 16]);
        }
        best = GR_MAX(best, GR_MAX(brighter, darker));
    }
    return best;
}

static int filtered(const gr_level *level, int left, int top, const int *weights, int taps)
{
    int sum = 0, total = 0;
    for (int i = 0; i < taps * taps; i++) {
        sum +=
            weights[i % taps] * weights[i / taps] * pixel(level, left + i % taps, top + i / taps);
        total += weights[i % taps] * weights[i / taps];
    }
    return (sum + total / 2) / total;
}

static double score(const gr_level *level, int x, int y)
{
    int at = y * level->stride + x;
    return level->response ? level->response[at] : (double)level->corners[at];
}

static void check_peaks(const gr_level *level, float floor)
{
    for (int y = level->margin; y < level->height - level->margin; y++) {
        uint16_t columns[128];
        int count = GR_BEST(gr_row_peaks)(columns, level, y, floor), next = 0;
        for (int x = level->margin; x < level->width - level->margin; x++) {
            bool is_peak = score(level, x, y) > floor;
            for (int i = 0; i < 9 && is_peak; i++) {
                double lead = score(level, x, y) - score(level, x + i % 3 - 1, y + i / 3 - 1);
                is_peak = i < 4 ? lead > 0 : lead >= 0;
            }
            if (is_peak)
                assert_true(next < count && columns[next++] == x);
        }
        assert_int_equal(next, count);
    }
}

static void check_halving(const gr_level *level, const gr_level *half)
{
    for (int y = 0; y < half->height; y++)
        for (int x = 0; x < half->width; x++)
            assert_int_equal(pixel(half, x, y),
                             filtered(level, 2 * x - 1, 2 * y - 1, (int[]){1, 3, 3, 1}, 4));
}

/* Rows are halved in runs of 2048 pixels. */
static void wide_halving_trial(gr_rng *rng)
{
    for (int width = 2047; width <= 4099; width += width == 2051 ? 2044 : 1) {
        gr_image picture = noise(rng, width, 2, 1), halved = noise(rng, width / 2, 1, 1);
        gr_level level = {.width = width, .height = 2, .stride = width, .pixels = picture.pixels};
        gr_level half = {
            .width = width / 2, .height = 1, .stride = width / 2, .pixels = halved.pixels};
        GR_BEST(gr_halve_level)(&half, &level);
        check_halving(&level, &half);
        gr_image_free(&picture);
        gr_image_free(&halved);
    }
}

static void pyramid_trial(gr_rng *rng)
{
    gr_stack stack = rough_pyramid(rng);
    const gr_level *level = stack.levels, *half = level + 1;
    for (int y = 3; y < level->height - 3; y++)
        for (int x = 3; x < level->width - 3; x++) {
            assert_int_equal(level->corners[y * level->stride + x],
                             plain_corner_score(level, x, y));
            assert_int_equal(level->smooth[y * level->stride + x],
                             filtered(level, x - 3, y - 3, (int[]){1, 2, 3, 4, 3, 2, 1}, 7));
        }
    check_halving(level, half);
    check_peaks(level, 5);
    free(stack.memory);
}

static void pyramids(void **state)
{
    (void)state;
    on_every_isa(2, pyramid_trial);
    on_every_isa(1, wide_halving_trial);
}

static gr_batch random_batch(const gr_level *level, float margin, gr_rng *rng)
{
    gr_batch batch = {.level = level};
    for (int lane = 0; lane < GR_BATCH; lane++) {
        batch.x[lane] = gr_rng_uniform(rng, margin, (float)level->width - 1 - margin);
        batch.y[lane] = gr_rng_uniform(rng, margin, (float)level->height - 1 - margin);
        batch.scale[lane] = gr_rng_uniform(rng, 1, 1.5f);
    }
    return batch;
}

static bool bit_of(const gr_batch *batch, int lane, int test)
{
    return batch->words[test / 32][lane] >> (31 - test % 32) & 1;
}

/* The point (x, y) of a frame that is turned as the kernel chose. */
static gr_vec2 turned(const gr_batch *batch, int lane, double x, double y)
{
    double angle = atan2f(batch->sin[lane], batch->cos[lane]);
    return (gr_vec2){(float)(batch->x[lane] + cos(angle) * x - sin(angle) * y),
                     (float)(batch->y[lane] + sin(angle) * x + cos(angle) * y)};
}

static double plain_harris(const gr_level *level, int left, int top)
{
    double xx = 0, xy = 0, yy = 0;
    for (int i = 0; i < 49; i++) {
        int x = left + i % 7, y = top + i / 7, dx = 0, dy = 0;
        for (int k = -1; k <= 1; k++) {
            dx += (2 - abs(k)) * (pixel(level, x + 1, y + k) - pixel(level, x - 1, y + k));
            dy += (2 - abs(k)) * (pixel(level, x + k, y + 1) - pixel(level, x + k, y - 1));
        }
        xx += dx * dx;
        xy += dx * dy;
        yy += dy * dy;
    }
    return pow(fmax(xx * yy - xy * xy - 0.04 * pow(xx + yy, 2), 1), 0.25) / 56;
}

static void orb_trial(gr_rng *rng)
{
    gr_stack stack = rough_pyramid(rng);
    const gr_level *level = stack.levels;
    gr_batch batch = random_batch(level, 19, rng);
    gr_orb_disc disc;
    for (int i = 0; i < GR_ORB_DISC; i++) {
        disc.x[i] = (int16_t)between(rng, -15, 15);
        disc.y[i] = (int16_t)between(rng, -15, 15);
    }
    GR_BEST(gr_rate_harris)(&batch, NULL);
    GR_BEST(gr_describe_orb)(&batch, &disc);
    for (int lane = 0; lane < GR_BATCH; lane++) {
        assert_near(batch.strength[lane],
                    plain_harris(level, (int)batch.x[lane] - 3, (int)batch.y[lane] - 3), 0.01);
        int x = 0, y = 0, wrong = 0;
        for (int i = 0; i < GR_ORB_DISC; i++) {
            int grey = pixel(level, (int)lroundf(batch.x[lane]) + i % 32 - 15,
                             (int)lroundf(batch.y[lane]) + i / 32 - 15);
            x += grey * disc.x[i];
            y += grey * disc.y[i];
        }
        assert_near(batch.cos[lane], x, 0);
        assert_near(batch.sin[lane], y, 0);
        for (int test = 0; test < GR_ORB_TESTS; test++) {
            const int8_t *t = gr_orb_tests[test];
            gr_vec2 p = turned(&batch, lane, t[0], t[1]), q = turned(&batch, lane, t[2], t[3]);
            wrong += bit_of(&batch, lane, test) !=
                     (level->smooth[lroundf(p.y) * level->stride + lroundf(p.x)] <
                      level->smooth[lroundf(q.y) * level->stride + lroundf(q.x)]);
        }
        assert_in_range(wrong, 0, 1); /* a place may round the other way */
    }
    free(stack.memory);
}

static void orb(void **state)
{
    (void)state;
    on_every_isa(2, orb_trial);
}

/* Over the part of the square that is in the picture. */
static double square_mean(const gr_level *level, gr_vec2 at, double reach)
{
    double sum = 0, area = 0;
    for (int y = (int)fmax(at.y - reach, 0); y < fmin(at.y + reach + 1, level->height); y++)
        for (int x = (int)fmax(at.x - reach, 0); x < fmin(at.x + reach + 1, level->width); x++) {
            double share = fmax(fmin(x + 0.5, at.x + reach) - fmax(x - 0.5, at.x - reach), 0) *
                           fmax(fmin(y + 0.5, at.y + reach) - fmax(y - 0.5, at.y - reach), 0);
            sum += share * pixel(level, x, y);
            area += share;
        }
    return sum / area;
}

static void brisk_trial(gr_rng *rng)
{
    gr_stack stack = rough_pyramid(rng);
    const gr_level *level = stack.levels;
    static uint32_t sums[128 * 128];
    memset(sums, 0, sizeof sums);
    gr_brisk_pattern pattern = {.width = level->width, .height = level->height, .sums = sums};
    for (int y = 0, stride = level->width + 2; y < level->height; y++)
        for (int x = 0, at = y * stride; x < level->width; x++, at++)
            sums[at + stride + 1] =
                (uint32_t)pixel(level, x, y) + sums[at + stride] + sums[at + 1] - sums[at];
    for (int i = 0; i < GR_BRISK_POINTS; i++) {
        pattern.points[i].x = gr_rng_uniform(rng, -5, 5);
        pattern.points[i].y = gr_rng_uniform(rng, -5, 5);
        pattern.points[i].reach = gr_rng_uniform(rng, 0.6f, 3);
        pattern.points[i].gradient = (gr_vec2){gr_rng_normal(rng), gr_rng_normal(rng)};
    }
    for (int i = 0; i < 2 * GR_BRISK_TESTS; i++)
        pattern.tests[i / 2][i % 2] = (uint8_t)gr_rng_below(rng, GR_BRISK_POINTS);
    gr_batch batch = random_batch(level, 11, rng);
    GR_BEST(gr_describe_brisk)(&batch, &pattern);
    for (int lane = 0; lane < GR_BATCH; lane++) {
        double values[GR_BRISK_POINTS], dx = 0, dy = 0;
        for (int i = 0; i < GR_BRISK_POINTS; i++) {
            float scale = batch.scale[lane], reach = scale * pattern.points[i].reach;
            float x = scale * pattern.points[i].x, y = scale * pattern.points[i].y;
            double upright =
                square_mean(level, (gr_vec2){batch.x[lane] + x, batch.y[lane] + y}, reach);
            dx += upright * pattern.points[i].gradient.x;
            dy += upright * pattern.points[i].gradient.y;
            values[i] = square_mean(level, turned(&batch, lane, x, y), reach);
        }
        assert_near(batch.cos[lane], dx, 0.05);
        assert_near(batch.sin[lane], dy, 0.05);
        for (int test = 0; test < GR_BRISK_TESTS; test++) {
            double lead = values[pattern.tests[test][1]] - values[pattern.tests[test][0]];
            assert_true(fabs(lead) < 0.01 || bit_of(&batch, lane, test) == (lead > 0));
        }
    }
    free(stack.memory);
}

static void brisk(void **state)
{
    (void)state;
    on_every_isa(2, brisk_trial);
}

/* Planes of floats. */

enum { SIDE = 50, ROOM = (SIDE + 1) * (64 + 2 * GR_PLANE_PAD) };
static float in[ROOM], ease[ROOM], out[ROOM], out_y[ROOM], scratch[2 * GR_LINE_BLOCK * 96];
static uint32_t samples[ROOM];

static double value(const float *plane, const gr_level *level, int x, int y)
{
    return plane[GR_PLANE_PAD + GR_CLAMP(y, 0, level->height - 1) * level->stride +
                 GR_CLAMP(x, 0, level->width - 1)];
}

static gr_level fill_planes(gr_rng *rng)
{
    gr_level level = {between(rng, 5, SIDE), between(rng, 5, SIDE), .margin = 1,
                      .samples = samples + GR_PLANE_PAD};
    level.stride = gr_plane_stride(level.width);
    for (int i = 0; i < ROOM; i++) {
        in[i] = gr_rng_uniform(rng, 0, 255);
        ease[i] = gr_rng_uniform(rng, 0, 1);
    }
    for (int i = 0; i < level.stride * level.height; i++) {
        in[i] = (float)value(in, &level, i % level.stride - GR_PLANE_PAD, i / level.stride);
        ease[i] = (float)value(ease, &level, i % level.stride - GR_PLANE_PAD, i / level.stride);
    }
    return level;
}

static void run_pass(gr_plane_kernel *kernel, const gr_level *level, const float *second,
                     float amount, int lines)
{
    kernel(&(gr_plane_pass){level, out + GR_PLANE_PAD, out_y + GR_PLANE_PAD, in + GR_PLANE_PAD,
                            second + GR_PLANE_PAD, amount},
           0, lines, scratch);
}

static double bilinear(const float *plane, const gr_level *level, double x, double y)
{
    double sum = 0;
    for (int row = (int)floor(y); row <= (int)floor(y) + 1; row++)
        for (int column = (int)floor(x); column <= (int)floor(x) + 1; column++)
            sum += (1 - fabs(x - column)) * (1 - fabs(y - row)) * value(plane, level, column, row);
    return sum;
}

/* Scharr's derivative along (u, v), an axis times the gap. */
static double slope(const float *plane, const gr_level *level, int x, int y, double u, double v)
{
    double sum = 0;
    for (int k = -1; k <= 1; k++)
        sum += (k ? 3 : 10) * (bilinear(plane, level, x + u + k * v, y + v + k * u) -
                               bilinear(plane, level, x - u + k * v, y - v + k * u));
    return sum / 32;
}

#define EVERY_PIXEL(level)                   \
    for (int y = 0; y < (level).height; y++) \
        for (int x = 0; x < (level).width; x++)

static void filter_trial(gr_rng *rng)
{
    gr_level level = fill_planes(rng);
    float sigma = gr_rng_chance(rng, 0.5f) ? 1 : 1.6f, gap = gr_rng_uniform(rng, 1, 22);
    run_pass(GR_BEST(gr_plane_blur), &level, ease, sigma, level.height);
    EVERY_PIXEL (level) {
        double sum = 0, total = 0;
        for (int radius = sigma > 1 ? 4 : 2, v = -radius; v <= radius; v++)
            for (int u = -radius; u <= radius; u++) {
                double weight = exp(-(u * u + v * v) / (2.0 * sigma * sigma));
                sum += weight * value(in, &level, x + u, y + v);
                total += weight;
            }
        assert_near(value(out, &level, x, y), sum / total, 1e-3);
    }
    run_pass(GR_BEST(gr_plane_conductance), &level, ease, 20, level.height);
    EVERY_PIXEL (level)
        assert_near(
            value(out, &level, x, y),
            1 / (1 +
                 pow(hypot(slope(in, &level, x, y, 1, 0), slope(in, &level, x, y, 0, 1)) / 20, 2)),
            1e-5);
    run_pass(GR_BEST(gr_plane_gradient), &level, in, gap, level.height);
    EVERY_PIXEL (level) {
        double dx = slope(in, &level, x, y, gap, 0), dy = slope(in, &level, x, y, 0, gap);
        uint32_t word = level.samples[y * level.stride + x];
        assert_near(value(out, &level, x, y), dx, 1e-3);
        assert_near(value(out_y, &level, x, y), dy, 1e-3);
        assert_near((int32_t)word >> 21, 8 * dx, 0.51);
        assert_near((int32_t)(word << 11) >> 21, 8 * dy, 0.51);
        assert_near(word & 1023, 4 * value(in, &level, x, y), 1);
    }
    run_pass(GR_BEST(gr_plane_hessian), &level, ease, gap, level.height);
    EVERY_PIXEL (level)
        assert_near(value(out, &level, x, y),
                    slope(in, &level, x, y, gap, 0) * slope(ease, &level, x, y, 0, gap) -
                        pow(slope(in, &level, x, y, 0, gap), 2),
                    0.02);
    level.response = in + GR_PLANE_PAD;
    check_peaks(&level, 100);
    gr_level half = {level.width / 2, level.height / 2, .stride = gr_plane_stride(level.width / 2)};
    run_pass(GR_BEST(gr_plane_halve), &half, ease, (float)level.stride, half.height);
    EVERY_PIXEL (half)
        assert_near(value(out, &half, x, y), bilinear(in, &level, 2 * x + 0.5, 2 * y + 0.5), 1e-3);
}

static void filters(void **state)
{
    (void)state;
    on_every_isa(3, filter_trial);
}

/* What flows into a pixel along the axis (u, v). */
static double inflow(const float *plane, const gr_level *level, int x, int y, int u, int v)
{
    double sum = 0;
    for (int k = -1; k <= 1; k += 2)
        sum += (value(ease, level, x, y) + value(ease, level, x + k * u, y + k * v)) / 2 *
               (value(plane, level, x + k * u, y + k * v) - value(plane, level, x, y));
    return sum;
}

/* An implicit half is right if its result satisfies its equation. */
static void diffusion_trial(gr_rng *rng)
{
    gr_level level = fill_planes(rng);
    float time = gr_rng_uniform(rng, 0.1f, 20);
    run_pass(GR_BEST(gr_plane_step), &level, ease, time, level.height);
    EVERY_PIXEL (level)
        assert_near(value(out, &level, x, y),
                    value(in, &level, x, y) +
                        time * (inflow(in, &level, x, y, 1, 0) + inflow(in, &level, x, y, 0, 1)),
                    0.01);
    for (int rows = 0; rows < 2; rows++) {
        memset(out, 0, sizeof out);
        run_pass(rows ? GR_BEST(gr_plane_solve_rows) : GR_BEST(gr_plane_solve_columns), &level,
                 ease, time, rows ? level.height : level.width);
        EVERY_PIXEL (level)
            assert_near(value(out, &level, x, y) -
                            2 * time * inflow(out, &level, x, y, rows, !rows),
                        value(in, &level, x, y) / 2, 0.01);
    }
}

static void diffusion(void **state)
{
    (void)state;
    on_every_isa(4, diffusion_trial);
}

/* The value, and the slopes along the turned axes, at a place of the 24x24 lattice. */
static void read_lattice(double sample[3], const gr_batch *batch, int lane, int column, int row)
{
    const gr_level *level = batch->level;
    double sigma = GR_FIRST_SIGMA * batch->scale[lane];
    gr_vec2 at = turned(batch, lane, sigma * (column - 11.5), sigma * (row - 11.5));
    int x = (int)lroundf(at.x), y = (int)lroundf(at.y);
    double dx = 8 * value(out, level, x, y), dy = 8 * value(out_y, level, x, y);
    sample[0] = value(in, level, x, y);
    sample[1] = dx * batch->cos[lane] + dy * batch->sin[lane];
    sample[2] = dy * batch->cos[lane] - dx * batch->sin[lane];
}

static void check_cells(const gr_batch *batch, int lane)
{
    int test = 0, wrong = 0;
    for (int side = 2; side <= 4; side++) {
        double cells[16][3] = {{0}}, sample[3];
        for (int i = 0; i < 24 * 24; i++) {
            read_lattice(sample, batch, lane, i % 24, i / 24);
            for (int c = 0; c < 3; c++)
                cells[i / 24 / (24 / side) * side + i % 24 / (24 / side)][c] += sample[c];
        }
        for (int i = 0; i < side * side; i++)
            for (int j = 0; j < 3 * i; j++, test++) {
                double lead = cells[j / 3][j % 3] - cells[i][j % 3];
                wrong += fabs(lead) > 40 && bit_of(batch, lane, test) != (lead > 0);
            }
    }
    assert_int_equal(test, 486);
    assert_in_range(wrong, 0, 3);
}

static void check_windows(const gr_batch *batch, int lane)
{
    double sums[64] = {0}, squares = 0, sample[3];
    for (int window = 0; window < 16; window++)
        for (int i = 0; i < 81; i++) {
            int column = window % 4, row = window / 4, x = i % 9, y = i / 9;
            read_lattice(sample, batch, lane, 5 * column + x, 5 * row + y);
            double weight = exp(-pow(hypot(x - 4, y - 4) / 2.5, 2) / 2 -
                                pow(hypot(column - 1.5, row - 1.5) / 1.5, 2) / 2);
            for (int c = 0; c < 4; c++)
                sums[4 * window + c] += weight * (c < 2 ? sample[1 + c] : fabs(sample[c - 1]));
        }
    for (int i = 0; i < 64; i++)
        squares += sums[i] * sums[i];
    for (int i = 0; i < 64; i++)
        assert_near((int8_t)(batch->words[i / 4][lane] >> i % 4 * 8),
                    fmin(256 * sums[i] / sqrt(squares), 127), 2);
}

/* On a ramp with some noise, the direction is the ramp's. */
static void lattice_trial(gr_rng *rng)
{
    gr_level level = fill_planes(rng);
    level = (gr_level){SIDE, SIDE, gr_plane_stride(SIDE), .samples = level.samples};
    float angle = gr_rng_uniform(rng, -3, 3);
    EVERY_PIXEL (level)
        in[GR_PLANE_PAD + y * level.stride + x] =
            128 + 3 * (cosf(angle) * (float)(x - 25) + sinf(angle) * (float)(y - 25)) +
            gr_rng_uniform(rng, -3, 3);
    run_pass(GR_BEST(gr_plane_gradient), &level, in, 2, SIDE);
    gr_batch batch = random_batch(&level, 14, rng);
    GR_BEST(gr_describe_akaze)(&batch, NULL);
    for (int lane = 0; lane < GR_BATCH; lane += 3) {
        assert_near(atan2f(batch.sin[lane], batch.cos[lane]), angle, 0.1);
        check_cells(&batch, lane);
    }
    GR_BEST(gr_describe_kaze)(&batch, NULL);
    for (int lane = 0; lane < GR_BATCH; lane += 3)
        check_windows(&batch, lane);
}

static void lattices(void **state)
{
    (void)state;
    on_every_isa(2, lattice_trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pyramids), cmocka_unit_test(orb),       cmocka_unit_test(brisk),
        cmocka_unit_test(filters),  cmocka_unit_test(diffusion), cmocka_unit_test(lattices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
