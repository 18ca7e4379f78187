#include "catalogue.h"

#include "blend.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *gr_synth_family(int index, bool *is_default)
{
    const solid_family *family = gr_solid_family(index);
    if (!family)
        return NULL;
    *is_default = !family->held_out;
    return family->name;
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && !strncasecmp(text, word, length);
}

/* Sets a bit for each family that the list names. */
static int parse_families(uint64_t *chosen, const char *list, gr_error *err)
{
    *chosen = 0;
    for (const char *name = list; *(name += strspn(name, ", "));) {
        size_t length = strcspn(name, ", ");
        uint64_t named = 0;
        const solid_family *family;
        for (int i = 0; (family = gr_solid_family(i)); i++)
            if (is_word(name, length, family->name) || is_word(name, length, "all") ||
                (is_word(name, length, "default") && !family->held_out))
                named |= (uint64_t)1 << i;
        if (!named)
            return gr_fail(err, "there is no object '%.*s'", (int)length, name);
        *chosen |= named;
        name += length;
    }
    return *chosen ? 0 : gr_fail(err, "the list of objects is empty");
}

int gr_synth_check_objects(const char *objects, gr_error *err)
{
    uint64_t chosen;
    return parse_families(&chosen, objects, err);
}

int gr_catalogue_make(object_catalogue *catalogue, const gr_synth_options *options, gr_error *err)
{
    *catalogue = (object_catalogue){0};
    uint64_t chosen = 0;
    if ((options->objects || !options->mesh_count) &&
        parse_families(&chosen, options->objects ? options->objects : "default", err) < 0)
        return -1;
    size_t count = (size_t)__builtin_popcountll(chosen) + (size_t)options->mesh_count;
    catalogue_entry *entries = catalogue->entries = gr_alloc(count, sizeof *entries, err);
    if (!entries)
        return -1;
    const solid_family *family;
    for (int i = 0; (family = gr_solid_family(i)); i++)
        if (chosen >> i & 1)
            entries[catalogue->count++] = (catalogue_entry){.name = family->name, .family = family};
    for (int i = 0; i < options->mesh_count; i++) {
        catalogue_entry *entry = &entries[catalogue->count++];
        *entry =
            (catalogue_entry){.name = options->meshes[i].name, .prop = &options->meshes[i].prop};
        if (gr_distance_grid_make(&entry->grid, &entry->prop->mesh, err) < 0)
            return gr_wrap(err, "'%s'", entry->name);
    }
    return 0;
}

void gr_catalogue_free(object_catalogue *catalogue)
{
    for (int i = 0; i < catalogue->count; i++)
        gr_distance_grid_free(&catalogue->entries[i].grid);
    free(catalogue->entries);
}

static gr_vec3 random_surface_point(const gr_mesh *mesh, gr_rng *rng)
{
    const uint32_t *corners = mesh->triangles[gr_rng_below(rng, mesh->triangle_count)].corners;
    gr_vec3 on_edge = gr_mix(mesh->vertices[corners[0]].position,
                             mesh->vertices[corners[1]].position, between(rng, 0, 1));
    return gr_mix(on_edge, mesh->vertices[corners[2]].position, between(rng, 0, 0.6f));
}

/* The bounds, in `frame`, of a slice of the surface that is a hand wide, about y = 0. */
static void measure_slice(const gr_mesh *mesh, const gr_pose *frame, gr_rng *rng, gr_vec3 *centre,
                          gr_vec3 *half)
{
    gr_vec3 low = {0}, high = {0};
    for (int i = 0; i < 200; i++) {
        gr_vec3 local = gr_pose_inner(frame, random_surface_point(mesh, rng));
        if (fabsf(local.y) < 0.035f) {
            low = gr_lowest(low, local);
            high = gr_highest(high, local);
        }
    }
    *centre = gr_mix(low, high, 0.5f);
    *half = gr_sub(high, *centre);
}

/* Takes a slice across one of the mesh's axes, mostly the longest, and holds it as its size allows.
 * Many guesses fail, and the solver throws those away. */
static solid_grip guess_grip(const catalogue_entry *entry, gr_rng *rng)
{
    static const gr_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const int *sizes = entry->grid.sizes;
    int axis = sizes[0] > sizes[1] && sizes[0] > sizes[2] ? 0 : sizes[1] > sizes[2] ? 1 : 2;
    if (gr_rng_chance(rng, 0.2f))
        axis = (int)gr_rng_below(rng, 3);
    gr_vec3 start = random_surface_point(&entry->prop->mesh, rng), centre, half;
    start = gr_along(start, axes[axis], -between(rng, 0, 1) * gr_dot(start, axes[axis]));
    gr_vec3 up = gr_scale(axes[axis], gr_rng_chance(rng, 0.5f) ? 1 : -1);
    gr_pose slice = gr_pose_aim(start, up, axes[(axis + 1) % 3]);
    measure_slice(&entry->prop->mesh, &slice, rng, &centre, &half);
    solid_grip grip = {GRIP_POWER, gr_pose_point(&slice, centre), up, slice.z, .spin = GR_PI};
    float thin = GR_MIN(half.x, half.z), wide = GR_MAX(half.x, half.z);
    float side = gr_rng_chance(rng, 0.5f) ? 1 : -1;
    gr_vec3 across = gr_scale(half.x < half.z ? slice.x : slice.z, side);
    if (wide > 0.065f || wide < 0.008f || gr_rng_chance(rng, 0.08f)) {
        grip = (solid_grip){GRIP_PINCH, grip.centre, up, gr_cross(up, across), .spin = 0.4f};
        grip.centre = gr_along(grip.centre, grip.facing, -GR_MAX(wide - 0.02f, 0.0f));
    } else if (wide > 2.5f * thin && wide > 0.02f) {
        grip = (solid_grip){GRIP_FLAT, grip.centre, up, across, .spin = 0.5f};
    } else if (wide < 0.022f && gr_rng_chance(rng, 0.6f)) {
        grip.kind = GRIP_HANDLE;
    }
    return grip;
}

void gr_catalogue_build(solid *object, const catalogue_entry *entry, gr_rng *rng)
{
    object->part_count = 0;
    object->grid = entry->family ? NULL : &entry->grid;
    if (entry->family)
        entry->family->build(object, rng);
    else
        object->grip = guess_grip(entry, rng);
}
