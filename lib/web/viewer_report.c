/* The page with all that it would ask the server for: the whole timeline, the panoramas that have
 * been made, and the pictures of some frames. */
#include "pages.h"
#include "pano/crew.h"
#include "viewer.h"

#include <stdarg.h>
#include <stdlib.h>

/* Marks `count` frames, evenly from `first` to `last`, or all of them. */
static void spread(bool *chosen, size_t first, size_t last, size_t count)
{
    count = GR_MIN(count, last + 1 - first);
    for (size_t i = 0; i < count; i++)
        chosen[first + (last - first) * i / GR_MAX(count - 1, 1)] = true;
}

/* In a long clip, half of the pictures go to the worst stretches. */
static void choose_pictures(bool *chosen, const gr_viewer *viewer)
{
    const gr_timeline *timelines = viewer->options.timelines;
    size_t count = viewer->study->reel->count, left = (size_t)viewer->options.pictures;
    size_t stretches = 0;
    for (int i = 0; i < viewer->study->detector_count; i++)
        stretches += (size_t)timelines[i].stretch_count;
    size_t each = count > left && stretches ? left / 2 / stretches : 0;
    for (int i = 0; i < viewer->study->detector_count; i++)
        for (int k = 0; k < timelines[i].stretch_count; k++)
            spread(chosen, timelines[i].stretches[k].first, timelines[i].stretches[k].last, each);
    spread(chosen, 0, count - 1, left - each * stretches);
    for (int i = 0; i < viewer->panorama_count; i++) {
        const gr_view_panorama *p = viewer->panoramas[i];
        for (int k = 0; k < p->mosaic.count; k++)
            chosen[p->frames[k]] = p->mosaic.frames[k].fate != GR_FRAME_UNREADABLE;
    }
}

/* Ends a draft that `rc` tells of, and packs it under the formatted name. */
GR_PRINTF(5, 6)
static int pack(FILE *out, gr_draft *draft, int rc, gr_error *err, const char *format, ...)
{
    char name[2 * GR_VIEW_KEY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    gr_bytes bytes = {0};
    rc = gr_draft_close(&bytes, draft, rc, err) < 0 ? -1 : gr_pack_resource(out, name, &bytes, err);
    gr_bytes_free(&bytes);
    return rc;
}

static int pack_panorama(FILE *out, const gr_viewer *viewer, const gr_view_panorama *p,
                         gr_error *err)
{
    gr_draft d;
    if (gr_draft_open(&d, err) < 0)
        return -1;
    gr_view_put_panorama(d.out, p);
    int rc = pack(out, &d, 0, err, "panoramas/%s", p->key);
    for (int i = 0; i < viewer->study->detector_count; i++) {
        int level = viewer->study->truth.path ? GR_VIEW_TRUTH : 0;
        for (; rc == 0 && level < GR_VIEW_LEVELS && (rc = gr_draft_open(&d, err)) == 0; level++) {
            rc = gr_view_put_marks(d.out, viewer, p, i, level, err);
            rc = level == GR_VIEW_TRUTH
                     ? pack(out, &d, rc, err, "panoramas/%s/marks/%d/truth", p->key, i)
                     : pack(out, &d, rc, err, "panoramas/%s/marks/%d/%d", p->key, i, level);
        }
    }
    return rc;
}

static int pack_pictures(FILE *out, gr_viewer *viewer, const bool *chosen, gr_pano_watch watch,
                         gr_error *err)
{
    size_t count = viewer->study->reel->count;
    int64_t done = 0, total = 0;
    for (size_t i = 0; i < count; i++)
        total += chosen[i];
    for (size_t i = 0; i < count; i++) {
        gr_draft d;
        if (chosen[i] &&
            (gr_crew_tell(&(gr_crew){.watch = watch}, "packing", done++, total, err) < 0 ||
             gr_draft_open(&d, err) < 0 ||
             pack(out, &d, gr_view_put_frame(d.out, viewer, i, true, err), err, "frames/%zu", i)))
            return -1;
    }
    return 0;
}

static int pack_analysis(FILE *out, const gr_viewer *viewer, const bool *chosen,
                         const char *address, gr_error *err)
{
    gr_draft d;
    if (gr_draft_open(&d, err) < 0)
        return -1;
    gr_view_put_session(d.out, viewer, chosen, address);
    int rc = pack(out, &d, 0, err, "session");
    for (int i = 0; rc == 0 && i < viewer->study->detector_count; i++)
        if ((rc = gr_draft_open(&d, err)) == 0)
            rc = pack(out, &d, gr_view_put_track(d.out, viewer, i, err), err, "tracks/%d", i);
    for (int i = 0; rc == 0 && i < viewer->panorama_count; i++)
        rc = pack_panorama(out, viewer, viewer->panoramas[i], err);
    return rc;
}

int gr_viewer_write_report(FILE *out, gr_viewer *viewer, const char *address, gr_pano_watch watch,
                           gr_error *err)
{
    bool *chosen = gr_alloc(viewer->study->reel->count, sizeof *chosen, err);
    if (!chosen)
        return -1;
    choose_pictures(chosen, viewer);
    int rc = gr_pack_begin(out, "view.html", err) < 0 ||
                     pack_analysis(out, viewer, chosen, address, err) < 0
                 ? -1
                 : pack_pictures(out, viewer, chosen, watch, err);
    gr_pack_end(out);
    free(chosen);
    return rc;
}
