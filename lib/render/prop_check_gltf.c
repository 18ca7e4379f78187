#include "prop_check.h"

#include <grabar/json.h>
#include <grabar/render.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GLB_HEADER = 20, MAX_NODE_DEPTH = 256, MAX_CORNERS = 3 * GR_MAX_TRIANGLES };

/* One for each accessor, mesh and node, by its index in the file. */
typedef struct {
    double accessor_count, mesh_corners;
    int parent;         /* the index plus one, or 0 */
    const cJSON *scene; /* the last to list it */
} entry;

typedef struct {
    const cJSON *json;
    entry *entries;
    int count;
} survey;

static const cJSON *first_of(const cJSON *object, const char *list)
{
    const cJSON *found = cJSON_GetObjectItemCaseSensitive(object, list);
    return found ? found->child : NULL;
}

/* Any bad index gives one spare entry, and is left for assimp to name. */
static entry *entry_at(const survey *s, double index)
{
    return &s->entries[index >= 0 && index < s->count ? (int)index : s->count];
}

static int check_counts(const survey *s, gr_error *err)
{
    entry *next = s->entries;
    for (const cJSON *item = first_of(s->json, "accessors"); item; item = item->next, next++)
        if ((next->accessor_count = gr_number_in(item, "count")) > MAX_CORNERS)
            return gr_fail(err, "an accessor has over %d values", MAX_CORNERS);
    next = s->entries;
    for (const cJSON *mesh = first_of(s->json, "meshes"); mesh; mesh = mesh->next, next++)
        for (const cJSON *part = first_of(mesh, "primitives"); part; part = part->next) {
            const cJSON *attributes = cJSON_GetObjectItemCaseSensitive(part, "attributes");
            next->mesh_corners +=
                fmax(entry_at(s, gr_number_in(part, "indices"))->accessor_count,
                     fmax(entry_at(s, gr_number_in(attributes, "POSITION"))->accessor_count, 0));
        }
    double corners = 0;
    for (const cJSON *node = first_of(s->json, "nodes"); node; node = node->next)
        corners += entry_at(s, gr_number_in(node, "mesh"))->mesh_corners;
    if (corners > MAX_CORNERS)
        return gr_fail(err, "it has over %d triangles; simplify it", GR_MAX_TRIANGLES);
    return 0;
}

/* A node that is reached twice is copied, with all that is below it. */
static int check_nodes(const survey *s, gr_error *err)
{
    int number = 1;
    bool shared = false;
    for (const cJSON *node = first_of(s->json, "nodes"); node; node = node->next, number++)
        for (const cJSON *child = first_of(node, "children"); child; child = child->next) {
            entry *below = entry_at(s, cJSON_GetNumberValue(child));
            shared |= below->parent != 0;
            below->parent = number;
        }
    for (const cJSON *scene = first_of(s->json, "scenes"); scene; scene = scene->next)
        for (const cJSON *root = first_of(scene, "nodes"); root; root = root->next) {
            entry *top = entry_at(s, cJSON_GetNumberValue(root));
            shared |= top->scene == scene;
            top->scene = scene;
        }
    if (shared)
        return gr_fail(err, "a node is listed twice, which glTF forbids");
    for (int i = 0; i < s->count; i++)
        for (int at = i, depth = 1; s->entries[at].parent; at = s->entries[at].parent - 1)
            if (++depth > MAX_NODE_DEPTH)
                return gr_fail(err, "its nodes are nested more than %d deep", MAX_NODE_DEPTH);
    return 0;
}

/* assimp crashes on a skin that lacks these, though glTF allows it. */
static int check_skins(const cJSON *json, gr_error *err)
{
    for (const cJSON *skin = first_of(json, "skins"); skin; skin = skin->next)
        if (isnan(gr_number_in(skin, "inverseBindMatrices")))
            return gr_fail(err, "a skin has no inverseBindMatrices; export it with them");
    return 0;
}

int gr_check_gltf(const gr_mapping *file, gr_error *err)
{
    static const char *const lists[] = {"accessors", "meshes", "nodes"};
    size_t start = file->size > GLB_HEADER && !memcmp(file->data, "glTF", 4) ? GLB_HEADER : 0;
    cJSON *json = cJSON_ParseWithLength((const char *)file->data + start, file->size - start);
    if (!json)
        return gr_fail(err, "its JSON is cut short, malformed or nested too deeply");
    survey s = {.json = json};
    for (size_t i = 0; i < GR_COUNT(lists); i++) {
        int count = cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(json, lists[i]));
        s.count = GR_MAX(s.count, count);
    }
    s.entries = gr_alloc((size_t)s.count + 1, sizeof *s.entries, err);
    bool sound = s.entries && check_skins(json, err) == 0 && check_nodes(&s, err) == 0 &&
                 check_counts(&s, err) == 0;
    free(s.entries);
    cJSON_Delete(json);
    return sound ? 0 : -1;
}
