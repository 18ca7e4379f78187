/* The summary matrix, the classification bars and the distance view. Where frames outnumber pixels, a column shows their mean. */
import { clamp, contextOf, find, make, wipe } from "./dom.js";
import { HAS_OUTPUT, JUDGED, NONE } from "./view-data.js";
import { roundStep } from "./view-slider.js";
import { onHover } from "./view-stage.js";
import { counted, figure, FONT, heading, LETTERS, named, swatch, whose } from "./view-words.js";

/**
 * @typedef {import("./view-data.js").Track} Track
 * @typedef {{first: number, size: number, count: number}} Bins runs of `size` frames
 */

/** From the bottom of a bar up: the errors stand on the line, where they are easiest to compare. */
const CLASSES = [
    ["False positives", "#ff8a5c"], ["False negatives", "#b794ff"], ["True positives", "#2f9e83"], ["True negatives", "#39404b"],
];
const UNJUDGED = [["Detections", "#3f8fc4"]];
const NOTHING = { label: -1, lines: [] };
const GROUND = [15, 17, 20], EMPTY = [31, 35, 42];

/**
 * A colour for each percentage.
 * @param {[number, number[]][]} stops
 */
function ramp(stops) {
    return [...Array(101).keys()].map((percent) => {
        const next = Math.max(stops.findIndex(([at]) => at >= percent), 1), [from, low] = stops[next - 1], [to, high] = stops[next];
        return low.map((value, i) => Math.round(value + (high[i] - value) * (percent - from) / (to - from || 1)));
    });
}

export class Charts {
    /**
     * @param {import("./view-state.js").Store} store @param {import("./view-slider.js").Axis} axis
     * @param {import("./view-labels.js").Labels} labels @param {import("./view-pano.js").Panorama} panorama
     */
    constructor(store, axis, labels, panorama) {
        this.store = store;
        this.axis = axis;
        this.labels = labels;
        this.panorama = panorama;
        this.canvas = find("chart", HTMLCanvasElement);
        this.strip = document.createElement("canvas");
        /** The scale of the distance view, as it was last drawn. */
        this.perPixel = 0;
        const { state, session } = store, pass = 100 * session.minIou;
        this.ramps = {
            confidence: ramp([[0, [37, 44, 78]], [40, [44, 84, 150]], [75, [70, 165, 220]], [100, [205, 240, 255]]]),
            iou: ramp([[0, [255, 112, 92]], [Math.max(pass - 1, 0), [150, 96, 78]], [pass, [38, 84, 82]], [100, [104, 226, 184]]]),
        };
        store.watch(() => [state.chart, state.detector, state.negatives], () => this.explain());
        store.watch(() => [state.chart, state.detector, state.negatives, state.hidden, labels.row, labels.scroll, ...axis.shape(),
            ...state.chart === "distance" ? [panorama.trails, state.focus] : []], () => this.paint());
        onHover(this.canvas, (event) => {
            const { label = -1, lines } = event ? this.describe(event, event.clientY - this.canvas.getBoundingClientRect().top) : NOTHING;
            if (label !== state.focus) store.set({ focus: label });
            return lines;
        });
    }

    /** The ramp's name, if the chart is a matrix. */
    measure() {
        const { chart } = this.store.state;
        return chart === "confidence" || chart === "iou" ? chart : null;
    }

    explain() {
        const { store } = this, { session: { scores, truth }, state } = store, measure = this.measure(), parts = [];
        if (measure) {
            const bar = make("i"), [low, high] = measure === "iou" ? [0, 1] : scores;
            bar.className = "ramp";
            bar.style.background = `linear-gradient(to right, ${this.ramps[measure].map((color) => `rgb(${color})`)})`;
            parts.push(`${+low.toFixed(2)}`, bar, `${+high.toFixed(2)}`);
        } else if (state.chart === "classes") {
            parts.push(...(truth ? CLASSES : UNJUDGED).map(([name, color], kind) => {
                const key = make("button", swatch(color), name);
                if (kind < 3) return Object.assign(key, { disabled: true });
                key.title = "Show or hide them";
                key.onclick = () => store.set({ negatives: !state.negatives });
                key.classList.toggle("off", !state.negatives);
                return key;
            }));
        } else {
            parts.push("Pixels moved in the panorama since the last sighting");
        }
        if (store.shown().length > 1) parts.push(make("small", state.chart === "distance" ? "B is dashed" : "A above B"));
        find("legend", HTMLElement).replaceChildren(...parts);
    }

    /**
     * They start at multiples of their size, so that they do not shimmer in a pan.
     * @returns {Bins}
     */
    bins() {
        const { from, to } = this.store.state, size = Math.ceil((to - from) / this.axis.width * (this.measure() ? 1 : 2));
        const first = Math.floor(from / size) * size;
        return { first, size, count: Math.ceil((to - first) / size) };
    }

    /**
     * For each bin, how many frames have this flag.
     * @param {Track} track @param {number} flag @param {Bins} bins
     */
    flagged({ flags }, flag, { first, size, count }) {
        const counts = new Uint32Array(count);
        for (let bin = 0, frame = first; bin < count; bin++) {
            for (const end = Math.min(frame + size, flags.length); frame < end; frame++) counts[bin] += flags[frame] & flag ? 1 : 0;
        }
        return counts;
    }

    /** @param {Track} track @param {number} label @param {"confidence" | "iou"} measure @param {Bins} bins */
    shades(track, label, measure, { first, size, count }) {
        const sums = new Uint32Array(count), counts = new Uint32Array(count), values = track[measure], { frame } = track;
        for (let bin = 0, cell = track.cellAt(label, first), stop = track.starts[label + 1]; bin < count; bin++) {
            let sum = 0, found = 0;
            for (const end = first + (bin + 1) * size; cell < stop && frame[cell] < end; cell++) {
                if (values[cell] === NONE) continue;
                sum += values[cell];
                found++;
            }
            [sums[bin], counts[bin]] = [sum, found];
        }
        return { sums, counts };
    }

    /**
     * For each class, its sum in each bin over the labels that are shown.
     * @param {Track} track @param {Bins} bins
     */
    classes(track, bins) {
        const { first, size, count } = bins, { session: { labels, truth }, state: { hidden } } = this.store;
        const frames = this.flagged(track, truth ? JUDGED : HAS_OUTPUT, bins), { frame, flags, tp, fp, fn, detections } = track;
        const sums = CLASSES.map(() => new Float64Array(count)), [wrong, missed, right, absent] = sums;
        frames.forEach((judged, bin) => (absent[bin] = judged * (labels.length - hidden.size)));
        for (let label = 0; label < labels.length; label++) {
            if (hidden.has(label)) continue;
            for (let bin = 0, cell = track.cellAt(label, first), stop = track.starts[label + 1]; bin < count && cell < stop; bin++) {
                let a = 0, b = 0, c = 0, present = 0;
                for (const end = first + (bin + 1) * size; cell < stop && frame[cell] < end; cell++) {
                    a += truth ? fp[cell] : detections[cell];
                    b += fn[cell];
                    c += tp[cell];
                    present += flags[frame[cell]] & JUDGED ? 1 : 0;
                }
                wrong[bin] += a;
                missed[bin] += b;
                right[bin] += c;
                absent[bin] -= present;
            }
        }
        return { frames, sums: truth ? sums : [wrong] };
    }

    paint() {
        const context = wipe(this.canvas), measure = this.measure();
        context.font = `10px ${FONT}`;
        context.textBaseline = "middle";
        context.textAlign = "left";
        if (measure) this.paintMatrix(context, measure);
        else if (this.store.state.chart === "classes") this.paintBars(context);
        else this.paintDistances(context);
    }

    /** @param {"confidence" | "iou"} measure @param {number} percent */
    valueOf(measure, percent) {
        const [low, high] = measure === "iou" ? [0, 1] : this.store.session.scores;
        return figure(low + (high - low) * percent / 100);
    }

    /** @param {CanvasRenderingContext2D} context @param {"confidence" | "iou"} measure */
    paintMatrix(context, measure) {
        const { axis, store, strip, labels: { row, scroll } } = this, { labels, tracks } = store.session, bins = this.bins();
        const shown = store.shown(), left = axis.x(bins.first), wide = axis.x(bins.first + bins.size) - left;
        const top = Math.floor(scroll / row), rows = Math.min(Math.ceil(this.canvas.clientHeight / row) + 1, labels.length - top);
        if (rows <= 0) return;
        const pixels = new ImageData(bins.count, rows * shown.length), tall = (row - (shown.length > 1 ? 3 : 1)) / shown.length;
        /** @param {number} line */
        const yOf = (line) => (top + Math.floor(line / shown.length)) * row - scroll + line % shown.length * (tall + 0.5);
        /** @type {[number, number, number][]} */
        const written = [];
        shown.forEach((detector, lane) => {
            const frames = this.flagged(tracks[detector], measure === "iou" ? JUDGED : HAS_OUTPUT, bins);
            for (let label = top; label < top + rows; label++) {
                const { sums, counts } = this.shades(tracks[detector], label, measure, bins), line = (label - top) * shown.length + lane;
                const dim = store.state.hidden.has(label) ? 0.12 : 1;
                for (let bin = 0, at = 4 * line * bins.count; bin < bins.count; bin++, at += 4) {
                    const percent = counts[bin] && Math.round(sums[bin] / counts[bin]), color = this.ramps[measure][percent];
                    const ground = frames[bin] ? EMPTY : GROUND, cover = counts[bin] && dim * clamp(counts[bin] / frames[bin], 0.25, 1);
                    for (let i = 0; i < 3; i++) pixels.data[at + i] = ground[i] + (color[i] - ground[i]) * cover;
                    pixels.data[at + 3] = 255;
                    if (cover === 1 && wide >= 32 && tall >= 11) written.push([bin, line, percent]);
                }
            }
        });
        Object.assign(strip, { width: pixels.width, height: pixels.height });
        contextOf(strip).putImageData(pixels, 0, 0);
        context.imageSmoothingEnabled = false;
        for (let line = 0; line < pixels.height; line++) {
            context.drawImage(strip, 0, line, bins.count, 1, left, yOf(line), bins.count * wide, tall);
        }
        for (let bin = 1; wide >= 8 && bin < bins.count; bin++) context.clearRect(Math.round(left + bin * wide), 0, 1, axis.height);
        context.textAlign = "center";
        for (const [bin, line, percent] of written) {
            const [red, green, blue] = this.ramps[measure][percent];
            context.fillStyle = 0.3 * red + 0.6 * green + 0.1 * blue > 128 ? "#0b1116" : "#e8eaed";
            context.fillText(this.valueOf(measure, percent), left + (bin + 0.5) * wide, yOf(line) + tall / 2 + 0.5);
        }
    }

    /**
     * Rules a chart that rises from `bottom` to hold `most`.
     * @param {CanvasRenderingContext2D} context @param {number} bottom @param {number} height @param {number} most @param {string} unit
     * @param {(scale: number) => void} draw gets the pixels to one unit
     */
    ruled(context, bottom, height, most, unit, draw) {
        const scale = (height - 14) / Math.max(most, 1), step = roundStep(26 / scale), values = [];
        for (let value = step; value * scale < height - 7; value += step) values.push(value);
        context.fillStyle = "#ffffff12";
        for (const value of [0, ...values]) context.fillRect(0, Math.round(bottom - value * scale), this.axis.width, 1);
        draw(scale);
        for (const value of values) this.tag(context, `${value}${unit}`, 4, bottom - value * scale);
    }

    /** @param {CanvasRenderingContext2D} context @param {string} text @param {number} x @param {number} y */
    tag(context, text, x, y) {
        context.fillStyle = "#181b20d0";
        context.fillRect(x, y - 6, context.measureText(text).width + 6, 13);
        context.fillStyle = "#c3c9d1";
        context.fillText(text, x + 3, y + 1);
    }

    /** @param {CanvasRenderingContext2D} context */
    paintBars(context) {
        const { axis, store } = this, { tracks, truth } = store.session, bins = this.bins(), shown = store.shown();
        const kinds = (truth ? CLASSES : UNJUDGED).slice(0, store.state.negatives ? 4 : 3);
        const height = this.canvas.clientHeight / shown.length;
        const means = shown.map((detector) => {
            const { frames, sums } = this.classes(tracks[detector], bins);
            return kinds.map((_, kind) => sums[kind].map((sum, bin) => sum / (frames[bin] || 1)));
        });
        const most = Math.max(...means.flatMap((lane) => [...lane[0].keys()].map((bin) => lane.reduce((sum, of) => sum + of[bin], 0))));
        const left = axis.x(bins.first), wide = axis.x(bins.first + bins.size) - left, gap = wide >= 5 ? Math.ceil(wide * 0.12) : 0;
        means.forEach((lane, nth) => this.ruled(context, (nth + 1) * height - 1, height, most, "", (scale) => {
            const tops = new Float64Array(bins.count).fill((nth + 1) * height - 1);
            kinds.forEach(([, color], kind) => {
                context.fillStyle = color;
                lane[kind].forEach((mean, bin) => {
                    const x = Math.round(left + bin * wide + gap / 2), next = Math.round(left + (bin + 1) * wide - gap / 2);
                    const bottom = Math.round(tops[bin]), top = Math.round(tops[bin] -= mean * scale);
                    if (top < bottom) context.fillRect(x, top, next - x, bottom - top);
                });
            });
            if (shown.length > 1) this.tag(context, LETTERS[shown[nth]], axis.width - 20, nth * height + 12);
        }));
    }

    /** Every step of a trail that is shown, and the step before it. */
    steps() {
        const { hidden } = this.store.state;
        return this.panorama.trails.filter(({ truth }) => !truth).flatMap(({ marks }) =>
            marks.filter(({ label, previous }) => previous >= 0 && !hidden.has(label))
                .map((mark) => ({ mark, before: marks[mark.previous] })));
    }

    /** @param {CanvasRenderingContext2D} context */
    paintDistances(context) {
        const { axis, store } = this, { focus } = store.state, steps = this.steps(), height = this.canvas.clientHeight - 5;
        if (!steps.length) {
            Object.assign(context, { font: `12px ${FONT}`, textAlign: "center", fillStyle: "#98a0ab" });
            context.fillText(this.panorama.scene ? "Nothing was seen twice in this panorama." :
                "Distances come with a panorama, which takes the camera's motion out of them.", axis.width / 2, height / 2);
            return;
        }
        this.ruled(context, height, height, steps.reduce((most, { mark }) => Math.max(most, mark.distance), 0), " px", (scale) => {
            this.perPixel = scale;
            for (const { mark, before } of steps) {
                const x = axis.x(mark.frame + 0.5), y = height - mark.distance * scale, start = axis.x(before.frame + 0.5);
                context.globalAlpha = focus < 0 || focus === mark.label ? 1 : 0.12;
                context.strokeStyle = context.fillStyle = store.session.labels[mark.label].color;
                context.lineWidth = focus === mark.label ? 2.5 : 1.5;
                context.setLineDash(store.shown().length > 1 && mark.detector ? [5, 4] : []);
                context.beginPath();
                context.moveTo(start, height - (before.previous < 0 ? 0 : before.distance * scale));
                context.lineTo(x, y);
                context.stroke();
                context.beginPath();
                context.arc(x, y, clamp((x - start) / 4, 1.25, 3), 0, 2 * Math.PI);
                context.fill();
            }
            context.globalAlpha = 1;
        });
    }

    /** @param {MouseEvent} event @param {number} y @returns {{label?: number, lines: (string | Node)[][]}} */
    describe(event, y) {
        const { axis, store } = this, { session } = store, measure = this.measure(), { size } = this.bins();
        const first = Math.floor(axis.frame(event) / size) * size, bin = { first, size, count: 1 };
        const title = heading(session, first, Math.min(first + size, session.count) - 1);
        if (measure) {
            const label = Math.floor((y + this.labels.scroll) / this.labels.row);
            if (!session.labels[label]) return NOTHING;
            const lines = store.shown().map((detector) =>
                [make("small", whose(session, detector) + this.describeCell(detector, label, bin))]);
            return { label, lines: [title, named(session.labels[label]), ...lines] };
        }
        if (store.state.chart === "classes") {
            const lanes = store.shown().map((detector) => this.classes(session.tracks[detector], bin));
            const lines = (session.truth ? CLASSES : UNJUDGED).map(([name, color], kind) => [swatch(color), name,
                make("small", lanes.map(({ frames, sums }) => frames[0] ? +(sums[kind][0] / frames[0]).toFixed(1) : "–").join(" / "))]);
            return { lines: [title, ...lines.reverse()] };
        }
        let best = null, least = 16;
        for (const { mark } of this.steps()) {
            const above = this.canvas.clientHeight - 5 - y - mark.distance * this.perPixel;
            const distance = Math.hypot(axis.x(mark.frame + 0.5) - axis.share(event) * axis.width, above);
            if (distance < least) [best, least] = [mark, distance];
        }
        if (!best) return NOTHING;
        const moved = make("small", `${whose(session, best.detector)}moved ${Math.round(best.distance)} px`);
        return { label: best.label, lines: [heading(session, best.frame), [...named(session.labels[best.label]), moved]] };
    }

    /** @param {number} detector @param {number} label @param {Bins} bin */
    describeCell(detector, label, bin) {
        const track = this.store.session.tracks[detector], cell = track.cellAt(label, bin.first), words = [];
        for (const measure of /** @type {const} */ (["confidence", "iou"])) {
            const { sums: [sum], counts: [count] } = this.shades(track, label, measure, bin);
            if (count) words.push(`${measure === "iou" ? "IoU" : measure} ${this.valueOf(measure, sum / count)}`);
            if (count && bin.size > 1 && measure === "confidence") words.push(`in ${counted(count, "frame")}`);
            if (!count && measure === "confidence") words.push(this.flagged(track, HAS_OUTPUT, bin)[0] ? "not detected" : "no output");
        }
        if (bin.size === 1 && cell < track.cellAt(label, bin.first + 1)) {
            if (track.detections[cell] > 1) words.push(`${track.detections[cell]} boxes`);
            if (track.fp[cell]) words.push(`${track.fp[cell]} false`);
            if (track.fn[cell]) words.push(`${track.fn[cell]} missed`);
        }
        return words.join(" · ");
    }
}
