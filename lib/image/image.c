/* Making pictures, and operations on single pixels. */
#include "codecs.h"
#include "kernels.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, LARGE_PICTURE = 4 * HUGE_PAGE };

void *gr_alloc_plain(size_t size, gr_error *err)
{
    char *memory = malloc(GR_MAX(size, 1));
    if (!memory) {
        gr_error_set(err, "out of memory for a picture (%zu bytes)", size);
    } else if (size >= LARGE_PICTURE) {
        /* Faulting a photo in page by page takes as long as decoding it. */
        size_t before = -(uintptr_t)memory % HUGE_PAGE;
        madvise(memory + before, (size - before) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
    return memory;
}

int gr_check_size(int64_t width, int64_t height, gr_error *err)
{
    if (width < 1 || height < 1)
        return gr_fail(err, "a picture of %lldx%lld has no pixels", (long long)width,
                       (long long)height);
    if (width > GR_MAX_SIDE || height > GR_MAX_SIDE || width * height > GR_MAX_PIXELS)
        return gr_fail(
            err, "a picture of %lldx%lld is too large (at most %d a side and %d million pixels)",
            (long long)width, (long long)height, GR_MAX_SIDE, GR_MAX_PIXELS / 1000000);
    return 0;
}

static void *new_pixels(int width, int height, size_t pixel_size, gr_error *err)
{
    if (gr_check_size(width, height, err) < 0)
        return NULL;
    return gr_alloc_plain((size_t)width * (size_t)height * pixel_size, err);
}

int gr_image_new(gr_image *out, int width, int height, int channels, gr_error *err)
{
    uint8_t *pixels = new_pixels(width, height, (size_t)channels, err);
    *out = pixels ? (gr_image){width, height, channels, pixels} : (gr_image){0};
    return pixels ? 0 : -1;
}

int gr_image_copy(gr_image *out, const gr_image *in, gr_error *err)
{
    if (gr_image_new(out, in->width, in->height, in->channels, err) < 0)
        return -1;
    memcpy(out->pixels, in->pixels, gr_image_bytes(in));
    return 0;
}

void gr_image_free(gr_image *image)
{
    if (!image)
        return;
    free(image->pixels);
    *image = (gr_image){0};
}

int gr_image_expect(const gr_image *image, const char *name, int width, int height, int channels,
                    gr_error *err)
{
    if (!image)
        return gr_fail(err, "'%s' is missing", name);
    if (image->width != width || image->height != height)
        return gr_fail(err, "'%s' is %dx%d, not %dx%d", name, image->width, image->height, width,
                       height);
    if (image->channels != channels)
        return gr_fail(err, "'%s' has %d channels, not %d", name, image->channels, channels);
    return 0;
}

int gr_map_new(gr_map *out, int width, int height, gr_error *err)
{
    float *values = new_pixels(width, height, sizeof *values, err);
    *out = values ? (gr_map){width, height, values} : (gr_map){0};
    return values ? 0 : -1;
}

void gr_map_free(gr_map *map)
{
    if (!map)
        return;
    free(map->values);
    *map = (gr_map){0};
}

void gr_image_convert(gr_image *out, const gr_image *in)
{
    if (out->channels == in->channels)
        memcpy(out->pixels, in->pixels, gr_image_bytes(in));
    else
        GR_BEST(gr_convert_pixels)(out, in);
}

int gr_image_set_channels(gr_image *image, int channels, gr_error *err)
{
    if (image->channels == channels)
        return 0;
    gr_image converted;
    int rc = gr_image_new(&converted, image->width, image->height, channels, err);
    if (rc == 0)
        gr_image_convert(&converted, image);
    gr_image_free(image);
    *image = converted;
    return rc;
}

void gr_image_channel(gr_image *out, const gr_image *in, int channel)
{
    GR_BEST(gr_pick_channel)(out, in, channel);
}

void gr_image_lookup(gr_image *out, const gr_image *in, const uint8_t table[256])
{
    GR_BEST(gr_lookup_bytes)(out->pixels, in->pixels, gr_image_bytes(in), table);
}

void gr_image_threshold(gr_image *out, const gr_image *in, int level)
{
    if (level > 255)
        memset(out->pixels, 0, gr_image_bytes(in));
    else
        GR_BEST(gr_threshold_bytes)
    (out->pixels, in->pixels, gr_image_bytes(in), (uint8_t)GR_MAX(level, 0));
}
