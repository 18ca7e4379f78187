/* grabar's side of the parity tests, to and from safetensors files.
 *
 * probe logits MODEL INPUT OUTPUT NET      from (height, width, channels) to planes
 * probe step MODEL TUPLES OUTPUT OVERLAP   writes the gradient as a model, and prints the losses */
#include "tuples.h"

#include <grabar/trial.h>

static void write_logits(const gr_hand_model *model, gr_hand_net which, const char *input,
                         const char *output, gr_pool *pool)
{
    gr_error err;
    gr_trial trial;
    gr_safetensors *file = gr_safetensors_open(input, &err);
    require(file, &err);
    const gr_net *net = &model->nets[which];
    gr_tensor_spec spec = gr_safetensors_spec(file, 0);
    size_t height = spec.dims[0], width = spec.dims[1];
    spec.dims[2] = (size_t)net->nodes[0].channels;
    int rc = gr_trial_open(&trial, net, model->weights[which], (int)width, (int)height, pool, &err);
    require(rc == 0 && gr_safetensors_read(file, spec, trial.input, &err) == 0, &err);
    gr_trial_forward(&trial);
    gr_tensor logits = {
        {"logits", 3, {(size_t)net->nodes[net->outputs[0]].channels, height, width}},
        gr_run_output(trial.run, 0)};
    gr_safetensors_content content = {.tensors = &logits, .tensor_count = 1};
    require(gr_safetensors_write(output, content, &err) == 0, &err);
    gr_trial_free(&trial);
    gr_safetensors_close(file);
}

static void write_gradient(const gr_hand_model *model, const char *input, const char *output,
                           int overlap, gr_pool *pool)
{
    gr_error err;
    tuples all;
    double losses[GR_LOSS_COUNT];
    gr_batch batch = read_tuples(&all, input);
    all.shape.no_dropout = true;
    batch.weights.overlap = (float)overlap;
    batch.weights.dice = (float)overlap / 10;
    gr_learner *learner = gr_learner_new(model, all.shape, pool, &err);
    gr_hand_model *gradient = gr_hand_model_new(model->design, &err);
    require(learner && gradient, &err);
    require(gr_learner_step(learner, &batch, gradient->weights[0], losses, &err) == 0, &err);
    require(gr_hand_model_save(gradient, output, false, &err) == 0, &err);
    for (int term = 0; term < GR_LOSS_COUNT; term++)
        printf("%.12g\n", losses[term]);
    gr_hand_model_free(gradient);
    gr_learner_free(learner);
    free(all.images);
    free(all.truths);
}

int main(int argc, char **argv)
{
    gr_error err = {"usage: probe logits|step MODEL INPUT OUTPUT NET|OVERLAP"};
    require(argc == 6, &err);
    gr_hand_model *model = gr_hand_model_load(argv[2], &err);
    gr_pool *pool = gr_pool_new(2, &err);
    require(model && pool, &err);
    if (strcmp(argv[1], "step") == 0)
        write_gradient(model, argv[3], argv[4], number(argv[5]), pool);
    else
        write_logits(model, strcmp(argv[5], "hand") == 0 ? GR_SEGMENTER : GR_OCCLUSION, argv[3],
                     argv[4], pool);
    gr_pool_free(pool);
    gr_hand_model_free(model);
}
