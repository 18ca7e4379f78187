/* All that the user has chosen. Every view shows this one state, and the address keeps it. */
import { clamp } from "./dom.js";
import { nearest } from "./view-data.js";

/** @typedef {import("./view-data.js").Session} Session */

/** Fields that the address holds as they are, with their defaults. */
const PLAIN = {
    chart: "confidence", style: "boxes", detector: "a", speed: 1, level: 0, opacity: 100, layerOpacity: 50,
    layers: false, truth: true, errors: false, highlight: true, negatives: true, swapped: false,
    step: "", base: "", features: "auto", ratio: "", threshold: "", filter: true, panorama: "", camera: "",
};
const SHORT_CLIP = 300, FEWEST_SHOWN = 8;

/**
 * `first` and `last` are the selected range. The timeline shows from `from` to `to`, where frame n spans n to n + 1.
 * `focus` is the label under the pointer, or -1.
 * @typedef {typeof PLAIN & {frame: number, first: number, last: number, from: number, to: number, hidden: Set<number>,
 *                           focus: number}} State
 */

export class Store {
    /** @param {Session} session */
    constructor(session) {
        this.session = session;
        /** @type {(() => void)[]} */
        this.views = [];
        this.pending = false;
        this.timer = 0;
        this.state = this.defaults();
        this.read(location.hash.slice(1) || session.address || "");
        addEventListener("hashchange", () => this.read(location.hash.slice(1)));
    }

    /** @returns {State} */
    defaults() {
        const { count, detectors, pictures, panoramas } = this.session, [worst] = detectors[0].stretches;
        const { first, last } = count <= SHORT_CLIP ? { first: 0, last: count - 1 } : worst || { first: 0, last: SHORT_CLIP / 2 };
        return {
            ...PLAIN, frame: first, first, last, from: 0, to: count, hidden: new Set(), focus: -1,
            detector: detectors.length > 1 ? "both" : "a", panorama: pictures && panoramas.length ? panoramas[0] : "",
        };
    }

    /** @param {Partial<State>} changes */
    set(changes = {}) {
        const { count, pictures } = this.session, state = Object.assign(this.state, changes);
        const span = clamp(state.to - state.from, Math.min(FEWEST_SHOWN, count), count);
        state.frame = pictures ? pictures[nearest(pictures, state.frame)] : clamp(state.frame, 0, count - 1);
        state.first = clamp(state.first, 0, count - 1);
        state.last = clamp(state.last, state.first, count - 1);
        state.from = clamp(state.from, 0, count - span);
        state.to = state.from + span;
        if (this.pending) return;
        this.pending = true;
        requestAnimationFrame(() => {
            this.pending = false;
            for (const show of this.views) show();
        });
        // Browsers limit how often an address may change.
        this.timer = this.timer || setTimeout(() => {
            this.timer = 0;
            history.replaceState(null, "", `#${this.address()}`);
        }, 350);
    }

    /**
     * Calls `show` when what `depends` lists has changed.
     * @param {() => unknown[]} depends @param {() => void} show
     */
    watch(depends, show) {
        /** @type {unknown[]} */
        let before = [];
        this.views.push(() => {
            const now = depends(), changed = now.some((value, i) => !Object.is(value, before[i]));
            before = now;
            if (changed) show();
        });
    }

    /**
     * Goes to a frame, and brings it into the timeline.
     * @param {number} frame
     */
    seek(frame) {
        this.set({ frame });
        const { from, to, frame: reached } = this.state, shift = reached + 0.5 - (from + to) / 2;
        if (reached < from || reached + 1 > to) this.set({ from: from + shift, to: to + shift });
    }

    /**
     * The frame so many on; a report has only some.
     * @param {number} count
     */
    frameAfter(count, frame = this.state.frame) {
        const { pictures } = this.session;
        if (!pictures) return clamp(frame + count, 0, this.session.count - 1);
        return pictures[clamp(nearest(pictures, frame) + count, 0, pictures.length - 1)];
    }

    /** @param {number} factor @param {number} fixed */
    zoom(factor, fixed = clamp(this.state.frame + 0.5, this.state.from, this.state.to)) {
        const { from, to } = this.state, kept = clamp((to - from) / factor, FEWEST_SHOWN, Infinity) / (to - from);
        this.set({ from: fixed + (from - fixed) * kept, to: fixed + (to - fixed) * kept });
    }

    /**
     * Selects these frames, and shows them with some room around.
     * @param {number} first @param {number} last
     */
    select(first, last) {
        const room = Math.max((last + 1 - first) * 0.3, FEWEST_SHOWN / 2), { frame } = this.state;
        this.set({ first, last, from: first - room, to: last + 1 + room, frame: frame < first || frame > last ? first : frame });
    }

    /** The detectors that are shown. */
    shown() {
        return { a: [0], b: [1] }[this.state.detector] || [0, 1];
    }

    leastScore() {
        const { scores: [low, high], levels } = this.session;
        return low + (high - low) * this.state.level / levels;
    }

    /**
     * Whether a box passes the filters.
     * @param {{label: number}} box @param {boolean} wrong
     */
    passes({ label }, wrong) {
        return !this.state.hidden.has(label) && (wrong || !this.state.errors);
    }

    /**
     * The frame with the nearest number.
     * @param {number} number
     */
    frameOf(number) {
        const { numbers } = this.session;
        return numbers.reduce((best, other, i) => Math.abs(other - number) < Math.abs(numbers[best] - number) ? i : best, 0);
    }

    address() {
        const { state, session: { numbers, labels } } = this, defaults = this.defaults(), fields = new URLSearchParams();
        fields.set("frame", `${numbers[state.frame]}`);
        fields.set("range", `${numbers[state.first]}-${numbers[state.last]}`);
        if (state.to - state.from < defaults.to) fields.set("zoom", `${+state.from.toFixed(1)}-${+state.to.toFixed(1)}`);
        for (const name of Object.keys(PLAIN)) {
            if (Reflect.get(state, name) !== Reflect.get(defaults, name)) fields.set(name, Reflect.get(state, name));
        }
        const few = state.hidden.size <= labels.length / 2 || state.hidden.size === labels.length;
        labels.forEach(({ name }, label) => state.hidden.has(label) === few && fields.append(few ? "hide" : "only", name));
        return fields.toString();
    }

    /**
     * What makes no sense for this session keeps its default.
     * @param {string} address
     */
    read(address) {
        const fields = new URLSearchParams(address), state = this.defaults(), { labels, truth, detectors, levels, features } = this.session;
        /** @type {Record<string, unknown[]>} */
        const choices = {
            chart: ["confidence", "classes", "distance", truth && "iou"], style: ["boxes", "centroids", "arrows"],
            detector: detectors.length > 1 ? ["a", "b", "both"] : [], speed: SPEEDS, features, errors: [truth],
            level: [...Array(levels).keys()],
        };
        for (const [name, usual] of Object.entries(PLAIN)) {
            const text = fields.get(name);
            const value = typeof usual === "number" ? clamp(Number(text), 0, 100) : typeof usual === "boolean" ? text === "true" : text;
            if (text !== null && !Number.isNaN(value) && (!choices[name] || choices[name].includes(value))) Reflect.set(state, name, value);
        }
        /** @param {string} name @param {number} count */
        const numbers = (name, count) => {
            const found = (fields.get(name) || "?").split("-").map(Number);
            return found.length === count && found.every(Number.isFinite) ? found : null;
        };
        [state.frame] = numbers("frame", 1)?.map((number) => this.frameOf(number)) || [state.frame];
        [state.first, state.last] = numbers("range", 2)?.map((number) => this.frameOf(number)) || [state.first, state.last];
        [state.from, state.to] = numbers("zoom", 2) || [state.from, state.to];
        const hide = new Set(fields.getAll("hide")), only = new Set(fields.getAll("only"));
        labels.forEach(({ name }, label) => (hide.has(name) || (only.size && !only.has(name))) && state.hidden.add(label));
        this.set(state);
    }
}

export const SPEEDS = [1, 2, 0.25, 0.5];
