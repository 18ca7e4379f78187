/* The three architectures. grabar-model(5) describes them in words. */
#include <grabar/mobilenet.h>
#include <grabar/scene.h>

#include <math.h>

#define RELU 0.0f
#define LINEAR 1.0f

enum { LEVELS = GR_MOBILENET_LEVELS, HEAD_LEVEL = 2, AID_LEVEL = 4 };

/* Convolution, BatchNorm, activation; after enlarging x to the size of `like`, if there is one. */
static int any_block(gr_net *net, const char *stem, int number, int x, int like, gr_conv conv,
                     float slope)
{
    char name[sizeof net->nodes->name];
    snprintf(name, sizeof name, "%s%d.conv", stem, number);
    x = like == GR_NONE ? gr_nn_conv(net, name, x, conv) : gr_nn_up_conv(net, name, x, like, conv);
    snprintf(name, sizeof name, "%s%d.norm", stem, number);
    return gr_nn_batch_norm(net, name, x, slope);
}

static int block(gr_net *net, const char *stem, int number, int x, gr_conv conv)
{
    return any_block(net, stem, number, x, GR_NONE, conv, RELU);
}

static int residual(gr_net *net, const char *stem, int number, int x, int dilation)
{
    gr_conv conv = {net->nodes[x].channels, .dilation = dilation};
    return gr_nn_add(net, block(net, stem, number, x, conv), x);
}

/* Bayesian SegNet-Basic. */
static void segnet(gr_net *net, int classes)
{
    const gr_conv conv = {64, .kernel = 7, .bias = true};
    int pools[5];
    gr_nn_input(net, 3);
    int x = gr_nn_response_norm(net);
    for (int i = 1; i <= 4; i++) {
        x = pools[i] = gr_nn_max_pool(net, block(net, "encode", i, x, conv));
        x = i >= 3 ? gr_nn_dropout(net, x, 0.5f) : x;
    }
    for (int i = 4; i >= 1; i--) {
        x = any_block(net, "decode", i, gr_nn_unpool(net, x, pools[i]), GR_NONE, conv, LINEAR);
        x = i >= 3 ? gr_nn_dropout(net, x, 0.5f) : x;
    }
    gr_nn_output(net, gr_nn_classify(net, "logits", x, classes));
}

/* Plain 3x3 convolutions, which learn quickly from nothing. */
static void light_encoder(gr_net *net, int levels[LEVELS])
{
    static const int widths[LEVELS] = {3, 16, 32, 64, 96, 96};
    int x = levels[0] = gr_nn_input(net, 3);
    for (int i = 1; i < LEVELS; i++) {
        x = block(net, "down", i, x, (gr_conv){widths[i], .stride = 2});
        x = i >= 3 ? residual(net, "near", i, x, 1) : x;
        levels[i] = x = i >= 4 ? residual(net, "far", i, x, 2) : x;
    }
}

/* Only the last layer follows the dropout, so a sample costs little. The loss is taken at twice its
 * resolution, which teaches the logits to place an edge between their pixels. */
static void decoder(gr_net *net, const int levels[LEVELS], int classes)
{
    static const int widths[LEVELS] = {0, 0, 32, 64, 96, 96};
    int x = GR_NONE, aid = GR_NONE;
    for (int i = LEVELS - 1; i >= HEAD_LEVEL; i--) {
        gr_conv conv = {.channels = widths[i]};
        int skip = block(net, "skip", i, levels[i], (gr_conv){widths[i], .kernel = 1});
        x = x == GR_NONE ? skip
                         : gr_nn_add(net, any_block(net, "up", i, x, skip, conv, RELU), skip);
        x = block(net, "merge", i, x, conv);
        if (i == AID_LEVEL)
            aid = gr_nn_classify(net, "coarse_logits", x, classes);
    }
    int logits = gr_nn_classify(net, "logits", gr_nn_dropout(net, x, 0.1f), classes);
    gr_nn_output(net, logits);
    gr_nn_output(net, gr_nn_resize(net, logits, levels[HEAD_LEVEL - 1]));
    gr_nn_output(net, aid);
}

void gr_scene_define(gr_net *net, gr_scene_arch arch, int classes)
{
    int levels[LEVELS];
    *net = (gr_net){0};
    if (arch == GR_SCENE_SEGNET) {
        segnet(net, classes);
        return;
    }
    if (arch == GR_SCENE_MOBILE)
        gr_nn_mobilenet(net, levels, 0.015f);
    else
        light_encoder(net, levels);
    decoder(net, levels, classes);
}

/* A 4:3 frame becomes 480x360, or 640x480. */
int gr_scene_arch_size(gr_scene_arch arch)
{
    return arch == GR_SCENE_SEGNET ? 416 : 554;
}

/* An enlargement must be by exactly 2 to line up with the level that it joins; unpooling always
 * does. */
int gr_scene_grain(gr_scene_arch arch)
{
    return arch == GR_SCENE_SEGNET ? 8 : 1 << (LEVELS - 1);
}

gr_shape gr_scene_input_shape(const gr_scene_design *design, int width, int height)
{
    int grain = gr_scene_grain(design->arch);
    double side = (double)design->size / grain, stretch = sqrt((double)width / height);
    stretch = GR_CLAMP(stretch, 1 / side, side); /* a sliver would grow without bound */
    return (gr_shape){grain * (int)lround(side * stretch), grain * (int)lround(side / stretch), 3};
}
