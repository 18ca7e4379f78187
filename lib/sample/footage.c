#include <grabar/footage.h>

#include "clip.h"
#include "layer.h"
#include "names.h"
#include "seeker.h"
#include "source.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct gr_footage {
    gr_dataset *dataset;
    /* Or else: */
    gr_seeker *seeker;
    gr_seeker_info video;
    gr_selection selection;
    char clip[GR_MAX_KEY];
    pthread_mutex_t lock; /* of the seeker */
};

const char *gr_input_video(const gr_input *input)
{
    gr_path_kind kind;
    gr_error ignored;
    bool alone = input->name_count == 1 && !input->live && !input->shard;
    for (int id = 0; id < GR_LAYER_COUNT; id++)
        alone &= !input->layers[id];
    return alone && gr_path_identify(&kind, *input->names, &ignored) == 0 && kind == GR_PATH_VIDEO
               ? *input->names
               : NULL;
}

static gr_footage *new_footage(gr_error *err)
{
    gr_footage *footage = gr_alloc(1, sizeof *footage, err);
    if (footage)
        pthread_mutex_init(&footage->lock, NULL);
    return footage;
}

gr_footage *gr_footage_from_video(const gr_input *input, gr_dataset_progress *progress,
                                  void *context, gr_error *err)
{
    const char *path = *input->names, *name = gr_base_name(path);
    gr_footage *f = new_footage(err);
    if (f && gr_selection_parse(&f->selection, input, err) == 0 &&
        (f->seeker = gr_seeker_open(&f->video, path, progress, context, err))) {
        snprintf(f->clip, sizeof f->clip, "%.*s", (int)gr_stem_length(name), name);
        if (gr_footage_count(f))
            return f;
        gr_error_set(err, "--frames %s selects nothing: the input ends at %jd", input->frames,
                     (intmax_t)f->video.count - 1);
    }
    gr_footage_free(f);
    return NULL;
}

gr_footage *gr_footage_from_dataset(gr_dataset *dataset, gr_error *err)
{
    gr_footage *footage = dataset ? new_footage(err) : NULL;
    if (footage)
        footage->dataset = dataset;
    else
        gr_dataset_free(dataset);
    return footage;
}

void gr_footage_free(gr_footage *footage)
{
    if (!footage)
        return;
    gr_dataset_free(footage->dataset);
    gr_seeker_free(footage->seeker);
    pthread_mutex_destroy(&footage->lock);
    free(footage);
}

size_t gr_footage_count(const gr_footage *footage)
{
    return footage->dataset ? gr_dataset_count(footage->dataset)
                            : (size_t)gr_selection_count(&footage->selection, footage->video.count);
}

bool gr_footage_seeks(const gr_footage *footage)
{
    return footage->dataset || footage->video.seeks;
}

gr_sample *gr_footage_describe(const gr_footage *footage, size_t index, int *width, int *height,
                               gr_error *err)
{
    gr_sample *sample;
    if (footage->dataset) {
        sample = gr_dataset_load(footage->dataset, index, err);
        if (sample && gr_sample_measure(sample, width, height, err) == 0)
            return sample;
    } else {
        int64_t number = gr_selection_place(&footage->selection, (int64_t)index);
        *width = footage->video.width;
        *height = footage->video.height;
        sample = gr_sample_new(footage->clip, err);
        if (sample && gr_enter_clip(sample, footage->clip, number, err) == 0 &&
            gr_sample_set_number(sample, "time", gr_seeker_time(footage->seeker, number), err) == 0)
            return sample;
    }
    gr_sample_free(sample);
    return NULL;
}

gr_sample *gr_footage_load(gr_footage *footage, size_t index, gr_error *err)
{
    if (footage->dataset)
        return gr_dataset_load(footage->dataset, index, err);
    gr_image image;
    gr_sample *sample = gr_footage_describe(footage, index, &image.width, &image.height, err);
    if (!sample)
        return NULL;
    pthread_mutex_lock(&footage->lock);
    int rc = gr_seeker_read(&image, footage->seeker,
                            gr_selection_place(&footage->selection, (int64_t)index), err);
    pthread_mutex_unlock(&footage->lock);
    if (rc == 0 && gr_sample_set(sample, "image", &image, err) == 0)
        return sample;
    gr_sample_free(sample);
    return NULL;
}
