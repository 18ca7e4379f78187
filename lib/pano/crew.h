/* Parallel steps that can fail, be watched and be cancelled. */
#ifndef GRABAR_PANO_CREW_H
#define GRABAR_PANO_CREW_H

#include "base/tasks.h"

#include <grabar/pano.h>

typedef struct {
    gr_pool *pool;
    gr_pano_watch watch;
} gr_crew;

/* Fails if the watcher cancels. */
int gr_crew_tell(const gr_crew *crew, const char *stage, int64_t done, int64_t total,
                 gr_error *err);
/* As gr_pool_try. A NULL stage is not told. */
int gr_crew_run(const gr_crew *crew, const char *stage, int count, gr_fallible_task *task,
                void *context, gr_error *err);

#endif
