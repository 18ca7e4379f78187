/* The visibility predictor in doubles, one pixel at a time, straight from grabar-blending(7). */
#ifndef GRABAR_TESTS_PREDICTOR_H
#define GRABAR_TESTS_PREDICTOR_H

#include <grabar/image.h>

#include <math.h>
#include <stdlib.h>

enum { MOST_SIDE = 160, RESPONSES = 13 };

typedef struct {
    int width, height;
    double at[MOST_SIDE][MOST_SIDE];
} plane;

/* Four scales of three orientations, and the residue. */
typedef struct {
    plane bands[RESPONSES];
} decomposition;

static inline double lightness_of(const uint8_t *rgb)
{
    const double weights[] = {0.2126, 0.7152, 0.0722};
    double y = 0;
    for (int c = 0; c < 3; c++) {
        double v = rgb[c] / 255.0;
        y += weights[c] * (v <= 0.04045 ? v / 12.92 : pow((v + 0.055) / 1.055, 2.4));
    }
    return (y > pow(6.0 / 29, 3) ? 116 * cbrt(y) - 16 : pow(29.0 / 3, 3) * y) / 100;
}

static inline int reflect(int i, int count)
{
    int period = GR_MAX(2 * count - 2, 1);
    i = abs(i) % period;
    return i < count ? i : period - i;
}

static inline double tap(int offset, bool high)
{
    const double low[] = {0.7973934, 0.41472545, -0.073386624, -0.060944743, 0.02807382};
    return low[abs(offset)] * (high && offset % 2 ? -1 : 1);
}

static inline void halve(plane *out, const plane *in, bool high_across, bool high_down)
{
    out->width = (in->width + 1) / 2;
    out->height = (in->height + 1) / 2;
    for (int y = 0; y < out->height; y++)
        for (int x = 0; x < out->width; x++) {
            out->at[y][x] = 0;
            for (int j = -4; j <= 4; j++)
                for (int i = -4; i <= 4; i++)
                    out->at[y][x] +=
                        tap(i, high_across) * tap(j, high_down) *
                        in->at[reflect(2 * y + j, in->height)][reflect(2 * x + i, in->width)];
        }
}

static inline void decompose(decomposition *out, const gr_image *picture)
{
    static plane low;
    low.width = picture->width;
    low.height = picture->height;
    for (int y = 0; y < low.height; y++)
        for (int x = 0; x < low.width; x++)
            low.at[y][x] = lightness_of(gr_image_at(picture, x, y));
    for (int scale = 0; scale < 4; scale++) {
        for (int o = 0; o < 3; o++)
            halve(&out->bands[3 * scale + o], &low, o<2, o> 0);
        halve(&out->bands[12], &low, false, false);
        low = out->bands[12];
    }
}

static inline double band_at(const decomposition *d, int band, int x, int y)
{
    const plane *p = &d->bands[band];
    double size = 1 << GR_MIN(band / 3, 3), u = x / size, v = y / size, sum = 0;
    for (int j = (int)v; j <= (int)v + 1; j++)
        for (int i = (int)u; i <= (int)u + 1; i++)
            sum += (1 - fabs(u - i)) * (1 - fabs(v - j)) *
                   p->at[GR_MIN(j, p->height - 1)][GR_MIN(i, p->width - 1)];
    return sum;
}

static inline void responses_to(double r[RESPONSES], const double w[RESPONSES])
{
    const double b[2][4] = {{0.3, 0.8, 1.9, 4.6}, {0.2, 0.5, 1.1, 2.7}};
    const double h[3][3] = {
        {0.3943, 0.3529, 0.2528}, {0.3208, 0.3585, 0.3208}, {0.2528, 0.3529, 0.3943}};
    for (int e = 1; e <= 4; e++) {
        double powers[3], sensitivity = 40 * exp(-pow((4 - e) / 1.5, 6));
        for (int o = 0; o < 3; o++)
            powers[o] = pow(fabs(sensitivity * w[3 * e - 3 + o] * (o == 1 ? 0.8 : 1)), 1.7);
        for (int o = 0; o < 3; o++)
            r[3 * e - 3 + o] = copysign(powers[o], w[3 * e - 3 + o]) /
                               (pow(b[o == 1][e - 1], 1.7) + h[o][0] * powers[0] +
                                h[o][1] * powers[1] + h[o][2] * powers[2]);
    }
    r[12] = 0.35 * w[12];
}

/* Of the blend with this share of `other`, at a place of the half-size map. */
static inline double visibility_at(const decomposition *real, const decomposition *other,
                                   double share, int x, int y)
{
    double w[2][RESPONSES], r[2][RESPONSES], sum = 0;
    for (int i = 0; i < RESPONSES; i++) {
        w[0][i] = band_at(real, i, x, y);
        w[1][i] = share * band_at(other, i, x, y) + (1 - share) * w[0][i];
    }
    responses_to(r[0], w[0]);
    responses_to(r[1], w[1]);
    for (int i = 0; i < RESPONSES; i++)
        sum += pow(fabs(r[1][i] - r[0][i]), 4.5);
    return 2 * pow(sum, 1 / 4.5);
}

#endif
