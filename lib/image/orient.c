/* EXIF orientation. */
#include "codecs.h"

#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

int gr_exif_orientation(const uint8_t *tiff, size_t size)
{
    static const char header[6] = "Exif";
    size = GR_MIN(size, 0xfff0); /* what libexif reads */
    uint8_t *block = malloc(sizeof header + size);
    if (!block)
        return 1;
    memcpy(block, header, sizeof header);
    memcpy(block + sizeof header, tiff, size);
    ExifData *exif = exif_data_new_from_data(block, (unsigned)(sizeof header + size));
    free(block);
    if (!exif)
        return 1;
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    int orientation = 1;
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2)
        orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif));
    exif_data_unref(exif);
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

static bool is_transposed(int orientation)
{
    return orientation >= 5;
}

void gr_orient_size(gr_image_info *info, int width, int height, int orientation)
{
    info->width = is_transposed(orientation) ? height : width;
    info->height = is_transposed(orientation) ? width : height;
}

/* In strips, so that a transposition stays in the cache. */
static inline void copy_turned(gr_image *out, const uint8_t *corner, ptrdiff_t right,
                               ptrdiff_t down, size_t pixel)
{
    enum { STRIP = 64 };
    for (int left = 0; left < out->width; left += STRIP) {
        int count = GR_MIN(STRIP, out->width - left);
        for (int y = 0; y < out->height; y++) {
            uint8_t *to = gr_image_at(out, left, y);
            const uint8_t *from = corner + y * down + left * right;
            for (int x = 0; x < count; x++)
                memcpy(to + x * pixel, from + x * right, pixel);
        }
    }
}

int gr_orient(gr_image *image, int orientation, gr_error *err)
{
    if (orientation == 1)
        return 0;
    bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
    bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    ptrdiff_t pixel = image->channels, row = pixel * image->width;
    ptrdiff_t along = from_right ? -pixel : pixel, across = from_bottom ? -row : row;
    ptrdiff_t right = is_transposed(orientation) ? across : along;
    ptrdiff_t down = is_transposed(orientation) ? along : across;
    const uint8_t *corner =
        gr_image_at(image, from_right ? image->width - 1 : 0, from_bottom ? image->height - 1 : 0);

    gr_image_info size;
    gr_orient_size(&size, image->width, image->height, orientation);
    gr_image upright;
    int rc = gr_image_new(&upright, size.width, size.height, image->channels, err);
    if (pixel == 3) /* photos, with the size known to the compiler */
        copy_turned(&upright, corner, right, down, 3);
    else
        copy_turned(&upright, corner, right, down, (size_t)pixel);
    gr_image_free(image);
    *image = upright;
    return rc;
}
