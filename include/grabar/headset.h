/* What a headset sees of a 360 frame. grabar-compose(1) describes the files of head poses. */
#ifndef GRABAR_HEADSET_H
#define GRABAR_HEADSET_H

#include <grabar/geom.h>
#include <grabar/sample.h>

/* In degrees: to the right, then up, then clockwise; and across the view's longer side. */
typedef struct {
    float yaw, pitch, roll, field_of_view;
} gr_head;

/* From the view's space to the 360 camera's. */
gr_pose gr_head_pose(const gr_head *head);

/* Safe from any thread. */
typedef struct gr_head_track gr_head_track;

/* `text` is "YAW,PITCH[,FOV]", or the path of a file of poses. `field_of_view` is for the poses
 * that have none. */
gr_head_track *gr_head_track_read(const char *text, float field_of_view, gr_error *err);
/* Whether that text is the numbers themselves, and not a path. */
bool gr_head_track_is_inline(const char *text);
void gr_head_track_free(gr_head_track *track);
/* The head at a sample's `time` or `frame`. `place` stands for a `frame` or `frame_order` that it
 * lacks. */
int gr_head_track_at(gr_head *out, const gr_head_track *track, gr_sample *sample, int64_t place,
                     gr_error *err);

/* Fills each of `count` views, which have one size, from its 360 picture. Those have one size too.
 * Both are RGBA, and the channels are interpolated apart. `pool` may be NULL. */
void gr_head_look(gr_image *views, const gr_image *spheres, int count, const gr_head *head,
                  gr_pool *pool);

/* Makes a 360 sample into the view of this size: turns `image`, `object` and any `composite`, the
 * camera and the poses, and drops the other layers that have a size. `map`, if not NULL, is one
 * more RGBA picture, which is replaced by its view. */
int gr_sample_look(gr_sample *sample, gr_image *map, const gr_head *head, int width, int height,
                   gr_pool *pool, gr_error *err);

#endif
