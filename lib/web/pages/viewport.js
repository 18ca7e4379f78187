/* A canvas that shows a picture with pan and zoom, and redraws at most once a frame. */
import { clamp, wipe } from "./dom.js";

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box
 */

const MARGIN = { x: 28, y: 56 };

export class Viewport {
    /** @param {HTMLCanvasElement} canvas @param {(context: CanvasRenderingContext2D) => void} paint in the picture's units */
    constructor(canvas, paint) {
        this.canvas = canvas;
        this.paint = paint;
        /** The point of the picture at the canvas's centre. */
        this.centre = { x: 0, y: 0 };
        this.scale = 1;
        this.pending = false;
        new ResizeObserver(() => this.redraw()).observe(canvas);
        canvas.addEventListener("wheel", (event) => {
            event.preventDefault();
            const pixels = event.deltaMode ? 30 * event.deltaY : event.deltaY;
            // A pinch on a touchpad comes as small steps with Ctrl.
            this.zoom(Math.exp(-clamp(pixels * (event.ctrlKey ? 5 : 1), -120, 120) / 500), this.locate(event));
        }, { passive: false });
    }

    /** @param {MouseEvent} event @returns {Point} */
    locate(event) {
        const { left, top, width, height } = this.canvas.getBoundingClientRect();
        return {
            x: this.centre.x + (event.clientX - left - width / 2) / this.scale,
            y: this.centre.y + (event.clientY - top - height / 2) / this.scale,
        };
    }

    /** @param {Box} box @param {Point} [margin] on the screen */
    fit(box, margin = MARGIN) {
        const across = (this.canvas.clientWidth - 2 * margin.x) / (box.right - box.left);
        const down = (this.canvas.clientHeight - 2 * margin.y) / (box.bottom - box.top);
        this.scale = clamp(Math.min(across, down), 1 / 64, 16);
        this.centre = { x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2 };
        this.redraw();
    }

    /** @param {number} factor @param {Point} [fixed] stays where it is on the screen */
    zoom(factor, fixed = this.centre) {
        const scale = clamp(this.scale * factor, 1 / 64, 64), kept = this.scale / scale;
        this.centre = { x: fixed.x + (this.centre.x - fixed.x) * kept, y: fixed.y + (this.centre.y - fixed.y) * kept };
        this.scale = scale;
        this.redraw();
    }

    /** @param {number} dx @param {number} dy in the picture's units */
    pan(dx, dy) {
        this.centre = { x: this.centre.x + dx, y: this.centre.y + dy };
        this.redraw();
    }

    redraw() {
        if (this.pending) return;
        this.pending = true;
        requestAnimationFrame(() => {
            this.pending = false;
            const context = wipe(this.canvas), { width, height } = this.canvas, scale = this.scale * devicePixelRatio;
            context.setTransform(scale, 0, 0, scale, width / 2 - scale * this.centre.x, height / 2 - scale * this.centre.y);
            this.paint(context);
        });
    }
}
