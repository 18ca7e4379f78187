#include "trainer.h"

static gr_hand_recipe choose_recipe(const gr_trainer *t, gr_arch arch)
{
    gr_hand_recipe r = t->hand.recipe, usual = gr_hand_default_recipe(arch);
    r.batch = GR_PREFER(t->batch, usual.batch);
    r.steps = t->steps;
    r.epochs = GR_PREFER(t->epochs, usual.epochs);
    r.seed = t->seed;
    r.optimiser = gr_trainer_optimiser(t, usual.optimiser);
    r.augmentation = GR_PREFER(t->augmentation, (int)usual.augmentation);
    r.losses.overlap = GR_PREFER(r.losses.overlap, usual.losses.overlap);
    r.losses.dice = GR_PREFER(r.losses.dice, usual.losses.dice);
    r.deviation = usual.deviation;
    return r;
}

static gr_hand_model *first_model(gr_trainer *t, gr_error *err)
{
    gr_arch arch = GR_PREFER(t->arch, GR_ARCH_LIGHT);
    gr_hand_design design = {arch, GR_PREFER(t->size, gr_arch_size(arch)), t->hand.no_gc,
                             t->hand.no_de};
    if (!t->init)
        return t->backbone ? gr_hand_model_on_backbone(design, t->backbone, NULL, t->seed, err)
                           : gr_hand_model_new(design, err);
    gr_hand_model *model = gr_hand_model_load(t->init, err);
    if (model && t->backbone) {
        gr_hand_model *donor = model;
        design.size = GR_PREFER(t->size, donor->design.size);
        model = gr_hand_model_on_backbone(design, t->backbone, donor, t->seed, err);
        gr_hand_model_free(donor);
    }
    if (model && t->arch != GR_UNSET && arch != model->design.arch) {
        gr_error_set(err, "'%s' is a %s model; leave out --arch", t->init,
                     gr_arch_name(model->design.arch));
        t->cli.status = GR_EXIT_MISUSE;
        gr_hand_model_free(model);
        return NULL;
    }
    if (model)
        model->design.size = GR_PREFER(t->size, model->design.size);
    return model;
}

/* The named sets come first, so that a mistake in one shows before a long pipe is read. */
static int open_data(gr_trainer *t, gr_hand_data *data, gr_error *err)
{
    const gr_strings *real = &t->hand.real;
    const gr_dataset *unused;
    data->real = (const gr_dataset *const *)t->sets;
    for (; data->real_count < real->count; data->real_count++)
        if (gr_trainer_open(t, real->items[data->real_count], &unused, err) < 0)
            return -1;
    if (gr_trainer_open(t, t->validation, &data->validation, err) < 0 ||
        gr_trainer_open(t, t->hand.backgrounds, &data->backgrounds, err) < 0)
        return -1;
    bool only_real = real->count && !t->cli.operand_count && !gr_has_layers(&t->io.input);
    int has_input = !only_real ? 1 : t->training.ranks ? 0 : gr_await_stdin(&t->cli, err);
    t->hand.real_alone = !has_input;
    if (has_input <= 0)
        return has_input;
    return (data->data = gr_trainer_input(t, err)) ? 0 : -1;
}

int gr_train_hand_task(gr_trainer *t, gr_error *err)
{
    gr_hand_start start = t->backbone ? GR_FROM_BACKBONE
                          : t->init   ? GR_FROM_MODEL
                                      : GR_FROM_NOTHING;
    gr_hand_data data = {0};
    gr_hand_model *model = first_model(t, err);
    bool trained = model && open_data(t, &data, err) == 0 &&
                   gr_hand_train(model, start, &data, choose_recipe(t, model->design.arch),
                                 t->training, err) == 0;
    int rc = gr_trainer_conclude(t, trained, err);
    if (rc > 0)
        rc = gr_hand_model_save(model, t->output, t->half, err);
    if (rc == 0 && !t->init && !t->hand.past_segmenter)
        gr_note(&t->cli,
                "'%s' finds hands only, as its occlusion net is untrained; for both, give "
                "samples with a mask, or --init hand",
                t->output);
    gr_hand_model_free(model);
    return rc;
}
