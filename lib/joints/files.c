/* Files of landmarks, as a table by name. */
#include "parse/text.h"
#include "record.h"
#include "sample/index.h"
#include "sample/names.h"

#include <grabar/json.h>

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    char *name;
    char *fault; /* kept until the record is asked for, so that --keep-going can skip it */
    bool seen;
    gr_landmarks landmarks;
} entry;

struct gr_joints {
    entry *entries;
    size_t count, capacity;
    bool own;
    bool for_all; /* one file, with one record that names no picture */
    char *clip;   /* of one file: its stem, by which its numbered records are named */
};

typedef struct {
    gr_joints *joints;
    const char *path, *stem;
    size_t records;
    bool named;
} file_reader;

/* Takes `name`. `found` and `why` are a parser's results. */
static int add_entry(gr_joints *joints, char *name, const gr_landmarks *landmarks, int found,
                     const gr_error *why, gr_error *err)
{
    if (!name || gr_reserve(&joints->entries, &joints->capacity, joints->count + 1, sizeof(entry),
                            err) < 0) {
        free(name);
        return -1;
    }
    entry *added = &joints->entries[joints->count++];
    *added = (entry){name, NULL, found > 0, *landmarks};
    return found < 0 && !(added->fault = gr_format(err, "%s", why->message)) ? -1 : 0;
}

static char *record_name(file_reader *file, const cJSON *record, bool alone, gr_error *err)
{
    const char *key = cJSON_GetStringValue(cJSON_GetObjectItem(record, "key"));
    const cJSON *given = cJSON_GetObjectItem(record, "frame");
    const char *digits = cJSON_GetStringValue(given);
    double frame = digits && *digits && !digits[strspn(digits, "0123456789")]
                       ? strtod(digits, NULL)
                       : cJSON_GetNumberValue(given);
    bool numbered = frame >= 0 && frame <= INT32_MAX;
    file->named |= key || numbered;
    if (key || (alone && !(numbered && file->joints->clip)))
        return gr_format(err, "%s", key ? key : file->stem);
    return gr_format(err, "%s/%06zu", file->stem, numbered ? (size_t)frame : file->records);
}

static const char *skip_gap(const char *text)
{
    return text + strspn(text, " \t\r\n,");
}

/* Objects one after another, or in an array. They are parsed one at a time, as a tree of a long
 * video's would take gigabytes. Gives 1 if the file is at fault. */
static int read_json(file_reader *file, const char *start, const char *end, gr_error *err)
{
    const char *text = skip_gap(start);
    bool in_array = *text == '[';
    for (text = skip_gap(text + in_array); *text == '{'; file->records++) {
        cJSON *record = cJSON_ParseWithLengthOpts(text, (size_t)(end - text), &text, false);
        if (!record) {
            gr_error_set(err, "it is not JSON: see byte %td", text - start);
            return 1;
        }
        text = skip_gap(text);
        gr_landmarks landmarks;
        gr_error why;
        int found = gr_landmarks_from_json(&landmarks, record, &why);
        if (found < 0)
            gr_error_prefix(&why, "'%s', record %zu", file->path, file->records + 1);
        char *name = record_name(file, record, !file->records && *text != '{', err);
        cJSON_Delete(record);
        if (add_entry(file->joints, name, &landmarks, found, &why, err) < 0)
            return -1;
    }
    if (file->records && (in_array ? *text == ']' && skip_gap(text + 1) == end : text == end))
        return 0;
    gr_error_set(err, "a JSON object of landmarks is missing at byte %td", text - start);
    return 1;
}

static int read_text(file_reader *file, const char *text, gr_error *err)
{
    gr_landmarks landmarks;
    if (gr_landmarks_from_text(&landmarks, text, err) < 0)
        return 1;
    return add_entry(file->joints, gr_format(err, "%s", file->stem), &landmarks, 1, NULL, err);
}

static int read_bytes(file_reader *file, gr_bytes *bytes, gr_error *err)
{
    if (gr_text_decode(bytes, err) < 0)
        return 1;
    const char *text = (const char *)bytes->data, *end = text + bytes->size;
    char first = *skip_gap(text);
    return first == '{' || first == '[' ? read_json(file, text, end, err)
                                        : read_text(file, text, err);
}

static int read_file(gr_joints *joints, const char *path, const char *stem, gr_error *err)
{
    gr_bytes bytes;
    if (gr_file_read(&bytes, path, GR_MAX_JOINTS_BYTES, err) < 0)
        return -1;
    file_reader file = {joints, path, stem, 0, false};
    int status = read_bytes(&file, &bytes, err);
    gr_bytes_free(&bytes);
    joints->for_all = joints->clip && joints->count == 1 && !file.named;
    if (status <= 0)
        return status;
    gr_error_prefix(err, "'%s'", path);
    if (joints->clip || file.records)
        return -1;
    return add_entry(joints, gr_format(err, "%s", stem), &(gr_landmarks){0}, -1, err, err);
}

static int read_folder(gr_joints *joints, const char *folder, gr_error *err)
{
    gr_index index;
    int status = gr_list_folder(&index, folder, GR_WITH_SUBFOLDERS, err);
    for (size_t i = 0; status == 0 && i < index.count; i++) {
        const char *name = index.members[i].name;
        if (!gr_has_extension(name, "json") && !gr_has_extension(name, "jsonl") &&
            !gr_has_extension(name, "txt") && !gr_has_extension(name, "csv") &&
            !gr_has_extension(name, "tsv"))
            continue;
        char *path = gr_format(err, "%s/%s", folder, name);
        char *stem = gr_key_unescape(name, (size_t)(strrchr(name, '.') - name), err);
        status = path && stem ? read_file(joints, path, stem, err) : -1;
        free(path);
        free(stem);
    }
    gr_index_free(&index);
    return status;
}

static int by_name(const void *a, const void *b)
{
    return gr_natural_compare(((const entry *)a)->name, ((const entry *)b)->name);
}

static int read_all(gr_joints *joints, const char *path, gr_error *err)
{
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    const char *name = gr_base_name(path);
    if (!is_folder && !(joints->clip = gr_key_unescape(name, gr_stem_length(name), err)))
        return -1;
    if ((is_folder ? read_folder(joints, path, err) : read_file(joints, path, joints->clip, err)) <
        0)
        return -1;
    if (!joints->count)
        return gr_fail(err, "'%s' holds no landmarks: no .json, .jsonl, .txt or .csv file", path);
    qsort(joints->entries, joints->count, sizeof(entry), by_name);
    bool usable = false;
    for (size_t i = 0; i < joints->count; i++) {
        if (i && !by_name(&joints->entries[i - 1], &joints->entries[i]))
            return gr_fail(err, "'%s' has landmarks for '%s' twice", path, joints->entries[i].name);
        usable |= !joints->entries[i].fault;
    }
    return usable ? 0 : gr_fail(err, "%s", joints->entries[0].fault);
}

gr_joints *gr_joints_open(const char *path, gr_error *err)
{
    gr_joints *joints = gr_alloc(1, sizeof *joints, err);
    if (!joints)
        return NULL;
    joints->own = !strcmp(path, "own");
    if (joints->own || read_all(joints, path, err) == 0)
        return joints;
    gr_joints_free(joints);
    return NULL;
}

void gr_joints_free(gr_joints *joints)
{
    if (!joints)
        return;
    for (size_t i = 0; i < joints->count; i++) {
        free(joints->entries[i].name);
        free(joints->entries[i].fault);
    }
    free(joints->entries);
    free(joints->clip);
    free(joints);
}

size_t gr_joints_count(const gr_joints *joints)
{
    return joints->count;
}

static int hand_of(const entry *record, gr_landmarks *out, gr_error *err)
{
    *out = record->landmarks;
    return record->fault ? gr_fail(err, "%s", record->fault) : record->seen;
}

int gr_joints_at(const gr_joints *joints, size_t index, gr_landmarks *out, const char **name,
                 gr_error *err)
{
    *name = joints->entries[index].name;
    return hand_of(&joints->entries[index], out, err);
}

static const entry *entry_named(const gr_joints *joints, const char *name)
{
    const entry wanted = {.name = (char *)name};
    if (!name || !joints->entries)
        return NULL;
    return bsearch(&wanted, joints->entries, joints->count, sizeof wanted, by_name);
}

static const entry *entry_for(const gr_joints *joints, const char *key, const cJSON *json)
{
    const char *stem = gr_text_in(json, "stem");
    const char *photo = gr_text_in(json, "photo");
    double frame = gr_number_in(json, "frame");
    const entry *found = joints->for_all ? joints->entries : entry_named(joints, stem);
    if (!found)
        found = entry_named(joints, key);
    if (!found)
        found = entry_named(joints, photo);
    if (found || stem || !(frame >= 0 && frame <= INT32_MAX))
        return found;
    char numbered[GR_MAX_NAME];
    snprintf(numbered, sizeof numbered, "%s/%06d", joints->clip ? joints->clip : "", (int)frame);
    return entry_named(joints, numbered + !joints->clip);
}

int gr_joints_find(const gr_joints *joints, gr_sample *sample, gr_landmarks *out, gr_error *err)
{
    const cJSON *json = gr_sample_json(sample, err);
    if (!json)
        return -1;
    const char *key = gr_sample_key(sample);
    const entry *record = joints->own ? NULL : entry_for(joints, key, json);
    int found = record ? hand_of(record, out, err) : 0;
    if (joints->own && (found = gr_landmarks_from_json(out, json, err)) < 0)
        return gr_wrap(err, "the JSON of '%s'", key);
    for (int i = 0; found > 0 && out->measured && i < GR_HAND_JOINTS; i++)
        if (out->space[i].z < 0.02f)
            return gr_fail(
                err, "the joints of '%s' are not before the camera: z must point forward", key);
    return found;
}
