#include "../image/pictures.h"
#include "marble.h"

#include <grabar/flow.h>

#define TILE 48

/* The ground moves by `shift`, and a square tile on it by `tile`. */
typedef struct {
    int width, height;
    gr_vec2 shift, tile;
    float gain;
    bool wraps, has_tile;
} motion;

static bool on_tile(const motion *m, float x, float y)
{
    return m->has_tile && x >= 30 && x < 30 + TILE && y >= 24 && y < 24 + TILE;
}

static gr_image draw(const motion *m, float time)
{
    gr_image image;
    assert_int_equal(gr_image_new(&image, m->width, m->height, 1, &err), 0);
    for (int i = 0; i < m->width * m->height; i++) {
        int column = i % m->width, row = i / m->width;
        float x = (float)column - time * m->tile.x, y = (float)row - time * m->tile.y;
        bool tile = on_tile(m, x, y);
        if (!tile)
            x = (float)column - time * m->shift.x, y = (float)row - time * m->shift.y;
        x = m->wraps ? fmodf(x + (float)m->width, (float)m->width) : x;
        image.pixels[i] = (uint8_t)(marble(x / 3, y / 3, tile) * (1 + time * m->gain) + 0.5f);
    }
    return image;
}

/* Gives the forward vectors and then the backward ones. */
static gr_vec2 *solve(const motion *m, gr_flow_settings settings, int threads)
{
    settings.wraps = m->wraps;
    gr_pool *pool = gr_pool_new(threads, &err);
    gr_flow_solver *solver = gr_flow_solver_new(m->width, m->height, &settings, pool, &err);
    size_t area = (size_t)m->width * (size_t)m->height;
    gr_vec2 *vectors = gr_alloc(2 * area, sizeof *vectors, &err);
    assert_true(solver && vectors);
    for (int time = 0; time < 2; time++) {
        gr_image frame = draw(m, (float)time);
        gr_flow_push(solver, &frame);
        gr_image_free(&frame);
    }
    gr_flow_solve(solver, &(gr_flow){m->width, m->height, vectors},
                  &(gr_flow){m->width, m->height, vectors + area});
    gr_flow_solver_free(solver);
    gr_pool_free(pool);
    return vectors;
}

static void assert_moves(const gr_vec2 *vectors, int width, gr_rect part, gr_vec2 want,
                         float within)
{
    float sum = 0;
    for (int y = part.y; y < part.y + part.height; y++)
        for (int x = part.x; x < part.x + part.width; x++)
            sum += hypotf(vectors[y * width + x].x - want.x, vectors[y * width + x].y - want.y);
    sum /= (float)(part.width * part.height);
    if (!(sum < within))
        fail_msg("%s: (%g, %g) is missed by %g", getenv("GRABAR_ISA"), want.x, want.y, sum);
}

static void shift_in_other_light(gr_rng *rng)
{
    motion m = {100 + (int)gr_rng_below(rng, 17), 61, .gain = -0.15f};
    m.shift.x = gr_rng_uniform(rng, -20, 20);
    m.shift.y = gr_rng_uniform(rng, -8, 8);
    gr_vec2 *vectors = solve(&m, gr_flow_defaults(), 1);
    gr_rect all = {0, 0, m.width, m.height};
    assert_moves(vectors, m.width, all, m.shift, 0.2f);
    assert_moves(vectors + m.width * m.height, m.width, all, (gr_vec2){-m.shift.x, -m.shift.y},
                 0.2f);
    free(vectors);
}

/* The pixels that leave the frame count too. */
static void shifts_are_found_both_ways(void **state)
{
    (void)state;
    on_every_isa(3, shift_in_other_light);
}

static void a_small_thing_that_moves_further_than_its_size_is_followed(void **state)
{
    (void)state;
    motion m = {256, 112, {-2.5f, 1}, {60.5f, 9}, .has_tile = true};
    gr_vec2 *vectors = solve(&m, gr_flow_defaults(), 1);
    assert_moves(vectors, m.width, (gr_rect){36, 30, TILE - 12, TILE - 12}, m.tile, 0.3f);
    assert_moves(vectors, m.width, (gr_rect){160, 0, 96, 112}, m.shift, 0.1f);
    free(vectors);
}

static void motion_crosses_the_seam_of_a_360_frame(void **state)
{
    (void)state;
    motion m = {150, 75, {-31, 0}, .wraps = true};
    gr_vec2 *vectors = solve(&m, gr_flow_defaults(), 1);
    assert_moves(vectors, m.width, (gr_rect){0, 0, 31, 75}, m.shift, 0.02f);
    free(vectors);
    /* This tile starts inside the frame, and only wrapping finds where it ends. */
    m = (motion){256, 112, {1, 0}, {-50, 0}, .wraps = true, .has_tile = true};
    gr_image frames[] = {draw(&m, 0), draw(&m, 1)};
    for (int y = 24; y < 24 + TILE; y++)
        memcpy(gr_image_at(&frames[1], m.width - 20, y), gr_image_at(&frames[0], 30, y), 20);
    gr_flow_settings settings = gr_flow_defaults();
    settings.wraps = true;
    gr_flow_solver *solver = gr_flow_solver_new(m.width, m.height, &settings, NULL, &err);
    gr_flow flow = {m.width, m.height, gr_alloc(gr_image_area(frames), sizeof(gr_vec2), &err)};
    for (int i = 0; i < 2; i++) {
        gr_flow_push(solver, &frames[i]);
        gr_image_free(&frames[i]);
    }
    gr_flow_solve(solver, &flow, NULL);
    assert_moves(flow.vectors, m.width, (gr_rect){36, 30, TILE - 12, TILE - 12}, m.tile, 0.3f);
    gr_flow_solver_free(solver);
    free(flow.vectors);
}

static void any_size_and_any_threads(gr_rng *rng)
{
    bool tiny = gr_rng_chance(rng, 0.5f);
    motion m = {1 + (int)gr_rng_below(rng, tiny ? 9 : 70),
                1 + (int)gr_rng_below(rng, tiny ? 9 : 130),
                {1.3f, -0.6f},
                .wraps = gr_rng_chance(rng, 0.5f)};
    gr_flow_settings settings = gr_flow_defaults();
    settings.plain = gr_rng_chance(rng, 0.3f);
    settings.scale = gr_rng_uniform(rng, 0.25f, 0.8f);
    settings.levels = (int)gr_rng_below(rng, 5);
    gr_vec2 *one = solve(&m, settings, 1), *many = solve(&m, settings, 3);
    for (int i = 0; i < 2 * m.width * m.height; i++)
        assert_true(gr_flow_is_known(one[i]));
    assert_memory_equal(one, many, 2 * sizeof *one * (size_t)(m.width * m.height));
    free(one);
    free(many);
}

static void threads_change_nothing(void **state)
{
    (void)state;
    on_every_isa(10, any_size_and_any_threads);
}

enum { W = 21, H = 19, ITERATIONS = 17 };

static double grey(const gr_image *image, int x, int y)
{
    return *gr_image_at(image, GR_CLAMP(x, 0, W - 1), GR_CLAMP(y, 0, H - 1)) / 255.0;
}

static double slope(const gr_image frames[2], int x, int y, int dx, int dy)
{
    double sum = 0;
    for (const gr_image *f = frames; f < frames + 2; f++)
        sum += 8 * (grey(f, x + dx, y + dy) - grey(f, x - dx, y - dy)) -
               grey(f, x + 2 * dx, y + 2 * dy) + grey(f, x - 2 * dx, y - 2 * dy);
    return sum / 24;
}

/* Zach's thresholding step and Chambolle's projection, as they are printed. */
static void textbook(double u[2][H][W], const gr_image frames[2], gr_flow_settings s)
{
    double p[2][2][H + 1][W + 1] = {0}, most = s.lambda * s.theta, rate = s.tau / s.theta;
    for (int n = 0; n < ITERATIONS; n++) {
        for (int i = 0; i < W * H; i++) {
            int x = i % W, y = i / W;
            double g[] = {slope(frames, x, y, 1, 0), slope(frames, x, y, 0, 1)};
            double g2 = g[0] * g[0] + g[1] * g[1];
            double rho =
                grey(frames + 1, x, y) - grey(frames, x, y) + g[0] * u[0][y][x] + g[1] * u[1][y][x];
            double step = rho < -most * g2  ? most
                          : rho > most * g2 ? -most
                          : g2 > 0          ? -rho / g2
                                            : 0;
            for (int c = 0; c < 2; c++)
                u[c][y][x] += step * g[c] + s.theta * (p[c][0][y + 1][x + 1] - p[c][0][y + 1][x] +
                                                       p[c][1][y + 1][x + 1] - p[c][1][y][x + 1]);
        }
        for (int i = 0; i < 2 * W * H; i++) {
            int x = i % W, y = i / W % H, c = i / W / H;
            double d[] = {u[c][y][GR_MIN(x + 1, W - 1)] - u[c][y][x],
                          u[c][GR_MIN(y + 1, H - 1)][x] - u[c][y][x]};
            for (int k = 0; k < 2; k++)
                p[c][k][y + 1][x + 1] =
                    (p[c][k][y + 1][x + 1] + rate * d[k]) / (1 + rate * hypot(d[0], d[1]));
        }
    }
}

static void plain_against_textbook(gr_rng *rng)
{
    motion m = {W, H, .shift = {gr_rng_uniform(rng, -1, 1), 0.4f}};
    gr_flow_settings settings = gr_flow_paper_settings();
    settings.levels = 1;
    settings.iterations = ITERATIONS;
    gr_image frames[] = {draw(&m, 0), draw(&m, 1)};
    double want[2][H][W] = {0};
    textbook(want, frames, settings);
    gr_vec2 *got = solve(&m, settings, 1);
    for (int i = 0; i < W * H; i++)
        assert_true(hypot(got[i].x - want[0][i / W][i % W], got[i].y - want[1][i / W][i % W]) <
                    1e-3);
    free(got);
    gr_image_free(&frames[0]);
    gr_image_free(&frames[1]);
}

static void plain_is_zachs_method(void **state)
{
    (void)state;
    on_every_isa(2, plain_against_textbook);
    motion m = {96, 64, .shift = {5.5f, -3.25f}};
    gr_vec2 *vectors = solve(&m, gr_flow_paper_settings(), 1);
    assert_moves(vectors, m.width, (gr_rect){8, 8, 80, 48}, m.shift, 0.3f);
    free(vectors);
}

static void colours_are_middleburys(void **state)
{
    (void)state;
    gr_vec2 vectors[] = {{0, 0}, {4, 0}, {2, 0}, {-4, 0}, {GR_UNKNOWN_FLOW, 0}, {0, NAN}};
    const uint8_t want[] = {255, 255, 255, 255, 0, 0, 255, 128, 128, 0, 197, 255, 0, 0, 0, 0, 0, 0};
    uint8_t pixels[sizeof want];
    gr_flow flow = {GR_COUNT(vectors), 1, vectors};
    gr_flow_draw(&(gr_image){flow.width, 1, 3, pixels}, &flow, 4);
    assert_memory_equal(pixels, want, sizeof want);
    assert_in_range(10 * gr_flow_usual_length(&flow), 40, 45);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shifts_are_found_both_ways),
        cmocka_unit_test(a_small_thing_that_moves_further_than_its_size_is_followed),
        cmocka_unit_test(motion_crosses_the_seam_of_a_360_frame),
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(plain_is_zachs_method),
        cmocka_unit_test(colours_are_middleburys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
