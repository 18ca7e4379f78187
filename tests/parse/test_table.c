/* Random tables, saved in random ways, read back the same. */
#include "../sample/scratch.h"

#include "parse/table.h"
#include "parse/text.h"

enum { ROWS = 4, COLUMNS = 4 };

static const char *const LABELS[] = {"cat", "traffic light", "a, b; c", "5\" disk", "手"};

typedef struct {
    const char *labels[ROWS];
    double numbers[ROWS][COLUMNS];
    int rows_read;
} content;

typedef struct {
    const char *gap, *line_end;
    bool decimal_comma, quote_all;
} dialect;

static void put_cell(FILE *file, const dialect *way, const char *text, bool first)
{
    bool quoted = way->quote_all || strpbrk(text, "\";") || strpbrk(text, way->gap) ||
                  (*way->gap == ' ' && strchr(text, ',') && !strpbrk(text, "0123456789"));
    fprintf(file, "%s%s", first ? "" : way->gap, quoted ? "\"" : "");
    for (; *text; text++)
        fprintf(file, *text == '"' ? "\"%c" : "%c", *text);
    fputs(quoted ? "\"" : "", file);
}

static void put_table(FILE *file, content *table, gr_rng *rng)
{
    static const char *const gaps[] = {",", ", ", ";", "\t", " ", "   "};
    static const char *const ends[] = {"\n", "\r\n", "\r", "\n\n", "\n# a note\n"};
    static const char *const names[] = {"Label", "x", "y_mm", "z", "Time"};
    dialect way = {gaps[gr_rng_below(rng, GR_COUNT(gaps))], ends[gr_rng_below(rng, GR_COUNT(ends))],
                   gr_rng_chance(rng, 0.5f), gr_rng_chance(rng, 0.3f)};
    if (gr_rng_chance(rng, 0.5f))
        fprintf(file, "Monday's run, by the lake%s", way.line_end);
    for (size_t i = 0; i < GR_COUNT(names); i++)
        put_cell(file, &way, names[i], !i);
    for (int row = 0; row < ROWS; row++) {
        fputs(way.line_end, file);
        put_cell(file, &way, table->labels[row] = LABELS[gr_rng_below(rng, GR_COUNT(LABELS))],
                 true);
        for (int i = 0; i < COLUMNS; i++) {
            char text[32];
            table->numbers[row][i] = ((double)gr_rng_below(rng, 16000) - 8000) / 4;
            snprintf(text, sizeof text, i ? "%.2f" : "%e", table->numbers[row][i]);
            *strchr(text, '.') = way.decimal_comma ? ',' : '.';
            put_cell(file, &way, text, false);
        }
    }
}

static int compare_row(void *context, gr_table *table, gr_error *error)
{
    content *want = context;
    const gr_row *row = &table->row;
    if (gr_row_find(row, "label") == 0) {
        gr_table_keep_heading(table);
    } else if (gr_table_starts(table)) {
        if (!gr_table_fits(table) || want->rows_read == ROWS)
            return gr_fail(error, "it does not fit");
        assert_string_equal(row->cells[0].text, want->labels[want->rows_read]);
        for (int i = 0; i < COLUMNS; i++)
            assert_true(row->cells[1 + i].number == want->numbers[want->rows_read][i]);
        assert_true(gr_table_unit(table, 2, GR_METRES) == 1e-3);
        want->rows_read++;
    }
    return 0;
}

static void every_dialect_gives_the_same_cells(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 500; seed++) {
        gr_rng rng = gr_rng_make(seed, 0);
        content table = {0};
        char *text;
        size_t size;
        FILE *file = open_memstream(&text, &size);
        OK(file);
        put_table(file, &table, &rng);
        fclose(file);
        if (gr_table_read(text, size, compare_row, &table, &err) < 0 || table.rows_read != ROWS)
            fail_msg("%s in:\n%s", err.message, text);
        free(text);
    }
}

static void utf16_of_either_order_becomes_utf8(void **state)
{
    (void)state;
    static const char files[][9] = {"\xff\xfe"
                                    "a\0\x3d\xd8\x4b\xdc",
                                    "\xfe\xff\0a\xd8\x3d\xdc\x4b"};
    for (size_t i = 0; i < GR_COUNT(files); i++) {
        gr_bytes text = {0};
        OK(gr_bytes_append(&text, files[i], 8, &err) == 0 && gr_text_decode(&text, &err) == 0);
        assert_string_equal((char *)text.data, "a👋");
        text.size = 0;
        OK(gr_bytes_append(&text, files[i], 6, &err) == 0);
        REFUSED(gr_text_decode(&text, &err) == 0, "cut short");
        gr_bytes_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_dialect_gives_the_same_cells),
        cmocka_unit_test(utf16_of_either_order_becomes_utf8),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
