/* The classes of a scene, and the category that each has in blending. grabar-sample(5) gives the
 * JSON, and grabar-compose(1) the text that users write. */
#ifndef GRABAR_CLASSES_H
#define GRABAR_CLASSES_H

#include <grabar/sample.h>

typedef enum {
    GR_CATEGORY_BACKGROUND, /* never hides the object: sky, ground */
    GR_CATEGORY_SIMPLE,     /* solid, with a plain outline: buildings, cars */
    GR_CATEGORY_COMPLEX,    /* full of gaps: foliage */
    GR_CATEGORY_COUNT
} gr_category;

const char *gr_category_name(gr_category category);

/* The ids of the table "camvid". */
typedef enum {
    GR_CAMVID_SKY,
    GR_CAMVID_BUILDING,
    GR_CAMVID_POLE,
    GR_CAMVID_ROAD,
    GR_CAMVID_PAVEMENT,
    GR_CAMVID_TREE,
    GR_CAMVID_SIGN,
    GR_CAMVID_FENCE,
    GR_CAMVID_CAR,
    GR_CAMVID_PEDESTRIAN,
    GR_CAMVID_BICYCLIST,
    GR_CAMVID_COUNT
} gr_camvid_class;

enum { GR_CLASS_IDS = 256, GR_MAX_CLASS_NAME = 64 /* bytes, counting the NUL */ };

/* By id. Ids from `count` on, such as a set's ignored one, are background. */
typedef struct {
    int count;
    char names[GR_CLASS_IDS][GR_MAX_CLASS_NAME];
    uint8_t categories[GR_CLASS_IDS]; /* gr_category */
} gr_classes;

/* In the next two, `text` is a list parted by commas or lines, or the path of a file with one. */

/* "camvid", "paper", or NAME[=CATEGORY],... in the order of the ids. Without a category, a usual
 * name such as "sky" or "vegetation" gets its own, and any other is simple. */
int gr_classes_read(gr_classes *out, const char *text, gr_error *err);

/* A user's changes to a table: CLASS=CATEGORY,... where a class is a name, in any letter case, or
 * an id. They are read once, and applied to each table that turns up. */
int gr_categories_read(gr_classes *changes, const char *text, gr_error *err);
/* Fails on a class that the table lacks. */
int gr_classes_change(gr_classes *classes, const gr_classes *changes, gr_error *err);

/* The id, or -1. Letter case does not count. */
int gr_classes_find(const gr_classes *classes, const char *name);
/* Whether each id has the same name in both. */
bool gr_classes_agree(const gr_classes *a, const gr_classes *b);

/* [{"name": "sky", "category": "background"}, ...], for samples and models; NULL if memory ran
 * out. On reading, the category may be left out, and a bare name does for its object. */
cJSON *gr_classes_json(const gr_classes *classes);
int gr_classes_from_json(gr_classes *out, const cJSON *json, gr_error *err);

/* The table of `layer`: the JSON's `class_table` for "classes", and its `pred_class_table` for
 * "pred-classes". Gives 1, or 0 if there is none, or -1. */
int gr_sample_classes(gr_sample *sample, const char *layer, gr_classes *out, gr_error *err);
int gr_sample_set_classes(gr_sample *sample, const char *layer, const gr_classes *classes,
                          gr_error *err);

#endif
