#include <grabar/standin.h>

#include "fit.h"
#include "layers.h"
#include "worker.h"

#include <grabar/hand.h>
#include <grabar/space.h>

#include <stdlib.h>

/* Flesh gives way, and the fit is no better than this. */
#define SINK 0.0055f

struct gr_standin {
    gr_synth_worker *worker;
    grasp_view view;
};

static gr_camera without_distortion(const gr_camera *lens)
{
    return (gr_camera){lens->width, lens->height, lens->fx, lens->fy, lens->cx, .cy = lens->cy};
}

/* Moves measured joints to where the ideal camera shows them at the same pixels as the lens. */
static gr_landmarks as_shown(gr_landmarks landmarks, const gr_camera *lens, const gr_camera *ideal)
{
    for (int i = 0; i < GR_HAND_JOINTS && landmarks.measured; i++) {
        gr_vec2 pixel;
        if (gr_camera_pixel(lens, landmarks.space[i], &pixel))
            landmarks.space[i] =
                gr_scale(gr_camera_ray(ideal, pixel.x, pixel.y), landmarks.space[i].z);
    }
    return landmarks;
}

gr_standin *gr_standin_new(const gr_synth *synth, const gr_landmarks *landmarks,
                           const gr_camera *camera, gr_standin_fit *fit, gr_error *err)
{
    if (camera->model == GR_EQUIRECTANGULAR) {
        gr_error_set(err, "a hand cannot be fitted in a 360 picture");
        return NULL;
    }
    gr_standin *standin = gr_alloc(1, sizeof *standin, err);
    if (!standin ||
        !(standin->worker = gr_worker_of_size(synth, camera->width, camera->height, err))) {
        free(standin);
        return NULL;
    }
    gr_camera ideal = without_distortion(camera);
    gr_landmarks shown = as_shown(*landmarks, camera, &ideal);
    hand_fit found = gr_fit_hand(&shown, &ideal);
    gr_fit_pin(&found);
    standin->view = (grasp_view){ideal, found.view};
    standin->worker->grasp = (hand_grasp){.hand = found.hand, .left = found.left};
    *fit = (gr_standin_fit){found.left, gr_hand_is_open(&found.hand), found.error < WORST_FIT,
                            found.error,
                            .hollow = gr_pose_point(&found.view, gr_hand_hollow(&found.hand))};
    gr_skeleton_joints(&found.hand, fit->joints);
    for (int i = 0; i < GR_HAND_JOINTS; i++) {
        fit->joints[i] = gr_pose_point(&found.view, fit->joints[i]);
        fit->sound &= fit->joints[i].z > 0.02f;
    }
    return standin;
}

void gr_standin_free(gr_standin *standin)
{
    if (!standin)
        return;
    gr_synth_worker_free(standin->worker);
    free(standin);
}

/* From -1 to 1, by how much of the forearm's nearer part lies on skin. */
static float arm_match(const grasp_view *view, const hand_bone *forearm, const gr_image *skin)
{
    enum { STEPS = 10, AROUND = 6 };
    float sum = 0;
    for (int i = 0; i < STEPS * AROUND; i++) {
        int step = i / AROUND;
        float share = 0.07f * (float)(step + 1), angle = 2 * GR_PI * (float)i / AROUND;
        float radius = bone_radius(forearm, share);
        gr_vec3 point = {radius * cosf(angle), share * forearm->length, radius * sinf(angle)};
        point = gr_pose_point(&view->hand_pose, gr_pose_point(&forearm->frame, point));
        gr_vec3 at = gr_camera_project(&view->camera, point);
        if (at.z > 0.02f && at.x >= 0 && at.y >= 0 && at.x < (float)skin->width &&
            at.y < (float)skin->height)
            sum += (float)*gr_image_at(skin, (int)at.x, (int)at.y) / 128 - 1;
        else
            sum += 0.6f; /* nothing speaks against it */
    }
    return sum / (STEPS * AROUND);
}

void gr_standin_aim_arm(gr_standin *standin, const gr_image *skin)
{
    hand_skeleton *hand = &standin->worker->grasp.hand;
    hand_pose best = hand->pose;
    float most = -INFINITY;
    for (int flexion = -7; flexion <= 6; flexion++)
        for (int deviation = -5; deviation <= 5; deviation++) {
            hand->pose.wrist_flexion = 0.15f * (float)flexion;
            hand->pose.wrist_deviation = 0.12f * (float)deviation;
            gr_skeleton_move_arm(hand);
            float strain = 0.01f * (float)((flexion + 1) * (flexion + 1)) +
                           0.012f * (float)(deviation * deviation);
            float merit = arm_match(&standin->view, &hand->bones[FOREARM], skin) - strain;
            if (merit > most) {
                most = merit;
                best = hand->pose;
            }
        }
    hand->pose = best;
    gr_skeleton_move_arm(hand);
}

static void shade_nothing(const void *context, const gr_varyings *fragments, int count,
                          uint32_t *colors)
{
    (void)context;
    (void)fragments;
    for (int i = 0; i < count; i++)
        colors[i] = 0;
}

int gr_standin_draw(gr_standin *standin, gr_map *depth, gr_image *arm, gr_error *err)
{
    gr_synth_worker *worker = standin->worker;
    const gr_mesh *mesh = &worker->scene.hand;
    const gr_frame *frame = &worker->hand_frame;
    if (gr_worker_pose_hands(worker, &standin->view.hand_pose, NULL, false, err) < 0)
        return -1;
    gr_varyings *varyings = gr_raster_varyings(worker->raster, mesh, err);
    if (!varyings)
        return -1;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        varyings[i] = (gr_varyings){0};
    if (gr_raster_draw(worker->raster, &worker->hand_frame, &standin->view.camera, mesh,
                       shade_nothing, NULL, err) < 0)
        return -1;
    for (size_t i = 0, area = gr_image_area(arm); i < area; i++) {
        bool covered = frame->color.pixels[4 * i + 3] >= GR_COVERED;
        depth->values[i] = covered ? frame->depth.values[i] : 0;
        bool on_arm = covered && (worker->parts[frame->triangles[i]] - 1) / 2 == GR_ARM;
        arm->pixels[i] = on_arm ? 255 : 0;
    }
    return 0;
}

int gr_standin_hold(gr_standin *standin, bool resting, gr_rng *rng, const gr_frame **object,
                    gr_error *err)
{
    enum { TRIES = 3 };
    gr_synth_worker *worker = standin->worker;
    worker->rng = gr_rng_make(gr_rng_next(rng), 0);
    *object = &worker->object_frame;
    gr_vec3 eye = gr_pose_inner(&standin->view.hand_pose, gr_v3(0, 0, 0));
    for (int i = 0; i < TRIES; i++) {
        const catalogue_entry *entry = gr_worker_fill_hand(worker, (hold_rules){SINK, resting});
        if (!entry)
            break;
        if (grasp_clearance(&worker->grasp, eye, 0.08f) > 0)
            return gr_worker_draw_object(worker, entry, &standin->view, err) < 0 ? -1 : 1;
    }
    return 0;
}

int gr_standin_give_object(const gr_standin *standin, int width, int height, gr_sample *sample,
                           gr_error *err)
{
    const gr_synth_scene *scene = &standin->worker->scene;
    gr_camera camera = gr_camera_resize(&scene->camera, width, height);
    gr_frame frame;
    bool failed = gr_frame_new(&frame, width, height, err) < 0 ||
                  gr_raster_draw_lit(standin->worker->raster, &frame, &camera, &scene->object,
                                     scene->textures, &scene->lighting, err) < 0 ||
                  gr_set_frame_depth(sample, "object-depth", &frame, err) < 0 ||
                  gr_sample_set(sample, "object", &frame.color, err) < 0 ||
                  gr_sample_set_text(sample, "object", scene->object_name, err) < 0 ||
                  gr_sample_set_text(sample, "grasp", scene->grasp, err) < 0;
    gr_frame_free(&frame);
    return failed ? -1 : gr_sample_set_pose(sample, "pose", &scene->object_pose, err);
}
