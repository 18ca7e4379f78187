/* --camera and --fov, for the commands that need a camera; grabar-camera(5) documents them. */
#ifndef GRABAR_CLI_CAMERA_H
#define GRABAR_CLI_CAMERA_H

#include "cli.h"

#include <grabar/space.h>

/* {0} before parsing. */
typedef struct {
    const char *text;
    float degrees;
    gr_calibration calibration;
} gr_camera_options;

#define GR_CAMERA_OPTIONS(options)                                                             \
    GR_TEXT(0, "camera", &(options)->text, "a calibration file, 'FX FY CX CY', or 360",        \
            .value = "CAMERA"),                                                                \
        GR_FLOAT(0, "fov", &(options)->degrees, "or the field of view across the longer side", \
                 .min = 1, .max = 175, .value = "DEGREES")

/* Call it after gr_parse. On false, it has said why: exit with cli->status. */
bool gr_open_camera(gr_cli *cli, gr_camera_options *options);
/* The camera of a sample with frames of this size: that of the options, or else the sample's own.
 * Gives 1, or 0 with a message that asks for one if there is neither, or -1. From any thread. */
int gr_choose_camera(gr_camera *out, const gr_camera_options *options, gr_sample *sample, int width,
                     int height, gr_error *err);

#endif
