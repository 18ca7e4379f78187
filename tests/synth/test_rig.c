/* A rigged hand made of tubes, written as glTF in several ways. */
#include "scenes.h"

#include <grabar/file.h>

#include <stdio.h>
#include <unistd.h>

enum { JOINTS = 25, SIDES = 6, RINGS = 4, TUBE = SIDES * RINGS, CORNERS = 6 * SIDES * (RINGS - 1) };

typedef struct {
    float unit, curl;
    bool left, other_axes, coloured, no_skin, no_matrices, unbound_vertex;
    const char *prefix, *last_joint;
} rig_style;

typedef struct {
    float positions[JOINTS * TUBE][3], colors[JOINTS * TUBE][3], weights[JOINTS * TUBE][4];
    uint8_t joints[JOINTS * TUBE][4];
    float unbind[JOINTS][16];
    uint16_t corners[JOINTS * CORNERS];
} rig_buffer;

static char folder[] = "/tmp/grabar-rig-XXXXXX", gltf_path[64], buffer_path[64];

/* A tube along -z, or along y on other axes. It is stored aside, by an amount that its inverse bind
 * matrix takes away. */
static void add_tube(rig_buffer *buffer, int joint, float length, float radius, rig_style style)
{
    float aside = 0.1f * (float)joint;
    memcpy(buffer->unbind[joint], (float[16]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -aside, 0, 0, 1},
           sizeof *buffer->unbind);
    uint16_t *corner = buffer->corners + (ptrdiff_t)joint * CORNERS;
    for (int i = 0; i < TUBE; i++) {
        int ring = i / SIDES, at = joint * TUBE + i, next = at - i % SIDES + (i + 1) % SIDES;
        float angle = 2 * GR_PI * (float)(i % SIDES) / SIDES, out = ring % 3 ? radius : 0;
        float along = (float[]){-0.6f * radius, 0, 0.7f * length, length + 0.6f * radius}[ring];
        gr_vec3 point = {aside + out * cosf(angle), out * sinf(angle), -along};
        point = style.other_axes ? gr_v3(point.x, along, point.y) : point;
        memcpy(buffer->positions[at], &point, sizeof point);
        buffer->colors[at][2] = joint % 2 ? 0.8f : 0.6f;
        buffer->joints[at][0] = (uint8_t)joint;
        buffer->weights[at][0] = style.unbound_vertex && at == 40 ? 0 : 1;
        const int quad[] = {at, next + SIDES, next, at, at + SIDES, next + SIDES};
        for (int k = 0; k < 6 && ring < RINGS - 1; k++)
            *corner++ = (uint16_t)quad[k];
    }
}

/* `frame` has y along the bone and z out of the palm. */
static void write_node(FILE *file, const char *name, gr_pose frame, rig_style style)
{
    gr_pose p = frame;
    if (!style.other_axes)
        p = (gr_pose){gr_scale(frame.x, -1), gr_scale(frame.z, -1), gr_scale(frame.y, -1),
                      p.origin};
    fprintf(file, "{\"name\":\"%s%s\",\"matrix\":[", style.prefix ? style.prefix : "", name);
    const gr_vec3 columns[] = {p.x, p.y, p.z, p.origin};
    for (int i = 0; i < 4; i++)
        fprintf(file, "%g,%g,%g,%s", (double)columns[i].x, (double)columns[i].y,
                (double)columns[i].z, i < 3 ? "0," : "1]},");
}

static void write_digit(FILE *file, rig_buffer *buffer, int digit, rig_style style)
{
    static const char *const digits[] = {"thumb", "index-finger", "middle-finger", "ring-finger",
                                         "pinky-finger"};
    static const char *const links[] = {"metacarpal", "phalanx-proximal", "phalanx-intermediate",
                                        "phalanx-distal", "tip"};
    static const float lengths[] = {0.066f, 0.04f, 0.026f, 0.018f, 0};
    float across = 2.4f - (float)digit;
    gr_pose frame = digit ? gr_pose_aim(gr_v3(0.01f * across, 0.02f, 0),
                                        gr_v3(0.15f * across, 1, 0), gr_v3(0, 0, 1))
                          : gr_pose_aim(gr_v3(0.02f, 0.02f, 0.006f), gr_v3(0.7f, 0.6f, 0.4f),
                                        gr_v3(-0.7f, 0.5f, 0.4f));
    for (int link = 0, joint = digit ? 5 * digit : 1; link < 5; link++) {
        if (!digit && link == 2)
            continue;
        char name[64];
        snprintf(name, sizeof name, "%s-%s", digits[digit], links[link]);
        float length = lengths[link] * (digit || link > 1 ? 1 : 0.7f);
        frame = gr_pose_turn(frame, frame.x, link && link < 4 ? style.curl : 0);
        write_node(file, joint == JOINTS - 1 && style.last_joint ? style.last_joint : name, frame,
                   style);
        add_tube(buffer, joint++, length, link == 4 ? 0.001f : link ? 0.009f : 0.014f, style);
        frame.origin = gr_along(frame.origin, frame.y, length);
    }
}

static void write_accessors(FILE *file)
{
    static const struct {
        size_t offset;
        int count, component;
        const char *type;
    } accessors[] = {{offsetof(rig_buffer, positions), JOINTS * TUBE, 5126, "VEC3"},
                     {offsetof(rig_buffer, colors), JOINTS * TUBE, 5126, "VEC3"},
                     {offsetof(rig_buffer, weights), JOINTS * TUBE, 5126, "VEC4"},
                     {offsetof(rig_buffer, joints), JOINTS * TUBE, 5121, "VEC4"},
                     {offsetof(rig_buffer, unbind), JOINTS, 5126, "MAT4"},
                     {offsetof(rig_buffer, corners), JOINTS * CORNERS, 5123, "SCALAR"}};
    fprintf(file,
            "\"buffers\":[{\"uri\":\"hand.bin\",\"byteLength\":%zu}],"
            "\"bufferViews\":[{\"buffer\":0,\"byteLength\":%zu}],\"accessors\":[",
            sizeof(rig_buffer), sizeof(rig_buffer));
    for (size_t i = 0; i < GR_COUNT(accessors); i++)
        fprintf(file,
                "%s{\"bufferView\":0,\"byteOffset\":%zu,\"count\":%d,\"componentType\":%d,\"type\":"
                "\"%s\"}",
                i ? "," : "", accessors[i].offset, accessors[i].count, accessors[i].component,
                accessors[i].type);
    fputs("]", file);
}

static void write_rig(rig_style style)
{
    static const char all[] = "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24";
    static rig_buffer buffer;
    FILE *file = fopen(gltf_path, "w");
    assert_non_null(file);
    fputs(
        "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[25,26]}],\"nodes\":[",
        file);
    write_node(file, "wrist", gr_pose_at(gr_v3(0, 0, 0)), style);
    add_tube(&buffer, 0, 0.03f, 0.022f, style);
    for (int digit = 0; digit < 5; digit++)
        write_digit(file, &buffer, digit, style);
    double unit = style.unit ? style.unit : 1;
    fprintf(file,
            "{\"children\":[%s],\"scale\":[%g,%g,%g],\"translation\":[%g,0,0],\"rotation\":[%s]},"
            "{\"mesh\":0%s}],\"skins\":[{%s\"joints\":[%s]}],"
            "\"meshes\":[{\"primitives\":[{\"indices\":5,\"attributes\":{\"POSITION\":0,"
            "\"WEIGHTS_0\":2,\"JOINTS_0\":3%s}}]}],",
            all, style.left ? -unit : unit, unit, unit, unit,
            style.left ? "0.6,0,0,0.8" : "0,0,0,1", style.no_skin ? "" : ",\"skin\":0",
            style.no_matrices ? "" : "\"inverseBindMatrices\":4,", all,
            style.coloured ? ",\"COLOR_0\":1" : "");
    write_accessors(file);
    fputs("}", file);
    assert_int_equal(fclose(file), 0);
    OK(gr_file_write(buffer_path, &buffer, sizeof buffer, 0, &err));
}

static gr_synth_options with_rig(rig_style style)
{
    static const char *const paths[] = {gltf_path};
    write_rig(style);
    return (gr_synth_options){.seed = 6,
                              .width = 120,
                              .height = 90,
                              .depth = true,
                              .hand_meshes = paths,
                              .hand_mesh_count = 1};
}

/* The share of hand pixels, over a few samples, that the two give to the same part. */
static double likeness(studio *a, studio *b)
{
    int same = 0, either = 0;
    for (uint64_t i = 0; i < 6; i++) {
        assert_memory_equal(shoot(a, i)->joints, shoot(b, i)->joints,
                            GR_HAND_JOINTS * sizeof(gr_vec3));
        const gr_image *first = gr_sample_grey(a->sample, "parts", &err),
                       *second = gr_sample_grey(b->sample, "parts", &err);
        for (size_t at = 0; at < gr_image_area(first); at++) {
            bool is_hand = first->pixels[at] > 2 || second->pixels[at] > 2; /* and not arm */
            either += is_hand;
            same += is_hand && first->pixels[at] == second->pixels[at];
        }
    }
    return (double)same / either;
}

static void the_mesh_takes_our_grasps_with_exact_labels(void **state)
{
    (void)state;
    gr_synth_options options = with_rig((rig_style){0});
    options.width = options.height = 300;
    studio theirs = open_studio(options);
    options.hand_mesh_count = 0;
    studio ours = open_studio(options);
    assert_in_range((int)(100 * likeness(&theirs, &ours)), 55, 90);
    assert_string_equal(shoot(&theirs, 0)->hand_mesh, strrchr(gltf_path, '/') + 1);
    check_mask_by_rays(&theirs, 6, 131);
    close_studio(&theirs);
    close_studio(&ours);
}

static void side_units_pose_axes_and_prefixes_change_nothing(void **state)
{
    (void)state;
    studio plain = open_studio(with_rig((rig_style){0}));
    const rig_style styles[] = {
        {.left = true, .unit = 1000, .curl = 0.7f, .last_joint = "Pinky_Finger_Tip"},
        {.other_axes = true, .left = true, .curl = 0.2f, .prefix = "Armature:"},
        {.other_axes = true, .unit = 0.01f}};
    for (size_t i = 0; i < GR_COUNT(styles); i++) {
        studio other = open_studio(with_rig(styles[i]));
        assert_in_range((int)(100 * likeness(&plain, &other)), 95, 100);
        close_studio(&other);
    }
    close_studio(&plain);
}

static void a_coloured_mesh_keeps_its_colours(void **state)
{
    (void)state;
    studio in = open_studio(with_rig((rig_style){.coloured = true}));
    assert_int_equal(shoot(&in, 0)->skin_tone, 0);
    double red = 0, blue = 0;
    const gr_image *image = gr_sample_rgb(in.sample, "image", &err),
                   *hand = gr_sample_binary(in.sample, "hand", &err);
    for (size_t at = 0; at < gr_image_area(hand); at++) {
        red += hand->pixels[at] * image->pixels[3 * at];
        blue += hand->pixels[at] * image->pixels[3 * at + 2];
    }
    assert_true(blue > 2 * red);
    close_studio(&in);
}

static void faults_are_named(void **state)
{
    (void)state;
    const struct {
        rig_style style;
        const char *message;
    } faults[] = {{{.no_skin = true}, "no rig"},
                  {{.no_matrices = true}, "no inverseBindMatrices"},
                  {{.last_joint = "little-finger-tip"}, "no joint called 'pinky-finger-tip'"},
                  {{.last_joint = "left:wrist"}, "two of its nodes are called 'wrist'"},
                  {{.unbound_vertex = true}, "bound to no joint"}};
    for (size_t i = 0; i < GR_COUNT(faults); i++) {
        gr_synth_options options = with_rig(faults[i].style);
        assert_null(gr_synth_new(&options, &err));
        if (!strstr(err.message, faults[i].message) || !strstr(err.message, gltf_path))
            fail_msg("'%s' is not in: %s", faults[i].message, err.message);
    }
}

static int make_folder(void **state)
{
    (void)state;
    if (!mkdtemp(folder))
        return -1;
    snprintf(gltf_path, sizeof gltf_path, "%s/hand.gltf", folder);
    snprintf(buffer_path, sizeof buffer_path, "%s/hand.bin", folder);
    return 0;
}

static int remove_folder(void **state)
{
    (void)state;
    return unlink(gltf_path) | unlink(buffer_path) | rmdir(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mesh_takes_our_grasps_with_exact_labels),
        cmocka_unit_test(side_units_pose_axes_and_prefixes_change_nothing),
        cmocka_unit_test(a_coloured_mesh_keeps_its_colours),
        cmocka_unit_test(faults_are_named),
    };
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
