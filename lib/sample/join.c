/* Layers from folders or files of their own, paired with samples by key or stem. */
#include "names.h"
#include "source.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    char *path;
    gr_index index;          /* GR_LIST: one file for every sample */
    char layer[GR_MAX_NAME]; /* what the index calls these files */
    gr_label_set set;
    bool *used; /* by sample of the index */
} part;

struct gr_join {
    part parts[GR_LAYER_COUNT];
};

static int layer_at(const char *text)
{
    for (int id = 0; id < GR_LAYER_COUNT; id++) {
        const char *name = gr_layer_name((gr_layer_id)id);
        if (!strncmp(text, name, strlen(name)) && text[strlen(name)] == '=')
            return id;
    }
    return -1;
}

bool gr_is_layer_list(const char *name)
{
    return layer_at(name) >= 0 && access(name, F_OK) < 0;
}

/* A comma ends a path only before another "LAYER=". */
static int split_list(gr_join *join, const char *list, gr_error *err)
{
    for (const char *at = list; *at;) {
        int id = layer_at(at);
        const char *path = strchr(at, '=') + 1, *end = strchrnul(path, ',');
        while (*end && layer_at(end + 1) < 0)
            end = strchrnul(end + 1, ',');
        if (join->parts[id].path)
            return gr_fail(err, "'%s' names a layer twice", list);
        if (!(join->parts[id].path = gr_format(err, "%.*s", (int)(end - path), path)))
            return -1;
        at = end + (*end != 0);
    }
    return 0;
}

/* A dataset gives its layer of this name; a folder with one kind of picture gives that. */
static int choose_layer(part *p, const char *wanted, gr_error *err)
{
    bool mixed = false;
    for (size_t i = 0; i < p->index.count; i++) {
        const char *suffix = p->index.members[i].suffix;
        char name[GR_MAX_NAME];
        snprintf(name, sizeof name, "%.*s", (int)gr_stem_length(suffix), suffix);
        if (!gr_is_picture_name(suffix))
            continue;
        mixed |= *p->layer && strcmp(p->layer, name) != 0;
        snprintf(p->layer, sizeof p->layer, "%s", name);
        if (!strcmp(name, wanted))
            return 0;
    }
    return *p->layer && !mixed ? 0 : gr_fail(err, "'%s' has no %s layer", p->path, wanted);
}

static int open_part(part *p, const char *layer, gr_error *err)
{
    gr_path_kind kind;
    if (gr_path_identify(&kind, p->path, err) < 0)
        return -1;
    if (kind == GR_PATH_VIDEO)
        return gr_fail(err, "'%s' is a video: name it as an input, not as a layer", p->path);
    if (gr_index_open(&p->index, p->path, kind, GR_WITH_SUBFOLDERS, err) < 0 ||
        choose_layer(p, layer, err) < 0)
        return -1;
    gr_label_set_init(&p->set, &p->index, p->layer);
    return (p->used = gr_alloc(p->index.sample_count, sizeof *p->used, err)) ? 0 : -1;
}

gr_join *gr_join_open(const char *list, const char *const paths[GR_LAYER_COUNT], gr_error *err)
{
    gr_join *join = gr_alloc(1, sizeof *join, err);
    int rc = !join ? -1 : list ? split_list(join, list, err) : 0;
    for (int id = 0; rc == 0 && id < GR_LAYER_COUNT; id++) {
        part *p = &join->parts[id];
        if (!list && paths[id] && !(p->path = gr_format(err, "%s", paths[id])))
            rc = -1;
        else if (p->path)
            rc = open_part(p, gr_layer_name((gr_layer_id)id), err);
    }
    if (rc == 0)
        return join;
    gr_join_free(join);
    return NULL;
}

void gr_join_free(gr_join *join)
{
    for (int id = 0; join && id < GR_LAYER_COUNT; id++) {
        gr_index_free(&join->parts[id].index);
        free(join->parts[id].path);
        free(join->parts[id].used);
    }
    free(join);
}

const char *gr_join_path(const gr_join *join, gr_layer_id id)
{
    return join->parts[id].path;
}

static const gr_group *find_partner(const part *p, gr_sample *sample)
{
    if (p->index.kind == GR_LIST)
        return p->index.samples;
    const gr_group *group = gr_index_find(&p->index, sample->key);
    if (group)
        return group;
    /* A loose frame that became part of a clip remembers its file. */
    const char *stem = gr_sample_text(sample, "stem");
    return gr_index_find(&p->index, stem ? stem : gr_base_name(sample->key));
}

static int apply_part(part *p, const char *name, gr_sample *sample, gr_error *err)
{
    const gr_group *group = find_partner(p, sample);
    const gr_member *member = gr_group_layer(group, p->layer);
    if (!member)
        return gr_fail(err, "'%s' has no file for '%s' (its %s layer)", p->path, sample->key, name);
    bool *used = &p->used[group - p->index.samples];
    if (*used && p->index.kind != GR_LIST)
        return gr_fail(err, "'%s' in '%s' pairs with both '%s' and an earlier sample", member->name,
                       p->path, sample->key);
    *used = true;
    char suffix[GR_MAX_NAME];
    snprintf(suffix, sizeof suffix, "%s%s", name, member->suffix + gr_stem_length(member->suffix));
    gr_sample_drop(sample, name);
    if (!strcmp(name, "pred"))
        gr_sample_drop(sample, "pred-prob"); /* the soft form of the one replaced */
    gr_layer *layer = gr_index_attach(&p->index, member, suffix, sample, err);
    if (!layer)
        return -1;
    layer->reading.set = &p->set;
    return 0;
}

int gr_join_apply(gr_join *join, gr_sample *sample, gr_error *err)
{
    for (int id = 0; id < GR_LAYER_COUNT; id++)
        if (join->parts[id].path &&
            apply_part(&join->parts[id], gr_layer_name((gr_layer_id)id), sample, err) < 0)
            return GR_BAD_SAMPLE;
    return 0;
}

typedef struct {
    gr_source base;
    const char **keys;
    size_t count, capacity, done;
} key_source;

static int next(gr_source *source, gr_sample **out, gr_error *err)
{
    key_source *s = (key_source *)source;
    if (s->done == s->count)
        return 0;
    return (*out = gr_sample_new(s->keys[s->done++], err)) ? 1 : GR_BAD_SAMPLE;
}

static void destroy(gr_source *source)
{
    free((void *)((key_source *)source)->keys);
    free(source);
}

static int add_keys(key_source *s, gr_keyset *seen, const gr_index *index, gr_error *err)
{
    for (size_t i = 0; i < index->sample_count; i++) {
        const char *key = index->samples[i].members->key;
        if (gr_keyset_has(seen, key))
            continue;
        if (gr_keyset_add(seen, key, err) < 0 ||
            gr_reserve((void *)&s->keys, &s->capacity, s->count + 1, sizeof *s->keys, err) < 0)
            return -1;
        s->keys[s->count++] = key;
    }
    return 0;
}

static int by_key(const void *a, const void *b)
{
    return gr_natural_compare(*(const char *const *)a, *(const char *const *)b);
}

gr_source *gr_source_keys(const gr_join *join, gr_error *err)
{
    key_source *s = gr_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    gr_keyset seen = {0};
    int rc = 0;
    for (int id = 0; rc == 0 && id < GR_LAYER_COUNT; id++)
        if (join->parts[id].index.kind != GR_LIST)
            rc = add_keys(s, &seen, &join->parts[id].index, err);
    /* Single files alone make one sample, named after the first. */
    for (int id = 0; rc == 0 && id < GR_LAYER_COUNT && !s->count; id++)
        rc = add_keys(s, &seen, &join->parts[id].index, err);
    gr_keyset_free(&seen);
    s->base = (gr_source){next, destroy, .count = (int64_t)s->count};
    if (rc < 0) {
        destroy(&s->base);
        return NULL;
    }
    if (s->count)
        qsort((void *)s->keys, s->count, sizeof *s->keys, by_key);
    return &s->base;
}
