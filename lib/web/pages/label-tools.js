/* What the pointer does with each tool, and what it shows of that beforehand. */
import { contextOf } from "./dom.js";
import { BLUE, ORANGE } from "./label-picture.js";
import { EdgeFill, insidePolygon, underBrush } from "./label-regions.js";
import { emptyBox, include } from "./label-sheet.js";

/**
 * @typedef {import("./label-sheet.js").Sheet} Sheet
 * @typedef {import("./label-sheet.js").Point} Point
 * @typedef {object} Settings
 * @property {"brush" | "polygon" | "fill"} tool
 * @property {number} bit the layer being edited
 * @property {boolean} on what the left button paints
 * @property {number} size the brush's width, in the photo's pixels
 * @property {number} reach the fill's tolerance
 */

const CLOSING_DISTANCE = 8; // on the screen

export class Tools {
    /** @param {Sheet} sheet @param {Settings} settings @param {() => void} save */
    constructor(sheet, settings, save) {
        this.sheet = sheet;
        this.settings = settings;
        this.save = save;
        /** @type {Point | null} */
        this.pointer = null;
        /** @type {{bit: number, on: boolean} | null} */
        this.stroke = null;
        /** @type {Point[]} */
        this.corners = [];
        /** @type {EdgeFill | null} */
        this.edges = null;
        this.preview = { about: "", box: emptyBox(), canvas: document.createElement("canvas") };
    }

    /** @param {number} pixel */
    paint(pixel) {
        if (this.stroke) this.sheet.paint(pixel, this.stroke.bit, this.stroke.on);
    }

    /** @param {boolean} [opposite] */
    begin(opposite = false) {
        this.stroke = { bit: this.settings.bit, on: this.settings.on !== opposite };
    }

    end() {
        if (this.stroke && this.sheet.finish(this.stroke.bit)) this.save();
        this.stroke = null;
    }

    /** @param {Point} at @returns {number} -1 outside the photo */
    pixelAt({ x, y }) {
        const { width, height } = this.sheet;
        return x >= 0 && y >= 0 && x < width && y < height ? Math.floor(y) * width + Math.floor(x) : -1;
    }

    /** @param {number} seed */
    filled(seed) {
        this.edges = this.edges || new EdgeFill(this.sheet);
        return seed < 0 ? [] : this.edges.region(seed, this.settings.bit, this.settings.reach);
    }

    /** @param {Point} at @param {boolean} opposite @param {number} scale */
    press(at, opposite, scale) {
        this.pointer = at;
        if (this.settings.tool !== "polygon") {
            this.begin(opposite);
            this.drag(at, at, true);
            return;
        }
        /** @param {Point} corner */
        const hits = (corner) => Math.hypot(corner.x - at.x, corner.y - at.y) * scale < CLOSING_DISTANCE;
        const ends = this.corners.length > 2 && (hits(this.corners[0]) || hits(this.corners[this.corners.length - 1]));
        if (opposite || ends) this.closePolygon(opposite);
        else this.corners.push(at);
    }

    /** @param {Point} from @param {Point} to @param {boolean} first */
    drag(from, to, first) {
        const { sheet, stroke, settings } = this, seed = this.pixelAt(to);
        if (settings.tool === "brush") {
            underBrush(sheet, from, to, settings.size / 2, (pixel) => this.paint(pixel));
        } else if (stroke && (first || ((sheet.marks[seed] & stroke.bit) !== 0) !== stroke.on)) {
            for (const pixel of this.filled(seed)) this.paint(pixel);
        }
    }

    /** @param {Point | null} to */
    move(to) {
        if (this.stroke && this.pointer && to) this.drag(this.pointer, to, false);
        this.pointer = to;
    }

    /** @param {boolean} [opposite] */
    closePolygon(opposite) {
        this.begin(opposite);
        insidePolygon(this.sheet, this.corners.splice(0), (pixel) => this.paint(pixel));
        this.end();
    }

    paintAll() {
        this.begin();
        for (let pixel = 0; pixel < this.sheet.marks.length; pixel++) this.paint(pixel);
        this.end();
    }

    /** @param {CanvasRenderingContext2D} context @param {number} seed @param {number[]} color */
    drawFill(context, seed, color) {
        const { preview, sheet } = this;
        const about = JSON.stringify([seed, this.settings, sheet.done.length]);
        if (preview.about !== about) {
            const region = this.filled(seed), box = emptyBox();
            for (const pixel of region) include(box, pixel, sheet.width);
            Object.assign(preview, { about, box });
            if (!region.length) return;
            const patch = new ImageData(box.right - box.left, box.bottom - box.top);
            const [tint] = new Uint32Array(Uint8Array.of(...color.map((level) => (level + 255) / 2), 130).buffer);
            const words = new Uint32Array(patch.data.buffer);
            for (const pixel of region) {
                const x = pixel % sheet.width - box.left, y = Math.floor(pixel / sheet.width) - box.top;
                words[y * patch.width + x] = tint;
            }
            Object.assign(preview.canvas, { width: patch.width, height: patch.height });
            contextOf(preview.canvas).putImageData(patch, 0, 0);
        }
        context.imageSmoothingEnabled = false;
        if (preview.box.right) context.drawImage(preview.canvas, preview.box.left, preview.box.top);
    }

    /** @param {CanvasRenderingContext2D} context @param {number} scale */
    draw(context, scale) {
        const { pointer, corners, settings } = this;
        const color = (this.stroke || settings).on ? ORANGE : BLUE, path = new Path2D();
        if (settings.tool === "fill" && pointer && !this.stroke) this.drawFill(context, this.pixelAt(pointer), color);
        if (settings.tool === "brush" && pointer) path.arc(pointer.x, pointer.y, settings.size / 2, 0, 2 * Math.PI);
        if (corners.length) {
            for (const { x, y } of pointer ? [...corners, pointer] : corners) path.lineTo(x, y);
            context.fillStyle = `rgba(${color}, 0.25)`;
            context.fill(path, "evenodd");
            for (const { x, y } of corners) path.rect(x - 2.5 / scale, y - 2.5 / scale, 5 / scale, 5 / scale);
        }
        context.lineJoin = "round";
        context.lineWidth = 3.5 / scale;
        context.strokeStyle = "#000a";
        context.stroke(path);
        context.lineWidth = 1.5 / scale;
        context.strokeStyle = `rgb(${color})`;
        context.stroke(path);
    }
}
