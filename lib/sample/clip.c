#include "clip.h"

#include <grabar/clip.h>
#include <grabar/json.h>

#include "layer.h"
#include "names.h"

#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

int gr_enter_clip(gr_sample *sample, const char *clip, int64_t frame, gr_error *err)
{
    char *key = gr_format(err, "%s/%06" PRId64, clip, frame);
    if (!key)
        return -1;
    free(sample->key);
    sample->key = key;
    if (gr_key_check(key, err) < 0 || gr_sample_set_text(sample, "clip", clip, err) < 0)
        return -1;
    return gr_sample_set_number(sample, "frame", (double)frame, err);
}

static int frame_in_name(int64_t *frame, const char *key, gr_error *err)
{
    *frame = gr_last_number(gr_base_name(key));
    if (*frame < 0 || *frame > INT32_MAX)
        return gr_fail(err, "'%s' has no frame number in its name; use --frame-from order", key);
    return 0;
}

int gr_keep_origin(gr_sample *sample, const char *source, int64_t order, gr_error *err)
{
    if (sample->json_file || (sample->json && sample->json->child) || sample->count != 1 ||
        !gr_sample_has(sample, "image"))
        return 0;
    if (source && gr_sample_set_text(sample, "frame_source", source, err) < 0)
        return -1;
    return order >= 0 ? gr_sample_set_number(sample, "frame_order", (double)order, err) : 0;
}

const char *gr_frame_source(gr_sample *sample)
{
    return sample->json_file && !gr_in_clip(sample) ? gr_sample_text(sample, "frame_source") : NULL;
}

bool gr_places_frames(const gr_input *input)
{
    return input->clip || input->fps > 0 || input->frame_from;
}

static int64_t frame_field(const gr_sample *sample, const char *name, int64_t otherwise)
{
    double value = gr_number_in(sample->json, name);
    return value >= 0 && value <= INT32_MAX && value == (int32_t)value ? (int64_t)value : otherwise;
}

int gr_place_loose_frame(gr_sample *sample, const gr_input *input, const char *clip, int64_t order,
                         gr_error *err)
{
    if (!gr_places_frames(input))
        return 0;
    if (!gr_sample_json(sample, err))
        return -1;
    if (gr_in_clip(sample))
        return 0;
    order = frame_field(sample, "frame_order", order);
    int64_t frame = input->frame_from ? order : frame_field(sample, "frame", order);
    if (input->frame_from && !strcmp(input->frame_from, "name") &&
        frame_in_name(&frame, sample->key, err) < 0)
        return -1;
    if (input->fps > 0 &&
        gr_sample_set_number(sample, "time", input->time_offset + (double)frame / input->fps, err))
        return -1;
    if (!input->clip)
        return gr_sample_set_number(sample, "frame", (double)frame, err);
    cJSON_DeleteItemFromObjectCaseSensitive(sample->json, "frame_source");
    if (gr_sample_set_text(sample, "stem", gr_base_name(sample->key), err) < 0)
        return -1;
    return gr_enter_clip(sample, clip, frame, err);
}

void gr_clip_name(char out[GR_MAX_KEY], const char *path)
{
    char given[PATH_MAX], full[PATH_MAX];
    struct stat status;
    snprintf(given, sizeof given, "%s", path ? path : "");
    const char *place = gr_is_picture_name(given) ? dirname(given) : given;
    const char *name = realpath(place, full) ? gr_base_name(full) : "";
    bool folder = stat(place, &status) == 0 && S_ISDIR(status.st_mode);
    name = *name ? name : "clip";
    snprintf(out, GR_MAX_KEY, "%.*s", (int)(folder ? strlen(name) : gr_stem_length(name)), name);
}

bool gr_in_clip(gr_sample *sample)
{
    gr_error ignored;
    const cJSON *clip = cJSON_GetObjectItemCaseSensitive(gr_sample_json(sample, &ignored), "clip");
    return clip && !cJSON_IsNull(clip);
}

const char *gr_sample_clip(char out[GR_MAX_KEY], gr_sample *sample)
{
    char *clip = gr_in_clip(sample) ? gr_sample_field(sample, "clip", &(gr_error){0}) : NULL;
    const char *name = clip ? out : NULL;
    snprintf(out, GR_MAX_KEY, "%s", clip ? clip : "");
    free(clip);
    return name;
}

/* Two clips of one name are told apart by their frames or times, which go back. */
bool gr_clip_follows(gr_clip_cursor *cursor, gr_sample *sample)
{
    gr_clip_cursor last = *cursor;
    gr_sample_clip(cursor->clip, sample);
    cursor->frame = gr_sample_number(sample, "frame");
    cursor->time = gr_sample_number(sample, "time");
    return *last.clip && !strcmp(cursor->clip, last.clip) && !(cursor->frame <= last.frame) &&
           !(cursor->time < last.time);
}
