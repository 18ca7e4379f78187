/* Turning a 360 frame into a perspective view. */
#include <grabar/headset.h>
#include <grabar/space.h>

#include "headset_kernels.h"
#include "region.h"
#include "sample/layer.h"

#define DEGREE (GR_PI / 180)

enum { OBJECT, IMAGE, OTHERS, MOST_PICTURES = OTHERS + 2 };

typedef struct {
    gr_image *views;
    const gr_image *spheres;
    int count;
    gr_camera eye, sphere;
    gr_pose pose;
    gr_isa isa;
} look_job;

gr_pose gr_head_pose(const gr_head *head)
{
    gr_pose pose = gr_pose_at(gr_v3(0, 0, 0));
    pose = gr_pose_turn(pose, pose.y, head->yaw * DEGREE);
    pose = gr_pose_turn(pose, pose.x, head->pitch * DEGREE);
    return gr_pose_turn(pose, pose.z, head->roll * DEGREE);
}

static void look_along_row(void *context, int y, int thread)
{
    (void)thread;
    const look_job *job = context;
    gr_vec3 step = gr_scale(job->pose.x, 1 / job->eye.fx);
    for (int left = 0; left < job->eye.width; left += RAY_RUN) {
        float columns[RAY_RUN], rows[RAY_RUN];
        gr_vec3 first =
            gr_pose_direction(&job->pose, gr_camera_ray(&job->eye, (float)left, (float)y));
        GR_FOR_ISA(gr_sphere_places, job->isa)(columns, rows, &job->sphere, first, step);
        for (int x = 0; x < GR_MIN(RAY_RUN, job->eye.width - left); x++) {
            pixel_taps taps = taps_at(job->spheres, columns[x], rows[x]);
            for (int i = 0; i < job->count; i++)
                *(gr_color *)gr_image_at(&job->views[i], left + x, y) =
                    color_at(&job->spheres[i], &taps);
        }
    }
}

void gr_head_look(gr_image *views, const gr_image *spheres, int count, const gr_head *head,
                  gr_pool *pool)
{
    look_job job = {views,
                    spheres,
                    count,
                    gr_camera_make(views->width, views->height, head->field_of_view * DEGREE),
                    gr_camera_360(spheres->width, spheres->height),
                    gr_head_pose(head),
                    gr_isa_best()};
    gr_run_rows(pool, views->height, look_along_row, &job);
}

/* Or else the colour of clear pixels would be mixed into the object's outline. */
static void weigh_by_alpha(gr_image *object, bool undo)
{
    for (uint8_t *p = object->pixels, *end = p + gr_image_bytes(object); p < end; p += 4)
        if (!p[3])
            memset(p, 0, 4);
        else if (p[3] < 255)
            for (int c = 0; c < 3; c++)
                p[c] = (uint8_t)(undo ? GR_MIN((p[c] * 255 + p[3] / 2) / p[3], 255)
                                      : (p[c] * p[3] + 127) / 255);
}

static int add_sphere(gr_image *sphere, const gr_image *picture, gr_error *err)
{
    if (!picture || gr_image_new(sphere, picture->width, picture->height, 4, err) < 0)
        return -1;
    gr_image_convert(sphere, picture);
    return 0;
}

static int turn_poses(gr_sample *sample, const gr_head *head, gr_error *err)
{
    gr_pose turn = gr_head_pose(head), object = turn, camera = gr_pose_at(gr_v3(0, 0, 0));
    int placed = gr_sample_pose(sample, "pose", &object, err);
    if (placed < 0 || gr_sample_pose(sample, "camera_pose", &camera, err) < 0)
        return -1;
    object = gr_pose_chain(gr_pose_inverse(turn), object);
    camera = gr_pose_chain(camera, turn);
    if (placed && gr_sample_set_pose(sample, "pose", &object, err) < 0)
        return -1;
    return gr_sample_set_pose(sample, "camera_pose", &camera, err);
}

static int set_rgb(gr_sample *sample, const char *layer, gr_image *rgba, gr_error *err)
{
    return gr_image_set_channels(rgba, 3, err) < 0 ? -1 : gr_sample_set(sample, layer, rgba, err);
}

static int replace_layers(gr_sample *sample, gr_image *views, bool composed, gr_error *err)
{
    const char *name;
    for (int i = 0; (name = gr_sample_layer(sample, i));)
        if (gr_layer_is_known(name))
            gr_sample_drop(sample, name);
        else
            i++;
    weigh_by_alpha(&views[OBJECT], true);
    if (set_rgb(sample, "image", &views[IMAGE], err) < 0 ||
        gr_sample_set(sample, "object", &views[OBJECT], err) < 0)
        return -1;
    return composed ? set_rgb(sample, "composite", &views[OTHERS], err) : 0;
}

int gr_sample_look(gr_sample *sample, gr_image *map, const gr_head *head, int width, int height,
                   gr_pool *pool, gr_error *err)
{
    gr_image spheres[MOST_PICTURES] = {0}, views[MOST_PICTURES] = {0};
    gr_camera eye = gr_camera_make(width, height, head->field_of_view * DEGREE);
    bool composed = gr_sample_has(sample, "composite");
    int count = OTHERS + composed + (map != NULL);
    bool ready =
        add_sphere(&spheres[IMAGE], gr_sample_rgb(sample, "image", err), err) == 0 &&
        add_sphere(&spheres[OBJECT], gr_sample_object(sample, err), err) == 0 &&
        (!composed ||
         add_sphere(&spheres[OTHERS], gr_sample_rgb(sample, "composite", err), err) == 0) &&
        (!map || gr_image_expect(map, "map", spheres->width, spheres->height, 4, err) == 0);
    for (int i = 0; i < count && ready; i++)
        ready = gr_image_new(&views[i], width, height, 4, err) == 0;
    if (ready) {
        weigh_by_alpha(&spheres[OBJECT], false);
        if (map)
            spheres[count - 1] = *map;
        gr_head_look(views, spheres, count, head, pool);
        if (map)
            spheres[count - 1] = (gr_image){0}; /* it was only lent */
        ready = replace_layers(sample, views, composed, err) == 0 &&
                gr_sample_set_camera(sample, &eye, err) == 0 && turn_poses(sample, head, err) == 0;
    }
    if (ready && map) {
        gr_image_free(map);
        *map = views[count - 1];
        views[count - 1] = (gr_image){0};
    }
    for (int i = 0; i < count; i++) {
        gr_image_free(&spheres[i]);
        gr_image_free(&views[i]);
    }
    return ready ? 0 : -1;
}
