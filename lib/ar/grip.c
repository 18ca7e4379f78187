/* Telling a grab and a release from the occlusion. A hand that holds something is behind it and
 * stays there, and either has fingers before it or, as round a phone's edges, has curled them. */
#include "react.h"

#define GRAB_SECONDS 0.19f
#define RELEASE_SECONDS 0.24f
/* A hand is at rest while its overlap with the object stays within this way and this share. */
#define RESTING_WAY 0.004f
#define RESTING_GROWTH 0.15f
/* Curling takes this much off a hand's outline, within this way of where it was widest. */
#define CURLING 1.08f
#define CURLING_WAY 0.015f
/* How long a held hand's outline takes to become the usual one, as the hand turns. */
#define SETTLING_SECONDS 2.0f

/* About the core of a fingertip, and less on a small object. */
static float least_area(const contact_map *map)
{
    return GR_MIN(0.7e-4f, 0.03f * map->object_area);
}

static float overlap_of(const contact_map *map)
{
    return map->front_area + map->behind_area;
}

static bool is_at_rest(grip_state *grip, const contact_map *map)
{
    if (gr_distance(map->overlap_centre, grip->centre) < RESTING_WAY &&
        fabsf(overlap_of(map) - grip->overlap) <= RESTING_GROWTH * grip->overlap)
        return true;
    grip->centre = map->overlap_centre;
    grip->overlap = overlap_of(map);
    return false;
}

/* It takes two frames to widen, so that one bad mask is no open hand. */
static bool has_curled(grip_state *grip, const contact_map *map)
{
    float area = GR_MIN(map->hand_area, grip->last_hand);
    grip->last_hand = map->hand_area;
    if (area > grip->widest || gr_distance(map->overlap_centre, grip->widest_at) > CURLING_WAY) {
        grip->widest = area;
        grip->widest_at = map->overlap_centre;
    }
    return map->hand_area * CURLING < grip->widest;
}

bool gr_grip_closes(grip_state *grip, const contact_map *map, bool anchored, float seconds)
{
    float least = least_area(map);
    bool curled = has_curled(grip, map), before = map->finger_area > least;
    /* Nothing can reach behind what is fixed to a wall. */
    bool closed = anchored ? before : map->behind_area > least && (before || curled);
    grip->must_open &= closed;
    if (!is_at_rest(grip, map))
        grip->evidence = 0;
    return gather(&grip->evidence, closed && !grip->must_open, seconds, GRAB_SECONDS);
}

void gr_grip_take(grip_state *grip, const contact_map *map)
{
    /* Lifting the thumb widens the hand too, but not nearly to what it was before the grab. */
    float held = map->hand_area, open = held + 0.6f * (grip->widest - held);
    *grip = (grip_state){.held_fingers = map->finger_area,
                         .overlap = overlap_of(map),
                         .open_hand = GR_CLAMP(open, CURLING * held, 1.2f * held)};
}

/* An anchored object may be left with the hand still partly before it. A free one moves with the
 * hand, which must open or vanish. */
bool gr_grip_is_loose(const grip_state *grip, const contact_map *map, bool anchored)
{
    if (anchored)
        return map->finger_area <= 0.4f * grip->held_fingers;
    return map->finger_area <= 0.4f * least_area(map) &&
           (map->hand_area > grip->open_hand || overlap_of(map) <= 0.25f * grip->overlap);
}

bool gr_grip_opens(grip_state *grip, const contact_map *map, bool anchored, float seconds)
{
    bool loose = gr_grip_is_loose(grip, map, anchored);
    float wider = CURLING * map->hand_area - grip->open_hand;
    if (!loose && wider > 0)
        grip->open_hand += wider * GR_MIN(seconds / SETTLING_SECONDS, 1.0f);
    return gather(&grip->evidence, loose, seconds, RELEASE_SECONDS);
}
