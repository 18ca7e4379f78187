/* Making and freeing gadgets. */
#include "gadget_body.h"

#include <grabar/assets.h>
#include <grabar/file.h>
#include <grabar/path.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_DESCRIPTION_BYTES = 1 << 20, SMALLEST_LEVEL = 4 };

static driven_value fixed(float x, float y, float z)
{
    return (driven_value){.count = 1, .keys = {{x, y, z}}};
}

gadget_part *gr_body_add_part(struct gr_gadget_body *body, gr_error *err)
{
    if (body->part_count == MAX_PARTS) {
        gr_error_set(err, "there are over %d parts", MAX_PARTS);
        return NULL;
    }
    if (gr_reserve(&body->parts, &body->part_capacity, body->part_count + 1, sizeof *body->parts,
                   err) < 0)
        return NULL;
    gadget_part *part = &body->parts[body->part_count++];
    *part = (gadget_part){.scale = fixed(1, 0, 0),
                          .color = fixed(1, 1, 1),
                          .gloss = fixed(0.3f, 0, 0),
                          .zoom = fixed(1, 0, 0),
                          .copies = 1,
                          .step = gr_pose_at(gr_v3(0, 0, 0))};
    return part;
}

int gr_body_add_texture(struct gr_gadget_body *body, gr_image *picture, gr_error *err)
{
    if (gr_reserve(&body->textures, &body->texture_capacity, body->texture_count + LEVELS,
                   sizeof *body->textures, err) < 0) {
        gr_image_free(picture);
        return -1;
    }
    gr_image *levels = memset(body->textures + body->texture_count, 0, LEVELS * sizeof *levels);
    body->texture_count += LEVELS;
    levels[0] = *picture;
    *picture = (gr_image){0};
    for (int i = 1; i < LEVELS; i++) {
        int width = levels[i - 1].width / 2, height = levels[i - 1].height / 2;
        if (GR_MIN(width, height) < SMALLEST_LEVEL)
            break;
        if (gr_image_resized(&levels[i], &levels[i - 1], NULL, width, height, err) < 0)
            return -1;
    }
    return (int)body->texture_count - LEVELS + 1;
}

int gr_body_take_prop(struct gr_gadget_body *body, gadget_part *part, gr_prop *prop, gr_error *err)
{
    int first = (int)body->texture_count + 1, status = 0;
    for (int i = 0; i < prop->texture_count && status >= 0; i++)
        status = gr_body_add_texture(body, &prop->textures[i], err);
    part->shape = SHAPE_MESH;
    part->mesh = prop->mesh;
    prop->mesh = (gr_mesh){0};
    gr_prop_free(prop);
    for (size_t i = 0; i < part->mesh.vertex_count; i++) {
        int *texture = &part->mesh.vertices[i].texture;
        *texture = *texture ? first + (*texture - 1) * LEVELS : 0;
    }
    return status < 0 ? -1 : 0;
}

static gr_gadget *empty_gadget(const char *name, gr_error *err)
{
    gr_gadget *gadget = gr_alloc(1, sizeof *gadget, err);
    if (gadget && (gadget->name = gr_format(err, "%s", gr_shared_path(name, NULL, 0))) &&
        (gadget->body = gr_alloc(1, sizeof *gadget->body, err))) {
        gadget->body->scale = 1;
        return gadget;
    }
    gr_gadget_free(gadget);
    return NULL;
}

void gr_gadget_free(gr_gadget *gadget)
{
    if (!gadget)
        return;
    struct gr_gadget_body *body = gadget->body;
    if (body) {
        for (size_t i = 0; i < body->part_count; i++)
            gr_mesh_free(&body->parts[i].mesh);
        for (size_t i = 0; i < body->texture_count; i++)
            gr_image_free(&body->textures[i]);
        free(body->parts);
        free(body->textures);
        cJSON_Delete(body->description);
    }
    free(body);
    free(gadget->name);
    free(gadget);
}

gr_gadget *gr_gadget_of_prop(const char *name, gr_prop *prop, gr_error *err)
{
    gr_gadget *gadget = empty_gadget(name, err);
    gadget_part *part = gadget ? gr_body_add_part(gadget->body, err) : NULL;
    if (part && gr_body_take_prop(gadget->body, part, prop, err) == 0)
        return gadget;
    gr_prop_free(prop);
    gr_gadget_free(gadget);
    return NULL;
}

/* Scales the parts and the controls so that the longest side at the start is `size`, if not 0. */
static int fit_size(gr_gadget *gadget, float size, gr_error *err)
{
    gr_mesh mesh = {0};
    gr_gadget_state start = gr_gadget_start(gadget);
    int status = gr_gadget_mesh(&mesh, gadget, &start, err);
    float longest = gr_mesh_length(&mesh);
    gr_mesh_free(&mesh);
    if (status < 0 || !(longest > 0))
        return status < 0 ? -1 : gr_fail(err, "it has no part to draw");
    float scale = gadget->body->scale = size > 0 ? size / longest : 1;
    for (gr_control *c = gadget->controls; c < gadget->controls + gadget->control_count; c++) {
        c->from = gr_scale(c->from, scale);
        c->to = gr_scale(c->to, scale);
        c->radius *= scale;
    }
    return 0;
}

static gr_gadget *described(const char *name, const char *text, size_t length, float size,
                            gr_error *err)
{
    gr_gadget *gadget = empty_gadget(name, err);
    if (gadget && gr_gadget_parse(gadget, text, length, name, err) == 0 &&
        fit_size(gadget, size, err) == 0)
        return gadget;
    gr_gadget_free(gadget);
    gr_error_prefix(err, "cannot use '%s'", name);
    return NULL;
}

gr_gadget *gr_gadget_load(const char *name, float size, gr_error *err)
{
    const gr_built_in *built_in = gr_find_object(name);
    if (built_in)
        return described(built_in->name, built_in->text, strlen(built_in->text), size, err);
    if (!strpbrk(name, "/.") && access(name, F_OK) < 0) {
        gr_error_set(err, "'%s' is neither a file nor a built-in object; see grabar-render --list",
                     name);
        return NULL;
    }
    if (!gr_has_extension(name, "json")) {
        gr_prop prop;
        return gr_prop_load(&prop, name, size, err) < 0 ? NULL
                                                        : gr_gadget_of_prop(name, &prop, err);
    }
    gr_bytes file;
    if (gr_file_read(&file, name, MAX_DESCRIPTION_BYTES, err) < 0)
        return NULL;
    gr_gadget *gadget = described(name, file.size ? (char *)file.data : "", file.size, size, err);
    gr_bytes_free(&file);
    return gadget;
}

int gr_gadget_control(const gr_gadget *gadget, const char *name)
{
    for (int i = 0; name && i < gadget->control_count; i++)
        if (!strcmp(gadget->controls[i].name, name))
            return i;
    return -1;
}
