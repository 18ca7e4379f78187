#include "text.h"

#include "table.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define BLANKS " \t"
#define LINE_ENDS "\r\n"

bool gr_text_is_utf16(const void *data, size_t size)
{
    return size >= 2 && (!memcmp(data, "\xff\xfe", 2) || !memcmp(data, "\xfe\xff", 2));
}

static int from_utf16(gr_bytes *out, const void *data, size_t size, gr_error *err)
{
    size_t room = size / 2 * 3;
    char *from = (char *)data, *to = (char *)gr_bytes_extend(out, room, err);
    if (!to)
        return -1;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return gr_fail(err, "cannot convert UTF-16: %s", strerror(errno));
    iconv(converter, &from, &size, &to, &room);
    iconv_close(converter);
    *to = '\0';
    out->size -= room;
    return size ? gr_fail(err, "its UTF-16 is cut short or damaged") : 0;
}

int gr_text_decode(gr_bytes *text, gr_error *err)
{
    if (gr_text_is_utf16(text->data, text->size)) {
        gr_bytes wide = *text;
        *text = (gr_bytes){0};
        int rc = from_utf16(text, wide.data, wide.size, err);
        gr_bytes_free(&wide);
        if (rc < 0)
            return -1;
    }
    if (text->size >= 3 && !memcmp(text->data, "\xef\xbb\xbf", 3))
        memmove(text->data, text->data + 3, (text->size -= 3) + 1);
    if (!memchr(text->data, 0, text->size))
        return 0;
    if (!strncmp((char *)text->data, "PK\3\4", 4))
        return gr_fail(err, "it is an archive or a workbook; unpack it, or save it as CSV");
    return gr_fail(err, "it is not text in UTF-8 or UTF-16");
}

int gr_text_decode_mapping(gr_mapping *file, gr_error *err)
{
    if (!gr_text_is_utf16(file->data, file->size))
        return 0;
    gr_bytes text = {0};
    int rc = from_utf16(&text, file->data, file->size, err);
    void *copy = rc < 0 ? MAP_FAILED
                        : mmap(NULL, GR_MAX(text.size, 1), PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy != MAP_FAILED) {
        gr_file_unmap(file);
        *file = (gr_mapping){memcpy(copy, text.data, text.size), text.size};
    } else if (rc == 0) {
        rc = gr_fail(err, "out of memory");
    }
    gr_bytes_free(&text);
    return rc;
}

char *gr_text_trim(char *text)
{
    text += strspn(text, BLANKS);
    for (char *end = text + strlen(text); end > text && strchr(BLANKS, end[-1]);)
        *--end = '\0';
    return text;
}

char *gr_text_next_name(char **rest)
{
    for (char *name; (name = strsep(rest, LINE_ENDS));) {
        name = gr_text_trim(name);
        size_t length = strlen(name);
        /* A lone comma or quote may be a class of a text recogniser. */
        if (length == 1)
            return name;
        while (length && strchr(",;" BLANKS, name[length - 1]))
            name[--length] = '\0';
        if (length > 2 && *name == '"' && strchr(name + 1, '"') == name + length - 1) {
            name[length - 1] = '\0';
            name = gr_text_trim(name + 1);
        }
        if (*name && strncmp(name, "# ", 2) != 0)
            return name;
    }
    return NULL;
}

/* How much of the line is this number and what parts it from a name; 0 if it starts otherwise. */
static size_t number_length(const char *line, long number)
{
    char *end;
    const char *digits = line + strspn(line, "\"" BLANKS);
    if (!isdigit((unsigned char)*digits) || strtol(digits, &end, 10) != number)
        return 0;
    end += *end == '"';
    size_t gap = strspn(end, ":,;" BLANKS);
    return gap && !strchr(LINE_ENDS, end[gap]) ? (size_t)(end - line) + gap : 0;
}

static char *next_line(char *line)
{
    line += strcspn(line, LINE_ENDS);
    return line + strspn(line, LINE_ENDS);
}

static bool has_name(const char *line)
{
    return !strchr("#" LINE_ENDS, line[strspn(line, ",;" BLANKS)]);
}

static bool blank_numbers(char *text)
{
    char *first = text;
    for (int headings = 0; *first && !number_length(first, 0); first = next_line(first))
        if ((headings += has_name(first)) > 1)
            return false;
    long count = 0;
    for (char *line = first; *line; line = next_line(line))
        if (has_name(line) && !number_length(line, count++))
            return false;
    if (count < 2)
        return false;
    memset(text, '\n', (size_t)(first - text));
    count = 0;
    for (char *line = first; *line; line = next_line(line))
        if (has_name(line))
            memset(line, ' ', number_length(line, count++));
    return true;
}

int gr_text_unnumber(char *text, gr_error *err)
{
    if (blank_numbers(text))
        return 0;
    char *line = text, first[GR_PLAIN_NAME];
    while (*line && !has_name(line))
        line = next_line(line);
    snprintf(first, sizeof first, "%.*s", (int)strcspn(line, LINE_ENDS), line);
    if (!*next_line(line) ||
        !gr_is_named(first, "?(id|index)+(class?(es)|label?(s)|categor@(y|ies)|name?(s))?(id)"))
        return 0;
    return gr_fail(err,
                   "its first line, '%s', may be a heading or class 0; remove it, or number the "
                   "classes, as in '0: person'",
                   first);
}
