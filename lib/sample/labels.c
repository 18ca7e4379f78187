#include "labels.h"

#include "index.h"

#include <grabar/text.h>

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { AS_IDS = 1, AS_GREYS = 2 };

static const char *const CLASS_NAMES[GR_CLASSES] = {"background", "object", "hand"};
static const uint32_t IDS[GR_CLASSES] = {0, 1, 2}, GREYS[GR_CLASSES] = {0, 128, 255};

/* Blue and orange stay apart under every common colour blindness. */
static const gr_palette PALETTE = {GR_CLASSES,
                                   {{0, 0, 0, 255}, {0, 114, 178, 255}, {230, 159, 0, 255}}};

const gr_palette *gr_occlusion_palette(void)
{
    return &PALETTE;
}

/* The distinct pixels of a label picture. */
typedef struct {
    int count;
    uint8_t stored[256];
    uint32_t
        values[256]; /* a grey level, a palette index, or a colour if the file has no palette */
    uint32_t colors[256];
} label_levels;

static uint32_t pack(gr_color c)
{
    return GR_COLOR_BIT | (uint32_t)c.r << 16 | (uint32_t)c.g << 8 | c.b;
}

static void find_used(bool used[256], const gr_image *labels)
{
    /* Masks are long runs, so compare eight pixels at a time with the eight before. */
    size_t area = gr_image_area(labels), i = 0;
    for (uint64_t last = 0, word; i + 8 <= area; i += 8, last = word) {
        memcpy(&word, labels->pixels + i, 8);
        for (size_t k = 0; k < 8 && (word != last || !i); k++)
            used[labels->pixels[i + k]] = true;
    }
    for (; i < area; i++)
        used[labels->pixels[i]] = true;
}

static int read_levels(gr_image *out, label_levels *levels, const gr_bytes *file, gr_error *err)
{
    gr_image_info info;
    gr_palette palette = {0};
    if (gr_image_probe(&info, file->data, file->size, err) < 0 ||
        gr_image_decode_labels(out, &palette, file->data, file->size, err) < 0)
        return -1;
    bool used[256] = {0}, grey = true;
    find_used(used, out);
    levels->count = 0;
    for (int i = 0; i < 256; i++) {
        if (!used[i])
            continue;
        uint8_t level = (uint8_t)i;
        gr_color c = palette.count ? palette.colors[i] : (gr_color){level, level, level, 255};
        grey &= c.r == c.g && c.g == c.b;
        levels->stored[levels->count] = level;
        levels->colors[levels->count++] = pack(c);
    }
    /* An optimiser may turn grey into a palette in any order, so a grey palette means its greys. */
    for (int i = 0; i < levels->count; i++) {
        uint32_t color = levels->colors[i];
        levels->values[i] = grey ? color & 0xff : info.indexed ? levels->stored[i] : color;
    }
    return 0;
}

static int position(const uint32_t *list, int count, uint32_t value)
{
    for (int i = 0; i < count; i++)
        if (list[i] == value)
            return i;
    return -1;
}

/* Fills the table if every one of `found` is among the three `classes`. */
static bool spell(uint8_t table[256], const label_levels *levels, const uint32_t *found,
                  const uint32_t *classes)
{
    for (int i = 0; i < levels->count; i++) {
        int class = position(classes, GR_CLASSES, found[i]);
        if (class < 0)
            return false;
        table[levels->stored[i]] = (uint8_t) class;
    }
    return true;
}

static bool has_value(const label_levels *levels, uint32_t value)
{
    return position(levels->values, levels->count, value) >= 0;
}

/* The spelling that a mask proves: 2 and 128 do not occur in binary masks. */
static unsigned proof(const label_levels *levels)
{
    uint8_t table[256];
    if (has_value(levels, 2) && spell(table, levels, levels->values, IDS))
        return AS_IDS;
    return has_value(levels, 128) && spell(table, levels, levels->values, GREYS) ? AS_GREYS : 0;
}

static void list_values(char *out, size_t size, const label_levels *levels)
{
    enum { SHOWN = 6 };
    *out = '\0';
    for (int i = 0; i < GR_MIN(levels->count, SHOWN); i++) {
        uint32_t value = levels->values[i];
        gr_list_add(out, size, ", ", value & GR_COLOR_BIT ? "#%06x" : "%u",
                    value & ~(uint32_t)GR_COLOR_BIT);
    }
    if (levels->count > SHOWN)
        gr_list_add(out, size, " ", "and more");
}

static int parse_pair(gr_label_values *out, const char *pair, size_t length)
{
    char *end;
    bool color = *pair == '#';
    size_t digits = strspn(pair + color, color ? "0123456789abcdefABCDEF" : "0123456789");
    unsigned long value = strtoul(pair + color, &end, color ? 16 : 10);
    if (*end != '=' || (color ? digits != 6 : !digits || value > 255))
        return -1;
    value |= color ? GR_COLOR_BIT : 0;
    if (out->count == GR_MAX_LABEL_VALUES || position(out->values, out->count, value) >= 0)
        return -1;
    length -= (size_t)(++end - pair);
    for (int class = 0; class < GR_CLASSES; class ++) {
        if (length != strlen(CLASS_NAMES[class]) ||
            strncasecmp(end, CLASS_NAMES[class], length) != 0)
            continue;
        out->names_object |= class == GR_OBJECT;
        out->values[out->count] = (uint32_t)value;
        out->classes[out->count++] = (uint8_t) class;
        return 0;
    }
    return -1;
}

int gr_label_values_parse(gr_label_values *out, const char *text, gr_error *err)
{
    *out = (gr_label_values){0};
    for (const char *pair = text; *pair; pair += strspn(pair, ", ")) {
        size_t length = strcspn(pair, ", ");
        if (parse_pair(out, pair, length) < 0)
            return gr_fail(err,
                           "'%.*s' is not VALUE=CLASS: each value, 0..255 or #RRGGBB, is given "
                           "once, as background, object or hand",
                           (int)length, pair);
        pair += length;
    }
    return 0;
}

static bool spell_given(uint8_t table[256], const label_levels *levels,
                        const gr_label_values *given)
{
    for (int i = 0; i < levels->count; i++) {
        int at = position(given->values, given->count, levels->colors[i]);
        if (at < 0)
            at = position(given->values, given->count, levels->values[i]);
        if (at < 0 && levels->values[i] & ~(uint32_t)GR_COLOR_BIT)
            return false;
        table[levels->stored[i]] = at < 0 ? GR_BACKGROUND : given->classes[at];
    }
    return true;
}

void gr_label_set_init(gr_label_set *set, const struct gr_index *index, const char *layer)
{
    *set = (gr_label_set){.index = index, .layer = layer, .lock = PTHREAD_MUTEX_INITIALIZER};
}

/* Looks through the set, once in all, until a mask proves the spelling. */
static bool set_proves(gr_label_set *set, unsigned spelling)
{
    pthread_mutex_lock(&set->lock);
    while (set->index && set->searched < set->index->sample_count && !(set->spellings & spelling)) {
        gr_bytes file = {0};
        gr_image labels = {0};
        label_levels levels;
        gr_error ignored; /* a bad file is reported when its own turn comes */
        if (gr_index_read(&file, set->index, set->searched++, set->layer, &ignored) == 0 &&
            read_levels(&labels, &levels, &file, &ignored) == 0)
            set->spellings |= proof(&levels);
        gr_image_free(&labels);
        gr_bytes_free(&file);
    }
    pthread_mutex_unlock(&set->lock);
    return set->spellings & spelling;
}

int gr_exceeds_rough_edge(gr_image *wrong, gr_error *err)
{
    size_t area = gr_image_area(wrong), count = 0, allowed = area / 2000;
    for (size_t i = 0; i < area; i++)
        count += wrong->pixels[i] != 0;
    if (count <= allowed)
        return 0;
    int radius = GR_MIN(1 + GR_MAX(wrong->width, wrong->height) / 128, 127);
    if (gr_mask_erode(wrong, 2 * radius + 1, err) < 0)
        return -1;
    count = 0;
    for (size_t i = 0; i < area; i++)
        count += wrong->pixels[i] != 0;
    return count > allowed;
}

/* Whether a two-valued mask accounts for the sample's object, as three classes must: all of it is
 * "object", or all of it lies behind the hand. */
static bool explains_object(gr_sample *sample, const gr_image *stored, const uint8_t table[256])
{
    gr_error ignored;
    gr_image wrong;
    const gr_image *object = gr_sample_object(sample, &ignored);
    if (!object || !gr_image_same_size(object, stored) ||
        gr_image_new(&wrong, stored->width, stored->height, 1, &ignored) < 0)
        return false;
    for (size_t i = 0; i < gr_image_area(stored); i++) {
        bool covered = object->pixels[4 * i + 3] >= GR_COVERED;
        wrong.pixels[i] = table[stored->pixels[i]] == (covered ? GR_BACKGROUND : GR_OBJECT);
    }
    bool explains = gr_exceeds_rough_edge(&wrong, &ignored) == 0;
    gr_image_free(&wrong);
    return explains;
}

static bool spell_three_classes(uint8_t table[256], const label_levels *levels,
                                const gr_image *stored, gr_sample *sample, gr_label_set *set)
{
    unsigned spelling = spell(table, levels, levels->values, IDS)     ? AS_IDS
                        : spell(table, levels, levels->values, GREYS) ? AS_GREYS
                                                                      : 0;
    if (set)
        set->spellings |= proof(levels);
    if (!spelling || proof(levels))
        return spelling;
    return set &&
           (set_proves(set, spelling) || (!set->index && explains_object(sample, stored, table)));
}

/* A mask that marks only the hand leaves the rest to the sample's other layers. */
static int complete(gr_image *mask, gr_sample *sample, bool is_truth, gr_error *err)
{
    const gr_image *object = NULL, *hand = NULL;
    if (!gr_sample_has(sample, "object"))
        return 0;
    if (!(object = gr_sample_object(sample, err)) ||
        (is_truth && gr_sample_has(sample, "hand") &&
         !(hand = gr_sample_binary(sample, "hand", err))))
        return -1;
    if (!gr_image_same_size(mask, object))
        return 0; /* the caller reports it */
    for (size_t i = 0; i < gr_image_area(mask); i++) {
        if (mask->pixels[i] != GR_BACKGROUND)
            continue;
        if (object->pixels[4 * i + 3] >= GR_COVERED)
            mask->pixels[i] = GR_OBJECT;
        else if (hand && hand->pixels[i])
            mask->pixels[i] = GR_HAND;
    }
    return 0;
}

int gr_decode_occlusion(gr_image *out, gr_sample *sample, gr_layer *layer, gr_error *err)
{
    label_levels levels;
    if (read_levels(out, &levels, &layer->bytes, err) < 0)
        return -1;
    const uint32_t colors[] = {pack(PALETTE.colors[0]), pack(PALETTE.colors[1]),
                               pack(PALETTE.colors[2])};
    uint8_t table[256] = {0};
    bool blank = levels.count == 1 && levels.values[0] == 0;
    bool ours = !(blank && layer->reading.values) && spell(table, &levels, levels.colors, colors);
    bool is_truth = strcmp(layer->name, "pred") != 0;
    if (ours || (layer->reading.values
                     ? spell_given(table, &levels, layer->reading.values)
                     : spell_three_classes(table, &levels, out, sample, layer->reading.set))) {
        gr_image_lookup(out, out, table);
        bool partial = !ours && layer->reading.values && !layer->reading.values->names_object;
        return partial ? complete(out, sample, is_truth, err) : 0;
    }
    char found[128];
    const char *option = is_truth ? "--mask-values" : "--pred-values";
    list_values(found, sizeof found, &levels);
    if (layer->reading.values)
        return gr_fail(err, "it has the values %s, and %s does not name them all", found, option);
    uint32_t top = levels.values[levels.count - 1];
    return gr_fail(err,
                   top & GR_COLOR_BIT
                       ? "it has the colours %s; say what they mean, as in %s '#%06x=hand'"
                       : "it has the values %s, not 0/1/2 or 0/128/255; say what they mean, as in "
                         "%s %u=hand",
                   found, option, top & ~(uint32_t)GR_COLOR_BIT);
}

/* A hand that was cut out or painted on a clear layer is told by its alpha: 1, 0 if not, or -1. */
static int decode_cut_out(gr_image *out, const gr_bytes *file, gr_error *err)
{
    gr_image_info info;
    gr_image rgba;
    if (gr_image_probe(&info, file->data, file->size, err) < 0)
        return -1;
    if (info.channels != 4)
        return 0;
    if (gr_image_decode(&rgba, file->data, file->size, 4, err) < 0)
        return -1;
    int rc = gr_image_new(out, rgba.width, rgba.height, 1, err);
    if (rc == 0) {
        gr_image_channel(out, &rgba, 3);
        gr_image_threshold(out, out, GR_COVERED);
        rc = memchr(out->pixels, 0, gr_image_area(out)) != NULL;
    }
    if (rc == 0)
        gr_image_free(out);
    gr_image_free(&rgba);
    return rc;
}

int gr_decode_binary(gr_image *out, const gr_bytes *file, gr_error *err)
{
    int rc = decode_cut_out(out, file, err);
    if (rc)
        return GR_MIN(rc, 0);
    label_levels levels;
    if (read_levels(out, &levels, file, err) < 0)
        return -1;
    int lit = 0;
    uint32_t top = 0;
    for (int i = 0; i < levels.count; i++) {
        levels.values[i] = levels.values[i] == GR_COLOR_BIT ? 0 : levels.values[i];
        lit += levels.values[i] != 0;
        top = GR_MAX(top, levels.values[i]);
    }
    /* Many greys are a soft edge or JPEG noise. Two besides black are classes. */
    bool soft = lit > 2 && top >= GR_COVERED && top <= 255;
    if (lit > 1 && !soft) {
        char found[128];
        list_values(found, sizeof found, &levels);
        return gr_fail(err, "it has the values %s, but a hand mask is 0 or 255", found);
    }
    uint8_t table[256] = {0};
    for (int i = 0; i < levels.count; i++)
        table[levels.stored[i]] = levels.values[i] >= (soft ? GR_COVERED : 1) ? 255 : 0;
    gr_image_lookup(out, out, table);
    return 0;
}
