/* Chooses the kind of output, and encodes samples for it. */
#include "names.h"
#include "sink.h"
#include "sound.h"

#include <grabar/clip.h>
#include <grabar/encode.h>
#include <grabar/lock.h>

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum { TO_TAR, TO_FOLDER, TO_PICTURE, TO_VIDEO, TO_UNSUPPORTED } output_kind;

struct gr_writer {
    gr_output output;
    output_kind kind;
    gr_sink *sink;
    const gr_reader *source;
    char shard[GR_SHARD_TEXT];
    int64_t input; /* of the last sample */
    bool has_samples, has_layers;
};

int gr_refuse_held(const char *path, gr_error *err)
{
    return gr_fail(err, "'%s' already holds samples; use --force to replace them, or --resume",
                   path);
}

static bool is_stdout(const char *path)
{
    return !path || !strcmp(path, "-");
}

static output_kind kind_of(const char *path)
{
    /* Whoever names one of these expects such a file, and not a folder. */
    static const char *const others[] = {"zip",   "gz",  "tgz", "bz2",  "xz",         "zst", "json",
                                         "jsonl", "csv", "txt", "flo",  "npy",        "npz", "exr",
                                         "html",  "pdf", "svg", "onnx", "safetensors"};
    struct stat status;
    if (is_stdout(path))
        return TO_TAR;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return TO_FOLDER;
    if (gr_can_encode(path))
        return TO_PICTURE;
    if (gr_is_video_name(path))
        return TO_VIDEO;
    if (gr_has_extension(path, "tar") || (exists && !S_ISREG(status.st_mode)) ||
        gr_is_open_as(path, STDOUT_FILENO))
        return TO_TAR;
    for (size_t i = 0; i < GR_COUNT(others); i++)
        if (gr_has_extension(path, others[i]))
            return TO_UNSUPPORTED;
    return gr_is_picture_name(path) ? TO_UNSUPPORTED : TO_FOLDER;
}

bool gr_is_picture_output(const char *path)
{
    return kind_of(path) == TO_PICTURE;
}

int gr_output_check(const gr_output *output, gr_error *err)
{
    if (output->video && !output->picture)
        return gr_fail(err, "--video needs a command that makes pictures; pipe to grabar-compose");
    if (output->video && !is_stdout(output->path))
        return gr_fail(err, "--video is for standard output; -o FILE.mp4 writes a file");
    output_kind kind = kind_of(output->path);
    bool one_picture = kind == TO_PICTURE || kind == TO_VIDEO;
    if (kind == TO_UNSUPPORTED || (one_picture && !output->picture))
        return gr_fail(err, "cannot write '%s': the output is a folder or a .tar%s", output->path,
                       output->picture ? ", or a .png, a .jpg or a video"
                       : one_picture
                           ? "; pipe on to grabar-compose, or to grabar-data cat --layer LAYER"
                           : "");
    if (output->force && output->resume)
        return gr_fail(err, "--force and --resume exclude each other");
    if (output->resume && (one_picture || is_stdout(output->path)))
        return gr_fail(err, "--resume needs -o with a folder or a .tar");
    return 0;
}

int gr_output_prepare(const gr_output *output, gr_error *err)
{
    if (is_stdout(output->path))
        return 0;
    bool is_folder = kind_of(output->path) == TO_FOLDER;
    if (gr_check_writable(output->path, is_folder, err) < 0)
        return -1;
    bool may_recover = is_folder && (output->force || output->resume);
    return may_recover && access(output->path, F_OK) == 0 ? gr_folder_recover(output->path, err)
                                                          : 0;
}

static int check_apart(const gr_writer *w, const gr_reader *source, gr_error *err)
{
    struct stat status;
    const char *path = w->output.path;
    if (!path || !source || (stat(path, &status) == 0 && S_ISCHR(status.st_mode)))
        return 0;
    if (gr_reader_reads(source, path))
        return gr_refuse_input(path, err);
    return gr_check_apart(gr_reader_input(source), path, w->kind == TO_FOLDER, err);
}

/* What is made from a shard is one too, though the option was given earlier in the pipe. */
static void follow_shard(gr_writer *w)
{
    if (w->source)
        w->output.shard = gr_shard_text(w->shard, gr_reader_shard(w->source));
}

gr_writer *gr_writer_open(const gr_output *output, const gr_reader *source, int64_t count,
                          gr_error *err)
{
    gr_writer *w = gr_output_check(output, err) < 0 ? NULL : gr_alloc(1, sizeof *w, err);
    if (!w)
        return NULL;
    *w = (gr_writer){.output = *output, .kind = output->video ? TO_VIDEO : kind_of(output->path)};
    if (is_stdout(output->path))
        w->output.path = NULL;
    w->source = source;
    follow_shard(w);
    if (check_apart(w, source, err) < 0)
        w->sink = NULL;
    else if (w->kind == TO_TAR)
        w->sink = gr_sink_tar(&w->output, w->output.path ? GR_MAX(count, -1) : count, err);
    else if (w->kind == TO_FOLDER)
        w->sink = gr_sink_folder(&w->output, source, err);
    else if (w->kind == TO_PICTURE)
        w->sink = gr_sink_picture(&w->output, err);
    else
        w->sink = gr_sink_video(&w->output, err);
    if (w->sink)
        return w;
    free(w);
    return NULL;
}

bool gr_writer_has(const gr_writer *writer, const char *key)
{
    return writer->output.resume && writer->sink->has(writer->sink, key);
}

static bool is_listed(const char *list, const char *name)
{
    for (size_t length; *list; list += length + strspn(list + length, ", "))
        if ((length = strcspn(list, ", ")) == strlen(name) && !strncmp(list, name, length))
            return true;
    return false;
}

/* A mistyped name would silently drop the layer that it meant. */
static int check_kept(const char *list, const gr_sample *sample, gr_error *err)
{
    for (size_t length; *list; list += length + strspn(list + length, ", ")) {
        char name[GR_MAX_KEY];
        length = strcspn(list, ", ");
        snprintf(name, sizeof name, "%.*s", (int)length, list);
        if (strcmp(name, "json") != 0 && !gr_layer_is_known(name) && !gr_sample_has(sample, name))
            return gr_fail(err, "--keep: '%s' has no layer called '%s'", sample->key, name);
    }
    return 0;
}

static int encode(const gr_writer *w, gr_sample *sample, gr_files *files, gr_error *err)
{
    files->count = 0;
    if (w->kind == TO_VIDEO)
        return gr_sample_rgb(sample, w->output.picture, err) ? 0 : -1;
    if (w->kind == TO_PICTURE)
        return 0;
    const char *keep = w->output.keep;
    if (keep && check_kept(keep, sample, err) < 0)
        return -1;
    for (int i = 0; i < sample->count; i++) {
        gr_layer *layer = sample->layers[i];
        if (keep && !is_listed(keep, layer->name))
            continue;
        if (gr_layer_encode(sample, layer, w->sink->mode, err) < 0)
            return -1;
        files->items[files->count++] = layer;
    }
    if (gr_json_encode(sample, err) < 0)
        return -1;
    files->items[files->count++] = sample->json_file;
    return 0;
}

int gr_writer_prepare(const gr_writer *writer, gr_sample *sample, gr_error *err)
{
    gr_files files;
    return encode(writer, sample, &files, err);
}

int gr_writer_put(gr_writer *writer, gr_sample *sample, gr_error *err)
{
    gr_files files;
    if (encode(writer, sample, &files, err) < 0)
        return -1;
    bool keeps_samples = writer->kind == TO_TAR || writer->kind == TO_FOLDER;
    if (keeps_samples && (!writer->has_samples || sample->input != writer->input))
        gr_remember_video(sample);
    writer->input = sample->input;
    writer->has_samples = true;
    writer->has_layers |= files.count != 1; /* the JSON */
    return writer->sink->put(writer->sink, sample, &files, err);
}

int gr_writer_finish(gr_writer *writer, gr_error *err)
{
    const char *keep = writer->output.keep;
    if (keep && writer->has_samples && !writer->has_layers && !is_listed(keep, "json"))
        return gr_fail(err, "--keep: no sample has %s; give --keep json for the JSON alone", keep);
    follow_shard(writer);
    if (!writer->has_samples && writer->output.shard &&
        (writer->kind == TO_PICTURE || writer->kind == TO_VIDEO))
        return 0;
    gr_sink *sink = writer->sink;
    if (sink->finish(sink, err) < 0 ||
        gr_atomic_commit(&sink->file, sink->replaces ? GR_SYNC : GR_NO_SYNC, err) < 0)
        return -1;
    bool is_archive = writer->kind == TO_TAR && writer->output.path;
    return is_archive ? gr_set_outdated(writer->output.path, false, err) : 0;
}

const char *gr_writer_lost_sound(const gr_writer *writer)
{
    return writer->sink->lost_sound;
}

const char *gr_writer_scratch(const gr_writer *writer)
{
    return writer->sink->file.temporary;
}

void gr_writer_free(gr_writer *writer)
{
    if (!writer)
        return;
    gr_atomic file = writer->sink->file;
    writer->sink->destroy(writer->sink);
    gr_atomic_discard(&file);
    free(writer);
}
