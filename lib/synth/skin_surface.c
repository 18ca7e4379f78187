/* The resting hand as an implicit surface, meshed by surface nets (Gibson, 1998). */
#include "blend.h"
#include "skin.h"

#include <stdlib.h>

#define CELL 0.003f

enum { COLUMNS = 59, ROWS = 97, LAYERS = 40, ARM_ROWS = 27 };

/* Muscle, fat and webbing: rounded cones that melt into the palm over `blend` metres. */
static const struct {
    gr_vec3 from, to;
    float from_radius, to_radius, blend;
} flesh[] = {
    {{0.011f, 0.024f, 0.011f}, {0.034f, 0.044f, 0.022f}, 0.0150f, 0.0125f, 0.008f}, /* thenar */
    {{-0.017f, 0.021f, 0.009f},
     {-0.031f, 0.064f, 0.007f},
     0.0135f,
     0.0100f,
     0.008f}, /* hypothenar */
    {{0.026f, 0.095f, 0.005f},
     {0.005f, 0.100f, 0.004f},
     0.0085f,
     0.0075f,
     0.006f}, /* finger mounds */
    {{0.005f, 0.100f, 0.004f}, {-0.015f, 0.095f, 0.005f}, 0.0075f, 0.0075f, 0.004f},
    {{-0.015f, 0.095f, 0.005f}, {-0.033f, 0.083f, 0.008f}, 0.0075f, 0.0075f, 0.004f},
    {{0.046f, 0.052f, 0.024f},
     {0.029f, 0.074f, 0.005f},
     0.0065f,
     0.0065f,
     0.011f}, /* thumb's web */
    {{0.029f, 0.036f, 0.005f},
     {0.034f, 0.060f, 0.005f},
     0.0115f,
     0.0095f,
     0.008f}, /* interosseous */
    {{-0.020f, -0.012f, -0.009f}, {-0.019f, -0.03f, -0.006f}, 0.0075f, 0.0060f, 0.008f}, /* ulna */
};

static float melt(float a, float b, float width)
{
    float overlap = GR_MAX(width - fabsf(a - b), 0.0f);
    return GR_MIN(a, b) - overlap * overlap / (4 * width);
}

/* Oval at the wrist, and round by the elbow. */
static float arm_distance(gr_vec3 point)
{
    float back = -point.y, swell = ramp(0.015f, 0.21f, back), upper = ramp(0.27f, 0.45f, back);
    float half_width = mix(0.0275f, 0.041f, swell) + 0.003f * upper;
    float half_depth = mix(0.0185f, 0.036f, swell) + 0.008f * upper;
    float beyond = point.y - GR_CLAMP(point.y, -0.62f, 0.004f);
    gr_vec3 scaled = {point.x / half_width, beyond / half_depth, (point.z - 0.001f) / half_depth};
    return (gr_length(scaled) - 1) * half_depth;
}

static float palm_distance(const hand_skeleton *rest, gr_vec3 point)
{
    float distance = bone_distance(&rest->bones[bone_of(INDEX, 0)], point);
    for (int digit = MIDDLE; digit < DIGITS; digit++)
        distance = melt(distance, bone_distance(&rest->bones[bone_of(digit, 0)], point),
                        mix(0.009f, 0.005f, ramp(0.05f, 0.085f, point.y)));
    distance = melt(distance, bone_distance(&rest->bones[bone_of(THUMB, 1)], point), 0.008f);
    distance = melt(distance, arm_distance(point), 0.010f);
    for (size_t i = 0; i < GR_COUNT(flesh); i++) {
        float share = gr_segment_share(flesh[i].from, flesh[i].to, point);
        float to_axis = gr_distance(point, gr_mix(flesh[i].from, flesh[i].to, share));
        float radius = mix(flesh[i].from_radius, flesh[i].to_radius, share);
        distance = melt(distance, to_axis - radius, flesh[i].blend);
    }
    return distance;
}

/* Between its joints a phalanx is narrower and padded below; the last is flat under its nail. */
static float phalanx_distance(const hand_bone *bone, gr_vec3 point, bool is_last)
{
    gr_vec3 local = gr_pose_inner(&bone->frame, point);
    float share = GR_CLAMP(local.y / bone->length, 0.0f, 1.0f), belly = 4 * share * (1 - share);
    local.y -= share * bone->length;
    local.z -= 0.0008f * belly + (is_last ? 0.0004f * share : 0);
    local.z *= is_last ? mix(1.06f, 1.2f, share) : 1.06f - 0.06f * belly;
    return gr_length(local) - bone_radius(bone, share) + (is_last ? -0.0004f : 0.0003f) * belly;
}

int gr_nearest_digit(const hand_skeleton *rest, gr_vec3 point, float distances[DIGITS])
{
    int nearest = 0;
    for (int digit = 0; digit < DIGITS; digit++) {
        distances[digit] = 1;
        for (int link = first_free_link(digit); link < LINKS; link++) {
            float distance =
                phalanx_distance(&rest->bones[bone_of(digit, link)], point, link == LINKS - 1);
            distances[digit] = GR_MIN(distances[digit], distance);
        }
        if (distances[digit] < distances[nearest])
            nearest = digit;
    }
    return nearest;
}

static float skin_distance(const hand_skeleton *rest, gr_vec3 point)
{
    if (point.y < -0.06f)
        return arm_distance(point);
    if (point.y < 0.02f)
        return palm_distance(rest, point);
    float distances[DIGITS], digit = distances[gr_nearest_digit(rest, point, distances)];
    return point.y > 0.135f ? digit : melt(palm_distance(rest, point), digit, 0.004f);
}

/* Cells grow up the arm, where there is little shape to follow. */
static float cell_growth(int row)
{
    return 1 + 2.6f * ramp(ARM_ROWS - 2, ARM_ROWS - 16, (float)row);
}

static gr_vec3 node_position(int column, int row, int layer)
{
    float up_arm = (float)GR_MAX(ARM_ROWS - row, 0), growth = cell_growth(row);
    float y = (float)(row - ARM_ROWS) * CELL - 0.012f - 0.000034f * up_arm * up_arm * up_arm;
    return gr_v3(((float)column * CELL - 0.075f) * growth, y,
                 ((float)layer * CELL - 0.049f) * growth);
}

typedef struct {
    float distance[ROWS][LAYERS][COLUMNS];
    uint32_t vertex[ROWS][LAYERS][COLUMNS]; /* of the cell whose lowest corner is this node */
} lattice;

/* Far from the skin only the sign matters, so one distance serves several nodes. */
static void sample_line(float *line, const hand_skeleton *rest, int row, int layer)
{
    for (int column = 0; column < COLUMNS;) {
        float distance = skin_distance(rest, node_position(column, row, layer));
        int served = GR_MAX((int)(0.8f * fabsf(distance) / (CELL * cell_growth(row))), 1);
        for (; served && column < COLUMNS; served--)
            line[column++] = distance;
    }
}

gr_vertex gr_skin_settle(const hand_skeleton *rest, gr_vec3 point)
{
    static const gr_vec3 corners[] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    gr_vec3 slope = {0};
    for (size_t i = 0; i < GR_COUNT(corners); i++)
        slope =
            gr_along(slope, corners[i], skin_distance(rest, gr_along(point, corners[i], 0.0004f)));
    gr_vec3 normal = gr_unit(slope);
    return (gr_vertex){.position = gr_along(point, normal, -skin_distance(rest, point)),
                       .normal = normal,
                       .color = {1, 1, 1}};
}

/* The mean of the points where the skin crosses the cell's edges, if it does. */
static bool find_crossing(const lattice *grid, int column, int row, int layer, gr_vec3 *mean)
{
    float distances[8];
    int inside = 0, crossings = 0;
    for (int i = 0; i < 8; i++) {
        distances[i] = grid->distance[row + (i >> 1 & 1)][layer + (i >> 2)][column + (i & 1)];
        inside += distances[i] < 0;
    }
    if (inside % 8 == 0)
        return false;
    gr_vec3 sum = {0};
    for (int from = 0; from < 8; from++)
        for (int axis = 1; axis < 8; axis *= 2) {
            int to = from | axis;
            if ((distances[from] < 0) == (distances[to] < 0))
                continue;
            gr_vec3 a =
                node_position(column + (from & 1), row + (from >> 1 & 1), layer + (from >> 2));
            gr_vec3 b = node_position(column + (to & 1), row + (to >> 1 & 1), layer + (to >> 2));
            sum = gr_add(sum, gr_mix(a, b, distances[from] / (distances[from] - distances[to])));
            crossings++;
        }
    *mean = gr_scale(sum, 1 / (float)crossings);
    return true;
}

/* Each crossed edge from the cell's lowest corner joins the four cells round it. */
static void join_cell(gr_mesh *mesh, const lattice *grid, int column, int row, int layer)
{
    static const int strides[] = {1, LAYERS * COLUMNS, COLUMNS, 1, LAYERS * COLUMNS};
    int node = column + row * strides[1] + layer * strides[2];
    const float *distance = (const float *)grid->distance + node;
    const uint32_t *vertex = (const uint32_t *)grid->vertex + node;
    for (int axis = 0; axis < 3; axis++) {
        bool inside = distance[0] < 0;
        if (inside == (distance[strides[axis]] < 0))
            continue;
        int u = strides[axis + (inside ? 1 : 2)], v = strides[axis + (inside ? 2 : 1)];
        gr_mesh_add_quad(mesh, vertex[0], vertex[-u], vertex[-u - v], vertex[-v]);
    }
}

static int mesh_lattice(gr_mesh *mesh, lattice *grid, const hand_skeleton *rest, gr_error *err)
{
    for (int row = 0; row < ROWS - 1; row++)
        for (int layer = 0; layer < LAYERS - 1; layer++)
            for (int column = 0; column < COLUMNS - 1; column++) {
                gr_vec3 crossing;
                if (!find_crossing(grid, column, row, layer, &crossing))
                    continue;
                if (gr_mesh_reserve(mesh, 1, 6, err) < 0)
                    return -1;
                grid->vertex[row][layer][column] = (uint32_t)mesh->vertex_count;
                mesh->vertices[mesh->vertex_count++] = gr_skin_settle(rest, crossing);
                if (column && row && layer)
                    join_cell(mesh, grid, column, row, layer);
            }
    return 0;
}

int gr_skin_surface(gr_mesh *mesh, const hand_skeleton *rest, gr_error *err)
{
    lattice *grid = gr_alloc(1, sizeof *grid, err);
    if (!grid)
        return -1;
    for (int row = 0; row < ROWS; row++)
        for (int layer = 0; layer < LAYERS; layer++)
            sample_line(grid->distance[row][layer], rest, row, layer);
    int status = mesh_lattice(mesh, grid, rest, err);
    free(grid);
    return status;
}
