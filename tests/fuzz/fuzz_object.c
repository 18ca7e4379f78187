/* Descriptions of objects, which are then worked and drawn; after FILE_MARK comes a sample's JSON.
 * And the checks of PLY and glTF. Those meshes go no further, as they are assimp's to parse. */
#include "fuzz.h"

#include "render/prop_check.h"

#include <grabar/gadget.h>

enum { WIDTH = 24, HEIGHT = 16, MOST_DRAWN = 20000 /* triangles */ };

static void put_parts(const gr_image *picture)
{
    static const char mesh[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\n";
    size_t size;
    uint8_t *png = gr_png_encode(picture, NULL, GR_PNG_STORED, &size, fuzz_error());
    REQUIRE(png);
    put_file("a.png", (slice){png, size});
    put_file("a.obj", (slice){(const uint8_t *)mesh, strlen(mesh)});
    free(png);
}

static void draw(const gr_gadget *gadget, const gr_gadget_state *state, const gr_image *scene)
{
    gr_camera camera = {
        WIDTH, HEIGHT, WIDTH, WIDTH, WIDTH / 2.0f, HEIGHT / 2.0f, .model = GR_PINHOLE};
    gr_shot shot = {&camera, gr_pose_upright(gr_v3(0, 0, 0.2f), gr_v3(10, 20, 0)), state,
                    .scene = scene, .photo = scene};
    gr_painter *painter = gr_painter_new(gadget, fuzz_error());
    const gr_image *foreground;
    if (accepted(painter) && accepted(gr_painter_draw(painter, &shot, fuzz_error())))
        SUCCEEDS(gr_painter_foreground(painter, &foreground, fuzz_error()));
    gr_painter_free(painter);
}

static void work(const gr_gadget *gadget, cJSON *json, const gr_image *scene)
{
    static const gr_event_type events[] = {
        [GR_BUTTON] = GR_PRESS, [GR_SLIDER] = GR_SLIDE, [GR_DIAL] = GR_TURN};
    gr_gadget_state state = gr_gadget_read(json, gadget);
    for (int i = 0; i < gadget->control_count; i++)
        gr_gadget_apply(&state, gadget, events[gadget->controls[i].kind], i, 0.7f);
    REQUIRE(gr_gadget_write(json, gadget, &state, fuzz_error()) == 0);
    gr_gadget_advance(&state, gadget, 0.1f);
    gr_mesh mesh = {0};
    if (SUCCEEDS(gr_gadget_mesh(&mesh, gadget, &state, fuzz_error())) &&
        mesh.triangle_count <= MOST_DRAWN)
        draw(gadget, &state, scene);
    gr_mesh_free(&mesh);
}

bool fuzz_object(const uint8_t *data, size_t size)
{
    if (size >= 3 && !memcmp(data, "ply", 3))
        return SUCCEEDS(gr_check_ply(&(gr_mapping){data, size}, fuzz_error()));
    if (memmem(data, size, "asset", 5))
        return SUCCEEDS(gr_check_gltf(&(gr_mapping){data, size}, fuzz_error()));
    slice rest = {data, size};
    const char *path = put_file("in.json", take_until(&rest, FILE_MARK));
    char *json = text_of(rest);
    gr_sample *sample = make_sample("a", json, WIDTH, HEIGHT);
    const gr_image *scene = gr_sample_rgb(sample, "image", fuzz_error());
    put_parts(scene);
    gr_gadget *gadget = gr_gadget_load(path, size % 2 ? 0.1f : 0, fuzz_error());
    bool good = accepted(gadget);
    if (good)
        work(gadget, gr_sample_json(sample, fuzz_error()), scene);
    gr_gadget_free(gadget);
    gr_sample_free(sample);
    free(json);
    return good;
}
