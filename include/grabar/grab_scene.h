/* A synthetic clip for testing the whole chain: a hand with a marker on its wrist reaches for the
 * built-in phone, grabs it, moves it and presses its button. grabar-synth(1) has the details. */
#ifndef GRABAR_GRAB_SCENE_H
#define GRABAR_GRAB_SCENE_H

#include <grabar/synth.h>

enum { GR_GRAB_SECONDS = 6 };

/* Safe from any thread. */
typedef struct gr_grab_scene gr_grab_scene;

/* The same seconds in any number of frames. Of the generator, which must outlive the scene, it
 * takes the seed, the size, the backgrounds and `depth`. */
gr_grab_scene *gr_grab_scene_new(const gr_synth *synth, int frames, gr_error *err);
void gr_grab_scene_free(gr_grab_scene *scene);
/* Fills an empty sample, with a worker of that generator. */
int gr_grab_scene_frame(const gr_grab_scene *scene, gr_synth_worker *worker, int frame,
                        gr_sample *sample, gr_error *err);

#endif
