/* One clip, with any frame on demand.
 *
 * A video is not decoded beforehand: its packets give each frame's number and time, the same as a
 * gr_reader's, and a frame is found by seeking to the key frame before it. Other input is opened as
 * a gr_dataset. */
#ifndef GRABAR_FOOTAGE_H
#define GRABAR_FOOTAGE_H

#include <grabar/sample.h>

typedef struct gr_footage gr_footage;

/* The name of the one video that is the whole input, or NULL. */
const char *gr_input_video(const gr_input *input);

/* Takes the frames that `input` selects. `progress` may be NULL. */
gr_footage *gr_footage_from_video(const gr_input *input, gr_dataset_progress *progress,
                                  void *context, gr_error *err);
/* Takes the dataset, even on failure; NULL gives NULL. */
gr_footage *gr_footage_from_dataset(gr_dataset *dataset, gr_error *err);
void gr_footage_free(gr_footage *footage);

/* All the rest is safe from any thread. */

size_t gr_footage_count(const gr_footage *footage);
/* False for a video whose packets lack their times, as in many an AVI: going back then means
 * decoding from its start. */
bool gr_footage_seeks(const gr_footage *footage);
/* A frame's key and JSON, and its size, without decoding. Its layers may be missing. */
gr_sample *gr_footage_describe(const gr_footage *footage, size_t index, int *width, int *height,
                               gr_error *err);
/* The whole sample. Rising indices are the quickest. */
gr_sample *gr_footage_load(gr_footage *footage, size_t index, gr_error *err);

#endif
