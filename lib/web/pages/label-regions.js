/* The pixels that each tool reaches. Pixel (x, y) has its centre at (x + 0.5, y + 0.5). */
import { clamp } from "./dom.js";

/**
 * @typedef {import("./label-sheet.js").Sheet} Sheet
 * @typedef {import("./label-sheet.js").Point} Point
 * @typedef {(pixel: number) => void} Visit
 */

/** @param {Sheet} sheet @param {Point} from @param {Point} to @param {number} radius @param {Visit} visit */
export function underBrush(sheet, from, to, radius, visit) {
    const reach = Math.max(radius, Math.SQRT1_2); // so that it always holds a pixel's centre
    const dx = to.x - from.x, dy = to.y - from.y, length = dx * dx + dy * dy || 1;
    const left = Math.max(Math.floor(Math.min(from.x, to.x) - reach), 0);
    const right = Math.min(Math.max(from.x, to.x) + reach, sheet.width);
    const bottom = Math.min(Math.max(from.y, to.y) + reach, sheet.height);
    for (let y = Math.max(Math.floor(Math.min(from.y, to.y) - reach), 0); y < bottom; y++) {
        for (let x = left; x < right; x++) {
            const u = x + 0.5 - from.x, v = y + 0.5 - from.y;
            const along = clamp((u * dx + v * dy) / length, 0, 1);
            if ((u - along * dx) ** 2 + (v - along * dy) ** 2 <= reach * reach) visit(y * sheet.width + x);
        }
    }
}

/** @param {Sheet} sheet @param {Point[]} corners @param {Visit} visit */
export function insidePolygon(sheet, corners, visit) {
    for (let y = 0; y < sheet.height; y++) {
        const crossings = corners.flatMap((a, i) => {
            const b = corners[(i + 1) % corners.length];
            return (a.y > y + 0.5) === (b.y > y + 0.5) ? [] : a.x + (y + 0.5 - a.y) * (b.x - a.x) / (b.y - a.y);
        }).sort((a, b) => a - b);
        for (let i = 0; i < crossings.length; i += 2) {
            const end = Math.min(crossings[i + 1] - 0.5, sheet.width);
            for (let x = Math.max(Math.ceil(crossings[i] - 0.5), 0); x < end; x++) visit(y * sheet.width + x);
        }
    }
}

const NEIGHBOURS = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]];

/**
 * The edge-snapping fill. It spreads from a pixel along the cheapest paths, where a step costs little
 * on smooth shading and much on an edge. That stops at the foot of an edge, so the pixels beyond are
 * then shared out by a watershed, which puts the boundary on the edge's crest.
 */
export class EdgeFill {
    /** @param {Sheet} sheet */
    constructor(sheet) {
        this.sheet = sheet;
        const side = Math.max(sheet.width, sheet.height);
        /** The edges of a large photo are wider, and it is crossed in longer steps. */
        this.span = Math.max(1, Math.round(side / 640));
        this.budget = 2 * side / this.span;
        this.strengths = new Int16Array(sheet.marks.length).fill(-1);
        /** The number of the last pass that reached each pixel, which saves clearing. */
        this.reached = new Uint32Array(sheet.marks.length);
        this.pass = 0;
    }

    /**
     * Sobel's gradient in the channel where it is greatest, as the height of a step.
     * @param {number} pixel
     */
    strength(pixel) {
        if (this.strengths[pixel] >= 0) return this.strengths[pixel];
        const { width, height, photo } = this.sheet, x = pixel % width, y = (pixel - x) / width;
        const w = 3 * (Math.max(x - this.span, 0) - x), e = 3 * (Math.min(x + this.span, width - 1) - x);
        const n = 3 * width * (Math.max(y - this.span, 0) - y);
        const s = 3 * width * (Math.min(y + this.span, height - 1) - y);
        let most = 0;
        for (let at = 3 * pixel; at < 3 * pixel + 3; at++) {
            const falling = photo[at + s + e] - photo[at + n + w], rising = photo[at + n + e] - photo[at + s + w];
            const across = falling + rising + 2 * (photo[at + e] - photo[at + w]);
            const down = falling - rising + 2 * (photo[at + s] - photo[at + n]);
            most = Math.max(most, across * across + down * down);
        }
        this.strengths[pixel] = Math.min(Math.round(Math.sqrt(most) / 4), 255);
        return this.strengths[pixel];
    }

    /**
     * @param {number} pixel
     * @param {number} count 4 or 8
     * @param {number} step
     * @param {(next: number, diagonal: boolean) => void} visit
     */
    around(pixel, count, step, visit) {
        const { width, height } = this.sheet, x = pixel % width, y = (pixel - x) / width;
        for (let i = 0; i < count; i++) {
            const u = x + step * NEIGHBOURS[i][0], v = y + step * NEIGHBOURS[i][1];
            if (u >= 0 && v >= 0 && u < width && v < height) visit(v * width + u, i >= 4);
        }
    }

    /**
     * Dijkstra's search, with a bucket for each cost. It gives one pixel for each step.
     * @param {number} seed
     * @param {number} bit
     * @param {number} tolerance
     */
    spread(seed, bit, tolerance) {
        const { budget } = this, pass = ++this.pass;
        /** @type {number[][]} */
        const buckets = [[seed]];
        const found = [];
        for (let cost = 0; cost < buckets.length; cost++) {
            for (const pixel of buckets[cost] || []) {
                if (this.reached[pixel] === pass) continue;
                this.reached[pixel] = pass;
                found.push(pixel);
                this.around(pixel, 8, this.span, (next, diagonal) => {
                    if (this.reached[next] === pass || !this.sheet.allows(next, bit)) return;
                    const step = 5 + budget / 2 * (this.strength(next) / tolerance) ** 4;
                    const total = cost + Math.round(diagonal ? 1.4 * step : step);
                    if (total <= budget) (buckets[total] = buckets[total] || []).push(next);
                });
            }
        }
        return found;
    }

    /**
     * The square that each step stands for, and those of the squares that lie on the outside.
     * @param {number[]} steps
     * @param {number} bit
     */
    squares(steps, bit) {
        const { sheet, span, pass } = this, region = [], rim = [];
        for (const centre of steps) {
            let neighbours = 0;
            this.around(centre, 4, span, (next) => {
                if (this.reached[next] === pass) neighbours++;
            });
            const left = centre % sheet.width - (span >> 1), top = Math.floor(centre / sheet.width) - (span >> 1);
            for (let y = Math.max(top, 0); y < Math.min(top + span, sheet.height); y++) {
                for (let x = Math.max(left, 0); x < Math.min(left + span, sheet.width); x++) {
                    const pixel = y * sheet.width + x;
                    this.reached[pixel] = pass;
                    if (sheet.allows(pixel, bit)) region.push(pixel);
                    if (neighbours < 4) rim.push(pixel);
                }
            }
        }
        return { region, rim };
    }

    /** @param {number} seed @param {number} bit @param {number} tolerance the strength of an edge that stops it */
    region(seed, bit, tolerance) {
        if (!this.sheet.allows(seed, bit)) return [];
        const { region, rim } = this.squares(this.spread(seed, bit, tolerance), bit), inside = this.pass;
        const open = ++this.pass, outside = ++this.pass, depth = 2 + 2 * this.span;
        // A band round the region is opened, and its outer ring stands for all that lies beyond.
        let ring = rim;
        for (let step = 0; step <= depth; step++) {
            const inner = ring, state = step < depth ? open : outside;
            /** @type {number[]} */
            const outer = ring = [];
            for (const pixel of inner) {
                this.around(pixel, 4, 1, (next) => {
                    if (this.reached[next] >= inside) return;
                    this.reached[next] = state;
                    outer.push(next);
                });
            }
        }
        /** @type {number[][]} */
        const levels = Array.from({ length: 256 }, () => []);
        for (const pixel of ring.concat(rim)) levels[this.strength(pixel)].push(pixel);
        levels.forEach((queue, level) => {
            for (const pixel of queue) {
                this.around(pixel, 4, 1, (next) => {
                    if (this.reached[next] !== open) return;
                    this.reached[next] = this.reached[pixel];
                    levels[Math.max(level, this.strength(next))].push(next);
                    if (this.reached[next] === inside && this.sheet.allows(next, bit)) region.push(next);
                });
            }
        });
        return region;
    }
}
