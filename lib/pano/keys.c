/* Each frame is matched to the one before it, and then, knowing where to look, to the latest key
 * frame, its anchor. So errors do not add up, and a slow hand cannot creep along with the scene.
 * When the view has moved on far enough, the sharpest frame of the last half of the way is kept. */
#include "keys.h"

#include <stdlib.h>

enum {
    FOLLOWED_POINTS = 600,
    OVERLAP_GRID = 16,
    /* A still camera gives key frames too, for the median blend, but ever more seldom. */
    SHORTEST_WAIT = 8,
    WAIT_GROWTH = 8,
};

#define KEY_OVERLAP 0.7     /* the least that is wanted between neighbouring key frames */
#define KNOWN_OVERLAP 0.8   /* a view with this much of an earlier key frame needs no new one */
#define END_OVERLAP 0.95    /* an end of a run with less is kept */
#define SEARCH_RADIUS 0.02f /* units */
#define LEAST_COVERAGE 0.3f

void gr_shot_release(gr_shot **shot)
{
    if (*shot && --(*shot)->users == 0) {
        gr_sample_free((*shot)->sample);
        gr_image_free(&(*shot)->sight.grey);
        gr_features_free(&(*shot)->sight.features);
        free(*shot);
    }
    *shot = NULL;
}

static void hold(gr_shot **holder, gr_shot *shot)
{
    shot->users++;
    gr_shot_release(holder);
    *holder = shot;
}

static gr_feature_options following(const gr_align_options *options)
{
    gr_feature_options quick = options->features;
    quick.detector = GR_DETECTOR_ORB;
    quick.max_points = FOLLOWED_POINTS;
    return quick;
}

/* Motion blurs one direction only, so this multiplies the curvatures of the two. */
static double sharpness(const gr_image *grey)
{
    int64_t across = 0, down = 0;
    for (int y = 1, width = grey->width; y + 1 < grey->height; y += 2) {
        const uint8_t *row = gr_image_at(grey, 0, y);
        for (int x = 1; x + 1 < width; x++) {
            across += abs(2 * row[x] - row[x - 1] - row[x + 1]);
            down += abs(2 * row[x] - row[x - width] - row[x + width]);
        }
    }
    return (double)across * (double)down;
}

int gr_shot_study(gr_shot *shot, const gr_align_options *options, gr_error *err)
{
    gr_feature_options quick = following(options);
    shot->sharpness = sharpness(&shot->sight.grey);
    return gr_features_find(&shot->sight.features, &shot->sight.grey, &quick, NULL, err);
}

static double share_within(const gr_sight *a, const gr_sight *b, gr_mat3 map)
{
    int inside = 0;
    for (int i = 0; i < OVERLAP_GRID * OVERLAP_GRID; i++) {
        gr_vec2 p = gr_sight_grid(a, i % OVERLAP_GRID, i / OVERLAP_GRID, OVERLAP_GRID);
        inside += gr_sight_holds(b, gr_mat3_point(&map, p.x, p.y));
    }
    return (double)inside / (OVERLAP_GRID * OVERLAP_GRID);
}

static double overlap(const gr_sight *a, const gr_sight *b, gr_mat3 map)
{
    return fmin(share_within(a, b, map), share_within(b, a, gr_mat3_inverse(map)));
}

typedef enum {
    STEP,   /* any match will do, as it only says where to look */
    ANCHOR, /* it is made exact */
    SURE,   /* and must also span the frame */
} purpose;

/* Gives 1 and the map from a to b, or 0 if they do not match. `guess` may be NULL. */
static int align(gr_mat3 *out, const gr_key_chooser *keys, const gr_sight *a, const gr_sight *b,
                 const gr_mat3 *guess, purpose use, gr_error *err)
{
    gr_feature_options quick = following(keys->graph->options);
    gr_prior prior = {.radius = SEARCH_RADIUS * (float)gr_sight_pixels(b)};
    if (guess)
        prior.homography = gr_sight_pixel_map(a, b, *guess);
    gr_alignment pair;
    if (gr_align_features(&pair, &a->features, &b->features, guess ? &prior : NULL, &quick, NULL,
                          err) < 0)
        return -1;
    int found = pair.overlaps && (use != SURE || pair.coverage >= LEAST_COVERAGE);
    if (found && use != STEP &&
        gr_alignment_refine(&pair, gr_sight_view(a), gr_sight_view(b), &quick, NULL, err) < 0)
        found = -1;
    if (found > 0)
        *out = gr_mat3_normal(gr_mat3_between(b->to_unit, pair.homography, a->to_unit));
    gr_alignment_free(&pair);
    return found;
}

static int add_node(gr_key_chooser *keys, gr_shot *shot, int anchor, gr_error *err)
{
    gr_graph *graph = keys->graph;
    if (graph->count == GR_PANO_MAX_KEY_FRAMES)
        return gr_fail(err, "it needs over %d key frames; take a part with --frames or --window",
                       GR_PANO_MAX_KEY_FRAMES);
    keys->anchor = graph->count++;
    gr_key_frame *node = &graph->nodes[keys->anchor];
    *node = (gr_key_frame){shot->frame, shot->sight, 1, anchor, shot->to_anchor, .uplink = -1};
    shot->sight.grey = (gr_image){0};
    shot->sight.features = (gr_features){0};
    return gr_album_put(keys->album, shot->frame, shot->rgb, err);
}

int gr_keys_take(gr_key_chooser *keys, gr_shot *shot, gr_error *err)
{
    if (add_node(keys, shot, -1, err) < 0)
        return -1;
    keys->run_start = keys->anchor;
    keys->chained[keys->anchor] = shot->to_anchor = gr_mat3_identity();
    return 0;
}

/* Makes a key frame of the last frame or of the best one. */
static int promote(gr_key_chooser *keys, gr_shot *shot, gr_error *err)
{
    int before = keys->anchor;
    if (add_node(keys, shot, before, err) < 0)
        return -1;
    keys->chained[keys->anchor] = gr_mat3_times(keys->chained[before], shot->to_anchor);
    keys->last->to_anchor = gr_mat3_times(gr_mat3_inverse(shot->to_anchor), keys->last->to_anchor);
    gr_shot_release(&keys->best);
    return 0;
}

static const gr_sight *anchor_sight(const gr_key_chooser *keys)
{
    return &keys->graph->nodes[keys->anchor].sight;
}

/* A key frame has given its pixels and features to its node. */
static bool is_key(const gr_shot *shot)
{
    return !shot->sight.grey.pixels;
}

static double overlap_with_anchor(const gr_key_chooser *keys)
{
    return overlap(&keys->last->sight, anchor_sight(keys), keys->last->to_anchor);
}

/* How much of the wait for the next key frame has passed, by time and by movement. */
static double waited(const gr_key_chooser *keys)
{
    int latest = keys->graph->nodes[keys->graph->count - 1].frame;
    return (keys->last->frame - latest) / fmax(SHORTEST_WAIT, (double)latest / WAIT_GROWTH);
}

static double travelled(const gr_key_chooser *keys)
{
    return (1 - overlap_with_anchor(keys)) / (1 - KEY_OVERLAP);
}

/* A camera that comes back takes up an earlier key frame, so their number follows the scene's size
 * and not the clip's length. Gives 1 if it did. */
static int revisit(gr_key_chooser *keys, gr_error *err)
{
    const gr_key_frame *nodes = keys->graph->nodes;
    const gr_sight *sight = &keys->last->sight;
    gr_mat3 to_start = gr_mat3_times(keys->chained[keys->anchor], keys->last->to_anchor), map;
    double most = KNOWN_OVERLAP;
    int known = -1;
    for (int i = keys->run_start; i < keys->graph->count; i++) {
        map = gr_mat3_times(gr_mat3_inverse(keys->chained[i]), to_start);
        double share = overlap(sight, &nodes[i].sight, map);
        if (share > most) {
            most = share;
            known = i;
        }
    }
    int rc = known < 0 ? 0 : align(&map, keys, sight, &nodes[known].sight, NULL, SURE, err);
    if (rc <= 0 || overlap(sight, &nodes[known].sight, map) < KEY_OVERLAP)
        return GR_MIN(rc, 0);
    keys->anchor = known;
    keys->last->to_anchor = map;
    gr_shot_release(&keys->best);
    return 1;
}

/* Gives 1 and sets `to_anchor`, or 0 if the shot matches neither the last frame nor the anchor. */
static int locate(gr_key_chooser *keys, gr_shot *shot, gr_error *err)
{
    gr_mat3 *map = &shot->to_anchor;
    int rc = is_key(keys->last)
                 ? 0
                 : align(map, keys, &shot->sight, &keys->last->sight, NULL, STEP, err);
    if (rc <= 0)
        return rc < 0 ? -1 : align(map, keys, &shot->sight, anchor_sight(keys), NULL, ANCHOR, err);
    *map = gr_mat3_times(keys->last->to_anchor, *map);
    return align(map, keys, &shot->sight, anchor_sight(keys), map, SURE, err) < 0 ? -1 : 1;
}

static int advance(gr_key_chooser *keys, bool must_be_key, gr_error *err)
{
    gr_shot *shot = keys->last;
    if (travelled(keys) > 1 && revisit(keys, err) < 0)
        return -1;
    while (travelled(keys) > 1 || waited(keys) > 1)
        if (promote(keys, keys->best ? keys->best : shot, err) < 0)
            return -1;
    if (is_key(shot))
        return 0;
    if (must_be_key)
        return promote(keys, shot, err);
    if (fmax(travelled(keys), waited(keys)) >= 0.5 &&
        (!keys->best || shot->sharpness >= keys->best->sharpness))
        hold(&keys->best, shot);
    return 0;
}

int gr_keys_follow(gr_key_chooser *keys, gr_shot *shot, bool must_be_key, gr_tether *out,
                   gr_error *err)
{
    *out = (gr_tether){.node = -1};
    if (shot->sight.features.count < GR_FEWEST_FEATURES && !must_be_key)
        return 0;
    int found = keys->last ? locate(keys, shot, err) : 0;
    if (found < 0 ||
        (!found && (gr_keys_finish(keys, err) < 0 || gr_keys_take(keys, shot, err) < 0)))
        return -1;
    hold(&keys->last, shot);
    if (found && advance(keys, must_be_key, err) < 0)
        return -1;
    *out = (gr_tether){keys->anchor, shot->to_anchor};
    keys->graph->nodes[keys->anchor].followers += !is_key(shot);
    return 0;
}

int gr_keys_finish(gr_key_chooser *keys, gr_error *err)
{
    int rc = 0;
    if (keys->last && !is_key(keys->last) && overlap_with_anchor(keys) < END_OVERLAP)
        rc = promote(keys, keys->last, err);
    gr_keys_free(keys);
    return rc;
}

void gr_keys_free(gr_key_chooser *keys)
{
    gr_shot_release(&keys->last);
    gr_shot_release(&keys->best);
}
