#include "rays.h"

enum { WIDTH = 75, HEIGHT = 43 };

static const float SAMPLES[4][2] = {
    {-0.125f, -0.375f}, {0.375f, -0.125f}, {-0.375f, 0.125f}, {0.125f, 0.375f}};

/* Red and green are the first and last varyings, from 0 to 255. */
static void show_varyings(const void *context, const gr_varyings *fragments, int count,
                          uint32_t *colors)
{
    (void)context;
    for (int i = 0; i < count; i++)
        colors[i] = (uint32_t)lroundf(fragments[i].values[0]) |
                    (uint32_t)lroundf(fragments[i].values[GR_VARYINGS - 1]) << 8;
}

static gr_raster *raster_for(gr_isa isa)
{
    setenv("GRABAR_ISA", gr_isa_name(isa), 1);
    gr_raster *raster = gr_raster_new(&err);
    assert_non_null(raster);
    return raster;
}

/* Red is 100 z, and green is 200. */
static gr_frame draw(gr_isa isa, const gr_camera *camera, const gr_mesh *mesh)
{
    gr_raster *raster = raster_for(isa);
    gr_varyings *varyings = gr_raster_varyings(raster, mesh, &err);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        varyings[i] = (gr_varyings){{100 * mesh->vertices[i].position.z, [GR_VARYINGS - 1] = 200}};
    gr_frame frame;
    OK(gr_frame_new(&frame, camera->width, camera->height, &err));
    OK(gr_raster_draw(raster, &frame, camera, mesh, show_varyings, NULL, &err));
    gr_raster_free(raster);
    return frame;
}

/* Triangles from a pixel to a frame across, which cross each other and the frame's edges. */
static gr_mesh random_soup(uint64_t seed)
{
    gr_rng rng = gr_rng_make(seed, 0);
    gr_mesh mesh = {.closed = seed % 2};
    OK(gr_mesh_reserve(&mesh, 180, 60, &err));
    for (uint32_t i = 0; i < 60; i++) {
        gr_vec3 centre =
            gr_along(gr_v3(0, 0, 1.5f), gr_random_direction(&rng), gr_rng_uniform(&rng, 0, 0.7f));
        float size = i % 10 ? gr_rng_uniform(&rng, 0.01f, 0.15f) : 0.7f;
        for (int corner = 0; corner < 3; corner++)
            mesh.vertices[mesh.vertex_count++] =
                (gr_vertex){.position = gr_along(centre, gr_random_direction(&rng), size)};
        mesh.triangles[mesh.triangle_count++] = (gr_triangle){{3 * i, 3 * i + 1, 3 * i + 2}};
    }
    return mesh;
}

static bool matches_rays(const gr_frame *frame, const gr_camera *camera, const gr_mesh *mesh, int x,
                         int y)
{
    double least = INFINITY, most = 0;
    int covered = 0;
    for (int i = 0; i < 4; i++) {
        double z = cast_ray(mesh, camera, (float)x + SAMPLES[i][0], (float)y + SAMPLES[i][1]);
        least = GR_MIN(least, z);
        most = z < INFINITY ? GR_MAX(most, z) : most;
        covered += z < INFINITY;
    }
    const uint8_t *pixel = gr_image_at(&frame->color, x, y);
    double depth = frame->depth.values[y * WIDTH + x];
    if (!covered)
        return pixel[3] == 0 && depth == 0;
    return pixel[3] == GR_MIN(64 * covered, 255) && depth > least - 1e-4 && depth < most + 1e-4 &&
           pixel[0] > 100 * least - 3 && pixel[0] < 100 * most + 1 && pixel[1] >= 197 &&
           pixel[1] <= 200;
}

static void coverage_depth_and_varyings_match_ray_casting(void **state)
{
    (void)state;
    gr_camera camera = gr_camera_make(WIDTH, HEIGHT, 0.9f);
    for (gr_isa isa = 0; isa < GR_ISA_COUNT; isa++)
        for (uint64_t seed = 0; seed < 4 && gr_isa_supported(isa); seed++) {
            gr_mesh mesh = random_soup(seed);
            gr_frame frame = draw(isa, &camera, &mesh);
            int wrong = 0, drawn = 0;
            for (int i = 0; i < WIDTH * HEIGHT; i++) {
                wrong += !matches_rays(&frame, &camera, &mesh, i % WIDTH, i / WIDTH);
                drawn += frame.depth.values[i] > 0;
            }
            assert_in_range(drawn, 100, WIDTH * HEIGHT - 100);
            assert_in_range(wrong, 0, 2); /* a sample may lie within rounding of an edge */
            gr_frame_free(&frame);
            gr_mesh_free(&mesh);
        }
}

/* Triangles up to 40 m wide, that pass the camera on all sides. */
static void triangles_are_cut_at_the_camera(void **state)
{
    (void)state;
    gr_camera camera = gr_camera_make(WIDTH, HEIGHT, 1.2f);
    int drawn = 0;
    for (uint64_t seed = 0; seed < 24; seed++) {
        gr_rng rng = gr_rng_make(seed, 1);
        gr_mesh mesh = random_soup(seed);
        mesh.triangle_count = 4;
        for (size_t i = 0; i < 12; i++)
            mesh.vertices[i].position =
                gr_scale(gr_random_direction(&rng), seed % 3 ? gr_rng_uniform(&rng, 0.1f, 2) : 20);
        gr_frame frame = draw(gr_isa_best(), &camera, &mesh);
        int wrong = 0;
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            int x = i % WIDTH, y = i / WIDTH;
            bool is_whole = frame.color.pixels[4 * i + 3] == 255;
            drawn += is_whole;
            assert_true(!is_whole || frame.triangles[i] < 4);
            if (frame.depth.values[i] < 2.5f) /* red holds no more */
                wrong += !matches_rays(&frame, &camera, &mesh, x, y);
            else
                wrong += is_whole && cast_ray(&mesh, &camera, (float)x, (float)y) == INFINITY;
        }
        assert_in_range(wrong, 0, 3);
        gr_frame_free(&frame);
        gr_mesh_free(&mesh);
    }
    assert_true(drawn > 3 * WIDTH * HEIGHT);
}

/* A sheet at z = 1 that overfills a camera with a right-angled view, and faces it. */
static gr_mesh wall(int rows, int columns, float roughness)
{
    gr_rng rng = gr_rng_make(1, 0);
    gr_mesh mesh = {.closed = true};
    OK(gr_mesh_reserve(&mesh, (size_t)(rows * columns), (size_t)(2 * rows * columns), &err));
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            float u = ((float)column + gr_rng_uniform(&rng, 0, roughness)) / (float)(columns - 1);
            float v = 1 - ((float)row + gr_rng_uniform(&rng, 0, roughness)) / (float)(rows - 1);
            mesh.vertices[mesh.vertex_count++] = (gr_vertex){
                {4 * u - 2, 4 * v - 2, 1}, {0, 0, -1}, {1, 1, 0.5f}, u, v, .texture = 1};
        }
    gr_mesh_join_sheet(&mesh, rows, columns);
    return mesh;
}

static void shared_edges_leave_no_cracks(void **state)
{
    (void)state;
    static const int shapes[][2] = {{2, 2}, {300, 300}, {3, 900}, {900, 3}};
    gr_camera camera = gr_camera_make(1500, 400, GR_PI / 2);
    for (size_t i = 0; i < GR_COUNT(shapes); i++) {
        gr_mesh mesh = wall(shapes[i][0], shapes[i][1], 0.2f);
        gr_frame frame = draw(gr_isa_best(), &camera, &mesh);
        int cracks = 0;
        for (size_t at = 0; at < gr_image_area(&frame.color); at++)
            cracks += frame.color.pixels[4 * at + 3] != 255;
        assert_int_equal(cracks, 0);
        gr_frame_free(&frame);
        gr_mesh_free(&mesh);
    }
}

/* Of a 2x2 texture that repeats. */
static double bilinear(const gr_image *texture, double u, double v, int channel)
{
    double right = 1 - fabs(fmod(2 * u + 1.5, 2) - 1), down = 1 - fabs(fmod(2 * v + 1.5, 2) - 1);
    const uint8_t *p = texture->pixels + channel;
    return (p[0] * (1 - right) + p[3] * right) * (1 - down) +
           (p[6] * (1 - right) + p[9] * right) * down;
}

static void lit_surfaces_show_colour_times_texture(void **state)
{
    (void)state;
    gr_image texture = {2, 2, 3, (uint8_t[]){200, 0, 0, 0, 200, 0, 0, 0, 200, 100, 100, 100}};
    /* The lamp is 60 degrees off the normal, so a quarter of full light arrives: half, as
     * displayed. */
    gr_lighting lighting = {.key_direction = {0.8660254f, 0, -0.5f}, .key = {0.5f, 0.5f, 0.5f}};
    gr_camera camera = gr_camera_make(80, 80, 2 * atanf(1.9f));
    gr_mesh mesh = wall(2, 2, 0);
    gr_frame frame;
    OK(gr_frame_new(&frame, 80, 80, &err));
    for (gr_isa isa = 0; isa < GR_ISA_COUNT; isa++) {
        gr_raster *raster = raster_for(isa);
        OK(gr_raster_draw_lit(raster, &frame, &camera, &mesh, &texture, &lighting, &err));
        for (int y = 0; y < 80; y++)
            for (int x = 0; x < 80; x++) {
                gr_vec3 at =
                    gr_camera_ray(&camera, (float)x + SAMPLES[0][0], (float)y + SAMPLES[0][1]);
                for (int c = 0; c < 3; c++)
                    assert_float_equal(gr_image_at(&frame.color, x, y)[c],
                                       bilinear(&texture, at.x / 4 + 0.5, at.y / 4 + 0.5, c) /
                                           (c < 2 ? 2 : 4),
                                       1.5);
            }
        gr_raster_free(raster);
    }
    gr_frame_free(&frame);
    gr_mesh_free(&mesh);
}

/* Two triangles in one plane, white and black, give the same steps as an outline does. */
static void fine_shading_smooths_edges_within_a_surface(void **state)
{
    (void)state;
    gr_camera camera = gr_camera_make(WIDTH, HEIGHT, 1);
    gr_vertex vertices[6] = {{.position = {-3, -2.1f, 1}}, {.position = {3, 2, 1}},
                             {.position = {-3, 3, 1}},     {.position = {-3, -2.1f, 1}},
                             {.position = {3, 2, 1}},      {.position = {3, -3, 1}}};
    for (int i = 0; i < 6; i++) {
        vertices[i].color = i < 3 ? gr_v3(1, 1, 1) : gr_v3(0, 0, 0);
        vertices[i].gloss = -1;
    }
    gr_mesh both = {vertices, (gr_triangle[]){{{0, 1, 2}}, {{3, 4, 5}}}, .vertex_count = 6,
                    .triangle_count = 2};
    gr_mesh white = both;
    white.triangle_count = 1;
    for (gr_isa isa = 0; isa < GR_ISA_COUNT; isa++) {
        gr_frame outline = draw(isa, &camera, &white), frame;
        gr_raster *raster = raster_for(isa);
        gr_raster_shade_finely(raster);
        OK(gr_frame_new(&frame, WIDTH, HEIGHT, &err));
        OK(gr_raster_draw_lit(raster, &frame, &camera, &both, NULL, &(gr_lighting){0}, &err));
        int mixed = 0, wrong = 0;
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            int grey = frame.color.pixels[4 * i];
            wrong += abs(grey - outline.color.pixels[4 * i + 3]) > 1;
            mixed += grey > 0 && grey < 255;
        }
        assert_in_range(wrong, 0, 2);
        assert_true(mixed > HEIGHT);
        gr_raster_free(raster);
        gr_frame_free(&outline);
        gr_frame_free(&frame);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shared_edges_leave_no_cracks),
        cmocka_unit_test(coverage_depth_and_varyings_match_ray_casting),
        cmocka_unit_test(triangles_are_cut_at_the_camera),
        cmocka_unit_test(fine_shading_smooths_edges_within_a_surface),
        cmocka_unit_test(lit_surfaces_show_colour_times_texture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
