/* What a marker's corners say about its pose. */
#ifndef GRABAR_SIGHTING_H
#define GRABAR_SIGHTING_H

#include <grabar/marker.h>

/* A small change of pose is a shift and then a rotation vector, both in the camera's frame. */
enum { GR_DOF = 6 };

gr_pose gr_pose_nudge(gr_pose pose, const double change[GR_DOF]);
void gr_pose_change(double change[GR_DOF], gr_pose from, gr_pose to);

/* The corners as a perfect pinhole that looks straight at the marker would see them, so that what
 * follows is the same for every lens. */
typedef struct {
    gr_pose view;
    gr_vec2 corners[4];       /* at z = 1 in `view` */
    float to_pixels[4][2][2]; /* from small steps there to the real camera's pixels */
    float size;
} gr_sighting;

bool gr_sighting_make(gr_sighting *out, const gr_marker *marker, float size,
                      const gr_camera *camera);
/* As gr_marker_poses. */
bool gr_sighting_poses(gr_marker_fit fits[2], const gr_sighting *sighting);

/* Near a pose, the sum of squared errors after a change d is cost - 2 pull.d + d.stiffness.d. */
typedef struct {
    double cost, pull[GR_DOF], stiffness[GR_DOF][GR_DOF];
} gr_bowl;

/* A belief that the pose is near this one, in the same units. */
typedef struct {
    gr_pose pose;
    double stiffness[GR_DOF][GR_DOF];
} gr_pose_prior;

/* Moves a pose to the nearest least error, in square pixels, and gives the bowl there. That leaves
 * out the prior, which may be NULL. Its cost is infinite if the marker is behind the camera. */
gr_bowl gr_sighting_refine(const gr_sighting *sighting, gr_pose *pose, const gr_pose_prior *prior);

#endif
