#include "cli/camera.h"
#include "cli/clips.h"

#include <grabar/flow.h>

typedef enum { BOTH, FORWARD, BACKWARD } directions;

typedef struct {
    gr_flow_settings settings;
    gr_camera_options camera;
    int direction;
    bool draws;
    float full;      /* from --full; 0 chooses for each clip */
    float clip_full; /* the one in use */
    gr_pool *pool;
    gr_flow_solver *solver;
} flowing;

static int start_clip(flowing *run, gr_sample *sample, const gr_image *image, gr_error *err)
{
    gr_camera camera = {0};
    if (gr_choose_camera(&camera, &run->camera, sample, image->width, image->height, err) < 0)
        return -1;
    run->settings.wraps = camera.model == GR_EQUIRECTANGULAR;
    run->clip_full = run->full;
    gr_flow_solver_free(run->solver);
    run->solver = gr_flow_solver_new(image->width, image->height, &run->settings, run->pool, err);
    return run->solver ? 0 : -1;
}

/* A frame that lacks the one direction shows the other reversed, and else stays white. */
static int draw(flowing *run, gr_sample *sample, gr_error *err)
{
    const gr_image *image = gr_sample_rgb(sample, "image", err);
    const char *layer = gr_sample_has(sample, "flow") ? "flow" : "back-flow";
    gr_flow flow = {0};
    gr_image picture;
    if ((gr_sample_has(sample, layer) && gr_sample_flow(sample, layer, &flow, err) < 0) ||
        gr_image_new(&picture, image->width, image->height, 3, err) < 0)
        return -1;
    if (flow.vectors && run->clip_full == 0)
        run->clip_full = fmaxf(gr_flow_usual_length(&flow), (float)image->width / 256);
    if (flow.vectors)
        gr_flow_draw(&picture, &flow, *layer == 'f' ? run->clip_full : -run->clip_full);
    else
        gr_image_threshold(&picture, image, 0);
    return gr_sample_set(sample, "flow-picture", &picture, err);
}

static int step(void *context, gr_sample *earlier, gr_sample *later, gr_error *err)
{
    flowing *run = context;
    if (later) {
        const gr_image *image = gr_sample_rgb(later, "image", err);
        if (!earlier && start_clip(run, later, image, err) < 0)
            return -1;
        gr_flow_push(run->solver, image);
        gr_sample_drop(later, "flow");
        gr_sample_drop(later, "back-flow");
    }
    if (earlier && later) {
        gr_flow forward, backward;
        bool forth = run->direction != BACKWARD, back = run->direction != FORWARD;
        if ((forth && gr_sample_add_flow_to(earlier, "flow", later, &forward, err) < 0) ||
            (back && gr_sample_add_flow_to(later, "back-flow", earlier, &backward, err) < 0))
            return -1;
        gr_flow_solve(run->solver, forth ? &forward : NULL, back ? &backward : NULL);
    }
    return earlier && run->draws ? draw(run, earlier, err) : 0;
}

/* What was given replaces the preset. */
static gr_flow_settings settle(gr_flow_settings given, bool paper)
{
    gr_flow_settings preset = paper ? gr_flow_paper_settings() : gr_flow_defaults();
    return (gr_flow_settings){.lambda = given.lambda != 0 ? given.lambda : preset.lambda,
                              .theta = given.theta != 0 ? given.theta : preset.theta,
                              .tau = given.tau != 0 ? given.tau : preset.tau,
                              .scale = given.scale != 0 ? given.scale : preset.scale,
                              .levels = given.levels ? given.levels : preset.levels,
                              .warps = given.warps ? given.warps : preset.warps,
                              .iterations = given.iterations ? given.iterations : preset.iterations,
                              .plain = given.plain || preset.plain};
}

/* Such an output is refused unless there is a picture for it. */
static bool shows_pictures(const char *output)
{
    return gr_output_check(&(gr_output){.path = output}, &(gr_error){0}) < 0;
}

int main(int argc, char **argv)
{
    gr_cli cli = {.name = "flow",
                  .usage = "[OPTION...] [INPUT...]",
                  .summary =
                      "Add the optical flow to the next and the previous frame of each clip,\n"
                      "as the layers 'flow' and 'back-flow'.",
                  .examples = "grabar-flow drive/ -o moving/\n"
                              "grabar-flow a.png b.png --direction forward --keep flow -o pair/\n"
                              "grabar-flow pano.mp4 --camera 360 -o colours.mp4\n"};
    flowing run = {0};
    gr_flow_settings given = {0};
    bool paper = false;
    gr_io io = {0};
    const gr_option options[] = {
        GR_CHOICE(0, "direction", &run.direction, "to the next frame, the previous one, or both",
                  .choices = GR_CHOICES("both", "forward", "backward")),
        GR_FLAG(0, "picture", &run.draws, "add the flow in colours, as 'flow-picture'"),
        GR_FLOAT(0, "full", &run.full, "the motion that gets full colour (default: by the clip)",
                 .min = 0.01, .max = 1e5, .value = "PIXELS"),
        GR_CAMERA_OPTIONS(&run.camera),
        GR_HEADING("TV-L1 (grabar-flow(1) has the defaults)"),
        GR_FLAG(0, "paper", &paper, "the outdoor paper's settings, with --plain"),
        GR_FLAG(0, "plain", &given.plain, "no matching, texture, edge weights or median"),
        GR_FLOAT(0, "lambda", &given.lambda, "the weight of the data, for intensities of 0 to 1",
                 .min = 0.01, .max = 1e5),
        GR_FLOAT(0, "theta", &given.theta, "how loosely the two steps are tied", .min = 0.001,
                 .max = 10),
        GR_FLOAT(0, "tau", &given.tau, "the time step", .min = 0.001, .max = 0.25),
        GR_FLOAT(0, "scale", &given.scale, "of each level of the pyramid", .min = 0.25, .max = 0.9),
        GR_INT(0, "levels", &given.levels, "that are solved", .min = 1, .max = GR_FLOW_MAX_LEVELS),
        GR_INT(0, "warps", &given.warps, "on each level", .min = 1, .max = 100),
        GR_INT(0, "iterations", &given.iterations, "of each warp", .min = 1, .max = 10000),
        GR_INPUT_OPTIONS(&io),
        GR_OUTPUT_OPTIONS(&io),
        GR_END,
    };
    if (!gr_parse(&cli, argc, argv, options) || !gr_open_camera(&cli, &run.camera))
        return cli.status;
    run.settings = settle(given, paper);
    run.draws |= run.full != 0 || shows_pictures(io.output.path);

    gr_error err;
    gr_clip_job job = {.context = &run, .step = step, .picture = "flow-picture"};
    run.pool = gr_pool_new(cli.threads, &err);
    gr_finish(&cli, run.pool ? gr_run_clips(&cli, &io, &job, &err) : -1, &err);
    gr_flow_solver_free(run.solver);
    gr_pool_free(run.pool);
    return cli.status;
}
