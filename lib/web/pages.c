#include "pages.h"

#include <b64/cencode.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *text;
} PAGES[] = {
#include "pages.inc"
};

static const char *const TYPES[][2] = {
    {"html", "text/html;charset=utf-8"},
    {"css", "text/css;charset=utf-8"},
    {"js", "text/javascript;charset=utf-8"},
    {"svg", "image/svg+xml"},
};

#define POLICY                                                                      \
    "  <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; " \
    "script-src data: 'unsafe-inline'; style-src data:; img-src data:\">\n"
#define IMPORT " from \"./"

/* Its index, or -1. */
static int find_page(const char *name, size_t length)
{
    for (size_t i = 0; i < GR_COUNT(PAGES); i++)
        if (!strncmp(PAGES[i].name, name, length) && !PAGES[i].name[length])
            return (int)i;
    return -1;
}

const char *gr_page_text(const char *name)
{
    int page = find_page(name, strlen(name));
    return page < 0 ? NULL : PAGES[page].text;
}

const char *gr_page_type(const char *name)
{
    for (size_t i = 0; i < GR_COUNT(TYPES); i++)
        if (gr_has_extension(name, TYPES[i][0]))
            return TYPES[i][1];
    return "text/plain";
}

/* On one line, as a URL in JSON must be. */
static void put_base64(FILE *out, const void *data, size_t size)
{
    enum { PIECE = 48 }; /* libb64 breaks a line after 54 bytes */
    for (size_t done = 0; done < size; done += PIECE) {
        char text[2 * PIECE];
        base64_encodestate state;
        base64_init_encodestate(&state);
        int length = base64_encode_block((const char *)data + done, (int)GR_MIN(size - done, PIECE),
                                         text, &state);
        length += base64_encode_blockend(text + length, &state);
        fwrite(text, 1, (size_t)length - (text[length - 1] == '\n'), out);
    }
}

/* A module in a data URL has no folder, so it must import the others by bare names. */
static int put_url(FILE *out, int page, bool *imported, gr_error *err)
{
    gr_bytes bare = {0};
    const char *text = PAGES[page].text;
    int rc = 0;
    for (const char *at; rc == 0 && (at = strstr(text, IMPORT)); text = at + strlen(IMPORT)) {
        const char *name = at + strlen(IMPORT);
        int other = find_page(name, strcspn(name, "\""));
        if (other >= 0)
            imported[other] = true;
        rc = gr_bytes_append(&bare, text, (size_t)(name - text) - strlen("./"), err);
    }
    if (rc == 0 && (rc = gr_bytes_append(&bare, text, strlen(text), err)) == 0) {
        fprintf(out, "data:%s;base64,", gr_page_type(PAGES[page].name));
        put_base64(out, bare.data, bare.size);
    }
    gr_bytes_free(&bare);
    return rc;
}

/* The script, and all that it imports. */
static int put_modules(FILE *out, int script, gr_error *err)
{
    bool wanted[GR_COUNT(PAGES)] = {0}, written[GR_COUNT(PAGES)] = {0};
    wanted[script] = true;
    fputs("<script type=\"importmap\">{\"imports\": {", out);
    for (int page = 0; page < (int)GR_COUNT(PAGES); page++) {
        if (!wanted[page] || written[page])
            continue;
        fprintf(out, "%s\n\"%s\": \"", page == script ? "" : ",", PAGES[page].name);
        if (put_url(out, page, wanted, err) < 0)
            return -1;
        fputc('"', out);
        written[page] = true;
        page = -1;
    }
    fprintf(out, "}}</script>\n<script type=\"module\">import \"%s\";</script>\n",
            PAGES[script].name);
    return 0;
}

/* A line names at most one other file, in its first src or href. */
static int put_line(FILE *out, const char *line, size_t length, gr_error *err)
{
    const char *src = memmem(line, length, " src=\"", 6), *link = memmem(line, length, "ref=\"", 5);
    const char *name = src ? src + 6 : link ? link + 5 : line;
    int page = name > line ? find_page(name, strcspn(name, "\"")) : -1;
    if (page >= 0 && gr_has_extension(PAGES[page].name, "js"))
        return put_modules(out, page, err);
    fwrite(line, 1, (size_t)(name - line), out);
    if (page >= 0) {
        if (put_url(out, page, (bool[GR_COUNT(PAGES)]){0}, err) < 0)
            return -1;
        name += strlen(PAGES[page].name);
    }
    fwrite(name, 1, (size_t)(line + length - name), out);
    if (memmem(line, length, "<meta charset", 13))
        fputs(POLICY, out);
    return 0;
}

int gr_pack_begin(FILE *out, const char *home, gr_error *err)
{
    for (const char *line = gr_page_text(home); strncmp(line, "</body>", 7) != 0;) {
        size_t length = strcspn(line, "\n") + 1;
        if (put_line(out, line, length, err) < 0)
            return -1;
        line += length;
    }
    return 0;
}

/* Users' text is in the page only as base64, where no browser can take it for markup. */
int gr_pack_resource(FILE *out, const char *name, const gr_bytes *bytes, gr_error *err)
{
    struct libdeflate_compressor *gzip = libdeflate_alloc_compressor(3);
    size_t room = libdeflate_gzip_compress_bound(gzip, bytes->size);
    void *packed = gzip ? malloc(room) : NULL;
    if (packed) {
        fprintf(out, "<script type=\"application/gzip\" data-resource=\"%s\">", name);
        put_base64(out, packed,
                   libdeflate_gzip_compress(gzip, bytes->data, bytes->size, packed, room));
        fputs("</script>\n", out);
    }
    int rc = packed ? 0 : gr_fail(err, "out of memory");
    libdeflate_free_compressor(gzip);
    free(packed);
    return rc;
}

void gr_pack_end(FILE *out)
{
    fputs("</body>\n</html>\n", out);
}
