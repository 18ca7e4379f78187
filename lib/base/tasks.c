#include "tasks.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    gr_task *task;
    void *context;
    int rows, band;
} banding;

static void run_band(void *context, int index, int thread)
{
    const banding *job = context;
    for (int y = index * job->band; y < GR_MIN((index + 1) * job->band, job->rows); y++)
        job->task(job->context, y, thread);
}

void gr_pool_rows(gr_pool *pool, int rows, int band, gr_task *task, void *context)
{
    gr_pool_run(pool, GR_DIV_UP(rows, band), run_band, &(banding){task, context, rows, band});
}

typedef struct {
    gr_fallible_task *task;
    void *context;
    atomic_int first_failed;
    pthread_mutex_t lock;
    gr_error *err;
} attempt;

static void try_one(void *context, int index, int thread)
{
    attempt *job = context;
    gr_error err;
    if (index > job->first_failed || job->task(job->context, index, thread, &err) == 0)
        return;
    pthread_mutex_lock(&job->lock);
    if (index < job->first_failed) {
        job->first_failed = index;
        *job->err = err;
    }
    pthread_mutex_unlock(&job->lock);
}

int gr_pool_try(gr_pool *pool, int count, gr_fallible_task *task, void *context, gr_error *err)
{
    attempt job = {task, context, count, PTHREAD_MUTEX_INITIALIZER, err};
    gr_pool_run(pool, count, try_one, &job);
    return job.first_failed < count ? -1 : 0;
}
