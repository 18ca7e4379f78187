/* The frames that files speak of, when there are no pictures. */
#include "log.h"

#include "sample/names.h"

#include <stdlib.h>
#include <string.h>

/* Frames that a file passes over cost as much as those that it names, so they are bounded. */
enum { FREE_GAPS = 500000, GAPS_FOR_A_RECORD = 100 };

typedef struct {
    int32_t clip, number;
    double time;
    const char *name, *id;
} moment;

typedef struct {
    const gr_box_files *files;
    double fps;
    gr_lexicon clips;
    moment *moments;
    size_t count, capacity;
} listing;

static int add(listing *l, moment m, gr_error *err)
{
    if (l->count == (size_t)2 * GR_LOG_COUNT * GR_MAX_REEL)
        return gr_fail(err, "there are more than %d frames", GR_MAX_REEL);
    if (gr_reserve(&l->moments, &l->capacity, l->count + 1, sizeof m, err) < 0)
        return -1;
    l->moments[l->count++] = m;
    return 0;
}

static const char *text_of(const gr_box_log *log, int word)
{
    return word < 0 ? NULL : gr_lexicon_word(&log->texts, word);
}

static bool has_many_clips(const gr_box_log *log)
{
    return log->is_folder || log->clips.count > 1;
}

/* Single files describe the same clip, whatever each calls it. */
static int list_clips(listing *l, gr_error *err)
{
    const gr_box_log *logs = l->files->logs;
    for (int many = 1; many >= 0; many--)
        for (int i = 1; i <= GR_LOG_COUNT; i++) {
            const gr_box_log *log = &logs[i % GR_LOG_COUNT];
            for (int c = 0; (many ? has_many_clips(log) : !l->clips.count) && c < log->clips.count;
                 c++)
                if (gr_lexicon_add_text(&l->clips, gr_lexicon_word(&log->clips, c), err) < 0)
                    return -1;
        }
    const char *name = gr_base_name(logs[logs[1].source.path ? 1 : 0].source.path);
    return l->clips.count ? 0 : gr_lexicon_add(&l->clips, name, gr_stem_length(name), err);
}

static int list_moments(listing *l, const gr_box_log *log, gr_error *err)
{
    int32_t next = 0;
    double gaps = 0, most_gaps = FREE_GAPS + GAPS_FOR_A_RECORD * (double)log->record_count;
    for (const gr_box_record *r = log->records; r < log->records + log->record_count; r++) {
        if (r > log->records && r->at.clip != r[-1].at.clip)
            next = 0;
        double number = log->numbered ? r->at.frame - log->first_frame
                        : l->fps > 0  ? round(r->at.time * l->fps)
                                      : next;
        bool fills = log->numbered ? log->dense : l->fps > 0;
        if (fills && number >= GR_MAX_REEL)
            return gr_fail(err, "'%s' reaches frame %.0f; the limit is %d", log->source.path,
                           number, GR_MAX_REEL - 1);
        if (fills && (gaps += fmax(number - next, 0)) > most_gaps)
            return gr_fail(err,
                           "'%s' reaches frame %.0f, but says nothing of over %.0f frames; if that "
                           "is right, give the video too",
                           log->source.path, number, most_gaps);
        moment m = {.time = NAN};
        if (has_many_clips(log) && r->at.clip >= 0)
            m.clip = gr_lexicon_find_text(&l->clips, gr_lexicon_word(&log->clips, r->at.clip));
        for (m.number = next; fills && m.number < number; m.number++)
            if (add(l, m, err) < 0)
                return -1;
        if (number < 0)
            continue;
        m.number = (int32_t)number;
        m.time = log->numbered || l->fps <= 0 ? r->at.time : NAN;
        m.name = text_of(log, r->at.name);
        next = (int32_t)fmin(number + 1, INT32_MAX);
        if (add(l, m, err) < 0)
            return -1;
    }
    return 0;
}

/* Of two that are the same frame, the one that knows more comes first. */
static int by_moment(const void *first, const void *second)
{
    const moment *a = first, *b = second;
    return a->clip != b->clip ? GR_ORDER(a->clip, b->clip)
           : a->number != b->number
               ? GR_ORDER(a->number, b->number)
               : 2 * (!!isnan(a->time) - !!isnan(b->time)) + !a->name - !b->name;
}

static int imply_clips(gr_reel *reel, listing *l, bool numbered, gr_reel_frame frame, gr_error *err)
{
    reel->by_record = !numbered && l->fps <= 0;
    if (list_clips(l, err) < 0)
        return -1;
    for (const gr_box_log *log = l->files->logs; log < l->files->logs + GR_LOG_COUNT; log++)
        if ((log->numbered || (log->timed && (l->fps > 0 || (!numbered && !l->count)))) &&
            list_moments(l, log, err) < 0)
            return -1;
    if (l->count)
        qsort(l->moments, l->count, sizeof *l->moments, by_moment);
    for (const moment *m = l->moments; m < l->moments + l->count; m++) {
        if (m > l->moments && m->clip == m[-1].clip && m->number == m[-1].number)
            continue;
        char key[GR_MAX_NAME];
        const char *clip = gr_lexicon_word(&l->clips, m->clip);
        snprintf(key, sizeof key, "%s/%06d", clip, m->number);
        frame.key = key;
        frame.stem = m->name && strcmp(m->name, key) != 0 ? (char *)gr_base_name(m->name) : NULL;
        frame.place = frame.number = m->number;
        frame.time = isnan(m->time) && l->fps > 0 ? m->number / l->fps : m->time;
        if (gr_reel_push(reel, clip, &frame, err) < 0)
            return -1;
    }
    return 0;
}

static int by_name(const void *first, const void *second)
{
    const moment *a = first, *b = second;
    int order = gr_natural_compare(a->name, b->name);
    return order ? order : GR_ORDER(a->number, b->number);
}

/* The first log's pictures; and the others' too, unless it lists all that it knows of. */
static int list_pictures(listing *l, gr_lexicon *seen, gr_error *err)
{
    const gr_box_log *lead = NULL;
    for (const gr_box_log *log = l->files->logs; log < l->files->logs + GR_LOG_COUNT; log++) {
        size_t known = l->count, shared = 0;
        for (const gr_box_record *r = log->records; r < log->records + log->record_count; r++) {
            const char *id = log->identified ? text_of(log, r->at.id) : NULL;
            const char *name = log->named ? text_of(log, r->at.name) : id;
            int before = seen->count, word = gr_lexicon_add_text(seen, gr_base_name(name), err);
            moment m = {.number = (int32_t)l->count, .name = name, .id = id};
            if (word < 0 || ((!lead || word == before) && add(l, m, err) < 0))
                return -1;
            shared += word < before;
        }
        if (lead && (!shared || log->named != lead->named))
            l->count = known; /* pairing will say why they have nothing in common */
        if (!lead && log->record_count && (lead = log)->is_truth && !lead->dense)
            break;
    }
    return 0;
}

static int imply_pictures(gr_reel *reel, listing *l, gr_reel_frame frame, gr_error *err)
{
    if (list_pictures(l, &l->clips, err) < 0)
        return -1;
    if (l->count)
        qsort(l->moments, l->count, sizeof *l->moments, by_name);
    for (size_t i = 0; i < l->count; i++) {
        frame.key = (char *)l->moments[i].name;
        frame.id = (char *)l->moments[i].id;
        frame.place = frame.number = (int64_t)i;
        frame.time = l->fps > 0 ? (double)i / l->fps : NAN;
        if (gr_reel_push(reel, "", &frame, err) < 0)
            return -1;
    }
    return 0;
}

int gr_reel_imply(gr_reel *reel, const gr_box_files *files, double fps, int width, int height,
                  gr_error *err)
{
    bool numbered = false, timed = false;
    for (const gr_box_log *log = files->logs; log < files->logs + GR_LOG_COUNT; log++) {
        if (log->is_own)
            return gr_fail(err, "'own' boxes are in samples, and none are given");
        numbered |= log->numbered;
        timed |= log->timed && !log->named;
    }
    listing l = {.files = files, .fps = fps};
    gr_reel_frame frame = {.width = width, .height = height};
    reel->implied = true;
    int rc = numbered || timed ? imply_clips(reel, &l, numbered, frame, err)
                               : imply_pictures(reel, &l, frame, err);
    gr_lexicon_free(&l.clips);
    free(l.moments);
    return rc;
}
