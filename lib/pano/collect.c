/* The frames of a mosaic that was aligned earlier. */
#include "crew.h"

#include <stdlib.h>
#include <string.h>

enum { BATCH = 8 };

typedef struct {
    const gr_mosaic *mosaic;
    gr_crew crew;
    gr_album *album;
    int *missing, missing_count; /* used frames that have not come yet */
    gr_sample *samples[BATCH];
    int frames[BATCH], waiting;
} collector;

static int decode(void *context, int index, int thread, gr_error *err)
{
    (void)thread;
    collector *c = context;
    const gr_pano_frame *frame = &c->mosaic->frames[c->frames[index]];
    const gr_image *picture = gr_sample_rgb(c->samples[index], "image", err);
    if (picture && (picture->width != frame->width || picture->height != frame->height))
        return gr_fail(err, "'%s' is %dx%d, but was aligned at %dx%d", gr_frame_name(frame),
                       picture->width, picture->height, frame->width, frame->height);
    return picture ? gr_album_put(c->album, c->frames[index], picture, err) : -1;
}

static void release(collector *c)
{
    while (c->waiting)
        gr_sample_free(c->samples[--c->waiting]);
}

/* Takes the sample. */
static void offer(collector *c, gr_sample *sample)
{
    const char *stem = gr_sample_text(sample, "stem");
    for (int i = 0; i < c->missing_count; i++) {
        const gr_pano_frame *frame = &c->mosaic->frames[c->missing[i]];
        bool by_stem = stem && frame->stem;
        if (strcmp(by_stem ? stem : gr_sample_key(sample), by_stem ? frame->stem : frame->key) != 0)
            continue;
        c->samples[c->waiting] = sample;
        c->frames[c->waiting++] = c->missing[i];
        memmove(c->missing + i, c->missing + i + 1, (size_t)(--c->missing_count - i) * sizeof(int));
        return;
    }
    gr_sample_free(sample);
}

static int collect(collector *c, int (*next)(void *, gr_sample **, gr_error *), void *context,
                   gr_error *err)
{
    for (int i = 0; i < c->mosaic->count; i++)
        if (c->mosaic->frames[i].fate == GR_FRAME_USED)
            c->missing[c->missing_count++] = i;
    for (int used = c->missing_count; c->missing_count;) {
        gr_sample *sample;
        int rc = gr_crew_tell(&c->crew, "reading", used - c->missing_count, used, err);
        if (rc < 0 || (rc = next(context, &sample, err)) < 0)
            return -1;
        if (!rc)
            return gr_fail(err, "the input lacks the frame '%s', which the alignment uses",
                           gr_frame_name(&c->mosaic->frames[*c->missing]));
        offer(c, sample);
        if (c->waiting < BATCH && c->missing_count)
            continue;
        if (gr_crew_run(&c->crew, NULL, c->waiting, decode, c, err) < 0)
            return -1;
        release(c);
    }
    return 0;
}

gr_album *gr_album_collect(const gr_mosaic *mosaic,
                           int (*next)(void *context, gr_sample **out, gr_error *err),
                           void *context, gr_pool *pool, gr_pano_watch watch, gr_error *err)
{
    collector c = {mosaic,
                   {pool, watch},
                   gr_album_new(err),
                   .missing = gr_alloc((size_t)mosaic->count, sizeof(int), err)};
    int rc = c.album && c.missing ? collect(&c, next, context, err) : -1;
    release(&c);
    free(c.missing);
    if (rc < 0)
        gr_album_free(c.album);
    return rc < 0 ? NULL : c.album;
}
