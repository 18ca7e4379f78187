/* POSIX ustar and pax, with GNU long names. Our streams start with a pax global header, which
 * other tools skip, and their end mark is tar's own blocks of zeros. */
#include "tar.h"

#include "names.h"
#include "spool.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#define STREAM_MARK "grabar samples: "
#define SHARD_MARK "grabar shard: "
#define SHARD_AT_START ", shard "
#define INPUT_MARK "grabar input: "

enum { MAX_EXTENDED_HEADER = 1 << 20, READ_STEP = 64 << 20 };
/* Fixed, so that equal samples give equal bytes. GNU tar warns about 0. */
enum { MODIFIED = 946684800 };

typedef struct {
    char name[100], mode[8], uid[8], gid[8], size[12], modified[12], checksum[8], type, link[100];
    char magic[6], version[2], user[32], group[32], major[8], minor[8], prefix[155], unused[12];
} tar_header;
_Static_assert(sizeof(tar_header) == GR_TAR_BLOCK, "a header is one block");

static int64_t octal(const char *field, size_t size)
{
    char text[16] = "", *end;
    memcpy(text, field, size);
    int64_t value = strtoll(text, &end, 8);
    return *end && *end != ' ' ? -1 : value;
}

static int64_t checksum(const tar_header *header)
{
    tar_header blanked = *header;
    memset(blanked.checksum, ' ', sizeof blanked.checksum);
    int64_t sum = 0;
    for (size_t i = 0; i < sizeof blanked; i++)
        sum += ((const uint8_t *)&blanked)[i];
    return sum;
}

static bool is_zeros(const void *block)
{
    static const uint8_t zeros[GR_TAR_BLOCK];
    return !memcmp(block, zeros, sizeof zeros);
}

bool gr_tar_is_header(const uint8_t block[GR_TAR_BLOCK])
{
    const tar_header *header = (const tar_header *)block;
    return is_zeros(block) || octal(header->checksum, sizeof header->checksum) == checksum(header);
}

static int cut(const gr_tar *tar, gr_error *err)
{
    return gr_fail(err, "%s ends early, after %" PRId64 " bytes: it was cut, or its writer failed",
                   tar->origin, tar->file_size ? tar->file_size : tar->position);
}

/* Returns how many bytes there were. */
static int64_t take(gr_tar *tar, void *data, size_t size, gr_error *err)
{
    int64_t got = GR_CLAMP(tar->file_size - tar->position, 0, (int64_t)size);
    if (!tar->file_size)
        got = gr_read_up_to(tar->fd, data, size, err);
    else if (gr_read_at(tar->fd, data, (size_t)got, tar->position, err) < 0)
        got = -1;
    if (got < 0)
        return gr_wrap(err, "cannot read %s", tar->origin);
    tar->position += got;
    return got;
}

static int take_all(gr_tar *tar, void *data, size_t size, gr_error *err)
{
    int64_t got = take(tar, data, size, err);
    return got < 0 ? -1 : (size_t)got < size ? cut(tar, err) : 0;
}

static int skip_to_header(gr_tar *tar, gr_error *err)
{
    if (tar->file_size) {
        tar->position = tar->next_header;
        return tar->position > tar->file_size ? cut(tar, err) : 0;
    }
    for (char unused[1 << 14]; tar->position < tar->next_header;) {
        size_t size = GR_MIN((size_t)(tar->next_header - tar->position), sizeof unused);
        if (take_all(tar, unused, size, err) < 0)
            return -1;
    }
    struct pollfd waits[] = {{tar->fd, POLLIN, 0}, {tar->wake_fd, POLLIN, 0}};
    while (poll(waits, GR_COUNT(waits), -1) < 0 && errno == EINTR)
        continue;
    return waits[1].revents ? gr_fail(err, "reading %s was interrupted", tar->origin) : 0;
}

static int damaged(const gr_tar *tar, gr_error *err)
{
    if (tar->position > GR_TAR_BLOCK)
        return gr_fail(err, "%s is damaged near byte %" PRId64, tar->origin, tar->position);
    return gr_fail(err, "%s is not a tar stream of samples%s", tar->origin,
                   tar->file_size ? ""
                                  : "; give pictures, videos and compressed archives by name, and "
                                    "a camera's video with --live");
}

static int too_large(const gr_tar *tar, gr_error *err)
{
    return gr_fail(err, "a member of %s is larger than %d MiB", tar->origin,
                   GR_MAX_LAYER_BYTES >> 20);
}

static void begin_input(gr_tar *tar, const char *name)
{
    tar->input++;
    snprintf(tar->input_name, sizeof tar->input_name, "%s", gr_base_name(name));
}

/* The next header that is not an end mark: 1, 0 or -1. */
static int next_header(gr_tar *tar, tar_header *header, gr_error *err)
{
    for (;; tar->open = tar->ours = false) {
        int64_t got = skip_to_header(tar, err) < 0 ? -1 : take(tar, header, sizeof *header, err);
        if (got <= 0)
            return got < 0 ? -1 : tar->open ? cut(tar, err) : 0;
        if (got < GR_TAR_BLOCK)
            return tar->position > got ? cut(tar, err) : damaged(tar, err);
        tar->next_header = tar->position;
        if (!is_zeros(header)) {
            tar->shard = tar->ended ? (gr_shard){0} : tar->shard;
            return gr_tar_is_header((const uint8_t *)header) ? 1 : damaged(tar, err);
        }
        tar->ended = true;
        if (*tar->input_name)
            begin_input(tar, "");
    }
}

int gr_tar_read(gr_tar *tar, gr_bytes *out, gr_error *err)
{
    /* In steps, so that a declared size takes little memory until its bytes come. */
    size_t left = (size_t)tar->size;
    do {
        size_t step = GR_MIN(left, READ_STEP);
        uint8_t *data = gr_bytes_extend(out, step, err);
        if (!data || take_all(tar, data, step, err) < 0)
            return -1;
        left -= step;
    } while (left);
    return 0;
}

static int set_name(gr_tar *tar, const char *name, gr_error *err)
{
    if (strlen(name) >= sizeof tar->name)
        return gr_fail(err, "%s has a member with too long a name", tar->origin);
    snprintf(tar->name, sizeof tar->name, "%s", name);
    return 0;
}

/* Does nothing unless the text starts with the mark. */
static int read_shard(gr_tar *tar, const char *text, const char *mark, gr_error *err)
{
    if (tar->ended || strncmp(text, mark, strlen(mark)) != 0)
        return 0;
    return gr_shard_parse(&tar->shard, text + strlen(mark), err) < 0 ? damaged(tar, err) : 0;
}

/* Records are "LENGTH KEY=VALUE\n". */
static int read_records(gr_tar *tar, gr_bytes *records, bool was_open, gr_error *err)
{
    static const char mark[] = " comment=" STREAM_MARK, path[] = " path=";
    static const char input[] = " comment=" INPUT_MARK, size[] = " size=";
    char *at = (char *)records->data, *end = at + records->size, *key;
    while (at < end) {
        long length = strtol(at, &key, 10);
        if (length <= key - at || length > end - at)
            return damaged(tar, err);
        at += length;
        at[-1] = 0;
        if (!strncmp(key, path, strlen(path)) && set_name(tar, key + strlen(path), err) < 0)
            return -1;
        /* Only a size that the header cannot hold is given here. */
        if (!strncmp(key, size, strlen(size)) &&
            strtoll(key + strlen(size), NULL, 10) > GR_MAX_LAYER_BYTES)
            return too_large(tar, err);
        if (!strncmp(key, input, strlen(input)))
            begin_input(tar, key + strlen(input));
        if (read_shard(tar, key, " comment=" SHARD_MARK, err) < 0)
            return -1;
        if (strncmp(key, mark, strlen(mark)) != 0)
            continue;
        if (was_open)
            return gr_fail(err, "%s joins a stream that was cut to another", tar->origin);
        tar->ours = true;
        tar->announced = strtoll(key + strlen(mark), &key, 10);
        if (read_shard(tar, key, SHARD_AT_START, err) < 0)
            return -1;
    }
    return 0;
}

static int read_extension(gr_tar *tar, char type, bool was_open, gr_error *err)
{
    gr_bytes text = {0};
    int rc = tar->size > MAX_EXTENDED_HEADER ? damaged(tar, err) : gr_tar_read(tar, &text, err);
    if (rc == 0 && type == 'L')
        rc = set_name(tar, (const char *)text.data, err);
    else if (rc == 0)
        rc = read_records(tar, &text, was_open, err);
    gr_bytes_free(&text);
    return rc;
}

int gr_member_check(char *name, int64_t size, const char *origin, gr_error *err)
{
    while (!strncmp(name, "./", 2))
        memmove(name, name + 2, strlen(name) - 1);
    if (name[0] == '/' || !strncmp(name, "../", 3) || strstr(name, "/../"))
        return gr_fail(err, "the member '%s' of %s points outside it", name, origin);
    if (size > GR_MAX_LAYER_BYTES)
        return gr_fail(err, "the member '%s' of %s is larger than %d MiB", name, origin,
                       GR_MAX_LAYER_BYTES >> 20);
    return 0;
}

/* 1 for a file, 0 for something to skip, or -1. */
static int accept_member(gr_tar *tar, const tar_header *header, gr_error *err)
{
    if (!tar->name[0]) {
        bool prefixed = !memcmp(header->magic, "ustar", sizeof header->magic) && header->prefix[0];
        snprintf(tar->name, sizeof tar->name, "%.*s%s%.100s", prefixed ? 155 : 0, header->prefix,
                 prefixed ? "/" : "", header->name);
    }
    if (header->type == '5' || header->type == 'V') /* a folder, a volume label */
        return 0;
    if (gr_member_check(tar->name, tar->size, tar->origin, err) < 0)
        return -1;
    if (gr_is_ignored_name(tar->name))
        return 0;
    if (header->type && header->type != '0')
        return gr_fail(err,
                       "the member '%s' of %s is a link or a special file; make the archive with "
                       "tar -h --hard-dereference",
                       tar->name, tar->origin);
    return 1;
}

int gr_tar_next(gr_tar *tar, gr_error *err)
{
    tar->name[0] = 0;
    for (;;) {
        tar_header header;
        int rc = next_header(tar, &header, err);
        if (rc <= 0)
            return rc;
        bool was_open = tar->open;
        tar->open = true;
        tar->offset = tar->position;
        /* Past 8 GiB, GNU tar writes the size in binary. */
        if ((tar->size = octal(header.size, sizeof header.size)) < 0)
            return *header.size == '\x80' ? too_large(tar, err) : damaged(tar, err);
        tar->next_header += GR_ROUND_UP(tar->size, GR_TAR_BLOCK);
        if (header.type == 'x' || header.type == 'g' || header.type == 'L') {
            rc = read_extension(tar, header.type, was_open, err);
        } else if (header.type != 'K') { /* the long target of a link */
            if ((rc = accept_member(tar, &header, err)) == 0)
                tar->name[0] = 0;
        } else {
            rc = 0;
        }
        if (rc)
            return rc;
    }
}

static int put_block(gr_bytes *out, const char *name, size_t size, char type, gr_error *err)
{
    tar_header header = {.mode = "0000644",
                         .uid = "0000000",
                         .gid = "0000000",
                         .type = type,
                         .magic = "ustar",
                         .version = {'0', '0'}};
    memcpy(header.name, name, strnlen(name, sizeof header.name));
    snprintf(header.size, sizeof header.size, "%011o", (unsigned)size);
    snprintf(header.modified, sizeof header.modified, "%011o", MODIFIED);
    snprintf(header.checksum, sizeof header.checksum, "%07o",
             (unsigned)checksum(&header) & 0777777);
    return gr_bytes_append(out, &header, sizeof header, err);
}

/* Room for a name and an input's, in whole blocks. */
typedef struct {
    char text[2 * GR_MAX_NAME + GR_TAR_BLOCK];
    size_t size;
} pax_records;

static void add_record(pax_records *records, const char *start, const char *value)
{
    /* The length counts its own digits. */
    int rest = snprintf(NULL, 0, " %s%.*s\n", start, GR_MAX_NAME, value);
    int length = rest + snprintf(NULL, 0, "%d", rest + snprintf(NULL, 0, "%d", rest));
    records->size +=
        (size_t)snprintf(records->text + records->size, sizeof records->text - records->size,
                         "%d %s%.*s\n", length, start, GR_MAX_NAME, value);
}

static int put_records(gr_bytes *out, char type, const pax_records *records, gr_error *err)
{
    if (put_block(out, "__pax_header__", records->size, type, err) < 0)
        return -1;
    return gr_bytes_append(out, records->text, records->size + gr_tar_padding(records->size), err);
}

static int put_comment(gr_bytes *out, const char *comment, gr_error *err)
{
    pax_records records = {0};
    add_record(&records, "comment=", comment);
    return put_records(out, 'g', &records, err);
}

int gr_tar_put_start(gr_bytes *out, int64_t count, gr_shard shard, gr_error *err)
{
    char comment[128], text[GR_SHARD_TEXT];
    const char *part = gr_shard_text(text, shard);
    snprintf(comment, sizeof comment, STREAM_MARK "%" PRId64 "%s%s", count,
             part ? SHARD_AT_START : "", part ? part : "");
    return put_comment(out, comment, err);
}

int gr_tar_put_shard(gr_bytes *out, gr_shard shard, gr_error *err)
{
    char comment[128], text[GR_SHARD_TEXT];
    const char *part = gr_shard_text(text, shard);
    snprintf(comment, sizeof comment, SHARD_MARK "%s", part ? part : "0/1");
    return put_comment(out, comment, err);
}

int gr_tar_put_header(gr_bytes *out, const char *name, size_t size, const char *input,
                      gr_error *err)
{
    if (size > GR_MAX_LAYER_BYTES)
        return gr_fail(err, "'%s' is larger than %d MiB", name, GR_MAX_LAYER_BYTES >> 20);
    pax_records records = {0};
    if (strlen(name) > sizeof((tar_header){0}.name))
        add_record(&records, "path=", name);
    if (input)
        add_record(&records, "comment=" INPUT_MARK, input);
    if (records.size && put_records(out, 'x', &records, err) < 0)
        return -1;
    return put_block(out, name, size, '0', err);
}
