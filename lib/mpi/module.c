/* gr_ranks over MPI, whose default answer to any error is to end the whole job. */
#include "module.h"

#include <mpi.h>
#include <sched.h>
#include <stdlib.h>

typedef struct {
    gr_ranks ranks;
    /* Ranks begin their sums at different moments among their other calls, and MPI matches the
     * calls on one communicator by their order. */
    MPI_Comm background;
    MPI_Request sums[GR_MAX_SUMS];
    int sum_count;
    int pieces[]; /* of a gather: each rank's count, then each rank's offset */
} job;

static void sum(gr_ranks *ranks, double *values, int count)
{
    (void)ranks;
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void spread(gr_ranks *ranks, void *bytes, size_t size, int from)
{
    (void)ranks;
    MPI_Bcast(bytes, (int)size, MPI_BYTE, from, MPI_COMM_WORLD);
}

static void gather(gr_ranks *ranks, float *values, const size_t *bounds)
{
    int *counts = ((job *)ranks)->pieces, *offsets = counts + ranks->count;
    for (int i = 0; i < ranks->count; i++) {
        counts[i] = (int)(bounds[i + 1] - bounds[i]);
        offsets[i] = (int)bounds[i];
    }
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_FLOAT, values, counts, offsets, MPI_FLOAT, MPI_COMM_WORLD);
}

static void advance(gr_ranks *ranks, bool wait)
{
    job *j = (job *)ranks;
    int done = true;
    if (wait)
        MPI_Waitall(j->sum_count, j->sums, MPI_STATUSES_IGNORE);
    else
        MPI_Testall(j->sum_count, j->sums, &done, MPI_STATUSES_IGNORE);
    if (done)
        j->sum_count = 0;
}

static void begin_sum(gr_ranks *ranks, float *values, size_t count)
{
    job *j = (job *)ranks;
    MPI_Iallreduce(MPI_IN_PLACE, values, (int)count, MPI_FLOAT, MPI_SUM, j->background,
                   &j->sums[j->sum_count++]);
}

static int count_sharers(void)
{
    MPI_Comm machine;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    cpu_set_t cores = {0};
    sched_getaffinity(0, sizeof cores, &cores);
    int mine[CPU_SETSIZE], users[CPU_SETSIZE], most = 1;
    for (int core = 0; core < CPU_SETSIZE; core++)
        mine[core] = CPU_ISSET(core, &cores) != 0;
    MPI_Allreduce(mine, users, CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
    MPI_Comm_free(&machine);
    for (int core = 0; core < CPU_SETSIZE; core++)
        most = GR_MAX(most, mine[core] * users[core]);
    return most;
}

gr_ranks *gr_mpi_join(int *sharers)
{
    int threading, rank, count;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    job *j = calloc(1, sizeof *j + 2 * sizeof(int) * count);
    if (!j || threading < MPI_THREAD_SERIALIZED) {
        free(j);
        return NULL;
    }
    j->ranks = (gr_ranks){rank, count, sum, spread, gather, begin_sum, .advance = advance};
    MPI_Comm_dup(MPI_COMM_WORLD, &j->background);
    *sharers = count_sharers();
    return &j->ranks;
}

void gr_mpi_leave(gr_ranks *ranks)
{
    MPI_Comm_free(&((job *)ranks)->background);
    MPI_Finalize();
    free(ranks);
}
