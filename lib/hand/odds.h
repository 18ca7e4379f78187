/* Running a hand model's two nets on a frame. */
#ifndef GRABAR_HAND_ODDS_H
#define GRABAR_HAND_ODDS_H

#include <grabar/hand.h>
#include <grabar/image.h>

/* Odds are a byte for each pixel: 128 + 128 * (a difference of logits) / GR_CERTAIN. Like an alpha
 * that covers, they have the bit GR_LIKELY when the answer is yes. */
enum { GR_LIKELY = 128 };
#define GR_CERTAIN 16.0f

typedef struct gr_judge gr_judge;

gr_judge *gr_judge_new(const gr_hand_model *model, gr_pool *pool, gr_error *err);
void gr_judge_free(gr_judge *judge);

/* Pictures of one size. All but the frame have one channel. */
typedef struct {
    const gr_image *frame;
    const gr_image *alpha;      /* of the object, or NULL */
    const gr_image *known_hand; /* 0 or 255, or NULL */
    gr_image *hand;             /* out: the odds of hand */
    gr_image *front;            /* out, with an object: the odds that the hand is before it */
} gr_case;

int gr_judge_frame(gr_judge *judge, const gr_case *c, gr_error *err);

/* Moves the odds of hand along its outline, by the frame's own pixels. */
int gr_refine_outline(gr_image *odds, const gr_image *frame, gr_error *err);

#endif
