#include "motion.h"

#include <string.h>

static const struct {
    double shift, turn; /* the density of white acceleration, in m^2/s^3 and rad^2/s^3 */
    double memory;      /* the seconds in which a speed fades */
} PACES[GR_PACES] = {{1e-5, 1e-3, 0.1}, {3e-4, 0.03, 10}, {0.02, 1.5, 10}, {2, 150, 10}};

static const double PACE_SECONDS = 1, COASTING_SECONDS = 0.15;
static const double FIRST_SPEED = 0.5, FIRST_SPIN = 3; /* standard deviations */
static const double MOST_SURPRISE = 100;               /* squared standard deviations */

static gr_belief blend(const gr_belief *beliefs, const double weights[GR_PACES])
{
    gr_belief out = {0};
    for (int p = 0; p < GR_PACES; p++)
        out.weight += weights[p];
    for (int p = 0; p < GR_PACES; p++)
        for (int i = 0; i < GR_STATES; i++)
            out.mean[i] += weights[p] / out.weight * beliefs[p].mean[i];
    for (int p = 0; p < GR_PACES; p++) {
        const gr_belief *b = &beliefs[p];
        double share = weights[p] / out.weight;
        for (int i = 0; i < GR_STATES; i++)
            for (int j = 0; j < GR_STATES; j++)
                out.covariance[i][j] +=
                    share * ((b->covariance[i][j] + b->covariance[j][i]) / 2 +
                             (b->mean[i] - out.mean[i]) * (b->mean[j] - out.mean[j]));
    }
    return out;
}

gr_belief gr_motion_belief(const gr_motion *motion)
{
    double weights[GR_PACES];
    for (int p = 0; p < GR_PACES; p++)
        weights[p] = motion->beliefs[p].weight;
    return blend(motion->beliefs, weights);
}

/* Moves the pose to the beliefs' mean, and leaves them where they are. */
static void recentre(gr_motion *motion)
{
    gr_belief all = gr_motion_belief(motion);
    motion->pose = gr_pose_nudge(motion->pose, all.mean);
    for (int p = 0; p < GR_PACES; p++) {
        motion->beliefs[p].weight /= all.weight;
        for (int i = 0; i < GR_DOF; i++)
            motion->beliefs[p].mean[i] -= all.mean[i];
    }
}

void gr_motion_start(gr_motion *motion, const gr_measurement *first)
{
    gr_belief belief = {.weight = 1.0 / GR_PACES};
    for (int i = 0; i < GR_DOF; i++) {
        double rate = i < 3 ? FIRST_SPEED : FIRST_SPIN;
        memcpy(belief.covariance[i], first->covariance[i], sizeof first->covariance[i]);
        belief.covariance[GR_DOF + i][GR_DOF + i] = rate * rate;
    }
    motion->pose = first->pose;
    for (int p = 0; p < GR_PACES; p++)
        motion->beliefs[p] = belief;
}

static void advance(gr_belief *b, int pace, double seconds, double memory)
{
    double kept = exp(-seconds / memory), travel = memory * (1 - kept);
    for (int i = 0; i < GR_DOF; i++) {
        b->mean[i] += travel * b->mean[GR_DOF + i];
        b->mean[GR_DOF + i] *= kept;
        for (int j = 0; j < GR_STATES; j++) {
            b->covariance[i][j] += travel * b->covariance[GR_DOF + i][j];
            b->covariance[GR_DOF + i][j] *= kept;
        }
    }
    for (int i = 0; i < GR_DOF; i++) {
        for (int j = 0; j < GR_STATES; j++) {
            b->covariance[j][i] += travel * b->covariance[j][GR_DOF + i];
            b->covariance[j][GR_DOF + i] *= kept;
        }
    }
    for (int i = 0; i < GR_DOF; i++) {
        double spread = (i < 3 ? PACES[pace].shift : PACES[pace].turn) * seconds;
        b->covariance[i][i] += spread * seconds * seconds / 3;
        b->covariance[i][GR_DOF + i] += spread * seconds / 2;
        b->covariance[GR_DOF + i][i] += spread * seconds / 2;
        b->covariance[GR_DOF + i][GR_DOF + i] += spread;
    }
}

void gr_motion_predict(gr_motion *motion, double seconds, bool coasting)
{
    double change = -expm1(-seconds / PACE_SECONDS);
    gr_belief mixed[GR_PACES];
    for (int to = 0; to < GR_PACES; to++) {
        double weights[GR_PACES];
        for (int from = 0; from < GR_PACES; from++)
            weights[from] =
                motion->beliefs[from].weight * (change / GR_PACES + (from == to ? 1 - change : 0));
        mixed[to] = blend(motion->beliefs, weights);
        double memory = PACES[to].memory;
        advance(&mixed[to], to, seconds, coasting ? GR_MIN(memory, COASTING_SECONDS) : memory);
    }
    memcpy(motion->beliefs, mixed, sizeof mixed);
    recentre(motion);
}

/* Kalman's update. Gives the squared Mahalanobis distance, and the log of the spread's volume. */
static double correct(gr_belief *b, const gr_measurement *measurement, double *log_volume)
{
    double spread[GR_DOF][GR_DOF], news[GR_DOF], rows[GR_DOF][GR_STATES];
    double solved[GR_DOF][GR_STATES + 1];
    for (int i = 0; i < GR_DOF; i++) {
        for (int j = 0; j < GR_DOF; j++)
            spread[i][j] = b->covariance[i][j] + measurement->covariance[i][j];
        memcpy(rows[i], b->covariance[i], sizeof rows[i]);
        memcpy(solved[i], rows[i], sizeof rows[i]);
        solved[i][GR_STATES] = news[i] = measurement->offset[i] - b->mean[i];
    }
    *log_volume = 0;
    if (!gr_solve_symmetric((double *)spread, (double *)solved, GR_DOF, GR_STATES + 1))
        return INFINITY;
    double surprise = 0;
    for (int k = 0; k < GR_DOF; k++) {
        *log_volume += log(spread[k][k]);
        surprise += news[k] * solved[k][GR_STATES];
        for (int i = 0; i < GR_STATES; i++) {
            b->mean[i] += rows[k][i] * solved[k][GR_STATES];
            for (int j = 0; j < GR_STATES; j++)
                b->covariance[i][j] -= rows[k][i] * solved[k][j];
        }
    }
    return surprise;
}

bool gr_motion_correct(gr_motion *motion, const gr_measurement *measurement)
{
    gr_motion next = *motion;
    double back[GR_DOF], costs[GR_PACES], least = INFINITY;
    bool plausible = false;
    next.pose = measurement->pose;
    gr_pose_change(back, next.pose, motion->pose);
    for (int p = 0; p < GR_PACES; p++) {
        for (int i = 0; i < GR_DOF; i++)
            next.beliefs[p].mean[i] += back[i];
        double surprise = correct(&next.beliefs[p], measurement, &costs[p]);
        plausible |= surprise < MOST_SURPRISE;
        costs[p] += surprise;
        least = GR_MIN(least, costs[p]);
    }
    if (!plausible)
        return false;
    for (int p = 0; p < GR_PACES; p++)
        next.beliefs[p].weight *= exp((least - costs[p]) / 2);
    recentre(&next);
    *motion = next;
    return true;
}
