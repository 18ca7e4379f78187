#include "launch.h"

#include "base/symbol.h"
#include "mpi/module.h"

#include <grabar/assets.h>

#include <limits.h>
#include <stdlib.h>

int gr_launched(void)
{
    /* Open MPI's, MPICH's, and srun's own. The first come first: mpirun may itself use srun. */
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < GR_COUNT(names); i++) {
        const char *count = getenv(names[i]);
        if (count)
            return (int)GR_MAX(strtol(count, NULL, 10), 1);
    }
    return 1;
}

int gr_launch_join(gr_launch *launch, gr_cli *cli, gr_error *err)
{
    int launched = gr_launched(), sharers;
    if (launched == 1)
        return 0;
    char path[PATH_MAX];
    if (gr_installed_path(path, sizeof path, "lib/grabar/mpi.so", err) < 0)
        return -1;
    void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL); /* MPI's plug-ins look for its symbols */
    if (!module)
        return gr_fail(err,
                       "%d ranks need Open MPI and a grabar built with it, or --alone to train "
                       "apart: %s",
                       launched, dlerror());
    launch->leave = GR_SYMBOL(module, gr_mpi_leave);
    launch->ranks = GR_SYMBOL(module, gr_mpi_join)(&sharers);
    if (!launch->ranks)
        return gr_fail(err, "this MPI cannot be used from threads");
    if (launch->ranks->count != launched)
        return gr_fail(err,
                       "%d processes were started, but MPI joins %d; use Open MPI's mpirun, or "
                       "srun --mpi=pmix",
                       launched, launch->ranks->count);
    cli->quiet |= !gr_ranks_lead(launch->ranks);
    if (cli->threads == gr_cpu_count())
        cli->threads = GR_MAX(cli->threads / sharers, 1);
    return 0;
}

int gr_launch_finish(const gr_launch *launch, gr_cli *cli, int rc, gr_error *err)
{
    rc = gr_ranks_agree(launch->ranks, rc, err);
    if (gr_ranks_lead(launch->ranks))
        gr_finish(cli, rc, err);
    gr_ranks_spread(launch->ranks, &cli->status, sizeof cli->status);
    if (launch->ranks)
        launch->leave(launch->ranks);
    return cli->status;
}
