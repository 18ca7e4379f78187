/* The label editor: its state, its commands, and the page around the picture. */
import { clamp, find, messageOf, write } from "./dom.js";
import { bindCommands } from "./keys.js";
import { SampleList } from "./label-list.js";
import { Picture } from "./label-picture.js";
import { FRONT, HAND } from "./label-sheet.js";
import { Store } from "./label-store.js";
import { Tools } from "./label-tools.js";
import { Viewport } from "./viewport.js";

/** @typedef {{sheet: import("./label-sheet.js").Sheet, picture: Picture, tools: Tools}} Desk */

const HINTS = {
    brush: "Drag to paint. The right button paints the other colour.",
    polygon: "Click the corners. Enter or the first corner closes it; the right button closes it in the other colour.",
    fill: "Click or drag to fill up to the photo's edges. The right button paints the other colour.",
};
const STARTS = { label: "Its own label", pred: "Its prediction, not yet saved", model: "The model's prediction, not yet saved" };

/** @type {import("./label-tools.js").Settings} */
const settings = { tool: "brush", bit: FRONT, on: true, size: 0, reach: 16 };
const view = { opacity: 0.5, photo: false, doubt: false, panning: false };
/** @type {Desk | null} */
let desk = null;
let index = 0;
let fault = "";
/**
 * The point of the photo that is being dragged about.
 * @type {import("./viewport.js").Point | null}
 */
let grip = null;

const stage = find("stage", HTMLCanvasElement);
const help = find("help", HTMLDialogElement);
const store = new Store(refresh);
const list = new SampleList(store, open);
const viewport = new Viewport(stage, (context) => {
    write("zoom", `${Math.round(100 * viewport.scale)}%`);
    if (!desk) return;
    const { opacity, photo, doubt } = view;
    desk.picture.draw(context, { bit: settings.bit, opacity, photo, doubt }, viewport.scale);
    if (canPaint() && !view.panning) desk.tools.draw(context, viewport.scale);
});

function canPaint() {
    return desk !== null && !desk.sheet.isLocked(settings.bit);
}

function isIdle() {
    return desk === null || !desk.tools.stroke;
}

function fitPhoto() {
    if (desk) viewport.fit({ left: 0, top: 0, right: desk.sheet.width, bottom: desk.sheet.height });
}

function fitWork() {
    if (!desk) return;
    const { sheet } = desk;
    const box = sheet.boxOf((pixel) => settings.bit === HAND ? (sheet.marks[pixel] & HAND) !== 0 : sheet.overlaps(pixel));
    const border = Math.max(sheet.width, sheet.height) / 10;
    if (!box.right) {
        fitPhoto();
        return;
    }
    viewport.fit({
        left: Math.max(box.left - border, 0),
        top: Math.max(box.top - border, 0),
        right: Math.min(box.right + border, sheet.width),
        bottom: Math.min(box.bottom + border, sheet.height),
    });
}

/** @param {import("./label-sheet.js").Sheet} sheet */
function show(sheet) {
    store.keep(sheet);
    const tools = new Tools(sheet, settings, () => store.save(sheet));
    desk = { sheet, tools, picture: new Picture(sheet, find("result", HTMLCanvasElement)) };
    settings.bit = sheet.info.hasObject ? FRONT : HAND;
    settings.size = settings.size || Math.max(Math.round(Math.max(sheet.width, sheet.height) / 40), 2);
    fitWork();
}

/** @param {number} wanted */
async function open(wanted) {
    if (desk) desk.tools.end();
    const chosen = index = clamp(wanted, 0, store.samples.length - 1);
    desk = null;
    fault = "";
    history.replaceState(null, "", `#${chosen + 1}`);
    list.select(chosen);
    try {
        const sheet = await store.open(chosen);
        if (index === chosen) show(sheet);
    } catch (error) {
        if (index === chosen) fault = messageOf(error);
    }
    refresh();
}

function accept() {
    if (!desk) return;
    if (desk.tools.corners.length) {
        desk.tools.closePolygon();
        return;
    }
    if (!desk.sheet.info.locked && store.samples[index].status !== "saved") store.save(desk.sheet);
    if (index + 1 < store.samples.length) open(index + 1);
}

/** @param {boolean} back */
function undo(back) {
    if (!desk || (back && desk.tools.corners.pop())) return;
    const { sheet } = desk;
    sheet.replay(back ? sheet.done : sheet.undone, back ? sheet.undone : sheet.done);
    store.save(sheet);
}

/** @param {number} steps */
function resize(steps) {
    if (settings.tool === "fill") settings.reach = clamp(settings.reach + 2 * steps, 4, 80);
    else settings.size = clamp(Math.round(settings.size + steps * Math.max(settings.size / 5, 1)), 1, 512);
}

/** @typedef {import("./keys.js").Command} Command */

/**
 * A command that chooses one value of a setting.
 * @template {"tool" | "bit" | "on"} K
 * @param {string} key @param {string} text @param {K} setting @param {(typeof settings)[K]} value
 * @param {() => boolean} [possible]
 * @returns {Command}
 */
function choice(key, text, setting, value, possible = () => true) {
    const run = () => {
        settings[setting] = value;
        if (desk && setting !== "on") desk.tools.corners = [];
    };
    return { help: text, keys: [key], run, pressed: () => settings[setting] === value, enabled: () => isIdle() && possible() };
}

/** @param {string[]} keys @param {string} text @param {() => unknown} run @param {Partial<Command>} [more] @returns {Command} */
function action(keys, text, run, more = {}) {
    return { help: text, keys, run, enabled: isIdle, ...more };
}

/** @param {string} way @param {number} dx @param {number} dy */
function pan(way, dx, dy) {
    const run = () => viewport.pan(80 * dx / viewport.scale, 80 * dy / viewport.scale);
    return action([`Shift+${way}`], `Look ${way.toLowerCase()}`, run, { repeats: true });
}

/** @param {"photo" | "doubt" | "panning"} name @param {boolean} [value] */
function toggle(name, value) {
    return () => Object.assign(view, { [name]: value === undefined ? !view[name] : value });
}

/** @param {number} step */
function fade(step) {
    view.opacity = clamp(Math.round(20 * (view.opacity + step)) / 20, 0, 1);
}

/** @param {number} factor */
function zoom(factor) {
    viewport.zoom(factor, (desk && desk.tools.pointer) || undefined);
}

/** @type {Record<string, Command>} */
const commands = {
    accept: action(["Enter"], "Accept and go on, or close a polygon", accept, { enabled: () => desk !== null && isIdle() }),
    previous: action(["Left", "Up"], "Previous sample", () => open(index - 1), { repeats: true, enabled: () => isIdle() && index > 0 }),
    next: action(["Right", "Down"], "Next sample", () => open(index + 1),
        { repeats: true, enabled: () => isIdle() && index + 1 < store.samples.length }),
    occlusion: choice("O", "Edit the overlap", "bit", FRONT, () => desk !== null && desk.sheet.info.hasObject),
    hand: choice("H", "Edit the whole hand", "bit", HAND),
    front: choice("1", "Paint the hand", "on", true),
    behind: choice("2", "Paint the hand away", "on", false),
    swap: action(["X"], "Swap the two", () => Object.assign(settings, { on: !settings.on })),
    brush: choice("B", "Brush", "tool", "brush"),
    polygon: choice("P", "Polygon", "tool", "polygon"),
    fill: choice("F", "Fill to the edges", "tool", "fill"),
    all: action(["A"], "Paint all of the overlap", () => desk && desk.tools.paintAll(),
        { enabled: () => isIdle() && canPaint() && settings.bit === FRONT }),
    smaller: action(["["], "Smaller brush or fill", () => resize(-1), { repeats: true }),
    larger: action(["]"], "Larger brush or fill", () => resize(1), { repeats: true }),
    unplace: action(["Backspace"], "Take back a corner", () => desk && desk.tools.corners.pop()),
    cancel: action(["Escape"], "Drop the polygon", () => desk && desk.tools.corners.splice(0)),
    undo: action(["Ctrl+Z", "U"], "Undo", () => undo(true),
        { repeats: true, enabled: () => desk !== null && isIdle() && desk.sheet.done.length + desk.tools.corners.length > 0 }),
    redo: action(["Ctrl+Shift+Z", "Ctrl+Y"], "Redo", () => undo(false),
        { repeats: true, enabled: () => desk !== null && isIdle() && desk.sheet.undone.length > 0 }),
    reload: action(["Shift+R"], "Load it again from the disk", () => {
        store.forget(index);
        open(index);
    }, { enabled: () => isIdle() && !store.sending.has(index) }),
    zoomIn: action(["+", "="], "Zoom in", () => zoom(1.25), { repeats: true }),
    zoomOut: action(["-"], "Zoom out", () => zoom(0.8), { repeats: true }),
    fit: action(["0"], "Show the whole photo", fitPhoto),
    focus: action(["Z"], "Zoom to what is being edited", fitWork),
    grab: action(["Space"], "Hold, and drag to pan", toggle("panning", true), { release: toggle("panning", false) }),
    left: pan("Left", -1, 0),
    right: pan("Right", 1, 0),
    up: pan("Up", 0, -1),
    down: pan("Down", 0, 1),
    photo: action(["V"], "The bare photo", toggle("photo"), { pressed: () => view.photo }),
    doubt: action(["D"], "Where the model has doubts", toggle("doubt"),
        { pressed: () => view.doubt, enabled: () => desk !== null && desk.sheet.probability.length > 0 }),
    fainter: action([","], "Fainter object", () => fade(-0.1), { repeats: true }),
    stronger: action(["."], "Stronger object", () => fade(0.1), { repeats: true }),
    help: action(["?"], "These keys", () => help.open ? help.close() : help.showModal()),
};
const updateButtons = bindCommands(commands, find("keys", HTMLElement), refresh);

/** @param {string} id @param {(value: number) => object} set */
function slider(id, set) {
    const input = find(id, HTMLInputElement);
    input.oninput = () => {
        set(input.valueAsNumber);
        refresh();
    };
    /** @param {number} value @param {string} text */
    return (value, text) => {
        if (document.activeElement !== input) input.valueAsNumber = value;
        write(`${id}-value`, text);
    };
}

const showSize = slider("size", (value) => Object.assign(settings, { size: Math.round(2 ** value) }));
const showReach = slider("reach", (reach) => Object.assign(settings, { reach }));
const showOpacity = slider("opacity", (value) => Object.assign(view, { opacity: value / 100 }));

/** @returns {[text: string, style: string]} */
function notice() {
    const [failed] = store.errors.has(index) ? [index] : store.errors.keys();
    if (failed !== undefined) return [`${store.samples[failed].key} is not saved: ${store.errors.get(failed)}.`, "bad"];
    if (!desk) return [fault, "bad"];
    const { sheet } = desk;
    if (!canPaint()) {
        const what = sheet.info.locked ? "label" : "hand";
        return [`This ${what} was not made in the editor. To change it, start grabar-label with --force.`, ""];
    }
    if (settings.bit === FRONT && !sheet.marks.some((_, pixel) => sheet.overlaps(pixel))) {
        return ["The hand and the object do not overlap. If the hand was missed, press H and paint it.", ""];
    }
    const finished = store.samples.every(({ status }) => status === "saved" || status === "locked");
    return [finished && index + 1 === store.samples.length ? "Every sample has a label. Press Ctrl-C in the terminal to finish." : "", ""];
}

/** @returns {[text: string, style: string]} */
function savingState() {
    if (store.errors.has(index)) return ["Not saved", "unsaved"];
    if (store.unsaved.has(index)) return ["Saving…", ""];
    if (!desk) return ["", ""];
    return store.samples[index].status === "saved" ? ["Saved", "saved"] : [STARTS[desk.sheet.info.start], ""];
}

function refresh() {
    const [text, style] = notice(), [saving, savingStyle] = savingState(), whole = settings.bit === HAND;
    Object.assign(write("notice", text), { className: style, hidden: !text });
    write("saving", saving).className = savingStyle;
    write("key", store.samples.length ? store.samples[index].key : "");
    write("hint", HINTS[settings.tool]).hidden = !canPaint();
    write("front", whole ? "Hand" : "Hand in front");
    write("behind", whole ? "Not hand" : "Object in front");
    find("size-row", HTMLElement).hidden = settings.tool === "fill";
    find("reach-row", HTMLElement).hidden = settings.tool !== "fill";
    showSize(Math.log2(settings.size || 1), `${settings.size} px`);
    showReach(settings.reach, String(settings.reach));
    showOpacity(100 * view.opacity, `${Math.round(100 * view.opacity)}%`);
    stage.classList.toggle("panning", view.panning || !canPaint());
    updateButtons();
    list.draw();
    viewport.redraw();
}

/** @param {PointerEvent} event */
function lift(event) {
    if (!event.isPrimary) return;
    grip = null;
    if (desk) desk.tools.end();
    refresh();
}

stage.addEventListener("contextmenu", (event) => event.preventDefault());
stage.addEventListener("pointerdown", (event) => {
    if (!desk || !event.isPrimary) return;
    event.preventDefault();
    stage.setPointerCapture(event.pointerId);
    if (view.panning || event.button === 1 || !canPaint()) {
        grip = viewport.locate(event);
    } else {
        view.photo = view.photo && settings.tool === "polygon"; // a stroke must not go unseen
        desk.tools.press(viewport.locate(event), event.button !== 0, viewport.scale);
    }
    refresh();
});
stage.addEventListener("pointermove", (event) => {
    if (!desk || !event.isPrimary) return;
    const at = viewport.locate(event);
    if (grip) viewport.pan(grip.x - at.x, grip.y - at.y);
    // A quick curve comes as one event that holds its steps.
    const steps = desk.tools.stroke && event.getCoalescedEvents ? event.getCoalescedEvents() : [];
    for (const step of [...steps, event]) desk.tools.move(viewport.locate(step));
    viewport.redraw();
});
stage.addEventListener("pointerup", lift);
stage.addEventListener("pointercancel", lift);
stage.addEventListener("pointerleave", () => {
    if (desk) desk.tools.move(null);
    viewport.redraw();
});
help.onclick = () => help.close();
addEventListener("beforeunload", (event) => {
    if (store.unsaved.size) event.preventDefault();
});

store.list().then(() => {
    const name = store.folder.slice(store.folder.lastIndexOf("/") + 1);
    write("folder", name).title = store.folder;
    document.title = `${name} - grabar-label`;
    return open((parseInt(location.hash.slice(1), 10) || 1) - 1);
}, (error) => {
    fault = messageOf(error);
    refresh();
});
