/* One sample's pixels, and the strokes made on them. */

/** The bits of a mark, as in label_edit.h. A layer is known by the bit that it edits. */
export const HAND = 1;
export const FRONT = 2;

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box right and bottom lie outside it
 * @typedef {{bit: number, flipped: Uint32Array}} Stroke
 * @typedef {object} Info
 * @property {number} width
 * @property {number} height
 * @property {boolean} hasObject
 * @property {boolean} locked
 * @property {boolean} handLocked
 * @property {"label" | "pred" | "model"} start
 * @property {string} revision
 */

/** @returns {Box} */
export function emptyBox() {
    return { left: Infinity, top: Infinity, right: 0, bottom: 0 };
}

/** @param {Box} box @param {number} pixel @param {number} width */
export function include(box, pixel, width) {
    const x = pixel % width, y = (pixel - x) / width;
    box.left = Math.min(box.left, x);
    box.top = Math.min(box.top, y);
    box.right = Math.max(box.right, x + 1);
    box.bottom = Math.max(box.bottom, y + 1);
}

export class Sheet {
    /** @param {number} index @param {Info} info @param {Uint8Array} planes */
    constructor(index, info, planes) {
        this.index = index;
        this.info = info;
        this.width = info.width;
        this.height = info.height;
        const area = info.width * info.height, marks = (info.hasObject ? 7 : 3) * area;
        this.photo = planes.subarray(0, 3 * area);
        this.object = planes.subarray(3 * area, marks);
        this.marks = planes.subarray(marks, marks + area);
        this.probability = planes.subarray(marks + area);
        /** What has changed since it was last drawn. */
        this.damage = emptyBox();
        /** @type {number[]} */
        this.flipped = [];
        /** @type {Stroke[]} */
        this.done = [];
        /** @type {Stroke[]} */
        this.undone = [];
    }

    /** @param {number} pixel */
    covers(pixel) {
        return this.info.hasObject && this.object[4 * pixel + 3] >= 128;
    }

    /** @param {number} pixel */
    overlaps(pixel) {
        return (this.marks[pixel] & HAND) !== 0 && this.covers(pixel);
    }

    /**
     * Whether the hand is what is seen.
     * @param {number} pixel
     */
    showsHand(pixel) {
        const needed = this.covers(pixel) ? HAND | FRONT : HAND;
        return (this.marks[pixel] & needed) === needed;
    }

    /** @param {number} pixel @param {number} bit */
    allows(pixel, bit) {
        return bit === HAND || this.overlaps(pixel);
    }

    /** @param {number} bit */
    isLocked(bit) {
        return bit === HAND ? this.info.handLocked : this.info.locked;
    }

    /** @param {(pixel: number) => boolean} wanted */
    boxOf(wanted) {
        const box = emptyBox();
        for (let pixel = 0; pixel < this.marks.length; pixel++) {
            if (wanted(pixel)) include(box, pixel, this.width);
        }
        return box;
    }

    /** @param {number} pixel @param {number} bit */
    flip(pixel, bit) {
        this.marks[pixel] ^= bit;
        include(this.damage, pixel, this.width);
    }

    /**
     * Adds to the stroke in progress.
     * @param {number} pixel
     * @param {number} bit
     * @param {boolean} on
     */
    paint(pixel, bit, on) {
        if (!this.allows(pixel, bit) || ((this.marks[pixel] & bit) !== 0) === on) return;
        this.flip(pixel, bit);
        this.flipped.push(pixel);
    }

    /**
     * Ends the stroke, and says whether it changed anything.
     * @param {number} bit
     */
    finish(bit) {
        if (!this.flipped.length) return false;
        this.done.push({ bit, flipped: Uint32Array.from(this.flipped) });
        this.flipped = [];
        this.undone = [];
        return true;
    }

    /**
     * Undoes or redoes: a stroke is its own inverse.
     * @param {Stroke[]} from
     * @param {Stroke[]} to
     */
    replay(from, to) {
        const stroke = from.pop();
        if (!stroke) return;
        for (const pixel of stroke.flipped) this.flip(pixel, stroke.bit);
        to.push(stroke);
    }
}
