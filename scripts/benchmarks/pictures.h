/* For the workers that start from picture files. */
#ifndef GRABAR_BENCH_PICTURES_H
#define GRABAR_BENCH_PICTURES_H

#include "worker.h"

#include <grabar/file.h>
#include <grabar/image.h>

static inline gr_image read_picture(const char *path, int channels)
{
    gr_error err;
    gr_bytes bytes;
    gr_image picture;
    require(gr_file_read(&bytes, path, SIZE_MAX, &err) == 0, &err);
    require(gr_image_decode(&picture, bytes.data, bytes.size, channels, &err) == 0, &err);
    gr_bytes_free(&bytes);
    return picture;
}

#endif
