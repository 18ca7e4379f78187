/* A folder of samples. KEY.json is written last, and so marks a sample as whole.
 *
 * Samples that replace others gather in a hidden folder inside it, and move in at the end: a run
 * that fails loses nothing, --resume never takes an old sample for a new one, and an earlier
 * command of the pipe can still read the old ones. */
#include "names.h"
#include "sink.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_PATH = 2 * GR_MAX_NAME, OPEN_FOLDERS = 16 };

typedef struct {
    gr_sink base;
    const gr_output *output;
    char staging[GR_MAX_NAME];
    const char *target; /* output->path or staging */
    bool made_folder;
} folder_sink;

static char *within(char out[MAX_PATH], const char *folder, const char *name)
{
    snprintf(out, MAX_PATH, "%s/%s", folder, name);
    return out;
}

static char *parent_of(char out[MAX_PATH], const char *path)
{
    snprintf(out, MAX_PATH, "%.*s", (int)(gr_base_name(path) - path), path);
    return out;
}

static bool is_clip(const gr_index *files, const char *subfolder)
{
    gr_error ignored;
    const gr_member *json = files->sample_count ? gr_group_layer(files->samples, "json") : NULL;
    char *name = json ? gr_key_unescape(subfolder, strlen(subfolder) - 1, &ignored) : NULL;
    gr_sample *first = name ? gr_sample_new(name, &ignored) : NULL;
    const char *clip = first && gr_index_attach(files, json, "json", first, &ignored)
                           ? gr_sample_text(first, "clip")
                           : NULL;
    bool same = clip && !strcmp(clip, name);
    gr_sample_free(first);
    free(name);
    return same;
}

/* A subfolder belongs to this dataset if it is a clip. Any other is a dataset of its own. */
static int add_if_clip(gr_index *held, const char *subfolder, gr_error *err)
{
    char path[MAX_PATH], name[MAX_PATH];
    gr_index files;
    gr_error ignored;
    int rc = 0;
    if (gr_list_folder(&files, within(path, held->path, subfolder), GR_FOLDER_ALONE, &ignored) ==
            0 &&
        gr_index_group(&files, false, &ignored) == 0 && is_clip(&files, subfolder)) {
        for (size_t i = 0; rc == 0 && i < files.count; i++) {
            snprintf(name, sizeof name, "%s%s", subfolder, files.members[i].name);
            rc = gr_index_add(held, name, 0, 0, err);
        }
    }
    gr_index_free(&files);
    return rc;
}

/* The files of the samples that a folder holds; plain pictures and the like are not among them. */
static int list_held(gr_index *held, const char *path, gr_error *err)
{
    gr_index folders = {0};
    int rc = gr_list_folder(held, path, GR_FOLDER_ALONE, err);
    if (rc == 0)
        rc = gr_list_subfolders(&folders, path, err);
    for (size_t i = 0; rc == 0 && i < folders.count; i++)
        rc = add_if_clip(held, folders.members[i].name, err);
    gr_index_free(&folders);
    return rc < 0 ? -1 : gr_index_group(held, false, err);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static int remove_staging(const folder_sink *s, gr_error *err)
{
    if (nftw(s->staging, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) < 0 && errno != ENOENT)
        return gr_fail(err, "cannot remove '%s': %s", s->staging, strerror(errno));
    return 0;
}

static bool holds(const char *folder, const char *key)
{
    char name[GR_MAX_NAME], path[MAX_PATH];
    gr_error ignored;
    return gr_member_name(name, key, "json", &ignored) == 0 &&
           access(within(path, folder, name), F_OK) == 0;
}

static bool has(const gr_sink *sink, const char *key)
{
    return holds(((const folder_sink *)sink)->target, key);
}

static int put(gr_sink *sink, gr_sample *sample, const gr_files *files, gr_error *err)
{
    const folder_sink *s = (folder_sink *)sink;
    if (!s->output->force && has(sink, sample->key))
        return gr_fail(err, "'%s' already holds '%s.json'; use --force to replace it",
                       s->output->path, sample->key);
    for (int i = 0; i < files->count; i++) {
        char name[GR_MAX_NAME], path[MAX_PATH], parent[MAX_PATH];
        const gr_layer *file = files->items[i];
        if (gr_member_name(name, sample->key, file->suffix, err) < 0)
            return -1;
        within(path, s->target, name);
        if ((!i && strchr(name, '/') && gr_make_folders(parent_of(parent, path), err) < 0) ||
            gr_file_write(path, file->bytes.data, file->bytes.size, GR_NO_SYNC, err) < 0)
            return -1;
    }
    return 0;
}

static int remove_held(const folder_sink *s, gr_error *err)
{
    gr_index held;
    int rc = list_held(&held, s->output->path, err);
    for (size_t i = 0; rc == 0 && i < held.count; i++) {
        char path[MAX_PATH], parent[MAX_PATH];
        if (s->output->shard && !holds(s->staging, held.members[i].key))
            continue;
        if (unlink(within(path, held.path, held.members[i].name)) < 0 && errno != ENOENT)
            rc = gr_fail(err, "cannot remove '%s': %s", path, strerror(errno));
        if (strchr(held.members[i].name, '/'))
            rmdir(parent_of(parent, path)); /* once a clip is empty */
    }
    gr_index_free(&held);
    return rc;
}

static int move_in(const folder_sink *s, gr_error *err)
{
    gr_index fresh;
    int rc = gr_list_folder(&fresh, s->staging, GR_WITH_SUBFOLDERS, err);
    /* Two rounds, so that the JSON files go last. */
    for (size_t i = 0; rc == 0 && i < 2 * fresh.count; i++) {
        char from[MAX_PATH], to[MAX_PATH], parent[MAX_PATH];
        const char *name = fresh.members[i < fresh.count ? i : i - fresh.count].name;
        if (gr_has_extension(name, "json") != (i >= fresh.count))
            continue;
        within(to, s->output->path, name);
        if (strchr(name, '/'))
            rc = gr_make_folders(parent_of(parent, to), err);
        if (rc == 0 && rename(within(from, s->staging, name), to) < 0)
            rc = gr_fail(err, "cannot write '%s': %s", to, strerror(errno));
    }
    gr_index_free(&fresh);
    return rc;
}

static int finish(gr_sink *sink, gr_error *err)
{
    folder_sink *s = (folder_sink *)sink;
    s->made_folder = false;
    if (s->target != s->staging)
        return 0;
    return remove_held(s, err) < 0 || move_in(s, err) < 0 ? -1 : remove_staging(s, err);
}

static void destroy(gr_sink *sink)
{
    folder_sink *s = (folder_sink *)sink;
    if (s->made_folder)
        rmdir(s->target); /* fails unless nothing was written */
    free(s);
}

static int check_held(const gr_index *held, const gr_output *output, const gr_reader *source,
                      gr_error *err)
{
    for (size_t i = 0; source && i < held->count; i++) {
        char path[MAX_PATH], parent[MAX_PATH];
        within(path, held->path, held->members[i].name);
        if (gr_reader_reads(source, path) || gr_reader_reads(source, parent_of(parent, path)))
            return gr_refuse_input(path, err);
    }
    return held->count && !output->force && !output->resume ? gr_refuse_held(held->path, err) : 0;
}

static int start(folder_sink *s, const gr_reader *source, gr_error *err)
{
    const gr_output *output = s->output;
    const char *shard = output->shard ? output->shard : "";
    snprintf(s->staging, sizeof s->staging, "%s/.replacement%.*s", output->path,
             (int)strcspn(shard, "/"), shard);
    s->target = output->path;
    if ((s->made_folder = access(output->path, F_OK) < 0))
        return gr_make_folders(output->path, err);
    gr_index held;
    int rc = list_held(&held, output->path, err) < 0 ? -1 : check_held(&held, output, source, err);
    bool replacing = output->force ? held.count > 0 : access(s->staging, F_OK) == 0;
    gr_index_free(&held);
    if (rc < 0 || (!output->resume && remove_staging(s, err) < 0))
        return -1;
    if (!replacing || !(output->force || output->resume))
        return 0;
    s->target = s->staging;
    s->made_folder = true;
    return gr_make_folders(s->staging, err);
}

gr_sink *gr_sink_folder(const gr_output *output, const gr_reader *source, gr_error *err)
{
    folder_sink *s = gr_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    s->base = (gr_sink){
        .put = put, .finish = finish, .destroy = destroy, .has = has, .mode = GR_PNG_FAST};
    s->output = output;
    if (start(s, source, err) == 0)
        return &s->base;
    destroy(&s->base);
    return NULL;
}
