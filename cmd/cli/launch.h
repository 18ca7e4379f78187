/* Joining the other ranks, when mpirun or srun started several. */
#ifndef GRABAR_CLI_LAUNCH_H
#define GRABAR_CLI_LAUNCH_H

#include "cli.h"

#include <grabar/ranks.h>

typedef struct {
    gr_ranks *ranks; /* NULL for a process that is alone */
    void (*leave)(gr_ranks *ranks);
} gr_launch;

/* How many processes the launcher says that it started; 1 without one. */
int gr_launched(void);
/* `launch` starts as {0}. Quietens all but the leader, and divides shared cores. */
int gr_launch_join(gr_launch *launch, gr_cli *cli, gr_error *err);
/* Ends main, like gr_finish. A failure on any rank fails all, and the leader reports it. */
int gr_launch_finish(const gr_launch *launch, gr_cli *cli, int rc, gr_error *err);

#endif
