#include "ahead.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { DEPTH = 6 };

typedef struct {
    int rc;
    gr_sample *sample;
    gr_error err;
} outcome;

struct gr_ahead {
    gr_reader *reader;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    outcome ring[DEPTH];
    size_t put, taken;
    bool closing;
};

static void *read_on(void *argument)
{
    gr_ahead *a = argument;
    for (bool more = true; more;) {
        outcome *next = &a->ring[a->put % DEPTH];
        next->rc = gr_reader_next(a->reader, &next->sample, &next->err);
        more = next->rc > 0 || next->rc == GR_BAD_SAMPLE;
        pthread_mutex_lock(&a->lock);
        a->put++;
        pthread_cond_broadcast(&a->changed);
        while (more && a->put - a->taken == DEPTH && !a->closing)
            pthread_cond_wait(&a->changed, &a->lock);
        more &= !a->closing;
        pthread_mutex_unlock(&a->lock);
    }
    return NULL;
}

gr_ahead *gr_ahead_start(gr_reader *reader, gr_error *err)
{
    gr_ahead *a = gr_alloc(1, sizeof *a, err);
    if (!a)
        return NULL;
    *a = (gr_ahead){reader, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .put = 0};
    int code = pthread_create(&a->thread, NULL, read_on, a);
    if (!code)
        return a;
    gr_error_set(err, "cannot start a thread: %s", strerror(code));
    free(a);
    return NULL;
}

int gr_ahead_next(gr_ahead *a, gr_sample **out, gr_error *err)
{
    pthread_mutex_lock(&a->lock);
    while (a->taken == a->put)
        pthread_cond_wait(&a->changed, &a->lock);
    const outcome *next = &a->ring[a->taken++ % DEPTH];
    int rc = next->rc;
    *out = next->sample;
    if (rc < 0)
        *err = next->err;
    pthread_cond_broadcast(&a->changed);
    pthread_mutex_unlock(&a->lock);
    return rc;
}

void gr_ahead_free(gr_ahead *a)
{
    if (!a)
        return;
    gr_reader_interrupt(a->reader);
    pthread_mutex_lock(&a->lock);
    a->closing = true;
    pthread_cond_broadcast(&a->changed);
    pthread_mutex_unlock(&a->lock);
    pthread_join(a->thread, NULL);
    while (a->taken < a->put)
        gr_sample_free(a->ring[a->taken++ % DEPTH].sample);
    free(a);
}
