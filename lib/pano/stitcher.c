/* From samples to a mosaic: decoding in batches, and the order of the steps. */
#include "keys.h"

#include <grabar/clip.h>
#include <grabar/json.h>
#include <grabar/text.h>

#include <stdlib.h>
#include <string.h>

enum {
    PHOTO_PIXELS = 750000, /* frames are matched at no more than this */
    VIDEO_PIXELS = 250000, /* or this, in a long clip */
    BATCH_PER_THREAD = 2,
};

struct gr_stitcher {
    gr_align_options options;
    gr_graph graph;
    gr_key_chooser keys;
    gr_mosaic mosaic;
    gr_tether *tethers;
    size_t frame_capacity, tether_capacity;
    gr_shot *batch[GR_PANO_SHORT_CLIP + 1];
    gr_error failures[GR_PANO_SHORT_CLIP + 1];
    int waiting;
    bool is_long;
};

gr_align_options gr_align_defaults(void)
{
    return (gr_align_options){.base = -1};
}

gr_stitcher *gr_stitcher_new(const gr_align_options *options, gr_pool *pool, gr_pano_watch watch,
                             gr_error *err)
{
    if (options->calibration && options->calibration->camera.model != GR_PINHOLE) {
        gr_error_set(err, "a panorama needs a pinhole camera, not a fisheye or a 360 one");
        return NULL;
    }
    gr_stitcher *s = gr_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    s->options = *options;
    s->graph = (gr_graph){.options = &s->options, .crew = {pool, watch}};
    s->keys.graph = &s->graph;
    if ((s->graph.nodes = gr_alloc(GR_PANO_MAX_KEY_FRAMES, sizeof(gr_key_frame), err)) &&
        (s->keys.album = gr_album_new(err)))
        return s;
    gr_stitcher_free(s);
    return NULL;
}

void gr_stitcher_free(gr_stitcher *s)
{
    if (!s)
        return;
    for (int i = 0; i < s->waiting; i++)
        gr_shot_release(&s->batch[i]);
    gr_keys_free(&s->keys);
    for (int i = 0; i < s->graph.count; i++) {
        gr_image_free(&s->graph.nodes[i].sight.grey);
        gr_features_free(&s->graph.nodes[i].sight.features);
    }
    gr_album_free(s->keys.album);
    gr_mosaic_free(&s->mosaic);
    free(s->graph.nodes);
    free(s->graph.links);
    free(s->tethers);
    free(s);
}

/* The camera that was given, or else one with a centred axis and any focal length. */
static int camera_of(gr_camera *out, const gr_stitcher *s, const gr_pano_frame *frame,
                     gr_error *err)
{
    const gr_calibration *given = s->options.calibration;
    *out = gr_camera_make(frame->width, frame->height, 1);
    if (given && gr_calibration_fit(out, given, frame->width, frame->height, err) < 0)
        return gr_wrap(err, "'%s'", gr_frame_name(frame));
    return 0;
}

static gr_mat3 pixels_to_unit(const gr_camera *camera)
{
    double x = 1.0 / GR_MAX(camera->width, camera->height), y = x * camera->fx / camera->fy;
    return (gr_mat3){{x, 0, -x * camera->cx, 0, y, -y * camera->cy, 0, 0, 1}};
}

static int make_sight(gr_sight *out, const gr_image *rgb, const gr_camera *camera, double most,
                      gr_error *err)
{
    gr_image grey;
    if (gr_image_new(&grey, rgb->width, rgb->height, 1, err) < 0)
        return -1;
    gr_image_convert(&grey, rgb);
    double scale = sqrt(most / (double)gr_image_area(rgb));
    if (scale >= 1) {
        out->grey = grey;
    } else {
        bool failed = gr_image_resized(&out->grey, &grey, NULL, (int)ceil(scale * rgb->width),
                                       (int)ceil(scale * rgb->height), err) < 0;
        gr_image_free(&grey);
        if (failed)
            return -1;
    }
    double x = (double)rgb->width / out->grey.width, y = (double)rgb->height / out->grey.height;
    gr_mat3 to_unit = pixels_to_unit(camera);
    out->to_unit =
        gr_mat3_times(to_unit, (gr_mat3){{x, 0, (x - 1) / 2, 0, y, (y - 1) / 2, 0, 0, 1}});
    out->side = GR_MAX(rgb->width, rgb->height);
    out->low = gr_homography_point(&to_unit, -0.5, -0.5);
    out->high = gr_homography_point(&to_unit, rgb->width - 0.5, rgb->height - 0.5);
    return 0;
}

static int decode(void *context, int index, int thread, gr_error *err)
{
    (void)thread;
    gr_stitcher *s = context;
    gr_shot *shot = s->batch[index];
    gr_pano_frame *frame = &s->mosaic.frames[shot->frame];
    if (!(shot->rgb = gr_sample_rgb(shot->sample, "image", &s->failures[index]))) {
        *err = s->failures[index];
        return s->options.skip ? 0 : -1;
    }
    frame->width = shot->rgb->width;
    frame->height = shot->rgb->height;
    gr_camera camera;
    if (camera_of(&camera, s, frame, err) < 0 ||
        make_sight(&shot->sight, shot->rgb, &camera, s->is_long ? VIDEO_PIXELS : PHOTO_PIXELS, err))
        return -1;
    return s->is_long ? gr_shot_study(shot, &s->options, err) : 0;
}

static int take_shot(gr_stitcher *s, gr_shot *shot, const gr_error *failure, gr_error *err)
{
    gr_pano_frame *frame = &s->mosaic.frames[shot->frame];
    gr_tether *tether = &s->tethers[shot->frame];
    *tether = (gr_tether){.node = -1};
    frame->fate = shot->rgb ? GR_FRAME_FEATURELESS : GR_FRAME_UNREADABLE;
    if (!shot->rgb) {
        s->options.skip(s->options.skip_context, failure);
        return 0;
    }
    if (!s->is_long)
        return gr_keys_take(&s->keys, shot, err);
    int base = s->options.base >= 0 ? s->options.base : s->options.expected / 2;
    return gr_keys_follow(&s->keys, shot, shot->frame == base, tether, err);
}

/* A few at a time, so that few are ever decoded at once. */
static int batch_size(const gr_stitcher *s)
{
    return GR_MIN(BATCH_PER_THREAD * gr_pool_threads(s->graph.crew.pool), GR_PANO_SHORT_CLIP);
}

static int work_off(gr_stitcher *s, gr_error *err)
{
    while (s->waiting) {
        int count = GR_MIN(s->waiting, batch_size(s));
        if (gr_crew_tell(&s->graph.crew, "reading", s->batch[0]->frame,
                         s->options.expected ? s->options.expected : -1, err) < 0 ||
            gr_crew_run(&s->graph.crew, NULL, count, decode, s, err) < 0)
            return -1;
        for (int i = 0; i < count; i++) {
            if (take_shot(s, s->batch[i], &s->failures[i], err) < 0)
                return -1;
            gr_shot_release(&s->batch[i]);
        }
        s->waiting -= count;
        memmove(s->batch, s->batch + count, (size_t)s->waiting * sizeof(gr_shot *));
    }
    return 0;
}

static int list_frame(gr_stitcher *s, gr_sample *sample, gr_error *err)
{
    gr_mosaic *mosaic = &s->mosaic;
    size_t needed = (size_t)mosaic->count + 1;
    if (needed > GR_PANO_MAX_FRAMES)
        return gr_fail(err, "it has over %d frames; use --window", GR_PANO_MAX_FRAMES);
    char clip[GR_MAX_KEY];
    const cJSON *json = gr_sample_json(sample, err);
    if (!json ||
        gr_reserve(&mosaic->frames, &s->frame_capacity, needed, sizeof *mosaic->frames, err) ||
        gr_reserve(&s->tethers, &s->tether_capacity, needed, sizeof *s->tethers, err) ||
        (!mosaic->count && gr_copy_text(&mosaic->clip, gr_sample_clip(clip, sample), err)))
        return -1;
    double number = gr_number_in(json, "frame");
    gr_pano_frame *frame = &mosaic->frames[mosaic->count];
    *frame = (gr_pano_frame){
        .key = gr_format(err, "%s", gr_sample_key(sample)),
        .number = fabs(number) < 1e15 ? (int64_t)number : mosaic->count,
        .time = gr_number_in(json, "time"),
    };
    mosaic->count++;
    return frame->key ? gr_copy_text(&frame->stem, gr_text_in(json, "stem"), err) : -1;
}

int gr_stitcher_add(gr_stitcher *s, gr_sample *sample, gr_error *err)
{
    gr_shot *shot = list_frame(s, sample, err) < 0 ? NULL : gr_alloc(1, sizeof *shot, err);
    if (!shot) {
        gr_sample_free(sample);
        return -1;
    }
    *shot = (gr_shot){.users = 1, .frame = s->mosaic.count - 1, .sample = sample};
    s->batch[s->waiting++] = shot;
    /* The first frames wait until it is known whether the clip is long. */
    s->is_long = !s->options.all_frames && s->mosaic.count > GR_PANO_SHORT_CLIP;
    bool decided = s->is_long || s->options.all_frames;
    return decided && s->waiting >= batch_size(s) ? work_off(s, err) : 0;
}

static int explain_failure(const gr_stitcher *s, gr_error *err)
{
    int plain = 0;
    for (int i = 0; i < s->graph.count; i++)
        plain += s->graph.nodes[i].fate == GR_FRAME_FEATURELESS;
    if (s->graph.count - plain < 2)
        return gr_fail(err, "nothing to stitch: fewer than two frames have any detail to match");
    for (int i = 0; i < s->graph.count; i++) {
        const gr_key_frame *node = &s->graph.nodes[i];
        if (node->fate >= GR_FRAME_STRETCHED)
            return gr_fail(err, "nothing to stitch, as '%s' is dropped: %s; --no-filter keeps it",
                           gr_frame_name(&s->mosaic.frames[node->frame]),
                           gr_frame_reason(node->fate));
    }
    const gr_key_frame *base = &s->graph.nodes[s->graph.base];
    if (s->options.base >= 0)
        return gr_fail(err, "nothing to stitch: the base frame, '%s', %s",
                       gr_frame_name(&s->mosaic.frames[base->frame]),
                       base->fate == GR_FRAME_FEATURELESS ? "has too little detail to match"
                                                          : "overlaps no other");
    return gr_fail(err, "nothing to stitch: no two of the %d frames overlap", s->mosaic.count);
}

static int place_frames(gr_stitcher *s, gr_error *err)
{
    const gr_graph *graph = &s->graph;
    gr_mosaic *mosaic = &s->mosaic;
    mosaic->base = graph->nodes[graph->base].frame;
    mosaic->motion = graph->motion;
    gr_camera camera, *base = &mosaic->camera;
    if (camera_of(base, s, &mosaic->frames[mosaic->base], err) < 0)
        return -1;
    gr_mat3 from_unit = gr_mat3_inverse(pixels_to_unit(base));
    mosaic->error = graph->error * from_unit.m[0];
    if (!s->options.calibration)
        base->fx = base->fy = (float)(graph->focal * from_unit.m[0]);
    memset(base->distortion, 0, sizeof base->distortion);
    for (int i = 0; i < graph->count; i++)
        s->tethers[graph->nodes[i].frame] = (gr_tether){i, gr_mat3_identity()};
    for (int i = 0; i < mosaic->count; i++) {
        gr_pano_frame *frame = &mosaic->frames[i];
        if (s->tethers[i].node < 0)
            continue;
        const gr_key_frame *node = &graph->nodes[s->tethers[i].node];
        frame->placed = node->fate == GR_FRAME_USED;
        frame->fate = frame->placed && node->frame != i ? GR_FRAME_SKIPPED : node->fate;
        if (!frame->placed)
            continue;
        if (camera_of(&camera, s, frame, err) < 0)
            return -1;
        gr_mat3 map = gr_mat3_times(gr_mat3_times(from_unit, node->to_base),
                                    gr_mat3_times(s->tethers[i].to_node, pixels_to_unit(&camera)));
        map = gr_mat3_normal(map);
        frame->to_base = gr_mat3_scaled(map, 1 / fmax(fabs(map.m[8]), 1e-6));
    }
    mosaic->frames[mosaic->base].to_base = gr_mat3_identity();
    return 0;
}

static int first_focal(gr_stitcher *s, gr_error *err)
{
    gr_camera camera;
    if (camera_of(&camera, s, &s->mosaic.frames[s->graph.nodes->frame], err) < 0)
        return -1;
    s->graph.focal = s->options.calibration ? camera.fx / GR_MAX(camera.width, camera.height)
                                            : gr_graph_guess_focal(&s->graph);
    return 0;
}

int gr_stitcher_finish(gr_stitcher *s, gr_mosaic *mosaic, gr_album **album, gr_error *err)
{
    gr_graph *graph = &s->graph;
    if (s->options.may_end_early && s->options.base >= s->mosaic.count)
        s->options.base = -1;
    int base = s->options.base, count = s->mosaic.count, joined = 0;
    *mosaic = (gr_mosaic){0};
    *album = NULL;
    if (base >= count)
        return gr_fail(err, "there is no frame %d to be the base: there are %d, counted from 0",
                       base, count);
    if (work_off(s, err) < 0 || gr_keys_finish(&s->keys, err) < 0)
        return -1;
    if (!graph->count || (base >= 0 && s->mosaic.frames[base].fate == GR_FRAME_UNREADABLE))
        return gr_fail(err, "nothing to stitch: %s could be read",
                       graph->count ? "no base frame" : "no frame with any detail");
    if (gr_graph_link(graph, err) < 0 || first_focal(s, err) < 0)
        return -1;
    gr_graph_select(graph, base >= 0 ? base : count / 2, base >= 0);
    for (int i = 0; i < graph->count; i++)
        joined += graph->nodes[i].fate == GR_FRAME_USED ? graph->nodes[i].followers : 0;
    if (joined < GR_MIN(count, 2))
        return explain_failure(s, err);
    if (gr_graph_refine(graph, err) < 0 || place_frames(s, err) < 0)
        return -1;
    *mosaic = s->mosaic;
    *album = s->keys.album;
    s->mosaic = (gr_mosaic){0};
    s->keys.album = NULL;
    return 0;
}
