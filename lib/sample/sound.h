/* Finding the video that frames came from, for its sound. Samples and pipes get shared, so they
 * know it only by its name and size; a link in the user's own cache says where it is. */
#ifndef GRABAR_SAMPLE_SOUND_H
#define GRABAR_SAMPLE_SOUND_H

#include <grabar/sample.h>

/* Makes that link, if the sample was just read from a video and the cache can be written. */
void gr_remember_video(gr_sample *sample);

/* Sets *found to a path to free(), or to NULL. Fails if the video is `output` itself. */
int gr_find_video(char **found, gr_sample *sample, const char *output, gr_error *err);

#endif
