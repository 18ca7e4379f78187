#include "crew.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    const gr_crew *crew;
    const char *stage;
    int count;
    gr_crew_task *task;
    void *context;
    atomic_int first_failed;
    pthread_mutex_t lock;
    gr_error *err;
} step;

int gr_crew_tell(const gr_crew *crew, const char *stage, int64_t done, int64_t total, gr_error *err)
{
    if (!stage || !crew->watch.progress ||
        crew->watch.progress(crew->watch.context, stage, done, total))
        return 0;
    return gr_fail(err, "it was cancelled");
}

static void run_one(void *context, int index, int thread)
{
    step *s = context;
    gr_error err;
    if (index > s->first_failed)
        return;
    /* Thread 0 is the caller's. */
    if ((thread || gr_crew_tell(s->crew, s->stage, index, s->count, &err) == 0) &&
        s->task(s->context, index, thread, &err) == 0)
        return;
    pthread_mutex_lock(&s->lock);
    if (index < s->first_failed) {
        s->first_failed = index;
        *s->err = err;
    }
    pthread_mutex_unlock(&s->lock);
}

int gr_crew_run(const gr_crew *crew, const char *stage, int count, gr_crew_task *task,
                void *context, gr_error *err)
{
    step s = {crew, stage, count, task, context, count, PTHREAD_MUTEX_INITIALIZER, err};
    gr_pool_run(crew->pool, count, run_one, &s);
    return s.first_failed < count ? -1 : 0;
}
