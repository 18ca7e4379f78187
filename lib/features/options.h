#ifndef GRABAR_FEATURES_OPTIONS_H
#define GRABAR_FEATURES_OPTIONS_H

#include <grabar/features.h>

#define GR_BEST_DETECTOR GR_DETECTOR_ORB /* what GR_DETECTOR_AUTO starts with */

/* Checks the options, which may be NULL, and puts the defaults in place of zeros. */
int gr_feature_options_fill(gr_feature_options *out, const gr_feature_options *given,
                            gr_error *err);

/* Fails unless the view has features of its own size. */
int gr_feature_view_check(gr_feature_view view, gr_error *err);

#endif
