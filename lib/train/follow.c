/* The start of a run on several ranks. */
#include "state.h"

#include <stdlib.h>
#include <string.h>

/* A run may be resumed with another validation, but ranks take part in the same one. */
static cJSON *common_terms(const gr_train_state *run)
{
    cJSON *terms = cJSON_Duplicate(run->training->recipe, true);
    cJSON_AddNumberToObject(terms, "validations",
                            run->lesson->validate ? run->training->validations : 0);
    if (cJSON_AddNumberToObject(terms, "val_keys_crc", run->lesson->validation_crc))
        return terms;
    cJSON_Delete(terms);
    return NULL;
}

static int check_leaders_terms(gr_ranks *ranks, const cJSON *terms, gr_error *err)
{
    char *text = cJSON_PrintUnformatted(terms);
    size_t size = text ? strlen(text) + 1 : 1;
    gr_ranks_spread(ranks, &size, sizeof size);
    if (!gr_ranks_lead(ranks)) {
        free(text);
        text = malloc(size);
    }
    int rc = gr_ranks_agree(ranks, text ? 0 : gr_fail(err, "out of memory"), err);
    if (rc == 0) {
        gr_ranks_spread(ranks, text, size);
        cJSON *wanted = cJSON_Parse(text);
        if (gr_recipes_agree(terms, wanted, err) < 0)
            rc = gr_fail(err, "%s; all ranks need the same options and data", err->message);
        cJSON_Delete(wanted);
    }
    free(text);
    return gr_ranks_agree(ranks, rc, err);
}

int gr_follow_leader(gr_train_state *run, gr_error *err)
{
    gr_ranks *ranks = run->training->ranks;
    if (!ranks)
        return 0;
    cJSON *terms = common_terms(run);
    int rc = check_leaders_terms(ranks, terms, err);
    cJSON_Delete(terms);
    if (rc < 0)
        return -1;
    size_t moment_count;
    float *moments = gr_optimiser_moments(run->optimiser, &moment_count);
    gr_ranks_spread(ranks, &run->step, sizeof run->step);
    gr_ranks_spread(ranks, run->lesson->weights, run->lesson->weight_count * sizeof(float));
    gr_ranks_spread(ranks, moments, moment_count * sizeof(float));
    return 0;
}
