/* The direction of a point of a nonlinear scale space, and its two descriptors: AKAZE's M-LDB and
 * KAZE's M-SURF. Both read a lattice of 24x24 samples, turned with the point. */
#include "diffusion.h"

#include "lanes.h"

enum { LATTICE = 24 };

typedef struct {
    vf value;
    vxy slope;
} sample;

typedef struct {
    gr_level level;
    vxy origin, axis; /* the axis is a unit vector */
    vf spacing;
} lattice;

/* With the slope along the lattice's axes. */
INLINE sample sample_at(const lattice *l, float x, float y)
{
    vxy axis = l->axis,
        at = place_in(l->origin, (vxy){axis.x * l->spacing, axis.y * l->spacing}, x, y);
    vi column = vf_truncate(vf_within(at.x + 0.5f, 0, (float)l->level.width - 1));
    vi row = vf_truncate(vf_within(at.y + 0.5f, 0, (float)l->level.height - 1));
    vu words = vu_gather(l->level.samples, 4 * (row * l->level.stride + column));
    vf dx = vi_to_float((vi)words >> 21), dy = vi_to_float((vi)(words << 11) >> 21);
    return (sample){vi_to_float((vi)words & 1023),
                    {dx * axis.x + dy * axis.y, dy * axis.x - dx * axis.y}};
}

enum { DISC_RADIUS = 6, DISC_SAMPLES = 109, SECTORS = 18 };

typedef struct {
    vxy slopes[DISC_SAMPLES];
    vf least[DISC_SAMPLES]; /* how far each reaches along a direction 30 degrees from its own */
} disc;

/* The sum of the slopes within 30 degrees of a direction. */
static vxy sum_sector(const disc *d, vxy direction)
{
    vxy sum = {{0}, {0}};
    for (int i = 0; i < DISC_SAMPLES; i++) {
        vi inside = d->slopes[i].x * direction.x + d->slopes[i].y * direction.y >= d->least[i];
        sum.x += (vf)(inside & (vi)d->slopes[i].x);
        sum.y += (vf)(inside & (vi)d->slopes[i].y);
    }
    return sum;
}

/* The longest sum of any sector of 60 degrees. */
static vxy dominant_direction(const lattice *upright)
{
    /* A Gaussian with a sigma of 2.5. */
    static const float bell[DISC_RADIUS] = {1, 0.9231f, 0.7261f, 0.4868f, 0.2780f, 0.1353f};
    disc d;
    int count = 0;
    for (int y = 1 - DISC_RADIUS; y < DISC_RADIUS; y++)
        for (int x = 1 - DISC_RADIUS; x < DISC_RADIUS; x++) {
            if (x * x + y * y >= DISC_RADIUS * DISC_RADIUS)
                continue;
            float weight = bell[GR_MAX(x, -x)] * bell[GR_MAX(y, -y)];
            vxy slope = sample_at(upright, (float)x, (float)y).slope;
            d.slopes[count] = (vxy){weight * slope.x, weight * slope.y};
            d.least[count++] = 0.866f * weight * vf_sqrt(slope.x * slope.x + slope.y * slope.y);
        }
    vxy best = {{0}, {0}};
    for (int i = 0; i < SECTORS; i++) {
        float angle = 2 * GR_PI * (float)i / SECTORS;
        vxy sum = sum_sector(&d, (vxy){vf_splat(cosf(angle)), vf_splat(sinf(angle))});
        vi longer = sum.x * sum.x + sum.y * sum.y > best.x * best.x + best.y * best.y;
        best = (vxy){vf_select(longer, sum.x, best.x), vf_select(longer, sum.y, best.y)};
    }
    /* Centring the sector on its own sum frees it from the steps of the search. */
    for (int i = 0; i < 2; i++)
        best = sum_sector(&d, unit_of(best));
    return unit_of(best);
}

/* `spacing` is in sigmas. */
static void turn_lattice(lattice *out, gr_batch *batch, int lane, float spacing)
{
    *out = (lattice){*batch->level,
                     batch_points(batch, lane),
                     {vf_splat(1), {0}},
                     GR_FIRST_SIGMA * vf_load(batch->scale + lane)};
    out->axis = dominant_direction(out);
    out->spacing *= spacing;
    batch_set_axis(batch, lane, out->axis);
}

static void sample_row(sample row[LATTICE], const lattice *l, int y)
{
    for (int x = 0; x < LATTICE; x++)
        row[x] = sample_at(l, (float)x - (LATTICE - 1) / 2.0f, (float)y - (LATTICE - 1) / 2.0f);
}

/* Grids of 2x2, 3x3 and 4x4 cells. Every two cells of a grid compare their mean value and slopes,
 * which makes 486 bits. */
static void describe_by_cells(gr_batch *batch, int lane, const lattice *l)
{
    vf cells[3][16][3] = {0};
    for (int y = 0; y < LATTICE; y++) {
        sample row[LATTICE];
        sample_row(row, l, y);
        UNROLL
        for (int side = 2; side <= 4; side++) {
            UNROLL
            for (int x = 0; x < LATTICE; x++) {
                vf *cell = cells[side - 2][y * side / LATTICE * side + x * side / LATTICE];
                cell[0] += row[x].value;
                cell[1] += row[x].slope.x;
                cell[2] += row[x].slope.y;
            }
        }
    }
    int test = 0;
    vu bits = {0};
    for (int side = 2; side <= 4; side++)
        for (int i = 0; i < side * side; i++)
            for (int j = 0; j < i; j++)
                for (int c = 0; c < 3; c++)
                    bits = batch_add_bit(batch, lane, test++, bits,
                                         cells[side - 2][i][c] < cells[side - 2][j][c]);
    batch_set_word(batch, lane, test / 32, bits << (32 - test % 32));
}

/* 4x4 windows of 9x9 samples, 5 apart. Each has the sums of both slopes, and of their sizes. */
static void describe_by_windows(gr_batch *batch, int lane, const lattice *l)
{
    /* Gaussians with sigmas of 2.5 samples, and of 1.5 windows. */
    static const float within[9] = {0.2780f, 0.4868f, 0.7261f, 0.9231f, 1,
                                    0.9231f, 0.7261f, 0.4868f, 0.2780f};
    static const float among[4] = {0.6065f, 0.9460f, 0.9460f, 0.6065f};
    vf windows[16][4] = {0}, squares = vf_splat(1e-6f);
    for (int y = 0; y < LATTICE; y++) {
        sample row[LATTICE];
        sample_row(row, l, y);
        for (int column = 0; column < 4; column++) {
            vf sums[4] = {0};
            for (int i = 0; i < 9; i++) {
                vxy slope = row[5 * column + i].slope;
                sums[0] += within[i] * slope.x;
                sums[1] += within[i] * slope.y;
                sums[2] += within[i] * vf_abs(slope.x);
                sums[3] += within[i] * vf_abs(slope.y);
            }
            for (int line = GR_MAX(y - 4, 0) / 5; line <= GR_MIN(y / 5, 3); line++)
                for (int c = 0; c < 4; c++)
                    windows[4 * line + column][c] +=
                        among[line] * among[column] * within[y - 5 * line] * sums[c];
        }
    }
    for (int i = 0; i < 64; i++)
        squares += windows[i / 4][i % 4] * windows[i / 4][i % 4];
    vf scale = 256 / vf_sqrt(squares);
    for (int word = 0; word < 16; word++) {
        vu bytes = {0};
        for (int c = 0; c < 4; c++)
            bytes |= ((vu)vf_truncate(vf_within(windows[word][c] * scale + 128.5f, 0, 255)) ^ 128)
                     << 8 * c;
        batch_set_word(batch, lane, word, bytes);
    }
}

void ISA(gr_describe_akaze)(gr_batch *batch, const void *nothing)
{
    (void)nothing;
    for (int lane = 0; lane < GR_BATCH; lane += LANES) {
        lattice l;
        turn_lattice(&l, batch, lane, 1);
        describe_by_cells(batch, lane, &l);
    }
}

void ISA(gr_describe_kaze)(gr_batch *batch, const void *nothing)
{
    (void)nothing;
    for (int lane = 0; lane < GR_BATCH; lane += LANES) {
        lattice l;
        turn_lattice(&l, batch, lane, 1);
        describe_by_windows(batch, lane, &l);
    }
}
