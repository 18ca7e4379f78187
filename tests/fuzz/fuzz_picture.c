/* PNG, JPEG with EXIF, BMP, TGA and PFM: as a picture, as labels and as a map of numbers. */
#include "fuzz.h"

static bool read_picture(const uint8_t *data, size_t size)
{
    static const int choices[] = {0, 1, 3, 4};
    int channels = choices[size % GR_COUNT(choices)];
    gr_image image;
    if (!SUCCEEDS(gr_image_decode(&image, data, size, channels, fuzz_error())))
        return false;
    gr_image_info info;
    REQUIRE(gr_image_probe(&info, data, size, fuzz_error()) == 0);
    REQUIRE(image.width == info.width && image.height == info.height);
    REQUIRE(image.channels == (channels ? channels : info.channels));
    touch(image.pixels, gr_image_bytes(&image));
    gr_image_free(&image);
    return true;
}

static void read_labels(const uint8_t *data, size_t size)
{
    gr_image labels;
    gr_palette palette;
    if (!SUCCEEDS(gr_image_decode_labels(&labels, &palette, data, size, fuzz_error())))
        return;
    REQUIRE(labels.channels == 1 && palette.count >= 0 && palette.count <= 256);
    touch(labels.pixels, gr_image_bytes(&labels));
    gr_image_free(&labels);
}

static bool read_map(const uint8_t *data, size_t size)
{
    gr_map map;
    if (!SUCCEEDS(gr_map_decode(&map, data, size, fuzz_error())))
        return false;
    touch(map.values, (size_t)map.width * (size_t)map.height * sizeof *map.values);
    gr_map_free(&map);
    return true;
}

bool fuzz_picture(const uint8_t *data, size_t size)
{
    uint8_t *file = malloc(size); /* with no slack, for the sanitizer */
    REQUIRE(file);
    repair_png(memcpy(file, data, size), size);
    gr_png_is_stored(file, size);
    bool good = false;
    if (!is_large_picture(file, size)) {
        good = read_picture(file, size);
        read_labels(file, size);
        good |= read_map(file, size);
    }
    free(file);
    return good;
}
