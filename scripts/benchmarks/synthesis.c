/* A worker that makes whole tuples, from grasp to noise: WIDTH HEIGHT THREADS. */
#include "tuples.h"

static void make_batch(void *context)
{
    const tuple_source *source = context;
    gr_pool_run(source->pool, BATCH, make_tuple, context);
}

int main(int argc, char **argv)
{
    require(argc == 4, &(gr_error){"usage: synthesis WIDTH HEIGHT THREADS"});
    tuple_source source = open_tuples(argv + 1);
    serve(&(worker_task){"run", make_batch, &source}, 1);
}
