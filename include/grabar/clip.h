/* Telling where one clip of a stream ends and the next begins. */
#ifndef GRABAR_CLIP_H
#define GRABAR_CLIP_H

#include <grabar/sample.h>

bool gr_in_clip(gr_sample *sample);
/* Gives `out` with the name of the sample's clip, or NULL if it is in none. A `clip` that is no
 * string, such as a number, is spelled as in JSON. */
const char *gr_sample_clip(char out[GR_MAX_KEY], gr_sample *sample);

/* The last sample's place; start from {0}. */
typedef struct {
    char clip[GR_MAX_KEY];
    double frame, time; /* NaN if it has none */
} gr_clip_cursor;

/* Whether the sample is a later frame of the last one's clip. It then becomes the last. */
bool gr_clip_follows(gr_clip_cursor *cursor, gr_sample *sample);

/* Of the input that gave the reader's last sample, whatever --frames selects. */
typedef struct {
    int64_t count; /* negative if unknown */
    int64_t order; /* that sample's place in it, from 0 */
} gr_input_place;

gr_input_place gr_reader_input_place(const gr_reader *reader);

/* If a video is written without its sound, the name of the source that was not found; else NULL. */
const char *gr_writer_lost_sound(const gr_writer *writer);

#endif
