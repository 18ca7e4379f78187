/* What the commands share: options, exit status, progress, tables, and the loop over samples.
 *
 *     gr_cli cli = {.name = "blur", .usage = "[OPTION...] [INPUT...]", .summary = "...",
 *                   .examples = "grabar-blur photos/ -o soft/\n"};
 *     gr_io io = {0};
 *     const gr_option options[] = {
 *         GR_FLOAT('s', "sigma", &sigma, "the radius in pixels", .min = 0, .max = 50),
 *         GR_INPUT_OPTIONS(&io),
 *         GR_OUTPUT_OPTIONS(&io),
 *         GR_END,
 *     };
 *     if (!gr_parse(&cli, argc, argv, options))
 *         return cli.status;
 *     gr_job job = {.apply = blur, .context = &sigma, .picture = "image"};
 *     gr_error err;
 *     return gr_finish(&cli, gr_run_filter(&cli, &io, &job, &err), &err);
 */
#ifndef GRABAR_CLI_H
#define GRABAR_CLI_H

#include <grabar/shard.h>

enum { GR_EXIT_FAILURE = 1, GR_EXIT_MISUSE = 2 };

typedef struct {
    /* Set by the command. */
    const char *name;     /* "infer", or "data ls" */
    const char *usage;    /* what follows the name */
    const char *summary;  /* a sentence or a few lines */
    const char *examples; /* lines, each ending in a newline */
    bool no_operands;
    /* Set by gr_parse. */
    int threads; /* -j */
    bool quiet;  /* -q */
    const char *const *operands;
    int operand_count;
    int status; /* the exit status so far */
} gr_cli;

/* Options. A variable's value before parsing is its default, and --help shows it. A default outside
 * the option's range stands for "not given", and is not shown. */

typedef struct {
    int count;
    const char *items[1024];
} gr_strings;

typedef struct {
    char letter; /* or 0 */
    const char *name;
    /* Exactly one of these, unless the row is a heading. */
    bool *flag;
    int *integer;
    uint64_t *seed;
    float *real;
    double *precise;
    const char **text;
    gr_strings *list;
    int *choice;
    const char *help;
    /* Optional. */
    const char *value;          /* its name in --help, such as "DIR" */
    double min, max;            /* inclusive; unchecked if both are 0 */
    const char *const *choices; /* ends with NULL */
    bool *given;                /* set when the option is on the command line */
} gr_option;

/* The arguments are the letter, the name, the variable, the help, and any optional fields. */
#define GR_OPTION(field, l, n, v, ...)                          \
    {                                                           \
        .letter = l, .name = n, .field = v, .help = __VA_ARGS__ \
    }
#define GR_FLAG(...) GR_OPTION(flag, __VA_ARGS__)
#define GR_INT(...) GR_OPTION(integer, __VA_ARGS__)
#define GR_FLOAT(...) GR_OPTION(real, __VA_ARGS__)
#define GR_DOUBLE(...) GR_OPTION(precise, __VA_ARGS__)
#define GR_TEXT(...) GR_OPTION(text, __VA_ARGS__) /* may have .choices */
#define GR_PATH(...) GR_OPTION(text, __VA_ARGS__, .value = "PATH")
#define GR_LIST(...) GR_OPTION(list, __VA_ARGS__)     /* repeatable */
#define GR_CHOICE(...) GR_OPTION(choice, __VA_ARGS__) /* an index into .choices */
#define GR_CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define GR_SEED(v) GR_OPTION(seed, 0, "seed", v, "the same seed gives the same result")
/* clang-format off */
#define GR_HEADING(title) {.help = title}
#define GR_END {0}
/* clang-format on */

/* Adds -j, -q, --help and --version. Returns false when the command should exit with cli->status.
 * Options and operands may be mixed; argv is reordered. */
bool gr_parse(gr_cli *cli, int argc, char **argv, const gr_option *options);

/* Reads "WxH", or "N" for a square. False unless both sides are from `least` to `most`. */
bool gr_parse_size(const char *text, int least, int most, int *width, int *height);

/* One of the things that a command such as grabar-data does, named by its first argument. */
typedef struct {
    const char *name;
    int (*run)(gr_cli *cli, int argc, char **argv); /* like main; `cli` is ready for gr_parse */
    const char *summary, *examples;
} gr_action;

/* `actions` ends with {0}. Returns the exit status. */
int gr_run_action(const char *command, const char *usage, const gr_action *actions, int argc,
                  char **argv);

/* Of `best`, which may be NULL, and `candidate`, the likelier meaning of a mistyped word. */
const char *gr_closer(const char *typed, const char *best, const char *candidate);
/* Copies text with its control characters written as \xNN. */
void gr_escape_controls(char *out, size_t size, const char *text);

/* One line on standard error, after the command's name. gr_misuse and gr_report set cli->status
 * and return it; gr_note is silent under -q. */
int gr_misuse(gr_cli *cli, const char *format, ...) GR_PRINTF(2, 3);
int gr_report(gr_cli *cli, const gr_error *err);
void gr_note(const gr_cli *cli, const char *format, ...) GR_PRINTF(2, 3);
/* Names a sample that --keep-going skips; `cli` is a gr_cli. */
void gr_report_skipped(void *cli, const gr_error *err);
/* Ends main: reports `err` if rc < 0, checks standard output, and returns the exit status. */
int gr_finish(gr_cli *cli, int rc, const gr_error *err);

/* Progress with rate and time left, on standard error when that is a terminal. */
typedef struct {
    const gr_cli *cli;
    const char *unit;
    int64_t total, first;
    double started, drawn;
    bool enabled, visible;
} gr_progress;

/* `unit` is plural; `total` is -1 if unknown; `done` is what an earlier run finished. */
gr_progress gr_progress_start(const gr_cli *cli, const char *unit, int64_t done, int64_t total);
/* Cheap enough to call for every item. `detail`, such as "loss 0.31", may be NULL. */
void gr_progress_update(gr_progress *progress, int64_t done, const char *detail);
/* Erases the line: call it at the end, and before printing. A later update draws it again. */
void gr_progress_clear(gr_progress *progress);
/* A callback for readers, whose context is a gr_progress. */
void gr_show_reading(void *context, int64_t done, int64_t total);

/* A table for standard output; {0} is empty. Cells are aligned by their width on a terminal, and
 * control characters are escaped. */
typedef struct {
    const char *align; /* 'l' or 'r' for each column, such as "lrr" */
    gr_bytes cells;
    bool failed;
} gr_table;

/* Adds the next cell, row by row. */
void gr_table_cell(gr_table *table, const char *format, ...) GR_PRINTF(2, 3);
/* Adds each of a list that ends with NULL. */
void gr_table_cells(gr_table *table, const char *const *cells);
/* Prints and releases the table. */
int gr_table_print(gr_table *table, gr_error *err);
/* Prints and deletes `json`, which is NULL if making it ran out of memory. */
int gr_print_json(cJSON *json, gr_error *err);

/* The options for input and output; grabar(1) documents them. Put them last in a table. */
typedef struct {
    gr_input input;
    gr_output output;
    bool keep_going;
} gr_io;

#define GR_LAYER_OPTION(io, name, id, what) GR_PATH(0, name, &(io)->input.layers[id], what)

/* Part of GR_INPUT_OPTIONS; alone, for a command that makes samples. */
#define GR_SELECT_OPTIONS(io)                                                        \
    GR_TEXT(0, "frames", &(io)->input.frames, "take these samples, counting from 0", \
            .value = "FIRST:LAST:STEP"),                                             \
        GR_TEXT(0, "shard", &(io)->input.shard, "take part I of N, counting from 0", \
                .value = "I/N"),                                                     \
        GR_FLAG(0, "keep-going", &(io)->keep_going, "skip and name bad samples, then exit 1")

#define GR_INPUT_OPTIONS(io)                                                                     \
    GR_HEADING("Layers (a folder, paired by file stem, or one file for every sample)"),          \
        GR_LAYER_OPTION(io, "image", GR_LAYER_IMAGE, "camera frames"),                           \
        GR_LAYER_OPTION(io, "object", GR_LAYER_OBJECT, "the whole virtual object, RGBA"),        \
        GR_LAYER_OPTION(io, "hand", GR_LAYER_HAND, "the whole hand"),                            \
        GR_LAYER_OPTION(io, "mask", GR_LAYER_MASK, "true occlusion"),                            \
        GR_LAYER_OPTION(io, "pred", GR_LAYER_PRED, "predicted occlusion"),                       \
        GR_LAYER_OPTION(io, "pred-hand", GR_LAYER_PRED_HAND, "the predicted hand"),              \
        GR_LAYER_OPTION(io, "classes", GR_LAYER_CLASSES, "scene class ids"),                     \
        GR_LAYER_OPTION(io, "pred-classes", GR_LAYER_PRED_CLASSES, "predicted class ids"),       \
        GR_LAYER_OPTION(io, "depth", GR_LAYER_DEPTH, "the scene's depth"),                       \
        GR_LAYER_OPTION(io, "object-depth", GR_LAYER_OBJECT_DEPTH, "the object's depth"),        \
        GR_HEADING("Input"),                                                                     \
        GR_TEXT(0, "mask-values", &(io)->input.mask_values,                                      \
                "what a mask's values mean, such as 1=hand", .value = "MAP"),                    \
        GR_TEXT(0, "pred-values", &(io)->input.pred_values, "the same for predictions",          \
                .value = "MAP"),                                                                 \
        GR_DOUBLE(0, "depth-scale", &(io)->input.depth_scale, "metres per unit of a depth PNG",  \
                  .min = 1e-9, .max = 1e3),                                                      \
        GR_FLAG(0, "clip", &(io)->input.clip, "loose frames are one clip"),                      \
        GR_DOUBLE(0, "fps", &(io)->input.fps, "their frame rate", .min = 1e-3, .max = 1e5),      \
        GR_DOUBLE(0, "time-offset", &(io)->input.time_offset, "the time of their frame 0",       \
                  .value = "SECONDS"),                                                           \
        GR_TEXT(0, "frame-from", &(io)->input.frame_from, "what numbers them",                   \
                .choices = GR_CHOICES("name", "order")),                                         \
        GR_FLAG(0, "live", &(io)->input.live, "a camera's video is piped in; drop late frames"), \
        GR_SELECT_OPTIONS(io)

#define GR_OUTPUT_OPTIONS(io)                                                                  \
    GR_HEADING("Output"),                                                                      \
        GR_PATH('o', "output", &(io)->output.path, "where to write, if not standard output"),  \
        GR_TEXT(0, "keep", &(io)->output.keep, "drop the other layers", .value = "LAYER,..."), \
        GR_FLAG(0, "force", &(io)->output.force, "replace the samples that the output holds"), \
        GR_FLAG(0, "resume", &(io)->output.resume, "add only the samples that it lacks")

/* The loop over samples. */

enum { GR_MAX_YIELD = 64 };

/* How `apply` writes other than the one sample that it was given. It starts as {0}. */
typedef struct {
    bool skip; /* the item's own sample is not written */
    int count;
    gr_sample *more[GR_MAX_YIELD]; /* the loop frees them, even after a failure */
} gr_yield;

typedef struct {
    void *context; /* the job's */
    gr_sample *sample;
    int64_t index;   /* in gr_run_source, the sample's own; else its place in the run */
    int thread;      /* below the job's `threads`; no two calls of `apply` at once share it */
    void *result;    /* the job's `result_size` zeroed bytes, from `apply` to `collect` */
    gr_yield *yield; /* for a job that `yields` */
} gr_item;

/* From `apply`: waits until every earlier sample's has returned. What follows it thus runs in order
 * and one at a time, while other threads read, decode and encode. */
void gr_wait_turn(const gr_item *item);

#define GR_NEEDS(layer) (1U << GR_LAYER_##layer)

typedef struct gr_job gr_job;
struct gr_job {
    void *context;
    /* All optional. `begin` runs once the input is open, with the count of samples (negative
     * if unknown). It finds `threads` set to -j, capped by the count: it can make the
     * state of each, or set it to 1 so that `apply` runs in order on the calling thread. */
    int (*begin)(gr_job *job, int64_t count, gr_error *err);
    /* Runs on several samples at once. A failure is a bad sample, which --keep-going skips. The
     * message gets the key unless it holds it already. */
    int (*apply)(const gr_item *item, gr_error *err);
    /* Runs after `apply`, in order and one at a time. A failure ends the run. */
    int (*collect)(const gr_item *item, gr_error *err);
    /* Runs after the last sample, and fails if the run found nothing to work on. The output is then
     * left unfinished. In a shard that is only a note, since the others may have found something.
     */
    int (*end)(gr_job *job, gr_error *err);
    /* Frees what a result holds, whether or not it was collected. It may be all zeros. */
    void (*release)(void *result);
    size_t result_size;
    int threads;
    gr_shard shard; /* which part this run is; set for `begin`, and final for `end` */
    bool remembers; /* a sample depends on those before it, so --resume must work on them all */
    bool remembers_clips; /* the same, for the samples that are in a clip */
    bool yields;          /* it may write more or fewer samples than it reads */
    const char *picture;  /* the layer that -o FILE.png or -o FILE.mp4 gets; NULL refuses those */
    /* Layer options are the whole input if they give all of these, and else join standard input.
     * With 0, they are whole if they give an image, or all the layers of a score. */
    unsigned needs;
    /* For gr_run_source: how many samples there are before --frames and --shard, and their keys. */
    int64_t count;
    void (*key)(void *context, int64_t index, char key[GR_MAX_KEY]);
    bool is_clip; /* they are one clip, which goes whole to the first shard */
};

/* The operands and `io` name the input. An input with no samples is an error. Misuse and skipped
 * samples raise cli->status, which gr_finish returns. */
int gr_run_filter(gr_cli *cli, const gr_io *io, gr_job *job, gr_error *err); /* read and write */
int gr_run_sink(gr_cli *cli, const gr_io *io, gr_job *job, gr_error *err);   /* read */
/* `apply` fills an empty sample, which is then written. */
int gr_run_source(gr_cli *cli, const gr_io *io, gr_job *job, gr_error *err);

/* The same input, or the one dataset `name`, for random access; both show progress. Of `io`, a
 * named dataset takes only the meaning of values. */
gr_dataset *gr_open_input(gr_cli *cli, const gr_io *io, gr_error *err);
gr_dataset *gr_open_named(gr_cli *cli, const gr_io *io, const char *name, gr_error *err);
/* For a command that writes outside gr_run_*. Check first: a failure there is misuse. The writer's
 * unfinished file is removed if the command is interrupted. */
int gr_check_output(gr_cli *cli, const gr_output *output, gr_error *err);
gr_writer *gr_open_output(const gr_output *output, const gr_reader *source, int64_t count,
                          gr_error *err);
/* The same for any unfinished file; NULL is ignored. */
void gr_remove_on_interrupt(const char *path);
/* Whether any layer option was given. */
bool gr_has_layers(const gr_input *input);
/* For options that may be the whole input: 1 if standard input brings samples, else 0; grabar(1)
 * has the rule. It may wait, and fails if a pipe that is this command's own brings none. After 0,
 * ask gr_tar_is_waiting before the work counts as done. */
int gr_await_stdin(const gr_cli *cli, gr_error *err);
/* The same for options that are enough, but that samples could add to: only a command is waited
 * for, and it need not bring any. */
int gr_welcome_stdin(const gr_cli *cli);
/* The same for options that give everything: a pipe is left alone. */
int gr_spare_stdin(void);
/* Whether a tar is on standard input right now. Takes nothing from it. */
bool gr_tar_is_waiting(void);
/* Whether `path` exists and is, or lies in, the file or folder `place`, which may be NULL. */
bool gr_is_within(const char *path, const char *place);
/* For a report or a picture: fails if it is, or would be read as, part of the command's input. */
int gr_check_not_input(const char *path, const gr_cli *cli, const gr_io *io, gr_error *err);
/* The same for the dataset `name`, which may be NULL. */
int gr_check_not_in(const char *path, const char *name, gr_error *err);
/* Writes these samples of a dataset on all the threads, and finishes the writer. */
int gr_write_samples(gr_cli *cli, const gr_io *io, gr_writer *writer, const gr_dataset *dataset,
                     const size_t *order, size_t count, gr_error *err);

#endif
