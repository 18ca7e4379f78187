/* Planning: shapes, the operator of each node, fusion and packed weights. */
#include "borrow.h"
#include "operator.h"

#include <stdlib.h>

static const gr_operator input_operator = {.algorithm = "given"};

static const gr_operator *choose_operator(const gr_step *step, bool training)
{
    static const gr_operator *const operators[GR_OP_COUNT] = {
        [GR_OP_INPUT] = &input_operator,
        [GR_OP_CONV] = &gr_direct_conv,
        [GR_OP_UP_CONV] = &gr_up_conv,
        [GR_OP_NORM] = &gr_norm,
        [GR_OP_ADD] = &gr_add,
        [GR_OP_BROADCAST] = &gr_broadcast,
        [GR_OP_GATE] = &gr_gate,
        [GR_OP_DROPOUT] = &gr_dropout,
        [GR_OP_CLASSIFY] = &gr_classify,
        [GR_OP_RESIZE] = &gr_resize,
        [GR_OP_DOUBT] = &gr_doubt,
        [GR_OP_ATTEND] = &gr_attend,
        [GR_OP_DEPTHWISE] = &gr_depthwise_conv,
        [GR_OP_AFFINE] = &gr_affine,
        [GR_OP_BATCH_NORM] = &gr_batch_norm,
        [GR_OP_RESPONSE_NORM] = &gr_response_norm,
        [GR_OP_MAX_POOL] = &gr_max_pool,
        [GR_OP_UNPOOL] = &gr_unpool,
    };
    if (step->node->op == GR_OP_CONV && gr_winograd_pays(step, training))
        return &gr_winograd_conv;
    return operators[step->node->op];
}

static int convolved(int length, const gr_node *node)
{
    int reach = node->dilation * (node->kernel - 1),
        padding = node->dilation * ((node->kernel - 1) / 2);
    return (length + 2 * padding - reach - 1 + node->stride) / node->stride;
}

static gr_shape shape_of(const gr_plan *plan, const gr_step *step)
{
    const gr_node *node = step->node;
    if (!step->in[0])
        return (gr_shape){plan->options.width, plan->options.height, node->channels};
    gr_shape from = node->like == GR_NONE ? step->in[0]->shape : plan->steps[node->like].shape;
    if (node->op == GR_OP_CONV || node->op == GR_OP_DEPTHWISE)
        return (gr_shape){convolved(from.width, node), convolved(from.height, node),
                          node->channels};
    if (node->op == GR_OP_MAX_POOL)
        return (gr_shape){GR_DIV_UP(from.width, 2), GR_DIV_UP(from.height, 2), node->channels};
    if (node->op == GR_OP_ATTEND)
        return (gr_shape){1, 1, node->channels};
    return (gr_shape){from.width, from.height, node->channels};
}

/* Whether it has the input's own channels, however many those are. */
static bool is_raw(const gr_step *step)
{
    return step->node->op == GR_OP_INPUT || step->node->op == GR_OP_RESPONSE_NORM;
}

static int check_kinds(const gr_step *step, gr_error *err)
{
    gr_op op = step->node->op;
    bool wants_planes[2] = {op == GR_OP_RESIZE || op == GR_OP_DOUBT,
                            op == GR_OP_GATE || op == GR_OP_ATTEND};
    if (step->shape.width < 1 || step->shape.height < 1)
        return gr_fail(err, "the input is too small");
    if ((double)gr_pixels(step) * step->shape.channels > INT32_MAX / 2)
        return gr_fail(err, "the input is too large");
    for (int i = 0; i < 2 && step->in[i]; i++) {
        if (step->in[i]->op->makes_planes != wants_planes[i])
            return gr_fail(err, "input %d must be %s", i, wants_planes[i] ? "planes" : "features");
        if (is_raw(step->in[i]) && op != GR_OP_CONV && !is_raw(step))
            return gr_fail(err, "only a convolution can read the net's input");
        if (step->has_gradient && !step->in[i]->has_gradient && op != GR_OP_CONV &&
            op != GR_OP_DEPTHWISE)
            return gr_fail(err, "only a convolution can read a frozen node");
    }
    if (step->op->makes_planes ? step->shape.channels > GR_MAX_CLASSES
                               : !is_raw(step) && step->shape.channels % GR_NN_BLOCK)
        return gr_fail(err, "%d channels: features need a multiple of %d, and planes at most %d",
                       step->shape.channels, GR_NN_BLOCK, GR_MAX_CLASSES);
    return 0;
}

static int blame(const gr_plan *plan, int node, gr_error *err)
{
    const gr_node *at = &plan->net->nodes[node];
    return gr_wrap(err, "cannot run node %d (%s %s) on a %dx%d input", node, gr_op_name(at->op),
                   at->name, plan->options.width, plan->options.height);
}

static int bind_steps(gr_plan *plan, gr_error *err)
{
    for (int i = 0; i < plan->net->node_count; i++) {
        gr_step *step = &plan->steps[i];
        step->node = &plan->net->nodes[i];
        for (int j = 0; j < 2; j++)
            step->in[j] =
                step->node->inputs[j] == GR_NONE ? NULL : &plan->steps[step->node->inputs[j]];
        step->shape = shape_of(plan, step);
        step->op = choose_operator(step, plan->options.training);
        step->has_gradient = plan->options.training && i >= plan->net->frozen_nodes &&
                             (i > 0 || plan->options.input_gradient);
        if (check_kinds(step, err) < 0)
            return blame(plan, i, err);
    }
    for (int i = 0; i < plan->net->output_count; i++)
        if (!plan->steps[plan->net->outputs[i]].op->makes_planes)
            return gr_fail(err, "output %d of the net must be planes", i);
    return 0;
}

/* A norm is cheap to repeat. Anything else is fused only into a single reader that stores its
 * result, so that no chain of sums is computed twice; a gate may also pass through one sum. */
static bool can_fuse(const gr_step *step)
{
    gr_op op = step->node->op;
    if (op == GR_OP_NORM || op == GR_OP_AFFINE || op == GR_OP_BATCH_NORM ||
        op == GR_OP_RESPONSE_NORM)
        return true;
    if (!step->op->read || step->readers != 1)
        return false;
    return !step->reader->op->read || (op == GR_OP_GATE && step->reader->node->op == GR_OP_ADD);
}

/* Walks backward, as gradients do. A step that nothing reads is left out. */
static void find_readers(gr_plan *plan)
{
    const gr_net *net = plan->net;
    for (int i = 0; i < (plan->options.training ? net->output_count : 1); i++)
        plan->steps[net->outputs[i]].readers++;
    plan->first_sampled = net->node_count;
    for (int i = net->node_count - 1; i >= 0; i--) {
        gr_step *step = &plan->steps[i];
        if (!step->readers)
            continue;
        step->fused = can_fuse(step);
        if (plan->options.sampling && step->node->op == GR_OP_DROPOUT)
            plan->first_sampled = i;
        /* Input 1 first: input 0 may take over the step's own gradient. */
        for (int j = 1; j >= 0; j--) {
            if (!step->in[j])
                continue;
            step->adds[j] = step->in[j]->readers++ > 0;
            if (!step->adds[j])
                step->in[j]->reader = step;
        }
    }
}

static size_t take(size_t *used, size_t size)
{
    size_t offset = *used;
    *used += GR_ROUND_UP(size, GR_NN_BLOCK);
    return offset;
}

static int prepare_steps(gr_plan *plan, gr_error *err)
{
    const gr_net *net = plan->net;
    size_t packed_size = 0;
    for (int i = 0; i < net->node_count; i++) {
        gr_step *step = &plan->steps[i];
        if (!step->readers)
            continue;
        if (step->op->prepare && step->op->prepare(plan, step, err) < 0)
            return blame(plan, i, err);
        gr_need_scratch(plan, (size_t)gr_chunk(step) * step->shape.channels);
        packed_size += step->packed_size + step->back_packed_size;
        if (step->node->weight != GR_NONE) {
            if (!step->sum_size)
                step->sum_size = net->params[step->node->weight].count;
            step->weight_sum = take(&plan->sums_size, step->sum_size);
            step->bias_sum = take(&plan->sums_size, step->shape.channels);
        }
        if (step->node->statistics != GR_NONE)
            step->statistics = take(&plan->sums_size, (size_t)2 * step->shape.channels);
    }
    float *next = plan->packed = gr_alloc_aligned(packed_size, sizeof(float), err);
    if (!next)
        return -1;
    for (gr_step *step = plan->steps; step < plan->steps + net->node_count; step++) {
        step->packed = next;
        step->back_packed = next + step->packed_size;
        next = step->back_packed + step->back_packed_size;
    }
    return 0;
}

gr_plan *gr_plan_new(const gr_net *net, gr_plan_options options, gr_error *err)
{
    if (options.width < 1 || options.height < 1 ||
        (int64_t)options.width * options.height > GR_NET_MAX_PIXELS) {
        gr_error_set(err, "cannot run a net on %dx%d pixels: the limit is %d", options.width,
                     options.height, GR_NET_MAX_PIXELS);
        return NULL;
    }
    gr_plan *plan = gr_alloc(1, sizeof *plan, err);
    if (!plan)
        return NULL;
    plan->net = net;
    plan->options = options;
    plan->options.threads = GR_MAX(options.threads, 1);
    plan->kernels = gr_kernels_for(options.isa);
    if (bind_steps(plan, err) == 0) {
        find_readers(plan);
        if (prepare_steps(plan, err) == 0) {
            gr_plan_arena(plan);
            return plan;
        }
    }
    gr_plan_free(plan);
    return NULL;
}

void gr_plan_free(gr_plan *plan)
{
    if (!plan)
        return;
    for (int i = 0; i < plan->net->node_count; i++)
        free(plan->steps[i].tables);
    free(plan->packed);
    free(plan);
}

static void pack_step(void *context, int index, int thread)
{
    (void)thread;
    const gr_plan *plan = context;
    if (plan->steps[index].packed_size)
        plan->steps[index].op->pack(plan, &plan->steps[index]);
}

void gr_plan_load(gr_plan *plan, const float *weights, gr_pool *pool)
{
    plan->weights = weights;
    gr_pool_run(pool, plan->net->node_count, pack_step, plan);
}

/* The size decides each step's algorithm, and that alone how its weights are packed. */
void gr_plan_borrow(gr_plan *plan, const gr_plan *lender)
{
    plan->weights = lender->weights;
    for (int i = 0; i < plan->net->node_count; i++)
        if (plan->steps[i].op == lender->steps[i].op)
            plan->steps[i].packed = lender->steps[i].packed;
        else
            pack_step(plan, i, 0);
}

gr_shape gr_plan_shape(const gr_plan *plan, int node)
{
    return plan->steps[node].shape;
}

double gr_plan_multiply_adds(const gr_plan *plan, int node)
{
    const gr_step *step = &plan->steps[node];
    if (step->node->op == GR_OP_ATTEND)
        return (double)gr_pixels(step->in[0]) * step->shape.channels;
    if (!step->node->kernel)
        return 0;
    return (double)gr_pixels(step) * (double)plan->net->params[step->node->weight].count;
}

const char *gr_plan_algorithm(const gr_plan *plan, int node)
{
    const gr_step *step = &plan->steps[node];
    if (!step->readers)
        return "unused";
    return step->fused ? "fused" : step->op->algorithm;
}
