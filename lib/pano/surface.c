#include "surface.h"

enum { SPAN_STEPS = 24, SIDE_POINTS = GR_OUTLINE_POINTS / 4 };

#define TURN (2 * M_PI)
#define NEAR_POLE (M_PI / 2 - 1e-6)

const char *const gr_projection_names[] = {"auto", "planar", "cylindrical", "spherical", NULL};

gr_mat3 gr_frame_to_ray(const gr_canvas *canvas, const gr_pano_frame *frame)
{
    return gr_mat3_times(canvas->to_ray, gr_mat3_times(frame->to_base, gr_mat3_shift(-0.5, -0.5)));
}

/* A longitude is taken within half a turn of `near`. */
static bool project(double out[2], const gr_canvas *canvas, gr_ray ray, double near)
{
    if (canvas->projection == GR_PROJECT_PLANAR) {
        out[0] = ray.x / ray.z;
        out[1] = ray.y / ray.z;
        return ray.z > 0 && fabs(out[0]) <= canvas->reach && fabs(out[1]) <= canvas->reach;
    }
    double slope = ray.y / hypot(ray.x, ray.z);
    out[0] = near + remainder(atan2(ray.x, ray.z) - near, TURN);
    out[1] = canvas->projection == GR_PROJECT_SPHERICAL ? atan(slope) : slope;
    return fabs(out[1]) <= canvas->reach;
}

static gr_vec2 on_canvas(const gr_canvas *canvas, const double place[2])
{
    return (gr_vec2){(float)(place[0] * canvas->radius + canvas->origin[0]),
                     (float)(place[1] * canvas->radius + canvas->origin[1])};
}

static double longitude(const gr_mat3 *to_ray, double x, double y)
{
    gr_ray ray = gr_mat3_point(to_ray, x, y);
    return atan2(ray.x, ray.z);
}

bool gr_canvas_point(const gr_canvas *canvas, const gr_pano_frame *frame, gr_vec2 point,
                     gr_vec2 *out)
{
    gr_mat3 to_ray = gr_frame_to_ray(canvas, frame);
    double place[2];
    if (!frame->placed || !project(place, canvas, gr_mat3_point(&to_ray, point.x, point.y), 0))
        return false;
    *out = on_canvas(canvas, place);
    return true;
}

int gr_canvas_box(const gr_canvas *canvas, const gr_pano_frame *frame, gr_vec2 low, gr_vec2 high,
                  gr_vec2 out[GR_OUTLINE_POINTS])
{
    const gr_vec2 corners[] = {low, {high.x, low.y}, high, {low.x, high.y}, low};
    gr_mat3 to_ray = gr_frame_to_ray(canvas, frame);
    double near = longitude(&to_ray, (low.x + high.x) / 2, (low.y + high.y) / 2), place[2];
    int count = 0;
    for (int i = 0; frame->placed && i < GR_OUTLINE_POINTS; i++) {
        gr_vec2 from = corners[i / SIDE_POINTS], to = corners[i / SIDE_POINTS + 1];
        double share = (double)(i % SIDE_POINTS) / SIDE_POINTS;
        gr_ray ray = gr_mat3_point(&to_ray, from.x + (to.x - from.x) * share,
                                   from.y + (to.y - from.y) * share);
        if (project(place, canvas, ray, near))
            out[count++] = on_canvas(canvas, place);
    }
    if (canvas->projection != GR_PROJECT_PLANAR || count < GR_OUTLINE_POINTS)
        return count;
    for (int i = 0; i < 4; i++) /* its sides are straight */
        out[i] = out[i * SIDE_POINTS];
    return 4;
}

int gr_canvas_outline(const gr_canvas *canvas, const gr_pano_frame *frame,
                      gr_vec2 out[GR_OUTLINE_POINTS])
{
    return gr_canvas_box(canvas, frame, (gr_vec2){0, 0},
                         (gr_vec2){(float)frame->width, (float)frame->height}, out);
}

static void include(gr_bounds *span, const double place[2])
{
    for (int i = 0; i < 2; i++) {
        span->low[i] = fmin(span->low[i], place[i]);
        span->high[i] = fmax(span->high[i], place[i]);
    }
}

bool gr_frame_bounds(gr_bounds *out, const gr_canvas *canvas, const gr_pano_frame *frame)
{
    gr_mat3 to_ray = gr_frame_to_ray(canvas, frame), from_ray = gr_mat3_inverse(to_ray);
    double near = longitude(&to_ray, frame->width / 2.0, frame->height / 2.0), place[2];
    *out = GR_NO_BOUNDS;
    for (int j = 0; frame->placed && j <= SPAN_STEPS; j++)
        for (int i = 0; i <= SPAN_STEPS; i++) {
            gr_ray ray = gr_mat3_point(&to_ray, (double)frame->width * i / SPAN_STEPS,
                                       (double)frame->height * j / SPAN_STEPS);
            if (project(place, canvas, ray, near))
                include(out, place);
        }
    if (out->low[0] > out->high[0])
        return false;
    for (int down = -1; down <= 1 && canvas->projection != GR_PROJECT_PLANAR; down += 2) {
        gr_ray pole = gr_mat3_ray(&from_ray, (gr_ray){0, down, 0});
        if (pole.x < 0 || pole.y < 0 || pole.x > frame->width * pole.z ||
            pole.y > frame->height * pole.z)
            continue;
        place[0] = near - M_PI;
        place[1] = down * (canvas->projection == GR_PROJECT_SPHERICAL ? M_PI / 2 : canvas->reach);
        include(out, place);
        place[0] = near + M_PI;
        include(out, place);
    }
    return true;
}

gr_rect gr_frame_place(const gr_canvas *canvas, const gr_pano_frame *frame)
{
    gr_bounds span;
    if (!gr_frame_bounds(&span, canvas, frame))
        return (gr_rect){0};
    bool crosses = canvas->projection != GR_PROJECT_PLANAR && !canvas->wraps &&
                   (span.low[0] < -M_PI || span.high[0] > M_PI);
    const double sizes[] = {canvas->width, canvas->height};
    for (int i = 0; i < 2; i++) {
        /* A curved side bulges between the points that were tried. */
        double margin =
            canvas->projection == GR_PROJECT_PLANAR ? 0 : (span.high[i] - span.low[i]) / 100;
        span.low[i] = floor((span.low[i] - margin) * canvas->radius + canvas->origin[i]);
        span.high[i] = ceil((span.high[i] + margin) * canvas->radius + canvas->origin[i]);
        if (i == 0 && canvas->wraps) {
            double width = fmin(span.high[0] - span.low[0], sizes[0]);
            span.low[0] -= sizes[0] * floor(span.low[0] / sizes[0]);
            span.high[0] = span.low[0] + width;
        } else {
            span.low[i] = i == 0 && crosses ? 0 : fmax(span.low[i], 0);
            span.high[i] = i == 0 && crosses ? sizes[0] : fmin(span.high[i], sizes[i]);
        }
        if (!(span.low[i] < span.high[i]))
            return (gr_rect){0};
    }
    return (gr_rect){(int)span.low[0], (int)span.low[1], (int)(span.high[0] - span.low[0]),
                     (int)(span.high[1] - span.low[1])};
}

bool gr_canvas_shows(const gr_canvas *canvas, const gr_pano_frame *frame)
{
    return gr_frame_place(canvas, frame).width > 0;
}

int gr_columns_new(gr_columns *out, const gr_canvas *canvas, double first, double step, int count,
                   gr_error *err)
{
    count += GR_COLUMN_SLACK;
    if (!(out->across = gr_alloc(2 * (size_t)count, sizeof(float), err)))
        return -1;
    out->ahead = out->across + count;
    for (int i = 0; i < count; i++) {
        double place = (first + i * step - canvas->origin[0]) / canvas->radius;
        bool flat = canvas->projection == GR_PROJECT_PLANAR;
        out->across[i] = (float)(flat ? place : sin(place));
        out->ahead[i] = (float)(flat ? 1 : cos(place));
    }
    return 0;
}

float gr_canvas_down(const gr_canvas *canvas, double y)
{
    double place = (y - canvas->origin[1]) / canvas->radius;
    bool round = canvas->projection == GR_PROJECT_SPHERICAL;
    return (float)(round ? tan(GR_CLAMP(place, -NEAR_POLE, NEAR_POLE)) : place);
}
