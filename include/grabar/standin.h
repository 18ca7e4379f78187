/* The synthetic hand, standing in for the real one of a photo: it has the depth that the photo
 * lacks, and can be given things to hold. One thread at a time. */
#ifndef GRABAR_STANDIN_H
#define GRABAR_STANDIN_H

#include <grabar/synth.h>

typedef struct gr_standin gr_standin;

typedef struct {
    bool left;
    bool open;   /* the fingers are too straight to hold anything */
    bool sound;  /* the landmarks could be a hand's */
    float error; /* how far they were missed across the line of sight: root mean square, metres */
    gr_vec3 joints[GR_HAND_JOINTS], hollow; /* in the camera's space; `hollow` is inside the grip */
} gr_standin_fit;

/* Fits the hand. The generator gives the objects, and its size is not used. Pictures are drawn for
 * the camera without its lens's distortion, with the hand where the photo shows it. */
gr_standin *gr_standin_new(const gr_synth *synth, const gr_landmarks *landmarks,
                           const gr_camera *camera, gr_standin_fit *fit, gr_error *err);
void gr_standin_free(gr_standin *standin);

/* Landmarks end at the wrist. This bends it to lay the forearm where a grey picture of the camera's
 * size is bright. */
void gr_standin_aim_arm(gr_standin *standin, const gr_image *skin);
/* Fills two pictures of the camera's size: z, or 0 where there is no hand, and 255 on the arm. */
int gr_standin_draw(gr_standin *standin, gr_map *depth, gr_image *arm, gr_error *err);

/* Puts a random object in the grip, or with `resting` perhaps only against the palm's side. Gives
 * 1 and its picture, which lasts until the next call, 0 if none would stay, or -1. */
int gr_standin_hold(gr_standin *standin, bool resting, gr_rng *rng, const gr_frame **object,
                    gr_error *err);
/* Gives a sample the last object, drawn at this size: `object`, `object-depth`, and its fields in
 * the JSON. */
int gr_standin_give_object(const gr_standin *standin, int width, int height, gr_sample *sample,
                           gr_error *err);

#endif
