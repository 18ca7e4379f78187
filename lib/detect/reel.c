/* The frames of an input. */
#include "log.h"

#include "sample/layer.h"
#include "sample/names.h"
#include "sample/source.h"

#include <grabar/clip.h>
#include <grabar/json.h>
#include <grabar/text.h>

#include <stdlib.h>
#include <string.h>

int gr_reel_push(gr_reel *reel, const char *clip, const gr_reel_frame *frame, gr_error *err)
{
    if (reel->count == GR_MAX_REEL)
        return gr_fail(err, "there are more than %d frames", GR_MAX_REEL);
    if (!reel->clip_count || strcmp(reel->clips[reel->clip_count - 1].name, clip) != 0) {
        gr_reel_clip added = {.first = reel->count};
        if (gr_reserve(&reel->clips, &reel->clip_capacity, reel->clip_count + 1, sizeof added,
                       err) < 0 ||
            gr_copy_text(&added.name, clip, err) < 0)
            return -1;
        reel->clips[reel->clip_count++] = added;
    }
    if (gr_reserve(&reel->frames, &reel->capacity, reel->count + 1, sizeof *frame, err) < 0)
        return -1;
    gr_reel_frame *f = &reel->frames[reel->count++];
    *f = *frame;
    f->key = f->stem = f->id = f->own[0] = f->own[1] = NULL;
    f->clip = (int)reel->clip_count - 1;
    reel->clips[f->clip].count++;
    bool failed = gr_copy_text(&f->key, frame->key, err) < 0 ||
                  gr_copy_text(&f->stem, frame->stem, err) < 0 ||
                  gr_copy_text(&f->id, frame->id, err) < 0;
    return failed ? -1 : 0;
}

int gr_reel_add_frame(gr_reel *reel, const char *clip, int64_t number, int64_t place, double time,
                      int width, int height, gr_error *err)
{
    char key[GR_MAX_NAME];
    snprintf(key, sizeof key, "%s/%06jd", clip, (intmax_t)number);
    gr_reel_frame frame = {.key = key,
                           .place = place,
                           .number = number,
                           .time = time,
                           .width = width,
                           .height = height};
    return gr_reel_push(reel, clip, &frame, err);
}

/* The reader numbers loose frames by their order unless it is told, which is only a default. */
static int number_frame(gr_reel_frame *frame, const cJSON *json, bool in_clip,
                        const gr_input *input, gr_error *err)
{
    double number = gr_number_in(json, "frame");
    bool numbered = number >= 0 && number <= INT32_MAX;
    frame->number = numbered ? (int64_t)number : frame->place;
    frame->time = gr_number_in(json, "time");
    if (in_clip ? !frame->stem : numbered && input->fps <= 0 && !input->frame_from)
        return 0;
    frame->numbering = !input->frame_from                  ? GR_UNDECIDED
                       : strcmp(input->frame_from, "name") ? GR_BY_ORDER
                                                           : GR_BY_NAME;
    const char *name = frame->stem ? frame->stem : gr_base_name(frame->key);
    if (frame->numbering == GR_BY_NAME && gr_last_number(name) != frame->number) {
        if ((frame->number = gr_last_number(name)) < 0 || frame->number > INT32_MAX)
            return gr_fail(err, "'%s' has no frame number in its name; use --frame-from order",
                           name);
        frame->time = NAN;
    }
    if (isnan(frame->time) && input->fps > 0)
        frame->time = input->time_offset + (double)frame->number / input->fps;
    return 0;
}

int gr_reel_add(gr_reel *reel, gr_sample *sample, const gr_input *input, int64_t place,
                gr_error *err)
{
    const cJSON *json = gr_sample_json(sample, err);
    char name[GR_MAX_KEY];
    const char *clip = gr_sample_clip(name, sample);
    gr_reel_frame frame = {
        .key = sample->key, .stem = (char *)gr_sample_text(sample, "stem"), .place = place};
    if (!json || number_frame(&frame, json, clip, input, err) < 0 ||
        (gr_sample_has(sample, "image") &&
         gr_sample_measure(sample, &frame.width, &frame.height, err) < 0) ||
        gr_reel_push(reel, clip ? clip : "", &frame, err) < 0)
        return -1;
    reel->partial |= input->frames || input->shard;
    for (int i = 0; i < 2; i++) {
        const cJSON *boxes =
            cJSON_GetObjectItemCaseSensitive(json, i ? "true_boxes" : "detections");
        if (boxes && !cJSON_IsNull(boxes) &&
            !(reel->frames[reel->count - 1].own[i] = cJSON_PrintUnformatted(boxes)))
            return gr_fail(err, "out of memory");
    }
    return 0;
}

int gr_reel_add_footage(gr_reel *reel, const gr_footage *footage, const gr_input *input,
                        gr_error *err)
{
    gr_selection selection;
    int64_t before = (int64_t)reel->count;
    int rc = gr_selection_parse(&selection, input, err);
    for (size_t i = 0; rc == 0 && i < gr_footage_count(footage); i++) {
        int width, height;
        gr_sample *sample = gr_footage_describe(footage, i, &width, &height, err);
        rc = sample ? gr_reel_add(reel, sample, input,
                                  before + gr_selection_place(&selection, (int64_t)i), err)
                    : -1;
        gr_sample_free(sample);
        if (rc == 0) {
            reel->frames[reel->count - 1].width = width;
            reel->frames[reel->count - 1].height = height;
        }
    }
    return rc;
}

static int read_video(gr_reel *reel, const gr_input *input, gr_dataset_progress *progress,
                      void *context, gr_error *err)
{
    gr_footage *footage = gr_footage_from_video(input, progress, context, err);
    int rc = footage ? gr_reel_add_footage(reel, footage, input, err) : -1;
    gr_footage_free(footage);
    return rc;
}

static gr_input one_of(const gr_input *input, int index)
{
    gr_input one = *input;
    one.names += index;
    one.name_count = 1;
    return one;
}

/* Selections count across the inputs, and bad frames are only found by decoding. */
static bool lists_videos(const gr_input *input)
{
    bool videos = input->name_count && !input->skip && (input->name_count == 1 || !input->frames);
    for (int i = 0; videos && i < input->name_count; i++) {
        gr_input one = one_of(input, i);
        videos = gr_input_video(&one);
    }
    return videos;
}

static int read_samples(gr_reel *reel, const gr_input *input, gr_dataset_progress *progress,
                        void *context, gr_error *err)
{
    gr_reader *reader = gr_reader_open(input, err);
    int rc = reader ? 1 : -1;
    while (rc > 0) {
        gr_sample *sample;
        size_t count = reel->count;
        rc = gr_reader_next(reader, &sample, err);
        if (rc > 0 && gr_reel_add(reel, sample, input, gr_reader_place(reader), err) < 0)
            rc = reel->count == count && count < GR_MAX_REEL ? GR_BAD_SAMPLE : -1;
        gr_sample_free(sample);
        if (rc == GR_BAD_SAMPLE && input->skip) {
            input->skip(input->skip_context, err);
            rc = 1;
        }
        if (progress)
            progress(context, (int64_t)reel->count, GR_MAX(gr_reader_count(reader), -1));
    }
    gr_reader_free(reader);
    return rc < 0 ? -1 : reel->count ? 0 : gr_fail(err, "no frame could be read");
}

int gr_reel_read(gr_reel *reel, const gr_input *input, gr_dataset_progress *progress, void *context,
                 gr_error *err)
{
    if (!lists_videos(input))
        return read_samples(reel, input, progress, context, err);
    gr_lexicon clips = {0};
    int rc = 0;
    for (int i = 0; rc == 0 && i < input->name_count; i++) {
        gr_input one = one_of(input, i);
        const char *name = gr_base_name(input->names[i]);
        int clip = gr_lexicon_add(&clips, name, gr_stem_length(name), err);
        rc = clip < 0   ? -1
             : clip < i ? gr_fail(err, "'%s': two clips have this name", input->names[i])
                        : read_video(reel, &one, progress, context, err);
    }
    gr_lexicon_free(&clips);
    return rc;
}

void gr_reel_free(gr_reel *reel)
{
    if (!reel)
        return;
    for (gr_reel_frame *f = reel->frames; f < reel->frames + reel->count; f++) {
        free(f->key);
        free(f->stem);
        free(f->id);
        free(f->own[0]);
        free(f->own[1]);
    }
    for (size_t i = 0; i < reel->clip_count; i++)
        free(reel->clips[i].name);
    free(reel->frames);
    free(reel->clips);
    *reel = (gr_reel){0};
}

int gr_reel_select(gr_reel *reel, const gr_input *input, gr_error *err)
{
    gr_selection s;
    if (!input->frames)
        return 0;
    gr_reel kept = {.implied = reel->implied, .by_record = reel->by_record, .partial = true};
    int rc = gr_selection_parse(&s, input, err);
    for (size_t i = 0; rc == 0 && i < reel->count; i++) {
        const gr_reel_frame *f = &reel->frames[i];
        if (f->place >= s.first && f->place <= s.last && (f->place - s.first) % s.step == 0)
            rc = gr_reel_push(&kept, reel->clips[f->clip].name, f, err);
    }
    gr_reel_free(reel);
    *reel = kept;
    return rc < 0 || kept.count ? rc : gr_fail(err, "--frames %s selects nothing", input->frames);
}
