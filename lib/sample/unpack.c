/* Compressed archives. libarchive is loaded only here: with libxml2 and ICU behind it, linking it
 * would add about 2 ms to the start of every command. */
#include "index.h"
#include "spool.h"
#include "tar.h"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>
#include <locale.h>
#include <string.h>

#define LIBARCHIVE "libarchive.so.13"

/* Deflate reaches 1032 on zeros. Masks and depth come near that, so they are allowed more bytes. */
enum { MAX_RATIO = 500, FREE_BYTES = 128 << 20 };
#define FREE_ARRAY_BYTES ((int64_t)4 << 30)

#define FUNCTIONS(X)           \
    X(read_new)                \
    X(read_support_filter_all) \
    X(read_support_format_tar) \
    X(read_support_format_zip) \
    X(read_set_options)        \
    X(read_open_filename)      \
    X(read_next_header)        \
    X(read_data)               \
    X(format)                  \
    X(filter_bytes)            \
    X(read_free)               \
    X(error_string)            \
    X(entry_pathname)          \
    X(entry_filetype)          \
    X(entry_hardlink)          \
    X(entry_size)

typedef struct {
#define DECLARE(name) __typeof__(archive_##name) *name;
    FUNCTIONS(DECLARE)
    struct archive *archive;
    char origin[GR_MAX_NAME];
    int64_t spooled;
    int64_t in_arrays; /* of those bytes */
} unpacker;

static int load(unpacker *u, gr_error *err)
{
    void *library = dlopen(LIBARCHIVE, RTLD_LAZY);
    bool found = library != NULL;
#define LOAD(name) \
    found = found && (u->name = (__typeof__(u->name))dlsym(library, "archive_" #name));
    FUNCTIONS(LOAD)
    return found ? 0 : gr_fail(err, "reading %s needs libarchive: %s", u->origin, dlerror());
}

static int failure(const unpacker *u, gr_error *err)
{
    const char *cause = u->error_string(u->archive);
    return gr_fail(err, "cannot unpack %s: %s", u->origin, cause ? cause : "it is damaged");
}

/* The formats that may hold pixels without compression. */
static bool starts_array(const char *head, size_t size)
{
    static const char *const magics[] = {"\x89PNG", "Pf", "PIEH", "\x93NUMPY", "BM"};
    for (size_t i = 0; i < GR_COUNT(magics); i++)
        if (size >= strlen(magics[i]) && !memcmp(head, magics[i], strlen(magics[i])))
            return true;
    return false;
}

/* A bomb would fill TMPDIR. */
static int check_ratio(const unpacker *u, gr_error *err)
{
    int64_t unpacked = GR_MAX(u->spooled, u->filter_bytes(u->archive, 0));
    if (unpacked - GR_MIN(u->in_arrays, FREE_ARRAY_BYTES) <= FREE_BYTES ||
        unpacked / MAX_RATIO <= u->filter_bytes(u->archive, -1))
        return 0;
    return gr_fail(err,
                   "%s unpacks to over %d times its size; if that is right, unpack it first, or "
                   "into a pipe",
                   u->origin, MAX_RATIO);
}

static int unpack_member(unpacker *u, struct archive_entry *entry, gr_index *index, gr_error *err)
{
    char name[GR_MAX_NAME], block[1 << 16];
    const char *stored = u->entry_pathname(entry);
    if (!stored || snprintf(name, sizeof name, "%s", stored) >= GR_MAX_NAME)
        return gr_fail(err, "%s has a member whose name is unreadable", u->origin);
    if (u->entry_filetype(entry) == AE_IFDIR)
        return 0;
    if (gr_member_check(name, u->entry_size(entry), u->origin, err) < 0)
        return -1;
    if (gr_is_ignored_name(name))
        return 0;
    if (u->entry_filetype(entry) != AE_IFREG || u->entry_hardlink(entry))
        return gr_fail(err, "the member '%s' of %s is a link or a special file", name, u->origin);
    int64_t start = u->spooled;
    bool is_array = false;
    for (la_ssize_t got; (got = u->read_data(u->archive, block, sizeof block));) {
        if (got < 0)
            return failure(u, err);
        is_array |= u->spooled == start && starts_array(block, (size_t)got);
        u->in_arrays += is_array ? got : 0;
        u->spooled += got;
        if (gr_member_check(name, u->spooled - start, u->origin, err) < 0 ||
            check_ratio(u, err) < 0 || gr_spool_append(index->fd, block, (size_t)got, err) < 0)
            return -1;
    }
    return gr_index_add(index, name, start, u->spooled - start, err);
}

static int unpack(unpacker *u, gr_index *index, gr_error *err)
{
    u->read_support_filter_all(u->archive);
    u->read_support_format_tar(u->archive);
    u->read_support_format_zip(u->archive);
    u->read_set_options(u->archive, "read_concatenated_archives");
    if (u->read_open_filename(u->archive, index->path, 1 << 16) != ARCHIVE_OK)
        return failure(u, err);
    struct archive_entry *entry;
    int64_t members_end = 0;
    for (int rc; (rc = u->read_next_header(u->archive, &entry)) != ARCHIVE_EOF;) {
        if (rc != ARCHIVE_OK && rc != ARCHIVE_WARN)
            return failure(u, err);
        if (check_ratio(u, err) < 0 || unpack_member(u, entry, index, err) < 0)
            return -1;
        members_end = GR_ROUND_UP(u->filter_bytes(u->archive, 0), GR_TAR_BLOCK);
    }
    index->is_zip = (u->format(u->archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
    /* libarchive asks for no end mark, and a compressor finishes the tar of a failed command. */
    if (!index->is_zip && u->filter_bytes(u->archive, 0) <= members_end)
        return gr_fail(err, "%s ends early: it was cut, or its writer failed", u->origin);
    return 0;
}

int gr_list_compressed(gr_index *index, const char *path, gr_error *err)
{
    *index = (gr_index){0};
    unpacker u = {0};
    snprintf(u.origin, sizeof u.origin, "'%s'", path);
    int fd = load(&u, err) < 0 ? -1 : gr_spool_open(err);
    if (fd < 0)
        return -1;
    *index = (gr_index){.kind = GR_UNPACKED, .path = path, .fd = fd, .keep_order = true};
    if (!(u.archive = u.read_new()))
        return gr_fail(err, "out of memory");
    /* libarchive converts names to the thread's locale. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), before = uselocale(utf8);
    int rc = unpack(&u, index, err);
    u.read_free(u.archive);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return rc;
}
