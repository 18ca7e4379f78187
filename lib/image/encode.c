/* Choosing a picture file's format. */
#include <grabar/encode.h>
#include <grabar/file.h>

enum { JPEG_QUALITY = 95 };

static bool is_jpeg_name(const char *name)
{
    return gr_has_extension(name, "jpg") || gr_has_extension(name, "jpeg");
}

bool gr_can_encode(const char *name)
{
    return gr_has_extension(name, "png") || is_jpeg_name(name);
}

void *gr_encode_for(const gr_image *image, const char *name, size_t *size, gr_error *err)
{
    return is_jpeg_name(name) ? gr_jpeg_encode(image, JPEG_QUALITY, size, err)
                              : gr_png_encode(image, NULL, GR_PNG_FAST, size, err);
}
