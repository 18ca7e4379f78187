/* Parallel steps that can fail, be watched and be cancelled. */
#ifndef GRABAR_PANO_CREW_H
#define GRABAR_PANO_CREW_H

#include <grabar/pano.h>

typedef struct {
    gr_pool *pool;
    gr_pano_watch watch;
} gr_crew;

typedef int gr_crew_task(void *context, int index, int thread, gr_error *err);

/* Fails if the watcher cancels. */
int gr_crew_tell(const gr_crew *crew, const char *stage, int64_t done, int64_t total,
                 gr_error *err);
/* As gr_pool_run. It gives the error of the first task that fails. A NULL stage is not told. */
int gr_crew_run(const gr_crew *crew, const char *stage, int count, gr_crew_task *task,
                void *context, gr_error *err);

#endif
