/* The middle of some numbers. */
#ifndef GRABAR_BASE_MEDIAN_H
#define GRABAR_BASE_MEDIAN_H

#include <stddef.h>

/* Sorts the values, and gives the upper of the middle two; 0 if there are none. */
double gr_median_of(double *values, size_t count);

#endif
