/* A worker that segments one frame, from its pixels to both layers: MODEL PICTURE THREADS. */
#include "pictures.h"

#include <grabar/scene.h>

typedef struct {
    gr_scene_segmenter *segmenter;
    gr_image frame;
} job;

static void segment(void *context)
{
    const job *j = context;
    gr_error err;
    gr_segmentation found;
    require(gr_segment(j->segmenter, &j->frame, false, &found, &err) == 0, &err);
    gr_segmentation_free(&found);
}

int main(int argc, char **argv)
{
    gr_error err = {"usage: segmentation MODEL PICTURE THREADS"};
    require(argc == 4, &err);
    gr_scene_model *model = gr_scene_model_load(argv[1], &err);
    gr_pool *pool = model ? gr_pool_new(number(argv[3]), &err) : NULL;
    require(pool, &err);
    job j = {gr_scene_segmenter_new(model, GR_SEGMENT_DEFAULTS, pool, &err),
             read_picture(argv[2], 3)};
    require(j.segmenter, &err);
    serve(&(worker_task){"run", segment, &j}, 1);
}
