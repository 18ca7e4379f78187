/* The frames of a video. ffmpeg sends them upright as PPM on one pipe, and their times on another.
 */
#include "clip.h"
#include "ffmpeg.h"
#include "names.h"
#include "source.h"
#include "spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The metadata filter prints only frames that have some. */
#define PRINT_TIMES                                               \
    "settb=1/1000000,metadata=delete,metadata=add:key=k:value=v," \
    "metadata=print:direct=1:file='pipe\\:3'"

typedef struct {
    gr_source base;
    const char *path;
    char *full_path, *url;
    char clip[GR_MAX_KEY];
    gr_process ffmpeg;
    FILE *frames, *times;
    int64_t frame;
} video_source;

/* Returns the end to write to. */
static int open_pipe(FILE **reading, gr_error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return gr_fail(err, "%s", strerror(errno));
    gr_widen_pipe(ends[0]);
    if ((*reading = fdopen(ends[0], "r")))
        return ends[1];
    close(ends[0]);
    close(ends[1]);
    return gr_fail(err, "out of memory");
}

static int start(video_source *s, const char *const *argv, gr_error *err)
{
    int frames = open_pipe(&s->frames, err), times = frames < 0 ? -1 : open_pipe(&s->times, err);
    int rc = times < 0 ? -1 : gr_process_start(&s->ffmpeg, argv, -1, frames, times, err);
    if (frames >= 0)
        close(frames);
    if (times >= 0)
        close(times);
    return rc;
}

static void stop(video_source *s)
{
    gr_process_kill(&s->ffmpeg);
    if (s->frames)
        fclose(s->frames);
    if (s->times)
        fclose(s->times);
    s->frames = s->times = NULL;
}

/* Only some containers state their count of frames. */
static int probe(video_source *s, gr_error *err)
{
    /* clang-format off */
    const char *const argv[] = {
        "ffprobe", "-v", "error", GR_FILES_ONLY, "-select_streams", "V:0",
        "-show_entries", "stream=nb_frames", "-of", "csv=p=0", "-i", s->url, NULL};
    /* clang-format on */
    char answer[256] = "";
    if (start(s, argv, err) < 0)
        return -1;
    bool has_pictures = fread(answer, 1, sizeof answer - 1, s->frames) > 0;
    int rc = gr_process_wait(&s->ffmpeg, false, err);
    stop(s);
    int64_t count = strtoll(answer, NULL, 10);
    s->base.count = count > 0 ? count : -1;
    return rc == 0 && !has_pictures ? gr_fail(err, "it has no pictures") : rc;
}

static int start_decoding(video_source *s, gr_error *err)
{
    /* clang-format off */
    const char *const argv[] = {
        "ffmpeg", "-nostdin", "-v", "error", GR_FILES_ONLY, "-i", s->url, "-map", "0:V:0",
        "-vf", (PRINT_TIMES), "-vsync", "passthrough", "-enc_time_base", "1/1000000",
        "-sws_flags", "bicubic+accurate_rnd+full_chroma_int", "-pix_fmt", "rgb24", "-c:v", "ppm",
        "-f", "image2pipe", "pipe:1", NULL};
    /* clang-format on */
    return start(s, argv, err);
}

/* "P6\nWIDTH HEIGHT\n255\n", then the pixels. Gives 1, 0 if they are not all there, or -1. */
static int read_frame(gr_image *out, FILE *frames, gr_error *err)
{
    char lines[3][32], *height;
    for (size_t i = 0; i < GR_COUNT(lines); i++)
        if (!fgets(lines[i], sizeof lines[i], frames))
            return 0;
    int width = (int)strtol(lines[1], &height, 10);
    if (gr_image_new(out, width, (int)strtol(height, NULL, 10), 3, err) < 0)
        return -1;
    return fread(out->pixels, gr_image_bytes(out), 1, frames) == 1;
}

static int read_time(double *seconds, FILE *times, gr_error *err)
{
    for (char line[256]; fgets(line, sizeof line, times);) {
        const char *pts = strstr(line, " pts:");
        if (pts) {
            *seconds = strtod(pts + strlen(" pts:"), NULL) / 1e6;
            return 0;
        }
    }
    return gr_fail(err, "ffmpeg gave a frame without a time");
}

static int make_sample(video_source *s, gr_image *frame, gr_sample **out, gr_error *err)
{
    double seconds;
    if (read_time(&seconds, s->times, err) < 0 || !(*out = gr_sample_new(s->clip, err)) ||
        gr_enter_clip(*out, s->clip, s->frame++, err) < 0 ||
        gr_sample_set_number(*out, "time", seconds, err) < 0 ||
        gr_sample_set_text(*out, "video", s->full_path, err) < 0)
        return -1;
    return gr_sample_set(*out, "image", frame, err) < 0 ? -1 : 1;
}

static int next(gr_source *source, gr_sample **out, gr_error *err)
{
    video_source *s = (video_source *)source;
    if (!s->frames)
        return 0;
    gr_image frame = {0};
    int rc = read_frame(&frame, s->frames, err);
    if (rc > 0) {
        rc = make_sample(s, &frame, out, err);
    } else if (rc == 0) {
        /* ffmpeg succeeds on a file that is cut or damaged, and only complains. The frames that it
         * did give may still be wanted. */
        rc = gr_process_wait(&s->ffmpeg, true, err) < 0 ? GR_BAD_SAMPLE : 0;
        stop(s);
    }
    gr_image_free(&frame);
    if (rc < 0)
        gr_error_prefix(err, "cannot read all of the video '%s'", s->path);
    return rc;
}

static void destroy(gr_source *source)
{
    video_source *s = (video_source *)source;
    stop(s);
    free(s->full_path);
    free(s->url);
    free(s);
}

gr_source *gr_source_video(const char *path, gr_error *err)
{
    video_source *s = gr_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    s->base = (gr_source){next, destroy, -1};
    s->path = path;
    const char *name = gr_base_name(path);
    snprintf(s->clip, sizeof s->clip, "%.*s", (int)gr_stem_length(name), name);
    if (!(s->full_path = realpath(path, NULL)))
        gr_error_set(err, "%s", strerror(errno));
    else if ((s->url = gr_format(err, "file:%s", s->full_path)) && probe(s, err) == 0 &&
             start_decoding(s, err) == 0)
        return &s->base;
    gr_error_prefix(err, "cannot read the video '%s'", path);
    destroy(&s->base);
    return NULL;
}
