/* A video for a shard that takes only some windows of it. It seeks past the others' while that
 * surely gives the frames that playing would, and from the first doubt on it plays the video. */
#include "clip.h"
#include "seeker.h"
#include "source.h"

#include <stdlib.h>

enum { WORTH_SEEKING = 100 }; /* frames between two windows; ffmpeg takes as long to start */

typedef struct {
    gr_source base;
    gr_source *player;
    gr_seeker *seeker; /* NULL once there is doubt */
    gr_seeker_info info;
    gr_video_needs needs;
    gr_windows windows;
    char clip[GR_MAX_KEY];
    int64_t frame, played;
} windows_source;

static bool is_wanted(const windows_source *s, int64_t number)
{
    int64_t past_first = number - s->needs.first;
    return past_first >= 0 && past_first % s->needs.step == 0 &&
           past_first / s->needs.step / s->windows.size % s->windows.own.count ==
               s->windows.own.index;
}

static void stop_seeking(windows_source *s)
{
    gr_seeker_free(s->seeker);
    s->seeker = NULL;
}

/* Playing scales every frame to the size of the first. */
static bool seek_picture(gr_image *out, const windows_source *s, int64_t number)
{
    gr_error ignored;
    if (gr_seeker_read(out, s->seeker, number, &ignored) == 0 && gr_seeker_is_sure(s->seeker) &&
        out->width == s->info.width && out->height == s->info.height)
        return true;
    gr_image_free(out);
    return false;
}

static int play_to(windows_source *s, int64_t number, gr_sample **out, gr_error *err)
{
    int rc;
    while ((rc = s->player->next(s->player, out, err)) > 0 && s->played++ < number) {
        gr_sample_free(*out);
        *out = NULL;
    }
    return rc;
}

static int next(gr_source *source, gr_sample **out, gr_error *err)
{
    windows_source *s = (windows_source *)source;
    int64_t number = s->frame++;
    if (s->seeker && number >= s->info.count)
        return 0;
    gr_image picture = {0};
    if (s->seeker && is_wanted(s, number) && !seek_picture(&picture, s, number))
        stop_seeking(s);
    if (!s->seeker)
        return play_to(s, number, out, err);
    bool made = (*out = gr_sample_new(s->clip, err)) &&
                gr_enter_clip(*out, s->clip, number, err) == 0 &&
                gr_sample_set_number(*out, "time", gr_seeker_time(s->seeker, number), err) == 0 &&
                (!picture.pixels || gr_sample_set(*out, "image", &picture, err) == 0);
    gr_image_free(&picture);
    return made ? 1 : -1;
}

static void destroy(gr_source *source)
{
    windows_source *s = (windows_source *)source;
    stop_seeking(s);
    s->player->destroy(s->player);
    free(s);
}

gr_source *gr_source_windows(const char *path, gr_video_needs needs, gr_windows windows,
                             gr_error *err)
{
    gr_source *player = gr_source_video(path, needs, err);
    double gap = (double)(windows.own.count - 1) * windows.size * (double)needs.step;
    if (!player || gap < WORTH_SEEKING || (player->count >= 0 && player->count < WORTH_SEEKING))
        return player;
    windows_source *s = gr_alloc(1, sizeof *s, err);
    if (!s) {
        player->destroy(player);
        return NULL;
    }
    *s = (windows_source){
        {next, destroy, .count = player->count}, player, .needs = needs, .windows = windows};
    gr_video_clip(s->clip, path);
    s->seeker = gr_seeker_try(&s->info, path, needs.rough);
    if (s->seeker && (double)s->info.key_spacing > 2 * gap)
        stop_seeking(s);
    return &s->base;
}
