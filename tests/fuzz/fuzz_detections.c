/* Detections and true boxes in every format, with their times and class names, paired with frames
 * and scored. The input is lines of options, and then a bundle whose first file is the detector's.
 */
#include "fuzz.h"

#include <grabar/timeline.h>

#include <unistd.h>

enum { FRAMES = 3, MOST_SCORED = 1000 /* frames */ };

static void report(const gr_study *study)
{
    gr_timeline timeline;
    gr_timeline_options options = gr_timeline_defaults();
    double figures[GR_COCO_FIGURES];
    char *json;
    size_t size;
    FILE *out = open_memstream(&json, &size), *table = fopen("/dev/null", "w");
    REQUIRE(out && table);
    if (SUCCEEDS(gr_timeline_new(&timeline, study, 0, &options, fuzz_error()))) {
        bool scored =
            study->truth.path && SUCCEEDS(gr_coco_figures(figures, NULL, study, 0, fuzz_error()));
        gr_timeline_report whole = {&timeline, .coco = scored ? figures : NULL};
        gr_timeline_write_json(out, &whole, false);
        gr_timeline_write_csv(table, &whole);
    }
    gr_timeline_free(&timeline);
    SUCCEEDS(gr_write_coco(out, study, study->detectors, 0, fuzz_error()));
    gr_write_box_lines(out, study, study->detectors, 0);
    fclose(table);
    fclose(out);
    require_json((slice){(uint8_t *)json, size});
    free(json);
}

static int add_samples(gr_reel *reel, const char *lines)
{
    char *json = option_in(lines, "--json ");
    int rc = 0;
    for (int i = 0; rc == 0 && i < FRAMES; i++) {
        char key[] = {'a', (char)('0' + i), 0};
        gr_sample *sample = make_sample(key, json ? json : "", 20, 10);
        rc = gr_reel_add(reel, sample, &(gr_input){0}, i, fuzz_error());
        gr_sample_free(sample);
    }
    free(json);
    return rc;
}

static int make_reel(gr_reel *reel, const gr_box_files *files, const char *lines)
{
    if (strstr(lines, "--loose"))
        return add_samples(reel, lines);
    if (!strstr(lines, "--video"))
        return gr_reel_imply(reel, files, number_in(lines, "--fps ", 100), 0, 0, fuzz_error());
    for (int i = 0; i < FRAMES; i++)
        REQUIRE(gr_reel_add_frame(reel, "c", i, i, i / 10.0, 20, 10, fuzz_error()) == 0);
    return 0;
}

static bool study_files(const gr_box_files *files, const char *lines)
{
    gr_reel reel = {0};
    gr_study study = {0};
    bool good = SUCCEEDS(make_reel(&reel, files, lines)) && reel.count <= MOST_SCORED &&
                SUCCEEDS(gr_study_new(&study, files, &reel, fuzz_error()));
    if (good)
        report(&study);
    gr_study_free(&study);
    gr_reel_free(&reel);
    return good;
}

static const char *if_there(const char *path)
{
    return access(path, F_OK) == 0 ? path : NULL;
}

bool fuzz_detections(const uint8_t *data, size_t size)
{
    slice bundle = {data, size};
    char *lines = text_of(take_until(&bundle, FILE_MARK)), *first = put_bundle(bundle, "in");
    gr_box_source found = {.path = if_there("in/d") ? "in/d"
                                   : first          ? first
                                                    : "own",
                           .names = if_there("in/names"),
                           .layout = number_in(lines, "--box ", GR_CXCYWH),
                           .units = number_in(lines, "--units ", GR_RELATIVE),
                           .score_column = 2 * number_in(lines, "--score-first ", 1),
                           .has_first_frame = strstr(lines, "--first-frame "),
                           .first_frame = number_in(lines, "--first-frame ", 1000)};
    gr_box_options options = {.detectors = {found},
                              .truth = found,
                              .same_classes = strstr(lines, "--same-classes"),
                              .skip_difficult = strstr(lines, "--skip-difficult"),
                              .time_unit = number_in(lines, "--time-unit ", 1)};
    options.truth.path = strstr(lines, "--perfect") ? found.path : if_there("in/truth");
    gr_box_files *files = gr_box_files_read(&options, fuzz_error());
    bool good = accepted(files) && study_files(files, lines);
    gr_box_files_free(files);
    free(first);
    free(lines);
    return good;
}
