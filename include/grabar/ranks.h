/* The processes that train one model together. Wherever a gr_ranks is taken, NULL is one process.
 *
 * Every rank makes the same calls in the same order. A rank that has failed can make none but
 * gr_ranks_agree, so that call comes first after anything that may fail on some ranks only. */
#ifndef GRABAR_RANKS_H
#define GRABAR_RANKS_H

#include <grabar/base.h>

enum { GR_MAX_SUMS = 512 }; /* that have begun and not ended */

typedef struct gr_ranks gr_ranks;

/* A transport, such as grabar-train's MPI module, fills this in. Its functions do not fail: a lost
 * rank ends the job. They are called from any thread, but one at a time. */
struct gr_ranks {
    int rank, count; /* rank 0 leads, and alone writes files */
    /* Replaces the values with their totals over the ranks. */
    void (*sum)(gr_ranks *ranks, double *values, int count);
    /* Gives the others the bytes of one rank. */
    void (*spread)(gr_ranks *ranks, void *bytes, size_t size, int from);
    /* Gives the others the values from bounds[rank] up to bounds[rank + 1]. */
    void (*gather)(gr_ranks *ranks, float *values, const size_t *bounds);
    /* A sum that goes on beside other work and other calls. `advance` moves those that have begun
     * along, to their end if `wait` is set. */
    void (*begin_sum)(gr_ranks *ranks, float *values, size_t count);
    void (*advance)(gr_ranks *ranks, bool wait);
    bool failed; /* set by gr_ranks_agree */
};

bool gr_ranks_lead(const gr_ranks *ranks);
void gr_ranks_sum(gr_ranks *ranks, double *values, int count);
/* From the leader. */
void gr_ranks_spread(gr_ranks *ranks, void *bytes, size_t size);
/* If `rc` is negative on any rank, fails on all with the first one's error, now and from now on. */
int gr_ranks_agree(gr_ranks *ranks, int rc, gr_error *err);

/* Items are dealt to the ranks in turn: how many of `count` this one gets, and which its `index`th
 * is. */
size_t gr_ranks_share(const gr_ranks *ranks, size_t count);
size_t gr_ranks_item(const gr_ranks *ranks, size_t index);

#endif
