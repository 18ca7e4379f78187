/* Drawing and describing the frames of the grab scene. */
#include "grab.h"

#include "blend.h"
#include "layers.h"
#include "render/mesh.h"

#include <grabar/draw.h>
#include <grabar/grab_scene.h>
#include <grabar/space.h>

#include <stdlib.h>
#include <string.h>

static const gr_lighting DESK_LAMP = {.key_direction = {-0.42f, -0.6f, -0.68f},
                                      .key = {0.72f, 0.69f, 0.64f},
                                      .fill_direction = {0.8f, 0, -0.6f},
                                      .fill = {0.14f, 0.15f, 0.18f},
                                      .up = {0, -0.95f, -0.3f},
                                      .sky = {0.42f, 0.43f, 0.46f},
                                      .ground = {0.2f, 0.19f, 0.19f}};

struct gr_grab_scene {
    float fps;
    gr_camera camera;
    gr_gadget *phone;
    grab_script script;
    hand_look look;
    wristband wrist;
    gr_image backdrop;
};

typedef struct {
    const gr_grab_scene *scene;
    grab_moment now;
    gr_pose marker; /* in the camera's space */
} frame_job;

/* 60 degrees across a frame of 4:3; any other shape shows more than that one does. */
static gr_camera camera_for(int width, int height)
{
    gr_camera camera = gr_camera_make(width, height, GR_USUAL_FIELD_OF_VIEW);
    camera.fx = camera.fy =
        GR_MIN((float)width, (float)height * 4 / 3) / (2 * tanf(GR_USUAL_FIELD_OF_VIEW / 2));
    return camera;
}

static int prepare(gr_grab_scene *scene, const gr_synth *synth, gr_error *err)
{
    const gr_synth_options *options = &synth->options;
    gr_rng rng = gr_rng_make(options->seed, UINT64_MAX);
    scene->camera = camera_for(options->width, options->height);
    scene->look = (hand_look){
        gr_random_skin_look(options->skin_tone, &rng), {.back = grey(1)}, .softness = 0.4f};
    if (!(scene->phone = gr_gadget_load("phone", 0, err)) ||
        gr_grab_script_make(&scene->script, scene->phone, err) < 0 ||
        gr_wristband_make(&scene->wrist, &scene->script.open, err) < 0 ||
        gr_image_new(&scene->backdrop, options->width, options->height, 3, err) < 0)
        return -1;
    return synth->photos ? gr_photos_draw(synth->photos, &scene->backdrop, &rng, err)
                         : gr_draw_desk(&scene->backdrop, &scene->camera, &DESK_LAMP, err);
}

gr_grab_scene *gr_grab_scene_new(const gr_synth *synth, int frames, gr_error *err)
{
    gr_grab_scene *scene = gr_alloc(1, sizeof *scene, err);
    if (!scene)
        return NULL;
    scene->fps = (float)frames / GR_GRAB_SECONDS;
    if (prepare(scene, synth, err) == 0)
        return scene;
    gr_grab_scene_free(scene);
    return NULL;
}

void gr_grab_scene_free(gr_grab_scene *scene)
{
    if (!scene)
        return;
    gr_gadget_free(scene->phone);
    gr_mesh_free(&scene->wrist.band);
    gr_mesh_free(&scene->wrist.ink);
    gr_image_free(&scene->backdrop);
    free(scene);
}

/* Drawn alone, as only a mesh's outline is antialiased and a tracker needs exact edges. It borrows
 * the object's mesh and frame. */
static int print_marker(gr_image *image, gr_synth_worker *worker, const frame_job *job,
                        gr_error *err)
{
    if (gr_mesh_place(&worker->scene.object, &job->scene->wrist.ink, &job->marker, err) < 0 ||
        gr_raster_draw_lit(worker->raster, &worker->object_frame, &job->scene->camera,
                           &worker->scene.object, NULL, &DESK_LAMP, err) < 0)
        return -1;
    gr_draw_image(image, &worker->object_frame.color, 0, 0);
    return 0;
}

/* A steady camera: the same slight blur in every frame, and fresh noise. */
static int film(gr_image *image, gr_synth_worker *worker, const frame_job *job, gr_error *err)
{
    memcpy(image->pixels, job->scene->backdrop.pixels, gr_image_bytes(image));
    gr_draw_image(image, &worker->hand_frame.color, 0, 0);
    if (print_marker(image, worker, job, err) < 0 || gr_image_blur(image, 0.55f, err) < 0)
        return -1;
    for (int y = 0; y < image->height; y++) {
        const int8_t *noise =
            worker->synth->patterns.noise + gr_rng_below(&worker->rng, NOISE_BYTES);
        uint8_t *row = gr_image_at(image, 0, y);
        for (int i = 0; i < 3 * image->width; i++)
            row[i] = (uint8_t)GR_CLAMP(row[i] + noise[i] / 20, 0, 255);
    }
    return 0;
}

/* Its screen shows what a camera on its back would see. */
static int draw_phone(gr_frame *out, const frame_job *job, gr_error *err)
{
    gr_painter *painter = gr_painter_new(job->scene->phone, err);
    const gr_shot shot = {&job->scene->camera, job->now.phone_pose, &job->now.state,
                          .scene = &job->scene->backdrop};
    const gr_frame *frame = painter ? gr_painter_draw(painter, &shot, err) : NULL;
    if (frame) {
        memcpy(out->color.pixels, frame->color.pixels, gr_image_bytes(&out->color));
        memcpy(out->depth.values, frame->depth.values, gr_image_area(&out->color) * sizeof(float));
    }
    gr_painter_free(painter);
    return frame ? 0 : -1;
}

static int paint_frame(gr_synth_worker *worker, tuple *out, const void *context, gr_error *err)
{
    const frame_job *job = context;
    const gr_grab_scene *scene = job->scene;
    const gr_pose *view = &job->now.hand_pose;
    worker->grasp = (hand_grasp){.hand = job->now.hand};
    worker->scene.object_name = scene->phone->name;
    worker->scene.grasp = gr_grip_name(GRIP_FLAT);
    worker->scene.camera = scene->camera;
    worker->scene.lighting = DESK_LAMP;
    worker->scene.object_pose = job->now.phone_pose;
    if (gr_worker_pose_hands(worker, view, NULL, false, err) < 0 ||
        gr_mesh_add(&worker->scene.hand, &scene->wrist.band, view, err) < 0 ||
        gr_worker_draw_hands(worker, &scene->look, err) < 0 ||
        film(&out->image, worker, job, err) < 0 || draw_phone(&worker->object_frame, job, err) < 0)
        return -1;
    gr_label_frames(&out->hand, &out->mask, &worker->hand_frame, &worker->object_frame,
                    worker->scene.skin_triangles);
    return 0;
}

static int describe_marker(gr_sample *sample, const frame_job *job, gr_error *err)
{

    gr_marker marker = {.id = WRIST_MARKER_ID};
    for (int i = 0; i < 4; i++)
        gr_camera_pixel(&job->scene->camera,
                        gr_pose_point(&job->marker, gr_marker_corner(WRIST_MARKER_SIZE, i)),
                        &marker.corners[i]);
    if (gr_sample_set_pose(sample, "marker_pose", &job->marker, err) < 0)
        return -1;
    return gr_sample_set_markers(sample, &marker, 1, err);
}

int gr_grab_scene_frame(const gr_grab_scene *scene, gr_synth_worker *worker, int frame,
                        gr_sample *sample, gr_error *err)
{
    frame_job job = {scene, .now = gr_grab_moment(&scene->script, scene->phone, frame, scene->fps)};
    job.marker = gr_pose_chain(job.now.hand_pose, scene->wrist.marker);
    const gr_pose fixed = gr_pose_at(gr_v3(0, 0, 0));
    worker->rng = gr_rng_make(worker->synth->options.seed, (uint64_t)frame);
    if (gr_worker_fill_sample(worker, paint_frame, &job, sample, err) < 0 ||
        gr_sample_set_number(sample, "frame", frame, err) < 0 ||
        gr_sample_set_number(sample, "time", round(1e6 * frame / scene->fps) / 1e6, err) < 0 ||
        gr_sample_set_text(sample, "phase", job.now.phase, err) < 0 ||
        gr_sample_set_pose(sample, "camera_pose", &fixed, err) < 0 ||
        describe_marker(sample, &job, err) < 0)
        return -1;
    return gr_gadget_write(gr_sample_json(sample, err), scene->phone, &job.now.state, err);
}
