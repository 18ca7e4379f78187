/* Opening an annotation set, and pairing its pages with samples. */
#include "annotations.h"

#include "parse/text.h"
#include "sample/index.h"
#include "sample/names.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

gr_page *gr_add_page(gr_annotations *set, const char *name, gr_error *err)
{
    char *key = NULL;
    if (gr_reserve(&set->pages, &set->page_capacity, set->page_count + 1, sizeof(gr_page), err) <
            0 ||
        (name && !(key = gr_picture_key(name, err))))
        return NULL;
    set->pages[set->page_count] = (gr_page){.key = key};
    return &set->pages[set->page_count++];
}

int gr_add_mark(gr_annotations *set, gr_mark mark, gr_error *err)
{
    if (gr_reserve(&set->marks, &set->mark_capacity, set->mark_count + 1, sizeof mark, err) < 0)
        return -1;
    mark.order = set->mark_count;
    set->marks[set->mark_count++] = mark;
    set->legend.found.items[mark.label].used = true;
    return 0;
}

static bool is_xml(const char *path)
{
    return gr_has_extension(path, "xml");
}

static int read_json(gr_annotations *set, gr_error *err)
{
    gr_json json;
    if (gr_text_decode_mapping(&set->file, err) < 0 ||
        gr_json_document(&json, set->file.data, set->file.size, err) < 0)
        return -1;
    int rc = gr_labelme_add(set, set->path, NULL, json, err);
    return rc == 0 ? gr_coco_read(set, json, err) : rc;
}

static int read_file(gr_annotations *set, const char *path, gr_error *err)
{
    if (!(set->path = gr_format(err, "%s", path)))
        return -1;
    if (gr_is_picture_name(path))
        return gr_painted_add(set, path, gr_base_name(path), err);
    if (gr_file_map(&set->file, path, GR_MAX_ANNOTATION_BYTES, err) < 0)
        return -1;
    int rc = gr_has_extension(path, "zip") ? gr_fail(err, "unpack it, and name the file in it")
             : is_xml(path)                ? gr_cvat_read(set, err)
                                           : read_json(set, err);
    return rc < 0 ? gr_wrap(err, "cannot read '%s'", path) : 0;
}

static int add_if_labelme(gr_annotations *set, const char *path, const char *name, gr_error *err)
{
    gr_mapping file;
    gr_json json;
    int rc = gr_json_map(&json, &file, path, GR_MAX_ANNOTATION_BYTES, err) < 0
                 ? -1
                 : gr_labelme_add(set, path, name, json, err);
    gr_file_unmap(&file);
    return rc < 0 ? gr_wrap(err, "cannot read '%s'", path) : 0;
}

static bool is_json(const char *path)
{
    return gr_has_extension(path, "json");
}

static int add_files(gr_annotations *set, const gr_index *files, bool (*wanted)(const char *),
                     int (*add)(gr_annotations *, const char *, const char *, gr_error *),
                     gr_error *err)
{
    int rc = 0;
    for (const gr_member *m = files->members; rc == 0 && m < files->members + files->count; m++) {
        if (!wanted(m->name))
            continue;
        char *path =
            gr_format(err, "%s%s%s", files->path, *gr_base_name(files->path) ? "/" : "", m->name);
        rc = path ? add(set, path, m->name, err) : -1;
        free(path);
    }
    return rc;
}

/* Pictures that lie beside a JSON or XML file are more likely photos than painted masks. */
static int refuse_other_file(gr_annotations *set, const char *path, const char *name, gr_error *err)
{
    (void)name;
    return gr_fail(err,
                   "'%s' holds no LabelMe files; for COCO or CVAT, name the file, such as '%s'",
                   set->path, path);
}

static int read_folder(gr_annotations *set, const char *path, gr_error *err)
{
    gr_index files = {0};
    int rc = (set->path = gr_format(err, "%s", path))
                 ? gr_list_folder(&files, path, GR_WITH_SUBFOLDERS, err)
                 : -1;
    if (rc == 0)
        rc = add_files(set, &files, is_json, add_if_labelme, err);
    if (rc == 0 && !set->format &&
        (add_files(set, &files, is_json, refuse_other_file, err) < 0 ||
         add_files(set, &files, is_xml, refuse_other_file, err) < 0 ||
         add_files(set, &files, gr_is_picture_name, gr_painted_add, err) < 0))
        rc = -1;
    gr_index_free(&files);
    return rc;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_drawing_order(const void *first, const void *second)
{
    const gr_mark *a = first, *b = second;
    return a->page != b->page     ? ORDER(a->page, b->page)
           : a->layer != b->layer ? ORDER(a->layer, b->layer)
                                  : ORDER(a->order, b->order);
}

static int compare_pages(const gr_page *a, const gr_page *b)
{
    return a->key ? strcmp(gr_base_name(a->key), gr_base_name(b->key))
                  : ORDER(a->number, b->number);
}

static int by_page(const void *a, const void *b)
{
    return compare_pages(*(gr_page *const *)a, *(gr_page *const *)b);
}

static int sort(gr_annotations *set, gr_error *err)
{
    if (!set->page_count)
        return gr_fail(err, "'%s' describes no pictures", set->path);
    if (!(set->sorted = gr_alloc(set->page_count, sizeof(gr_page *), err)))
        return -1;
    for (size_t i = 0; i < set->page_count; i++)
        set->sorted[i] = &set->pages[i];
    qsort((void *)set->sorted, set->page_count, sizeof(gr_page *), by_page);
    if (set->mark_count)
        qsort(set->marks, set->mark_count, sizeof *set->marks, by_drawing_order);
    for (size_t i = set->mark_count; i--;) {
        set->pages[set->marks[i].page].first = i;
        set->pages[set->marks[i].page].count++;
    }
    return 0;
}

static int read_set(gr_annotations *set, gr_error *err)
{
    const char *path = set->options.path;
    struct stat status;
    bool folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    if (gr_legend_init(&set->legend, &set->options, err) < 0 ||
        (folder ? read_folder(set, path, err) : read_file(set, path, err)) < 0 ||
        sort(set, err) < 0)
        return -1;
    return gr_legend_settle(&set->legend, err) < 0 ? gr_wrap(err, "'%s'", path) : 0;
}

gr_annotations *gr_annotations_open(const gr_annotation_options *options, gr_error *err)
{
    gr_annotations *set = gr_alloc(1, sizeof *set, err);
    if (!set)
        return NULL;
    set->options = *options;
    if (read_set(set, err) == 0)
        return set;
    gr_annotations_free(set);
    return NULL;
}

void gr_annotations_free(gr_annotations *annotations)
{
    if (!annotations)
        return;
    for (size_t i = 0; i < annotations->page_count; i++) {
        free(annotations->pages[i].key);
        free(annotations->pages[i].path);
    }
    free(annotations->pages);
    free((void *)annotations->sorted);
    free(annotations->marks);
    free(annotations->numbers.values);
    free(annotations->path);
    gr_file_unmap(&annotations->file);
    gr_legend_free(&annotations->legend);
    free(annotations);
}

size_t gr_annotations_count(const gr_annotations *annotations)
{
    return annotations->page_count;
}

size_t gr_annotations_unused(const gr_annotations *annotations)
{
    size_t count = 0;
    for (size_t i = 0; i < annotations->page_count; i++)
        count += !annotations->pages[i].used;
    return count;
}

void gr_annotations_left_out(const gr_annotations *annotations, char *out, size_t size)
{
    gr_labels_list(&annotations->legend.found, true, out, size);
}

const char *gr_annotations_key(const gr_annotations *annotations, size_t index)
{
    return annotations->pages[index].key;
}

/* Gives 1, 0 if there is none, or -1. */
static int find_page(gr_page **out, const gr_annotations *set, const gr_page *wanted, gr_error *err)
{
    size_t low = 0, best = 0;
    for (size_t high = set->page_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_pages(set->sorted[middle], wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const gr_page *rival = NULL;
    for (; low < set->page_count && !compare_pages(set->sorted[low], wanted); low++) {
        gr_page *page = set->sorted[low];
        size_t score = wanted->key ? gr_path_agreement(page->key, wanted->key) : 1;
        if (score > best) {
            *out = page;
            best = score;
            rival = NULL;
        } else if (best && score == best) {
            rival = page;
        }
    }
    if (rival)
        return gr_fail(err, "'%s' describes both '%s' and '%s', and either may be this sample",
                       set->path, (*out)->key, rival->key);
    return best > 0;
}

/* CVAT names a video's frames frame_000123, counting from 0. */
static int find_by_key(gr_page **out, const gr_annotations *set, gr_sample *sample, int64_t frame,
                       gr_error *err)
{
    char exported[32];
    snprintf(exported, sizeof exported, "frame_%06jd", (intmax_t)frame);
    const char *stem = gr_sample_text(sample, "stem");
    const char *keys[] = {stem ? stem : gr_sample_key(sample), gr_sample_key(sample),
                          frame >= 0 && !stem ? exported : NULL};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < GR_COUNT(keys) && keys[i]; i++)
        rc = find_page(out, set, &(gr_page){.key = (char *)keys[i]}, err);
    return rc;
}

static int pair(gr_page **out, gr_annotations *set, gr_sample *sample, gr_error *err)
{
    const cJSON *json = gr_sample_json(sample, err);
    if (!json)
        return -1;
    const cJSON *field = cJSON_GetObjectItemCaseSensitive(json, "frame");
    int64_t frame = cJSON_IsNumber(field) ? field->valueint : -1;
    const char *stem = gr_sample_text(sample, "stem");
    gr_page numbered = {.number = set->pairing == GR_BY_FRAME && frame >= 0
                                      ? frame
                                      : gr_last_number(stem ? stem : gr_sample_key(sample))};
    int rc = set->pairing == GR_BY_KEY ? find_by_key(out, set, sample, frame, err)
                                       : find_page(out, set, &numbered, err);
    if (rc > 0 && atomic_exchange(&(*out)->used, true))
        return gr_fail(err, "one picture in '%s' pairs with both '%s' and another sample",
                       set->path, gr_sample_key(sample));
    return rc;
}

int gr_drawing_check_size(const gr_drawing *drawing, int width, int height, gr_error *err)
{
    const gr_image *canvas = &drawing->canvas;
    if (!width || !height || (width == canvas->width && height == canvas->height))
        return 0;
    bool turned = width == canvas->height && height == canvas->width;
    return gr_fail(err, "it was drawn on a picture of %dx%d, but the image is %dx%d%s", width,
                   height, canvas->width, canvas->height,
                   turned ? " once its EXIF rotation is applied; annotate it upright" : "");
}

int gr_drawing_pen(gr_pen *pen, gr_drawing *drawing, int label, gr_error *err)
{
    const gr_legend *legend = &drawing->set->legend;
    gr_label *found = &legend->found.items[label];
    if (found->meaning < 0) {
        found->left_out = true;
        return 0;
    }
    *pen = gr_legend_pen(legend, found->meaning, &drawing->canvas);
    if (legend->classes && !cJSON_GetObjectItemCaseSensitive(drawing->classes, found->name) &&
        !cJSON_AddNumberToObject(drawing->classes, found->name, found->meaning))
        return gr_fail(err, "out of memory");
    return 1;
}

/* The photo itself is not decoded. */
static int new_canvas(gr_image *canvas, gr_sample *sample, gr_error *err)
{
    int width, height;
    return gr_sample_measure(sample, &width, &height, err) < 0
               ? -1
               : gr_image_new(canvas, width, height, 1, err);
}

int gr_annotations_draw(gr_drawing *drawing, gr_sample *sample, gr_error *err)
{
    gr_annotations *set = drawing->set;
    gr_page *page = NULL;
    int rc = pair(&page, set, sample, err);
    if (rc <= 0 || new_canvas(&drawing->canvas, sample, err) < 0)
        return rc == 0 ? 0 : -1;
    memset(drawing->canvas.pixels, set->legend.uncovered, gr_image_area(&drawing->canvas));
    if (gr_drawing_check_size(drawing, page->width, page->height, err) < 0 ||
        set->format->draw(drawing, page, err) < 0)
        return gr_wrap(err, "'%s'", page->path ? page->path : set->path);
    return 1;
}
