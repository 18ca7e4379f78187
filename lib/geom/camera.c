/* Camera models. The lenses are those of OpenCV's calib3d and fisheye modules. */
#include <grabar/geom.h>

enum { NEWTON_STEPS = 20, FOLD_CHECKS = 8 };

gr_camera gr_camera_make(int width, int height, float field_of_view)
{
    float focal = (float)GR_MAX(width, height) / (2 * tanf(field_of_view / 2));
    return (gr_camera){.width = width,
                       .height = height,
                       .fx = focal,
                       .fy = focal,
                       .cx = (float)(width - 1) / 2,
                       .cy = (float)(height - 1) / 2};
}

gr_camera gr_camera_360(int width, int height)
{
    gr_camera camera = gr_camera_make(width, height, 1);
    camera.model = GR_EQUIRECTANGULAR;
    camera.fx = (float)width / (2 * GR_PI);
    camera.fy = (float)height / GR_PI;
    return camera;
}

gr_camera gr_camera_resize(const gr_camera *camera, int width, int height)
{
    double across = (double)width / camera->width, down = (double)height / camera->height;
    gr_camera out = *camera;
    out.width = width;
    out.height = height;
    out.fx = (float)(camera->fx * across);
    out.fy = (float)(camera->fy * down);
    /* What stays in place is the frame's corner, at -0.5. */
    out.cx = (float)((camera->cx + 0.5) * across - 0.5);
    out.cy = (float)((camera->cy + 0.5) * down - 0.5);
    return out;
}

bool gr_camera_is_ideal(const gr_camera *camera)
{
    bool ideal = camera->model == GR_PINHOLE;
    for (int i = 0; i < GR_DISTORTION_TERMS; i++)
        ideal &= camera->distortion[i] == 0;
    return ideal;
}

typedef struct {
    double x, y;
} point2;

/* How much the lens stretches a radius, given its square. A fisheye's radius is an angle. */
static double stretch(const gr_camera *camera, double square)
{
    const float *k = camera->distortion;
    if (camera->model == GR_FISHEYE)
        return 1 + square * (k[0] + square * (k[1] + square * (k[2] + square * k[3])));
    return (1 + square * (k[0] + square * (k[1] + square * k[4]))) /
           (1 + square * (k[5] + square * (k[6] + square * k[7])));
}

static point2 distort(const gr_camera *camera, point2 p)
{
    double square = p.x * p.x + p.y * p.y, factor = stretch(camera, square);
    if (camera->model == GR_FISHEYE)
        return (point2){p.x * factor, p.y * factor};
    const float *k = camera->distortion;
    return (point2){p.x * factor + 2 * k[2] * p.x * p.y + k[3] * (square + 2 * p.x * p.x) +
                        square * (k[8] + square * k[9]),
                    p.y * factor + 2 * k[3] * p.x * p.y + k[2] * (square + 2 * p.y * p.y) +
                        square * (k[10] + square * k[11])};
}

/* Beyond the view that it was fitted to, a polynomial may turn back into the frame. */
static bool folds(const gr_camera *camera, point2 p)
{
    double square = p.x * p.x + p.y * p.y, reached = 0;
    for (int i = 1; i <= FOLD_CHECKS; i++) {
        double share = (double)i / FOLD_CHECKS;
        double radius = share * stretch(camera, square * share * share);
        if (!(radius > reached))
            return true;
        reached = radius;
    }
    return false;
}

/* Newton's method. Where no point is distorted to `seen`, it stops at the fold. */
static point2 undistort(const gr_camera *camera, point2 seen)
{
    const double nudge = 1e-6;
    point2 p = {0, 0}, at = {0, 0}, step = seen;
    double miss = INFINITY;
    for (int i = 0; i < NEWTON_STEPS && miss > 1e-16; i++) {
        point2 next = {p.x + step.x, p.y + step.y};
        at = distort(camera, next);
        point2 left = {seen.x - at.x, seen.y - at.y};
        point2 dx = distort(camera, (point2){next.x + nudge, next.y});
        point2 dy = distort(camera, (point2){next.x, next.y + nudge});
        double a = dx.x - at.x, b = dy.x - at.x, c = dx.y - at.y, d = dy.y - at.y;
        double determinant = a * d - b * c, next_miss = left.x * left.x + left.y * left.y;
        if (!(next_miss < miss && determinant > 0 && a + d > 0)) {
            step = (point2){step.x / 2, step.y / 2};
            continue;
        }
        p = next;
        miss = next_miss;
        step = (point2){(d * left.x - b * left.y) * nudge / determinant,
                        (a * left.y - c * left.x) * nudge / determinant};
    }
    return p;
}

bool gr_camera_pixel(const gr_camera *camera, gr_vec3 point, gr_vec2 *pixel)
{
    double x = point.x, y = point.y, z = point.z;
    bool shows = true;
    point2 p;
    if (camera->model == GR_EQUIRECTANGULAR) {
        p = (point2){atan2(x, z), atan2(y, sqrt(x * x + z * z))};
    } else {
        double radius = sqrt(x * x + y * y);
        bool by_angle = camera->model == GR_FISHEYE && radius > 0;
        double scale = by_angle ? atan2(radius, z) / radius : 1 / z;
        p = (point2){x * scale, y * scale};
        shows = by_angle || z > 0;
        if (!gr_camera_is_ideal(camera)) {
            shows = shows && !folds(camera, p);
            p = distort(camera, p);
        }
    }
    *pixel =
        (gr_vec2){(float)(camera->fx * p.x + camera->cx), (float)(camera->fy * p.y + camera->cy)};
    return shows;
}

gr_vec3 gr_camera_direction(const gr_camera *camera, float column, float row)
{
    point2 p = {((double)column - camera->cx) / camera->fx,
                ((double)row - camera->cy) / camera->fy};
    if (camera->model == GR_EQUIRECTANGULAR)
        return gr_v3((float)(sin(p.x) * cos(p.y)), (float)sin(p.y), (float)(cos(p.x) * cos(p.y)));
    if (!gr_camera_is_ideal(camera))
        p = undistort(camera, p);
    if (camera->model == GR_PINHOLE)
        return gr_unit(gr_v3((float)p.x, (float)p.y, 1));
    double angle = sqrt(p.x * p.x + p.y * p.y), scale = angle > 0 ? sin(angle) / angle : 1;
    return gr_v3((float)(p.x * scale), (float)(p.y * scale), (float)cos(angle));
}
