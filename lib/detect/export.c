/* Boxes written as COCO, as JSON Lines, and into samples. */
#include "writing.h"

#include "sample/names.h"

#include <stdlib.h>
#include <string.h>

static bool is_kept(const gr_study *study, const gr_box_series *series, const gr_box *box,
                    double min_score)
{
    return series == &study->truth || box->score >= min_score;
}

static void write_boxes(FILE *file, const gr_study *study, const gr_box_series *series,
                        size_t frame, double min_score)
{
    const gr_frame_boxes *on = &series->frames[frame];
    bool relative = study->relative && !study->sizes[frame].width, any = false;
    putc('[', file);
    for (const gr_box *b = on->boxes; b < on->boxes + on->count; b++) {
        if (!is_kept(study, series, b, min_score))
            continue;
        gr_write_text(file, any ? ",{\"label\":" : "{\"label\":", study->labels[b->label].name);
        any = true;
        if (series != &study->truth)
            gr_write_number(file, ",\"score\":", b->score, GR_DOUBLE_DIGITS);
        gr_write_numbers(file, relative ? ",\"xyxyn\":" : ",\"xyxy\":",
                         (double[]){b->x, b->y, b->x + b->width, b->y + b->height}, 4,
                         GR_DOUBLE_DIGITS);
        if (b->area != b->width * b->height)
            gr_write_number(file, ",\"area\":", b->area, GR_DOUBLE_DIGITS);
        if (b->track >= 0)
            fprintf(file, ",\"track\":%d", b->track);
        fputs(b->crowd ? ",\"iscrowd\":1}" : b->ignored ? ",\"ignored\":true}" : "}", file);
    }
    putc(']', file);
}

/* A loose frame is known by its file, as its number may be only its order. */
static void name_frame(char out[GR_MAX_NAME], const gr_reel *reel, const gr_reel_frame *frame)
{
    if (frame->stem)
        snprintf(out, GR_MAX_NAME, "%s/%s", reel->clips[frame->clip].name, frame->stem);
    else
        snprintf(out, GR_MAX_NAME, "%s", frame->key);
}

static void write_size(FILE *file, gr_frame_size size)
{
    if (size.width)
        fprintf(file, ",\"width\":%d,\"height\":%d", size.width, size.height);
}

void gr_write_box_lines(FILE *file, const gr_study *study, const gr_box_series *series,
                        double min_score)
{
    const gr_reel *reel = study->reel;
    for (size_t i = 0; i < reel->count; i++) {
        const gr_reel_frame *frame = &reel->frames[i];
        const char *clip = reel->clips[frame->clip].name;
        char name[GR_MAX_NAME];
        if (series->frames[i].record < 0)
            continue;
        name_frame(name, reel, frame);
        /* A record's place in its file is not the number of a video's frame. */
        if (reel->by_record) {
            gr_write_text(file, "{\"clip\":", clip);
        } else {
            gr_write_text(file, "{\"key\":", name);
            if (*clip)
                gr_write_text(file, ",\"clip\":", clip);
            if (frame->numbering != GR_UNDECIDED && (*clip || !reel->implied))
                fprintf(file, ",\"frame\":%jd", (intmax_t)frame->number);
        }
        if (!isnan(frame->time))
            gr_write_number(file, ",\"time\":", frame->time, GR_DOUBLE_DIGITS);
        write_size(file, study->sizes[i]);
        fputs(",\"detections\":", file);
        write_boxes(file, study, series, i, min_score);
        fputs("}\n", file);
    }
}

static void write_annotations(FILE *file, const gr_study *study, const gr_box_series *series,
                              double min_score)
{
    size_t id = 0;
    for (size_t i = 0; i < study->reel->count; i++) {
        const gr_frame_boxes *on = &series->frames[i];
        for (const gr_box *b = on->boxes; b < on->boxes + on->count; b++) {
            if (!is_kept(study, series, b, min_score))
                continue;
            fprintf(file, "%s\n{\"id\":%zu,\"image_id\":%zu,\"category_id\":%d", id ? "," : "",
                    id + 1, i + 1, b->label + 1);
            id++;
            gr_write_numbers(file, ",\"bbox\":", (double[]){b->x, b->y, b->width, b->height}, 4,
                             GR_DOUBLE_DIGITS);
            gr_write_number(file, ",\"area\":", b->area, GR_DOUBLE_DIGITS);
            if (series != &study->truth)
                gr_write_number(file, ",\"score\":", b->score, GR_DOUBLE_DIGITS);
            if (b->track >= 0)
                fprintf(file, ",\"track_id\":%d", b->track);
            fprintf(file, ",\"iscrowd\":%d%s}", b->crowd,
                    b->ignored && !b->crowd ? ",\"ignored\":true" : "");
        }
    }
}

int gr_write_coco(FILE *file, const gr_study *study, const gr_box_series *series, double min_score,
                  gr_error *err)
{
    if (study->relative)
        return gr_fail(err, "COCO's boxes are in pixels, and the frames' size is not known; name "
                            "the frames, or give --size");
    if (study->reel->by_record)
        return gr_fail(err, "COCO has frames and no times; name the video, or give --fps");
    fputs("{\"info\":{},\"images\":[", file);
    for (size_t i = 0, written = 0; i < study->reel->count; i++) {
        char name[GR_MAX_NAME];
        if (series->frames[i].record < 0)
            continue;
        name_frame(name, study->reel, &study->reel->frames[i]);
        fprintf(file, "%s\n{\"id\":%zu", written++ ? "," : "", i + 1);
        gr_write_text(file, ",\"file_name\":", name);
        write_size(file, study->sizes[i]);
        putc('}', file);
    }
    fputs("],\n\"categories\":[", file);
    for (int i = 0; i < study->label_count; i++) {
        fprintf(file, "%s\n{\"id\":%d", i ? "," : "", i + 1);
        gr_write_text(file, ",\"name\":", study->labels[i].name);
        putc('}', file);
    }
    fputs("],\n\"annotations\":[", file);
    write_annotations(file, study, series, min_score);
    fputs("]}\n", file);
    return 0;
}

static int set_field(gr_sample *sample, const char *field, const gr_study *study,
                     const gr_box_series *series, size_t frame, double min_score, gr_error *err)
{
    if (!series->path)
        return 0;
    if (series->frames[frame].record < 0)
        return gr_sample_set_json(sample, field, cJSON_CreateNull(), err);
    gr_draft draft;
    if (gr_draft_open(&draft, err) < 0)
        return -1;
    write_boxes(draft.out, study, series, frame, min_score);
    return gr_sample_set_json(sample, field, gr_draft_json(&draft), err);
}

int gr_sample_set_boxes(gr_sample *sample, const gr_study *study, size_t frame, double min_score,
                        gr_error *err)
{
    if (set_field(sample, "detections", study, study->detectors, frame, min_score, err) < 0)
        return -1;
    return set_field(sample, "true_boxes", study, &study->truth, frame, min_score, err);
}
