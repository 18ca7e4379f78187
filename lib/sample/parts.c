#include <grabar/clip.h>
#include <grabar/footage.h>
#include <grabar/parts.h>

#include "ahead.h"
#include "clip.h"
#include "layer.h"
#include "names.h"
#include "source.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_BYTES = 200 }; /* leaves room, in a file's name, for what is added */

struct gr_parts {
    gr_input whole, input; /* all of it, and what is being read */
    gr_selection selection;
    int window;
    int next_name, inputs; /* how many inputs have been started */
    gr_reader *reader;
    gr_ahead *video; /* takes over the reader, if that is of a video */
    bool spent;
    int64_t count, read;
    gr_sample *ahead; /* read, but not yet given */
    bool ahead_follows;
    gr_clip_cursor cursor;
    gr_keyset names;
    char clip[NAME_BYTES + 32];
    /* The part's clip within its input, its window within that, and its frames so far. */
    int64_t clips, windows, taken;
    bool in_part;
};

gr_parts *gr_parts_open(const gr_input *input, int window, gr_error *err)
{
    gr_selection selection;
    gr_parts *p =
        gr_selection_parse(&selection, input, err) < 0 ? NULL : gr_alloc(1, sizeof *p, err);
    if (!p)
        return NULL;
    *p = (gr_parts){.whole = *input, .selection = selection, .window = window};
    p->whole.shard = NULL;
    p->whole.clip = true;
    return p;
}

static void close_input(gr_parts *p)
{
    gr_sample_free(p->ahead);
    gr_ahead_free(p->video);
    gr_reader_free(p->reader);
    p->video = NULL;
    p->ahead = NULL;
    p->reader = NULL;
    p->in_part = false;
}

void gr_parts_free(gr_parts *parts)
{
    if (!parts)
        return;
    close_input(parts);
    gr_keyset_free(&parts->names);
    free(parts);
}

static int names_in_input(const gr_input *whole, int first)
{
    int end = first;
    while (end < whole->name_count && gr_is_picture_name(whole->names[end]) &&
           !strstr(whole->names[end], "image="))
        end++;
    return GR_MIN(GR_MAX(end, first + 1), whole->name_count) - first;
}

int gr_parts_inputs(const gr_parts *parts)
{
    int inputs = 0;
    for (int at = 0; at < parts->whole.name_count; at += names_in_input(&parts->whole, at))
        inputs++;
    return GR_MAX(inputs, 1);
}

static int claim_name(gr_parts *p, const char *clip, gr_error *err)
{
    size_t length = clip ? strnlen(clip, NAME_BYTES) : 0;
    while (length && (clip[length] & 0xc0) == 0x80) /* not within a character */
        length--;
    snprintf(p->clip, sizeof p->clip, "%.*s", length ? (int)length : 4, length ? clip : "clip");
    for (char *c = p->clip; *c; c++)
        if (*c == '/' || (unsigned char)*c < ' ' || (*c == '.' && c == p->clip))
            *c = '_';
    length = strlen(p->clip);
    for (int copy = 2; gr_keyset_has(&p->names, p->clip); copy++)
        snprintf(p->clip + length, sizeof p->clip - length, "-%d", copy);
    return gr_keyset_add(&p->names, p->clip, err);
}

/* It needs no count of what came before, so no shard reads a video just to count its windows. */
static bool is_ours(const gr_parts *p)
{
    return (p->inputs - 1 + p->clips + p->windows) % p->selection.shards == p->selection.shard;
}

/* A video of another shard is not even opened. */
static int open_input(gr_parts *p, gr_error *err)
{
    p->input = p->whole;
    p->input.name_count = names_in_input(&p->whole, p->next_name);
    if (p->input.name_count)
        p->input.names += p->next_name;
    p->next_name += p->input.name_count;
    p->inputs++;
    p->read = p->clips = p->windows = 0;
    p->spent = false;
    p->cursor = (gr_clip_cursor){0};
    const char *video = gr_input_video(&p->input);
    if (video) {
        char clip[GR_MAX_KEY];
        gr_clip_name(clip, video);
        if (claim_name(p, clip, err) < 0)
            return -1;
        if (!p->window && !is_ours(p))
            return 0;
    }
    int64_t shards = p->selection.shards;
    gr_shard own = {(p->selection.shard + shards - (p->inputs - 1) % shards) % shards, shards};
    if (!(p->reader =
              gr_reader_start(&p->input, true, (gr_windows){video ? p->window : 0, own}, err)))
        return -1;
    p->count = gr_reader_count(p->reader);
    p->spent = video && !(p->video = gr_ahead_start(p->reader, err));
    return p->spent ? -1 : 0;
}

/* Fills `ahead`, unless the input has ended. */
static int look_ahead(gr_parts *p, gr_error *err)
{
    while (!p->ahead && !p->spent) {
        int rc = p->video ? gr_ahead_next(p->video, &p->ahead, err)
                          : gr_reader_next(p->reader, &p->ahead, err);
        p->spent = rc == 0 || rc == -1;
        if (rc > 0)
            p->ahead_follows = gr_clip_follows(&p->cursor, p->ahead);
        else if (rc == GR_BAD_SAMPLE && p->input.skip)
            p->input.skip(p->input.skip_context, err);
        else if (rc < 0)
            return -1;
    }
    return 0;
}

int gr_parts_read(gr_parts *p, gr_sample **out, gr_error *err)
{
    *out = NULL;
    if (p->in_part && (!p->window || p->taken < p->window) && look_ahead(p, err) < 0)
        return -1;
    p->in_part = p->in_part && p->ahead && (!p->taken || p->ahead_follows);
    if (!p->in_part)
        return 0;
    *out = p->ahead;
    p->ahead = NULL;
    p->taken++;
    p->read++;
    return 1;
}

static int leave_part(gr_parts *p, gr_error *err)
{
    if (p->in_part && p->video && !p->window)
        close_input(p);
    gr_sample *sample;
    int rc;
    while ((rc = gr_parts_read(p, &sample, err)) > 0)
        gr_sample_free(sample);
    return rc;
}

static int start_part(gr_parts *p, gr_part *out, gr_error *err)
{
    p->clips += p->read && !p->ahead_follows;
    p->windows = p->ahead_follows ? p->windows + 1 : 0;
    p->taken = 0;
    p->in_part = true;
    char clip[GR_MAX_KEY];
    if (!p->ahead_follows && !p->video && claim_name(p, gr_sample_clip(clip, p->ahead), err))
        return -1;
    int64_t left = GR_CLAMP(p->count - p->read, 0, INT32_MAX);
    out->expected = (int)(p->window && (!left || left > p->window) ? p->window : left);
    double first = fabs(p->cursor.frame) < 1e15 ? p->cursor.frame : (double)p->read;
    if (p->window)
        snprintf(out->name, sizeof out->name, "%s-%06" PRId64, p->clip, (int64_t)first);
    else
        snprintf(out->name, sizeof out->name, "%s", p->clip);
    return 0;
}

int gr_parts_next(gr_parts *p, gr_part *out, gr_error *err)
{
    for (;;) {
        if (leave_part(p, err) < 0 || (p->reader && look_ahead(p, err) < 0))
            return -1;
        if (p->ahead) {
            if (start_part(p, out, err) < 0)
                return -1;
            if (is_ours(p))
                return 1;
            continue;
        }
        close_input(p);
        if (p->inputs && p->next_name == p->whole.name_count)
            return 0;
        if (open_input(p, err) < 0)
            return -1;
    }
}
