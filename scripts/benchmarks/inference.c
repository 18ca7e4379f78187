/* A worker for both nets of a model: MODEL WIDTH HEIGHT THREADS. */
#include "worker.h"

#include <grabar/hand.h>
#include <grabar/trial.h>

static void forward(void *trial)
{
    gr_trial_forward(trial);
}

int main(int argc, char **argv)
{
    gr_error err = {"usage: inference MODEL WIDTH HEIGHT THREADS"};
    require(argc == 5, &err);
    gr_hand_model *model = gr_hand_model_load(argv[1], &err);
    gr_pool *pool = model ? gr_pool_new(number(argv[4]), &err) : NULL;
    require(pool, &err);
    gr_trial trials[GR_HAND_NETS];
    worker_task tasks[GR_HAND_NETS];
    for (gr_hand_net net = 0; net < GR_HAND_NETS; net++) {
        int rc = gr_trial_open(&trials[net], &model->nets[net], model->weights[net],
                               number(argv[2]), number(argv[3]), pool, &err);
        require(rc == 0, &err);
        tasks[net] = (worker_task){gr_hand_net_name(net), forward, &trials[net]};
    }
    serve(tasks, GR_HAND_NETS);
}
