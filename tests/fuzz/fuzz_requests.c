/* What is asked of a command: its arguments, with lists of classes; or the requests of the editor's
 * and the viewer's pages, which go straight to their handlers. The input has an argument, or
 * "METHOD PATH BODY", on each line, and then a bundle of samples with their detections. */
#include "fuzz.h"

#include "../../cmd/cli/object.h"
#include "../../cmd/cli/outdoor.h"
#include "../../cmd/cli/words.h"

#include <grabar/viewer.h>

enum { MOST_ARGUMENTS = 32, MOST_REQUESTS = 4 };

/* Nothing but the bundle's files may be named. */
static bool stays_inside(const char *text)
{
    return !strchr(text, '/');
}

static bool read_classes(gr_cli *cli, gr_outdoor_options *outdoor)
{
    if (!gr_open_outdoor(cli, outdoor))
        return false;
    SUCCEEDS(gr_classes_change(&outdoor->table, &outdoor->changes, fuzz_error()));
    cJSON_Delete(gr_classes_json(&outdoor->table));
    return true;
}

static bool parse_arguments(char *lines)
{
    static gr_outdoor_options outdoor;
    char *argv[MOST_ARGUMENTS + 1] = {"fuzz"};
    int argc = 1, choice = 0, width, height;
    while (lines && argc < MOST_ARGUMENTS)
        argv[argc++] = strsep(&lines, "\n");
    outdoor = (gr_outdoor_options){.style = gr_outdoor_defaults()};
    gr_object_options object = {0};
    const char *size = "1", *color = "#000000";
    const gr_option options[] = {
        GR_TEXT('s', "size", &size, "a size"),
        GR_TEXT(0, "color", &color, "a colour"),
        GR_CHOICE('c', "choice", &choice, "a choice", .choices = GR_CHOICES("one", "two")),
        GR_OBJECT_OPTIONS(&object, "a place"),
        GR_OUTDOOR_OPTIONS(&outdoor),
        GR_END,
    };
    gr_cli cli = {.name = "fuzz", .usage = "", .summary = "", .examples = ""};
    return gr_parse(&cli, argc, argv, options) && gr_parse_size(size, 1, 99, &width, &height) &&
           gr_parse_color(&(gr_color){0}, color) &&
           gr_parse_triple(&cli, "at", object.at_text, &object.at) && read_classes(&cli, &outdoor);
}

/* A page that saves must send the revision that it was given, which no input can know. */
static char *with_revision(gr_editor *editor, const char *path)
{
    gr_edit_sheet sheet = {0};
    if (editor && gr_editor_count(editor) && !strcmp(path, "samples/0/"))
        gr_editor_read(&sheet, editor, 0, fuzz_error());
    char *whole = gr_format(fuzz_error(), "%s%s", path, sheet.revision);
    gr_edit_sheet_free(&sheet);
    return whole;
}

static bool ask(gr_site site, gr_editor *editor, slice lines)
{
    bool good = false;
    for (int i = 0; lines.size && i < MOST_REQUESTS; i++) {
        slice line = take_until(&lines, "\n");
        char *method = text_of(take_until(&line, " ")), *typed = text_of(take_until(&line, " "));
        char *path = with_revision(editor, typed);
        gr_request request = {method, path, {(uint8_t *)text_of(line), line.size, line.size + 1}};
        gr_response response = {.status = 200};
        bool answered = SUCCEEDS(site.answer(site.context, &request, &response, fuzz_error()));
        if (answered && response.body.size && strcmp(method, "POST") != 0)
            require_json(take_until(&(slice){response.body.data, response.body.size}, "\n"));
        good |= answered;
        touch(response.body.data, response.body.size);
        gr_bytes_free(&response.body);
        gr_bytes_free(&request.body);
        free(path);
        free(typed);
        free(method);
    }
    return good;
}

static bool ask_editor(const gr_input *input, slice lines)
{
    gr_dataset *dataset = gr_dataset_open(input, NULL, NULL, fuzz_error());
    gr_label_model *model = gr_label_model_new("./missing", fuzz_error());
    gr_edit_options options = {*input->names,           dataset,         model,
                               .force = lines.size % 2, .by_name = true, .threads = 1};
    gr_editor *editor = dataset ? gr_editor_open(&options, fuzz_error()) : NULL;
    bool good = editor && ask(gr_editor_site(editor), editor, lines);
    gr_editor_free(editor);
    gr_label_model_free(model);
    gr_dataset_free(dataset);
    return good;
}

static bool ask_viewer(const gr_input *input, slice lines)
{
    gr_error *err = fuzz_error();
    gr_box_options sources = {.detectors = {{.path = "own"}}, .truth.path = "own"};
    gr_timeline_options usual = gr_timeline_defaults();
    gr_reel reel = {0};
    gr_study study = {0};
    gr_timeline timeline = {0};
    gr_viewer *viewer = NULL;
    gr_box_files *files = gr_box_files_read(&sources, err);
    gr_footage *footage = gr_footage_from_dataset(gr_dataset_open(input, NULL, NULL, err), err);
    if (files && footage && gr_reel_add_footage(&reel, footage, input, err) == 0 &&
        reel.clip_count == 1 && gr_study_new(&study, files, &reel, err) == 0 &&
        gr_timeline_new(&timeline, &study, 0, &usual, err) == 0)
        viewer = gr_viewer_new(&(gr_viewer_options){footage, &timeline, 1, .pictures = 1}, err);
    bool good = viewer && ask(gr_viewer_site(viewer), NULL, lines);
    gr_viewer_free(viewer);
    gr_timeline_free(&timeline);
    gr_study_free(&study);
    gr_reel_free(&reel);
    gr_footage_free(footage);
    gr_box_files_free(files);
    return good;
}

bool fuzz_requests(const uint8_t *data, size_t size)
{
    slice bundle = {data, size}, lines = take_until(&bundle, FILE_MARK);
    free(put_bundle(bundle, "."));
    const char *folder = "in";
    gr_input input = {.names = &folder, .name_count = 1};
    char *text = text_of(lines);
    bool good = *text == '-'              ? stays_inside(text) && parse_arguments(text)
                : strstr(text, "samples") ? ask_editor(&input, lines)
                                          : ask_viewer(&input, lines);
    free(text);
    return good;
}
