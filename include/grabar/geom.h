/* Vectors, poses, cameras and homographies. Lengths are metres and angles radians; in a camera's
 * frame x points right, y down and z forward. */
#ifndef GRABAR_GEOM_H
#define GRABAR_GEOM_H

#include <grabar/base.h>

#include <math.h>

#define GR_PI 3.14159265f

typedef struct {
    float x, y;
} gr_vec2;

typedef struct {
    float x, y, z;
} gr_vec3;

static inline gr_vec3 gr_v3(float x, float y, float z)
{
    return (gr_vec3){x, y, z};
}

static inline gr_vec3 gr_add(gr_vec3 a, gr_vec3 b)
{
    return gr_v3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline gr_vec3 gr_sub(gr_vec3 a, gr_vec3 b)
{
    return gr_v3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline gr_vec3 gr_mul(gr_vec3 a, gr_vec3 b)
{
    return gr_v3(a.x * b.x, a.y * b.y, a.z * b.z);
}

static inline gr_vec3 gr_scale(gr_vec3 a, float factor)
{
    return gr_v3(a.x * factor, a.y * factor, a.z * factor);
}

/* from + direction * amount */
static inline gr_vec3 gr_along(gr_vec3 from, gr_vec3 direction, float amount)
{
    return gr_add(from, gr_scale(direction, amount));
}

static inline gr_vec3 gr_mix(gr_vec3 a, gr_vec3 b, float share_of_b)
{
    return gr_along(a, gr_sub(b, a), share_of_b);
}

static inline gr_vec3 gr_lowest(gr_vec3 a, gr_vec3 b)
{
    return gr_v3(GR_MIN(a.x, b.x), GR_MIN(a.y, b.y), GR_MIN(a.z, b.z));
}

static inline gr_vec3 gr_highest(gr_vec3 a, gr_vec3 b)
{
    return gr_v3(GR_MAX(a.x, b.x), GR_MAX(a.y, b.y), GR_MAX(a.z, b.z));
}

static inline float gr_dot(gr_vec3 a, gr_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline gr_vec3 gr_cross(gr_vec3 a, gr_vec3 b)
{
    return gr_v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline float gr_length(gr_vec3 a)
{
    return sqrtf(gr_dot(a, a));
}

static inline float gr_distance(gr_vec3 a, gr_vec3 b)
{
    return gr_length(gr_sub(a, b));
}

/* A zero vector stays zero. */
static inline gr_vec3 gr_unit(gr_vec3 a)
{
    return gr_scale(a, 1 / sqrtf(gr_dot(a, a) + 1e-36f));
}

/* How far along the segment from a to b, 0 to 1, it comes nearest to the point. */
static inline float gr_segment_share(gr_vec3 a, gr_vec3 b, gr_vec3 point)
{
    gr_vec3 span = gr_sub(b, a);
    float share = gr_dot(gr_sub(point, a), span) / (gr_dot(span, span) + 1e-30f);
    return GR_CLAMP(share, 0.0f, 1.0f);
}

/* An inner frame's axes and origin, as seen from an outer frame. It takes inner points to outer. */
typedef struct {
    gr_vec3 x, y, z, origin;
} gr_pose;

static inline gr_pose gr_pose_at(gr_vec3 origin)
{
    return (gr_pose){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, origin};
}

static inline gr_vec3 gr_pose_direction(const gr_pose *pose, gr_vec3 inner)
{
    return gr_along(gr_along(gr_scale(pose->x, inner.x), pose->y, inner.y), pose->z, inner.z);
}

static inline gr_vec3 gr_pose_point(const gr_pose *pose, gr_vec3 inner)
{
    return gr_add(gr_pose_direction(pose, inner), pose->origin);
}

/* The reverse of gr_pose_point, for orthonormal axes. */
static inline gr_vec3 gr_pose_inner(const gr_pose *pose, gr_vec3 outer)
{
    gr_vec3 offset = gr_sub(outer, pose->origin);
    return gr_v3(gr_dot(offset, pose->x), gr_dot(offset, pose->y), gr_dot(offset, pose->z));
}

/* Applies `inner` first. */
gr_pose gr_pose_chain(gr_pose outer, gr_pose inner);
/* For orthonormal axes, mirrored or not. */
gr_pose gr_pose_inverse(gr_pose pose);
/* Turns the axes about their own origin, right-handed about a direction of the outer frame. */
gr_pose gr_pose_turn(gr_pose pose, gr_vec3 axis, float angle);
/* A right-handed frame with this y axis, and its z axis as near to `z_hint` as it can be. */
gr_pose gr_pose_aim(gr_vec3 origin, gr_vec3 y, gr_vec3 z_hint);
/* The axis times the angle (0 to pi) of the turn, in the outer frame, from one pose's axes to
 * another's. From gr_pose_at() it is OpenCV's rotation vector. */
gr_vec3 gr_pose_turn_between(gr_pose from, gr_pose to);
/* Uniform over the sphere. */
gr_vec3 gr_random_direction(gr_rng *rng);

typedef enum {
    GR_PINHOLE,         /* OpenCV's k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4; all 0 is a perfect lens */
    GR_FISHEYE,         /* OpenCV's fisheye k1 k2 k3 k4 */
    GR_EQUIRECTANGULAR, /* 360: column = fx longitude + cx, row = fy latitude + cy; z is the middle
                         */
} gr_camera_model;

enum { GR_DISTORTION_TERMS = 12 };

/* As in OpenCV, the centre of the top left pixel is (0, 0): add 0.5 for the points of image.h. */
typedef struct {
    int width, height;
    float fx, fy, cx, cy;
    gr_camera_model model;
    float distortion[GR_DISTORTION_TERMS];
} gr_camera;

/* Square pixels and a centred axis; the field of view spans the frame's longer side. */
gr_camera gr_camera_make(int width, int height, float field_of_view);
gr_camera gr_camera_360(int width, int height);
/* The same view, in a frame that is stretched to another size. */
gr_camera gr_camera_resize(const gr_camera *camera, int width, int height);

/* For any camera: where a point shows, through the lens. It may be outside the frame. False if it
 * shows nowhere: behind a pinhole, or so far aside that the distortion folds back. */
bool gr_camera_pixel(const gr_camera *camera, gr_vec3 point, gr_vec2 *pixel);
/* The reverse: the unit direction that this column and row see. */
gr_vec3 gr_camera_direction(const gr_camera *camera, float column, float row);

/* Whether this is a pinhole with no distortion. The next two, which are quick, take it for one. */
bool gr_camera_is_ideal(const gr_camera *camera);

/* Gives the column, the row and the unchanged z. */
static inline gr_vec3 gr_camera_project(const gr_camera *camera, gr_vec3 point)
{
    float inverse = 1 / point.z;
    return gr_v3(camera->fx * point.x * inverse + camera->cx,
                 camera->fy * point.y * inverse + camera->cy, point.z);
}

/* The point at z = 1 that this column and row see. */
static inline gr_vec3 gr_camera_ray(const gr_camera *camera, float column, float row)
{
    return gr_v3((column - camera->cx) / camera->fx, (row - camera->cy) / camera->fy, 1);
}

/* A projective map of the plane, row by row. */
typedef struct {
    double m[9];
} gr_homography;

/* Takes (0, 0), (1, 0), (1, 1) and (0, 1) to the corners. False if three of them are in line. */
bool gr_homography_of_square(gr_homography *out, const gr_vec2 corners[4]);
/* Applies `inner` first. */
gr_homography gr_homography_chain(const gr_homography *outer, const gr_homography *inner);
gr_homography gr_homography_inverse(const gr_homography *map);

static inline gr_vec2 gr_homography_point(const gr_homography *map, double x, double y)
{
    const double *m = map->m;
    double inverse = 1 / (m[6] * x + m[7] * y + m[8]);
    return (gr_vec2){(float)((m[0] * x + m[1] * y + m[2]) * inverse),
                     (float)((m[3] * x + m[4] * y + m[5]) * inverse)};
}

/* Solves A X = B for a small, symmetric, positive definite A, such as normal equations. A is n x n
 * and B is n x columns, both row by row. X replaces B, and the product of A's diagonal becomes its
 * determinant. False if A is not so. */
bool gr_solve_symmetric(double *a, double *b, int n, int columns);

#endif
