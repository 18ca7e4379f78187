#include "crew.h"

typedef struct {
    const gr_crew *crew;
    const char *stage;
    int count;
    gr_fallible_task *task;
    void *context;
} step;

int gr_crew_tell(const gr_crew *crew, const char *stage, int64_t done, int64_t total, gr_error *err)
{
    if (!stage || !crew->watch.progress ||
        crew->watch.progress(crew->watch.context, stage, done, total))
        return 0;
    return gr_fail(err, "it was cancelled");
}

static int run_one(void *context, int index, int thread, gr_error *err)
{
    const step *s = context;
    /* Thread 0 is the caller's. */
    if (!thread && gr_crew_tell(s->crew, s->stage, index, s->count, err) < 0)
        return -1;
    return s->task(s->context, index, thread, err);
}

int gr_crew_run(const gr_crew *crew, const char *stage, int count, gr_fallible_task *task,
                void *context, gr_error *err)
{
    return gr_pool_try(crew->pool, count, run_one, &(step){crew, stage, count, task, context}, err);
}
