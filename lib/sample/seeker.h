/* The frames of a video file, by number. One thread at a time. */
#ifndef GRABAR_SAMPLE_SEEKER_H
#define GRABAR_SAMPLE_SEEKER_H

#include <grabar/sample.h>

typedef struct gr_seeker gr_seeker;

typedef struct {
    int64_t count;
    int width, height;
    bool seeks;
} gr_seeker_info;

/* `path` is borrowed, and `progress` may be NULL. */
gr_seeker *gr_seeker_open(gr_seeker_info *info, const char *path, gr_dataset_progress *progress,
                          void *context, gr_error *err);
void gr_seeker_free(gr_seeker *seeker);
/* The time that gr_source_video gives this frame. Safe from any thread. */
double gr_seeker_time(const gr_seeker *seeker, int64_t number);
int gr_seeker_read(gr_image *out, gr_seeker *seeker, int64_t number, gr_error *err);

#endif
