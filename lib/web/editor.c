/* What the label editor's page asks for; pages/label-store.js is the other side.
 *
 *     GET samples              the list, as JSON
 *     GET samples/N            a line of JSON, then the bytes of RGB, RGBA, marks and probability
 *     PUT samples/N/REVISION   the bytes of the marks; gives the new revision */
#include "routes.h"

static int send_list(gr_editor *editor, gr_response *response, gr_error *err)
{
    static const char *const statuses[] = {[GR_EDIT_UNLABELLED] = "unlabelled",
                                           [GR_EDIT_LABELLED] = "labelled",
                                           [GR_EDIT_SAVED] = "saved",
                                           [GR_EDIT_LOCKED] = "locked"};
    cJSON *json = cJSON_CreateObject(), *list = cJSON_AddArrayToObject(json, "samples");
    bool made = list && cJSON_AddStringToObject(json, "folder", gr_editor_folder(editor));
    for (size_t i = 0; made && i < gr_editor_count(editor); i++) {
        gr_edit_summary summary = gr_editor_summary(editor, i);
        cJSON *row = cJSON_CreateObject();
        made = cJSON_AddItemToArray(list, row) &&
               cJSON_AddStringToObject(row, "key", summary.key) &&
               cJSON_AddStringToObject(row, "status", statuses[summary.status]) &&
               cJSON_AddNumberToObject(row, "doubt", summary.doubt);
    }
    if (made)
        return gr_respond_json(response, json, err);
    cJSON_Delete(json);
    return gr_fail(err, "out of memory");
}

static cJSON *describe(const gr_edit_sheet *sheet)
{
    cJSON *json = cJSON_CreateObject();
    if (cJSON_AddNumberToObject(json, "width", sheet->frame->width) &&
        cJSON_AddNumberToObject(json, "height", sheet->frame->height) &&
        cJSON_AddBoolToObject(json, "hasObject", sheet->object != NULL) &&
        cJSON_AddBoolToObject(json, "locked", sheet->locked) &&
        cJSON_AddBoolToObject(json, "handLocked", sheet->hand_locked) &&
        cJSON_AddStringToObject(json, "start", sheet->start) &&
        cJSON_AddStringToObject(json, "revision", sheet->revision))
        return json;
    cJSON_Delete(json);
    return NULL;
}

static int send_sample(gr_editor *editor, size_t index, gr_response *response, gr_error *err)
{
    gr_edit_sheet sheet;
    int rc = gr_editor_read(&sheet, editor, index, err) < 0 ||
                     gr_respond_json(response, describe(&sheet), err) < 0
                 ? -1
                 : gr_bytes_append(&response->body, "\n", 1, err);
    const gr_image planes[] = {sheet.frame ? *sheet.frame : (gr_image){0},
                               sheet.object ? *sheet.object : (gr_image){0}, sheet.marks,
                               sheet.probability};
    for (const gr_image *plane = planes; rc == 0 && plane < planes + GR_COUNT(planes); plane++)
        rc = gr_bytes_append(&response->body, plane->pixels, gr_image_bytes(plane), err);
    response->type = "application/octet-stream";
    gr_edit_sheet_free(&sheet);
    return rc;
}

/* A save that fails halfway changes the revision too, so the page is told both. */
static int save(gr_editor *editor, size_t index, const char *known, const gr_bytes *marks,
                gr_response *response, gr_error *err)
{
    char revision[GR_REVISION_BYTES];
    snprintf(revision, sizeof revision, "%s", known);
    gr_error why;
    int rc = gr_editor_write(editor, index, marks->data, marks->size, revision, &why);
    response->status = rc == 0 ? 200 : rc == GR_EDIT_REFUSED ? 409 : 500;
    cJSON *json = cJSON_CreateObject();
    if (cJSON_AddStringToObject(json, "revision", revision) &&
        cJSON_AddStringToObject(json, "error", rc < 0 ? why.message : ""))
        return gr_respond_json(response, json, err);
    cJSON_Delete(json);
    return gr_fail(err, "out of memory");
}

static int answer(void *context, const gr_request *request, gr_response *response, gr_error *err)
{
    gr_editor *editor = context;
    bool get = !strcmp(request->method, "GET"), put = !strcmp(request->method, "PUT");
    if (get && !strcmp(request->path, "samples"))
        return send_list(editor, response, err);
    const char *rest = after(request->path, "samples/");
    size_t index;
    bool exists = rest && read_index(&index, rest, gr_editor_count(editor), &rest);
    if (exists && get && !*rest)
        return send_sample(editor, index, response, err);
    if (exists && put && *rest == '/')
        return save(editor, index, rest + 1, &request->body, response, err);
    return no_such_page(response, err);
}

gr_site gr_editor_site(gr_editor *editor)
{
    return (gr_site){"label.html", GR_MAX_EDIT_PIXELS, editor, answer, NULL};
}
