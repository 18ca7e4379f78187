/* The three architectures. grabar-model(5) describes them in words. */
#include <grabar/hand.h>
#include <grabar/mobilenet.h>

#include <stdio.h>

#define LEAKY 0.2f
#define RELU 0.0f
#define DROPOUT 0.1f

enum { LEVELS = 6 }; /* full size, then five halvings */

typedef struct {
    gr_net *net;
    gr_arch arch;
    bool no_gc, no_de;
} builder;

typedef struct {
    char text[32];
} label;

#define NAME(...) (make_label(__VA_ARGS__).text)

static label make_label(const char *stem, int number, const char *part)
{
    label name;
    snprintf(name.text, sizeof name.text, "%s%d%s", stem, number, part);
    return name;
}

/* Convolution, GroupNorm, activation; after enlarging x to the size of `like`, if there is one. */
static int any_block(builder b, const char *name, int x, int like, gr_conv conv, float slope)
{
    char part[40];
    conv.bias = b.arch == GR_ARCH_PAPER;
    snprintf(part, sizeof part, "%s.conv", name);
    x = like == GR_NONE ? gr_nn_conv(b.net, part, x, conv)
                        : gr_nn_up_conv(b.net, part, x, like, conv);
    /* Few groups keep the colour and contrast that tell skin from the rest. */
    int groups = b.arch == GR_ARCH_PAPER ? GR_MIN(conv.channels, 32) : 4;
    snprintf(part, sizeof part, "%s.norm", name);
    return gr_nn_norm(b.net, part, x, groups, slope);
}

static int block(builder b, const char *name, int x, gr_conv conv)
{
    return any_block(b, name, x, GR_NONE, conv, LEAKY);
}

static int channels_of(builder b, int x)
{
    return b.net->nodes[x].channels;
}

static int residual(builder b, const char *name, int x, int dilation)
{
    gr_conv conv = {channels_of(b, x), .dilation = dilation};
    return gr_nn_add(b.net, block(b, name, x, conv), x);
}

static int dilated_blocks(builder b, int x)
{
    static const int dilations[] = {2, 4, 2};
    for (int i = 0; i < 3; i++)
        x = block(b, NAME("middle", i + 1, ""), x,
                  (gr_conv){channels_of(b, x), .dilation = dilations[i]});
    return x;
}

/* Cao et al., GCNet. */
static int global_context(builder b, int stage, int x)
{
    if (b.no_gc)
        return x;
    int channels = channels_of(b, x);
    int scores = gr_nn_classify(b.net, NAME("context", stage, ".scores"), x, 1);
    int pixel = gr_nn_attend(b.net, x, scores);
    gr_conv squeeze = {GR_ROUND_UP(channels / 4, GR_NN_BLOCK), .kernel = 1, .bias = true};
    gr_conv expand = {channels, .kernel = 1, .bias = true, .starts_at_zero = true};
    pixel = gr_nn_conv(b.net, NAME("context", stage, ".squeeze"), pixel, squeeze);
    pixel = gr_nn_norm(b.net, NAME("context", stage, ".norm"), pixel, 1, RELU);
    pixel = gr_nn_conv(b.net, NAME("context", stage, ".expand"), pixel, expand);
    return gr_nn_broadcast(b.net, x, pixel);
}

/* Eq. 1: fine detail counts for more where the coarser prediction is unsure. */
static int enhance_detail(builder b, int skip, int coarse_logits)
{
    if (b.no_de || coarse_logits == GR_NONE)
        return skip;
    return gr_nn_gate(b.net, skip, gr_nn_resize(b.net, gr_nn_doubt(b.net, coarse_logits), skip));
}

static int paper_head(builder b, int stage, int x, int channels, int classes)
{
    x = gr_nn_dropout(b.net, block(b, NAME("head", stage, ""), x, (gr_conv){.channels = channels}),
                      DROPOUT);
    return gr_nn_classify(b.net, NAME("head", stage, ".logits"), x, classes);
}

static void paper_segmenter(builder b)
{
    int skips[4];
    int x = gr_nn_input(b.net, 3);
    for (int i = 0; i < 4; i++)
        x = skips[i] = block(b, NAME("down", i, ""), x, (gr_conv){32 << i, .stride = i ? 2 : 1});
    x = dilated_blocks(b, x);
    for (int stage = 1, i = 3; i > 0; stage++, i--)
        x = any_block(b, NAME("up", stage, ""), gr_nn_add(b.net, x, skips[i]), skips[i - 1],
                      (gr_conv){.channels = 16 << i}, RELU);
    gr_nn_output(b.net, paper_head(b, 1, gr_nn_add(b.net, x, skips[0]), 32, 2));
}

static void paper_occlusion(builder b)
{
    static const int kernels[LEVELS] = {3, 3, 4, 4, 5, 5};
    int skips[LEVELS], heads[LEVELS] = {GR_NONE};
    int x = gr_nn_input(b.net, 6);
    for (int i = 0; i < LEVELS; i++)
        x = skips[i] = block(b, NAME("down", i, ""), x,
                             (gr_conv){16 << i, .kernel = kernels[i], .stride = i ? 2 : 1});
    x = dilated_blocks(b, x);
    for (int stage = 1; stage < LEVELS; stage++) {
        int skip = skips[LEVELS - 1 - stage];
        gr_conv conv = {.channels = channels_of(b, skip)};
        if (stage <= 3)
            x = global_context(b, stage, x);
        x = gr_nn_up_conv(b.net, NAME("up", stage, ""), x, skip, conv);
        x = gr_nn_add(b.net, x, enhance_detail(b, skip, heads[stage - 1]));
        x = block(b, NAME("merge", stage, ""), x, conv);
        heads[stage] = paper_head(b, stage, x, 16, 3);
    }
    for (int stage = LEVELS - 1; stage > 0; stage--)
        gr_nn_output(b.net, heads[stage]);
}

/* Both light nets are one U shape that works at half size and below. Its arithmetic lies in the
 * layers that the kernels compute with a quarter of the multiplications: plain 3x3 convolutions,
 * and those that follow an enlargement. */
static void light_net(builder b, int inputs, int classes, bool occlusion)
{
    static const int both_widths[][LEVELS] = {{0, 16, 16, 48, 64, 96}, {0, 16, 32, 64, 96, 96}};
    const int *widths = both_widths[occlusion];
    int skips[LEVELS], heads[LEVELS] = {GR_NONE}, parts = GR_NONE;
    int x = skips[0] = gr_nn_input(b.net, inputs);
    for (int i = 1; i < LEVELS; i++) {
        x = block(b, NAME("down", i, ""), x, (gr_conv){widths[i], .stride = 2});
        for (int repeat = 1; repeat <= GR_MIN(i - 1, 2); repeat++)
            x = residual(b, NAME("down", i, repeat == 1 ? "a" : "b"), x, 1);
        skips[i] = x;
    }
    for (int stage = 1; stage < LEVELS - 1; stage++) {
        int skip = skips[LEVELS - 1 - stage];
        gr_conv conv = {.channels = channels_of(b, skip)};
        if (stage <= (occlusion ? 3 : 1))
            x = global_context(b, stage, x);
        x = any_block(b, NAME("up", stage, ""), x, skip, conv, LEAKY);
        x = gr_nn_add(b.net, x, occlusion ? enhance_detail(b, skip, heads[stage - 1]) : skip);
        conv.kernel = stage == LEVELS - 2 ? 1 : 3;
        x = block(b, NAME("merge", stage, ""), x, conv);
        if (occlusion || stage == LEVELS - 2)
            heads[stage] = gr_nn_classify(b.net, NAME("head", stage, ".logits"), x, classes);
        if (occlusion && stage == LEVELS - 3)
            parts = gr_nn_classify(b.net, "parts.logits", x, GR_HAND_PARTS);
    }
    gr_nn_output(b.net, gr_nn_resize(b.net, heads[LEVELS - 2], skips[0]));
    for (int stage = LEVELS - 3; occlusion && stage > 0; stage--)
        gr_nn_output(b.net, heads[stage]);
    if (occlusion)
        gr_nn_output(b.net, parts);
}

static void mobile_segmenter(builder b)
{
    static const int widths[LEVELS] = {0, 16, 16, 32, 64, 96};
    int levels[GR_MOBILENET_LEVELS], x = GR_NONE;
    gr_nn_mobilenet(b.net, levels, 0.04f);
    for (int stage = 0, i = LEVELS - 1; i > 0; stage++, i--) {
        gr_conv conv = {.channels = widths[i]}, pointwise = {widths[i], .kernel = 1};
        int skip = block(b, NAME("skip", stage, ""), levels[i], pointwise);
        if (stage == 0) {
            x = global_context(b, 1, skip);
            continue;
        }
        x = gr_nn_add(b.net, any_block(b, NAME("up", stage, ""), x, skip, conv, LEAKY), skip);
        x = block(b, NAME("merge", stage, ""), x, i == 1 ? pointwise : conv);
    }
    gr_nn_output(b.net,
                 gr_nn_resize(b.net, gr_nn_classify(b.net, "head4.logits", x, 2), levels[0]));
}

void gr_hand_define(gr_net *net, gr_hand_design design, gr_hand_net which)
{
    bool occlusion = which == GR_OCCLUSION;
    builder b = {net, design.arch, occlusion && design.no_gc, occlusion && design.no_de};
    *net = (gr_net){0};
    if (design.arch == GR_ARCH_PAPER && occlusion)
        paper_occlusion(b);
    else if (design.arch == GR_ARCH_PAPER)
        paper_segmenter(b);
    else if (occlusion)
        light_net(b, 6, 3, true);
    else if (design.arch == GR_ARCH_LIGHT)
        light_net(b, 3, 2, false);
    else
        mobile_segmenter(b);
}

int gr_arch_size(gr_arch arch)
{
    return arch == GR_ARCH_PAPER ? 320 : 160;
}

bool gr_arch_has_window(gr_arch arch)
{
    return arch != GR_ARCH_PAPER;
}

const char *gr_arch_name(gr_arch arch)
{
    static const char *const names[GR_ARCH_COUNT] = {"light", "paper", "mobile"};
    return names[arch];
}

const char *gr_hand_net_name(gr_hand_net net)
{
    return net == GR_SEGMENTER ? "hand" : "occlusion";
}
