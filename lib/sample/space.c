#include <grabar/space.h>

#include <float.h>
#include <stdlib.h>

/* Gives 1 and the field, or 0 if it is missing or null, or -1. */
static int get_field(const cJSON **item, gr_sample *sample, const char *field, gr_error *err)
{
    const cJSON *json = gr_sample_json(sample, err);
    *item = cJSON_GetObjectItemCaseSensitive(json, field);
    return json ? *item && !cJSON_IsNull(*item) : -1;
}

int gr_sample_camera(gr_sample *sample, int width, int height, gr_camera *out, gr_error *err)
{
    const cJSON *item;
    gr_calibration calibration;
    int found = get_field(&item, sample, "camera", err);
    if (found > 0 && (gr_calibration_from_json(&calibration, item, err) < 0 ||
                      gr_calibration_fit(out, &calibration, width, height, err) < 0))
        return gr_wrap(err, "the 'camera' in the JSON of '%s'", gr_sample_key(sample));
    return found;
}

static bool flatten(float values[16], int *count, const cJSON *item)
{
    if (cJSON_IsNumber(item) && *count < 16 && fabs(item->valuedouble) < FLT_MAX) {
        values[(*count)++] = (float)item->valuedouble;
        return true;
    }
    for (const cJSON *child = item->child; child; child = child->next)
        if (!flatten(values, count, child))
            return false;
    return cJSON_IsArray(item) && (cJSON_IsArray(item->child) || *count % 4 == 0);
}

int gr_sample_pose(gr_sample *sample, const char *field, gr_pose *out, gr_error *err)
{
    const cJSON *item;
    int found = get_field(&item, sample, field, err), count = 0;
    if (found <= 0)
        return found;
    float m[16] = {[15] = 1};
    if (!flatten(m, &count, item) || count < 12 ||
        fabsf(m[12]) + fabsf(m[13]) + fabsf(m[14]) + fabsf(m[15] - 1) > 1e-5f)
        return gr_fail(err,
                       "the '%s' in the JSON of '%s' must be the rows of a 3x4 matrix, or of a 4x4 "
                       "one that ends with 0 0 0 1",
                       field, gr_sample_key(sample));
    *out =
        (gr_pose){{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
    if (!isnormal(gr_dot(gr_cross(out->x, out->y), out->z)))
        return gr_fail(err, "the '%s' in the JSON of '%s' flattens space", field,
                       gr_sample_key(sample));
    return 1;
}

static bool describe_lens(cJSON *fields, const gr_camera *camera)
{
    int terms = GR_DISTORTION_TERMS;
    while (terms > 4 && camera->distortion[terms - 1] == 0)
        terms--;
    terms = terms <= 5   ? terms
            : terms <= 8 ? 8
                         : GR_DISTORTION_TERMS; /* counts that OpenCV takes */
    if (!cJSON_AddNumberToObject(fields, "fx", gr_shortest(camera->fx)) ||
        !cJSON_AddNumberToObject(fields, "fy", gr_shortest(camera->fy)) ||
        !cJSON_AddNumberToObject(fields, "cx", gr_shortest(camera->cx)) ||
        !cJSON_AddNumberToObject(fields, "cy", gr_shortest(camera->cy)))
        return false;
    return gr_camera_is_ideal(camera) ||
           cJSON_AddItemToObjectCS(fields, "distortion", gr_json_floats(camera->distortion, terms));
}

int gr_sample_set_camera(gr_sample *sample, const gr_camera *camera, gr_error *err)
{
    bool sphere = camera->model == GR_EQUIRECTANGULAR;
    cJSON *fields = cJSON_CreateObject();
    if (!cJSON_AddNumberToObject(fields, "width", camera->width) ||
        !cJSON_AddNumberToObject(fields, "height", camera->height) ||
        (camera->model != GR_PINHOLE &&
         !cJSON_AddStringToObject(fields, "model", sphere ? "equirectangular" : "fisheye")) ||
        (!sphere && !describe_lens(fields, camera))) {
        cJSON_Delete(fields);
        fields = NULL;
    }
    return gr_sample_set_json(sample, "camera", fields, err);
}

int gr_sample_set_pose(gr_sample *sample, const char *field, const gr_pose *pose, gr_error *err)
{
    if (!pose) {
        cJSON *json = gr_sample_json(sample, err);
        cJSON_DeleteItemFromObjectCaseSensitive(json, field);
        return json ? 0 : -1;
    }
    const float m[4][4] = {{pose->x.x, pose->y.x, pose->z.x, pose->origin.x},
                           {pose->x.y, pose->y.y, pose->z.y, pose->origin.y},
                           {pose->x.z, pose->y.z, pose->z.z, pose->origin.z},
                           {0, 0, 0, 1}};
    cJSON *rows = cJSON_CreateArray();
    for (int i = 0; i < 4; i++)
        rows = gr_json_append(rows, gr_json_floats(m[i], 4));
    return gr_sample_set_json(sample, field, rows, err);
}
