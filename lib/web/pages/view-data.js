/* What the viewer is told; viewer.h is the other side. It comes from the server, or, in a report, from the page itself.
 * A "frame" is a place in the clip, from 0. Only `numbers` are shown to the user. */
import { clamp } from "./dom.js";

/**
 * @typedef {{name: string, color: string}} Label
 * @typedef {{first: number, last: number, faults: number, fp: number, fn: number, label: number}} Stretch
 * @typedef {{confidence: number | null, iou: number | null, precision: number | null, recall: number | null,
 *            detections: number, tp: number, fp: number, fn: number}} Totals
 * @typedef {{name: string, ap: number | null, all: Totals, labels: Totals[], stretches: Stretch[]}} Detector
 * @typedef {{name: string, count: number, width: number, height: number, truth: boolean, minIou: number,
 *            scores: number[], levels: number, labels: Label[], detectors: Detector[], features: string[],
 *            pictures?: number[], panoramas: string[], address?: string}} Facts
 * @typedef {Facts & {numbers: Float64Array, times: Float64Array, tracks: Track[]}} Session
 */

export const MATCHED = 1, WRONG = 2, IGNORED = 3;
export const HAS_OUTPUT = 1, JUDGED = 2;
/** In place of a percentage. */
export const NONE = 255;

export const isReport = document.querySelector("[data-resource]") !== null;

/** @param {string} name */
async function unpack(name) {
    const block = document.querySelector(`[data-resource="${CSS.escape(name)}"]`);
    if (!block) throw new Error("this report does not hold that");
    const text = atob(String(block.textContent)), bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const { body } = new Response(bytes), gunzip = new (Reflect.get(window, "DecompressionStream"))("gzip");
    return new Response(body && body.pipeThrough(gunzip));
}

/** @param {string} name @param {RequestInit} [init] */
export async function request(name, init) {
    if (isReport) return unpack(name);
    const response = await fetch(name, init).catch(() => {
        throw new Error("grabar-view is no longer running");
    });
    if (!response.ok) throw new Error(await response.text());
    return response;
}

/**
 * A line of JSON, and the bytes after it.
 * @param {string} name
 */
export async function packet(name) {
    const bytes = new Uint8Array(await (await request(name)).arrayBuffer()), end = bytes.indexOf(10);
    return { head: JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))), body: bytes.slice(end + 1).buffer };
}

/**
 * Takes arrays off a buffer, one after another.
 * @param {ArrayBuffer} buffer
 */
function columns(buffer) {
    let offset = 0;
    /** @type {<T extends ArrayBufferView>(type: new (buffer: ArrayBuffer, offset: number, count: number) => T, count: number) => T} */
    const take = (type, count) => {
        const column = new type(buffer, offset, count);
        offset += column.byteLength;
        return column;
    };
    return take;
}

/**
 * The first place from `low` up to `high` that holds `value` or more.
 * @param {ArrayLike<number>} rising @param {number} value
 */
export function search(rising, value, low = 0, high = rising.length) {
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (rising[middle] < value) low = middle + 1;
        else high = middle;
    }
    return low;
}

/**
 * The place of the nearest value.
 * @param {ArrayLike<number>} rising @param {number} value
 */
export function nearest(rising, value) {
    const after = clamp(search(rising, value), 0, rising.length - 1);
    return after && value - rising[after - 1] <= rising[after] - value ? after - 1 : after;
}

/** One detector's timeline. A cell is a label in a frame; they come by label, then by frame. Events come by frame. */
export class Track {
    /** @param {{starts: number[], events: number}} head @param {ArrayBuffer} body @param {number} frames */
    constructor({ starts, events }, body, frames) {
        const take = columns(body), cells = starts[starts.length - 1];
        this.starts = starts;
        this.frame = take(Uint32Array, cells);
        this.faults = take(Uint32Array, frames);
        this.eventFrame = take(Uint32Array, events);
        this.eventCount = take(Uint32Array, events);
        this.eventLabel = take(Uint16Array, events);
        this.detections = take(Uint16Array, cells);
        this.tp = take(Uint16Array, cells);
        this.fp = take(Uint16Array, cells);
        this.fn = take(Uint16Array, cells);
        this.confidence = take(Uint8Array, cells);
        this.iou = take(Uint8Array, cells);
        this.eventKind = take(Uint8Array, events);
        this.flags = take(Uint8Array, frames);
    }

    /**
     * The first of a label's cells in this frame or later.
     * @param {number} label @param {number} frame
     */
    cellAt(label, frame) {
        return search(this.frame, frame, this.starts[label], this.starts[label + 1]);
    }
}

/** @returns {Promise<Session>} */
export async function loadSession() {
    const { head, body } = await packet("session"), take = columns(body);
    /** @type {Facts} */
    const facts = head;
    const tracks = await Promise.all(facts.detectors.map(async (_, index) => {
        const track = await packet(`tracks/${index}`);
        return new Track(track.head, track.body, facts.count);
    }));
    return { ...facts, numbers: take(Float64Array, facts.count), times: take(Float64Array, facts.count), tracks };
}

/**
 * @typedef {{label: number, score: number, outcome: number, iou: number | null, box: number[]}} FrameBox
 * @typedef {{output: boolean, judged: boolean, gap: number, tp: number, fp: number, fn: number,
 *            boxes: FrameBox[], truth: FrameBox[]}} Findings
 * @typedef {{frame: number, key: string, width: number, height: number, detectors: Findings[], picture: ImageBitmap}} Shot
 */

const KEPT_PIXELS = 30e6;

/** Each picture comes in one piece with its boxes, so the two cannot drift apart. */
export class Shots {
    constructor() {
        /** @type {Map<number, Promise<Shot>>} the least recently used first */
        this.kept = new Map();
        /** @type {Promise<unknown>} */
        this.queue = Promise.resolve();
    }

    /** @param {number} frame */
    get(frame) {
        const shot = this.kept.get(frame) || this.load(frame);
        this.kept.delete(frame);
        this.kept.set(frame, shot);
        return shot;
    }

    /**
     * One at a time: a video is quick to read only in order.
     * @param {number} frame @returns {Promise<Shot>}
     */
    async load(frame) {
        const arrival = this.queue.then(() => packet(`frames/${frame}`));
        this.queue = arrival.catch(() => this.kept.delete(frame));
        const { head, body } = await arrival, picture = await createImageBitmap(new Blob([body]));
        const most = clamp(KEPT_PIXELS / (picture.width * picture.height), 4, 200);
        for (const old of this.kept.keys()) {
            if (this.kept.size > most) this.kept.delete(old);
        }
        return { ...head, frame, picture };
    }
}
