/* Distances to a mesh. Points spread over its triangles seed the nodes round them, two sweeps pass
 * the nearest point on to the rest, and a flood from outside finds what is enclosed. That needs no
 * watertight or consistently wound mesh. */
#include <grabar/render.h>

#include <stdlib.h>

#define NODES 250000.0f
#define FINEST_CELL 0.0012f
#define MARGIN 0.015f
/* No surface passes between two neighbouring nodes that are both this many cells from it. */
#define WALL 0.62f

typedef struct {
    gr_distance_grid *grid; /* holds squared distances until the end */
    gr_vec3 *nearest;
    int strides[3], count;
} grid_builder;

static gr_vec3 node_position(const gr_distance_grid *grid, int x, int y, int z)
{
    return gr_along(grid->origin, gr_v3((float)x, (float)y, (float)z), grid->cell);
}

static void offer(const grid_builder *builder, int node, gr_vec3 position, gr_vec3 point)
{
    gr_vec3 offset = gr_sub(point, position);
    if (gr_dot(offset, offset) < builder->grid->distances[node]) {
        builder->grid->distances[node] = gr_dot(offset, offset);
        builder->nearest[node] = point;
    }
}

static void seed_point(const grid_builder *builder, gr_vec3 point)
{
    gr_vec3 cell = gr_scale(gr_sub(point, builder->grid->origin), 1 / builder->grid->cell);
    for (int i = 0; i < 8; i++) {
        int x = (int)cell.x + (i & 1), y = (int)cell.y + (i >> 1 & 1), z = (int)cell.z + (i >> 2);
        offer(builder, x + y * builder->strides[1] + z * builder->strides[2],
              node_position(builder->grid, x, y, z), point);
    }
}

/* In lines from the shortest side towards the far corner, so that slivers cost little. */
static void seed_triangle(const grid_builder *builder, gr_vec3 a, gr_vec3 b, gr_vec3 c)
{
    for (int i = 0; i < 2 && gr_distance(b, c) > GR_MIN(gr_distance(a, b), gr_distance(a, c));
         i++) {
        gr_vec3 first = a;
        a = b, b = c, c = first;
    }
    float density = 2.2f / builder->grid->cell;
    int lines = 1 + (int)(density * GR_MAX(gr_distance(a, b), gr_distance(a, c)));
    for (int line = 0; line <= lines; line++) {
        float share = (float)line / (float)lines;
        gr_vec3 from = gr_mix(a, b, share), to = gr_mix(a, c, share);
        int steps = 1 + (int)(density * gr_distance(from, to));
        for (int step = 0; step <= steps; step++)
            seed_point(builder, gr_mix(from, to, (float)step / (float)steps));
    }
}

/* Visits the nodes in rising or falling order, and offers each the points of those just before. */
static void sweep(const grid_builder *builder, int direction)
{
    const int *sizes = builder->grid->sizes, *strides = builder->strides;
    for (int i = 0; i < builder->count; i++) {
        int node = direction > 0 ? i : builder->count - 1 - i;
        gr_vec3 position = node_position(builder->grid, node % sizes[0],
                                         node / strides[1] % sizes[1], node / strides[2]);
        for (int axis = 0; axis < 3; axis++) {
            int before = node - direction * strides[axis];
            if (before >= 0 && before < builder->count &&
                builder->grid->distances[before] < INFINITY)
                offer(builder, node, position, builder->nearest[before]);
        }
    }
}

/* Starts with all nodes off the wall negative, and turns back those that the outside reaches. Steps
 * that wrap round a row land in the margin, which is outside too. */
static void find_inside(const grid_builder *builder, int *stack)
{
    float *distances = builder->grid->distances;
    for (int node = 0; node < builder->count; node++) {
        float distance = sqrtf(distances[node]);
        distances[node] = distance > WALL * builder->grid->cell ? -distance : distance;
    }
    int depth = 0;
    distances[stack[depth++] = 0] *= -1;
    while (depth) {
        int node = stack[--depth];
        for (int i = 0; i < 6; i++) {
            int next = node + (i % 2 ? -1 : 1) * builder->strides[i / 2];
            if (next >= 0 && next < builder->count && distances[next] < 0)
                distances[stack[depth++] = next] *= -1;
        }
    }
}

static void fill(const grid_builder *builder, const gr_mesh *mesh, int *stack)
{
    for (int node = 0; node < builder->count; node++)
        builder->grid->distances[node] = INFINITY;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i].corners;
        seed_triangle(builder, mesh->vertices[corners[0]].position,
                      mesh->vertices[corners[1]].position, mesh->vertices[corners[2]].position);
    }
    for (int pass = 0; pass < 4; pass++)
        sweep(builder, pass % 2 ? -1 : 1);
    find_inside(builder, stack);
}

int gr_distance_grid_make(gr_distance_grid *out, const gr_mesh *mesh, gr_error *err)
{
    *out = (gr_distance_grid){0};
    gr_vec3 low, high;
    gr_mesh_bounds(mesh, &low, &high);
    gr_vec3 size = gr_along(gr_sub(high, low), gr_v3(2, 2, 2), MARGIN);
    if (!mesh->triangle_count || !(gr_length(size) < 100))
        return gr_fail(err, "the mesh is empty, or over 100 m long");
    out->cell = GR_MAX(cbrtf(size.x * size.y * size.z / NODES), FINEST_CELL);
    out->origin = gr_along(low, gr_v3(-1, -1, -1), MARGIN + out->cell);
    out->sizes[0] = (int)(size.x / out->cell) + 4;
    out->sizes[1] = (int)(size.y / out->cell) + 4;
    out->sizes[2] = (int)(size.z / out->cell) + 4;
    grid_builder builder = {.grid = out,
                            .strides = {1, out->sizes[0], out->sizes[0] * out->sizes[1]}};
    builder.count = builder.strides[2] * out->sizes[2];
    out->distances = gr_alloc((size_t)builder.count, sizeof *out->distances, err);
    builder.nearest = gr_alloc((size_t)builder.count, sizeof *builder.nearest, err);
    int *stack = gr_alloc((size_t)builder.count, sizeof *stack, err);
    bool has_memory = out->distances && builder.nearest && stack;
    if (has_memory)
        fill(&builder, mesh, stack);
    else
        gr_distance_grid_free(out);
    free(builder.nearest);
    free(stack);
    return has_memory ? 0 : -1;
}

void gr_distance_grid_free(gr_distance_grid *grid)
{
    if (!grid)
        return;
    free(grid->distances);
    *grid = (gr_distance_grid){0};
}

float gr_distance_grid_at(const gr_distance_grid *grid, gr_vec3 point)
{
    gr_vec3 wanted = gr_scale(gr_sub(point, grid->origin), 1 / grid->cell);
    gr_vec3 last = {(float)grid->sizes[0] - 1.001f, (float)grid->sizes[1] - 1.001f,
                    (float)grid->sizes[2] - 1.001f};
    gr_vec3 at = gr_lowest(gr_highest(wanted, gr_v3(0, 0, 0)), last);
    int x = (int)at.x, y = (int)at.y, z = (int)at.z;
    gr_vec3 share = gr_sub(at, gr_v3((float)x, (float)y, (float)z));
    float distance = 0;
    for (int i = 0; i < 4; i++) {
        int node = x + grid->sizes[0] * (y + (i & 1) + grid->sizes[1] * (z + i / 2));
        const float *pair = grid->distances + node;
        distance += (pair[0] + (pair[1] - pair[0]) * share.x) * (i & 1 ? share.y : 1 - share.y) *
                    (i / 2 ? share.z : 1 - share.z);
    }
    float beyond = gr_distance(wanted, at) * grid->cell;
    return beyond > 0 ? sqrtf(distance * distance + beyond * (beyond + 2 * MARGIN)) : distance;
}
