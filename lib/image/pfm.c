/* PFM: "Pf", width, height, a scale whose sign is the byte order, then floats from the bottom up.
 */
#include "codecs.h"

#include <ctype.h>
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_LIMIT = 128 };

/* Copies floats between the host's byte order and the file's. */
static void copy_row(void *to, const void *from, size_t count, bool little_endian)
{
    for (size_t i = 0; i < 4 * count; i += 4) {
        uint32_t word;
        memcpy(&word, (const char *)from + i, 4);
        word = little_endian ? le32toh(word) : be32toh(word);
        memcpy((char *)to + i, &word, 4);
    }
}

int gr_pfm_read(gr_map *out, gr_image_info *info, const uint8_t *data, size_t size, gr_error *err)
{
    char header[HEADER_LIMIT + 1] = {0}, *at;
    memcpy(header, data, GR_MIN(size, HEADER_LIMIT));
    if (header[1] == 'F')
        return gr_fail(err, "the PFM has three channels, where one is needed");
    long width = strtol(header + 2, &at, 10);
    long height = strtol(at, &at, 10);
    at += strspn(at, " \t\r\n");
    bool little_endian = *at == '-';
    size_t digits = strspn(at, "+-.0123456789eE");
    if (!digits || !isspace((unsigned char)at[digits]))
        return gr_fail(err, "the PFM has an invalid header");
    if (gr_check_size(width, height, err) < 0)
        return -1;
    *info = (gr_image_info){(int)width, (int)height, 1, 32, false};

    size_t start = (size_t)(at - header) + digits + 1, row = 4 * (size_t)width;
    size_t needed = row * (size_t)height;
    if (size - start < needed)
        return gr_fail(err, "the PFM is cut short");
    if (size - start > needed && at[digits] == '\r' && data[start] == '\n')
        start++;
    if (!out)
        return 0;
    if (gr_map_new(out, info->width, info->height, err) < 0)
        return -1;
    for (long y = height - 1; y >= 0; y--, start += row)
        copy_row(out->values + y * width, data + start, (size_t)width, little_endian);
    return 0;
}

void *gr_pfm_encode(const gr_map *map, size_t *size, gr_error *err)
{
    size_t width = (size_t)map->width;
    char *file = gr_alloc_plain(HEADER_LIMIT + 4 * width * (size_t)map->height, err);
    if (!file)
        return NULL;
    *size = (size_t)snprintf(file, HEADER_LIMIT, "Pf\n%d %d\n-1.0\n", map->width, map->height);
    for (int y = map->height - 1; y >= 0; y--, *size += 4 * width)
        copy_row(file + *size, map->values + (size_t)y * width, width, true);
    return file;
}
