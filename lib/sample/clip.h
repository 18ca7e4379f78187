/* Frame numbers, times and keys of clips. */
#ifndef GRABAR_SAMPLE_CLIP_H
#define GRABAR_SAMPLE_CLIP_H

#include <grabar/sample.h>

/* Gives the sample the key "CLIP/000123", and `clip` and `frame` in its JSON. */
int gr_enter_clip(gr_sample *sample, const char *clip, int64_t frame, gr_error *err);
/* Notes a bare picture's place among its source's, for a later command to number it by. */
int gr_keep_order(gr_sample *sample, int64_t order, gr_error *err);
/* Applies --clip, --fps, --time-offset and --frame-from to a sample that is in no clip yet. */
int gr_place_loose_frame(gr_sample *sample, const gr_input *input, const char *clip, int64_t order,
                         gr_error *err);
/* The name of the clip that a folder, an archive or the picture of a list belongs to. */
void gr_clip_name(char out[GR_MAX_KEY], const char *path);

#endif
