/* Each operator in ONNX's terms. The patterns are the ones that runtimes know from PyTorch. */
#include "graph.h"

#include <stdlib.h>
#include <string.h>

#define EPSILON 1e-5f
#define RESULT "logits"

typedef struct {
    onnx_graph graph;
    const gr_net *net;
    const float *weights;
    gr_plan *plan; /* gives the shapes, when the size is fixed */
    onnx_value values[GR_NET_MAX_NODES];
} exporter;

/* The arguments are the fields of an onnx_node. */
#define EMIT(e, ...) gr_onnx_node(&(e)->graph, (onnx_node){.type = __VA_ARGS__})
#define INTEGERS(e, ...) gr_onnx_integers(&(e)->graph, ONNX_INTS(__VA_ARGS__))

static onnx_value binary(exporter *e, const char *type, onnx_value a, onnx_value b)
{
    return EMIT(e, type, .inputs = {a, b});
}

static onnx_value scalar(exporter *e, float value)
{
    return gr_onnx_floats(&e->graph, NULL, (onnx_ints){0}, &value);
}

static onnx_value filled(exporter *e, int count, float value)
{
    gr_error err;
    float *values = gr_alloc((size_t)count, sizeof *values, &err);
    e->graph.failed |= !values;
    if (!values)
        return (onnx_value){""};
    for (int i = 0; i < count; i++)
        values[i] = value;
    onnx_value vector = gr_onnx_floats(&e->graph, NULL, ONNX_INTS(count), values);
    free(values);
    return vector;
}

/* A rank above the parameter's own pads its shape with ones. */
static onnx_value parameter(exporter *e, int index, int rank)
{
    if (index == GR_NONE)
        return (onnx_value){""};
    const gr_param *param = &e->net->params[index];
    onnx_ints dims = {.count = rank};
    for (int i = 0; i < rank; i++)
        dims.items[i] = i < param->rank ? param->dims[i] : 1;
    return gr_onnx_floats(&e->graph, param->name, dims, e->weights + param->offset);
}

static onnx_value shape_of(exporter *e, int node)
{
    if (!e->plan)
        return EMIT(e, "Shape", .inputs = {e->values[node]});
    gr_shape shape = gr_plan_shape(e->plan, node);
    return INTEGERS(e, 1, shape.channels, shape.height, shape.width);
}

static onnx_value two_sizes(exporter *e, int node, int first)
{
    return EMIT(e, "Slice",
                .inputs = {shape_of(e, node), INTEGERS(e, first), INTEGERS(e, first + 2)});
}

static onnx_value resize(exporter *e, const gr_node *node)
{
    int x = node->inputs[0];
    onnx_value none = {""}, scales = none, sizes = none;
    if (e->plan) {
        gr_shape from = gr_plan_shape(e->plan, x), to = gr_plan_shape(e->plan, node->like);
        if (to.width == 2 * from.width && to.height == 2 * from.height)
            scales = gr_onnx_floats(&e->graph, NULL, ONNX_INTS(4), (float[]){1, 1, 2, 2});
        else
            sizes = INTEGERS(e, 1, from.channels, to.height, to.width);
    } else {
        onnx_value outer = two_sizes(e, x, 0), inner = two_sizes(e, node->like, 2);
        sizes = EMIT(e, "Concat", .inputs = {outer, inner}, .attributes = {{"axis", .integer = 0}});
    }
    return EMIT(e, "Resize", .inputs = {e->values[x], none, scales, sizes},
                .attributes = {{"mode", .text = "linear"},
                               {"coordinate_transformation_mode", .text = "half_pixel"}});
}

static onnx_value convolve(exporter *e, const gr_node *node, onnx_value x)
{
    int pad = node->dilation * ((node->kernel - 1) / 2);
    const char *name = strcmp(node->name, RESULT) == 0 ? NULL : node->name;
    onnx_value weight = parameter(e, node->weight, 4), bias = parameter(e, node->bias, 1);
    return EMIT(
        e, "Conv", .inputs = {x, weight, bias}, .output = name,
        .attributes = {{"kernel_shape", .ints = ONNX_INTS(node->kernel, node->kernel)},
                       {"strides", .ints = ONNX_INTS(node->stride, node->stride)},
                       {"dilations", .ints = ONNX_INTS(node->dilation, node->dilation)},
                       {"pads", .ints = ONNX_INTS(pad, pad, pad, pad)},
                       {"group", .integer = node->op == GR_OP_DEPTHWISE ? node->channels : 1}});
}

static onnx_value instance_norm(exporter *e, onnx_value x, onnx_value scale, onnx_value shift)
{
    return EMIT(e, "InstanceNormalization", .inputs = {x, scale, shift},
                .attributes = {{"epsilon", .real = EPSILON}});
}

static onnx_value affine(exporter *e, const gr_node *node, onnx_value x)
{
    x = binary(e, "Mul", x, parameter(e, node->weight, 3));
    return binary(e, "Add", x, parameter(e, node->bias, 3));
}

/* This opset has no GroupNormalization: a group is normalised as if it were one channel. */
static onnx_value group_norm(exporter *e, const gr_node *node, onnx_value x)
{
    if (node->groups == node->channels) {
        onnx_value scale = parameter(e, node->weight, 1);
        return instance_norm(e, x, scale, parameter(e, node->bias, 1));
    }
    onnx_value ones = filled(e, node->groups, 1), zeros = filled(e, node->groups, 0);
    x = instance_norm(e, binary(e, "Reshape", x, INTEGERS(e, 0, node->groups, -1)), ones, zeros);
    return affine(e, node, binary(e, "Reshape", x, shape_of(e, node->inputs[0])));
}

static onnx_value activate(exporter *e, onnx_value x, float slope)
{
    if (slope == 1)
        return x;
    if (slope == 0)
        return EMIT(e, "Relu", .inputs = {x});
    return EMIT(e, "LeakyRelu", .inputs = {x}, .attributes = {{"alpha", .real = slope}});
}

static onnx_value softmax(exporter *e, onnx_value x, int axis)
{
    return EMIT(e, "Softmax", .inputs = {x}, .attributes = {{"axis", .integer = axis}});
}

static onnx_value doubt(exporter *e, onnx_value logits)
{
    onnx_value confidence = EMIT(e, "ReduceMax", .inputs = {softmax(e, logits, 1)},
                                 .attributes = {{"axes", .ints = ONNX_INTS(1)}});
    onnx_value scaled = binary(e, "Mul", confidence, scalar(e, -1.5f));
    return binary(e, "Add", scaled, scalar(e, 2));
}

static onnx_value attend(exporter *e, onnx_value x, onnx_value scores)
{
    onnx_value rows = INTEGERS(e, 0, 0, -1);
    onnx_value weights = softmax(e, binary(e, "Reshape", scores, rows), 2);
    onnx_value column = binary(e, "Reshape", weights, INTEGERS(e, 0, -1, 1));
    onnx_value average = binary(e, "MatMul", binary(e, "Reshape", x, rows), column);
    return binary(e, "Reshape", average, INTEGERS(e, 0, 0, 1, 1));
}

static onnx_value batch_norm(exporter *e, const gr_node *node, onnx_value x)
{
    const int params[] = {node->weight, node->bias, node->statistics, node->statistics + 1};
    onnx_node norm = {"BatchNormalization", {x}, .attributes = {{"epsilon", .real = EPSILON}}};
    for (size_t i = 0; i < GR_COUNT(params); i++)
        norm.inputs[1 + i] = parameter(e, params[i], 1);
    return gr_onnx_node(&e->graph, norm);
}

static onnx_value response_norm(exporter *e, onnx_value x)
{
    onnx_value half = scalar(e, 127.5f);
    return EMIT(
        e, "LRN", .inputs = {binary(e, "Add", binary(e, "Mul", x, half), half)},
        .attributes = {{"size", .integer = 5}, {"alpha", .real = 1e-4f}, {"beta", .real = 0.75f}});
}

/* The name of a pool's second result: where its maxima were. */
static onnx_value places_of(const exporter *e, const gr_node *pool)
{
    onnx_value name;
    snprintf(name.text, sizeof name.text, "places%d", (int)(pool - e->net->nodes));
    return name;
}

static onnx_value max_pool(exporter *e, const gr_node *node, onnx_value x)
{
    return EMIT(e, "MaxPool", .inputs = {x}, .second_output = places_of(e, node),
                .attributes = {{"kernel_shape", .ints = ONNX_INTS(2, 2)},
                               {"strides", .ints = ONNX_INTS(2, 2)},
                               {"ceil_mode", .integer = 1}});
}

/* MaxUnpool is not defined to undo a pool of odd size, so this scatters into zeros. */
static onnx_value unpool(exporter *e, const gr_node *node, onnx_value x)
{
    onnx_value flat = INTEGERS(e, -1), shape = EMIT(e, "Shape", .inputs = {e->values[node->like]});
    onnx_value zeros = binary(e, "Reshape", EMIT(e, "ConstantOfShape", .inputs = {shape}), flat);
    onnx_value places = binary(e, "Reshape", places_of(e, &e->net->nodes[node->inputs[1]]), flat);
    x = binary(e, "Reshape", x, flat);
    return binary(e, "Reshape", EMIT(e, "ScatterElements", .inputs = {zeros, places, x}), shape);
}

static onnx_value translate(exporter *e, const gr_node *node)
{
    onnx_value x = e->values[GR_MAX(node->inputs[0], 0)], y = e->values[GR_MAX(node->inputs[1], 0)];
    switch (node->op) {
    case GR_OP_CONV:
    case GR_OP_DEPTHWISE:
    case GR_OP_CLASSIFY:
        return convolve(e, node, x);
    case GR_OP_UP_CONV:
        return convolve(e, node, resize(e, node));
    case GR_OP_NORM:
        return activate(e, group_norm(e, node, x), node->slope);
    case GR_OP_AFFINE:
        return activate(e, affine(e, node, x), node->slope);
    case GR_OP_BATCH_NORM:
        return activate(e, batch_norm(e, node, x), node->slope);
    case GR_OP_RESPONSE_NORM:
        return response_norm(e, x);
    case GR_OP_MAX_POOL:
        return max_pool(e, node, x);
    case GR_OP_UNPOOL:
        return unpool(e, node, x);
    case GR_OP_ADD:
    case GR_OP_BROADCAST:
        return binary(e, "Add", x, y);
    case GR_OP_GATE:
        return binary(e, "Mul", x, y);
    case GR_OP_RESIZE:
        return resize(e, node);
    case GR_OP_DOUBT:
        return doubt(e, x);
    case GR_OP_ATTEND:
        return attend(e, x, y);
    case GR_OP_INPUT:
    case GR_OP_DROPOUT:
    case GR_OP_COUNT:
        break;
    }
    return x;
}

static void declare(exporter *e, bool is_output, const char *name, int node)
{
    gr_shape any = {.channels = e->net->nodes[node].channels};
    gr_onnx_port(&e->graph, is_output, name, e->plan ? gr_plan_shape(e->plan, node) : any);
}

/* Only what the result depends on: the other heads serve training. */
static void translate_net(exporter *e)
{
    int result = e->net->outputs[0];
    bool needed[GR_NET_MAX_NODES] = {false};
    needed[result] = true;
    for (int i = result; i > 0; i--) {
        const gr_node *node = &e->net->nodes[i];
        const int sources[] = {node->inputs[0], node->inputs[1], node->like};
        for (size_t k = 0; k < GR_COUNT(sources); k++)
            needed[GR_MAX(sources[k], 0)] |= needed[i];
    }
    e->values[0] = (onnx_value){"input"};
    for (int i = 1; i <= result; i++)
        if (needed[i])
            e->values[i] = translate(e, &e->net->nodes[i]);
    EMIT(e, "Identity", .inputs = {e->values[result]}, .output = RESULT);
    declare(e, false, "input", 0);
    declare(e, true, RESULT, result);
}

int gr_onnx_write(const char *path, const gr_net *net, const float *weights,
                  gr_onnx_options options, gr_error *err)
{
    exporter e = {.net = net, .weights = weights};
    gr_plan_options size = {.width = options.width, .height = options.height};
    if ((size.width || size.height) && !(e.plan = gr_plan_new(net, size, err)))
        return -1;
    translate_net(&e);
    gr_plan_free(e.plan);
    return gr_onnx_save(&e.graph, path, &options, err);
}
