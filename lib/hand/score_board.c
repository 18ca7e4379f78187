/* Adding up scores, by group and for a whole set. */
#include <grabar/score.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_score(gr_tally *tally, const gr_score *score, const gr_score *rival)
{
    tally->count++;
    tally->no_overlap += score->overlap == 0;
    for (int m = 0; m < GR_MEASURE_COUNT; m++) {
        gr_mean_add(&tally->means[m], score->values[m]);
        double difference = rival ? score->values[m] - rival->values[m] : NAN;
        if (!rival || isnan(difference))
            continue;
        gr_paired *paired = &tally->paired[m];
        gr_mean_add(&paired->rival, rival->values[m]);
        gr_mean_add(&paired->difference, difference);
        paired->better += difference > 0;
        paired->worse += difference < 0;
    }
}

static gr_tally *insert_group(gr_scoreboard *board, size_t at, const char *name, gr_error *err)
{
    if (board->group_count == GR_MAX_GROUPS) {
        gr_error_set(err, "more than %d groups; for a row per sample use --per-sample",
                     GR_MAX_GROUPS);
        return NULL;
    }
    if (gr_reserve(&board->groups, &board->capacity, board->group_count + 1, sizeof(gr_tally *),
                   err) < 0)
        return NULL;
    size_t size = strlen(name) + 1;
    gr_tally *group = gr_alloc(1, sizeof *group + size, err);
    if (!group)
        return NULL;
    group->name = memcpy(group + 1, name, size);
    memmove(board->groups + at + 1, board->groups + at,
            (board->group_count++ - at) * sizeof(gr_tally *));
    board->groups[at] = group;
    return group;
}

gr_tally *gr_scoreboard_group(gr_scoreboard *board, const char *name, gr_error *err)
{
    size_t low = 0, high = board->group_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = strverscmp(name, board->groups[middle]->name);
        if (order == 0)
            return board->groups[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return insert_group(board, low, name, err);
}

int gr_scoreboard_add(gr_scoreboard *board, const char *group, const gr_score *score,
                      const gr_score *rival, gr_error *err)
{
    if (group) {
        gr_tally *tally = gr_scoreboard_group(board, group, err);
        if (!tally)
            return -1;
        add_score(tally, score, rival);
    }
    add_score(&board->all, score, rival);
    board->compared = rival;
    return 0;
}

void gr_scoreboard_free(gr_scoreboard *board)
{
    if (!board)
        return;
    for (size_t i = 0; i < board->group_count; i++) {
        free(board->groups[i]->more);
        free(board->groups[i]);
    }
    free(board->all.more);
    free(board->groups);
    *board = (gr_scoreboard){0};
}
