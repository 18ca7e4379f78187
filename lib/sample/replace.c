/* Putting staged samples in the place of old ones takes a step for each file. So the files to
 * remove are first listed in a journal: until it exists the old samples are untouched, and once it
 * does, readers refuse the folder and any writer can repeat the steps. */
#include "folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

int gr_remove_tree(const char *path, gr_error *err)
{
    if (nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) < 0 && errno != ENOENT)
        return gr_fail(err, "cannot remove '%s': %s", path, strerror(errno));
    return 0;
}

static int is_replacement(const struct dirent *entry)
{
    return !strncmp(entry->d_name, GR_STAGING, strlen(GR_STAGING));
}

int gr_list_replacements(gr_index *names, const char *folder, gr_error *err)
{
    *names = (gr_index){0};
    struct dirent **entries;
    int count = scandir(folder, &entries, is_replacement, alphasort), rc = 0;
    if (count < 0)
        return gr_fail(err, "cannot open '%s': %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        if (rc == 0)
            rc = gr_index_add(names, entries[i]->d_name, 0, 0, err);
        free(entries[i]);
    }
    free((void *)entries);
    return rc;
}

typedef struct {
    const char *folder, *staging;
    gr_keyset visited; /* subfolders */
    gr_bytes journal;  /* names, each ending with a NUL */
} plan;

/* A file that a new one takes the name of is not listed, so no step undoes a later one. */
static int list_for_removal(plan *p, const char *name, gr_error *err)
{
    char path[GR_MAX_PATH];
    return access(gr_within(path, p->staging, name), F_OK) == 0
               ? 0
               : gr_bytes_append(&p->journal, name, strlen(name) + 1, err);
}

static int list_all(plan *p, gr_error *err)
{
    gr_index held;
    int rc = gr_folder_held(&held, p->folder, err);
    for (size_t i = 0; rc == 0 && i < held.sample_count; i++)
        rc = gr_pending_remove(p->folder, held.samples[i].members->key, err);
    for (size_t i = 0; rc == 0 && i < held.count; i++)
        rc = list_for_removal(p, held.members[i].name, err);
    gr_index_free(&held);
    return rc;
}

static int list_namesakes(plan *p, const char *subfolder, gr_error *err)
{
    char old[GR_MAX_PATH], fresh[GR_MAX_PATH], name[GR_MAX_PATH];
    if (gr_keyset_has(&p->visited, subfolder) || access(gr_within(old, p->folder, subfolder), F_OK))
        return 0;
    gr_within(fresh, p->staging, subfolder);
    gr_index files;
    int rc = gr_folder_samples(&files, old, err);
    for (size_t i = 0; rc == 0 && i < files.count; i++) {
        snprintf(name, sizeof name, "%s%s", subfolder, files.members[i].name);
        if (gr_folder_holds(fresh, files.members[i].key))
            rc = list_for_removal(p, name, err);
    }
    gr_index_free(&files);
    return rc < 0 ? -1 : gr_keyset_add(&p->visited, subfolder, err);
}

static int make_plan(plan *p, bool all, gr_error *err)
{
    gr_index fresh;
    int rc = gr_list_folder(&fresh, p->staging, GR_WITH_SUBFOLDERS, err);
    for (size_t i = 0; rc == 0 && i < fresh.count; i++) {
        char subfolder[GR_MAX_PATH];
        const char *name = fresh.members[i].name;
        size_t length = gr_first_dot_length(name);
        if (strcmp(name + length, ".json") != 0)
            continue;
        char *key = gr_key_unescape(name, length, err);
        rc = !key || gr_pending_remove(p->folder, key, err) < 0
                 ? -1
                 : list_namesakes(p, gr_parent_of(subfolder, name), err);
        free(key);
    }
    gr_index_free(&fresh);
    return rc == 0 && all ? list_all(p, err) : rc;
}

typedef struct {
    const char *folder, *journal;
    bool found; /* in the folder, so it may be anybody's, and must not reach out of it */
} replacement;

static int check_no_link(const replacement *r, const char *path, gr_error *err)
{
    char parent[GR_MAX_PATH];
    struct stat status;
    const char *slash = strchr(path + strlen(r->folder), '/');
    while (r->found && slash && (slash = strchr(slash + 1, '/'))) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        if (lstat(parent, &status) == 0 && S_ISLNK(status.st_mode))
            return gr_fail(err, "cannot finish '%s': '%s' is a link", r->journal, parent);
    }
    return 0;
}

static int remove_listed(const replacement *r, gr_error *err)
{
    gr_bytes names;
    int rc = gr_file_read(&names, r->journal, SIZE_MAX / 2, err);
    for (size_t at = 0; rc == 0 && at < names.size;) {
        char path[GR_MAX_PATH], parent[GR_MAX_PATH];
        const char *name = (char *)names.data + at;
        at += strlen(name) + 1;
        if (gr_is_ignored_name(name) || !*gr_within(path, r->folder, name))
            rc = gr_fail(err, "'%s' is damaged", r->journal);
        else
            rc = check_no_link(r, path, err) < 0 ? -1 : gr_remove_file(path, err);
        if (rc == 0 && strchr(name, '/'))
            rmdir(gr_parent_of(parent, path)); /* once a clip is empty */
    }
    gr_bytes_free(&names);
    return rc;
}

static int move_in(const replacement *r, const char *staging, gr_error *err)
{
    if (access(staging, F_OK) < 0 && errno == ENOENT)
        return 0;
    gr_index fresh;
    int rc = gr_list_folder(&fresh, staging, GR_WITH_SUBFOLDERS, err);
    gr_index_drop_unfinished(&fresh);
    /* Two rounds, so that the JSON files go last. */
    for (size_t i = 0; rc == 0 && i < 2 * fresh.count; i++) {
        char from[GR_MAX_PATH], to[GR_MAX_PATH], parent[GR_MAX_PATH];
        const char *name = fresh.members[i < fresh.count ? i : i - fresh.count].name;
        if (gr_has_extension(name, "json") != (i >= fresh.count))
            continue;
        if (!*gr_within(from, staging, name) || !*gr_within(to, r->folder, name))
            rc = gr_fail(err, "a name in '%s' is too long", staging);
        else if (check_no_link(r, from, err) < 0 || check_no_link(r, to, err) < 0)
            rc = -1;
        else if (strchr(name, '/'))
            rc = gr_make_folders(gr_parent_of(parent, to), err);
        if (rc == 0 && rename(from, to) < 0)
            rc = gr_fail(err, "cannot write '%s': %s", to, strerror(errno));
    }
    gr_index_free(&fresh);
    return rc;
}

static int follow_journal(replacement r, gr_error *err)
{
    char staging[GR_MAX_PATH];
    snprintf(staging, sizeof staging, "%.*s", (int)gr_stem_length(r.journal), r.journal);
    if (remove_listed(&r, err) < 0 || move_in(&r, staging, err) < 0 ||
        gr_remove_tree(staging, err) < 0)
        return -1;
    return gr_remove_file(r.journal, err);
}

/* Else a power cut could keep the removal of the old samples, and lose the new. */
static int sync_staged(const char *staging, gr_error *err)
{
    int fd = open(staging, O_RDONLY | O_CLOEXEC);
    int rc = fd < 0 || syncfs(fd) < 0
                 ? gr_fail(err, "cannot write '%s': %s", staging, strerror(errno))
                 : 0;
    if (fd >= 0)
        close(fd);
    return rc;
}

int gr_replace_samples(const char *folder, const char *staging, bool all, gr_error *err)
{
    char journal[GR_MAX_PATH];
    snprintf(journal, sizeof journal, "%s." GR_JOURNAL, staging);
    plan p = {folder, staging, .journal = {0}};
    bool planned = make_plan(&p, all, err) == 0 && sync_staged(staging, err) == 0 &&
                   gr_file_write(journal, p.journal.data, p.journal.size, GR_SYNC, err) == 0;
    gr_keyset_free(&p.visited);
    gr_bytes_free(&p.journal);
    return planned ? follow_journal((replacement){folder, journal, false}, err) : -1;
}

int gr_finish_replacements(const char *folder, gr_error *err)
{
    gr_index names;
    int rc = gr_list_replacements(&names, folder, err);
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        char journal[GR_MAX_PATH];
        if (gr_has_extension(names.members[i].name, GR_JOURNAL))
            rc = follow_journal(
                (replacement){folder, gr_within(journal, folder, names.members[i].name), true},
                err);
    }
    gr_index_free(&names);
    return rc;
}
