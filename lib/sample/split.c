#include <grabar/curate.h>

#include "layer.h"

#include <grabar/clip.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t *gr_permutation(size_t count, uint64_t seed, gr_error *err)
{
    size_t *order = gr_alloc(count, sizeof *order, err);
    gr_rng rng = gr_rng_make(seed, 0);
    for (size_t i = 0; order && i < count; i++) {
        size_t other = gr_rng_below(&rng, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

static bool take_part(gr_shares *parts, const char **text)
{
    size_t length = strcspn(*text, "=,/");
    if (parts->count == GR_MAX_PARTS || !length || length >= sizeof *parts->names ||
        **text == '.' || (*text)[length] != '=')
        return false;
    char *name = parts->names[parts->count], *end;
    memcpy(name, *text, length);
    for (int i = 0; i < parts->count; i++)
        if (!strcmp(parts->names[i], name))
            return false;
    double share = parts->shares[parts->count++] = strtod(*text + length + 1, &end);
    *text = end + strspn(end, ", ");
    return share > 0 && share < 1e15 && (!*end || *end == ',');
}

int gr_shares_parse(gr_shares *out, const char *text, gr_error *err)
{
    *out = (gr_shares){0};
    bool sound = true;
    double sum = 0;
    for (const char *at = text; *at && (sound = take_part(out, &at));)
        sum += out->shares[out->count - 1];
    if (!sound || out->count < 2)
        return gr_fail(err, "'%s' is not 2 to %d different NAME=SHARE, as in train=0.9,val=0.1",
                       text, GR_MAX_PARTS);
    for (int i = 0; i < out->count; i++)
        out->shares[i] /= sum;
    return 0;
}

typedef struct {
    char *group;
    size_t index;
} member;

static char *group_of(const gr_dataset *dataset, size_t index, const char *field, gr_error *err)
{
    gr_sample *sample = gr_dataset_load(dataset, index, err);
    char *group = NULL;
    if (sample && field) {
        group = gr_sample_field(sample, field, err);
    } else if (sample && gr_sample_json(sample, err)) {
        char name[GR_MAX_KEY];
        const char *clip = gr_sample_clip(name, sample);
        group = gr_format(err, "%s%s", clip ? "/" : "", clip ? clip : sample->key);
    }
    gr_sample_free(sample);
    return group;
}

static int by_group(const void *a, const void *b)
{
    return strcmp(((const member *)a)->group, ((const member *)b)->group);
}

/* The part that is furthest behind its share, counting half of this group as dealt. Once the groups
 * left are only enough for the empty parts, it is one of those. */
static int neediest(const gr_shares *parts, const size_t *sizes, size_t group, size_t groups_left)
{
    size_t empty = 0;
    for (int i = 0; i < parts->count; i++)
        empty += !sizes[i];
    int best = 0;
    double least = INFINITY;
    for (int i = 0; i < parts->count; i++) {
        double fullness = ((double)sizes[i] + (double)group / 2) / parts->shares[i];
        if (fullness < least && (groups_left > empty || !sizes[i])) {
            least = fullness;
            best = i;
        }
    }
    return best;
}

static int deal(uint8_t *part_of, const member *sorted, size_t count, const gr_shares *parts,
                uint64_t seed, gr_error *err)
{
    size_t *starts = gr_alloc(count + 1, sizeof *starts, err), groups = 0;
    if (!starts)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (!i || by_group(&sorted[i], &sorted[i - 1]))
            starts[groups++] = i;
    starts[groups] = count;
    size_t *order = NULL, sizes[GR_MAX_PARTS] = {0};
    if (groups < (size_t)parts->count)
        gr_error_set(err, "cannot make %d parts of %zu group%s (a clip, or one value of --by)",
                     parts->count, groups, groups == 1 ? "" : "s");
    else
        order = gr_permutation(groups, seed, err);
    for (size_t turn = 0; order && turn < groups; turn++) {
        size_t first = starts[order[turn]], end = starts[order[turn] + 1];
        int part = neediest(parts, sizes, end - first, groups - turn);
        sizes[part] += end - first;
        for (size_t i = first; i < end; i++)
            part_of[sorted[i].index] = (uint8_t)part;
    }
    int rc = order ? 0 : -1;
    free(order);
    free(starts);
    return rc;
}

uint8_t *gr_split(const gr_dataset *dataset, const gr_shares *parts, const char *field,
                  uint64_t seed, gr_error *err)
{
    size_t count = gr_dataset_count(dataset), loaded = 0;
    member *members = gr_alloc(count, sizeof *members, err);
    if (!members)
        return NULL;
    for (; loaded < count && (members[loaded].group = group_of(dataset, loaded, field, err));
         loaded++)
        members[loaded].index = loaded;
    uint8_t *part_of = loaded == count ? gr_alloc(count, 1, err) : NULL;
    qsort(members, loaded, sizeof *members, by_group);
    if (part_of && deal(part_of, members, count, parts, seed, err) < 0) {
        free(part_of);
        part_of = NULL;
    }
    while (loaded)
        free(members[--loaded].group);
    free(members);
    return part_of;
}
