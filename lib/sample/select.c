/* --frames, --shard, and the checks of gr_input that touch no file. */
#include "labels.h"

#include <grabar/shard.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DIGITS = 15 };

/* Leaves *out alone if there are no digits. */
static const char *take_number(const char *text, int64_t *out)
{
    size_t digits = strspn(text, "0123456789");
    if (!digits || digits > MAX_DIGITS)
        return text;
    *out = strtoll(text, NULL, 10);
    return text + digits;
}

static int parse_frames(gr_selection *out, const char *text, gr_error *err)
{
    const char *at = take_number(text, &out->first);
    if (*at == ':')
        at = take_number(at + 1, &out->last);
    else
        out->last = out->first;
    if (*at == ':')
        at = take_number(at + 1, &out->step);
    if (*at || out->last < out->first || out->step < 1)
        return gr_fail(err, "--frames takes FIRST:LAST:STEP, such as 0:99 or 30::2, not '%s'",
                       text);
    return 0;
}

int gr_shard_parse(gr_shard *out, const char *text, gr_error *err)
{
    *out = (gr_shard){-1, -1};
    const char *at = take_number(text ? text : "0/1", &out->index);
    if (*at == '/')
        at = take_number(at + 1, &out->count);
    if (*at || out->index < 0 || out->index >= out->count)
        return gr_fail(err, "--shard takes I/N with I from 0 to N-1, not '%s'", text ? text : "");
    return 0;
}

const char *gr_shard_text(char out[GR_SHARD_TEXT], gr_shard shard)
{
    snprintf(out, GR_SHARD_TEXT, "%" PRId64 "/%" PRId64, shard.index, shard.count);
    return gr_is_shard(shard) ? out : NULL;
}

int gr_selection_parse(gr_selection *out, const gr_input *input, gr_error *err)
{
    gr_shard shard;
    if (gr_shard_parse(&shard, input->shard, err) < 0)
        return -1;
    *out =
        (gr_selection){.last = INT64_MAX, .step = 1, .shard = shard.index, .shards = shard.count};
    return input->frames ? parse_frames(out, input->frames, err) : 0;
}

int64_t gr_selection_count(const gr_selection *selection, int64_t total)
{
    int64_t last = GR_MIN(selection->last, total - 1);
    int64_t frames = last < selection->first ? 0 : (last - selection->first) / selection->step + 1;
    return frames <= selection->shard ? 0 : (frames - selection->shard - 1) / selection->shards + 1;
}

int64_t gr_selection_place(const gr_selection *selection, int64_t nth)
{
    return selection->first + (selection->shard + nth * selection->shards) * selection->step;
}

int gr_input_check(const gr_input *input, gr_error *err)
{
    gr_selection selection;
    gr_label_values values;
    if (input->mask_values && gr_label_values_parse(&values, input->mask_values, err) < 0)
        return gr_wrap(err, "--mask-values");
    if (input->pred_values && gr_label_values_parse(&values, input->pred_values, err) < 0)
        return gr_wrap(err, "--pred-values");
    if (input->time_offset != 0 && input->fps <= 0)
        return gr_fail(err, "--time-offset needs --fps");
    if (input->live && input->name_count > 1)
        return gr_fail(err, "--live takes one input");
    return gr_selection_parse(&selection, input, err);
}
