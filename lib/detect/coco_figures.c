/* COCO's AP and AR. A detection is matched for 4 sizes at 10 thresholds, and keeps a bit for each.
 */
#include <grabar/timeline.h>

#include "match.h"

#include <stdlib.h>
#include <string.h>

enum { SIZES = 4, THRESHOLDS = 10, RECALLS = 101, MOST_DETECTIONS = 100, AT_75 = 5 };
enum { AP, AP50, AP75, AP_BY_SIZE, AR1 = 6, AR10, AR100, AR_BY_SIZE };

static const double AREAS[SIZES][2] = {
    {0, 1e10}, {0, 32 * 32}, {32 * 32, 96 * 96}, {96 * 96, 1e10}};

const char *gr_coco_figure_name(int figure)
{
    static const char *const names[GR_COCO_FIGURES] = {
        "AP",  "AP50", "AP75",  "APsmall", "APmedium", "APlarge",
        "AR1", "AR10", "AR100", "ARsmall", "ARmedium", "ARlarge"};
    return names[figure];
}

typedef struct {
    double score;
    uint64_t right, wrong;
    int32_t picture, rank; /* these break ties */
} entry;

typedef struct {
    size_t first, count; /* its entries */
    int64_t truths[SIZES];
} label_state;

typedef struct {
    const gr_study *study;
    const gr_box_series *series;
    entry *entries;
    label_state *labels;
    gr_candidate *candidates;
    double *precisions;
    double sums[GR_COCO_FIGURES];
    int counts[GR_COCO_FIGURES];
} scoring;

static uint64_t bit_of(int size, int threshold)
{
    return (uint64_t)1 << (size * THRESHOLDS + threshold);
}

/* As numpy.linspace rounds them. */
static double threshold_of(int index)
{
    return index == THRESHOLDS - 1 ? 0.95 : index * ((0.95 - 0.5) / (THRESHOLDS - 1)) + 0.5;
}

static uint64_t bits_of_sizes(const gr_box *box)
{
    uint64_t bits = 0;
    for (int size = 0; size < SIZES; size++)
        if (box->area >= AREAS[size][0] && box->area <= AREAS[size][1])
            bits |= bit_of(size + 1, 0) - bit_of(size, 0);
    return bits;
}

static void match_label(scoring *s, label_state *label, gr_box_run found, gr_box_run truth,
                        int32_t picture)
{
    for (int i = 0; i < truth.count; i++) {
        uint64_t counts = truth.boxes[i].ignored ? 0 : bits_of_sizes(&truth.boxes[i]);
        s->candidates[i] = (gr_candidate){.ignored = ~counts};
        for (int size = 0; size < SIZES; size++)
            label->truths[size] += (counts & bit_of(size, 0)) != 0;
    }
    for (int i = 0; i < GR_MIN(found.count, MOST_DETECTIONS); i++) {
        const gr_box *box = &found.boxes[i];
        entry e = {box->score, 0, bits_of_sizes(box), picture, i};
        double highest = gr_measure_overlaps(s->candidates, box, truth);
        for (int t = 0; t < THRESHOLDS && highest >= threshold_of(t); t++)
            for (int size = 0; size < SIZES; size++) {
                uint64_t bit = bit_of(size, t);
                int match = gr_take_best(s->candidates, truth, threshold_of(t), bit);
                if (match >= 0) {
                    e.wrong &= ~bit;
                    e.right |= bit & ~s->candidates[match].ignored;
                }
            }
        s->entries[label->first + label->count++] = e;
    }
}

static int by_score(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    return a->score != b->score       ? (a->score < b->score ? 1 : -1)
           : a->picture != b->picture ? a->picture - b->picture
                                      : a->rank - b->rank;
}

static void add(scoring *s, int figure, double value)
{
    s->sums[figure] += value;
    s->counts[figure]++;
}

/* Returns the AP. Precision only peaks at a true positive, so only those are kept. */
static double add_curve(scoring *s, const label_state *label, int size, int threshold)
{
    uint64_t bit = bit_of(size, threshold);
    double truths = (double)label->truths[size], ap = 0;
    size_t right = 0, wrong = 0, first = 0, first_ten = 0;
    for (const entry *e = s->entries + label->first; e < s->entries + label->first + label->count;
         e++) {
        wrong += (e->wrong & bit) != 0;
        if (!(e->right & bit))
            continue;
        s->precisions[right] = (double)(right + 1) / (double)(right + 1 + wrong);
        right++;
        first += e->rank < 1;
        first_ten += e->rank < 10;
    }
    for (size_t i = right; i-- > 1;)
        s->precisions[i - 1] = GR_MAX(s->precisions[i - 1], s->precisions[i]);
    for (size_t level = 0, i = 0; level < RECALLS; level++) {
        while (i < right && (double)(i + 1) / truths < (double)level * 0.01)
            i++;
        ap += i < right ? s->precisions[i] : 0;
    }
    ap /= RECALLS;
    add(s, size ? AP_BY_SIZE + size - 1 : AP, ap);
    add(s, size ? AR_BY_SIZE + size - 1 : AR100, (double)right / truths);
    if (size == 0) {
        add(s, AR1, (double)first / truths);
        add(s, AR10, (double)first_ten / truths);
        if (threshold == 0 || threshold == AT_75)
            add(s, threshold ? AP75 : AP50, ap);
    }
    return ap;
}

static double score_label(scoring *s, const label_state *label)
{
    double ap = 0;
    qsort(s->entries + label->first, label->count, sizeof(entry), by_score);
    for (int size = 0; size < SIZES; size++)
        for (int t = 0; label->truths[size] && t < THRESHOLDS; t++) {
            double one = add_curve(s, label, size, t);
            ap += size ? 0 : one;
        }
    return label->truths[0] ? ap / THRESHOLDS : -1;
}

static int make_room(scoring *s, gr_error *err)
{
    const gr_study *study = s->study;
    if (!(s->labels = gr_alloc((size_t)study->label_count + 1, sizeof *s->labels, err)))
        return -1;
    for (size_t i = 0; i < study->reel->count; i++)
        for (int j = 0; study->truth.frames[i].record >= 0 && j < s->series->frames[i].count; j++)
            s->labels[s->series->frames[i].boxes[j].label + 1].first++;
    size_t most = 0;
    for (int i = 1; i <= study->label_count; i++) {
        most = GR_MAX(most, s->labels[i].first);
        s->labels[i].first += s->labels[i - 1].first;
    }
    s->entries = gr_alloc(s->labels[study->label_count].first, sizeof *s->entries, err);
    s->precisions = gr_alloc(most, sizeof *s->precisions, err);
    s->candidates = gr_alloc(GR_MAX_FRAME_BOXES, sizeof *s->candidates, err);
    return s->entries && s->precisions && s->candidates ? 0 : -1;
}

int gr_coco_figures(double figures[GR_COCO_FIGURES], double *label_ap, const gr_study *study,
                    int detector, gr_error *err)
{
    scoring s = {.study = study, .series = &study->detectors[detector]};
    int rc = make_room(&s, err);
    /* COCO breaks ties by its pictures' ids, which is the order of its records. */
    bool by_id = study->truth.path && !strcmp(study->truth.format, "coco");
    for (size_t i = 0; rc == 0 && i < study->reel->count; i++) {
        gr_box_run found = gr_boxes_of(s.series, i), truth = gr_boxes_of(&study->truth, i);
        int32_t record = study->truth.frames[i].record;
        for (int label; record >= 0 && (label = gr_next_label(found, truth)) >= 0;)
            match_label(&s, &s.labels[label], gr_take_label(&found, label),
                        gr_take_label(&truth, label), by_id ? record : (int32_t)i);
    }
    for (int i = 0; rc == 0 && i < study->label_count; i++) {
        double ap = score_label(&s, &s.labels[i]);
        if (label_ap)
            label_ap[i] = ap;
    }
    for (int i = 0; i < GR_COCO_FIGURES; i++) {
        bool by_size = (i >= AP_BY_SIZE && i < AR1) || i >= AR_BY_SIZE;
        figures[i] = by_size && study->relative ? NAN : s.counts[i] ? s.sums[i] / s.counts[i] : -1;
    }
    free(s.entries);
    free(s.labels);
    free(s.candidates);
    free(s.precisions);
    return rc;
}
