/* The real things of the grab scene, other than the hand. */
#include "blend.h"
#include "grab.h"

#include <grabar/draw.h>

static solid_paint matt(float red, float green, float blue)
{
    return (solid_paint){{red, green, blue}, 0.1f, false};
}

static int add_black_cells(gr_mesh *mesh, const gr_image *cells, gr_error *err)
{
    if (gr_mesh_reserve(mesh, 4 * gr_image_area(cells), 8 * gr_image_area(cells), err) < 0)
        return -1;
    float half = (float)cells->width / 2, cell = WRIST_MARKER_SIZE / (float)cells->width;
    for (int row = 0; row < cells->height; row++)
        for (int column = 0; column < cells->width; column++) {
            if (*gr_image_at(cells, column, row))
                continue;
            for (int corner = 0; corner < 4; corner++) {
                int x = column + corner % 2, y = row + 1 - corner / 2;
                gr_vec3 point = {((float)x - half) * cell, (half - (float)y) * cell, 0};
                mesh->vertices[mesh->vertex_count++] =
                    (gr_vertex){point, {0, 0, 1}, .color = grey(0.1f)};
            }
            gr_mesh_join_sheet(mesh, 2, 2);
        }
    return 0;
}

int gr_wristband_make(wristband *out, const hand_skeleton *hand, gr_error *err)
{
    const float back = 0.052f, depth = 0.0275f, card = 0.625f * WRIST_MARKER_SIZE,
                half_thick = 0.001f;
    const gr_pose *arm = &hand->bones[FOREARM].frame;
    out->marker = gr_pose_aim(gr_pose_point(arm, gr_v3(0, back, depth + 2 * half_thick)),
                              gr_scale(arm->y, -1), arm->z);
    solid band = {0};
    gr_solid_box(&band, gr_pose_chain(*arm, gr_pose_at(gr_v3(0, back, 0))),
                 gr_v3(0.034f, 0.011f, depth), depth, matt(0.14f, 0.16f, 0.2f));
    gr_solid_box(&band,
                 gr_pose_aim(gr_along(out->marker.origin, arm->z, -half_thick), arm->z, arm->y),
                 gr_v3(card, half_thick, card), 0.003f, matt(0.95f, 0.95f, 0.95f));
    gr_image cells;
    if (gr_solid_mesh(&out->band, &band, err) < 0 ||
        gr_marker_draw(&cells, WRIST_DICTIONARY, WRIST_MARKER_ID, 1, 0, err) < 0)
        return -1;
    int status = add_black_cells(&out->ink, &cells, err);
    gr_image_free(&cells);
    return status;
}

/* The room's frame has y up from the desk, and z towards the camera. */

static void stand(solid *things, gr_vec3 foot, gr_vec3 half, float corner, float turn,
                  solid_paint paint)
{
    gr_pose pose =
        gr_pose_turn(gr_pose_at(gr_v3(foot.x, foot.y + half.y, foot.z)), gr_v3(0, 1, 0), turn);
    gr_solid_box(things, pose, half, corner, paint);
}

static void furniture(solid *things)
{
    stand(things, gr_v3(0, -0.02f, -0.75f), gr_v3(3, 0.01f, 0.55f), 0.01f, 0,
          matt(0.8f, 0.82f, 0.84f));
    stand(things, gr_v3(0, -1, -1.32f), gr_v3(6, 3, 0.01f), 0.005f, 0, matt(0.5f, 0.62f, 0.68f));
    stand(things, gr_v3(0.02f, 0, -0.82f), gr_v3(0.36f, 0.001f, 0.17f), 0.02f, 0.03f,
          matt(0.27f, 0.32f, 0.37f));
    stand(things, gr_v3(0.42f, 0.17f, -1.3f), gr_v3(0.16f, 0.11f, 0.008f), 0.002f, 0,
          matt(0.2f, 0.22f, 0.25f));
    stand(things, gr_v3(0.42f, 0.18f, -1.29f), gr_v3(0.15f, 0.1f, 0.002f), 0.001f, 0,
          matt(0.93f, 0.93f, 0.9f));
    stand(things, gr_v3(0.42f, 0.21f, -1.28f), gr_v3(0.11f, 0.07f, 0.002f), 0.001f, 0,
          matt(0.25f, 0.5f, 0.62f));
}

static void books(solid *things)
{
    static const gr_vec3 covers[] = {{0.16f, 0.3f, 0.5f},   {0.9f, 0.9f, 0.86f},
                                     {0.2f, 0.5f, 0.48f},   {0.92f, 0.78f, 0.25f},
                                     {0.25f, 0.26f, 0.32f}, {0.42f, 0.6f, 0.8f}};
    for (int i = 0; i < (int)GR_COUNT(covers); i++)
        stand(things, gr_v3(-0.62f + 0.042f * (float)i, 0, -1.2f),
              gr_v3(0.019f, 0.115f + 0.018f * sinf(2.4f * (float)i), 0.08f), 0.008f, 0,
              (solid_paint){covers[i], 0.2f, false});
    gr_vec3 mug = {-0.44f, 0, -0.86f};
    const outline_point wall[] = {{0, 0},           {0.038f, 0},      {0.043f, 0.008f},
                                  {0.043f, 0.095f}, {0.039f, 0.095f}, {0.039f, 0.01f},
                                  {0, 0.01f}};
    solid_paint glaze = {{0.16f, 0.45f, 0.55f}, 0.7f, false};
    gr_solid_lathe(things, gr_pose_at(mug), wall, GR_COUNT(wall), glaze);
    gr_solid_ring(
        things, gr_pose_aim(gr_add(mug, gr_v3(-0.041f, 0.05f, 0)), gr_v3(0, 0, 1), gr_v3(0, 1, 0)),
        0.028f, 0.006f, true, glaze);
}

static void plant(solid *things)
{
    enum { LEAVES = MAX_PARTS - 1 };
    static const outline_point leaf[] = {
        {0, 0}, {0.008f, 0.03f}, {0.017f, 0.1f}, {0.012f, 0.17f}, {0, 0.22f}};
    static const outline_point pot[] = {{0, 0}, {0.05f, 0}, {0.065f, 0.11f}, {0, 0.11f}};
    gr_vec3 foot = {0.62f, 0, -1.08f};
    gr_solid_lathe(things, gr_pose_at(foot), pot, GR_COUNT(pot), matt(0.94f, 0.94f, 0.92f));
    for (int i = 0; i < LEAVES; i++) {
        float round = 2.4f * (float)i, lean = 0.08f * (float)(i + 1);
        gr_pose pose =
            gr_pose_aim(gr_v3(foot.x, 0.09f, foot.z),
                        gr_v3(lean * cosf(round), 1, lean * sinf(round)), gr_v3(0, 0, 1));
        gr_solid_lathe(things, pose, leaf, GR_COUNT(leaf),
                       matt(0.2f, 0.42f + 0.08f * sinf(round), 0.24f));
    }
}

/* As by a lamp above the middle of the desk. */
static void darken_corners(gr_image *canvas, const gr_camera *camera)
{
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++) {
            gr_vec3 ray = gr_camera_ray(camera, (float)x, (float)y);
            float shade = 1 / (1 + 0.7f * ((ray.x + 0.1f) * (ray.x + 0.1f) + ray.y * ray.y));
            for (uint8_t *byte = gr_image_at(canvas, x, y), *end = byte + 3; byte < end; byte++)
                *byte = (uint8_t)(shade * (float)*byte);
        }
}

int gr_draw_desk(gr_image *canvas, const gr_camera *camera, const gr_lighting *lighting,
                 gr_error *err)
{
    static void (*const groups[])(solid *) = {furniture, books, plant};
    gr_pose room = gr_pose_inverse(
        gr_pose_turn(gr_pose_upright(gr_v3(0, 0.36f, 0), gr_v3(0, 0, 0)), gr_v3(1, 0, 0), -0.3f));
    gr_mesh own = {0}, placed = {0};
    gr_frame frame = {0};
    gr_raster *raster = gr_raster_new(err);
    bool done = raster && gr_frame_new(&frame, canvas->width, canvas->height, err) == 0;
    gr_draw_fill(canvas, (gr_rect){0, 0, canvas->width, canvas->height},
                 (gr_color){60, 64, 70, 255});
    for (size_t i = 0; done && i < GR_COUNT(groups); i++) {
        solid things = {0};
        groups[i](&things);
        done = gr_solid_mesh(&own, &things, err) == 0 &&
               gr_mesh_place(&placed, &own, &room, err) == 0 &&
               gr_raster_draw_lit(raster, &frame, camera, &placed, NULL, lighting, err) == 0;
        if (done)
            gr_draw_image(canvas, &frame.color, 0, 0);
    }
    gr_mesh_free(&own);
    gr_mesh_free(&placed);
    gr_frame_free(&frame);
    gr_raster_free(raster);
    darken_corners(canvas, camera);
    return done ? gr_image_blur(canvas, camera->fx / 200, err) : -1;
}
