/* One sample from start to end: object, grasp, view, drawing, layers. */
#include "blend.h"
#include "fit.h"
#include "layers.h"
#include "worker.h"

#include <grabar/path.h>

#include <stdlib.h>

enum { MOST_GRASPS = 2000, GRASPS_PER_SHAPE = 4, MOST_POSES = 2000, PRINT_SIDE = 80 };

/* The least overlap of hand and object, as a share of the square on the frame's shorter side. */
#define LEAST_OVERLAP 0.002f

static int prepare(gr_synth *synth, gr_error *err)
{
    const gr_synth_options *options = &synth->options;
    int longer = GR_MAX(options->width, options->height);
    if (GR_MIN(options->width, options->height) < GR_SYNTH_MIN_SIDE || longer > GR_SYNTH_MAX_SIDE)
        return gr_fail(err, "each side must be %d to %d pixels", GR_SYNTH_MIN_SIDE,
                       GR_SYNTH_MAX_SIDE);
    if (options->skin_tone < 0 || options->skin_tone > GR_SKIN_TONES)
        return gr_fail(err, "skin tones run from 1 to %d", GR_SKIN_TONES);
    if (options->joints && !gr_joints_count(options->joints))
        return gr_fail(err, "there are no samples to take landmarks from: name a file or a folder");
    if (options->backgrounds &&
        !(synth->photos = gr_photos_open(options->backgrounds, longer, err)))
        return -1;
    if (gr_catalogue_make(&synth->catalogue, options, err) < 0)
        return -1;
    gr_patterns_make(&synth->patterns);
    if (gr_skin_make(&synth->own_skin, err) < 0 ||
        !(synth->skins = gr_alloc((size_t)options->hand_mesh_count + 1, sizeof *synth->skins, err)))
        return -1;
    for (int i = 0; i < options->hand_mesh_count; i++) {
        const char *path = options->hand_meshes[i];
        if (gr_skin_load(&synth->skins[i], path, &synth->own_skin, err) < 0)
            return -1;
        synth->skins[i].path = gr_shared_path(path, options->hand_meshes, options->hand_mesh_count);
    }
    return 0;
}

gr_synth *gr_synth_new(const gr_synth_options *options, gr_error *err)
{
    gr_synth *synth = gr_alloc(1, sizeof *synth, err);
    if (!synth)
        return NULL;
    synth->options = *options;
    synth->isa = gr_isa_best();
    if (prepare(synth, err) == 0)
        return synth;
    gr_synth_free(synth);
    return NULL;
}

void gr_synth_free(gr_synth *synth)
{
    if (!synth)
        return;
    gr_skin_free(&synth->own_skin);
    for (int i = 0; synth->skins && i < synth->options.hand_mesh_count; i++)
        gr_skin_free(&synth->skins[i]);
    free(synth->skins);
    gr_catalogue_free(&synth->catalogue);
    gr_photos_free(synth->photos);
    free(synth);
}

gr_synth_worker *gr_worker_of_size(const gr_synth *synth, int width, int height, gr_error *err)
{
    gr_synth_worker *worker = gr_alloc(1, sizeof *worker, err);
    if (!worker)
        return NULL;
    worker->synth = synth;
    worker->skin = synth->options.hand_mesh_count ? synth->skins : &synth->own_skin;
    worker->raster = gr_raster_new(err);
    if (worker->raster && gr_image_new(&worker->print, PRINT_SIDE, PRINT_SIDE, 3, err) == 0 &&
        gr_image_new(&worker->spare, width, height, 3, err) == 0 &&
        gr_frame_new(&worker->hand_frame, width, height, err) == 0 &&
        gr_frame_new(&worker->object_frame, width, height, err) == 0)
        return worker;
    gr_synth_worker_free(worker);
    return NULL;
}

gr_synth_worker *gr_synth_worker_new(const gr_synth *synth, gr_error *err)
{
    return gr_worker_of_size(synth, synth->options.width, synth->options.height, err);
}

void gr_synth_worker_free(gr_synth_worker *worker)
{
    if (!worker)
        return;
    gr_mesh_free(&worker->scene.hand);
    gr_mesh_free(&worker->scene.object);
    gr_mesh_free(&worker->object_mesh);
    gr_mesh_free(&worker->worn);
    free(worker->parts);
    gr_image_free(&worker->print);
    gr_image_free(&worker->spare);
    gr_raster_free(worker->raster);
    gr_frame_free(&worker->hand_frame);
    gr_frame_free(&worker->object_frame);
    free(worker);
}

const gr_synth_scene *gr_synth_last_scene(const gr_synth_worker *worker)
{
    return &worker->scene;
}

int gr_worker_draw_object(gr_synth_worker *worker, const catalogue_entry *entry,
                          const grasp_view *view, gr_error *err)
{
    gr_synth_scene *scene = &worker->scene;
    scene->object_name = entry->name;
    scene->grasp = gr_grip_name(worker->object.grip.kind);
    scene->camera = view->camera;
    scene->lighting = gr_random_lighting(&worker->rng);
    scene->object_pose = gr_pose_chain(view->hand_pose, worker->grasp.object_pose);
    const gr_prop *prop = entry->prop;
    scene->textures = prop ? prop->textures : &worker->print;
    scene->texture_count = prop ? prop->texture_count : 1;
    if (!prop && (gr_solid_mesh(&worker->object_mesh, &worker->object, err) < 0 ||
                  GR_FOR_ISA(gr_draw_clutter, worker->synth->isa)(
                      &worker->print, &worker->synth->patterns, &(clutter_plan){.shapes = 14},
                      &worker->rng, err) < 0))
        return -1;
    if (gr_mesh_place(&scene->object, prop ? &prop->mesh : &worker->object_mesh,
                      &scene->object_pose, err) < 0)
        return -1;
    return gr_raster_draw_lit(worker->raster, &worker->object_frame, &scene->camera, &scene->object,
                              scene->textures, &scene->lighting, err);
}

/* What is chosen once for a sample, so that retries favour none of it. */
typedef struct {
    uint64_t index;
    hand_look look;
    bool tight, two_hands;
} sample_plan;

/* Draws the grasp from a random view. Gives 1 if hand and object overlap there, 0 if not, or -1. */
static int draw_grasp(gr_synth_worker *worker, const catalogue_entry *entry,
                      const sample_plan *plan, tuple *out, gr_error *err)
{
    int width = out->hand.width, height = out->hand.height;
    grasp_view view = gr_choose_view(&worker->grasp, width, height, &worker->rng);
    second_hand second;
    if (plan->two_hands && !gr_place_second_hand(&second, &worker->grasp, &view, &worker->rng))
        return 0;
    if (gr_worker_draw_object(worker, entry, &view, err) < 0 ||
        gr_worker_pose_hands(worker, &view.hand_pose, plan->two_hands ? &second : NULL, true, err) <
            0 ||
        gr_worker_draw_hands(worker, &plan->look, err) < 0)
        return -1;
    if (worker->scene.tightness > 0)
        gr_lift_digits(&worker->hand_frame, worker->parts, worker->hands[0].triangles_end,
                       worker->scene.tightness);
    size_t overlap = gr_label_frames(&out->hand, &out->mask, &worker->hand_frame,
                                     &worker->object_frame, worker->scene.skin_triangles);
    float side = (float)GR_MIN(width, height);
    return (float)overlap > LEAST_OVERLAP * side * side;
}

static const catalogue_entry *random_entry(gr_synth_worker *worker)
{
    const object_catalogue *catalogue = &worker->synth->catalogue;
    return &catalogue->entries[gr_rng_below(&worker->rng, (uint64_t)catalogue->count)];
}

static int draw_random_grasp(gr_synth_worker *worker, const sample_plan *plan, tuple *out,
                             gr_error *err)
{
    const catalogue_entry *entry = random_entry(worker);
    for (int i = 0; i < MOST_GRASPS; i++) {
        if (i % GRASPS_PER_SHAPE == 0)
            gr_catalogue_build(&worker->object, entry, &worker->rng);
        if (!gr_grasp_try(&worker->grasp, &worker->object, plan->tight, &worker->rng))
            continue;
        int drawn = draw_grasp(worker, entry, plan, out, err);
        if (drawn)
            return drawn;
    }
    return gr_fail(err, "no hand can hold '%s': check its size", entry->name);
}

/* Each family gets several tries in a row, or the few that fit any hand would take over. */
const catalogue_entry *gr_worker_fill_hand(gr_synth_worker *worker, hold_rules rules)
{
    enum { FAMILIES = 12, SHAPES = 10 };
    worker->grasp.object = &worker->object;
    for (int family = 0; family < FAMILIES; family++) {
        const catalogue_entry *entry = random_entry(worker);
        for (int shape = 0; shape < SHAPES; shape++) {
            gr_catalogue_build(&worker->object, entry, &worker->rng);
            if (gr_grasp_settle(&worker->grasp, rules, &worker->rng))
                return entry;
        }
    }
    return NULL;
}

/* Gives 1 if the landmarks are of a hand that might hold something, 0 if not, or -1. */
static int take_pose(gr_synth_worker *worker, size_t index, gr_error *err)
{
    gr_landmarks landmarks;
    int found = gr_joints_at(worker->synth->options.joints, index, &landmarks,
                             &worker->scene.posed_from, err);
    if (found <= 0)
        return found;
    const gr_camera *own = &landmarks.calibration.camera;
    gr_camera camera = gr_camera_make(own->width ? own->width : 640, own->width ? own->height : 640,
                                      GR_USUAL_FIELD_OF_VIEW);
    if (!landmarks.measured && gr_landmarks_camera(&landmarks, &camera, err) < 0)
        return gr_wrap(err, "the landmarks of '%s'", worker->scene.posed_from);
    hand_fit fit = gr_fit_hand(&landmarks, &camera);
    hand_skeleton random;
    gr_skeleton_random(&random, &worker->rng);
    fit.hand.pose.wrist_flexion = random.pose.wrist_flexion;
    fit.hand.pose.wrist_deviation = random.pose.wrist_deviation;
    fit.hand.pose.elbow_flexion = random.pose.elbow_flexion;
    fit.hand.pose.elbow_direction = random.pose.elbow_direction;
    gr_skeleton_move_arm(&fit.hand);
    worker->grasp = (hand_grasp){.hand = fit.hand, .left = fit.left};
    return fit.error < WORST_FIT && !gr_hand_is_open(&fit.hand);
}

/* Samples take the poses in turn, and a random one in place of any that holds nothing. */
static int draw_captured_grasp(gr_synth_worker *worker, const sample_plan *plan, tuple *out,
                               gr_error *err)
{
    size_t count = gr_joints_count(worker->synth->options.joints);
    int tries = (int)GR_MIN(50 * count, (size_t)MOST_POSES);
    for (int i = 0; i < tries; i++) {
        int status =
            take_pose(worker, i ? gr_rng_below(&worker->rng, count) : plan->index % count, err);
        const catalogue_entry *entry =
            status > 0 ? gr_worker_fill_hand(worker, (hold_rules){.sink = 0.003f}) : NULL;
        if (status >= 0)
            status = entry ? draw_grasp(worker, entry, plan, out, err) : 0;
        if (status)
            return status;
    }
    return gr_fail(err, "of %d poses taken from the landmarks, none could hold an object", tries);
}

/* Clutter is drawn small and enlarged, which puts it out of focus by a varying amount. */
static int draw_backdrop(gr_image *image, const gr_synth *synth, gr_vec3 lit_skin, gr_rng *rng,
                         gr_error *err)
{
    if (synth->photos)
        return gr_photos_draw(synth->photos, image, rng, err);
    clutter_plan clutter = {
        .skin = lit_skin, .skin_share = 0.15f, .desk = gr_rng_chance(rng, 0.3f)};
    clutter.face = gr_rng_chance(rng, clutter.desk ? 0.05f : 0.25f);
    clutter.shapes = (int)between(rng, 0, clutter.desk || gr_rng_chance(rng, 0.2f) ? 12 : 80);
    float scale = between(rng, clutter.desk || clutter.face ? 0.4f : 0.25f, 0.7f);
    gr_image small;
    if (gr_image_new(&small, 1 + (int)((float)image->width * scale),
                     1 + (int)((float)image->height * scale), 3, err) < 0)
        return -1;
    int status =
        GR_FOR_ISA(gr_draw_clutter, synth->isa)(&small, &synth->patterns, &clutter, rng, err);
    if (status == 0)
        status = gr_image_resize(image, &small, NULL, err);
    gr_image_free(&small);
    return status;
}

static int paint_grasp(gr_synth_worker *worker, tuple *out, const void *index, gr_error *err)
{
    const gr_synth *synth = worker->synth;
    gr_rng *rng = &worker->rng;
    sample_plan plan = {*(const uint64_t *)index,
                        .look.skin = gr_random_skin_look(synth->options.skin_tone, rng)};
    if (synth->options.hand_mesh_count)
        worker->skin = &synth->skins[plan.index % (uint64_t)synth->options.hand_mesh_count];
    plan.look.cloth = gr_random_cloth_look(rng);
    plan.look.softness = between(rng, 0.08f, 0.8f);
    plan.look.falloff = jitter3(rng, 6);
    gr_vec3 complexion = worker->skin->painted ? worker->skin->color : plan.look.skin.back;
    plan.tight = gr_rng_chance(rng, synth->options.tight_share) || synth->options.tight;
    plan.two_hands = gr_rng_chance(rng, synth->options.two_hands);
    if ((synth->options.joints ? draw_captured_grasp : draw_random_grasp)(worker, &plan, out, err) <
            0 ||
        draw_backdrop(&out->image, synth, gr_lit_color(complexion, &worker->scene.lighting), rng,
                      err) < 0)
        return -1;
    return GR_FOR_ISA(gr_photograph, synth->isa)(&out->image, &worker->hand_frame.color,
                                                 &worker->spare, &synth->patterns, &worker->rng,
                                                 err);
}

static int hand_over(const gr_synth_worker *worker, tuple *layers, gr_sample *sample, gr_error *err)
{
    if (gr_set_frame_parts(sample, &layers->hand, &worker->hand_frame, worker->parts, err) < 0 ||
        gr_sample_set(sample, "image", &layers->image, err) < 0 ||
        gr_sample_set(sample, "object", &layers->object, err) < 0 ||
        gr_sample_set(sample, "hand", &layers->hand, err) < 0 ||
        gr_sample_set(sample, "mask", &layers->mask, err) < 0)
        return -1;
    if (worker->synth->options.depth &&
        (gr_set_frame_depth(sample, "depth", &worker->hand_frame, err) < 0 ||
         gr_set_frame_depth(sample, "object-depth", &worker->object_frame, err) < 0))
        return -1;
    return gr_describe_scene(sample, &worker->scene, err);
}

int gr_worker_fill_sample(gr_synth_worker *worker, tuple_painter *paint, const void *context,
                          gr_sample *sample, gr_error *err)
{
    int width = worker->spare.width, height = worker->spare.height, status = -1;
    tuple layers = {0};
    if (gr_image_new(&layers.image, width, height, 3, err) == 0 &&
        gr_image_new(&layers.hand, width, height, 1, err) == 0 &&
        gr_image_new(&layers.mask, width, height, 1, err) == 0 &&
        paint(worker, &layers, context, err) == 0 &&
        gr_image_copy(&layers.object, &worker->object_frame.color, err) == 0)
        status = hand_over(worker, &layers, sample, err);
    gr_image_free(&layers.image);
    gr_image_free(&layers.object);
    gr_image_free(&layers.hand);
    gr_image_free(&layers.mask);
    return status;
}

int gr_synth_sample(gr_synth_worker *worker, uint64_t index, gr_sample *sample, gr_error *err)
{
    worker->rng = gr_rng_make(worker->synth->options.seed, index);
    return gr_worker_fill_sample(worker, paint_grasp, &index, sample, err);
}
