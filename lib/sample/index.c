#include "index.h"

#include "names.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int gr_index_add(gr_index *index, const char *name, int64_t offset, int64_t size, gr_error *err)
{
    if (gr_reserve(&index->members, &index->capacity, index->count + 1, sizeof(gr_member), err) < 0)
        return -1;
    char *copy = gr_format(err, "%s", name);
    if (!copy)
        return -1;
    index->members[index->count] =
        (gr_member){.name = copy, .offset = offset, .size = size, .order = index->count};
    index->count++;
    return 0;
}

static void free_member(gr_member *member)
{
    free(member->name);
    free(member->key);
    free(member->suffix);
}

void gr_index_free(gr_index *index)
{
    for (size_t i = 0; i < index->count; i++)
        free_member(&index->members[i]);
    free(index->members);
    free(index->samples);
    gr_keyset_free(&index->unfinished);
    if (index->kind == GR_UNPACKED)
        close(index->fd);
    *index = (gr_index){0};
}

bool gr_index_has_layers(const gr_index *index)
{
    for (size_t i = 0; i < index->count; i++)
        if (gr_known_key_length(index->members[i].name))
            return true;
    return false;
}

/* What the names of all the files say about each one. Keys are still escaped here. */
typedef struct {
    gr_keyset keys;      /* of the samples */
    gr_keyset has_json;  /* keys with a KEY.json */
    gr_keyset has_image; /* keys with a KEY.image.EXTENSION */
    gr_keyset grouped;   /* a tar's keys by WebDataset's rule, the first dot */
    bool named_layers, named_images;
} survey;

static const char *prefix(char out[GR_MAX_NAME], const char *name, size_t length)
{
    snprintf(out, GR_MAX_NAME, "%.*s", (int)length, name);
    return out;
}

void gr_index_drop_unfinished(gr_index *index)
{
    char key[GR_MAX_NAME];
    size_t kept = 0;
    if (!index->unfinished.count)
        return;
    for (gr_member *member = index->members; member < index->members + index->count; member++) {
        prefix(key, member->name, gr_first_dot_length(member->name));
        if (gr_keyset_has(&index->unfinished, key))
            free_member(member);
        else
            index->members[kept++] = *member;
    }
    index->count = kept;
}

static bool is_tar(const gr_index *index)
{
    return index->kind == GR_TAR || (index->kind == GR_UNPACKED && !index->is_zip);
}

/* KEY.jpg and KEY.seg.png are fields of a sample, but take.2.png and St.Paul.jpg are frames. */
static bool is_field(const char *name)
{
    size_t key = gr_first_dot_length(name);
    return name[key] &&
           key + strspn(name + key, "abcdefghijklmnopqrstuvwxyz-_.") >= gr_stem_length(name);
}

/* Two fields make a sample, unless neither is a picture or data. A tar in which some lie apart is
 * no WebDataset but a folder, packed in the order of its listing, where others meet by chance. */
static int survey_fields(survey *s, const gr_index *index, gr_error *err)
{
    char key[GR_MAX_NAME];
    gr_keyset seen = {0};
    const char *last = "";
    int rc = 0;
    for (size_t i = 0; rc == 0 && is_tar(index) && i < index->count; i++) {
        const char *name = index->members[i].name;
        size_t length = gr_first_dot_length(name);
        if (!is_field(name) || gr_keyset_has(&s->keys, prefix(key, name, length)))
            continue;
        if (!strncmp(last, name, length + 1)) {
            if (gr_makes_sample(last) || gr_makes_sample(name))
                rc = gr_keyset_add(&s->grouped, key, err);
        } else if (gr_keyset_has(&seen, key)) {
            gr_keyset_free(&s->grouped);
            break;
        } else {
            rc = gr_keyset_add(&seen, key, err);
        }
        last = name;
    }
    gr_keyset_free(&seen);
    return rc;
}

static int survey_named_layers(survey *s, const gr_index *index, gr_error *err)
{
    char key[GR_MAX_NAME];
    for (size_t i = 0; i < index->count; i++) {
        const char *name = index->members[i].name;
        size_t length = gr_known_key_length(name);
        if (length && gr_keyset_add(&s->keys, prefix(key, name, length), err) < 0)
            return -1;
        s->named_layers |= length > 0;
        bool is_image = length && !strncmp(name + length, ".image.", strlen(".image."));
        s->named_images |= is_image;
        if (is_image && is_tar(index) && gr_keyset_add(&s->has_image, key, err) < 0)
            return -1;
        if (gr_has_extension(name, "json") &&
            gr_keyset_add(&s->has_json, prefix(key, name, gr_stem_length(name)), err) < 0)
            return -1;
    }
    /* KEY.json beside KEY.ANY.png is a sample too, and in our tars so is KEY.json alone. */
    for (size_t i = 0; i < index->count; i++) {
        const char *name = index->members[i].name;
        size_t length = gr_first_dot_length(name), stem = gr_stem_length(name);
        bool layer = length < stem && gr_is_picture_name(name) &&
                     !gr_keyset_has(&s->has_json, prefix(key, name, stem));
        if ((layer || index->ours) && gr_keyset_has(&s->has_json, prefix(key, name, length)) &&
            gr_keyset_add(&s->keys, key, err) < 0)
            return -1;
    }
    return 0;
}

/* The length of the key of a sample that this file belongs to, or 0. */
static size_t owner_length(const survey *s, const char *name)
{
    char key[GR_MAX_NAME];
    const size_t lengths[] = {gr_known_key_length(name), gr_stem_length(name),
                              gr_first_dot_length(name)};
    for (size_t i = 0; i < GR_COUNT(lengths); i++)
        if (lengths[i] && name[lengths[i]] &&
            gr_keyset_has(&s->keys, prefix(key, name, lengths[i])))
            return lengths[i];
    bool grouped = gr_keyset_has(&s->grouped, prefix(key, name, lengths[2]));
    return grouped && name[lengths[2]] && (is_field(name) || !gr_is_picture_name(name)) ? lengths[2]
                                                                                        : 0;
}

/* Pictures of no sample so far are plain frames, keyed by their whole stem. */
static int survey_frames(survey *s, const gr_index *index, gr_error *err)
{
    char key[GR_MAX_NAME];
    bool *is_frame = gr_alloc(index->count, sizeof *is_frame, err);
    int rc = is_frame ? 0 : -1;
    for (size_t i = 0; rc == 0 && i < index->count; i++) {
        const char *name = index->members[i].name;
        is_frame[i] = gr_is_picture_name(name) && !owner_length(s, name);
    }
    for (size_t i = 0; rc == 0 && i < index->count; i++) {
        const char *name = index->members[i].name;
        if (is_frame[i])
            rc = gr_keyset_add(&s->keys, prefix(key, name, gr_stem_length(name)), err);
    }
    free(is_frame);
    return rc;
}

static int name_member(gr_member *member, const char *name, size_t length, const char *suffix,
                       gr_error *err)
{
    char normal[GR_MAX_NAME];
    gr_normal_suffix(normal, suffix);
    member->key = gr_key_unescape(name, length, err);
    return member->key && (member->suffix = gr_format(err, "%s", normal)) ? 0 : -1;
}

/* Each file of a list is a frame, whatever its name says. */
static int name_listed(gr_member *member, gr_error *err)
{
    const char *name = gr_base_name(member->name);
    size_t stem = gr_stem_length(name), known = gr_known_key_length(name);
    return name_member(member, name, known ? known : stem,
                       gr_is_picture_name(name) ? name + stem + 1 : "png", err);
}

static int name_members(gr_index *index, bool frames, gr_error *err)
{
    survey s = {0};
    int rc = survey_named_layers(&s, index, err);
    if (rc == 0)
        rc = survey_fields(&s, index, err);
    if (rc == 0 && frames && !s.named_images)
        rc = survey_frames(&s, index, err);
    for (size_t i = 0; rc == 0 && i < index->count; i++) {
        gr_member *member = &index->members[i];
        const char *name = member->name;
        size_t length = owner_length(&s, name);
        bool bare = length == gr_stem_length(name) && !gr_has_extension(name, "json");
        /* Beside plain frames lie raw files and the like, which are not layers. */
        char key[GR_MAX_NAME];
        member->is_short = bare && is_tar(index) && gr_is_picture_name(name) &&
                           !gr_keyset_has(&s.has_image, prefix(key, name, length));
        bool stray = gr_is_picture_name(name)
                         ? !frames || (s.named_images && !member->is_short)
                         : !frames || (index->kind == GR_FOLDER && !s.named_layers);
        if (index->kind == GR_LIST)
            rc = name_listed(member, err);
        else if (length && !(bare && stray))
            rc = name_member(member, name, length, name + length + 1, err);
    }
    gr_keyset_free(&s.keys);
    gr_keyset_free(&s.has_json);
    gr_keyset_free(&s.has_image);
    gr_keyset_free(&s.grouped);
    return rc;
}

static void drop_strays(gr_index *index)
{
    size_t kept = 0;
    for (size_t i = 0; i < index->count; i++) {
        if (index->members[i].key) {
            index->members[kept] = index->members[i];
            index->members[kept].order = kept;
            kept++;
        } else {
            free_member(&index->members[i]);
        }
    }
    index->count = kept;
}

static int by_key_then_order(const void *first, const void *second)
{
    const gr_member *a = first, *b = second;
    int order = gr_natural_compare(a->key, b->key);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static int check_group(const gr_index *index, const gr_group *group, gr_error *err)
{
    const gr_member *last = &group->members[group->count - 1];
    size_t length = gr_stem_length(last->suffix);
    bool picture = gr_is_picture_name(last->suffix);
    for (const gr_member *other = group->members; other < last; other++) {
        if (strcmp(other->suffix, last->suffix) != 0 &&
            !(picture && gr_is_picture_name(other->suffix) &&
              !strncmp(other->suffix, last->suffix, length + 1)))
            continue;
        gr_error_set(err, "two samples have the key '%s' ('%s' and '%s')", last->key, other->name,
                     last->name);
        return index->path ? gr_wrap(err, "'%s'", index->path) : -1;
    }
    if (group->count > GR_MAX_LAYERS + 1)
        return gr_fail(err, "'%s': '%s' has more than %d layers", index->path, last->key,
                       GR_MAX_LAYERS);
    return 0;
}

int gr_index_group(gr_index *index, bool frames, gr_error *err)
{
    if (name_members(index, frames, err) < 0)
        return -1;
    drop_strays(index);
    if (index->count)
        qsort(index->members, index->count, sizeof *index->members, by_key_then_order);
    if (!(index->samples = gr_alloc(index->count, sizeof *index->samples, err)))
        return -1;
    for (size_t i = 0; i < index->count; i++) {
        gr_member *member = &index->members[i];
        if (!i || strcmp(member->key, member[-1].key) != 0)
            index->samples[index->sample_count++].members = member;
        else
            index->keep_order &= member->order == member[-1].order + 1;
        gr_group *group = &index->samples[index->sample_count - 1];
        group->count++;
        if (check_group(index, group, err) < 0)
            return -1;
    }
    /* An archive of plain frames is in whatever order its folder was listed. */
    index->keep_order &= index->count > index->sample_count;
    return 0;
}

static int key_against_group(const void *key, const void *group)
{
    return gr_natural_compare(key, ((const gr_group *)group)->members->key);
}

const gr_group *gr_index_find(const gr_index *index, const char *key)
{
    return bsearch(key, index->samples, index->sample_count, sizeof(gr_group), key_against_group);
}

const gr_member *gr_group_layer(const gr_group *group, const char *layer)
{
    for (size_t i = 0; group && i < group->count; i++) {
        const char *suffix = group->members[i].suffix;
        if (gr_layer_name_length(suffix) == strlen(layer) && !strncmp(suffix, layer, strlen(layer)))
            return &group->members[i];
    }
    return NULL;
}

static int locate(gr_extent *extent, const gr_index *index, const gr_member *member, gr_error *err)
{
    *extent = (gr_extent){.offset = member->offset, .size = member->size, .fd = index->fd};
    if (index->kind == GR_UNPACKED) {
        extent->where = GR_IN_SPOOL;
        return 0;
    }
    extent->where = index->kind == GR_TAR ? GR_IN_ARCHIVE : GR_IN_FILE;
    if (index->kind == GR_FOLDER)
        extent->path = gr_format(err, "%s%s%s", index->path, *gr_base_name(index->path) ? "/" : "",
                                 member->name);
    else
        extent->path = gr_format(err, "%s", index->kind == GR_TAR ? index->path : member->name);
    return extent->path ? 0 : -1;
}

gr_layer *gr_index_attach(const gr_index *index, const gr_member *member, const char *suffix,
                          gr_sample *sample, gr_error *err)
{
    gr_extent extent;
    if (locate(&extent, index, member, err) < 0)
        return NULL;
    char *origin = extent.where == GR_IN_FILE
                       ? gr_format(err, "'%s'", extent.path)
                       : gr_format(err, "'%s' in '%s'", member->name, index->path);
    gr_layer *layer = gr_sample_add(sample, suffix, origin, err);
    if (!layer) {
        free(extent.path);
        return NULL;
    }
    /* A spool is released as soon as it has been read through. */
    if (extent.where == GR_IN_SPOOL)
        return gr_extent_read(&layer->bytes, &extent, layer->origin, err) < 0 ? NULL : layer;
    layer->extent = extent;
    return layer;
}

int gr_index_read(gr_bytes *out, const gr_index *index, size_t sample, const char *layer,
                  gr_error *err)
{
    const gr_member *member = gr_group_layer(&index->samples[sample], layer);
    gr_extent extent;
    if (!member)
        return gr_fail(err, "'%s' has no %s layer", index->samples[sample].members->key, layer);
    if (locate(&extent, index, member, err) < 0)
        return -1;
    int rc = gr_extent_read(out, &extent, member->name, err);
    free(extent.path);
    return rc;
}
