/* A frame is known by its time stamp, never by where a seek is said to land. */
#include "seeker.h"

#include "ffmpeg.h"
#include "source.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CHECKED_FRAMES = 3,
    WORTH_A_SEEK = 30, /* frames; fewer are read through in the time that ffmpeg takes to start */
};
#define SAME_TIME 2e-5 /* stamps are rounded to microseconds, by two programs */
#define LATEST_TIME 1e12

typedef struct {
    double time;
    bool key;
} stamp;

struct gr_seeker {
    const char *path;
    gr_seeker_info info;
    stamp *stamps; /* rising, if it seeks */
    size_t capacity;
    double file_start; /* what ffmpeg counts a seek from */
    double origin;     /* a stamp, less this, is a frame's time */
    gr_source *decoder;
    int64_t next; /* the frame that it gives next */
    bool rough, doubted;
};

static int add_stamp(gr_seeker *s, stamp added, gr_error *err)
{
    if (gr_reserve(&s->stamps, &s->capacity, (size_t)s->info.count + 1, sizeof added, err) < 0)
        return -1;
    s->stamps[s->info.count++] = added;
    return 0;
}

/* Lines of "packet,TIME,FLAGS", then "format,START". A packet flagged D is never shown. */
static int read_packets(gr_seeker *s, FILE *lines, gr_error *err)
{
    for (char line[256], *flags; fgets(line, sizeof line, lines);) {
        const char *value = line + strcspn(line, ",");
        double time = strtod(value + !!*value, &flags);
        bool is_packet = !strncmp(line, "packet,", 7);
        if (!(fabs(time) < LATEST_TIME) || (is_packet && (*flags != ',' || flags == value + 1)))
            s->info.seeks = false;
        else if (!strncmp(line, "format,", 7))
            s->file_start = time;
        else if (is_packet && flags[2] != 'D' &&
                 add_stamp(s, (stamp){time, flags[1] == 'K'}, err) < 0)
            return -1;
    }
    return 0;
}

static int list_packets(gr_seeker *s, gr_error *err)
{
    char *url = gr_format(err, "file:%s", s->path);
    /* clang-format off */
    const char *const argv[] = {
        "ffprobe", "-v", "error", GR_FILES_ONLY, "-select_streams", "V:0", "-show_entries",
        "packet=pts_time,flags:format=start_time", "-of", "csv", "-i", url, NULL};
    /* clang-format on */
    int ends[2];
    if (!url || pipe2(ends, O_CLOEXEC) < 0) {
        free(url);
        return gr_fail(err, "%s", strerror(errno));
    }
    gr_process ffprobe = {0};
    FILE *lines = fdopen(ends[0], "r");
    int rc = lines ? gr_process_start(&ffprobe, argv, -1, ends[1], -1, err)
                   : gr_fail(err, "out of memory");
    close(ends[1]);
    if (rc == 0 && (rc = read_packets(s, lines, err)) == 0) {
        s->doubted = gr_process_has_complained(&ffprobe);
        rc = gr_process_wait(&ffprobe, false, err);
    }
    gr_process_kill(&ffprobe);
    lines ? fclose(lines) : close(ends[0]);
    free(url);
    return rc == 0 && s->info.seeks && !s->info.count ? gr_fail(err, "it has no pictures") : rc;
}

static int by_time(const void *a, const void *b)
{
    double gap = ((const stamp *)a)->time - ((const stamp *)b)->time;
    return (gap > SAME_TIME) - (gap < -SAME_TIME);
}

/* -1 if no frame has this stamp. */
static int64_t number_at(const gr_seeker *s, double time)
{
    const stamp *found =
        bsearch(&(stamp){.time = time}, s->stamps, (size_t)s->info.count, sizeof *found, by_time);
    return found ? found - s->stamps : -1;
}

static int restart(gr_seeker *s, const gr_video_seek *seek, gr_error *err)
{
    if (s->decoder)
        s->decoder->destroy(s->decoder);
    s->next = 0;
    return (s->decoder = gr_source_video_at(s->path, s->rough, seek, err)) ? 0 : -1;
}

static void stop(gr_seeker *s)
{
    s->next = INT64_MAX;
}

/* Gives 1, 0 at the end, or -1. `picture` may be NULL. */
static int decode(gr_seeker *s, double *time, gr_image *picture, gr_error *err)
{
    gr_sample *sample = NULL;
    int rc = s->decoder->next(s->decoder, &sample, err);
    const gr_image *image = rc > 0 ? gr_sample_rgb(sample, "image", err) : NULL;
    if (image) {
        *time = gr_sample_number(sample, "time");
        int64_t number = s->info.seeks ? number_at(s, *time) : -1;
        s->doubted |=
            number < 0 || *time != gr_seeker_time(s, number) || gr_video_has_complained(s->decoder);
        rc = picture && gr_image_copy(picture, image, err) < 0 ? -1 : 1;
    }
    gr_sample_free(sample);
    return rc < 0 || (rc > 0 && !image) ? -1 : rc;
}

/* Whether the packets are the frames, one for one. A decoder skips those before it can start. */
static int check_packets(gr_seeker *s, gr_error *err)
{
    qsort(s->stamps, (size_t)s->info.count, sizeof *s->stamps, by_time);
    for (int64_t i = 1; i < s->info.count; i++)
        s->info.seeks &= by_time(&s->stamps[i - 1], &s->stamps[i]) < 0;
    for (int64_t i = 0, key = 0; i < s->info.count; i++) {
        s->info.key_spacing = GR_MAX(s->info.key_spacing, i + 1 - key);
        key = s->stamps[i].key ? i : key;
    }
    if (restart(s, &(gr_video_seek){0, s->stamps->time - 1}, err) < 0)
        return -1;
    for (int64_t i = 0; s->info.seeks && i < GR_MIN(s->info.count, CHECKED_FRAMES); i++) {
        double time = NAN;
        int rc = decode(s, &time, NULL, err);
        if (rc < 0)
            return -1;
        int64_t number = rc ? number_at(s, time) : -1;
        if (!i && number > 0) {
            s->info.count -= number;
            memmove(s->stamps, s->stamps + number, (size_t)s->info.count * sizeof *s->stamps);
            number = 0;
        }
        s->info.seeks = number == i;
    }
    return 0;
}

/* The first frame gives the size and the origin of time. Without packets, all must be read. */
static int read_frames(gr_seeker *s, gr_dataset_progress *progress, void *context, gr_error *err)
{
    gr_image first = {0};
    double time = 0;
    int rc = restart(s, NULL, err) < 0 ? -1 : decode(s, &time, &first, err);
    s->info.width = first.width;
    s->info.height = first.height;
    gr_image_free(&first);
    if (rc <= 0)
        return rc ? -1 : gr_fail(err, "'%s' holds no samples", s->path);
    if (s->info.seeks) {
        s->origin = s->stamps->time - time;
        return 0;
    }
    for (s->info.count = 0; rc > 0; rc = decode(s, &time, NULL, err)) {
        if (add_stamp(s, (stamp){.time = time}, err) < 0)
            return -1;
        if (progress)
            progress(context, s->info.count, -1);
    }
    return rc;
}

gr_seeker *gr_seeker_open(gr_seeker_info *info, const char *path, gr_dataset_progress *progress,
                          void *context, gr_error *err)
{
    gr_seeker *s = gr_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    s->path = path;
    s->info.seeks = true;
    if (list_packets(s, err) < 0) {
        gr_error_prefix(err, "cannot read the video '%s'", path);
    } else if ((!s->info.seeks || check_packets(s, err) == 0) &&
               read_frames(s, progress, context, err) == 0) {
        stop(s);
        *info = s->info;
        return s;
    }
    gr_seeker_free(s);
    return NULL;
}

/* Times from another origin are rounded twice. */
bool gr_seeker_is_sure(const gr_seeker *seeker)
{
    return seeker->info.seeks && !seeker->doubted && seeker->origin == 0;
}

gr_seeker *gr_seeker_try(gr_seeker_info *info, const char *path, bool rough)
{
    gr_error ignored;
    gr_seeker *s = gr_alloc(1, sizeof *s, &ignored);
    if (!s)
        return NULL;
    *s = (gr_seeker){path, .info.seeks = true, .rough = rough};
    if (list_packets(s, &ignored) == 0 && gr_seeker_is_sure(s) && check_packets(s, &ignored) == 0 &&
        gr_seeker_is_sure(s) && read_frames(s, NULL, NULL, &ignored) == 0 && gr_seeker_is_sure(s)) {
        stop(s);
        *info = s->info;
        return s;
    }
    gr_seeker_free(s);
    return NULL;
}

void gr_seeker_free(gr_seeker *seeker)
{
    if (!seeker)
        return;
    if (seeker->decoder)
        seeker->decoder->destroy(seeker->decoder);
    free(seeker->stamps);
    free(seeker);
}

double gr_seeker_time(const gr_seeker *seeker, int64_t number)
{
    return round((seeker->stamps[number].time - seeker->origin) * 1e6) / 1e6;
}

/* Leaves the decoder at frame `number`, or gives that frame if it is the first one found. In a
 * container with no index a seek can land past the key frame, and is tried further back. */
static int seek(gr_image *out, gr_seeker *s, int64_t number, gr_error *err)
{
    int64_t key = number;
    while (key && !s->stamps[key].key)
        key--;
    for (int tries = 0;; tries++) {
        double margin = tries ? pow(4, tries - 1) : -SAME_TIME, time = NAN;
        gr_video_seek place = {key ? s->stamps[key].time - s->file_start - margin : 0,
                               s->stamps[number].time - SAME_TIME};
        gr_error why;
        if (restart(s, &place, err) < 0)
            return -1;
        int rc = decode(s, &time, out, &why);
        bool arrived = rc > 0 && number_at(s, time) == number;
        if (rc > 0 && time < s->stamps[key].time + SAME_TIME) {
            s->next = number + arrived;
            if (!arrived)
                gr_image_free(out);
            return arrived;
        }
        gr_image_free(out);
        if (place.offset <= 0)
            return gr_fail(err, "%s", rc < 0 ? why.message : "its key frame does not decode");
    }
}

static int read_frame(gr_image *out, gr_seeker *s, int64_t number, gr_error *err)
{
    int rc = 0;
    if (s->info.seeks && (number < s->next || number - s->next > WORTH_A_SEEK))
        rc = seek(out, s, number, err);
    else if (number < s->next)
        rc = restart(s, NULL, err);
    if (rc)
        return rc < 0 ? -1 : 0;
    for (double time = NAN; s->next <= number; s->next++) {
        if ((rc = decode(s, &time, s->next == number ? out : NULL, err)) < 0)
            return -1;
        if (!rc || (s->info.seeks && number_at(s, time) != s->next))
            return gr_fail(err, "the video is damaged there");
    }
    return 0;
}

int gr_seeker_read(gr_image *out, gr_seeker *seeker, int64_t number, gr_error *err)
{
    *out = (gr_image){0};
    if (read_frame(out, seeker, number, err) == 0)
        return 0;
    gr_image_free(out);
    stop(seeker);
    return gr_wrap(err, "cannot read frame %jd of '%s'", (intmax_t)number, seeker->path);
}
