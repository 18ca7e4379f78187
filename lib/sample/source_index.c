/* Samples at rest: folders, archives and lists of pictures. */
#include "source.h"
#include "spool.h"
#include "tar.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool starts_with_any(const uint8_t *head, const char *const *magics, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!memcmp(head, magics[i], strlen(magics[i])))
            return true;
    return false;
}

static int identify_file(gr_path_kind *kind, const char *path, gr_error *err)
{
    static const char *const packed[] = {"\x1f\x8b", "PK\x03\x04", "BZh", "\3757zXZ",
                                         "\x28\xb5\x2f\xfd"};
    static const char *const pictures[] = {"\x89PNG", "\xff\xd8\xff"};
    uint8_t head[GR_TAR_BLOCK] = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return gr_fail(err, "cannot open '%s': %s", path, strerror(errno));
    int64_t size = gr_read_up_to(fd, head, sizeof head, err);
    close(fd);
    if (size < 0)
        return gr_wrap(err, "cannot read '%s'", path);
    if (size == GR_TAR_BLOCK && gr_tar_is_header(head))
        *kind = GR_PATH_TAR;
    else if (starts_with_any(head, packed, GR_COUNT(packed)))
        *kind = GR_PATH_COMPRESSED;
    else if (starts_with_any(head, pictures, GR_COUNT(pictures)))
        *kind = GR_PATH_PICTURE;
    else
        return gr_fail(err, "'%s' is %s", path,
                       size ? "not a tar or zip archive, a picture or a video" : "empty");
    return 0;
}

int gr_path_identify(gr_path_kind *kind, const char *path, gr_error *err)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return gr_fail(err, "cannot open '%s': %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        *kind = GR_PATH_FOLDER;
    else if (gr_is_picture_name(path))
        *kind = GR_PATH_PICTURE;
    else if (!S_ISREG(status.st_mode))
        *kind = GR_PATH_STREAM;
    else if (gr_is_video_name(path))
        *kind = GR_PATH_VIDEO;
    else
        return identify_file(kind, path, err);
    return 0;
}

/* In a tree such as images/ beside masks/, guessing which pictures are frames would be wrong. */
static int refuse_tree(const gr_index *index, gr_error *err)
{
    const char *first = NULL;
    for (size_t i = 0; i < index->sample_count; i++) {
        const char *name = index->samples[i].members->name;
        size_t length = (size_t)(gr_base_name(name) - name);
        first = first ? first : name;
        if (index->kind == GR_FOLDER ? !length : !strncmp(first, name, length))
            continue;
        return gr_fail(
            err,
            "'%s' has its pictures in subfolders, such as '%.*s'; name one, or say which "
            "layer each holds, as in image=DIR,hand=DIR",
            index->path, (int)length, name);
    }
    return 0;
}

int gr_index_open(gr_index *index, const char *path, gr_path_kind kind, gr_depth depth,
                  gr_error *err)
{
    *index = (gr_index){0};
    int rc = kind == GR_PATH_FOLDER       ? gr_list_folder(index, path, depth, err)
             : kind == GR_PATH_TAR        ? gr_list_tar(index, path, err)
             : kind == GR_PATH_COMPRESSED ? gr_list_compressed(index, path, err)
                                          : gr_index_add(index, path, 0, 0, err);
    if (rc == 0 && index->half_replaced)
        return gr_fail(err,
                       "'%s' is part way through having its samples replaced; if that was "
                       "interrupted, finish it with --resume",
                       path);
    gr_index_drop_unfinished(index);
    if (rc < 0 || gr_index_group(index, true, err) < 0)
        return -1;
    if (!index->sample_count && kind == GR_PATH_FOLDER)
        return gr_fail(err, "'%s' holds no samples or pictures", path);
    bool plain = index->count == index->sample_count && !gr_index_has_layers(index);
    return plain && depth == GR_UNLESS_FRAMES && kind != GR_PATH_PICTURE ? refuse_tree(index, err)
                                                                         : 0;
}

typedef struct {
    gr_source base;
    gr_index index;
    gr_group *order;
    size_t done;
    gr_label_set masks, preds;
} index_source;

static int next(gr_source *source, gr_sample **out, gr_error *err)
{
    index_source *s = (index_source *)source;
    if (s->done >= s->index.sample_count) {
        if (s->index.kind == GR_UNPACKED)
            gr_index_free(&s->index);
        return 0;
    }
    const gr_group *group = &s->order[s->done++];
    if (!(*out = gr_sample_new(group->members->key, err)))
        return GR_BAD_SAMPLE;
    bool is_short = false;
    for (const gr_member *m = group->members; m < group->members + group->count; m++) {
        is_short |= m->is_short;
        gr_layer *layer = gr_index_attach(&s->index, m, m->suffix, *out, err);
        if (!layer)
            return GR_BAD_SAMPLE;
        layer->reading.set = strcmp(layer->name, "pred") ? &s->masks : &s->preds;
    }
    if (is_short)
        gr_sample_keep_short_name(*out);
    return 1;
}

static void destroy(gr_source *source)
{
    index_source *s = (index_source *)source;
    gr_index_free(&s->index);
    free(s->order);
    free(s);
}

static int by_place(const void *first, const void *second)
{
    size_t a = ((const gr_group *)first)->members->order;
    size_t b = ((const gr_group *)second)->members->order;
    return (a > b) - (a < b);
}

gr_source *gr_source_index(gr_index *index, gr_error *err)
{
    size_t count = index->sample_count;
    index_source *s = gr_alloc(1, sizeof *s, err);
    if (!s || !(s->order = gr_alloc(count, sizeof *s->order, err))) {
        gr_index_free(index);
        free(s);
        return NULL;
    }
    s->base = (gr_source){next, destroy, .count = (int64_t)count, .shard = index->shard};
    s->index = *index;
    *index = (gr_index){0};
    memcpy(s->order, s->index.samples, count * sizeof *s->order);
    if (s->index.keep_order)
        qsort(s->order, count, sizeof *s->order, by_place);
    /* An unpacked archive is gone by the time that its last samples are decoded. */
    const gr_index *others = s->index.kind == GR_UNPACKED ? NULL : &s->index;
    gr_label_set_init(&s->masks, others, "mask");
    gr_label_set_init(&s->preds, others, "pred");
    return &s->base;
}
