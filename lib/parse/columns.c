/* What a table's columns are called, and what they hold. */
#include "table.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <string.h>

bool gr_table_fits(const gr_table *table)
{
    return table->row.count <= table->heading.count && table->heading.count <= table->row.width;
}

int gr_table_check_width(const gr_table *table, gr_error *err)
{
    if (table->row.count <= table->heading.count)
        return 0;
    return gr_fail(err, "it has %d cells under a heading of %d", table->row.count,
                   table->heading.count);
}

bool gr_table_starts(const gr_table *table)
{
    const gr_row *row = &table->row;
    bool headed = table->heading.count && (!table->heading.comment || gr_table_fits(table));
    return !row->comment &&
           (headed ? row->numbers > 0 : row->numbers > 1 && 2 * row->numbers > row->count);
}

gr_cell gr_row_cell(const gr_row *row, int column)
{
    return column >= 0 && column < row->count ? row->cells[column] : (gr_cell){"", NAN};
}

int gr_row_number(double *out, const gr_row *row, int column, double limit, gr_error *err)
{
    gr_cell cell = gr_row_cell(row, column);
    *out = cell.number;
    if (fabs(cell.number) < limit)
        return 0;
    if (!*cell.text)
        return gr_fail(err, "column %d is empty", column + 1);
    return gr_fail(err, "'%.40s' is %s", cell.text,
                   isnan(cell.number) ? "not a number" : "too large");
}

void gr_plain_name(char out[GR_PLAIN_NAME], const char *name)
{
    char *end = out;
    for (; *name && !strchr("[(", *name) && end < out + GR_PLAIN_NAME - 1; name++)
        if (isalnum((unsigned char)*name))
            *end++ = (char)tolower((unsigned char)*name);
    *end = '\0';
}

bool gr_is_named(const char *name, const char *pattern)
{
    char plain[GR_PLAIN_NAME];
    gr_plain_name(plain, name);
    return fnmatch(pattern, plain, FNM_EXTMATCH) == 0;
}

int gr_row_find(const gr_row *row, const char *pattern)
{
    for (int i = 0; i < row->count; i++)
        if (gr_is_named(row->cells[i].text, pattern))
            return i;
    return -1;
}

/* Its words in lower case, with a space before and after each: "timeMs" gives " time ms ". */
static void spaced_words(char out[2 * GR_PLAIN_NAME], const char *name)
{
    char *end = out;
    *end++ = ' ';
    for (const char *at = name; *at && end < out + 2 * GR_PLAIN_NAME - 3; at++) {
        bool micro = !strncmp(at, "µ", 2) || !strncmp(at, "μ", 2);
        if (at > name && islower((unsigned char)at[-1]) && isupper((unsigned char)*at))
            *end++ = ' ';
        *end++ = (char)(micro ? 'u' : isalpha((unsigned char)*at) ? tolower(*at) : ' ');
        at += micro;
    }
    memcpy(end, " ", 2);
}

double gr_table_unit(const gr_table *table, int column, gr_quantity quantity)
{
    static const struct {
        gr_quantity quantity;
        const char *pattern;
        double worth;
    } units[] = {
        {GR_SECONDS, "* ?(time?(stamp)?(in))@(ms|msec|millis?(ec?(ond)?(s))) *", 1e-3},
        {GR_SECONDS, "* ?(time?(stamp)?(in))@(us|usec|micros?(ec?(ond)?(s))) *", 1e-6},
        {GR_SECONDS, "* ?(time?(stamp)?(in))@(ns|nsec|nanos?(ec?(ond)?(s))) *", 1e-9},
        {GR_DEGREES, "*rad?(ian)?(s) *", 180 / M_PI},
        {GR_METRES, "* ?([xyz])@(mm|millimet@(er|re)?(s)) *", 1e-3},
        {GR_METRES, "* ?([xyz])@(cm|centimet@(er|re)?(s)) *", 1e-2},
        {GR_METRES, "* ?([xyz])@(km|kilomet@(er|re)?(s)) *", 1e3},
        {GR_METRES, "* @(ft|feet) *", 0.3048},
    };
    const gr_cell cells[] = {gr_row_cell(&table->units, column),
                             gr_row_cell(&table->heading, column)};
    for (size_t row = 0; row < GR_COUNT(cells); row++) {
        char words[2 * GR_PLAIN_NAME];
        spaced_words(words, cells[row].text);
        for (size_t i = 0; i < GR_COUNT(units); i++)
            if (units[i].quantity == quantity && !fnmatch(units[i].pattern, words, FNM_EXTMATCH))
                return units[i].worth;
    }
    return 1;
}
