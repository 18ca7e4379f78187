/* A marker to print: with its quiet zone, a line to cut along, and a caption that gives its size.
 */
#include <grabar/marker.h>

#include "base/draft.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum { QUIET_CELLS = 1, PDF_OBJECTS = 4 };

/* In millimetres. The page is as wide as A4 and as high as Letter, so that both take it unscaled.
 */
static const double PAGE_WIDTH = 210, PAGE_HEIGHT = 279.4, PAGE_MARGIN = 10, CAPTION_ROOM = 10;
static const double LEAST_SIZE = 5, MOST_SIZE = 2000;

typedef struct {
    gr_image cells; /* a pixel for each, with the quiet zone */
    double cell, side;
    char caption[128];
} design;

static bool is_black(const design *d, int column, int row)
{
    return !*gr_image_at(&d->cells, column, row);
}

/* The cells are one path, or a viewer would show seams between them. */
static void write_svg(FILE *out, const design *d)
{
    double width = GR_MAX(d->side, 110) + 4, height = d->side + CAPTION_ROOM + 2;
    int count = d->cells.width;
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%gmm\" height=\"%gmm\" "
            "viewBox=\"0 0 %g %g\">\n<rect width=\"%g\" height=\"%g\" fill=\"#fff\"/>\n"
            "<text x=\"2\" y=\"%g\" font-family=\"sans-serif\" font-size=\"3\">%s</text>\n"
            "<g transform=\"translate(2 2) scale(%.7g)\">\n<rect width=\"%d\" height=\"%d\" "
            "fill=\"none\" stroke=\"#ccc\" stroke-width=\"%g\"/>\n<path d=\"",
            width, height, width, height, width, height, d->side + 8, d->caption, d->cell, count,
            count, 0.1 / d->cell);
    for (int i = 0; i < count * count; i++)
        if (is_black(d, i % count, i / count))
            fprintf(out, "M%d %dh1v1h-1z", i % count, i / count);
    fputs("\"/>\n</g>\n</svg>\n", out);
}

static void write_pdf(FILE *out, const design *d)
{
    const double points = 72 / 25.4;
    double width = GR_MAX(PAGE_WIDTH, d->side + 2 * PAGE_MARGIN);
    double height = GR_MAX(PAGE_HEIGHT, d->side + 2 * PAGE_MARGIN + CAPTION_ROOM);
    double left = (width - d->side) / 2, top = (height + d->side + CAPTION_ROOM) / 2;
    int count = d->cells.width;
    long places[PDF_OBJECTS + 1];
    fputs("%PDF-1.6\n", out);
    places[0] = ftell(out);
    fputs("1 0 obj <</Type/Catalog/Pages 2 0 R/ViewerPreferences<</PrintScaling/None>>>> endobj\n",
          out);
    places[1] = ftell(out);
    fputs("2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n", out);
    places[2] = ftell(out);
    fprintf(out,
            "3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 %.3f %.3f]/Contents 4 0 R/Resources"
            "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n",
            width * points, height * points);
    places[3] = ftell(out);
    fputs("4 0 obj <</Length 5 0 R>> stream\n", out);
    long start = ftell(out);
    fprintf(out,
            "%.6f 0 0 %.6f 0 0 cm BT /F 3 Tf %.3f %.3f Td (%s) Tj ET\n"
            "%.6f 0 0 %.6f %.3f %.3f cm 0.8 G %.5f w 0 0 %d %d re S\n",
            points, points, width / 2 - 48, top - d->side - 6, d->caption, d->cell, -d->cell, left,
            top, 0.1 / d->cell, count, count);
    for (int i = 0; i < count * count; i++)
        if (is_black(d, i % count, i / count))
            fprintf(out, "%d %d 1 1 re\n", i % count, i / count);
    long length = ftell(out) + 1 - start;
    fputs("f\nendstream endobj\n", out);
    places[4] = ftell(out);
    fprintf(out, "5 0 obj %ld endobj\n", length);
    long table = ftell(out);
    fputs("xref\n0 6\n0000000000 65535 f \n", out);
    for (size_t i = 0; i < GR_COUNT(places); i++)
        fprintf(out, "%010ld 00000 n \n", places[i]);
    fprintf(out, "trailer <</Size 6/Root 1 0 R>>\nstartxref\n%ld\n%%%%EOF\n", table);
}

static void write_number(uint8_t *at, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> (24 - 8 * i));
}

/* At about 300 dots an inch, which a pHYs chunk after the header states exactly. */
static int write_png(FILE *out, const design *d, gr_dictionary dictionary, int id, gr_error *err)
{
    enum { HEADER_BYTES = 33, MOST_CELL_PIXELS = 400 };
    int cell = GR_MIN((int)lround(d->cell * 300 / 25.4), MOST_CELL_PIXELS);
    gr_image picture;
    size_t size;
    if (gr_marker_draw(&picture, dictionary, id, cell, QUIET_CELLS, err) < 0)
        return -1;
    uint8_t *png = gr_png_encode(&picture, NULL, GR_PNG_FAST, &size, err);
    gr_image_free(&picture);
    if (!png)
        return -1;
    uint8_t chunk[21] = {0, 0, 0, 9, 'p', 'H', 'Y', 's', [16] = 1};
    write_number(chunk + 8, (uint32_t)lround(1000 * cell / d->cell));
    memcpy(chunk + 12, chunk + 8, 4);
    write_number(chunk + 17, libdeflate_crc32(0, chunk + 4, 13));
    fwrite(png, 1, HEADER_BYTES, out);
    fwrite(chunk, 1, sizeof chunk, out);
    fwrite(png + HEADER_BYTES, 1, size - HEADER_BYTES, out);
    free(png);
    return 0;
}

int gr_marker_print(const char *path, gr_dictionary dictionary, int id, float size, gr_error *err)
{
    bool pdf = gr_has_extension(path, "pdf"), svg = gr_has_extension(path, "svg");
    float millimetres = size * 1000;
    if (!pdf && !svg && !gr_has_extension(path, "png"))
        return gr_fail(err, "cannot print a marker to '%s': name a .pdf, .svg or .png", path);
    if (!(millimetres >= LEAST_SIZE && millimetres <= MOST_SIZE))
        return gr_fail(err, "cannot print a marker of %g m: its size is in metres, from %g to %g",
                       size, LEAST_SIZE / 1000, MOST_SIZE / 1000);
    design d = {.cell = (double)millimetres / (dictionary.side + 2)};
    if (gr_marker_draw(&d.cells, dictionary, id, 1, QUIET_CELLS, err) < 0)
        return -1;
    d.side = d.cell * d.cells.width;
    snprintf(d.caption, sizeof d.caption,
             "ArUco %dx%d_%d, id %d. Printed at 100%%, the black square is %g mm wide.",
             dictionary.side, dictionary.side, dictionary.count, id, millimetres);
    /* In memory, since a PDF's table needs places that a pipe cannot tell. */
    gr_draft draft;
    gr_bytes bytes = {0};
    int rc = gr_draft_open(&draft, err);
    if (rc == 0) {
        if (pdf || svg)
            (pdf ? write_pdf : write_svg)(draft.out, &d);
        else
            rc = write_png(draft.out, &d, dictionary, id, err);
        rc = gr_draft_close(&bytes, &draft, rc, err);
    }
    if (rc == 0)
        rc = gr_file_write(path, bytes.data, bytes.size, GR_NO_SYNC, err);
    gr_bytes_free(&bytes);
    gr_image_free(&d.cells);
    return rc;
}
