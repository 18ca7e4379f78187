/* Triangulation and fusion. A pixel's ray r and the other camera's ray s to the same point meet at
 * the range |c| sin(angle of c and s) / sin(angle of r and s), where c is that camera's place. */
#include "depth_kernels.h"

#include "flow/lanes.h"
#include "geom/vec3.h"

/* What makes up the expected error of a measurement. */
#define FLOW_NOISE 0.25f     /* pixels */
#define LEAST_SHARE 0.02f    /* of the parallax */
#define HEADING_NOISE 0.006f /* radians */
#define UNLIKE_SHARE 0.05f   /* of the parallax, at a likeness halfway from GR_UNLIKE to 1 */
/* Towards its poles a 360 frame turns all texture into streaks, which line up by chance. */
#define POLE_SHARE 0.025f /* times the square of the latitude's tangent */
/* What a carried value loses: a share of itself for each of the camera's advance towards it. */
#define DRIFT 0.5f
/* Flow leads to the same surface if it returns within these pixels, and this share of its length.
 */
#define ROUND_TRIP 1.0f
#define ROUND_TRIP_SHARE 0.1f
/* It is still followed at this likeness, so a faint surface does not come and go. */
#define LOST 0.3f
#define MOST_GRAIN 3.0f

typedef struct {
    vf nearness, variance;
} estimate;

/* Four lanes' worth of floats to a lane, pulled apart. */
INLINE void unzip(vf out[4], const void *quads)
{
    const float *in = quads;
    vf even[2], odd[2];
    UNROLL
    for (int i = 0; i < 2; i++) {
        vf a = vf_load(in + 2 * i * LANES), b = vf_load(in + (2 * i + 1) * LANES);
        even[i] = vf_shuffle(a, b, EVERY_OTHER(0));
        odd[i] = vf_shuffle(a, b, EVERY_OTHER(1));
    }
    out[0] = vf_shuffle(even[0], even[1], EVERY_OTHER(0));
    out[1] = vf_shuffle(odd[0], odd[1], EVERY_OTHER(0));
    out[2] = vf_shuffle(even[0], even[1], EVERY_OTHER(1));
    out[3] = vf_shuffle(odd[0], odd[1], EVERY_OTHER(1));
}

enum { RUN = 128 };

/* What lies at the other end of the flow, for a run of pixels. */
typedef struct {
    gr_sight sights[RUN];
    float round_trip[RUN], likeness[RUN], nearness[RUN], variance[RUN];
} far_ends;

static void gather(far_ends *out, const gr_triangulation *t, int first, int y)
{
    const gr_optics optics = *t->optics;
    const gr_vec2 *flows = t->flow->vectors + (ptrdiff_t)y * optics.width;
    const float *likeness = gr_plane_row(&t->likeness, y / GR_CELL);
    int count = GR_MIN(RUN, optics.width - first);
    for (int i = 0, x = first; i < GR_ROUND_UP(count, LANES); i++, x++) {
        gr_vec2 to, flow = flows[i < count ? x : first];
        bool inside = gr_follow_flow(&optics, x, y, flow, &to);
        to = inside ? to : (gr_vec2){0, 0};
        float miss = inside ? gr_round_trip(&optics, t->reverse, flow, to) : 0;
        bool same =
            inside && miss < ROUND_TRIP * ROUND_TRIP + ROUND_TRIP_SHARE * ROUND_TRIP_SHARE *
                                                           (flow.x * flow.x + flow.y * flow.y);
        out->likeness[i] = likeness[x / GR_CELL];
        out->sights[i] = gr_sight_at(&optics, to);
        out->round_trip[i] = same && out->likeness[i] > LOST ? miss : -1;
        if (t->belief) {
            ptrdiff_t at = lrintf(to.y) * t->known.nearness.stride + lrintf(to.x);
            out->nearness[i] = t->known.nearness.values[at];
            out->variance[i] = t->known.variance.values[at];
        }
    }
}

INLINE estimate unless(vi unknown, estimate e)
{
    return (estimate){vf_select(unknown, (vf){0}, e.nearness),
                      vf_select(unknown, vf_splat(GR_NO_IDEA), e.variance)};
}

/* `pixel` is the angle of one. */
INLINE estimate measure(vf3 r, vf3 s, gr_vec3 place, vf pixel, vf round_trip, vf likeness,
                        bool has_poles)
{
    vf3 c = vf3_splat(place);
    vf ahead = vf3_dot(c, r), cosine = vf3_dot(s, r);
    vf3 aside = vf3_along(c, r, -ahead), moved = vf3_along(s, r, -cosine);
    vf base2 = vf3_dot(aside, aside) + 1e-12f, base = vf_sqrt(base2), per_base = 1 / base;
    vf parallax = -vf3_dot(moved, aside) * per_base, span = cosine * base + parallax * ahead;
    vf per_span = 1 / vf_max(span, vf_splat(1e-6f)), nearness = parallax * per_span;
    /* Motion across the plane of travel is error, or a thing that moves. */
    vf across2 = vf_max(vf3_dot(moved, moved) - parallax * parallax, (vf){0});
    vf angle2 = pixel * pixel * (FLOW_NOISE * FLOW_NOISE + round_trip) + across2;
    vf gain = vf_max(base2 * per_span * per_span, vf_splat(1)) * per_base;
    vf doubt = UNLIKE_SHARE * (1 - likeness) / vf_max(likeness - GR_UNLIKE, vf_splat(1e-6f));
    vf share = LEAST_SHARE + doubt + HEADING_NOISE * gr_length(place) * per_base;
    if (has_poles)
        share += POLE_SHARE * r.y * r.y / (r.x * r.x + r.z * r.z + 1e-6f);
    vf variance = angle2 * gain * gain + nearness * nearness * share * share;
    return unless(
        ~((round_trip >= 0) & (likeness > GR_UNLIKE) & (span > 1e-6f) & (variance < GR_NO_IDEA)),
        (estimate){nearness, variance});
}

/* Moves what the other camera knew to this one. A point that is not where a still one would be has
 * moved, and is dropped. */
INLINE estimate advance(estimate old, vf3 r, vf3 s, gr_vec3 place, vf pixel, vf round_trip)
{
    vf3 point = vf3_along(s, vf3_splat(place), old.nearness);
    vf length2 = vf3_dot(point, point) + 1e-6f, shrink2 = 1 / length2;
    vf3 miss = vf3_along(point, r, -vf3_dot(point, r));
    vf nearness = old.nearness * vf_sqrt(shrink2), step = nearness * gr_length(place);
    vf slack2 = 4 * pixel * pixel + 9 * old.variance * gr_dot(place, place) + 0.1f * step * step;
    vf drift = nearness * step * DRIFT;
    vf variance = old.variance * shrink2 * shrink2 + drift * drift;
    return unless(
        ~((round_trip >= 0) & (vf3_dot(miss, miss) < slack2) & (variance < GR_NO_IDEA / 1e3f)),
        (estimate){nearness, variance});
}

/* Errors of flow repeat from frame to frame, so no run of measurements is worth more than `most` of
 * them. Two that disagree leave doubt. */
INLINE estimate fuse(estimate old, estimate fresh, float most)
{
    vf total = old.variance + fresh.variance, per_total = 1 / total;
    vf share = old.variance * per_total, rest = fresh.variance * per_total;
    vf gap = fresh.nearness - old.nearness;
    vf variance = vf_max(fresh.variance * share, vf_min(old.variance, fresh.variance * (1 / most)));
    variance += vf_max(gap * gap - 4 * total, (vf){0}) * share * rest;
    return unless((old.variance >= GR_NO_IDEA) & (fresh.variance >= GR_NO_IDEA),
                  (estimate){old.nearness * rest + fresh.nearness * share, variance});
}

INLINE vf depth_of(estimate e, vf forward, const gr_optics *optics)
{
    vf allowed = e.nearness * optics->settings.tolerance;
    vf depth = (optics->wraps ? vf_splat(1) : forward) / e.nearness;
    return (vf)((vi)depth & (allowed > 0) & (e.variance < allowed * allowed) & (depth > 0));
}

static void triangulate_run(const gr_triangulation *t, int first, int y)
{
    const gr_optics *optics = t->optics;
    const gr_pose other = t->other;
    float most = (float)optics->settings.fused;
    far_ends ends;
    if (t->flow)
        gather(&ends, t, first, y);
    for (int i = 0, x = first; i < RUN && x < optics->width; i += LANES, x += LANES) {
        ptrdiff_t at = y * t->known.nearness.stride + x;
        vf own[4], seen[4];
        unzip(own, optics->sights + (ptrdiff_t)y * (optics->width + 1) + x);
        estimate e = {vf_load(t->belief ? ends.nearness + i : t->known.nearness.values + at),
                      vf_load(t->belief ? ends.variance + i : t->known.variance.values + at)};
        if (t->flow) {
            unzip(seen, ends.sights + i);
            vf3 r = {own[0], own[1], own[2]};
            vf3 s = vf3_along(vf3_along(vf3_along((vf3){0}, vf3_splat(other.x), seen[0]),
                                        vf3_splat(other.y), seen[1]),
                              vf3_splat(other.z), seen[2]);
            vf round_trip = vf_load(ends.round_trip + i);
            if (t->belief)
                e = advance(e, r, s, other.origin, own[3], most > 1 ? round_trip : vf_splat(-1));
            e = fuse(e,
                     measure(r, s, other.origin, own[3], round_trip, vf_load(ends.likeness + i),
                             optics->wraps),
                     most);
        }
        if (t->belief) {
            vf_store(t->belief->nearness.values + at, e.nearness);
            vf_store(t->belief->variance.values + at, e.variance);
        } else {
            vf_store_some(t->depth->values + (ptrdiff_t)y * optics->width + x,
                          depth_of(e, own[2], optics), (size_t)(optics->width - x));
        }
    }
}

void ISA(gr_triangulate)(const void *context, int first, int end)
{
    const gr_triangulation *t = context;
    for (int y = first; y < end; y++)
        for (int x = 0; x < t->optics->width; x += RUN)
            triangulate_run(t, x, y);
    if (t->belief) {
        gr_plane_pad(&t->belief->nearness, first, end);
        gr_plane_pad(&t->belief->variance, first, end);
    }
}

void ISA(gr_filter_grain)(const void *context, int first, int end)
{
    const gr_filter f = *(const gr_filter *)context;
    const ptrdiff_t down = 2 * f.in.stride;
    for (int y = first; y < end; y++) {
        const float *in = gr_plane_row(&f.in, y);
        for (int x = 0; x < f.in.width; x += LANES) {
            vf around = vf_load(in + x - 2) + vf_load(in + x + 2) + vf_load(in + x - down) +
                        vf_load(in + x + down);
            vf_store(gr_plane_row(&f.out, y) + x,
                     vf_limit((vf_load(in + x) - around / 4) * 255, vf_splat(MOST_GRAIN)));
        }
    }
    gr_plane_pad(&f.out, first, end);
}
