#include "cli/camera.h"
#include "cli/keys.h"
#include "cli/object.h"
#include "cli/words.h"

#include <grabar/ar.h>
#include <grabar/follow.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_CUES = 256 };

/* What --grab or --release says. */
typedef struct {
    bool detect, key;
    int64_t frames[MAX_CUES];
    int count;
} trigger;

typedef struct {
    gr_cli *cli;
    gr_camera_options camera;
    gr_object_options object;
    gr_dictionary dictionary;
    const char *joints_path, *model_name;
    float marker_size;
    int id;
    bool has_size, truth;
    trigger grab, release;
    int keys;

    gr_joints *joints;
    gr_marker_finder **finders;
    int finder_count;
    gr_follower *follower;
    gr_hand_model *model;
    gr_pool *pool;
    gr_predictor *predictor;
    gr_hold *hold;

    int64_t last_frame;
    bool followed, sighted, posed, grabbed, shown;
} tracking;

static int begin_holding(tracking *run, gr_job *job, gr_error *err)
{
    job->threads = 1;
    if (run->model &&
        (!(run->pool = gr_pool_new(run->cli->threads, err)) ||
         !(run->predictor = gr_predictor_new(run->model, GR_PREDICT_DEFAULTS, run->pool, err))))
        return -1;
    gr_hold_options options = {gr_pose_upright(run->object.at, run->object.turn), run->grab.detect,
                               run->release.detect};
    return (run->hold = gr_hold_new(run->object.gadget, run->predictor, options, err)) ? 0 : -1;
}

static int begin(gr_job *job, int64_t count, gr_error *err)
{
    (void)count;
    tracking *run = job->context;
    if ((run->object.gadget && begin_holding(run, job, err) < 0) ||
        !(run->follower = gr_follower_new(run->marker_size, err)) ||
        !(run->finders = gr_alloc((size_t)job->threads, sizeof(gr_marker_finder *), err)))
        return -1;
    for (; !run->joints && run->finder_count < job->threads; run->finder_count++)
        if (!(run->finders[run->finder_count] = gr_marker_finder_new(run->dictionary, err)))
            return -1;
    return 0;
}

static int look(const gr_item *item, gr_error *err)
{
    const tracking *run = item->context;
    gr_sight *sight = item->result;
    gr_sample *sample = item->sample;
    const gr_image *image = gr_sample_rgb(sample, "image", err);
    if (!image || !gr_sample_json(sample, err))
        return -1;
    int known =
        gr_choose_camera(&sight->camera, &run->camera, sample, image->width, image->height, err);
    if (known < 0 || (!known && !run->joints && (run->hold || run->has_size)))
        return -1;
    sight->has_camera = known || run->joints;
    if (!run->joints)
        return gr_sight_markers(sight, run->finders[item->thread], run->id, sample, err);
    if (!known)
        sight->camera = gr_camera_make(image->width, image->height, GR_USUAL_FIELD_OF_VIEW);
    return gr_sight_palm(sight, run->joints, !known, sample, err);
}

static int follow_into(const gr_item *item, const char *field, gr_followed *out, gr_error *err)
{
    tracking *run = item->context;
    const gr_sight *sight = item->result;
    bool held = run->hold && gr_hold_state(run->hold)->held;
    if (gr_follow(run->follower, item->sample, sight, field, held, out, err) < 0)
        return -1;
    run->followed = true;
    run->sighted |= sight->has_palm || sight->marker_count;
    run->posed |= sight->has_camera;
    return 0;
}

static int follow(const gr_item *item, gr_error *err)
{
    return follow_into(item, "pose", &(gr_followed){0}, err);
}

/* A frame that was dropped or not selected gives its cue to the next. */
static int64_t latest_cue(const trigger *t, int64_t after, int64_t frame)
{
    int64_t latest = -1;
    for (int i = 0; i < t->count; i++)
        if (t->frames[i] > after && t->frames[i] <= frame)
            latest = GR_MAX(latest, t->frames[i]);
    return latest;
}

static gr_cue cue_for(const tracking *run, int64_t frame)
{
    bool held = gr_hold_state(run->hold)->held;
    if (run->keys >= 0 && gr_enter_pressed(run->keys) && (held ? run->release : run->grab).key)
        return held ? GR_CUE_RELEASE : GR_CUE_GRAB;
    int64_t grab = latest_cue(&run->grab, run->last_frame, frame);
    int64_t release = latest_cue(&run->release, run->last_frame, frame);
    return grab > release ? GR_CUE_GRAB : release >= 0 ? GR_CUE_RELEASE : GR_CUE_NONE;
}

static int hold(const gr_item *item, gr_error *err)
{
    tracking *run = item->context;
    gr_followed hand;
    if (look(item, err) < 0 || follow_into(item, "tracked_pose", &hand, err) < 0)
        return -1;
    if (hand.starts_clip) {
        gr_hold_reset(run->hold);
        run->last_frame = -1;
    }
    gr_hold_input input = {hand.camera, hand.time, hand.state == GR_TRACK_LOST ? NULL : &hand.pose,
                           cue_for(run, hand.frame), run->joints ? 0 : run->marker_size};
    if (gr_hold_frame(run->hold, item->sample, &input, err) < 0)
        return -1;
    run->last_frame = hand.frame;
    run->grabbed |= gr_hold_state(run->hold)->held;
    run->shown |= gr_hold_shows(run->hold);
    return 0;
}

static int end(gr_job *job, gr_error *err)
{
    const tracking *run = job->context;
    if (!run->followed)
        return 0;
    if (run->hold && !run->shown)
        return gr_fail(err, "no frame sees '%s': check --at and --mesh-size, which are in metres",
                       run->object.gadget->name);
    if (!run->sighted && run->joints)
        return gr_fail(err, "'%s' has landmarks for none of the samples; they pair by name",
                       run->joints_path);
    if (!run->sighted)
        gr_note(run->cli, "no marker of %dx%d_%d was found; see --dictionary and --id",
                run->dictionary.side, run->dictionary.side, run->dictionary.count);
    else if (!run->posed)
        gr_note(run->cli, "the markers have no pose without --camera or --fov");
    if (run->hold && !run->grabbed)
        gr_note(run->cli, "the object was never grabbed; see --grab and --at");
    return 0;
}

static int track(tracking *run, const gr_io *io, gr_error *err)
{
    bool holds = run->object.gadget;
    if ((run->joints_path && !(run->joints = gr_joints_open(run->joints_path, err))) ||
        (holds && !run->truth && !(run->model = gr_hand_model_load(run->model_name, err))) ||
        (run->model && gr_check_occlusion_net(run->model, run->model_name, err) < 0) ||
        ((run->grab.key || run->release.key) && (run->keys = gr_keys_open(err)) < 0))
        return -1;
    gr_job job = {.context = run,
                  .begin = begin,
                  .apply = holds ? hold : look,
                  .collect = holds ? NULL : follow,
                  .end = end,
                  .result_size = sizeof(gr_sight),
                  .remembers = true,
                  .needs = GR_NEEDS(IMAGE)};
    return gr_run_filter(run->cli, io, &job, err);
}

static void clean_up(tracking *run)
{
    gr_hold_free(run->hold);
    gr_predictor_free(run->predictor);
    gr_pool_free(run->pool);
    gr_hand_model_free(run->model);
    gr_follower_free(run->follower);
    for (int i = 0; i < run->finder_count; i++)
        gr_marker_finder_free(run->finders[i]);
    free(run->finders);
    gr_joints_free(run->joints);
    gr_gadget_free(run->object.gadget);
    if (run->keys >= 0)
        close(run->keys);
}

static bool parse_trigger(gr_cli *cli, trigger *out, const char *option, const char *text)
{
    *out = (trigger){.detect = !strcmp(text, "auto"), .key = !strcmp(text, "key")};
    if (out->detect || out->key || !strcmp(text, "never"))
        return true;
    double frames[MAX_CUES];
    int count = gr_parse_numbers(frames, MAX_CUES, text, 0, 1e15);
    for (; out->count < count && frames[out->count] == floor(frames[out->count]); out->count++)
        out->frames[out->count] = (int64_t)frames[out->count];
    if (out->count == count)
        return true;
    return !gr_misuse(cli, "--%s takes auto, key, never, or frames such as 30,200, not '%s'",
                      option, text);
}

/* A grab that is detected or keyed ends in the same way, and one at a given frame lasts. */
static bool prepare_holding(tracking *run, const char *name, const char *grab, const char *release)
{
    if (!parse_trigger(run->cli, &run->grab, "grab", grab))
        return false;
    release = release ? release : run->grab.count ? "never" : grab;
    return parse_trigger(run->cli, &run->release, "release", release) &&
           gr_open_object(run->cli, &run->object, name);
}

static int print_marker(const tracking *run, const gr_io *io, int id)
{
    gr_error err;
    const char *path = io->output.path;
    if (run->cli->operand_count || !path ||
        !(gr_has_extension(path, "pdf") || gr_has_extension(path, "svg") ||
          gr_has_extension(path, "png")))
        return gr_misuse(run->cli, "--print takes no input, and -o with a .pdf, .svg or .png");
    return gr_finish(run->cli, gr_marker_print(path, run->dictionary, id, run->marker_size, &err),
                     &err);
}

int main(int argc, char **argv)
{
    gr_cli cli = {
        .name = "track",
        .usage = "[OPTION...] [INPUT...]",
        .summary =
            "Find ArUco markers, and follow the pose of one, or of a hand. With --hold, let\n"
            "the hand grab an object, move it and work its controls.",
        .examples =
            "grabar-track --print 0 --marker-size 0.05 -o marker.pdf\n"
            "grabar-track photos/ --dictionary 4x4_50 --keep json -o markers/\n"
            "grabar-track clip.mp4 --camera cam.yml --hold phone | grabar-compose -o ar.mp4\n"};
    tracking run = {.cli = &cli,
                    .object.at = {0, 0, GR_WAITING_DISTANCE},
                    .model_name = "hand",
                    .marker_size = 0.05f,
                    .id = -1,
                    .keys = -1};
    const char *dictionary = "6x6_250", *name = NULL, *grab = "auto", *release = NULL;
    int print = -1;
    bool for_hold = false, has_dictionary = false;
    gr_io io = {0};
    const gr_option options[] = {
        GR_TEXT(0, "dictionary", &dictionary, "4x4 to 7x7, of 50, 100, 250 or 1000",
                .value = "NAME", .given = &has_dictionary),
        GR_FLOAT(0, "marker-size", &run.marker_size, "the side of the black square", .min = 1e-3,
                 .max = 2, .value = "METRES", .given = &run.has_size),
        GR_INT(0, "id", &run.id, "the marker to follow (default: the largest)", .max = 999),
        GR_INT(0, "print", &print, "write this marker to -o, to print", .max = 999, .value = "ID"),
        GR_PATH(0, "joints", &run.joints_path, "follow these hand landmarks instead of a marker"),
        GR_CAMERA_OPTIONS(&run.camera),
        GR_HEADING("Holding"),
        GR_TEXT(0, "hold", &name, "a built-in object, a mesh or a description", .value = "OBJECT"),
        GR_TEXT(0, "grab", &grab, "auto, key (Enter), never, or frames", .value = "WHEN",
                .given = &for_hold),
        GR_TEXT(0, "release", &release, "the same (default: as --grab, or never after frames)",
                .value = "WHEN", .given = &for_hold),
        GR_OBJECT_OPTIONS(&run.object, "where it waits, in metres (default: 0,0,0.4)"),
        GR_TEXT('m', "model", &run.model_name, "a built-in model or a file", .value = "MODEL",
                .given = &for_hold),
        GR_FLAG(0, "truth", &run.truth, "take each sample's hand and mask as the prediction",
                .given = &for_hold),
        GR_INPUT_OPTIONS(&io),
        GR_OUTPUT_OPTIONS(&io),
        GR_END,
    };
    if (!gr_parse(&cli, argc, argv, options))
        return cli.status;
    gr_error err;
    if (gr_dictionary_parse(&run.dictionary, dictionary, &err) < 0)
        return gr_misuse(&cli, "%s", err.message);
    if (GR_MAX(run.id, print) >= run.dictionary.count)
        return gr_misuse(&cli, "the ids of %s end at %d", dictionary, run.dictionary.count - 1);
    if (!name && (for_hold || run.object.at_text || run.object.turn_text || run.object.size > 0))
        return gr_misuse(&cli, "the options for holding need --hold OBJECT");
    if (print >= 0 && (name || run.joints_path || run.id >= 0))
        return gr_misuse(&cli, "--print follows nothing, so it takes no --hold, --joints or --id");
    if (print >= 0)
        return print_marker(&run, &io, print);
    if (run.joints_path && (run.has_size || run.id >= 0 || has_dictionary))
        return gr_misuse(&cli, "--joints follows no marker, so it takes no --marker-size, --id or "
                               "--dictionary");
    if (run.truth && strcmp(run.model_name, "hand") != 0)
        return gr_misuse(&cli, "--truth takes the place of a model, so leave out -m");
    io.input.clip |= name != NULL;
    if (gr_open_camera(&cli, &run.camera) && (!name || prepare_holding(&run, name, grab, release)))
        gr_finish(&cli, track(&run, &io, &err), &err);
    clean_up(&run);
    return cli.status;
}
