#include <grabar/text.h>

#include <math.h>
#include <stdarg.h>
#include <string.h>

/* 0 unless a whole character, in its shortest form, starts here. */
static size_t character_length(const char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t code = (uint8_t)*text;
    if (code < 0xc0 || code > 0xf4)
        return code < 0x80;
    size_t length = code >= 0xf0 ? 4 : code >= 0xe0 ? 3 : 2;
    code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    return code >= least[length] && code <= 0x10ffff && code >> 11 != 0xd800 >> 11 ? length : 0;
}

bool gr_is_utf8(const char *text)
{
    for (size_t length; *text; text += length)
        if (!(length = character_length(text)))
            return false;
    return true;
}

int gr_copy_text(char **out, const char *text, gr_error *err)
{
    *out = text ? strdup(text) : NULL;
    return text && !*out ? gr_fail(err, "out of memory") : 0;
}

void gr_list_add(char *list, size_t size, const char *separator, const char *format, ...)
{
    size_t used = strlen(list);
    snprintf(list + used, size - used, "%s", used ? separator : "");
    used += strlen(list + used);
    va_list args;
    va_start(args, format);
    vsnprintf(list + used, size - used, format, args);
    va_end(args);
}

void gr_put_json_text(FILE *file, const char *text)
{
    putc('"', file);
    while (*text) {
        size_t length = character_length(text);
        if (!length)
            fputs("\\ufffd", file);
        else if (*text == '"' || *text == '\\')
            fprintf(file, "\\%c", *text);
        else if ((uint8_t)*text < ' ')
            fprintf(file, "\\u%04x", *text);
        else
            fwrite(text, 1, length, file);
        text += GR_MAX(length, 1);
    }
    putc('"', file);
}

void gr_put_json_number(FILE *file, double number, int digits)
{
    if (isfinite(number))
        fprintf(file, "%.*g", digits, number);
    else
        fputs("null", file);
}

void gr_put_csv_text(FILE *file, const char *text)
{
    bool quoted = strpbrk(text, ",;\"\r\n\t");
    if (quoted)
        putc('"', file);
    if (*text && strchr("=+-@\t\r", *text))
        putc('\'', file);
    for (; *text; text++) {
        if (*text == '"')
            putc('"', file);
        putc(*text, file);
    }
    if (quoted)
        putc('"', file);
}
