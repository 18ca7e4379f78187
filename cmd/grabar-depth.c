#include "cli/camera.h"
#include "cli/clips.h"
#include "cli/route.h"

#include <grabar/classes.h>
#include <grabar/flow.h>

#include <stdlib.h>

typedef struct {
    gr_camera_options camera_options;
    gr_route route;
    gr_depth_settings settings;
    gr_pool *pool;
    const gr_reader *reader;
    /* Of the clip in hand. */
    gr_camera camera;
    gr_ranger *ranger;
    gr_flow_solver *solver; /* made when flow is first lacking */
    bool solver_has_earlier;
    gr_flow forward; /* the computed one, which is not passed on */
} ranging;

static void begin(void *context, const gr_reader *reader)
{
    ranging *run = context;
    run->reader = reader;
}

static int check(void *context, gr_sample *sample, gr_error *err)
{
    (void)context;
    static const char *const FLOWS[] = {"flow", "back-flow"};
    for (size_t i = 0; i < GR_COUNT(FLOWS); i++)
        if (gr_sample_has(sample, FLOWS[i]) &&
            gr_sample_flow(sample, FLOWS[i], &(gr_flow){0}, err) < 0)
            return -1;
    return gr_sample_has(sample, "pred-classes") && !gr_sample_grey(sample, "pred-classes", err)
               ? -1
               : 0;
}

static void end_clip(ranging *run)
{
    gr_ranger_free(run->ranger);
    gr_flow_solver_free(run->solver);
    free(run->forward.vectors);
    run->ranger = NULL;
    run->solver = NULL;
    run->forward.vectors = NULL;
    run->solver_has_earlier = false;
}

static int start_clip(ranging *run, gr_sample *sample, gr_error *err)
{
    const gr_image *image = gr_sample_rgb(sample, "image", err);
    end_clip(run);
    run->route.facts.first = gr_reader_input_place(run->reader);
    if (gr_image_area(image) > GR_FLOW_MAX_PIXELS)
        return gr_fail(err, "depth takes frames of up to %d pixels", GR_FLOW_MAX_PIXELS);
    if (gr_choose_camera(&run->camera, &run->camera_options, sample, image->width, image->height,
                         err) <= 0 ||
        gr_route_start(&run->route, sample, err) < 0)
        return -1;
    run->ranger = gr_ranger_new(&run->camera, image, &run->settings, run->pool, err);
    return run->ranger ? 0 : -1;
}

static int make_solver(ranging *run, gr_error *err)
{
    int width = run->camera.width, height = run->camera.height;
    gr_flow_settings settings = gr_flow_defaults();
    settings.wraps = run->camera.model == GR_EQUIRECTANGULAR;
    run->forward = (gr_flow){
        width, height, gr_alloc_aligned((size_t)width * (size_t)height, sizeof(gr_vec2), err)};
    if (run->forward.vectors)
        run->solver = gr_flow_solver_new(width, height, &settings, run->pool, err);
    return run->solver ? 0 : -1;
}

/* The samples' own flow where it joins these two, and else a computed one. */
static int find_flow(ranging *run, gr_sample *earlier, gr_sample *later, gr_flow *forward,
                     gr_flow *backward, gr_error *err)
{
    bool has_forward = gr_sample_flow_reaches(earlier, "flow", later);
    bool has_backward = gr_sample_flow_reaches(later, "back-flow", earlier);
    bool computes = !has_forward || !has_backward;
    if (computes && !run->solver && make_solver(run, err) < 0)
        return -1;
    *forward = run->forward;
    if ((has_forward && gr_sample_flow(earlier, "flow", forward, err) < 0) ||
        (has_backward ? gr_sample_flow(later, "back-flow", backward, err)
                      : gr_sample_add_flow_to(later, "back-flow", earlier, backward, err)) < 0)
        return -1;
    if (computes) {
        if (!run->solver_has_earlier)
            gr_flow_push(run->solver, gr_sample_rgb(earlier, "image", err));
        gr_flow_push(run->solver, gr_sample_rgb(later, "image", err));
        gr_flow_solve(run->solver, has_forward ? NULL : forward, has_backward ? NULL : backward);
    }
    run->solver_has_earlier = computes;
    return 0;
}

static int check_camera(const ranging *run, gr_sample *sample, gr_error *err)
{
    const gr_camera *first = &run->camera;
    gr_camera own;
    int found =
        gr_choose_camera(&own, &run->camera_options, sample, first->width, first->height, err);
    if (found > 0 && (own.model != first->model || fabsf(own.fx / first->fx - 1) > 0.01f))
        return gr_fail(
            err,
            "its camera is not that of its clip's first frame, and depth cannot follow a zoom");
    return found < 0 ? -1 : 0;
}

static int move_on(ranging *run, gr_sample *earlier, gr_sample *later, const gr_map *depth,
                   gr_error *err)
{
    gr_flow forward, backward;
    gr_move move;
    if (check_camera(run, later, err) < 0 || gr_route_move(&run->route, later, &move, err) < 0 ||
        find_flow(run, earlier, later, &forward, &backward, err) < 0)
        return -1;
    gr_ranger_step(run->ranger, gr_sample_rgb(later, "image", err), &forward, &backward, &move,
                   depth);
    return gr_route_arrive(&run->route, later, &move, err);
}

/* The flow of a blank sky is that of the treetops beside it. */
static int clear_sky(const gr_map *depth, gr_sample *sample, gr_error *err)
{
    gr_classes classes;
    int found = gr_sample_has(sample, "pred-classes")
                    ? gr_sample_classes(sample, "pred-classes", &classes, err)
                    : 0;
    int sky = found > 0 ? gr_classes_find(&classes, "sky") : -1;
    const gr_image *ids = sky < 0 ? NULL : gr_sample_grey(sample, "pred-classes", err);
    for (size_t i = 0, area = ids ? gr_image_area(ids) : 0; i < area; i++)
        depth->values[i] = ids->pixels[i] == sky ? 0 : depth->values[i];
    return found < 0 || (sky >= 0 && !ids) ? -1 : 0;
}

static int step(void *context, gr_sample *earlier, gr_sample *later, gr_error *err)
{
    ranging *run = context;
    if (!earlier)
        return start_clip(run, later, err);
    gr_map depth;
    if (gr_map_new(&depth, run->camera.width, run->camera.height, err) < 0)
        return -1;
    if (!later)
        gr_ranger_depth(run->ranger, &depth);
    if ((later ? move_on(run, earlier, later, &depth, err) : gr_route_end(&run->route, err)) < 0 ||
        clear_sky(&depth, earlier, err) < 0 ||
        gr_sample_set_camera(earlier, &run->camera, err) < 0) {
        gr_map_free(&depth);
        return -1;
    }
    return gr_sample_set_depth(earlier, "depth", &depth, err);
}

int main(int argc, char **argv)
{
    gr_cli cli = {
        .name = "depth",
        .usage = "[OPTION...] [INPUT...]",
        .summary =
            "Add the layer 'depth' to each frame of a moving camera's clip, by triangulating\n"
            "its optical flow. It also sets 'camera' and 'camera_pose', for grabar-render.",
        .examples =
            "grabar-depth drive/ --poses poses.txt --camera calib.txt -o deep/\n"
            "grabar-depth ride.mp4 --camera 360 --speed 5 | grabar-render temple --at 4,0,20 | "
            "grabar-compose -o mr.mp4\n"};
    ranging run = {.settings = gr_depth_defaults()};
    gr_io io = {0};
    const gr_option options[] = {
        GR_ROUTE_OPTIONS(&run.route),
        GR_CAMERA_OPTIONS(&run.camera_options),
        GR_INT(0, "fuse", &run.settings.fused, "about how many measurements a depth averages",
               .min = 1, .max = 100),
        GR_FLOAT(0, "tolerance", &run.settings.tolerance,
                 "a larger expected error, as a share, is unknown", .min = 0.01, .max = 1),
        GR_INPUT_OPTIONS(&io),
        GR_OUTPUT_OPTIONS(&io),
        GR_END,
    };
    if (!gr_parse(&cli, argc, argv, options) || !gr_open_camera(&cli, &run.camera_options) ||
        !gr_open_route(&cli, &run.route, &io))
        return cli.status;

    gr_error err;
    gr_clip_job job = {.context = &run, .begin = begin, .check = check, .step = step};
    run.pool = gr_pool_new(cli.threads, &err);
    gr_finish(&cli, run.pool ? gr_run_clips(&cli, &io, &job, &err) : -1, &err);
    end_clip(&run);
    gr_route_free(&run.route);
    gr_pool_free(run.pool);
    return cli.status;
}
