/* How things are named and written, and the note that follows the pointer. */
import { clamp, find, make } from "./dom.js";
import { IGNORED, MATCHED, WRONG } from "./view-data.js";

/** @typedef {import("./view-data.js").Session} Session */

export const LETTERS = ["A", "B"];
export const FONT = "system-ui, sans-serif";

/** @param {number | null} value */
export function figure(value) {
    return value === null || Number.isNaN(value) ? "–" : value.toFixed(2);
}

/** @param {number} count @param {string} noun */
export function counted(count, noun, plural = `${noun}s`) {
    return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

/**
 * Such as "1:02:03.40"; a date gives the time of day.
 * @param {number} seconds
 */
export function clock(seconds, decimals = 2) {
    if (!(Math.abs(seconds) < 8e12)) return "";
    const text = new Date(Math.round(Math.abs(seconds) * 10 ** decimals) * 10 ** (3 - decimals)).toISOString();
    return (seconds < 0 ? "-" : "") + text.slice(11, decimals ? 20 + decimals : 19).replace(/^(00:)?0?/, "");
}

/** @param {Session} session @param {number} first @param {number} last */
export function span({ numbers }, first, last) {
    return first === last ? `${numbers[first]}` : `${numbers[first]}–${numbers[last]}`;
}

/** @param {string} color */
export function swatch(color) {
    const element = make("i");
    element.className = "swatch";
    element.style.background = color;
    return element;
}

/**
 * A label's colour and name. It is set apart, so that a right-to-left name leaves its neighbours in order.
 * @param {import("./view-data.js").Label} label
 */
export function named({ name, color }) {
    const text = make("bdi", name);
    text.title = name;
    return [swatch(color), text];
}

/** @param {Session} session @param {number} first */
export function heading(session, first, last = first) {
    return [make("b", `${first === last ? "Frame" : "Frames"} ${span(session, first, last)}`), make("small", clock(session.times[first]))];
}

/**
 * "A: " where there are two to tell apart.
 * @param {Session} session @param {number} detector
 */
export function whose(session, detector) {
    return session.detectors.length > 1 ? `${LETTERS[detector]}: ` : "";
}

/**
 * @param {Session} session
 * @param {{label: number, score: number, outcome: number, iou: number | null}} box
 * @param {number} detector
 * @param {boolean} truth
 */
export function describeBox(session, { label, score, outcome, iou }, detector, truth) {
    /** @type {Record<number, string>} */
    const verdict = { [MATCHED]: truth ? "found" : "true positive", [WRONG]: truth ? "missed" : "false positive", [IGNORED]: "ignored" };
    const words = [truth ? "truth" : `confidence ${figure(score)}`, verdict[outcome], iou === null ? "" : `IoU ${figure(iou)}`];
    return [named(session.labels[label]), [make("small", whose(session, detector) + words.filter(Boolean).join(" · "))]];
}

/**
 * Shows these lines beside the pointer; none hides the note.
 * @param {MouseEvent} event @param {(string | Node)[][]} lines
 */
export function tip(event, lines = []) {
    const note = find("tip", HTMLElement);
    note.hidden = !lines.length;
    if (note.hidden) return;
    note.replaceChildren(...lines.map((line) => make("p", ...line)));
    const { offsetWidth: width, offsetHeight: height } = note, above = event.clientY - height - 14;
    const x = clamp(event.clientX + 14, 0, innerWidth - width - 6);
    note.style.transform = `translate(${Math.round(x)}px, ${Math.round(above < 4 ? event.clientY + 20 : above)}px)`;
}

/** @param {Blob} file @param {string} name */
export function download(file, name) {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
