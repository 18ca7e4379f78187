/* Which record belongs to each frame: by the picture's name or id, by number, or by time. */
#include "log.h"

#include "base/median.h"
#include "sample/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The bounds of the default distance from a frame to its record, in seconds. */
#define LEAST_GAP 0.05
#define MOST_GAP 1.0
/* Past this share of the interval a frame is surely nearer to the next output, even if they jitter.
 */
#define NEXT_OUTPUT 0.75
#define TIME_SLACK 1e-6

enum { NO_CLIP = -2, TELLING_RUN = 10 /* frames */ };

typedef struct {
    gr_box_series *series;
    const gr_box_log *log;
    const gr_reel *reel;
    int32_t *takers; /* of each record: the frame that has it, or -1 */
    size_t taken;
    /* Records by some key: the last with each, and for each record the one before it. */
    gr_lexicon keys;
    int32_t *lasts, *earlier;
    gr_lexicon places; /* of named pictures */
} pairing;

static const char *path_of(const pairing *p)
{
    return p->log->source.path;
}

static const char *name_of(const pairing *p, size_t record)
{
    const gr_address *at = &p->log->records[record].at;
    return gr_lexicon_word(&p->log->texts, p->log->named ? at->name : at->id);
}

static const char *own_name(const gr_reel_frame *frame)
{
    return frame->stem ? frame->stem : gr_base_name(frame->key);
}

static int index_record(pairing *p, size_t record, const void *key, size_t size, gr_error *err)
{
    int known = p->keys.count, word = gr_lexicon_add(&p->keys, key, size, err);
    if (word < 0)
        return -1;
    p->earlier[record] = word < known ? p->lasts[word] : -1;
    p->lasts[word] = (int32_t)record;
    return 0;
}

static int look_up(const pairing *p, const void *key, size_t size)
{
    int word = gr_lexicon_find(&p->keys, key, size);
    return word < 0 ? -1 : p->lasts[word];
}

static int take(pairing *p, size_t frame, int record, gr_error *err)
{
    if (record < 0)
        return 0;
    if (p->takers[record] >= 0)
        return gr_fail(err, "one picture in '%s' pairs with both '%s' and '%s'", path_of(p),
                       p->reel->frames[p->takers[record]].key, p->reel->frames[frame].key);
    p->takers[record] = (int32_t)frame;
    p->series->frames[frame].record = record;
    p->taken++;
    return 0;
}

static void fill_empty(pairing *p, size_t first, size_t count)
{
    for (size_t i = first; p->log->dense && i < first + count; i++)
        if (p->series->frames[i].record < 0)
            p->series->frames[i].record = (int32_t)(p->log->record_count + i);
}

/* By name. */

static bool is_alone(const gr_reel *reel)
{
    return reel->clip_count == 1 && !reel->among_others;
}

/* The clip that a picture would be in: its file's, or else its folder. Gives the name's length. */
static size_t place_of(const char **start, const pairing *p, size_t record)
{
    const char *name = name_of(p, record), *end = gr_base_name(name);
    int clip = p->log->records[record].at.clip;
    if (clip >= 0)
        return strlen(*start = gr_lexicon_word(&p->log->clips, clip));
    end -= end > name;
    for (*start = end; *start > name && (*start)[-1] != '/';)
        --*start;
    return (size_t)(end - *start);
}

static size_t name_score(const pairing *p, size_t record, const gr_reel_frame *frame, bool by_key)
{
    const char *name = name_of(p, record), *clip = p->reel->clips[frame->clip].name, *place;
    if (*clip && (by_key || !frame->stem)) /* a bare number may count from 0 or from 1 */
        return strchr(name, '/') ? gr_path_agreement(name, frame->key) : 0;
    if (!frame->stem)
        return gr_path_agreement(name, frame->key);
    /* Clips often name their frames alike, and one must not get the boxes of another. */
    size_t length = place_of(&place, p, record);
    if (gr_lexicon_find_text(&p->places, clip) >= 0)
        return length == strlen(clip) && !memcmp(place, clip, length);
    return is_alone(p->reel) || (!length && name[strspn(name, "0123456789")]);
}

static int by_name(pairing *p, bool by_key, gr_error *err)
{
    gr_lexicon_free(&p->keys);
    for (size_t r = 0; r < p->log->record_count; r++) {
        const char *name = gr_base_name(name_of(p, r)), *place;
        size_t length = place_of(&place, p, r);
        if (index_record(p, r, name, strlen(name), err) < 0 ||
            gr_lexicon_add(&p->places, place, length, err) < 0)
            return -1;
    }
    for (size_t i = 0; i < p->reel->count; i++) {
        const gr_reel_frame *frame = &p->reel->frames[i];
        const char *name = by_key ? gr_base_name(frame->key) : own_name(frame);
        int best = -1, rival = -1;
        size_t best_score = 0;
        for (int r = look_up(p, name, strlen(name)); r >= 0; r = p->earlier[r]) {
            size_t score = name_score(p, (size_t)r, frame, by_key);
            rival = score > best_score ? -1 : score && score == best_score ? r : rival;
            best = score > best_score ? r : best;
            best_score = GR_MAX(score, best_score);
        }
        if (rival >= 0)
            return gr_fail(err, "'%s' describes both '%s' and '%s', and either may be '%s'",
                           path_of(p), name_of(p, (size_t)rival), name_of(p, (size_t)best),
                           frame->key);
        if (take(p, i, best, err) < 0)
            return -1;
    }
    return 0;
}

/* By id: the one that the truth or the reel has for each frame, or else the number in its name. */
static int by_id(pairing *p, const gr_box_log *truth, const gr_box_series *known, gr_error *err)
{
    gr_lexicon_free(&p->keys);
    for (size_t r = 0; r < p->log->record_count; r++) {
        const char *id = gr_lexicon_word(&p->log->texts, p->log->records[r].at.id);
        if (index_record(p, r, id, strlen(id), err) < 0)
            return -1;
    }
    for (size_t i = 0; i < p->reel->count; i++) {
        const gr_reel_frame *frame = &p->reel->frames[i];
        size_t record = truth ? (size_t)known->frames[i].record : SIZE_MAX;
        const char *id = truth && record < truth->record_count
                             ? gr_lexicon_word(&truth->texts, truth->records[record].at.id)
                             : frame->id;
        char number[32];
        snprintf(number, sizeof number, "%jd", (intmax_t)gr_last_number(own_name(frame)));
        if (!id && !truth)
            id = look_up(p, own_name(frame), strlen(own_name(frame))) >= 0 ? own_name(frame)
                                                                           : number;
        if (id && take(p, i, look_up(p, id, strlen(id)), err) < 0)
            return -1;
    }
    return 0;
}

/* By number and by time, which are both within a clip. */

/* The log's own index for a clip; -1 if it has only one, with no name; or NO_CLIP. */
static int find_clip(int *out, const pairing *p, const gr_lexicon *clips, bool by_stem,
                     const gr_reel_clip *clip, gr_error *err)
{
    *out = gr_lexicon_find_text(clips, clip->name);
    if (*out >= 0)
        return 0;
    *out = clips->count - 1;
    if (is_alone(p->reel) && !by_stem && clips->count <= 1)
        return 0;
    *out = NO_CLIP;
    if (!clips->count)
        return gr_fail(err,
                       "'%s' describes one clip, but there are several; give a folder with a file "
                       "named after each",
                       path_of(p));
    if (!*clip->name)
        return gr_fail(err,
                       "'%s' describes clips by name, but the frames are in none; give --clip, or "
                       "name one file",
                       path_of(p));
    return p->log->is_truth
               ? 0
               : gr_fail(err, "'%s' has nothing for the clip '%s'", path_of(p), clip->name);
}

static int check_numbering(const pairing *p, const gr_reel_frame *frame, int first, gr_error *err)
{
    int64_t named = frame->numbering == GR_UNDECIDED ? gr_last_number(own_name(frame)) : -1;
    if (named < 0 || named == frame->number || named == frame->number + first)
        return 0;
    return gr_fail(err,
                   "'%s' is frame %jd by its name and %jd by its order, and '%s' needs to know "
                   "which; give --frame-from name, or order",
                   own_name(frame), (intmax_t)named, (intmax_t)frame->number, path_of(p));
}

typedef struct {
    int32_t clip, number;
} numbered;

/* A log that fills a whole clip but for its frame 0, and goes one past its end, counts from 1. */
static bool seems_from_one(const pairing *p, const gr_reel_clip *clip, int own_clip)
{
    const gr_reel_frame *last = &p->reel->frames[clip->first + clip->count - 1];
    int32_t count = (int32_t)clip->count;
    bool has[3];
    for (int i = 0; i < 3; i++)
        has[i] = look_up(p, &(numbered){own_clip, i ? count + i - 1 : 0}, sizeof(numbered)) >= 0;
    return !p->reel->partial && last->number == count - 1 && !has[0] && has[1] && !has[2];
}

/* Where the clip's end is not seen, a log is in doubt if it runs unbroken from frame 1. */
static bool may_be_from_one(const pairing *p, const gr_reel_clip *clip, int own_clip)
{
    const gr_reel_frame *first = &p->reel->frames[clip->first];
    bool named = first->numbering == GR_BY_NAME && first->number > 0;
    bool runs = p->reel->partial && !p->reel->implied && !named;
    for (int32_t i = 0; runs && i <= TELLING_RUN; i++)
        runs = (look_up(p, &(numbered){own_clip, i}, sizeof(numbered)) >= 0) == (i > 0);
    return runs;
}

/* Pictures that are named from 1 bear the numbers of a log that counts from 1. Only the first of
 * them all can tell. */
static int number_by_names(int *base, const pairing *p, const gr_reel_clip *clip, gr_error *err)
{
    const gr_reel_frame *first = &p->reel->frames[clip->first];
    if (first->numbering != GR_BY_NAME || !first->number || !*base)
        return 0;
    *base = 0;
    if (first->number == 1 && (!p->reel->partial || (!first->place && p->reel->count == 1)))
        return 0;
    return gr_fail(err,
                   "'%s' counts frames from 1, so '%s' may be its frame %jd or %jd; give "
                   "--%sfirst-frame 0 for the former, or 1",
                   path_of(p), own_name(first), (intmax_t)first->number,
                   (intmax_t)first->number + 1, gr_log_prefix(p->log));
}

static int ask_first_frame(const pairing *p, gr_error *err)
{
    return gr_fail(
        err,
        "'%s' has no frame 0, and may count frames from 0 or from 1; give --%sfirst-frame 0, or 1",
        path_of(p), gr_log_prefix(p->log));
}

/* The records are indexed already. `first` is their number for frame 0, or -1 if it is unknown. */
static int by_number(pairing *p, const gr_lexicon *clips, bool by_stem, int first, gr_error *err)
{
    bool told = p->log->source.has_first_frame;
    for (const gr_reel_clip *c = p->reel->clips; c < p->reel->clips + p->reel->clip_count; c++) {
        int clip;
        if (find_clip(&clip, p, clips, by_stem, c, err) < 0)
            return -1;
        if (clip == NO_CLIP)
            continue;
        bool from_one = !told && first <= 0 && seems_from_one(p, c, clip);
        if (first < 0 ? !from_one : from_one || (!told && !first && may_be_from_one(p, c, clip)))
            return ask_first_frame(p, err);
        int base = first < 0 ? 1 : first;
        if (!told && number_by_names(&base, p, c, err) < 0)
            return -1;
        const gr_reel_frame *frames = p->reel->frames + c->first;
        for (size_t i = 0; i < c->count; i++) {
            numbered key = {clip, (int32_t)GR_MIN(frames[i].number + base, INT32_MAX)};
            if (check_numbering(p, &frames[i], base, err) < 0 ||
                take(p, c->first + i, look_up(p, &key, sizeof key), err) < 0)
                return -1;
        }
        fill_empty(p, c->first, c->count);
    }
    return 0;
}

static int index_number(pairing *p, size_t record, numbered key, gr_error *err)
{
    if (index_record(p, record, &key, sizeof key, err) < 0)
        return -1;
    return p->earlier[record] < 0
               ? 0
               : gr_fail(err, "'%s' has two pictures for the frame %d", path_of(p), key.number);
}

static int by_frame(pairing *p, gr_error *err)
{
    const gr_box_log *log = p->log;
    gr_lexicon_free(&p->keys);
    for (size_t r = 0; r < log->record_count; r++)
        if (index_number(p, r, (numbered){log->records[r].at.clip, log->records[r].at.frame}, err) <
            0)
            return -1;
    return by_number(p, &log->clips, log->is_folder, log->first_frame, err);
}

/* Of CLIP/frame_000123 or CLIP_124. */
static int clip_in_name(const pairing *p, size_t record, gr_lexicon *clips, gr_error *err)
{
    const char *name = name_of(p, record), *end = gr_base_name(name);
    int clip = p->log->records[record].at.clip;
    if (clip >= 0)
        return gr_lexicon_add_text(clips, gr_lexicon_word(&p->log->clips, clip), err);
    if (end == name)
        for (end += strlen(name); end > name && isdigit((unsigned char)end[-1]);)
            end--;
    return gr_lexicon_add(clips, name,
                          (size_t)(end - name) - (end > name && strchr("/_- ", end[-1])), err);
}

/* The frames of a video have no names, so the pictures' names or ids must be their numbers. */
static int by_number_in_name(pairing *p, gr_error *err)
{
    const gr_box_source *source = &p->log->source;
    gr_lexicon clips = {0};
    int rc = 0, first = source->has_first_frame ? source->first_frame : -1;
    gr_lexicon_free(&p->keys);
    for (size_t r = 0; rc == 0 && r < p->log->record_count; r++) {
        const char *name = gr_base_name(name_of(p, r));
        int64_t number = gr_last_number(name);
        /* CVAT's names count from 0. */
        if (first < 0 && (number == 0 || (!strncmp(name, "frame_0", 7) && strlen(name) == 12)))
            first = 0;
        int clip = clip_in_name(p, r, &clips, err);
        rc = clip < 0 ? -1
             : number < 0 || number > INT32_MAX
                 ? gr_fail(err, "'%s' describes the picture '%s', which is no frame of a video",
                           path_of(p), name)
                 : index_number(p, r, (numbered){clip, (int32_t)number}, err);
    }
    if (rc == 0)
        rc = by_number(p, &clips, false, first, err);
    gr_lexicon_free(&clips);
    return rc;
}

/* The median interval between records, or 0. */
static int usual_interval(double *out, const gr_box_log *log, gr_error *err)
{
    double *gaps = gr_alloc(log->record_count, sizeof *gaps, err);
    if (!gaps)
        return -1;
    size_t count = 0;
    for (const gr_box_record *r = log->records + 1; r < log->records + log->record_count; r++)
        if (r->at.clip == r[-1].at.clip)
            gaps[count++] = r->at.time - r[-1].at.time;
    *out = gr_median_of(gaps, count);
    free(gaps);
    return 0;
}

/* Gives the seconds to the nearest record, taken or not. */
static double take_nearest(pairing *p, size_t frame, int clip)
{
    const gr_box_log *log = p->log;
    size_t first = gr_log_search(log, clip, -INFINITY),
           end = gr_log_search(log, clip + 1, -INFINITY);
    if (first == end)
        return INFINITY;
    double time = p->reel->frames[frame].time, origin = log->records[first].origin;
    if (time >= GR_EARLIEST_DATE && origin >= GR_EARLIEST_DATE)
        time -= origin + log->options->log_start;
    size_t r = gr_log_search(log, clip, time);
    if (r == end ||
        (r > first && time - log->records[r - 1].at.time <= log->records[r].at.time - time))
        r--;
    double gap = log->records[r].at.time - time;
    if (fabs(gap) > p->series->max_gap + TIME_SLACK)
        return fabs(gap);
    gr_frame_boxes *frames = p->series->frames;
    int32_t *taker = &p->takers[r];
    frames[frame] = (gr_frame_boxes){.record = (int32_t)r, .gap = (float)gap, .held = true};
    p->taken += *taker < 0;
    if (*taker < 0 || fabsf(frames[*taker].gap) > fabsf(frames[frame].gap)) {
        if (*taker >= 0)
            frames[*taker].held = true;
        frames[frame].held = false;
        *taker = (int32_t)frame;
    }
    return fabs(gap);
}

/* An output with no box left no row. The frames of one interval share it. */
static void take_unwritten(pairing *p, size_t frame, const gr_reel_clip *clip, double interval)
{
    gr_frame_boxes *frames = p->series->frames;
    int64_t count = (int64_t)p->log->record_count;
    int64_t start = frame > clip->first ? frames[frame - 1].record - count : -1;
    bool held = start >= 0 &&
                p->reel->frames[frame].time - p->reel->frames[start].time < interval - TIME_SLACK;
    frames[frame] = (gr_frame_boxes){.record = (int32_t)(count + (held ? start : (int64_t)frame)),
                                     .held = held};
}

static int by_time(pairing *p, gr_error *err)
{
    const gr_box_log *log = p->log;
    double interval;
    if (usual_interval(&interval, log, err) < 0)
        return -1;
    double usual = log->dense && interval > 0 ? fmin(NEXT_OUTPUT * interval, MOST_GAP)
                                              : GR_CLAMP(interval, LEAST_GAP, MOST_GAP);
    p->series->max_gap = log->options->max_gap > 0 ? log->options->max_gap : usual;
    for (const gr_reel_clip *c = p->reel->clips; c < p->reel->clips + p->reel->clip_count; c++) {
        int clip;
        if (find_clip(&clip, p, &log->clips, log->is_folder, c, err) < 0)
            return -1;
        for (size_t i = c->first; clip != NO_CLIP && i < c->first + c->count; i++) {
            const gr_reel_frame *frame = &p->reel->frames[i];
            gr_error why;
            bool undecided = check_numbering(p, frame, 0, &why) < 0;
            if (isnan(frame->time))
                return gr_fail(
                    err, "'%s' is timed, but the frames are not; give their rate with --fps%s",
                    path_of(p), undecided ? ", and --frame-from name or order" : "");
            if (undecided)
                return gr_fail(err, "%s", why.message);
            if (take_nearest(p, i, clip) > fmax(NEXT_OUTPUT * interval, usual) && log->dense &&
                p->series->frames[i].record < 0)
                take_unwritten(p, i, c, interval);
        }
    }
    return 0;
}

static bool is_video(const gr_reel *reel)
{
    return reel->count && *reel->clips->name && !reel->frames->stem;
}

static int by_picture(pairing *p, const gr_box_log *truth, const gr_box_series *known,
                      gr_error *err)
{
    const gr_box_log *log = p->log;
    bool has_ids = p->reel->count && p->reel->frames->id;
    if (log->identified && has_ids && (log->is_truth || !log->named || (truth && !truth->named)))
        return by_id(p, NULL, NULL, err);
    if (log->named)
        return by_name(p, false, err) < 0 ? -1 : p->taken ? 0 : by_name(p, true, err);
    if (log->identified && truth && truth->identified)
        return by_id(p, truth, known, err);
    return log->identified && !is_video(p->reel) ? by_id(p, NULL, NULL, err) : 0;
}

static int pair(pairing *p, const gr_box_log *truth, const gr_box_series *known, gr_error *err)
{
    const gr_box_log *log = p->log;
    for (size_t r = 0; log->is_own && r < log->record_count; r++)
        take(p, (size_t)log->records[r].at.frame, (int)r, err);
    if (log->is_own || by_picture(p, truth, known, err) < 0)
        return log->is_own ? 0 : -1;
    bool through_truth = !log->named && truth && truth->identified;
    if (!p->taken && log->numbered)
        return by_frame(p, err);
    if (!p->taken && log->timed)
        return by_time(p, err);
    if (!p->taken && log->record_count && is_video(p->reel) && !through_truth)
        return by_number_in_name(p, err);
    fill_empty(p, 0, p->reel->count);
    return 0;
}

static int explain_no_pair(const pairing *p, gr_error *err)
{
    const gr_box_log *log = p->log;
    const gr_address *first = &log->records->at, *last = &log->records[log->record_count - 1].at;
    const gr_reel_frame *frames = p->reel->frames, *end = frames + p->reel->count - 1;
    if (log->numbered)
        return gr_fail(err, "'%s' has the frames %d to %d, and none of those from %jd to %jd",
                       path_of(p), first->frame, last->frame, (intmax_t)frames->number,
                       (intmax_t)end->number);
    if (log->timed)
        return gr_fail(err,
                       "'%s' runs from %.3f to %.3f s, and no frame from %.3f to %.3f s is within "
                       "%.3g s of a record; see --log-start and --max-gap",
                       path_of(p), first->time, last->time, frames->time, end->time,
                       p->series->max_gap);
    return gr_fail(err, "'%s' describes none of the frames: it has '%s', and they '%s'", path_of(p),
                   name_of(p, 0),
                   frames->id && !log->named ? frames->id
                   : frames->stem            ? frames->stem
                                             : frames->key);
}

int gr_log_pair(gr_box_series *series, const gr_box_log *log, const gr_reel *reel,
                const gr_box_log *truth, const gr_box_series *truth_series, gr_error *err)
{
    size_t count = log->record_count;
    int32_t *numbers = gr_alloc(3 * count, sizeof *numbers, err);
    if (!numbers)
        return -1;
    pairing p = {series,
                 log,
                 reel,
                 .takers = memset(numbers, -1, count * sizeof *numbers),
                 .lasts = numbers + count,
                 .earlier = numbers + 2 * count};
    for (size_t i = 0; i < reel->count; i++)
        series->frames[i].record = -1;
    int rc = pair(&p, truth, truth_series, err);
    if (rc == 0 && count && reel->count && !p.taken && !reel->partial && !reel->among_others)
        rc = explain_no_pair(&p, err);
    series->records = count;
    series->unpaired = count - p.taken;
    for (size_t i = 0; i < reel->count; i++)
        series->silent += series->frames[i].record < 0;
    gr_lexicon_free(&p.keys);
    gr_lexicon_free(&p.places);
    free(numbers);
    return rc;
}
