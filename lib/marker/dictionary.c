#include <grabar/marker.h>

#include <string.h>
#include <strings.h>

int gr_dictionary_parse(gr_dictionary *out, const char *name, gr_error *err)
{
    static const int COUNTS[] = {50, 100, 250, 1000};
    const char *bare = strncasecmp(name, "DICT_", 5) ? name : name + 5;
    for (int side = 4; side <= 7; side++)
        for (size_t i = 0; i < GR_COUNT(COUNTS); i++) {
            char known[40];
            snprintf(known, sizeof known, "%dx%d_%d", side, side, COUNTS[i]);
            *out = (gr_dictionary){side, COUNTS[i]};
            if (!strcasecmp(bare, known))
                return 0;
        }
    return gr_fail(err,
                   "no dictionary '%s': give 4x4, 5x5, 6x6 or 7x7 with _50, _100, _250 or _1000, "
                   "such as 6x6_250",
                   name);
}

int gr_marker_draw(gr_image *out, gr_dictionary dictionary, int id, int cell, int margin,
                   gr_error *err)
{
    *out = (gr_image){0};
    int side = dictionary.side;
    if (id < 0 || id >= dictionary.count)
        return gr_fail(err, "%dx%d_%d has no marker %d: its ids are 0 to %d", side, side,
                       dictionary.count, id, dictionary.count - 1);
    int cells = side + 2 + 2 * margin;
    if (gr_image_new(out, cells * cell, cells * cell, 1, err) < 0)
        return -1;
    uint64_t code = gr_marker_code(dictionary, id);
    for (int y = 0; y < out->height; y++)
        for (int i = 0; i < cells; i++) {
            int row = y / cell - margin - 1, column = i - margin - 1;
            int low = GR_MIN(row, column), high = GR_MAX(row, column);
            bool white = low < -1 || high > side;
            if (low >= 0 && high < side)
                white = code >> (side * side - 1 - row * side - column) & 1;
            memset(gr_image_at(out, i * cell, y), white ? 255 : 0, (size_t)cell);
        }
    return 0;
}
