#include <grabar/clip.h>
#include <grabar/compose.h>
#include <grabar/headset.h>

#include "cli/camera.h"
#include "cli/outdoor.h"
#include "cli/words.h"

#include <stdlib.h>
#include <string.h>

/* A method is one of gr_compose_method, or OUTDOORS plus one of gr_blend_method. */
enum { BY_LAYERS = -1, OUTDOORS = GR_COMPOSE_DEPTH + 1 };
enum { LARGEST_VIEW = 8192, USUAL_DEGREES = 90, MOST_FRAMES_APART = 4 };

typedef struct {
    int method;
    gr_compose_style style;
    bool truth;
    /* A layer that an option names outranks those that the sample carries. */
    bool named_pred, named_classes, named_pred_classes;
    gr_outdoor_options outdoor;
    gr_camera_options camera;
    gr_head_track *view;
    int view_width, view_height; /* 0 for the default */
    gr_selection selection;
    int threads;
    /* These belong to the sample whose turn it is. */
    gr_pool *pool;
    gr_clip_cursor cursor;
    gr_foreground_memory memory;
} settings;

/* One sample's work. */
typedef struct {
    const gr_item *item;
    gr_sample *sample;
    const gr_image *frame, *object;
    bool wraps;
    gr_head head;
} scene;

static const char *class_layer(const settings *s, const gr_sample *sample)
{
    bool named_truth = s->named_classes && !s->named_pred_classes;
    if (!s->truth && !named_truth && gr_sample_has(sample, "pred-classes"))
        return "pred-classes";
    return s->truth || gr_sample_has(sample, "classes") ? "classes" : NULL;
}

static int method_for(const settings *s, const gr_sample *sample)
{
    if (s->method != BY_LAYERS)
        return s->method;
    bool has_occlusion = s->truth
                             ? gr_sample_has(sample, "mask")
                             : gr_sample_has(sample, "pred") || gr_sample_has(sample, "pred-prob");
    bool has_classes = gr_sample_has(sample, "classes") || gr_sample_has(sample, "pred-classes");
    bool has_depth_alone =
        gr_sample_has(sample, "depth") && !gr_sample_has(sample, "hand") && !s->truth;
    return !has_occlusion && (has_classes || has_depth_alone) ? OUTDOORS + GR_BLEND_VISIBILITY
                                                              : GR_COMPOSE_OCCLUSION;
}

static int missing(const gr_sample *sample, const char *predicted, const char *truth, gr_error *err)
{
    if (gr_sample_has(sample, truth))
        return gr_fail(err,
                       "no '%s' layer: run grabar-infer first, or use the true '%s' with --truth",
                       predicted, truth);
    return gr_fail(err,
                   "no '%s' layer: run grabar-infer first, give --%s, or hide nothing with "
                   "--method over",
                   predicted, predicted);
}

static int read_occlusion(gr_compose_layers *in, gr_sample *sample, const settings *s,
                          gr_error *err)
{
    if (!s->truth && !s->named_pred && gr_sample_has(sample, "pred-prob"))
        in->probability = gr_sample_grey(sample, "pred-prob", err);
    else if (s->truth || gr_sample_has(sample, "pred"))
        in->occlusion = gr_sample_occlusion(sample, s->truth ? "mask" : "pred", err);
    else
        return missing(sample, "pred", "mask", err);
    return in->probability || in->occlusion ? 0 : -1;
}

static int read_layers(gr_compose_layers *in, gr_sample *sample, gr_compose_method method,
                       const settings *s, gr_error *err)
{
    switch (method) {
    case GR_COMPOSE_OCCLUSION:
        return read_occlusion(in, sample, s, err);
    case GR_COMPOSE_OVER:
        return 0;
    case GR_COMPOSE_DEPTH:
        in->depth = gr_sample_depth(sample, "depth", err);
        in->object_depth = in->depth ? gr_sample_depth(sample, "object-depth", err) : NULL;
        return in->object_depth ? 0 : -1;
    default:
        if (!s->truth && !gr_sample_has(sample, "pred-hand"))
            return missing(sample, "pred-hand", "hand", err);
        in->hand = gr_sample_binary(sample, s->truth ? "hand" : "pred-hand", err);
        return in->hand ? 0 : -1;
    }
}

static unsigned needs(const settings *s, const gr_input *input)
{
    unsigned always = GR_NEEDS(IMAGE) | GR_NEEDS(OBJECT);
    unsigned depths = always | GR_NEEDS(DEPTH) | GR_NEEDS(OBJECT_DEPTH);
    gr_layer_id occlusion = s->truth ? GR_LAYER_MASK : GR_LAYER_PRED;
    if (s->method == BY_LAYERS && input->layers[GR_LAYER_DEPTH] && !input->layers[occlusion])
        return depths;
    switch (s->method) {
    case BY_LAYERS:
    case GR_COMPOSE_OCCLUSION:
        return always | 1U << occlusion;
    case GR_COMPOSE_OVER:
        return always;
    case GR_COMPOSE_UNDER:
    case GR_COMPOSE_TRANSPARENT:
        return always | (s->truth ? GR_NEEDS(HAND) : GR_NEEDS(PRED_HAND));
    default:
        return depths;
    }
}

/* With --view, a frame of no known camera is taken for a 360 one if it has the shape. */
static int find_camera(scene *in, const settings *s, gr_error *err)
{
    gr_camera camera;
    int width = in->frame->width, height = in->frame->height;
    int known = gr_choose_camera(&camera, &s->camera, in->sample, width, height, err);
    if (known < 0)
        return -1;
    in->wraps = known ? camera.model == GR_EQUIRECTANGULAR : s->view && width == 2 * height;
    if (!s->view)
        return 0;
    if (!in->wraps)
        return gr_fail(err, "--view needs a 360 frame, but %s",
                       known ? "its camera is another kind"
                             : "this one is not twice as wide as high");
    return gr_head_track_at(&in->head, s->view, in->sample,
                            gr_selection_place(&s->selection, in->item->index), err);
}

/* Makes the sample, and `map` with it, into the headset's view. */
static int look(scene *in, gr_image *map, const settings *s, gr_pool *pool, gr_error *err)
{
    int width = s->view_width ? s->view_width : GR_DIV_UP(in->frame->width, 2);
    int height = s->view_width ? s->view_height : GR_DIV_UP(3 * width, 4);
    if (gr_sample_look(in->sample, map, &in->head, width, height, pool, err) < 0)
        return -1;
    in->wraps = false;
    in->frame = gr_sample_rgb(in->sample, "image", err);
    in->object = in->frame ? gr_sample_object(in->sample, err) : NULL;
    return in->object ? 0 : -1;
}

static int compose_near(scene *in, gr_compose_method method, const settings *s, gr_error *err)
{
    gr_compose_layers layers = {.frame = in->frame, .object = in->object};
    gr_compose_style style = s->style;
    style.method = method;
    gr_image out;
    if (read_layers(&layers, in->sample, method, s, err) < 0 ||
        gr_image_new(&out, in->frame->width, in->frame->height, 3, err) < 0)
        return -1;
    if (gr_compose(&out, &layers, &style, err) < 0) {
        gr_image_free(&out);
        return -1;
    }
    if (gr_sample_set(in->sample, "composite", &out, err) < 0)
        return -1;
    return s->view ? look(in, NULL, s, NULL, err) : 0;
}

static int blend(const scene *in, const gr_image *object, const gr_image *foreground,
                 const gr_outdoor_style *style, gr_pool *pool, gr_error *err)
{
    gr_image out, probability;
    if (gr_image_new(&probability, foreground->width, foreground->height, 1, err) < 0)
        return -1;
    gr_image_channel(&probability, foreground, 0);
    if (gr_sample_set(in->sample, "foreground-prob", &probability, err) < 0 ||
        gr_image_copy(&out, in->frame, err) < 0)
        return -1;
    if (gr_blend(&out, object, foreground, in->wraps, style, pool, err) == 0)
        return gr_sample_set(in->sample, "composite", &out, err);
    gr_image_free(&out);
    return -1;
}

/* Whether the last frame can be mixed in. Flow to another frame would put it in the wrong place. */
static bool follows(gr_clip_cursor *cursor, gr_sample *sample)
{
    double last = cursor->frame;
    if (!gr_clip_follows(cursor, sample) || cursor->frame - last > MOST_FRAMES_APART)
        return false;
    return !gr_sample_has(sample, "back-flow") || isnan(last) ||
           gr_sample_flow_target(sample, "back-flow") == last;
}

/* In order, with all the threads on one frame. */
static int take_turn(scene *in, gr_outdoor_layers *layers, gr_image *foreground, gr_image *painted,
                     gr_blend_method method, gr_error *err)
{
    settings *s = in->item->context;
    gr_outdoor_style style = s->outdoor.style;
    style.method = method;
    style.softness = s->style.softness;
    gr_wait_turn(in->item);
    layers->follows = follows(&s->cursor, in->sample);
    if ((!s->pool && !(s->pool = gr_pool_new(s->threads, err))) ||
        gr_find_foreground(foreground, layers, &s->memory, &style, s->pool, err) < 0)
        return -1;
    if (!s->view)
        return blend(in, painted->pixels ? painted : in->object, foreground, &style, s->pool, err);
    gr_sample_drop(in->sample, "composite");
    if ((painted->pixels && gr_sample_set(in->sample, "object", painted, err) < 0) ||
        look(in, foreground, s, s->pool, err) < 0)
        return -1;
    return blend(in, in->object, foreground, &style, s->pool, err);
}

static int compose_outdoors(scene *in, gr_blend_method method, const settings *s, gr_error *err)
{
    gr_outdoor_layers layers = {.frame = in->frame, .object = in->object, .wraps = in->wraps};
    gr_classes table;
    const char *classes = class_layer(s, in->sample);
    if (gr_read_outdoors(&layers, &table, &s->outdoor, in->sample, classes, err) < 0)
        return -1;
    if (classes && !strcmp(classes, "pred-classes") && !s->named_pred_classes &&
        gr_sample_has(in->sample, "uncertainty") &&
        !(layers.uncertainty = gr_sample_grey(in->sample, "uncertainty", err)))
        return -1;
    gr_image foreground = {0}, painted = {0};
    bool done = gr_image_new(&foreground, in->frame->width, in->frame->height, 4, err) == 0 &&
                gr_paint_object(&painted, in->object, &s->style, err) >= 0 &&
                take_turn(in, &layers, &foreground, &painted, method, err) == 0;
    gr_image_free(&foreground);
    gr_image_free(&painted);
    return done ? 0 : -1;
}

static int compose(const gr_item *item, gr_error *err)
{
    const settings *s = item->context;
    scene in = {item, item->sample, .frame = gr_sample_rgb(item->sample, "image", err)};
    int method = method_for(s, in.sample);
    if (!in.frame || !(in.object = gr_sample_object(in.sample, err)) ||
        ((method >= OUTDOORS || s->view) && find_camera(&in, s, err) < 0))
        return -1;
    return method >= OUTDOORS ? compose_outdoors(&in, (gr_blend_method)(method - OUTDOORS), s, err)
                              : compose_near(&in, (gr_compose_method)method, s, err);
}

/* On false, it has said why. */
static bool open_view(gr_cli *cli, settings *s, const char *view, const char *size, float degrees)
{
    gr_error err;
    if ((size || degrees != USUAL_DEGREES) && !view)
        return !gr_misuse(cli, "--view-size and --view-fov need --view");
    if (size && !gr_parse_size(size, 1, LARGEST_VIEW, &s->view_width, &s->view_height))
        return !gr_misuse(cli, "--view-size '%s' is not N or WxH, with sides of 1 to %d", size,
                          LARGEST_VIEW);
    if (!view || (s->view = gr_head_track_read(view, degrees, &err)))
        return true;
    if (gr_head_track_is_inline(view))
        return !gr_misuse(cli, "--view '%s': %s", view, err.message);
    return !gr_report(cli, &err);
}

int main(int argc, char **argv)
{
    gr_cli cli = {
        .name = "compose",
        .usage = "[OPTION...] [INPUT...]",
        .summary = "Blend the virtual object into each frame, as the layer 'composite'.",
        .examples =
            "grabar-infer --image photo.jpg --object can.png | grabar-compose -o grabbed.png\n"
            "grabar-synth -n 20 | grabar-compose --truth --keep composite -o true/\n"
            "grabar-compose predicted.tar --method transparent -o ghost.mp4\n"
            "grabar-synth --scene street --camera 360 | grabar-compose --view 25,5,70 -o bus.mp4\n",
    };
    settings s = {BY_LAYERS, gr_compose_defaults(), .outdoor.style = gr_outdoor_defaults()};
    const char *color = NULL, *view = NULL, *view_size = NULL;
    float degrees = USUAL_DEGREES;
    bool has_opacity = false;
    gr_io io = {0};
    const gr_option options[] = {
        GR_CHOICE(0, "method", &s.method, "what decides who is in front (default: by the layers)",
                  .choices = GR_CHOICES("occlusion", "over", "under", "transparent", "depth",
                                        "visibility", "alpha", "bistable")),
        GR_FLAG(0, "truth", &s.truth, "use the true 'mask', 'hand' or 'classes'"),
        GR_FLOAT(0, "softness", &s.style.softness,
                 "the edge's blur; 0 is hard (default: by frame size)", .min = 0, .max = 50,
                 .value = "PIXELS"),
        GR_FLOAT(0, "opacity", &s.style.opacity, "of the object over the hand, for 'transparent'",
                 .min = 0, .max = 1, .given = &has_opacity),
        GR_TEXT(0, "color", &color, "paint the object in one colour", .value = "RRGGBB"),
        GR_FLAG(0, "video", &io.output.video, "write a video to standard output, for ffplay"),
        GR_OUTDOOR_OPTIONS(&s.outdoor),
        GR_HEADING("360 frames"),
        GR_TEXT(0, "camera", &s.camera.text, "360, if the samples do not say so",
                .value = "CAMERA"),
        GR_TEXT(0, "view", &view, "show what a headset sees, in degrees or by a file of poses",
                .value = "YAW,PITCH,FOV"),
        GR_TEXT(0, "view-size", &view_size, "its size (default: half as wide as the frame, 4:3)",
                .value = "N|WxH"),
        GR_FLOAT(0, "view-fov", &degrees, "for poses with no FOV", .min = 5, .max = 175,
                 .value = "DEGREES"),
        GR_INPUT_OPTIONS(&io),
        GR_OUTPUT_OPTIONS(&io),
        GR_END,
    };
    if (!gr_parse(&cli, argc, argv, options))
        return cli.status;
    s.threads = cli.threads;
    s.named_pred = io.input.layers[GR_LAYER_PRED];
    s.named_classes = io.input.layers[GR_LAYER_CLASSES];
    s.named_pred_classes = io.input.layers[GR_LAYER_PRED_CLASSES];
    if (color && !gr_parse_color(&s.style.color, color))
        return gr_misuse(&cli, "--color takes six hex digits, such as ff8800, not '%s'", color);
    if (has_opacity && s.method != GR_COMPOSE_TRANSPARENT)
        return gr_misuse(&cli, "--opacity needs --method transparent");
    if (s.outdoor.given && s.method == BY_LAYERS)
        s.method = OUTDOORS + GR_BLEND_VISIBILITY;
    if (s.outdoor.given && s.method < OUTDOORS)
        return gr_misuse(&cli, "the outdoor options need --method visibility, alpha or bistable");
    if (!gr_open_outdoor(&cli, &s.outdoor) || !gr_open_camera(&cli, &s.camera) ||
        !open_view(&cli, &s, view, view_size, degrees))
        return cli.status;

    gr_job job = {.apply = compose,
                  .context = &s,
                  .picture = "composite",
                  .remembers_clips = s.method == BY_LAYERS || s.method >= OUTDOORS,
                  .needs = needs(&s, &io.input)};
    gr_error err;
    gr_selection_parse(&s.selection, &io.input, &err); /* the run reports a bad one */
    int rc = gr_run_filter(&cli, &io, &job, &err);
    gr_foreground_forget(&s.memory);
    gr_pool_free(s.pool);
    gr_head_track_free(s.view);
    return gr_finish(&cli, rc, &err);
}
