#include "edit_files.h"
#include "tuple.h"

#include <grabar/json.h>

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_PER_THREAD = 8 };

typedef struct {
    size_t place; /* in the dataset */
    gr_edit_status status;
    float doubt;
    bool own_hand; /* its `hand` was written by an editor */
    char *fault;
} entry;

struct gr_editor {
    gr_edit_options options;
    char *root;
    entry *entries;
    size_t count, ranked;
    pthread_mutex_t lock; /* guards the entries and the files */
};

/* A sample with no object has only its hand to label. */
static const char *label_layer(bool has_object)
{
    return has_object ? "mask" : "hand";
}

static int load(gr_edit_sheet *sheet, const gr_editor *editor, const entry *e, gr_error *err)
{
    *sheet = (gr_edit_sheet){0};
    gr_sample *sample = sheet->sample =
        gr_edit_load(editor->options.dataset, e->place, editor->root, sheet->revision, err);
    bool has_object = sample && gr_sample_has(sample, "object");
    if (!sample || (has_object && !(sheet->object = gr_sample_object(sample, err))))
        return -1;
    bool labelled = gr_sample_has(sample, label_layer(has_object)), force = editor->options.force;
    sheet->locked = labelled && !force && e->status != GR_EDIT_SAVED;
    sheet->hand_locked = sheet->locked || (gr_sample_has(sample, "hand") && !force && !e->own_hand);
    sheet->start = labelled                                                   ? "label"
                   : gr_sample_has(sample, has_object ? "pred" : "pred-hand") ? "pred"
                                                                              : "model";
    return 0;
}

void gr_edit_sheet_free(gr_edit_sheet *sheet)
{
    if (!sheet)
        return;
    gr_image_free(&sheet->marks);
    gr_image_free(&sheet->probability);
    gr_sample_free(sheet->sample);
    *sheet = (gr_edit_sheet){0};
}

static const char *first_of(const gr_sample *sample, const char *layer, const char *other)
{
    return gr_sample_has(sample, layer) ? layer : gr_sample_has(sample, other) ? other : NULL;
}

static int make_marks(gr_edit_sheet *sheet, const gr_prediction *predicted, gr_error *err)
{
    gr_sample *sample = sheet->sample;
    const char *whole = first_of(sample, "hand", "pred-hand");
    const char *seen = sheet->object ? first_of(sample, "mask", "pred") : NULL;
    const gr_image *hand = whole ? gr_sample_binary(sample, whole, err) : &predicted->hand;
    const gr_image *mask =
        seen && hand ? gr_sample_occlusion(sample, seen, err) : &predicted->occlusion;
    if (!hand || !mask || gr_image_new(&sheet->marks, hand->width, hand->height, 1, err) < 0)
        return -1;
    bool given = gr_sample_has(sample, "hand");
    /* Outside the object, a true mask says all there is to say of the hand. */
    bool traced = !given && sheet->object && gr_sample_has(sample, "mask");
    for (size_t i = 0; i < gr_image_area(hand); i++) {
        bool shows = mask->pixels && mask->pixels[i] == GR_HAND;
        bool covered = sheet->object && gr_object_covers(sheet->object, i);
        bool is_hand = (hand->pixels[i] && (covered || !traced)) || (shows && !given);
        sheet->marks.pixels[i] =
            !is_hand ? 0 : GR_EDIT_HAND | (shows && covered ? GR_EDIT_FRONT : 0);
    }
    return 0;
}

static int read_sheet(gr_edit_sheet *sheet, const gr_editor *editor, const entry *e, gr_error *err)
{
    if (load(sheet, editor, e, err) < 0 ||
        !(sheet->frame = gr_sample_rgb(sheet->sample, "image", err)))
        return -1;
    gr_sample *sample = sheet->sample;
    if (gr_image_area(sheet->frame) > GR_MAX_EDIT_PIXELS)
        return gr_fail(err, "'%s' has more than the editor's limit of %d pixels",
                       gr_sample_key(sample), GR_MAX_EDIT_PIXELS);
    bool has_odds = gr_sample_has(sample, "pred-prob");
    bool needs_model = !strcmp(sheet->start, "model") || !first_of(sample, "hand", "pred-hand") ||
                       !(has_odds || sheet->locked || editor->options.by_name);
    gr_prediction predicted = {0};
    if (needs_model &&
        gr_label_predict(editor->options.model, sample, sheet->object, &predicted, err) < 0)
        return -1;
    int rc = make_marks(sheet, &predicted, err);
    const gr_image *odds =
        has_odds ? gr_sample_grey(sample, "pred-prob", err) : &predicted.probability;
    if (rc == 0 && (!odds || (odds->pixels && gr_image_copy(&sheet->probability, odds, err) < 0)))
        rc = -1;
    gr_prediction_free(&predicted);
    return rc;
}

int gr_editor_read(gr_edit_sheet *out, gr_editor *editor, size_t index, gr_error *err)
{
    pthread_mutex_lock(&editor->lock);
    int rc = read_sheet(out, editor, &editor->entries[index], err);
    pthread_mutex_unlock(&editor->lock);
    return rc;
}

/* The pixels that the model expects to be wrong, over those that there are to decide. */
static float doubt_of(const gr_edit_sheet *sheet)
{
    uint64_t wrong = 0, open = 0;
    uint8_t bit = sheet->object ? GR_EDIT_FRONT : GR_EDIT_HAND;
    for (size_t i = 0; sheet->probability.pixels && i < gr_image_area(&sheet->marks); i++) {
        if (sheet->object && !gr_object_covers(sheet->object, i))
            continue;
        uint8_t marks = sheet->marks.pixels[i], odds = sheet->probability.pixels[i];
        wrong += marks & bit ? 255 - odds : odds;
        open += marks & GR_EDIT_HAND ? 255 : odds;
    }
    /* Where there is next to nothing to decide, there is little to gain. */
    uint64_t least = 255 * gr_image_area(&sheet->marks) / 1000 + 1;
    return (float)((double)wrong / (double)GR_MAX(open, least));
}

static const cJSON *record_by_editor(gr_sample *sample)
{
    gr_error ignored;
    const cJSON *record =
        cJSON_GetObjectItemCaseSensitive(gr_sample_json(sample, &ignored), "label");
    const char *source = gr_text_in(record, "source");
    return source && !strcmp(source, "editor") ? record : NULL;
}

static bool drew_hand(const cJSON *record)
{
    const char *hand = gr_text_in(record, "hand");
    return hand && !strcmp(hand, "drawn");
}

/* What an earlier editor saved is work to go on with, and not another source's label. */
static void recall(const gr_editor *editor, entry *e)
{
    gr_error ignored;
    char revision[GR_REVISION_BYTES];
    gr_sample *sample =
        gr_edit_load(editor->options.dataset, e->place, editor->root, revision, &ignored);
    const cJSON *record = sample ? record_by_editor(sample) : NULL;
    e->status = record ? GR_EDIT_SAVED : editor->options.force ? GR_EDIT_LABELLED : GR_EDIT_LOCKED;
    e->own_hand = drew_hand(record);
    gr_sample_free(sample);
}

static void rank(void *context, int index, int thread)
{
    (void)thread;
    const gr_editor *editor = context;
    entry *e = &editor->entries[editor->ranked + (size_t)index];
    if (e->status >= GR_EDIT_SAVED)
        return;
    gr_edit_sheet sheet;
    gr_error err;
    if (read_sheet(&sheet, editor, e, &err) < 0 || !gr_sample_json(sheet.sample, &err))
        e->fault = strdup(err.message);
    else
        e->doubt = doubt_of(&sheet);
    gr_edit_sheet_free(&sheet);
}

static int by_need(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    int done = (a->status >= GR_EDIT_SAVED) - (b->status >= GR_EDIT_SAVED);
    int doubt = (a->doubt < b->doubt) - (a->doubt > b->doubt);
    return done ? done : doubt ? doubt : (a->place > b->place) - (a->place < b->place);
}

static int rank_all(gr_editor *editor, gr_pool *pool, gr_error *err)
{
    const gr_edit_options *options = &editor->options;
    while (editor->ranked < editor->count) {
        size_t batch = GR_MIN(editor->count - editor->ranked,
                              (size_t)(BATCH_PER_THREAD * gr_pool_threads(pool)));
        gr_pool_run(pool, (int)batch, rank, editor);
        for (; batch--; editor->ranked++) {
            const char *fault = editor->entries[editor->ranked].fault;
            if (!fault)
                continue;
            gr_error_set(err, "%s", fault);
            if (!options->skip)
                return -1;
            options->skip(options->context, err);
        }
        if (options->progress)
            options->progress(options->context, (int64_t)editor->ranked, (int64_t)editor->count);
    }
    size_t kept = 0;
    for (size_t i = 0; i < editor->count; i++) {
        if (editor->entries[i].fault)
            free(editor->entries[i].fault);
        else
            editor->entries[kept++] = editor->entries[i];
    }
    editor->count = kept;
    qsort(editor->entries, kept, sizeof(entry), by_need);
    return kept ? 0 : gr_fail(err, "no sample of '%s' can be edited", options->folder);
}

static int list(gr_editor *editor, gr_error *err)
{
    const gr_edit_options *options = &editor->options;
    size_t count = gr_dataset_count(options->dataset);
    if (!(editor->root = realpath(options->folder, NULL)))
        return gr_fail(err, "cannot open '%s': %s", options->folder, strerror(errno));
    if (gr_check_writable(options->folder, true, err) < 0 ||
        !(editor->entries = gr_alloc(count, sizeof(entry), err)))
        return -1;
    for (size_t i = 0; i < count; i++) {
        editor->entries[editor->count++] = (entry){.place = i, .doubt = -1};
        if (gr_dataset_has(options->dataset, i,
                           label_layer(gr_dataset_has(options->dataset, i, "object"))))
            recall(editor, &editor->entries[i]);
    }
    if (options->by_name)
        return 0;
    gr_pool *pool = gr_pool_new(options->threads, err);
    int rc = pool ? rank_all(editor, pool, err) : -1;
    gr_pool_free(pool);
    return rc;
}

gr_editor *gr_editor_open(const gr_edit_options *options, gr_error *err)
{
    gr_editor *editor = gr_alloc(1, sizeof *editor, err);
    if (!editor)
        return NULL;
    *editor = (gr_editor){.options = *options, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (list(editor, err) == 0)
        return editor;
    gr_editor_free(editor);
    return NULL;
}

void gr_editor_free(gr_editor *editor)
{
    if (!editor)
        return;
    for (size_t i = 0; i < editor->count; i++)
        free(editor->entries[i].fault);
    free(editor->entries);
    free(editor->root);
    free(editor);
}

size_t gr_editor_count(const gr_editor *editor)
{
    return editor->count;
}

const char *gr_editor_folder(const gr_editor *editor)
{
    return editor->root;
}

gr_edit_summary gr_editor_summary(gr_editor *editor, size_t index)
{
    pthread_mutex_lock(&editor->lock);
    entry e = editor->entries[index];
    pthread_mutex_unlock(&editor->lock);
    return (gr_edit_summary){gr_dataset_key(editor->options.dataset, e.place), e.status, e.doubt};
}

static int record_edit(const gr_edit_sheet *sheet, bool drawn, gr_error *err)
{
    cJSON *record = gr_label_record(sheet->sample, "editor", err);
    return gr_label_note(record, "start", sheet->start, err) < 0
               ? -1
               : gr_label_note(record, "hand", drawn ? "drawn" : "given", err);
}

/* All are written before any is renamed, so a full disk changes nothing. */
static int store(gr_edit_sheet *sheet, const gr_image *hand, const gr_image *front, bool new_hand,
                 gr_error *err)
{
    gr_sample *sample = sheet->sample;
    char *old[] = {gr_edit_path(sample, "hand"), gr_edit_path(sample, "mask"),
                   gr_edit_path(sample, "json")};
    const cJSON *record = record_by_editor(sample);
    bool recorded = record && !strcmp(sheet->start, "label") && (drew_hand(record) || !new_hand);
    gr_atomic files[GR_COUNT(old)] = {0};
    gr_image copy;
    bool failed = (!recorded && record_edit(sheet, new_hand || drew_hand(record), err) < 0) ||
                  (new_hand && (gr_image_copy(&copy, hand, err) < 0 ||
                                gr_sample_set(sample, "hand", &copy, err) < 0 ||
                                gr_edit_stage(&files[0], sample, "hand", old[0], err) < 0)) ||
                  (sheet->object && (gr_label_set_occlusion(sample, "mask", hand, front, err) < 0 ||
                                     gr_edit_stage(&files[1], sample, "mask", old[1], err) < 0)) ||
                  (!recorded && gr_edit_stage(&files[2], sample, "json", old[2], err) < 0) ||
                  gr_edit_commit(sample, files, old, GR_COUNT(old), err) < 0;
    for (size_t i = 0; i < GR_COUNT(old); i++) {
        gr_atomic_discard(&files[i]);
        free(old[i]);
    }
    return failed ? -1 : 0;
}

static int refuse(gr_error *err, const char *why)
{
    gr_error_set(err, "%s", why);
    return GR_EDIT_REFUSED;
}

static int save(gr_edit_sheet *sheet, entry *e, const uint8_t *marks, size_t size, gr_error *err)
{
    gr_sample *sample = sheet->sample;
    const gr_image *shape = sheet->object ? sheet->object : gr_sample_rgb(sample, "image", err);
    const gr_image *before = NULL;
    if (!shape ||
        (gr_sample_has(sample, "hand") && !(before = gr_sample_binary(sample, "hand", err))))
        return -1;
    if (size != gr_image_area(shape))
        return refuse(err, "the label is not of the picture's size");
    uint8_t *planes = gr_alloc(2, size, err);
    if (!planes)
        return -1;
    gr_image hand = {shape->width, shape->height, 1, planes}, front = hand;
    front.pixels += size;
    for (size_t i = 0; i < size; i++) {
        hand.pixels[i] = marks[i] & GR_EDIT_HAND ? 255 : 0;
        front.pixels[i] = marks[i] & GR_EDIT_FRONT;
    }
    bool had_hand = before, new_hand = !before || memcmp(before->pixels, hand.pixels, size) != 0;
    int rc = sheet->locked || (new_hand && sheet->hand_locked)
                 ? refuse(err, "it has a label already, which only --force replaces")
                 : store(sheet, &hand, &front, new_hand, err);
    free(planes);
    /* Even after a failure, any file that is there now is this editor's own. */
    e->own_hand |= rc != GR_EDIT_REFUSED && !had_hand;
    e->status = rc == GR_EDIT_REFUSED ? e->status : GR_EDIT_SAVED;
    return rc;
}

int gr_editor_write(gr_editor *editor, size_t index, const uint8_t *marks, size_t size,
                    char revision[GR_REVISION_BYTES], gr_error *err)
{
    gr_edit_sheet sheet = {0};
    entry *e = &editor->entries[index];
    pthread_mutex_lock(&editor->lock);
    /* Another editor of this folder must not save between the check and the writing. */
    gr_locks editors;
    int rc = gr_edit_lock(&editors, editor->root, err) < 0 || load(&sheet, editor, e, err) < 0
                 ? -1
                 : gr_edit_finish(sheet.sample, err);
    if (rc > 0) {
        gr_edit_sheet_free(&sheet);
        rc = load(&sheet, editor, e, err);
    }
    if (rc == 0 && strcmp(revision, sheet.revision) != 0)
        rc = refuse(err, "its label was changed in another window or by another program");
    if (rc == 0 && (rc = save(&sheet, e, marks, size, err)) != GR_EDIT_REFUSED)
        gr_edit_revision(revision, sheet.sample);
    gr_locks_close(&editors);
    pthread_mutex_unlock(&editor->lock);
    gr_edit_sheet_free(&sheet);
    return rc;
}
