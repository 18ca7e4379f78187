/* Reads a video a few frames ahead, on a thread of its own. A pipe holds less than one frame, so
 * ffmpeg would else stand still whenever its frames are being worked on. */
#ifndef GRABAR_SAMPLE_AHEAD_H
#define GRABAR_SAMPLE_AHEAD_H

#include <grabar/sample.h>

typedef struct gr_ahead gr_ahead;

/* Borrows the reader, which nobody else may then use. */
gr_ahead *gr_ahead_start(gr_reader *reader, gr_error *err);
/* As gr_reader_next; do not call it after 0 or -1. */
int gr_ahead_next(gr_ahead *ahead, gr_sample **out, gr_error *err);
void gr_ahead_free(gr_ahead *ahead);

#endif
