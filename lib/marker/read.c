/* Reading a marker's cells. Its border says what black looks like all round it, and its quiet zone
 * what white does, so the light may vary across it. */
#include "stages.h"

enum { MOST_CELLS = 9, MOST_CORRECTED = 5, PLAIN_OUTLINE = 10 };

static uint64_t turn_code(uint64_t code, int side)
{
    uint64_t turned = 0;
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++)
            turned = turned << 1 | (code >> ((side - 1 - column) * side + row) & 1);
    return turned;
}

/* As many bits as leave random ones a chance of under 1 in 1000 to pass for a marker. */
static int count_correctable(gr_dictionary dictionary)
{
    int bits = dictionary.side * dictionary.side, wrong = 0;
    double patterns = 1, within = 1;
    for (; wrong < MOST_CORRECTED; wrong++) {
        patterns *= (double)(bits - wrong) / (wrong + 1);
        within += patterns;
        if (ldexp(4 * dictionary.count * within, -bits) > 1e-3)
            break;
    }
    return wrong;
}

void gr_codebook_fill(gr_codebook *book, gr_dictionary dictionary)
{
    book->dictionary = dictionary;
    book->correctable = count_correctable(dictionary);
    book->isa = gr_isa_best();
    for (int i = 0; i < 4 * dictionary.count; i++)
        book->codes[i] = i % 4 ? turn_code(book->codes[i - 1], dictionary.side)
                               : gr_marker_code(dictionary, i / 4);
}

/* A picture seen in a marker's cells, with the first one's centre at (0, 0). */
typedef struct {
    const gr_image *grey;
    float m[9];
    int cells;
    float cell; /* its least size in the full picture */
} view;

static bool open_view(view *v, const gr_image *pyramid, int depth, const gr_quad *quad, int cells)
{
    /* A smaller level has averaged the noise away. */
    float cell = GR_MIN(gr_quad_depth(quad, 0), gr_quad_depth(quad, 1)) / (float)cells;
    int level = 0;
    while (level + 1 < depth && cell >= (float)(7 << level))
        level++;
    double scale = 1.0 / (1 << level), shift = (scale - 1) / 2, pitch = 1.0 / cells;
    gr_homography map, to_square = {{pitch, 0, pitch / 2, 0, pitch, pitch / 2, 0, 0, 1}};
    gr_homography to_level = {{scale, 0, shift, 0, scale, shift, 0, 0, 1}};
    if (!gr_homography_of_square(&map, quad->corners))
        return false;
    map = gr_homography_chain(&map, &to_square);
    map = gr_homography_chain(&to_level, &map);
    *v = (view){.grey = &pyramid[level], .cells = cells, .cell = cell};
    for (int i = 0; i < 9; i++)
        v->m[i] = (float)map.m[i];
    return true;
}

static inline float look(const view *v, float column, float row)
{
    const float *m = v->m;
    int width = v->grey->width;
    float inverse = 1 / (m[6] * column + m[7] * row + m[8]);
    float x = (m[0] * column + m[1] * row + m[2]) * inverse;
    float y = (m[3] * column + m[4] * row + m[5]) * inverse;
    x = GR_CLAMP(x, 0.0f, (float)width - 1.01f);
    y = GR_CLAMP(y, 0.0f, (float)v->grey->height - 1.01f);
    int left = (int)x, top = (int)y;
    const uint8_t *p = v->grey->pixels + (ptrdiff_t)top * width + left;
    float upper = p[0] + (float)(p[1] - p[0]) * (x - (float)left);
    float lower = p[width] + (float)(p[width + 1] - p[width]) * (x - (float)left);
    return upper + (lower - upper) * (y - (float)top);
}

typedef float grid[MOST_CELLS][MOST_CELLS];

typedef struct {
    grid seen, black, white;
} levels;

/* False unless the border is darker than the quiet zone nearly all the way round. */
static bool read_border(levels *l, const view *v, float outside)
{
    int last = v->cells - 1, faults = 0;
    for (int side = 0; side < 4; side++) {
        int edge = side < 2 ? 0 : last;
        float beyond = side < 2 ? -0.5f - outside : (float)last + 0.5f + outside;
        for (int i = 1; i < last; i++) {
            int column = side % 2 ? edge : i, row = side % 2 ? i : edge;
            float black = look(v, (float)column, (float)row);
            float white = side % 2 ? look(v, beyond, (float)i) : look(v, (float)i, beyond);
            faults += white < 1.1f * black + 2;
            if (faults > last / 3)
                return false;
            l->seen[row][column] = l->black[row][column] = black;
            l->white[row][column] = white;
        }
    }
    return true;
}

/* Fills the inside from the four places of the border that share a row or column. */
static void spread(grid g, int last)
{
    static const float NEARNESS[MOST_CELLS] = {0,        1,        1 / 2.0f, 1 / 3.0f,
                                               1 / 4.0f, 1 / 5.0f, 1 / 6.0f, 1 / 7.0f};
    for (int row = 1; row < last; row++)
        for (int column = 1; column < last; column++) {
            float up = NEARNESS[row], down = NEARNESS[last - row];
            float left = NEARNESS[column], right = NEARNESS[last - column];
            g[row][column] = (g[0][column] * up + g[last][column] * down + g[row][0] * left +
                              g[row][last] * right) /
                             (up + down + left + right);
        }
}

/* A way to tell white from black. */
typedef struct {
    float share;   /* of the way from black to white */
    float sharpen; /* blur pulls a cell towards its neighbours, so the threshold follows them */
} reading;

static uint64_t read_bits(grid thresholds, const levels *l, int last, reading how)
{
    uint64_t bits = 0;
    for (int row = 1; row < last; row++)
        for (int column = 1; column < last; column++) {
            float black = l->black[row][column];
            float level = black + how.share * (l->white[row][column] - black);
            float around = l->seen[row - 1][column] + l->seen[row + 1][column] +
                           l->seen[row][column - 1] + l->seen[row][column + 1];
            thresholds[row][column] = level + how.sharpen * (around / 4 - level);
            bits = bits << 1 | (l->seen[row][column] > thresholds[row][column]);
        }
    return bits;
}

/* A short code matches by chance, so the picture must also look like it: a border as dark as the
 * black cells, and cells that are of one colour off their centres too. */
static bool looks_like(uint64_t code, const view *v, const levels *l, grid thresholds)
{
    int last = v->cells - 1, side = last - 1, place = side * side, faults = 0;
    float sums[2] = {0}, counts[2] = {0};
    for (int row = 1; row < last; row++)
        for (int column = 1; column < last; column++) {
            bool white = code >> --place & 1;
            float lean = (row + column) % 2 ? 0.25f : -0.25f, level = thresholds[row][column];
            faults += (look(v, (float)column - 0.25f, (float)row + lean) > level) != white;
            faults += (look(v, (float)column + 0.25f, (float)row - lean) > level) != white;
            sums[white] += l->seen[row][column];
            counts[white]++;
        }
    float black = sums[0] / counts[0], white = sums[1] / counts[1];
    int pale = 0;
    for (int i = 1; i < last; i++) {
        float middle = (black + white) / 2;
        pale += (l->seen[0][i] > middle) + (l->seen[last][i] > middle) + (l->seen[i][0] > middle) +
                (l->seen[i][last] > middle);
    }
    return faults <= (side - 3) * (side - 2) && pale <= 2 * (side - 4) && white > 1.15f * black + 4;
}

/* A code of one or two blobs, such as 17 of 4x4, is also a window or a letter. It must be large
 * enough to tell, and as black and white as its own border and quiet zone. */
static bool is_distinct(uint64_t code, const view *v, const levels *l)
{
    int side = v->cells - 2, outline = 0, greys = 0;
    for (int place = 0; place < side * side; place++) {
        int row = side - place / side, column = side - place % side;
        bool white = code >> place & 1;
        if (white)
            outline += 4 - 2 * (column > 1 && code >> (place + 1) & 1) -
                       2 * (int)(code >> (place + side) & 1);
        float black = l->black[row][column], range = l->white[row][column] - black;
        greys += fabsf(l->seen[row][column] - black - (white ? range : 0)) > 0.3f * range;
    }
    return outline > PLAIN_OUTLINE || (v->cell >= 2.5f && !greys);
}

/* Black over white, where blur lifts it least: the darker half of the places where the border
 * meets a black cell. */
static float measure_blackness(const view *v, const levels *l, grid thresholds)
{
    int last = v->cells - 1, count = 0;
    float shares[4 * MOST_CELLS], total = 0;
    for (int i = 1; i < last; i++)
        for (int side = 0; side < 4; side++) {
            int inner = side < 2 ? 1 : last - 1;
            int row = side % 2 ? i : inner, column = side % 2 ? inner : i;
            if (l->seen[row][column] > thresholds[row][column])
                continue;
            float between = side < 2 ? 0.5f : (float)last - 0.5f;
            float black = side % 2 ? look(v, between, (float)i) : look(v, (float)i, between);
            total += shares[count++] = black / (l->white[row][column] + 1);
        }
    float sum = 0, darker = 0;
    for (int i = 0; i < count; i++)
        if (shares[i] * (float)count <= total) {
            sum += shares[i];
            darker++;
        }
    return darker > 0 ? sum / darker : 1;
}

int gr_read_marker(const gr_codebook *book, const gr_pyramid *pyramid, const gr_quad *quad,
                   float *blackness)
{
    /* For most markers; for blurred ones; for those partly in shadow; for a dull quiet zone. */
    static const reading READINGS[] = {{0.5f, 0.3f}, {0.5f, 0.65f}, {0.22f, 0.1f}, {0.8f, 0.5f}};
    int last = book->dictionary.side + 1;
    view v;
    levels l = {0};
    if (!open_view(&v, pyramid->levels, pyramid->count, quad, last + 1))
        return -1;
    /* A large marker may have a quiet zone of only a few pixels. */
    if (!read_border(&l, &v, 0.45f) &&
        !(v.cell > 6 && open_view(&v, pyramid->levels, 1, quad, last + 1) &&
          read_border(&l, &v, 1.5f / v.cell)))
        return -1;
    spread(l.black, last);
    spread(l.white, last);
    for (int row = 1; row < last; row++)
        for (int column = 1; column < last; column++)
            l.seen[row][column] = look(&v, (float)column, (float)row);
    uint64_t tried = 0;
    for (size_t i = 0; i < GR_COUNT(READINGS); i++) {
        grid thresholds = {{0}};
        uint64_t bits = read_bits(thresholds, &l, last, READINGS[i]);
        if (!bits || bits == tried)
            continue;
        int wrong, nearest = GR_FOR_ISA(gr_nearest_code, book->isa)(
                       book->codes, 4 * book->dictionary.count, bits, &wrong);
        uint64_t code = book->codes[nearest];
        if (wrong > book->correctable) {
            tried = bits;
        } else if (is_distinct(code, &v, &l) && looks_like(code, &v, &l, thresholds)) {
            *blackness = measure_blackness(&v, &l, thresholds);
            return nearest;
        }
    }
    return -1;
}
