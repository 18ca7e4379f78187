/* Reads frames on a thread of its own as fast as they come, and keeps only the newest. */
#ifndef GRABAR_SAMPLE_NEWEST_H
#define GRABAR_SAMPLE_NEWEST_H

#include <grabar/image.h>

typedef struct {
    gr_image image;
    double time;
    int64_t number;
} gr_video_frame;

/* Gives 1, 0 at the end, or -1; the caller frees the image in any case. */
typedef int gr_frame_reader(void *context, gr_video_frame *out, gr_error *err);

typedef struct gr_newest gr_newest;

gr_newest *gr_newest_start(gr_frame_reader *read, void *context, gr_error *err);
/* As a gr_frame_reader, waiting for a frame that it has not given yet. Once `wake_fd` is readable,
 * waiting fails. */
int gr_newest_take(gr_newest *newest, int wake_fd, gr_video_frame *out, gr_error *err);
/* Waits for the reader to come to its end, so cut off what it reads first. */
void gr_newest_free(gr_newest *newest);

#endif
