/* Telling a grab and a release from the occlusion. A hand that holds something is both before it
 * and behind it; one that passes is only one or the other, or does not stay. */
#include "react.h"

#define GRAB_SECONDS 0.19f
#define RELEASE_SECONDS 0.24f
/* A hand is at rest while its overlap with the object stays within this way and this share. */
#define RESTING_WAY 0.004f
#define RESTING_GROWTH 0.15f

/* About the inner part of a fingertip, and less on a small object. */
static float least_area(const contact_map *map)
{
    return GR_MIN(0.7e-4f, 0.03f * map->object_area);
}

static bool is_at_rest(grip_state *grip, const contact_map *map)
{
    float overlap = map->front_area + map->behind_area;
    if (gr_distance(map->overlap_centre, grip->centre) < RESTING_WAY &&
        fabsf(overlap - grip->overlap) <= RESTING_GROWTH * grip->overlap)
        return true;
    grip->centre = map->overlap_centre;
    grip->overlap = overlap;
    return false;
}

bool gr_grip_closes(grip_state *grip, const contact_map *map, bool anchored, float seconds)
{
    float least = least_area(map);
    /* Nothing can reach behind what is fixed to a wall. */
    bool closed = map->finger_area > least && (anchored || map->behind_area > least);
    grip->must_open &= map->finger_area > least;
    if (!is_at_rest(grip, map))
        grip->evidence = 0;
    return gather(&grip->evidence, closed && !grip->must_open, seconds, GRAB_SECONDS);
}

/* A free object moves with the hand, which uncovers it only by opening. An anchored one may be left
 * with the hand still partly before it. */
bool gr_grip_is_loose(const grip_state *grip, const contact_map *map, bool anchored)
{
    return map->finger_area <= 0.4f * (anchored ? grip->held_area : least_area(map));
}

bool gr_grip_opens(grip_state *grip, const contact_map *map, bool anchored, float seconds)
{
    return gather(&grip->evidence, gr_grip_is_loose(grip, map, anchored), seconds, RELEASE_SECONDS);
}
