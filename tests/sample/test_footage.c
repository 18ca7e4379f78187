/* A frame that is sought must be the one that reading from the start gives. */
#include <grabar/footage.h>

#include "sample/ffmpeg.h"
#include "scratch.h"

#include <math.h>

enum { MOST = 100 };

#define FFMPEG(...) run((const char *const[]){"ffmpeg", "-v", "error", __VA_ARGS__, NULL})
#define PATTERN "-f", "lavfi", "-i", "testsrc=s=64x48:r=25:d=3.6"

static void run(const char *const *argv)
{
    gr_process ffmpeg;
    OK(gr_process_start(&ffmpeg, argv, -1, -1, -1, &err) == 0);
    OK(gr_process_wait(&ffmpeg, false, &err) == 0);
}

static double number_in(gr_sample *sample, const char *field)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItem(gr_sample_json(sample, &err), field));
}

static void check(const char *name, const char *frames, bool seeks)
{
    gr_input input = {.names = &name, .name_count = 1, .frames = frames};
    gr_reader *reader = gr_reader_open(&input, &err);
    gr_footage *footage = gr_footage_from_video(&input, NULL, NULL, &err);
    OK(reader && footage && gr_input_video(&input));
    assert_int_equal(gr_footage_seeks(footage), seeks);
    gr_sample *expected[MOST];
    size_t count = 0;
    while (gr_reader_next(reader, &expected[count], &err) > 0)
        count++;
    assert_int_equal(gr_footage_count(footage), count);
    const size_t order[] = {count - 1, count / 2, count / 2 + 1, count / 2 + 4, 0};
    for (size_t i = 0; i < GR_COUNT(order); i++) {
        gr_sample *found = gr_footage_load(footage, order[i], &err), *wanted = expected[order[i]];
        OK(found);
        const gr_image *a = gr_sample_rgb(found, "image", &err);
        const gr_image *b = gr_sample_rgb(wanted, "image", &err);
        OK(a && b && gr_image_same_size(a, b));
        assert_memory_equal(a->pixels, b->pixels, gr_image_bytes(a));
        assert_string_equal(gr_sample_key(found), gr_sample_key(wanted));
        assert_true(fabs(number_in(found, "time") - number_in(wanted, "time")) < 3e-6);
        gr_sample_free(found);
    }
    while (count)
        gr_sample_free(expected[--count]);
    gr_footage_free(footage);
    gr_reader_free(reader);
}

/* One encoding, with B frames, open groups and uneven times, in several containers. */
static void seeks_land_on_the_frame(void **state)
{
    (void)state;
    FFMPEG(PATTERN, "-vf", "select='mod(n,7)'", "-vsync", "vfr", "-pix_fmt", "yuv420p", "-g", "12",
           "-x264-params", "open-gop=1:bframes=3:b-adapt=0:threads=1", "a.mp4");
    FFMPEG("-ss", "0.7", "-i", "a.mp4", "-c", "copy", "-metadata:s:v", "rotate=90", "cut.mp4");
    FFMPEG("-i", "a.mp4", "-c", "copy", "a.ts", "-c", "copy", "-bsf:v", "h264_mp4toannexb",
           "a.avi");
    check("cut.mp4", "3::2", true);
    check("a.ts", NULL, true);
    check("a.avi", NULL, false);
}

static void what_is_no_video_is_named(void **state)
{
    (void)state;
    const char *name = "notes.mp4";
    OK(gr_file_write(name, "notes", 5, GR_NO_SYNC, &err) == 0);
    REFUSED(gr_footage_from_video(&(gr_input){.names = &name, .name_count = 1}, NULL, NULL, &err),
            "cannot read the video 'notes.mp4'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(seeks_land_on_the_frame),
        SCRATCH_TEST(what_is_no_video_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
