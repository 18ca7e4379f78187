/* The journals that a kill leaves in a folder, which may be anybody's. The input is that of a
 * replacement, that of a save, and the name of a staged file or nothing to stage a link. */
#include "fuzz.h"

#include "sample/folder.h"

#include <grabar/label_edit.h>

#include <dirent.h>
#include <unistd.h>

static const slice EMPTY = {(const uint8_t *)"{}", 2};

static bool outside_is_untouched(void)
{
    DIR *folder = opendir("outside");
    int entries = 0;
    while (folder && readdir(folder))
        entries++;
    return folder && closedir(folder) == 0 && entries == 3 && access("outside/a.json", F_OK) == 0;
}

bool fuzz_journal(const uint8_t *data, size_t size)
{
    slice rest = {data, size};
    put_file("outside/a.json", EMPTY);
    put_file("set/a.json", EMPTY);
    put_file("set/clip/a.json", EMPTY);
    put_file("set/" GR_STAGING "." GR_JOURNAL, take_until(&rest, FILE_MARK));
    put_file("set/" GR_UNSAVED, take_until(&rest, FILE_MARK));
    if (memmem(rest.data, rest.size, GR_UNSAVED, strlen(GR_UNSAVED)))
        return false; /* listing a folder that has one waits for the editor */
    REQUIRE(symlink("../outside", "set/link") == 0);
    if (rest.size)
        free(put_bundle(rest, "set/" GR_STAGING));
    else
        REQUIRE(symlink("../outside", "set/" GR_STAGING) == 0);
    bool good = SUCCEEDS(gr_finish_replacements("set", fuzz_error()));
    good &= SUCCEEDS(gr_editor_recover("set", fuzz_error()));
    REQUIRE(outside_is_untouched());
    return good;
}
