#include "members.h"

#include "parse/table.h"

#include <string.h>
#include <strings.h>

/* clang-format off */
#define KEY(text, field) {text, sizeof(text) - 1, field}

/* The commonest first. Of two with one meaning, the earlier counts. */
static const struct {
    const char *text;
    size_t length;
    field meaning;
} KEYS[] = {
    KEY("image_id", IMAGE_ID), KEY("category_id", CATEGORY_ID), KEY("bbox", BBOX),
    KEY("score", SCORE), KEY("label", LABEL), KEY("confidence", SCORE), KEY("xyxy", XYXY),
    KEY("xyxyn", XYXYN), KEY("class_id", CLASS), KEY("area", AREA), KEY("iscrowd", CROWD),
    KEY("segmentation", MASK),
    KEY("frame", FRAME), KEY("frame_id", FRAME), KEY("frame_index", FRAME),
    KEY("frame_idx", FRAME), KEY("frame_number", FRAME), KEY("time", TIME),
    KEY("timestamp", TIMESTAMP), KEY("clip", CLIP), KEY("key", NAME), KEY("image", NAME),
    KEY("file_name", NAME), KEY("filename", NAME), KEY("image_path", NAME), KEY("imageid", NAME),
    KEY("imagewidth", IMAGE_WIDTH), KEY("imageheight", IMAGE_HEIGHT), KEY("detections", LIST),
    KEY("values", LIST), KEY("boxes", LIST), KEY("objects", LIST), KEY("predictions", LIST),
    KEY("annotations", LIST), KEY("frames", LIST), KEY("true_boxes", TRUE_LIST),
    KEY("shapes", SHAPES), KEY("images", IMAGES), KEY("categories", CATEGORIES),
    KEY("name", LABEL), KEY("class_name", LABEL), KEY("labelname", LABEL),
    KEY("text_prompt", PROMPT), KEY("class", CLASS), KEY("cls", CLASS), KEY("category", CLASS),
    KEY("conf", SCORE), KEY("track", TRACK), KEY("track_id", TRACK), KEY("isgroupof", CROWD),
    KEY("ignored", IGNORED), KEY("box", BOX), KEY("xywh", XYWH), KEY("xywhn", XYWHN),
    KEY("points", POINTS), KEY("shape_type", SHAPE_TYPE), KEY("x", X), KEY("y", Y),
    KEY("x1", LEFT), KEY("xmin", LEFT), KEY("left", LEFT), KEY("bb_left", LEFT),
    KEY("y1", TOP), KEY("ymin", TOP), KEY("top", TOP), KEY("bb_top", TOP),
    KEY("cx", CENTRE_X), KEY("x_center", CENTRE_X), KEY("cy", CENTRE_Y), KEY("y_center", CENTRE_Y),
    KEY("x2", RIGHT), KEY("xmax", RIGHT), KEY("right", RIGHT),
    KEY("y2", BOTTOM), KEY("ymax", BOTTOM), KEY("bottom", BOTTOM),
    KEY("w", WIDTH), KEY("width", WIDTH), KEY("bb_width", WIDTH),
    KEY("h", HEIGHT), KEY("height", HEIGHT), KEY("bb_height", HEIGHT),
};
/* clang-format on */

/* The ways to give a box as four members, the surest first. */
static const spread SPREAD[] = {
    {{LEFT, TOP, RIGHT, BOTTOM}, GR_XYXY},
    {{LEFT, TOP, WIDTH, HEIGHT}, GR_XYWH},
    {{CENTRE_X, CENTRE_Y, WIDTH, HEIGHT}, GR_CXCYWH},
    {{X, Y, WIDTH, HEIGHT}, GR_ANY_LAYOUT},
};

/* Its place in KEYS, or -1. */
static int find_key(const char *key, size_t length)
{
    for (int i = 0; i < (int)GR_COUNT(KEYS); i++)
        if (KEYS[i].length == length && (*key | ' ') == *KEYS[i].text &&
            !strncasecmp(KEYS[i].text, key, length))
            return i;
    return -1;
}

static field meaning_of(const char *key)
{
    int place = find_key(key, strlen(key));
    return place < 0 ? FIELDS : KEYS[place].meaning;
}

int gr_find_members(members *m, gr_json object, gr_error *err)
{
    gr_json_walk walk = {.over = object};
    int rc;
    m->has = 0;
    while ((rc = gr_json_next(&walk, err)) > 0) {
        int rank = find_key(walk.key.start + 1, (size_t)(walk.key.end - walk.key.start) - 2);
        field f = rank < 0 ? UNKNOWN_LIST : KEYS[rank].meaning;
        gr_json value = walk.value;
        double number;
        if (rank < 0 ? !gr_json_is_array(value) && !gr_json_is_object(value) : *value.start == 'n')
            continue;
        if ((f == LABEL || f == CLASS) && gr_json_number(&number, value))
            rank += (int)GR_COUNT(KEYS);
        if (has(m, f) && m->ranks[f] <= rank)
            continue;
        m->has |= (uint64_t)1 << f;
        m->of[f] = f == UNKNOWN_LIST ? walk.key : value;
        m->ranks[f] = rank;
    }
    return rc;
}

const spread *gr_spread_of(const members *m)
{
    for (int i = 0; i < (int)GR_COUNT(SPREAD); i++) {
        const field *parts = SPREAD[i].parts;
        if (has(m, parts[0]) && has(m, parts[1]) && has(m, parts[2]) && has(m, parts[3]))
            return &SPREAD[i];
    }
    return NULL;
}

const char *gr_key_of_column(const char *name)
{
    char plain[GR_PLAIN_NAME], known[GR_PLAIN_NAME];
    int place = find_key(name, strlen(name));
    gr_plain_name(plain, name);
    for (int i = 0; place < 0 && i < (int)GR_COUNT(KEYS); i++) {
        gr_plain_name(known, KEYS[i].text);
        place = strcmp(plain, known) ? -1 : i;
    }
    return place < 0 ? NULL : KEYS[place].text;
}

bool gr_keys_place_box(const char *const *keys, int count)
{
    members m = {0};
    for (int i = 0; i < count; i++)
        m.has |= keys[i] ? (uint64_t)1 << meaning_of(keys[i]) : 0;
    return gr_spread_of(&m) != NULL;
}

bool gr_key_takes_name(const char *key)
{
    return meaning_of(key) == NAME || meaning_of(key) == CLIP;
}
