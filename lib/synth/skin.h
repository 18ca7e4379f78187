/* The skin of the hand and arm: meshed once round the resting skeleton, then posed per sample. */
#ifndef GRABAR_SYNTH_SKIN_H
#define GRABAR_SYNTH_SKIN_H

#include "base/dispatch.h"
#include "skeleton.h"

#include <grabar/hand.h>

enum { SKIN_BLOCK = 16, BLOTCH_FIELDS = 4 };

/* How much each vertex of a block follows one bone. */
typedef struct {
    float weights[SKIN_BLOCK];
    int bone;
} bone_pull;

/* What is drawn on the skin at a vertex. Shares run from 0 to 1. */
typedef struct {
    float palm, knuckle, flush, vein; /* shares of each tint */
    float nail;                       /* negative on a nail, with 0 at its rim */
    float crease_offset;              /* signed millimetres from the nearest crease */
    float crease, wrinkles;           /* shares: one deep line there, or many fine ones */
    float blotches[BLOTCH_FIELDS];    /* smooth noise, which each hand mixes differently */
} skin_marks;

typedef struct {
    hand_skeleton skeleton;
    gr_mesh mesh; /* with room for whole blocks of vertices */
    bone_pull *pulls;
    uint32_t *first_pulls; /* of each block, and of one past the last */
    skin_marks *marks;
    uint8_t *parts;   /* of each triangle, as in the "parts" layer */
    const char *path; /* of a user's mesh, or NULL */
    bool painted;     /* its vertices have colours of their own, and not white */
    gr_vec3 color;    /* their mean */
} hand_skin;

static inline uint8_t part_of(gr_hand_region region, bool inner)
{
    return (uint8_t)(1 + 2 * region + inner);
}

int gr_skin_make(hand_skin *skin, gr_error *err);
/* A rigged glTF hand, on the arm of `own`. Free either skin after a failure too. */
int gr_skin_load(hand_skin *skin, const char *path, const hand_skin *own, gr_error *err);
void gr_skin_free(hand_skin *skin);
/* Adds the skin on these bones, taken to the camera's frame by `view`, which may mirror it. */
int gr_skin_add(gr_mesh *posed, const hand_skin *skin, const hand_skeleton *hand,
                const gr_pose *view, gr_error *err);

/* What a bone does to a resting point, and to its normal. */
typedef struct {
    gr_pose move, turn;
    float radius;
} bone_motion;

/* It writes whole blocks. */
GR_DECLARE_ISAS(void, gr_move_skin,
                (gr_vertex * out, const hand_skin *skin, const bone_motion motions[BONES]));

/* The steps of making and loading. Free `out` after a failure too. */
int gr_hand_retarget(gr_prop *out, const char *path, const hand_skeleton *rest, gr_error *err);
/* Works out the pulls, marks and parts of a mesh round the resting skeleton. */
int gr_skin_bind(hand_skin *skin, gr_error *err);
/* Moves a point onto our own skin along the field's gradient, which is also its normal. */
gr_vertex gr_skin_settle(const hand_skeleton *rest, gr_vec3 point);
int gr_skin_surface(gr_mesh *mesh, const hand_skeleton *rest, gr_error *err);
skin_marks gr_skin_marks(const hand_skeleton *rest, const gr_vertex *vertex);

/* The digit whose two outer links, or a finger's three, come nearest to the point. */
int gr_nearest_digit(const hand_skeleton *rest, gr_vec3 point, float distances[DIGITS]);

/* The first link that stands free of the palm. */
static inline int first_free_link(int digit)
{
    return digit == THUMB ? 2 : 1;
}

/* What a hand wears. Each maker replaces the mesh, which is in the hand's frame. */

typedef struct {
    gr_vec3 color;
    float cuff; /* its distance from the wrist */
    float looseness, folds, phase, stripe;
} sleeve_cut;

sleeve_cut gr_random_sleeve(gr_rng *rng);
int gr_sleeve_make(gr_mesh *out, const hand_skeleton *hand, const sleeve_cut *cut, gr_error *err);
/* A watch or a bracelet. */
int gr_watch_make(gr_mesh *out, const hand_skeleton *hand, gr_rng *rng, gr_error *err);
int gr_ring_make(gr_mesh *out, const hand_bone *phalanx, gr_rng *rng, gr_error *err);

#endif
