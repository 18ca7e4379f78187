/* Scoring a model in training, exactly as grabar-infer and grabar-odsc would. */
#include "feed.h"

#include <grabar/infer.h>
#include <grabar/score.h>

#include <math.h>

static int score_sample(gr_predictor *predictor, gr_sample *sample, gr_score *score, gr_error *err)
{
    gr_score_layers layers = {0};
    const gr_image *frame = gr_sample_rgb(sample, "image", err);
    layers.hand = frame ? gr_sample_binary(sample, "hand", err) : NULL;
    if (!layers.hand)
        return -1;
    if (gr_sample_has(sample, "mask")) {
        layers.object = gr_sample_object(sample, err);
        layers.mask = layers.object ? gr_sample_occlusion(sample, "mask", err) : NULL;
        if (!layers.mask || gr_sample_check_truth(sample, err) < 0)
            return -1;
    }
    gr_prediction found;
    if (gr_predict(predictor, frame, layers.object, NULL, &found, err) < 0)
        return -1;
    layers.pred_hand = &found.hand;
    layers.pred = layers.object ? &found.occlusion : NULL;
    int rc = gr_score_sample(score, &layers, err);
    gr_prediction_free(&found);
    return rc;
}

static void add_score(double sum_and_count[2], double score)
{
    if (isnan(score))
        return;
    sum_and_count[0] += score;
    sum_and_count[1]++;
}

int gr_hand_validate(const gr_hand_model *model, const gr_dataset *samples, gr_pool *pool,
                     gr_ranks *ranks, cJSON *scores, gr_error *err)
{
    gr_predictor *predictor = gr_predictor_new(model, GR_PREDICT_DEFAULTS, pool, err);
    double totals[4] = {0}, *odsc = totals, *hand_iou = totals + 2;
    int rc = predictor ? 0 : -1;
    for (size_t i = 0; rc == 0 && i < gr_ranks_share(ranks, gr_dataset_count(samples)); i++) {
        gr_score score;
        gr_sample *sample = gr_dataset_load(samples, gr_ranks_item(ranks, i), err);
        rc = sample ? score_sample(predictor, sample, &score, err) : -1;
        if (rc == 0) {
            add_score(odsc, score.values[GR_ODSC]);
            add_score(hand_iou, score.values[GR_HAND_IOU]);
        }
        gr_sample_free(sample);
    }
    gr_predictor_free(predictor);
    if (gr_ranks_agree(ranks, rc, err) < 0)
        return -1;
    gr_ranks_sum(ranks, totals, GR_COUNT(totals));
    if (odsc[1] > 0)
        cJSON_AddNumberToObject(scores, "val_odsc", odsc[0] / odsc[1]);
    cJSON_AddNumberToObject(scores, "val_hand_iou", hand_iou[0] / hand_iou[1]);
    return 0;
}
