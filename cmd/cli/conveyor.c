/* Each thread reads a sample, works on it, and leaves it in a ring of slots. Whoever finishes the
 * oldest one delivers it and any that are ready behind it. So nothing waits for a batch, one slow
 * sample stalls no thread until the ring is full, and the ring bounds the memory. */
#include "conveyor.h"

#include <grabar/clip.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS_PER_THREAD = 2 };

typedef enum { WORKING, DONE, HELD_ALREADY, BAD, FATAL, END } outcome;

typedef struct {
    gr_item item; /* first, so that an item leads to its slot */
    struct ring *ring;
    int64_t place;
    outcome outcome;
    bool applied;
    gr_yield yield;
    gr_error err;
} slot;

typedef struct ring {
    gr_conveyor belt;
    slot *slots;
    int64_t slot_count;
    gr_progress progress;
    gr_error *err;
    pthread_mutex_t reading; /* guards the reader and the next two */
    int64_t taken;
    bool drained;
    pthread_mutex_t lock; /* guards the outcomes and the rest */
    pthread_cond_t room;
    int64_t delivered;
    bool delivering, failed;
} ring;

static outcome read_sample(const gr_conveyor *belt, slot *s)
{
    if (belt->reader) {
        int rc = gr_reader_next(belt->reader, &s->item.sample, &s->err);
        return rc > 0 ? WORKING : rc == 0 ? END : rc == GR_BAD_SAMPLE ? BAD : FATAL;
    }
    if (s->item.index == belt->count)
        return END;
    if (belt->dataset) {
        s->item.sample = gr_dataset_load(belt->dataset, belt->order[s->item.index], &s->err);
        return s->item.sample ? WORKING : FATAL;
    }
    char key[GR_MAX_KEY];
    s->item.index = gr_selection_place(&belt->selection, s->item.index);
    belt->job->key(belt->job->context, s->item.index, key);
    return (s->item.sample = gr_sample_new(key, &s->err)) ? WORKING : FATAL;
}

/* The next slot with its sample read, or NULL when there is no more to do. */
static slot *take(ring *r, outcome *state)
{
    pthread_mutex_lock(&r->reading);
    pthread_mutex_lock(&r->lock);
    while (!r->failed && !r->drained && r->taken - r->delivered == r->slot_count)
        pthread_cond_wait(&r->room, &r->lock);
    slot *s = r->failed || r->drained ? NULL : &r->slots[r->taken % r->slot_count];
    pthread_mutex_unlock(&r->lock);
    if (s) {
        s->place = s->item.index = r->taken++;
        *state = read_sample(&r->belt, s);
        r->drained = *state == END || *state == FATAL;
    }
    pthread_mutex_unlock(&r->reading);
    return s;
}

static int prepare(const gr_writer *writer, slot *s)
{
    for (int i = 0; i < s->yield.count; i++)
        if (gr_writer_prepare(writer, s->yield.more[i], &s->err) < 0)
            return -1;
    return s->yield.skip ? 0 : gr_writer_prepare(writer, s->item.sample, &s->err);
}

/* The item's own sample goes last, since --resume takes it for the whole item. */
static int put(gr_writer *writer, const slot *s, gr_error *err)
{
    for (int i = 0; i < s->yield.count; i++)
        if (!gr_writer_has(writer, gr_sample_key(s->yield.more[i])) &&
            gr_writer_put(writer, s->yield.more[i], err) < 0)
            return -1;
    return s->yield.skip ? 0 : gr_writer_put(writer, s->item.sample, err);
}

static void empty(const gr_job *job, slot *s)
{
    if (job->release) {
        job->release(s->item.result);
        memset(s->item.result, 0, job->result_size);
    }
    gr_sample_free(s->item.sample);
    s->item.sample = NULL;
    while (s->yield.count)
        gr_sample_free(s->yield.more[--s->yield.count]);
    s->yield.skip = false;
}

void gr_wait_turn(const gr_item *item)
{
    const slot *own = (const slot *)item;
    ring *r = own->ring;
    pthread_mutex_lock(&r->lock);
    for (int64_t place = r->delivered; place < own->place; place++)
        while (place >= r->delivered && !r->slots[place % r->slot_count].applied)
            pthread_cond_wait(&r->room, &r->lock);
    pthread_mutex_unlock(&r->lock);
}

static void pass_turn(slot *s)
{
    pthread_mutex_lock(&s->ring->lock);
    s->applied = true;
    pthread_cond_broadcast(&s->ring->room);
    pthread_mutex_unlock(&s->ring->lock);
}

static bool is_remembered(const gr_job *job, gr_sample *sample)
{
    return job->remembers || (job->remembers_clips && gr_in_clip(sample));
}

int gr_name_sample(gr_error *err, const gr_sample *sample)
{
    const char *key = gr_sample_key(sample);
    return strstr(err->message, key) ? -1 : gr_wrap(err, "'%s'", key);
}

static outcome work_on(const gr_conveyor *belt, slot *s)
{
    const gr_job *job = belt->job;
    const char *key = gr_sample_key(s->item.sample);
    bool held = belt->writer && gr_writer_has(belt->writer, key);
    if (held && !is_remembered(job, s->item.sample))
        return HELD_ALREADY;
    memset(s->item.result, 0, job->result_size);
    bool applied = !job->apply || job->apply(&s->item, &s->err) == 0;
    pass_turn(s);
    if (applied && (held || !belt->writer || prepare(belt->writer, s) == 0))
        return held ? HELD_ALREADY : DONE;
    gr_name_sample(&s->err, s->item.sample);
    return BAD;
}

static int deliver(ring *r, slot *s)
{
    const gr_conveyor *belt = &r->belt;
    if (s->outcome == FATAL || (s->outcome == BAD && !belt->keep_going))
        return gr_fail(r->err, "%s", s->err.message);
    if (s->outcome == BAD)
        gr_report_skipped(belt->cli, &s->err);
    if (s->outcome == HELD_ALREADY)
        r->progress.first++;
    bool worked_on = s->outcome == DONE ||
                     (s->outcome == HELD_ALREADY && is_remembered(belt->job, s->item.sample));
    if (worked_on && belt->job->collect && belt->job->collect(&s->item, r->err) < 0)
        return -1;
    if (s->outcome == DONE && belt->writer && put(belt->writer, s, r->err) < 0)
        return -1;
    if (s->outcome != END)
        gr_progress_update(&r->progress, r->delivered + 1, NULL);
    return 0;
}

static void hand_in(ring *r, slot *finished, outcome state)
{
    pass_turn(finished);
    pthread_mutex_lock(&r->lock);
    finished->outcome = state;
    for (slot *s; !r->delivering && !r->failed &&
                  (s = &r->slots[r->delivered % r->slot_count])->outcome != WORKING;) {
        r->delivering = true;
        pthread_mutex_unlock(&r->lock);
        bool failed = deliver(r, s) < 0;
        empty(r->belt.job, s);
        /* Another thread may be waiting on a live stream. */
        if (failed && r->belt.reader)
            gr_reader_interrupt(r->belt.reader);
        pthread_mutex_lock(&r->lock);
        s->outcome = WORKING;
        s->applied = false;
        r->delivered++;
        r->delivering = false;
        r->failed = failed;
        pthread_cond_broadcast(&r->room);
    }
    pthread_mutex_unlock(&r->lock);
}

static void work(void *context, int index, int thread)
{
    (void)index;
    ring *r = context;
    outcome state;
    for (slot *s; (s = take(r, &state));) {
        s->item.thread = thread;
        hand_in(r, s, state == WORKING ? work_on(&r->belt, s) : state);
    }
}

int gr_conveyor_run(const gr_conveyor *belt, gr_error *err)
{
    const gr_job *job = belt->job;
    ring r = {.belt = *belt,
              .slot_count = (int64_t)SLOTS_PER_THREAD * job->threads,
              .progress = gr_progress_start(belt->cli, "samples", 0, belt->count),
              .err = err,
              .reading = PTHREAD_MUTEX_INITIALIZER,
              .lock = PTHREAD_MUTEX_INITIALIZER,
              .room = PTHREAD_COND_INITIALIZER};
    size_t stride = GR_ROUND_UP(job->result_size, sizeof(max_align_t));
    char *results = gr_alloc((size_t)r.slot_count, stride, err);
    r.slots = results ? gr_alloc((size_t)r.slot_count, sizeof *r.slots, err) : NULL;
    gr_pool *pool = r.slots ? gr_pool_new(job->threads, err) : NULL;
    r.failed = !pool;
    if (pool) {
        for (size_t i = 0; i < (size_t)r.slot_count; i++)
            r.slots[i] = (slot){{.context = job->context,
                                 .result = results + i * stride,
                                 .yield = &r.slots[i].yield},
                                .ring = &r};
        gr_pool_run(pool, job->threads, work, &r);
        for (int64_t i = 0; i < r.slot_count; i++)
            empty(job, &r.slots[i]);
    }
    gr_progress_clear(&r.progress);
    gr_pool_free(pool);
    free(r.slots);
    free(results);
    return r.failed ? -1 : 0;
}
