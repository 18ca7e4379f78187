/* The frames of a video file, by number. One thread at a time. */
#ifndef GRABAR_SAMPLE_SEEKER_H
#define GRABAR_SAMPLE_SEEKER_H

#include <grabar/sample.h>

typedef struct gr_seeker gr_seeker;

typedef struct {
    int64_t count;
    int width, height;
    bool seeks;
    int64_t key_spacing; /* the most frames from one key frame to the next, if it seeks */
} gr_seeker_info;

/* `path` is borrowed, and `progress` may be NULL. */
gr_seeker *gr_seeker_open(gr_seeker_info *info, const char *path, gr_dataset_progress *progress,
                          void *context, gr_error *err);
/* Whether every frame so far, and its time, is just what gr_source_video would have given. */
bool gr_seeker_is_sure(const gr_seeker *seeker);
/* NULL unless the video can be opened, and is sure from the start. It never plays it through. */
gr_seeker *gr_seeker_try(gr_seeker_info *info, const char *path, bool rough);
void gr_seeker_free(gr_seeker *seeker);
/* The time that gr_source_video gives this frame. Safe from any thread. */
double gr_seeker_time(const gr_seeker *seeker, int64_t number);
int gr_seeker_read(gr_image *out, gr_seeker *seeker, int64_t number, gr_error *err);

#endif
