/* Pictures and float maps: codecs, resampling and filters. Drawing is in draw.h.
 *
 * *_new, *_decode and *_copy fill an empty value that the caller frees, and leave it empty on
 * failure. Every other operation writes to an `out` that the caller has made, so buffers can be
 * reused or borrowed; `out` must not overlap the input unless the operation says so. All of it is
 * safe to call from several threads. Pixel (x, y) has its centre at (x + 0.5, y + 0.5). */
#ifndef GRABAR_IMAGE_H
#define GRABAR_IMAGE_H

#include <grabar/base.h>

enum { GR_MAX_SIDE = 65500, GR_MAX_PIXELS = 1 << 28 };

/* 8-bit grey (1 channel), RGB (3) or RGBA (4, not premultiplied); interleaved, with no padding. */
typedef struct {
    int width, height, channels;
    uint8_t *pixels;
} gr_image;

/* One float per pixel: depth, probability. */
typedef struct {
    int width, height;
    float *values;
} gr_map;

typedef struct {
    uint8_t r, g, b, a;
} gr_color;

typedef struct {
    int x, y, width, height;
} gr_rect;

/* The pixels start undefined. A size past the limits is an error. */
int gr_image_new(gr_image *out, int width, int height, int channels, gr_error *err);
int gr_image_copy(gr_image *out, const gr_image *in, gr_error *err);
void gr_image_free(gr_image *image);
int gr_map_new(gr_map *out, int width, int height, gr_error *err);
void gr_map_free(gr_map *map);

static inline size_t gr_image_area(const gr_image *image)
{
    return (size_t)image->width * (size_t)image->height;
}

static inline size_t gr_image_bytes(const gr_image *image)
{
    return gr_image_area(image) * (size_t)image->channels;
}

static inline uint8_t *gr_image_at(const gr_image *image, int x, int y)
{
    return image->pixels + ((size_t)y * (size_t)image->width + (size_t)x) * (size_t)image->channels;
}

static inline bool gr_image_same_size(const gr_image *a, const gr_image *b)
{
    return a->width == b->width && a->height == b->height;
}

/* Fails, naming the picture, if it is NULL or has another shape. */
int gr_image_expect(const gr_image *image, const char *name, int width, int height, int channels,
                    gr_error *err);

/* Decoding. The format (PNG, JPEG, BMP, TGA, PFM) is told from the bytes. Messages give the cause;
 * the caller adds the file's name. */

typedef struct {
    int width, height; /* after EXIF rotation */
    int channels;      /* 1, 3, or 4 when the file has any transparency */
    int bits;          /* per channel, as stored */
    bool indexed;      /* a PNG with a palette */
} gr_image_info;

/* Reads the header alone. */
int gr_image_probe(gr_image_info *info, const void *data, size_t size, gr_error *err);
/* The picture as it looks, with 1, 3 or 4 channels, or 0 for the file's own. */
int gr_image_decode(gr_image *out, const void *data, size_t size, int channels, gr_error *err);

typedef struct {
    int count;
    gr_color colors[256];
} gr_palette;

/* The stored numbers of a label picture, as one channel: palette indices (with the colours in
 * `palette`, which may be NULL), or grey values (palette->count is 0). Grey of 1, 2 or 4 bits is
 * not scaled. 16-bit values under 256 are kept, and else scaled to 8 bits. RGB is read as grey if
 * it is grey, and else as indices into its own colours in rising order; over 256 is an error. */
int gr_image_decode_labels(gr_image *out, gr_palette *palette, const void *data, size_t size,
                           gr_error *err);
/* The stored numbers of a one-channel PFM, or of a grey PNG of 8 or 16 bits (unscaled). */
int gr_map_decode(gr_map *out, const void *data, size_t size, gr_error *err);

/* Encoding. Each returns the file's bytes, to release with free(), and their count in *size. */

typedef enum {
    GR_PNG_STORED, /* for pipes: little more than a copy, both ways */
    GR_PNG_FAST,   /* for files */
} gr_png_mode;

/* With a palette, the picture has one channel of indices; else pass NULL. */
void *gr_png_encode(const gr_image *image, const gr_palette *palette, gr_png_mode mode,
                    size_t *size, gr_error *err);
/* Whether these bytes are a PNG that was written without compression. */
bool gr_png_is_stored(const void *data, size_t size);
/* Quality is 1..100. Alpha is dropped. */
void *gr_jpeg_encode(const gr_image *image, int quality, size_t *size, gr_error *err);
void *gr_pfm_encode(const gr_map *map, size_t *size, gr_error *err);

/* Channels. `out` has the size of `in`. */

/* To the channels of `out`. Grey is Rec. 601 luma; alpha is dropped, or added as 255. */
void gr_image_convert(gr_image *out, const gr_image *in);
/* Replaces a picture that owns its pixels with its conversion; on failure it is freed. */
int gr_image_set_channels(gr_image *image, int channels, gr_error *err);
/* One channel of `in`. */
void gr_image_channel(gr_image *out, const gr_image *in, int channel);
/* Every byte through a table of 256; `out` may be `in`. */
void gr_image_lookup(gr_image *out, const gr_image *in, const uint8_t table[256]);
/* Every byte becomes 255 if it is at least `level`, else 0; `out` may be `in`. */
void gr_image_threshold(gr_image *out, const gr_image *in, int level);

/* Resampling, to the size of `out`, which has the channels of `in`. */

/* Bilinear when growing, and a triangle filter as wide as the ratio when shrinking (Pillow's
 * BILINEAR). Channels are filtered apart. `from` is a part of `in`, or NULL for all of it. */
int gr_image_resize(gr_image *out, const gr_image *in, const gr_rect *from, gr_error *err);
/* The same into a new picture of this size, which the caller frees. It is empty after a failure. */
int gr_image_resized(gr_image *out, const gr_image *in, const gr_rect *from, int width, int height,
                     gr_error *err);
/* Bilinear, with half-pixel centres (PyTorch's align_corners=False); `from` as above. */
int gr_map_resize(gr_map *out, const gr_map *in, const gr_rect *from, gr_error *err);

typedef struct {
    /* From a point of `out` to the point of `in` that it shows:
     * x' = m[0] x + m[1] y + m[2], y' = m[3] x + m[4] y + m[5]. */
    float m[6];
    bool nearest;  /* for labels; else bilinear */
    bool reflect;  /* mirror `in` about its edges; else `fill` lies outside */
    gr_color fill; /* r for grey */
} gr_warp;

void gr_image_warp(gr_image *out, const gr_image *in, const gr_warp *warp);
/* Nearest-neighbour resize, for labels. */
void gr_image_resize_nearest(gr_image *out, const gr_image *in);

/* Filters, in place. Edge pixels repeat outwards. */

int gr_image_blur(gr_image *image, float sigma, gr_error *err); /* Gaussian */

/* On one-channel masks, where any value but 0 is set; the result is 0 or 255. The window is a
 * square with an odd side of 1..255, which hardly changes the cost. */
int gr_mask_median(gr_image *mask, int side, gr_error *err);
int gr_mask_dilate(gr_image *mask, int side, gr_error *err);
int gr_mask_erode(gr_image *mask, int side, gr_error *err);
int gr_mask_close(gr_image *mask, int side, gr_error *err);

#endif
