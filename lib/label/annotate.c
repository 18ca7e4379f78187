/* From what was drawn on a sample to its layers. */
#include "annotations.h"
#include "tuple.h"

typedef struct {
    bool object; /* some was drawn */
    bool hidden; /* some of the hand was drawn as behind it */
} contents;

static contents survey(const gr_image *canvas)
{
    uint8_t any = 0, hidden = 0;
    for (size_t i = 0; i < gr_image_area(canvas); i++) {
        any |= canvas->pixels[i];
        hidden |= (canvas->pixels[i] & (GR_DRAWN_HAND | GR_DRAWN_FRONT)) == GR_DRAWN_HAND;
    }
    return (contents){any & GR_DRAWN_OBJECT, hidden};
}

/* A new picture of 255 in every channel where the canvas has this bit. */
static int extract(gr_image *out, const gr_image *canvas, uint8_t bit, int channels, gr_error *err)
{
    if (gr_image_new(out, canvas->width, canvas->height, channels, err) < 0)
        return -1;
    uint8_t *restrict to = out->pixels;
    const uint8_t *restrict from = canvas->pixels;
    if (channels == 1)
        for (size_t i = 0, area = gr_image_area(canvas); i < area; i++)
            to[i] = from[i] & bit ? 255 : 0;
    else
        for (size_t i = 0, bytes = gr_image_bytes(out); i < bytes; i++)
            to[i] = from[i / (size_t)channels] & bit ? 255 : 0;
    return 0;
}

static int set_drawn(gr_sample *sample, const char *layer, const gr_image *canvas, uint8_t bit,
                     int channels, gr_error *err)
{
    gr_image picture;
    return extract(&picture, canvas, bit, channels, err) < 0
               ? -1
               : gr_sample_set(sample, layer, &picture, err);
}

/* Only the hand that is seen was drawn, so the part behind the object has to be predicted. */
static int add_hidden_hand(gr_image *canvas, gr_sample *sample, gr_label_model *model,
                           gr_error *err)
{
    const gr_image *object = gr_sample_object(sample, err);
    gr_image guess;
    if (!object || !gr_label_find_hand(&guess, sample, model, err))
        return -1;
    for (size_t i = 0; i < gr_image_area(canvas); i++)
        if (guess.pixels[i] && gr_object_covers(object, i))
            canvas->pixels[i] |= GR_DRAWN_HAND;
    gr_image_free(&guess);
    return 0;
}

static int make_mask(gr_drawing *drawing, gr_sample *sample, contents drawn, cJSON *record,
                     gr_label_model *model, gr_error *err)
{
    gr_image *canvas = &drawing->canvas, front;
    bool real_object = !gr_sample_has(sample, "object") && drawn.object;
    bool given = gr_sample_has(sample, "hand") && !(drawn.hidden && drawing->set->options.force);
    /* A real object hides the hand from the camera too, and so from the model. */
    bool completed = !given && !drawn.hidden && !real_object;
    if ((real_object && set_drawn(sample, "object", canvas, GR_DRAWN_OBJECT, 4, err) < 0) ||
        (completed && add_hidden_hand(canvas, sample, model, err) < 0) ||
        (!given && set_drawn(sample, "hand", canvas, GR_DRAWN_HAND, 1, err) < 0) ||
        gr_label_note(record, "hand",
                      given       ? "given"
                      : completed ? "completed"
                                  : "drawn",
                      err) < 0 ||
        gr_label_note(record, "object", real_object ? "drawn" : "given", err) < 0)
        return -1;
    const gr_image *hand = gr_sample_binary(sample, "hand", err);
    if (!hand || extract(&front, canvas, GR_DRAWN_FRONT, 1, err) < 0)
        return -1;
    int rc = gr_label_set_occlusion(sample, "mask", hand, &front, err);
    gr_image_free(&front);
    return rc;
}

static int make_layers(gr_drawing *drawing, gr_sample *sample, gr_label_model *model, gr_error *err)
{
    static const char *const layers[] = {
        [GR_MAKE_HAND] = "hand", [GR_MAKE_MASK] = "mask", [GR_MAKE_CLASSES] = "classes"};
    const gr_annotations *set = drawing->set;
    gr_annotation_target target = set->options.target;
    contents drawn = target == GR_MAKE_CLASSES ? (contents){0} : survey(&drawing->canvas);
    if (target == GR_MAKE_TUPLE)
        target = drawn.object || gr_sample_has(sample, "object") ? GR_MAKE_MASK : GR_MAKE_HAND;
    if (gr_sample_has(sample, layers[target]) && !set->options.force)
        return GR_LABEL_KEPT;
    gr_sample_drop(sample, layers[target]);
    cJSON *record = gr_label_record(sample, set->format->name, err);
    if (gr_label_note(record, "layer", layers[target], err) < 0)
        return -1;
    if (target == GR_MAKE_MASK)
        return make_mask(drawing, sample, drawn, record, model, err);
    if (target == GR_MAKE_HAND)
        return set_drawn(sample, "hand", &drawing->canvas, GR_DRAWN_HAND, 1, err) < 0
                   ? -1
                   : gr_sample_check_truth(sample, err);
    if (!cJSON_AddItemToObject(record, "classes", drawing->classes))
        return gr_fail(err, "out of memory");
    drawing->classes = NULL;
    return gr_sample_set(sample, "classes", &drawing->canvas, err);
}

int gr_label_from_annotations(gr_sample *sample, gr_annotations *annotations, gr_label_model *model,
                              gr_error *err)
{
    gr_drawing drawing = {.set = annotations, .classes = cJSON_CreateObject()};
    int rc = drawing.classes ? gr_annotations_draw(&drawing, sample, err)
                             : gr_fail(err, "out of memory");
    if (rc >= 0)
        rc = rc ? make_layers(&drawing, sample, model, err) : GR_NOT_ANNOTATED;
    gr_image_free(&drawing.canvas);
    cJSON_Delete(drawing.classes);
    return rc;
}
