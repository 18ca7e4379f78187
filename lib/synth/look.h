/* What a sample looks like: colours, lights, skin, backdrop and the camera's own faults. */
#ifndef GRABAR_SYNTH_LOOK_H
#define GRABAR_SYNTH_LOOK_H

#include "base/dispatch.h"
#include "skin.h"

/* Colours here are as displayed, 0 to 1. */
gr_vec3 gr_random_color(gr_rng *rng);
/* `tone` is 1 to GR_SKIN_TONES. */
gr_vec3 gr_random_skin_color(int tone, gr_rng *rng);
/* Exposed so that a surface which faces the camera shows about its own colour. */
gr_lighting gr_random_lighting(gr_rng *rng);
/* About how a surface of this colour shows in that light. */
gr_vec3 gr_lit_color(gr_vec3 color, const gr_lighting *lighting);

/* Tileable grey patterns with a mean of 128, and sensor noise; made once. */
enum { TILE = 256, TILE_STRIDE = TILE + 16, NOISE_BYTES = 1 << 16 };
enum { CLOUD, GRAIN, STREAKS, STRIPES, TILES, BLOTS, WOOD, PATTERNS };

typedef struct {
    uint8_t tiles[PATTERNS][TILE][TILE_STRIDE]; /* each row ends with its start again */
    int8_t noise[2 * NOISE_BYTES];              /* normal, with a deviation of 32 */
} pattern_set;

void gr_patterns_make(pattern_set *patterns);

/* Skin, or the cloth of a sleeve. Tints multiply the colour; the rest are strengths. */
typedef struct {
    gr_vec3 back, palm, knuckle_tint, flush_tint, vein_tint, nail_tint, crease_tint;
    float blotches[BLOTCH_FIELDS], gloss, grain, scatter;
    float lumps;              /* how far the blotches tilt the surface */
    float hollows;            /* how much darker than its share of the sky a hollow is */
    float line, fold, pillow; /* a crease's own line, the valley round it, and its lit side */
    float wrinkles, nail_rim;
    int tone;
} skin_look;

/* A tone of 0 stands for any. */
skin_look gr_random_skin_look(int tone, gr_rng *rng);
/* For a surface with its own colours and marks: only the way it takes the light is kept. */
skin_look gr_painted_look(skin_look look);
skin_look gr_random_cloth_look(gr_rng *rng);

typedef struct {
    gr_vec3 base, span;
    /* Dotted with the way from a point to the base, these give the share of the span that is
     * nearest to the point, and to its ray to the key lamp. */
    gr_vec3 nearest_to_point, nearest_to_ray;
    float radius, inverse_radius;
} shadow_capsule;

enum { MOST_HANDS = 2 };

typedef struct {
    const skin_look *look;
    const gr_lighting *lighting;
    const pattern_set *patterns;
    shadow_capsule capsules[MOST_HANDS][GR_HAND_JOINTS]; /* the bones, in the camera's space */
    int hand_count;
    gr_vec3 centre, falloff; /* light grows by `falloff` per metre from the centre */
    float softness;          /* how fast a shadow's edge widens with distance */
} skin_scene;

/* Lights `count` vertices, none or at least GR_SHADER_GROUP. `marks` is NULL for cloth. */
GR_DECLARE_ISAS(void, gr_light_skin,
                (const skin_scene *scene, const gr_vertex *vertices, const skin_marks *marks,
                 size_t count, gr_varyings *out));
/* A gr_shader for those varyings, whose context is the skin_scene. */
GR_DECLARE_ISAS(void, gr_shade_skin,
                (const void *context, const gr_varyings *fragments, int count, uint32_t *colors));

typedef struct {
    int shapes;
    float skin_share; /* of the shapes, which have the colour of some skin */
    gr_vec3 skin;     /* as the hand's shows */
    bool desk;        /* the shapes are small, and lie on wood, card or a plain surface */
    bool face;        /* the hand's owner is there */
} clutter_plan;

/* Fills an RGB picture with overlapping shapes. */
GR_DECLARE_ISAS(int, gr_draw_clutter,
                (gr_image * canvas, const pattern_set *patterns, const clutter_plan *plan,
                 gr_rng *rng, gr_error *err));

/* A folder's pictures, decoded when first used. Safe from any thread. */
typedef struct photo_set photo_set;

photo_set *gr_photos_open(const char *folder, int frame_side, gr_error *err);
void gr_photos_free(photo_set *photos);
/* Fills an RGB picture with a random view of a random photograph. */
int gr_photos_draw(photo_set *photos, gr_image *canvas, gr_rng *rng, gr_error *err);

/* Puts an RGBA layer over the backdrop in `image`, with its shadow, then adds blur, noise and
 * sometimes the marks of JPEG.
 * `spare` is working memory of the same shape as `image`. */
GR_DECLARE_ISAS(int, gr_photograph,
                (gr_image * image, const gr_image *layer, gr_image *spare,
                 const pattern_set *patterns, gr_rng *rng, gr_error *err));

#endif
