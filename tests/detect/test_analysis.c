/* Timelines and trails of random footage, against plain counting and search. */
#include "../sample/scratch.h"

#include <grabar/timeline.h>

enum { FRAMES = 60, LABELS = 4, SEEDS = 40, LONGEST = 9, PATIENCE = 3 };

typedef struct {
    gr_box_files *files;
    gr_reel reel;
    gr_study study;
} scene;

static void open_scene(scene *s, const char *truth)
{
    *s = (scene){0};
    gr_box_options options = {.detectors = {{.path = "found"}, {.path = truth}},
                              .truth.path = truth};
    OK(s->files = gr_box_files_read(&options, &err));
    OK(gr_reel_imply(&s->reel, s->files, 0, 100, 100, &err) == 0);
    OK(gr_study_new(&s->study, s->files, &s->reel, &err) == 0);
}

static void close_scene(scene *s)
{
    gr_study_free(&s->study);
    gr_reel_free(&s->reel);
    gr_box_files_free(s->files);
}

/* Boxes stand in a few far places, so that any two are the same or apart. */
static void write_random(const char *path, int counts[FRAMES][LABELS][3], gr_rng *rng)
{
    FILE *file = fopen(path, "w");
    OK(file);
    for (int frame = 0; frame < FRAMES; frame++) {
        fprintf(file, "{\"frame\": %d}\n", frame);
        for (int i = 0; i < LABELS * 3; i++) {
            int *count = &counts[frame][i / 3][i % 3];
            for (*count = 0; gr_rng_chance(rng, 0.2f); ++*count)
                fprintf(
                    file,
                    "{\"frame\": %d, \"label\": \"%c\", \"score\": %g, \"xyxy\": [%d, 0, %d, 9]}\n",
                    frame, 'a' + i / 3, gr_rng_uniform(rng, 0, 1), i % 3 * 20, i % 3 * 20 + 9);
        }
    }
    fclose(file);
}

static int sum_of(const int places[3])
{
    return places[0] + places[1] + places[2];
}

static void check_counts(const gr_timeline *t, int found[FRAMES][LABELS][3],
                         int truth[FRAMES][LABELS][3])
{
    for (int frame = 0; frame < FRAMES; frame++) {
        int tp = 0, detections = 0, truths = 0, tn = 0, matched = 0;
        for (int label = 0; label < LABELS; label++) {
            for (int place = 0; place < 3; place++)
                tp += GR_MIN(found[frame][label][place], truth[frame][label][place]);
            detections += sum_of(found[frame][label]);
            truths += sum_of(truth[frame][label]);
            tn += !sum_of(found[frame][label]) && !sum_of(truth[frame][label]);
        }
        const gr_timeline_frame *f = &t->frames[frame];
        for (int i = 0; i < detections + truths; i++)
            matched += f->verdicts[i].outcome == GR_BOX_MATCHED && f->verdicts[i].iou == 1;
        const int got[] = {f->tp, f->fp, f->fn, f->tn, matched};
        const int want[] = {tp, detections - tp, truths - tp, tn, 2 * tp};
        assert_memory_equal(got, want, sizeof want);
    }
}

static void check_events(const gr_timeline *t, int found[FRAMES][LABELS][3])
{
    unsigned got[FRAMES][LABELS] = {0}, want[FRAMES][LABELS] = {0};
    for (const gr_label_event *e = t->events; e < t->events + t->event_count; e++)
        got[e->frame][e->label] += 1U << e->kind;
    for (int label = 0; label < LABELS; label++)
        for (int frame = 0, last = -1; frame < FRAMES; frame++) {
            int count = sum_of(found[frame][label]);
            want[frame][label] = (count && last < 0) << GR_NEW_LABEL | (count > 1) << GR_DUPLICATE |
                                 (!count && last >= 0 && frame - last == PATIENCE)
                                     << GR_MISSING_LABEL;
            last = count ? frame : last;
        }
    assert_memory_equal(got, want, sizeof want);
}

static void check_stretches(const gr_timeline *t)
{
    double usual = 0.99 * (double)(t->all.fp + t->all.fn) / FRAMES;
    bool taken[FRAMES] = {0};
    assert_true(t->stretch_count > 0);
    for (const gr_stretch *s = t->stretches; s < t->stretches + t->stretch_count; s++) {
        double worst = 0;
        for (int first = 0; first < FRAMES; first++) {
            double excess = 0;
            for (int last = first; last < GR_MIN(first + LONGEST, FRAMES) && !taken[last]; last++) {
                excess += t->frames[last].fp + t->frames[last].fn - usual;
                worst = last > first ? fmax(worst, excess) : worst;
            }
        }
        assert_float_equal((double)s->faults - usual * (double)(s->last - s->first + 1), worst,
                           1e-4);
        for (size_t i = s->first; i <= s->last; i++) {
            assert_false(taken[i]);
            taken[i] = true;
        }
    }
}

static void timelines_agree_with_counting(void **state)
{
    (void)state;
    gr_timeline_options options = gr_timeline_defaults();
    options.stretch_length = LONGEST;
    options.missing_after = PATIENCE;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        int found[FRAMES][LABELS][3], truth[FRAMES][LABELS][3];
        gr_rng rng = gr_rng_make(seed, 0);
        write_random("found", found, &rng);
        write_random("truth", truth, &rng);
        scene s;
        gr_timeline t;
        open_scene(&s, "truth");
        OK(gr_timeline_new(&t, &s.study, 0, &options, &err) == 0);
        check_counts(&t, found, truth);
        check_events(&t, found);
        check_stretches(&t);
        gr_timeline_free(&t);
        /* The second detector is the truth itself. */
        OK(gr_timeline_new(&t, &s.study, 1, &options, &err) == 0);
        check_counts(&t, truth, truth);
        assert_int_equal(t.stretch_count, 0);
        gr_timeline_free(&t);
        close_scene(&s);
    }
}

enum { CIRCLE = 1000, TURN = 170, PACE = 3 };

static bool turn_round(const void *context, size_t frame, double x, double y, gr_vec2 *out)
{
    (void)context;
    *out = (gr_vec2){(float)fmod(x + TURN * (double)frame + CIRCLE, CIRCLE), (float)y};
    return frame != 4;
}

/* Forty of one label walk side by side over the seam of a full circle, listed in any order. */
static void trails_keep_to_their_objects(void **state)
{
    (void)state;
    enum { WALKERS = 40, STEPS = 9 };
    gr_rng rng = gr_rng_make(1, 0);
    FILE *file = fopen("found", "w");
    OK(file);
    for (int i = 0; i < STEPS * WALKERS; i++) {
        int frame = i / WALKERS;
        fprintf(file,
                "{\"frame\": %d, \"score\": %g, \"cx\": %d, \"cy\": %d, \"w\": 30, \"h\": 8}\n",
                frame, gr_rng_uniform(&rng, 0, 1), CIRCLE - 10 + (PACE - TURN) * frame,
                i % WALKERS * 10);
    }
    fclose(file);
    scene s;
    gr_trails trails;
    open_scene(&s, NULL);
    OK(gr_trails_new(&trails, &s.study, s.study.detectors,
                     &(gr_placement){turn_round, NULL, CIRCLE}, -INFINITY, &err) == 0);
    assert_int_equal(trails.trail_count, WALKERS);
    for (const gr_trail *t = trails.trails; t < trails.trails + WALKERS; t++) {
        assert_int_equal(t->count, STEPS - 1);
        assert_float_equal(t->length, PACE * (STEPS - 1), 1e-3);
        assert_float_equal(t->shift, t->length, 1e-3);
    }
    for (const gr_trail_mark *m = trails.marks; m < trails.marks + trails.mark_count; m++)
        assert_float_equal(m->corners[2].x - m->corners[0].x, 30, 1e-3);
    gr_trails_free(&trails);
    close_scene(&s);
}

static bool stay(const void *context, size_t frame, double x, double y, gr_vec2 *out)
{
    *out = (gr_vec2){(float)x, (float)y};
    return frame != *(const size_t *)context;
}

/* A box that stands for several frames would otherwise seem to move with the camera. */
static void a_slow_detectors_output_is_placed_once(void **state)
{
    (void)state;
    static const char log[] =
        "{\"time\": 0.11, \"xyxy\": [0, 0, 9, 9]}\n{\"time\": 0.6, \"xyxy\": [0, 0, 9, 9]}";
    OK(gr_file_write("found", log, strlen(log), GR_NO_SYNC, &err) == 0);
    scene s = {0};
    OK(s.files = gr_box_files_read(&(gr_box_options){.detectors = {{.path = "found"}}}, &err));
    for (int i = 0; i < 9; i++)
        OK(gr_reel_add_frame(&s.reel, "clip", i, i, i / 10.0, 100, 100, &err) == 0);
    OK(gr_study_new(&s.study, s.files, &s.reel, &err) == 0);
    gr_trails trails;
    size_t dropped = 1;
    OK(gr_trails_new(&trails, &s.study, s.study.detectors, &(gr_placement){stay, &dropped, 0}, 0,
                     &err) == 0);
    assert_int_equal(trails.mark_count, 2);
    assert_int_equal(trails.marks[0].frame, 2);
    assert_int_equal(trails.marks[1].frame, 6);
    gr_trails_free(&trails);
    close_scene(&s);
}

static void fifty_labels_have_distinct_colours(void **state)
{
    (void)state;
    FILE *file = fopen("found", "w");
    OK(file);
    for (int i = 0; i < 50; i++)
        fprintf(file, "{\"frame\": 0, \"class\": %d, \"xyxy\": [0, 0, 9, 9]}\n", i);
    fclose(file);
    scene s;
    open_scene(&s, NULL);
    assert_int_equal(s.study.label_count, 50);
    for (int i = 0; i < 50; i++)
        for (int j = 0; j < i; j++) {
            gr_color a = s.study.labels[i].color, b = s.study.labels[j].color;
            assert_true(abs(a.r - b.r) + abs(a.g - b.g) + abs(a.b - b.b) >= (i < 10 ? 90 : 30));
        }
    close_scene(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(timelines_agree_with_counting),
        SCRATCH_TEST(trails_keep_to_their_objects),
        SCRATCH_TEST(a_slow_detectors_output_is_placed_once),
        SCRATCH_TEST(fifty_labels_have_distinct_colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
