/* One sample from start to end: object, grasp, view, drawing, layers. */
#include "blend.h"
#include "catalogue.h"
#include "grasp.h"
#include "layers.h"
#include "look.h"

#include <stdlib.h>

enum { MOST_GRASPS = 2000, GRASPS_PER_SHAPE = 4, PRINT_SIDE = 80 };

/* The least overlap of hand and object, as a share of the square on the frame's shorter side. */
#define LEAST_OVERLAP 0.002f

struct gr_synth {
    gr_synth_options options;
    gr_isa isa;
    hand_skin skin;
    object_catalogue catalogue;
    photo_set *photos;
    pattern_set patterns;
};

struct gr_synth_worker {
    const gr_synth *synth;
    gr_rng rng;
    solid object;
    hand_grasp grasp;
    gr_synth_scene scene;
    gr_mesh object_mesh; /* a procedural object's, in its own frame */
    gr_image print, spare;
    gr_raster *raster;
    gr_frame hand_frame, object_frame;
};

static int prepare(gr_synth *synth, gr_error *err)
{
    const gr_synth_options *options = &synth->options;
    int longer = GR_MAX(options->width, options->height);
    if (GR_MIN(options->width, options->height) < GR_SYNTH_MIN_SIDE || longer > GR_SYNTH_MAX_SIDE)
        return gr_fail(err, "each side must be %d to %d pixels", GR_SYNTH_MIN_SIDE,
                       GR_SYNTH_MAX_SIDE);
    if (options->backgrounds &&
        !(synth->photos = gr_photos_open(options->backgrounds, longer, err)))
        return -1;
    if (gr_catalogue_make(&synth->catalogue, options, err) < 0)
        return -1;
    gr_patterns_make(&synth->patterns);
    return gr_skin_make(&synth->skin, err);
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
    gr_skin_free(&synth->skin);
    gr_catalogue_free(&synth->catalogue);
    gr_photos_free(synth->photos);
    free(synth);
}

gr_synth_worker *gr_synth_worker_new(const gr_synth *synth, gr_error *err)
{
    gr_synth_worker *worker = gr_alloc(1, sizeof *worker, err);
    if (!worker)
        return NULL;
    worker->synth = synth;
    int width = synth->options.width, height = synth->options.height;
    worker->raster = gr_raster_new(err);
    if (worker->raster && gr_image_new(&worker->print, PRINT_SIDE, PRINT_SIDE, 3, err) == 0 &&
        gr_image_new(&worker->spare, width, height, 3, err) == 0 &&
        gr_frame_new(&worker->hand_frame, width, height, err) == 0 &&
        gr_frame_new(&worker->object_frame, width, height, err) == 0)
        return worker;
    gr_synth_worker_free(worker);
    return NULL;
}

void gr_synth_worker_free(gr_synth_worker *worker)
{
    if (!worker)
        return;
    gr_mesh_free(&worker->scene.hand);
    gr_mesh_free(&worker->scene.object);
    gr_mesh_free(&worker->object_mesh);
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

static int draw_object(gr_synth_worker *worker, const catalogue_entry *entry, gr_error *err)
{
    gr_synth_scene *scene = &worker->scene;
    const gr_prop *prop = entry->prop;
    scene->textures = prop ? prop->textures : &worker->print;
    scene->texture_count = prop ? prop->texture_count : 1;
    if (!prop && (gr_solid_mesh(&worker->object_mesh, &worker->object, err) < 0 ||
                  GR_FOR_ISA(gr_draw_clutter, worker->synth->isa)(
                      &worker->print, &worker->synth->patterns, 14, 0, &worker->rng, err) < 0))
        return -1;
    if (gr_mesh_place(&scene->object, prop ? &prop->mesh : &worker->object_mesh,
                      &scene->object_pose, err) < 0)
        return -1;
    return gr_raster_draw_lit(worker->raster, &worker->object_frame, &scene->camera, &scene->object,
                              scene->textures, &scene->lighting, err);
}

static int pose_hand(gr_synth_worker *worker, const gr_pose *view, gr_error *err)
{
    gr_synth_scene *scene = &worker->scene;
    const hand_skeleton *hand = &worker->grasp.hand;
    gr_skeleton_joints(hand, scene->joints);
    for (int i = 0; i < GR_HAND_JOINTS; i++)
        scene->joints[i] = gr_pose_point(view, scene->joints[i]);
    if (gr_skin_pose(&scene->hand, &worker->synth->skin, hand, view, err) < 0)
        return -1;
    scene->skin_triangles = scene->hand.triangle_count;
    if (gr_rng_chance(&worker->rng, 0.4f) &&
        gr_sleeve_add(&scene->hand, hand, view, &worker->rng, err) < 0)
        return -1;
    if (scene->left)
        gr_mesh_flip(&scene->hand);
    return 0;
}

static shadow_capsule shadow_of(const hand_bone *bone, const gr_pose *view,
                                const gr_lighting *lighting)
{
    gr_vec3 lamp = lighting->key_direction,
            span = gr_scale(gr_pose_direction(view, bone->frame.y), bone->length);
    gr_vec3 across = gr_along(span, lamp, -gr_dot(span, lamp));
    float radius = GR_MIN(bone_radius(bone, 0.7f), bone->base_radius);
    return (shadow_capsule){gr_pose_point(view, bone->frame.origin),
                            span,
                            gr_scale(span, -1 / gr_dot(span, span)),
                            gr_scale(across, -1 / (gr_dot(across, across) + 1e-9f)),
                            radius,
                            1 / radius};
}

static int draw_hand(gr_synth_worker *worker, const gr_pose *view, gr_error *err)
{
    const gr_synth *synth = worker->synth;
    const gr_mesh *mesh = &worker->scene.hand;
    gr_varyings *varyings = gr_raster_varyings(worker->raster, mesh, err);
    if (!varyings)
        return -1;
    skin_look skin = gr_random_skin_look(&worker->rng), cloth = gr_random_cloth_look(&worker->rng);
    skin_scene shading = {&cloth, &worker->scene.lighting, &synth->patterns,
                          .centre = worker->scene.joints[bone_of(MIDDLE, 0)],
                          .softness = between(&worker->rng, 0.08f, 0.7f)};
    shading.falloff = jitter3(&worker->rng, 5);
    for (int i = 0; i < GR_HAND_JOINTS; i++) {
        const hand_bone *bone = &worker->grasp.hand.bones[i];
        shading.capsules[i] = shadow_of(bone, view, &worker->scene.lighting);
    }
    size_t bare = synth->skin.mesh.vertex_count;
    GR_FOR_ISA(gr_light_skin, synth->isa)
    (&shading, mesh->vertices + bare, NULL, mesh->vertex_count - bare, varyings + bare);
    shading.look = &skin;
    GR_FOR_ISA(gr_light_skin, synth->isa)
    (&shading, mesh->vertices, synth->skin.marks, bare, varyings);
    return gr_raster_draw(worker->raster, &worker->hand_frame, &worker->scene.camera, mesh,
                          GR_FOR_ISA(gr_shade_skin, synth->isa), &shading, err);
}

static int draw_grasp(gr_synth_worker *worker, const catalogue_entry *entry, gr_error *err)
{
    const gr_synth_options *options = &worker->synth->options;
    gr_synth_scene *scene = &worker->scene;
    grasp_view view = gr_choose_view(&worker->grasp, options->width, options->height, &worker->rng);
    scene->object_name = entry->name;
    scene->grasp = gr_grip_name(worker->object.grip.kind);
    scene->left = worker->grasp.left;
    scene->camera = view.camera;
    scene->lighting = gr_random_lighting(&worker->rng);
    scene->object_pose = gr_pose_chain(view.hand_pose, worker->grasp.object_pose);
    if (draw_object(worker, entry, err) < 0 || pose_hand(worker, &view.hand_pose, err) < 0)
        return -1;
    return draw_hand(worker, &view.hand_pose, err);
}

/* Tries grasps and views until hand and object overlap in the picture. */
static int draw_scene(gr_synth_worker *worker, gr_image *hand, gr_image *mask, gr_error *err)
{
    const object_catalogue *catalogue = &worker->synth->catalogue;
    const catalogue_entry *entry =
        &catalogue->entries[gr_rng_below(&worker->rng, (uint64_t)catalogue->count)];
    float side = (float)GR_MIN(hand->width, hand->height);
    for (int i = 0; i < MOST_GRASPS; i++) {
        if (i % GRASPS_PER_SHAPE == 0)
            gr_catalogue_build(&worker->object, entry, &worker->rng);
        if (!gr_grasp_try(&worker->grasp, &worker->object, &worker->rng))
            continue;
        if (draw_grasp(worker, entry, err) < 0)
            return -1;
        size_t overlap = gr_label_frames(hand, mask, &worker->hand_frame, &worker->object_frame,
                                         worker->scene.skin_triangles);
        if ((float)overlap > LEAST_OVERLAP * side * side)
            return 0;
    }
    return gr_fail(err, "no hand can hold '%s': check its size", entry->name);
}

/* Clutter is drawn small and enlarged, which puts it out of focus by a varying amount. */
static int draw_backdrop(gr_image *image, const gr_synth *synth, gr_rng *rng, gr_error *err)
{
    if (synth->photos)
        return gr_photos_draw(synth->photos, image, rng, err);
    float scale = between(rng, 0.25f, 0.7f);
    int shapes = (int)between(rng, 0, gr_rng_chance(rng, 0.3f) ? 12 : 90);
    gr_image small;
    if (gr_image_new(&small, 1 + (int)((float)image->width * scale),
                     1 + (int)((float)image->height * scale), 3, err) < 0)
        return -1;
    int status =
        GR_FOR_ISA(gr_draw_clutter, synth->isa)(&small, &synth->patterns, shapes, 0.15f, rng, err);
    if (status == 0)
        status = gr_image_resize(image, &small, NULL, err);
    gr_image_free(&small);
    return status;
}

typedef struct {
    gr_image image, object, hand, mask;
} tuple;

static int draw_tuple(gr_synth_worker *worker, tuple *out, gr_error *err)
{
    const gr_synth *synth = worker->synth;
    int width = synth->options.width, height = synth->options.height;
    if (gr_image_new(&out->image, width, height, 3, err) < 0 ||
        gr_image_new(&out->hand, width, height, 1, err) < 0 ||
        gr_image_new(&out->mask, width, height, 1, err) < 0 ||
        draw_scene(worker, &out->hand, &out->mask, err) < 0 ||
        gr_image_copy(&out->object, &worker->object_frame.color, err) < 0 ||
        draw_backdrop(&out->image, synth, &worker->rng, err) < 0)
        return -1;
    return GR_FOR_ISA(gr_photograph, synth->isa)(&out->image, &worker->hand_frame.color,
                                                 &worker->spare, &synth->patterns, &worker->rng,
                                                 err);
}

static int hand_over(const gr_synth_worker *worker, tuple *layers, gr_sample *sample, gr_error *err)
{
    if (gr_set_frame_parts(sample, &layers->hand, &worker->hand_frame, worker->synth->skin.parts,
                           err) < 0 ||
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

int gr_synth_sample(gr_synth_worker *worker, uint64_t index, gr_sample *sample, gr_error *err)
{
    worker->rng = gr_rng_make(worker->synth->options.seed, index);
    tuple layers = {0};
    int status =
        draw_tuple(worker, &layers, err) < 0 ? -1 : hand_over(worker, &layers, sample, err);
    gr_image_free(&layers.image);
    gr_image_free(&layers.object);
    gr_image_free(&layers.hand);
    gr_image_free(&layers.mask);
    return status;
}
