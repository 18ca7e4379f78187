/* What events do to a gadget's controls, and how both are written in JSON. */
#include <grabar/gadget.h>

gr_gadget_state gr_gadget_start(const gr_gadget *gadget)
{
    gr_gadget_state state = {0};
    for (int i = 0; i < gadget->control_count; i++)
        state.values[i] = state.shown[i] = gadget->controls[i].start;
    return state;
}

void gr_gadget_advance(gr_gadget_state *state, const gr_gadget *gadget, float seconds)
{
    state->event_count = 0;
    for (int i = 0; i < gadget->control_count; i++) {
        float gap = state->values[i] - state->shown[i];
        float duration = gap > 0 ? gadget->controls[i].rise : gadget->controls[i].fall;
        state->shown[i] = fabsf(gap) * duration <= seconds
                              ? state->values[i]
                              : state->shown[i] + copysignf(seconds / duration, gap);
    }
}

static float value_after(const gr_control *control, gr_event_type type, float before, float given)
{
    if (type == GR_PRESS)
        return control->toggle && before > 0.5f ? 0 : 1;
    if (type == GR_LIFT)
        return control->toggle ? before : 0;
    float intervals = control->steps ? (float)control->steps - 1 : 1000;
    return roundf(GR_CLAMP(given, 0.0f, 1.0f) * intervals) / intervals;
}

void gr_gadget_apply(gr_gadget_state *state, const gr_gadget *gadget, gr_event_type type,
                     int control, float value)
{
    gr_event event = {type, -1, 0};
    if (type == GR_GRAB || type == GR_RELEASE) {
        state->held = type == GR_GRAB;
    } else {
        float before = state->values[control];
        event.control = control;
        event.value = value_after(&gadget->controls[control], type, before, value);
        if ((type == GR_SLIDE || type == GR_TURN) && event.value == before)
            return;
        state->values[control] = event.value;
    }
    if (state->event_count < GR_MAX_EVENTS)
        state->events[state->event_count++] = event;
}

static bool add_value(cJSON *json, const char *name, float value)
{
    return cJSON_AddNumberToObject(json, name, round((double)value * 1e4) / 1e4);
}

static bool add_event(cJSON *events, const gr_gadget *gadget, gr_event event)
{
    static const char *const names[] = {"grab", "release", "press", "lift", "slide", "turn"};
    cJSON *item = cJSON_CreateObject();
    if (!cJSON_AddItemToArray(events, item)) {
        cJSON_Delete(item);
        return false;
    }
    return cJSON_AddStringToObject(item, "type", names[event.type]) &&
           (event.control < 0 ||
            (cJSON_AddStringToObject(item, "control", gadget->controls[event.control].name) &&
             add_value(item, "value", event.value)));
}

int gr_gadget_write(cJSON *json, const gr_gadget *gadget, const gr_gadget_state *state,
                    gr_error *err)
{
    static const char *const fields[] = {"object", "held", "controls", "events"};
    for (size_t i = 0; i < GR_COUNT(fields); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(json, fields[i]);
    bool done = cJSON_AddStringToObject(json, "object", gadget->name) &&
                cJSON_AddBoolToObject(json, "held", state->held);
    cJSON *controls = cJSON_AddObjectToObject(json, "controls");
    cJSON *events = cJSON_AddArrayToObject(json, "events");
    for (int i = 0; i < gadget->control_count; i++)
        done = done && add_value(controls, gadget->controls[i].name, state->values[i]);
    for (int i = 0; i < state->event_count; i++)
        done = done && add_event(events, gadget, state->events[i]);
    return done && controls && events ? 0 : gr_fail(err, "out of memory");
}

gr_gadget_state gr_gadget_read(const cJSON *json, const gr_gadget *gadget)
{
    gr_gadget_state state = gr_gadget_start(gadget);
    const cJSON *controls = cJSON_GetObjectItemCaseSensitive(json, "controls");
    for (int i = 0; i < gadget->control_count; i++) {
        const cJSON *value = cJSON_GetObjectItemCaseSensitive(controls, gadget->controls[i].name);
        if (cJSON_IsNumber(value))
            state.values[i] = state.shown[i] = (float)GR_CLAMP(value->valuedouble, 0, 1);
    }
    return state;
}
