#include "trainer.h"
#include "words.h"

#include <grabar/mobilenet.h>
#include <grabar/scene_train.h>

#include <stdlib.h>
#include <string.h>

#define MOST_WEIGHT 1e6

typedef struct {
    gr_scene_design design; /* its classes are empty until they are known */
    gr_classes changes;
    float weights[GR_CLASS_IDS];
    int weight_count;
    gr_scene_model *donor, *model;
    gr_census census;
} scene_run;

static int read_weights(scene_run *run, const char *text, gr_error *err)
{
    double weights[GR_UNLABELLED];
    run->weight_count = gr_parse_numbers(weights, GR_UNLABELLED, text, 0, MOST_WEIGHT);
    if (run->weight_count < 0)
        return gr_fail(err,
                       "--class-weights takes a number from 0 to %g for each class, parted by "
                       "commas; not '%.200s'",
                       MOST_WEIGHT, text);
    for (int i = 0; i < run->weight_count; i++)
        run->weights[i] = (float)weights[i];
    return 0;
}

static int read_lists(scene_run *run, const gr_trainer *t, gr_error *err)
{
    gr_classes *classes = &run->design.classes;
    if (t->scene.weights && read_weights(run, t->scene.weights, err) < 0)
        return -1;
    if (t->scene.names && gr_classes_read(classes, t->scene.names, err) < 0)
        return gr_wrap(err, "--class-names");
    if (t->scene.categories && (gr_categories_read(&run->changes, t->scene.categories, err) < 0 ||
                                (t->scene.names && gr_classes_change(classes, &run->changes, err))))
        return gr_wrap(err, "--categories");
    return 0;
}

static int misused(gr_trainer *t)
{
    t->cli.status = GR_EXIT_MISUSE;
    return -1;
}

/* All that can be known before the samples are read. */
static int read_options(scene_run *run, gr_trainer *t, gr_error *err)
{
    gr_scene_design *design = &run->design;
    if (read_lists(run, t, err) < 0)
        return misused(t);
    design->arch = GR_PREFER(t->arch, t->backbone ? GR_SCENE_MOBILE : GR_SCENE_LIGHT);
    run->donor = t->init ? gr_scene_model_load(t->init, err) : NULL;
    if (!run->donor)
        return t->init ? -1 : 0;
    if (t->arch != GR_UNSET && design->arch != run->donor->design.arch) {
        gr_error_set(err, "'%s' is a %s model; leave out --arch", t->init,
                     gr_scene_arch_name(run->donor->design.arch));
        return misused(t);
    }
    design->arch = run->donor->design.arch;
    return 0;
}

/* CamVid's labels give void the id after its classes. */
static int usual_ignored(const scene_run *run)
{
    gr_classes camvid;
    gr_error unused;
    if (run->donor && gr_classes_agree(&run->design.classes, &run->donor->design.classes))
        return run->donor->design.ignored;
    return gr_classes_read(&camvid, "camvid", &unused) == 0 &&
                   gr_classes_agree(&run->design.classes, &camvid)
               ? GR_CAMVID_COUNT
               : GR_NONE;
}

static void number_classes(scene_run *run, const gr_trainer *t)
{
    gr_classes *classes = &run->design.classes;
    for (int id = 0; id < GR_UNLABELLED; id++)
        if (id < 2 || (run->census.pixels[id] && id != t->scene.ignored))
            classes->count = id + 1;
    for (int id = 0; id < classes->count; id++) {
        snprintf(classes->names[id], sizeof classes->names[id], "%d", id);
        classes->categories[id] = GR_CATEGORY_SIMPLE;
    }
    if (!t->scene.categories)
        gr_note(&t->cli,
                "the %d classes have no names, so all will blend as simple; give --class-names or "
                "--categories to change that",
                classes->count);
}

static int settle_design(scene_run *run, const gr_trainer *t, gr_error *err)
{
    gr_scene_design *design = &run->design;
    if (!design->classes.count)
        design->classes = run->census.table;
    if (!design->classes.count && run->donor)
        design->classes = run->donor->design.classes;
    if (!design->classes.count)
        number_classes(run, t);
    design->ignored = GR_PREFER(t->scene.ignored, usual_ignored(run));
    design->size =
        GR_PREFER(t->size, run->donor ? run->donor->design.size
                                      : gr_scene_default_size(design->arch, &run->census));
    if (t->scene.weights && run->weight_count != design->classes.count)
        return gr_fail(err, "--class-weights has %d numbers, but there are %d classes",
                       run->weight_count, design->classes.count);
    return gr_classes_change(&design->classes, &run->changes, err) < 0
               ? gr_wrap(err, "--categories")
               : 0;
}

static int make_model(scene_run *run, const gr_trainer *t, gr_error *err)
{
    run->model = gr_scene_model_new(&run->design, t->seed, err);
    if (!run->model)
        return -1;
    if (t->backbone)
        return gr_mobilenet_load(&run->model->net, run->model->weights, t->backbone, err);
    return run->donor ? gr_scene_model_inherit(run->model, run->donor, err) : 0;
}

static gr_scene_recipe choose_recipe(const scene_run *run, const gr_trainer *t)
{
    gr_scene_recipe usual = gr_scene_default_recipe(run->design.arch);
    return (gr_scene_recipe){.batch = GR_PREFER(t->batch, usual.batch),
                             .steps = t->steps || t->epochs != GR_UNSET ? t->steps : usual.steps,
                             .epochs = t->epochs,
                             .crop = GR_PREFER(t->scene.crop, usual.crop),
                             .weights = t->scene.weights ? run->weights : NULL,
                             .balance = t->scene.balance,
                             .augmentation = GR_PREFER(t->augmentation, (int)usual.augmentation),
                             .optimiser = gr_trainer_optimiser(t, usual.optimiser),
                             .seed = t->seed};
}

int gr_train_scene_task(gr_trainer *t, gr_error *err)
{
    scene_run run = {0};
    gr_scene_data data = {.census = &run.census};
    bool trained = read_options(&run, t, err) == 0 &&
                   gr_trainer_open(t, t->validation, &data.validation, err) == 0 &&
                   (data.data = gr_trainer_input(t, err)) &&
                   gr_census_take(&run.census, data.data, t->training.pool, err) == 0 &&
                   settle_design(&run, t, err) == 0 && make_model(&run, t, err) == 0 &&
                   gr_scene_train(run.model, &data, choose_recipe(&run, t), t->training, err) == 0;
    int rc = gr_trainer_conclude(t, trained, err);
    if (rc > 0)
        rc = gr_scene_model_save(run.model, t->output, t->half, err);
    gr_scene_model_free(run.model);
    gr_scene_model_free(run.donor);
    return rc;
}
