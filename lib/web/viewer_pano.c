/* Panoramas on demand, and the detections on them. */
#include "viewer.h"

#include "pano/crew.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    USUAL_FRAMES = 48, /* what the default step leaves, at most */
    MEGAPIXELS = 12,
    GRID = 12, /* cells along each side of a frame's mesh */
};

typedef struct {
    double first, last, step, base, ratio, threshold, filter;
    int features;
} recipe;

static bool take_number(double *out, const char **text, double low, double high)
{
    char *end;
    *out = strtod(*text, &end);
    bool taken = end > *text && (*end == '_' || !*end) && *out >= low && *out <= high;
    *text = end + (*end == '_');
    return taken;
}

static bool take_features(int *out, const char **text)
{
    size_t length = strcspn(*text, "_");
    for (*out = 0; gr_detector_names[*out]; ++*out) {
        if (!strncmp(*text, gr_detector_names[*out], length) && !gr_detector_names[*out][length]) {
            *text += length + !!(*text)[length];
            return true;
        }
    }
    return false;
}

static bool read_key(recipe *r, const char *key, size_t count)
{
    double end = (double)count - 1;
    return !key[strspn(key, "0123456789abcdefghijklmnopqrstuvwxyz_.+-")] &&
           take_number(&r->first, &key, 0, end) && take_number(&r->last, &key, r->first, end) &&
           take_number(&r->step, &key, 0, 1e9) && take_number(&r->base, &key, -1, end) &&
           take_features(&r->features, &key) && take_number(&r->ratio, &key, 0, 1) &&
           take_number(&r->threshold, &key, 0, 100) && take_number(&r->filter, &key, 0, 1) && !*key;
}

/* Every step's frame, and the base. Gives their count, or -1. */
static int choose_frames(size_t *frames, int *base, const recipe *r, gr_error *err)
{
    size_t first = (size_t)r->first, last = (size_t)r->last, length = last + 1 - first;
    size_t step = r->step >= 1 ? (size_t)r->step : GR_DIV_UP(length, USUAL_FRAMES);
    if (GR_DIV_UP(length, step) > GR_VIEW_MAX_STITCHED)
        return gr_fail(err, "a panorama here takes %d frames at most: set the step to %zu or more",
                       GR_VIEW_MAX_STITCHED, GR_DIV_UP(length, GR_VIEW_MAX_STITCHED));
    if (r->base >= 0 && (r->base < r->first || r->base > r->last))
        return gr_fail(err, "the base frame lies outside the range: change it, or clear it");
    int count = 0;
    *base = -1;
    for (size_t frame = first; frame <= last; frame++) {
        if ((double)frame == r->base)
            *base = count;
        if (*base == count || (frame - first) % step == 0)
            frames[count++] = frame;
    }
    return count;
}

static int add_frames(gr_stitcher *stitcher, gr_viewer *viewer, const size_t *frames, int count,
                      gr_pano_watch watch, gr_error *err)
{
    for (int i = 0; i < count; i++) {
        if (gr_crew_tell(&(gr_crew){.watch = watch}, "reading", i, count, err) < 0)
            return -1;
        gr_sample *sample = gr_footage_load(viewer->options.footage, frames[i], err);
        if (!sample)
            return -1;
        /* A picture that does not decode is for the stitcher to drop. */
        gr_view_keep_frame(viewer, frames[i], sample, err);
        if (gr_stitcher_add(stitcher, sample, err) < 0)
            return -1;
    }
    return 0;
}

static int draw(gr_view_panorama *p, gr_album *album, gr_pool *pool, gr_pano_watch watch,
                gr_error *err)
{
    gr_image picture = {0};
    if (gr_canvas_plan(&p->canvas, &p->mosaic, &(gr_canvas_options){.megapixels = MEGAPIXELS},
                       err) == 0 &&
        gr_pano_draw(&picture, &p->mosaic, &p->canvas, album, &(gr_pano_look){0}, pool, watch,
                     err) == 0)
        p->jpeg = gr_jpeg_encode(&picture, 88, &p->jpeg_size, err);
    gr_image_free(&picture);
    return p->jpeg ? 0 : -1;
}

/* The list of frames tells of it. */
static void drop_quietly(void *context, const gr_error *why)
{
    (void)context, (void)why;
}

static int stitch(gr_view_panorama *p, gr_viewer *viewer, const recipe *r, gr_pano_watch watch,
                  gr_error *err)
{
    gr_align_options options = gr_align_defaults();
    if ((options.expected = choose_frames(p->frames, &options.base, r, err)) < 0)
        return -1;
    options.features.detector = (gr_detector)r->features;
    options.features.ratio = r->ratio > 0 ? (float)r->ratio : options.features.ratio;
    if (r->threshold > 0)
        options.features.threshold = (float)r->threshold;
    options.features.seed = viewer->options.seed;
    options.no_filter = r->filter == 0;
    options.skip = drop_quietly;
    gr_pool *pool = gr_pool_new(viewer->options.threads, err);
    gr_stitcher *stitcher = pool ? gr_stitcher_new(&options, pool, watch, err) : NULL;
    gr_album *album = NULL;
    int rc = stitcher && add_frames(stitcher, viewer, p->frames, options.expected, watch, err) == 0
                 ? gr_stitcher_finish(stitcher, &p->mosaic, &album, err)
                 : -1;
    gr_stitcher_free(stitcher);
    if (rc == 0)
        rc = draw(p, album, pool, watch, err);
    gr_album_free(album);
    gr_pool_free(pool);
    return rc < 0 ? -1
                  : gr_seating_new(&p->seating, &p->mosaic, &p->canvas, viewer->study->reel, err);
}

void gr_view_panorama_free(gr_view_panorama *panorama)
{
    gr_seating_free(&panorama->seating);
    gr_mosaic_free(&panorama->mosaic);
    free(panorama->jpeg);
    free(panorama);
}

const gr_view_panorama *gr_view_find(const gr_viewer *viewer, const char *key)
{
    for (int i = 0; i < viewer->panorama_count; i++)
        if (!strcmp(viewer->panoramas[i]->key, key))
            return viewer->panoramas[i];
    return NULL;
}

int gr_view_stitch(gr_viewer *viewer, const char *key, gr_pano_watch watch, gr_error *err)
{
    recipe r;
    if (gr_view_find(viewer, key))
        return 0;
    if (!read_key(&r, key, viewer->study->reel->count))
        return gr_fail(err, "the address names no panorama of this clip");
    gr_view_panorama *panorama = gr_alloc(1, sizeof *panorama, err);
    if (!panorama)
        return -1;
    snprintf(panorama->key, sizeof panorama->key, "%s", key);
    if (stitch(panorama, viewer, &r, watch, err) < 0) {
        gr_view_panorama_free(panorama);
        return -1;
    }
    pthread_mutex_lock(&viewer->lock);
    if (viewer->panorama_count == GR_VIEW_MAX_PANORAMAS) {
        gr_view_panorama_free(viewer->panoramas[0]);
        viewer->panorama_count--;
        for (int i = 0; i < viewer->panorama_count; i++)
            viewer->panoramas[i] = viewer->panoramas[i + 1];
    }
    viewer->panoramas[viewer->panorama_count++] = panorama;
    pthread_mutex_unlock(&viewer->lock);
    return 0;
}

int gr_viewer_stitch(gr_viewer *viewer, size_t first, size_t last, gr_pano_watch watch,
                     gr_error *err)
{
    char key[GR_VIEW_KEY];
    snprintf(key, sizeof key, "%zu_%zu_0_-1_auto_0_0_1", first, last);
    return gr_view_stitch(viewer, key, watch, err);
}

/* In a full circle the points stay beside the frame's centre. Nothing if one has no place. */
static void put_mesh(FILE *out, const gr_canvas *canvas, const gr_pano_frame *frame)
{
    gr_vec2 points[(GRID + 1) * (GRID + 1)];
    for (int i = 0; i < (int)GR_COUNT(points); i++) {
        int column = i % (GRID + 1), row = i / (GRID + 1);
        gr_vec2 at = {(float)(frame->width * column) / GRID, (float)(frame->height * row) / GRID};
        if (!gr_canvas_point(canvas, frame, at, &points[i]))
            return;
    }
    double middle = points[GR_COUNT(points) / 2].x;
    for (size_t i = 0; i < GR_COUNT(points); i++) {
        double x = points[i].x;
        fprintf(out, "%s%.1f,%.1f", i ? "," : ",\"mesh\":[",
                canvas->wraps ? middle + remainder(x - middle, canvas->width) : x, points[i].y);
    }
    fputc(']', out);
}

void gr_view_put_panorama(FILE *out, const gr_view_panorama *p)
{
    fprintf(out, "{\"width\":%d,\"height\":%d,\"wraps\":%s,\"base\":%zu,\"grid\":%d",
            p->canvas.width, p->canvas.height, p->canvas.wraps ? "true" : "false",
            p->frames[p->mosaic.base], GRID);
    gr_view_put_number(out, "error", p->mosaic.error);
    fputs(",\"frames\":[", out);
    for (int i = 0; i < p->mosaic.count; i++) {
        const gr_pano_frame *frame = &p->mosaic.frames[i];
        fprintf(out, "%s{\"frame\":%zu,\"fate\":\"%s\",\"reason\":", i ? "," : "", p->frames[i],
                frame->fate == GR_FRAME_USED      ? "used"
                : frame->fate == GR_FRAME_SKIPPED ? "skipped"
                                                  : "dropped");
        gr_put_json_text(out, gr_frame_reason(frame->fate));
        put_mesh(out, &p->canvas, frame);
        fputc('}', out);
    }
    fputs("]}\n", out);
    fwrite(p->jpeg, 1, p->jpeg_size, out);
}

static void put_mark(FILE *out, const gr_timeline *timeline, const gr_trail_mark *m, bool truth)
{
    gr_view_put_box(out, timeline, m->frame, m->box, truth);
    fprintf(out,
            ",\"frame\":%zu,\"previous\":%d,\"distance\":%.1f,\"step\":[%.1f,%.1f]"
            ",\"centre\":[%.1f,%.1f],\"corners\":[",
            m->frame, m->previous, m->distance, m->step.x, m->step.y, m->centre.x, m->centre.y);
    for (int i = 0; i < 4; i++)
        fprintf(out, "%.1f,%.1f%s", m->corners[i].x, m->corners[i].y, i < 3 ? "," : "]}");
}

int gr_view_put_marks(FILE *out, const gr_viewer *viewer, const gr_view_panorama *panorama,
                      int detector, int level, gr_error *err)
{
    const gr_study *study = viewer->study;
    const gr_timeline *timeline = &viewer->options.timelines[detector];
    bool truth = level == GR_VIEW_TRUTH;
    double low = viewer->scores[0],
           least = low + (viewer->scores[1] - low) * level / GR_VIEW_LEVELS;
    double min_score = truth ? -INFINITY : fmax(least, timeline->options.min_score);
    gr_trails trails = {0};
    int rc = gr_trails_new(&trails, study, truth ? &study->truth : timeline->series,
                           &panorama->seating.placement, min_score, err);
    if (rc == 0) {
        fputs("{\"marks\":[", out);
        for (size_t i = 0; i < trails.mark_count; i++) {
            fputs(i ? "," : "", out);
            put_mark(out, timeline, &trails.marks[i], truth);
        }
        fputs("],\"lengths\":[", out);
        for (int i = 0; i < study->label_count; i++)
            fprintf(out, "%s%.1f", i ? "," : "", fmax(gr_label_distance(&trails, i), 0));
        fputs("]}", out);
    }
    gr_trails_free(&trails);
    return rc;
}
