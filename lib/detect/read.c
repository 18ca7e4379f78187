/* Finding the files of a source, and telling their formats apart. */
#include "log.h"

#include "parse/text.h"
#include "sample/index.h"
#include "sample/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* What labelling tools keep beside their files. */
static const char *const NAME_FILES[] = {"classes.txt", "labels.txt", "obj.names"};

static int read_bytes(gr_box_log *log, const char *text, size_t size, gr_error *err);

static int read_utf16(gr_box_log *log, const char *wide, size_t size, gr_error *err)
{
    gr_bytes text = {0};
    int rc = gr_bytes_append(&text, wide, size, err) < 0 || gr_text_decode(&text, err) < 0
                 ? -1
                 : read_bytes(log, (const char *)text.data, text.size, err);
    gr_bytes_free(&text);
    return rc;
}

static int read_bytes(gr_box_log *log, const char *text, size_t size, gr_error *err)
{
    if (size >= 2 && !memcmp(text, "PK", 2) && memchr(text, 0, size))
        return gr_fail(err, "it is an archive or a workbook; unpack it, or save it as CSV");
    bool wide = gr_text_is_utf16(text, size);
    size_t mark = size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0, at = mark;
    while (at < size && isspace((unsigned char)text[at]))
        at++;
    if (at == size)
        return 0;
    if (text[at] == '<' || (wide && size >= 4 && memchr(text + 2, '<', 2)))
        return gr_log_read_xml(log, text + at, size - at, err);
    if (wide)
        return read_utf16(log, text, size, err);
    if (memchr(text, 0, GR_MIN(size, 4096)))
        return gr_fail(err, "it is not text");
    if (text[at] != '[' && text[at] != '{')
        return gr_log_read_text(log, text + mark, size - mark, err);
    gr_json document;
    return gr_json_document(&document, text, size, err) < 0 ? -1
                                                            : gr_log_read_json(log, document, err);
}

static bool is_mot_name(const char *name, const char *own)
{
    return strchr(name, '/') && !strcasecmp(gr_base_name(name), own);
}

static const char *mot_name(const gr_box_log *log)
{
    return log->is_truth ? "gt.txt" : "det.txt";
}

/* MOT keeps a clip's files as CLIP/gt/gt.txt and CLIP/det/det.txt. */
static size_t clip_length(const gr_box_log *log, const char *name)
{
    if (!is_mot_name(name, mot_name(log)))
        return gr_stem_length(name);
    size_t length = (size_t)(gr_base_name(name) - name) - 1, tail = strlen(mot_name(log)) - 3;
    bool twice = length > tail && name[length - tail] == '/' &&
                 !strncasecmp(name + length - tail + 1, mot_name(log), tail - 1);
    return length - (twice ? tail : 0);
}

/* `name` is its path within the source. A file with nothing in it goes to `empty`. */
static int read_file(gr_box_log *log, const char *path, const char *name, gr_lexicon *empty,
                     gr_error *err)
{
    struct stat status;
    gr_bytes piped = {0};
    gr_mapping file = {0};
    bool is_pipe = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    char *stem = gr_key_unescape(name, clip_length(log, name), err);
    size_t records = log->record_count;
    int rc = !stem     ? -1
             : is_pipe ? gr_file_read(&piped, path, GR_MAX_BOX_FILE, err)
                       : gr_file_map(&file, path, GR_MAX_BOX_FILE, err);
    log->stem = log->clip = stem;
    if (rc == 0 && read_bytes(log, (const char *)(is_pipe ? piped.data : file.data),
                              is_pipe ? piped.size : file.size, err) < 0)
        rc = gr_wrap(err, "cannot read '%s'", path);
    if (rc == 0 && log->record_count == records)
        rc = GR_MIN(gr_lexicon_add_text(empty, stem, err), 0);
    gr_file_unmap(&file);
    gr_bytes_free(&piped);
    free(stem);
    return rc;
}

static bool is_name_file(const char *name)
{
    for (size_t i = 0; i < GR_COUNT(NAME_FILES); i++)
        if (!strcasecmp(gr_base_name(name), NAME_FILES[i]))
            return true;
    return false;
}

static bool holds_boxes(const char *name)
{
    static const char *const extensions[] = {"json", "jsonl", "ndjson", "txt", "csv", "tsv", "xml"};
    for (size_t i = 0; i < GR_COUNT(extensions); i++)
        if (gr_has_extension(name, extensions[i]))
            return !is_name_file(name);
    return false;
}

static int read_member(gr_box_log *log, const char *path, const char *name, gr_lexicon *empty,
                       gr_error *err)
{
    if (log->source.names && gr_same_file(path, log->source.names))
        return 0;
    const char *format = log->format;
    size_t boxes = log->box_count;
    if (read_file(log, path, name, empty, err) < 0)
        return -1;
    if (log->box_count == boxes && boxes)
        log->format = format;
    if (boxes && strncmp(format, log->format, 4) != 0)
        return gr_fail(err, "'%s' holds files of two formats: '%s' is %s, and those before it %s",
                       log->source.path, name, log->format, format);
    return 0;
}

static int read_members(gr_box_log *log, const gr_index *files, gr_lexicon *empty, gr_error *err)
{
    bool mot = false;
    size_t count = 0;
    const char *slash = *gr_base_name(files->path) ? "/" : "";
    char path[2 * GR_MAX_NAME];
    for (const gr_member *m = files->members; m < files->members + files->count; m++) {
        mot |= is_mot_name(m->name, mot_name(log));
        snprintf(path, sizeof path, "%s%s%s", files->path, slash, m->name);
        if (is_name_file(m->name) && !log->classes.count && gr_log_read_names(log, path, err) < 0)
            return -1;
    }
    for (const gr_member *m = files->members; m < files->members + files->count; m++) {
        if (mot ? !is_mot_name(m->name, mot_name(log)) : !holds_boxes(m->name))
            continue;
        snprintf(path, sizeof path, "%s%s%s", files->path, slash, m->name);
        if (read_member(log, path, m->name, empty, err) < 0)
            return -1;
        count++;
    }
    return count
               ? 0
               : gr_fail(err, "'%s' holds no .json, .jsonl, .txt, .csv or .xml file", files->path);
}

/* An empty file is a clip or a picture with nothing on it, as the other files are. */
static int add_empty(gr_box_log *log, const gr_lexicon *empty, gr_error *err)
{
    bool clips = log->clips.count || !log->record_count;
    log->dense |= !log->record_count;
    for (int i = 0; log->is_folder && i < empty->count; i++) {
        log->stem = gr_lexicon_word(empty, i);
        if ((clips ? gr_lexicon_add_text(&log->clips, log->stem, err)
                   : gr_log_record(log, GR_NOWHERE, err)) < 0)
            return -1;
    }
    return 0;
}

static int read_log(gr_box_log *log, gr_error *err)
{
    const char *path = log->source.path;
    struct stat status;
    log->format = "json";
    log->is_own = !strcmp(path, "own");
    log->is_folder = !log->is_own && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    if (log->is_own)
        return 0;
    if (log->source.names && gr_log_read_names(log, log->source.names, err) < 0)
        return -1;
    gr_index files = {0};
    gr_lexicon empty = {0};
    int rc = !log->is_folder ? read_file(log, path, gr_base_name(path), &empty, err)
             : gr_list_folder(&files, path, GR_WITH_SUBFOLDERS, err) < 0
                 ? -1
                 : read_members(log, &files, &empty, err);
    if (rc == 0 && (add_empty(log, &empty, err) < 0 || gr_log_finish(log, err) < 0))
        rc = gr_wrap(err, "cannot read '%s'", path);
    gr_index_free(&files);
    gr_lexicon_free(&empty);
    return rc;
}

/* A log that overlaps the first detector's is on its clock, and so starts when that does. */
static double origin_of(const gr_box_log *log, const gr_box_record *first,
                        const gr_box_record *last, const gr_box_log *lead)
{
    int namesake =
        first->at.clip < 0
            ? -1
            : gr_lexicon_find_text(&lead->clips, gr_lexicon_word(&log->clips, first->at.clip));
    for (int clip = namesake; clip <= (namesake < 0 ? lead->clips.count - 1 : namesake); clip++) {
        const gr_box_record *start = lead->records + gr_log_search(lead, clip, -INFINITY);
        const gr_box_record *end = lead->records + gr_log_search(lead, clip + 1, -INFINITY);
        if (start < end && start->at.time + start->origin <= last->at.time &&
            end[-1].at.time + start->origin >= first->at.time)
            return start->origin;
    }
    return NAN;
}

static void start_clocks(gr_box_log *log, const gr_box_log *lead)
{
    bool follows = lead != log && lead->timed && lead->dated;
    /* Beside a dated log, truth in seconds can only be on the video's own clock. */
    double delay = follows && log->is_truth && !log->dated ? 0 : log->options->log_start;
    gr_box_record *end = log->records + log->record_count;
    for (gr_box_record *first = log->records, *next; log->timed && first < end; first = next) {
        for (next = first; next < end && next->at.clip == first->at.clip;)
            next++;
        double origin = follows && log->dated ? origin_of(log, first, next - 1, lead) : NAN;
        if (isnan(origin))
            origin = (log->dated ? first->at.time : 0) - delay;
        for (gr_box_record *r = first; r < next; r++) {
            r->at.time -= origin;
            r->origin = origin;
        }
    }
}

static bool starts_at_one(const gr_box_log *log)
{
    bool one = false;
    for (size_t i = 0; log->numbered && i < log->record_count; i++) {
        if (log->records[i].at.frame == 0)
            return false;
        one |= log->records[i].at.frame == 1;
    }
    return one && !log->source.has_first_frame;
}

/* A detector that was run on one of MOT's clips may well have kept its numbers. */
static int check_first_frames(const gr_box_log *a, const gr_box_log *b, gr_error *err)
{
    if (a->first_frame == b->first_frame || !starts_at_one(a) || !starts_at_one(b))
        return 0;
    const gr_box_log *open = a->first_frame ? b : a, *mot = a->first_frame ? a : b;
    return gr_fail(err,
                   "'%s' has no frame 0, and may count from 1 as '%s' does; give --%sfirst-frame "
                   "0, or 1",
                   open->source.path, mot->source.path, gr_log_prefix(open));
}

static int read_logs(gr_box_files *files, gr_error *err)
{
    for (int i = 0; i < GR_LOG_COUNT; i++) {
        const gr_box_options *o = &files->options;
        files->logs[i] = (gr_box_log){
            .options = o, .source = i ? o->detectors[i - 1] : o->truth, .is_truth = !i};
    }
    for (int i = 1; i <= GR_LOG_COUNT; i++) {
        gr_box_log *log = &files->logs[i % GR_LOG_COUNT];
        if (log->source.path && read_log(log, err) < 0)
            return -1;
        start_clocks(log, &files->logs[1]);
    }
    for (int i = 1; i < GR_LOG_COUNT; i++)
        if (gr_check_classes(&files->logs[i], &files->logs[GR_TRUTH_LOG], err) < 0 ||
            check_first_frames(&files->logs[i], &files->logs[GR_TRUTH_LOG], err) < 0)
            return -1;
    return 0;
}

gr_box_files *gr_box_files_read(const gr_box_options *options, gr_error *err)
{
    gr_box_files *files = gr_alloc(1, sizeof *files, err);
    if (!files)
        return NULL;
    files->options = *options;
    if (read_logs(files, err) == 0)
        return files;
    gr_box_files_free(files);
    return NULL;
}

void gr_box_files_free(gr_box_files *files)
{
    for (int i = 0; files && i < GR_LOG_COUNT; i++)
        gr_log_free(&files->logs[i]);
    free(files);
}
