/* grabar-pano's options for detections, and their course through one panorama after another. */
#ifndef GRABAR_CLI_OVERLAY_H
#define GRABAR_CLI_OVERLAY_H

#include "detections.h"

#include <grabar/overlay.h>

typedef struct {
    gr_detection_options boxes;
    int style, highlight;
    bool no_legend, styled;
    char clip[GR_MAX_KEY]; /* the first that came */
    gr_reel reel;
    gr_study study;
} gr_overlay_options;

#define GR_OVERLAY_DEFAULTS                             \
    {                                                   \
        .boxes = GR_DETECTION_DEFAULTS, .highlight = -1 \
    }

#define GR_OVERLAY_OPTIONS(o)                                                                    \
    GR_HEADING("Marks"),                                                                         \
        GR_CHOICE(0, "style", &(o)->style, "of detections",                                      \
                  .choices = GR_CHOICES("boxes", "centroids", "arrows"), .given = &(o)->styled), \
        GR_INT(0, "highlight", &(o)->highlight, "outline this frame, from 0", .min = 0,          \
               .max = GR_PANO_MAX_FRAMES - 1),                                                   \
        GR_FLAG(0, "no-legend", &(o)->no_legend, "leave out the labels' colours",                \
                .given = &(o)->styled),                                                          \
        GR_DETECTION_OPTIONS(&(o)->boxes)

/* Call it after gr_parse. On false, it has said why: exit with cli->status. */
bool gr_open_overlay(gr_cli *cli, gr_overlay_options *options);
/* Starts a panorama, which may be one of several clips or a window of one. */
void gr_overlay_start(gr_overlay_options *options, bool several_clips, bool window);
/* Takes note of its next frame. */
int gr_overlay_frame(gr_overlay_options *options, gr_sample *sample, const gr_io *io,
                     gr_error *err);
/* Draws on the picture, if that has pixels, and adds to the report, which may be NULL. */
int gr_overlay_finish(const gr_cli *cli, gr_overlay_options *options, const gr_mosaic *mosaic,
                      const gr_canvas *canvas, gr_image *picture, cJSON *report, gr_error *err);
void gr_close_overlay(gr_overlay_options *options);

#endif
