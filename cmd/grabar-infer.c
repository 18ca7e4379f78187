#include "cli/inference.h"
#include "cli/tasks.h"

int main(int argc, char **argv)
{
    gr_inference run = {
        .cli =
            {.name = "infer",
             .usage = "[OPTION...] [INPUT...]",
             .summary =
                 "Add a model's predictions to each sample. A hand model adds pred-hand, the "
                 "whole\n"
                 "hand, and if there is an object layer, pred, which of hand and object is seen.\n"
                 "A scene model adds pred-classes and uncertainty.",
             .examples =
                 "grabar-infer --image photo.jpg --object can.png | grabar-compose -o grabbed.png\n"
                 "grabar-synth -n 500 --seed 2 | grabar-infer -m my.safetensors | grabar-odsc\n"
                 "grabar-infer photos/ --keep pred-hand -o masks/\n"
                 "grabar-infer drive/ -m scene -o segmented/\n"},
        .model = "hand",
        .hand.options = GR_PREDICT_DEFAULTS,
        .scene.options = GR_SEGMENT_DEFAULTS};
    int variance = GR_UNCERTAINTY_TOTAL;
    gr_option options[] = {
        GR_TEXT('m', "model", &run.model, "hand, scene, or a file", .value = "MODEL"),
        GR_FLAG(0, "no-smooth", &run.no_smooth, "judge each frame of a clip alone"),
        GR_TASK_HEADING(GR_TASK_HAND),
        GR_FLAG(0, "use-hand", &run.hand.use_hand,
                "take each sample's hand layer instead of finding the hand"),
        GR_FLAG(0, "probability", &run.hand.options.probability,
                "also write the soft layer pred-prob"),
        GR_FLAG(0, "no-refine", &run.hand.options.no_refine,
                "do not fit the outline to the full-size frame"),
        GR_INT(0, "median", &run.hand.options.median,
               "the median filter's side at 320x320; 1 is off", .min = 1, .max = 31),
        GR_INT(0, "closing", &run.hand.options.closing,
               "the closing filter's side at 320x320; 1 is off", .min = 1, .max = 31),
        GR_TASK_HEADING(GR_TASK_SCENE),
        GR_INT(0, "samples", &run.scene.options.samples, "of dropout, to average; 1 turns it off",
               .min = 1, .max = 256),
        GR_SEED(&run.scene.options.seed),
        GR_CHOICE(0, "variance", &variance, "which one the uncertainty shows",
                  .choices = GR_CHOICES("total", "dropout")),
        GR_TEXT(0, "categories", &run.scene.categories,
                "change how classes blend, such as fence=simple", .value = "CLASS=CATEGORY,..."),
        GR_CAMERA_OPTIONS(&run.scene.camera),
        GR_INPUT_OPTIONS(&run.io),
        GR_OUTPUT_OPTIONS(&run.io),
        GR_END,
    };
    bool given[GR_COUNT(options)] = {false};
    gr_note_given(options, given, GR_COUNT(options));
    if (!gr_parse(&run.cli, argc, argv, options))
        return run.cli.status;

    gr_error err;
    gr_model_task task;
    if (gr_model_task_of(&task, run.model, &err) < 0)
        return gr_report(&run.cli, &err);
    if (!gr_options_suit(&run.cli, options, task) || !gr_open_camera(&run.cli, &run.scene.camera))
        return run.cli.status;
    run.scene.options.uncertainty = variance;
    if (variance == GR_UNCERTAINTY_DROPOUT && run.scene.options.samples < 2)
        return gr_misuse(&run.cli, "--variance dropout needs 2 or more --samples");
    int rc = (task == GR_TASK_HAND ? gr_infer_hands : gr_infer_scenes)(&run, &err);
    gr_pool_free(run.pool);
    return gr_finish(&run.cli, rc, &err);
}
