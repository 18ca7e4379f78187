/* Counting the set pixels of a mask in a sliding square. */
#include "kernels.h"

#include "bytes.h"

#include <string.h>

typedef uint16_t counts __attribute__((vector_size(4 * LANES), aligned(2)));
enum { STEP = 2 * LANES };

static void slide(uint16_t *restrict columns, const uint8_t *enters, const uint8_t *leaves,
                  size_t width)
{
    for (size_t x = 0; x < width; x++)
        columns[x] += (enters[x] != 0) - (leaves[x] != 0);
}

static void add(uint16_t *out, const uint16_t *a, const uint16_t *b, size_t count)
{
    for (size_t x = 0; x < count; x += STEP)
        *(counts *)(out + x) = *(const counts *)(a + x) + *(const counts *)(b + x);
}

/* Sums of `side` neighbours, from sums of 1, 2, 4... by the bits of `side`: a few vector passes,
 * where a running sum would go a pixel at a time. */
static const uint16_t *sum_across(uint16_t *sums, uint16_t *spans, const uint16_t *columns,
                                  size_t width, size_t side)
{
    const uint16_t *total = columns, *halves = columns;
    for (size_t span = 2, covered = 1; span <= side; span *= 2) {
        add(spans, halves, halves + span / 2, width + side - span);
        halves = spans;
        if (side & span) {
            add(sums, total, spans + covered, width);
            total = sums;
            covered += span;
        }
    }
    return total;
}

static void decide(uint8_t *restrict out, const uint16_t *sums, size_t width, uint16_t needed)
{
    for (size_t x = 0; x < width; x++)
        out[x] = sums[x] >= needed ? 255 : 0;
}

typedef struct {
    size_t first, end;
} stretch;

/* Outside it the two rows are the same. */
static stretch differences(const uint8_t *a, const uint8_t *b, size_t width)
{
    enum { RUN = 32 };
    stretch s = {0, width};
    if (!memcmp(a, b, width))
        return (stretch){0};
    while (s.end - s.first >= RUN && !memcmp(a + s.first, b + s.first, RUN))
        s.first += RUN;
    while (s.end - s.first >= RUN && !memcmp(a + s.end - RUN, b + s.end - RUN, RUN))
        s.end -= RUN;
    return s;
}

/* Masks are mostly flat, so a row is that above it except near the columns whose counts change. */
void ISA(gr_count_windows)(gr_image *out, const gr_image *in, int side, int needed, uint16_t *rows)
{
    size_t width = (size_t)in->width, room = width + (size_t)side + GR_SLACK;
    int radius = side / 2, bottom = in->height - 1;
    uint16_t *columns = rows + radius;
    for (int y = -radius - 1; y < radius; y++) {
        const uint8_t *row = gr_image_at(in, 0, GR_CLAMP(y, 0, bottom));
        for (size_t x = 0; x < width; x++)
            columns[x] += row[x] != 0;
    }
    for (int y = 0; y <= bottom; y++) {
        const uint8_t *enters = gr_image_at(in, 0, GR_MIN(y + radius, bottom));
        const uint8_t *leaves = gr_image_at(in, 0, GR_MAX(y - radius - 1, 0));
        uint8_t *row = gr_image_at(out, 0, y);
        stretch s = y ? differences(enters, leaves, width) : (stretch){0, width};
        if (y)
            memcpy(row, row - width, width);
        if (!s.end)
            continue;
        slide(columns + s.first, enters + s.first, leaves + s.first, s.end - s.first);
        for (int i = 0; i < radius; i++) {
            rows[i] = columns[0];
            columns[width + (size_t)i] = columns[width - 1];
        }
        size_t left = s.first - GR_MIN(s.first, (size_t)radius);
        size_t count = GR_MIN(s.end + (size_t)radius, width) - left;
        const uint16_t *sums =
            sum_across(rows + room, rows + 2 * room, rows + left, count, (size_t)side);
        decide(row + left, sums, count, (uint16_t)needed);
    }
}
