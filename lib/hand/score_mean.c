/* Means with Student's t, in constant memory. */
#include <grabar/score.h>

#include <math.h>

/* Welford's update. */
void gr_mean_add(gr_mean *mean, double value)
{
    if (isnan(value))
        return;
    double step = value - mean->mean;
    mean->mean += step / (double)++mean->count;
    mean->squares += step * (value - mean->mean);
}

double gr_mean_value(const gr_mean *mean)
{
    return mean->count ? mean->mean : NAN;
}

static double standard_error(const gr_mean *mean)
{
    double n = (double)mean->count;
    return sqrt(mean->squares / (n - 1) / n);
}

/* P(|T| <= t), by the finite series in the angle atan(t / sqrt(freedom)). */
static double probability_within(double t, int64_t freedom)
{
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
    if (mean->squares == 0)
        return mean->mean == 0 ? 1 : 0;
    return fmax(1 - probability_within(fabs(mean->mean) / standard_error(mean), mean->count - 1),
                0);
}

gr_interval gr_mean_interval(const gr_mean *mean, double least, double most)
{
    if (mean->count < 2)
        return (gr_interval){NAN, NAN};
    double margin = t_quantile(mean->count - 1) * standard_error(mean);
    return (gr_interval){fmax(mean->mean - margin, least), fmin(mean->mean + margin, most)};
}
