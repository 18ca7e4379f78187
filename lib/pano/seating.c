#include <grabar/overlay.h>

#include "base/lexicon.h"
#include "sample/names.h"

#include <stdlib.h>
#include <string.h>

typedef enum { BY_STEM, BY_KEY, BY_NUMBER, WAYS } way;

static bool project(const void *context, size_t frame, double x, double y, gr_vec2 *out)
{
    const gr_seating *s = context;
    return s->frames[frame] >= 0 && gr_canvas_point(s->canvas, &s->mosaic->frames[s->frames[frame]],
                                                    (gr_vec2){(float)x, (float)y}, out);
}

/* False if the frame cannot be known in this way. Numbers serve only frames that have no pictures,
 * as those of another video would fit as well. */
static bool name_placed(char out[GR_MAX_NAME], const gr_pano_frame *frame, way by,
                        const gr_reel *reel)
{
    if (by == BY_NUMBER)
        snprintf(out, GR_MAX_NAME, "%jd", (intmax_t)frame->number);
    else
        snprintf(out, GR_MAX_NAME, "%s", gr_frame_name(frame));
    if (by == BY_NUMBER)
        return reel->implied && !reel->by_record && reel->clip_count == 1 &&
               (!frame->stem || gr_last_number(frame->stem) < 0 ||
                gr_last_number(frame->stem) == frame->number);
    return (by == BY_STEM) == (frame->stem != NULL);
}

static void name_listed(char out[GR_MAX_NAME], const gr_reel_frame *frame, way by)
{
    if (by == BY_NUMBER)
        snprintf(out, GR_MAX_NAME, "%jd", (intmax_t)frame->number);
    else
        snprintf(out, GR_MAX_NAME, "%s",
                 by == BY_KEY  ? frame->key
                 : frame->stem ? frame->stem
                               : gr_base_name(frame->key));
}

static bool may_be_in(const gr_mosaic *mosaic, const gr_reel *reel, const gr_reel_frame *frame,
                      way by)
{
    const char *clip = reel->clips[frame->clip].name;
    if (by == BY_STEM && *clip && !frame->stem)
        return false;
    return reel->clip_count == 1 || !mosaic->clip || !strcmp(mosaic->clip, clip);
}

/* Gives how many it found. `placed` has room for each frame of the mosaic. */
static int seat(gr_seating *s, const gr_reel *reel, way by, int32_t *placed, gr_error *err)
{
    gr_lexicon names = {0};
    char name[GR_MAX_NAME];
    int found = 0;
    for (int i = 0; found == 0 && i < s->mosaic->count; i++) {
        if (!name_placed(name, &s->mosaic->frames[i], by, reel))
            continue;
        int word = gr_lexicon_add_text(&names, name, err);
        if (word < 0)
            found = -1;
        else
            placed[word] = i;
    }
    for (size_t i = 0; found >= 0 && i < reel->count; i++) {
        const gr_reel_frame *frame = &reel->frames[i];
        name_listed(name, frame, by);
        int word = may_be_in(s->mosaic, reel, frame, by) ? gr_lexicon_find_text(&names, name) : -1;
        s->frames[i] = word < 0 ? -1 : placed[word];
        const gr_pano_frame *there = word < 0 ? NULL : &s->mosaic->frames[placed[word]];
        if (there && there->placed && frame->width &&
            (there->width != frame->width || there->height != frame->height))
            found = gr_fail(err, "'%s' is %dx%d, but it was %dx%d when it was aligned", frame->key,
                            frame->width, frame->height, there->width, there->height);
        else
            found += there != NULL;
    }
    gr_lexicon_free(&names);
    return found;
}

int gr_seating_new(gr_seating *out, const gr_mosaic *mosaic, const gr_canvas *canvas,
                   const gr_reel *reel, gr_error *err)
{
    *out = (gr_seating){{project, out, canvas->wraps ? (float)canvas->width : 0},
                        mosaic,
                        canvas,
                        gr_alloc(reel->count, sizeof *out->frames, err)};
    int32_t *placed = gr_alloc((size_t)mosaic->count, sizeof *placed, err);
    int found = out->frames && placed ? 0 : -1;
    for (way by = 0; found == 0 && by < WAYS; by++)
        found = seat(out, reel, by, placed, err);
    free(placed);
    if (found == 0)
        return gr_fail(
            err, "the alignment has frames such as '%s', and none of the input's, such as '%s'",
            gr_frame_name(mosaic->frames), reel->count ? reel->frames->key : "");
    return GR_MIN(found, 0);
}

void gr_seating_free(gr_seating *seating)
{
    if (!seating)
        return;
    free(seating->frames);
    seating->frames = NULL;
}
