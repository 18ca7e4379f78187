/* Cutting a hand out of its photo. The stand-in says where it roughly is, and so what colours it
 * and its surroundings have; those, a model's guess and the photo's edges settle the outline. */
#include "joints_edges.h"

#include <stdlib.h>
#include <string.h>

enum { LEVELS = 16, HUES = 32, COLORS = LEVELS * HUES * HUES };

/* Millimetres from the stand-in, past which the photo is not looked at. */
#define SURROUNDINGS 70.0f
/* The log odds that a model's certainty adds or takes. Colour gives up to 5. */
#define MODEL_ODDS 4.0f

typedef struct {
    hand_view *view;
    const gr_image *guess;
    uint16_t *colors; /* each pixel's bin */
    gr_map outside;   /* millimetres from the stand-in's outline; negative inside */
    gr_map limb;      /* 1 if the nearest part of it is the arm, and else 0 */
    gr_image skin;    /* how much each pixel looks like the hand: 128 + 16 times the log odds */
    float counts[2][COLORS], spare[COLORS];
} cutter;

/* Hue is divided by brightness, as shadow changes that much more than it does the hue. */
static uint16_t color_bin(const uint8_t *rgb)
{
    float level = (float)(rgb[0] + rgb[1] + rgb[2]) / 3, scale = 0.6f * HUES / (level + 25);
    int red = (int)(HUES / 2.5f + (float)(rgb[0] - rgb[1]) * scale);
    int yellow = (int)(HUES / 2.5f + (float)(rgb[1] - rgb[2]) * scale);
    return (uint16_t)(((int)level * LEVELS / 256 * HUES + GR_CLAMP(red, 0, HUES - 1)) * HUES +
                      GR_CLAMP(yellow, 0, HUES - 1));
}

static void smooth_counts(float *counts, float *spare, int stride, int size, float share)
{
    memcpy(spare, counts, COLORS * sizeof *counts);
    for (int i = 0; i < COLORS; i++) {
        int place = i / stride % size;
        counts[i] += share * (spare[place ? i - stride : i] +
                              spare[place < size - 1 ? i + stride : i] - 2 * spare[i]);
    }
}

/* `hand` is the last cut, or NULL to go by the stand-in alone. */
static void learn_colors(cutter *cut, const gr_image *hand)
{
    size_t area = gr_image_area(&cut->skin);
    float totals[2] = {1, 1};
    memset(cut->counts, 0, sizeof cut->counts);
    for (size_t i = 0; i < area; i++) {
        float outside = cut->outside.values[i];
        bool on_arm = cut->limb.values[i] > 0;
        bool is_skin = hand ? hand->pixels[i] : outside < -2.5f && !on_arm;
        bool is_other = outside < SURROUNDINGS &&
                        (hand ? !is_skin && outside > 0 : outside > (on_arm ? 22.0f : 7.0f));
        if (is_skin || is_other) {
            cut->counts[is_skin][cut->colors[i]]++;
            totals[is_skin]++;
        }
    }
    for (int side = 0; side < 2; side++) {
        smooth_counts(cut->counts[side], cut->spare, 1, HUES, 0.12f);
        smooth_counts(cut->counts[side], cut->spare, HUES, HUES, 0.12f);
        smooth_counts(cut->counts[side], cut->spare, HUES * HUES, LEVELS, 0.25f);
    }
    /* A colour that neither has shown, such as a sleeve's, is more likely not to be skin. */
    for (int i = 0; i < COLORS; i++) {
        float odds =
            logf((cut->counts[1][i] / totals[1] + 1e-5f) / (cut->counts[0][i] / totals[0] + 1e-4f));
        cut->spare[i] = 128 + 16 * GR_CLAMP(odds, -5.0f, 5.0f);
    }
    for (size_t i = 0; i < area; i++)
        cut->skin.pixels[i] = (uint8_t)cut->spare[cut->colors[i]];
}

static int measure_standin(cutter *cut, gr_standin *standin, gr_error *err)
{
    hand_view *view = cut->view;
    size_t area = gr_image_area(&view->photo);
    if (gr_standin_draw(standin, &view->depth, &view->arm, err) < 0)
        return -1;
    for (size_t i = 0; i < area; i++) {
        bool inside = view->depth.values[i] > 0;
        view->values.values[i] = inside ? 1 : -1;
        cut->limb.values[i] = view->arm.pixels[i] ? 1 : 0;
        cut->outside.values[i] = inside ? 0 : SURROUNDINGS;
    }
    gr_spread(&cut->limb, &cut->outside, view, 0);
    gr_distance_to_change(view, 10);
    for (size_t i = 0; i < area; i++)
        if (view->depth.values[i] > 0)
            cut->outside.values[i] = -view->costs.values[i];
    return 0;
}

/* The log odds of skin from place alone. The arm is only guessed, and may be in a sleeve. */
static float odds_of_place(float outside, bool on_arm, float doubt)
{
    float odds = on_arm ? (8 - outside) / 7 : -outside / (0.5f * doubt);
    return on_arm ? GR_MIN(odds, 0.3f) : odds;
}

static void decide(gr_image *hand, cutter *cut, float doubt)
{
    const float sure = 3.5f;
    hand_view *view = cut->view;
    size_t area = gr_image_area(hand);
    for (size_t i = 0; i < area; i++) {
        float odds = ((float)cut->skin.pixels[i] - 128) / 16 +
                     odds_of_place(cut->outside.values[i], cut->limb.values[i] > 0, doubt);
        odds += cut->guess ? MODEL_ODDS * ((float)cut->guess->pixels[i] / 127.5f - 1) : 0;
        view->values.values[i] = odds;
        view->costs.values[i] = 4 * GR_MAX(sure - fabsf(odds), 0.0f);
    }
    gr_spread(&view->values, &view->costs, view, 0.35f);
    for (size_t i = 0; i < area; i++)
        hand->pixels[i] = view->values.values[i] > 0 ? 255 : 0;
}

static void drop_islands(gr_image *hand, cutter *cut)
{
    hand_view *view = cut->view;
    size_t area = gr_image_area(hand);
    for (size_t i = 0; i < area; i++) {
        bool anchored = cut->outside.values[i] < 0 && cut->limb.values[i] == 0;
        view->costs.values[i] = !hand->pixels[i] ? WALL : anchored ? 0 : INFINITY;
    }
    gr_spread(NULL, &view->costs, view, 1e-6f);
    for (size_t i = 0; i < area; i++)
        if (view->costs.values[i] == INFINITY)
            hand->pixels[i] = 0;
}

static int cut_out(gr_image *hand, cutter *cut, gr_standin *standin, float doubt, gr_error *err)
{
    const hand_view *view = cut->view;
    for (size_t i = 0, area = gr_image_area(hand); i < area; i++)
        cut->colors[i] = color_bin(view->photo.pixels + 3 * i);
    if (measure_standin(cut, standin, err) < 0)
        return -1;
    learn_colors(cut, NULL);
    gr_image_threshold(hand, &cut->skin, 128);
    gr_standin_aim_arm(standin, hand);
    if (measure_standin(cut, standin, err) < 0)
        return -1;
    for (int round = 0; round < 2; round++) {
        learn_colors(cut, round ? hand : NULL);
        if (gr_image_blur(&cut->skin, 0.7f / view->millimetres, err) < 0)
            return -1;
        decide(hand, cut, doubt);
        if (gr_mask_median(hand, GR_MIN((int)(3 / view->millimetres) | 1, 255), err) < 0)
            return -1;
        drop_islands(hand, cut);
    }
    return 0;
}

int gr_cut_out_hand(gr_image *hand, hand_view *view, gr_standin *standin, const gr_image *guess,
                    float doubt, gr_error *err)
{
    int width = hand->width, height = hand->height, status = -1;
    cutter *cut = gr_alloc(1, sizeof *cut, err);
    if (!cut)
        return -1;
    cut->view = view;
    cut->guess = guess;
    cut->colors = gr_alloc(gr_image_area(hand), sizeof *cut->colors, err);
    if (cut->colors && gr_map_new(&cut->outside, width, height, err) == 0 &&
        gr_map_new(&cut->limb, width, height, err) == 0 &&
        gr_image_new(&cut->skin, width, height, 1, err) == 0)
        status = cut_out(hand, cut, standin, doubt, err);
    free(cut->colors);
    gr_map_free(&cut->outside);
    gr_map_free(&cut->limb);
    gr_image_free(&cut->skin);
    free(cut);
    return status;
}
