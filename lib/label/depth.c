/* The depth-sensor baselines of GrabAR's section 7.2: DS, and DSP with the net's own filters. */
#include "tuple.h"

static int find_seen(gr_image *seen, gr_sample *sample, const gr_image *hand, bool filtered,
                     gr_error *err)
{
    const gr_image *object = gr_sample_object(sample, err);
    const gr_map *scene = object ? gr_sample_depth(sample, "depth", err) : NULL;
    const gr_map *surface = scene ? gr_sample_depth(sample, "object-depth", err) : NULL;
    if (!surface || gr_image_new(seen, hand->width, hand->height, 1, err) < 0)
        return -1;
    for (size_t i = 0; i < gr_image_area(seen); i++) {
        bool nearer = scene->values[i] > 0 && scene->values[i] < surface->values[i];
        seen->pixels[i] = hand->pixels[i] && (nearer || !gr_object_covers(object, i));
    }
    return filtered ? gr_clean_mask(seen, GR_PREDICT_DEFAULTS, err) : 0;
}

static int set_label(gr_sample *sample, gr_image *hand, const char *hand_source, bool filtered,
                     gr_error *err)
{
    cJSON *record = gr_label_record(sample, "depth", err);
    if (gr_label_note(record, "method", filtered ? "filtered" : "raw", err) < 0 ||
        gr_label_note(record, "hand", hand_source, err) < 0)
        return -1;
    return gr_sample_has(sample, "hand") ? 0 : gr_sample_set(sample, "hand", hand, err);
}

int gr_label_from_depth(gr_sample *sample, gr_depth_label_options options, gr_label_model *model,
                        gr_error *err)
{
    gr_image hand = {0}, seen = {0};
    const char *source = gr_sample_depth(sample, "depth", err)
                             ? gr_label_find_hand(&hand, sample, model, err)
                             : NULL;
    int rc = source ? find_seen(&seen, sample, &hand, options.filtered, err) : -1;
    if (rc == 0)
        rc =
            gr_label_set_occlusion(sample, options.prediction ? "pred" : "mask", &hand, &seen, err);
    if (rc == 0 && options.prediction)
        gr_sample_drop(sample, "pred-prob"); /* the soft form of the one replaced */
    else if (rc == 0)
        rc = set_label(sample, &hand, source, options.filtered, err);
    gr_image_free(&hand);
    gr_image_free(&seen);
    return rc;
}
