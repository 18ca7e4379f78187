/* Listing the files of a folder or a plain tar. */
#include "folder.h"
#include "tar.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The folders being listed, so that a symbolic link cannot lead round in a circle. */
typedef struct trail {
    const struct trail *parent;
    const char *path;
} trail;

static bool is_folder(DIR *folder, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN && entry->d_type != DT_LNK)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

/* An editor that is alive is soon done. */
static int await_save(DIR *folder, const char *path, gr_error *err)
{
    enum { PATIENCE_MS = 2000, PAUSE_MS = 10 };
    for (int waited = 0; waited < PATIENCE_MS; waited += PAUSE_MS) {
        if (faccessat(dirfd(folder), GR_UNSAVED, F_OK, 0) < 0)
            return 0;
        poll(NULL, 0, PAUSE_MS);
    }
    return gr_fail(err, "'%s' holds a label that is half saved; grabar-label --edit finishes it",
                   path);
}

static int note_hidden(gr_index *files, DIR *folder, const char *prefix, const char *name,
                       gr_error *err)
{
    files->half_replaced |=
        !strncmp(name, GR_STAGING, strlen(GR_STAGING)) && gr_has_extension(name, GR_JOURNAL);
    if (strncmp(name, GR_PENDING, strlen(GR_PENDING)) != 0 || !gr_has_extension(name, "json"))
        return 0;
    const char *json = name + strlen(GR_PENDING);
    char key[GR_MAX_NAME];
    snprintf(key, sizeof key, "%s%.*s", prefix, (int)gr_stem_length(json), json);
    bool finished = faccessat(dirfd(folder), json, F_OK, 0) == 0;
    return finished ? 0 : gr_keyset_add(&files->unfinished, key, err);
}

/* Adds the files of one folder to `files` and its subfolders to `folders`, after `prefix`. */
static int read_folder(gr_index *files, gr_index *folders, const char *path, const char *prefix,
                       gr_error *err)
{
    DIR *folder = opendir(path);
    if (!folder)
        return gr_fail(err, "cannot open '%s': %s", path, strerror(errno));
    int rc = 0;
    for (const struct dirent *entry; rc == 0 && (errno = 0, entry = readdir(folder));) {
        char name[GR_MAX_NAME];
        bool subfolder = is_folder(folder, entry);
        if (snprintf(name, sizeof name, "%s%s%s", prefix, entry->d_name, subfolder ? "/" : "") >=
            GR_MAX_NAME)
            rc = gr_fail(err, "'%s' holds too long a path", path);
        else if (!gr_is_ignored_name(name))
            rc = gr_index_add(subfolder ? folders : files, name, 0, 0, err);
        else if (!strcmp(entry->d_name, GR_UNSAVED))
            rc = await_save(folder, path, err);
        else
            rc = note_hidden(files, folder, prefix, entry->d_name, err);
    }
    if (rc == 0 && errno)
        rc = gr_fail(err, "cannot list '%s': %s", path, strerror(errno));
    closedir(folder);
    return rc;
}

bool gr_index_is_frames(const gr_index *index)
{
    for (size_t i = 0; i < index->count; i++)
        if (gr_is_picture_name(index->members[i].name))
            return !gr_index_has_layers(index);
    return false;
}

static int walk(gr_index *index, const trail *here, const char *prefix, gr_depth depth,
                gr_error *err)
{
    for (const trail *above = here->parent; above; above = above->parent)
        if (gr_same_file(above->path, here->path))
            return 0;
    gr_index folders = {0};
    int rc = read_folder(index, &folders, here->path, prefix, err);
    /* Pictures beside clips, such as their contact sheet, are not the dataset. */
    bool descend =
        depth == GR_WITH_SUBFOLDERS || (depth == GR_UNLESS_FRAMES && folders.count &&
                                        (!gr_index_is_frames(index) || gr_holds_clip(here->path)));
    for (size_t i = 0; rc == 0 && descend && i < folders.count; i++) {
        const char *name = folders.members[i].name;
        char *path = gr_format(err, "%s/%s", index->path, name);
        rc = path ? walk(index, &(trail){here, path}, name, GR_WITH_SUBFOLDERS, err) : -1;
        free(path);
    }
    gr_index_free(&folders);
    return rc;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const gr_member *)a)->name, ((const gr_member *)b)->name);
}

int gr_list_folder(gr_index *index, const char *path, gr_depth depth, gr_error *err)
{
    *index = (gr_index){.kind = GR_FOLDER, .path = path};
    if (walk(index, &(trail){NULL, path}, "", depth, err) < 0)
        return -1;
    /* The order of a sample's layers must not depend on the file system. */
    if (index->count)
        qsort(index->members, index->count, sizeof *index->members, by_name);
    return 0;
}

int gr_list_subfolders(gr_index *folders, const char *path, gr_error *err)
{
    gr_index files = {0};
    *folders = (gr_index){0};
    int rc = read_folder(&files, folders, path, "", err);
    gr_index_free(&files);
    return rc;
}

int gr_list_tar(gr_index *index, const char *path, gr_error *err)
{
    *index = (gr_index){.kind = GR_TAR, .path = path, .keep_order = true};
    char origin[GR_MAX_NAME];
    snprintf(origin, sizeof origin, "'%s'", path);
    gr_tar tar = {.fd = open(path, O_RDONLY | O_CLOEXEC), .origin = origin, .wake_fd = -1};
    if (tar.fd < 0)
        return gr_fail(err, "cannot open '%s': %s", path, strerror(errno));
    tar.file_size = lseek(tar.fd, 0, SEEK_END);
    int rc;
    while ((rc = gr_tar_next(&tar, err)) > 0) {
        index->ours |= tar.ours;
        if ((rc = gr_index_add(index, tar.name, tar.offset, tar.size, err)) < 0)
            break;
    }
    index->shard = tar.shard;
    close(tar.fd);
    return rc;
}
