/* Two common shapes of work on a pool. */
#ifndef GRABAR_BASE_TASKS_H
#define GRABAR_BASE_TASKS_H

#include <grabar/base.h>

/* Runs `task` on each row. The rows of a band go to one thread, in order. */
void gr_pool_rows(gr_pool *pool, int rows, int band, gr_task *task, void *context);

typedef int gr_fallible_task(void *context, int index, int thread, gr_error *err);
/* As gr_pool_run. It gives the error of the lowest index that fails, and may skip the higher. */
int gr_pool_try(gr_pool *pool, int count, gr_fallible_task *task, void *context, gr_error *err);

#endif
