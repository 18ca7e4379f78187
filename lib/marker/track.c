#include "motion.h"

#include <stdlib.h>
#include <string.h>

static const double BRIDGED_SECONDS = 0.5;
/* The noise of corners, in pixels, is learnt from how badly they fit any pose. */
static const double FIRST_NOISE = 0.2, LEAST_NOISE = 0.03, NOISE_FRAMES = 30;
/* The log of the odds that the track is on the right one of a square's two poses. */
static const double MOST_PER_FRAME = 4, MOST_TRUST = 30, TRUST_TO_LEAVE = -5;

struct gr_tracker {
    bool following;
    bool doubted; /* the last measurement was passed over */
    double time, last_seen;
    gr_motion motion;
    double variance, frames, trust;
};

gr_tracker *gr_tracker_new(gr_error *err)
{
    return gr_alloc(1, sizeof(gr_tracker), err);
}

void gr_tracker_free(gr_tracker *tracker)
{
    free(tracker);
}

void gr_tracker_reset(gr_tracker *tracker)
{
    *tracker = (gr_tracker){0};
}

static void advance(gr_tracker *t, double time, bool coasting)
{
    if (!(time > t->time + 1e-9) || time - t->last_seen > BRIDGED_SECONDS + 1e-6)
        t->following = false;
    if (t->following)
        gr_motion_predict(&t->motion, time - t->time, coasting);
    t->time = time;
}

static gr_track_state answer(gr_tracker *t, bool seen, gr_pose *out)
{
    if (seen) {
        t->following = true;
        t->doubted = false;
        t->last_seen = t->time;
    }
    if (!t->following)
        return GR_TRACK_LOST;
    *out = t->motion.pose;
    return seen ? GR_TRACK_SEEN : GR_TRACK_BRIDGED;
}

/* Sets `inverse`, which starts as zeros, to `scale` over a matrix, which is spent. */
static bool invert(double inverse[GR_DOF][GR_DOF], double matrix[GR_DOF][GR_DOF], double scale)
{
    for (int i = 0; i < GR_DOF; i++)
        inverse[i][i] = scale;
    return gr_solve_symmetric((double *)matrix, (double *)inverse, GR_DOF, GR_DOF);
}

/* What the corners say, made linear about the likeliest pose near `pose`. */
static bool measure_corners(gr_measurement *out, const gr_sighting *sighting, gr_pose pose,
                            const gr_pose_prior *prior, double variance)
{
    gr_bowl bowl = gr_sighting_refine(sighting, &pose, prior);
    *out = (gr_measurement){.pose = pose};
    /* A marker seen head-on hardly shows its tilt, but that is within a radian or so. */
    for (int i = 3; i < GR_DOF; i++)
        bowl.stiffness[i][i] += variance;
    if (!invert(out->covariance, bowl.stiffness, variance))
        return false;
    for (int i = 0; i < GR_DOF; i++)
        for (int j = 0; j < GR_DOF; j++)
            out->offset[i] += out->covariance[i][j] * bowl.pull[j] / variance;
    return true;
}

static bool follow_corners(gr_motion *motion, const gr_sighting *sighting, double variance)
{
    gr_belief belief = gr_motion_belief(motion);
    double covariance[GR_DOF][GR_DOF];
    for (int i = 0; i < GR_DOF; i++)
        memcpy(covariance[i], belief.covariance[i], sizeof covariance[i]);
    gr_pose_prior prior = {.pose = motion->pose};
    gr_measurement measurement;
    return invert(prior.stiffness, covariance, variance) &&
           measure_corners(&measurement, sighting, prior.pose, &prior, variance) &&
           gr_motion_correct(motion, &measurement);
}

/* The variance of this frame's corners. Eight numbers fitted by six leave two to tell by. */
static double learn_noise(gr_tracker *t, float error)
{
    if (!t->following) {
        t->variance = FIRST_NOISE * FIRST_NOISE;
        t->frames = 1;
    }
    double shown = 4.0 * error * error / 2;
    t->frames = GR_MIN(t->frames + 1, NOISE_FRAMES);
    t->variance += (GR_MIN(shown, 10 * t->variance) - t->variance) / t->frames;
    t->variance = GR_MAX(t->variance, LEAST_NOISE * LEAST_NOISE);
    /* One bad frame, as when a finger covers a corner, counts for little. */
    return shown > 6 * t->variance ? shown : t->variance;
}

/* How much better the first fit explains the corners than the second. */
static double evidence(const gr_marker_fit *fit, const gr_marker_fit *other, double variance)
{
    double odds = 4.0 * (other->error * other->error - fit->error * fit->error) / (2 * variance);
    return GR_CLAMP(odds, -MOST_PER_FRAME, MOST_PER_FRAME);
}

/* The track keeps to its own side of the mirror until the frames, taken together, are against it.
 * What they said before counts for less as the two poses meet, for there it may change sides. */
static bool keeps_its_side(gr_tracker *t, const gr_marker_fit fits[2], double variance)
{
    gr_vec3 normal = t->motion.pose.z;
    int own = gr_distance(fits[1].pose.z, normal) < gr_distance(fits[0].pose.z, normal);
    gr_vec3 sight = gr_unit(t->motion.pose.origin);
    double tilt = gr_length(gr_cross(normal, sight));
    t->trust += evidence(&fits[own], &fits[!own], variance);
    t->trust = GR_MIN(t->trust, MOST_TRUST * GR_MIN(2 * tilt, 1));
    return !own || t->trust > TRUST_TO_LEAVE;
}

gr_track_state gr_track_marker(gr_tracker *tracker, double time, const gr_marker *marker,
                               float size, const gr_camera *camera, gr_pose *out)
{
    gr_sighting sighting;
    gr_marker_fit fits[2];
    bool seen = marker && gr_sighting_make(&sighting, marker, size, camera) &&
                gr_sighting_poses(fits, &sighting);
    advance(tracker, time, !seen);
    if (!seen)
        return answer(tracker, false, out);
    double variance = learn_noise(tracker, fits[0].error);
    if (tracker->following && follow_corners(&tracker->motion, &sighting, variance) &&
        keeps_its_side(tracker, fits, variance))
        return answer(tracker, true, out);
    gr_measurement first;
    seen = measure_corners(&first, &sighting, fits[0].pose, NULL, variance);
    if (seen) {
        gr_motion_start(&tracker->motion, &first);
        tracker->trust = evidence(&fits[0], &fits[1], variance);
    }
    return answer(tracker, seen, out);
}

static gr_measurement measure_pose(const gr_pose *pose, gr_pose_noise noise)
{
    const double least = 1e-12;
    gr_measurement out = {.pose = *pose};
    gr_vec3 unit = gr_unit(pose->origin);
    const double sight[3] = {unit.x, unit.y, unit.z}, across = (double)noise.across * noise.across;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            out.covariance[i][j] = (noise.along * noise.along - across) * sight[i] * sight[j];
        out.covariance[i][i] += across + least;
        out.covariance[3 + i][3 + i] = noise.angle * noise.angle + least;
    }
    return out;
}

static float handedness(const gr_pose *pose)
{
    return gr_dot(gr_cross(pose->x, pose->y), pose->z);
}

gr_track_state gr_track_pose(gr_tracker *tracker, double time, const gr_pose *measured,
                             gr_pose_noise noise, gr_pose *out)
{
    bool seen = measured && isfinite(handedness(measured) + gr_length(measured->origin));
    advance(tracker, time, !seen);
    if (!seen)
        return answer(tracker, false, out);
    gr_measurement measurement = measure_pose(measured, noise);
    if (tracker->following && handedness(measured) * handedness(&tracker->motion.pose) > 0 &&
        gr_motion_correct(&tracker->motion, &measurement))
        return answer(tracker, true, out);
    /* One leap is a glitch of the source, and two are a cut. */
    if (tracker->following && !tracker->doubted) {
        tracker->doubted = true;
        return answer(tracker, false, out);
    }
    gr_motion_start(&tracker->motion, &measurement);
    return answer(tracker, true, out);
}
