/* What the rasteriser's set-up shares with its kernels. */
#ifndef GRABAR_RENDER_RASTER_H
#define GRABAR_RENDER_RASTER_H

#include "base/dispatch.h"

#include <grabar/render.h>

/* The frame is drawn a band of rows at a time, so that the band's samples stay in the cache. */
enum { BAND_ROWS = 32, SAMPLES = 4, ROW_SLACK = 32 };

/* A triangle on the screen. The weights of corners 1 and 2 are linear in the offset from corner 0,
 * and so is nearness, which is 1 / z. */
typedef struct {
    float x, y, weight_per_x[2], weight_per_y[2];
    float nearness1, nearness2, nearness0; /* shading loads the first eight floats */
    uint16_t left, right, top, bottom;     /* inclusive, and within the frame */
} screen_triangle;

typedef struct {
    int top, rows, stride; /* stride counts samples */
    float *nearness;       /* 0 where nothing is drawn, as it is between bands */
    uint32_t *owners;
    const screen_triangle *triangles; /* numbered as `faces`; only those in view are set */
    const uint32_t *members;          /* the triangles that touch this band */
    size_t member_count;
    const gr_triangle *faces;
    const gr_varyings *varyings;
    gr_shader *shader;
    const void *context;
    gr_frame *frame;
    bool fine;
} raster_band;

GR_DECLARE_ISAS(void, gr_raster_band, (const raster_band *band));

/* The varyings of gr_raster_draw_lit. */
enum { LIT_NORMAL = 0, LIT_COLOR = 3, LIT_U = 6, LIT_V, LIT_GLOSS, LIT_TEXTURE, LIT_RAY };

typedef struct {
    const gr_lighting *lighting;
    const gr_image *textures;
    int last_texture; /* the highest number that a vertex has */
} lit_context;

GR_DECLARE_ISAS(void, gr_shade_lit,
                (const void *context, const gr_varyings *fragments, int count, uint32_t *colors));

#endif
