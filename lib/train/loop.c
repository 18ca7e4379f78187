#include "state.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_LINES = 500 };

/* The steps since the last line of the log. */
typedef struct {
    double losses[GR_MAX_LOSSES], started;
    int steps;
} tally;

static gr_position position_of(const gr_lesson *lesson, int step)
{
    gr_position at = {step, 0, step};
    while (at.stage < GR_MAX_STAGES - 1 && at.stage_step >= lesson->stages[at.stage].steps)
        at.stage_step -= lesson->stages[at.stage++].steps;
    return at;
}

/* Whether the step ends one of `parts` equal parts of the run. */
static bool ends_part(const gr_train_state *run, gr_position at, int parts)
{
    return (int64_t)(at.step + 1) * parts / run->steps > (int64_t)at.step * parts / run->steps;
}

static double rounded(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.5g", value);
    return strtod(text, NULL);
}

static int record(gr_train_state *run, gr_position at, float rate, tally *since, gr_error *err)
{
    const gr_lesson *lesson = run->lesson;
    bool validates = lesson->validate && ends_part(run, at, run->training->validations);
    if (!validates && !ends_part(run, at, MOST_LINES) &&
        at.stage_step + 1 < lesson->stages[at.stage].steps)
        return 0;
    cJSON *line = cJSON_CreateObject();
    if (!cJSON_AddItemToArray(run->history, line))
        return gr_fail(err, "out of memory");
    cJSON_AddNumberToObject(line, "step", at.step + 1);
    cJSON_AddStringToObject(line, "stage", lesson->stages[at.stage].name);
    cJSON_AddNumberToObject(line, "rate", rounded(rate));
    for (int i = 0; i < GR_MAX_LOSSES; i++)
        if (i == 0 || since->losses[i] != 0)
            cJSON_AddNumberToObject(line, lesson->loss_names[i],
                                    rounded(since->losses[i] / since->steps));
    cJSON_AddNumberToObject(line, "step_seconds",
                            rounded((gr_now() - since->started) / since->steps));
    if (validates && lesson->validate(lesson->context, at, line, err) < 0)
        return -1;
    *since = (tally){.started = gr_now()};
    return run->log ? gr_log_write(run, line, err) : 0;
}

static int save(const gr_train_state *run, gr_error *err)
{
    gr_ranks *ranks = run->training->ranks;
    gr_optimiser_gather(run->optimiser);
    bool failed =
        gr_ranks_lead(ranks) && (gr_checkpoint_save(run, err) < 0 || gr_log_plot(run, err) < 0);
    return gr_ranks_agree(ranks, failed ? -1 : 0, err);
}

static bool carry_on(const gr_train_state *run)
{
    const gr_training *training = run->training;
    const cJSON *first = run->history->child; /* cJSON links the first item back to the last */
    return !training->watch || training->watch(training->watch_context, run->step, run->steps,
                                               first ? first->prev : NULL);
}

static int diverged(const gr_train_state *run, gr_error *err)
{
    const char *checkpoint = run->training->checkpoint;
    gr_error_set(err, "the loss is not finite at step %d; try a lower --rate", run->step + 1);
    if (gr_ranks_lead(run->training->ranks) && access(checkpoint, F_OK) == 0)
        gr_error_set(err, "%s ('%s' is the last good checkpoint)", err->message, checkpoint);
    return -1;
}

/* What the ranks add up in each step: the losses, and then these votes. */
enum { TO_STOP = GR_MAX_LOSSES, TO_SAVE, SUMS };

static int take_steps(gr_train_state *run, float *gradient, gr_error *err)
{
    const gr_lesson *lesson = run->lesson;
    const gr_training *training = run->training;
    gr_ranks *ranks = training->ranks;
    tally since = {.started = gr_now()};
    for (double saved = -INFINITY; run->step < run->steps; run->step++) {
        gr_position at = position_of(lesson, run->step);
        const gr_stage *stage = &lesson->stages[at.stage];
        double sums[SUMS] = {[TO_STOP] = !carry_on(run)};
        if (gr_ranks_agree(ranks, lesson->gradient(lesson->context, at, gradient, sums, err), err) <
            0)
            return -1;
        sums[TO_SAVE] = gr_now() - saved >= training->checkpoint_seconds;
        gr_ranks_sum(ranks, sums, SUMS);
        double length =
            gr_gradient_length(gradient + stage->first, stage->end - stage->first, training->pool);
        if (!isfinite(sums[0]) || !isfinite(length))
            return diverged(run, err);
        /* Saved before the update: these weights have just proved to be sound. */
        if (sums[TO_STOP] + sums[TO_SAVE] > 0) {
            if (save(run, err) < 0)
                return -1;
            saved = gr_now();
        }
        if (sums[TO_STOP] > 0)
            return gr_fail(err, "stopped after %d of %d steps; --resume continues", run->step,
                           run->steps);
        float rate = training->optimiser.rate *
                     gr_schedule(at.stage_step, stage->steps,
                                 GR_MIN(training->optimiser.warm_up, stage->steps / 5));
        gr_optimiser_update(run->optimiser, (gr_update){lesson->weights, gradient, stage->first,
                                                        stage->end, length, at.stage_step, rate});
        if (lesson->updated)
            lesson->updated(lesson->context);
        for (int i = 0; i < GR_MAX_LOSSES; i++)
            since.losses[i] += sums[i];
        since.steps++;
        if (gr_ranks_agree(ranks, record(run, at, rate, &since, err), err) < 0)
            return -1;
    }
    carry_on(run);
    return save(run, err);
}

static int start(gr_train_state *run, gr_error *err)
{
    for (int i = 0; i < GR_MAX_STAGES; i++)
        run->steps += run->lesson->stages[i].steps;
    if (!run->history)
        return gr_fail(err, "out of memory");
    run->optimiser = gr_optimiser_new(run->training->optimiser, run->lesson->nets,
                                      run->lesson->net_count, run->training->pool, err);
    if (!run->optimiser || gr_optimiser_share(run->optimiser, run->training->ranks, err) < 0)
        return -1;
    if (!gr_ranks_lead(run->training->ranks))
        return 0;
    if (run->training->resume && gr_checkpoint_load(run, err) < 0)
        return -1;
    return gr_log_open(run, err);
}

int gr_train(const gr_lesson *lesson, const gr_training *training, gr_error *err)
{
    gr_train_state run = {.lesson = lesson, .training = training, .history = cJSON_CreateArray()};
    float *gradient = gr_alloc_aligned(lesson->weight_count, sizeof *gradient, err);
    int rc = gr_ranks_agree(training->ranks, gradient ? start(&run, err) : -1, err);
    if (rc == 0)
        rc = gr_follow_leader(&run, err) < 0 ? -1 : take_steps(&run, gradient, err);
    if (run.log)
        fclose(run.log); /* every line was flushed and checked */
    free(gradient);
    cJSON_Delete(run.history);
    gr_optimiser_free(run.optimiser);
    return rc;
}
