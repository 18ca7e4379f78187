/* Samples, and the datasets and streams that hold them. grabar-sample(5) describes the formats.
 *
 * A sample is a key, a JSON object and named layers ("image", "mask", "pred-hand", or any other).
 * A layer is read and decoded only when an accessor asks for it. One thread at a time may use a
 * sample. Samples must be freed before the reader or dataset that gave them. */
#ifndef GRABAR_SAMPLE_H
#define GRABAR_SAMPLE_H

#include <grabar/file.h>
#include <grabar/image.h>

#include <cjson/cJSON.h>

enum {
    GR_MAX_KEY = 1024, /* bytes, counting the NUL */
    GR_MAX_LAYERS = 64,
    GR_MAX_LAYER_BYTES = 1 << 30,
    GR_MAX_JSON_BYTES = 16 << 20,
};

/* The values of "mask" and "pred". */
enum { GR_BACKGROUND, GR_OBJECT, GR_HAND };
/* The least alpha at which "object" covers a pixel. */
enum { GR_COVERED = 128 };

typedef struct gr_sample gr_sample;

gr_sample *gr_sample_new(const char *key, gr_error *err);
/* The same layers and JSON under another key. */
gr_sample *gr_sample_copy(gr_sample *sample, const char *key, gr_error *err);
void gr_sample_free(gr_sample *sample);
const char *gr_sample_key(const gr_sample *sample);
bool gr_sample_has(const gr_sample *sample, const char *layer);
/* The name of the sample's layer number `index`, or NULL past the last. JSON is not counted. */
const char *gr_sample_layer(const gr_sample *sample, int index);
void gr_sample_drop(gr_sample *sample, const char *layer);

/* Accessors. Each decodes and validates a layer, and checks its size against the layers decoded
 * before it. The sample owns the result, which lasts until that layer is set or dropped. A missing
 * layer is an error. Messages name the file or the key. */

/* RGB: "image", "composite". */
const gr_image *gr_sample_rgb(gr_sample *sample, const char *layer, gr_error *err);
/* RGBA. A picture with no alpha and two levels is a silhouette; alpha >= 128 is coverage. */
const gr_image *gr_sample_object(gr_sample *sample, gr_error *err);
/* One channel of 0 or 255: "hand", "pred-hand". */
const gr_image *gr_sample_binary(gr_sample *sample, const char *layer, gr_error *err);
/* One channel of GR_BACKGROUND, GR_OBJECT or GR_HAND: "mask", "pred". */
const gr_image *gr_sample_occlusion(gr_sample *sample, const char *layer, gr_error *err);
/* One channel, as stored: "classes", probabilities as 0..255. */
const gr_image *gr_sample_grey(gr_sample *sample, const char *layer, gr_error *err);
/* Metres, 0 where unknown: "depth", "object-depth". */
const gr_map *gr_sample_depth(gr_sample *sample, const char *layer, gr_error *err);

/* Fails if "mask" contradicts "hand" or "object", where present, by more than a rough edge. */
int gr_sample_check_truth(gr_sample *sample, gr_error *err);
/* Decodes the JSON and every layer that grabar knows, and checks the truth. */
int gr_sample_check(gr_sample *sample, gr_error *err);

/* The sample's JSON object, empty if it had none. It may be changed in place. */
cJSON *gr_sample_json(gr_sample *sample, gr_error *err);
/* One field of it, or NULL and NaN if it has no such field of that type, or is unreadable. */
const char *gr_sample_text(gr_sample *sample, const char *field);
double gr_sample_number(gr_sample *sample, const char *field);
/* Set or replace one. */
int gr_sample_set_text(gr_sample *sample, const char *field, const char *text, gr_error *err);
int gr_sample_set_number(gr_sample *sample, const char *field, double number, gr_error *err);
/* Takes `value`, which is NULL if making it ran out of memory. */
int gr_sample_set_json(gr_sample *sample, const char *field, cJSON *value, gr_error *err);
/* A field as text to group by: a string as it is, and anything else as JSON. A missing field is an
 * error. Release the result with free(). */
char *gr_sample_field(gr_sample *sample, const char *field, gr_error *err);

/* Setters add or replace a layer. They take the pixels, even on failure, and leave the argument
 * empty. The picture must be in the form that the layer's accessor returns. It is encoded only when
 * it is written; "mask" and "pred" get their palette then. */
int gr_sample_set(gr_sample *sample, const char *layer, gr_image *picture, gr_error *err);
int gr_sample_set_depth(gr_sample *sample, const char *layer, gr_map *metres, gr_error *err);

/* What to read. {0} is all of standard input. Strings are borrowed for the life of the reader. */

/* Layers that can come from a folder of their own, or from one file for every sample. */
typedef enum {
    GR_LAYER_IMAGE,
    GR_LAYER_OBJECT,
    GR_LAYER_HAND,
    GR_LAYER_MASK,
    GR_LAYER_PRED,
    GR_LAYER_PRED_HAND,
    GR_LAYER_CLASSES,
    GR_LAYER_PRED_CLASSES,
    GR_LAYER_DEPTH,
    GR_LAYER_OBJECT_DEPTH,
    GR_LAYER_COUNT
} gr_layer_id;

const char *gr_layer_name(gr_layer_id id);

typedef struct {
    /* Folders, archives, pictures, videos, "-" for standard input, or "LAYER=PATH,LAYER=PATH". */
    const char *const *names;
    int name_count;
    /* Added to the samples of `names`, paired by key. With no names they are added to standard
     * input if `join_stdin` is set, and else are the samples. */
    const char *layers[GR_LAYER_COUNT];
    bool join_stdin;
    const char *mask_values, *pred_values; /* such as "1=hand" or "255=hand,128=object" */
    double depth_scale;                    /* metres per unit of a depth PNG */
    const char *frames;                    /* "FIRST:LAST:STEP" */
    const char *shard;                     /* "I/N" */
    bool clip;                             /* loose frames are a clip, with the next three */
    double fps, time_offset;
    const char *frame_from; /* "name" or "order" */
    /* Standard input, or the one named pipe, brings a camera's video in any container. Each sample
     * is then the newest frame, and those before it are dropped. */
    bool live;
    /* For gr_dataset_open. */
    int threads;                                      /* to compress a spool with; 0 is 1 */
    void (*skip)(void *context, const gr_error *why); /* if set, gets what would be GR_BAD_SAMPLE */
    void *skip_context;
} gr_input;

/* Fails if a field is malformed; touches no file. */
int gr_input_check(const gr_input *input, gr_error *err);
/* Fails if that file is read as part of the input, or if samples in that folder would be. The
 * folder need not exist yet. */
int gr_check_apart(const gr_input *input, const char *path, bool is_folder, gr_error *err);
int gr_refuse_input(const char *path, gr_error *err);

/* The samples that `frames` and `shard` select, by their place in the input. */
typedef struct {
    int64_t first, last, step, shard, shards;
} gr_selection;

int gr_selection_parse(gr_selection *out, const gr_input *input, gr_error *err);
/* Of `total` samples that are not in clips, how many are selected, and the place of the nth. */
int64_t gr_selection_count(const gr_selection *selection, int64_t total);
int64_t gr_selection_place(const gr_selection *selection, int64_t nth);

/* Reading in order. One thread at a time. */
typedef struct gr_reader gr_reader;

gr_reader *gr_reader_open(const gr_input *input, gr_error *err);
void gr_reader_free(gr_reader *reader);
/* How many samples to expect, -1 if that is unknown, or GR_LIVE for what comes from a camera. It is
 * an estimate for a video, a shard, or joined streams. */
enum { GR_LIVE = -2 };
int64_t gr_reader_count(const gr_reader *reader);
/* Gives 1 and a sample that the caller frees, 0 at the end, or a negative number. After
 * GR_BAD_SAMPLE, reading can go on with the next one. An input with no samples is an error. */
enum { GR_BAD_SAMPLE = -2 };
int gr_reader_next(gr_reader *reader, gr_sample **out, gr_error *err);
/* From any thread: makes a gr_reader_next that waits on a pipe, and all later ones, fail. */
void gr_reader_interrupt(gr_reader *reader);

/* Writing. */

typedef struct {
    const char *path; /* a folder, a .tar, a picture or a video; NULL or "-" is standard output */
    const char *keep; /* "LAYER,LAYER"; NULL keeps all */
    const char *picture; /* the layer for a picture or a video; NULL refuses those outputs */
    bool video;          /* standard output gets `picture` as a video, for a player */
    bool force, resume;
    const char *shard; /* "I/N" if this run makes one part: `force` then spares the others */
} gr_output;

bool gr_is_picture_output(const char *path);
/* Fails if the fields are malformed or contradict each other; touches no file. */
int gr_output_check(const gr_output *output, gr_error *err);
/* Optional, before any reading: fails if the output could not be written, and completes a folder's
 * interrupted replacement, which would keep its samples from being read. */
int gr_output_prepare(const gr_output *output, gr_error *err);

typedef struct gr_writer gr_writer;

/* `count` is announced downstream, as gr_reader_count gives it. The files of `source`, which may be
 * NULL, are never overwritten, and a video takes its sound from there. */
gr_writer *gr_writer_open(const gr_output *output, const gr_reader *source, int64_t count,
                          gr_error *err);
/* With `resume`, whether the output held this sample already. Safe from any thread. */
bool gr_writer_has(const gr_writer *writer, const char *key);
/* Encodes a sample for this output, which is most of the work of writing it. Safe from any thread,
 * and optional. */
int gr_writer_prepare(const gr_writer *writer, gr_sample *sample, gr_error *err);
int gr_writer_put(gr_writer *writer, gr_sample *sample, gr_error *err);
/* Marks the end. Without it, a stream reads as cut, and an archive or a video does not appear. */
int gr_writer_finish(gr_writer *writer, gr_error *err);
/* The hidden file that gr_writer_free would remove, or NULL; for a signal handler to unlink. */
const char *gr_writer_scratch(const gr_writer *writer);
void gr_writer_free(gr_writer *writer);

/* Random access. Folders and plain tars are indexed in place. Pipes, videos and compressed archives
 * are read to their end into an unlinked, compressed file under $TMPDIR. */
typedef struct gr_dataset gr_dataset;

/* Called as samples are indexed or spooled; `total` is -1 if unknown. */
typedef void gr_dataset_progress(void *context, int64_t done, int64_t total);

/* `progress` may be NULL. For one name: &(gr_input){.names = &name, .name_count = 1}. */
gr_dataset *gr_dataset_open(const gr_input *input, gr_dataset_progress *progress, void *context,
                            gr_error *err);
void gr_dataset_free(gr_dataset *dataset);
/* The spent reader behind it, as the `source` of a writer. */
const gr_reader *gr_dataset_reader(const gr_dataset *dataset);
/* These four are safe from any thread. The caller frees a loaded sample. */
size_t gr_dataset_count(const gr_dataset *dataset);
const char *gr_dataset_key(const gr_dataset *dataset, size_t index);
bool gr_dataset_has(const gr_dataset *dataset, size_t index, const char *layer);
gr_sample *gr_dataset_load(const gr_dataset *dataset, size_t index, gr_error *err);

#endif
