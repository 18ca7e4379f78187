/* The graph cut, the banded solver and the pixel kernels, each against a plain reference. */
#include "base/median.h"
#include "pano/cut.h"
#include "pano/system.h"
#include "pano/warp.h"
#include "scenes.h"

enum { CUT_WIDTH = 7, CUT_HEIGHT = 6, CUT_CELLS = CUT_WIDTH * CUT_HEIGHT, MOST_OPEN = 10 };

static int cut_cost(const uint8_t *sides, const int *costs)
{
    int total = 0;
    for (int i = 0; i < CUT_CELLS - CUT_WIDTH; i++)
        for (int next = i + 1; next <= i + CUT_WIDTH; next += CUT_WIDTH - 1)
            if (sides[i] && sides[next] && sides[i] != sides[next])
                total += costs[i] + costs[next];
    return total;
}

static void the_cut_is_the_cheapest_of_all(void **state)
{
    (void)state;
    for (int seed = 0; seed < 200; seed++) {
        gr_rng rng = gr_rng_make(seed, 0);
        uint8_t sides[CUT_CELLS] = {0}, trial[CUT_CELLS];
        int costs[CUT_CELLS] = {0}, open[MOST_OPEN], count = 0, least = INT32_MAX;
        for (int y = 1; y < CUT_HEIGHT - 1; y++)
            for (int i = y * CUT_WIDTH + 1; i < (y + 1) * CUT_WIDTH - 1; i++) {
                static const uint8_t fixed[] = {GR_CUT_ABSENT, GR_CUT_OLD, GR_CUT_OLD, GR_CUT_NEW,
                                                GR_CUT_NEW};
                costs[i] = (int)gr_rng_below(&rng, 30);
                sides[i] = count < MOST_OPEN && gr_rng_chance(&rng, 0.6f)
                               ? GR_CUT_OPEN
                               : fixed[gr_rng_below(&rng, 5)];
                if (sides[i] == GR_CUT_OPEN)
                    open[count++] = i;
            }
        memcpy(trial, sides, sizeof trial);
        for (int choice = 0; choice < 1 << count; choice++) {
            for (int k = 0; k < count; k++)
                trial[open[k]] = choice >> k & 1 ? GR_CUT_NEW : GR_CUT_OLD;
            int cost = cut_cost(trial, costs);
            least = GR_MIN(least, cost);
        }
        OK(gr_cut_grid(sides, costs, CUT_WIDTH, CUT_HEIGHT, &err) == 0);
        assert_int_equal(cut_cost(sides, costs), least);
        for (int k = 0; k < count; k++)
            sides[open[k]] = trial[open[k]];
        assert_memory_equal(sides, trial, sizeof trial);
    }
}

static void a_ring_is_a_narrow_band_and_solves_like_a_dense_matrix(void **state)
{
    (void)state;
    enum { NODES = 21, SIZE = 2, N = NODES * SIZE };
    gr_node_pair pairs[NODES];
    for (int i = 0; i < NODES; i++)
        pairs[i] = (gr_node_pair){5 * i % NODES, 5 * (i + 1) % NODES};
    gr_system system;
    OK(gr_system_new(&system, NODES, SIZE, pairs, NODES, &err) == 0);
    assert_int_equal(system.band, 3 * SIZE);
    double dense[N][N] = {0}, right[N];
    gr_rng rng = gr_rng_make(1, 0);
    for (int k = 0; k < NODES * SIZE * SIZE; k++) {
        int i = pairs[k / 4].a * SIZE + k % 2, j = pairs[k / 4].b * SIZE + k / 2 % 2;
        dense[i][j] = dense[j][i] = gr_rng_uniform(&rng, -1, 1);
    }
    for (int i = 0; i < N; i++) {
        dense[i][i] = 5;
        gr_system_add_right(&system, i / SIZE, i % SIZE, right[i] = gr_rng_normal(&rng));
        for (int j = 0; j < N; j++)
            if (dense[i][j] != 0)
                gr_system_add(&system, i / SIZE, i % SIZE, j / SIZE, j % SIZE, dense[i][j]);
    }
    assert_true(gr_system_solve(&system, 0) && gr_solve_symmetric((double *)dense, right, N, 1));
    for (int i = 0; i < N; i++)
        BELOW(fabs(gr_system_answer(&system, i / SIZE)[i % SIZE] - right[i]), 1e-12);
    gr_system_free(&system);
}

static void check_warp(const gr_warp_kernels *kernels, const gr_print *print, int count)
{
    float across[GR_STRIP], ahead[GR_STRIP];
    for (int i = 0; i < GR_STRIP; i++) {
        across[i] = 0.71f * i - 4.03f;
        ahead[i] = 1 + 0.002f * i;
    }
    gr_strip strip;
    kernels->warp(&strip, print, &(gr_rays){across, ahead, 0.3713f * count, count}, true);
    for (int i = 0; i < count; i++) {
        double x = across[i] / ahead[i], y = 0.3713f * count / ahead[i], rgb[3];
        const gr_image *picture = &print->picture;
        assert_int_equal(strip.weight[i] > 0,
                         x >= 0 && x <= picture->width && y <= picture->height);
        look_up(rgb, picture, GR_CLAMP(x - 0.5, 0, picture->width - 1), y - 0.5);
        rgb[2] /= pow(1 + (pow(print->gain[2], 8) - 1) * pow(rgb[2] / 255, 8), 0.125);
        for (int c = 0; c < 3; c++)
            BELOW(fabs(strip.color[c][i] - rgb[c] * print->gain[c]), 0.2);
    }
}

static void check_median(const gr_warp_kernels *kernels, int count, gr_rng *rng)
{
    static gr_strip strips[GR_MOST_IN_MEDIAN];
    gr_strip out;
    for (int k = 0; k < count * GR_STRIP; k++) {
        strips[k / GR_STRIP].weight[k % GR_STRIP] = gr_rng_chance(rng, 0.6f);
        strips[k / GR_STRIP].color[2][k % GR_STRIP] = 2 * (float)gr_rng_below(rng, 128);
    }
    uint8_t pixels[GR_STRIP][4];
    kernels->median(&out, strips, count, GR_STRIP);
    kernels->store((uint8_t *)pixels, 4, &out, GR_STRIP);
    for (int i = 0; i < GR_STRIP; i++) {
        double values[GR_MOST_IN_MEDIAN];
        int n = 0;
        for (int k = 0; k < count; k++)
            if (strips[k].weight[i] > 0)
                values[n++] = strips[k].color[2][i];
        double upper = gr_median_of(values, n);
        assert_int_equal(pixels[i][2], n ? (upper + values[(n - 1) / 2]) / 2 : 0);
        assert_int_equal(pixels[i][3], n ? 255 : 0);
    }
}

static void every_build_of_the_kernels_is_right(void **state)
{
    (void)state;
    gr_image picture = paint_world(1, 61, 37);
    gr_album *album = gr_album_new(&err);
    OK(gr_album_put(album, 0, &picture, &err) == 0);
    gr_print print = {
        0, gr_album_get(album, 0), {1, 0, 0, 0, 1, 0, 0, 0, 1}, .gain = {1, 0.5f, 1.75f}};
    gr_rng rng = gr_rng_make(2, 0);
    for (gr_isa isa = 0; isa < GR_ISA_COUNT; isa++) {
        if (!gr_isa_supported(isa))
            continue;
        gr_warp_kernels kernels = GR_FOR_ISA(gr_warp_kernels_of, isa)();
        for (int count = 1; count <= GR_STRIP; count++)
            check_warp(&kernels, &print, count);
        for (int count = 0; count <= GR_MOST_IN_MEDIAN; count++)
            check_median(&kernels, count, &rng);
    }
    gr_album_free(album);
    gr_image_free(&picture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cut_is_the_cheapest_of_all),
        cmocka_unit_test(a_ring_is_a_narrow_band_and_solves_like_a_dense_matrix),
        cmocka_unit_test(every_build_of_the_kernels_is_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
