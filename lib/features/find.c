#include "options.h"
#include "stages.h"

#include <stdlib.h>

enum { MAX_PIXELS = 1 << 25 };

const char *const gr_detector_names[GR_DETECTOR_COUNT + 1] = {"auto",  "orb",  "brisk",
                                                              "akaze", "kaze", NULL};

int gr_feature_options_fill(gr_feature_options *out, const gr_feature_options *given, gr_error *err)
{
    *out = given ? *given : (gr_feature_options){0};
    out->max_points = out->max_points ? out->max_points : 2000;
    out->ratio = out->ratio != 0 ? out->ratio : 0.8f;
    out->threshold = out->threshold != 0 ? out->threshold : 3;
    if ((unsigned)out->detector >= GR_DETECTOR_COUNT)
        return gr_fail(err, "there is no detector number %d", (int)out->detector);
    if (out->max_points < 0 || out->max_points > 1000000)
        return gr_fail(err, "a picture can have 1 to 1000000 points, not %d", out->max_points);
    if (!(out->ratio > 0 && out->ratio <= 1))
        return gr_fail(err, "the ratio must be over 0 and at most 1, not %g", out->ratio);
    if (!(out->threshold > 0 && isfinite(out->threshold)))
        return gr_fail(err, "the inlier threshold must be over 0 pixels, not %g", out->threshold);
    return 0;
}

int gr_feature_view_check(gr_feature_view view, gr_error *err)
{
    if (!view.features || view.features->width != view.image->width ||
        view.features->height != view.image->height)
        return gr_fail(err, "a picture of %dx%d does not come with its own features",
                       view.image->width, view.image->height);
    return 0;
}

int gr_features_find(gr_features *out, const gr_image *image, const gr_feature_options *options,
                     gr_pool *pool, gr_error *err)
{
    *out = (gr_features){0};
    gr_feature_options chosen;
    if (gr_feature_options_fill(&chosen, options, err) < 0)
        return -1;
    if (gr_image_area(image) > MAX_PIXELS)
        return gr_fail(err, "%dx%d is over the %d megapixels that points are looked for in",
                       image->width, image->height, MAX_PIXELS / 1000000);
    gr_detector detector = chosen.detector == GR_DETECTOR_AUTO ? GR_BEST_DETECTOR : chosen.detector;
    *out = (gr_features){detector, image->width, image->height,
                         .descriptor_bytes = detector == GR_DETECTOR_ORB ? 32 : 64};
    if (GR_MIN(image->width, image->height) < GR_MIN_LEVEL_SIDE)
        return 0;
    gr_detection work = {.image = image, .max_points = chosen.max_points, .pool = pool};
    int rc = detector == GR_DETECTOR_ORB     ? gr_detect_orb(out, &work, err)
             : detector == GR_DETECTOR_BRISK ? gr_detect_brisk(out, &work, err)
                                             : gr_detect_kaze(out, &work, err);
    free(work.stack.memory);
    free(work.peaks.items);
    if (rc < 0)
        gr_features_free(out);
    return rc;
}

void gr_features_free(gr_features *features)
{
    if (!features)
        return;
    free(features->points);
    free(features->descriptors);
    *features = (gr_features){0};
}
