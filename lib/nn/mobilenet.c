/* The encoder's nodes have timm's names, after PREFIX. */
#include <grabar/mobilenet.h>
#include <grabar/safetensors.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

#define PREFIX "encoder."
#define RELU 0.0f
#define LINEAR 1.0f
#define EPSILON 1e-5f

enum { WIDEST = 576, STAGE_BLOCKS = 6 };

/* A universal inverted bottleneck. A kernel of 0 leaves that depthwise filter out. */
typedef struct {
    int first_kernel, middle_kernel, expansion;
} bottleneck;

static int finish(gr_net *net, const char *stem, const char *part, int x, float slope)
{
    char name[sizeof net->nodes->name];
    snprintf(name, sizeof name, PREFIX "%s%s", stem, part);
    return gr_nn_affine(net, name, x, slope);
}

static int plain_block(gr_net *net, const char *stem, int x, gr_conv conv)
{
    char name[sizeof net->nodes->name];
    snprintf(name, sizeof name, PREFIX "%s.conv", stem);
    return finish(net, stem, ".bn1", gr_nn_conv(net, name, x, conv), RELU);
}

/* A depthwise filter if it has no channels of its own. */
static int layer(gr_net *net, const char *block, const char *part, int x, gr_conv conv, float slope)
{
    char stem[24], name[sizeof net->nodes->name];
    snprintf(stem, sizeof stem, "%.10s.%.8s", block, part);
    snprintf(name, sizeof name, PREFIX "%s.conv", stem);
    x = conv.channels ? gr_nn_conv(net, name, x, conv)
                      : gr_nn_depthwise(net, name, x, conv.kernel, GR_MAX(conv.stride, 1));
    return finish(net, stem, ".bn", x, slope);
}

/* Its first block halves the size. */
static int stage(gr_net *net, int number, int x, int channels, const bottleneck *blocks)
{
    for (int i = 0; i < STAGE_BLOCKS; i++) {
        char name[32];
        snprintf(name, sizeof name, "blocks.%d.%d", number, i);
        bottleneck b = blocks[i];
        int input = x, wide = b.expansion * net->nodes[x].channels;
        if (b.first_kernel)
            x = layer(net, name, "dw_start", x, (gr_conv){.kernel = b.first_kernel}, LINEAR);
        x = layer(net, name, "pw_exp", x, (gr_conv){wide, .kernel = 1}, RELU);
        if (b.middle_kernel)
            x = layer(net, name, "dw_mid", x,
                      (gr_conv){.kernel = b.middle_kernel, .stride = i ? 1 : 2}, RELU);
        x = layer(net, name, "pw_proj", x, (gr_conv){channels, .kernel = 1}, LINEAR);
        x = i ? gr_nn_add(net, x, input) : x;
    }
    return x;
}

void gr_nn_mobilenet(gr_net *net, int levels[GR_MOBILENET_LEVELS], float pace)
{
    static const bottleneck stages[][STAGE_BLOCKS] = {
        {{5, 5, 3}, {0, 3, 2}, {0, 3, 2}, {0, 3, 2}, {0, 3, 2}, {3, 0, 4}},
        {{3, 3, 6}, {5, 5, 4}, {0, 5, 4}, {0, 5, 3}, {0, 3, 4}, {0, 3, 4}}};
    int x = levels[0] = gr_nn_input(net, 3);
    x = gr_nn_conv(net, PREFIX "conv_stem", x, (gr_conv){32, .stride = 2});
    x = levels[1] = finish(net, "bn1", "", x, RELU);
    x = plain_block(net, "blocks.0.0", x, (gr_conv){32, .stride = 2});
    x = levels[2] = plain_block(net, "blocks.0.1", x, (gr_conv){32, .kernel = 1});
    x = plain_block(net, "blocks.1.0", x, (gr_conv){96, .stride = 2});
    x = levels[3] = plain_block(net, "blocks.1.1", x, (gr_conv){64, .kernel = 1});
    int frozen_params = net->param_count;
    net->frozen_nodes = net->node_count;
    levels[4] = stage(net, 2, x, 96, stages[0]);
    levels[5] = stage(net, 3, levels[4], 128, stages[1]);
    for (int i = 0; i < net->param_count; i++)
        net->params[i].brake = i < frozen_params ? 1 : 1 - pace;
}

static int read_tensor(const gr_safetensors *file, const gr_node *node, const char *role,
                       const gr_param *like, float *values, gr_error *err)
{
    char name[64];
    snprintf(name, sizeof name, "%s.%s", node->name + strlen(PREFIX), role);
    gr_tensor_spec spec = {.name = name, .rank = like->rank};
    for (int axis = 0; axis < like->rank; axis++)
        spec.dims[axis] = (size_t)like->dims[axis];
    return gr_safetensors_read(file, spec, values, err);
}

/* timm's nets take (RGB in [0, 1] - mean) / deviation. Returns what that adds to the filter's
 * result. */
static float take_plain_rgb(float *filter, size_t count)
{
    static const float mean[] = {0.485f, 0.456f, 0.406f}, deviation[] = {0.229f, 0.224f, 0.225f};
    float offset = 0;
    for (size_t i = 0; i < count; i++) {
        size_t colour = 3 * i / count;
        offset += filter[i] * (0.5f - mean[colour]) / deviation[colour];
        filter[i] *= 0.5f / deviation[colour];
    }
    return offset;
}

/* Gives a filter length 1, so that one learning rate suits all. Returns the length that it had. */
static float normalise(float *filter, size_t count)
{
    float squares = 1e-30f;
    for (size_t i = 0; i < count; i++)
        squares += filter[i] * filter[i];
    for (size_t i = 0; i < count; i++)
        filter[i] /= sqrtf(squares);
    return sqrtf(squares);
}

static int load_layer(const gr_safetensors *file, const gr_net *net, const gr_node *norm,
                      float *weights, gr_error *err)
{
    const gr_node *conv = &net->nodes[norm->inputs[0]];
    const gr_param *filters = &net->params[conv->weight], *vector = &net->params[norm->weight];
    float *filter = weights + filters->offset, *gain = weights + vector->offset,
          *bias = weights + net->params[norm->bias].offset, mean[WIDEST], variance[WIDEST];
    if (read_tensor(file, conv, "weight", filters, filter, err) < 0 ||
        read_tensor(file, norm, "weight", vector, gain, err) < 0 ||
        read_tensor(file, norm, "bias", vector, bias, err) < 0 ||
        read_tensor(file, norm, "running_mean", vector, mean, err) < 0 ||
        read_tensor(file, norm, "running_var", vector, variance, err) < 0)
        return -1;
    size_t count = filters->count / (size_t)norm->channels;
    for (int c = 0; c < norm->channels; c++, filter += count) {
        float offset = conv->inputs[0] == 0 ? take_plain_rgb(filter, count) : 0;
        gain[c] /= sqrtf(GR_MAX(variance[c], 0) + EPSILON);
        bias[c] += gain[c] * (offset - mean[c]);
        gain[c] *= normalise(filter, count);
    }
    return 0;
}

int gr_mobilenet_load(const gr_net *net, float *weights, const char *path, gr_error *err)
{
    gr_safetensors *file = gr_safetensors_open(path, err);
    int rc = file ? 0 : -1;
    for (const gr_node *node = net->nodes; rc == 0 && node < net->nodes + net->node_count; node++)
        if (node->op == GR_OP_AFFINE && strncmp(node->name, PREFIX, strlen(PREFIX)) == 0)
            rc = load_layer(file, net, node, weights, err);
    gr_safetensors_close(file);
    return rc < 0 ? gr_wrap(err, "the backbone must be timm's mobilenetv4_conv_small") : 0;
}
