/* A tar, as a file or on standard output. */
#include "sink.h"
#include "spool.h"
#include "tar.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const uint8_t ZEROS[2 * GR_TAR_BLOCK];

typedef struct {
    gr_sink base;
    const char *path;
    int fd;
    int64_t count;
    gr_shard shard; /* as announced */
    int64_t input;  /* of the last sample */
    bool started, at_rest;
    bool mixed; /* it was resumed by another shard than began it */
    gr_bytes headers;
    gr_keyset held;
} tar_sink;

static int emit(const tar_sink *s, struct iovec *parts, int count, gr_error *err)
{
    if (gr_write_parts(s->fd, parts, count, err) == 0)
        return 0;
    return s->path ? gr_wrap(err, "cannot write '%s'", s->path)
                   : gr_wrap(err, "cannot write to standard output");
}

static bool is_same(gr_shard a, gr_shard b)
{
    return a.index == b.index && a.count == b.count;
}

/* The start comes with the first member, since Python's tarfile rejects it with nothing after. */
static int put_marks(tar_sink *s, gr_shard shard, gr_error *err)
{
    bool changed = shard.count && !s->mixed && !is_same(shard, s->shard);
    s->shard = changed ? shard : s->shard;
    s->headers.size = 0;
    if (!s->started)
        return gr_tar_put_start(&s->headers, s->count, s->shard, err);
    return changed ? gr_tar_put_shard(&s->headers, shard, err) : 0;
}

/* Only a pipe is told where an input begins: stored shards must equal the single run. */
static const char *new_input(tar_sink *s, const gr_sample *sample)
{
    const char *name = gr_sample_video(sample) ? NULL : sample->input_name;
    bool begins = s->started ? sample->input != s->input : name != NULL;
    s->input = sample->input;
    return s->at_rest || !begins ? NULL : name ? name : "";
}

/* One system call a sample, straight from the layers' own bytes. */
static int put(gr_sink *sink, gr_sample *sample, const gr_files *files, gr_error *err)
{
    tar_sink *s = (tar_sink *)sink;
    if (put_marks(s, sample->shard, err) < 0)
        return -1;
    const char *input = new_input(s, sample);
    size_t bounds[GR_MAX_FILES + 1] = {0};
    for (int i = 0; i < files->count; i++) {
        char name[GR_MAX_NAME];
        if (gr_member_name(name, sample->key, files->items[i]->suffix, err) < 0 ||
            gr_tar_put_header(&s->headers, name, files->items[i]->bytes.size, i ? NULL : input,
                              err) < 0)
            return -1;
        bounds[i + 1] = s->headers.size;
    }
    struct iovec parts[3 * GR_MAX_FILES], *part = parts;
    for (int i = 0; i < files->count; i++) {
        const gr_bytes *bytes = &files->items[i]->bytes;
        *part++ = (struct iovec){s->headers.data + bounds[i], bounds[i + 1] - bounds[i]};
        *part++ = (struct iovec){bytes->data, bytes->size};
        *part++ = (struct iovec){(void *)ZEROS, gr_tar_padding(bytes->size)};
    }
    s->started = true;
    return emit(s, parts, (int)(part - parts), err);
}

/* An empty shard says that it is one, before a member that every WebDataset reader skips. */
static int finish(gr_sink *sink, gr_error *err)
{
    tar_sink *s = (tar_sink *)sink;
    s->headers.size = 0;
    if (!s->started && gr_is_shard(s->shard) &&
        (put_marks(s, s->shard, err) < 0 ||
         gr_tar_put_header(&s->headers, "__empty__", 0, NULL, err)))
        return -1;
    if (gr_bytes_append(&s->headers, ZEROS, sizeof ZEROS, err) < 0)
        return -1;
    return emit(s, &(struct iovec){s->headers.data, s->headers.size}, 1, err);
}

static void destroy(gr_sink *sink)
{
    tar_sink *s = (tar_sink *)sink;
    gr_bytes_free(&s->headers);
    gr_keyset_free(&s->held);
    free(s);
}

static bool has(const gr_sink *sink, const char *key)
{
    return gr_keyset_has(&((const tar_sink *)sink)->held, key);
}

static int copy_sample(tar_sink *s, gr_sample *sample, gr_error *err)
{
    gr_files files = {0};
    for (int i = 0; i < sample->count; i++) {
        if (gr_layer_load(sample->layers[i], err) < 0)
            return -1;
        files.items[files.count++] = sample->layers[i];
    }
    if (gr_json_encode(sample, err) < 0 || gr_keyset_add(&s->held, sample->key, err) < 0)
        return -1;
    files.items[files.count++] = sample->json_file;
    return put(&s->base, sample, &files, err);
}

/* The new archive starts with the samples of the old one, which stays until the new is whole. */
static int copy_held(tar_sink *s, gr_error *err)
{
    gr_reader *old = gr_reader_open(&(gr_input){.names = &s->path, .name_count = 1}, err);
    int rc = old ? 1 : -1;
    if ((s->mixed = old && !is_same(gr_reader_shard(old), s->shard)))
        s->shard = (gr_shard){0};
    for (gr_sample *sample; rc > 0 && (rc = gr_reader_next(old, &sample, err)) > 0;) {
        rc = copy_sample(s, sample, err) < 0 ? -1 : 1;
        gr_sample_free(sample);
    }
    gr_reader_free(old);
    return rc < 0 ? gr_wrap(err, "cannot resume") : 0;
}

static int start(tar_sink *s, const gr_output *output, gr_error *err)
{
    struct stat status;
    /* Opened first, which keeps a second writer from finishing in between. */
    if (s->path && gr_atomic_open(&s->base.file, s->path, err) < 0)
        return -1;
    bool held = s->path && s->base.file.temporary && stat(s->path, &status) == 0 &&
                status.st_size > (off_t)sizeof ZEROS;
    if (held && !output->force && !output->resume)
        return gr_refuse_held(s->path, err);
    if (held && output->force && gr_set_outdated(s->path, true, err) < 0)
        return -1;
    s->base.replaces = held;
    s->fd = s->path ? fileno(s->base.file.stream) : STDOUT_FILENO;
    s->at_rest = fstat(s->fd, &status) == 0 && S_ISREG(status.st_mode);
    s->base.mode = s->at_rest ? GR_PNG_FAST : GR_PNG_STORED;
    gr_widen_pipe(s->fd);
    return held && output->resume && !gr_is_outdated(s->path) ? copy_held(s, err) : 0;
}

gr_sink *gr_sink_tar(const gr_output *output, int64_t count, gr_error *err)
{
    tar_sink *s = gr_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    *s = (tar_sink){.base = {.put = put, .finish = finish, .destroy = destroy, .has = has},
                    .path = output->path,
                    .count = count};
    if (gr_shard_parse(&s->shard, output->shard, err) == 0 && start(s, output, err) == 0)
        return &s->base;
    gr_atomic_discard(&s->base.file);
    destroy(&s->base);
    return NULL;
}
