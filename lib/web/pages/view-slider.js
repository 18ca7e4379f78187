/* The range slider with its event ticks, the whole clip above it, and the bars that it lays over the chart. */
import { clamp, find, make, wipe, write } from "./dom.js";
import { search } from "./view-data.js";
import { onDrag, onHover } from "./view-stage.js";
import { clock, counted, FONT, heading, named, span, whose } from "./view-words.js";

const KINDS = ["new", "duplicate", "missing"];
const TRACK = 25, LANES = 37, LANE = 12; // where they lie on the slider's canvas
const REACH = 4, LISTED = 7;

/** @typedef {import("./view-state.js").Store} Store */

/** Frames to pixels, and back. */
export class Axis {
    /** @param {Store} store */
    constructor(store) {
        this.state = store.state;
        this.count = store.session.count;
        this.element = find("plots", HTMLElement);
        this.width = 1;
        this.height = 1;
        new ResizeObserver(() => {
            Object.assign(this, { width: Math.max(this.element.clientWidth, 1), height: this.element.clientHeight });
            store.set();
        }).observe(this.element);
    }

    /** What a drawing along it depends on. */
    shape() {
        return [this.state.from, this.state.to, this.width, this.height, devicePixelRatio];
    }

    /** @param {number} place a frame's left edge is its own number */
    x(place) {
        return (place - this.state.from) / (this.state.to - this.state.from) * this.width;
    }

    /**
     * From 0 to 1.
     * @param {MouseEvent} event
     */
    share(event) {
        return (event.clientX - this.element.getBoundingClientRect().left) / this.width;
    }

    /** @param {MouseEvent} event */
    place(event, pixels = 0) {
        return this.state.from + (this.share(event) + pixels / this.width) * (this.state.to - this.state.from);
    }

    /** @param {MouseEvent} event */
    frame(event, pixels = 0) {
        return clamp(Math.floor(this.place(event, pixels)), 0, this.count - 1);
    }
}

/**
 * The least of 1, 2, 5, 10... that is at least this.
 * @param {number} least
 */
export function roundStep(least) {
    const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
    return power * ([1, 2, 5].find((factor) => power * factor >= least) || 10);
}

export class Slider {
    /** @param {Store} store @param {Axis} axis */
    constructor(store, axis) {
        this.store = store;
        this.axis = axis;
        this.canvas = find("slider", HTMLCanvasElement);
        /** @type {number[][]} for each kind, the frames that have such an event under the filters */
        this.ticks = [];
        /** @type {number[]} the mean faults of each pixel of the whole clip */
        this.faults = [];
        const { state } = store;
        store.watch(() => [state.detector, state.hidden], () => this.gather());
        store.watch(() => [state.detector, axis.width], () => this.sumFaults());
        store.watch(() => [this.ticks, ...axis.shape()], () => this.paint());
        store.watch(() => [this.faults, state.first, state.last, state.frame, ...axis.shape()], () => this.place());
        onHover(this.canvas, (event) => event ? this.describe(event) : []);
        this.bindPointer();
    }

    bindPointer() {
        const { store, axis } = this, { state, session: { count } } = store;
        onDrag(this.canvas, (down) => ({
            move: (event) => store.set({ frame: axis.frame(event) }),
            click: () => store.set({ frame: this.tickAt(down)?.frame ?? axis.frame(down) }),
        }));
        for (const [id, side] of /** @type {const} */ ([["left", "first"], ["right", "last"]])) {
            onDrag(find(id, HTMLElement), (down) => {
                const start = state[side] - axis.place(down), fixed = side === "first" ? state.last : state.first;
                return { move: (event) => this.sweep(fixed, clamp(Math.round(start + axis.place(event)), 0, count - 1)) };
            });
        }
        onDrag(find("grip", HTMLElement), (down) => {
            const start = state.first - axis.place(down), length = state.last - state.first;
            return {
                move: (event) => {
                    const first = clamp(Math.round(start + axis.place(event)), 0, count - 1 - length);
                    store.set({ first, last: first + length });
                },
                click: () => store.set({ frame: axis.frame(down) }),
            };
        });
        onDrag(find("chart", HTMLElement), (down) => ({
            move: (event) => this.sweep(axis.frame(down), axis.frame(event)),
            click: () => store.set({ frame: axis.frame(down) }),
        }));
        onDrag(find("overview", HTMLElement), (down) => {
            const length = state.to - state.from, at = axis.share(down) * count;
            const start = at >= state.from && at <= state.to ? at - state.from : length / 2;
            /** @param {MouseEvent} event */
            const move = (event) => store.set({ from: axis.share(event) * count - start, to: axis.share(event) * count - start + length });
            return { move, click: () => store.seek(Math.floor(at)) };
        });
        axis.element.addEventListener("wheel", (event) => this.turn(event), { passive: false });
    }

    /**
     * Selects between two frames, and shows the one that is being dragged.
     * @param {number} fixed @param {number} frame
     */
    sweep(fixed, frame) {
        this.store.set({ first: Math.min(fixed, frame), last: Math.max(fixed, frame), frame });
    }

    /**
     * The wheel zooms, unless there are more rows under it than fit.
     * @param {WheelEvent} event
     */
    turn(event) {
        const { store, axis } = this, { from, to, chart } = store.state, labels = find("labels", HTMLElement);
        const unit = event.deltaMode ? 30 : 1, down = unit * event.deltaY, across = unit * event.deltaX;
        event.preventDefault();
        if (event.shiftKey || Math.abs(across) > Math.abs(down)) {
            const shift = (across || down) / axis.width * (to - from);
            store.set({ from: from + shift, to: to + shift });
        } else if (!event.ctrlKey && event.target === find("chart", HTMLElement) && ["confidence", "iou"].includes(chart) &&
            labels.scrollHeight > labels.clientHeight) {
            labels.scrollTop += down;
        } else {
            store.zoom(Math.exp(-clamp(down * (event.ctrlKey ? 5 : 1), -150, 150) / 300), axis.place(event));
        }
    }

    gather() {
        const { store } = this, { count, tracks } = store.session, kinds = new Uint8Array(count);
        for (const { eventFrame, eventKind, eventLabel } of store.shown().map((detector) => tracks[detector])) {
            eventFrame.forEach((frame, i) => store.state.hidden.has(eventLabel[i]) || (kinds[frame] |= 1 << eventKind[i]));
        }
        this.ticks = KINDS.map(() => []);
        kinds.forEach((bits, frame) => this.ticks.forEach((frames, kind) => bits & 1 << kind && frames.push(frame)));
    }

    /**
     * Goes to the next event, or with -1 to the one before.
     * @param {number} direction
     */
    skip(direction) {
        const { store } = this, { frame } = store.state;
        const found = this.ticks.map((frames) => frames[direction > 0 ? search(frames, frame + 1) : search(frames, frame) - 1])
            .filter((other) => other !== undefined);
        if (!found.length) return;
        store.seek(direction > 0 ? Math.min(...found) : Math.max(...found));
        if (store.state.frame === frame) store.seek(store.frameAfter(direction));
    }

    sumFaults() {
        const { count, tracks } = this.store.session, bins = Math.min(count, Math.ceil(this.axis.width / 2));
        const sums = Array(bins).fill(0), sizes = Array(bins).fill(0);
        for (const detector of this.store.shown()) {
            tracks[detector].faults.forEach((faults, frame) => {
                const bin = Math.floor(frame * bins / count);
                sums[bin] += faults;
                sizes[bin]++;
            });
        }
        this.faults = sums.map((sum, bin) => sum / sizes[bin]);
    }

    /** All that follows the playhead, which is kept cheap. */
    place() {
        const { axis, faults, store: { session, state: { first, last, frame, from, to } } } = this, { width } = axis;
        const [left, right] = [first, last + 1].map((edge) => clamp(axis.x(edge), -20, width + 20));
        const band = find("band", HTMLElement);
        Object.assign(band.style, { left: `${left}px`, width: `${right - left}px` });
        band.className = right - left < 24 ? "narrow" : "";
        const wide = axis.x(1) - axis.x(0), x = clamp(axis.x(frame + 0.5), -width, 2 * width);
        Object.assign(find("head", HTMLElement).style, { width: `${wide < 6 ? 0 : wide}px`, transform: `translateX(${x}px)` });
        write("range", `${span(session, first, last)} · ${counted(last + 1 - first, "frame")}`);
        const context = wipe(find("overview", HTMLCanvasElement)), most = Math.max(...faults, 1e-9), scale = width / session.count;
        context.fillStyle = "#0f1114";
        context.fillRect(0, 0, width, 18);
        context.fillStyle = "#ff8a75b0";
        context.beginPath();
        faults.forEach((mean, bin) => context.rect(bin * width / faults.length, 17, width / faults.length, -15 * mean / most));
        context.fill();
        context.fillStyle = "#181b2099";
        context.fillRect(0, 0, from * scale, 18);
        context.fillRect(to * scale, 0, width, 18);
        context.strokeStyle = "#98a0ab";
        if (to - from < session.count) context.strokeRect(from * scale - 0.5, 0.5, Math.max((to - from) * scale, 2) + 1, 17);
        context.fillStyle = "#ffd866";
        context.fillRect((frame + 0.5) * scale - 0.5, 0, 1, 18);
    }

    paint() {
        const { axis, store: { session, state: { from, to } } } = this, context = wipe(this.canvas), perPixel = (to - from) / axis.width;
        const step = roundStep(110 * perPixel), brief = Math.abs(session.times[Math.ceil(to) - 1] - session.times[Math.floor(from)]) < 15;
        context.font = `10px ${FONT}`;
        for (let frame = Math.ceil((from - 0.5) / step) * step; frame < to; frame += step) {
            const x = axis.x(frame + 0.5), number = `${session.numbers[frame]}`, room = context.measureText(number).width;
            context.fillStyle = "#4a525e";
            context.fillRect(Math.round(x), 8, 1, TRACK - 8);
            context.fillStyle = "#c3c9d1";
            context.fillText(number, x + 5, 16);
            context.fillStyle = "#79818d";
            context.fillText(clock(session.times[frame], brief ? 1 : 0), x + room + 11, 16);
        }
        context.fillStyle = "#2e333c";
        context.fillRect(0, TRACK, axis.width, 6);
        context.fillStyle = "#56b4e9";
        for (const frame of session.pictures && session.pictures.length < session.count ? session.pictures : []) {
            context.fillRect(axis.x(frame + 0.5) - 1, TRACK, 2, 6);
        }
        const style = getComputedStyle(this.canvas), thick = perPixel < 0.1 ? 4 : 2;
        this.ticks.forEach((frames, kind) => {
            context.fillStyle = "#ffffff08";
            context.fillRect(0, LANES + kind * LANE + 1, axis.width, LANE - 2);
            context.fillStyle = style.getPropertyValue(`--${KINDS[kind]}`);
            for (let i = search(frames, from - 1); frames[i] < to; i = search(frames, frames[i] + Math.max(2 * perPixel, 1), i)) {
                context.fillRect(Math.round(axis.x(frames[i] + 0.5) - thick / 2), LANES + kind * LANE + 1, thick, LANE - 2);
            }
        });
    }

    /** @param {MouseEvent} event */
    tickAt(event) {
        const kind = Math.floor((event.clientY - this.canvas.getBoundingClientRect().top - LANES) / LANE), { axis } = this;
        const frames = this.ticks[kind] || [], at = axis.place(event) - 0.5, after = search(frames, at);
        const frame = after && !(frames[after] - at < at - frames[after - 1]) ? frames[after - 1] : frames[after];
        return frame >= axis.frame(event, -REACH) && frame <= axis.frame(event, REACH) ? { kind, frame } : null;
    }

    /** @param {MouseEvent} event */
    describe(event) {
        const { store } = this, { session } = store, tick = this.tickAt(event);
        if (!tick) return [heading(session, this.axis.frame(event))];
        const lines = [];
        for (const detector of store.shown()) {
            const { eventFrame, eventKind, eventLabel, eventCount } = session.tracks[detector];
            for (let i = search(eventFrame, tick.frame); eventFrame[i] === tick.frame; i++) {
                if (eventKind[i] !== tick.kind || store.state.hidden.has(eventLabel[i])) continue;
                const count = eventCount[i];
                const words = ["seen for the first time", `seen ${count} times`, `not seen for ${counted(count, "output")}`];
                const what = make("small", whose(session, detector) + words[tick.kind]);
                what.className = KINDS[tick.kind];
                lines.push([...named(session.labels[eventLabel[i]]), what]);
            }
        }
        const more = lines.length > LISTED ? [[make("small", `and ${lines.length - LISTED} more`)]] : [];
        return [heading(session, tick.frame), ...lines.slice(0, LISTED), ...more];
    }
}
