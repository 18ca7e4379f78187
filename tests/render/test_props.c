#include "rays.h"

#include <grabar/file.h>

#include <unistd.h>

static char folder[] = "/tmp/grabar-props-XXXXXX";

/* The same right triangle, 0.1 by 0.05, in each format. */
#define OBJ "v 0 0 0\nv 0.1 0 0\nv 0 0.05 0\n"
#define STL(width, height)                                                          \
    "solid t\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex " width " 0 0\n" \
    "vertex 0 " height " 0\nendloop\nendfacet\nendsolid t\n"
#define PLY                                                                             \
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"     \
    "property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n" \
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n"              \
    "0 0 0 255 0 0\n0.1 0 0 255 0 0\n0 0.05 0 255 0 0\n3 0 1 2\n"
/* The buffer holds a triangle of side 1, which the node scales. */
#define GLTF                                                                                   \
    "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],"               \
    "\"nodes\":[{\"mesh\":0,\"scale\":[0.1,0.05,1]}],"                                         \
    "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],"                       \
    "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}]," \
    "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],\"buffers\":[{\"byteLength\":36,"      \
    "\"uri\":\"data:application/octet-stream;base64,"                                          \
    "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}]}"

static void put(const char *name, const char *text)
{
    OK(gr_file_write(name, text, strlen(text), GR_NO_SYNC, &err));
}

static int load(gr_prop *prop, const char *name, const char *text, float size)
{
    put(name, text);
    int status = gr_prop_load(prop, name, size, &err);
    unlink(name);
    return status;
}

static void every_format_gives_the_same_triangle(void **state)
{
    (void)state;
    static const char *const files[][2] = {
        {"a.obj", OBJ "f 1 2 3\n"},
        {"windows.OBJ", "\xef\xbb\xbfv 0 0 0\r\nv 0.1 0 0\r\n\r\nv 0 0.05 0\r\nf 1 2 3"},
        {"a.stl", STL("0.1", "0.05")},
        {"millimetres.stl", STL("100", "50")},
        {"a.ply", PLY},
        {"a.gltf", GLTF},
    };
    static const gr_vec3 corners[] = {
        {-0.05f, -0.025f, 0}, {0.05f, -0.025f, 0}, {-0.05f, 0.025f, 0}};
    for (size_t i = 0; i < 2 * GR_COUNT(files); i++) {
        gr_prop prop;
        OK(load(&prop, files[i / 2][0], files[i / 2][1], i % 2 ? 0.3f : 0));
        assert_int_equal(prop.mesh.triangle_count, 1);
        for (int k = 0; k < 3; k++)
            assert_float_equal(
                gr_distance(corner_of(&prop.mesh, 0, k), gr_scale(corners[k], i % 2 ? 3 : 1)), 0,
                1e-6);
        assert_float_equal(prop.mesh.vertices[0].normal.z, 1, 1e-6);
        gr_prop_free(&prop);
    }
}

static void equal_vertices_are_shared_and_stray_ones_dropped(void **state)
{
    (void)state;
    gr_prop prop;
    /* Two triangles of a rectangle, and a third that folds away along one of its edges. */
    OK(load(&prop, "a.obj", OBJ "v 0.1 0.05 0\nv 0 0 0.02\nf 1 2 3\nf 3 2 4\nf 2 1 5\n", 0));
    assert_int_equal(prop.mesh.vertex_count, 4 + 3);
    assert_memory_equal(prop.mesh.triangles, ((uint32_t[]){0, 1, 2, 2, 1, 3, 4, 5, 6}),
                        3 * sizeof(gr_triangle));
    gr_prop_free(&prop);
    OK(load(&prop, "a.ply",
            "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
            "property float z\nelement face 1\nproperty list uchar int vertex_indices\n"
            "end_header\n9 9 9\n0 0 0\n0.1 0 0\n0 0.05 0\n3 1 2 3\n",
            0));
    assert_int_equal(prop.mesh.vertex_count, 3);
    assert_float_equal(gr_mesh_length(&prop.mesh), 0.1, 1e-6);
    gr_prop_free(&prop);
}

static void colours_and_textures_are_kept(void **state)
{
    (void)state;
    gr_prop prop;
    OK(load(&prop, "a.ply", PLY, 0));
    assert_float_equal(gr_distance(prop.mesh.vertices[0].color, gr_v3(1, 0, 0)), 0, 1e-6);
    gr_prop_free(&prop);

    const char *mesh =
        "mtllib a.mtl\nusemtl paint\n" OBJ "vt 0 0\nvt 1 0\nvt 0 0.75\nf 1/1 2/2 3/3\n";
    put("a.mtl", "newmtl paint\r\nmap_Kd .\\the label.png \r\n");
    assert_int_equal(load(&prop, "a.obj", mesh, 0), -1);
    assert_non_null(strstr(err.message, "the label.png"));
    size_t size;
    void *png =
        gr_png_encode(&(gr_image){1, 1, 3, (uint8_t[]){1, 2, 3}}, NULL, GR_PNG_FAST, &size, &err);
    OK(gr_file_write("the label.png", png, size, GR_NO_SYNC, &err));
    OK(load(&prop, "a.obj", mesh, 0));
    const gr_vertex *top = &prop.mesh.vertices[prop.mesh.triangles[0].corners[2]];
    assert_float_equal(top->v, 0.25, 1e-6);
    assert_memory_equal(prop.textures[top->texture - 1].pixels, "\1\2\3", 3);
    gr_prop_free(&prop);
    free(png);
    unlink("a.mtl");
    unlink("the label.png");
}

/* A triangle, its texture coordinates and a PNG of a red and a blue texel, as a .glb. */
static void put_glb(const char *name, const char *image)
{
    static const float numbers[] = {0, 0, 0, 0.1f, 0, 0, 0, 0.05f, 0, 0, 1, 1, 1, 0.25f, 0};
    size_t png_size;
    void *png = gr_png_encode(&(gr_image){2, 1, 3, (uint8_t[]){255, 0, 0, 0, 0, 255}}, NULL,
                              GR_PNG_FAST, &png_size, &err);
    OK(gr_file_write("two texels.png", png, png_size, GR_NO_SYNC, &err));
    enum { JSON_SIZE = 1024, DATA_SIZE = 512 };
    struct {
        uint32_t header[5];
        char json[JSON_SIZE];
        uint32_t chunk[2];
        uint8_t data[DATA_SIZE];
    } file = {{0x46546c67, 2, sizeof file, JSON_SIZE, 0x4e4f534a}, .chunk = {DATA_SIZE, 0x4e4942}};
    int length = snprintf(
        file.json, JSON_SIZE,
        "{'asset':{'version':'2.0'},'scene':0,'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'material':0}]}],"
        "'materials':[{'pbrMetallicRoughness':{'baseColorTexture':{'index':0},"
        "'baseColorFactor':[0.25,1,1,1]}}],'textures':[{'source':0}],'images':[%s],"
        "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'},"
        "{'bufferView':1,'componentType':5126,'count':3,'type':'VEC2'}],"
        "'bufferViews':[{'buffer':0,'byteLength':36},{'buffer':0,'byteOffset':36,'byteLength':24},"
        "{'buffer':0,'byteOffset':60,'byteLength':%zu}],'buffers':[{'byteLength':%d}]}",
        image, png_size, DATA_SIZE);
    for (int i = 0; i < JSON_SIZE; i++)
        file.json[i] = i >= length ? ' ' : file.json[i] == '\'' ? '"' : file.json[i];
    memcpy(file.data, numbers, sizeof numbers);
    memcpy(file.data + sizeof numbers, png, png_size);
    OK(gr_file_write(name, &file, sizeof file, GR_NO_SYNC, &err));
    free(png);
}

static void gltf_textures_are_found_wherever_they_are(void **state)
{
    (void)state;
    static const char *const images[] = {
        "{'bufferView':2,'mimeType':'image/png'}",
        "{'name':'paint','bufferView':2,'mimeType':'image/png'}",
        ("{'uri':'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAIAAAB7QOjdAAAADU"
         "lEQVR4nGP4zwAE/wEHAAH/4iOeWQAAAABJRU5ErkJggg=='}"),
        "{'uri':'two%20texels.png'}",
    };
    for (size_t i = 0; i < GR_COUNT(images); i++) {
        gr_prop prop;
        put_glb("a.glb", images[i]);
        OK(gr_prop_load(&prop, "a.glb", 0, &err));
        assert_int_equal(prop.texture_count, 1);
        assert_memory_equal(prop.textures[0].pixels, ((uint8_t[]){255, 0, 0, 0, 0, 255}), 6);
        const gr_vertex *top = &prop.mesh.vertices[prop.mesh.triangles[0].corners[2]];
        assert_int_equal(top->texture, 1);
        assert_float_equal(top->u, 0.25, 1e-6);
        assert_float_equal(top->v, 0, 1e-6);
        assert_float_equal(top->color.x, 0.5, 1e-6);
        gr_prop_free(&prop);
    }
    unlink("a.glb");
    unlink("two texels.png");
}

static void bad_meshes_are_named(void **state)
{
    (void)state;
    static const char *const files[][3] = {
        {"a.fbx", OBJ, "must be .obj"},
        {"empty.obj", "", "cannot read"},
        {"points.obj", OBJ "p 1\np 2\n", "no triangles"},
        {"index.obj", OBJ "f 1 2 9\n", "out of range"},
        {"odd.stl", STL("7", "3"), "--mesh-size"},
        {"cut.gltf", "{\"asset\":{\"version\":\"2.0\"},\"sce", "cannot read"},
    };
    for (size_t i = 0; i < GR_COUNT(files); i++) {
        gr_prop prop;
        assert_int_equal(load(&prop, files[i][0], files[i][1], 0), -1);
        if (!strstr(err.message, files[i][0]) || !strstr(err.message, files[i][2]))
            fail_msg("%s", err.message);
        assert_null(prop.mesh.vertices);
    }
}

static void the_grid_gives_a_ball_its_distances(void **state)
{
    (void)state;
    enum { SIDE = 60 };
    const float radius = 0.04f;
    gr_mesh ball = {0};
    OK(gr_mesh_reserve(&ball, SIDE * SIDE, 2 * SIDE * SIDE, &err));
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++) {
            float down = GR_PI * (float)row / (SIDE - 1),
                  round = 2 * GR_PI * (float)column / (SIDE - 1);
            gr_vec3 way = {sinf(down) * cosf(round), cosf(down), sinf(down) * sinf(round)};
            ball.vertices[ball.vertex_count++] = (gr_vertex){.position = gr_scale(way, radius)};
        }
    gr_mesh_join_sheet(&ball, SIDE, SIDE);
    gr_distance_grid grid;
    OK(gr_distance_grid_make(&grid, &ball, &err));
    gr_rng rng = gr_rng_make(1, 0);
    for (int i = 0; i < 2000; i++) {
        float want = gr_rng_uniform(&rng, -0.035f, i % 2 ? 0.015f : 0.3f);
        float got = gr_distance_grid_at(&grid, gr_scale(gr_random_direction(&rng), radius + want));
        if (want > 0.015f)
            assert_true(got > 0.014f && got < want + grid.cell);
        else
            assert_float_equal(got, want, (want > 2 * grid.cell ? 0.5f : 1.3f) * grid.cell);
    }
    gr_distance_grid_free(&grid);
    gr_mesh_free(&ball);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_the_same_triangle),
        cmocka_unit_test(equal_vertices_are_shared_and_stray_ones_dropped),
        cmocka_unit_test(colours_and_textures_are_kept),
        cmocka_unit_test(gltf_textures_are_found_wherever_they_are),
        cmocka_unit_test(bad_meshes_are_named),
        cmocka_unit_test(the_grid_gives_a_ball_its_distances),
    };
    if (!mkdtemp(folder) || chdir(folder) < 0)
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(folder);
    return failures;
}
