/* Lucas and Kanade's method in its inverse compositional form, with gain and bias projected out. */
#include "patches.h"

#include "lanes.h"

enum { SIDE = 2 * GR_PATCH_RADIUS + 1, AREA = SIDE * SIDE, MOST_STEPS = 10 };

INLINE vf grey_at(const gr_level *level, vf x, vf y)
{
    x = vf_within(x, 0, (float)level->width - 1);
    y = vf_within(y, 0, (float)level->height - 1);
    vi left = vf_truncate(x), top = vf_truncate(y), at = top * level->stride + left;
    vu above = vu_gather(level->pixels, at), below = vu_gather(level->pixels, at + level->stride);
    vf across = x - vi_to_float(left), down = y - vi_to_float(top);
    vf upper = byte_of(above, 0) + across * (byte_of(above, 1) - byte_of(above, 0));
    vf lower = byte_of(below, 0) + across * (byte_of(below, 1) - byte_of(below, 0));
    return upper + down * (lower - upper);
}

/* The values sum to zero, and the slopes are orthogonal both to them and to a constant. */
typedef struct {
    vf values[AREA], dx[AREA], dy[AREA];
    vf mean, energy, xx, xy, yy;
} pattern;

static vf dot(const vf a[AREA], const vf b[AREA])
{
    vf sum = {0};
    for (int i = 0; i < AREA; i++)
        sum += a[i] * b[i];
    return sum;
}

static vf remove_mean(vf values[AREA])
{
    vf sum = {0};
    for (int i = 0; i < AREA; i++)
        sum += values[i];
    for (int i = 0; i < AREA; i++)
        values[i] -= sum * (1.0f / AREA);
    return sum / AREA;
}

static void cut_pattern(pattern *t, const gr_level *level, vxy at)
{
    vf grey[SIDE + 2][SIDE + 2];
    for (int y = 0; y < SIDE + 2; y++)
        for (int x = 0; x < SIDE + 2; x++)
            grey[y][x] = grey_at(level, at.x + (float)(x - GR_PATCH_RADIUS - 1),
                                 at.y + (float)(y - GR_PATCH_RADIUS - 1));
    for (int i = 0; i < AREA; i++) {
        int x = i % SIDE + 1, y = i / SIDE + 1;
        t->values[i] = grey[y][x];
        t->dx[i] = 0.5f * (grey[y][x + 1] - grey[y][x - 1]);
        t->dy[i] = 0.5f * (grey[y + 1][x] - grey[y - 1][x]);
    }
    t->mean = remove_mean(t->values);
    remove_mean(t->dx);
    remove_mean(t->dy);
    t->energy = dot(t->values, t->values) + 1;
    vf along_x = dot(t->dx, t->values) / t->energy, along_y = dot(t->dy, t->values) / t->energy;
    for (int i = 0; i < AREA; i++) {
        t->dx[i] -= along_x * t->values[i];
        t->dy[i] -= along_y * t->values[i];
    }
    t->xx = dot(t->dx, t->dx) + 1;
    t->xy = dot(t->dx, t->dy);
    t->yy = dot(t->dy, t->dy) + 1;
}

static void slide(gr_patches *p, int lane, const pattern *t)
{
    const gr_level level = *p->b;
    vxy at = {vf_load(p->bx + lane), vf_load(p->by + lane)};
    vxy right = {vf_load(p->xx + lane), vf_load(p->yx + lane)};
    vxy down = {vf_load(p->xy + lane), vf_load(p->yy + lane)};
    vf determinant = t->xx * t->yy - t->xy * t->xy, trace = t->xx + t->yy, likeness = {0};
    vi moving = determinant > 0.04f * trace * trace; /* else it is an edge */
    for (int step = 0; step < MOST_STEPS && vi_any(moving); step++) {
        vf sum = {0}, squares = {0}, shared = {0}, pull_x = {0}, pull_y = {0};
        for (int i = 0, y = -GR_PATCH_RADIUS; y <= GR_PATCH_RADIUS; y++)
            for (int x = -GR_PATCH_RADIUS; x <= GR_PATCH_RADIUS; x++, i++) {
                vf grey = grey_at(&level, at.x + down.x * (float)y + right.x * (float)x,
                                  at.y + down.y * (float)y + right.y * (float)x) -
                          t->mean;
                sum += grey;
                squares += grey * grey;
                shared += grey * t->values[i];
                pull_x += grey * t->dx[i];
                pull_y += grey * t->dy[i];
            }
        moving &= shared > 0.05f * t->energy;
        /* Central differences understate the slopes of fine detail, so a full step overshoots. */
        vf scale = vf_select(moving, 0.8f * t->energy / (shared * determinant), (vf){0});
        vf dx = scale * (t->yy * pull_x - t->xy * pull_y),
           dy = scale * (t->xx * pull_y - t->xy * pull_x);
        at = (vxy){at.x - right.x * dx - down.x * dy, at.y - right.y * dx - down.y * dy};
        vi settled = moving & (dx * dx + dy * dy < 0.05f * 0.05f);
        vf energy = vf_max(squares - sum * sum / AREA, vf_splat(1));
        likeness = vf_select(settled, shared / vf_sqrt(t->energy * energy), likeness);
        moving &= ~settled;
    }
    vf_store(p->bx + lane, at.x);
    vf_store(p->by + lane, at.y);
    vf_store(p->likeness + lane, likeness);
}

void ISA(gr_slide_patches)(gr_patches *patches)
{
    for (int lane = 0; lane < GR_BATCH; lane += LANES) {
        pattern t;
        cut_pattern(&t, patches->a,
                    (vxy){vf_load(patches->ax + lane), vf_load(patches->ay + lane)});
        slide(patches, lane, &t);
    }
}
