#include "pictures.h"

#include <grabar/draw.h>

static const gr_color WHITE = {255, 255, 255, 255};

/* The white on a black canvas, in whole pixels. */
static double ink(const gr_image *canvas)
{
    double sum = 0;
    for (size_t i = 0; i < gr_image_bytes(canvas); i++)
        sum += canvas->pixels[i];
    return sum / (3 * 255);
}

static void shapes_cover_their_area(void **state)
{
    (void)state;
    gr_image canvas = flat_picture(100, 80, 3, 0);
    gr_draw_fill(&canvas, (gr_rect){-5, 70, 15, 2000000000}, WHITE);
    assert_float_equal(ink(&canvas), 100, 0);
    gr_draw_rect(&canvas, (gr_rect){20, 20, 10, 8}, 2, (gr_color){255, 255, 255, 51});
    assert_float_equal(ink(&canvas), 100 + (80 - 24) / 5.0, 1e-4);
    gr_draw_image(&canvas, &(gr_image){2, 1, 4, (uint8_t[]){9, 9, 9, 255, 250, 100, 0, 51}}, -1, 0);
    assert_memory_equal(canvas.pixels, ((uint8_t[]){50, 20, 0, 0}), 4);

    gr_rng rng = gr_rng_make(1, 0);
    for (int trial = 0; trial < 50; trial++) {
        float angle = gr_rng_uniform(&rng, 0, 7), dx = 30 * cosf(angle), dy = 30 * sinf(angle);
        memset(canvas.pixels, 0, gr_image_bytes(&canvas));
        gr_draw_line(&canvas, 50 - dx, 40 - dy, 50 + dx, 40 + dy, 4, WHITE);
        assert_float_equal(ink(&canvas), 60 * 4 + M_PI * 2 * 2, 6);
    }
    memset(canvas.pixels, 0, gr_image_bytes(&canvas));
    gr_draw_line(&canvas, -1000, 10, 1000, 10, 2, WHITE);
    gr_draw_line(&canvas, NAN, 30, 50, 30, 2, WHITE);
    assert_float_equal(ink(&canvas), 200, 0.1);
    gr_image_free(&canvas);
}

static void text_stays_in_its_measured_box(void **state)
{
    (void)state;
    gr_font *font = gr_font_open(NULL, &err);
    assert_non_null(font);
    assert_int_equal(gr_text_width(font, "é", 20), gr_text_width(font, "e", 20));
    assert_int_equal(gr_text_width(font, "\xe2\x82", 20), gr_text_width(font, "\xef\xbf\xbd", 20));
    gr_image canvas = flat_picture(200, 40, 3, 0);
    gr_draw_text(&canvas, font, "Größe Ω", 10, 10, 20, WHITE);
    assert_true(ink(&canvas) > 100);
    gr_draw_fill(&canvas, (gr_rect){10, 10, gr_text_width(font, "Größe Ω", 20), 20},
                 (gr_color){.a = 255});
    assert_float_equal(ink(&canvas), 0, 0);
    gr_image_free(&canvas);
    gr_font_free(font);
    assert_null(gr_font_open("/proc/self/exe", &err));
    assert_non_null(strstr(err.message, "not a TrueType font"));
}

static size_t count_color(const gr_image *image, const uint8_t rgb[3])
{
    size_t count = 0;
    for (size_t i = 0; i < gr_image_area(image); i++)
        count += memcmp(image->pixels + 3 * i, rgb, 3) == 0;
    return count;
}

static void tiles_keep_their_shape(void **state)
{
    (void)state;
    gr_sheet sheet;
    gr_image wide = flat_picture(200, 100, 1, 255);
    assert_ok(gr_sheet_new(&sheet, 2, 2, 40, 40, &err));
    assert_ok(gr_sheet_put(&sheet, 1, 1, &wide, "a caption far longer than its tile", &err));
    assert_int_equal(count_color(&sheet.image, (uint8_t[]){255, 255, 255}), 40 * 20);
    gr_sheet_free(&sheet);
    assert_fails(gr_sheet_new(&sheet, 100000, 100000, 256, 256, &err), "too large");
    gr_image_free(&wide);
}

static void plots_any_series(void **state)
{
    (void)state;
    static const float x[] = {0, 1, 2},
                       ys[][3] = {{1, 2, 3}, {5, 5, 5}, {NAN, 1e-30F, 1e30F}, {0, -1, 7}};
    for (size_t i = 0; i < 2 * GR_COUNT(ys); i++) {
        gr_series series[] = {{NULL, x, ys[i / 2], 3}, {"empty", x, x, 0}};
        gr_panel panels[] = {{"loss", "step", series, 2, i % 2}, {0}};
        gr_image plot;
        assert_ok(gr_plot(&plot, panels, 2, &err));
        assert_true(count_color(&plot, (uint8_t[]){0, 114, 178}) >= 9);
        gr_image_free(&plot);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_cover_their_area),
        cmocka_unit_test(text_stays_in_its_measured_box),
        cmocka_unit_test(tiles_keep_their_shape),
        cmocka_unit_test(plots_any_series),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
