#include "record.h"

#include <string.h>
#include <strings.h>

#define FIELD(record, ...) first_field(record, (const char *const[]){__VA_ARGS__, NULL})

static const cJSON *first_field(const cJSON *record, const char *const *names)
{
    const cJSON *item = NULL;
    for (; !item && *names; names++)
        item = cJSON_GetObjectItem(record, *names);
    return item;
}

static bool is_coordinate(double value)
{
    return fabs(value) < GR_MAX_JOINT_COORDINATE;
}

static bool read_point(gr_vec3 *out, const cJSON *point)
{
    static const char *const axes[] = {"x", "y", "z"};
    float values[3];
    for (int i = 0; i < 3; i++) {
        double value = cJSON_GetNumberValue(cJSON_IsArray(point) ? cJSON_GetArrayItem(point, i)
                                                                 : FIELD(point, axes[i]));
        if (!is_coordinate(value))
            return false;
        values[i] = (float)value;
    }
    *out = gr_v3(values[0], values[1], values[2]);
    return true;
}

/* `field` is a list of points, or a list of hands, of which the first is taken. */
static int read_hand(gr_vec3 points[GR_HAND_JOINTS], const cJSON *field, gr_error *err)
{
    if (!field || cJSON_IsNull(field) || (cJSON_IsArray(field) && !field->child))
        return 0;
    const cJSON *list = field, *first = field->child, *point;
    if (FIELD(first, "landmark"))
        list = FIELD(first, "landmark");
    else if (cJSON_IsArray(first) && first->child && first->child->child)
        list = first;
    if (!cJSON_IsArray(list) || cJSON_GetArraySize(list) != GR_HAND_JOINTS)
        return gr_fail(err, "'%s' must list %d points, not %d", field->string, GR_HAND_JOINTS,
                       cJSON_GetArraySize(list));
    int count = 0;
    cJSON_ArrayForEach(point, list)
    {
        if (!read_point(&points[count++], point))
            return gr_fail(err, "point %d of '%s' needs numbers for x, y and z", count - 1,
                           field->string);
    }
    return 1;
}

static gr_side side_named(const char *text)
{
    char word[8] = "";
    sscanf(text, " %7[A-Za-z]", word);
    if (!strcasecmp(word, "left") || !strcasecmp(word, "l"))
        return GR_SIDE_LEFT;
    return !strcasecmp(word, "right") || !strcasecmp(word, "r") ? GR_SIDE_RIGHT : GR_SIDE_UNKNOWN;
}

/* The first that is named in it, however deep. */
static gr_side side_in(const cJSON *item)
{
    if (cJSON_IsString(item))
        return side_named(item->valuestring);
    gr_side side = GR_SIDE_UNKNOWN;
    for (item = item ? item->child : NULL; item && !side; item = item->next)
        side = side_in(item);
    return side;
}

static gr_side read_side(const cJSON *record)
{
    /* MediaPipe's older interface names the hand as if the picture were mirrored. */
    gr_side mirrored = side_in(FIELD(record, "multi_handedness", "multiHandedness"));
    if (mirrored)
        return mirrored == GR_SIDE_LEFT ? GR_SIDE_RIGHT : GR_SIDE_LEFT;
    return side_in(FIELD(record, "side", "handedness", "handednesses"));
}

/* The units are ten times apart or more, and hands are much closer in size than that. */
int gr_joints_to_metres(gr_vec3 points[GR_HAND_JOINTS], gr_error *err)
{
    static const float units[] = {1, 0.01f, 0.001f};
    float length = gr_bones_length(points);
    for (size_t i = 0; i < GR_COUNT(units); i++)
        if (length * units[i] > USUAL_BONES / 2.5f && length * units[i] < USUAL_BONES * 2) {
            for (int joint = 0; joint < GR_HAND_JOINTS; joint++)
                points[joint] = gr_scale(points[joint], units[i]);
            return 1;
        }
    return gr_fail(err, "the bones add up to %g, which is no hand in m, cm or mm", length);
}

static int check_image_points(const gr_vec3 points[GR_HAND_JOINTS], gr_error *err)
{
    float spread = 0;
    for (int i = 0; i < GR_HAND_JOINTS; i++) {
        if (fabsf(points[i].x) > 4 || fabsf(points[i].y) > 4 || fabsf(points[i].z) > 4)
            return gr_fail(err, "landmarks must be shares of the frame, 0 to 1, and not pixels");
        spread += fabsf(points[i].x - points[0].x) + fabsf(points[i].y - points[0].y);
    }
    return spread > 1e-3f;
}

static int read_camera(gr_calibration *out, const cJSON *record, gr_error *err)
{
    const cJSON *camera = FIELD(record, "camera");
    if (cJSON_IsObject(camera) && gr_calibration_from_json(out, camera, err) < 0)
        return gr_wrap(err, "'camera'");
    double width = cJSON_GetNumberValue(FIELD(record, "width"));
    double height = cJSON_GetNumberValue(FIELD(record, "height"));
    if (!out->camera.width && width >= 1 && width <= GR_MAX_SIDE && height >= 1 &&
        height <= GR_MAX_SIDE) {
        out->camera.width = (int)width;
        out->camera.height = (int)height;
    }
    return 0;
}

int gr_landmarks_from_json(gr_landmarks *out, const cJSON *record, gr_error *err)
{
    *out = (gr_landmarks){.side = read_side(record)};
    const char *side = cJSON_GetStringValue(FIELD(record, "side", "handedness"));
    if (!out->side && side && *side && strcasecmp(side, "unknown") != 0)
        return gr_fail(err, "the side '%.40s' is not left, right or unknown", side);
    const cJSON *image =
        FIELD(record, "hand_landmarks", "landmarks", "multi_hand_landmarks", "multiHandLandmarks");
    const cJSON *space = FIELD(record, "hand_world_landmarks", "worldLandmarks", "world_landmarks",
                               "multi_hand_world_landmarks", "multiHandWorldLandmarks");
    if (!image && !(space = FIELD(record, "joints")))
        return gr_fail(err, "there is no field 'joints' or 'hand_landmarks'");
    if (read_camera(&out->calibration, record, err) < 0)
        return -1;
    int found = read_hand(out->space, space, err);
    if (found < 0)
        return -1;
    if (found)
        found = gr_joints_to_metres(out->space, err);
    out->measured = !image;
    if (out->measured)
        return found;
    /* MediaPipe's world landmarks are wild at times, and the others can do without them. */
    if (found < 0)
        memset(out->space, 0, sizeof out->space);
    found = read_hand(out->image, image, err);
    return found <= 0 ? found : check_image_points(out->image, err);
}
