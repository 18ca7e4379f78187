#include "folder.h"

#include <grabar/clip.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *gr_within(char out[GR_MAX_PATH], const char *folder, const char *name)
{
    if (snprintf(out, GR_MAX_PATH, "%s/%s", folder, name) >= GR_MAX_PATH)
        *out = 0; /* no system would take it either */
    return out;
}

char *gr_parent_of(char out[GR_MAX_PATH], const char *path)
{
    snprintf(out, GR_MAX_PATH, "%.*s", (int)(gr_base_name(path) - path), path);
    return out;
}

static bool is_clip(const gr_index *files, const char *subfolder)
{
    char text[GR_MAX_KEY];
    gr_error ignored;
    const gr_member *json = files->sample_count ? gr_group_layer(files->samples, "json") : NULL;
    char *name = json ? gr_key_unescape(subfolder, strlen(subfolder) - 1, &ignored) : NULL;
    gr_sample *first = name ? gr_sample_new(name, &ignored) : NULL;
    const char *clip = first && gr_index_attach(files, json, "json", first, &ignored)
                           ? gr_sample_clip(text, first)
                           : NULL;
    bool same = clip && !strcmp(clip, name);
    gr_sample_free(first);
    free(name);
    return same;
}

int gr_folder_samples(gr_index *files, const char *folder, gr_error *err)
{
    return gr_list_folder(files, folder, GR_FOLDER_ALONE, err) < 0
               ? -1
               : gr_index_group(files, false, err);
}

/* A subfolder belongs to this dataset if it is a clip. Any other is a dataset of its own. */
static int add_if_clip(gr_index *held, const char *subfolder, gr_error *err)
{
    char path[GR_MAX_PATH], name[GR_MAX_PATH];
    gr_index files;
    gr_error ignored;
    int rc = 0;
    if (gr_folder_samples(&files, gr_within(path, held->path, subfolder), &ignored) == 0 &&
        is_clip(&files, subfolder)) {
        for (size_t i = 0; rc == 0 && i < files.count; i++) {
            snprintf(name, sizeof name, "%s%s", subfolder, files.members[i].name);
            rc = gr_index_add(held, name, 0, 0, err);
        }
    }
    gr_index_free(&files);
    return rc;
}

bool gr_holds_clip(const char *folder)
{
    gr_index folders, held = {.path = folder};
    gr_error ignored;
    int rc = gr_list_subfolders(&folders, folder, &ignored);
    for (size_t i = 0; rc == 0 && !held.count && i < folders.count; i++)
        rc = add_if_clip(&held, folders.members[i].name, &ignored);
    bool found = held.count;
    gr_index_free(&folders);
    gr_index_free(&held);
    return found;
}

int gr_folder_held(gr_index *held, const char *folder, gr_error *err)
{
    gr_index folders = {0};
    int rc = gr_list_folder(held, folder, GR_FOLDER_ALONE, err);
    if (rc == 0)
        rc = gr_list_subfolders(&folders, folder, err);
    for (size_t i = 0; rc == 0 && i < folders.count; i++)
        rc = add_if_clip(held, folders.members[i].name, err);
    gr_index_free(&folders);
    return rc < 0 ? -1 : gr_index_group(held, false, err);
}

bool gr_folder_holds(const char *folder, const char *key)
{
    char name[GR_MAX_NAME], path[GR_MAX_PATH];
    gr_error ignored;
    return gr_member_name(name, key, "json", &ignored) == 0 &&
           access(gr_within(path, folder, name), F_OK) == 0;
}

int gr_pending_name(gr_pending *pending, const char *folder, const char *key, gr_error *err)
{
    char name[GR_MAX_NAME], hidden[GR_MAX_PATH + sizeof GR_PENDING];
    if (gr_member_name(name, key, "json", err) < 0)
        return -1;
    const char *base = gr_base_name(name);
    snprintf(hidden, sizeof hidden, "%.*s" GR_PENDING "%s", (int)(base - name), name, base);
    gr_within(pending->json, folder, name);
    gr_within(pending->hidden_json, folder, hidden);
    snprintf(pending->hidden_layer, GR_MAX_PATH, "%.*s.part",
             (int)gr_stem_length(pending->hidden_json), pending->hidden_json);
    return 0;
}

int gr_remove_file(const char *path, gr_error *err)
{
    if (unlink(path) < 0 && errno != ENOENT)
        return gr_fail(err, "cannot remove '%s': %s", path, strerror(errno));
    return 0;
}

static int remove_layers(const gr_pending *pending, const char *key, gr_error *err)
{
    char folder[GR_MAX_PATH], path[GR_MAX_PATH];
    gr_index files;
    int rc = gr_folder_samples(&files, gr_parent_of(folder, pending->json), err);
    const gr_group *sample = rc == 0 ? gr_index_find(&files, gr_base_name(key)) : NULL;
    for (size_t i = 0; rc == 0 && sample && i < sample->count; i++)
        rc = gr_remove_file(gr_within(path, folder, sample->members[i].name), err);
    gr_index_free(&files);
    return rc;
}

int gr_pending_remove(const char *folder, const char *key, gr_error *err)
{
    gr_pending pending;
    if (gr_pending_name(&pending, folder, key, err) < 0)
        return -1;
    if (access(pending.hidden_json, F_OK) < 0)
        return 0;
    if ((access(pending.json, F_OK) < 0 && remove_layers(&pending, key, err) < 0) ||
        gr_remove_file(pending.hidden_layer, err) < 0)
        return -1;
    return gr_remove_file(pending.hidden_json, err);
}
