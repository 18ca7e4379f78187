#include "inference.h"

#include <stdlib.h>

typedef struct {
    gr_inference *asked;
    gr_scene_model *model;
    gr_scene_segmenter **segmenters;
    int count;
} scenes;

static int begin(gr_job *job, int64_t count, gr_error *err)
{
    scenes *run = job->context;
    gr_take_fingerprint(run->asked, run->model->weights, run->model->net.weight_count);
    if (gr_share_threads(run->asked, job, count, err) < 0)
        return -1;
    run->segmenters = gr_alloc(job->threads, sizeof(gr_scene_segmenter *), err);
    for (; run->segmenters && run->count < job->threads; run->count++) {
        run->segmenters[run->count] =
            gr_scene_segmenter_new(run->model, run->asked->scene.options, run->asked->pool, err);
        if (!run->segmenters[run->count])
            return -1;
    }
    return run->segmenters ? 0 : -1;
}

static int frame_wraps(const gr_camera_options *options, gr_sample *sample, const gr_image *frame,
                       gr_error *err)
{
    gr_camera camera;
    if (!options->text && options->degrees == 0)
        return gr_sample_wraps(sample, frame, err);
    return gr_choose_camera(&camera, options, sample, frame->width, frame->height, err) < 0
               ? -1
               : camera.model == GR_EQUIRECTANGULAR;
}

static int infer(const gr_item *item, gr_error *err)
{
    const scenes *run = item->context;
    const gr_scene_design *design = &run->model->design;
    gr_sample *sample = item->sample;
    gr_segmentation found;
    const gr_image *frame = gr_sample_rgb(sample, "image", err);
    int wraps = frame ? frame_wraps(&run->asked->scene.camera, sample, frame, err) : -1;
    if (wraps < 0 || gr_segment(run->segmenters[item->thread], frame, wraps, &found, err) < 0)
        return -1;
    bool set = gr_sample_set(sample, "pred-classes", &found.classes, err) == 0 &&
               gr_sample_set(sample, "uncertainty", &found.uncertainty, err) == 0 &&
               gr_sample_set_classes(sample, "pred-classes", &design->classes, err) == 0 &&
               gr_sample_set_number(sample, "ignored_class",
                                    design->ignored == GR_NONE ? GR_UNLABELLED : design->ignored,
                                    err) == 0;
    gr_segmentation_free(&found);
    return set ? gr_sign_prediction(run->asked, sample, err) : -1;
}

static int change_categories(gr_classes *classes, const char *text, gr_error *err)
{
    gr_classes changes;
    if (text && (gr_categories_read(&changes, text, err) < 0 ||
                 gr_classes_change(classes, &changes, err) < 0))
        return gr_wrap(err, "--categories");
    return 0;
}

int gr_infer_scenes(gr_inference *asked, gr_error *err)
{
    scenes run = {asked, .model = gr_scene_model_load(asked->model, err)};
    gr_job job = {.context = &run, .begin = begin, .apply = infer, .needs = GR_NEEDS(IMAGE)};
    int rc = run.model ? 0 : -1;
    if (run.model && change_categories(&run.model->design.classes, asked->scene.categories, err))
        gr_misuse(&asked->cli, "%s", err->message);
    else if (run.model)
        rc = gr_run_filter(&asked->cli, &asked->io, &job, err);
    for (int i = 0; i < run.count; i++)
        gr_scene_segmenter_free(run.segmenters[i]);
    free(run.segmenters);
    gr_scene_model_free(run.model);
    return rc;
}
