/* What the keys of detection files, and the headings of their columns, mean. */
#ifndef GRABAR_DETECT_MEMBERS_H
#define GRABAR_DETECT_MEMBERS_H

#include "log.h"

/* clang-format off */
typedef enum {
    IMAGE_ID, NAME, CLIP, FRAME, TIME, TIMESTAMP, IMAGE_WIDTH, IMAGE_HEIGHT,
    LIST, TRUE_LIST, SHAPES, IMAGES, CATEGORIES,
    LABEL, PROMPT, CLASS, CATEGORY_ID, SCORE, TRACK, AREA, CROWD, IGNORED,
    BBOX, BOX, XYXY, XYXYN, XYWH, XYWHN, POINTS, SHAPE_TYPE, MASK,
    X, Y, LEFT, TOP, CENTRE_X, CENTRE_Y, RIGHT, BOTTOM, WIDTH, HEIGHT,
    UNKNOWN_LIST, FIELDS
} field;
/* clang-format on */

/* An object's members by their meaning; null is missing. Only those in `has` are set. */
typedef struct {
    uint64_t has;
    gr_json of[FIELDS];
    int ranks[FIELDS];
} members;

static inline bool has(const members *m, field f)
{
    return m->has >> f & 1;
}

/* The order of the members never matters. */
int gr_find_members(members *m, gr_json object, gr_error *err);

/* A box given as four members. */
typedef struct {
    field parts[4];
    gr_box_layout layout;
} spread;

/* NULL if there is none. */
const spread *gr_spread_of(const members *m);

#endif
