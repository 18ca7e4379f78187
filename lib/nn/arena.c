/* Laying out a run's memory: buffers that are never in use together share it.
 * Of n steps, step i runs forward at moment i and backward at moment 2n - 1 - i. */
#include "operator.h"

#include <stdlib.h>

static void keep_until(gr_buffer *buffer, int moment)
{
    buffer->last = GR_MAX(buffer->last, moment);
}

/* Reading a fused step reads what it is made of. */
static void read_at(gr_step *step, int moment)
{
    keep_until(&step->value, moment);
    keep_until(&step->state, moment);
    for (int j = 0; step->fused && j < 2 && step->in[j]; j++)
        read_at(step->in[j], moment);
}

static void time_gradient(gr_plan *plan, gr_step *step, size_t size)
{
    const gr_step *reader = step->reader;
    int end = 2 * plan->net->node_count - 1, moment = end - (int)(step - plan->steps);
    if (reader && reader->op->in_place && reader->in[0] == step && !reader->adds[0]) {
        step->gradient = reader->gradient;
    } else {
        int first = reader ? end - (int)(reader - plan->steps) : plan->net->node_count - 1;
        step->own_gradient = (gr_buffer){.size = size, .first = first};
        step->gradient = &step->own_gradient;
    }
    keep_until(step->gradient, moment);
    read_at(step, moment);
    if (step->in[0] && !step->in[0]->has_gradient)
        read_at(step->in[0], moment);
}

static void time_buffers(gr_plan *plan)
{
    int count = plan->net->node_count;
    for (int i = count - 1; i >= 0; i--) {
        gr_step *step = &plan->steps[i];
        if (!step->readers)
            continue;
        int channels =
            step->op->makes_planes ? step->shape.channels : gr_padded(step->shape.channels);
        size_t size = (size_t)gr_pixels(step) * channels;
        step->value.size = step->fused || !step->in[0] ? 0 : size;
        step->value.first = step->state.first = i;
        read_at(step, step->reader ? i : count);
        for (int j = 0; j < 2 && step->in[j]; j++)
            read_at(step->in[j], i);
        if (step->has_gradient)
            time_gradient(plan, step, size);
    }
}

/* What the repeated steps take from the others must be there for each repetition. */
static gr_buffer *outlast_samples(const gr_plan *plan, gr_buffer *buffer)
{
    if (buffer->first < plan->first_sampled && buffer->last >= plan->first_sampled)
        keep_until(buffer, plan->net->node_count);
    return buffer;
}

static int larger_first(const void *a, const void *b)
{
    const gr_buffer *left = *(gr_buffer *const *)a, *right = *(gr_buffer *const *)b;
    if (left->size != right->size)
        return left->size < right->size ? 1 : -1;
    return (left > right) - (left < right);
}

static size_t end_of(const gr_buffer *buffer)
{
    return buffer->offset + GR_ROUND_UP(buffer->size, GR_NN_BLOCK);
}

/* The lowest offset that is free for the buffer's whole life. */
static void place(gr_buffer *buffer, gr_buffer *const *placed, int count)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (int i = 0; i < count; i++) {
            const gr_buffer *other = placed[i];
            if (other->first <= buffer->last && buffer->first <= other->last &&
                other->offset < end_of(buffer) && buffer->offset < end_of(other)) {
                buffer->offset = end_of(other);
                moved = true;
            }
        }
    }
}

void gr_plan_arena(gr_plan *plan)
{
    gr_buffer *buffers[3 * GR_NET_MAX_NODES];
    int count = 0;
    time_buffers(plan);
    for (gr_step *step = plan->steps; step < plan->steps + plan->net->node_count; step++) {
        gr_buffer *own[] = {&step->value, &step->state, &step->own_gradient, NULL};
        for (gr_buffer **buffer = own; *buffer; buffer++)
            if ((*buffer)->size)
                buffers[count++] = outlast_samples(plan, *buffer);
    }
    qsort(buffers, count, sizeof(gr_buffer *), larger_first);
    for (int i = 0; i < count; i++) {
        place(buffers[i], buffers, i);
        plan->arena_size = GR_MAX(plan->arena_size, end_of(buffers[i]));
    }
}
