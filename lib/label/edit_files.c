#include "edit_files.h"

#include "sample/folder.h"
#include "sample/layer.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_PATH = GR_MAX_PATH, MAX_JOURNAL = 1 << 16 };

static const char *const LABEL_FILES[][2] = {
    {"hand", "hand.png"}, {"mask", "mask.png"}, {"json", "json"}};

/* Named like the image, however that spells the key. */
static const char *beside_image(char out[MAX_PATH], const gr_sample *sample, const char *suffix)
{
    const char *image = gr_sample_find(sample, "image")->extent.path;
    size_t known = gr_known_key_length(image);
    snprintf(out, MAX_PATH, "%.*s.%s", (int)(known ? known : gr_stem_length(image)), image, suffix);
    return out;
}

static gr_layer *file_of(const gr_sample *sample, const char *layer)
{
    return strcmp(layer, "json") ? gr_sample_find(sample, layer) : sample->json_file;
}

static int attach_new_files(gr_sample *sample, gr_error *err)
{
    for (size_t i = 0; i < GR_COUNT(LABEL_FILES); i++) {
        const char *name = LABEL_FILES[i][0], *suffix = LABEL_FILES[i][1];
        const gr_layer *known = file_of(sample, name);
        char path[MAX_PATH];
        struct stat status;
        if ((known && (known == sample->json_file || lstat(known->extent.path, &status) == 0)) ||
            lstat(beside_image(path, sample, suffix), &status) < 0)
            continue;
        gr_sample_drop(sample, name);
        gr_layer *layer = gr_sample_add(sample, suffix, gr_format(err, "'%s'", path), err);
        if (!layer || !(layer->extent.path = gr_format(err, "%s", path)))
            return -1;
        layer->extent.where = GR_IN_FILE;
    }
    return 0;
}

static int check_inside(const gr_layer *file, const char *root, gr_error *err)
{
    char real[PATH_MAX];
    if (!realpath(file->extent.path, real))
        return gr_fail(err, "cannot open %s: %s", file->origin, strerror(errno));
    size_t length = strlen(root);
    if (!strncmp(real, root, length) && (real[length] == '/' || length == 1))
        return 0;
    return gr_fail(err, "%s leads out of the dataset; edit a copy, made with grabar-data cat -o",
                   file->origin);
}

/* The folder that new files go to is checked too: it may be a link, and hold links that lead back.
 */
static int check_files(const gr_sample *sample, const char *root, gr_error *err)
{
    char folder[MAX_PATH];
    gr_layer place = *gr_sample_find(sample, "image");
    snprintf(folder, sizeof folder, "%.*s.",
             (int)(gr_base_name(place.extent.path) - place.extent.path), place.extent.path);
    place.extent.path = folder;
    for (int i = 0; i < sample->count; i++)
        if (check_inside(sample->layers[i], root, err) < 0)
            return -1;
    if (sample->json_file && check_inside(sample->json_file, root, err) < 0)
        return -1;
    return gr_same_file(folder, root) ? 0 : check_inside(&place, root, err);
}

gr_sample *gr_edit_load(const gr_dataset *dataset, size_t index, const char *root,
                        char revision[GR_REVISION_BYTES], gr_error *err)
{
    gr_sample *sample = gr_dataset_load(dataset, index, err);
    if (!sample)
        return NULL;
    if (!gr_sample_has(sample, "image")) {
        gr_error_set(err, "'%s' has no image to paint on", sample->key);
    } else {
        /* Before anything is read, so that a change in between makes the revision stale. */
        gr_edit_revision(revision, sample);
        if (attach_new_files(sample, err) == 0 && check_files(sample, root, err) == 0)
            return sample;
    }
    gr_sample_free(sample);
    return NULL;
}

void gr_edit_revision(char out[GR_REVISION_BYTES], const gr_sample *sample)
{
    uint64_t mixed = 0;
    for (size_t i = 0; i < GR_COUNT(LABEL_FILES); i++) {
        char path[MAX_PATH];
        struct stat status;
        if (lstat(beside_image(path, sample, LABEL_FILES[i][1]), &status) < 0)
            continue;
        uint64_t time = (uint64_t)status.st_mtim.tv_sec << 30 | (uint64_t)status.st_mtim.tv_nsec;
        gr_rng mixer = gr_rng_make(mixed ^ time, status.st_ino);
        mixed = gr_rng_next(&mixer);
    }
    snprintf(out, GR_REVISION_BYTES, "%016" PRIx64, mixed);
}

char *gr_edit_path(const gr_sample *sample, const char *layer)
{
    const gr_layer *file = file_of(sample, layer);
    return file && file->extent.path ? strdup(file->extent.path) : NULL;
}

int gr_edit_stage(gr_atomic *out, gr_sample *sample, const char *layer, const char *old,
                  gr_error *err)
{
    bool is_json = !strcmp(layer, "json");
    if ((is_json ? gr_json_encode(sample, err)
                 : gr_layer_encode(sample, file_of(sample, layer), GR_PNG_FAST, err)) < 0)
        return -1;
    const gr_layer *file = file_of(sample, layer);
    char usual[MAX_PATH];
    const char *path = is_json && old ? old : beside_image(usual, sample, file->suffix);
    /* Through a link, it would change another sample's label. */
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return gr_fail(err, "cannot write '%s': it is a link, or not a plain file", path);
    if (gr_atomic_open(out, path, err) < 0)
        return -1;
    fwrite(file->bytes.data, 1, file->bytes.size, out->stream);
    return gr_atomic_flush(out, GR_SYNC, err);
}

/* A save takes several renames, so they are first listed in a journal beside the sample: pairs of
 * names, each ending with a NUL. A file with no new name is removed. Any step can be repeated. */
static int add_step(gr_bytes *journal, const char *from, const char *to, gr_error *err)
{
    from = gr_base_name(from);
    to = gr_base_name(to);
    return gr_bytes_append(journal, from, strlen(from) + 1, err) < 0
               ? -1
               : gr_bytes_append(journal, to, strlen(to) + 1, err);
}

static int take_steps(int folder, const gr_bytes *journal)
{
    for (const char *from = (char *)journal->data, *end = from + journal->size; from < end;) {
        const char *to = from + strlen(from) + 1;
        errno = EINVAL;
        if (to >= end || strchr(from, '/') || strchr(to, '/') ||
            ((*to ? renameat(folder, from, folder, to) : unlinkat(folder, from, 0)) < 0 &&
             errno != ENOENT))
            return -1;
        from = to + strlen(to) + 1;
    }
    fsync(folder); /* not every file system can */
    return unlinkat(folder, GR_UNSAVED, 0);
}

static int finish_in(const char *folder, gr_error *err)
{
    char path[MAX_PATH];
    gr_bytes journal;
    if (access(gr_within(path, folder, GR_UNSAVED), F_OK) < 0)
        return 0;
    if (gr_file_read(&journal, path, MAX_JOURNAL, err) < 0)
        return -1;
    int fd = open(folder, O_RDONLY | O_CLOEXEC);
    int rc = fd < 0 || take_steps(fd, &journal) < 0
                 ? gr_fail(err, "cannot finish the save in '%s': %s", path, strerror(errno))
                 : 1;
    if (fd >= 0)
        close(fd);
    gr_bytes_free(&journal);
    return rc;
}

static const char *folder_of(char out[MAX_PATH], const gr_sample *sample)
{
    return gr_parent_of(out, gr_sample_find(sample, "image")->extent.path);
}

int gr_edit_finish(const gr_sample *sample, gr_error *err)
{
    char folder[MAX_PATH];
    return finish_in(folder_of(folder, sample), err);
}

int gr_edit_commit(const gr_sample *sample, gr_atomic *files, char *const *old, size_t count,
                   gr_error *err)
{
    gr_bytes journal = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++) {
        if (!files[i].stream)
            continue;
        rc = add_step(&journal, files[i].temporary, files[i].path, err);
        if (rc == 0 && old[i] && !gr_same_file(old[i], files[i].path))
            rc = add_step(&journal, old[i], "", err);
    }
    char folder[MAX_PATH], path[MAX_PATH];
    if (rc == 0)
        rc = gr_file_write(gr_within(path, folder_of(folder, sample), GR_UNSAVED), journal.data,
                           journal.size, GR_SYNC, err);
    gr_bytes_free(&journal);
    for (size_t i = 0; rc == 0 && i < count; i++) { /* the hidden files are the journal's now */
        free(files[i].temporary);
        files[i].temporary = NULL;
    }
    return rc < 0 || gr_edit_finish(sample, err) < 0 ? -1 : 0;
}

int gr_edit_lock(gr_locks *editors, const char *root, gr_error *err)
{
    if (gr_locks_open(editors, gr_format(err, "%s/.saving", root), err) < 0)
        return gr_wrap(err, "cannot write in '%s'", root);
    gr_lock_wait(editors, 0, GR_EXCLUSIVE);
    return 0;
}

int gr_editor_recover(const char *folder, gr_error *err)
{
    FTS *tree = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    int rc = 0;
    for (const FTSENT *entry; rc == 0 && tree && (entry = fts_read(tree));) {
        if (!entry->fts_level || strcmp(entry->fts_name, GR_UNSAVED) != 0)
            continue;
        char parent[MAX_PATH];
        gr_locks editors;
        if (gr_edit_lock(&editors, folder, err) < 0 ||
            finish_in(gr_parent_of(parent, entry->fts_path), err) < 0)
            rc = -1;
        gr_locks_close(&editors);
    }
    if (tree)
        fts_close(tree);
    return rc;
}
