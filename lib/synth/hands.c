/* Posing, dressing and drawing the one or two hands of a scene, as one mesh. */
#include "blend.h"
#include "render/mesh.h"
#include "worker.h"

#include <grabar/hand.h>

#include <string.h>

static void place_joints(gr_vec3 joints[GR_HAND_JOINTS], const shown_hand *hand)
{
    gr_skeleton_joints(&hand->skeleton, joints);
    for (int i = 0; i < GR_HAND_JOINTS; i++)
        joints[i] = gr_pose_point(&hand->view, joints[i]);
}

/* Where the parts of the mesh's last `count` triangles go. */
static uint8_t *last_parts(gr_synth_worker *worker, size_t count, gr_error *err)
{
    size_t all = worker->scene.hand.triangle_count;
    if (gr_reserve(&worker->parts, &worker->parts_capacity, all, 1, err) < 0)
        return NULL;
    return worker->parts + all - count;
}

/* A ring counts as the finger that wears it. */
static int add_ring(gr_synth_worker *worker, const shown_hand *hand, gr_error *err)
{
    gr_mesh *ring = &worker->worn;
    int digit =
        gr_rng_chance(&worker->rng, 0.6f) ? RING : INDEX + (int)gr_rng_below(&worker->rng, 4);
    const hand_bone *bone = &hand->skeleton.bones[bone_of(digit, 1)];
    if (gr_ring_make(ring, bone, &worker->rng, err) < 0 ||
        gr_mesh_add(&worker->scene.hand, ring, &hand->view, err) < 0)
        return -1;
    uint8_t *parts = last_parts(worker, ring->triangle_count, err);
    for (size_t i = 0; parts && i < ring->triangle_count; i++) {
        gr_vec3 point = ring->vertices[ring->triangles[i].corners[0]].position;
        parts[i] = part_of(digit == INDEX ? GR_INDEX_BASE : GR_FINGER_BASE,
                           gr_pose_inner(&bone->frame, point).z > 0);
    }
    return parts ? 0 : -1;
}

static int add_skin(gr_synth_worker *worker, shown_hand *hand, bool dressed, gr_error *err)
{
    gr_mesh *mesh = &worker->scene.hand;
    const hand_skin *skin = worker->skin;
    hand->first_vertex = mesh->vertex_count;
    uint8_t *parts = gr_skin_add(mesh, skin, &hand->skeleton, &hand->view, err) < 0
                         ? NULL
                         : last_parts(worker, skin->mesh.triangle_count, err);
    if (!parts)
        return -1;
    memcpy(parts, skin->parts, skin->mesh.triangle_count);
    if (dressed && gr_rng_chance(&worker->rng, 0.12f) && add_ring(worker, hand, err) < 0)
        return -1;
    hand->triangles_end = mesh->triangle_count;
    return 0;
}

static int add_clothes(gr_synth_worker *worker, gr_error *err)
{
    gr_rng *rng = &worker->rng;
    gr_mesh *mesh = &worker->scene.hand, *worn = &worker->worn;
    bool sleeved = gr_rng_chance(rng, 0.4f);
    sleeve_cut cut = gr_random_sleeve(rng);
    for (const shown_hand *hand = worker->hands; hand < worker->hands + worker->hand_count;
         hand++) {
        if (sleeved && (gr_sleeve_make(worn, &hand->skeleton, &cut, err) < 0 ||
                        gr_mesh_add(mesh, worn, &hand->view, err) < 0))
            return -1;
        bool has_watch = (!sleeved || cut.cuff > 0.055f) && gr_rng_chance(rng, 0.16f);
        if (has_watch && (gr_watch_make(worn, &hand->skeleton, rng, err) < 0 ||
                          gr_mesh_add(mesh, worn, &hand->view, err) < 0))
            return -1;
    }
    return 0;
}

int gr_worker_pose_hands(gr_synth_worker *worker, const gr_pose *view, const second_hand *second,
                         bool dressed, gr_error *err)
{
    gr_synth_scene *scene = &worker->scene;
    scene->left = worker->grasp.left;
    scene->tightness = GR_MAX(-worker->grasp.slack, 0.0f);
    scene->other_hand = !second ? NULL : second->holds ? "holding" : "idle";
    worker->hand_count = second ? 2 : 1;
    worker->hands[0] = (shown_hand){worker->grasp.hand, .view = *view};
    place_joints(scene->joints, &worker->hands[0]);
    if (second) {
        worker->hands[1] = (shown_hand){second->skeleton, .view = second->view};
        place_joints(scene->other_joints, &worker->hands[1]);
    }
    gr_mesh_clear(&scene->hand);
    scene->hand.closed = true;
    for (int i = 0; i < worker->hand_count; i++)
        if (add_skin(worker, &worker->hands[i], dressed, err) < 0)
            return -1;
    scene->skin_triangles = scene->hand.triangle_count;
    return dressed ? add_clothes(worker, err) : 0;
}

static shadow_capsule shadow_of(const hand_bone *bone, const gr_pose *view,
                                const gr_lighting *lighting)
{
    gr_vec3 lamp = lighting->key_direction,
            span = gr_scale(gr_pose_direction(view, bone->frame.y), bone->length);
    gr_vec3 across = gr_along(span, lamp, -gr_dot(span, lamp));
    float radius = GR_MIN(bone_radius(bone, 0.7f), bone->base_radius);
    return (shadow_capsule){gr_pose_point(view, bone->frame.origin),
                            span,
                            gr_scale(span, -1 / gr_dot(span, span)),
                            gr_scale(across, -1 / (gr_dot(across, across) + 1e-9f)),
                            radius,
                            1 / radius};
}

int gr_worker_draw_hands(gr_synth_worker *worker, const hand_look *look, gr_error *err)
{
    const gr_synth *synth = worker->synth;
    gr_synth_scene *scene = &worker->scene;
    const gr_mesh *mesh = &scene->hand;
    gr_varyings *varyings = gr_raster_varyings(worker->raster, mesh, err);
    if (!varyings)
        return -1;
    scene->skin_tone = worker->skin->painted ? 0 : look->skin.tone;
    scene->hand_mesh = worker->skin->path;
    skin_scene shading = {.lighting = &scene->lighting,
                          .patterns = &synth->patterns,
                          .hand_count = worker->hand_count,
                          .centre = scene->joints[bone_of(MIDDLE, 0)],
                          .softness = look->softness,
                          .falloff = look->falloff};
    for (int h = 0; h < worker->hand_count; h++)
        for (int i = 0; i < GR_HAND_JOINTS; i++)
            shading.capsules[h][i] = shadow_of(&worker->hands[h].skeleton.bones[i],
                                               &worker->hands[h].view, &scene->lighting);
    const hand_skin *skin = worker->skin;
    const skin_look own_paint = gr_painted_look(look->skin);
    size_t end = mesh->vertex_count;
    for (int h = worker->hand_count - 1; h >= 0; h--) {
        size_t first = worker->hands[h].first_vertex, worn = first + skin->mesh.vertex_count;
        shading.look = &look->cloth;
        GR_FOR_ISA(gr_light_skin, synth->isa)
        (&shading, mesh->vertices + worn, NULL, end - worn, varyings + worn);
        shading.look = skin->painted ? &own_paint : &look->skin;
        GR_FOR_ISA(gr_light_skin, synth->isa)
        (&shading, mesh->vertices + first, skin->marks, worn - first, varyings + first);
        end = first;
    }
    return gr_raster_draw(worker->raster, &worker->hand_frame, &scene->camera, mesh,
                          GR_FOR_ISA(gr_shade_skin, synth->isa), &shading, err);
}
