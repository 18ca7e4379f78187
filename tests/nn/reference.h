/* Every operator straight from its definition, in doubles, with all values as planes. */
#ifndef TESTS_NN_REFERENCE_H
#define TESTS_NN_REFERENCE_H

#include <grabar/nn.h>

#include <math.h>
#include <stdlib.h>

typedef struct {
    int width, height, channels;
    double *values;
} tensor;

#define EACH_VALUE(t, c, y, x)               \
    for (int c = 0; c < (t).channels; c++)   \
        for (int y = 0; y < (t).height; y++) \
            for (int x = 0; x < (t).width; x++)

static double *at(tensor t, int c, int y, int x)
{
    return &t.values[(c * t.height + y) * t.width + x];
}

static tensor tensor_new(int width, int height, int channels)
{
    return (tensor){width, height, channels,
                    calloc((size_t)width * height * channels, sizeof(double))};
}

static double interpolate(tensor t, int c, double y, double x)
{
    double sum = 0;
    y = fmin(fmax(y, 0), t.height - 1);
    x = fmin(fmax(x, 0), t.width - 1);
    for (int j = (int)y; j <= (int)ceil(y); j++)
        for (int i = (int)x; i <= (int)ceil(x); i++)
            sum += *at(t, c, j, i) * (1 - fabs(y - j)) * (1 - fabs(x - i));
    return sum;
}

static tensor reference_resize(tensor in, tensor like)
{
    tensor out = tensor_new(like.width, like.height, in.channels);
    EACH_VALUE (out, c, y, x)
        *at(out, c, y, x) = interpolate(in, c, (y + 0.5) * in.height / out.height - 0.5,
                                        (x + 0.5) * in.width / out.width - 0.5);
    return out;
}

static tensor reference_conv(tensor in, const gr_node *node, const double *weights,
                             const double *bias)
{
    int k = node->kernel, d = node->dilation, s = node->stride, padding = d * ((k - 1) / 2);
    tensor out = tensor_new((in.width + 2 * padding - d * (k - 1) - 1) / s + 1,
                            (in.height + 2 * padding - d * (k - 1) - 1) / s + 1, node->channels);
    bool depthwise = node->op == GR_OP_DEPTHWISE;
    tensor filter = {k, k, depthwise ? 1 : in.channels, NULL};
    EACH_VALUE (out, c, y, x) {
        const double *weight = weights + c * filter.channels * k * k;
        double sum = bias ? bias[c] : 0;
        EACH_VALUE (filter, i, ky, kx) {
            int v = y * s + ky * d - padding, u = x * s + kx * d - padding;
            if (v >= 0 && v < in.height && u >= 0 && u < in.width)
                sum += *weight * *at(in, depthwise ? c : i, v, u);
            weight++;
        }
        *at(out, c, y, x) = sum;
    }
    return out;
}

static void reference_norm(tensor out, tensor in, const gr_node *node, const double *gain,
                           const double *bias)
{
    int plane = in.width * in.height,
        count = node->groups ? plane * in.channels / node->groups : plane;
    for (int first = 0; first < plane * in.channels; first += count) {
        double mean = 0, variance = 0;
        for (int i = first; i < first + count; i++)
            mean += in.values[i] / count;
        for (int i = first; i < first + count; i++)
            variance += (in.values[i] - mean) * (in.values[i] - mean) / count;
        for (int i = first; i < first + count; i++) {
            double z =
                (in.values[i] - mean) / sqrt(variance + 1e-5) * gain[i / plane] + bias[i / plane];
            out.values[i] = z > 0 ? z : z * node->slope;
        }
    }
}

/* `running` is the means and then the variances, or NULL. */
static void reference_affine(tensor out, tensor in, const gr_node *node, const double *gain,
                             const double *bias, const double *running)
{
    EACH_VALUE (out, c, y, x) {
        double z = *at(in, c, y, x);
        z = running ? (z - running[c]) / sqrt(running[in.channels + c] + 1e-5) : z;
        z = z * gain[c] + bias[c];
        *at(out, c, y, x) = z > 0 ? z : z * node->slope;
    }
}

/* The index of the first largest value of a 2x2 square. */
static ptrdiff_t largest_in_square(tensor t, int c, int y, int x)
{
    const double *best = at(t, c, 2 * y, 2 * x);
    for (int v = 2 * y; v < GR_MIN(2 * y + 2, t.height); v++)
        for (int u = 2 * x; u < GR_MIN(2 * x + 2, t.width); u++)
            best = *at(t, c, v, u) > *best ? at(t, c, v, u) : best;
    return best - t.values;
}

static tensor reference_pool(tensor in)
{
    tensor out = tensor_new((in.width + 1) / 2, (in.height + 1) / 2, in.channels);
    EACH_VALUE (out, c, y, x)
        *at(out, c, y, x) = in.values[largest_in_square(in, c, y, x)];
    return out;
}

static tensor reference_unpool(tensor in, tensor before_pool)
{
    tensor out = tensor_new(before_pool.width, before_pool.height, in.channels);
    EACH_VALUE (in, c, y, x)
        out.values[largest_in_square(before_pool, c, y, x)] = *at(in, c, y, x);
    return out;
}

static tensor reference_attend(tensor in, tensor scores)
{
    tensor out = tensor_new(1, 1, in.channels);
    double total = 0;
    EACH_VALUE (scores, c, y, x)
        total += exp(*at(scores, c, y, x));
    EACH_VALUE (in, c, y, x)
        out.values[c] += *at(in, c, y, x) * exp(*at(scores, 0, y, x)) / total;
    return out;
}

static double reference_pointwise(gr_op op, tensor a, tensor b, int c, int y, int x)
{
    double total = 0, largest = 0;
    switch (op) {
    case GR_OP_ADD:
        return *at(a, c, y, x) + *at(b, c, y, x);
    case GR_OP_BROADCAST:
        return *at(a, c, y, x) + *at(b, c, 0, 0);
    case GR_OP_GATE:
        return *at(a, c, y, x) * *at(b, 0, y, x);
    case GR_OP_DOUBT:
        for (int k = 0; k < a.channels; k++) {
            total += exp(*at(a, k, y, x));
            largest = fmax(largest, exp(*at(a, k, y, x)));
        }
        return 2 - 1.5 * largest / total;
    case GR_OP_RESPONSE_NORM:
        for (int k = 0; k < a.channels; k++)
            total += abs(k - c) <= 2 ? pow(255 * (*at(a, k, y, x) + 1) / 2, 2) : 0;
        return 255 * (*at(a, c, y, x) + 1) / 2 / pow(1 + 1e-4 * total / 5, 0.75);
    default:
        return *at(a, c, y, x);
    }
}

static tensor reference_node(const gr_net *net, const gr_node *node, const double *weights,
                             const tensor *values, bool training)
{
    tensor a = values[node->inputs[0]], b = values[GR_MAX(node->inputs[1], 0)];
    const double *weight = node->weight < 0 ? NULL : weights + net->params[node->weight].offset;
    const double *bias = node->bias < 0 ? NULL : weights + net->params[node->bias].offset;
    if (node->op == GR_OP_ATTEND)
        return reference_attend(a, b);
    if (node->op == GR_OP_MAX_POOL)
        return reference_pool(a);
    if (node->op == GR_OP_UNPOOL)
        return reference_unpool(a, values[node->like]);
    if (node->op == GR_OP_RESIZE)
        return reference_resize(a, values[node->like]);
    if (node->op == GR_OP_UP_CONV && weight) {
        tensor large = reference_resize(a, values[node->like]),
               out = reference_conv(large, node, weight, bias);
        free(large.values);
        return out;
    }
    if (node->kernel && weight)
        return reference_conv(a, node, weight, bias);
    tensor out = tensor_new(a.width, a.height, node->channels);
    const double *running =
        node->statistics < 0 || training ? NULL : weights + net->params[node->statistics].offset;
    if (weight && bias && (running || node->op == GR_OP_AFFINE))
        reference_affine(out, a, node, weight, bias, running);
    else if (weight && bias)
        reference_norm(out, a, node, weight, bias);
    else
        EACH_VALUE (out, c, y, x)
            *at(out, c, y, x) = reference_pointwise(node->op, a, b, c, y, x);
    return out;
}

/* Fills values[1...] from values[0]; dropout is left out, and a batch has one sample. */
static void reference_forward(const gr_net *net, const double *weights, tensor *values,
                              bool training)
{
    for (int i = 1; i < net->node_count; i++) {
        free(values[i].values);
        values[i] = reference_node(net, &net->nodes[i], weights, values, training);
    }
}

#endif
