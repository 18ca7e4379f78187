#include <grabar/trial.h>

#include <math.h>
#include <stdlib.h>

int gr_trial_open(gr_trial *trial, const gr_net *net, const float *weights, int width, int height,
                  gr_pool *pool, gr_error *err)
{
    gr_plan_options options = {width, height, gr_isa_best(), .threads = gr_pool_threads(pool)};
    size_t count = (size_t)width * (size_t)height * (size_t)net->nodes[0].channels;
    *trial = (gr_trial){net, pool, .plan = gr_plan_new(net, options, err)};
    if (!trial->plan || !(trial->run = gr_run_new(trial->plan, err)) ||
        !(trial->input = gr_alloc_aligned(count, sizeof *trial->input, err))) {
        gr_trial_free(trial);
        return -1;
    }
    gr_plan_load(trial->plan, weights, pool);
    gr_rng rng = gr_rng_make(0, 0);
    for (size_t i = 0; i < count; i++)
        trial->input[i] = gr_rng_uniform(&rng, -1, 1);
    return 0;
}

void gr_trial_free(gr_trial *trial)
{
    if (!trial)
        return;
    free(trial->input);
    gr_run_free(trial->run);
    gr_plan_free(trial->plan);
    *trial = (gr_trial){0};
}

void gr_trial_forward(const gr_trial *trial)
{
    gr_run_forward(trial->run, trial->input, 0, trial->pool);
}

void gr_trial_time(const gr_trial *trial, double budget, double seconds[GR_NET_MAX_NODES])
{
    double end = gr_now() + budget, fastest = INFINITY;
    for (int pass = 0; pass < 2 || gr_now() < end; pass++) {
        double start = gr_now();
        gr_trial_forward(trial);
        double took = gr_now() - start;
        for (int i = 0; took < fastest && i < trial->net->node_count; i++)
            seconds[i] = gr_run_seconds(trial->run, i);
        fastest = GR_MIN(fastest, took);
    }
}
