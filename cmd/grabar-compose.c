#include <grabar/compose.h>

#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    gr_compose_style style;
    bool truth;
    bool named_pred; /* --pred outranks a probability that the sample carries */
} settings;

static int missing(const gr_sample *sample, const char *predicted, const char *truth, gr_error *err)
{
    if (gr_sample_has(sample, truth))
        return gr_fail(err,
                       "no '%s' layer: run grabar-infer first, or use the true '%s' with --truth",
                       predicted, truth);
    return gr_fail(err, "no '%s' layer: run grabar-infer first, or give --%s", predicted,
                   predicted);
}

static int read_occlusion(gr_compose_layers *in, gr_sample *sample, const settings *s,
                          gr_error *err)
{
    if (!s->truth && !s->named_pred && gr_sample_has(sample, "pred-prob"))
        in->probability = gr_sample_grey(sample, "pred-prob", err);
    else if (s->truth || gr_sample_has(sample, "pred"))
        in->occlusion = gr_sample_occlusion(sample, s->truth ? "mask" : "pred", err);
    else
        return missing(sample, "pred", "mask", err);
    return in->probability || in->occlusion ? 0 : -1;
}

static int read_layers(gr_compose_layers *in, gr_sample *sample, const settings *s, gr_error *err)
{
    in->frame = gr_sample_rgb(sample, "image", err);
    in->object = in->frame ? gr_sample_object(sample, err) : NULL;
    if (!in->object)
        return -1;
    switch (s->style.method) {
    case GR_COMPOSE_OCCLUSION:
        return read_occlusion(in, sample, s, err);
    case GR_COMPOSE_OVER:
        return 0;
    case GR_COMPOSE_DEPTH:
        in->depth = gr_sample_depth(sample, "depth", err);
        in->object_depth = in->depth ? gr_sample_depth(sample, "object-depth", err) : NULL;
        return in->object_depth ? 0 : -1;
    default:
        if (!s->truth && !gr_sample_has(sample, "pred-hand"))
            return missing(sample, "pred-hand", "hand", err);
        in->hand = gr_sample_binary(sample, s->truth ? "hand" : "pred-hand", err);
        return in->hand ? 0 : -1;
    }
}

static unsigned needs(const settings *s)
{
    unsigned always = GR_NEEDS(IMAGE) | GR_NEEDS(OBJECT);
    switch (s->style.method) {
    case GR_COMPOSE_OCCLUSION:
        return always | (s->truth ? GR_NEEDS(MASK) : GR_NEEDS(PRED));
    case GR_COMPOSE_OVER:
        return always;
    case GR_COMPOSE_DEPTH:
        return always | GR_NEEDS(DEPTH) | GR_NEEDS(OBJECT_DEPTH);
    default:
        return always | (s->truth ? GR_NEEDS(HAND) : GR_NEEDS(PRED_HAND));
    }
}

static int compose(const gr_item *item, gr_error *err)
{
    const settings *s = item->context;
    gr_compose_layers in = {0};
    gr_image out;
    if (read_layers(&in, item->sample, s, err) < 0 ||
        gr_image_new(&out, in.frame->width, in.frame->height, 3, err) < 0)
        return -1;
    if (gr_compose(&out, &in, &s->style, err) < 0) {
        gr_image_free(&out);
        return -1;
    }
    return gr_sample_set(item->sample, "composite", &out, err);
}

static bool parse_color(gr_color *color, const char *text)
{
    text += *text == '#';
    unsigned long rgb = strtoul(text, NULL, 16);
    *color = (gr_color){(uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb, 255};
    return strlen(text) == 6 && strspn(text, "0123456789abcdefABCDEF") == 6;
}

int main(int argc, char **argv)
{
    gr_cli cli = {
        .name = "compose",
        .usage = "[OPTION...] [INPUT...]",
        .summary = "Blend the virtual object into each frame, as the layer 'composite'.",
        .examples =
            "grabar-infer --image photo.jpg --object can.png | grabar-compose -o grabbed.png\n"
            "grabar-synth -n 20 | grabar-compose --truth --keep composite -o true/\n"
            "grabar-compose predicted.tar --method transparent -o ghost.mp4\n",
    };
    settings s = {.style = gr_compose_defaults()};
    int method = GR_COMPOSE_OCCLUSION;
    const char *color = NULL;
    bool has_opacity = false;
    gr_io io = {0};
    const gr_option options[] = {
        GR_CHOICE(0, "method", &method, "what decides who is in front",
                  .choices = GR_CHOICES("occlusion", "over", "under", "transparent", "depth")),
        GR_FLAG(0, "truth", &s.truth, "use the true 'mask' or 'hand', not the prediction"),
        GR_FLOAT(0, "softness", &s.style.softness,
                 "the edge's blur; 0 is hard (default: by frame size)", .min = 0, .max = 50,
                 .value = "PIXELS"),
        GR_FLOAT(0, "opacity", &s.style.opacity, "of the object over the hand, for 'transparent'",
                 .min = 0, .max = 1, .given = &has_opacity),
        GR_TEXT(0, "color", &color, "paint the object in one colour", .value = "RRGGBB"),
        GR_FLAG(0, "video", &io.output.video, "write a video to standard output, for ffplay"),
        GR_INPUT_OPTIONS(&io),
        GR_OUTPUT_OPTIONS(&io),
        GR_END,
    };
    if (!gr_parse(&cli, argc, argv, options))
        return cli.status;
    s.style.method = (gr_compose_method)method;
    s.named_pred = io.input.layers[GR_LAYER_PRED];
    if (color && !parse_color(&s.style.color, color))
        return gr_misuse(&cli, "--color takes six hex digits, such as ff8800, not '%s'", color);
    if (has_opacity && s.style.method != GR_COMPOSE_TRANSPARENT)
        return gr_misuse(&cli, "--opacity needs --method transparent");

    gr_job job = {.apply = compose, .context = &s, .picture = "composite", .needs = needs(&s)};
    gr_error err;
    return gr_finish(&cli, gr_run_filter(&cli, &io, &job, &err), &err);
}
