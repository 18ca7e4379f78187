#include "sound.h"

#include "layer.h"
#include "names.h"

#include <grabar/json.h>
#include <grabar/text.h>

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool name_link(char out[PATH_MAX], gr_sample *sample)
{
    const char *video = gr_sample_text(sample, "video"), *cache = getenv("XDG_CACHE_HOME");
    bool given = cache && *cache == '/';
    const char *root = given ? cache : getenv("HOME");
    return video && root &&
           snprintf(out, PATH_MAX, "%s%s/grabar/videos/%.0f-%s", root, given ? "" : "/.cache",
                    gr_number_in(sample->json, "video_bytes"), gr_base_name(video)) < PATH_MAX;
}

/* Private, as the links tell of the user's files. */
static void make_parents(char *path, int levels)
{
    char *slash = strrchr(path, '/');
    if (!levels || !slash)
        return;
    *slash = '\0';
    make_parents(path, levels - 1);
    mkdir(path, 0700);
    *slash = '/';
}

void gr_remember_video(gr_sample *sample)
{
    char link[PATH_MAX];
    const char *video = gr_sample_video(sample);
    if (!video || !name_link(link, sample) || gr_same_file(link, video))
        return;
    make_parents(link, 3);
    unlink(link);
    (void)!symlink(video, link); /* without it, a later command says that the sound is lost */
}

static bool is_the_video(const char *path, double bytes)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (isnan(bytes) || bytes == (double)status.st_size);
}

int gr_find_video(char **found, gr_sample *sample, const char *output, gr_error *err)
{
    const char *video = gr_sample_text(sample, "video"), *known = gr_sample_video(sample);
    double bytes = gr_number_in(sample->json, "video_bytes");
    char link[PATH_MAX], beside[PATH_MAX];
    snprintf(beside, sizeof beside, "%.*s%s", (int)(gr_base_name(output) - output), output,
             video ? gr_base_name(video) : "");
    const char *const places[] = {name_link(link, sample) ? link : NULL, video,
                                  isnan(bytes) ? NULL : beside};
    const char *first = known;
    bool is_output = known && gr_same_file(known, output);
    for (size_t i = 0; !known && i < GR_COUNT(places); i++) {
        if (!is_the_video(places[i], bytes))
            continue;
        first = first ? first : places[i];
        is_output |= gr_same_file(places[i], output);
    }
    *found = NULL;
    return is_output ? gr_refuse_input(output, err) : gr_copy_text(found, first, err);
}
