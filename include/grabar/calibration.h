/* Cameras as users give them. grabar-camera(5) describes the forms. */
#ifndef GRABAR_CALIBRATION_H
#define GRABAR_CALIBRATION_H

#include <grabar/geom.h>

#include <cjson/cJSON.h>

/* A camera, before the size of its frames is known. */
typedef struct {
    gr_camera camera;    /* its width and height are 0 if they were not given */
    float field_of_view; /* if not 0, this alone is known */
} gr_calibration;

/* `text` is "360", "FX FY CX CY" or other numbers, or the path of a calibration file. */
int gr_calibration_read(gr_calibration *out, const char *text, gr_error *err);
/* Whether that text is the numbers themselves, and not a path. */
bool gr_calibration_is_inline(const char *text);
/* From an object with any of the usual key names. */
int gr_calibration_from_json(gr_calibration *out, const cJSON *json, gr_error *err);
/* The camera for frames of this size. A calibration for the same shape at another size is scaled,
 * and one for another shape is refused. */
int gr_calibration_fit(gr_camera *out, const gr_calibration *calibration, int width, int height,
                       gr_error *err);

#endif
