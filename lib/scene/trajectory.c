/* Which pose belongs to which frame. */
#include <grabar/trajectory.h>

#include <stdlib.h>
#include <string.h>

/* A frame may lie this many seconds outside the file's times, and between two this far apart. */
#define OVERHANG 0.05
#define LONGEST_GAP 2.0

/* The last number in a loose frame's name, or NAN. TUM and EuRoC name frames by their time. */
static double number_in_name(gr_sample *sample, bool *is_time)
{
    const char *name = gr_sample_text(sample, "stem");
    name = name ? name : "";
    const char *end = name + strlen(name);
    while (end > name && !strchr("0123456789", end[-1]))
        end--;
    const char *start = end;
    while (start > name && strchr("0123456789.", start[-1]))
        start--;
    start += *start == '.';
    double value = start < end ? strtod(start, NULL) : NAN;
    *is_time = value > 1e9 || memchr(start, '.', (size_t)(end - start));
    return value > 1e17 ? value * 1e-9 : value;
}

static bool covers(const gr_trajectory *t, double time)
{
    return time >= t->points[0].time - OVERHANG && time <= t->points[t->count - 1].time + OVERHANG;
}

static int pair_timed(gr_pairing *out, const gr_trajectory *t, gr_sample *first,
                      const gr_frame_facts *facts, gr_error *err)
{
    double time = gr_sample_number(first, "time");
    *out = GR_PAIR_BY_TIME;
    if (isnan(time) && facts->numbered && isnan(facts->start_time))
        *out = GR_PAIR_BY_LINE;
    else if (isnan(time))
        return gr_fail(err,
                       "'%s' has %zu poses with times, and the frames have no times: give --fps, "
                       "or --frame-from order for one line to a frame",
                       t->path, t->count);
    else if (isnan(facts->start_time) && !covers(t, time))
        return gr_fail(err,
                       "it is at %g s, and '%s' starts at %.3f s: say with --pose-start what the "
                       "file's time is at 0 s",
                       time, t->path, t->points[0].time);
    return 0;
}

int gr_trajectory_pairing(gr_pairing *out, const gr_trajectory *trajectory, gr_sample *first,
                          const gr_frame_facts *facts, gr_error *err)
{
    bool is_time, offset = !isnan(facts->start_time);
    double named = number_in_name(first, &is_time), frame = gr_sample_number(first, "frame");
    *out = GR_PAIR_BY_LINE;
    if (offset && !trajectory->timed)
        return gr_fail(err, "--pose-start is for poses with times, and '%s' has none",
                       trajectory->path);
    if (!offset && trajectory->timed && is_time && covers(trajectory, named)) {
        *out = GR_PAIR_BY_NAME;
        return 0;
    }
    if (!offset && facts->first.count == (int64_t)trajectory->count &&
        frame == (double)facts->first.order)
        return 0;
    if (trajectory->timed)
        return pair_timed(out, trajectory, first, facts, err);
    *out = facts->numbered ? GR_PAIR_BY_LINE : GR_PAIR_BY_LINE_IF_NAMED_SO;
    return 0;
}

static int check_name(const gr_trajectory *t, gr_sample *sample, double frame, gr_error *err)
{
    bool is_time;
    double named = number_in_name(sample, &is_time);
    if (is_time || named == frame || !(named < (double)t->count))
        return 0;
    return gr_fail(err,
                   "its pose may be number %.0f or %.0f of the %zu in '%s', counting from 0: "
                   "give --frame-from order or --frame-from name",
                   frame, named, t->count, t->path);
}

static int interpolate(gr_waypoint *out, const gr_trajectory *t, double time, gr_error *err)
{
    if (!covers(t, time))
        return gr_fail(err, "its time, %.3f s, is outside those of '%s', %.3f to %.3f s", time,
                       t->path, t->points[0].time, t->points[t->count - 1].time);
    size_t low = 0, high = t->count - 1;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(t->points[middle].time <= time ? &low : &high) = middle;
    }
    const gr_waypoint *a = &t->points[low], *b = &t->points[high];
    double gap = b->time - a->time, share = gap > 0 ? (time - a->time) / gap : 0;
    if (gap > LONGEST_GAP && fmin(time - a->time, b->time - time) > OVERHANG)
        return gr_fail(err, "'%s' has no pose from %.3f to %.3f s", t->path, a->time, b->time);
    gr_vec3 turn = gr_pose_turn_between(a->axes, b->axes);
    *out = (gr_waypoint){time, .axes = gr_pose_turn(a->axes, turn, (float)share * gr_length(turn))};
    for (int i = 0; i < 3; i++)
        out->position[i] = a->position[i] + share * (b->position[i] - a->position[i]);
    return 0;
}

int gr_trajectory_find(gr_waypoint *out, const gr_trajectory *trajectory, gr_sample *sample,
                       gr_pairing pairing, const gr_frame_facts *facts, gr_error *err)
{
    if (pairing == GR_PAIR_BY_NAME)
        return interpolate(out, trajectory, number_in_name(sample, &(bool){0}), err);
    if (pairing == GR_PAIR_BY_TIME)
        return interpolate(out, trajectory,
                           gr_sample_number(sample, "time") +
                               (isnan(facts->start_time) ? 0 : facts->start_time),
                           err);
    double frame = gr_sample_number(sample, "frame");
    if (pairing == GR_PAIR_BY_LINE_IF_NAMED_SO && check_name(trajectory, sample, frame, err) < 0)
        return -1;
    if (!(frame >= 0 && frame < (double)trajectory->count))
        return gr_fail(err, "'%s' has %zu pose%s, and so none for frame %g", trajectory->path,
                       trajectory->count, trajectory->count == 1 ? "" : "s", frame);
    *out = trajectory->points[(size_t)frame];
    return 0;
}

gr_pose gr_waypoint_move(const gr_waypoint *from, const gr_waypoint *to)
{
    gr_pose later = to->axes;
    later.origin = gr_v3((float)(to->position[0] - from->position[0]),
                         (float)(to->position[1] - from->position[1]),
                         (float)(to->position[2] - from->position[2]));
    return gr_pose_chain(gr_pose_inverse(from->axes), later);
}
