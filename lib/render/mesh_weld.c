/* assimp can do this too, but takes twice as long over it as over all the rest of reading. */
#include "mesh.h"

#include <stdlib.h>
#include <string.h>

/* The bits of a vertex: files repeat theirs exactly. */
typedef struct {
    uint32_t words[sizeof(gr_vertex) / sizeof(uint32_t)];
} vertex_bits;

static vertex_bits bits_of(const gr_vertex *vertex)
{
    vertex_bits bits;
    memcpy(&bits, vertex, sizeof bits);
    for (size_t i = 0; i < GR_COUNT(bits.words); i++)
        if (bits.words[i] == 1U << 31) /* -0 is 0 */
            bits.words[i] = 0;
    return bits;
}

/* The slot that holds its like, counted from 1, or else an empty one. */
static uint32_t *find_slot(uint32_t *slots, size_t count, const gr_mesh *mesh, vertex_bits bits)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < GR_COUNT(bits.words); i++)
        hash = (hash ^ hash >> 32 ^ bits.words[i]) * 0x9e3779b97f4a7c15U;
    size_t at = (hash >> 32) * count >> 32;
    while (slots[at] &&
           memcmp(bits_of(&mesh->vertices[slots[at] - 1]).words, bits.words, sizeof bits) != 0)
        at = at + 1 < count ? at + 1 : 0;
    return &slots[at];
}

int gr_mesh_weld(gr_mesh *mesh, gr_error *err)
{
    size_t count = mesh->vertex_count;
    uint32_t *places = gr_alloc(3 * count, sizeof *places, err), kept = 0;
    if (!places)
        return -1;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        places[mesh->triangles[i / 3].corners[i % 3]] = 1;
    for (size_t i = 0; i < count; i++) {
        if (!places[i])
            continue;
        uint32_t *slot = find_slot(places + count, 2 * count, mesh, bits_of(&mesh->vertices[i]));
        if (!*slot) {
            mesh->vertices[kept++] = mesh->vertices[i];
            *slot = kept;
        }
        places[i] = *slot - 1;
    }
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t *corner = &mesh->triangles[i / 3].corners[i % 3];
        *corner = places[*corner];
    }
    mesh->vertex_count = kept;
    free(places);
    return 0;
}
