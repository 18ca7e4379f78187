/* Samples from a pipe. */
#include "source.h"
#include "spool.h"
#include "tar.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    gr_source base;
    gr_tar tar;
    char origin[GR_MAX_NAME];
    char key[GR_MAX_NAME]; /* of the sample being read, still escaped */
    char first_key[GR_MAX_NAME];
    int64_t restarts;
    bool owns_fd;
    bool pending; /* the tar's current member has not been taken */
    gr_label_set masks, preds;
} stream_source;

static bool continues_sample(const stream_source *s)
{
    const char *name = s->tar.name;
    size_t length = strlen(s->key), known = gr_known_key_length(name);
    return !strncmp(name, s->key, length) && name[length] == '.' && (!known || known == length) &&
           !strchr(name + length, '/');
}

static gr_sample *start_sample(stream_source *s, gr_error *err)
{
    const char *name = s->tar.name;
    size_t length = gr_known_key_length(name);
    length = length ? length : gr_first_dot_length(name);
    snprintf(s->key, sizeof s->key, "%.*s", (int)length, name);
    char *key = gr_key_unescape(name, length, err);
    gr_sample *sample = key ? gr_sample_new(key, err) : NULL;
    free(key);
    return sample;
}

static gr_layer *take_member(stream_source *s, gr_sample *sample, gr_error *err)
{
    char suffix[GR_MAX_NAME];
    gr_normal_suffix(suffix, s->tar.name + strlen(s->key) + 1);
    char *origin = gr_format(err, "'%s' in %s", s->tar.name, s->origin);
    gr_layer *layer = gr_sample_add(sample, suffix, origin, err);
    if (!layer || gr_tar_read(&s->tar, &layer->bytes, err) < 0)
        return NULL;
    layer->reading.set = strcmp(layer->name, "pred") ? &s->masks : &s->preds;
    s->pending = false;
    return layer;
}

static int advance(stream_source *s, gr_error *err)
{
    while (!s->pending) {
        int rc = gr_tar_next(&s->tar, err);
        s->base.shard = s->tar.shard;
        if (rc <= 0)
            return rc;
        s->pending = strchr(gr_base_name(s->tar.name), '.') != NULL;
    }
    return 1;
}

/* Gives 1 for a sample, and 2 for files such as README.txt that only look like one. */
static int read_sample(stream_source *s, gr_sample *sample, gr_error *err)
{
    bool has_layer = false, has_data = false, is_short = false, whole = false;
    int rc = 1, files = 0;
    do {
        const char *name = s->tar.name;
        has_data |= gr_makes_sample(name);
        is_short |= gr_is_picture_name(name) && gr_stem_length(name) == strlen(s->key);
        const gr_layer *layer = take_member(s, sample, err);
        if (!layer)
            return -1;
        files++;
        has_layer |= strchr(layer->suffix, '.') != NULL;
        /* Waiting for the next header would hold a live frame back. */
        whole = s->tar.ours && layer == sample->json_file;
    } while (!whole && (rc = advance(s, err)) > 0 && continues_sample(s));
    if (is_short)
        gr_sample_keep_short_name(sample);
    return rc < 0 ? -1 : whole || has_layer || (has_data && files > 1) ? 1 : 2;
}

/* Joined tars may be the parts of one clip, but not if their frames' names start again. */
static int64_t input_number(stream_source *s)
{
    if (!*s->first_key)
        memcpy(s->first_key, s->key, sizeof s->key);
    else
        s->restarts += !strcmp(s->key, s->first_key);
    return s->tar.input + s->restarts;
}

static int next(gr_source *source, gr_sample **out, gr_error *err)
{
    stream_source *s = (stream_source *)source;
    for (;;) {
        int rc = advance(s, err);
        if (rc <= 0)
            return rc;
        if (!(*out = start_sample(s, err)) ||
            gr_sample_set_input(*out, input_number(s), s->tar.input_name, err) < 0)
            return gr_wrap(err, "%s", s->origin);
        if ((rc = read_sample(s, *out, err)) != 2)
            return rc;
        gr_sample_free(*out);
        *out = NULL;
    }
}

static void destroy(gr_source *source)
{
    stream_source *s = (stream_source *)source;
    if (s->owns_fd)
        close(s->tar.fd);
    free(s);
}

static int start(stream_source *s, const char *path, gr_error *err)
{
    snprintf(s->origin, sizeof s->origin, path ? "'%s'" : "%s", path ? path : "standard input");
    if (path && (s->tar.fd = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        return gr_fail(err, "cannot open '%s': %s", path, strerror(errno));
    s->owns_fd = path != NULL;
    gr_widen_pipe(s->tar.fd);
    if (advance(s, err) < 0)
        return -1;
    if (!s->tar.position)
        return gr_fail(err, "%s is empty: no samples came", s->origin);
    s->base.count = !s->pending                                           ? 0
                    : s->tar.announced > 0 || s->tar.announced == GR_LIVE ? s->tar.announced
                                                                          : -1;
    return 0;
}

gr_source *gr_source_stream(const char *path, int wake_fd, gr_error *err)
{
    stream_source *s = gr_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    s->base = (gr_source){next, destroy, .count = -1};
    s->tar = (gr_tar){.fd = STDIN_FILENO, .origin = s->origin, .wake_fd = wake_fd};
    gr_label_set_init(&s->masks, NULL, "mask");
    gr_label_set_init(&s->preds, NULL, "pred");
    if (start(s, path, err) == 0)
        return &s->base;
    destroy(&s->base);
    return NULL;
}
