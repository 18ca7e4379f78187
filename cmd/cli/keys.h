/* The Enter key of the terminal, while standard input brings samples. */
#ifndef GRABAR_CLI_KEYS_H
#define GRABAR_CLI_KEYS_H

#include <grabar/base.h>

/* Gives a descriptor to close, or -1. */
int gr_keys_open(gr_error *err);
/* Whether Enter was pressed since the last call. It never waits. */
bool gr_enter_pressed(int keys);

#endif
