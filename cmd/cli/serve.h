/* For the commands that show a page in the browser. */
#ifndef GRABAR_CLI_SERVE_H
#define GRABAR_CLI_SERVE_H

#include "cli.h"

#include <grabar/web.h>

#define GR_PORT_OPTION(port) \
    GR_INT(0, "port", port, "of the local server (default: any free one)", .min = 1, .max = 65535)

/* Prints the site's address on standard output, and serves it until the command is interrupted. No
 * other thread may be running. */
int gr_serve(const gr_cli *cli, const gr_site *site, int port, gr_error *err);

#endif
