/* Reading an object's description: grabar-object(5). */
#include "fields.h"
#include "prop_files.h"

#include <grabar/draw.h>

#include <stdlib.h>
#include <string.h>

enum { LABEL_HEIGHT = 96, WIDEST_LABEL = 2048, GRADIENT_HEIGHT = 128, DEEPEST_PART = 16 };

#define POINT VECTOR(-1e4f, 1e4f)
#define ANGLES VECTOR(-1e5f, 1e5f)
#define LENGTH NUMBER(0, 1e4f)
#define SHARE NUMBER(0, 1)

#define CONTROL_FIELDS "name type needs rise fall value "
#define PART_FIELDS "name shape at turn scale copies step scenery parts "
#define PAINT_FIELDS "color gloss light glow "
#define FACE_FIELDS "size bevel picture text ink paper screen zoom aim blend filter "

typedef struct {
    gr_gadget *gadget;
    const char *path;
    gr_font *font; /* opened when it is first needed */
    gr_error *err;
} parser;

static int require(const cJSON *json, const char *name, gr_error *err)
{
    return field_of(json, name) ? 0 : gr_fail(err, "'%s' is missing", name);
}

static int read_button(gr_control *c, const cJSON *json, gr_error *err)
{
    if (gr_fields_check(json, CONTROL_FIELDS "at radius toggle photo", err) ||
        require(json, "at", err) || gr_field_vector(&c->from, json, "at", POINT, err) ||
        gr_field_flag(&c->toggle, json, "toggle", err))
        return -1;
    c->to = c->from;
    return gr_field_flag(&c->photo, json, "photo", err);
}

static int read_slider(gr_control *c, const cJSON *json, gr_error *err)
{
    if (gr_fields_check(json, CONTROL_FIELDS "from to radius steps scroll", err) ||
        require(json, "from", err) || gr_field_vector(&c->from, json, "from", POINT, err) ||
        require(json, "to", err) || gr_field_vector(&c->to, json, "to", POINT, err))
        return -1;
    if (gr_distance(c->from, c->to) < 1e-4f)
        return gr_fail(err, "'from' and 'to' are one point");
    return gr_field_flag(&c->scroll, json, "scroll", err);
}

static int read_dial(gr_control *c, const cJSON *json, gr_error *err)
{
    float degrees = 360;
    c->axis = gr_v3(0, 0, -1);
    if (gr_fields_check(json, CONTROL_FIELDS "axis degrees steps", err) ||
        gr_field_vector(&c->axis, json, "axis", POINT, err) ||
        gr_field_number(&degrees, json, "degrees", NUMBER(1, 1e5f), err))
        return -1;
    c->axis = gr_unit(c->axis);
    c->span = degrees * GR_PI / 180;
    return gr_length(c->axis) > 0.5f ? 0 : gr_fail(err, "'axis' has no length");
}

static int read_control(gr_gadget *gadget, const cJSON *json, gr_error *err)
{
    static int (*const readers[])(gr_control *, const cJSON *, gr_error *) = {
        [GR_BUTTON] = read_button, [GR_SLIDER] = read_slider, [GR_DIAL] = read_dial};
    gr_control c = {.radius = 0.006f};
    const char *needs = NULL;
    int kind = 0;
    if (require(json, "name", err) || gr_field_text(&c.name, json, "name", err) ||
        require(json, "type", err) ||
        gr_field_whole(&kind, json, "type", WORD("button slider dial"), err) ||
        readers[kind](&c, json, err) ||
        gr_field_number(&c.radius, json, "radius", NUMBER(1e-4f, 10), err) ||
        gr_field_number(&c.start, json, "value", SHARE, err) ||
        gr_field_whole(&c.steps, json, "steps", NUMBER(2, 1000), err) ||
        gr_field_number(&c.rise, json, "rise", NUMBER(0, 3600), err) ||
        gr_field_number(&c.fall, json, "fall", NUMBER(0, 3600), err) ||
        gr_field_text(&needs, json, "needs", err))
        return -1;
    c.kind = (gr_control_kind)kind;
    c.needs = gr_gadget_control(gadget, needs);
    if (needs && c.needs < 0)
        return gr_fail(err, "'needs' must name an earlier control");
    if (gr_gadget_control(gadget, c.name) >= 0)
        return gr_fail(err, "two controls are called '%.80s'", c.name);
    if (gadget->control_count == GR_MAX_CONTROLS)
        return gr_fail(err, "there are over %d controls", GR_MAX_CONTROLS);
    gadget->controls[gadget->control_count++] = c;
    return 0;
}

static int read_outline(turned_shape *shape, const cJSON *points, gr_error *err)
{
    int count = cJSON_IsArray(points) ? cJSON_GetArraySize(points) : 0;
    if (count < 2 || count > MAX_SHAPE_POINTS)
        return gr_fail(err, "'outline' must be a list of 2 to %d points", MAX_SHAPE_POINTS);
    float area = 0;
    for (const cJSON *point = points->child; point; point = point->next) {
        gr_vec3 radius, z;
        if (cJSON_GetArraySize(point) != 2 || gr_field_value(&radius, point->child, LENGTH, err) ||
            gr_field_value(&z, point->child->next, NUMBER(-1e4f, 1e4f), err))
            return gr_fail(err, "a point of 'outline' must be [RADIUS, Z]");
        shape->outline[shape->count++] = (gr_vec2){radius.x, z.x};
    }
    gr_vec2 *outline = shape->outline;
    for (int i = 1; i < count; i++)
        area += (outline[i].x + outline[i - 1].x) * (outline[i].y - outline[i - 1].y);
    for (int i = 0; area < 0 && i < count / 2; i++) {
        gr_vec2 first = outline[i];
        outline[i] = outline[count - 1 - i];
        outline[count - 1 - i] = first;
    }
    return 0;
}

static int read_mesh(parser *p, gadget_part *part, const cJSON *json)
{
    const char *name = "";
    float size = 0;
    if (require(json, "file", p->err) || gr_field_text(&name, json, "file", p->err) ||
        gr_field_number(&size, json, "size", NUMBER(1e-4f, 1e4f), p->err))
        return -1;
    gr_prop prop;
    char *path = gr_path_beside(p->path, name, p->err);
    int status = path ? gr_prop_load(&prop, path, size, p->err) : -1;
    free(path);
    return status < 0 ? -1 : gr_body_take_prop(p->gadget->body, part, &prop, p->err);
}

static gr_color bytes_of(gr_vec3 color)
{
    return (gr_color){(uint8_t)lroundf(255 * color.x), (uint8_t)lroundf(255 * color.y),
                      (uint8_t)lroundf(255 * color.z), 255};
}

/* One line, as large as the face allows. */
static int draw_label(parser *p, gr_image *out, const char *text, gr_vec3 face, const cJSON *json)
{
    gr_vec3 ink = {1, 1, 1}, paper = {0};
    float shape = LABEL_HEIGHT * face.x / (face.y + 1e-9f);
    int width = (int)GR_CLAMP(shape, 8, WIDEST_LABEL), size = LABEL_HEIGHT * 4 / 5;
    if (strlen(text) > 200)
        return gr_fail(p->err, "'text' is over 200 bytes long");
    if (gr_field_vector(&ink, json, "ink", COLOR, p->err) ||
        gr_field_vector(&paper, json, "paper", COLOR, p->err) ||
        (!p->font && !(p->font = gr_font_open(NULL, p->err))) ||
        gr_image_new(out, width, LABEL_HEIGHT, 3, p->err))
        return -1;
    int fitting = size * width * 9 / (10 * gr_text_width(p->font, text, size) + 1);
    size = GR_CLAMP(fitting, 1, size);
    gr_draw_fill(out, (gr_rect){0, 0, width, LABEL_HEIGHT}, bytes_of(paper));
    gr_draw_text(out, p->font, text, (width - gr_text_width(p->font, text, size)) / 2,
                 (LABEL_HEIGHT - size) / 2, size, bytes_of(ink));
    return 0;
}

static int draw_gradient(gr_image *out, const cJSON *colors, gr_error *err)
{
    driven_value stops = {.high = GRADIENT_HEIGHT - 1};
    for (const cJSON *color = colors->child; color; color = color->next) {
        if (stops.count == MAX_KEYS)
            return gr_fail(err, "it has over %d colours", MAX_KEYS);
        if (gr_field_value(&stops.keys[stops.count++], color, COLOR, err) < 0)
            return -1;
    }
    if (gr_image_new(out, 1, GRADIENT_HEIGHT, 3, err) < 0)
        return -1;
    for (int y = 0; y < GRADIENT_HEIGHT; y++)
        gr_draw_fill(out, (gr_rect){0, y, 1, 1},
                     bytes_of(gr_driven_at(&stops, &(gr_gadget_state){.shown = {(float)y}})));
    return 0;
}

static int read_picture(parser *p, gr_image *out, const cJSON *picture)
{
    if (cJSON_IsArray(picture))
        return draw_gradient(out, picture, p->err);
    if (!cJSON_IsString(picture))
        return gr_fail(p->err, "expected a file's name, or a list of colours");
    return gr_texture_beside(out, p->path, picture->valuestring, p->err);
}

/* A part's `picture`, or its `text`, of which a control may choose among several. */
static int read_textures(parser *p, gadget_part *part, const cJSON *json)
{
    const cJSON *picture = field_of(json, "picture"), *text = field_of(json, "text");
    if (picture && text)
        return gr_fail(p->err, "it has both 'picture' and 'text'");
    if (gr_field_driven(&part->texture, json, "text", TEXT, p->gadget, p->err) < 0)
        return -1;
    text = cJSON_IsObject(text) ? field_of(text, "values")->child : text;
    for (int i = 0; (picture || text) && i < part->texture.count; i++) {
        gr_image image;
        if (picture && read_picture(p, &image, picture) < 0)
            return gr_wrap(p->err, "'picture'");
        if (text && draw_label(p, &image, text->valuestring, part->size.keys[0], json) < 0)
            return -1;
        int place = gr_body_add_texture(p->gadget->body, &image, p->err);
        if (place < 0)
            return -1;
        part->texture.keys[i].x = (float)place;
        text = text ? text->next : NULL;
    }
    return 0;
}

static int read_face(parser *p, gadget_part *part, const cJSON *json)
{
    gr_gadget *gadget = p->gadget;
    int shows = -1;
    if (require(json, "size", p->err) ||
        gr_field_driven(&part->size, json, "size", VECTOR(0, 1e4f), gadget, p->err) ||
        gr_field_whole(&shows, json, "screen", WORD("scene photo"), p->err) ||
        read_textures(p, part, json))
        return -1;
    if (shows < 0)
        return 0;
    gadget->has_screen = true;
    part->shows = shows ? SHOWS_PHOTO : SHOWS_SCENE;
    part->light.keys[0].x = field_of(json, "light") ? part->light.keys[0].x : 1;
    part->screen = gr_body_add_texture(gadget->body, &(gr_image){0}, p->err);
    return part->screen < 0 ? -1 : 0;
}

static int read_driven_fields(parser *p, gadget_part *part, const cJSON *json)
{
    const struct {
        const char *name;
        driven_value *value;
        field_type type;
    } fields[] = {
        {"at", &part->at, POINT},
        {"turn", &part->turn, ANGLES},
        {"scale", &part->scale, NUMBER(0, 100)},
        {"corner", &part->corner, LENGTH},
        {"bevel", &part->bevel, LENGTH},
        {"color", &part->color, COLOR},
        {"gloss", &part->gloss, SHARE},
        {"light", &part->light, SHARE},
        {"glow", &part->glow, COLOR},
        {"zoom", &part->zoom, NUMBER(0.1f, 100)},
        {"aim", &part->aim, LENGTH},
        {"blend", &part->blend, SHARE},
        {"filter", &part->filter, WORD("none mono sepia negative heat")},
    };
    for (size_t i = 0; i < GR_COUNT(fields); i++)
        if (gr_field_driven(fields[i].value, json, fields[i].name, fields[i].type, p->gadget,
                            p->err) < 0)
            return -1;
    return 0;
}

static int read_copies(gadget_part *part, const cJSON *json, gr_error *err)
{
    const cJSON *step = field_of(json, "step");
    gr_vec3 at = {0}, turn = {0};
    if (step &&
        (gr_fields_check(step, "at turn", err) || gr_field_vector(&at, step, "at", POINT, err) ||
         gr_field_vector(&turn, step, "turn", ANGLES, err)))
        return gr_wrap(err, "'step'");
    part->step = gr_pose_of(at, turn);
    return gr_field_whole(&part->copies, json, "copies", NUMBER(1, MAX_DRAWN_PARTS), err);
}

static int read_part(parser *p, gadget_part *part, const cJSON *json)
{
    static const char *const known[] = {
        [SHAPE_NONE] = PART_FIELDS,
        [SHAPE_BOX] = PART_FIELDS PAINT_FIELDS FACE_FIELDS "corner",
        [SHAPE_CYLINDER] = PART_FIELDS PAINT_FIELDS FACE_FIELDS,
        [SHAPE_LATHE] = PART_FIELDS PAINT_FIELDS "outline",
        [SHAPE_MESH] = PART_FIELDS "color light glow file size",
    };
    int shape = SHAPE_NONE;
    if (gr_field_whole(&shape, json, "shape", WORD("group box cylinder lathe mesh"), p->err) ||
        gr_fields_check(json, known[shape], p->err) || read_driven_fields(p, part, json) ||
        read_copies(part, json, p->err) || gr_field_flag(&part->scenery, json, "scenery", p->err))
        return -1;
    part->shape = (part_shape)shape;
    if (shape == SHAPE_LATHE)
        return read_outline(&part->lathe, field_of(json, "outline"), p->err);
    if (shape == SHAPE_MESH)
        return read_mesh(p, part, json);
    return shape == SHAPE_NONE ? 0 : read_face(p, part, json);
}

/* Gives how many parts the list draws, counting copies, or -1. */
static int read_parts(parser *p, const cJSON *list, bool scenery, int depth)
{
    struct gr_gadget_body *body = p->gadget->body;
    if (list && (!cJSON_IsArray(list) || depth > DEEPEST_PART))
        return gr_fail(p->err, "'parts' must be a list, nested at most %d deep", DEEPEST_PART);
    int drawn = 0, number = 1;
    for (const cJSON *json = list ? list->child : NULL; json; json = json->next, number++) {
        size_t index = body->part_count;
        gadget_part *part = gr_body_add_part(body, p->err);
        if (!part)
            return -1;
        part->scenery = scenery;
        int inner = read_part(p, part, json) < 0
                        ? -1
                        : read_parts(p, field_of(json, "parts"), part->scenery, depth + 1);
        if (inner < 0)
            return gr_wrap(p->err, "part %d", number);
        part = &body->parts[index];
        part->descendants = (int)(body->part_count - index - 1);
        if ((drawn += part->copies * (1 + inner)) > MAX_DRAWN_PARTS)
            return gr_fail(p->err, "with their copies there are over %d parts", MAX_DRAWN_PARTS);
    }
    return drawn;
}

int gr_gadget_parse(gr_gadget *gadget, const char *text, size_t size, const char *path,
                    gr_error *err)
{
    const char *end = text;
    cJSON *json = gadget->body->description = cJSON_ParseWithLengthOpts(text, size + 1, &end, true);
    if (!json) {
        int line = 1;
        for (; text < end; text++)
            line += *text == '\n';
        return gr_fail(err, "it is not JSON in UTF-8: see line %d", line);
    }
    const cJSON *controls = field_of(json, "controls");
    if (gr_fields_check(json, "about anchored controls parts", err) < 0 ||
        gr_field_flag(&gadget->anchored, json, "anchored", err) < 0)
        return -1;
    if (controls && !cJSON_IsArray(controls))
        return gr_fail(err, "'controls' must be a list");
    for (const cJSON *item = controls ? controls->child : NULL; item; item = item->next)
        if (read_control(gadget, item, err) < 0)
            return gr_wrap(err, "control %d", gadget->control_count + 1);
    parser p = {gadget, path, NULL, err};
    int drawn = read_parts(&p, field_of(json, "parts"), false, 0);
    gr_font_free(p.font);
    return drawn < 0 ? -1 : 0;
}
