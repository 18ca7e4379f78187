/* A sheet as it is shown: tinted for editing, with outlines, and as the finished composite. */
import { contextOf } from "./dom.js";
import { FRONT, HAND, emptyBox } from "./label-sheet.js";

/**
 * @typedef {import("./label-sheet.js").Sheet} Sheet
 * @typedef {import("./label-sheet.js").Box} Box
 * @typedef {{bit: number, opacity: number, photo: boolean, doubt: boolean}} Look
 */

export const ORANGE = [230, 159, 0];
export const BLUE = [86, 180, 233];
const MAGENTA = [255, 40, 200];
const BLACK = [0, 0, 0];
const TILE = 128; // outlines are traced by tiles, so that a stroke costs little in a large photo

/** @param {Sheet} sheet @param {number} left @param {number} top @param {(pixel: number) => boolean} inside */
function trace(sheet, left, top, inside) {
    const path = new Path2D(), { width, height } = sheet;
    for (let y = top; y < Math.min(top + TILE, height); y++) {
        for (let x = left; x < Math.min(left + TILE, width); x++) {
            const pixel = y * width + x, here = inside(pixel);
            if (x > 0 && here !== inside(pixel - 1)) {
                path.moveTo(x, y);
                path.lineTo(x, y + 1);
            }
            if (y > 0 && here !== inside(pixel - width)) {
                path.moveTo(x, y);
                path.lineTo(x + 1, y);
            }
        }
    }
    return path;
}

export class Picture {
    /** @param {Sheet} sheet @param {HTMLCanvasElement} result */
    constructor(sheet, result) {
        this.sheet = sheet;
        this.canvas = document.createElement("canvas");
        this.result = result;
        this.canvas.width = result.width = sheet.width;
        this.canvas.height = result.height = sheet.height;
        /** A plain white object is painted blue, as grabar-compose does. */
        this.silhouette = sheet.object.every((level, i) => level === 255 || i % 4 === 3 || !sheet.object[i | 3]);
        this.drawnLook = "";
        /** @type {Map<string, {marked: Path2D, limit: Path2D}>} */
        this.outlines = new Map();
        this.outlinedBit = 0;
    }

    /** @param {Box} box @param {Look} look */
    compose(box, look) {
        const { sheet, silhouette } = this, { photo, object, marks, probability } = sheet;
        const shown = new ImageData(box.right - box.left, box.bottom - box.top);
        const result = new ImageData(shown.width, shown.height);
        const shownData = shown.data, resultData = result.data;
        for (let y = box.top, out = 0; y < box.bottom; y++) {
            for (let pixel = y * sheet.width + box.left, x = box.left; x < box.right; x++, pixel++, out += 4) {
                const seen = sheet.showsHand(pixel), alpha = object.length ? object[4 * pixel + 3] / 255 : 0;
                let ghost = alpha * look.opacity, tint = BLACK, share = 0.2;
                if (look.bit === HAND) {
                    ghost *= 0.4;
                    tint = ORANGE;
                    share = marks[pixel] & HAND ? 0.16 : 0;
                } else if (sheet.overlaps(pixel)) {
                    ghost *= seen ? 0.15 : 1;
                    tint = seen ? ORANGE : BLUE;
                    share = seen ? 0.2 : 0.08;
                }
                const doubt = look.doubt && probability.length ? Math.abs(probability[pixel] / 255 - Number(seen)) : 0;
                if (doubt > 0.12) {
                    tint = MAGENTA;
                    share = Math.min(1.6 * doubt, 0.8);
                }
                if (look.photo) ghost = share = 0;
                // Lit by the photo, the object does not wash out the fingers' edges.
                const light = 0.3 + (photo[3 * pixel] + photo[3 * pixel + 1]) / 380;
                for (let c = 0; c < 3; c++) {
                    const below = photo[3 * pixel + c], above = alpha && !silhouette ? object[4 * pixel + c] : BLUE[c];
                    const mixed = below + ghost * (light * above - below);
                    shownData[out + c] = mixed + share * (tint[c] - mixed);
                    resultData[out + c] = seen ? below : below + alpha * (above - below);
                }
                shownData[out + 3] = resultData[out + 3] = 255;
            }
        }
        contextOf(this.canvas).putImageData(shown, box.left, box.top);
        contextOf(this.result).putImageData(result, box.left, box.top);
    }

    /** @param {Box} box @param {number} bit */
    outline(box, bit) {
        const { sheet } = this;
        /** @param {number} pixel */
        const limit = (pixel) => bit === FRONT && sheet.overlaps(pixel);
        /** @param {number} pixel */
        const marked = (pixel) => (sheet.marks[pixel] & bit) !== 0 && sheet.allows(pixel, bit);
        for (let top = box.top - box.top % TILE; top <= box.bottom; top += TILE) {
            for (let left = box.left - box.left % TILE; left <= box.right; left += TILE) {
                this.outlines.set(`${left},${top}`, {
                    marked: trace(sheet, left, top, marked),
                    limit: trace(sheet, left, top, limit),
                });
            }
        }
    }

    /**
     * Draws it in the sheet's own units.
     * @param {CanvasRenderingContext2D} context
     * @param {Look} look
     * @param {number} scale
     */
    draw(context, look, scale) {
        const { sheet } = this, { damage } = sheet, damaged = damage.right > 0;
        const all = { left: 0, top: 0, right: sheet.width, bottom: sheet.height };
        const restyled = this.drawnLook !== JSON.stringify(look), relayered = this.outlinedBit !== look.bit;
        if (restyled || damaged) this.compose(restyled ? all : damage, look);
        if (relayered || damaged) this.outline(relayered ? all : damage, look.bit);
        this.drawnLook = JSON.stringify(look);
        this.outlinedBit = look.bit;
        sheet.damage = emptyBox();

        context.imageSmoothingEnabled = scale < 8;
        context.drawImage(this.canvas, 0, 0);
        if (look.photo) return;
        context.lineCap = "square";
        context.lineWidth = 1.25 / scale;
        context.strokeStyle = `rgb(${BLUE})`;
        for (const { limit } of this.outlines.values()) context.stroke(limit);
        context.lineWidth = 1.5 / scale;
        context.strokeStyle = "#ffb81f";
        for (const { marked } of this.outlines.values()) context.stroke(marked);
    }
}
