/* Building a net's definition. */
#include <grabar/nn.h>

#include <assert.h>
#include <math.h>
#include <stdio.h>

static gr_node *append(gr_net *net, gr_op op, const char *name, int x, int y)
{
    assert(net->node_count < GR_NET_MAX_NODES);
    gr_node *node = &net->nodes[net->node_count++];
    *node = (gr_node){.op = op,
                      .inputs = {x, y},
                      .like = GR_NONE,
                      .channels = x == GR_NONE ? 0 : net->nodes[x].channels,
                      .weight = GR_NONE,
                      .bias = GR_NONE,
                      .statistics = GR_NONE};
    snprintf(node->name, sizeof node->name, "%s", name);
    return node;
}

static int last(const gr_net *net)
{
    return net->node_count - 1;
}

/* One value per channel of the node, or a filter per channel when `inputs` is not 0. */
static int add_param(gr_net *net, const gr_node *node, const char *role, int inputs, gr_fill fill)
{
    int side = inputs ? node->kernel : 1;
    gr_param param = {.rank = inputs ? 4 : 1,
                      .dims = {node->channels, GR_MAX(inputs, 1), side, side},
                      .offset = net->weight_count,
                      .count = (size_t)node->channels * GR_MAX(inputs, 1) * side * side,
                      .fill = fill};
    assert(net->param_count < (int)GR_COUNT(net->params));
    snprintf(param.name, sizeof param.name, "%s.%s", node->name, role);
    net->weight_count += param.count;
    net->params[net->param_count] = param;
    return net->param_count++;
}

static int add_filters(gr_net *net, gr_op op, const char *name, int x, int like, gr_conv conv)
{
    gr_node *node = append(net, op, name, x, GR_NONE);
    node->like = like;
    node->channels = conv.channels;
    node->kernel = conv.kernel ? conv.kernel : 3;
    node->stride = conv.stride ? conv.stride : 1;
    node->dilation = conv.dilation ? conv.dilation : 1;
    node->weight = add_param(net, node, "weight", net->nodes[x].channels,
                             conv.starts_at_zero ? GR_FILL_ZERO : GR_FILL_RANDOM);
    if (conv.bias)
        node->bias = add_param(net, node, "bias", 0, GR_FILL_ZERO);
    return last(net);
}

int gr_nn_input(gr_net *net, int channels)
{
    append(net, GR_OP_INPUT, "", GR_NONE, GR_NONE)->channels = channels;
    return last(net);
}

int gr_nn_conv(gr_net *net, const char *name, int x, gr_conv conv)
{
    return add_filters(net, GR_OP_CONV, name, x, GR_NONE, conv);
}

int gr_nn_up_conv(gr_net *net, const char *name, int x, int like, gr_conv conv)
{
    return add_filters(net, GR_OP_UP_CONV, name, x, like, conv);
}

int gr_nn_classify(gr_net *net, const char *name, int x, int classes)
{
    gr_conv conv = {.channels = classes, .kernel = 1, .bias = true};
    return add_filters(net, GR_OP_CLASSIFY, name, x, GR_NONE, conv);
}

int gr_nn_depthwise(gr_net *net, const char *name, int x, int kernel, int stride)
{
    gr_node *node = append(net, GR_OP_DEPTHWISE, name, x, GR_NONE);
    node->kernel = kernel;
    node->stride = stride;
    node->dilation = 1;
    node->weight = add_param(net, node, "weight", 1, GR_FILL_RANDOM);
    return last(net);
}

static int add_scaling(gr_net *net, gr_op op, const char *name, int x, int groups, float slope)
{
    gr_node *node = append(net, op, name, x, GR_NONE);
    node->groups = groups;
    node->slope = slope;
    node->weight = add_param(net, node, "weight", 0, GR_FILL_ONE);
    node->bias = add_param(net, node, "bias", 0, GR_FILL_ZERO);
    return last(net);
}

int gr_nn_norm(gr_net *net, const char *name, int x, int groups, float slope)
{
    return add_scaling(net, GR_OP_NORM, name, x, groups, slope);
}

int gr_nn_affine(gr_net *net, const char *name, int x, float slope)
{
    return add_scaling(net, GR_OP_AFFINE, name, x, 0, slope);
}

int gr_nn_batch_norm(gr_net *net, const char *name, int x, float slope)
{
    gr_node *node = &net->nodes[add_scaling(net, GR_OP_BATCH_NORM, name, x, 0, slope)];
    node->statistics = add_param(net, node, "running_mean", 0, GR_FILL_ZERO);
    add_param(net, node, "running_var", 0, GR_FILL_ONE);
    net->params[node->statistics].brake = net->params[node->statistics + 1].brake = 1;
    return last(net);
}

static int add_pair(gr_net *net, gr_op op, int x, int y)
{
    append(net, op, "", x, y);
    return last(net);
}

int gr_nn_add(gr_net *net, int x, int y)
{
    return add_pair(net, GR_OP_ADD, x, y);
}

int gr_nn_broadcast(gr_net *net, int x, int pixel)
{
    return add_pair(net, GR_OP_BROADCAST, x, pixel);
}

int gr_nn_gate(gr_net *net, int x, int plane)
{
    return add_pair(net, GR_OP_GATE, x, plane);
}

int gr_nn_attend(gr_net *net, int x, int scores)
{
    return add_pair(net, GR_OP_ATTEND, x, scores);
}

int gr_nn_response_norm(gr_net *net)
{
    net->frozen_nodes = net->node_count + 1;
    return add_pair(net, GR_OP_RESPONSE_NORM, 0, GR_NONE);
}

int gr_nn_max_pool(gr_net *net, int x)
{
    return add_pair(net, GR_OP_MAX_POOL, x, GR_NONE);
}

int gr_nn_unpool(gr_net *net, int x, int pool)
{
    append(net, GR_OP_UNPOOL, "", x, pool)->like = net->nodes[pool].inputs[0];
    return last(net);
}

int gr_nn_dropout(gr_net *net, int x, float rate)
{
    append(net, GR_OP_DROPOUT, "", x, GR_NONE)->rate = rate;
    return last(net);
}

int gr_nn_resize(gr_net *net, int planes, int like)
{
    append(net, GR_OP_RESIZE, "", planes, GR_NONE)->like = like;
    return last(net);
}

int gr_nn_doubt(gr_net *net, int logits)
{
    append(net, GR_OP_DOUBT, "", logits, GR_NONE)->channels = 1;
    return last(net);
}

void gr_nn_output(gr_net *net, int planes)
{
    assert(net->output_count < GR_NET_MAX_OUTPUTS);
    net->outputs[net->output_count++] = planes;
}

const char *gr_op_name(gr_op op)
{
    static const char *const names[GR_OP_COUNT] = {
        "input",     "conv",    "up-conv",    "norm",          "add",      "broadcast",
        "gate",      "dropout", "classify",   "resize",        "doubt",    "attend",
        "depthwise", "affine",  "batch-norm", "response-norm", "max-pool", "unpool"};
    return names[op];
}

void gr_net_randomise(const gr_net *net, float *weights, float deviation, gr_rng *rng)
{
    for (const gr_param *param = net->params; param < net->params + net->param_count; param++) {
        float fan_in = (float)param->count / (float)param->dims[0];
        float spread = deviation > 0 ? deviation : sqrtf(2 / fan_in);
        for (size_t i = 0; i < param->count; i++)
            weights[param->offset + i] = param->fill == GR_FILL_RANDOM
                                             ? spread * gr_rng_normal(rng)
                                             : (float)(param->fill == GR_FILL_ONE);
    }
}
