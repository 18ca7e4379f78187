/* Reports for standard output. */
#include "cli.h"

#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { MAX_CELL = 2 * GR_MAX_KEY };

void gr_table_cell(gr_table *table, const char *format, ...)
{
    char text[MAX_CELL], cell[MAX_CELL];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    gr_escape_controls(cell, sizeof cell, text);
    gr_error err;
    table->failed |= gr_bytes_append(&table->cells, cell, strlen(cell) + 1, &err) < 0;
}

void gr_table_cells(gr_table *table, const char *const *cells)
{
    for (; *cells; cells++)
        gr_table_cell(table, "%s", *cells);
}

static int terminal_width(const char *text)
{
    wchar_t wide[MAX_CELL];
    size_t count = mbstowcs(wide, text, GR_COUNT(wide));
    int width = count == (size_t)-1 ? -1 : wcswidth(wide, count);
    return width < 0 ? (int)strlen(text) : width;
}

static void print_cells(const gr_table *table, int *widths, size_t columns)
{
    const char *text = (const char *)table->cells.data;
    for (size_t at = 0, i = 0; at < table->cells.size; at += strlen(text + at) + 1, i++) {
        int width = terminal_width(text + at);
        widths[i % columns] = GR_MAX(widths[i % columns], width);
    }
    int owed = 0; /* spaces wait for the next text, so that no line ends with them */
    for (size_t at = 0, i = 0; at < table->cells.size; at += strlen(text + at) + 1, i++) {
        int slack = widths[i % columns] - terminal_width(text + at);
        bool right = table->align[i % columns] == 'r';
        owed += right ? slack : 0;
        if (text[at]) {
            printf("%*s%s", owed, "", text + at);
            owed = 0;
        }
        owed += (right ? 0 : slack) + 2;
        if ((i + 1) % columns == 0) {
            putchar('\n');
            owed = 0;
        }
    }
}

int gr_table_print(gr_table *table, gr_error *err)
{
    size_t columns = strlen(table->align);
    int *widths = gr_alloc(columns, sizeof *widths, err);
    int rc = widths && !table->failed ? 0 : gr_fail(err, "out of memory");
    if (rc == 0) {
        setlocale(LC_CTYPE, "C.UTF-8");
        print_cells(table, widths, columns);
    }
    free(widths);
    gr_bytes_free(&table->cells);
    return rc;
}

int gr_print_json(cJSON *json, gr_error *err)
{
    char *text = cJSON_Print(json);
    cJSON_Delete(json);
    if (!text)
        return gr_fail(err, "out of memory");
    puts(text);
    free(text);
    return 0;
}
