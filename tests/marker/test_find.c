#include "marker/stages.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static gr_error err;

typedef struct {
    const char *name;
    float side, squash, blur, noise;
    float shadow;    /* the light on the left half */
    float tolerance; /* of the mean corner error */
} conditions;

/* A marker in the middle of a grey picture, with 9 samples a pixel. */
static gr_marker photograph(gr_image *out, gr_dictionary dictionary, const conditions *c,
                            gr_rng *rng)
{
    gr_marker marker = {.id = (int)gr_rng_below(rng, (uint64_t)dictionary.count)};
    int size = (int)(2.2f * c->side) + (int)gr_rng_below(rng, 9), cells = dictionary.side + 2;
    float roll = gr_rng_uniform(rng, 0, 7), heading = gr_rng_uniform(rng, 0, 7);
    for (int i = 0; i < 4; i++) {
        float x = 0.707f * cosf(roll + (float)i * GR_PI / 2),
              y = 0.707f * sinf(roll + (float)i * GR_PI / 2);
        float scale = c->side / (1 + 0.1f * y);
        y *= c->squash;
        marker.corners[i] =
            (gr_vec2){(float)size / 2 + scale * (x * cosf(heading) - y * sinf(heading)),
                      (float)size / 2 + scale * (x * sinf(heading) + y * cosf(heading))};
    }
    gr_image face;
    gr_homography map;
    assert_int_equal(gr_marker_draw(&face, dictionary, marker.id, 1, 2, &err), 0);
    assert_int_equal(gr_image_new(out, size, size, 1, &err), 0);
    assert_true(gr_homography_of_square(&map, marker.corners));
    map = gr_homography_inverse(&map);
    for (int y = 0; y < size; y++)
        for (int x = 0; x < size; x++) {
            float sum = 0;
            for (int i = 0; i < 9; i++) {
                gr_vec2 at =
                    gr_homography_point(&map, x + (i - 4) / 9.0, y + ((4 * i + 6) % 9 - 4) / 9.0);
                float u = at.x * (float)cells + 2, v = at.y * (float)cells + 2;
                bool inside = GR_MIN(u, v) >= 0 && GR_MAX(u, v) < (float)face.width;
                sum += !inside ? 110.0f : *gr_image_at(&face, (int)u, (int)v) ? 210.0f : 35.0f;
            }
            float lit = GR_CLAMP((float)(2 * x - size) / 12, 0.0f, 1.0f);
            *gr_image_at(out, x, y) = (uint8_t)(sum / 9 * (c->shadow + (1 - c->shadow) * lit));
        }
    assert_int_equal(gr_image_blur(out, c->blur, &err), 0);
    for (size_t i = 0; i < gr_image_area(out); i++) {
        float level = (float)out->pixels[i] + c->noise * gr_rng_normal(rng);
        out->pixels[i] = (uint8_t)GR_CLAMP(level, 0, 255);
    }
    gr_image_free(&face);
    return marker;
}

static void markers_are_found_in_poor_pictures(void **state)
{
    (void)state;
    const conditions cases[] = {
        {"plain", 50, 0.8f, 0.6f, 2, 1, 0.1f},  {"small", 19, 1, 0.5f, 2, 1, 0.2f},
        {"steep", 70, 0.3f, 0.6f, 2, 1, 0.3f},  {"blurred", 55, 0.9f, 2.2f, 2, 1, 0.5f},
        {"noisy", 50, 0.9f, 0.6f, 16, 1, 0.4f}, {"shaded", 50, 0.9f, 0.6f, 2, 0.4f, 0.5f},
        {"large", 170, 0.9f, 3, 5, 1, 0.4f},
    };
    gr_rng rng = gr_rng_make(1, 0);
    for (int side = 4; side <= 7; side++) {
        gr_dictionary dictionary = {side, 250};
        gr_marker_finder *finder = gr_marker_finder_new(dictionary, &err);
        for (size_t i = 0; i < 3 * GR_COUNT(cases); i++) {
            const conditions *c = &cases[i % GR_COUNT(cases)];
            gr_image picture;
            gr_marker want = photograph(&picture, dictionary, c, &rng);
            const gr_marker *got;
            if (gr_find_markers(finder, &picture, &got, &err) != 1 || got->id != want.id)
                fail_msg("the %s marker %d of %dx%d is missed", c->name, want.id, side, side);
            float error = 0;
            for (int k = 0; k < 4; k++)
                error += gr_span(got->corners[k], want.corners[k]) / 4;
            if (!(error < c->tolerance))
                fail_msg("the %s marker of %dx%d is %.2f pixels out", c->name, side, side, error);
            gr_image_free(&picture);
        }
        gr_marker_finder_free(finder);
    }
}

static int count_markers(gr_dictionary dictionary, const gr_image *picture)
{
    const gr_marker *markers;
    gr_marker_finder *finder = gr_marker_finder_new(dictionary, &err);
    int count = gr_find_markers(finder, picture, &markers, &err);
    gr_marker_finder_free(finder);
    return count;
}

static void clutter_and_other_dictionaries_hold_no_markers(void **state)
{
    (void)state;
    gr_rng rng = gr_rng_make(2, 0);
    for (int i = 0; i < 60; i++) {
        gr_image picture;
        photograph(&picture, (gr_dictionary){5 + i % 3, 1000},
                   &(conditions){"", 40, 0.9f, 0.8f, 2, 1, 0}, &rng);
        assert_int_equal(count_markers((gr_dictionary){4, 1000}, &picture), 0);
        gr_image_free(&picture);
        /* Overlapping boxes, in pictures of every size from one pixel. */
        assert_int_equal(gr_image_new(&picture, 1 + 5 * i, 1 + 7 * i % 190, 1, &err), 0);
        memset(picture.pixels, 200, gr_image_area(&picture));
        for (int box = 0; box < 2 * i; box++) {
            int left = (int)gr_rng_below(&rng, (uint64_t)picture.width),
                level = (int)gr_rng_below(&rng, 256);
            int top = (int)gr_rng_below(&rng, (uint64_t)picture.height),
                size = 2 + 60 / (1 + box % 9);
            for (int y = top; y < GR_MIN(top + size, picture.height); y++)
                memset(gr_image_at(&picture, left, y), level,
                       (size_t)GR_MIN(size, picture.width - left));
        }
        assert_int_equal(count_markers((gr_dictionary){4, 1000}, &picture), 0);
        gr_image_free(&picture);
    }
}

static void a_few_wrong_cells_are_corrected(void **state)
{
    (void)state;
    const gr_dictionary dictionary = {6, 250};
    gr_image picture;
    assert_int_equal(gr_marker_draw(&picture, dictionary, 23, 5, 1, &err), 0);
    for (int wrong = 0; wrong <= 5; wrong++) {
        assert_int_equal(count_markers(dictionary, &picture), wrong <= 4);
        for (int i = 0; i < 25; i++)
            *gr_image_at(&picture, 10 + 5 * wrong + i % 5, 10 + 5 * wrong + i / 5) ^= 255;
    }
    gr_image_free(&picture);
}

static void sides_are_followed_straight_or_bent(void **state)
{
    (void)state;
    const gr_dictionary dictionary = {5, 50};
    gr_marker_finder *finder = gr_marker_finder_new(dictionary, &err);
    gr_image face, picture;
    assert_int_equal(gr_marker_draw(&face, dictionary, 9, 10, 2, &err), 0);
    assert_int_equal(gr_image_new(&picture, 100, 110, 1, &err), 0);
    for (int i = 0; i < 12; i++) {
        /* Each row slides to the left. A lean of about a pixel makes a single stair. */
        float start = (float)i / 10, lean = i < 10 ? 1.2f : 2, bend = i < 10 ? 0 : 1.5f;
        for (int y = 0; y < picture.height; y++) {
            float down = ((float)y - 19.5f) / 70,
                  slide = 2 + start + lean * down + 4 * bend * down * (1 - down);
            for (int x = 0; x < picture.width; x++) {
                const uint8_t *pair = gr_image_at(&face, x + (int)GR_MAX(slide, 0), y);
                *gr_image_at(&picture, x, y) =
                    (uint8_t)(pair[0] + (pair[1] - pair[0]) * fmodf(GR_MAX(slide, 0), 1));
            }
        }
        const gr_marker *got;
        assert_int_equal(gr_find_markers(finder, &picture, &got, &err), 1);
        assert_true(gr_span(got->corners[0], (gr_vec2){17.5f - start, 19.5f}) < 0.1f);
        assert_true(gr_span(got->corners[2], (gr_vec2){87.5f - start - lean, 89.5f}) < 0.1f);
    }
    gr_image_free(&face);
    gr_image_free(&picture);
    gr_marker_finder_free(finder);
}

static void a_large_marker_needs_little_margin(void **state)
{
    (void)state;
    const gr_dictionary dictionary = {6, 250};
    gr_image face, picture;
    assert_int_equal(gr_marker_draw(&face, dictionary, 3, 75, 0, &err), 0);
    for (int i = 0; i < 6; i++) {
        int margin = 3 + 7 * (i / 2), black = i % 2 * 40, size = face.width + 2 * (margin + black);
        assert_int_equal(gr_image_new(&picture, size, size, 1, &err), 0);
        memset(picture.pixels, 0, gr_image_area(&picture));
        for (int y = black; y < size - black; y++)
            memset(gr_image_at(&picture, black, y), 255, (size_t)(size - 2 * black));
        for (int y = 0; y < face.height; y++)
            memcpy(gr_image_at(&picture, black + margin, black + margin + y),
                   gr_image_at(&face, 0, y), (size_t)face.width);
        if (count_markers(dictionary, &picture) != 1)
            fail_msg("missed with %d white pixels, and %d black beyond", margin, black);
        gr_image_free(&picture);
    }
    gr_image_free(&face);
}

static void dictionaries_are_named_as_in_opencv(void **state)
{
    (void)state;
    gr_dictionary dictionary;
    gr_image picture;
    assert_int_equal(gr_dictionary_parse(&dictionary, "6x6_200", &err), -1);
    assert_int_equal(gr_dictionary_parse(&dictionary, "DICT_4X4_50", &err), 0);
    assert_int_equal(gr_marker_code(dictionary, 0), 0xb532);
    assert_int_equal(gr_marker_draw(&picture, dictionary, 50, 1, 1, &err), -1);
}

static int mean_of_four(const int v[4])
{
    return ((v[0] + v[1] + 1) / 2 + (v[2] + v[3] + 1) / 2 + 1) / 2;
}

static bool is_dark(const gr_image *grey, int x, int y, int noise)
{
    int columns[4], rows[4];
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++)
            rows[j] = *gr_image_at(grey, GR_CLAMP(x - 3 + 2 * i, 0, grey->width - 1),
                                   GR_CLAMP(y - 3 + 2 * j, 0, grey->height - 1));
        columns[i] = mean_of_four(rows);
    }
    int mean = mean_of_four(columns);
    return mean - *gr_image_at(grey, x, y) > mean / 32 + noise;
}

static void every_instruction_set_marks_the_same_pixels(void **state)
{
    (void)state;
    enum { HEIGHT = 9, SHIFT = 8, WIDEST = 140 };
    gr_rng rng = gr_rng_make(3, 0);
    for (int width = 1; width <= WIDEST; width += 3) {
        gr_image grey;
        assert_int_equal(gr_image_new(&grey, width, HEIGHT, 1, &err), 0);
        for (size_t i = 0; i < gr_image_area(&grey); i++)
            grey.pixels[i] = (uint8_t)gr_rng_next(&rng);
        uint64_t want[(HEIGHT + 2) << (SHIFT - 6)] = {0};
        gr_bit_plane plane = {want, width, HEIGHT, SHIFT};
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < width; x++)
                gr_plane_row(&plane, y)[x / 64] |= (uint64_t)is_dark(&grey, x, y, 7) << x % 64;
        for (gr_isa isa = GR_PORTABLE; isa < GR_ISA_COUNT; isa++) {
            uint64_t got[GR_COUNT(want)] = {0};
            uint8_t scratch[GR_DARK_SCRATCH(WIDEST)];
            if (!gr_isa_supported(isa))
                continue;
            GR_FOR_ISA(gr_mark_dark, isa)
            (&(gr_bit_plane){got, width, HEIGHT, SHIFT}, &grey, 7, scratch);
            assert_memory_equal(got, want, sizeof want);
        }
        gr_image_free(&grey);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markers_are_found_in_poor_pictures),
        cmocka_unit_test(clutter_and_other_dictionaries_hold_no_markers),
        cmocka_unit_test(a_few_wrong_cells_are_corrected),
        cmocka_unit_test(sides_are_followed_straight_or_bent),
        cmocka_unit_test(a_large_marker_needs_little_margin),
        cmocka_unit_test(dictionaries_are_named_as_in_opencv),
        cmocka_unit_test(every_instruction_set_marks_the_same_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
