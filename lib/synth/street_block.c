/* What stands in the street: houses, a square for the temple, and things before and behind it. */
#include "street_block.h"

#include "blend.h"

#define SQUARE_FROM 10.0f
#define SQUARE_TO 66.0f

typedef struct {
    street_block *block;
    gr_rng rng;
    /* Of what is being built. */
    float x, z;
    gr_camvid_class class_id;
} builder;

/* `at` is from the builder's place, with its y the height of the middle above the ground. */
static street_thing *add(builder *b, gr_vec3 at, gr_vec3 size, gr_vec3 color)
{
    street_thing *thing = &b->block->things[GR_MIN(b->block->count, MOST_THINGS - 1)];
    b->block->count = (int)(thing - b->block->things) + 1;
    *thing = (street_thing){gr_v3(b->x + at.x, -at.y, b->z + at.z), gr_scale(size, 0.5f), color,
                            .class_id = b->class_id};
    return thing;
}

static street_thing *add_round(builder *b, gr_vec3 at, gr_vec3 size, gr_vec3 color)
{
    street_thing *thing = add(b, at, size, color);
    thing->round = true;
    return thing;
}

static void start(builder *b, gr_camvid_class class_id, float x, float z)
{
    b->class_id = class_id;
    b->x = x;
    b->z = z;
}

static gr_vec3 vary(builder *b, gr_vec3 color, float reach)
{
    return gr_highest(gr_add(color, jitter3(&b->rng, reach)), grey(0.05f));
}

static void add_houses(builder *b, float front, float from, float to)
{
    static const gr_vec3 walls[] = {
        {0.62f, 0.4f, 0.32f}, {0.76f, 0.72f, 0.6f}, {0.6f, 0.6f, 0.62f}};
    while (from < to) {
        float length = between(&b->rng, 10, 18), height = between(&b->rng, 7, 15);
        length = to - from < length + 8 ? to - from : length;
        start(b, GR_CAMVID_BUILDING, front + copysignf(between(&b->rng, 5, 6.5f), front),
              from + length / 2);
        gr_vec3 wall = vary(b, walls[gr_rng_below(&b->rng, GR_COUNT(walls))], 0.06f);
        add(b, gr_v3(0, height / 2, 0), gr_v3(10, height, length - 0.5f), wall)->surface = GLAZED;
        from += length + 0.01f;
    }
}

static void add_tree(builder *b, float x, float z)
{
    start(b, GR_CAMVID_TREE, x, z);
    float height = between(&b->rng, 3.8f, 5.2f);
    add(b, gr_v3(0, height / 2, 0), gr_v3(0.3f, height, 0.3f), gr_v3(0.34f, 0.26f, 0.19f));
    for (int i = 0; i < 4; i++) {
        gr_vec3 at = gr_add(gr_v3(0, height, 0), jitter3(&b->rng, 1.7f));
        gr_vec3 size = grey(between(&b->rng, 2.2f, 3.4f));
        add_round(b, at, size, vary(b, gr_v3(0.27f, 0.46f, 0.17f), 0.07f))->surface = LEAVES;
    }
}

static void add_car(builder *b, float x, float z)
{
    start(b, GR_CAMVID_CAR, x, z);
    gr_vec3 paint = vary(b, grey(0.5f), 0.5f);
    bool van = gr_rng_chance(&b->rng, 0.35f);
    float roof = van ? 2.4f : 1.5f, cabin = van ? 3.6f : 2.2f;
    add(b, gr_v3(0, 0.6f, 0), gr_v3(1.75f, 0.65f, 4.3f), paint);
    add(b, gr_v3(0, (0.9f + roof) / 2, -0.3f), gr_v3(1.6f, roof - 0.9f, cabin), paint);
    add(b, gr_v3(0, roof - 0.3f, -0.3f), gr_v3(1.35f, 0.4f, cabin + 0.04f), grey(0.16f));
    add(b, gr_v3(0, roof - 0.3f, -0.3f), gr_v3(1.64f, 0.4f, cabin - 0.4f), grey(0.16f));
    add(b, gr_v3(0, 0.7f, 0), gr_v3(1.5f, 0.12f, 4.34f), gr_v3(0.7f, 0.15f, 0.1f));
    for (int i = 0; i < 4; i++)
        add_round(b, gr_v3(i & 1 ? 0.8f : -0.8f, 0.33f, i & 2 ? 1.35f : -1.35f),
                  gr_v3(0.35f, 0.66f, 0.66f), grey(0.1f));
}

static void add_pole(builder *b, float x, float z)
{
    start(b, GR_CAMVID_POLE, x, z);
    add(b, gr_v3(0, 3.5f, 0), gr_v3(0.2f, 7, 0.2f), grey(0.4f));
    add(b, gr_v3(copysignf(0.7f, -x), 7, 0), gr_v3(1.6f, 0.15f, 0.25f), grey(0.45f));
    b->class_id = GR_CAMVID_SIGN;
    add(b, gr_v3(0, 2.8f, -0.13f), gr_v3(0.9f, 0.9f, 0.05f),
        vary(b, gr_v3(0.6f, 0.5f, 0.5f), 0.5f));
}

static void add_person(builder *b, gr_camvid_class class_id, float x, float z)
{
    start(b, class_id, x, z);
    add(b, gr_v3(0, 0.45f, 0), gr_v3(0.32f, 0.9f, 0.2f), gr_v3(0.15f, 0.18f, 0.3f));
    add_round(b, gr_v3(0, 1.15f, 0), gr_v3(0.55f, 0.8f, 0.35f), vary(b, grey(0.5f), 0.5f));
    add_round(b, gr_v3(0, 1.64f, 0), gr_v3(0.2f, 0.25f, 0.22f), gr_v3(0.72f, 0.54f, 0.44f));
    for (int i = 0; i < 2 && class_id == GR_CAMVID_BICYCLIST; i++)
        add_round(b, gr_v3(0, 0.35f, i ? 0.55f : -0.55f), gr_v3(0.08f, 0.7f, 0.7f), grey(0.15f));
}

/* Calls `place` at uneven steps along one line of the block. */
static void add_row(builder *b, void (*place)(builder *, float, float), float x, float step)
{
    float z = between(&b->rng, 0.2f, 0.7f) * step;
    while (z < BLOCK_LENGTH - 3) {
        place(b, x + jitter(&b->rng, 0.2f), z);
        z += between(&b->rng, 0.7f, 1.3f) * step;
    }
}

static void add_square(builder *b)
{
    add_houses(b, 30, SQUARE_FROM, SQUARE_TO);
    for (int i = 0; i < 4; i++)
        add_tree(b, 13 + 4.5f * (float)i, between(&b->rng, 55, 62));
    start(b, GR_CAMVID_FENCE, KERB + 3.2f, 22);
    add(b, gr_v3(0, 0.6f, 0), gr_v3(0.04f, 1.2f, 16), gr_v3(0.45f, 0.33f, 0.22f))->surface = BARS;
    add_person(b, GR_CAMVID_PEDESTRIAN, KERB + 2.5f, between(&b->rng, 31, 35));
    add_person(b, GR_CAMVID_PEDESTRIAN, -KERB - 1, between(&b->rng, 14, 24));
    add_person(b, GR_CAMVID_BICYCLIST, 2.7f, between(&b->rng, 14, 22));
}

void gr_street_build(street_block *block, uint64_t seed)
{
    builder b = {block, .rng = gr_rng_make(seed, 0)};
    block->count = 0;
    for (size_t i = 0; i < sizeof block->noise; i++)
        ((int8_t *)block->noise)[i] = (int8_t)((int)gr_rng_below(&b.rng, 255) - 127);
    add_square(&b);
    add_houses(&b, -10, 0, BLOCK_LENGTH);
    add_houses(&b, 10, SQUARE_TO - BLOCK_LENGTH, SQUARE_FROM);
    for (int side = -1; side <= 1; side += 2) {
        add_row(&b, add_tree, (KERB + 2) * (float)side, 16);
        add_row(&b, add_car, (KERB - 0.9f) * (float)side, 14);
        add_row(&b, add_pole, (KERB + 0.6f) * (float)side, 22);
    }
}
