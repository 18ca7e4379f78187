#include <grabar/ranks.h>

bool gr_ranks_lead(const gr_ranks *ranks)
{
    return !ranks || ranks->rank == 0;
}

void gr_ranks_sum(gr_ranks *ranks, double *values, int count)
{
    if (ranks)
        ranks->sum(ranks, values, count);
}

void gr_ranks_spread(gr_ranks *ranks, void *bytes, size_t size)
{
    if (ranks)
        ranks->spread(ranks, bytes, size, 0);
}

static bool any_has(gr_ranks *ranks, bool mine)
{
    double count = mine;
    ranks->sum(ranks, &count, 1);
    return count > 0;
}

int gr_ranks_agree(gr_ranks *ranks, int rc, gr_error *err)
{
    if (!ranks)
        return GR_MIN(rc, 0);
    if (ranks->failed)
        return -1;
    if (!any_has(ranks, rc < 0))
        return 0;
    int first = 0;
    while (!any_has(ranks, rc < 0 && ranks->rank == first))
        first++;
    ranks->spread(ranks, err, sizeof *err, first);
    ranks->failed = true;
    return first ? gr_wrap(err, "on rank %d", first) : -1;
}

size_t gr_ranks_share(const gr_ranks *ranks, size_t count)
{
    return ranks ? (count + ranks->count - 1 - ranks->rank) / ranks->count : count;
}

size_t gr_ranks_item(const gr_ranks *ranks, size_t index)
{
    return ranks ? index * ranks->count + ranks->rank : index;
}
