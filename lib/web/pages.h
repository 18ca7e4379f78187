/* The built-in files of lib/web/pages, for the server or packed into one page. */
#ifndef GRABAR_WEB_PAGES_H
#define GRABAR_WEB_PAGES_H

#include <grabar/file.h>

/* NULL if there is no such file. */
const char *gr_page_text(const char *name);
const char *gr_page_type(const char *name);

/* Writes the page `home` with its styles, icon and scripts inside it, then any resources, then its
 * end. The caller checks ferror(). */
int gr_pack_begin(FILE *out, const char *home, gr_error *err);
/* What the page would have asked a server for. The name is plain: no quote, and no markup. */
int gr_pack_resource(FILE *out, const char *name, const gr_bytes *bytes, gr_error *err);
void gr_pack_end(FILE *out);

#endif
