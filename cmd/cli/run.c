/* From a command's options to its reader, writer and dataset. */
#include "conveyor.h"

#include <grabar/clip.h>
#include <grabar/footage.h>

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int misused(gr_cli *cli)
{
    cli->status = GR_EXIT_MISUSE;
    return -1;
}

bool gr_has_layers(const gr_input *input)
{
    for (int id = 0; id < GR_LAYER_COUNT; id++)
        if (input->layers[id])
            return true;
    return false;
}

/* 1, 0 or -1. */
static int layers_join_stdin(const gr_cli *cli, const gr_input *input, unsigned needs,
                             gr_error *err)
{
    if (input->name_count || input->live || !gr_has_layers(input))
        return 0;
    unsigned given = 0;
    for (int id = 0; id < GR_LAYER_COUNT; id++)
        given |= input->layers[id] ? 1U << id : 0;
    if (needs ? !(needs & ~given) : given & GR_NEEDS(IMAGE))
        return gr_spare_stdin();
    bool predicted = given & (GR_NEEDS(PRED) | GR_NEEDS(PRED_HAND) | GR_NEEDS(PRED_CLASSES));
    bool truth = given & (GR_NEEDS(MASK) | GR_NEEDS(HAND) | GR_NEEDS(CLASSES));
    return !needs && predicted && truth ? gr_welcome_stdin(cli) : gr_await_stdin(cli, err);
}

/* Asked after the work, by when an earlier command of the pipe has usually spoken. */
static int check_stdin_unused(gr_cli *cli, const gr_input *input, gr_error *err)
{
    if (input->name_count || input->join_stdin || input->live || !gr_has_layers(input) ||
        !gr_tar_is_waiting())
        return 0;
    gr_error_set(err, "samples came on standard input, but the layer options make samples of "
                      "their own; name - as the input to join the two");
    return misused(cli);
}

int gr_check_input(gr_cli *cli, gr_input *input, unsigned needs, gr_error *err)
{
    input->threads = cli->threads;
    bool reads_stdin = !input->name_count && (input->live || !gr_has_layers(input));
    for (int i = 0; i < input->name_count; i++)
        reads_stdin |= !strcmp(input->names[i], "-");
    if (reads_stdin && isatty(STDIN_FILENO)) {
        gr_error_set(err, "no input: name some, or pipe samples in; see --help");
        return misused(cli);
    }
    if (gr_input_check(input, err) < 0)
        return misused(cli);
    if ((input->fps > 0 || input->frame_from) && gr_input_video(input))
        gr_note(cli, "--fps and --frame-from are for loose frames, and a video keeps its own; to "
                     "take every fifth frame, give --frames ::5");
    int joins = layers_join_stdin(cli, input, needs, err);
    input->join_stdin = joins > 0;
    return GR_MIN(joins, 0);
}

static gr_input operands_as_input(const gr_cli *cli, const gr_io *io)
{
    gr_input input = io->input;
    input.names = cli->operands;
    input.name_count = cli->operand_count;
    return input;
}

int gr_check_output(gr_cli *cli, const gr_output *output, gr_error *err)
{
    if (gr_output_check(output, err) < 0)
        return misused(cli);
    if ((output->path && strcmp(output->path, "-") != 0) || !isatty(STDOUT_FILENO))
        return gr_output_prepare(output, err);
    gr_error_set(err, "samples are not written to a terminal: use -o, or pipe them on");
    return misused(cli);
}

gr_writer *gr_open_output(const gr_output *output, const gr_reader *source, int64_t count,
                          gr_error *err)
{
    gr_writer *writer = gr_writer_open(output, source, count, err);
    if (writer)
        gr_remove_on_interrupt(gr_writer_scratch(writer));
    return writer;
}

void gr_keep_freed_memory(void)
{
    enum { LARGEST_HEAP_BLOCK = 32 << 20, KEPT_HEAP = 256 << 20 };
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP);
}

static int run_belt(gr_drive *drive, gr_conveyor *belt, const gr_output *output, gr_job *job,
                    gr_error *err)
{
    gr_keep_freed_memory();
    int64_t announced = job->yields ? -1 : belt->count;
    if (output && !(belt->writer = gr_open_output(output, belt->reader, announced, err)))
        return -1;
    int threads = belt->cli->threads;
    /* Every live frame that waits in a thread's hands is so much lag. */
    job->threads = belt->count == -1 ? threads : (int)GR_CLAMP(belt->count, 1, threads);
    return job->begin && job->begin(job, belt->count, err) < 0 ? -1 : drive(belt, err);
}

static int64_t count_keys(gr_selection *selection, const gr_job *job)
{
    if (job->is_clip)
        selection->shards = 1;
    return job->is_clip && selection->shard ? 0 : gr_selection_count(selection, job->count);
}

static int judge(const gr_cli *cli, gr_job *job, gr_error *err)
{
    char shard[GR_SHARD_TEXT];
    int rc = job->end(job, err);
    if (rc == 0 || !gr_shard_text(shard, job->shard))
        return rc;
    gr_note(cli, "in shard %s, %s", shard, err->message);
    return 0;
}

static int run(gr_drive *drive, gr_cli *cli, const gr_io *io, gr_job *job, bool reads, bool writes,
               gr_error *err)
{
    gr_conveyor belt = {.cli = cli, .job = job, .keep_going = io->keep_going};
    gr_input input = operands_as_input(cli, io);
    gr_output output = io->output;
    output.picture = job->picture;
    output.shard = input.shard;
    if ((writes && gr_check_output(cli, &output, err) < 0) ||
        (reads && gr_check_input(cli, &input, job->needs, err) < 0))
        return -1;
    if (gr_selection_parse(&belt.selection, &input, err) < 0)
        return misused(cli);
    if (!reads && input.frames && belt.selection.first >= job->count) {
        gr_error_set(err, "--frames %s selects nothing of %jd", input.frames, (intmax_t)job->count);
        return misused(cli);
    }
    if (reads && !(belt.reader = gr_reader_open(&input, err)))
        return -1;
    job->shard = reads ? gr_reader_shard(belt.reader)
                       : (gr_shard){belt.selection.shard, belt.selection.shards};
    belt.count = reads ? gr_reader_count(belt.reader) : count_keys(&belt.selection, job);
    int rc = run_belt(drive, &belt, writes ? &output : NULL, job, err);
    if (reads)
        job->shard = gr_reader_shard(belt.reader);
    if (reads && check_stdin_unused(cli, &input, err) < 0)
        rc = -1;
    if (rc == 0 && job->end)
        rc = judge(cli, job, err);
    if (rc == 0 && writes)
        rc = gr_writer_finish(belt.writer, err);
    if (rc == 0 && writes && gr_writer_lost_sound(belt.writer))
        gr_note(cli,
                "'%s' has no sound, as '%s' was not found from here or beside it; a link to that "
                "video will do",
                output.path, gr_writer_lost_sound(belt.writer));
    gr_writer_free(belt.writer);
    gr_reader_free(belt.reader);
    return rc;
}

int gr_run_filter(gr_cli *cli, const gr_io *io, gr_job *job, gr_error *err)
{
    return run(gr_conveyor_run, cli, io, job, true, true, err);
}

int gr_run_filter_by(gr_drive *drive, gr_cli *cli, const gr_io *io, gr_job *job, gr_error *err)
{
    return run(drive, cli, io, job, true, true, err);
}

int gr_run_sink(gr_cli *cli, const gr_io *io, gr_job *job, gr_error *err)
{
    return run(gr_conveyor_run, cli, io, job, true, false, err);
}

int gr_run_source(gr_cli *cli, const gr_io *io, gr_job *job, gr_error *err)
{
    return run(gr_conveyor_run, cli, io, job, false, true, err);
}

int gr_write_samples(gr_cli *cli, const gr_io *io, gr_writer *writer, const gr_dataset *dataset,
                     const size_t *order, size_t count, gr_error *err)
{
    const gr_conveyor belt = {.cli = cli,
                              .job = &(gr_job){.threads = cli->threads},
                              .dataset = dataset,
                              .order = order,
                              .writer = writer,
                              .count = (int64_t)count,
                              .keep_going = io->keep_going};
    return gr_conveyor_run(&belt, err) < 0 ? -1 : gr_writer_finish(writer, err);
}

void gr_show_reading(void *context, int64_t done, int64_t total)
{
    gr_progress *progress = context;
    progress->total = total;
    gr_progress_update(progress, done, "reading");
}

static gr_dataset *open_dataset(gr_cli *cli, const gr_io *io, gr_input input, gr_error *err)
{
    input.skip = io->keep_going ? gr_report_skipped : NULL;
    input.skip_context = cli;
    if (gr_check_input(cli, &input, 0, err) < 0)
        return NULL;
    gr_progress progress = gr_progress_start(cli, "samples", 0, -1);
    gr_dataset *dataset = gr_dataset_open(&input, gr_show_reading, &progress, err);
    gr_progress_clear(&progress);
    if (check_stdin_unused(cli, &input, err) == 0)
        return dataset;
    gr_dataset_free(dataset);
    return NULL;
}

gr_dataset *gr_open_input(gr_cli *cli, const gr_io *io, gr_error *err)
{
    return open_dataset(cli, io, operands_as_input(cli, io), err);
}

gr_dataset *gr_open_named(gr_cli *cli, const gr_io *io, const char *name, gr_error *err)
{
    return open_dataset(cli, io,
                        (gr_input){.names = &name,
                                   .name_count = 1,
                                   .mask_values = io->input.mask_values,
                                   .pred_values = io->input.pred_values,
                                   .depth_scale = io->input.depth_scale},
                        err);
}
