/* The viewer's site: which request gets what, and one long job at a time. */
#include "viewer.h"

#include "routes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_ADDRESS = 1 << 20 };

typedef struct {
    gr_viewer *viewer;
    uint64_t ticket;
} job;

static bool is_wanted(const job *j)
{
    return j->ticket == j->viewer->ticket && !j->viewer->interrupted;
}

static bool note_progress(void *context, const char *stage, int64_t done, int64_t total)
{
    gr_viewer *viewer = ((job *)context)->viewer;
    pthread_mutex_lock(&viewer->lock);
    viewer->stage = stage;
    viewer->done = done;
    viewer->total = total;
    pthread_mutex_unlock(&viewer->lock);
    return is_wanted(context);
}

/* It cancels the job before it, and waits for that to end. */
static gr_pano_watch begin_job(job *j, gr_viewer *viewer)
{
    *j = (job){viewer, ++viewer->ticket};
    pthread_mutex_lock(&viewer->job);
    return (gr_pano_watch){note_progress, j};
}

static int end_job(job *j, int rc, gr_error *err)
{
    note_progress(j, "", 0, 0);
    pthread_mutex_unlock(&j->viewer->job);
    return rc < 0 && !is_wanted(j) ? gr_fail(err, "cancelled") : rc;
}

static bool read_marks_path(const gr_viewer *viewer, const char *path, int *detector, int *level)
{
    size_t which, step = 0;
    if (!(path = after(path, "/marks/")) ||
        !read_index(&which, path, (size_t)viewer->study->detector_count, &path) || *path++ != '/')
        return false;
    bool truth = !strcmp(path, "truth");
    bool known =
        truth ? viewer->study->truth.path != NULL : read_index(&step, path, GR_VIEW_LEVELS, NULL);
    *detector = (int)which;
    *level = truth ? GR_VIEW_TRUTH : (int)step;
    return known;
}

static int put_panorama(FILE *out, gr_viewer *viewer, const char *path, gr_response *response,
                        gr_error *err)
{
    char key[GR_VIEW_KEY];
    size_t length = strcspn(path, "/");
    int detector = 0, level = 0, rc = 0;
    if (length >= sizeof key ||
        (path[length] && !read_marks_path(viewer, path + length, &detector, &level)))
        return no_such_page(response, err);
    snprintf(key, sizeof key, "%.*s", (int)length, path);
    if (!path[length]) {
        job j;
        if ((rc = gr_view_stitch(viewer, key, begin_job(&j, viewer), err)) == 0)
            gr_view_put_panorama(out, gr_view_find(viewer, key));
        return end_job(&j, rc, err);
    }
    pthread_mutex_lock(&viewer->lock);
    const gr_view_panorama *panorama = gr_view_find(viewer, key);
    rc = panorama ? gr_view_put_marks(out, viewer, panorama, detector, level, err)
                  : gr_fail(err, "this panorama has made room for newer ones: reload the page");
    pthread_mutex_unlock(&viewer->lock);
    return rc;
}

static int put_status(FILE *out, gr_viewer *viewer, bool session)
{
    pthread_mutex_lock(&viewer->lock);
    if (session)
        gr_view_put_session(out, viewer, NULL, NULL);
    else
        fprintf(out, "{\"stage\":\"%s\",\"done\":%jd,\"total\":%jd}", viewer->stage,
                (intmax_t)viewer->done, (intmax_t)viewer->total);
    pthread_mutex_unlock(&viewer->lock);
    return 0;
}

static int put_answer(FILE *out, gr_viewer *viewer, const gr_request *request,
                      gr_response *response, gr_error *err)
{
    const char *path = request->path, *rest;
    size_t index;
    if (!strcmp(request->method, "DELETE") && !strcmp(path, "progress")) {
        viewer->ticket++;
        return 0;
    }
    if (!strcmp(request->method, "POST") && !strcmp(path, "report")) {
        job j;
        gr_pano_watch watch = begin_job(&j, viewer);
        const char *address = (const char *)request->body.data;
        return end_job(&j, gr_viewer_write_report(out, viewer, address, watch, err), err);
    }
    if (strcmp(request->method, "GET") != 0)
        return no_such_page(response, err);
    if (!strcmp(path, "session") || !strcmp(path, "progress"))
        return put_status(out, viewer, *path == 's');
    if ((rest = after(path, "tracks/")) &&
        read_index(&index, rest, (size_t)viewer->study->detector_count, NULL))
        return gr_view_put_track(out, viewer, (int)index, err);
    if ((rest = after(path, "frames/")) &&
        read_index(&index, rest, viewer->study->reel->count, NULL))
        return gr_view_put_frame(out, viewer, index, false, err);
    if ((rest = after(path, "panoramas/")))
        return put_panorama(out, viewer, rest, response, err);
    return no_such_page(response, err);
}

static int answer(void *viewer, const gr_request *request, gr_response *response, gr_error *err)
{
    gr_draft draft;
    if (gr_draft_open(&draft, err) < 0)
        return -1;
    int rc = put_answer(draft.out, viewer, request, response, err);
    return gr_draft_close(&response->body, &draft, rc, err);
}

static void interrupt(void *viewer)
{
    ((gr_viewer *)viewer)->interrupted = true;
}

gr_site gr_viewer_site(gr_viewer *viewer)
{
    return (gr_site){"view.html", LONGEST_ADDRESS, viewer, answer, interrupt};
}

gr_viewer *gr_viewer_new(const gr_viewer_options *options, gr_error *err)
{
    gr_viewer *viewer = gr_alloc(1, sizeof *viewer, err);
    if (!viewer)
        return NULL;
    const gr_study *study = viewer->study = options->timelines->study;
    viewer->options = *options;
    viewer->stage = "";
    viewer->scores[1] = 1;
    pthread_mutex_init(&viewer->job, NULL);
    pthread_mutex_init(&viewer->lock, NULL);
    for (int detector = 0; detector < study->detector_count; detector++) {
        const gr_box_series *series = &study->detectors[detector];
        for (size_t i = 0; i < series->box_count; i++) {
            viewer->scores[0] = fmin(viewer->scores[0], floor(series->boxes[i].score));
            viewer->scores[1] = fmax(viewer->scores[1], ceil(series->boxes[i].score));
        }
        double figures[GR_COCO_FIGURES] = {-1};
        if (study->truth.path && gr_coco_figures(figures, NULL, study, detector, err) < 0) {
            gr_viewer_free(viewer);
            return NULL;
        }
        viewer->ap[detector] = *figures < 0 ? NAN : *figures;
    }
    return viewer;
}

void gr_viewer_free(gr_viewer *viewer)
{
    if (!viewer)
        return;
    for (int i = 0; i < viewer->panorama_count; i++)
        gr_view_panorama_free(viewer->panoramas[i]);
    for (size_t i = 0; i < GR_COUNT(viewer->pictures); i++)
        free(viewer->pictures[i].jpeg);
    pthread_mutex_destroy(&viewer->job);
    pthread_mutex_destroy(&viewer->lock);
    free(viewer);
}
