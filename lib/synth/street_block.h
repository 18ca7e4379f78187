/* One block of the street, which repeats along z. The ground is y = 0, and up is negative. */
#ifndef GRABAR_STREET_BLOCK_H
#define GRABAR_STREET_BLOCK_H

#include <grabar/classes.h>
#include <grabar/geom.h>

enum { BLOCK_LENGTH = 128, MOST_THINGS = 512, NOISE_SIDE = 32 };
enum { HIT_SKY = -2, HIT_GROUND = -1 };

#define KERB 5.0f
#define TEMPLE_PLACE gr_v3(15.5f, 0, 44)

typedef enum { PLAIN, GLAZED, LEAVES, BARS } street_surface;

/* A box, or the ellipsoid inside it. Leaves and bars are shells with holes. */
typedef struct {
    gr_vec3 centre, half, color;
    bool round;
    street_surface surface;
    gr_camvid_class class_id;
} street_thing;

typedef struct {
    street_thing things[MOST_THINGS];
    int count;
    int8_t noise[NOISE_SIDE][NOISE_SIDE][NOISE_SIDE];
} street_block;

void gr_street_build(street_block *block, uint64_t seed);

/* A thing, or one of its repeats, as the eye has it. */
typedef struct {
    const street_thing *thing;
    gr_vec3 offset; /* of its centre from the eye */
    float radius, nearest;
} street_sight;

typedef struct {
    const street_block *block;
    gr_vec3 eye;
    float pixel_angle;
    const street_sight **sights; /* those that the rays may meet, nearest first */
    int count;
} street_view;

typedef struct {
    float range; /* infinite for the sky */
    int surface; /* HIT_SKY, HIT_GROUND, or a number of its own for each thing */
    gr_camvid_class class_id;
    gr_vec3 color; /* as displayed, 0 to 255 */
} street_hit;

/* `ray` is a unit direction. */
street_hit gr_street_trace(const street_view *view, gr_vec3 ray);

#endif
