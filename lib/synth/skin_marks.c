/* Nails, creases, knuckles and tints, as fields over the resting skin. */
#include "blend.h"
#include "skin.h"

enum { LINE_POINTS = 5 };

/* The heart, head and life lines and two at the wrist, in millimetres, as seen facing the palm. */
static const float palm_lines[][LINE_POINTS][2] = {
    {{-44, 66}, {-26, 70}, {-8, 76}, {6, 84}, {14, 95}},
    {{39, 78}, {22, 74}, {4, 66}, {-12, 57}, {-25, 47}},
    {{27, 70}, {13, 59}, {3, 43}, {-1, 27}, {1, 11}},
    {{-28, 4}, {-14, 6}, {0, 7}, {14, 5}, {28, 2}},
    {{-28, -7}, {-14, -6}, {0, -6}, {14, -7}, {28, -9}},
};

/* Keeps the crease that is nearest. Its depth fades before the offset jumps to the next one. */
static void offer_crease(skin_marks *marks, float offset, float distance, float depth,
                         float *nearest)
{
    if (distance >= *nearest)
        return;
    *nearest = distance;
    marks->crease_offset = offset;
    marks->crease = depth * ramp(5, 2.5f, distance);
}

static void mark_palm_lines(skin_marks *marks, const gr_vertex *vertex, float *nearest)
{
    gr_vec3 point = {vertex->position.x * 1000, vertex->position.y * 1000, 0};
    float facing = ramp(0, 0.5f, vertex->normal.z);
    for (size_t line = 0; line < GR_COUNT(palm_lines); line++)
        for (int i = 0; i < LINE_POINTS - 1; i++) {
            gr_vec3 from = {palm_lines[line][i][0], palm_lines[line][i][1], 0};
            gr_vec3 to = {palm_lines[line][i + 1][0], palm_lines[line][i + 1][1], 0};
            float distance =
                gr_distance(point, gr_mix(from, to, gr_segment_share(from, to, point)));
            float offset = gr_cross(gr_unit(gr_sub(to, from)), gr_sub(point, from)).z;
            float depth =
                line < 3 ? 1 - 0.12f * (float)i : 0.3f * ramp(0.3f, 0.9f, vertex->normal.z);
            offer_crease(marks, offset, distance, depth * facing, nearest);
        }
}

static float nail_field(const hand_bone *bone, gr_vec3 point)
{
    gr_vec3 local = gr_pose_inner(&bone->frame, point);
    float across = fabsf(local.x) / (0.76f * bone->tip_radius);
    float along = fabsf(local.y - bone->length + 0.0005f) / (0.95f * bone->tip_radius);
    float field = cbrtf(across * across * across + along * along * along) - 1;
    field = GR_MAX(field, (local.z + 0.001f) * 250);
    return GR_MIN(field, 1.0f);
}

static void mark_digit(skin_marks *marks, const hand_skeleton *rest, int digit,
                       const gr_vertex *vertex, float share, float *nearest)
{
    const hand_bone *bones = &rest->bones[bone_of(digit, 0)], *last = &bones[LINKS - 1];
    float underside = gr_dot(vertex->normal, last->frame.z);
    marks->palm = mix(marks->palm, ramp(-0.45f, 0.35f, underside), share);
    marks->nail = nail_field(last, vertex->position);
    marks->flush += ramp(0.024f, 0.006f, gr_distance(vertex->position, bone_point(last, 1)));
    for (int link = first_free_link(digit); link < LINKS; link++) {
        gr_vec3 local = gr_scale(gr_pose_inner(&bones[link].frame, vertex->position), 1000);
        float back = ramp(0.1f, -0.6f, underside) * share;
        marks->knuckle += back * ramp(11, 2, fabsf(local.y)) * (link == LINKS - 1 ? 0.6f : 1);
        /* A finger's first crease lies at its web, half way along the bone. */
        float offset = link == 1 ? local.y - 460 * bones[link].length : local.y;
        if (share < 0.5f || fabsf(offset) >= *nearest)
            continue;
        float arched = offset * (1 + back * local.x * local.x / 60);
        offer_crease(marks, arched, fabsf(offset), ramp(-0.25f, 0.5f, underside), nearest);
        marks->wrinkles = link == 1 ? 0 : back * ramp(link == 2 ? 9 : 6, 2, fabsf(arched));
    }
}

/* Tendons ridge the back of the hand, and veins wander between them. */
static float vein_share(const gr_vertex *vertex)
{
    gr_vec3 p = vertex->position;
    float fan = p.x / (0.02f + 0.25f * GR_MAX(p.y, 0.0f));
    float wave = sinf(7.5f * fan + 1.3f * sinf(70 * p.y + 3 * fan));
    return ramp(0.5f, 1, wave) * ramp(0.085f, 0.06f, p.y) * ramp(-0.12f, 0, p.y) *
           (p.y > 0 ? ramp(0, -0.6f, vertex->normal.z) : 0.6f);
}

/* Waves that bend each other; the first field's are the longest. */
static float blotch(gr_vec3 point, int field)
{
    gr_rng rng = gr_rng_make(0, (uint64_t)field);
    float sum = 0;
    for (int wave = 0; wave < 5; wave++) {
        gr_vec3 frequency = jitter3(&rng, 190 * (float)(field + 1));
        sum += 0.5f * sinf(gr_dot(point, frequency) + 2 * sum);
    }
    return sum;
}

skin_marks gr_skin_marks(const hand_skeleton *rest, const gr_vertex *vertex)
{
    gr_vec3 point = vertex->position;
    float facing = vertex->normal.z - 0.45f * vertex->normal.x * ramp(0.01f, 0.03f, point.x);
    skin_marks marks = {.nail = 1, .vein = vein_share(vertex)};
    marks.palm = ramp(-0.35f, 0.4f, facing) * mix(0.35f, 1, ramp(-0.012f, 0.014f, point.y));
    for (int i = 0; i < BLOTCH_FIELDS; i++)
        marks.blotches[i] = blotch(point, i) * mix(0.35f, 1, ramp(-0.06f, 0, point.y));
    if (point.y < -0.02f)
        return marks;
    float nearest = 100, distances[DIGITS];
    int digit = gr_nearest_digit(rest, point, distances);
    if (point.y < 0.1f && point.x < 0.042f)
        mark_palm_lines(&marks, vertex, &nearest);
    /* The palm's mounds are redder than its hollow. */
    marks.flush = 0.55f * marks.palm * ramp(0, 0.02f, point.y) *
                  ramp(0.012f, 0.036f, hypotf(point.x + 0.002f, point.y - 0.058f));
    mark_digit(&marks, rest, digit, vertex, ramp(0.007f, 0.002f, distances[digit]), &nearest);
    return marks;
}
