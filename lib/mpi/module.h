/* What mpi.so exports. It stands apart from libgrabar, so that only a job of several ranks needs
 * MPI, or pays for loading it. */
#ifndef GRABAR_MPI_MODULE_H
#define GRABAR_MPI_MODULE_H

#include <grabar/ranks.h>

/* Joins the job, once. `sharers` is how many ranks, this one included, may run on its cores. */
gr_ranks *gr_mpi_join(int *sharers);
/* Waits for the others. */
void gr_mpi_leave(gr_ranks *ranks);

#endif
