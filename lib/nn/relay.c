#include "relay.h"

#include "operator.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { LEAST_PARCEL = 1 << 16 }; /* weights: a smaller one is mostly latency */

typedef struct {
    gr_collection nodes;
    size_t offset, count; /* their weights */
    atomic_int awaited;   /* the runs that are not yet through them */
    atomic_bool collected;
} parcel;

struct gr_relay {
    gr_ranks *ranks;
    pthread_mutex_t lock; /* of `ranks` and `sent` */
    int count, sent;
    parcel parcels[GR_MAX_SUMS];
};

void gr_plan_share(gr_plan *plan, gr_ranks *ranks)
{
    plan->ranks = ranks;
}

gr_relay *gr_relay_new(gr_ranks *ranks, gr_error *err)
{
    gr_relay *relay = gr_alloc(1, sizeof *relay, err);
    if (!relay)
        return NULL;
    relay->ranks = ranks;
    pthread_mutex_init(&relay->lock, NULL);
    return relay;
}

void gr_relay_free(gr_relay *relay)
{
    if (relay)
        pthread_mutex_destroy(&relay->lock);
    free(relay);
}

/* A net's weights lie in the order of its nodes. */
void gr_relay_add(gr_relay *relay, gr_run *const *runs, int count, float *gradient)
{
    const gr_net *net = runs[0]->plan->net;
    size_t start = net->weight_count, end = start;
    for (int node = net->node_count - 1, end_node = net->node_count; node >= 0; node--) {
        if (net->nodes[node].weight != GR_NONE)
            start = net->params[net->nodes[node].weight].offset;
        if (node > 0 && (!relay->ranks || end - start < LEAST_PARCEL || start == 0))
            continue;
        assert(relay->count < (int)GR_COUNT(relay->parcels));
        relay->parcels[relay->count++] =
            (parcel){{runs, count, gradient, node, end_node}, start, end - start, count, false};
        end = start;
        end_node = node;
    }
}

static bool is_of(const gr_relay *relay, int index, const gr_run *run)
{
    return index < relay->count && relay->parcels[index].nodes.runs[0]->plan == run->plan;
}

void gr_relay_arm(gr_relay *relay, gr_run *run)
{
    for (int i = 0; relay->ranks && i < relay->count && !run->relay; i++) {
        if (is_of(relay, i, run)) {
            run->relay = relay;
            run->parcel = i;
        }
    }
}

/* In their order, which is the same on every rank. */
static void send_collected(gr_relay *relay, bool wait)
{
    for (; relay->sent < relay->count && relay->parcels[relay->sent].collected; relay->sent++) {
        const parcel *p = &relay->parcels[relay->sent];
        relay->ranks->begin_sum(relay->ranks, p->nodes.gradient + p->offset, p->count);
    }
    relay->ranks->advance(relay->ranks, wait);
}

void gr_relay_passed(gr_run *run, int node)
{
    gr_relay *relay = run->relay;
    if (!relay)
        return;
    while (is_of(relay, run->parcel, run) && relay->parcels[run->parcel].nodes.first >= node) {
        parcel *p = &relay->parcels[run->parcel++];
        if (--p->awaited == 0) {
            gr_collect(p->nodes, NULL);
            p->collected = true;
        }
    }
    if (node == 0)
        run->relay = NULL;
    if (pthread_mutex_trylock(&relay->lock) == 0) {
        send_collected(relay, false);
        pthread_mutex_unlock(&relay->lock);
    }
}

void gr_relay_skip(gr_run *run)
{
    gr_relay_passed(run, 0);
}

void gr_relay_finish(gr_relay *relay, gr_pool *pool)
{
    for (parcel *p = relay->parcels; p < relay->parcels + relay->count; p++) {
        if (!p->collected)
            gr_collect(p->nodes, pool);
        p->collected = true;
    }
    if (relay->ranks)
        send_collected(relay, true);
    relay->count = relay->sent = 0;
}
