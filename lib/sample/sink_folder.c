/* A folder of samples, which the shards of a job may fill together.
 *
 * Samples that replace others gather in a hidden folder inside it, and move in at the end: a run
 * that fails loses nothing, --resume never takes an old sample for a new one, and an earlier
 * command of the pipe can still read the old ones. */
#include "folder.h"
#include "sink.h"
#include "spool.h"

#include <grabar/lock.h>

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DISCARDED "old"

/* The locks. Keys that share one only wait for each other. */
enum { WHOLE_FOLDER, REPLACING, FIRST_SHARD, FIRST_KEY = 1 << 30 };

typedef struct {
    gr_sink base;
    const gr_output *output;
    gr_locks locks;
    char staging[GR_MAX_PATH];
    const char *target; /* output->path or staging */
    gr_keyset bare;     /* held samples that are whole, though they have no JSON */
    gr_keyset checked;  /* subfolders that have no plain pictures */
    bool made_folder;
} folder_sink;

static bool has(const gr_sink *sink, const char *key)
{
    return gr_folder_holds(((const folder_sink *)sink)->target, key);
}

/* Messages name `path`, which the file is to become. */
static int write_hidden(const char *hidden, const char *path, const gr_bytes *bytes, gr_error *err)
{
    int fd = open(hidden, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    int rc = fd < 0 ? gr_fail(err, "%s", strerror(errno))
                    : gr_write_parts(fd, &(struct iovec){bytes->data, bytes->size}, 1, err);
    if (fd >= 0 && close(fd) < 0 && rc == 0)
        rc = gr_fail(err, "%s", strerror(errno));
    return rc < 0 ? gr_wrap(err, "cannot write '%s'", path) : 0;
}

static int reveal(const char *hidden, const char *path, gr_error *err)
{
    return rename(hidden, path) < 0 ? gr_fail(err, "cannot write '%s': %s", path, strerror(errno))
                                    : 0;
}

/* A bare sample stays in sight, as each of its files is replaced by a whole one. */
static int write_files(const folder_sink *s, const char *key, const gr_pending *pending,
                       const gr_files *files, gr_error *err)
{
    bool hidden = !gr_keyset_has(&s->bare, key);
    int count = files->count - hidden;
    if (hidden &&
        write_hidden(pending->hidden_json, pending->json, &files->items[count]->bytes, err))
        return -1;
    for (int i = 0; i < count; i++) {
        char suffix[GR_MAX_NAME], name[GR_MAX_NAME], path[GR_MAX_PATH];
        gr_normal_suffix(suffix, files->items[i]->suffix);
        if (gr_member_name(name, key, suffix, err) < 0 ||
            write_hidden(pending->hidden_layer, gr_within(path, s->target, name),
                         &files->items[i]->bytes, err) < 0 ||
            reveal(pending->hidden_layer, path, err) < 0)
            return -1;
    }
    return hidden ? reveal(pending->hidden_json, pending->json, err) : 0;
}

static int put_alone(const folder_sink *s, const char *key, const gr_files *files, gr_error *err)
{
    bool held = gr_folder_holds(s->target, key);
    if (held && s->output->resume)
        return 0;
    if (held || (!s->output->resume && gr_keyset_has(&s->bare, key)))
        return gr_fail(err, "'%s' already holds '%s'; use --force to replace it, or --resume",
                       s->output->path, key);
    gr_pending pending;
    char parent[GR_MAX_PATH];
    if (gr_pending_name(&pending, s->target, key, err) < 0 ||
        gr_pending_remove(s->target, key, err) ||
        (strchr(key, '/') && gr_make_folders(gr_parent_of(parent, pending.json), err) < 0))
        return -1;
    if (write_files(s, key, &pending, files, err) == 0)
        return 0;
    unlink(pending.hidden_layer);
    gr_pending_remove(s->target, key, &(gr_error){0});
    return -1;
}

/* Other layers may join the pictures that they were made from. */
static bool has_images(const gr_output *output)
{
    return !output->keep || strstr(output->keep, "image");
}

/* A folder is read either as plain frames or as samples, so a mixture would hide the frames. A lone
 * picture, such as a contact sheet, is no dataset. */
static int check_no_frames(const char *folder, gr_error *err)
{
    gr_index files;
    int rc = gr_list_folder(&files, folder, GR_FOLDER_ALONE, err), frames = 0;
    gr_index_drop_unfinished(&files);
    bool named = false;
    for (size_t i = 0; i < files.count; i++)
        named |= strstr(files.members[i].name, ".image.") != NULL;
    if (rc == 0 && !named)
        rc = gr_index_group(&files, true, err);
    for (size_t i = 0; rc == 0 && i < files.sample_count; i++) {
        const gr_member *frame = gr_group_layer(&files.samples[i], "image");
        if (frame && ++frames == 2 && !gr_same_file(folder, ".") && !gr_holds_clip(folder))
            rc = gr_fail(err,
                         "'%s' holds plain pictures, such as '%s', which are not read beside "
                         "samples; write to another folder, or to a subfolder",
                         folder, frame->name);
    }
    gr_index_free(&files);
    return rc;
}

static int check_subfolder(folder_sink *s, const char *key, gr_error *err)
{
    gr_pending pending;
    char parent[GR_MAX_PATH];
    if (gr_pending_name(&pending, s->output->path, key, err) < 0)
        return -1;
    gr_parent_of(parent, pending.json);
    if (gr_keyset_has(&s->checked, parent) || access(parent, F_OK) < 0)
        return 0;
    return check_no_frames(parent, err) < 0 ? -1 : gr_keyset_add(&s->checked, parent, err);
}

static int put(gr_sink *sink, gr_sample *sample, const gr_files *files, gr_error *err)
{
    folder_sink *s = (folder_sink *)sink;
    if (has_images(s->output) && strchr(sample->key, '/') &&
        check_subfolder(s, sample->key, err) < 0)
        return -1;
    uint32_t lock = FIRST_KEY + libdeflate_crc32(0, sample->key, strlen(sample->key)) % FIRST_KEY;
    gr_lock_wait(&s->locks, lock, GR_EXCLUSIVE);
    int rc = put_alone(s, sample->key, files, err);
    gr_lock_wait(&s->locks, lock, GR_UNLOCKED);
    return rc;
}

static int finish(gr_sink *sink, gr_error *err)
{
    folder_sink *s = (folder_sink *)sink;
    s->made_folder = false;
    if (s->target != s->staging)
        return 0;
    gr_lock_wait(&s->locks, REPLACING, GR_EXCLUSIVE);
    int rc = gr_replace_samples(s->output->path, s->staging, !s->output->shard, err);
    gr_lock_wait(&s->locks, REPLACING, GR_UNLOCKED);
    return rc;
}

static void destroy(gr_sink *sink)
{
    folder_sink *s = (folder_sink *)sink;
    gr_locks_close(&s->locks);
    if (s->made_folder)
        rmdir(s->output->path); /* fails unless nothing was written */
    gr_keyset_free(&s->bare);
    gr_keyset_free(&s->checked);
    free(s);
}

static int open_locks(gr_locks *locks, const char *folder, gr_error *err)
{
    return gr_locks_open(locks, gr_format(err, "%s/.writing", folder), err) < 0
               ? gr_wrap(err, "cannot write in '%s'", folder)
               : 0;
}

static int recover(const gr_locks *locks, const char *folder, gr_error *err)
{
    gr_lock_wait(locks, REPLACING, GR_EXCLUSIVE);
    int rc = gr_finish_replacements(folder, err);
    gr_lock_wait(locks, REPLACING, GR_UNLOCKED);
    return rc;
}

int gr_folder_recover(const char *folder, gr_error *err)
{
    gr_locks locks;
    int rc = open_locks(&locks, folder, err) < 0 ? -1 : recover(&locks, folder, err);
    gr_locks_close(&locks);
    return rc;
}

/* Runs that only add what is missing can share their part of the folder. */
static int take_part(folder_sink *s, gr_error *err)
{
    const gr_output *output = s->output;
    gr_selection part;
    char suffix[64] = "";
    if (gr_selection_parse(&part, &(gr_input){.shard = output->shard}, err) < 0)
        return -1;
    if (output->shard)
        snprintf(suffix, sizeof suffix, "-%jd-of-%jd", (intmax_t)part.shard, (intmax_t)part.shards);
    snprintf(s->staging, sizeof s->staging, "%s/" GR_STAGING "%s", output->path, suffix);
    gr_lock_mode mode = output->resume && access(s->staging, F_OK) < 0 ? GR_SHARED : GR_EXCLUSIVE;
    bool taken =
        gr_lock_try(&s->locks, WHOLE_FOLDER, output->shard ? GR_SHARED : mode) &&
        (!output->shard || gr_lock_try(&s->locks, FIRST_SHARD + (uint32_t)part.shard, mode));
    return taken ? 0 : gr_refuse_busy(output->path, err);
}

static int note_if_bare(folder_sink *s, const gr_group *sample, gr_error *err)
{
    const char *key = sample->members->key;
    gr_pending pending;
    if (s->output->force || gr_group_layer(sample, "json"))
        return 0;
    if (gr_pending_name(&pending, s->output->path, key, err) < 0)
        return -1;
    return access(pending.hidden_json, F_OK) == 0 ? 0 : gr_keyset_add(&s->bare, key, err);
}

/* A shard cannot tell old samples from those of shards that started sooner: it refuses its own. */
static int check_held(folder_sink *s, const gr_reader *source, gr_error *err)
{
    const gr_output *output = s->output;
    gr_index held;
    int rc = gr_folder_held(&held, output->path, err);
    for (size_t i = 0; rc == 0 && source && i < held.count; i++) {
        char path[GR_MAX_PATH], parent[GR_MAX_PATH];
        gr_within(path, held.path, held.members[i].name);
        if (gr_reader_reads(source, path) || gr_reader_reads(source, gr_parent_of(parent, path)))
            rc = gr_refuse_input(path, err);
    }
    if (rc == 0 && held.count && !output->force && !output->resume && !output->shard)
        rc = gr_refuse_held(output->path, err);
    for (size_t i = 0; rc == 0 && i < held.sample_count; i++)
        rc = note_if_bare(s, &held.samples[i], err);
    gr_index_free(&held);
    return rc;
}

/* Renamed first, so that --resume never finds half of its files. */
static int discard(const char *staging, bool renew, gr_error *err)
{
    char aside[GR_MAX_PATH + sizeof DISCARDED];
    snprintf(aside, sizeof aside, "%s." DISCARDED, staging);
    if (gr_remove_tree(aside, err) < 0 || reveal(staging, aside, err) < 0 ||
        (renew && gr_make_folders(staging, err) < 0))
        return -1;
    return gr_remove_tree(aside, err);
}

static bool are_siblings(const char *staging, const char *other)
{
    const char *of = strstr(staging, "-of-"), *others = strstr(other, "-of-");
    return of && others && !strcmp(of, others);
}

static int deal_with(const folder_sink *s, const char *name, gr_error *err)
{
    const gr_output *output = s->output;
    const char *own = gr_base_name(s->staging);
    char path[GR_MAX_PATH];
    gr_within(path, output->path, name);
    if (gr_has_extension(name, DISCARDED))
        return output->shard && strncmp(name, own, strlen(own)) != 0 ? 0
                                                                     : gr_remove_tree(path, err);
    if (gr_has_extension(name, GR_JOURNAL))
        return 0; /* of a shard on a machine that shares no locks with this one */
    bool is_own = !strcmp(name, own);
    if (output->force && (is_own || !output->shard))
        return discard(path, is_own, err);
    if (is_own ? output->resume : are_siblings(own, name))
        return 0;
    return gr_fail(err,
                   "'%s' holds the samples of an unfinished --force; finish it with --resume and "
                   "the same --shard, if it had one, or remove that folder",
                   path);
}

static int check_replacements(const folder_sink *s, gr_error *err)
{
    gr_index names;
    int rc = gr_list_replacements(&names, s->output->path, err);
    for (size_t i = 0; rc == 0 && i < names.count; i++)
        rc = deal_with(s, names.members[i].name, err);
    gr_index_free(&names);
    return rc;
}

static bool is_empty(const char *folder)
{
    gr_index files, folders = {0};
    gr_error ignored;
    bool empty = gr_list_folder(&files, folder, GR_FOLDER_ALONE, &ignored) == 0 && !files.count &&
                 gr_list_subfolders(&folders, folder, &ignored) == 0 && !folders.count;
    gr_index_free(&files);
    gr_index_free(&folders);
    return empty;
}

static int start(folder_sink *s, const gr_reader *source, gr_error *err)
{
    const gr_output *output = s->output;
    s->target = output->path;
    bool is_new = access(output->path, F_OK) < 0;
    if (gr_make_folders(output->path, err) < 0 || open_locks(&s->locks, output->path, err) < 0 ||
        take_part(s, err) < 0 || recover(&s->locks, output->path, err) < 0)
        return -1;
    s->made_folder = is_new && !output->shard && !output->resume;
    gr_lock_wait(&s->locks, REPLACING, GR_SHARED);
    int rc = check_held(s, source, err) < 0 ||
                     (has_images(output) && check_no_frames(output->path, err) < 0)
                 ? -1
                 : check_replacements(s, err);
    gr_lock_wait(&s->locks, REPLACING, GR_UNLOCKED);
    if (rc < 0 || (access(s->staging, F_OK) < 0 && (!output->force || is_empty(output->path))))
        return rc;
    s->target = s->staging;
    gr_keyset_free(&s->bare);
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
