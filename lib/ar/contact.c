#include "contact.h"

#include <stdlib.h>

enum { OUTSIDE, BARE, FRONT, UNREACHED = -1 };

#define CELL 0.0015f
/* The part of a finger that touches things, from its tip. */
#define FINGERTIP 0.022f
/* Half the width of the widest speck. */
#define SPECK 0.004f
/* From the middle of a grip to past the tips of the open fingers. */
#define HAND_REACH 0.13f
/* How far under the surface that is seen a control may lie, beyond its radius. */
#define SUNKEN 0.003f

static float distance_of(const gr_camera *camera, gr_vec3 point)
{
    return camera->model == GR_EQUIRECTANGULAR ? gr_length(point) : point.z;
}

static bool covers(const gr_image *object, int x, int y)
{
    return gr_image_at(object, x, y)[3] >= GR_COVERED;
}

/* The grid spans the object, with one ring of cells outside it. */
static int lay_grid(contact_map *map, gr_error *err)
{
    const contact_view *view = &map->view;
    float pixel = GR_MAX(distance_of(view->camera, view->pose.origin), 0.02f) / view->camera->fx;
    int side = map->side = (int)GR_CLAMP(CELL / pixel + 0.5f, 1, 64);
    int left = view->object->width, right = 0, top = view->object->height, bottom = 0;
    for (int y = 0; y < view->object->height; y += side)
        for (int x = 0; x < view->object->width; x += side)
            if (covers(view->object, x, y)) {
                left = GR_MIN(left, x);
                right = GR_MAX(right, x);
                top = GR_MIN(top, y);
                bottom = y;
            }
    map->cell_size = (float)side * pixel;
    map->left = left - side;
    map->top = top - side;
    map->columns = GR_MAX(right - left, 0) / side + 3;
    map->rows = GR_MAX(bottom - top, 0) / side + 3;
    size_t count = (size_t)map->columns * (size_t)map->rows;
    if (gr_reserve(&map->cells, &map->cell_capacity, count, sizeof *map->cells, err) < 0)
        return -1;
    return gr_reserve(&map->queue, &map->queue_capacity, count, sizeof *map->queue, err);
}

/* Gives the count of cells in the queue: those outside the object where the hand may come from. */
static int fill_cells(contact_map *map)
{
    const contact_view *view = &map->view;
    int object = 0, front = 0, overlap = 0, queued = 0;
    double x_sum = 0, y_sum = 0;
    for (int i = 0; i < map->columns * map->rows; i++) {
        int x = map->left + i % map->columns * map->side;
        int y = map->top + i / map->columns * map->side;
        bool in_frame = x >= 0 && y >= 0 && x < view->object->width && y < view->object->height;
        bool is_hand = !in_frame || *gr_image_at(view->occlusion, x, y) == GR_HAND;
        if (!in_frame || !covers(view->object, x, y)) {
            map->cells[i] = (contact_cell){OUTSIDE, is_hand ? 0 : UNREACHED, 0, false};
            map->queue[queued] = i;
            queued += is_hand;
            continue;
        }
        map->cells[i] = (contact_cell){is_hand ? FRONT : BARE, UNREACHED, UNREACHED, false};
        object++;
        front += is_hand;
        if (is_hand || *gr_image_at(view->hand, x, y)) {
            overlap++;
            x_sum += x;
            y_sum += y;
        }
    }
    float area = map->cell_size * map->cell_size;
    map->object_area = (float)object * area;
    map->front_area = (float)front * area;
    map->behind_area = (float)(overlap - front) * area;
    map->overlap_centre = gr_scale(gr_v3((float)x_sum, (float)y_sum, 0),
                                   map->cell_size / (float)map->side / (float)GR_MAX(overlap, 1));
    return queued;
}

/* A search in breadth from the outline, and then back along it. */
static void trace_fingers(contact_map *map, int queued)
{
    int columns = map->columns, count = columns * map->rows;
    const int round[] = {-columns - 1, -columns, -columns + 1, -1, 1,
                         columns - 1,  columns,  columns + 1};
    contact_cell *cells = map->cells;
    int sources = queued;
    for (int next = 0; next < queued; next++)
        for (size_t k = 0; k < GR_COUNT(round); k++) {
            int from = map->queue[next], to = from + round[k];
            if (to < 0 || to >= count || cells[to].kind != FRONT || cells[to].steps != UNREACHED)
                continue;
            cells[to].steps = cells[to].reach = cells[from].steps + 1;
            map->queue[queued++] = to;
        }
    while (queued > sources) {
        contact_cell *cell = &cells[map->queue[--queued]];
        for (size_t k = 0; k < GR_COUNT(round); k++)
            if (cell[round[k]].steps == cell->steps + 1)
                cell->reach = GR_MAX(cell->reach, cell[round[k]].reach);
    }
}

/* Whether the cells on all four sides, a little way off, are not the bare object. */
static bool is_solid(const contact_map *map, int column, int row, int way)
{
    const int places[][2] = {
        {column - way, row}, {column + way, row}, {column, row - way}, {column, row + way}};
    for (size_t i = 0; i < GR_COUNT(places); i++) {
        int x = GR_CLAMP(places[i][0], 0, map->columns - 1),
            y = GR_CLAMP(places[i][1], 0, map->rows - 1);
        if (map->cells[y * map->columns + x].kind == BARE)
            return false;
    }
    return true;
}

/* Specks, and slivers along the outline, are a mask's faults and not fingers. */
static float find_cores(contact_map *map)
{
    int count = 0;
    map->speck = (int)GR_CLAMP(SPECK / map->cell_size + 0.5f, 1, 16);
    for (int row = 0; row < map->rows; row++)
        for (int column = 0; column < map->columns; column++) {
            contact_cell *cell = &map->cells[row * map->columns + column];
            count += cell->is_core = cell->kind == FRONT && is_solid(map, column, row, map->speck);
        }
    return (float)count * map->cell_size * map->cell_size;
}

static float measure_hand(const contact_map *map)
{
    const gr_image *hand = map->view.hand;
    gr_vec3 centre = gr_scale(map->overlap_centre, (float)map->side / map->cell_size);
    float reach = HAND_REACH * (float)map->side / map->cell_size;
    int count = 0;
    for (int y = 0; y < hand->height; y += map->side)
        for (int x = 0; x < hand->width; x += map->side)
            count += *gr_image_at(hand, x, y) &&
                     gr_distance(gr_v3((float)x, (float)y, 0), centre) < reach;
    return (float)count * map->cell_size * map->cell_size;
}

int gr_contact_measure(contact_map *map, const contact_view *view, gr_error *err)
{
    map->view = *view;
    if (lay_grid(map, err) < 0)
        return -1;
    trace_fingers(map, fill_cells(map));
    map->finger_area = find_cores(map);
    map->hand_area = measure_hand(map);
    return 0;
}

void gr_contact_free(contact_map *map)
{
    free(map->cells);
    free(map->queue);
    *map = (contact_map){0};
}

static bool is_seen(const contact_view *view, gr_vec3 point, float radius, gr_vec2 *pixel)
{
    if (!gr_camera_pixel(view->camera, point, pixel) || !(pixel->x >= 0 && pixel->y >= 0) ||
        pixel->x > (float)view->depth->width - 1 || pixel->y > (float)view->depth->height - 1)
        return false;
    float surface = view->depth->values[lroundf(pixel->y) * view->depth->width + lroundf(pixel->x)];
    return surface == 0 || distance_of(view->camera, point) < surface + radius + SUNKEN;
}

static bool is_near_core(const contact_map *map, int column, int row)
{
    int way = map->speck;
    for (int y = GR_MAX(row - way, 0); y <= GR_MIN(row + way, map->rows - 1); y++)
        for (int x = GR_MAX(column - way, 0); x <= GR_MIN(column + way, map->columns - 1); x++)
            if (map->cells[y * map->columns + x].is_core)
                return true;
    return false;
}

float gr_contact_touch(const contact_map *map, gr_vec3 point, float radius)
{
    gr_vec2 pixel;
    if (!is_seen(&map->view, gr_pose_point(&map->view.pose, point), radius, &pixel))
        return 0;
    float x = (pixel.x - (float)map->left) / (float)map->side;
    float y = (pixel.y - (float)map->top) / (float)map->side;
    float cells = GR_CLAMP(radius / map->cell_size, 0.75f, 1e4f);
    int object = 0, touched = 0, tip = (int)(FINGERTIP / map->cell_size);
    int last_row = GR_MIN((int)(y + cells), map->rows - 1);
    int last_column = GR_MIN((int)(x + cells), map->columns - 1);
    for (int row = GR_MAX((int)(y - cells), 0); row <= last_row; row++)
        for (int column = GR_MAX((int)(x - cells), 0); column <= last_column; column++) {
            const contact_cell *cell = &map->cells[row * map->columns + column];
            if (cell->kind == OUTSIDE || hypotf((float)column - x, (float)row - y) > cells)
                continue;
            object++;
            touched += cell->kind == FRONT && cell->reach - cell->steps <= tip &&
                       is_near_core(map, column, row);
        }
    return object ? (float)touched / (float)object : 0;
}
