/* What the tests of pictures share. */
#ifndef GRABAR_TEST_PICTURES_H
#define GRABAR_TEST_PICTURES_H

#include <grabar/image.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static gr_error err;

#define assert_ok(call)                  \
    do {                                 \
        if ((call) < 0)                  \
            fail_msg("%s", err.message); \
    } while (0)

#define assert_fails(call, cause)                                   \
    do {                                                            \
        assert_true((call) < 0);                                    \
        if (!strstr(err.message, cause))                            \
            fail_msg("'%s' does not say '%s'", err.message, cause); \
    } while (0)

static inline int between(gr_rng *rng, int low, int high)
{
    return low + (int)gr_rng_below(rng, (uint64_t)high - (uint64_t)low + 1);
}

static inline gr_image flat_picture(int width, int height, int channels, int value)
{
    gr_image image;
    assert_ok(gr_image_new(&image, width, height, channels, &err));
    memset(image.pixels, value, gr_image_bytes(&image));
    return image;
}

static inline gr_image noise(gr_rng *rng, int width, int height, int channels)
{
    gr_image image = flat_picture(width, height, channels, 0);
    for (size_t i = 0; i < gr_image_bytes(&image); i++)
        image.pixels[i] = (uint8_t)gr_rng_next(rng);
    return image;
}

static inline int any_channels(gr_rng *rng)
{
    return (const int[]){1, 3, 4}[gr_rng_below(rng, 3)];
}

static inline void assert_same_picture(const gr_image *a, const gr_image *b)
{
    assert_true(gr_image_same_size(a, b));
    assert_int_equal(a->channels, b->channels);
    assert_memory_equal(a->pixels, b->pixels, gr_image_bytes(a));
}

/* Runs seeded trials on each instruction set of this CPU. */
static inline void on_every_isa(int trials, void (*trial)(gr_rng *rng))
{
    for (gr_isa isa = GR_PORTABLE; isa < GR_ISA_COUNT; isa++) {
        if (!gr_isa_supported(isa))
            continue;
        setenv("GRABAR_ISA", gr_isa_name(isa), 1);
        for (int seed = 0; seed < trials; seed++) {
            gr_rng rng = gr_rng_make((uint64_t)seed, 0);
            trial(&rng);
        }
    }
}

#endif
