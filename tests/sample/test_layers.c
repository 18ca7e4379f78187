/* What the accessors make of files as people save them. */
#include "scratch.h"

#include <math.h>

enum { SIDE = 32, AREA = SIDE * SIDE, BAND = SIDE / 4 };

/* Four upright bands: background, object alone, both, and hand alone. */
static const uint8_t OBJECT[] = {0, 255, 255, 0}, HAND[] = {0, 0, 255, 255}, TRUTH[] = {0, 1, 2, 2};

static gr_reader *reader;
static gr_sample *sample;

static void save_picture(const char *path, const gr_image *picture, const gr_palette *palette)
{
    size_t size;
    void *data = gr_png_encode(picture, palette, GR_PNG_FAST, &size, &err);
    OK(data && gr_file_write(path, data, size, GR_NO_SYNC, &err) == 0);
    free(data);
}

/* `bands` holds `channels` values for each band. */
static void save_with(const char *path, const uint8_t *bands, int channels,
                      const gr_palette *palette)
{
    uint8_t pixels[4 * AREA];
    for (int i = 0; i < AREA * channels; i++)
        pixels[i] = bands[i / channels % SIDE / BAND * channels + i % channels];
    save_picture(path, &(gr_image){SIDE, SIDE, channels, pixels}, palette);
}

#define BANDS(...) ((const uint8_t[]){__VA_ARGS__})
#define SAVE(path, ...) save_with(path, BANDS(__VA_ARGS__), sizeof BANDS(__VA_ARGS__) / 4, NULL)

static int release(void **state)
{
    (void)state;
    gr_sample_free(sample);
    gr_reader_free(reader);
    sample = NULL;
    reader = NULL;
    return 0;
}

/* The first sample of the working folder. */
static gr_sample *first_with(gr_input input)
{
    static const char *const here = ".";
    release(NULL);
    input.names = &here;
    input.name_count = 1;
    OK((reader = gr_reader_open(&input, &err)) && gr_reader_next(reader, &sample, &err) == 1);
    return sample;
}

#define FIRST(...) first_with((gr_input){__VA_ARGS__})

static void assert_bands(const gr_image *picture, const uint8_t *bands)
{
    OK(picture);
    for (int i = 0; i < AREA; i++)
        assert_int_equal(picture->pixels[(i + 1) * picture->channels - 1], bands[i % SIDE / BAND]);
}

static const gr_image *mask_with(const char *values)
{
    return gr_sample_occlusion(FIRST(.mask_values = values), "mask", &err);
}

static void test_every_spelling_of_three_classes_reads_the_same(void **state)
{
    (void)state;
    SAVE("a.mask.png", 0, 1, 2, 2);
    assert_bands(mask_with(NULL), TRUTH);
    SAVE("a.mask.png", 0, 128, 255, 255);
    assert_bands(mask_with(NULL), TRUTH);
    SAVE("a.mask.png", 0, 0, 0, 128, 128, 128, 255, 255, 255, 255, 255, 255);
    assert_bands(mask_with(NULL), TRUTH);
    const gr_palette voc = {3, {{0, 0, 0, 255}, {128, 0, 0, 255}, {0, 128, 0, 255}}};
    save_with("a.mask.png", TRUTH, 1, &voc);
    assert_bands(mask_with(NULL), TRUTH);
    const gr_palette optimised = {3, {{255, 255, 255, 255}, {0, 0, 0, 255}, {128, 128, 128, 255}}};
    save_with("a.mask.png", BANDS(1, 2, 0, 0), 1, &optimised);
    assert_bands(mask_with(NULL), TRUTH);
    SAVE("a.mask.png", 0, 0, 0, 0, 114, 178, 230, 159, 0, 230, 159, 0);
    assert_bands(mask_with(NULL), TRUTH);
}

static void test_other_values_need_their_meaning(void **state)
{
    (void)state;
    SAVE("a.mask.png", 0, 7, 9, 9);
    REFUSED(mask_with(NULL), "0, 7, 9");
    REFUSED(mask_with("9=hand"), "does not name them all");
    assert_bands(mask_with("7=object, 9=Hand"), TRUTH);
    SAVE("a.mask.png", 0, 0, 0, 0, 0, 255, 255, 0, 0, 255, 0, 0);
    REFUSED(mask_with(NULL), "#ff0000");
    assert_bands(mask_with("#0000FF=object,#ff0000=hand"), TRUTH);
    const char *malformed[] = {"hand", "256=hand", "1=arm", "1=hand,1=object", "#ff=hand", "=hand"};
    for (size_t i = 0; i < GR_COUNT(malformed); i++)
        REFUSED(gr_input_check(&(gr_input){.pred_values = malformed[i]}, &err) == 0,
                "--pred-values");
}

static void test_two_values_are_three_classes_only_in_a_set_that_has_the_third(void **state)
{
    (void)state;
    SAVE("a.mask.png", 0, 1, 1, 0);
    SAVE("b.mask.png", 0, 0, 1, 1);
    REFUSED(mask_with(NULL), "--mask-values 1=hand");
    SAVE("c.mask.png", 0, 1, 2, 2);
    assert_bands(mask_with(NULL), BANDS(0, 1, 1, 0));
    SAVE("a.mask.png", 0, 0, 255, 255);
    REFUSED(mask_with(NULL), "--mask-values 255=hand");
    SAVE("d.mask.png", 0, 128, 0, 0);
    assert_bands(mask_with(NULL), BANDS(0, 0, 2, 2));
}

static void test_a_mask_of_the_hand_in_front_is_completed_by_the_other_layers(void **state)
{
    (void)state;
    SAVE("a.mask.png", 0, 0, 1, 0);
    save_with("a.object.png", OBJECT, 1, NULL);
    save_with("a.hand.png", HAND, 1, NULL);
    assert_bands(mask_with("1=hand"), TRUTH);
    OK(gr_sample_check(sample, &err) == 0);
}

static void test_hand_masks(void **state)
{
    (void)state;
    const uint8_t spellings[][4] = {{0, 0, 255, 255}, {0, 0, 1, 1}, {0, 127, 128, 255}};
    for (size_t i = 0; i < GR_COUNT(spellings); i++) {
        save_with("a.hand.png", spellings[i], 1, NULL);
        assert_bands(gr_sample_binary(FIRST(0), "hand", &err), HAND);
    }
    SAVE("a.hand.png", 0, 0, 0, 0, 0, 0, 200, 0, 0, 200, 0, 0);
    assert_bands(gr_sample_binary(FIRST(0), "hand", &err), HAND);
    SAVE("a.hand.png", 255, 255, 255, 0, 255, 255, 255, 0, 255, 255, 255, 255, 255, 255, 255, 255);
    assert_bands(gr_sample_binary(FIRST(0), "hand", &err), HAND);
    SAVE("a.hand.png", 0, 128, 255, 255);
    REFUSED(gr_sample_binary(FIRST(0), "hand", &err), "0 or 255");
}

static void test_an_object_without_alpha_must_be_a_silhouette(void **state)
{
    (void)state;
    SAVE("a.object.png", 0, 1, 1, 0);
    assert_bands(gr_sample_object(FIRST(0), &err), OBJECT);
    SAVE("a.object.png", 0, 0, 0, 255, 9, 9, 200, 255, 9, 9, 200, 255, 0, 0, 0, 255);
    assert_bands(gr_sample_object(FIRST(0), &err), OBJECT);
    SAVE("a.object.png", 1, 2, 3, 0, 0, 0, 0, 90, 0, 0, 0, 255, 0, 0, 0, 0);
    assert_bands(gr_sample_object(FIRST(0), &err), BANDS(0, 90, 255, 0));
    SAVE("a.object.png", 0, 100, 200, 0);
    REFUSED(gr_sample_object(FIRST(0), &err), "with alpha");
}

static void test_truth_may_differ_by_a_rough_edge_and_no_more(void **state)
{
    (void)state;
    save_with("a.object.png", OBJECT, 1, NULL);
    save_with("a.hand.png", HAND, 1, NULL);
    for (int shift = 0; shift <= 4; shift += 2) {
        uint8_t pixels[AREA];
        for (int i = 0; i < AREA; i++)
            pixels[i] = TRUTH[GR_MAX(i % SIDE - shift, 0) / BAND];
        save_picture("a.mask.png", &(gr_image){SIDE, SIDE, 1, pixels}, NULL);
        assert_int_equal(gr_sample_check_truth(FIRST(0), &err), shift <= 2 ? 0 : -1);
    }
    SAVE("a.mask.png", 0, 2, 1, 1);
    REFUSED(gr_sample_check_truth(FIRST(0), &err) == 0, "contradicts");
}

static void test_sizes_must_agree(void **state)
{
    (void)state;
    SAVE("a.image.png", 1, 2, 3, 4);
    save_picture("a.hand.png", &(gr_image){2, 1, 1, (uint8_t[]){0, 255}}, NULL);
    REFUSED(gr_sample_check(FIRST(0), &err) == 0, "is 32x32, but './a.hand.png' is 2x1");
}

static void test_depth_is_in_metres(void **state)
{
    (void)state;
    SAVE("a.depth.png", 0, 50, 100, 200);
    REFUSED(gr_sample_depth(FIRST(0), "depth", &err), "--depth-scale");
    const gr_map *depth = gr_sample_depth(FIRST(.depth_scale = 0.01), "depth", &err);
    OK(depth);
    assert_float_equal(depth->values[SIDE - 1], 2, 1e-6);

    size_t size;
    void *pfm = gr_pfm_encode(&(gr_map){2, 1, (float[]){INFINITY, 1.5f}}, &size, &err);
    OK(gr_file_write("a.object-depth.pfm", pfm, size, GR_NO_SYNC, &err) == 0);
    free(pfm);
    OK(depth = gr_sample_depth(FIRST(.depth_scale = 0.01), "object-depth", &err));
    assert_true(depth->values[0] == 0 && depth->values[1] == 1.5f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(test_every_spelling_of_three_classes_reads_the_same),
        SCRATCH_TEST(test_other_values_need_their_meaning),
        SCRATCH_TEST(test_two_values_are_three_classes_only_in_a_set_that_has_the_third),
        SCRATCH_TEST(test_a_mask_of_the_hand_in_front_is_completed_by_the_other_layers),
        SCRATCH_TEST(test_hand_masks),
        SCRATCH_TEST(test_an_object_without_alpha_must_be_a_silhouette),
        SCRATCH_TEST(test_truth_may_differ_by_a_rough_edge_and_no_more),
        SCRATCH_TEST(test_sizes_must_agree),
        SCRATCH_TEST(test_depth_is_in_metres),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
