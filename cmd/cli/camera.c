#include "camera.h"

bool gr_open_camera(gr_cli *cli, gr_camera_options *options)
{
    gr_error err;
    options->calibration = (gr_calibration){.field_of_view = options->degrees * GR_PI / 180};
    if (options->text && options->degrees != 0) {
        gr_misuse(cli, "give --camera or --fov, not both");
        return false;
    }
    if (!options->text || gr_calibration_read(&options->calibration, options->text, &err) == 0)
        return true;
    if (gr_calibration_is_inline(options->text))
        gr_misuse(cli, "%s", err.message);
    else
        gr_report(cli, &err);
    return false;
}

int gr_choose_camera(gr_camera *out, const gr_camera_options *options, gr_sample *sample, int width,
                     int height, gr_error *err)
{
    if (options->text || options->degrees != 0)
        return gr_calibration_fit(out, &options->calibration, width, height, err) < 0
                   ? gr_wrap(err, "--camera '%s'", options->text)
                   : 1;
    int found = gr_sample_camera(sample, width, height, out, err);
    if (!found)
        gr_error_set(err, "the camera of '%s' is not known: give --camera, or --fov DEGREES",
                     gr_sample_key(sample));
    return found;
}
