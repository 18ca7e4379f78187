/* Rows of text as programs and spreadsheets write them. grabar-table(5) gives the rules.
 * Messages give the cause and the line; the caller adds the file's name. */
#ifndef GRABAR_PARSE_TABLE_H
#define GRABAR_PARSE_TABLE_H

#include <grabar/file.h>

typedef struct {
    const char *text; /* with no quotes or blanks around it */
    double number;    /* NaN unless it is a finite one */
} gr_cell;

typedef struct {
    gr_cell *cells;
    int count;      /* up to the last cell that is not empty */
    int width;      /* with the empty ones after it */
    int numbers;    /* cells that are one, or stand for one as "nan" and "#N/A" do */
    bool comment;   /* its mark has been removed */
    char separator; /* a space stands for any run of blanks */
    size_t capacity;
    gr_bytes text;
} gr_row;

typedef struct {
    gr_row row;
    gr_row heading, units; /* their counts are 0 while there is none */
    bool no_comments;      /* the reader may set it, where a row can start with any name */
} gr_table;

/* Gives 0 to go on, 1 to stop, or -1. */
typedef int gr_row_reader(void *context, gr_table *table, gr_error *err);

/* Calls `read` for each row that is not empty. The text needs no NUL. Gives 0 or -1. */
int gr_table_read(const char *text, size_t size, gr_row_reader *read, void *context, gr_error *err);

/* Makes the current row the heading. A row of units below it will be taken with it. */
void gr_table_keep_heading(gr_table *table);
/* Whether the row has a cell for each name of the heading, and no more. */
bool gr_table_fits(const gr_table *table);
/* Fails if the row has more cells than the heading. */
int gr_table_check_width(const gr_table *table, gr_error *err);
/* Whether the row is the first of the numbers, and not a title or a heading. */
bool gr_table_starts(const gr_table *table);

/* An empty cell past the row's end. */
gr_cell gr_row_cell(const gr_row *row, int column);
/* Fails unless that cell is a number smaller than `limit`. */
int gr_row_number(double *out, const gr_row *row, int column, double limit, gr_error *err);

enum { GR_PLAIN_NAME = 64 };

/* A name in lower case letters and digits, up to any bracket. */
void gr_plain_name(char out[GR_PLAIN_NAME], const char *name);
/* Whether its plain form matches an extended pattern of fnmatch(3). */
bool gr_is_named(const char *name, const char *pattern);
/* The first cell that is so named, or -1. */
int gr_row_find(const gr_row *row, const char *pattern);

typedef enum { GR_SECONDS, GR_DEGREES, GR_METRES } gr_quantity;

/* How many of these a column's unit is, going by its name and the row of units; 1 by default. */
double gr_table_unit(const gr_table *table, int column, gr_quantity quantity);

#endif
