#include <grabar/file.h>
#include <grabar/parse.h>

#include <expat.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK = 1 << 20, MAX_DEPTH = 256 };

typedef struct {
    const gr_xml_handler *handler;
    XML_Parser parser;
    gr_bytes text;
    int depth;
    bool failed;
    gr_error *err;
} reading;

static void check(reading *r, int rc)
{
    if (rc >= 0)
        return;
    r->failed = true;
    gr_error_prefix(r->err, "line %lu", XML_GetCurrentLineNumber(r->parser));
    XML_StopParser(r->parser, XML_FALSE);
}

/* Expat may call these a few more times after it was stopped. */
static void on_open(void *context, const char *name, const char **attributes)
{
    reading *r = context;
    r->text.size = 0;
    if (!r->failed && r->depth == MAX_DEPTH)
        check(r, gr_fail(r->err, "the XML is nested more than %d deep", MAX_DEPTH));
    if (!r->failed)
        check(r, r->handler->open(r->handler->context, name, attributes, r->depth++, r->err));
}

static void on_close(void *context, const char *name)
{
    reading *r = context;
    const char *text = r->text.size ? (const char *)r->text.data : "";
    if (!r->failed)
        check(r, r->handler->close(r->handler->context, name, text, --r->depth, r->err));
    r->text.size = 0;
}

static void on_text(void *context, const char *text, int length)
{
    reading *r = context;
    if (!r->failed)
        check(r, gr_bytes_append(&r->text, text, (size_t)length, r->err));
}

int gr_xml_read(const void *data, size_t size, const gr_xml_handler *handler, gr_error *err)
{
    reading r = {.handler = handler, .parser = XML_ParserCreate(NULL), .err = err};
    if (!r.parser)
        return gr_fail(err, "out of memory");
    XML_SetUserData(r.parser, &r);
    XML_SetElementHandler(r.parser, on_open, on_close);
    XML_SetCharacterDataHandler(r.parser, on_text);
    bool sound = true;
    for (size_t at = 0; sound && at <= size; at += CHUNK)
        sound = XML_Parse(r.parser, (const char *)data + at, (int)GR_MIN(size - at, CHUNK),
                          size - at < CHUNK) == XML_STATUS_OK;
    if (!sound && !r.failed)
        gr_error_set(err, "the XML is cut short or malformed at line %lu: %s",
                     XML_GetCurrentLineNumber(r.parser),
                     XML_ErrorString(XML_GetErrorCode(r.parser)));
    XML_ParserFree(r.parser);
    gr_bytes_free(&r.text);
    return sound ? 0 : -1;
}

const char *gr_xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (!strcmp(*attributes, name))
            return attributes[1];
    return NULL;
}

int gr_xml_number(double *out, const char **attributes, const char *name, gr_error *err)
{
    const char *text = gr_xml_attribute(attributes, name);
    if (!text)
        return gr_fail(err, "the attribute '%s' is missing", name);
    char *end;
    *out = strtod(text, &end);
    if (end == text || end[strspn(end, " ")] || !isfinite(*out))
        return gr_fail(err, "%s=\"%.40s\" is not a number", name, text);
    return 0;
}
