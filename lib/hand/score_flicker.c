/* What can be said of predictions without their truth. */
#include <grabar/score.h>

static double share_set(const gr_image *mask)
{
    size_t count = 0, area = gr_image_area(mask);
    for (size_t i = 0; i < area; i++)
        count += mask->pixels[i] != 0;
    return (double)count / (double)area;
}

static double share_blinking(const gr_image *before, const gr_image *middle, const gr_image *after)
{
    size_t count = 0, area = gr_image_area(middle);
    for (size_t i = 0; i < area; i++)
        count += (before->pixels[i] == after->pixels[i]) & (middle->pixels[i] != after->pixels[i]);
    return (double)count / (double)area;
}

void gr_survey_free(gr_survey *survey)
{
    if (!survey)
        return;
    gr_image_free(&survey->recent[0]);
    gr_image_free(&survey->recent[1]);
}

int gr_survey_add(gr_survey *survey, gr_sample *sample, gr_error *err)
{
    const gr_image *hand = gr_sample_binary(sample, "pred-hand", err);
    const gr_image *seen =
        hand && gr_sample_has(sample, "pred") ? gr_sample_occlusion(sample, "pred", err) : hand;
    if (!seen)
        return -1;
    gr_image *recent = survey->recent;
    if (!gr_clip_follows(&survey->clip, sample) || !gr_image_same_size(seen, &recent[1]))
        gr_survey_free(survey);
    gr_mean_add(&survey->hand_area, share_set(hand));
    if (recent[0].pixels)
        gr_mean_add(&survey->flicker, share_blinking(&recent[0], &recent[1], seen));
    gr_image_free(&recent[0]);
    recent[0] = recent[1];
    return gr_image_copy(&recent[1], seen, err);
}
