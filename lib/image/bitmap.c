/* BMP and TGA, through stb_image. Its other decoders have known holes, and are compiled out. */
#include "codecs.h"

#ifndef __clang_analyzer__ /* stb is not ours to lint */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#pragma GCC diagnostic ignored "-Wunused-function" /* it declares what it leaves out */
#endif
#define STBI_ONLY_BMP
#define STBI_ONLY_TGA
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#include <stb_image.h>

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* From memory stb reads zeros past the end; through callbacks a cut file can be told. */
typedef struct {
    const uint8_t *data;
    size_t size, at;
    const char *lookahead; /* stb's own buffer, which it fills first and may overask for */
    bool cut;
} source;

static int read_bytes(void *context, char *to, int wanted)
{
    source *s = context;
    if (!s->lookahead)
        s->lookahead = to;
    size_t count = GR_MIN((size_t)wanted, s->size - s->at);
    memcpy(to, s->data + s->at, count);
    s->at += count;
    s->cut |= to == s->lookahead ? count == 0 : count < (size_t)wanted;
    return (int)count;
}

static void skip_bytes(void *context, int count)
{
    source *s = context;
    s->at += GR_MIN((size_t)count, s->size - s->at);
}

static int at_end(void *context)
{
    const source *s = context;
    return s->at == s->size;
}

int gr_bitmap_read(gr_image *out, gr_image_info *info, const uint8_t *data, size_t size,
                   gr_error *err)
{
    if (gr_bmp_is_rle(data, size))
        return gr_bmp_rle_read(out, info, data, size, err);
    int width, height, channels;
    if (size > INT_MAX || !stbi_info_from_memory(data, (int)size, &width, &height, &channels))
        return gr_fail(err, "not a PNG, JPEG, BMP or TGA picture that can be read");
    int64_t rows = llabs(height); /* negative in a top-down BMP */
    if (gr_check_size(width, rows, err) < 0 || gr_check_data(width, rows, size, err) < 0)
        return -1;
    *info = (gr_image_info){width, (int)rows, channels == 2 ? 4 : channels, 8, false};
    if (!out)
        return 0;

    const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, at_end};
    source s = {.data = data, .size = size};
    uint8_t *pixels =
        stbi_load_from_callbacks(&callbacks, &s, &width, &height, &channels, info->channels);
    if (!pixels)
        return gr_fail(err, "bad BMP or TGA: %s", stbi_failure_reason());
    if (s.cut) {
        free(pixels);
        return gr_fail(err, "the picture is cut short");
    }
    *out = (gr_image){width, height, info->channels, pixels};
    return 0;
}
