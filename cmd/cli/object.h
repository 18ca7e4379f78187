/* Naming and placing an object, for grabar-render and grabar-track. */
#ifndef GRABAR_CLI_OBJECT_H
#define GRABAR_CLI_OBJECT_H

#include "cli.h"

#include <grabar/gadget.h>

/* {0} before parsing. */
typedef struct {
    const char *at_text, *turn_text;
    float size;
    uint64_t seed;
    /* Set by gr_open_object. */
    gr_vec3 at, turn;
    gr_gadget *gadget;
} gr_object_options;

#define GR_OBJECT_OPTIONS(o, at_help)                                                          \
    GR_TEXT(0, "at", &(o)->at_text, at_help, .value = "X,Y,Z"),                                \
        GR_TEXT(0, "turn", &(o)->turn_text, "degrees about its x, y and z", .value = "X,Y,Z"), \
        GR_FLOAT(0, "mesh-size", &(o)->size, "its longest side", .min = 1e-3, .max = 1e4,      \
                 .value = "METRES"),                                                           \
        GR_SEED(&(o)->seed)

/* On false, each has said why: exit with cli->status. A NULL text leaves *out alone. */
bool gr_parse_triple(gr_cli *cli, const char *option, const char *text, gr_vec3 *out);
/* The caller frees options->gadget. */
bool gr_open_object(gr_cli *cli, gr_object_options *options, const char *name);

#endif
