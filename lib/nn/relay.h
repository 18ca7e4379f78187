/* The gradient of a step, summed over runs and ranks. Among ranks it leaves in parcels of layers,
 * each as soon as the last backward pass is through it, and so travels while the rest is computed.
 */
#ifndef GRABAR_NN_RELAY_H
#define GRABAR_NN_RELAY_H

#include <grabar/nn.h>
#include <grabar/ranks.h>

/* Makes the runs of a training plan this rank's share of a batch: their seeds are those of their
 * places in it, and batch norm looks across the ranks. A rank with no share passes gr_runs_* a
 * count of 0, and one run to work in. */
void gr_plan_share(gr_plan *plan, gr_ranks *ranks);

typedef struct gr_relay gr_relay;

gr_relay *gr_relay_new(gr_ranks *ranks, gr_error *err);
void gr_relay_free(gr_relay *relay);
/* Adds a net to this step: at most two, in the order of their backward passes. The arguments are
 * those of gr_runs_collect. */
void gr_relay_add(gr_relay *relay, gr_run *const *runs, int count, float *gradient);
/* The run's next backward pass is its last of the step. */
void gr_relay_arm(gr_relay *relay, gr_run *run);
/* An armed run will not go backward after all. Otherwise this does nothing. */
void gr_relay_skip(gr_run *run);
/* Ends the step, whatever became of the passes: the gradients are whole, and the sums cleared. */
void gr_relay_finish(gr_relay *relay, gr_pool *pool);

#endif
