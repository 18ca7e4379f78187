/* Reads the inputs one after another, joins layers to their samples, and selects. */
#include "clip.h"
#include "names.h"
#include "source.h"

#include <grabar/clip.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

/* Later keys are checked against these, but not remembered, so that memory stays bounded. */
enum { REMEMBERED_KEYS = 1 << 20 };
enum { MAX_SHARDS = 1 << 30 }; /* of a shard's shards */

typedef struct {
    const char *path; /* NULL for standard input */
    gr_path_kind kind;
    gr_source *source; /* NULL until its turn, if opening it is costly or may wait */
    gr_join *join;     /* of "LAYER=PATH,..." */
} part;

struct gr_reader {
    gr_input input;
    gr_selection selection;
    gr_label_values mask_values, pred_values;
    gr_join *join;
    part *parts;
    int part_count, current;
    /* A part is one input, but a stream may bring several, each with a number of the stream's. */
    int64_t inputs, stream_input, input_start;
    char clip[GR_MAX_KEY];   /* the name for the current input's loose frames */
    char source[GR_MAX_KEY]; /* the same, but unlike that of any earlier input */
    bool is_stored;          /* the input is one of several that were stored together */
    int64_t order;           /* within the current part */
    int64_t place;           /* within the input */
    int64_t units;           /* clips and single samples, for sharding */
    gr_keyset keys, clips, own_clips, files, sources;
    int wake_fd;
    bool rough;
    gr_windows windows;
    atomic_bool interrupted;
};

static bool file_id(char out[64], const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           snprintf(out, 64, "%jx:%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino) > 0;
}

const gr_input *gr_reader_input(const gr_reader *reader)
{
    return &reader->input;
}

bool gr_reader_reads(const gr_reader *reader, const char *path)
{
    char id[64];
    return reader && file_id(id, path) && gr_keyset_has(&reader->files, id);
}

static int remember_file(gr_reader *r, const char *path, gr_error *err)
{
    char id[64];
    return path && file_id(id, path) ? gr_keyset_add(&r->files, id, err) : 0;
}

static gr_join *open_join(gr_reader *r, const char *list, gr_error *err)
{
    gr_join *join = gr_join_open(list, r->input.layers, err);
    for (int id = 0; join && id < GR_LAYER_COUNT; id++) {
        if (remember_file(r, gr_join_path(join, (gr_layer_id)id), err) < 0) {
            gr_join_free(join);
            return NULL;
        }
    }
    return join;
}

/* Of a video that starts at the present place. */
static gr_video_needs video_needs(const gr_reader *r)
{
    int64_t ahead = r->selection.first - r->place, step = r->selection.step;
    return (gr_video_needs){r->rough, ahead >= 0 ? ahead : (ahead % step + step) % step, step};
}

static int open_part(gr_reader *r, part *p, gr_error *err)
{
    gr_index index = {0};
    if (r->input.live)
        p->source = gr_source_live(p->path, r->wake_fd, err);
    else if (p->kind == GR_PATH_STREAM)
        p->source = gr_source_stream(p->path, r->wake_fd, err);
    else if (p->kind == GR_PATH_VIDEO)
        p->source = gr_source_windows(p->path, video_needs(r), r->windows, err);
    else if (gr_index_open(&index, p->path, p->kind, GR_UNLESS_FRAMES, err) == 0)
        p->source = gr_source_index(&index, err);
    gr_index_free(&index);
    return p->source ? 0 : -1;
}

static int open_keys(part *p, const gr_join *join, gr_error *err)
{
    p->path = NULL;
    for (int id = 0; id < GR_LAYER_COUNT && !p->path; id++)
        p->path = gr_join_path(join, (gr_layer_id)id);
    return (p->source = gr_source_keys(join, err)) ? 0 : -1;
}

/* Pictures named one after another are one list, in natural order. Returns how many they were. */
static int open_list(gr_reader *r, part *p, const char *const *names, int count, gr_error *err)
{
    gr_index index = {0};
    int rc = 0, taken = 0;
    for (gr_path_kind kind; rc == 0 && taken < count; taken++) {
        if (gr_path_identify(&kind, names[taken], err) < 0 || kind != GR_PATH_PICTURE)
            break;
        if ((rc = remember_file(r, names[taken], err)) == 0)
            rc = gr_index_add(&index, names[taken], 0, 0, err);
    }
    if (rc == 0 && gr_index_group(&index, true, err) == 0)
        p->source = gr_source_index(&index, err);
    gr_index_free(&index);
    return p->source ? taken : -1;
}

/* Standard input that is a file reads like that file, so it may be compressed or in any order. */
static const char *stdin_as_file(void)
{
    struct stat status;
    bool whole_file = fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode) &&
                      status.st_size && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
    return whole_file && access("/dev/stdin", R_OK) == 0 ? "/dev/stdin" : NULL;
}

/* A video goes to a shard by its name, unless --frames needs to count its frames. */
static bool deals_unopened(const gr_reader *r, const part *p)
{
    return p->kind == GR_PATH_VIDEO && r->selection.shards > 1 && !r->input.frames;
}

/* Returns how many names it took. */
static int add_part(gr_reader *r, const char *const *names, int count, gr_error *err)
{
    part *p = &r->parts[r->part_count++];
    *p = (part){.path = strcmp(*names, "-") ? *names : stdin_as_file(), .kind = GR_PATH_STREAM};
    if (gr_is_layer_list(*names))
        return (p->join = open_join(r, *names, err)) && open_keys(p, p->join, err) == 0 ? 1 : -1;
    if (p->path && (gr_path_identify(&p->kind, p->path, err) < 0 || remember_file(r, p->path, err)))
        return -1;
    if (r->input.live && p->kind != GR_PATH_STREAM)
        return gr_fail(err, "'%s' is not a pipe, and --live would drop its frames; leave that out",
                       p->path);
    if (p->kind == GR_PATH_PICTURE)
        return p->path == *names ? open_list(r, p, names, count, err)
                                 : open_list(r, p, &p->path, 1, err);
    bool now = (p == r->parts && !deals_unopened(r, p)) || p->kind == GR_PATH_FOLDER ||
               p->kind == GR_PATH_TAR;
    return now && open_part(r, p, err) < 0 ? -1 : 1;
}

static int add_default_part(gr_reader *r, gr_error *err)
{
    bool has_layers = false;
    for (int id = 0; id < GR_LAYER_COUNT; id++)
        has_layers |= r->input.layers[id] != NULL;
    if (!has_layers || r->input.live || r->input.join_stdin)
        return add_part(r, &(const char *){"-"}, 1, err) < 0 ? -1 : 0;
    return open_keys(&r->parts[r->part_count++], r->join, err);
}

static int start(gr_reader *r, gr_error *err)
{
    const gr_input *input = &r->input;
    if ((r->wake_fd = eventfd(0, EFD_CLOEXEC)) < 0)
        return gr_fail(err, "cannot start reading: %s", strerror(errno));
    if (gr_input_check(input, err) < 0 || gr_selection_parse(&r->selection, input, err) < 0 ||
        gr_label_values_parse(&r->mask_values, input->mask_values ? input->mask_values : "", err) ||
        gr_label_values_parse(&r->pred_values, input->pred_values ? input->pred_values : "", err) ||
        !(r->parts = gr_alloc((size_t)input->name_count, sizeof *r->parts, err)) ||
        !(r->join = open_join(r, NULL, err)))
        return -1;
    for (int at = 0, taken; at < input->name_count; at += taken)
        if ((taken = add_part(r, input->names + at, input->name_count - at, err)) < 0)
            return -1;
    return input->name_count ? 0 : add_default_part(r, err);
}

gr_reader *gr_reader_open(const gr_input *input, gr_error *err)
{
    return gr_reader_start(input, false, (gr_windows){0}, err);
}

gr_reader *gr_reader_start(const gr_input *input, bool rough, gr_windows windows, gr_error *err)
{
    gr_reader *reader = gr_alloc(1, sizeof *reader, err);
    if (!reader)
        return NULL;
    reader->input = *input;
    reader->rough = rough;
    reader->windows = windows;
    if (start(reader, err) == 0)
        return reader;
    gr_reader_free(reader);
    return NULL;
}

void gr_reader_free(gr_reader *reader)
{
    if (!reader)
        return;
    for (part *p = reader->parts; p && p < reader->parts + reader->part_count; p++) {
        if (p->source)
            p->source->destroy(p->source);
        gr_join_free(p->join);
    }
    gr_join_free(reader->join);
    gr_keyset_free(&reader->keys);
    gr_keyset_free(&reader->clips);
    gr_keyset_free(&reader->own_clips);
    gr_keyset_free(&reader->files);
    gr_keyset_free(&reader->sources);
    if (reader->wake_fd >= 0)
        close(reader->wake_fd);
    free(reader->parts);
    free(reader);
}

int64_t gr_reader_count(const gr_reader *reader)
{
    int64_t total = 0;
    if (reader->parts->source && reader->parts->source->count == GR_LIVE)
        return GR_LIVE;
    for (const part *p = reader->parts; p < reader->parts + reader->part_count; p++)
        if (!p->source || p->source->count < 0 ||
            __builtin_add_overflow(total, p->source->count, &total))
            return -1;
    return gr_selection_count(&reader->selection, total);
}

gr_shard gr_reader_shard(const gr_reader *reader)
{
    const gr_source *source = reader->part_count == 1 ? reader->parts->source : NULL;
    gr_shard own = {reader->selection.shard, reader->selection.shards};
    if (!source || !gr_is_shard(source->shard) || source->shard.count > MAX_SHARDS / own.count)
        return own;
    return (gr_shard){source->shard.index + source->shard.count * own.index,
                      source->shard.count * own.count};
}

int64_t gr_reader_place(const gr_reader *reader)
{
    return reader->place - 1;
}

gr_input_place gr_reader_input_place(const gr_reader *reader)
{
    return (gr_input_place){reader->parts[reader->current].source->count, reader->order - 1};
}

void gr_reader_interrupt(gr_reader *reader)
{
    reader->interrupted = true;
    eventfd_write(reader->wake_fd, 1);
}

/* Deals clips and single samples to the shards in turn: 1 if this one is ours, 0 or -1. */
static int deal(gr_reader *r, const char *clip, gr_error *err)
{
    if (clip && gr_keyset_has(&r->clips, clip))
        return gr_keyset_has(&r->own_clips, clip);
    bool ours = r->units++ % r->selection.shards == r->selection.shard;
    if (clip && (gr_keyset_add(&r->clips, clip, err) < 0 ||
                 (ours && gr_keyset_add(&r->own_clips, clip, err) < 0)))
        return -1;
    return ours;
}

static int remember_key(gr_reader *r, const char *key, gr_error *err)
{
    return r->keys.count < REMEMBERED_KEYS ? gr_keyset_add(&r->keys, key, err) : 0;
}

/* Others' keys are remembered too, so that some shard finds a key that is repeated. */
static int in_shard(gr_reader *r, gr_sample *sample, gr_error *err)
{
    if (r->selection.shards == 1)
        return 1;
    char name[GR_MAX_KEY];
    const char *clip = gr_sample_clip(name, sample);
    bool renamed = !clip && r->input.clip;
    int ours = deal(r, renamed ? r->clip : clip, err);
    return ours || renamed ? ours : remember_key(r, sample->key, err);
}

static void apply_options(const gr_reader *r, const gr_sample *sample)
{
    for (int i = 0; i < sample->count; i++) {
        gr_layer *layer = sample->layers[i];
        const gr_label_values *values = !strcmp(layer->name, "mask")   ? &r->mask_values
                                        : !strcmp(layer->name, "pred") ? &r->pred_values
                                                                       : NULL;
        layer->reading.values = values && values->count ? values : NULL;
        if (gr_layer_view(layer->name) == GR_AS_DEPTH)
            layer->reading.depth_scale = r->input.depth_scale;
    }
}

static int complete(gr_reader *r, const part *p, gr_sample *sample, gr_error *err)
{
    bool skips = r->selection.first > 0 || r->selection.step > 1;
    int64_t order = r->order - 1 - r->input_start;
    const char *source = r->part_count > 1 ? r->source : NULL;
    if (gr_sample_set_input(sample, r->inputs - 1, p->kind == GR_PATH_VIDEO ? NULL : source, err) ||
        gr_keep_origin(sample, r->input.clip ? NULL : source, skips ? order : -1, err) < 0 ||
        (p->join && gr_join_apply(p->join, sample, err) < 0) ||
        gr_join_apply(r->join, sample, err) < 0 ||
        gr_place_loose_frame(sample, &r->input, r->clip, order, err) < 0)
        return GR_BAD_SAMPLE;
    if (gr_keyset_has(&r->keys, sample->key)) {
        gr_error_set(err, "%s%s%s: two samples have the key '%s'%s", p->path ? "'" : "",
                     p->path ? p->path : "standard input", p->path ? "'" : "", sample->key,
                     p->kind == GR_PATH_STREAM ? " (or its files lie apart: use tar --sort=name)"
                     : r->current && !r->input.clip && !gr_in_clip(sample)
                         ? "; if the inputs are clips, give --clip"
                         : "");
        return GR_BAD_SAMPLE;
    }
    apply_options(r, sample);
    sample->shard = gr_reader_shard(r);
    return remember_key(r, sample->key, err) < 0 ? -1 : 1;
}

static int enter_input(gr_reader *r, const part *p, const gr_sample *first, const char *stored,
                       gr_error *err)
{
    const char *name = stored ? stored : first->input_name;
    r->inputs++;
    r->stream_input = first->input;
    r->input_start = r->order;
    r->is_stored = stored;
    if (name)
        snprintf(r->clip, sizeof r->clip, "%s", gr_base_name(name));
    else if (r->order)
        snprintf(r->clip, sizeof r->clip, "clip-%jd", (intmax_t)r->inputs);
    else
        gr_clip_name(r->clip, p->path);
    bool again = gr_keyset_has(&r->sources, r->clip);
    if (again && stored && r->input.clip)
        return gr_fail(err,
                       "'%s': the frames of '%s' are mixed with others; store them with --clip",
                       first->key, r->clip);
    if (again)
        snprintf(r->source, sizeof r->source, "%.999s-%jd", r->clip, (intmax_t)r->inputs);
    else
        snprintf(r->source, sizeof r->source, "%s", r->clip);
    return gr_keyset_add(&r->sources, r->clip, err);
}

/* Loose frames of two inputs are never one clip, even down one pipe or stored in one place. */
static int follow_input(gr_reader *r, const part *p, gr_sample *sample, gr_error *err)
{
    const char *stored = gr_places_frames(&r->input) ? gr_frame_source(sample) : NULL;
    bool same = stored ? r->is_stored && !strcmp(gr_base_name(stored), r->clip) : !r->is_stored;
    return r->order && same && sample->input == r->stream_input
               ? 0
               : enter_input(r, p, sample, stored, err);
}

/* Gives 1 with the part open, 0 past another shard's video, or -1. */
static int reach_part(gr_reader *r, part *p, gr_error *err)
{
    int ours = 1;
    if (deals_unopened(r, p)) {
        char clip[GR_MAX_KEY];
        gr_video_clip(clip, p->path);
        ours = deal(r, clip, err);
    }
    if (ours)
        return ours < 0 || open_part(r, p, err) < 0 ? -1 : 1;
    r->current++;
    r->inputs++;
    r->place++;
    return 0;
}

/* As gr_reader_next, but 0 is also a sample that is not selected, or the end of a part. */
static int take(gr_reader *r, gr_sample **out, gr_error *err)
{
    part *p = &r->parts[r->current];
    if (r->interrupted)
        return gr_fail(err, "reading was interrupted");
    int rc = p->source ? 1 : reach_part(r, p, err);
    if (rc <= 0)
        return rc;
    rc = p->source->next(p->source, out, err);
    if (rc == 0) {
        r->current++;
        r->order = 0;
    }
    if (rc == -1 || !*out)
        return rc;
    if (follow_input(r, p, *out, err) < 0)
        return -1;
    r->order++;
    int64_t past_first = r->place++ - r->selection.first;
    if (past_first < 0 || past_first % r->selection.step)
        return 0;
    if (rc > 0)
        rc = in_shard(r, *out, err);
    return rc > 0 ? complete(r, p, *out, err) : rc;
}

int gr_reader_next(gr_reader *reader, gr_sample **out, gr_error *err)
{
    *out = NULL;
    while (reader->current < reader->part_count && reader->place <= reader->selection.last) {
        int rc = take(reader, out, err);
        if (rc > 0)
            return 1;
        gr_sample_free(*out);
        *out = NULL;
        if (rc < 0)
            return rc;
    }
    const char *path = reader->parts->path;
    const gr_source *first = reader->parts->source;
    if (reader->part_count == 1 && first && gr_is_shard(first->shard))
        return 0; /* the other shards may have the samples */
    if (!reader->place)
        return path ? gr_fail(err, "'%s' holds no samples", path)
                    : gr_fail(err, "standard input holds no samples");
    if (reader->place <= reader->selection.first)
        return gr_fail(err, "--frames %s selects nothing: the input ends at %jd",
                       reader->input.frames, (intmax_t)reader->place - 1);
    return 0;
}
