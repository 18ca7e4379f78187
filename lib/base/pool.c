/* The stages of a pipe share the cores, so a worker is often not running. OpenMP and pthreadpool
 * end each parallel region with a barrier that spins until every worker has shown up; here the
 * caller waits only for tasks that were actually taken, and a waiting thread offers its core. */
#include <grabar/base.h>

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Long enough to bridge the gap between two layers of a network. */
#define POLL_SECONDS 200e-6

typedef struct {
    gr_pool *pool;
    pthread_t thread;
    int index;
} worker;

struct gr_pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    gr_task *task;
    void *context;
    int count;
    atomic_int unclaimed, unfinished, sleepers;
    atomic_bool closing;
    int threads;
    worker workers[];
};

static bool has_news(gr_pool *pool)
{
    return pool->unclaimed > 0 || pool->closing;
}

static bool is_finished(gr_pool *pool)
{
    return pool->unfinished == 0;
}

static void wait_until(gr_pool *pool, bool (*ready)(gr_pool *))
{
    for (double end = gr_now() + POLL_SECONDS; gr_now() < end; sched_yield())
        if (ready(pool))
            return;
    pthread_mutex_lock(&pool->lock);
    pool->sleepers++;
    while (!ready(pool))
        pthread_cond_wait(&pool->changed, &pool->lock);
    pool->sleepers--;
    pthread_mutex_unlock(&pool->lock);
}

static void wake(gr_pool *pool)
{
    if (!pool->sleepers)
        return;
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

static void take_tasks(gr_pool *pool, int thread)
{
    for (int left; (left = pool->unclaimed) > 0;) {
        if (!atomic_compare_exchange_weak(&pool->unclaimed, &left, left - 1))
            continue;
        pool->task(pool->context, pool->count - left, thread);
        if (--pool->unfinished == 0)
            wake(pool);
    }
}

static void *work(void *argument)
{
    const worker *self = argument;
    while (!self->pool->closing) {
        wait_until(self->pool, has_news);
        take_tasks(self->pool, self->index);
    }
    return NULL;
}

gr_pool *gr_pool_new(int threads, gr_error *err)
{
    gr_pool *pool = gr_alloc(1, sizeof *pool + (size_t)GR_MAX(threads, 1) * sizeof(worker), err);
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    for (pool->threads = 1; pool->threads < threads; pool->threads++) {
        worker *next = &pool->workers[pool->threads];
        *next = (worker){.pool = pool, .index = pool->threads};
        int code = pthread_create(&next->thread, NULL, work, next);
        if (code) {
            gr_error_set(err, "cannot start %d threads: %s", threads, strerror(code));
            gr_pool_free(pool);
            return NULL;
        }
    }
    return pool;
}

void gr_pool_free(gr_pool *pool)
{
    if (!pool)
        return;
    pool->closing = true;
    wake(pool);
    for (int i = 1; i < pool->threads; i++)
        pthread_join(pool->workers[i].thread, NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

int gr_pool_threads(const gr_pool *pool)
{
    return pool ? pool->threads : 1;
}

void gr_pool_run(gr_pool *pool, int count, gr_task *task, void *context)
{
    if (gr_pool_threads(pool) == 1 || count <= 1) {
        for (int i = 0; i < count; i++)
            task(context, i, 0);
        return;
    }
    pool->task = task;
    pool->context = context;
    pool->count = count;
    pool->unfinished = count;
    pool->unclaimed = count;
    wake(pool);
    take_tasks(pool, 0);
    wait_until(pool, is_finished);
}
