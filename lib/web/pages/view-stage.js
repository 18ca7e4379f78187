/* What the video and the panorama share: a picture to drag about, and how a box is drawn on it. */
import { WRONG } from "./view-data.js";
import { FONT, LETTERS, tip } from "./view-words.js";
import { Viewport } from "./viewport.js";

/**
 * @typedef {import("./viewport.js").Point} Point
 * @typedef {{label: number, score: number, outcome: number, iou: number | null, detector: number, truth: boolean,
 *            corners: number[]}} Mark
 */

const REACH = 7; // pixels of the screen

/**
 * Calls `move` until the button comes up, and then `click` if the pointer has stayed where it was.
 * @param {HTMLElement} element
 * @param {(down: PointerEvent) => {move: (event: PointerEvent) => void, click?: () => void}} begin
 */
export function onDrag(element, begin) {
    element.addEventListener("pointerdown", (down) => {
        if (down.button) return;
        const { move, click } = begin(down);
        let moved = !click;
        tip(down);
        element.setPointerCapture(down.pointerId);
        element.onpointermove = (event) => {
            moved = moved || Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 3;
            if (moved) move(event);
        };
        element.onpointerup = element.onpointercancel = (event) => {
            element.onpointermove = element.onpointerup = element.onpointercancel = null;
            if (click && !moved && event.type === "pointerup") click();
        };
    });
}

/**
 * @param {HTMLElement} element
 * @param {(event: MouseEvent | null) => (string | Node)[][]} describe gets null when the pointer leaves
 */
export function onHover(element, describe) {
    element.addEventListener("pointermove", (event) => event.buttons || tip(event, describe(event)));
    element.addEventListener("pointerleave", (event) => tip(event, describe(null)));
}

/** It keeps the whole picture in view until the user moves it. */
export class Stage extends Viewport {
    /**
     * @param {HTMLCanvasElement} canvas
     * @param {{paint: (context: CanvasRenderingContext2D) => void, margin: Point, lift?: number, click?: (point: Point) => void,
     *          moved?: () => void}} owner `lift` raises the picture by so many pixels
     */
    constructor(canvas, owner) {
        super(canvas, owner.paint);
        this.owner = owner;
        this.size = { width: 1, height: 1 };
        this.free = false;
        new ResizeObserver(() => this.free || this.reset()).observe(canvas);
        canvas.addEventListener("wheel", () => this.moved(), { passive: true });
        canvas.addEventListener("dblclick", () => this.reset());
        onDrag(canvas, (down) => {
            const grip = this.locate(down);
            return {
                move: (event) => {
                    const point = this.locate(event);
                    this.pan(grip.x - point.x, grip.y - point.y);
                    this.moved();
                },
                click: () => owner.click?.(grip),
            };
        });
    }

    moved() {
        this.free = true;
        this.owner.moved?.();
    }

    reset() {
        const wasFree = this.free;
        this.free = false;
        this.fit({ left: 0, top: 0, right: this.size.width, bottom: this.size.height }, this.owner.margin);
        this.pan(0, (this.owner.lift || 0) / this.scale);
        if (wasFree) this.owner.moved?.();
    }

    /** @param {{width: number, height: number}} size */
    show({ width, height }) {
        this.size = { width, height };
        if (this.free) this.redraw();
        else this.reset();
    }
}

/**
 * Adds a closed path of x, y, x, y...
 * @param {CanvasPath} path @param {number[]} points
 */
export function trace(path, points) {
    path.moveTo(points[0], points[1]);
    for (let i = 2; i < points.length; i += 2) path.lineTo(points[i], points[i + 1]);
    path.closePath();
}

/**
 * Truth is dotted, and the second of two detectors dashed.
 * @param {Mark} mark @param {boolean} both
 */
export function dashesOf(mark, both) {
    return mark.truth ? [2, 3.5] : both && mark.detector ? [8, 5] : [];
}

/**
 * Strokes the path over a dark edge, so that it shows on any picture. Sizes are in pixels of the screen.
 * @param {CanvasRenderingContext2D} context @param {string} color @param {number} width @param {number} scale @param {number[]} dashes
 */
export function stroke(context, color, width, scale, dashes = []) {
    context.lineJoin = "round";
    context.setLineDash(dashes.map((length) => length / scale));
    context.strokeStyle = "#00000070";
    context.lineWidth = (width + 1.5) / scale;
    context.stroke();
    context.strokeStyle = color;
    context.lineWidth = width / scale;
    context.stroke();
}

/**
 * Writes each box's name at its top left corner, unless another is there already. Errors come first.
 * @param {CanvasRenderingContext2D} context @param {Mark[]} marks @param {import("./view-state.js").Store} store @param {Stage} stage
 */
export function nameBoxes(context, marks, store, { scale, centre, canvas }) {
    /** @type {{x: number, y: number, width: number}[]} */
    const taken = [];
    const height = 14, top = centre.y * scale - canvas.clientHeight / 2, right = centre.x * scale + canvas.clientWidth / 2;
    context.save();
    context.scale(1 / scale, 1 / scale);
    context.font = `10px ${FONT}`;
    context.textBaseline = "middle";
    for (const mark of [...marks].sort((a, b) => Number(b.outcome === WRONG) - Number(a.outcome === WRONG)).slice(0, 80)) {
        if (mark.truth && mark.outcome !== WRONG) continue;
        const { name, color } = store.session.labels[mark.label], letters = [...name], wrong = mark.outcome === WRONG;
        const short = `\u2068${letters.length > 20 ? `${letters.slice(0, 19).join("")}…` : name}\u2069`;
        const whose = store.shown().length > 1 ? `${LETTERS[mark.detector]} ` : "";
        const text = whose + (mark.truth ? `missed ${short}` : `${wrong ? "✕ " : ""}${short} ${mark.score.toFixed(2)}`);
        const width = context.measureText(text).width + 8, left = mark.corners[0] * scale - 1;
        const x = left < right ? Math.min(left, right - width) : left, wanted = mark.corners[1] * scale - height;
        const y = [wanted, wanted + height, wanted + 2 * height].find((at) => at >= top &&
            !taken.some((other) => Math.abs(other.y - at) < height - 0.5 && other.x < x + width && x < other.x + other.width));
        if (y === undefined) continue;
        taken.push({ x, y, width });
        context.fillStyle = color;
        context.fillRect(x, y, wrong ? 3 : width, height);
        context.fillStyle = "#0f1114e6";
        if (wrong) context.fillRect(x + 3, y, width - 3, height);
        context.fillStyle = wrong ? "#fff" : "#000";
        context.fillText(text, x + (wrong ? 5.5 : 4), y + height / 2 + 0.5);
    }
    context.restore();
}

/**
 * The box whose edge is under the point, or else the smallest one around it.
 * @template {Mark} T
 * @param {T[]} marks @param {Point} point @param {number} scale
 */
export function boxAt(marks, { x, y }, scale) {
    let best = null, least = Infinity;
    for (const mark of marks) {
        let edge = Infinity, area = 0, sides = 0;
        for (let i = 0; i < 8; i += 2) {
            const [ax, ay, bx, by] = [0, 1, 2, 3].map((k) => mark.corners[(i + k) % 8]), dx = bx - ax, dy = by - ay;
            const along = Math.min(Math.max(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1), 0), 1);
            edge = Math.min(edge, Math.hypot(ax + along * dx - x, ay + along * dy - y) * scale);
            area += ax * by - bx * ay;
            sides += Math.sign(dx * (y - ay) - dy * (x - ax));
        }
        const cost = edge < REACH ? edge : Math.abs(sides) === 4 ? REACH + Math.abs(area) : Infinity;
        if (cost < least) [best, least] = [mark, cost];
    }
    return best;
}
