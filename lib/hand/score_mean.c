/* Means with Student's t, in constant memory. */
#include <grabar/score.h>

#include <math.h>

#define PART_SCALE 0x1p20
#define LEAST_VARIANCE 0x1p-58 /* less is the rounding of equal values */

enum { NEARLY_NORMAL = 10000 }; /* degrees of freedom */

static void add_to(int64_t sum[GR_SUM_PARTS], double value)
{
    for (int i = 0; i < GR_SUM_PARTS; i++) {
        double whole;
        value = modf(value * PART_SCALE, &whole);
        sum[i] += (int64_t)whole;
    }
}

static double average(const int64_t sum[GR_SUM_PARTS], int64_t count)
{
    long double total = 0;
    for (int i = GR_SUM_PARTS - 1; i >= 0; i--)
        total = (total + (long double)sum[i] / count) / PART_SCALE;
    return (double)total;
}

void gr_mean_add(gr_mean *mean, double value)
{
    if (isnan(value))
        return;
    mean->count++;
    add_to(mean->sum, value);
    add_to(mean->squares, value * value);
}

double gr_mean_value(const gr_mean *mean)
{
    return mean->count ? average(mean->sum, mean->count) : NAN;
}

static double standard_error(const gr_mean *mean)
{
    double value = gr_mean_value(mean);
    double variance = average(mean->squares, mean->count) - value * value;
    return variance < LEAST_VARIANCE ? 0 : sqrt(variance / (double)(mean->count - 1));
}

/* P(|T| <= t), by the finite series in the angle atan(t / sqrt(freedom)). Where that is long, a
 * normal distribution with a correction is as good. */
static double probability_within(double t, int64_t freedom)
{
    if (freedom > NEARLY_NORMAL)
        return erf(t * (1 - 0.25 / (double)freedom) / sqrt(2 + t * t / (double)freedom));
    double angle = atan(t / sqrt((double)freedom)), cosine = cos(angle);
    bool odd = freedom % 2;
    double term = odd ? cosine : 1, sum = 0;
    for (int64_t power = odd; power <= freedom - 2 && term > 1e-20; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return odd ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum;
}

/* The t that holds 95% of the distribution within it. */
static double t_quantile(int64_t freedom)
{
    double low = 1.9, high = 13; /* the quantile for infinite freedom, and for one degree */
    while (high - low > 1e-9) {
        double middle = (low + high) / 2;
        if (probability_within(middle, freedom) < 0.95)
            low = middle;
        else
            high = middle;
    }
    return low;
}

double gr_mean_p_value(const gr_mean *mean)
{
    if (mean->count < 2)
        return NAN;
    double size = fabs(gr_mean_value(mean)), error = standard_error(mean);
    if (error == 0)
        return size == 0 ? 1 : 0;
    return fmax(1 - probability_within(size / error, mean->count - 1), 0);
}

gr_interval gr_mean_interval(const gr_mean *mean, double least, double most)
{
    if (mean->count < 2)
        return (gr_interval){NAN, NAN};
    double margin = t_quantile(mean->count - 1) * standard_error(mean);
    double value = gr_mean_value(mean);
    return (gr_interval){fmax(value - margin, least), fmin(value + margin, most)};
}
