/* Reading and saving samples; lib/web/editor.c is the other side. */
import { messageOf } from "./dom.js";
import { Sheet } from "./label-sheet.js";

const KEPT_PIXELS = 16e6; // recent samples stay in memory, with their undo
const RETRY_MILLISECONDS = 3000;

/** @typedef {{key: string, status: "unlabelled" | "labelled" | "saved" | "locked", doubt: number}} Summary */

/** @param {string} path @param {RequestInit} [options] */
async function request(path, options) {
    const response = await fetch(path, options).catch(() => {
        throw new Error("grabar-label does not answer; it may have been stopped");
    });
    if (response.ok || response.headers.get("Content-Type") === "application/json") return response;
    throw new Error(await response.text());
}

export class Store {
    /** @param {() => void} changed called when the state of a save changes */
    constructor(changed) {
        this.changed = changed;
        this.folder = "";
        /** @type {Summary[]} */
        this.samples = [];
        /**
         * The last one is the latest.
         * @type {Map<number, Sheet>}
         */
        this.sheets = new Map();
        /**
         * The marks after the last whole stroke, until they are on the disk.
         * @type {Map<number, Uint8Array>}
         */
        this.unsaved = new Map();
        /** @type {Map<number, string>} */
        this.errors = new Map();
        /** @type {Set<number>} */
        this.sending = new Set();
    }

    async list() {
        const { folder, samples } = await (await request("samples")).json();
        this.folder = folder;
        this.samples = samples;
    }

    /** @param {number} index */
    async download(index) {
        const bytes = new Uint8Array(await (await request(`samples/${index}`)).arrayBuffer());
        const end = bytes.indexOf(10);
        const info = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
        return this.sheets.get(index) || new Sheet(index, info, bytes.subarray(end + 1));
    }

    /** @param {number} index */
    async open(index) {
        return this.sheets.get(index) || this.download(index);
    }

    /**
     * Notes that a sheet is now on show.
     * @param {Sheet} sheet
     */
    keep(sheet) {
        this.sheets.delete(sheet.index);
        let pixels = 0;
        for (const [index, old] of [...this.sheets].reverse()) {
            pixels += old.marks.length;
            if (pixels > KEPT_PIXELS && !this.unsaved.has(index)) this.sheets.delete(index);
        }
        this.sheets.set(sheet.index, sheet);
    }

    /**
     * Drops what is in memory, saved or not.
     * @param {number} index
     */
    forget(index) {
        for (const map of [this.sheets, this.unsaved, this.errors]) map.delete(index);
    }

    /** @param {Sheet} sheet */
    save(sheet) {
        this.unsaved.set(sheet.index, sheet.marks.slice());
        this.send(sheet);
    }

    /**
     * One request at a time for each sample; strokes made meanwhile go in the next.
     * @param {Sheet} sheet
     */
    async send(sheet) {
        const { index, info } = sheet, body = this.unsaved.get(index);
        if (!body || this.sending.has(index) || this.sheets.get(index) !== sheet) return;
        this.sending.add(index);
        let refused = false;
        try {
            const response = await request(`samples/${index}/${info.revision}`, { method: "PUT", body });
            const { revision, error } = await response.json();
            Object.assign(info, { revision });
            refused = response.status === 409;
            if (error) throw new Error(refused ? `${error}. Shift+R loads what is on the disk` : error);
            if (this.unsaved.get(index) === body) this.unsaved.delete(index);
            this.errors.delete(index);
            this.samples[index].status = "saved";
            setTimeout(() => this.send(sheet));
        } catch (error) {
            this.errors.set(index, messageOf(error));
            if (!refused) setTimeout(() => this.send(sheet), RETRY_MILLISECONDS);
        }
        this.sending.delete(index);
        this.changed();
    }
}
