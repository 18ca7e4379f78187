/* grabar-compose's options for outdoor scenes, and the layers that they choose. */
#ifndef GRABAR_CLI_OUTDOOR_H
#define GRABAR_CLI_OUTDOOR_H

#include "cli.h"

#include <grabar/outdoor.h>

/* Before parsing, {0} but for `style`. */
typedef struct {
    gr_outdoor_style style;
    const char *class_names, *categories;
    gr_strings visibilities, priors;
    bool given; /* any of these options */
    /* Set by gr_open_outdoor. */
    gr_classes table, changes;
} gr_outdoor_options;

#define GR_OUTDOOR_OPTIONS(o)                                                                      \
    GR_HEADING("Outdoors (visibility, alpha and bistable)"),                                       \
        GR_TEXT(0, "class-names", &(o)->class_names, "camvid, paper, or the names by id",          \
                .value = "NAME,...", .given = &(o)->given),                                        \
        GR_TEXT(0, "categories", &(o)->categories, "make a class background, simple or complex",   \
                .value = "CLASS=CATEGORY,...", .given = &(o)->given),                              \
        GR_LIST(0, "visibility", &(o)->visibilities, "the object's, behind and before a category", \
                .value = "CATEGORY=F1,F2,B1,B2", .given = &(o)->given),                            \
        GR_FLOAT(0, "opaque", &(o)->style.opaque, "the visibility from which it is opaque",        \
                 .min = 2, .max = 100, .value = "V", .given = &(o)->given),                        \
        GR_LIST(0, "prior", &(o)->priors, "the chance of being in front, with no depth",           \
                .value = "CATEGORY=P", .given = &(o)->given),                                      \
        GR_FLOAT(0, "spread", &(o)->style.spread,                                                  \
                 "the doubt in a depth (default: 5% of the object's)", .min = 1e-4, .max = 1e4,    \
                 .value = "METRES", .given = &(o)->given),                                         \
        GR_FLOAT(0, "smoothing", &(o)->style.smoothing,                                            \
                 "the edge-aware filter's reach (default: by frame size)", .min = 0, .max = 200,   \
                 .value = "PIXELS", .given = &(o)->given),                                         \
        GR_FLOAT(0, "steadiness", &(o)->style.steadiness, "the share of the frame before",         \
                 .min = 0, .max = 0.9, .given = &(o)->given)

/* Call it after gr_parse. On false, it has said why: exit with cli->status. */
bool gr_open_outdoor(gr_cli *cli, gr_outdoor_options *options);
/* Fills in the depths, the flow, and the classes of `layer` if it is not NULL, with *table. */
int gr_read_outdoors(gr_outdoor_layers *out, gr_classes *table, const gr_outdoor_options *options,
                     gr_sample *sample, const char *layer, gr_error *err);

#endif
