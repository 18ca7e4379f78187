#include "stages.h"

#include <grabar/space.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_SIDE = 8, LEAST_LEVEL_SIDE = 20, NOISE_GRID = 24, MOST_NOISE = 24 };

struct gr_marker_finder {
    gr_codebook book;
    gr_pyramid pyramid;
    gr_bit_plane unclaimed; /* at half size, set where no marker has been found */
    gr_bytes pixels, words, claims;
    gr_marker *markers;
    size_t count, capacity;
};

gr_marker_finder *gr_marker_finder_new(gr_dictionary dictionary, gr_error *err)
{
    gr_marker_finder *finder = gr_alloc(1, sizeof *finder, err);
    if (finder)
        gr_codebook_fill(&finder->book, dictionary);
    return finder;
}

void gr_marker_finder_free(gr_marker_finder *finder)
{
    if (!finder)
        return;
    gr_bytes_free(&finder->pixels);
    gr_bytes_free(&finder->words);
    gr_bytes_free(&finder->claims);

    free(finder->markers);
    free(finder);
}

static void *reuse(gr_bytes *buffer, size_t size, gr_error *err)
{
    buffer->size = 0;
    return gr_bytes_extend(buffer, size, err);
}

/* Makes `count` planes in a row, with every byte `fill`, and `extra` bytes after them. */
static int make_planes(gr_bit_plane *first, gr_bytes *buffer, int width, int height, size_t count,
                       int fill, size_t extra, gr_error *err)
{
    *first = (gr_bit_plane){NULL, width, height, 32 - __builtin_clz((unsigned)width + 64)};
    size_t bytes = count * gr_plane_words(first) * sizeof(uint64_t);
    if (!(first->words = reuse(buffer, bytes + extra, err)))
        return -1;
    memset(first->words, fill, bytes);
    return 0;
}

static int build_pyramid(gr_marker_finder *f, const gr_image *image, gr_error *err)
{
    size_t area = gr_image_area(image);
    uint8_t *room = reuse(&f->pixels, area / 3 + (image->channels > 1 ? area : 0), err);
    if (!room)
        return -1;
    gr_image *level = f->pyramid.levels;
    *level = *image;
    if (image->channels > 1) {
        *level = (gr_image){image->width, image->height, 1, room};
        gr_image_convert(level, image);
        room += area;
    }
    for (f->pyramid.count = 1; f->pyramid.count < GR_MAX_LEVELS &&
                               GR_MIN(level->width, level->height) >= 2 * LEAST_LEVEL_SIDE;
         f->pyramid.count++, level++) {
        level[1] = (gr_image){level->width / 2, level->height / 2, 1, room};
        GR_FOR_ISA(gr_halve, f->book.isa)(level + 1, level);
        room += gr_image_area(level + 1);
    }
    return 0;
}

/* The standard deviation, from the smoothest quarter of some scattered places. */
static float estimate_noise(const gr_image *grey)
{
    int counts[511] = {0}, down = 2 * grey->width;
    for (int row = 0; row < NOISE_GRID; row++)
        for (int column = 0; column < NOISE_GRID; column++) {
            const uint8_t *p = gr_image_at(grey, (grey->width - 2) * column / NOISE_GRID,
                                           (grey->height - 2) * row / NOISE_GRID);
            counts[abs(p[0] - p[2] - p[down] + p[down + 2])]++;
        }
    int level = 0, missing = NOISE_GRID * NOISE_GRID / 4;
    for (; counts[level] < missing; level++)
        missing -= counts[level];
    float quartile = (float)level - 0.5f + (float)missing / (float)counts[level];
    return GR_CLAMP(quartile / (2 * 0.3186f), 0.0f, (float)MOST_NOISE);
}

/* Between a level's outlines and the picture's pixel centres. */
static gr_quad rescale(const gr_vec2 corners[4], float before, float scale, float after)
{
    gr_quad quad;
    for (int i = 0; i < 4; i++)
        quad.corners[i] = (gr_vec2){(corners[i].x + before) * scale + after,
                                    (corners[i].y + before) * scale + after};
    return quad;
}

/* The far side of a narrow quiet zone is an outline too, and leads to the same marker. */
static bool is_unclaimed(const gr_bit_plane *plane, const gr_quad *quad)
{
    const gr_vec2 *c = quad->corners;
    int x = GR_CLAMP((int)((c[0].x + c[2].x + 1) / 4), 0, plane->width - 1);
    int y = GR_CLAMP((int)((c[0].y + c[2].y + 1) / 4), 0, plane->height - 1);
    return gr_plane_row(plane, y)[x / 64] >> x % 64 & 1;
}

static bool identify(gr_marker *out, const gr_marker_finder *f, gr_quad quad)
{
    const gr_image *grey = &f->pyramid.levels[0];
    int cells = f->book.dictionary.side + 2;
    if (!is_unclaimed(&f->unclaimed, &quad) || !gr_fit_edges(&quad, grey, cells, GR_FIT_QUICKLY, 1))
        return false;
    float blackness;
    int code = gr_read_marker(&f->book, &f->pyramid, &quad, &blackness);
    if (code < 0 || !gr_fit_edges(&quad, grey, cells, GR_FIT_PRECISELY, blackness))
        return false;
    out->id = code / 4;
    for (int i = 0; i < 4; i++)
        out->corners[(i + code) % 4] = quad.corners[i];
    return true;
}

/* A marker that is found needs no more looking at, nor do the shapes inside it. */
static void erase(const gr_bit_plane *plane, const gr_marker *marker, int level)
{
    gr_quad quad = rescale(marker->corners, 0.5f, 1 / (float)(1 << level), 0);
    gr_plane_erase(plane, &quad);
}

static int search_level(gr_marker_finder *f, int level, float noise, gr_error *err)
{
    const gr_image *grey = &f->pyramid.levels[level];
    gr_bit_plane plane;
    if (make_planes(&plane, &f->words, grey->width, grey->height, 2, 0,
                    GR_DARK_SCRATCH(grey->width), err) < 0)
        return -1;
    uint64_t *visited = plane.words + gr_plane_words(&plane);
    uint8_t *scratch = (uint8_t *)(visited + gr_plane_words(&plane));
    GR_FOR_ISA(gr_mark_dark, f->book.isa)(&plane, grey, (int)(3 + 1.5f * noise), scratch);
    for (size_t i = 0; i < f->count; i++)
        erase(&plane, &f->markers[i], level);

    /* What is small here is plainer on a larger level. */
    float least = (float)(f->book.dictionary.side + 2) * (level ? 1.3f : 0.9f);
    gr_outliner outliner = {plane, visited, 0};
    for (gr_quad quad; gr_next_quad(&outliner, least, &quad);) {
        gr_marker marker;
        if (!identify(&marker, f, rescale(quad.corners, 0, (float)(1 << level), -0.5f)))
            continue;
        if (gr_reserve(&f->markers, &f->capacity, f->count + 1, sizeof marker, err) < 0)
            return -1;
        f->markers[f->count++] = marker;
        erase(&plane, &marker, level);
        erase(&f->unclaimed, &marker, 1);
    }
    return 0;
}

static float double_area(const gr_marker *marker)
{
    const gr_vec2 *c = marker->corners;
    return gr_turn(c[0], c[1], c[2]) + gr_turn(c[2], c[3], c[0]);
}

static int compare_markers(const void *first, const void *second)
{
    const gr_marker *a = first, *b = second;
    if (a->id != b->id)
        return a->id - b->id;
    return (double_area(a) < double_area(b)) - (double_area(a) > double_area(b));
}

int gr_find_markers(gr_marker_finder *finder, const gr_image *image, const gr_marker **markers,
                    gr_error *err)
{
    finder->count = 0;
    *markers = NULL;
    if (GR_MIN(image->width, image->height) < LEAST_SIDE)
        return 0;
    if (build_pyramid(finder, image, err) < 0 ||
        make_planes(&finder->unclaimed, &finder->claims, image->width / 2, image->height / 2, 1,
                    255, 0, err) < 0)
        return -1;
    float noise = estimate_noise(&finder->pyramid.levels[0]);
    for (int level = finder->pyramid.count - 1; level >= 0; level--)
        if (search_level(finder, level, noise * powf(0.6f, (float)level), err) < 0)
            return -1;
    if (finder->count)
        qsort(finder->markers, finder->count, sizeof *finder->markers, compare_markers);

    *markers = finder->markers;
    return (int)finder->count;
}

static cJSON *describe(const gr_marker *marker)
{
    cJSON *corners = cJSON_CreateArray(), *fields = cJSON_CreateObject();
    for (int i = 0; i < 4; i++) {
        float point[] = {roundf(marker->corners[i].x * 1000) / 1000,
                         roundf(marker->corners[i].y * 1000) / 1000};
        corners = gr_json_append(corners, gr_json_floats(point, 2));
    }
    if (cJSON_AddNumberToObject(fields, "id", marker->id) &&
        cJSON_AddItemToObjectCS(fields, "corners", corners))
        return fields;
    cJSON_Delete(corners);
    cJSON_Delete(fields);
    return NULL;
}

int gr_sample_set_markers(gr_sample *sample, const gr_marker *markers, int count, gr_error *err)
{
    cJSON *list = cJSON_CreateArray();
    for (int i = 0; i < count; i++)
        list = gr_json_append(list, describe(&markers[i]));
    return gr_sample_set_json(sample, "markers", list, err);
}
