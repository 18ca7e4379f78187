/* Triangle meshes, their distance fields, and a software rasteriser. */
#ifndef GRABAR_RENDER_H
#define GRABAR_RENDER_H

#include <grabar/geom.h>
#include <grabar/image.h>

enum { GR_MAX_MESH_BYTES = 1 << 30, GR_MAX_TRIANGLES = 5000000 };

typedef struct {
    gr_vec3 position, normal;
    gr_vec3 color; /* as displayed, 0 to 1; it multiplies the texture */
    float u, v;    /* (0, 0) is the texture's top left corner, and it repeats */
    float gloss;   /* 0 to 1; below 0 it gives its own light, and at -1 needs no other */
    int texture;   /* counted from 1, or 0 for none */
} gr_vertex;

/* Anticlockwise as seen from outside. */
typedef struct {
    uint32_t corners[3];
} gr_triangle;

/* {0} is an empty mesh. */
typedef struct {
    gr_vertex *vertices;
    gr_triangle *triangles;
    size_t vertex_count, triangle_count, vertex_capacity, triangle_capacity;
    bool closed; /* no triangle can be seen from behind, so those are not drawn */
} gr_mesh;

void gr_mesh_free(gr_mesh *mesh);
/* Empties the mesh and keeps its memory. */
void gr_mesh_clear(gr_mesh *mesh);
/* Makes room for this many more. */
int gr_mesh_reserve(gr_mesh *mesh, size_t vertices, size_t triangles, gr_error *err);
/* Adds two triangles, for which there must be room. */
void gr_mesh_add_quad(gr_mesh *mesh, uint32_t a, uint32_t b, uint32_t c, uint32_t d);
/* Joins the last rows * columns vertices, stored row by row, as a sheet. Seen from outside, columns
 * run to the right when rows run up. There must be room for 2 * rows * columns triangles. */
void gr_mesh_join_sheet(gr_mesh *mesh, int rows, int columns);
/* Replaces `out` with `in`, moved by a pose with orthonormal, right-handed axes. */
int gr_mesh_place(gr_mesh *out, const gr_mesh *in, const gr_pose *pose, gr_error *err);
/* Reverses every triangle, as a mesh needs after being mirrored. */
void gr_mesh_flip(gr_mesh *mesh);
void gr_mesh_bounds(const gr_mesh *mesh, gr_vec3 *low, gr_vec3 *high);
/* The longest side of those bounds. */
float gr_mesh_length(const gr_mesh *mesh);
/* Moves their middle to the origin, and scales the mesh about it. */
void gr_mesh_centre(gr_mesh *mesh, float scale);

/* A mesh with its textures, which are RGB. */
typedef struct {
    gr_mesh mesh;
    gr_image *textures;
    int texture_count;
} gr_prop;

/* Reads OBJ, STL, PLY or glTF, centres it, and scales its longest side to `size` metres. A size of
 * 0 keeps the file's own, in whichever of metres and millimetres makes it 3 to 60 cm long, or
 * fails. Below 0, a glTF of up to -size metres keeps those. Leaves *out empty on failure. */
int gr_prop_load(gr_prop *out, const char *path, float size, gr_error *err);
void gr_prop_free(gr_prop *prop);

/* Distances to a mesh, sampled on a grid. They are negative deep inside a closed surface. */
typedef struct {
    gr_vec3 origin;
    float cell;
    int sizes[3];
    float *distances;
} gr_distance_grid;

int gr_distance_grid_make(gr_distance_grid *out, const gr_mesh *mesh, gr_error *err);
void gr_distance_grid_free(gr_distance_grid *grid);
/* Good to about a cell near the mesh, and an underestimate far from it. */
float gr_distance_grid_at(const gr_distance_grid *grid, gr_vec3 point);

/* The rasteriser tests depth at four points in each pixel. It shades only what is seen: once in a
 * pixel, or twice where one surface ends in front of another. */

/* What a mesh looks like, alone. All planes have the camera's size. */
typedef struct {
    gr_image color;      /* RGBA; alpha is the share of the pixel that is covered */
    gr_map depth;        /* z of the surface that covers most of the pixel, or 0 */
    uint32_t *triangles; /* that surface's triangle; undefined where there is none */
} gr_frame;

int gr_frame_new(gr_frame *out, int width, int height, gr_error *err);
void gr_frame_free(gr_frame *frame);
void gr_frame_clear(gr_frame *frame);
/* A new map of the depth where alpha is 128 or more, and 0 elsewhere. */
int gr_frame_covered_depth(gr_map *out, const gr_frame *frame, gr_error *err);

enum { GR_VARYINGS = 12, GR_SHADER_GROUP = 16 };

/* Numbers given per vertex, which reach the shader interpolated in perspective. */
typedef struct {
    float values[GR_VARYINGS];
} gr_varyings;

/* Turns fragments into colours, with red in the lowest byte and 0 in the highest. `count` is a
 * multiple of GR_SHADER_GROUP. */
typedef void gr_shader(const void *context, const gr_varyings *fragments, int count,
                       uint32_t *colors);

/* Working memory, for one thread at a time. */
typedef struct gr_raster gr_raster;

gr_raster *gr_raster_new(gr_error *err);
void gr_raster_free(gr_raster *raster);
/* From now on it shades every sample of a pixel that several triangles share, which also smooths
 * the edges between surfaces at about one depth. */
void gr_raster_shade_finely(gr_raster *raster);
/* Room for the varyings of the next mesh, to be filled before gr_raster_draw. */
gr_varyings *gr_raster_varyings(gr_raster *raster, const gr_mesh *mesh, gr_error *err);
/* Replaces the frame. The camera is taken for a perfect pinhole, and the mesh is in its space. What
 * lies within a millimetre of the camera's plane, or behind it, is cut off. */
int gr_raster_draw(gr_raster *raster, gr_frame *frame, const gr_camera *camera, const gr_mesh *mesh,
                   gr_shader *shader, const void *context, gr_error *err);

/* Two distant lamps, and light from all round that goes from `ground` to `sky`. Directions point to
 * the light, in the camera's space; colours are linear. */
typedef struct {
    gr_vec3 key_direction, key, fill_direction, fill, up, sky, ground;
} gr_lighting;

/* Soft, white light from above the viewer's left shoulder. */
gr_lighting gr_studio_lighting(void);
/* The same lights, in the space that `view` takes their own to. */
gr_lighting gr_lighting_seen_by(gr_lighting lighting, const gr_pose *view);

/* gr_raster_draw, with the vertices' own colours, gloss and textures, which are read bilinearly. */
int gr_raster_draw_lit(gr_raster *raster, gr_frame *frame, const gr_camera *camera,
                       const gr_mesh *mesh, const gr_image *textures, const gr_lighting *lighting,
                       gr_error *err);

#endif
