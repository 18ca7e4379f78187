/* What the recipes of every task share. A recipe is the JSON that a model keeps of its training. */
#ifndef GRABAR_RECIPE_H
#define GRABAR_RECIPE_H

#include <grabar/looks.h>
#include <grabar/sample.h>
#include <grabar/train.h>

/* Continues a CRC-32, from 0, over the keys of a dataset. */
uint32_t gr_keys_crc(uint32_t crc, const gr_dataset *samples);
/* The steps of that many passes over the samples, or -1 if they are too many. */
int gr_epoch_steps(double epochs, size_t samples, double samples_per_step, gr_error *err);

typedef struct {
    gr_augmentation augmentation;
    gr_optimiser_settings optimiser;
    uint64_t seed;
    const float *first_weights; /* or NULL */
    size_t weight_count;
} gr_recipe_basis;

/* An object with the members that `format` spells, and then the basis; NULL if memory ran out. */
cJSON *gr_recipe_json(gr_recipe_basis basis, const char *format, ...) GR_PRINTF(2, 3);
/* gr_train under a recipe, which it takes and which may be that NULL. On success the recipe's text
 * replaces *kept, holding what that was as its "init". */
int gr_train_by(const gr_lesson *lesson, gr_training training, cJSON *recipe, char **kept,
                gr_error *err);

#endif
