/* The mosaic, and its report. */
#include <grabar/parse.h>

#include "surface.h"

#include <grabar/json.h>
#include <grabar/text.h>

#include <stdlib.h>
#include <string.h>

enum { VERSION = 1, MOST_BYTES = 1 << 30, MOST_STRETCH = 1000 };

#define FORMAT "grabar-pano"
#define DEGREES (180 / M_PI)

static const struct {
    const char *status, *reason;
} fates[GR_FRAME_FATES] = {
    [GR_FRAME_USED] = {"used", ""},
    [GR_FRAME_SKIPPED] = {"skipped", "not a key frame: others show the same"},
    [GR_FRAME_UNREADABLE] = {"unreadable", "it cannot be read"},
    [GR_FRAME_FEATURELESS] = {"featureless", "it has too little detail to match"},
    [GR_FRAME_UNMATCHED] = {"unmatched", "it overlaps no other frame"},
    [GR_FRAME_APART] = {"apart", "no chain of overlapping frames joins it to the base frame"},
    [GR_FRAME_STRETCHED] = {"stretched", "it would be stretched far more than the others"},
    [GR_FRAME_FLIPPED] = {"flipped", "it would be flipped"},
    [GR_FRAME_TWISTED] = {"twisted", "it would be twisted"},
};

static const char *const motions[] = {"rotation", "plane"};

const char *gr_frame_reason(gr_frame_fate fate)
{
    return fates[fate].reason;
}

void gr_mosaic_free(gr_mosaic *mosaic)
{
    if (!mosaic)
        return;
    for (int i = 0; i < mosaic->count; i++) {
        free(mosaic->frames[i].key);
        free(mosaic->frames[i].stem);
    }
    free(mosaic->frames);
    free(mosaic->clip);
    *mosaic = (gr_mosaic){0};
}

/* Writing. */

/* Takes `value`. A NULL name adds to an array. */
static void put(bool *ok, cJSON *parent, const char *name, cJSON *value)
{
    if (name ? cJSON_AddItemToObjectCS(parent, name, value) : cJSON_AddItemToArray(parent, value))
        return;
    cJSON_Delete(value);
    *ok = false;
}

static cJSON *rounded(double value, double parts)
{
    return cJSON_CreateNumber(round(value * parts) / parts);
}

static cJSON *outline_json(bool *ok, const gr_canvas *canvas, const gr_pano_frame *frame)
{
    gr_vec2 points[GR_OUTLINE_POINTS];
    cJSON *list = cJSON_CreateArray();
    for (int i = 0, count = gr_canvas_outline(canvas, frame, points); i < count; i++) {
        cJSON *point = cJSON_CreateArray();
        put(ok, point, NULL, rounded(points[i].x, 100));
        put(ok, point, NULL, rounded(points[i].y, 100));
        put(ok, list, NULL, point);
    }
    return list;
}

static cJSON *frame_json(bool *ok, const gr_pano_frame *frame, const gr_canvas *canvas)
{
    bool used = frame->fate == GR_FRAME_USED;
    cJSON *json = cJSON_CreateObject();
    put(ok, json, "key", cJSON_CreateString(frame->key));
    if (frame->stem)
        put(ok, json, "stem", cJSON_CreateString(frame->stem));
    put(ok, json, "frame", cJSON_CreateNumber((double)frame->number));
    if (isfinite(frame->time))
        put(ok, json, "time", cJSON_CreateNumber(frame->time));
    put(ok, json, "width", cJSON_CreateNumber(frame->width));
    put(ok, json, "height", cJSON_CreateNumber(frame->height));
    put(ok, json, "used", cJSON_CreateBool(used));
    put(ok, json, "status", cJSON_CreateString(fates[frame->fate].status));
    put(ok, json, "reason",
        used ? cJSON_CreateNull() : cJSON_CreateString(fates[frame->fate].reason));
    put(ok, json, "homography",
        frame->placed ? cJSON_CreateDoubleArray(frame->to_base.m, 9) : cJSON_CreateNull());
    if (canvas && used)
        put(ok, json, "outline", outline_json(ok, canvas, frame));
    return json;
}

static cJSON *camera_json(bool *ok, const gr_camera *camera)
{
    cJSON *json = cJSON_CreateObject();
    put(ok, json, "width", cJSON_CreateNumber(camera->width));
    put(ok, json, "height", cJSON_CreateNumber(camera->height));
    put(ok, json, "fx", cJSON_CreateNumber(camera->fx));
    put(ok, json, "fy", cJSON_CreateNumber(camera->fy));
    put(ok, json, "cx", cJSON_CreateNumber(camera->cx));
    put(ok, json, "cy", cJSON_CreateNumber(camera->cy));
    return json;
}

static cJSON *canvas_json(bool *ok, const gr_canvas *canvas)
{
    cJSON *json = cJSON_CreateObject(), *view = cJSON_CreateArray();
    put(ok, json, "projection", cJSON_CreateString(gr_projection_names[canvas->projection]));
    put(ok, json, "width", cJSON_CreateNumber(canvas->width));
    put(ok, json, "height", cJSON_CreateNumber(canvas->height));
    put(ok, json, "scale", cJSON_CreateNumber(canvas->scale));
    put(ok, json, "wraps", cJSON_CreateBool(canvas->wraps));
    for (int i = 0; i < 2; i++)
        put(ok, view, NULL, rounded(canvas->field_of_view[i] * DEGREES, 10));
    put(ok, json, "field_of_view", view);
    put(ok, json, "to_ray", cJSON_CreateDoubleArray(canvas->to_ray.m, 9));
    put(ok, json, "radius", cJSON_CreateNumber(canvas->radius));
    put(ok, json, "origin", cJSON_CreateDoubleArray(canvas->origin, 2));
    return json;
}

cJSON *gr_mosaic_json(const gr_mosaic *mosaic, const gr_canvas *canvas, gr_error *err)
{
    bool ok = true;
    cJSON *json = cJSON_CreateObject(), *frames = cJSON_CreateArray();
    put(&ok, json, "format", cJSON_CreateString(FORMAT));
    put(&ok, json, "version", cJSON_CreateNumber(VERSION));
    if (mosaic->clip)
        put(&ok, json, "clip", cJSON_CreateString(mosaic->clip));
    put(&ok, json, "base", cJSON_CreateNumber(mosaic->base));
    put(&ok, json, "motion", cJSON_CreateString(motions[mosaic->motion]));
    put(&ok, json, "camera", camera_json(&ok, &mosaic->camera));
    put(&ok, json, "error", rounded(mosaic->error, 1000));
    if (canvas)
        put(&ok, json, "canvas", canvas_json(&ok, canvas));
    for (int i = 0; i < mosaic->count; i++)
        put(&ok, frames, NULL, frame_json(&ok, &mosaic->frames[i], canvas));
    put(&ok, json, "frames", frames);
    if (ok)
        return json;
    cJSON_Delete(json);
    gr_error_set(err, "out of memory");
    return NULL;
}

/* Reading. */

static const cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static int read_number(double *out, const cJSON *object, const char *name, double low, double high,
                       gr_error *err)
{
    *out = gr_number_in(object, name);
    if (*out >= low && *out <= high)
        return 0;
    return gr_fail(err, "'%s' must be a number from %g to %g", name, low, high);
}

static int read_homography(gr_mat3 *out, const cJSON *list, gr_error *err)
{
    bool nine = cJSON_IsArray(list) && cJSON_GetArraySize(list) == 9;
    for (int i = 0; nine && i < 9; i++)
        nine = fabs(out->m[i] = cJSON_GetNumberValue(cJSON_GetArrayItem(list, i))) < 1e30;
    if (!nine)
        return gr_fail(err, "'homography' must be nine numbers");
    return fabs(gr_mat3_determinant(out)) > 1e-30 ? 0 : gr_fail(err, "'homography' has no inverse");
}

/* `used` rules, so that a frame can be left out, or put in, by editing that alone. */
static gr_frame_fate read_fate(const cJSON *json)
{
    const char *status = gr_text_in(json, "status");
    if (cJSON_IsTrue(member(json, "used")))
        return GR_FRAME_USED;
    for (int fate = GR_FRAME_SKIPPED; status && fate < GR_FRAME_FATES; fate++)
        if (!strcmp(status, fates[fate].status))
            return (gr_frame_fate)fate;
    return GR_FRAME_SKIPPED;
}

static int read_frame(gr_pano_frame *out, const cJSON *json, gr_error *err)
{
    const cJSON *homography = member(json, "homography");
    out->fate = read_fate(json);
    out->placed = out->fate == GR_FRAME_USED || (homography && !cJSON_IsNull(homography));
    out->time = gr_number_in(json, "time");
    double number, width, height;
    if (gr_copy_text(&out->key, gr_text_in(json, "key"), err) < 0 ||
        gr_copy_text(&out->stem, gr_text_in(json, "stem"), err) < 0)
        return -1;
    if (!out->key || !cJSON_IsBool(member(json, "used")))
        return gr_fail(err, "it needs a 'key', and 'used' as true or false");
    if (read_number(&number, json, "frame", -1e15, 1e15, err) < 0 ||
        read_number(&width, json, "width", out->placed, GR_MAX_SIDE, err) < 0 ||
        read_number(&height, json, "height", out->placed, GR_MAX_SIDE, err) < 0)
        return -1;
    out->number = (int64_t)number;
    out->width = (int)width;
    out->height = (int)height;
    return out->placed ? read_homography(&out->to_base, homography, err) : 0;
}

static int read_frames(gr_mosaic *out, gr_json frames, gr_error *err)
{
    gr_json_walk walk = {.over = frames};
    size_t capacity = 0;
    int rc;
    if (!gr_json_is_array(frames))
        return gr_fail(err, "it has no list of 'frames'");
    while ((rc = gr_json_next(&walk, err)) > 0) {
        if (out->count == GR_PANO_MAX_FRAMES)
            return gr_fail(err, "it has over %d frames", GR_PANO_MAX_FRAMES);
        if (gr_reserve(&out->frames, &capacity, (size_t)out->count + 1, sizeof *out->frames, err))
            return -1;
        gr_pano_frame *frame = &out->frames[out->count++];
        *frame = (gr_pano_frame){0};
        cJSON *json = gr_json_parse(walk.value, err);
        rc = json ? read_frame(frame, json, err) : -1;
        cJSON_Delete(json);
        if (rc < 0)
            return gr_wrap(err, "frame %d", out->count - 1);
    }
    return rc == 0 && !out->count ? gr_fail(err, "its list of 'frames' is empty") : rc;
}

static int read_camera(gr_camera *out, const cJSON *json, gr_error *err)
{
    double width, height, fx, fy, cx, cy;
    if (read_number(&width, json, "width", 1, GR_MAX_SIDE, err) < 0 ||
        read_number(&height, json, "height", 1, GR_MAX_SIDE, err) < 0 ||
        read_number(&fx, json, "fx", 1e-3, 1e8, err) < 0 ||
        read_number(&fy, json, "fy", 1e-3, 1e8, err) < 0 ||
        read_number(&cx, json, "cx", -1e6, 1e6, err) < 0 ||
        read_number(&cy, json, "cy", -1e6, 1e6, err) < 0)
        return gr_wrap(err, "'camera'");
    *out = (gr_camera){(int)width, (int)height, (float)fx,          (float)fy,
                       (float)cx,  (float)cy,   .model = GR_PINHOLE};
    return 0;
}

/* On a plane, how long a pixel of the frame's middle becomes. From a turning camera, how unevenly
 * its rays are scaled, as a true turn leaves them all alike. */
static double stretch_of(const gr_mosaic *mosaic, const gr_pano_frame *frame)
{
    const gr_camera *camera = &mosaic->camera;
    gr_mat3 middle =
        gr_mat3_times(frame->to_base, gr_mat3_shift(frame->width / 2.0, frame->height / 2.0));
    if (mosaic->motion == GR_MOTION_PLANE) {
        const double *h = middle.m;
        double x = h[2] / h[8], y = h[5] / h[8];
        return fmax(hypot(h[0] - x * h[6], h[3] - y * h[6]),
                    hypot(h[1] - x * h[7], h[4] - y * h[7])) /
               fabs(h[8]);
    }
    gr_mat3 lens = gr_mat3_diagonal(camera->fx, camera->fy, 1);
    gr_mat3 centred = gr_mat3_times(gr_mat3_shift(-camera->cx, -camera->cy), middle);
    double scales[3];
    gr_mat3_singular_values(scales,
                            gr_mat3_times(gr_mat3_inverse(lens), gr_mat3_times(centred, lens)));
    return fmax(scales[0] / scales[2], scales[2] / scales[0]);
}

static int check_stretch(const gr_mosaic *mosaic, gr_error *err)
{
    for (int i = 0; i < mosaic->count; i++)
        if (mosaic->frames[i].fate == GR_FRAME_USED &&
            !(stretch_of(mosaic, &mosaic->frames[i]) <= MOST_STRETCH))
            return gr_fail(err,
                           "frame %d: 'homography' scales it over %d times; correct it, or set "
                           "'used' to false",
                           i, MOST_STRETCH);
    return 0;
}

static int read_report(gr_mosaic *out, const cJSON *head, gr_json frames, gr_error *err)
{
    const char *format = gr_text_in(head, "format");
    const char *motion = gr_text_in(head, "motion");
    double version, base;
    if (!format || strcmp(format, FORMAT) != 0)
        return gr_fail(err, "it is not a report of grabar-pano");
    if (read_number(&version, head, "version", 1, 1e9, err) < 0)
        return -1;
    if (version > VERSION)
        return gr_fail(err, "its version, %g, needs a newer grabar", version);
    if (read_frames(out, frames, err) < 0 ||
        read_number(&base, head, "base", 0, out->count - 1, err) < 0 ||
        read_number(&out->error, head, "error", 0, 1e9, err) < 0 ||
        read_camera(&out->camera, member(head, "camera"), err) < 0)
        return -1;
    out->base = (int)base;
    for (size_t i = 0; motion && i < GR_COUNT(motions); i++)
        if (!strcmp(motion, motions[i])) {
            out->motion = (gr_pano_motion)i;
            return gr_copy_text(&out->clip, gr_text_in(head, "clip"), err);
        }
    return gr_fail(err, "'motion' must be '%s' or '%s'", motions[0], motions[1]);
}

/* The frames may be many, so they are parsed one at a time, and only the rest as a tree. */
static int read_document(gr_mosaic *out, gr_json document, gr_error *err)
{
    static const char *const keys[] = {"frames", "format", "version", "clip", "base",
                                       "motion", "camera", "error",   NULL};
    gr_json found[GR_COUNT(keys)];
    if (!gr_json_is_object(document))
        return gr_fail(err, "it is not a report of grabar-pano");
    if (gr_json_members(found, document, keys, err) < 0)
        return -1;
    cJSON *head = cJSON_CreateObject();
    bool ok = true;
    gr_error_set(err, "out of memory");
    for (int i = 1; ok && keys[i]; i++)
        put(&ok, head, keys[i], gr_json_parse(found[i], err));
    int rc = ok ? read_report(out, head, found[0], err) : -1;
    cJSON_Delete(head);
    return rc;
}

int gr_mosaic_load(gr_mosaic *out, const char *path, gr_error *err)
{
    *out = (gr_mosaic){0};
    gr_bytes bytes;
    gr_json document;
    if (gr_file_read(&bytes, path, MOST_BYTES, err) < 0)
        return -1;
    int rc = gr_json_document(&document, bytes.data, bytes.size, err);
    rc = rc < 0 || read_document(out, document, err) < 0 ? -1 : check_stretch(out, err);
    gr_bytes_free(&bytes);
    if (rc == 0)
        return 0;
    gr_mosaic_free(out);
    return gr_wrap(err, "cannot read the alignment '%s'", path);
}
