/* Simulated clips of a marker on a hand, and the measures of how well they are followed. */
#ifndef GRABAR_TEST_PATHS_H
#define GRABAR_TEST_PATHS_H

#include <grabar/marker.h>

#define MARKER_SIZE 0.05f
#define DEGREE (GR_PI / 180)

typedef struct {
    float distance, tilt;
    float sway, swing; /* the amplitudes of place and turn */
    float hertz;
    bool halting; /* it rests between moves */
    float noise;  /* of each corner's x and y, in pixels */
    int dropout;  /* frames unseen in every second */
    float bias;   /* noise that stays the same through a clip, as from bent paper */
} path;

typedef struct {
    gr_vec3 axis, phases[2];
    float roll;
} path_luck;

static inline path_luck draw_luck(gr_rng *rng)
{
    float heading = gr_rng_uniform(rng, 0, 2 * GR_PI);
    path_luck luck = {.axis = gr_v3(cosf(heading), sinf(heading), 0),
                      .roll = gr_rng_uniform(rng, 0, 2 * GR_PI)};
    for (int i = 0; i < 2; i++)
        luck.phases[i] = gr_scale(gr_random_direction(rng), 9);
    return luck;
}

static inline gr_vec3 waves(gr_vec3 phases, float angle)
{
    return gr_v3(sinf(angle + phases.x), 0.6f * sinf(0.71f * angle + phases.y),
                 0.6f * sinf(0.53f * angle + phases.z));
}

static inline gr_pose pose_on(const path *p, const path_luck *luck, float time)
{
    if (p->halting) { /* a second at rest, then one of least jerk */
        float share = GR_MAX(fmodf(time, 2) - 1, 0);
        time = floorf(time / 2) + share * share * share * (10 + share * (6 * share - 15));
    }
    float angle = 2 * GR_PI * p->hertz * time;
    gr_pose pose =
        gr_pose_at(gr_along(gr_v3(0, 0, p->distance), waves(luck->phases[0], angle), p->sway));
    pose = gr_pose_turn(gr_pose_turn(pose, gr_v3(1, 0, 0), GR_PI), gr_v3(0, 0, 1), luck->roll);
    gr_vec3 turn = gr_along(gr_scale(luck->axis, p->tilt), waves(luck->phases[1], angle), p->swing);
    return gr_pose_turn(pose, turn, gr_length(turn));
}

static inline void shake(gr_marker *marker, float noise, gr_rng *rng)
{
    for (int i = 0; i < 4; i++) {
        marker->corners[i].x += noise * gr_rng_normal(rng);
        marker->corners[i].y += noise * gr_rng_normal(rng);
    }
}

static inline gr_marker see_marker(const gr_camera *camera, const gr_pose *pose, float noise,
                                   gr_rng *rng)
{
    gr_marker marker = {0};
    for (int i = 0; i < 4; i++)
        gr_camera_pixel(camera, gr_pose_point(pose, gr_marker_corner(MARKER_SIZE, i)),
                        &marker.corners[i]);
    shake(&marker, noise, rng);
    return marker;
}

/* Root mean squares, in metres and radians. Jitter is the change of the error between frames, at a
 * point 10 cm above the marker; lag is the delay that best explains that point's error. A flip is
 * a change of the normal's error by over 25 degrees between frames. */
typedef struct {
    double place, turn, jitter, lag, speeds;
    int frames, flips;
    gr_vec3 last_miss, last_lean;
} tally;

static inline void add_frame(tally *t, const gr_pose *got, const gr_pose *want,
                             const gr_pose *before, bool counts)
{
    gr_vec3 tip = gr_v3(0, 0, 0.1f), at = gr_pose_point(want, tip);
    gr_vec3 miss = gr_sub(gr_pose_point(got, tip), at), lean = gr_sub(got->z, want->z);
    gr_vec3 velocity = gr_scale(gr_sub(at, gr_pose_point(before, tip)), 100);
    if (counts) {
        t->frames++;
        t->place += powf(gr_distance(got->origin, want->origin), 2);
        t->turn += powf(gr_length(gr_pose_turn_between(*got, *want)), 2);
        t->jitter += powf(gr_distance(miss, t->last_miss), 2);
        t->lag -= gr_dot(miss, velocity);
        t->speeds += gr_dot(velocity, velocity);
        t->flips += gr_distance(lean, t->last_lean) > 25 * DEGREE;
    }
    t->last_miss = miss;
    t->last_lean = lean;
}

static inline void close_tally(tally *t)
{
    t->place = sqrt(t->place / t->frames);
    t->turn = sqrt(t->turn / t->frames);
    t->jitter = sqrt(t->jitter / t->frames);
    t->lag /= t->speeds + 1e-9;
}

/* Clips of 6 s at 30 Hz, 640x480 and 60 degrees; the first second of each is left out. `single` is
 * each frame's own best pose. Gives the number of frames in which the track was lost. */
static inline int follow_path(tally *tracked, tally *single, const path *p, int clips,
                              uint64_t seed)
{
    gr_error err;
    gr_tracker *tracker = gr_tracker_new(&err);
    gr_camera camera = gr_camera_make(640, 480, 60 * DEGREE);
    int lost = 0;
    *tracked = *single = (tally){0};
    for (int clip = 0; clip < clips; clip++) {
        gr_rng rng = gr_rng_make(seed, (uint64_t)clip);
        path_luck luck = draw_luck(&rng);
        for (int frame = 0; frame < 180; frame++) {
            float time = (float)frame / 30;
            gr_pose want = pose_on(p, &luck, time), before = pose_on(p, &luck, time - 0.01f),
                    got = want;
            gr_marker marker = see_marker(&camera, &want, p->noise, &rng);
            gr_rng same = gr_rng_make(~seed, (uint64_t)clip);
            shake(&marker, p->bias, &same);
            bool seen = frame % 30 < 30 - p->dropout;
            lost += gr_track_marker(tracker, time, seen ? &marker : NULL, MARKER_SIZE, &camera,
                                    &got) == GR_TRACK_LOST;
            add_frame(tracked, &got, &want, &before, frame >= 30);
            gr_marker_fit fits[2];
            if (seen && gr_marker_poses(fits, &marker, MARKER_SIZE, &camera))
                add_frame(single, &fits[0].pose, &want, &before, frame >= 30);
        }
    }
    close_tally(tracked);
    close_tally(single);
    gr_tracker_free(tracker);
    return lost;
}

#endif
