/* Frame numbers, times and keys of clips. */
#ifndef GRABAR_SAMPLE_CLIP_H
#define GRABAR_SAMPLE_CLIP_H

#include <grabar/sample.h>

/* Gives the sample the key "CLIP/000123", and `clip` and `frame` in its JSON. */
int gr_enter_clip(gr_sample *sample, const char *clip, int64_t frame, gr_error *err);
/* Notes which source a bare picture is of, unless that is NULL, and its place there, unless that is
 * negative, for a later command to make clips by. */
int gr_keep_origin(gr_sample *sample, const char *source, int64_t order, gr_error *err);
/* That source, or NULL. */
const char *gr_frame_source(gr_sample *sample);
/* Whether it has --clip, --fps or --frame-from. */
bool gr_places_frames(const gr_input *input);
/* Applies --clip, --fps, --time-offset and --frame-from to a sample that is in no clip yet. */
int gr_place_loose_frame(gr_sample *sample, const gr_input *input, const char *clip, int64_t order,
                         gr_error *err);
/* The name of the clip that a folder, an archive or the picture of a list belongs to. */
void gr_clip_name(char out[GR_MAX_KEY], const char *path);

#endif
