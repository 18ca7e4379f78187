/* Each operation against its definition, in doubles, a pixel at a time. */
#include "pictures.h"

static void assert_rounds_to(int got, double want)
{
    if (fabs(got - want) > 0.52)
        fail_msg("%s: %d, not %g", getenv("GRABAR_ISA"), got, want);
}

static int clamped(const gr_image *image, int x, int y, int c)
{
    return gr_image_at(image, GR_CLAMP(x, 0, image->width - 1),
                       GR_CLAMP(y, 0, image->height - 1))[c];
}

static void convert_trial(gr_rng *rng)
{
    gr_image in = noise(rng, between(rng, 1, 200), 2, any_channels(rng));
    gr_image out = noise(rng, in.width, 2, any_channels(rng)), one = noise(rng, in.width, 2, 1);
    int channel = between(rng, 0, in.channels - 1);
    gr_image_convert(&out, &in);
    gr_image_channel(&one, &in, channel);
    for (int x = 0; x < 2 * in.width; x++) {
        const uint8_t *p = gr_image_at(&in, x, 0);
        double want[4] = {p[0], p[0], p[0], in.channels == 4 ? p[3] : 255};
        for (int c = 0; c < 3 && in.channels > 1; c++)
            want[c] = p[c];
        if (out.channels == 1)
            want[0] = 0.299 * want[0] + 0.587 * want[1] + 0.114 * want[2];
        for (int c = 0; c < out.channels; c++)
            assert_rounds_to(gr_image_at(&out, x, 0)[c], want[c]);
        assert_int_equal(one.pixels[x], p[channel]);
    }
    gr_image_free(&in);
    gr_image_free(&out);
    gr_image_free(&one);
}

static void table_trial(gr_rng *rng)
{
    gr_image in = noise(rng, between(rng, 1, 300), 1, 1), table = noise(rng, 256, 1, 1), out;
    memset(in.pixels, 7, (size_t)between(rng, 0, in.width));
    assert_ok(gr_image_copy(&out, &in, &err));
    gr_image_lookup(&out, &out, table.pixels);
    for (int x = 0; x < in.width; x++)
        assert_int_equal(out.pixels[x], table.pixels[in.pixels[x]]);
    int level = between(rng, -20, 280);
    gr_image_threshold(&out, &in, level);
    for (int x = 0; x < in.width; x++)
        assert_int_equal(out.pixels[x], in.pixels[x] >= level ? 255 : 0);
    gr_image_free(&in);
    gr_image_free(&out);
    gr_image_free(&table);
}

static double tent(int input, int inputs, int output, int outputs, bool widen)
{
    double ratio = (double)inputs / outputs;
    return fmax(0, 1 - fabs(input + 0.5 - (output + 0.5) * ratio) / (widen ? fmax(ratio, 1) : 1));
}

static double resized(const gr_image *in, gr_rect from, const gr_image *out, int at, bool widen)
{
    int c = at % in->channels, x = at / in->channels % out->width,
        y = at / in->channels / out->width;
    double sum = 0, total = 0;
    for (int j = 0; j < from.height; j++) {
        double down = tent(j, from.height, y, out->height, widen);
        for (int i = 0; i < from.width && down > 0; i++) {
            double weight = down * tent(i, from.width, x, out->width, widen);
            sum += weight * gr_image_at(in, from.x + i, from.y + j)[c];
            total += weight;
        }
    }
    return sum / total;
}

static gr_rect any_part(gr_rng *rng, const gr_image *in)
{
    gr_rect part = {.width = between(rng, 1, in->width), .height = between(rng, 1, in->height)};
    part.x = between(rng, 0, in->width - part.width);
    part.y = between(rng, 0, in->height - part.height);
    return gr_rng_chance(rng, 0.5F) ? part : (gr_rect){0, 0, in->width, in->height};
}

static void resize_trial(gr_rng *rng)
{
    gr_image in = noise(rng, between(rng, 1, 90), between(rng, 1, 12), any_channels(rng));
    gr_image out = noise(rng, between(rng, 1, 90), between(rng, 1, 12), in.channels);
    gr_rect from = any_part(rng, &in);
    assert_ok(gr_image_resize(&out, &in, &from, &err));
    for (int i = 0; i < (int)gr_image_bytes(&out); i++)
        assert_rounds_to(out.pixels[i], resized(&in, from, &out, i, true));
    from.x = in.width - from.width + 1;
    assert_fails(gr_image_resize(&out, &in, &from, &err), "is not a part");
    gr_image_free(&in);
    gr_image_free(&out);
}

static void map_trial(gr_rng *rng)
{
    gr_image in = noise(rng, between(rng, 1, 90), between(rng, 1, 12), 1);
    gr_image shape = {between(rng, 1, 90), between(rng, 1, 12), 1, NULL};
    gr_map source, out;
    assert_ok(gr_map_new(&source, in.width, in.height, &err));
    assert_ok(gr_map_new(&out, shape.width, shape.height, &err));
    for (size_t i = 0; i < gr_image_area(&in); i++)
        source.values[i] = in.pixels[i];
    gr_rect from = any_part(rng, &in);
    assert_ok(gr_map_resize(&out, &source, &from, &err));
    for (int i = 0; i < out.width * out.height; i++)
        assert_float_equal(out.values[i], resized(&in, from, &shape, i, false), 1e-3);
    gr_map_free(&source);
    gr_map_free(&out);
    gr_image_free(&in);
}

static int mirrored(int i, int size)
{
    while (i < 0 || i >= size)
        i = i < 0 ? -1 - i : 2 * size - 1 - i;
    return i;
}

static double texel(const gr_image *in, const gr_warp *warp, double x, double y, int c)
{
    int i = (int)floor(x), j = (int)floor(y);
    if (!warp->reflect && (i < 0 || j < 0 || i >= in->width || j >= in->height))
        return (const uint8_t[]){warp->fill.r, warp->fill.g, warp->fill.b, warp->fill.a}[c];
    return gr_image_at(in, mirrored(i, in->width), mirrored(j, in->height))[c];
}

static double warped(const gr_image *in, const gr_warp *w, double column, double row, int c)
{
    double x = w->m[0] * column + w->m[1] * row + w->m[2];
    double y = w->m[3] * column + w->m[4] * row + w->m[5];
    if (w->nearest)
        return texel(in, w, x, y, c);
    x -= 0.5;
    y -= 0.5;
    double u = x - floor(x), v = y - floor(y);
    return (1 - v) * ((1 - u) * texel(in, w, x, y, c) + u * texel(in, w, x + 1, y, c)) +
           v * ((1 - u) * texel(in, w, x, y + 1, c) + u * texel(in, w, x + 1, y + 1, c));
}

static void warp_trial(gr_rng *rng)
{
    int most = gr_rng_chance(rng, 0.2F) ? 2 : 30;
    gr_image in = noise(rng, between(rng, 1, most), between(rng, 1, most), any_channels(rng));
    gr_image out = noise(rng, between(rng, 1, 50), between(rng, 1, 12), in.channels);
    gr_warp warp = {.nearest = gr_rng_chance(rng, 0.5F),
                    .reflect = gr_rng_chance(rng, 0.5F),
                    .fill = {10, 200, 30, 40}};
    /* Exact in floats, and never on the line between two pixels. */
    for (int i = 0; i < 6; i++)
        warp.m[i] = i % 3 == 2 ? (float)between(rng, -5, 15) + 1.0F / 256
                               : (float)between(rng, -80, 80) / 64;
    gr_image_warp(&out, &in, &warp);
    for (int y = 0; y < out.height; y++)
        for (int x = 0; x < out.width; x++)
            for (int c = 0; c < in.channels; c++)
                assert_rounds_to(gr_image_at(&out, x, y)[c],
                                 warped(&in, &warp, x + 0.5, y + 0.5, c));
    gr_image_free(&in);
    gr_image_free(&out);
}

static void nearest_trial(gr_rng *rng)
{
    gr_image in = noise(rng, between(rng, 1, 30), between(rng, 1, 9), 1);
    gr_image out = noise(rng, 3 * in.width, 2 * in.height, 1);
    gr_image_resize_nearest(&out, &in);
    for (int y = 0; y < out.height; y++)
        for (int x = 0; x < out.width; x++)
            assert_int_equal(*gr_image_at(&out, x, y), *gr_image_at(&in, x / 3, y / 2));
    gr_image_free(&in);
    gr_image_free(&out);
}

static void blur_trial(gr_rng *rng)
{
    gr_image in = noise(rng, between(rng, 1, 40), between(rng, 1, 5), any_channels(rng)), out;
    int radius = between(rng, 1, 4);
    double sigma = radius / 3.0;
    assert_ok(gr_image_copy(&out, &in, &err));
    assert_ok(gr_image_blur(&out, (float)sigma, &err));
    for (int at = 0; at < (int)gr_image_bytes(&in); at++) {
        int x = at / in.channels % in.width, y = at / in.channels / in.width;
        double sum = 0, total = 0;
        for (int j = -radius; j <= radius; j++)
            for (int i = -radius; i <= radius; i++) {
                double weight = exp(-(i * i + j * j) / (2 * sigma * sigma));
                sum += weight * clamped(&in, x + i, y + j, at % in.channels);
                total += weight;
            }
        assert_rounds_to(out.pixels[at], sum / total);
    }
    gr_image_free(&in);
    gr_image_free(&out);
}

static void window_trial(gr_rng *rng)
{
    int (*const filters[])(gr_image *, int, gr_error *) = {gr_mask_dilate, gr_mask_median,
                                                           gr_mask_erode};
    gr_image in = noise(rng, between(rng, 1, 160), between(rng, 1, 12), 1), out;
    int radius = between(rng, 0, 9), side = 2 * radius + 1, kind = between(rng, 0, 2);
    float rare = 1 / (float)(side * side + 1), empty = (const float[]){1 - rare, 0.5F, rare}[kind];
    for (size_t i = 0; i < gr_image_area(&in); i++)
        in.pixels[i] *= !gr_rng_chance(rng, empty);
    /* As in real masks, rows may differ only in a stretch. */
    int left = between(rng, 0, in.width), right = between(rng, left, in.width);
    for (int y = gr_rng_chance(rng, 0.6F) ? 1 : in.height; y < in.height; y++)
        for (int x = 0; x < in.width; x++)
            if (x < left || x >= right)
                *gr_image_at(&in, x, y) = in.pixels[x];
    assert_ok(gr_image_copy(&out, &in, &err));
    assert_ok(filters[kind](&out, side, &err));
    for (int at = 0; at < in.width * in.height; at++) {
        int set = 0;
        for (int j = -radius; j <= radius; j++)
            for (int i = -radius; i <= radius; i++)
                set += clamped(&in, at % in.width + i, at / in.width + j, 0) != 0;
        bool want = (const bool[]){set > 0, 2 * set > side * side, set == side * side}[kind];
        assert_int_equal(out.pixels[at], want ? 255 : 0);
    }
    gr_image_free(&in);
    gr_image_free(&out);
}

static void closing_fills_gaps_up_to_its_size(void **state)
{
    (void)state;
    uint8_t row[] = {0, 0, 9, 0, 0, 9, 0, 0, 0, 9},
            want[] = {0, 0, 255, 255, 255, 255, 0, 0, 0, 255};
    gr_image mask = {10, 1, 1, row};
    assert_ok(gr_mask_close(&mask, 3, &err));
    assert_memory_equal(row, want, sizeof want);
    assert_fails(gr_mask_median(&mask, 4, &err), "must be odd");
    memset(row, 1, sizeof row);
    assert_ok(gr_mask_erode(&mask, 255, &err));
    assert_int_equal(row[0], 255);
}

static void run_trials(void **state)
{
    on_every_isa(150, (void (*)(gr_rng *)) * state);
}

int main(void)
{
#define TRIALS(trial)                                                   \
    {                                                                   \
        .name = #trial, .test_func = run_trials, .initial_state = trial \
    }
    const struct CMUnitTest tests[] = {
        TRIALS(convert_trial),
        TRIALS(table_trial),
        TRIALS(resize_trial),
        TRIALS(map_trial),
        TRIALS(warp_trial),
        TRIALS(nearest_trial),
        TRIALS(blur_trial),
        TRIALS(window_trial),
        cmocka_unit_test(closing_fills_gaps_up_to_its_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
