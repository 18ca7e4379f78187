/* What the file formats give to decode.c. */
#ifndef GRABAR_CODECS_H
#define GRABAR_CODECS_H

#include <grabar/image.h>

#define GR_PNG_SIGNATURE "\x89PNG\r\n\x1a\n"

enum {
    GR_PNG_GREY = 0,
    GR_PNG_RGB = 2,
    GR_PNG_INDEXED = 3,
    GR_PNG_GREY_ALPHA = 4,
    GR_PNG_RGBA = 6
};
enum { GR_FILTER_NONE, GR_FILTER_SUB, GR_FILTER_UP, GR_FILTER_AVERAGE, GR_FILTER_PAETH };

typedef struct {
    gr_image_info info;
    int width, height; /* as stored */
    int samples;       /* per pixel, as stored */
    int orientation;
    bool interlaced, keyed;
    unsigned key[3]; /* the colour that is transparent, if keyed */
    gr_palette palette;
    const uint8_t *data, *end; /* from the first IDAT chunk to the end of the file */
} gr_png;

int gr_png_open(gr_png *png, const uint8_t *data, size_t size, gr_error *err);
/* Upright pixels, a byte per sample or two (big-endian) at 16 bits. Release them with free(). */
uint8_t *gr_png_samples(const gr_png *png, gr_error *err);
/* `above` is the row before, already unfiltered. False for an unknown filter. */
bool gr_png_unfilter(int filter, uint8_t *row, const uint8_t *above, size_t size, size_t step);
int gr_png_decode(gr_image *out, const gr_png *png, gr_error *err);

/* These read the header alone when `out` is NULL. `channels` is a wish, which may be ignored. */
int gr_jpeg_read(gr_image *out, gr_image_info *info, const uint8_t *data, size_t size, int channels,
                 gr_error *err);
int gr_bitmap_read(gr_image *out, gr_image_info *info, const uint8_t *data, size_t size,
                   gr_error *err);
bool gr_bmp_is_rle(const uint8_t *data, size_t size);
int gr_bmp_rle_read(gr_image *out, gr_image_info *info, const uint8_t *data, size_t size,
                    gr_error *err);
int gr_pfm_read(gr_map *out, gr_image_info *info, const uint8_t *data, size_t size, gr_error *err);

/* Neither zeroed nor aligned, so that the pages of one frame are recycled for the next. */
void *gr_alloc_plain(size_t size, gr_error *err);
int gr_check_size(int64_t width, int64_t height, gr_error *err);

/* Refuses a few bytes that claim a huge picture, before its memory is taken. Nothing that checks
 * this can spend less than a bit on a block of 8x8, and 4 megapixels are always allowed. */
static inline int gr_check_data(int64_t width, int64_t height, size_t size, gr_error *err)
{
    if (width * height <= 1 << 22 || (size_t)(width * height) / 512 <= size)
        return 0;
    return gr_fail(err, "the picture is cut short: it has too little data for %dx%d", (int)width,
                   (int)height);
}

/* The EXIF orientation, 1..8, in TIFF-structured bytes; 1 when there is none. */
int gr_exif_orientation(const uint8_t *tiff, size_t size);
/* The upright size of a picture. */
void gr_orient_size(gr_image_info *info, int width, int height, int orientation);
/* Turns a picture upright; `channels` may be any count of bytes. Frees it on failure. */
int gr_orient(gr_image *image, int orientation, gr_error *err);

#endif
