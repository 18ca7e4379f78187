/* Detections drawn on a panorama. */
#ifndef GRABAR_OVERLAY_H
#define GRABAR_OVERLAY_H

#include <grabar/pano.h>
#include <grabar/trails.h>

/* Where the frames of a reel lie on a canvas. It must stay in place, as `placement` points to it.
 */
typedef struct {
    gr_placement placement; /* for gr_trails_new */
    const gr_mosaic *mosaic;
    const gr_canvas *canvas;
    int32_t *frames; /* for each of the reel's: the mosaic's, or -1 */
} gr_seating;

/* Frames are known by their file's stem, or else their key, or else their number. Either side may
 * have more, but it fails if they share none. Free the seating even after a failure. */
int gr_seating_new(gr_seating *out, const gr_mosaic *mosaic, const gr_canvas *canvas,
                   const gr_reel *reel, gr_error *err);
void gr_seating_free(gr_seating *seating);

typedef enum { GR_STYLE_BOXES, GR_STYLE_CENTROIDS, GR_STYLE_ARROWS } gr_overlay_style;

typedef struct {
    const gr_seating *seating;
    const gr_study *study;
    const gr_trails *detections, *truth; /* either may be empty */
    gr_overlay_style style;
    int highlight; /* a frame of the mosaic, or -1 */
    bool no_legend;
} gr_overlay;

/* On an RGB or RGBA picture of the canvas. It grows downwards if no corner is free for the legend.
 */
int gr_overlay_draw(gr_image *picture, const gr_overlay *overlay, gr_error *err);

#endif
