/* The worst stretch is the run of frames whose faults most exceed the usual, in sum. */
#include "stretches.h"

#include <stdlib.h>
#include <string.h>

/* Just under the mean, so that a detector which fails evenly has a worst stretch too. */
#define USUAL_SHARE 0.99

enum { SHORTEST = 2 }; /* frames, as fewer cannot be stitched */

typedef struct {
    gr_timeline *timeline;
    int32_t *before; /* for the frame of each output, that of the previous one; or -1 */
    double *sums;    /* of the excess before each frame */
    size_t *queue;
    bool *taken;
    int64_t *by_label;
} search;

/* A slow detector's output stands for several frames, but is one change: that of its nearest. */
static bool is_output(const gr_frame_boxes *frame)
{
    return frame->record >= 0 && !frame->held;
}

static bool counts(const gr_timeline *t, size_t frame)
{
    return t->judged ? t->frames[frame].judged : is_output(&t->series->frames[frame]);
}

/* Adds to `by_label` too. Without truth, a fault is a box gained or lost since the last output. */
static int32_t count_faults(const search *s, size_t frame)
{
    const gr_timeline *t = s->timeline;
    const gr_timeline_frame *now = &t->frames[frame], none = {.cells = now->cells};
    if (!t->judged && s->before[frame] < 0)
        return 0;
    const gr_timeline_frame *then = t->judged ? &none : &t->frames[s->before[frame]];
    const gr_timeline_cell *a = now->cells, *a_end = a + now->cell_count;
    const gr_timeline_cell *b = then->cells, *b_end = b + then->cell_count;
    int32_t total = 0;
    while (a < a_end || b < b_end) {
        int label = b == b_end || (a < a_end && a->label < b->label) ? a->label : b->label;
        gr_timeline_cell cell = a < a_end && a->label == label ? *a++ : (gr_timeline_cell){0};
        int earlier = b < b_end && b->label == label ? b++->detections : 0;
        int faults = t->judged ? cell.fp + cell.fn : abs(cell.detections - earlier);
        s->by_label[label] += faults;
        total += faults;
    }
    return total;
}

static void link_outputs(search *s)
{
    const gr_reel *reel = s->timeline->study->reel;
    const gr_frame_boxes *boxes = s->timeline->series->frames;
    for (const gr_reel_clip *clip = reel->clips; clip < reel->clips + reel->clip_count; clip++) {
        int32_t last = -1;
        for (size_t i = clip->first; i < clip->first + clip->count; i++) {
            s->before[i] = is_output(&boxes[i]) ? last : -1;
            last = is_output(&boxes[i]) ? (int32_t)i : last;
        }
    }
}

static void sum_excess(search *s)
{
    gr_timeline *t = s->timeline;
    size_t count = t->study->reel->count, counted = 0;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += t->frames[i].faults = count_faults(s, i);
        counted += counts(t, i);
    }
    double usual = USUAL_SHARE * total / (double)GR_MAX(counted, 1);
    for (size_t i = 0; i < count; i++)
        s->sums[i + 1] = s->sums[i] + (counts(t, i) ? t->frames[i].faults - usual : 0);
}

/* The queue holds the starts within reach, by rising sum, so that its head is the best. */
static bool find_worst(const search *s, gr_stretch *out)
{
    const gr_reel *reel = s->timeline->study->reel;
    size_t longest = (size_t)GR_MAX(s->timeline->options.stretch_length, SHORTEST);
    size_t head = 0, tail = 0, free_from = 0;
    double worst = 1e-9;
    for (size_t last = 0; last < reel->count; last++) {
        if (s->taken[last] || last == reel->clips[reel->frames[last].clip].first) {
            head = tail = 0;
            free_from = last + s->taken[last];
        }
        if (last + 1 < free_from + SHORTEST)
            continue;
        size_t start = last + 1 - SHORTEST;
        while (tail > head && s->sums[s->queue[tail - 1]] >= s->sums[start])
            tail--;
        s->queue[tail++] = start;
        head += last + 1 - s->queue[head] > longest;
        double excess = s->sums[last + 1] - s->sums[s->queue[head]];
        if (excess > worst + 1e-9) {
            worst = excess;
            *out = (gr_stretch){.first = s->queue[head], .last = last};
        }
    }
    return worst > 1e-9;
}

static void describe(search *s, gr_stretch *stretch)
{
    const gr_timeline *t = s->timeline;
    memset(s->by_label, 0, (size_t)t->study->label_count * sizeof *s->by_label);
    for (size_t i = stretch->first; i <= stretch->last; i++) {
        s->taken[i] = true;
        stretch->faults += count_faults(s, i);
        stretch->fp += t->frames[i].fp;
        stretch->fn += t->frames[i].fn;
    }
    for (int label = 0; label < t->study->label_count; label++)
        if (s->by_label[label] > s->by_label[stretch->label])
            stretch->label = label;
}

int gr_find_stretches(gr_timeline *timeline, gr_error *err)
{
    gr_timeline *t = timeline;
    size_t count = t->study->reel->count;
    search s = {t,
                gr_alloc(count, sizeof *s.before, err),
                gr_alloc(count + 1, sizeof *s.sums, err),
                gr_alloc(count, sizeof *s.queue, err),
                gr_alloc(count, sizeof *s.taken, err),
                gr_alloc((size_t)t->study->label_count, sizeof *s.by_label, err)};
    t->stretches = gr_alloc((size_t)t->options.stretch_count, sizeof *t->stretches, err);
    bool ready = s.before && s.sums && s.queue && s.taken && s.by_label && t->stretches;
    if (ready) {
        link_outputs(&s);
        sum_excess(&s);
        while (t->stretch_count < t->options.stretch_count &&
               find_worst(&s, &t->stretches[t->stretch_count]))
            describe(&s, &t->stretches[t->stretch_count++]);
    }
    free(s.before);
    free(s.sums);
    free(s.queue);
    free(s.taken);
    free(s.by_label);
    return ready ? 0 : -1;
}

/* Those of the clips before this frame's, as grabar-pano counts within each input. */
static int64_t places_before(const gr_reel *reel, const gr_reel_frame *frame)
{
    if (!frame->clip || reel->implied)
        return 0;
    const gr_reel_frame *start = &reel->frames[reel->clips[frame->clip].first];
    /* A selection's step may have passed over the clip's first frames. */
    return start->place - (reel->partial && start->numbering != GR_BY_NAME ? start->number : 0);
}

void gr_stretch_range(char out[GR_RANGE_BYTES], const gr_stretch *stretch, const gr_reel *reel)
{
    const gr_reel_frame *first = &reel->frames[stretch->first],
                        *last = &reel->frames[stretch->last];
    int64_t before = places_before(reel, first);
    snprintf(out, GR_RANGE_BYTES, "%jd:%jd", (intmax_t)(first->place - before),
             (intmax_t)(last->place - before));
}
