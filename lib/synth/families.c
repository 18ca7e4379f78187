/* The procedural objects. Each stands along y; those that point somewhere point along z. */
#include "blend.h"
#include "look.h"
#include "solid.h"

#define LATHE(object, paint, ...)                                       \
    gr_solid_lathe(object, at(0, 0, 0), (outline_point[]){__VA_ARGS__}, \
                   GR_COUNT(((outline_point[]){__VA_ARGS__})), paint)

static const gr_vec3 X = {1, 0, 0}, Y = {0, 1, 0}, Z = {0, 0, 1};

static gr_pose at(float x, float y, float z)
{
    return gr_pose_at(gr_v3(x, y, z));
}

/* A part whose own y axis lies along z. */
static gr_pose facing_z(float x, float y, float z)
{
    return gr_pose_aim(gr_v3(x, y, z), Z, Y);
}

static solid_paint plastic(gr_rng *rng)
{
    gr_vec3 color = gr_random_color(rng);
    return (solid_paint){color, between(rng, 0.05f, 0.6f), false};
}

static solid_paint metal(gr_rng *rng)
{
    return (solid_paint){grey(between(rng, 0.45f, 0.85f)), 0.9f, false};
}

static solid_paint dark(gr_rng *rng)
{
    if (gr_rng_chance(rng, 0.3f))
        return plastic(rng);
    return (solid_paint){grey(between(rng, 0.08f, 0.35f)), 0.35f, false};
}

static solid_paint wood(gr_rng *rng)
{
    return (solid_paint){gr_scale(gr_v3(0.85f, 0.62f, 0.38f), between(rng, 0.4f, 1.05f)), 0.15f,
                         false};
}

static solid_paint printed(gr_rng *rng)
{
    return gr_rng_chance(rng, 0.7f) ? (solid_paint){grey(0.95f), 0.4f, true} : plastic(rng);
}

static void shaft(solid *object, float from, float to, float radius, solid_paint paint)
{
    gr_solid_rod(object, gr_v3(0, from, 0), gr_v3(0, to, 0), radius, paint);
}

/* A grip on the y axis, from any side. */
static solid_grip around(grip_kind kind, float y, float slide)
{
    return (solid_grip){kind, {0, y, 0}, Y, Z, .spin = GR_PI, .slide = slide};
}

/* Mostly in the palm, and sometimes with the fingertips. */
static solid_grip around_body(gr_rng *rng, float y, float slide)
{
    return around(gr_rng_chance(rng, 0.8f) ? GRIP_POWER : GRIP_PINCH, y, slide);
}

static solid_grip around_handle(gr_rng *rng, float y, float slide)
{
    return around(gr_rng_chance(rng, 0.6f) ? GRIP_HANDLE : GRIP_POWER, y, slide);
}

static void can(solid *object, gr_rng *rng)
{
    float r = between(rng, 0.024f, 0.038f), h = between(rng, 0.085f, 0.16f);
    shaft(object, 0.007f, h - 0.011f, r, printed(rng));
    LATHE(object, metal(rng), {0, 0.003f}, {r * 0.75f, 0}, {r * 0.97f, 0.008f},
          {r * 0.97f, h - 0.012f}, {r * 0.83f, h - 0.002f}, {r * 0.85f, h}, {r * 0.78f, h},
          {r * 0.76f, h - 0.004f}, {0, h - 0.004f});
    object->grip = around_body(rng, h / 2, h * 0.2f);
}

static void cup(solid *object, gr_rng *rng)
{
    float top = between(rng, 0.03f, 0.045f), h = between(rng, 0.075f, 0.13f);
    float base = top * between(rng, 0.65f, 1), waist = mix(base, top, between(rng, 0.45f, 0.85f));
    LATHE(object, printed(rng), {0, 0}, {base - 0.003f, 0}, {base, 0.004f}, {waist, h / 2},
          {top, h}, {top - 0.003f, h}, {waist - 0.003f, h / 2}, {base - 0.004f, 0.007f},
          {0, 0.007f});
    object->grip = around_body(rng, h / 2, h * 0.15f);
    if (gr_rng_chance(rng, 0.45f))
        return;
    float loop = h * between(rng, 0.24f, 0.33f);
    gr_pose handle = gr_pose_turn(facing_z(waist - 0.002f, h / 2, 0), Z, GR_PI - (top - base) / h);
    gr_solid_ring(object, handle, loop, between(rng, 0.004f, 0.006f), true, plastic(rng));
    if (gr_rng_chance(rng, 0.3f))
        object->grip =
            (solid_grip){GRIP_PINCH, {waist + loop, h / 2, 0}, Y, {-1, 0, 0}, .spin = 0.5f};
}

static void bottle(solid *object, gr_rng *rng)
{
    float r = between(rng, 0.022f, 0.04f), body = between(rng, 0.09f, 0.17f);
    float neck = between(rng, 0.011f, 0.018f), h = body + between(rng, 0.03f, 0.09f);
    float waist = r * between(rng, 0.85f, 1), shoulder = mix(body, h, between(rng, 0.4f, 0.8f));
    LATHE(object, printed(rng), {0, 0}, {r - 0.005f, 0}, {r, 0.006f}, {waist, body / 2}, {r, body},
          {mix(r, neck, 0.3f), mix(body, shoulder, 0.5f)}, {neck, shoulder}, {neck, h}, {0, h});
    shaft(object, h - 0.008f, h + 0.008f, neck + 0.002f, plastic(rng));
    object->grip = around_body(rng, body * 0.55f, body * 0.25f);
}

static void flashlight(solid *object, gr_rng *rng)
{
    float r = between(rng, 0.011f, 0.021f), h = between(rng, 0.1f, 0.17f);
    float head = r * between(rng, 1.15f, 1.9f), end = h + between(rng, 0.03f, 0.055f);
    shaft(object, 0, h, r, dark(rng));
    LATHE(object, dark(rng), {0, h - 0.005f}, {r, h - 0.005f}, {head, h + 0.02f}, {head, end},
          {head - 0.003f, end}, {r / 2, end - 0.012f}, {0, end - 0.012f});
    shaft(object, end - 0.006f, end - 0.003f, head - 0.002f, metal(rng));
    gr_solid_box(object, at(0, h * 0.85f, r), gr_v3(0.004f, 0.008f, 0.003f), 0.002f, plastic(rng));
    object->grip = around_handle(rng, h * 0.48f, h * 0.15f);
}

/* A raked handle below a body whose underside is at y = 0, with a trigger and its guard. */
static void trigger_handle(solid *object, gr_rng *rng)
{
    float rake = between(rng, 0.15f, 0.4f), length = between(rng, 0.085f, 0.11f);
    float half_depth = between(rng, 0.018f, 0.025f), half_width = between(rng, 0.011f, 0.016f);
    gr_vec3 up = {0, cosf(rake), sinf(rake)};
    gr_pose pose = gr_pose_aim(gr_scale(up, 0.008f - length / 2), up, Z);
    gr_solid_box(object, pose, gr_v3(half_width, length / 2, half_depth), 0.01f,
                 gr_rng_chance(rng, 0.3f) ? wood(rng) : dark(rng));
    solid_paint steel = dark(rng);
    gr_vec3 trigger = {0, -0.013f, half_depth + 0.008f};
    gr_solid_rod(object, gr_v3(0, 0.002f, trigger.z - 0.003f), gr_v3(0, -0.019f, trigger.z),
                 0.0025f, steel);
    if (gr_rng_chance(rng, 0.75f)) {
        gr_pose guard = {{0, -1, 0}, X, Z, {0, 0.001f, half_depth + 0.014f}};
        gr_solid_ring(object, guard, 0.027f, 0.002f, true, steel);
    }
    trigger.z += 0.011f;
    object->grip = (solid_grip){GRIP_TRIGGER, gr_scale(up, -0.046f), up, Z, 0.3f, 0.005f, trigger};
}

/* Ray guns, drills and carbines: a round body and a long barrel. */
static void gun(solid *object, gr_rng *rng)
{
    trigger_handle(object, rng);
    float r = between(rng, 0.015f, 0.027f), back = between(rng, 0.025f, 0.07f);
    float front = between(rng, 0.07f, 0.14f), muzzle = front + between(rng, 0.03f, 0.14f);
    gr_solid_box(object, facing_z(0, r, (front - back) / 2),
                 gr_v3(r * between(rng, 0.65f, 1), (front + back) / 2, r),
                 r * between(rng, 0.3f, 1), plastic(rng));
    gr_solid_rod(object, gr_v3(0, r, front), gr_v3(0, r, muzzle), r * between(rng, 0.25f, 0.6f),
                 metal(rng));
    if (gr_rng_chance(rng, 0.5f))
        gr_solid_rod(object, gr_v3(0, 2 * r + 0.006f, 0), gr_v3(0, 2 * r + 0.006f, front * 0.8f),
                     0.009f, dark(rng));
    if (gr_rng_chance(rng, 0.4f))
        gr_solid_ring(object, facing_z(0, r, muzzle - 0.012f), r * 0.6f, 0.006f, false,
                      plastic(rng));
}

static void pistol(solid *object, gr_rng *rng)
{
    trigger_handle(object, rng);
    float h = between(rng, 0.012f, 0.017f), front = between(rng, 0.1f, 0.16f);
    solid_paint slide = gr_rng_chance(rng, 0.4f) ? metal(rng) : dark(rng);
    gr_solid_box(object, facing_z(0, h, front / 2 - 0.018f), gr_v3(0.012f, front / 2 + 0.018f, h),
                 0.004f, slide);
    gr_solid_rod(object, gr_v3(0, h * 1.2f, front), gr_v3(0, h * 1.2f, front + 0.005f), 0.006f,
                 dark(rng));
    gr_solid_box(object, at(0, 2 * h, front - 0.008f), gr_v3(0.0015f, 0.004f, 0.004f), 0.001f,
                 slide);
    gr_solid_box(object, at(0, 2 * h, -0.028f), gr_v3(0.007f, 0.004f, 0.003f), 0.001f, slide);
}

static void loupe(solid *object, gr_rng *rng)
{
    float h = between(rng, 0.08f, 0.12f), lens = between(rng, 0.028f, 0.055f);
    solid_paint rim = gr_rng_chance(rng, 0.5f) ? metal(rng) : dark(rng);
    shaft(object, 0, h, between(rng, 0.006f, 0.012f),
          gr_rng_chance(rng, 0.4f) ? wood(rng) : dark(rng));
    shaft(object, h, h + 0.015f, 0.004f, rim);
    gr_pose centre = facing_z(0, h + 0.015f + lens, 0);
    gr_solid_ring(object, centre, lens, between(rng, 0.003f, 0.005f), false, rim);
    if (gr_rng_chance(rng, 0.8f))
        gr_solid_box(object, centre, gr_v3(lens, 0.0015f, lens), lens,
                     (solid_paint){{0.7f, 0.82f, 0.9f}, 1, false});
    object->grip = around_handle(rng, h * 0.5f, h * 0.15f);
    if (gr_rng_chance(rng, 0.25f))
        object->grip = around(GRIP_PINCH, h * 0.6f, h * 0.2f);
}

/* Held by the handle (shakehand), or pinched at the blade's neck (penhold). */
static void paddle(solid *object, gr_rng *rng)
{
    float h = between(rng, 0.085f, 0.105f), r = between(rng, 0.065f, 0.08f);
    float tall = r * between(rng, 1, 1.12f);
    solid_paint timber = wood(rng);
    gr_solid_box(object, at(0, h / 2 + 0.005f, 0), gr_v3(0.014f, h / 2 + 0.005f, 0.011f), 0.009f,
                 timber);
    gr_solid_box(object, facing_z(0, h + tall - 0.008f, 0), gr_v3(r, 0.003f, tall), r, timber);
    for (int side = -1; side <= 1; side += 2)
        gr_solid_box(object, facing_z(0, h + tall - 0.006f, 0.004f * (float)side),
                     gr_v3(r - 0.001f, 0.0015f, tall - 0.003f), r, plastic(rng));
    if (gr_rng_chance(rng, 0.6f))
        object->grip =
            (solid_grip){GRIP_HANDLE, {0, h * 0.42f, 0}, Y, X, .spin = 0.5f, .slide = 0.01f};
    else
        object->grip =
            (solid_grip){GRIP_PINCH, {0, h, 0}, {0, -1, 0}, X, .spin = 1.2f, .slide = 0.015f};
}

/* A slab in the xy plane, lying in the hand or pinched at an edge. */
static solid_grip slab_grip(gr_rng *rng, gr_vec3 half, float flat_chance)
{
    if (gr_rng_chance(rng, flat_chance))
        return (solid_grip){GRIP_FLAT, {0, -0.3f * half.y, 0}, Y,
                            Z,         .spin = 0.5f,           .slide = 0.3f * half.y};
    if (gr_rng_chance(rng, 0.5f))
        return (solid_grip){GRIP_PINCH,   {0, 0.015f - half.y, 0}, X, Y,
                            .spin = 0.4f, .slide = half.x};
    return (solid_grip){GRIP_PINCH, {0.015f - half.x, 0, 0}, Y, X, .spin = 0.4f, .slide = half.y};
}

static void phone(solid *object, gr_rng *rng)
{
    float w = between(rng, 0.028f, 0.039f), h = w * between(rng, 1.85f, 2.15f);
    float t = between(rng, 0.0035f, 0.006f), corner = between(rng, 0.004f, 0.012f);
    gr_solid_box(object, facing_z(0, 0, 0), gr_v3(w, t, h), corner, dark(rng));
    gr_solid_box(object, facing_z(0, 0, t),
                 gr_v3(w - 0.003f, 0.0004f, h - between(rng, 0.003f, 0.014f)), corner / 2,
                 printed(rng));
    gr_solid_box(object, facing_z(w * 0.5f, h * 0.75f, -t), gr_v3(0.008f, 0.001f, 0.011f), 0.005f,
                 dark(rng));
    object->grip = slab_grip(rng, gr_v3(w, h, t), 0.85f);
}

static void card(solid *object, gr_rng *rng)
{
    float w = between(rng, 0.025f, 0.05f), h = w * between(rng, 1.2f, 1.7f);
    gr_solid_box(object, facing_z(0, 0, 0), gr_v3(w, 0.0008f, h), 0.004f, printed(rng));
    object->grip = slab_grip(rng, gr_v3(w, h, 0), 0.15f);
}

static void box(solid *object, gr_rng *rng)
{
    float w = between(rng, 0.015f, 0.04f), h = between(rng, 0.02f, 0.09f);
    float t = between(rng, 0.008f, 0.028f);
    gr_solid_box(object, at(0, 0, 0), gr_v3(w, h, t), between(rng, 0.001f, 0.008f), printed(rng));
    object->grip = gr_rng_chance(rng, 0.5f) ? around_body(rng, 0, h * 0.4f)
                                            : slab_grip(rng, gr_v3(w, h, t), 0.5f);
}

static void camera(solid *object, gr_rng *rng)
{
    float w = between(rng, 0.045f, 0.065f), h = between(rng, 0.028f, 0.042f);
    float t = between(rng, 0.011f, 0.022f), lens = h * between(rng, 0.55f, 0.85f);
    float reach = t + between(rng, 0.008f, 0.05f);
    gr_solid_box(object, at(0, 0, 0), gr_v3(w, h, t), 0.008f, dark(rng));
    gr_solid_rod(object, gr_v3(0.01f, 0, t), gr_v3(0.01f, 0, reach), lens, dark(rng));
    gr_solid_rod(object, gr_v3(0.01f, 0, t), gr_v3(0.01f, 0, reach + 0.002f), lens * 0.7f,
                 metal(rng));
    gr_solid_box(object, at(0.01f, h, 0), gr_v3(0.016f, between(rng, 0.003f, 0.014f), t * 0.8f),
                 0.004f, dark(rng));
    gr_solid_rod(object, gr_v3(0.016f - w, h, 0), gr_v3(0.016f - w, h + 0.004f, 0), 0.006f,
                 metal(rng));
    gr_solid_box(object, facing_z(0.006f, 0, -t), gr_v3(w * 0.65f, 0.0005f, h * 0.7f), 0.002f,
                 printed(rng));
    if (gr_rng_chance(rng, 0.5f))
        object->grip =
            (solid_grip){GRIP_PINCH, {0.018f - w, 0, 0}, Z, X, .spin = 0.3f, .slide = t / 2};
    else
        object->grip =
            (solid_grip){GRIP_PINCH, {0.018f - w, 0, 0}, Y, X, .spin = 0.4f, .slide = h / 2};
}

static void ball(solid *object, gr_rng *rng)
{
    float r = between(rng, 0.015f, 0.048f),
          tall = gr_rng_chance(rng, 0.6f) ? 1 : between(rng, 0.75f, 1.5f);
    outline_point outline[MAX_OUTLINE];
    for (int i = 0; i < MAX_OUTLINE; i++) {
        float angle = GR_PI * (float)i / (MAX_OUTLINE - 1);
        outline[i] =
            (outline_point){i % (MAX_OUTLINE - 1) ? r * sinf(angle) : 0, -r * tall * cosf(angle)};
    }
    gr_solid_lathe(object, at(0, 0, 0), outline, MAX_OUTLINE, printed(rng));
    object->grip =
        around(r < 0.022f || gr_rng_chance(rng, 0.4f) ? GRIP_PINCH : GRIP_POWER, 0, 0.008f);
}

static void rod(solid *object, gr_rng *rng)
{
    float r = between(rng, 0.007f, 0.025f), h = between(rng, 0.11f, 0.32f);
    shaft(object, 0, h, r, printed(rng));
    object->grip = gr_rng_chance(rng, 0.85f) ? around_handle(rng, h * 0.42f, h * 0.25f)
                                             : around(GRIP_PINCH, h / 2, h * 0.25f);
}

static void pen(solid *object, gr_rng *rng)
{
    float r = between(rng, 0.004f, 0.009f), h = between(rng, 0.12f, 0.17f);
    LATHE(object, plastic(rng), {0, 0}, {r, 0.018f}, {r, h}, {0, h});
    shaft(object, h * 0.7f, h + 0.002f, r * 1.15f, plastic(rng));
    object->grip = around(GRIP_PINCH, h * 0.3f, h * 0.2f);
}

static void hammer(solid *object, gr_rng *rng)
{
    float r = between(rng, 0.01f, 0.016f), h = between(rng, 0.17f, 0.28f);
    float head = between(rng, 0.011f, 0.026f), reach = between(rng, 0.035f, 0.06f);
    gr_solid_box(object, at(0, 0.06f, 0), gr_v3(r, 0.06f, r * 1.25f), r, dark(rng));
    shaft(object, 0.11f, h, r * 0.75f, wood(rng));
    gr_solid_box(object, facing_z(0, h, 0), gr_v3(head, reach, head), head * between(rng, 0.2f, 1),
                 metal(rng));
    object->grip = around_handle(rng, 0.065f, 0.025f);
}

static void knob(solid *object, gr_rng *rng)
{
    float r = between(rng, 0.018f, 0.034f), h = between(rng, 0.018f, 0.035f);
    float stem = r * between(rng, 0.4f, 0.95f), plate = r * between(rng, 1.1f, 1.6f);
    LATHE(object, gr_rng_chance(rng, 0.5f) ? metal(rng) : dark(rng), {0, 0}, {r * 0.7f, 0.001f},
          {r, h * 0.25f}, {r, h * 0.7f}, {stem, h}, {stem, h + 0.016f}, {0, h + 0.016f});
    shaft(object, h + 0.014f, h + 0.02f, plate, metal(rng));
    object->grip = (solid_grip){GRIP_PINCH, {0, h / 2, 0}, X, Y, .spin = 0.3f, .slide = 0.004f};
}

static void lightsaber(solid *object, gr_rng *rng)
{
    float r = between(rng, 0.014f, 0.02f), h = between(rng, 0.17f, 0.26f);
    shaft(object, 0, h, r, metal(rng));
    solid_paint bands = dark(rng);
    shaft(object, 0.012f, h * 0.45f, r + 0.0015f, bands);
    shaft(object, h - 0.025f, h - 0.01f, r + 0.004f, bands);
    gr_solid_box(object, at(0, h * 0.7f, r), gr_v3(0.005f, 0.014f, 0.004f), 0.002f, plastic(rng));
    gr_vec3 glow = grey(0.6f);
    *(gr_rng_chance(rng, 0.4f) ? &glow.x : gr_rng_chance(rng, 0.5f) ? &glow.y : &glow.z) = 2.5f;
    shaft(object, h, h + between(rng, 0.3f, 0.7f), r * 0.7f, (solid_paint){glow, 0, false});
    object->grip = around_handle(rng, h * 0.45f, h * 0.15f);
}

static void walkie_talkie(solid *object, gr_rng *rng)
{
    float w = between(rng, 0.024f, 0.032f), h = between(rng, 0.05f, 0.07f);
    float t = between(rng, 0.013f, 0.019f);
    solid_paint rubber = dark(rng);
    gr_solid_box(object, at(0, 0, 0), gr_v3(w, h, t), 0.009f, dark(rng));
    gr_solid_rod(object, gr_v3(w * 0.6f, h, 0), gr_v3(w * 0.6f, h + between(rng, 0.04f, 0.11f), 0),
                 0.005f, rubber);
    gr_solid_rod(object, gr_v3(-w / 2, h, 0), gr_v3(-w / 2, h + 0.013f, 0), 0.007f, rubber);
    gr_solid_box(object, facing_z(0, h / 2, t), gr_v3(w * 0.65f, 0.0006f, h / 5), 0.002f,
                 plastic(rng));
    gr_solid_box(object, facing_z(0, -h / 3, t), gr_v3(w * 0.65f, 0.0006f, h / 2.5f), 0.004f,
                 printed(rng));
    object->grip = (solid_grip){gr_rng_chance(rng, 0.5f) ? GRIP_FLAT : GRIP_POWER,
                                {0, -0.008f, 0},
                                Y,
                                Z,
                                .spin = 0.5f,
                                .slide = 0.015f};
}

const solid_family *gr_solid_family(int index)
{
    static const solid_family families[] = {
        {"ball", ball, false},
        {"bottle", bottle, false},
        {"box", box, false},
        {"camera", camera, false},
        {"can", can, false},
        {"card", card, false},
        {"cup", cup, false},
        {"flashlight", flashlight, false},
        {"gun", gun, false},
        {"hammer", hammer, false},
        {"loupe", loupe, false},
        {"paddle", paddle, false},
        {"pen", pen, false},
        {"phone", phone, false},
        {"rod", rod, false},
        {"knob", knob, true},
        {"lightsaber", lightsaber, true},
        {"pistol", pistol, true},
        {"walkie-talkie", walkie_talkie, true},
    };
    return index >= 0 && index < (int)GR_COUNT(families) ? &families[index] : NULL;
}
