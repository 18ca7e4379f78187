/* Scores as tables. */
#include "score_table.h"

#include <math.h>

static const char *const HEADINGS[GR_MEASURE_COUNT] = {"ODSC",       "hand in front", "hand IoU",
                                                       "background", "seen object",   "seen hand"};

const gr_tally *gr_start_score_row(gr_table *table, const gr_scoreboard *board, size_t row)
{
    const gr_tally *tally = row < board->group_count ? board->groups[row] : &board->all;
    gr_table_cell(table, "%s", tally->name ? tally->name : "all");
    return tally;
}

void gr_score_cell(gr_table *table, double value, bool with_sign)
{
    if (isnan(value))
        gr_table_cell(table, "-");
    else
        gr_table_cell(table, with_sign ? "%+.4f" : "%.4f", value);
}

static void interval_cell(gr_table *table, const gr_mean *mean, bool with_sign)
{
    gr_interval interval = gr_mean_interval(mean, with_sign ? -1 : 0, 1);
    if (isnan(interval.low))
        gr_table_cell(table, "-");
    else
        gr_table_cell(table, with_sign ? "%+.3f..%+.3f" : "%.3f..%.3f", interval.low,
                      interval.high);
}

/* Measures that the set does not have get no column, and the first gets the interval. */
static int print_means(const gr_scoreboard *board, const char *group_heading, gr_error *err)
{
    int shown[GR_MEASURE_COUNT] = {0}, count = 0;
    for (int m = 0; m < GR_MEASURE_COUNT; m++)
        if (board->all.means[m].count)
            shown[count++] = m;
    char align[] = "lrrrrrrrr";
    align[2 + count + (count > 0)] = '\0';
    gr_table table = {.align = align};
    gr_table_cell(&table, "%s", group_heading);
    gr_table_cell(&table, "samples");
    for (int i = 0; i < count; i++) {
        gr_table_cell(&table, "%s", HEADINGS[shown[i]]);
        if (i == 0)
            gr_table_cell(&table, "95%% interval");
    }
    for (size_t row = 0; row <= board->group_count; row++) {
        const gr_tally *tally = gr_start_score_row(&table, board, row);
        gr_table_cell(&table, "%lld", (long long)tally->count);
        for (int i = 0; i < count; i++) {
            gr_score_cell(&table, gr_mean_value(&tally->means[shown[i]]), false);
            if (i == 0)
                interval_cell(&table, &tally->means[shown[i]], false);
        }
    }
    return gr_table_print(&table, err);
}

static int print_comparison(const gr_scoreboard *board, const char *group_heading, int measure,
                            gr_error *err)
{
    gr_table table = {.align = "lrrrrrrr"};
    gr_table_cells(&table, GR_CHOICES(group_heading, HEADINGS[measure], "other", "difference",
                                      "95% interval", "p", "better", "worse"));
    for (size_t row = 0; row <= board->group_count; row++) {
        const gr_tally *tally = gr_start_score_row(&table, board, row);
        const gr_paired *paired = &tally->paired[measure];
        double p = gr_mean_p_value(&paired->difference);
        gr_score_cell(&table, gr_mean_value(&tally->means[measure]), false);
        gr_score_cell(&table, gr_mean_value(&paired->rival), false);
        gr_score_cell(&table, gr_mean_value(&paired->difference), true);
        interval_cell(&table, &paired->difference, true);
        if (p < 1e-4)
            gr_table_cell(&table, "<0.0001");
        else
            gr_score_cell(&table, p, false);
        gr_table_cell(&table, "%lld", (long long)paired->better);
        gr_table_cell(&table, "%lld", (long long)paired->worse);
    }
    putchar('\n');
    return gr_table_print(&table, err);
}

int gr_print_scores(const gr_scoreboard *board, const char *group_heading, gr_error *err)
{
    const gr_tally *all = &board->all;
    if (print_means(board, group_heading, err) < 0)
        return -1;
    if (all->no_overlap)
        printf("\nODSC leaves out %lld of %lld samples, where hand and object do not overlap.\n",
               (long long)all->no_overlap, (long long)all->count);
    int compared = 0;
    for (int m = 0; m < GR_MEASURE_COUNT; m++) {
        bool wanted =
            m == GR_ODSC || m == GR_HAND_IOU || (m == GR_CLASS_IOU + GR_HAND && !compared);
        if (!wanted || !all->paired[m].difference.count)
            continue;
        compared++;
        if (print_comparison(board, group_heading, m, err) < 0)
            return -1;
    }
    return 0;
}

static void percent_cell(gr_table *table, const gr_mean *share, int decimals)
{
    if (share->count)
        gr_table_cell(table, "%.*f%%", decimals, 100 * gr_mean_value(share));
    else
        gr_table_cell(table, "-");
}

int gr_print_survey(const gr_survey *survey, gr_error *err)
{
    gr_table table = {.align = "rrr"};
    gr_table_cells(&table, GR_CHOICES("samples", "hand area", "flicker"));
    gr_table_cell(&table, "%lld", (long long)survey->hand_area.count);
    percent_cell(&table, &survey->hand_area, 3);
    percent_cell(&table, &survey->flicker, 4);
    return gr_table_print(&table, err);
}
