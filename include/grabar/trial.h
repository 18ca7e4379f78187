/* A net made ready at one size with an input of noise, for timing it. */
#ifndef GRABAR_TRIAL_H
#define GRABAR_TRIAL_H

#include <grabar/nn.h>

typedef struct {
    const gr_net *net;
    gr_pool *pool;
    gr_plan *plan;
    gr_run *run;
    float *input; /* features in [-1, 1]; the caller may overwrite them */
} gr_trial;

/* The net, the weights and the pool must outlive the trial. Leaves *trial empty on failure. */
int gr_trial_open(gr_trial *trial, const gr_net *net, const float *weights, int width, int height,
                  gr_pool *pool, gr_error *err);
void gr_trial_free(gr_trial *trial);
void gr_trial_forward(const gr_trial *trial);
/* Runs for `budget` seconds, and at least twice. Gives each node's seconds in the fastest pass. */
void gr_trial_time(const gr_trial *trial, double budget, double seconds[GR_NET_MAX_NODES]);

#endif
