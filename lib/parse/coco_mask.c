/* COCO's run-length masks, and the box around a mask. */
#include "coco.h"

#include <math.h>
#include <string.h>

gr_coco_runs gr_coco_runs_of(const cJSON *counts)
{
    return (gr_coco_runs){.packed = cJSON_GetStringValue(counts),
                          .next = cJSON_IsArray(counts) ? counts->child : NULL};
}

/* Each run is 5 bits to a character from '0' on, lowest first and signed, with 32 added to all but
 * its last. From the fourth on, a run is given as its difference from the last of its kind. */
static double unpack_run(gr_coco_runs *walk)
{
    double run = 0, unit = 1;
    int digit;
    do {
        digit = *walk->packed - '0';
        if (digit < 0 || digit > 63)
            return NAN;
        walk->packed++;
        run += (digit & 31) * unit;
        unit *= 32;
    } while (digit & 32);
    return run - (digit & 16 ? unit : 0) + (walk->count > 2 ? walk->before : 0);
}

int gr_coco_next_run(gr_coco_runs *walk, gr_error *err)
{
    if (walk->packed ? !*walk->packed : !walk->next)
        return 0;
    double run = walk->packed ? unpack_run(walk) : cJSON_GetNumberValue(walk->next);
    if (!(run >= 0 && run <= 0x1p52))
        return gr_fail(err, "its %sRLE is cut short or damaged", walk->packed ? "compressed " : "");
    walk->next = walk->next ? walk->next->next : NULL;
    walk->before = walk->run;
    walk->run = run;
    walk->count++;
    return 1;
}

static void cover(double corners[4], int axis, double low, double high)
{
    corners[axis] = fmin(corners[axis], low);
    corners[axis + 2] = fmax(corners[axis + 2], high);
}

static int cover_runs(double corners[4], double *area, const cJSON *rle, gr_error *err)
{
    const cJSON *size = cJSON_GetObjectItemCaseSensitive(rle, "size");
    double height = cJSON_GetNumberValue(cJSON_GetArrayItem(size, 0));
    double width = cJSON_GetNumberValue(cJSON_GetArrayItem(size, 1)), start = 0;
    if (!(height >= 1 && width >= 1))
        return gr_fail(err, "its RLE has no 'size'");
    gr_coco_runs walk = gr_coco_runs_of(cJSON_GetObjectItemCaseSensitive(rle, "counts"));
    int rc;
    *area = 0;
    while ((rc = gr_coco_next_run(&walk, err)) > 0) {
        double first = floor(start / height), last = floor((start + walk.run - 1) / height);
        if (walk.count % 2 == 0 && walk.run > 0) {
            double top = first < last ? 0 : start - first * height;
            cover(corners, 0, first, last + 1);
            cover(corners, 1, top, first < last ? height : top + walk.run);
            *area += walk.run;
        }
        start += walk.run;
    }
    if (rc == 0 && start != width * height)
        return gr_fail(err, "its RLE has %.15g pixels, not %gx%g", start, width, height);
    return rc;
}

static int cover_points(double corners[4], const cJSON *list, gr_error *err)
{
    int axis = 0;
    for (const cJSON *item = list->child; item; item = item->next, axis = !axis)
        if (cJSON_IsNumber(item))
            cover(corners, axis, item->valuedouble, item->valuedouble);
        else if (!cJSON_IsArray(item))
            return gr_fail(err, "its segmentation is neither polygons nor an RLE");
        else if (cover_points(corners, item, err) < 0)
            return -1;
    return 0;
}

int gr_coco_mask_extent(double corners[4], double *area, const cJSON *mask, gr_error *err)
{
    corners[0] = corners[1] = INFINITY;
    corners[2] = corners[3] = -INFINITY;
    *area = NAN;
    if ((cJSON_IsObject(mask) ? cover_runs(corners, area, mask, err)
                              : cover_points(corners, mask, err)) < 0)
        return -1;
    if (*area == 0) /* COCO's tools give an empty mask an empty box */
        memset(corners, 0, 4 * sizeof *corners);
    return corners[1] <= corners[3] ? 0 : gr_fail(err, "it has no box, and an empty segmentation");
}
