/* One frame of the grab loop. What this frame's occlusion sets off shows in the next. */
#include "backdrop.h"
#include "react.h"

#include <grabar/space.h>

#include <stdlib.h>

/* All that a clip leaves behind. */
typedef struct {
    bool started;
    double time;
    gr_gadget_state state;
    gr_pose pose;
    /* Once the hand has been tracked since the grab: the object in its frame, and its last pose. */
    bool attached;
    gr_pose in_hand, hand;
    bool loose;
    grip_state grip;
    control_state controls[GR_MAX_CONTROLS];
    gr_image backdrop, photo; /* for screens */
    gr_smoother smoother;
} clip_state;

struct gr_hold {
    const gr_gadget *gadget;
    gr_predictor *predictor;
    gr_hold_options options;
    gr_painter *painter;
    contact_map contact;
    clip_state clip;
};

gr_hold *gr_hold_new(const gr_gadget *gadget, gr_predictor *predictor, gr_hold_options options,
                     gr_error *err)
{
    gr_hold *hold = gr_alloc(1, sizeof *hold, err);
    if (!hold)
        return NULL;
    *hold = (gr_hold){gadget, predictor, options, .painter = gr_painter_new(gadget, err)};
    gr_hold_reset(hold);
    if (hold->painter)
        return hold;
    free(hold);
    return NULL;
}

void gr_hold_reset(gr_hold *hold)
{
    gr_image_free(&hold->clip.backdrop);
    gr_image_free(&hold->clip.photo);
    gr_smoother_clear(&hold->clip.smoother);
    hold->clip =
        (clip_state){.state = gr_gadget_start(hold->gadget), .pose = hold->options.waiting};
}

void gr_hold_free(gr_hold *hold)
{
    if (!hold)
        return;
    gr_hold_reset(hold);
    gr_painter_free(hold->painter);
    gr_contact_free(&hold->contact);
    free(hold);
}

const gr_gadget_state *gr_hold_state(const gr_hold *hold)
{
    return &hold->clip.state;
}

bool gr_hold_shows(const gr_hold *hold)
{
    return hold->contact.object_area > 0;
}

static void follow_hand(gr_hold *hold, const gr_pose *hand)
{
    clip_state *clip = &hold->clip;
    if (!hand || !clip->state.held)
        return;
    if (!clip->attached) {
        clip->attached = true;
        clip->in_hand = gr_pose_chain(gr_pose_inverse(*hand), clip->pose);
        clip->hand = *hand;
        return;
    }
    if (!hold->gadget->anchored)
        clip->pose = gr_pose_chain(*hand, clip->in_hand);
    /* A hand that has let go may turn back before that is certain. */
    gr_pose inverse = gr_pose_inverse(clip->pose);
    if (!clip->loose)
        gr_react_to_turn(clip->controls, &clip->state, hold->gadget,
                         gr_pose_direction(&inverse, gr_pose_turn_between(clip->hand, *hand)));
    clip->hand = *hand;
}

static void grab(gr_hold *hold, const gr_pose *hand)
{
    clip_state *clip = &hold->clip;
    gr_gadget_apply(&clip->state, hold->gadget, GR_GRAB, -1, 0);
    gr_grip_take(&clip->grip, &hold->contact);
    clip->attached = clip->loose = false;
    follow_hand(hold, hand);
}

static void release(gr_hold *hold, bool cued)
{
    clip_state *clip = &hold->clip;
    gr_react_to_release(clip->controls, &clip->state, hold->gadget);
    gr_gadget_apply(&clip->state, hold->gadget, GR_RELEASE, -1, 0);
    clip->grip = (grip_state){.must_open = cued};
    /* No hand could find it again. */
    if (!gr_hold_shows(hold))
        clip->pose = hold->options.waiting;
}

static void react(gr_hold *hold, const gr_hold_input *input, float seconds)
{
    clip_state *clip = &hold->clip;
    const contact_map *map = &hold->contact;
    bool anchored = hold->gadget->anchored, detects_release = hold->options.detect_release;
    if (!clip->state.held) {
        bool closes = gr_grip_closes(&clip->grip, map, anchored, seconds);
        if (input->cue == GR_CUE_GRAB || (closes && hold->options.detect_grab))
            grab(hold, input->hand);
    } else if (input->cue == GR_CUE_RELEASE ||
               (detects_release && gr_grip_opens(&clip->grip, map, anchored, seconds))) {
        release(hold, input->cue == GR_CUE_RELEASE);
    }
    if (!clip->state.held)
        return;
    clip->loose = detects_release && gr_grip_is_loose(&clip->grip, map, anchored);
    gr_react_to_touch(clip->controls, &clip->state, hold->gadget, map, seconds);
}

static int read_truth(gr_prediction *out, gr_sample *sample, gr_error *err)
{
    const gr_image *hand = gr_sample_binary(sample, "hand", err);
    const gr_image *mask = hand ? gr_sample_occlusion(sample, "mask", err) : NULL;
    if (!mask || gr_image_copy(&out->hand, hand, err) < 0)
        return -1;
    return gr_image_copy(&out->occlusion, mask, err);
}

/* The hand stays where it was found to be seen, and the object, scenery and all, has the rest. */
static void complete_occlusion(gr_image *occlusion, const gr_image *object)
{
    uint8_t *restrict seen = occlusion->pixels;
    const uint32_t *restrict pixels = (const uint32_t *)object->pixels;
    for (size_t i = 0, area = gr_image_area(object); i < area; i++)
        seen[i] = seen[i] == GR_HAND ? GR_HAND : pixels[i] >> 24 >= GR_COVERED;
}

static int update_screens(gr_hold *hold, const gr_image *frame, const gr_image *hand,
                          const gr_hold_input *input, gr_error *err)
{
    clip_state *clip = &hold->clip;
    if (gr_backdrop_update(&clip->backdrop, frame, hand, input, !clip->started, err) < 0)
        return -1;
    for (int i = 0; i < clip->state.event_count; i++) {
        gr_event event = clip->state.events[i];
        if (event.type != GR_PRESS || !hold->gadget->controls[event.control].photo)
            continue;
        gr_image_free(&clip->photo);
        return gr_image_copy(&clip->photo, &clip->backdrop, err);
    }
    return 0;
}

static const gr_frame *draw(gr_hold *hold, const gr_camera *camera, const gr_image *frame,
                            gr_error *err)
{
    clip_state *clip = &hold->clip;
    if (hold->gadget->has_screen && !gr_image_same_size(&clip->backdrop, frame)) {
        gr_image_free(&clip->backdrop);
        if (gr_image_copy(&clip->backdrop, frame, err) < 0)
            return NULL;
    }
    gr_shot shot = {camera, clip->pose, &clip->state, .scene = &clip->backdrop,
                    .photo = clip->photo.pixels ? &clip->photo : NULL};
    return gr_painter_draw(hold->painter, &shot, err);
}

static int run_frame(gr_hold *hold, gr_sample *sample, const gr_hold_input *input,
                     gr_prediction *found, gr_error *err)
{
    clip_state *clip = &hold->clip;
    const gr_image *image = gr_sample_rgb(sample, "image", err), *foreground;
    if (!image ||
        gr_image_expect(image, "image", input->camera.width, input->camera.height, 3, err) < 0)
        return -1;
    float seconds = clip->started ? (float)GR_CLAMP(input->time - clip->time, 0, 3600) : 0;
    clip->time = input->time;
    gr_gadget_advance(&clip->state, hold->gadget, seconds);
    follow_hand(hold, input->hand);

    const gr_frame *drawn = draw(hold, &input->camera, image, err);
    if (!drawn || gr_painter_foreground(hold->painter, &foreground, err) < 0 ||
        (hold->predictor
             ? gr_predict_next(hold->predictor, &clip->smoother, image, foreground, found, err)
             : read_truth(found, sample, err)) < 0 ||
        gr_sample_set_pose(sample, "pose", &clip->pose, err) < 0)
        return -1;
    complete_occlusion(&found->occlusion, &drawn->color);

    contact_view view = {&input->camera, clip->pose,        foreground,
                         &found->hand,   &found->occlusion, &drawn->depth};
    if (gr_contact_measure(&hold->contact, &view, err) < 0)
        return -1;
    react(hold, input, seconds);
    if (hold->gadget->has_screen && update_screens(hold, image, &found->hand, input, err) < 0)
        return -1;
    clip->started = true;
    return gr_sample_set_drawing(sample, drawn, err);
}

int gr_hold_frame(gr_hold *hold, gr_sample *sample, const gr_hold_input *input, gr_error *err)
{
    gr_prediction found = {0};
    cJSON *json = gr_sample_json(sample, err);
    bool done = json && run_frame(hold, sample, input, &found, err) >= 0 &&
                gr_sample_set(sample, "pred-hand", &found.hand, err) == 0 &&
                gr_sample_set(sample, "pred", &found.occlusion, err) == 0 &&
                gr_gadget_write(json, hold->gadget, &hold->clip.state, err) == 0;
    gr_prediction_free(&found);
    return done ? 0 : -1;
}
