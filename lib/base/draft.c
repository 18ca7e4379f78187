#include "draft.h"

#include <stdlib.h>

int gr_draft_open(gr_draft *draft, gr_error *err)
{
    *draft = (gr_draft){0};
    draft->out = open_memstream(&draft->data, &draft->size);
    return draft->out ? 0 : gr_fail(err, "out of memory");
}

int gr_draft_close(gr_bytes *bytes, gr_draft *draft, int rc, gr_error *err)
{
    bool failed = ferror(draft->out);
    if ((fclose(draft->out) != 0 || failed) && rc == 0)
        rc = gr_fail(err, "out of memory");
    if (rc == 0)
        *bytes = (gr_bytes){(uint8_t *)draft->data, draft->size, draft->size + 1};
    else
        free(draft->data);
    return rc;
}
