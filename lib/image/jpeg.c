/* JPEG, through libjpeg-turbo. */
#include "codecs.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

enum { MAX_SCANS = 100 };

typedef struct {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    gr_error *err;
} trap;

static void on_error(j_common_ptr jpeg)
{
    trap *t = (trap *)jpeg->err;
    char cause[JMSG_LENGTH_MAX];
    t->manager.format_message(jpeg, cause);
    if (t->manager.msg_code == JWRN_JPEG_EOF)
        gr_error_set(t->err, "the JPEG is cut short");
    else if (t->manager.msg_code == JERR_BAD_PRECISION)
        gr_error_set(t->err, "%d-bit JPEG is not read; convert it to PNG, or to 8 bits",
                     t->manager.msg_parm.i[0]);
    else if (t->manager.msg_code == JERR_SOF_UNSUPPORTED)
        gr_error_set(t->err, "lossless or hierarchical JPEG is not read; convert it to PNG");
    else
        gr_error_set(t->err, "bad JPEG: %s", cause);
    longjmp(t->escape, 1);
}

/* libjpeg only warns when it makes up pixels. Other warnings are quirks of real cameras. */
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER ||
                      code == JWRN_MUST_RESYNC || code == JWRN_HUFF_BAD_CODE))
        on_error(jpeg);
}

/* Each scan passes over the whole picture, and may take only a few bytes. Encoders write a dozen.
 */
static void on_progress(j_common_ptr jpeg)
{
    trap *t = (trap *)jpeg->err;
    if (((j_decompress_ptr)jpeg)->input_scan_number <= MAX_SCANS)
        return;
    gr_error_set(t->err, "the JPEG has more than %d scans", MAX_SCANS);
    longjmp(t->escape, 1);
}

static struct jpeg_error_mgr *set_trap(trap *t, gr_error *err)
{
    jpeg_std_error(&t->manager);
    t->manager.error_exit = on_error;
    t->manager.emit_message = on_message;
    t->err = err;
    return &t->manager;
}

static J_COLOR_SPACE color_space(int channels)
{
    return channels == 1 ? JCS_GRAYSCALE : channels == 3 ? JCS_RGB : JCS_EXT_RGBA;
}

static int find_orientation(const struct jpeg_decompress_struct *jpeg)
{
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next)
        if (marker->data_length > 6 && memcmp(marker->data, "Exif\0", 6) == 0)
            return gr_exif_orientation(marker->data + 6, marker->data_length - 6);
    return 1;
}

/* Inks are stored inverted, as Photoshop writes them. */
static void cmyk_to_rgb(gr_image *image)
{
    for (size_t i = 0, count = gr_image_area(image); i < count; i++) {
        uint8_t ink[4];
        memcpy(ink, image->pixels + 4 * i, sizeof ink);
        for (size_t c = 0; c < 3; c++)
            image->pixels[3 * i + c] = (uint8_t)((ink[c] * ink[3] + 127) / 255);
    }
    image->channels = 3;
}

static int decompress(struct jpeg_decompress_struct *jpeg, gr_image *out, gr_image_info *info,
                      int channels, gr_error *err)
{
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(jpeg, TRUE);
    int width = (int)jpeg->image_width, height = (int)jpeg->image_height;
    int orientation = find_orientation(jpeg);
    *info = (gr_image_info){.channels = jpeg->num_components == 1 ? 1 : 3, .bits = 8};
    gr_orient_size(info, width, height, orientation);
    size_t size = jpeg->src->bytes_in_buffer;
    if (gr_check_size(width, height, err) < 0 ||
        (out && !jpeg->arith_code && gr_check_data(width, height, size, err) < 0))
        return -1;
    if (!out)
        return 0;

    bool inks = jpeg->num_components == 4;
    channels = inks ? 4 : channels ? channels : info->channels;
    jpeg->out_color_space = inks ? JCS_CMYK : color_space(channels);
    if (gr_image_new(out, width, height, channels, err) < 0)
        return -1;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = gr_image_at(out, 0, (int)jpeg->output_scanline);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    if (inks)
        cmyk_to_rgb(out);
    return gr_orient(out, orientation, err);
}

int gr_jpeg_read(gr_image *out, gr_image_info *info, const uint8_t *data, size_t size, int channels,
                 gr_error *err)
{
    trap t;
    struct jpeg_decompress_struct jpeg = {.err = set_trap(&t, err)};
    if (setjmp(t.escape)) {
        jpeg_destroy_decompress(&jpeg);
        gr_image_free(out);
        return -1;
    }
    jpeg_create_decompress(&jpeg);
    jpeg.progress = &(struct jpeg_progress_mgr){.progress_monitor = on_progress};
    jpeg_mem_src(&jpeg, data, size);
    int rc = decompress(&jpeg, out, info, channels, err);
    jpeg_destroy_decompress(&jpeg);
    return rc;
}

static int compress(const gr_image *image, int quality, FILE *file, gr_error *err)
{
    trap t;
    struct jpeg_compress_struct jpeg = {.err = set_trap(&t, err)};
    if (setjmp(t.escape)) {
        jpeg_destroy_compress(&jpeg);
        return -1;
    }
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = (JDIMENSION)image->width;
    jpeg.image_height = (JDIMENSION)image->height;
    jpeg.input_components = image->channels;
    jpeg.in_color_space = color_space(image->channels);
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, quality, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    while (jpeg.next_scanline < jpeg.image_height) {
        JSAMPROW row = gr_image_at(image, 0, (int)jpeg.next_scanline);
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return 0;
}

void *gr_jpeg_encode(const gr_image *image, int quality, size_t *size, gr_error *err)
{
    /* jpeg_mem_dest would lose track of its buffer on an error. */
    char *bytes = NULL;
    FILE *file = open_memstream(&bytes, size);
    int rc = file ? compress(image, quality, file, err) : 0;
    if (!file || fclose(file) != 0)
        rc = gr_fail(err, "out of memory");
    if (rc == 0)
        return bytes;
    free(bytes);
    return NULL;
}
