/* The foreground probability.
 *
 * Each pixel votes with its log-odds of being in front, which Eq. 2 makes the gap in depth. Votes
 * spread along paths of like colour within a class, and across the class's outline only as far as
 * the segmenter doubts it; so an outline that is a little off moves to the picture's own edge.
 * Averaging log-odds, and not probabilities, lets a majority win outright and leave no ghost. */
#include "guess_depth.h"
#include "region.h"

#include <stdlib.h>

enum { MARGIN = 24, STRIP = 64, MOST_DIFFERENCE = 3 * 255 };
enum { MAYBE_IN_FRONT = 64 }; /* log-odds as a byte, on which SURE either way is 0 and 255 */

#define SURE 8.0f             /* the log-odds that no vote exceeds */
#define RELATIVE_SPREAD 0.05f /* depth from motion is wrong in proportion to itself */
#define ANTIALIASING 0.5f
/* Sums of the three channels' differences: an edge, and what is no longer the same thing. */
#define EDGE 45.0f
#define CHANGED 70.0f
/* The weights of lesser votes. */
#define GUESSED 0.2f
#define ASSUMED 0.05f
#define BESIDE_OBJECT 0.02f
#define IN_DOUBT 0.25f
#define NOT_IN_FRONT 1e-4f

typedef float ballot __attribute__((vector_size(16)));
enum { ODDS, ODDS_WEIGHT, FRONT, FRONT_WEIGHT }; /* two weighted sums, and their weights */

typedef struct {
    float right, down;
} links;

/* For one category, by the byte of uncertainty. Visibilities are as the result's bytes. */
typedef struct {
    bool can_hide;
    float prior_odds, front[256], behind[256];
} category_rules;

typedef struct {
    const gr_outdoor_layers *in;
    const gr_outdoor_style *style;
    const gr_foreground_memory *past;
    gr_rect box;
    category_rules rules[GR_CATEGORY_COUNT];
    const category_rules *rules_of[GR_CLASS_IDS];
    float passing[MOST_DIFFERENCE + 1]; /* the share of a vote that crosses a step of colour */
    float usual_depth;                  /* of the object */
    uint8_t probabilities[256];
    gr_map guesses;
    /* Of the box. */
    gr_image looks;   /* RGB and the class */
    gr_image doubts;  /* the uncertainty */
    gr_image beliefs; /* log-odds, and the two visibilities */
    gr_image result;
    ballot *ballots;
    links *links;
} election;

gr_outdoor_style gr_outdoor_defaults(void)
{
    return (gr_outdoor_style){
        .categories = {[GR_CATEGORY_BACKGROUND] = {{10, 10}, {10, 10}, 0},
                       [GR_CATEGORY_SIMPLE] = {{0.0005f, 0.001f}, {5, 4}, 0.1f},
                       [GR_CATEGORY_COMPLEX] = {{1.5f, 1}, {4, 2.5f}, 0.4f}},
        .smoothing = -1,
        .softness = -1,
        .opaque = 3.2f, /* just under what a doubtful tree behind it asks for */
        .steadiness = 0.6f};
}

void gr_foreground_forget(gr_foreground_memory *memory)
{
    gr_image_free(&memory->looks);
    gr_image_free(&memory->beliefs);
    *memory = (gr_foreground_memory){0};
}

/* Eq. 5. */
static float visibility_byte(const float levels[2], float doubt)
{
    float visibility = levels[0] / 2 + ((1 - doubt) * levels[0] + doubt * levels[1]) / 2;
    return 255 * sqrtf(fminf(visibility / GR_MOST_VISIBLE, 1));
}

static void set_rules(election *e)
{
    const gr_outdoor_style *style = e->style;
    for (int c = 0; c < GR_CATEGORY_COUNT; c++) {
        const gr_category_style *own = &style->categories[c];
        category_rules *rules = &e->rules[c];
        rules->can_hide = own->front[0] < own->behind[0];
        rules->prior_odds = e->in->classes ? logf(own->prior) - logf(1 - own->prior) : -SURE;
        /* Where an outline moves out over the background, it is that of something solid. */
        const float *front = style->categories[rules->can_hide ? c : GR_CATEGORY_SIMPLE].front;
        for (int i = 0; i < 256; i++) {
            float doubt = style->method == GR_BLEND_BISTABLE ? 0 : (float)i / 255;
            rules->front[i] = visibility_byte(front, doubt);
            rules->behind[i] = visibility_byte(own->behind, doubt);
        }
    }
    for (int id = 0; id < GR_CLASS_IDS; id++)
        e->rules_of[id] =
            &e->rules[e->in->classes ? e->in->table->categories[id] : GR_CATEGORY_SIMPLE];
    float reach = style->smoothing;
    if (reach < 0)
        reach = sqrtf((float)gr_image_area(e->in->frame)) / 90;
    for (int i = 0; i <= MOST_DIFFERENCE && reach > 0; i++)
        e->passing[i] = expf(-fminf(1 / reach + (float)(i * i) / (EDGE * EDGE), 20));
    for (int i = 0; i < 256; i++)
        e->probabilities[i] =
            (uint8_t)(255 / (1 + expf(SURE - (float)i * (2 * SURE / 255))) + 0.5f);
}

static size_t place_in_frame(const election *e, int x, int y)
{
    int width = e->in->frame->width;
    return (size_t)(e->box.y + y) * (size_t)width + (size_t)gr_wrap_column(e->box.x + x, width);
}

static float usual_depth(const election *e)
{
    double sum = 0, count = 0;
    for (int step = 4; step && count == 0; step /= 4)
        for (int y = 0; y < e->box.height; y += step)
            for (int x = 0; x < e->box.width; x += step) {
                float depth = e->in->object_depth->values[place_in_frame(e, x, y)];
                sum += depth;
                count += depth > 0;
            }
    return count > 0 ? (float)(sum / count) : 0;
}

static int difference(gr_color a, gr_color b)
{
    return abs(a.r - b.r) + abs(a.g - b.g) + abs(a.b - b.b);
}

typedef struct {
    float odds, front, behind; /* each as its byte */
    float weight;
} opinion;

static opinion judge(const election *e, size_t at, const category_rules *rules, uint8_t doubt)
{
    float real = e->in->depth->values[at], object = e->in->object_depth->values[at];
    float sureness = 1 - (float)doubt / 255, weight = sureness * sureness + IN_DOUBT, odds = -SURE;
    if (!(object > 0)) {
        object = e->usual_depth;
        weight *= BESIDE_OBJECT;
    }
    if (rules->can_hide && object > 0) {
        if (!(real > 0)) {
            real = e->guesses.values ? e->guesses.values[at] : 0;
            weight *= real > 0 ? GUESSED : ASSUMED;
        }
        float spread = e->style->spread > 0 ? e->style->spread : RELATIVE_SPREAD * object;
        odds = real > 0 ? (object - real) / spread : rules->prior_odds;
        odds = GR_CLAMP(odds, -SURE, SURE);
    }
    return (opinion){(odds + SURE) * (127.5f / SURE), rules->front[doubt], rules->behind[doubt],
                     weight};
}

/* Mixes in what was believed of the same point a frame ago, if it still looks the same. This comes
 * before the votes spread, so that a chance likeness is outvoted and leaves no speck. */
static void recall(opinion *now, const election *e, gr_color look, int x, int y, size_t at)
{
    const gr_foreground_memory *past = e->past;
    gr_vec2 moved = e->in->back_flow.vectors ? e->in->back_flow.vectors[at] : (gr_vec2){0};
    float column = (float)(e->box.x + x - past->box.x) + moved.x;
    float row = (float)(e->box.y + y - past->box.y) + moved.y;
    float last = (float)(past->box.width - 1), round = (float)past->width;
    if (e->in->wraps && (column < 0 || column > last))
        column -= round * floorf(column / round);
    if (!(column >= 0 && column <= last && row >= 0 && row <= (float)(past->box.height - 1)))
        return;
    pixel_taps taps = taps_at(&past->beliefs, column, row);
    gr_color then = color_at(&past->beliefs, &taps);
    if (then.r == 0 && now->odds == 0)
        return;
    float likeness = 1.5f * (1 - (float)difference(look, color_at(&past->looks, &taps)) / CHANGED);
    float share = e->style->steadiness * GR_CLAMP(likeness, 0.0f, 1.0f);
    now->odds += share * ((float)then.r - now->odds);
    now->front += share * ((float)then.g - now->front);
    now->behind += share * ((float)then.b - now->behind);
}

static void vote_row(void *context, int y, int thread)
{
    (void)thread;
    const election *e = context;
    const gr_outdoor_layers *in = e->in;
    gr_color *looks = (gr_color *)gr_image_at(&e->looks, 0, y);
    uint8_t *doubts = gr_image_at(&e->doubts, 0, y), *beliefs = gr_image_at(&e->beliefs, 0, y);
    ballot *ballots = e->ballots + (size_t)y * (size_t)e->box.width;
    for (int x = 0; x < e->box.width; x++) {
        size_t at = place_in_frame(e, x, y);
        const uint8_t *rgb = in->frame->pixels + 3 * at;
        gr_color look = {rgb[0], rgb[1], rgb[2], in->classes ? in->classes->pixels[at] : 0};
        uint8_t doubt = in->uncertainty ? in->uncertainty->pixels[at] : 0;
        opinion own = judge(e, at, e->rules_of[look.a], doubt);
        if (e->past)
            recall(&own, e, look, x, y, at);
        float say = own.odds > MAYBE_IN_FRONT ? own.weight : NOT_IN_FRONT * own.weight;
        ballots[x] = (ballot){own.weight * own.odds, own.weight, say * own.front, say};
        beliefs[4 * x + 2] = (uint8_t)(own.behind + 0.5f);
        looks[x] = look;
        doubts[x] = doubt;
    }
}

static inline float link_between(const election *e, size_t a, size_t b)
{
    const gr_color *looks = (const gr_color *)e->looks.pixels;
    float passing = e->passing[difference(looks[a], looks[b])];
    if (looks[a].a == looks[b].a)
        return passing;
    float doubt = (float)(e->doubts.pixels[a] + e->doubts.pixels[b]) / 255;
    return passing * GR_MIN(doubt, 1.0f);
}

/* The two sweeps leave at each place the sum of all votes, each times the links on its way there.
 */
static void spread_across(void *context, int y, int thread)
{
    (void)thread;
    const election *e = context;
    size_t width = (size_t)e->box.width, first = (size_t)y * width, last = first + width - 1;
    size_t below = y + 1 < e->box.height ? width : 0;
    ballot carried = {0};
    for (size_t at = first; at <= last; at++) {
        links own = {link_between(e, at, at + (at < last)), link_between(e, at, at + below)};
        e->links[at] = own;
        carried += e->ballots[at];
        e->ballots[at] = carried;
        carried *= own.right;
    }
    carried = e->ballots[last];
    for (size_t at = last; at-- > first;) {
        float link = e->links[at].right;
        e->ballots[at] = carried = link * carried + (1 - link * link) * e->ballots[at];
    }
}

static void spread_down(void *context, int strip, int thread)
{
    (void)thread;
    const election *e = context;
    size_t width = (size_t)e->box.width, left = (size_t)strip * STRIP;
    size_t count = GR_MIN(width - left, (size_t)STRIP), rows = (size_t)e->box.height;
    ballot *ballots = e->ballots;
    for (size_t y = 0; y + 1 < rows; y++)
        for (size_t at = y * width + left, end = at + count; at < end; at++)
            ballots[at + width] += e->links[at].down * ballots[at];
    for (size_t y = rows - 1; y-- > 0;)
        for (size_t at = y * width + left, end = at + count; at < end; at++) {
            float link = e->links[at].down;
            ballots[at] = link * ballots[at + width] + (1 - link * link) * ballots[at];
        }
}

static void count_row(void *context, int y, int thread)
{
    (void)thread;
    const election *e = context;
    const ballot *sums = e->ballots + (size_t)y * (size_t)e->box.width;
    gr_color *beliefs = (gr_color *)gr_image_at(&e->beliefs, 0, y);
    gr_color *results = (gr_color *)gr_image_at(&e->result, 0, y);
    for (int x = 0, width = e->box.width; x < width; x++) {
        uint8_t odds = (uint8_t)(sums[x][ODDS] / sums[x][ODDS_WEIGHT] + 0.5f);
        uint8_t front = (uint8_t)(sums[x][FRONT] / sums[x][FRONT_WEIGHT] + 0.5f);
        beliefs[x] = (gr_color){odds, front, beliefs[x].b, 0};
        results[x] = (gr_color){e->probabilities[odds], front, beliefs[x].b, 0};
    }
}

static int hold_election(election *e, gr_pool *pool, gr_error *err)
{
    int width = e->box.width, height = e->box.height;
    size_t area = (size_t)width * (size_t)height;
    bool can_hide[GR_CLASS_IDS];
    set_rules(e);
    for (int id = 0; id < GR_CLASS_IDS; id++)
        can_hide[id] = e->rules_of[id]->can_hide;
    if (gr_image_new(&e->looks, width, height, 4, err) < 0 ||
        gr_image_new(&e->doubts, width, height, 1, err) < 0 ||
        gr_image_new(&e->beliefs, width, height, 4, err) < 0 ||
        gr_image_new(&e->result, width, height, 4, err) < 0 ||
        !(e->ballots = gr_alloc_aligned(area, sizeof *e->ballots, err)) ||
        !(e->links = gr_alloc_aligned(area, sizeof *e->links, err)) ||
        (e->in->classes && gr_guess_depth(&e->guesses, e->in, can_hide, e->box, err) < 0))
        return -1;
    e->usual_depth = usual_depth(e);
    gr_run_rows(pool, height, vote_row, e);
    gr_run_rows(pool, height, spread_across, e);
    gr_pool_run(pool, GR_DIV_UP(width, STRIP), spread_down, e);
    gr_run_rows(pool, height, count_row, e);
    return gr_image_blur(&e->result, e->style->softness < 0 ? ANTIALIASING : e->style->softness,
                         err);
}

static int check_layers(const gr_image *out, const gr_outdoor_layers *in, gr_error *err)
{
    int width = out->width, height = out->height;
    const gr_flow *flow = &in->back_flow;
    if (gr_image_expect(out, "foreground", width, height, 4, err) < 0 ||
        gr_image_expect(in->frame, "image", width, height, 3, err) < 0 ||
        gr_image_expect(in->object, "object", width, height, 4, err) < 0 ||
        (in->classes && gr_image_expect(in->classes, "classes", width, height, 1, err) < 0) ||
        (in->uncertainty &&
         gr_image_expect(in->uncertainty, "uncertainty", width, height, 1, err) < 0))
        return -1;
    if (in->depth->width != width || in->depth->height != height ||
        in->object_depth->width != width || in->object_depth->height != height ||
        (flow->vectors && (flow->width != width || flow->height != height)))
        return gr_fail(err, "the depths and the flow must be %dx%d, as the frame is", width,
                       height);
    return in->classes && !in->table ? gr_fail(err, "the classes have no table") : 0;
}

int gr_find_foreground(gr_image *out, const gr_outdoor_layers *layers, gr_foreground_memory *memory,
                       const gr_outdoor_style *style, gr_pool *pool, gr_error *err)
{
    election e = {.in = layers, .style = style};
    if (check_layers(out, layers, err) < 0 ||
        gr_object_region(&e.box, layers->object, layers->wraps, MARGIN, err) < 0)
        return -1;
    if (layers->follows && style->steadiness > 0 && memory->box.width &&
        memory->width == out->width && memory->height == out->height)
        e.past = memory;
    int rc = e.box.width ? hold_election(&e, pool, err) : 0;
    memset(out->pixels, 0, gr_image_bytes(out));
    gr_foreground_forget(memory);
    *memory = (gr_foreground_memory){e.looks, e.beliefs, e.box, out->width, out->height};
    if (rc == 0)
        gr_region_paste(out, &e.result, e.box);
    else
        gr_foreground_forget(memory);
    gr_image_free(&e.doubts);
    gr_image_free(&e.result);
    gr_map_free(&e.guesses);
    free(e.ballots);
    free(e.links);
    return rc;
}
