#include "cli/camera.h"
#include "cli/object.h"
#include "cli/words.h"

#include <grabar/ar.h>
#include <grabar/assets.h>
#include <grabar/synth.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    gr_camera_options camera;
    gr_object_options object;
    gr_vec3 offset;
    float settings[GR_MAX_CONTROLS]; /* from --set; negative where it is silent */
    gr_painter **painters;
    int painter_count;
    atomic_bool drew, placed, seen;
} rendering;

static void list_objects(void)
{
    for (const gr_built_in *object = gr_built_in_objects(); object->name; object++)
        puts(object->name);
    const char *name;
    for (int i = 0; (name = gr_synth_family(i, &(bool){0})); i++)
        printf("%s%s\n", gr_find_object(name) ? "synth:" : "", name);
}

static int begin(gr_job *job, int64_t count, gr_error *err)
{
    (void)count;
    rendering *run = job->context;
    run->painters = gr_alloc((size_t)job->threads, sizeof(gr_painter *), err);
    for (; run->painters && run->painter_count < job->threads; run->painter_count++)
        if (!(run->painters[run->painter_count] = gr_painter_new(run->object.gadget, err)))
            return -1;
    return run->painters ? 0 : -1;
}

/* Gives 1, or 0 for a sample with no pose, or -1. The lights stay fixed in the world too. */
static int place(gr_pose *pose, gr_lighting *lighting, const rendering *run, gr_sample *sample,
                 gr_error *err)
{
    gr_pose camera = gr_pose_at(gr_v3(0, 0, 0));
    if (gr_sample_pose(sample, "camera_pose", &camera, err) < 0)
        return -1;
    gr_pose view = gr_pose_inverse(camera);
    *lighting = gr_lighting_seen_by(gr_studio_lighting(), &view);
    *pose = gr_pose_chain(view, gr_pose_upright(run->object.at, gr_v3(0, 0, 0)));
    int found = run->object.at_text ? 1 : gr_sample_pose(sample, "pose", pose, err);
    *pose = gr_pose_chain(*pose, gr_pose_of(run->offset, run->object.turn));
    return found;
}

static int set_nothing(gr_sample *sample, const gr_image *image, gr_error *err)
{
    gr_frame empty;
    if (gr_frame_new(&empty, image->width, image->height, err) < 0)
        return -1;
    gr_frame_clear(&empty);
    int status = gr_sample_set_drawing(sample, &empty, err);
    gr_frame_free(&empty);
    return status;
}

static int render(const gr_item *item, gr_error *err)
{
    rendering *run = item->context;
    gr_sample *sample = item->sample;
    const gr_gadget *gadget = run->object.gadget;
    const gr_image *image = gr_sample_rgb(sample, "image", err);
    gr_camera camera;
    gr_lighting lighting;
    gr_shot shot = {&camera, .lighting = &lighting, .scene = image};
    int placed = image ? place(&shot.pose, &lighting, run, sample, err) : -1;
    if (placed < 0 || gr_sample_set_text(sample, "object", gadget->name, err) < 0)
        return -1;
    run->drew = true;
    if (!placed)
        return set_nothing(sample, image, err);
    run->placed = true;
    if (gr_choose_camera(&camera, &run->camera, sample, image->width, image->height, err) <= 0)
        return -1;

    gr_gadget_state state = gr_gadget_read(gr_sample_json(sample, err), gadget);
    for (int i = 0; i < gadget->control_count; i++)
        state.shown[i] = run->settings[i] < 0 ? state.shown[i] : run->settings[i];
    shot.state = &state;
    const gr_frame *frame = gr_painter_draw(run->painters[item->thread], &shot, err);
    int shows = frame ? gr_sample_set_drawing(sample, frame, err) : -1;
    if (shows > 0)
        run->seen = true;
    if (shows < 0 || gr_sample_set_camera(sample, &camera, err) < 0)
        return -1;
    return gr_sample_set_pose(sample, "pose", &shot.pose, err);
}

static int check_seen(gr_job *job, gr_error *err)
{
    const rendering *run = job->context;
    if (run->drew && !run->placed)
        return gr_fail(err, "no sample has a pose: give --at X,Y,Z, or run grabar-track first");
    if (run->drew && !run->seen)
        return gr_fail(err,
                       "no frame sees '%s': check --mesh-size and its place, which is in metres, "
                       "with x right, y down and z forward",
                       run->object.gadget->name);
    return 0;
}

static bool parse_settings(gr_cli *cli, rendering *run, const gr_strings *settings)
{
    for (int i = 0; i < GR_MAX_CONTROLS; i++)
        run->settings[i] = -1;
    for (int i = 0; i < settings->count; i++) {
        const char *text = settings->items[i], *equals = strrchr(text, '=');
        char name[256];
        snprintf(name, sizeof name, "%.*s", equals ? (int)(equals - text) : 0, text);
        int control = gr_gadget_control(run->object.gadget, name);
        double value;
        if (!equals || gr_parse_numbers(&value, 1, equals + 1, 0, 1) < 0)
            return !gr_misuse(cli, "--set takes CONTROL=VALUE, from 0 to 1, not '%s'", text);
        if (control < 0)
            return !gr_misuse(cli, "'%s' has no control '%s'", run->object.gadget->name, name);
        run->settings[control] = (float)value;
    }
    return true;
}

int main(int argc, char **argv)
{
    gr_cli cli = {
        .name = "render",
        .usage = "[OPTION...] OBJECT [INPUT...]",
        .summary = "Draw an object into the layers 'object' and 'object-depth', at each sample's\n"
                   "pose or at a fixed place. OBJECT is a built-in one, a mesh or a description.",
        .examples = "grabar-render can photo.jpg --fov 65 --at 0,0,0.4 | grabar-infer | "
                    "grabar-compose -o out.png\n"
                    "grabar-track clip.mp4 --camera cam.yml | grabar-render mug.obj -o drawn/\n"
                    "grabar-render temple.glb pano.jpg --camera 360 --at 4,0,20 --mesh-size 12 "
                    "-o drawn/\n"};
    rendering run = {0};
    gr_strings settings = {0};
    const char *offset = NULL;
    bool list = false, describe = false;
    gr_io io = {0};
    const gr_option options[] = {
        GR_OBJECT_OPTIONS(&run.object, "a fixed place, in metres from the first camera"),
        GR_TEXT(0, "offset", &offset, "move it along its own axes", .value = "X,Y,Z"),
        GR_LIST(0, "set", &settings, "set a control, from 0 to 1", .value = "CONTROL=VALUE"),
        GR_CAMERA_OPTIONS(&run.camera),
        GR_FLAG(0, "list", &list, "list the built-in objects"),
        GR_FLAG(0, "describe", &describe, "print a built-in object's description"),
        GR_INPUT_OPTIONS(&io),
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
    if (!cli.operand_count)
        return gr_misuse(&cli, "name an object: a mesh, a description, or one from --list");
    const char *name = *cli.operands++;
    cli.operand_count--;
    if (describe && !gr_find_object(name))
        return gr_misuse(&cli, "'%s' is not a built-in object with a description", name);
    if (describe) {
        fputs(gr_find_object(name)->text, stdout);
        return gr_finish(&cli, 0, &err);
    }

    gr_job job = {.context = &run,
                  .begin = begin,
                  .apply = render,
                  .end = check_seen,
                  .needs = GR_NEEDS(IMAGE)};
    if (gr_parse_triple(&cli, "offset", offset, &run.offset) && gr_open_camera(&cli, &run.camera) &&
        gr_open_object(&cli, &run.object, name) && parse_settings(&cli, &run, &settings))
        gr_finish(&cli, gr_run_filter(&cli, &io, &job, &err), &err);
    for (int i = 0; i < run.painter_count; i++)
        gr_painter_free(run.painters[i]);
    free(run.painters);
    gr_gadget_free(run.object.gadget);
    return cli.status;
}
