#include "cli/camera.h"
#include "cli/meshes.h"

#include <grabar/grab_scene.h>
#include <grabar/street.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { STREET_FRAMES = 30, STREET_DEGREES = 80 };

typedef struct {
    gr_synth_options options;
    gr_mesh_options meshes;
    gr_strings hand_meshes;
    const char *joints_path;
    gr_joints *joints;
    gr_synth *synth;
    const char *scene_name;
    char clip[32];
    gr_grab_scene *scene;
    gr_street *street;
    gr_synth_worker **workers;
    int worker_count;
} synth_run;

static void list_objects(void)
{
    const char *name;
    bool is_default;
    for (int i = 0; (name = gr_synth_family(i, &is_default)); i++)
        printf("%s%s\n", name, is_default ? "" : " (only when named)");
}

static int begin(gr_job *job, int64_t count, gr_error *err)
{
    (void)count;
    synth_run *run = job->context;
    run->workers = gr_alloc((size_t)job->threads, sizeof(gr_synth_worker *), err);
    if (!run->workers)
        return -1;
    for (; run->worker_count < job->threads; run->worker_count++)
        if (!(run->workers[run->worker_count] = gr_synth_worker_new(run->synth, err)))
            return -1;
    return 0;
}

static void make_key(void *context, int64_t index, char key[GR_MAX_KEY])
{
    const synth_run *run = context;
    if (run->scene_name)
        snprintf(key, GR_MAX_KEY, "%s/%06" PRId64, run->clip, index);
    else
        snprintf(key, GR_MAX_KEY, "synth-%" PRIu64 "-%07" PRId64, run->options.seed, index);
}

static int make_sample(const gr_item *item, gr_error *err)
{
    const synth_run *run = item->context;
    gr_synth_worker *worker = run->workers[item->thread];
    if (!run->scene)
        return gr_synth_sample(worker, (uint64_t)item->index, item->sample, err);
    if (gr_sample_set_text(item->sample, "clip", run->clip, err) < 0)
        return -1;
    return gr_grab_scene_frame(run->scene, worker, (int)item->index, item->sample, err);
}

static int prepare(synth_run *run, int count, gr_error *err)
{
    if (run->joints_path &&
        !(run->options.joints = run->joints = gr_joints_open(run->joints_path, err)))
        return -1;
    if (gr_load_meshes(&run->meshes, err) < 0)
        return -1;
    run->options.meshes = run->meshes.items;
    run->options.mesh_count = run->meshes.count;
    run->options.hand_meshes = run->hand_meshes.items;
    run->options.hand_mesh_count = run->hand_meshes.count;
    if (!(run->synth = gr_synth_new(&run->options, err)))
        return -1;
    snprintf(run->clip, sizeof run->clip, "grab-%" PRIu64, run->options.seed);
    return run->scene_name && !(run->scene = gr_grab_scene_new(run->synth, count, err)) ? -1 : 0;
}

static int synthesise(gr_cli *cli, const gr_io *io, synth_run *run, int count, gr_error *err)
{
    gr_job job = {.context = run,
                  .begin = begin,
                  .apply = make_sample,
                  .picture = "image",
                  .count = count,
                  .key = make_key,
                  .is_clip = run->scene_name};
    int status = prepare(run, count, err) < 0 ? -1 : gr_run_source(cli, io, &job, err);
    for (int i = 0; i < run->worker_count; i++)
        gr_synth_worker_free(run->workers[i]);
    free(run->workers);
    gr_grab_scene_free(run->scene);
    gr_synth_free(run->synth);
    gr_free_meshes(&run->meshes);
    gr_joints_free(run->joints);
    return status;
}

static int make_street_frame(const gr_item *item, gr_error *err)
{
    const synth_run *run = item->context;
    if (gr_sample_set_text(item->sample, "clip", run->clip, err) < 0)
        return -1;
    return gr_street_frame(run->street, (int)item->index, item->sample, err);
}

static int drive(gr_cli *cli, const gr_io *io, synth_run *run, gr_camera_options *lens, int count)
{
    gr_error err;
    gr_camera camera;
    lens->degrees = lens->text || lens->degrees != 0 ? lens->degrees : STREET_DEGREES;
    if (!gr_open_camera(cli, lens))
        return cli->status;
    if (gr_choose_camera(&camera, lens, NULL, run->options.width, run->options.height, &err) < 0)
        return gr_misuse(cli, "%s", err.message);
    snprintf(run->clip, sizeof run->clip, "street-%" PRIu64, run->options.seed);
    gr_job job = {run,
                  .apply = make_street_frame,
                  .picture = "image",
                  .count = count,
                  .key = make_key,
                  .is_clip = true};
    run->street = gr_street_new(&camera, run->options.seed, &err);
    int status = run->street ? gr_run_source(cli, io, &job, &err) : -1;
    gr_street_free(run->street);
    return gr_finish(cli, status, &err);
}

int main(int argc, char **argv)
{
    gr_cli cli = {
        .name = "synth",
        .usage = "[OPTION...]",
        .summary = "Render hands grasping objects, as labelled tuples.",
        .examples = "grabar-synth -n 20000 | grabar-train -o my.safetensors\n"
                    "grabar-synth -n 500 --seed 2 --objects knob,pistol -o unseen/\n"
                    "grabar-synth --mesh mug.obj --mesh-size 0.11 --backgrounds rooms/ -o mug.tar\n"
                    "grabar-synth --scene grab | grabar-compose --truth -o grab.mp4\n"
                    "grabar-synth --scene street --camera 360 -o drive/\n",
        .no_operands = true};
    synth_run run = {.options = {.seed = 1, GR_SYNTH_USUAL_SHARES}};
    gr_camera_options lens = {0};
    gr_io io = {0};
    int count = 1000;
    const char *size = "320";
    bool list = false, has_count = false, has_size = false, has_share = false;
    const gr_option options[] = {
        GR_INT('n', "count", &count, "how many samples to make", .min = 1, .max = 2e9,
               .given = &has_count),
        GR_TEXT(0, "size", &size, "the frame's size in pixels", .value = "N|WxH",
                .given = &has_size),
        GR_SEED(&run.options.seed),
        GR_TEXT(0, "objects", &run.options.objects, "the procedural objects to hold",
                .value = "NAME,..."),
        GR_FLAG(0, "list-objects", &list, "print their names"),
        GR_MESH_OPTIONS(&run.meshes),
        GR_LIST(0, "hand-mesh", &run.hand_meshes, "use this rigged glTF hand, with WebXR joints",
                .value = "FILE"),
        GR_FLAG(0, "tight", &run.options.tight,
                "close the fingers into the object, as people mime it"),
        GR_FLOAT(0, "tight-share", &run.options.tight_share, "do so in this share of samples",
                 .min = 0, .max = 1, .given = &has_share),
        GR_FLOAT(0, "two-hands", &run.options.two_hands, "the share that show the other hand too",
                 .min = 0, .max = 1, .given = &has_share),
        GR_INT(0, "skin-tone", &run.options.skin_tone, "only this tone, from 1 (lightest) to 6",
               .min = 1, .max = GR_SKIN_TONES),
        GR_PATH(0, "joints", &run.joints_path, "pose the hand from these landmarks"),
        GR_TEXT(0, "scene", &run.scene_name, "make a clip instead: a grab, or a drive",
                .choices = GR_CHOICES("grab", "street")),
        GR_CAMERA_OPTIONS(&lens),
        GR_TEXT(0, "backgrounds", &run.options.backgrounds, "pictures to put behind the hand",
                .value = "DIR"),
        GR_FLAG(0, "depth", &run.options.depth, "add the layers depth and object-depth"),
        GR_SELECT_OPTIONS(&io),
        GR_OUTPUT_OPTIONS(&io),
        GR_END,
    };
    if (!gr_parse(&cli, argc, argv, options))
        return cli.status;
    gr_error err;
    if (list) {
        list_objects();
        return gr_finish(&cli, 0, &err);
    }
    if (run.scene_name &&
        (run.options.objects || run.meshes.paths.count || run.joints_path || has_share))
        return gr_misuse(&cli, "--scene has its own script: it takes no --objects, --mesh, "
                               "--joints, --tight-share or --two-hands");
    bool street = run.scene_name && !strcmp(run.scene_name, "street");
    if (street && (run.hand_meshes.count || run.options.tight || run.options.skin_tone ||
                   run.options.backgrounds))
        return gr_misuse(&cli, "--scene street shows no hand: it takes no --hand-mesh, --tight, "
                               "--skin-tone or --backgrounds");
    if (run.scene_name && run.hand_meshes.count > 1)
        return gr_misuse(&cli, "--scene grab shows one hand: give --hand-mesh once");
    if (!street && (lens.text || lens.degrees != 0))
        return gr_misuse(&cli, "--camera and --fov need --scene street");
    count = run.scene_name && !has_count ? 30 * GR_GRAB_SECONDS : count;
    size = run.scene_name && !has_size ? (street ? "1024x512" : "640x480") : size;
    if (!gr_parse_size(size, GR_SYNTH_MIN_SIDE, GR_SYNTH_MAX_SIDE, &run.options.width,
                       &run.options.height))
        return gr_misuse(&cli, "--size '%s' is not N or WxH, with sides of %d to %d", size,
                         GR_SYNTH_MIN_SIDE, GR_SYNTH_MAX_SIDE);
    if (run.options.objects && gr_synth_check_objects(run.options.objects, &err) < 0)
        return gr_misuse(&cli, "%s; --list-objects names them", err.message);
    if (run.meshes.size > 0 && !run.meshes.paths.count)
        return gr_misuse(&cli, "--mesh-size needs --mesh");
    if (street)
        return drive(&cli, &io, &run, &lens, has_count ? count : STREET_FRAMES);
    return gr_finish(&cli, synthesise(&cli, &io, &run, count, &err), &err);
}
