/* One layer of each sample, as a video. Frames go to ffmpeg as stored PNGs in IVF, the simplest
 * container that gives each frame a time of its own. With no path, that goes to standard output. */
#include "ffmpeg.h"
#include "sink.h"
#include "sound.h"
#include "spool.h"

#include <grabar/clip.h>
#include <grabar/json.h>
#include <grabar/text.h>

#include <endian.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { TICKS_PER_SECOND = 60000, DEFAULT_FPS = 30, MAX_ARGUMENTS = 64 };
#define MAX_SECONDS 1e12

/* Common codecs need even sides, and players need to be told the colour matrix. */
#define TO_YUV                                                                               \
    "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:flags=bicubic+accurate_rnd," \
    "format=yuv420p"

typedef struct {
    void *png;
    size_t size;
    double time;
} frame;

typedef struct {
    gr_sink base;
    const gr_output *output;
    gr_process ffmpeg;
    int socket; /* unlike a pipe, it can fail without SIGPIPE */
    int width, height;
    char *clip, *sound; /* of the first sample; NULL if it has none */
    frame first;        /* waits for the second, which tells the frame rate */
    double last_time;
    int64_t count;
} video_sink;

static int send_all(video_sink *s, const void *data, size_t size, gr_error *err)
{
    if (!s->output->path)
        return gr_write_parts(STDOUT_FILENO, &(struct iovec){(void *)data, size}, 1, err);
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(s->socket, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return gr_process_wait(&s->ffmpeg, true, err) < 0 ? -1 : gr_fail(err, "ffmpeg quit");
        done += (size_t)GR_MAX(sent, 0);
    }
    return 0;
}

static int send_frame(video_sink *s, const frame *f, gr_error *err)
{
    uint64_t ticks = (uint64_t)llround((f->time - s->first.time) * TICKS_PER_SECOND);
    const uint32_t header[] = {htole32(f->size), htole32(ticks), htole32(ticks >> 32)};
    return send_all(s, header, sizeof header, err) < 0 ? -1 : send_all(s, f->png, f->size, err);
}

static int send_start(video_sink *s, gr_error *err)
{
    const struct {
        char magic[4];
        uint16_t version, size;
        char codec[4];
        uint16_t width, height;
        uint32_t ticks, per_seconds, frames, unused;
    } header = {{'D', 'K', 'I', 'F'},
                0,
                htole16(sizeof header),
                {'M', 'P', 'N', 'G'},
                htole16(s->width),
                htole16(s->height),
                htole32(TICKS_PER_SECOND),
                htole32(1),
                0,
                0};
    return send_all(s, &header, sizeof header, err) < 0 ? -1 : send_frame(s, &s->first, err);
}

static const char **add(const char **end, const char *const *words)
{
    while (*words)
        *end++ = *words++;
    return end;
}
#define ADD(end, ...) add(end, (const char *const[]){__VA_ARGS__, NULL})

static bool is_silent(const char *path)
{
    return gr_has_extension(path, "gif") || gr_has_extension(path, "y4m");
}

static int spawn(video_sink *s, int input, double period, gr_error *err)
{
    const gr_atomic *file = &s->base.file;
    char start[32], rate[32], url[2 * GR_MAX_KEY + 4096];
    snprintf(start, sizeof start, "%.6f", s->first.time);
    snprintf(rate, sizeof rate, "%.3f", GR_CLAMP(1 / period, 0.01, 1000));
    snprintf(url, sizeof url, "file:%s", file->temporary ? file->temporary : file->path);
    const char *path = s->output->path, *argv[MAX_ARGUMENTS] = {0}, **end = argv;
    bool gif = gr_has_extension(path, "gif");
    end = ADD(end, "ffmpeg", "-nostdin", "-v", "error", "-y", "-f", "ivf", "-i", "pipe:0");
    /* Padding the sound makes the picture the shortest stream, so no frame is lost. */
    if (s->sound && !is_silent(path))
        end = ADD(end, GR_FILES_ONLY, "-ss", start, "-i", s->sound, "-map", "0:v", "-map", "1:a:0?",
                  "-af", "apad", "-shortest");
    if (!gif)
        end = ADD(end, "-vf", (TO_YUV), "-colorspace", "bt709", "-color_primaries", "bt709",
                  "-color_trc", "bt709");
    /* The other containers have one frame rate, which ffmpeg meets by repeating frames. */
    bool h264 = gr_has_extension(path, "mp4") || gr_has_extension(path, "mov") ||
                gr_has_extension(path, "mkv");
    bool vp9 = gr_has_extension(path, "webm");
    if (h264 || vp9)
        end = ADD(end, "-vsync", "passthrough", "-enc_time_base:v", "1/60000");
    /* With the encoders' usual effort, writing a frame takes many times as long as making it. */
    if (h264)
        end = ADD(end, "-preset", "veryfast", "-crf", "17");
    else if (vp9)
        end = ADD(end, "-deadline", "realtime", "-cpu-used", "6", "-row-mt", "1", "-crf", "15");
    else
        end = ADD(end, "-q:v", "2");
    ADD(end, "-r", rate, url);
    /* It shares the file's lock, as it would go on writing if this process were killed. */
    return gr_process_start(&s->ffmpeg, argv, input, -1, fileno(file->stream), err);
}

static int start(video_sink *s, double period, gr_error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return gr_fail(err, "%s", strerror(errno));
    s->socket = ends[0];
    int rc = spawn(s, ends[1], period, err);
    close(ends[1]);
    return rc < 0 ? -1 : send_start(s, err);
}

static int find_sound(video_sink *s, gr_sample *sample, gr_error *err)
{
    const char *video = gr_sample_text(sample, "video"), *path = s->output->path;
    char *found;
    if (!video || !path)
        return 0;
    if (gr_find_video(&found, sample, path, err) < 0)
        return -1;
    if (!found)
        return is_silent(path) ? 0 : gr_copy_text(&s->base.lost_sound, video, err);
    s->sound = gr_format(err, "file:%s", found);
    free(found);
    return s->sound ? 0 : -1;
}

static int take_first(video_sink *s, gr_sample *sample, const gr_image *rgb, gr_error *err)
{
    char text[GR_MAX_KEY];
    const char *clip = gr_sample_clip(text, sample);
    s->width = rgb->width;
    s->height = rgb->height;
    if (clip && !(s->clip = gr_format(err, "%s", clip)))
        return -1;
    return find_sound(s, sample, err);
}

static int check_next(const video_sink *s, gr_sample *sample, const gr_image *rgb, double time,
                      gr_error *err)
{
    char text[GR_MAX_KEY];
    const char *clip = gr_sample_clip(text, sample);
    if (rgb->width != s->width || rgb->height != s->height)
        return gr_fail(err, "'%s' is %dx%d, but the frames before it are %dx%d", sample->key,
                       rgb->width, rgb->height, s->width, s->height);
    if (strcmp(clip ? clip : "", s->clip ? s->clip : "") != 0)
        return gr_fail(err, "'%s' starts another clip, and a video holds one", sample->key);
    if ((time - s->last_time) * TICKS_PER_SECOND < 1)
        return gr_fail(err, "the time of '%s' is not after that of the frame before", sample->key);
    return 0;
}

static int add_frame(video_sink *s, gr_sample *sample, gr_error *err)
{
    const gr_image *rgb = gr_sample_rgb(sample, s->output->picture, err);
    const cJSON *json = rgb ? gr_sample_json(sample, err) : NULL;
    if (!json)
        return -1;
    frame f = {.time = gr_number_in(json, "time")};
    if (!(fabs(f.time) < MAX_SECONDS))
        f.time = s->count ? s->last_time + 1.0 / DEFAULT_FPS : 0;
    if ((s->count ? check_next(s, sample, rgb, f.time, err) : take_first(s, sample, rgb, err)) ||
        !(f.png = gr_png_encode(rgb, NULL, GR_PNG_STORED, &f.size, err)))
        return -1;
    s->last_time = f.time;
    if (s->count++ == 0) {
        s->first = f;
        return s->output->path ? 0 : send_start(s, err);
    }
    int rc = s->count == 2 && s->output->path ? start(s, f.time - s->first.time, err) : 0;
    if (rc == 0)
        rc = send_frame(s, &f, err);
    free(f.png);
    return rc;
}

static int put(gr_sink *sink, gr_sample *sample, const gr_files *files, gr_error *err)
{
    (void)files;
    video_sink *s = (video_sink *)sink;
    const char *path = s->output->path ? s->output->path : "/dev/stdout";
    return add_frame(s, sample, err) < 0 ? gr_wrap(err, "cannot write '%s'", path) : 0;
}

static int finish(gr_sink *sink, gr_error *err)
{
    video_sink *s = (video_sink *)sink;
    if (!s->output->path)
        return 0;
    if (!s->count)
        return gr_fail(err, "there is no sample for '%s'", s->output->path);
    if ((s->count == 1 && start(s, 1.0 / DEFAULT_FPS, err) < 0) ||
        (shutdown(s->socket, SHUT_WR), gr_process_wait(&s->ffmpeg, false, err) < 0))
        return gr_wrap(err, "cannot write '%s'", s->output->path);
    return 0;
}

static void destroy(gr_sink *sink)
{
    video_sink *s = (video_sink *)sink;
    gr_process_kill(&s->ffmpeg);
    if (s->socket >= 0)
        close(s->socket);
    free(s->first.png);
    free(s->clip);
    free(s->sound);
    free(s->base.lost_sound);
    free(s);
}

gr_sink *gr_sink_video(const gr_output *output, gr_error *err)
{
    video_sink *s = gr_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    *s = (video_sink){
        .base = {.put = put, .finish = finish, .destroy = destroy}, .output = output, .socket = -1};
    if (!output->path || gr_atomic_open(&s->base.file, output->path, err) == 0)
        return &s->base;
    free(s);
    return NULL;
}
