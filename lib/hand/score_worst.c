/* The picture of the worst samples. Each keeps only its thumbnails. */
#include <grabar/compose.h>
#include <grabar/draw.h>
#include <grabar/sample.h>
#include <grabar/score.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TILE = 256, SAMPLES_PER_ROW = 2 };
enum { TRUTH, PREDICTION, ERRORS, VIEWS };

typedef struct {
    char key[GR_MAX_KEY];
    double rank;
    bool by_odsc;
    gr_image views[VIEWS];
} entry;

struct gr_worst {
    int count, capacity;
    entry entries[]; /* lowest first, with one spare */
};

gr_worst *gr_worst_new(int count, gr_error *err)
{
    count = GR_MAX(count, 1);
    gr_worst *worst = gr_alloc(1, sizeof *worst + ((size_t)count + 1) * sizeof(entry), err);
    if (worst)
        worst->capacity = count;
    return worst;
}

static void free_entry(entry *e)
{
    for (int view = 0; view < VIEWS; view++)
        gr_image_free(&e->views[view]);
}

void gr_worst_free(gr_worst *worst)
{
    for (int i = 0; worst && i < worst->count; i++)
        free_entry(&worst->entries[i]);
    free(worst);
}

int gr_worst_count(const gr_worst *worst)
{
    return worst->count;
}

static bool has_odsc(const gr_score_layers *in)
{
    return in->object && in->hand && in->mask && in->pred;
}

double gr_worst_rank(const gr_worst *worst, const gr_score_layers *layers, const gr_score *score)
{
    double rank = score->values[has_odsc(layers) ? GR_ODSC : GR_HAND_IOU];
    bool full = worst->count == worst->capacity;
    return full && rank >= worst->entries[worst->count - 1].rank ? NAN : rank;
}

static void tint(uint8_t *pixel, gr_color color)
{
    pixel[0] = (uint8_t)((pixel[0] * (255 - color.a) + color.r * color.a) / 255);
    pixel[1] = (uint8_t)((pixel[1] * (255 - color.a) + color.g * color.a) / 255);
    pixel[2] = (uint8_t)((pixel[2] * (255 - color.a) + color.b * color.a) / 255);
}

static void draw_errors(gr_image *view, const gr_score_layers *in)
{
    /* Indexed by the truth, then the prediction. */
    static const gr_color colors[2][2] = {{{0, 0, 0, 230}, {255, 60, 40, 255}},
                                          {{255, 225, 0, 255}, {255, 255, 255, 200}}};
    bool by_odsc = has_odsc(in);
    for (size_t i = 0; i < gr_image_area(view); i++) {
        bool truth = by_odsc ? in->mask->pixels[i] == GR_HAND : in->hand->pixels[i];
        bool predicted = by_odsc ? in->pred->pixels[i] == GR_HAND : in->pred_hand->pixels[i];
        bool counts = by_odsc ? in->hand->pixels[i] && in->object->pixels[4 * i + 3] >= GR_COVERED
                              : truth || predicted;
        tint(view->pixels + 3 * i, counts ? colors[truth][predicted] : (gr_color){70, 70, 70, 170});
    }
}

/* Draws over the frame that `view` holds. */
static int draw_view(gr_image *view, int which, const gr_score_layers *in, gr_error *err)
{
    if (which == ERRORS) {
        draw_errors(view, in);
        return 0;
    }
    if (has_odsc(in)) {
        gr_compose_layers layers = {
            .frame = view, .object = in->object, .occlusion = which == TRUTH ? in->mask : in->pred};
        return gr_compose(view, &layers, &(gr_compose_style){0}, err);
    }
    const gr_image *hand = which == TRUTH ? in->hand : in->pred_hand;
    for (size_t i = 0; i < gr_image_area(view); i++)
        if (!hand->pixels[i])
            tint(view->pixels + 3 * i, (gr_color){0, 70, 40, 190});
    return 0;
}

/* Without a frame, the true hand on grey stands in for one. */
static void draw_frame(gr_image *view, const gr_image *frame, const gr_image *hand)
{
    static const uint8_t skin[3] = {224, 172, 140}, wall[3] = {96, 96, 96};
    if (frame)
        gr_image_convert(view, frame);
    for (size_t i = 0; !frame && i < gr_image_area(view); i++)
        memcpy(view->pixels + 3 * i, hand->pixels[i] ? skin : wall, 3);
}

static int draw_views(entry *e, const gr_image *frame, const gr_score_layers *in, gr_error *err)
{
    int width = in->hand->width, height = in->hand->height, longest = GR_MAX(width, height);
    gr_image view;
    if ((frame && gr_image_expect(frame, "image", width, height, 3, err) < 0) ||
        gr_image_new(&view, width, height, 3, err) < 0)
        return -1;
    int rc = 0;
    for (int which = 0; which < VIEWS && rc == 0; which++) {
        gr_image *small = &e->views[which];
        draw_frame(&view, frame, in->hand);
        if (draw_view(&view, which, in, err) < 0 ||
            gr_image_new(small, GR_DIV_UP(width * TILE, longest), GR_DIV_UP(height * TILE, longest),
                         3, err) < 0 ||
            gr_image_resize(small, &view, NULL, err) < 0)
            rc = -1;
    }
    gr_image_free(&view);
    return rc;
}

int gr_worst_add(gr_worst *worst, const char *key, double rank, const gr_image *frame,
                 const gr_score_layers *layers, gr_error *err)
{
    entry fresh = {.rank = rank, .by_odsc = has_odsc(layers)};
    snprintf(fresh.key, sizeof fresh.key, "%s", key);
    if (draw_views(&fresh, frame, layers, err) < 0) {
        free_entry(&fresh);
        return -1;
    }
    int at = worst->count++;
    for (; at > 0 && worst->entries[at - 1].rank > rank; at--)
        worst->entries[at] = worst->entries[at - 1];
    worst->entries[at] = fresh;
    if (worst->count > worst->capacity)
        free_entry(&worst->entries[--worst->count]);
    return 0;
}

static int put_entry(gr_sheet *sheet, const entry *e, int place, gr_error *err)
{
    char truth[GR_MAX_KEY + 16], prediction[64];
    snprintf(truth, sizeof truth, "%s: truth", e->key);
    snprintf(prediction, sizeof prediction, "prediction: %s %.3f", e->by_odsc ? "ODSC" : "IoU",
             e->rank);
    const char *captions[VIEWS] = {truth, prediction, "red: wrongly hand; yellow: missed"};
    for (int view = 0; view < VIEWS; view++)
        if (gr_sheet_put(sheet, place % SAMPLES_PER_ROW * VIEWS + view, place / SAMPLES_PER_ROW,
                         &e->views[view], captions[view], err) < 0)
            return -1;
    return 0;
}

int gr_worst_draw(gr_image *out, const gr_worst *worst, gr_error *err)
{
    *out = (gr_image){0};
    if (!worst->count)
        return gr_fail(err, "no sample has an ODSC or a hand IoU to be ranked by");
    int tile_height = 1;
    for (int i = 0; i < worst->count; i++)
        tile_height = GR_MAX(tile_height, worst->entries[i].views[0].height);
    gr_sheet sheet;
    int rc = gr_sheet_new(&sheet, GR_MIN(worst->count, SAMPLES_PER_ROW) * VIEWS,
                          GR_DIV_UP(worst->count, SAMPLES_PER_ROW), TILE, tile_height, err);
    for (int i = 0; i < worst->count && rc == 0; i++)
        rc = put_entry(&sheet, &worst->entries[i], i, err);
    if (rc == 0)
        rc = gr_image_copy(out, &sheet.image, err);
    gr_sheet_free(&sheet);
    return rc;
}
