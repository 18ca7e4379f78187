#include <grabar/trails.h>

#include "match.h"

#include <stdlib.h>

/* A mark weighs this many of the nearest trails, which bounds the work in a crowd. */
enum { NEAREST = 16 };

typedef struct {
    float distance;
    int32_t mark, trail;
} link;

typedef struct {
    gr_trails *out;
    const gr_study *study;
    const gr_placement *placement;
    int32_t *newest; /* each label's last trail of this clip, or -1 */
    int32_t *older;  /* for each trail, its label's one before it */
    size_t older_capacity;
    link *links;
    size_t link_capacity;
} tracing;

static gr_vec2 step_between(const tracing *t, gr_vec2 from, gr_vec2 to)
{
    float period = t->placement->period;
    return (gr_vec2){period > 0 ? remainderf(to.x - from.x, period) : to.x - from.x, to.y - from.y};
}

static bool place(const tracing *t, gr_trail_mark *mark)
{
    const gr_placement *p = t->placement;
    const gr_box *b = mark->box;
    if (!p->point(p->context, mark->frame, b->x + b->width / 2, b->y + b->height / 2,
                  &mark->centre))
        return false;
    for (int i = 0; i < 4; i++) {
        gr_vec2 *corner = &mark->corners[i];
        if (!p->point(p->context, mark->frame, b->x + (i == 1 || i == 2 ? b->width : 0),
                      b->y + (i >= 2 ? b->height : 0), corner))
            return false;
        if (p->period > 0)
            corner->x = mark->centre.x + step_between(t, mark->centre, *corner).x;
    }
    return true;
}

static void extend(tracing *t, int32_t mark_index, int32_t trail_index)
{
    gr_trail_mark *marks = t->out->marks, *mark = &marks[mark_index];
    gr_trail *trail = &t->out->trails[trail_index];
    mark->trail = trail_index;
    if (trail->count++) {
        mark->previous = trail->last;
        mark->step = step_between(t, marks[trail->last].centre, mark->centre);
        trail->length += mark->distance = hypotf(mark->step.x, mark->step.y);
        gr_vec2 shift = step_between(t, marks[trail->first].centre, mark->centre);
        trail->shift = hypotf(shift.x, shift.y);
    }
    trail->last = mark_index;
}

static int start_trail(tracing *t, int32_t mark, int label, gr_error *err)
{
    gr_trails *out = t->out;
    size_t trail = out->trail_count;
    if (gr_reserve(&out->trails, &out->trail_capacity, trail + 1, sizeof(gr_trail), err) < 0 ||
        gr_reserve(&t->older, &t->older_capacity, trail + 1, sizeof *t->older, err) < 0)
        return -1;
    out->trails[out->trail_count++] = (gr_trail){.label = label, .first = mark};
    t->older[trail] = t->newest[label];
    t->newest[label] = (int32_t)trail;
    extend(t, mark, (int32_t)trail);
    return 0;
}

static int by_distance(const void *first, const void *second)
{
    const link *a = first, *b = second;
    return a->distance != b->distance ? (a->distance > b->distance ? 1 : -1)
           : a->mark != b->mark       ? a->mark - b->mark
                                      : a->trail - b->trail;
}

/* Lists the nearest trails that no mark from `first` on has taken, and returns their count. */
static size_t list_nearest(const tracing *t, link *out, int32_t mark, int32_t first, int label)
{
    const gr_trail_mark *marks = t->out->marks;
    size_t count = 0;
    for (int32_t trail = t->newest[label]; trail >= 0; trail = t->older[trail]) {
        int32_t last = t->out->trails[trail].last;
        gr_vec2 step = step_between(t, marks[last].centre, marks[mark].centre);
        link found = {step.x * step.x + step.y * step.y, mark, trail};
        if (last >= first || (count == NEAREST && by_distance(&found, &out[count - 1]) > 0))
            continue;
        size_t at = count < NEAREST ? count++ : count - 1;
        for (; at && by_distance(&found, &out[at - 1]) < 0; at--)
            out[at] = out[at - 1];
        out[at] = found;
    }
    return count;
}

/* The marks from `first` on are one label's in one frame. The closest pairs are joined first. */
static int assign(tracing *t, int32_t first, int label, gr_error *err)
{
    gr_trails *out = t->out;
    int32_t end = (int32_t)out->mark_count;
    if (gr_reserve(&t->links, &t->link_capacity, (size_t)(end - first + 1) * NEAREST, sizeof(link),
                   err) < 0)
        return -1;
    size_t count = 0;
    for (int32_t mark = first; mark < end; mark++)
        count += list_nearest(t, t->links + count, mark, first, label);
    qsort(t->links, count, sizeof(link), by_distance);
    for (const link *l = t->links; l < t->links + count; l++)
        if (out->marks[l->mark].trail < 0 && out->trails[l->trail].last < first)
            extend(t, l->mark, l->trail);
    for (int32_t mark = first; mark < end; mark++) {
        if (out->marks[mark].trail >= 0)
            continue;
        if (list_nearest(t, t->links, mark, first, label))
            extend(t, mark, t->links->trail);
        else if (start_trail(t, mark, label, err) < 0)
            return -1;
    }
    return 0;
}

static int add_frame(tracing *t, size_t frame, gr_box_run rest, double min_score, gr_error *err)
{
    gr_trails *out = t->out;
    if (gr_reserve(&out->marks, &out->mark_capacity, out->mark_count + (size_t)rest.count,
                   sizeof *out->marks, err) < 0)
        return -1;
    while (rest.count) {
        int label = rest.boxes->label;
        gr_box_run run = gr_take_label(&rest, label);
        int32_t first = (int32_t)out->mark_count;
        for (const gr_box *box = run.boxes; box < run.boxes + run.count; box++) {
            gr_trail_mark mark = {frame, box, .trail = -1, .previous = -1};
            if (box->score >= min_score && place(t, &mark))
                out->marks[out->mark_count++] = mark;
        }
        if (assign(t, first, label, err) < 0)
            return -1;
    }
    return 0;
}

static bool shows(const tracing *t, size_t frame)
{
    gr_frame_size size = t->study->sizes[frame];
    gr_vec2 ignored;
    return t->placement->point(t->placement->context, frame, size.width / 2.0, size.height / 2.0,
                               &ignored);
}

static int trace_clip(tracing *t, const gr_reel_clip *clip, const gr_box_series *series,
                      double min_score, gr_error *err)
{
    const gr_frame_boxes *frames = series->frames;
    for (int i = 0; i < t->study->label_count; i++)
        t->newest[i] = -1;
    for (size_t i = clip->first, next; i < clip->first + clip->count; i = next) {
        size_t best = SIZE_MAX;
        for (next = i; next < clip->first + clip->count && frames[next].record == frames[i].record;
             next++)
            if (frames[i].count &&
                (best == SIZE_MAX || fabsf(frames[next].gap) < fabsf(frames[best].gap)) &&
                shows(t, next))
                best = next;
        if (best != SIZE_MAX && add_frame(t, best, gr_boxes_of(series, best), min_score, err) < 0)
            return -1;
    }
    return 0;
}

int gr_trails_new(gr_trails *out, const gr_study *study, const gr_box_series *series,
                  const gr_placement *placement, double min_score, gr_error *err)
{
    *out = (gr_trails){0};
    if (study->relative)
        return gr_fail(err, "the boxes are relative, and the frames' size is not known; name the "
                            "frames, or give --size");
    tracing t = {out, study, placement,
                 .newest = gr_alloc((size_t)study->label_count, sizeof(int32_t), err)};
    int rc = t.newest ? 0 : -1;
    for (size_t i = 0; rc == 0 && i < study->reel->clip_count; i++)
        rc = trace_clip(&t, &study->reel->clips[i], series, min_score, err);
    free(t.newest);
    free(t.older);
    free(t.links);
    return rc;
}

void gr_trails_free(gr_trails *trails)
{
    if (!trails)
        return;
    free(trails->marks);
    free(trails->trails);
    *trails = (gr_trails){0};
}
