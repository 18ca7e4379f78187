#include <grabar/calibration.h>

#include "parse/document.h"
#include "parse/table.h"

#include <fnmatch.h>
#include <grabar/file.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 16 << 20, MAX_NUMBERS = 16, MAX_SIDE = 1 << 20 };

/* Names are patterns, for a spelling in lower case letters and digits, without "camera" or "image"
 * in front. */
#define MATRIX "@(matrix|mat|mtx|k|m|intrinsic?(s)?(matrix)|cammatrix)"
#define DISTORTION "@(d|kc|coeffs|dist?(ortion)?(s|coef*|param*|vec*|matrix))"
#define MODEL "?(dist|distortion|lens)model"
#define SPHERE "@(360|equirect*|spherical)"
#define FISHEYE "@(?(opencv)fisheye|equi?(distant)|kannalabrandt*)"
#define PINHOLE                                                                     \
    "@(|none|pinhole|perspective|?(full)opencv|plumbbob|rationalpolynomial|radtan|" \
    "radialtangential|brownconrady)"

static bool is_named(const char *text, const char *pattern)
{
    if (!text)
        return false;
    char plain[GR_PLAIN_NAME];
    gr_plain_name(plain, text);
    size_t skip = !strncmp(plain, "camera", 6) ? 6 : !strncmp(plain, "image", 5) ? 5 : 0;
    return fnmatch(pattern, plain + skip, FNM_EXTMATCH) == 0;
}

static const cJSON *find(const cJSON *object, const char *pattern)
{
    const cJSON *item = cJSON_IsObject(object) ? object->child : NULL;
    while (item && (cJSON_IsNull(item) || !is_named(item->string, pattern)))
        item = item->next;
    return item;
}

typedef struct {
    double values[MAX_NUMBERS];
    int count; /* may be more than are kept */
} numbers;

static bool add_number(numbers *list, double value)
{
    if (list->count < MAX_NUMBERS)
        list->values[list->count] = value;
    list->count++;
    return fabs(value) < 1e30;
}

/* Flattens lists, OpenCV's and ROS's matrices, and numbers in text. False on anything else. */
static bool gather(numbers *list, const cJSON *item)
{
    if (cJSON_IsNumber(item))
        return add_number(list, item->valuedouble);
    if (cJSON_IsString(item)) {
        for (char *at = item->valuestring, *end; *(at += strspn(at, GR_NUMBER_GAPS)); at = end)
            if (!add_number(list, strtod(at, &end)) || !strchr(GR_NUMBER_GAPS, *end))
                return false;
        return true;
    }
    const cJSON *data = find(item, "data");
    if (data)
        return gather(list, data);
    for (const cJSON *child = item->child; child; child = child->next)
        if ((child->string && strcmp(child->string, "_") != 0) || !gather(list, child))
            return false;
    return cJSON_IsArray(item) || item->child;
}

/* A missing item has no numbers. */
static int read_numbers(numbers *list, const cJSON *item, gr_error *err)
{
    *list = (numbers){0};
    if (item && !gather(list, item))
        return gr_fail(err, "'%.40s' must hold finite numbers", item->string ? item->string : "it");
    return 0;
}

/* Leaves *out as it is if the name is missing. */
static int read_number(float *out, const cJSON *object, const char *pattern, gr_error *err)
{
    numbers list;
    const cJSON *item = find(object, pattern);
    if (read_numbers(&list, item, err) < 0)
        return -1;
    if (item && list.count != 1)
        return gr_fail(err, "'%.40s' must be one number, with a decimal point", item->string);
    if (item)
        *out = (float)list.values[0];
    return 0;
}

static int set_size(gr_camera *camera, double width, double height, gr_error *err)
{
    if (!(GR_MIN(width, height) >= 1 && GR_MAX(width, height) <= MAX_SIDE) ||
        width != floor(width) || height != floor(height))
        return gr_fail(err, "%g by %g is no size for a frame", width, height);
    camera->width = (int)width;
    camera->height = (int)height;
    return 0;
}

static int set_distortion(gr_camera *camera, const double *terms, int count, gr_error *err)
{
    int most = camera->model == GR_FISHEYE ? 4 : GR_DISTORTION_TERMS;
    if (count > GR_DISTORTION_TERMS + 2)
        return gr_fail(err, "%d distortion coefficients are more than OpenCV's 14", count);
    for (int i = 0; i < count; i++) {
        if (i < most)
            camera->distortion[i] = (float)terms[i];
        else if (terms[i] != 0)
            return gr_fail(err, camera->model == GR_FISHEYE
                                    ? "a fisheye has only four distortion coefficients"
                                    : "a tilted sensor is not supported: calibrate without it");
    }
    return 0;
}

static void set_lens(gr_camera *camera, double fx, double fy, double cx, double cy)
{
    camera->fx = (float)fx;
    camera->fy = (float)fy;
    camera->cx = (float)cx;
    camera->cy = (float)cy;
}

static int set_matrix(gr_camera *camera, const double *m, int columns, gr_error *err)
{
    /* Open3D saves it column by column. */
    bool transposed = columns == 3 && m[2] == 0 && m[5] == 0;
    int down = transposed ? 1 : columns, right = transposed ? columns : 1;
    if (m[down] != 0 || m[2 * down] != 0 || m[2 * down + right] != 0 || m[2 * (down + right)] != 1)
        return gr_fail(err, "a camera matrix has the rows 'fx 0 cx', '0 fy cy' and '0 0 1'");
    if (fabs(m[right]) > 1e-3 * fabs(m[0]))
        return gr_fail(err, "a skew of %g is not supported: calibrate without it", m[right]);
    set_lens(camera, m[0], m[down + right], m[2 * right], m[down + 2 * right]);
    return 0;
}

static int set_from_list(gr_camera *camera, const cJSON *item, gr_error *err)
{
    numbers list;
    if (read_numbers(&list, item, err) < 0)
        return -1;
    const double *v = list.values;
    if (list.count == 9 || list.count == 12)
        return set_matrix(camera, v, list.count / 3, err);
    if (list.count != 4 && list.count != 6)
        return gr_fail(err,
                       "expected 'FX FY CX CY', 'FX FY CX CY WIDTH HEIGHT' or a 3x3 matrix, not %d "
                       "number%s",
                       list.count, list.count == 1 ? "" : "s");
    set_lens(camera, v[0], v[1], v[2], v[3]);
    return list.count == 6 ? set_size(camera, v[4], v[5], err) : 0;
}

static int read_model(gr_camera *camera, const cJSON *object, gr_error *err)
{
    for (const cJSON *item = object->child; item; item = item->next) {
        const char *text = cJSON_GetStringValue(item);
        if (is_named(item->string, "?(is)fisheye?(model)")) {
            if (cJSON_IsTrue(item) || item->valueint == 1 || is_named(text, "@(1|true)"))
                camera->model = GR_FISHEYE;
        } else if (text && is_named(item->string, MODEL) && !is_named(text, PINHOLE)) {
            if (!is_named(text, FISHEYE) && !is_named(text, SPHERE))
                return gr_fail(err, "the model '%.40s' is not pinhole, fisheye or equirectangular",
                               text);
            camera->model = is_named(text, SPHERE) ? GR_EQUIRECTANGULAR : GR_FISHEYE;
        }
    }
    return 0;
}

static int read_size(gr_camera *camera, const cJSON *object, gr_error *err)
{
    numbers pair;
    const cJSON *both = find(object, "@(?(img|frame)size|resolution)");
    if (find(both, "width"))
        return read_size(camera, both, err);
    float width = 0, height = 0;
    if (read_numbers(&pair, both, err) < 0 ||
        read_number(&width, object, "@(?(img|frame)width|w)", err) < 0 ||
        read_number(&height, object, "@(?(img|frame)height|h)", err) < 0)
        return -1;
    if (width != 0 || height != 0)
        return set_size(camera, width, height, err);
    return both ? set_size(camera, pair.values[0], pair.values[1], err) : 0;
}

static int read_distortion(gr_camera *camera, const cJSON *object, gr_error *err)
{
    static const char *const NAMES[] = {"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"};
    numbers terms;
    const cJSON *list = find(object, DISTORTION);
    if (list && !find(list, "k1"))
        return read_numbers(&terms, list, err) < 0
                   ? -1
                   : set_distortion(camera, terms.values, terms.count, err);
    for (size_t i = 0, place = 0; i < GR_COUNT(NAMES); i++)
        if ((camera->model != GR_FISHEYE || NAMES[i][0] == 'k') &&
            read_number(&camera->distortion[place++], list ? list : object, NAMES[i], err) < 0)
            return -1;
    /* To pass over a lens that is there would bend every pose. */
    for (const cJSON *item = object->child; item && !list; item = item->next) {
        terms.count = 0;
        if (is_named(item->string, "*@(distor|coef)*") && gather(&terms, item) && terms.count > 1)
            return gr_fail(err, "'%.40s' is not understood: give 'distortion_coefficients'",
                           item->string);
    }
    return 0;
}

static int read_object(gr_calibration *out, const cJSON *object, gr_error *err)
{
    gr_camera *camera = &out->camera;
    if (read_model(camera, object, err) < 0 || read_size(camera, object, err) < 0)
        return -1;
    if (camera->model == GR_EQUIRECTANGULAR)
        return 0;
    const cJSON *matrix = find(object, MATRIX);
    if (find(matrix, "fx"))
        return read_object(out, matrix, err) < 0 ? -1 : read_distortion(camera, object, err);
    if (matrix)
        return set_from_list(camera, matrix, err) < 0 ? -1 : read_distortion(camera, object, err);
    set_lens(camera, NAN, NAN, NAN, NAN);
    if (read_number(&camera->fx, object, "fx", err) < 0 ||
        read_number(&camera->fy, object, "fy", err) < 0 ||
        read_number(&camera->cx, object, "@(cx|ppx)", err) < 0 ||
        read_number(&camera->cy, object, "@(cy|ppy)", err) < 0)
        return -1;
    if (isnan(camera->fx + camera->fy + camera->cx + camera->cy))
        return gr_fail(err, "it needs a 'camera_matrix', or all of 'fx', 'fy', 'cx' and 'cy'");
    return read_distortion(camera, object, err);
}

/* Counts the outermost objects that describe a camera, and gives the last. */
static int find_cameras(const cJSON **found, const cJSON *item)
{
    if (find(item, MATRIX) || find(item, "fx") ||
        is_named(cJSON_GetStringValue(find(item, MODEL)), SPHERE)) {
        *found = item;
        return 1;
    }
    int count = 0;
    for (const cJSON *child = item->child; child; child = child->next)
        count += find_cameras(found, child);
    return count;
}

static int check(const gr_camera *c, gr_error *err)
{
    if (c->model == GR_EQUIRECTANGULAR)
        return 0;
    if (!(GR_MIN(c->fx, c->fy) >= 4 && GR_MAX(c->fx, c->fy) <= 4 * GR_MIN(c->fx, c->fy)))
        return gr_fail(err, "fx %g and fy %g are not focal lengths in pixels", c->fx, c->fy);
    return 0;
}

/* KITTI lists a projection for each of its rectified cameras, and they share one lens. Gives 1, or
 * 0 for another kind of file. */
static int read_kitti(gr_camera *camera, const cJSON *object, gr_error *err)
{
    int found = 0;
    for (const cJSON *item = cJSON_IsObject(object) ? object->child : NULL; item;
         item = item->next) {
        if (!is_named(item->string, "@(p[0-3]|prect0[0-3])"))
            continue;
        numbers list;
        gr_camera last = *camera;
        if (read_numbers(&list, item, err) < 0)
            return -1;
        if (list.count == 1)
            continue; /* a distortion coefficient */
        if (list.count != 12)
            return gr_fail(err, "'%.40s' must be the 12 numbers of a projection", item->string);
        if (set_matrix(camera, list.values, 4, err) < 0)
            return -1;
        if (found && (last.fx != camera->fx || last.fy != camera->fy || last.cx != camera->cx ||
                      last.cy != camera->cy))
            return gr_fail(err, "its projections differ: keep only the line of the camera that "
                                "took these frames");
        found = 1;
    }
    return found;
}

int gr_calibration_from_json(gr_calibration *out, const cJSON *json, gr_error *err)
{
    *out = (gr_calibration){0};
    if (is_named(cJSON_GetStringValue(json), SPHERE) || cJSON_GetNumberValue(json) == 360 ||
        (cJSON_IsArray(json) && json->child && !json->child->next &&
         json->child->valuedouble == 360)) {
        out->camera.model = GR_EQUIRECTANGULAR;
        return 0;
    }
    const cJSON *camera = json;
    int count = find_cameras(&camera, json);
    int kitti = count ? 0 : read_kitti(&out->camera, json, err);
    if (kitti)
        return kitti < 0 ? -1 : check(&out->camera, err);
    if (count > 1)
        return gr_fail(err, "it holds %d cameras: keep only the one that took these frames", count);
    int rc = cJSON_IsObject(camera) ? read_object(out, camera, err)
                                    : set_from_list(&out->camera, camera, err);
    return rc < 0 ? -1 : check(&out->camera, err);
}

bool gr_calibration_is_inline(const char *text)
{
    bool numeric = !text[strspn(text, GR_NUMBER_GAPS "+-.0123456789eE")];
    return (numeric || strpbrk(text, "={")) && !strchr(text, '/') && access(text, F_OK) < 0;
}

int gr_calibration_read(gr_calibration *out, const char *text, gr_error *err)
{
    *out = (gr_calibration){0};
    if (is_named(text, "@(360|equirectangular)") && !strchr(text, '/')) {
        out->camera.model = GR_EQUIRECTANGULAR;
        return 0;
    }
    gr_bytes bytes = {0};
    if (gr_calibration_is_inline(text) ? gr_bytes_append(&bytes, text, strlen(text), err) < 0
                                       : gr_file_read(&bytes, text, MAX_FILE_BYTES, err) < 0)
        return -1;
    cJSON *tree = NULL;
    if (bytes.size)
        tree = gr_document_parse(&bytes, err);
    else
        gr_error_set(err, "it is empty");
    int rc = tree ? gr_calibration_from_json(out, tree, err) : -1;
    cJSON_Delete(tree);
    gr_bytes_free(&bytes);
    return rc < 0 ? gr_wrap(err, "cannot read the camera '%s'", text) : 0;
}

/* Allows for a side that was rounded in scaling. */
static bool same_shape(double width, double height, double other_width, double other_height)
{
    return fabs(width * other_height - height * other_width) <=
           GR_MAX(GR_MAX(width, height), GR_MAX(other_width, other_height));
}

int gr_calibration_fit(gr_camera *out, const gr_calibration *calibration, int width, int height,
                       gr_error *err)
{
    gr_camera given = calibration->camera;
    if (calibration->field_of_view != 0) {
        *out = gr_camera_make(width, height, calibration->field_of_view);
        return 0;
    }
    if (given.width && !same_shape(given.width, given.height, width, height))
        return gr_fail(err,
                       "the camera is calibrated for %dx%d, and the frame has another shape, %dx%d",
                       given.width, given.height, width, height);
    if (given.model == GR_EQUIRECTANGULAR) {
        if (!given.width && abs(width - 2 * height) > 2)
            return gr_fail(err, "a 360 frame is twice as wide as high, and this one is %dx%d",
                           width, height);
        *out = gr_camera_360(width, height);
        return 0;
    }
    if (!given.width) {
        /* With no size to go by, an axis far from the middle is the sign of another size. */
        if (fabsf(given.cx / width - 0.5f) > 0.125f || fabsf(given.cy / height - 0.5f) > 0.125f)
            return gr_fail(
                err,
                "the camera's centre (%g, %g) is far from that of a %dx%d frame: add the "
                "size that it was calibrated for, as in '%g %g %g %g WIDTH HEIGHT'",
                given.cx, given.cy, width, height, given.fx, given.fy, given.cx, given.cy);
        given.width = width;
        given.height = height;
    }
    *out = gr_camera_resize(&given, width, height);
    return 0;
}
