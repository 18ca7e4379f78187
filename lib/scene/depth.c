/* Each frame has a belief from its past: the frame before's, carried along the flow, and its own
 * look back. Its depth adds the look forward, which is not carried on, as the next frame's look
 * back is the same evidence. */
#include "egomotion.h"
#include "likeness.h"

#include <stdlib.h>
#include <string.h>

/* A point tells how the camera moved if it has this likeness, and its flow returns this near. */
#define CLEAR_LIKENESS 0.7f
#define CLEAR_ROUND_TRIP 1.0f

enum { LARGE_PLANES = 9, SMALL_PLANES = 6, SPARE_SIGHTS = 16 };

struct gr_ranger {
    gr_optics optics;
    gr_camera camera;
    gr_pool *pool;
    gr_belief beliefs[2];
    gr_looks looks[2];
    gr_plane change; /* of the last frame, against the one before */
    gr_comparison comparison;
    int last; /* the index of the last frame's belief and looks */
    gr_vec3 heading;
    gr_ray_pair pairs[GR_MOST_RAY_PAIRS];
    float *room;
};

gr_depth_settings gr_depth_defaults(void)
{
    return (gr_depth_settings){.fused = 4, .tolerance = 0.3f};
}

static void fill_sights(const void *context, int first, int end)
{
    const gr_ranger *r = context;
    gr_sight *sight = r->optics.sights + (ptrdiff_t)first * (r->optics.width + 1);
    for (int y = first; y < end; y++)
        for (int x = 0; x <= r->optics.width; x++) {
            gr_vec3 ray = gr_camera_direction(&r->camera, (float)x, (float)y);
            *sight++ = (gr_sight){ray.x, ray.y, ray.z, 0};
        }
}

static void describe_optics(gr_ranger *r)
{
    ptrdiff_t row = r->optics.width + 1, count = row * r->optics.height;
    gr_sight *sights = r->optics.sights;
    gr_each_band(r->pool, r->optics.height + 1, GR_LEAST_BAND, fill_sights, r);
    memset(sights + count + row, 0, SPARE_SIGHTS * sizeof *sights);
    for (ptrdiff_t i = 0; i < count; i++) {
        gr_sight step = sights[i + row] - sights[i];
        sights[i][3] = gr_length(gr_v3(step[0], step[1], step[2]));
    }
}

static void lay_out(gr_ranger *r, size_t large, size_t small)
{
    gr_comparison *c = &r->comparison;
    gr_belief *b = r->beliefs;
    gr_plane *planes[LARGE_PLANES + SMALL_PLANES] = {
        &b[0].nearness,    &b[0].variance,     &b[1].nearness,    &b[1].variance,
        &r->looks[0].soft, &r->looks[0].grain, &r->looks[1].soft, &r->looks[1].grain,
        &r->change,        &c->likeness,       &c->far[0],        &c->far[1],
        &c->product,       &c->power,          &c->spare};
    float *room = r->room;
    for (int i = 0; i < LARGE_PLANES + SMALL_PLANES; i++) {
        int cell = i < LARGE_PLANES ? 1 : GR_CELL;
        *planes[i] = gr_plane_in(room, GR_DIV_UP(r->optics.width, cell),
                                 GR_DIV_UP(r->optics.height, cell), r->optics.wraps);
        room += i < LARGE_PLANES ? large : small;
    }
    for (size_t i = large; i < 2 * large; i++)
        r->room[i] = GR_NO_IDEA;
}

/* The belief that is not the last one is free to use as scratch. */
static void take_frame(gr_ranger *r, int index, const gr_image *frame)
{
    gr_plane grey = r->beliefs[!r->last].nearness, soft = r->looks[index].soft;
    gr_filter_run(r->pool, GR_BEST(gr_filter_grey), (gr_filter){grey, .frame = frame});
    gr_filter_run(r->pool, GR_BEST(gr_filter_blur),
                  (gr_filter){soft, grey, .amount = 0.25f, .reach = 1});
    gr_filter_run(r->pool, GR_BEST(gr_filter_grain),
                  (gr_filter){.out = r->looks[index].grain, .in = soft});
}

gr_ranger *gr_ranger_new(const gr_camera *camera, const gr_image *first_frame,
                         const gr_depth_settings *settings, gr_pool *pool, gr_error *err)
{
    int width = camera->width, height = camera->height;
    if (gr_image_expect(first_frame, "the frame", width, height, 3, err) < 0)
        return NULL;
    size_t large = gr_plane_room(width, height);
    size_t small = gr_plane_room(GR_DIV_UP(width, GR_CELL), GR_DIV_UP(height, GR_CELL));
    size_t sights = (size_t)(width + 1) * (size_t)(height + 1) + SPARE_SIGHTS;
    gr_ranger *r = gr_alloc(1, sizeof *r, err);
    if (!r)
        return NULL;
    r->optics = (gr_optics){width, height, camera->model == GR_EQUIRECTANGULAR, NULL, *settings};
    r->camera = *camera;
    r->pool = pool;
    r->comparison = (gr_comparison){.optics = &r->optics, .pool = pool};
    r->heading = gr_v3(0, 0, 1);
    if (!(r->optics.sights = gr_alloc_aligned(sights, sizeof(gr_sight), err)) ||
        !(r->room = gr_alloc(LARGE_PLANES * large + SMALL_PLANES * small, sizeof(float), err))) {
        gr_ranger_free(r);
        return NULL;
    }
    describe_optics(r);
    lay_out(r, large, small);
    take_frame(r, r->last, first_frame);
    return r;
}

void gr_ranger_free(gr_ranger *ranger)
{
    if (!ranger)
        return;
    free(ranger->optics.sights);
    free(ranger->room);
    free(ranger);
}

static gr_vec3 ray_at(const gr_optics *optics, gr_vec2 at)
{
    gr_sight sight = gr_sight_at(optics, at);
    return gr_unit(gr_v3(sight[0], sight[1], sight[2]));
}

/* The points lie evenly over the frame, or the sphere, by the plastic number's sequence. */
static int pick_pairs(gr_ranger *r, const gr_flow *forward, const gr_flow *backward,
                      const gr_plane *likeness)
{
    const gr_optics *optics = &r->optics;
    int count = 0;
    for (int i = 0; i < 2 * GR_MOST_RAY_PAIRS && count < GR_MOST_RAY_PAIRS; i++) {
        int x = (int)(fmod(i * 0.7548776662, 1) * optics->width);
        double down = fmod(0.5 + i * 0.5698402910, 1);
        int y = (int)((optics->wraps ? acos(1 - 2 * down) / M_PI : down) * optics->height);
        gr_vec2 to, flow = forward->vectors[(ptrdiff_t)y * optics->width + x];
        if (gr_plane_row(likeness, y / GR_CELL)[x / GR_CELL] > CLEAR_LIKENESS &&
            gr_follow_flow(optics, x, y, flow, &to) &&
            gr_round_trip(optics, backward, flow, to) < CLEAR_ROUND_TRIP)
            r->pairs[count++] =
                (gr_ray_pair){ray_at(optics, (gr_vec2){(float)x, (float)y}), ray_at(optics, to)};
    }
    return count;
}

static void triangulate(const gr_ranger *r, gr_triangulation t)
{
    t.optics = &r->optics;
    t.known = r->beliefs[r->last];
    gr_each_band(r->pool, r->optics.height, GR_LEAST_BAND, GR_BEST(gr_triangulate), &t);
}

/* `from` is the index of the frame that the flow starts at. */
static void compare(gr_ranger *r, int from, const gr_flow *flow)
{
    r->comparison.flow = flow;
    r->comparison.own = &r->looks[from];
    r->comparison.other = &r->looks[!from];
    gr_measure_likeness(&r->comparison);
}

/* Triangulates the flow that was last compared. */
static void look(gr_ranger *r, gr_triangulation t)
{
    const gr_comparison *c = &r->comparison;
    gr_find_far_flow(c, &r->camera, t.other);
    gr_doubt_parallax(c);
    t.flow = c->flow;
    t.likeness = c->likeness;
    triangulate(r, t);
}

void gr_ranger_step(gr_ranger *ranger, const gr_image *frame, const gr_flow *forward,
                    const gr_flow *backward, gr_move *move, const gr_map *earlier_depth)
{
    int earlier = ranger->last, later = !earlier;
    const gr_comparison *c = &ranger->comparison;
    take_frame(ranger, later, frame);
    compare(ranger, earlier, forward);
    gr_find_move(move, ranger->pairs, pick_pairs(ranger, forward, backward, &c->likeness),
                 1 / ranger->camera.fy, ranger->heading);
    if (gr_length(move->pose.origin) > 0)
        ranger->heading = gr_unit(move->pose.origin);
    look(ranger,
         (gr_triangulation){.reverse = backward, .other = move->pose, .depth = earlier_depth});
    /* Either neighbour may show the sky that a moving edge hides in the other. */
    gr_clear_unchanged(earlier_depth, &ranger->change);
    gr_measure_change(c, ranger->change, ranger->beliefs[later].nearness);
    gr_clear_unchanged(earlier_depth, &ranger->change);

    compare(ranger, later, backward);
    look(ranger, (gr_triangulation){.reverse = forward,
                                    .other = gr_pose_inverse(move->pose),
                                    .belief = &ranger->beliefs[later]});
    gr_measure_change(c, ranger->change, ranger->beliefs[earlier].nearness);
    ranger->last = later;
}

void gr_ranger_depth(const gr_ranger *ranger, const gr_map *depth)
{
    triangulate(ranger, (gr_triangulation){.depth = depth});
    gr_clear_unchanged(depth, &ranger->change);
}
