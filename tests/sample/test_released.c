/* Datasets that released versions wrote. The expected sums are from Pillow and NumPy. */
#include "scratch.h"

#include <grabar/calibration.h>
#include <grabar/classes.h>
#include <grabar/flow_layer.h>
#include <grabar/json.h>
#include <grabar/space.h>

#include <math.h>

#define RELEASED "testdata/released/0.2.0/"
#define TUPLE "synth-1-0000000"
#define FIRST "street-1/000000"
#define SECOND "street-1/000001"
#define PHOTO "take.2"

typedef enum { RGB, RGBA, BINARY, OCCLUSION, GREY, DEPTH, FLOW } form;

static const struct {
    const char *key, *layer;
    form form;
    double sum;
} LAYERS[] = {
    {TUPLE, "image", RGB, 48510461},
    {TUPLE, "composite", RGB, 48129228},
    {TUPLE, "object", RGBA, 4276730},
    {TUPLE, "hand", BINARY, 4218465},
    {TUPLE, "pred-hand", BINARY, 4272780},
    {TUPLE, "mask", OCCLUSION, 26918},
    {TUPLE, "pred", OCCLUSION, 27218},
    {TUPLE, "pred-prob", GREY, 2519991},
    {TUPLE, "parts", GREY, 106434},
    {TUPLE, "depth", DEPTH, 7722.69328},
    {TUPLE, "object-depth", DEPTH, 3501.312},
    {FIRST, "classes", GREY, 333391},
    {FIRST, "pred-classes", GREY, 183069},
    {FIRST, "uncertainty", GREY, 10248534},
    {FIRST, "foreground-prob", GREY, 7154296},
    {FIRST, "true-composite", RGB, 47652950},
    {FIRST, "flow-picture", RGB, 78912737},
    {FIRST, "flow", FLOW, -47487.2186},
    {SECOND, "back-flow", FLOW, 29044.6063},
    {PHOTO, "image", RGB, 892708},
};

/* Each value is weighted by its place, so that their order counts. */
static double weighted_sum(gr_sample *sample, const char *layer, form as)
{
    double sum = 0;
    if (as == FLOW) {
        gr_flow flow;
        OK(gr_sample_flow(sample, layer, &flow, &err) == 0);
        for (int i = 0; i < 2 * flow.width * flow.height; i++)
            sum += (i % 251 + 1.0) * (i % 2 ? flow.vectors[i / 2].y : flow.vectors[i / 2].x);
    } else if (as == DEPTH) {
        const gr_map *map = gr_sample_depth(sample, layer, &err);
        OK(map);
        for (int i = 0; i < map->width * map->height; i++)
            sum += (i % 251 + 1.0) * map->values[i];
    } else {
        const gr_image *image = as == RGB         ? gr_sample_rgb(sample, layer, &err)
                                : as == RGBA      ? gr_sample_object(sample, &err)
                                : as == BINARY    ? gr_sample_binary(sample, layer, &err)
                                : as == OCCLUSION ? gr_sample_occlusion(sample, layer, &err)
                                                  : gr_sample_grey(sample, layer, &err);
        OK(image);
        for (size_t i = 0; i < gr_image_bytes(image); i++)
            sum += (double)(i % 251 + 1) * image->pixels[i];
    }
    return sum;
}

/* Gives how many of the layers it has. */
static size_t check_sample(gr_sample *sample)
{
    size_t found = 0;
    OK(gr_sample_check(sample, &err) == 0);
    for (size_t i = 0; i < GR_COUNT(LAYERS); i++) {
        if (strcmp(LAYERS[i].key, gr_sample_key(sample)) != 0)
            continue;
        double sum = weighted_sum(sample, LAYERS[i].layer, LAYERS[i].form);
        if (!(fabs(sum - LAYERS[i].sum) < 1e-3))
            fail_msg("the %s of '%s' sums to %.9g", LAYERS[i].layer, LAYERS[i].key, sum);
        found++;
    }
    return found;
}

static void check_json(gr_sample *sample)
{
    static gr_classes classes;
    const cJSON *json = gr_sample_json(sample, &err);
    assert_string_equal(gr_text_in(json, "clip"), "street-1");
    assert_true(gr_number_in(json, "frame") == 1 && gr_number_in(json, "time") == 0.1);
    assert_true(gr_sample_flow_target(sample, "back-flow") == 0);
    OK(gr_sample_classes(sample, "pred-classes", &classes, &err) == 1);
    assert_true(classes.count == 11 && classes.categories[5] == GR_CATEGORY_COMPLEX);
    gr_calibration lens;
    OK(gr_calibration_from_json(&lens, cJSON_GetObjectItem(json, "camera"), &err) == 0);
    assert_true(lens.camera.width == 32 && lens.camera.fx == 19.068056f && lens.camera.cy == 15.5f);
    gr_pose pose;
    OK(gr_sample_pose(sample, "camera_pose", &pose, &err) == 1);
    assert_true(gr_distance(pose.origin, gr_v3(0.0110905f, 0, 0.8f)) < 1e-6f);
    assert_true(gr_distance(pose.z, gr_v3(0.0276832f, -0.0044445f, 0.9996069f)) < 1e-5f);
}

static void a_folder_and_a_tar_keep_every_value(void **state)
{
    (void)state;
    const char *const names[] = {RELEASED "set", RELEASED "set.tar"};
    for (size_t i = 0; i < GR_COUNT(names); i++) {
        gr_reader *reader = gr_reader_open(&(gr_input){.names = &names[i], .name_count = 1}, &err);
        OK(reader);
        size_t samples = 0, layers = 0;
        int rc;
        for (gr_sample *sample; (rc = gr_reader_next(reader, &sample, &err)) > 0; samples++) {
            layers += check_sample(sample);
            if (!strcmp(gr_sample_key(sample), SECOND))
                check_json(sample);
            gr_sample_free(sample);
        }
        OK(rc == 0 && samples == 4 && layers == GR_COUNT(LAYERS));
        gr_reader_free(reader);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_folder_and_a_tar_keep_every_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
