#include <grabar/clip.h>
#include <grabar/follow.h>
#include <grabar/space.h>

#include <stdlib.h>

enum { DEFAULT_FPS = 30 };

/* Landmarks give the distance only from the hand's size in the picture. */
static const gr_pose_noise PALM_NOISE = {.across = 0.002f, .along = 0.012f, .angle = 0.06f};

struct gr_follower {
    float marker_size;
    gr_tracker *tracker;
    gr_clip_cursor clip;
    int id; /* of the marker that is being followed, or -1 */
    bool palm_seen;
    gr_followed last;
};

int gr_sight_markers(gr_sight *sight, gr_marker_finder *finder, int id, gr_sample *sample,
                     gr_error *err)
{
    const gr_image *image = gr_sample_rgb(sample, "image", err);
    const gr_marker *markers = NULL;
    int count = image ? gr_find_markers(finder, image, &markers, err) : -1;
    for (int i = 0; i < count && sight->marker_count < GR_MAX_SIGHTED; i++)
        if (id < 0 || markers[i].id == id)
            sight->markers[sight->marker_count++] = markers[i];
    return count < 0 ? -1 : gr_sample_set_markers(sample, markers, count, err);
}

int gr_sight_palm(gr_sight *sight, const gr_joints *joints, bool own_camera, gr_sample *sample,
                  gr_error *err)
{
    gr_landmarks landmarks;
    int found = gr_joints_find(joints, sample, &landmarks, err);
    if (found <= 0)
        return found;
    gr_camera frame = sight->camera;
    if (own_camera &&
        gr_landmarks_guess_camera(&landmarks, frame.width, frame.height, &sight->camera, err) < 0)
        return -1;
    /* A known camera stands, but shares of a frame of another shape are still refused. */
    if (!landmarks.measured && gr_landmarks_camera(&landmarks, &frame, err) < 0)
        return -1;
    sight->has_palm = true;
    sight->palm = gr_palm_pose(&landmarks, &sight->camera);
    return 0;
}

gr_follower *gr_follower_new(float marker_size, gr_error *err)
{
    gr_follower *follower = gr_alloc(1, sizeof *follower, err);
    if (follower && (follower->tracker = gr_tracker_new(err))) {
        follower->marker_size = marker_size;
        return follower;
    }
    free(follower);
    return NULL;
}

void gr_follower_free(gr_follower *follower)
{
    if (!follower)
        return;
    gr_tracker_free(follower->tracker);
    free(follower);
}

static double number_or(double number, double otherwise)
{
    return fabs(number) < 1e15 ? number : otherwise;
}

static int place_in_clip(gr_follower *f, gr_sample *sample, gr_followed *out, gr_error *err)
{
    if (!gr_sample_json(sample, err))
        return -1;
    out->starts_clip = !gr_clip_follows(&f->clip, sample);
    out->frame =
        (int64_t)number_or(f->clip.frame, out->starts_clip ? 0 : (double)f->last.frame + 1);
    out->time = number_or(f->clip.time, (double)out->frame / DEFAULT_FPS);
    return 0;
}

/* Twice the area. */
static float size_of(const gr_marker *marker)
{
    const gr_vec2 *c = marker->corners;
    return fabsf((c[2].x - c[0].x) * (c[3].y - c[1].y) - (c[2].y - c[0].y) * (c[3].x - c[1].x));
}

static const gr_marker *choose_marker(gr_follower *f, const gr_sight *sight)
{
    const gr_marker *best = NULL;
    for (const gr_marker *m = sight->markers; m < sight->markers + sight->marker_count; m++)
        if ((f->id < 0 || m->id == f->id) && (!best || size_of(m) > size_of(best)))
            best = m;
    f->id = best ? best->id : f->id;
    return best;
}

int gr_follow(gr_follower *follower, gr_sample *sample, const gr_sight *sight, const char *field,
              bool keep_marker, gr_followed *out, gr_error *err)
{
    static const char *const states[] = {
        [GR_TRACK_LOST] = "lost", [GR_TRACK_SEEN] = "seen", [GR_TRACK_BRIDGED] = "bridged"};
    gr_follower *f = follower;
    *out = (gr_followed){.camera = sight->camera};
    if (place_in_clip(f, sample, out, err) < 0)
        return -1;
    if (out->starts_clip || (f->last.state == GR_TRACK_LOST && !keep_marker)) {
        gr_tracker_reset(f->tracker);
        f->id = -1;
    }
    /* Landmarks may bring their camera, which a frame without a hand then lacks. */
    f->palm_seen = sight->has_palm || (f->palm_seen && !out->starts_clip);
    if (f->palm_seen && !sight->has_palm)
        out->camera = gr_camera_resize(&f->last.camera, sight->camera.width, sight->camera.height);
    if (sight->has_palm)
        out->state = gr_track_pose(f->tracker, out->time, &sight->palm, PALM_NOISE, &out->pose);
    else if (sight->has_camera)
        out->state = gr_track_marker(f->tracker, out->time, choose_marker(f, sight), f->marker_size,
                                     &out->camera, &out->pose);
    f->last = *out;
    if (!sight->has_camera)
        return 0;
    if (gr_sample_set_camera(sample, &out->camera, err) < 0 ||
        gr_sample_set_text(sample, "tracking", states[out->state], err) < 0)
        return -1;
    return gr_sample_set_pose(sample, field, out->state == GR_TRACK_LOST ? NULL : &out->pose, err);
}
