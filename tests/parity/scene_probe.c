/* grabar's side of the parity tests of scene models.
 *
 * scene_probe step MODEL CROPS GRADIENT TRACKED   writes two models, and prints the losses
 * scene_probe backbone MODEL CHECKPOINT OUTPUT    writes the model with that encoder
 *
 * CROPS has tensors in this order: each output's classes, the pictures, and the class weights. */
#include "tuples.h"

#include <grabar/mobilenet.h>
#include <grabar/scene_train.h>

static void fill(gr_image *to, const gr_safetensors *file, size_t tensor, int index)
{
    size_t size = gr_image_bytes(to);
    uint8_t *all = read_bytes(file, tensor, gr_safetensors_spec(file, tensor).dims[0] * size);
    memcpy(to->pixels, all + index * size, size);
    free(all);
}

static int fetch_crop(void *file, int index, gr_crop *crop, gr_error *err)
{
    (void)err;
    for (int i = 0; i < crop->output_count; i++)
        fill(&crop->classes[i], file, i, index);
    fill(&crop->image, file, crop->output_count, index);
    return 0;
}

static void step(gr_scene_model *model, char **paths)
{
    gr_error err;
    float weights[GR_CLASS_IDS] = {0};
    double losses[GR_SCENE_LOSSES];
    gr_safetensors *file = gr_safetensors_open(paths[0], &err);
    require(file, &err);
    gr_tensor_spec pictures = gr_safetensors_spec(file, model->net.output_count),
                   by_class = gr_safetensors_spec(file, model->net.output_count + 1);
    require(gr_safetensors_read(file, by_class, weights, &err) == 0, &err);
    gr_crop_options options = {(int)pictures.dims[2], (int)pictures.dims[1], (int)pictures.dims[0],
                               .no_dropout = true};
    gr_pool *pool = gr_pool_new(2, &err);
    gr_scene_learner *learner = gr_scene_learner_new(model, options, pool, &err);
    gr_scene_model *gradient = gr_scene_model_new(&model->design, 0, &err);
    require(learner && gradient, &err);
    gr_crop_batch batch = {fetch_crop, file, .weights = weights};
    require(gr_scene_learner_step(learner, &batch, gradient->weights, losses, &err) == 0, &err);
    gr_scene_learner_track(learner);
    require(gr_scene_model_save(gradient, paths[1], false, &err) == 0, &err);
    require(gr_scene_model_save(model, paths[2], false, &err) == 0, &err);
    for (int term = 0; term < GR_SCENE_LOSSES; term++)
        printf("%.12g\n", losses[term]);
    gr_scene_model_free(gradient);
    gr_scene_learner_free(learner);
    gr_pool_free(pool);
    gr_safetensors_close(file);
}

int main(int argc, char **argv)
{
    gr_error err = {"usage: scene_probe step|backbone MODEL FILE..."};
    require(argc >= 5 && argc == (strcmp(argv[1], "step") == 0 ? 6 : 5), &err);
    gr_scene_model *model = gr_scene_model_load(argv[2], &err);
    require(model, &err);
    if (argc == 6)
        step(model, argv + 3);
    else
        require(gr_mobilenet_load(&model->net, model->weights, argv[3], &err) == 0 &&
                    gr_scene_model_save(model, argv[4], false, &err) == 0,
                &err);
    gr_scene_model_free(model);
}
