/* One photo and its landmarks, from start to end. */
#include <grabar/label_joints.h>

#include "joints_edges.h"
#include "tuple.h"

#include <grabar/space.h>

#include <stdlib.h>

enum { MOST_OBJECTS = 8, MIDDLE_KNUCKLE = 9 };

/* Millimetres on the hand across a pixel. Outlines are smoothed by more than this. */
#define FINEST 0.5f

struct gr_joint_labeller {
    gr_joint_label_options options;
    gr_joints *joints;
    gr_synth *synth;
};

typedef struct {
    const gr_joint_labeller *labeller;
    gr_sample *sample;
    gr_landmarks landmarks;
    gr_camera lens;   /* the photo's */
    gr_camera camera; /* the same, at the size of the pictures below */
    gr_standin *standin;
    gr_standin_fit fit;
    bool has_hand, has_object;
    gr_image hand, front;
    gr_image object; /* with its depth, the sample's own */
    gr_map object_depth;
    hand_view view;
} photo_job;

const char *gr_joint_outcome_name(gr_joint_outcome outcome)
{
    static const char *const names[GR_JOINTS_OUTCOMES] = {
        "labelled", "without landmarks", "with landmarks that fit no hand", "holding nothing"};
    return names[outcome];
}

gr_joint_labeller *gr_joint_labeller_new(const gr_joint_label_options *options, gr_error *err)
{
    gr_joint_labeller *labeller = gr_alloc(1, sizeof *labeller, err);
    if (!labeller)
        return NULL;
    labeller->options = *options;
    const gr_synth_options objects = {.width = GR_SYNTH_MIN_SIDE,
                                      .height = GR_SYNTH_MIN_SIDE,
                                      .objects = options->objects,
                                      .meshes = options->meshes,
                                      .mesh_count = options->mesh_count};
    labeller->joints = gr_joints_open(options->joints, err);
    if (labeller->joints && (labeller->synth = gr_synth_new(&objects, err)))
        return labeller;
    gr_joint_labeller_free(labeller);
    return NULL;
}

void gr_joint_labeller_free(gr_joint_labeller *labeller)
{
    if (!labeller)
        return;
    gr_joints_free(labeller->joints);
    gr_synth_free(labeller->synth);
    free(labeller);
}

static int choose_camera(photo_job *job, int width, int height, gr_error *err)
{
    const gr_calibration *given = job->labeller->options.camera;
    int found = given ? gr_calibration_fit(&job->lens, given, width, height, err) < 0 ? -1 : 1
                      : gr_sample_camera(job->sample, width, height, &job->lens, err);
    if (found < 0)
        return -1;
    return found ? gr_landmarks_camera(&job->landmarks, &job->lens, err)
                 : gr_landmarks_guess_camera(&job->landmarks, width, height, &job->lens, err);
}

static gr_camera working_camera(const photo_job *job)
{
    const gr_camera *lens = &job->lens;
    gr_vec3 joints[GR_HAND_JOINTS];
    gr_landmarks_locate(&job->landmarks, lens, joints);
    float scale = 1000 * joints[MIDDLE_KNUCKLE].z / lens->fx / FINEST;
    scale = GR_MAX(scale, (float)GR_SYNTH_MIN_SIDE / (float)GR_MIN(lens->width, lens->height));
    return scale < 0.8f ? gr_camera_resize(lens, (int)lroundf(scale * (float)lens->width),
                                           (int)lroundf(scale * (float)lens->height))
                        : *lens;
}

static int shrink_layer(gr_image *out, const gr_image *layer, const photo_job *job, gr_error *err)
{
    if (!layer ||
        gr_image_new(out, job->camera.width, job->camera.height, layer->channels, err) < 0)
        return -1;
    gr_image_resize_nearest(out, layer);
    return 0;
}

/* Depths are picked as pixels of four bytes: a mean with the 0 for unknown would be wrong. */
static int shrink_object(photo_job *job, gr_error *err)
{
    const gr_map *depth;
    gr_map *small = &job->object_depth;
    if (shrink_layer(&job->object, gr_sample_object(job->sample, err), job, err) < 0 ||
        !(depth = gr_sample_depth(job->sample, "object-depth", err)) ||
        gr_map_new(small, job->camera.width, job->camera.height, err) < 0)
        return -1;
    gr_image_resize_nearest(&(gr_image){small->width, small->height, 4, (uint8_t *)small->values},
                            &(gr_image){depth->width, depth->height, 4, (uint8_t *)depth->values});
    return 0;
}

/* Brings a mask to the photo's size, without the steps of its pixels. */
static int enlarge(gr_image *mask, const photo_job *job, gr_error *err)
{
    gr_image small = *mask;
    if (small.width == job->lens.width && small.height == job->lens.height)
        return 0;
    bool failed = gr_image_new(mask, job->lens.width, job->lens.height, 1, err) < 0 ||
                  gr_image_blur(&small, 0.8f, err) < 0 ||
                  gr_image_resize(mask, &small, NULL, err) < 0;
    gr_image_free(&small);
    if (!failed)
        gr_image_threshold(mask, mask, 128);
    return failed ? -1 : 0;
}

/* Millimetres. */
static float outline_doubt(const photo_job *job)
{
    return job->landmarks.measured ? GR_MIN(1.5f + 1200 * job->fit.error, 5.0f) : 5;
}

static int prepare_view(photo_job *job, const gr_image *photo, gr_error *err)
{
    hand_view *view = &job->view;
    int width = job->camera.width, height = job->camera.height;
    view->millimetres = GR_MAX(1000 * job->fit.hollow.z / job->camera.fx, 0.02f);
    if (gr_image_resized(&view->photo, photo, NULL, width, height, err) < 0 ||
        gr_image_blur(&view->photo, GR_MAX(0.5f / view->millimetres, 0.6f), err) < 0 ||
        gr_map_new(&view->depth, width, height, err) < 0 ||
        gr_image_new(&view->arm, width, height, 1, err) < 0 ||
        gr_map_new(&view->values, width, height, err) < 0 ||
        gr_map_new(&view->costs, width, height, err) < 0)
        return -1;
    return gr_image_new(&job->front, width, height, 1, err);
}

/* Colour alone cannot tell a hand from wood or cardboard, and the model knows its shape. */
static int cut_hand(photo_job *job, gr_error *err)
{
    gr_label_model *model = job->labeller->options.model;
    gr_prediction found = {0};
    gr_image guess = {0};
    bool failed = (model && (gr_label_predict(model, job->sample, false, &found, err) < 0 ||
                             shrink_layer(&guess, &found.probability, job, err) < 0)) ||
                  gr_image_new(&job->hand, job->camera.width, job->camera.height, 1, err) < 0 ||
                  gr_cut_out_hand(&job->hand, &job->view, job->standin, model ? &guess : NULL,
                                  outline_doubt(job), err) < 0;
    gr_image_free(&guess);
    gr_prediction_free(&found);
    return failed ? -1 : 0;
}

static int find_hand(photo_job *job, gr_error *err)
{
    if (!job->has_hand)
        return cut_hand(job, err);
    if (shrink_layer(&job->hand, gr_sample_binary(job->sample, "hand", err), job, err) < 0)
        return -1;
    gr_standin_aim_arm(job->standin, &job->hand);
    return gr_standin_draw(job->standin, &job->view.depth, &job->view.arm, err);
}

/* A tracker that has lost the hand still gives landmarks, but they lie elsewhere. */
static bool lies_on_hand(const photo_job *job)
{
    size_t drawn = 0, met = 0;
    for (size_t i = 0, area = gr_image_area(&job->hand); i < area; i++) {
        bool is_drawn = job->view.depth.values[i] > 0 && !job->view.arm.pixels[i];
        drawn += is_drawn;
        met += is_drawn && job->hand.pixels[i];
    }
    return 5 * met > 3 * drawn;
}

/* Pixels that show both the hand and the object. */
typedef struct {
    float all, in_front, close, unknown;
    float object; /* all of the object's */
} overlap;

/* `scale` slides the hand along the lines of sight. */
static overlap measure_overlap(const photo_job *job, const gr_image *object,
                               const gr_map *object_depth, float scale)
{
    size_t all = 0, in_front = 0, close = 0, unknown = 0, covered = 0;
    for (size_t i = 0, area = gr_image_area(object); i < area; i++) {
        covered += gr_object_covers(object, i);
        if (!job->hand.pixels[i] || !gr_object_covers(object, i))
            continue;
        float depth = scale * job->view.depth.values[i], lead = object_depth->values[i] - depth;
        all++;
        unknown += depth == 0;
        in_front += depth > 0 && lead > 0;
        close += lead > -0.006f && lead < 0.006f;
    }
    return (overlap){(float)all, (float)in_front, (float)close, (float)unknown, (float)covered};
}

static uint64_t stream_of(const char *key)
{
    uint64_t stream = 0;
    for (; *key; key++) {
        gr_rng mixer = gr_rng_make(stream, (unsigned char)*key);
        stream = gr_rng_next(&mixer);
    }
    return stream;
}

/* Passes over objects whose label would be a guess, and at first those that lie wholly before the
 * hand or behind it. Gives 1 and the object, 0 if there is none, or -1. */
static int place_object(photo_job *job, const gr_frame **object, gr_error *err)
{
    const gr_joint_label_options *options = &job->labeller->options;
    gr_rng rng = gr_rng_make(options->seed, stream_of(gr_sample_key(job->sample)));
    float pixel_area = job->view.millimetres * job->view.millimetres;
    bool resting = job->fit.open;
    for (int i = 0; i < MOST_OBJECTS; i++) {
        int held = gr_standin_hold(job->standin, resting, &rng, object, err);
        if (held < 0 || (!held && (resting || !options->open_hands)))
            return held;
        resting |= !held;
        if (!held)
            continue;
        overlap seen = measure_overlap(job, &(*object)->color, &(*object)->depth, 1);
        bool mixed = seen.in_front > 0.05f * seen.all && seen.in_front < 0.95f * seen.all;
        if (seen.all * pixel_area > 200 && seen.unknown < 0.02f * seen.all &&
            seen.close < 0.15f * seen.all && seen.in_front < 0.85f * seen.object &&
            (mixed || resting || i > 0))
            return 1;
    }
    return 0;
}

/* The object's depth nearest to the grip in the picture, or 0. */
static float depth_at_grip(const photo_job *job, const gr_map *object_depth)
{
    gr_vec3 grip = gr_camera_project(&job->camera, job->fit.hollow);
    float nearest = INFINITY, depth = 0;
    const float *next = object_depth->values;
    for (int y = 0; y < object_depth->height; y++)
        for (int x = 0; x < object_depth->width; x++, next++) {
            float across = (float)x - grip.x, down = (float)y - grip.y;
            if (*next > 0 && across * across + down * down < nearest) {
                nearest = across * across + down * down;
                depth = *next;
            }
        }
    return depth;
}

/* A hand of unmeasured distance is taken to hold the sample's object: its grip is just behind the
 * object's face, where the least of its skin cuts through that. */
static void slide_to_object(photo_job *job, const gr_image *object, const gr_map *object_depth)
{
    float face = depth_at_grip(job, object_depth), best = 1, least = INFINITY;
    for (int step = -8; step <= 8 && face > 0; step++) {
        float scale = (face + 0.014f + 0.004f * (float)step) / job->fit.hollow.z;
        overlap seen = measure_overlap(job, object, object_depth, scale);
        float cost = seen.close / (seen.all + 1) + 0.01f * (float)(step * step);
        if (cost < least) {
            least = cost;
            best = scale;
        }
    }
    for (size_t i = 0, area = gr_image_area(object); i < area; i++)
        job->view.depth.values[i] *= best;
}

static int decide(photo_job *job, gr_error *err)
{
    const gr_image *object = &job->object;
    const gr_map *depth = &job->object_depth;
    if (job->has_object) {
        if (shrink_object(job, err) < 0)
            return -1;
        if (!job->landmarks.measured)
            slide_to_object(job, object, depth);
    } else {
        const gr_frame *frame;
        int placed = place_object(job, &frame, err);
        if (placed <= 0)
            return placed < 0 ? -1 : GR_JOINTS_HOLDS_NOTHING;
        object = &frame->color;
        depth = &frame->depth;
    }
    gr_decide_occlusion(&job->front, &job->view, &job->hand, object, depth, outline_doubt(job));
    return GR_JOINTS_LABELLED;
}

static int record_method(const photo_job *job, gr_error *err)
{
    cJSON *label = gr_label_record(job->sample, "joints", err);
    char seed[24];
    snprintf(seed, sizeof seed, "%ju", (uintmax_t)job->labeller->options.seed);
    if (gr_label_note(label, "hand", job->has_hand ? "given" : "photo", err) < 0 ||
        gr_label_note(label, "object", job->has_object ? "given" : "placed", err) < 0)
        return -1;
    if (!cJSON_AddNumberToObject(label, "fit_error", round(job->fit.error * 1e4) / 1e4) ||
        (!job->has_object && !cJSON_AddRawToObject(label, "seed", seed)))
        return gr_fail(err, "out of memory");
    return gr_sample_set_text(job->sample, "side", job->fit.left ? "left" : "right", err);
}

static int hand_over(photo_job *job, gr_error *err)
{
    gr_sample *sample = job->sample;
    const gr_camera *lens = &job->lens;
    if (!job->has_object &&
        (gr_standin_give_object(job->standin, lens->width, lens->height, sample, err) < 0 ||
         gr_sample_set_camera(sample, lens, err) < 0))
        return -1;
    if (!job->has_hand &&
        (enlarge(&job->hand, job, err) < 0 || gr_sample_set(sample, "hand", &job->hand, err) < 0))
        return -1;
    const gr_image *hand = gr_sample_binary(sample, "hand", err);
    if (!hand || enlarge(&job->front, job, err) < 0 ||
        gr_label_set_occlusion(sample, "mask", hand, &job->front, err) < 0)
        return -1;
    return record_method(job, err);
}

static int label(photo_job *job, gr_error *err)
{
    const gr_joint_labeller *labeller = job->labeller;
    if (job->has_object && !gr_sample_has(job->sample, "object-depth"))
        return gr_fail(err, "its 'object' has no 'object-depth': give that, or leave the object "
                            "out to have one placed");
    int found = gr_joints_find(labeller->joints, job->sample, &job->landmarks, err);
    if (found <= 0)
        return found < 0 ? -1 : GR_JOINTS_NO_HAND;
    const gr_image *photo = gr_sample_rgb(job->sample, "image", err);
    if (!photo || choose_camera(job, photo->width, photo->height, err) < 0)
        return -1;
    job->camera = working_camera(job);
    job->standin = gr_standin_new(labeller->synth, &job->landmarks, &job->camera, &job->fit, err);
    if (!job->standin)
        return -1;
    if (!job->fit.sound)
        return GR_JOINTS_POOR_FIT;
    if (job->fit.open && !job->has_object && !labeller->options.open_hands)
        return GR_JOINTS_HOLDS_NOTHING;
    if (prepare_view(job, photo, err) < 0 || find_hand(job, err) < 0)
        return -1;
    if (!lies_on_hand(job))
        return GR_JOINTS_POOR_FIT;
    gr_extend_depth(&job->view, &job->hand);
    int outcome = decide(job, err);
    return outcome == GR_JOINTS_LABELLED && hand_over(job, err) < 0 ? -1 : outcome;
}

int gr_label_from_joints(const gr_joint_labeller *labeller, gr_sample *sample, gr_error *err)
{
    photo_job job = {labeller, sample, .has_hand = gr_sample_has(sample, "hand"),
                     .has_object = gr_sample_has(sample, "object")};
    int outcome = label(&job, err);
    gr_standin_free(job.standin);
    gr_image_free(&job.hand);
    gr_image_free(&job.front);
    gr_image_free(&job.object);
    gr_map_free(&job.object_depth);
    gr_image_free(&job.view.photo);
    gr_map_free(&job.view.depth);
    gr_image_free(&job.view.arm);
    gr_map_free(&job.view.values);
    gr_map_free(&job.view.costs);
    return outcome;
}
