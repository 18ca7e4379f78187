#include "writing.h"

void gr_write_number(FILE *file, const char *before, double number, int digits)
{
    fputs(before, file);
    gr_put_json_number(file, number, digits);
}

void gr_write_text(FILE *file, const char *before, const char *text)
{
    fputs(before, file);
    gr_put_json_text(file, text);
}

void gr_write_numbers(FILE *file, const char *before, const double *numbers, int count, int digits)
{
    fputs(before, file);
    for (int i = 0; i < count; i++)
        gr_write_number(file, i ? "," : "[", numbers[i], digits);
    putc(']', file);
}

void gr_write_color(FILE *file, const char *before, gr_color color)
{
    fprintf(file, "%s\"#%02x%02x%02x\"", before, color.r, color.g, color.b);
}

static double hundredths(float pixels)
{
    return round((double)pixels * 100) / 100;
}

static void write_point(FILE *file, const char *before, gr_vec2 point)
{
    gr_write_numbers(file, before, (double[]){hundredths(point.x), hundredths(point.y)}, 2,
                     GR_DOUBLE_DIGITS);
}

void gr_write_trails(FILE *file, const gr_trails *trails, const gr_study *study)
{
    putc('[', file);
    for (const gr_trail *t = trails->trails; t < trails->trails + trails->trail_count; t++) {
        const gr_reel_frame *frames = study->reel->frames;
        gr_write_text(file, t > trails->trails ? ",\n{\"label\":" : "\n{\"label\":",
                      study->labels[t->label].name);
        fprintf(file, ",\"boxes\":%d,\"first\":%jd,\"last\":%jd", t->count,
                (intmax_t)frames[trails->marks[t->first].frame].number,
                (intmax_t)frames[trails->marks[t->last].frame].number);
        gr_write_number(file, ",\"distance\":", hundredths(t->length), GR_DOUBLE_DIGITS);
        gr_write_number(file, ",\"shift\":", hundredths(t->shift), GR_DOUBLE_DIGITS);
        putc('}', file);
    }
    putc(']', file);
}

static void write_marks(FILE *file, const gr_trails *trails, const gr_study *study)
{
    putc('[', file);
    for (const gr_trail_mark *m = trails->marks; m < trails->marks + trails->mark_count; m++) {
        const gr_reel_frame *frame = &study->reel->frames[m->frame];
        gr_write_text(file, m > trails->marks ? ",\n{\"key\":" : "\n{\"key\":", frame->key);
        fprintf(file, ",\"frame\":%jd", (intmax_t)frame->number);
        gr_write_text(file, ",\"label\":", study->labels[m->box->label].name);
        gr_write_number(file, ",\"confidence\":", m->box->score, GR_DOUBLE_DIGITS);
        for (int i = 0; i < 4; i++)
            write_point(file, i ? "," : ",\"corners\":[", m->corners[i]);
        write_point(file, "],\"centroid\":", m->centre);
        fprintf(file, ",\"trail\":%d", m->trail);
        gr_write_number(file, ",\"distance\":", m->previous < 0 ? NAN : hundredths(m->distance),
                        GR_DOUBLE_DIGITS);
        putc('}', file);
    }
    putc(']', file);
}

cJSON *gr_draft_json(gr_draft *draft)
{
    gr_bytes text = {0};
    gr_draft_close(&text, draft, 0, &(gr_error){0});
    cJSON *json = cJSON_Parse((const char *)text.data);
    gr_bytes_free(&text);
    return json;
}

cJSON *gr_trails_json(const gr_trails *trails, const gr_study *study)
{
    gr_draft draft;
    if (gr_draft_open(&draft, &(gr_error){0}) < 0)
        return NULL;
    FILE *file = draft.out;
    fputs("{\"labels\":[", file);
    for (int i = 0; i < study->label_count; i++) {
        gr_write_text(file, i ? ",{\"name\":" : "{\"name\":", study->labels[i].name);
        gr_write_color(file, ",\"color\":", study->labels[i].color);
        putc('}', file);
    }
    fputs("],\"boxes\":", file);
    write_marks(file, trails, study);
    fputs(",\"trails\":", file);
    gr_write_trails(file, trails, study);
    putc('}', file);
    return gr_draft_json(&draft);
}
