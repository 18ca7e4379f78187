/* The frames of a video. ffmpeg sends them upright as PPM on one pipe, and their times on another.
 */
#include "clip.h"
#include "ffmpeg.h"
#include "names.h"
#include "newest.h"
#include "source.h"
#include "spool.h"

#include <grabar/path.h>

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The metadata filter prints only frames that have some. */
#define PRINT_TIMES                                               \
    "settb=1/1000000,metadata=delete,metadata=add:key=k:value=v," \
    "metadata=print:direct=1:file='pipe\\:3'"

typedef struct {
    gr_source base;
    const char *path;
    char *full_path, *url;
    double bytes;
    char clip[GR_MAX_KEY];
    gr_process ffmpeg;
    FILE *frames, *times;
    int64_t frame;
    gr_video_needs needs;
    /* For a live video. */
    int input, wake_fd;
    gr_newest *newest;
    double last_time;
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
    int rc = times < 0 ? -1 : gr_process_start(&s->ffmpeg, argv, s->input, frames, times, err);
    if (frames >= 0)
        close(frames);
    if (times >= 0)
        close(times);
    return rc;
}

static void stop(video_source *s)
{
    gr_process_kill(&s->ffmpeg);
    gr_newest_free(s->newest);
    s->newest = NULL;
    if (s->frames)
        fclose(s->frames);
    if (s->times)
        fclose(s->times);
    s->frames = s->times = NULL;
}

/* Only some containers state their count of frames. */
static int probe(int64_t *count, const char *url, gr_error *err)
{
    video_source *s = &(video_source){.input = -1};
    /* clang-format off */
    const char *const argv[] = {
        "ffprobe", "-v", "error", GR_FILES_ONLY, "-select_streams", "V:0",
        "-show_entries", "stream=nb_frames", "-of", "csv=p=0", "-i", url, NULL};
    /* clang-format on */
    char answer[256] = "";
    int rc = start(s, argv, err);
    bool has_pictures = rc == 0 && fread(answer, 1, sizeof answer - 1, s->frames) > 0;
    if (rc == 0)
        rc = gr_process_wait(&s->ffmpeg, false, err);
    stop(s);
    int64_t stated = strtoll(answer, NULL, 10);
    *count = stated > 0 ? stated : -1;
    return rc == 0 && !has_pictures ? gr_fail(err, "it has no pictures") : rc;
}

#define EXACT_SCALING "bicubic+accurate_rnd+full_chroma_int"
/* Twice as quick, as ffmpeg has vectors for planes. Only a palette's colours differ, by 1. */
#define BY_PLANES ",format=gbrp"
/* clang-format off */
#define DECODE(filter, scaling, ...) (const char *const[]){                  \
    "ffmpeg", "-nostdin", "-v", "error", __VA_ARGS__, "-map", "0:V:0",       \
    "-vf", (filter), "-vsync", "passthrough", "-enc_time_base", "1/1000000", \
    "-sws_flags", scaling, "-pix_fmt", "rgb24", "-c:v", "ppm",               \
    "-f", "image2pipe", "pipe:1", NULL}
/* clang-format on */

static bool skips_pictures(const video_source *s)
{
    return s->needs.first > 0 || s->needs.step > 1;
}

static int start_decoding(video_source *s, const gr_video_seek *seek, gr_error *err)
{
    char filter[512], offset[32];
    const char *planes = s->needs.rough ? "" : BY_PLANES;
    const char *scaling = s->needs.rough ? "bilinear" : EXACT_SCALING;
    if (!seek) {
        snprintf(filter, sizeof filter, PRINT_TIMES ",select='gte(n,%jd)*not(mod(n-%jd,%jd))'%s",
                 (intmax_t)s->needs.first, (intmax_t)s->needs.first, (intmax_t)s->needs.step,
                 planes);
        return start(s, DECODE(filter, scaling, GR_FILES_ONLY, "-i", s->url), err);
    }
    snprintf(filter, sizeof filter, "select='eq(n,0)+gte(t,%.6f)'," PRINT_TIMES "%s", seek->from,
             planes);
    snprintf(offset, sizeof offset, "%.6f", seek->offset);
    /* Even a seek to 0 can miss the first frames. */
    return start(s,
                 DECODE(filter, scaling, GR_FILES_ONLY, "-copyts", "-noaccurate_seek",
                        seek->offset > 0 ? "-ss" : "-itsoffset", seek->offset > 0 ? offset : "0",
                        "-i", s->url),
                 err);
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

/* "frame:NUMBER pts:MICROSECONDS". Gives the number, or -1 at the end. */
static int64_t read_time(double *seconds, FILE *times)
{
    for (char line[256]; fgets(line, sizeof line, times);) {
        const char *pts = strstr(line, " pts:");
        if (pts) {
            *seconds = strtod(pts + strlen(" pts:"), NULL) / 1e6;
            return strtoll(line + strcspn(line, "0123456789"), NULL, 10);
        }
    }
    return -1;
}

static int read_timed_frame(void *source, gr_video_frame *out, gr_error *err)
{
    video_source *s = source;
    int rc = read_frame(&out->image, s->frames, err);
    out->number = s->frame++;
    if (rc > 0 && read_time(&out->time, s->times) < 0)
        return gr_fail(err, "ffmpeg gave a frame without a time");
    return rc;
}

/* Starts again, asking for every picture, and reads up to the same frame. */
static int read_without_skipping(video_source *s, gr_video_frame *out, gr_error *err)
{
    int64_t wanted = s->frame;
    stop(s);
    s->needs = (gr_video_needs){s->needs.rough, .step = 1};
    s->frame = 0;
    int rc = start_decoding(s, NULL, err) < 0 ? -1 : 1;
    while (rc > 0 && s->frame <= wanted) {
        gr_image_free(&out->image);
        rc = read_timed_frame(s, out, err);
    }
    return rc;
}

/* Every frame has a time, but only those that are needed are converted and sent. */
static int read_skipping(video_source *s, gr_video_frame *out, gr_error *err)
{
    int64_t number = read_time(&out->time, s->times), past_first = number - s->needs.first;
    if (number < 0)
        return 0;
    if (number != s->frame) /* ffmpeg counts anew where the size or the colours change */
        return read_without_skipping(s, out, err);
    out->number = s->frame++;
    return past_first < 0 || past_first % s->needs.step ? 1
                                                        : read_frame(&out->image, s->frames, err);
}

/* Samples get shared, so their JSON says nothing of the folders above the current one. */
static int name_video(const video_source *s, gr_sample *sample, gr_error *err)
{
    const char *path = s->path + (strncmp(s->path, "./", 2) ? 0 : 2);
    if (gr_sample_set_text(sample, "video", gr_shared_path(path, NULL, 0), err) < 0 ||
        gr_sample_set_number(sample, "video_bytes", s->bytes, err) < 0)
        return -1;
    return gr_sample_set_input(sample, 0, s->full_path, err);
}

static int make_sample(const video_source *s, gr_video_frame *frame, gr_sample **out, gr_error *err)
{
    if (!(*out = gr_sample_new(s->clip, err)) ||
        gr_enter_clip(*out, s->clip, frame->number, err) < 0 ||
        gr_sample_set_number(*out, "time", frame->time, err) < 0 ||
        (s->full_path && name_video(s, *out, err) < 0))
        return -1;
    return frame->image.pixels && gr_sample_set(*out, "image", &frame->image, err) < 0 ? -1 : 1;
}

/* A camera may stamp two frames alike, and the second is then of no use to anything after us. */
static int take_newest(video_source *s, gr_video_frame *out, gr_error *err)
{
    int rc;
    while ((rc = gr_newest_take(s->newest, s->wake_fd, out, err)) > 0 &&
           fabs(out->time - s->last_time) < 1e-4)
        gr_image_free(&out->image);
    s->last_time = out->time;
    return rc;
}

static int next(gr_source *source, gr_sample **out, gr_error *err)
{
    video_source *s = (video_source *)source;
    if (!s->frames)
        return 0;
    gr_video_frame frame = {0};
    int rc = s->newest           ? take_newest(s, &frame, err)
             : skips_pictures(s) ? read_skipping(s, &frame, err)
                                 : read_timed_frame(s, &frame, err);
    if (rc > 0) {
        rc = make_sample(s, &frame, out, err);
    } else if (rc == 0) {
        /* ffmpeg succeeds on a file that is cut or damaged, and only complains. The frames that it
         * did give may still be wanted. A live video is expected to start and stop anywhere. */
        rc = gr_process_wait(&s->ffmpeg, !s->newest, err) < 0 ? GR_BAD_SAMPLE : 0;
        stop(s);
    }
    gr_image_free(&frame.image);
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

void gr_video_clip(char out[GR_MAX_KEY], const char *path)
{
    const char *name = gr_base_name(path);
    snprintf(out, GR_MAX_KEY, "%.*s", (int)gr_stem_length(name), name);
}

static gr_source *open_video(const char *path, bool counted, gr_video_needs needs,
                             const gr_video_seek *seek, gr_error *err)
{
    video_source *s = gr_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    *s = (video_source){{next, destroy, .count = -1}, path, .input = -1, .needs = needs};
    gr_video_clip(s->clip, path);
    struct stat status;
    s->bytes = stat(path, &status) == 0 ? (double)status.st_size : 0;
    if (!(s->full_path = realpath(path, NULL)))
        gr_error_set(err, "%s", strerror(errno));
    else if ((s->url = gr_format(err, "file:%s", s->full_path)) &&
             start_decoding(s, seek, err) == 0 &&
             (!counted || probe(&s->base.count, s->url, err) == 0)) /* while ffmpeg loads */
        return &s->base;
    gr_error_prefix(err, "cannot read the video '%s'", path);
    destroy(&s->base);
    return NULL;
}

gr_source *gr_source_video(const char *path, gr_video_needs needs, gr_error *err)
{
    return open_video(path, true, needs, NULL, err);
}

gr_source *gr_source_video_at(const char *path, bool rough, const gr_video_seek *seek,
                              gr_error *err)
{
    return open_video(path, false, (gr_video_needs){rough, .step = 1}, seek, err);
}

bool gr_video_has_complained(const gr_source *source)
{
    return gr_process_has_complained(&((const video_source *)source)->ffmpeg);
}

gr_source *gr_source_live(const char *path, int wake_fd, gr_error *err)
{
    video_source *s = gr_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    *s = (video_source){{next, destroy, .count = GR_LIVE},
                        path ? path : "/dev/stdin",
                        .clip = "live",
                        .input = path ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO,
                        .wake_fd = wake_fd,
                        .last_time = -INFINITY};
    /* Measuring the frame rate, and decoding on several threads, would both hold frames back. Even
     * those that are dropped are converted, so that takes the quick way. */
    const char *const *argv = DECODE(PRINT_TIMES, "bilinear", "-protocol_whitelist", "pipe",
                                     "-fpsprobesize", "0", "-flags", "low_delay", "-i", "pipe:0");
    if (s->input < 0)
        gr_error_set(err, "%s", strerror(errno));
    else if (start(s, argv, err) == 0)
        s->newest = gr_newest_start(read_timed_frame, s, err);
    if (path && s->input >= 0)
        close(s->input);
    if (s->newest)
        return &s->base;
    gr_error_prefix(err, "cannot read the video '%s'", s->path);
    destroy(&s->base);
    return NULL;
}
