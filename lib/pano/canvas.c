/* Planning the picture: which way is up, the projection, and the bounds. */
#include "surface.h"

enum { LONGITUDES = 1440 };

#define TURN (2 * M_PI)
#define RADIANS (M_PI / 180)
#define WIDEST_PLANE (100 * RADIANS)     /* or a little more than one frame, if that is wider */
#define STEEPEST_CYLINDER (65 * RADIANS) /* past these, the next projection is chosen */
#define REACH (75 * RADIANS)             /* one that was asked for is cut off here */
#define STEEP (40 * RADIANS)
#define FLAT_REACH 1e4
#define UPRIGHT 0.01 /* the weight of the frames' own vertical, which settles a narrow view */

static gr_mat3 base_to_ray(const gr_camera *camera)
{
    return gr_mat3_times(gr_mat3_diagonal(1.0 / camera->fx, 1.0 / camera->fy, 1),
                         gr_mat3_shift(-camera->cx, -camera->cy));
}

/* People seldom tilt a camera sideways, so the vertical is what is most nearly square to every
 * frame's rows (Brown and Lowe). Gives the turn that makes it the y axis. */
static gr_mat3 levelling(const gr_canvas *canvas, const gr_mosaic *mosaic)
{
    gr_mat3 moments = {{0}};
    for (const gr_pano_frame *f = mosaic->frames; f < mosaic->frames + mosaic->count; f++) {
        if (f->fate != GR_FRAME_USED)
            continue;
        gr_mat3 to_ray = gr_frame_to_ray(canvas, f);
        gr_ray ahead = gr_ray_unit(gr_mat3_point(&to_ray, f->width / 2.0, f->height / 2.0));
        gr_ray down = gr_ray_unit(gr_ray_cross(ahead, gr_mat3_ray(&to_ray, (gr_ray){1, 0, 0})));
        gr_ray across = gr_ray_cross(down, ahead);
        gr_mat3_add_outer(&moments, across, across, 1);
        gr_mat3_add_outer(&moments, down, down, -UPRIGHT);
    }
    gr_ray y = gr_mat3_least_axis(moments);
    y = gr_ray_scale(y, y.y < 0 ? -1 : 1);
    gr_ray z = gr_ray_unit(gr_ray_cross((gr_ray){1, 0, 0}, y)), x = gr_ray_cross(y, z);
    return gr_ray_dot(z, z) > 0.5 ? (gr_mat3){{x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z}}
                                  : gr_mat3_identity();
}

/* Turns about the vertical until the widest gap is behind. False if there is none. */
static bool face_the_middle(gr_canvas *canvas, const gr_mosaic *mosaic)
{
    bool seen[LONGITUDES] = {0};
    gr_bounds span;
    for (const gr_pano_frame *f = mosaic->frames; f < mosaic->frames + mosaic->count; f++)
        if (f->fate == GR_FRAME_USED && gr_frame_bounds(&span, canvas, f))
            for (int i = (int)floor(span.low[0] / TURN * LONGITUDES);
                 i <= (int)floor(span.high[0] / TURN * LONGITUDES); i++)
                seen[(i + 2 * LONGITUDES) % LONGITUDES] = true;
    int widest = 0, end = 0;
    for (int i = 0, gap = 0; i < 2 * LONGITUDES; i++) {
        gap = seen[i % LONGITUDES] ? 0 : gap + 1;
        end = gap > widest ? i + 1 : end;
        widest = GR_MAX(widest, gap);
    }
    double middle = (end - widest / 2.0) / LONGITUDES * TURN + M_PI;
    if (widest)
        canvas->to_ray = gr_mat3_times(gr_mat3_turn((gr_ray){0, -middle, 0}), canvas->to_ray);
    return widest;
}

/* Someone who looks at the floor while turning sees it all around the pole, where the sphere would
 * smear it over the picture's whole width. Such a view is tipped up to face the middle. */
static void tip_from_pole(gr_canvas *canvas, const gr_mosaic *mosaic)
{
    gr_ray sum = {0};
    double used = 0;
    for (const gr_pano_frame *f = mosaic->frames; f < mosaic->frames + mosaic->count; f++) {
        if (f->fate != GR_FRAME_USED)
            continue;
        gr_mat3 to_ray = gr_frame_to_ray(canvas, f);
        gr_ray ahead = gr_ray_unit(gr_mat3_point(&to_ray, f->width / 2.0, f->height / 2.0));
        sum = (gr_ray){sum.x + ahead.x, sum.y + ahead.y, sum.z + ahead.z};
        used++;
    }
    if (fabs(sum.y) < used * sin(STEEP))
        return;
    gr_mat3 pan = gr_mat3_turn((gr_ray){0, -atan2(sum.x, sum.z), 0});
    gr_mat3 tip = gr_mat3_turn((gr_ray){atan2(sum.y, hypot(sum.x, sum.z)), 0, 0});
    canvas->to_ray = gr_mat3_times(tip, gr_mat3_times(pan, canvas->to_ray));
}

static gr_bounds whole_span(const gr_canvas *canvas, const gr_mosaic *mosaic)
{
    gr_bounds whole = GR_NO_BOUNDS, span;
    for (const gr_pano_frame *f = mosaic->frames; f < mosaic->frames + mosaic->count; f++)
        for (int i = 0;
             i < 2 && f->fate == GR_FRAME_USED && (i || gr_frame_bounds(&span, canvas, f)); i++) {
            whole.low[i] = fmin(whole.low[i], span.low[i]);
            whole.high[i] = fmax(whole.high[i], span.high[i]);
        }
    if (canvas->wraps) {
        whole.low[0] = -M_PI;
        whole.high[0] = M_PI;
    }
    return whole;
}

/* From the canvas as a level sphere. */
static gr_projection choose(const gr_canvas *sphere, const gr_mosaic *mosaic, gr_bounds span)
{
    const gr_camera *camera = &mosaic->camera;
    gr_canvas ahead = {GR_PROJECT_SPHERICAL, .to_ray = base_to_ray(camera), .reach = M_PI};
    gr_bounds about_base = whole_span(&ahead, mosaic);
    double own = 2 * atan(GR_MAX(camera->width, camera->height) / (2.0 * camera->fx));
    bool narrow = true;
    for (int i = 0; i < 2; i++)
        narrow &= about_base.high[i] - about_base.low[i] <= fmax(WIDEST_PLANE, 1.2 * own) &&
                  fmax(about_base.high[i], -about_base.low[i]) < REACH;
    if (mosaic->motion == GR_MOTION_PLANE || (narrow && !sphere->wraps))
        return GR_PROJECT_PLANAR;
    return fmax(span.high[1], -span.low[1]) <= STEEPEST_CYLINDER ? GR_PROJECT_CYLINDRICAL
                                                                 : GR_PROJECT_SPHERICAL;
}

static void bound(gr_canvas *canvas, const gr_camera *camera, gr_bounds span, double most_pixels)
{
    double width = (span.high[0] - span.low[0]) * camera->fx;
    double height = (span.high[1] - span.low[1]) * camera->fx;
    /* Rounding adds up to two pixels to each side. */
    double sum = width + height, area = width * height;
    double fitting = (most_pixels - 4) / (sum + sqrt(sum * sum + area * (most_pixels - 4)));
    canvas->scale = fmin(1, fmin(fitting, (GR_MAX_SIDE - 2) / fmax(width, height)));
    canvas->radius = camera->fx * canvas->scale;
    if (canvas->wraps)
        canvas->radius = fmax(floor(canvas->radius * TURN), 1) / TURN;
    /* On its own plane, the base frame's pixels are copied and not resampled. */
    bool flat = canvas->projection == GR_PROJECT_PLANAR;
    const double phases[] = {flat ? camera->cx + 0.5 : canvas->wraps * canvas->radius * M_PI,
                             flat ? camera->cy + 0.5 : 0};
    int sizes[2];
    for (int i = 0; i < 2; i++) {
        double first = round(span.low[i] * canvas->radius + phases[i]);
        canvas->origin[i] = phases[i] - first;
        sizes[i] = (int)fmax(round(span.high[i] * canvas->radius + phases[i]) - first, 1);
    }
    canvas->width = sizes[0];
    canvas->height = sizes[1];
}

int gr_canvas_plan(gr_canvas *out, const gr_mosaic *mosaic, const gr_canvas_options *options,
                   gr_error *err)
{
    *out = (gr_canvas){GR_PROJECT_SPHERICAL, .to_ray = base_to_ray(&mosaic->camera), .reach = M_PI};
    out->to_ray = gr_mat3_times(levelling(out, mosaic), out->to_ray);
    tip_from_pole(out, mosaic);
    out->wraps = !face_the_middle(out, mosaic);
    gr_bounds span = whole_span(out, mosaic);
    for (int i = 0; i < 2; i++)
        out->field_of_view[i] = span.high[i] - span.low[i];
    out->projection = options->projection ? options->projection : choose(out, mosaic, span);
    if (out->projection != GR_PROJECT_SPHERICAL)
        out->reach = tan(REACH);
    if (out->projection == GR_PROJECT_PLANAR) {
        out->to_ray = base_to_ray(&mosaic->camera);
        out->wraps = false;
        out->reach = mosaic->motion == GR_MOTION_PLANE ? FLAT_REACH : out->reach;
    }
    span = whole_span(out, mosaic);
    if (!(span.low[0] < span.high[0] && span.low[1] < span.high[1]))
        return gr_fail(err, "no frame is used, or none has a place in the %s projection",
                       gr_projection_names[out->projection]);
    double megapixels = options->megapixels > 0 ? options->megapixels : GR_PANO_MEGAPIXELS;
    bound(out, &mosaic->camera, span, GR_CLAMP(megapixels * 1e6, 16, GR_MAX_PIXELS));
    return options->crop ? gr_canvas_crop(out, mosaic, err) : 0;
}
