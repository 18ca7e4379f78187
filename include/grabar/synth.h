/* Synthetic tuples of a hand grasping an object. grabar-synth(1) describes what they show. */
#ifndef GRABAR_SYNTH_H
#define GRABAR_SYNTH_H

#include <grabar/joints.h>
#include <grabar/render.h>
#include <grabar/sample.h>

enum { GR_SYNTH_MIN_SIDE = 32, GR_SYNTH_MAX_SIDE = 8192, GR_SKIN_TONES = 6 };

/* The shares that grabar-synth uses unless told otherwise. */
#define GR_SYNTH_USUAL_SHARES .tight_share = 0.05f, .two_hands = 0.05f

/* A user's object. */
typedef struct {
    const char *name;
    gr_prop prop;
} gr_synth_mesh;

/* Everything is borrowed for the life of the generator. */
typedef struct {
    uint64_t seed;
    int width, height;
    /* "NAME,NAME", where "default" and "all" stand for several. NULL is "default" when there are no
     * meshes, and else no procedural objects. */
    const char *objects;
    const gr_synth_mesh *meshes;
    int mesh_count;
    const char *backgrounds; /* a folder of pictures, or NULL for procedural clutter */
    bool depth;              /* adds the layers "depth" and "object-depth" */
    bool tight;              /* fingers close into the object, as people mime a grip */
    const gr_joints *joints; /* poses for the hand, or NULL to close it on each object */
    float tight_share;       /* of grips that are tight even without `tight` */
    float two_hands;         /* the share of samples that show the other hand too */
    int skin_tone;           /* 1, the lightest, to GR_SKIN_TONES; or 0 for each equally often */
    const char *const *hand_meshes; /* rigged glTF hands, which samples take in turn */
    int hand_mesh_count;
} gr_synth_options;

/* The name of procedural family number `index`, or NULL past the last. */
const char *gr_synth_family(int index, bool *is_default);
/* Fails if the list, as in gr_synth_options, has an unknown name. */
int gr_synth_check_objects(const char *objects, gr_error *err);

/* What all threads share. */
typedef struct gr_synth gr_synth;

gr_synth *gr_synth_new(const gr_synth_options *options, gr_error *err);
void gr_synth_free(gr_synth *synth);

/* Working memory, for one thread at a time. Free it before its generator. */
typedef struct gr_synth_worker gr_synth_worker;

gr_synth_worker *gr_synth_worker_new(const gr_synth *synth, gr_error *err);
void gr_synth_worker_free(gr_synth_worker *worker);

/* Fills an empty sample. The result depends on the options and the index alone. */
int gr_synth_sample(gr_synth_worker *worker, uint64_t index, gr_sample *sample, gr_error *err);

/* What a sample was drawn from, all in the camera's space. */
typedef struct {
    const char *object_name, *grasp;
    const char *posed_from; /* the name of the landmarks, or NULL */
    const char *other_hand; /* "holding", "idle", or NULL if there is one hand */
    bool left;
    const char *hand_mesh; /* its path, or NULL */
    int skin_tone;         /* 0 for a mesh with its own colours */
    float tightness;       /* how far the fingers close into the object */
    gr_camera camera;
    gr_lighting lighting;
    gr_pose object_pose;
    gr_vec3 joints[GR_HAND_JOINTS]; /* in MediaPipe's order */
    gr_vec3 other_joints[GR_HAND_JOINTS];
    gr_mesh hand, object;
    size_t skin_triangles;    /* `hand` has skin and rings, then sleeves and watches */
    const gr_image *textures; /* the object's */
    int texture_count;
} gr_synth_scene;

/* The scene of the worker's last sample, valid until its next. */
const gr_synth_scene *gr_synth_last_scene(const gr_synth_worker *worker);

#endif
