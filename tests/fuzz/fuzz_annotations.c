/* LabelMe, COCO, CVAT and painted annotations, with --labels and a file of class names, drawn on
 * samples. The input is lines of options, and then a bundle whose first file is read. */
#include "fuzz.h"

#include <grabar/label.h>

enum { WIDTH = 12, HEIGHT = 8, MOST_PHOTOS = 2 };

static bool annotate(gr_sample *sample, gr_annotations *set, gr_label_model *model)
{
    int outcome = gr_label_from_annotations(sample, set, model, fuzz_error());
    gr_sample_free(sample);
    return SUCCEEDS(outcome) && outcome == GR_ANNOTATED;
}

static void read_photos(const gr_annotations *set)
{
    for (size_t i = 0; i < GR_MIN(gr_annotations_count(set), MOST_PHOTOS); i++) {
        gr_sample *sample = gr_sample_new(gr_annotations_key(set, i), fuzz_error());
        if (accepted(sample))
            SUCCEEDS(gr_annotations_add_photo(set, i, sample, fuzz_error()));
        gr_sample_free(sample);
    }
}

static bool use(gr_annotations *set)
{
    /* It would only guess at a hand that is hidden, so there is none. */
    gr_label_model *model = gr_label_model_new("./missing", fuzz_error());
    REQUIRE(model);
    bool good = annotate(make_sample("a1", "", WIDTH, HEIGHT), set, model);
    good |= annotate(make_sample("c/000002", "{\"frame\":2}", WIDTH, HEIGHT), set, model);
    gr_label_model_free(model);
    if (gr_annotations_have_photos(set))
        read_photos(set);
    char left_out[40];
    gr_annotations_left_out(set, left_out, sizeof left_out);
    REQUIRE(gr_annotations_unused(set) <= gr_annotations_count(set));
    return good;
}

bool fuzz_annotations(const uint8_t *data, size_t size)
{
    slice bundle = {data, size};
    char *lines = text_of(take_until(&bundle, FILE_MARK)), *first = put_bundle(bundle, "in");
    char *labels = option_in(lines, "--labels ");
    gr_annotation_options options = {.path = first && !strstr(lines, "--folder") ? first : "in",
                                     .target = number_in(lines, "--make ", GR_MAKE_CLASSES),
                                     .labels = labels,
                                     .class_names =
                                         strstr(lines, "--class-names") ? "in/names.txt" : NULL};
    bool good = false;
    if (SUCCEEDS(gr_annotation_options_check(&options, fuzz_error()))) {
        gr_annotations *set = gr_annotations_open(&options, fuzz_error());
        good = accepted(set) && use(set);
        gr_annotations_free(set);
    }
    free(labels);
    free(first);
    free(lines);
    return good;
}
