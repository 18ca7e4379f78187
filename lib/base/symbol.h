/* Functions of a library that is opened at run time. */
#ifndef GRABAR_BASE_SYMBOL_H
#define GRABAR_BASE_SYMBOL_H

#include <dlfcn.h>

/* With the type that its header declares. */
#define GR_SYMBOL(library, name) ((__typeof__(name) *)dlsym(library, #name))

#endif
