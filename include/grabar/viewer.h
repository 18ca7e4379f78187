/* grabar-view: one clip and its timelines, as a site or as one page to share. */
#ifndef GRABAR_VIEWER_H
#define GRABAR_VIEWER_H

#include <grabar/footage.h>
#include <grabar/pano.h>
#include <grabar/timeline.h>
#include <grabar/web.h>

enum { GR_VIEW_MAX_STITCHED = 400, GR_VIEW_MAX_PANORAMAS = 12 };

/* All of it is borrowed. */
typedef struct {
    gr_footage *footage;          /* its frames are those of the study's reel, which has one clip */
    const gr_timeline *timelines; /* one for each detector of the study */
    int threads;                  /* for stitching */
    uint64_t seed;
    int pictures; /* how many frames a report shows, besides those of its panoramas */
} gr_viewer_options;

typedef struct gr_viewer gr_viewer;

gr_viewer *gr_viewer_new(const gr_viewer_options *options, gr_error *err);
void gr_viewer_free(gr_viewer *viewer);
gr_site gr_viewer_site(gr_viewer *viewer);

/* These two are not for a viewer that is being served. */

/* Stitches these frames with the default options, for the report. */
int gr_viewer_stitch(gr_viewer *viewer, size_t first, size_t last, gr_pano_watch watch,
                     gr_error *err);
/* One page that needs no server. `address` is the state to open it in, as the page keeps it after
 * the # of its own address, or "". The caller checks ferror(). */
int gr_viewer_write_report(FILE *out, gr_viewer *viewer, const char *address, gr_pano_watch watch,
                           gr_error *err);

#endif
