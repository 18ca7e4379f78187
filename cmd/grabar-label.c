#include <grabar/label.h>
#include <grabar/label_joints.h>

#include "cli/camera.h"
#include "cli/meshes.h"
#include "cli/serve.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What became of a sample: a gr_joint_outcome, or one of these. */
enum { LABELLED = GR_JOINTS_LABELLED, NOT_ANNOTATED = GR_JOINTS_OUTCOMES, KEPT, OUTCOMES };
enum { AS_HAND, AS_MASK, AS_CLASSES, AS_PRED, AS_DEFAULT };

typedef struct {
    gr_io io;
    int as;
    const char *model_name, *sensor;
    gr_joint_label_options joints;
    gr_mesh_options meshes;
    gr_camera_options camera;
    int per_photo;
    gr_annotation_options import;
    bool edit;
    const char *order;
    int port;

    gr_label_model *model;
    gr_joint_labeller *labeller;
    gr_annotations *annotations;
    int64_t counts[OUTCOMES], tuples;
    bool partial; /* it has seen only some of the samples */
} labelling;

static int conclude(const gr_item *item, int outcome)
{
    *(int *)item->result = outcome;
    return outcome < 0 ? -1 : 0;
}

static bool keeps_mask(const gr_item *item)
{
    const labelling *run = item->context;
    return gr_sample_has(item->sample, "mask") && !run->io.output.force;
}

static int add_tuple(const gr_item *item, int number, gr_error *err)
{
    const labelling *run = item->context;
    gr_yield *yield = item->yield;
    char key[GR_MAX_KEY + 16];
    snprintf(key, sizeof key, "%s+%d", gr_sample_key(item->sample), number);
    gr_sample *copy = gr_sample_copy(item->sample, key, err);
    int outcome = copy ? gr_label_from_joints(run->labeller, copy, err) : -1;
    if (outcome == LABELLED)
        yield->more[yield->count++] = copy;
    else
        gr_sample_free(copy);
    return outcome;
}

static int from_joints(const gr_item *item, gr_error *err)
{
    const labelling *run = item->context;
    gr_sample *sample = item->sample;
    if (keeps_mask(item))
        return conclude(item, KEPT);
    int wanted = gr_sample_has(sample, "object") ? 1 : run->per_photo, outcome = LABELLED;
    /* By `photo`, a copy finds its landmarks, and grabar-data split keeps the copies together. */
    if (wanted > 1 && gr_sample_set_text(sample, "photo", gr_sample_key(sample), err) < 0)
        return -1;
    /* Another object may suit the pose, but none will help without a fitted hand. */
    for (int n = 1; n <= wanted && (outcome == LABELLED || outcome == GR_JOINTS_HOLDS_NOTHING);
         n++) {
        outcome = n < wanted ? add_tuple(item, n + 1, err)
                             : gr_label_from_joints(run->labeller, sample, err);
        item->yield->skip = n < wanted || outcome != LABELLED;
    }
    return conclude(item, outcome >= 0 && item->yield->count ? LABELLED : outcome);
}

static int from_depth(const gr_item *item, gr_error *err)
{
    const labelling *run = item->context;
    gr_depth_label_options options = {.filtered = !strcmp(run->sensor, "filtered"),
                                      .prediction = run->as == AS_PRED};
    if (!options.prediction && keeps_mask(item))
        return conclude(item, KEPT);
    return gr_label_from_depth(item->sample, options, run->model, err);
}

static int from_annotations(const gr_item *item, gr_error *err)
{
    const labelling *run = item->context;
    int outcome = gr_label_from_annotations(item->sample, run->annotations, run->model, err);
    item->yield->skip = outcome == GR_NOT_ANNOTATED;
    return conclude(item, outcome == GR_NOT_ANNOTATED ? NOT_ANNOTATED
                          : outcome == GR_LABEL_KEPT  ? KEPT
                                                      : outcome);
}

static void annotated_key(void *context, int64_t index, char key[GR_MAX_KEY])
{
    const labelling *run = context;
    snprintf(key, GR_MAX_KEY, "%s", gr_annotations_key(run->annotations, (size_t)index));
}

static int from_annotated_photo(const gr_item *item, gr_error *err)
{
    const labelling *run = item->context;
    if (gr_annotations_add_photo(run->annotations, (size_t)item->index, item->sample, err) < 0)
        return -1;
    return from_annotations(item, err);
}

static int count(const gr_item *item, gr_error *err)
{
    (void)err;
    labelling *run = item->context;
    int outcome = *(int *)item->result;
    run->counts[outcome]++;
    run->tuples += outcome == LABELLED ? item->yield->count + !item->yield->skip : 0;
    return 0;
}

/* A run that could label nothing does not finish its output, so --force removes nothing. */
static int check_counts(gr_job *job, gr_error *err)
{
    labelling *run = job->context;
    const int64_t *counts = run->counts;
    run->partial = run->io.output.resume || gr_is_shard(job->shard);
    if (counts[LABELLED] || run->io.output.resume)
        return 0;
    if (counts[KEPT])
        return gr_fail(err,
                       "nothing was labelled: the samples have labels, which --force replaces");
    if (counts[GR_JOINTS_POOR_FIT] || counts[GR_JOINTS_HOLDS_NOTHING])
        return gr_fail(err, "nothing was labelled: %jd %s (see --open-hands), and %jd %s",
                       (intmax_t)counts[GR_JOINTS_HOLDS_NOTHING],
                       gr_joint_outcome_name(GR_JOINTS_HOLDS_NOTHING),
                       (intmax_t)counts[GR_JOINTS_POOR_FIT],
                       gr_joint_outcome_name(GR_JOINTS_POOR_FIT));
    if (!counts[NOT_ANNOTATED] && !counts[GR_JOINTS_NO_HAND])
        return 0;
    return gr_fail(
        err, "nothing was labelled: '%s' has nothing for a sample of the input; they pair by name",
        run->import.path ? run->import.path : run->joints.joints);
}

static void report(const gr_cli *cli, const labelling *run)
{
    const int64_t *counts = run->counts;
    if (run->tuples > counts[LABELLED])
        gr_note(cli, "labelled %jd, as %jd tuples", (intmax_t)counts[LABELLED],
                (intmax_t)run->tuples);
    else if (run->as != AS_PRED)
        gr_note(cli, "labelled %jd", (intmax_t)counts[LABELLED]);
    for (int outcome = LABELLED + 1; outcome < KEPT; outcome++)
        if (counts[outcome])
            gr_note(cli, "skipped %jd %s", (intmax_t)counts[outcome],
                    outcome == NOT_ANNOTATED ? "with no annotation"
                                             : gr_joint_outcome_name((gr_joint_outcome)outcome));
    if (counts[KEPT])
        gr_note(cli, "kept the labels of %jd, which --force replaces", (intmax_t)counts[KEPT]);
    if (!run->annotations)
        return;
    char left_out[300];
    gr_annotations_left_out(run->annotations, left_out, sizeof left_out);
    if (*left_out)
        gr_note(cli, "left out the shapes labelled %s", left_out);
    size_t unused = gr_annotations_unused(run->annotations);
    if (unused && !run->partial)
        gr_note(cli, "%zu of the %zu annotated pictures were not in the input", unused,
                gr_annotations_count(run->annotations));
}

static bool has_input(const gr_cli *cli, const gr_input *input)
{
    struct stat status;
    return cli->operand_count || gr_has_layers(input) ||
           (fstat(STDIN_FILENO, &status) == 0 && !S_ISCHR(status.st_mode));
}

static int import(gr_cli *cli, labelling *run, gr_job *job, gr_error *err)
{
    if (!(run->annotations = gr_annotations_open(&run->import, err)))
        return -1;
    job->apply = from_annotations;
    if (has_input(cli, &run->io.input) || !gr_annotations_have_photos(run->annotations))
        return gr_run_filter(cli, &run->io, job, err);
    job->apply = from_annotated_photo;
    job->key = annotated_key;
    job->count = (int64_t)gr_annotations_count(run->annotations);
    return gr_run_source(cli, &run->io, job, err);
}

static int label(gr_cli *cli, labelling *run, gr_error *err)
{
    gr_job job = {.context = run,
                  .collect = count,
                  .end = check_counts,
                  .result_size = sizeof(int),
                  .yields = !run->sensor,
                  .needs = GR_NEEDS(IMAGE)};
    if (run->import.path)
        return import(cli, run, &job, err);
    if (run->sensor) {
        job.apply = from_depth;
        job.needs = GR_NEEDS(OBJECT) | GR_NEEDS(DEPTH) | GR_NEEDS(OBJECT_DEPTH);
        return gr_run_filter(cli, &run->io, &job, err);
    }
    if (gr_load_meshes(&run->meshes, err) < 0)
        return -1;
    run->joints.meshes = run->meshes.items;
    run->joints.mesh_count = run->meshes.count;
    if (run->camera.text || run->camera.degrees != 0)
        run->joints.camera = &run->camera.calibration;
    run->joints.model = run->model;
    job.apply = from_joints;
    run->labeller = gr_joint_labeller_new(&run->joints, err);
    return run->labeller ? gr_run_filter(cli, &run->io, &job, err) : -1;
}

typedef struct {
    gr_cli *cli;
    gr_progress progress;
} ranking;

static void show_ranking(void *context, int64_t done, int64_t total)
{
    (void)total;
    gr_progress_update(&((ranking *)context)->progress, done, "finding the least certain");
}

static void skip_ranked(void *context, const gr_error *why)
{
    gr_report_skipped(((ranking *)context)->cli, why);
}

static void report_edits(const gr_cli *cli, gr_editor *editor, bool finished)
{
    size_t counts[GR_EDIT_LOCKED + 1] = {0}, total = gr_editor_count(editor);
    for (size_t i = 0; i < total; i++)
        counts[gr_editor_summary(editor, i).status]++;
    if (finished)
        gr_note(cli, "%zu of %zu samples are done", counts[GR_EDIT_SAVED] + counts[GR_EDIT_LOCKED],
                total);
    else if (counts[GR_EDIT_LOCKED])
        gr_note(cli, "%zu of %zu samples have a label, which only --force lets you change",
                counts[GR_EDIT_LOCKED], total);
}

static int edit(gr_cli *cli, const labelling *run, gr_error *err)
{
    gr_dataset *dataset =
        gr_editor_recover(cli->operands[0], err) < 0 ? NULL : gr_open_input(cli, &run->io, err);
    if (!dataset)
        return -1;
    ranking state = {cli, gr_progress_start(cli, "samples", 0, (int64_t)gr_dataset_count(dataset))};
    gr_editor *editor =
        gr_editor_open(&(gr_edit_options){.folder = cli->operands[0],
                                          .dataset = dataset,
                                          .model = run->model,
                                          .force = run->io.output.force,
                                          .by_name = run->order && !strcmp(run->order, "name"),
                                          .threads = cli->threads,
                                          .progress = show_ranking,
                                          .skip = run->io.keep_going ? skip_ranked : NULL,
                                          .context = &state},
                       err);
    gr_progress_clear(&state.progress);
    int rc = -1;
    if (editor) {
        gr_site site = gr_editor_site(editor);
        report_edits(cli, editor, false);
        if ((rc = gr_serve(cli, &site, run->port, err)) == 0)
            report_edits(cli, editor, true);
    }
    gr_editor_free(editor);
    gr_dataset_free(dataset);
    return rc;
}

static bool is_one_folder(const gr_cli *cli, const gr_io *io)
{
    struct stat status;
    return cli->operand_count == 1 && !gr_has_layers(&io->input) && !io->input.clip &&
           !io->input.live && !io->input.fps && !io->output.path && !io->output.keep &&
           !io->output.resume &&
           (stat(cli->operands[0], &status) == 0
                ? S_ISDIR(status.st_mode)
                : !strchr(cli->operands[0], '=') && strcmp(cli->operands[0], "-") != 0);
}

/* What is wrong with the options, or NULL. */
static const char *misuse(const gr_cli *cli, const labelling *run)
{
    const gr_joint_label_options *joints = &run->joints;
    if (!!joints->joints + !!run->sensor + !!run->import.path + run->edit != 1)
        return "give one source of labels: --joints, --sensor, --annotations (also for painted "
               "masks) or --edit";
    if (run->edit && !is_one_folder(cli, &run->io))
        return "--edit changes one folder of samples in place; make one of any other input with "
               "grabar-data cat -o FOLDER";
    if (!run->edit && (run->order || run->port))
        return "--order and --port need --edit";
    if (!joints->joints &&
        (joints->objects || joints->open_hands || run->per_photo > 1 || run->meshes.paths.count ||
         run->camera.text || run->camera.degrees != 0))
        return "the options for objects and cameras need --joints";
    if (run->meshes.size > 0 && !run->meshes.paths.count)
        return "--mesh-size needs --mesh";
    if (run->import.labels && !run->import.path)
        return "--labels needs --annotations";
    if (run->import.class_names && run->as != AS_CLASSES)
        return "--class-names needs --as classes";
    if (run->as == AS_PRED && !run->sensor)
        return "--as pred needs --sensor";
    if ((run->as == AS_HAND || run->as == AS_CLASSES) && !run->import.path)
        return "--as hand and --as classes need --annotations";
    return NULL;
}

static bool check(gr_cli *cli, labelling *run)
{
    static const gr_annotation_target targets[AS_DEFAULT + 1] = {
        [AS_HAND] = GR_MAKE_HAND, [AS_MASK] = GR_MAKE_MASK, [AS_CLASSES] = GR_MAKE_CLASSES};
    run->import.target = targets[run->as];
    run->import.force = run->io.output.force;
    gr_error err;
    const char *wrong = misuse(cli, run);
    if (wrong)
        gr_misuse(cli, "%s", wrong);
    else if (gr_annotation_options_check(&run->import, &err) < 0)
        gr_misuse(cli, "%s", err.message);
    else if (run->joints.objects && gr_synth_check_objects(run->joints.objects, &err) < 0)
        gr_misuse(cli, "%s; grabar-synth --list-objects names them", err.message);
    return !cli->status && gr_open_camera(cli, &run->camera);
}

int main(int argc, char **argv)
{
    gr_cli cli = {
        .name = "label",
        .usage =
            "--joints PATH | --sensor KIND | --annotations PATH | --edit [OPTION...] [INPUT...]",
        .summary = "Turn real photos into labelled tuples: image, object, hand and mask.\n"
                   "A label that a sample has is replaced only with --force.",
        .examples =
            "grabar-label photos/ --joints joints/ --per-photo 4 -o real/\n"
            "grabar-label take/ --sensor filtered --depth-scale 0.001 --as pred | grabar-odsc\n"
            "grabar-label photos/ --annotations coco.json --labels 'left hand=hand' -o hands/\n"
            "grabar-label street/ --annotations street/ --as classes -o scenes/\n"
            "grabar-label --edit real/ --force\n"};
    labelling run = {.as = AS_DEFAULT, .model_name = "hand", .per_photo = 1, .joints.seed = 1};
    const gr_option options[] = {
        GR_CHOICE(0, "as", &run.as, "the layer to make (default: mask, or hand with no object)",
                  .choices = GR_CHOICES("hand", "mask", "classes", "pred")),
        GR_TEXT('m', "model", &run.model_name, "predicts what a sample lacks", .value = "MODEL"),
        GR_HEADING("From hand landmarks"),
        GR_PATH(0, "joints", &run.joints.joints, "21 landmarks a photo: a file, a folder, or own"),
        GR_INT(0, "per-photo", &run.per_photo, "how many objects to try in each grip", .min = 1,
               .max = GR_MAX_YIELD),
        GR_TEXT(0, "objects", &run.joints.objects, "the procedural objects to hold",
                .value = "NAME,..."),
        GR_MESH_OPTIONS(&run.meshes),
        GR_FLAG(0, "open-hands", &run.joints.open_hands, "rest the object on an open hand too"),
        GR_CAMERA_OPTIONS(&run.camera),
        GR_SEED(&run.joints.seed),
        GR_HEADING("From depth"),
        GR_TEXT(0, "sensor", &run.sensor, "compare depth with object-depth: the paper's DS or DSP",
                .choices = GR_CHOICES("raw", "filtered")),
        GR_HEADING("From annotations"),
        GR_PATH(0, "annotations", &run.import.path, "LabelMe, COCO, CVAT, or painted masks"),
        GR_TEXT(0, "labels", &run.import.labels, "what they mean, such as glove=hand or sky=3",
                .value = "NAME=MEANING,..."),
        GR_TEXT(0, "class-names", &run.import.class_names, "camvid, paper, or the names by id",
                .value = "LIST"),
        GR_HEADING("In the browser"),
        GR_FLAG(0, "edit", &run.edit, "paint the labels of a folder, from the model's prediction"),
        GR_TEXT(0, "order", &run.order, "which samples come first (default: doubt)",
                .choices = GR_CHOICES("doubt", "name")),
        GR_PORT_OPTION(&run.port),
        GR_INPUT_OPTIONS(&run.io),
        GR_OUTPUT_OPTIONS(&run.io),
        GR_END,
    };
    if (!gr_parse(&cli, argc, argv, options) || !check(&cli, &run))
        return cli.status;

    gr_error err;
    run.model = gr_label_model_new(run.model_name, &err);
    int rc = !run.model ? -1 : run.edit ? edit(&cli, &run, &err) : label(&cli, &run, &err);
    if (rc == 0 && !run.edit)
        report(&cli, &run);
    gr_annotations_free(run.annotations);
    gr_joint_labeller_free(run.labeller);
    gr_free_meshes(&run.meshes);
    gr_label_model_free(run.model);
    return gr_finish(&cli, rc, &err);
}
