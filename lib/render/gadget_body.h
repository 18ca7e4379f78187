/* A gadget's parts, as read from its description. */
#ifndef GRABAR_RENDER_GADGET_BODY_H
#define GRABAR_RENDER_GADGET_BODY_H

#include "shape.h"

#include <grabar/gadget.h>

enum {
    MAX_KEYS = 16,
    MAX_PARTS = 256,
    MAX_DRAWN_PARTS = 4096, /* counting copies */
    /* A texture has this many places in the list, for itself and its halvings. */
    LEVELS = 12,
};

/* A value that a control moves through evenly spaced keys. A number is a key's x. */
typedef struct {
    int control;     /* unused with one key */
    float low, high; /* the control's values at the first key and the last */
    int count;
    gr_vec3 keys[MAX_KEYS];
} driven_value;

gr_vec3 gr_driven_at(const driven_value *value, const gr_gadget_state *state);
/* The nearest key's number, for a choice among things that cannot be mixed. */
int gr_driven_choice(const driven_value *value, const gr_gadget_state *state);

typedef enum { SHAPE_NONE, SHAPE_BOX, SHAPE_CYLINDER, SHAPE_LATHE, SHAPE_MESH } part_shape;
typedef enum { SHOWS_NOTHING, SHOWS_SCENE, SHOWS_PHOTO } part_screen;
typedef enum { FILTER_NONE, FILTER_MONO, FILTER_SEPIA, FILTER_NEGATIVE, FILTER_HEAT } screen_filter;

typedef struct {
    part_shape shape;
    turned_shape lathe;
    gr_mesh mesh;
    driven_value at, turn, scale, size, corner, bevel, color, gloss, light, glow;
    driven_value texture; /* places in the list, from 1; 0 is none */
    int copies;
    gr_pose step; /* from one copy to the next, in the parent's frame */
    bool scenery;
    int descendants; /* they follow it in the list */
    /* A screen is drawn afresh for each frame, at this place; `texture` is what it blends to. */
    part_screen shows;
    int screen;
    driven_value zoom, aim, blend, filter;
} gadget_part;

struct gr_gadget_body {
    gadget_part *parts;
    size_t part_count, part_capacity;
    gr_image *textures; /* places that are not used are empty */
    size_t texture_count, texture_capacity;
    float scale;
    cJSON *description; /* which holds the controls' names */
};

/* Each adds to the body's lists, and gives the new thing, or NULL or -1. */
gadget_part *gr_body_add_part(struct gr_gadget_body *body, gr_error *err);
/* Takes the picture, even on failure. An empty one only holds a place. */
int gr_body_add_texture(struct gr_gadget_body *body, gr_image *picture, gr_error *err);
/* Makes the part that mesh. Takes the prop, even on failure. */
int gr_body_take_prop(struct gr_gadget_body *body, gadget_part *part, gr_prop *prop, gr_error *err);

/* Fills an empty gadget. The files that the text names are relative to `path`. */
int gr_gadget_parse(gr_gadget *gadget, const char *text, size_t size, const char *path,
                    gr_error *err);

/* Where each part went in a mesh. Of a part with copies, the pose is the last one's. */
typedef struct {
    gr_pose poses[MAX_PARTS]; /* scaled */
    uint8_t *owners;          /* the part of each triangle */
    size_t owner_capacity;
} part_places;

/* As gr_gadget_mesh; `places` may be NULL. */
int gr_gadget_assemble(gr_mesh *out, part_places *places, const gr_gadget *gadget,
                       const gr_gadget_state *state, gr_error *err);

#endif
