/* The JSON Lines log of a run, and the picture of its curves. */
#include "state.h"

#include <grabar/draw.h>
#include <grabar/file.h>
#include <grabar/json.h>

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int gr_log_write(const gr_train_state *run, const cJSON *line, gr_error *err)
{
    char *text = cJSON_PrintUnformatted(line);
    bool written = text && fprintf(run->log, "%s\n", text) > 0 && gr_stream_check(run->log) == 0;
    free(text);
    return written ? 0 : gr_fail(err, "cannot write '%s': %s", run->training->log, strerror(errno));
}

/* The lines so far replace the file whole; later ones are added to it as they come. */
int gr_log_open(gr_train_state *run, gr_error *err)
{
    gr_atomic file;
    if (gr_atomic_open(&file, run->training->log, err) < 0)
        return -1;
    run->log = fdopen(fcntl(fileno(file.stream), F_DUPFD_CLOEXEC, 0), "w");
    int rc =
        run->log ? 0 : gr_fail(err, "cannot write '%s': %s", run->training->log, strerror(errno));
    for (const cJSON *line = run->history->child; rc == 0 && line; line = line->next)
        rc = gr_log_write(run, line, err);
    if (rc == 0)
        rc = gr_atomic_commit(&file, GR_NO_SYNC, err);
    gr_atomic_discard(&file);
    return rc;
}

typedef struct {
    gr_series series[2 * GR_MAX_LOSSES + 1];
    int count;
    float *spare; /* room for the points of them all */
} curves;

/* Adds the curve of one field, if any line has it. */
static void add_curve(curves *all, const cJSON *history, const char *name)
{
    int lines = cJSON_GetArraySize(history);
    float *x = all->spare, *y = x + lines;
    size_t count = 0;
    const cJSON *line;
    cJSON_ArrayForEach(line, history)
    {
        x[count] = (float)gr_number_in(line, "step");
        y[count] = (float)gr_number_in(line, name);
        count += isfinite(y[count]) != 0;
    }
    if (count && all->count < (int)GR_COUNT(all->series)) {
        all->series[all->count++] = (gr_series){name, x, y, count};
        all->spare = y + lines;
    }
}

static const cJSON *last_validation(const cJSON *history)
{
    const cJSON *line, *field, *last = NULL;
    cJSON_ArrayForEach(line, history)
    {
        cJSON_ArrayForEach(field, line)
        {
            if (field->string && strncmp(field->string, "val_", 4) == 0)
                last = line;
        }
    }
    return last;
}

static int draw_curves(gr_image *picture, const gr_train_state *run, curves *all, gr_error *err)
{
    for (int i = 0; i < GR_MAX_LOSSES && run->lesson->loss_names[i]; i++)
        add_curve(all, run->history, run->lesson->loss_names[i]);
    int losses = all->count;
    add_curve(all, run->history, "rate");
    int rates = all->count - losses;
    const cJSON *field, *validation = last_validation(run->history);
    cJSON_ArrayForEach(field, validation)
    {
        if (strncmp(field->string, "val_", 4) == 0)
            add_curve(all, run->history, field->string);
    }
    int scores = all->count - losses - rates;
    gr_panel panels[] = {{"Losses", "step", all->series, losses, true},
                         {"Learning rate", "step", all->series + losses, rates, false},
                         {"Validation", "step", all->series + losses + rates, scores, false}};
    return gr_plot(picture, panels, scores ? 3 : 2, err);
}

int gr_log_plot(const gr_train_state *run, gr_error *err)
{
    curves all = {0};
    size_t lines = cJSON_GetArraySize(run->history), size;
    if (!lines)
        return 0;
    float *points = all.spare =
        gr_alloc(2 * lines * (GR_COUNT(all.series) + 1), sizeof *points, err);
    gr_image picture = {0};
    void *png = NULL;
    if (points && draw_curves(&picture, run, &all, err) == 0)
        png = gr_png_encode(&picture, NULL, GR_PNG_FAST, &size, err);
    int rc = png ? gr_file_write(run->training->plot, png, size, GR_NO_SYNC, err) : -1;
    free(png);
    free(points);
    gr_image_free(&picture);
    return rc;
}
