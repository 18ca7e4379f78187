/* The panorama and the marks on it. Nothing here stitches: every style is drawn from what has come already. */
import { contextOf, find, messageOf, write } from "./dom.js";
import { nearest, request, WRONG } from "./view-data.js";
import { boxAt, dashesOf, nameBoxes, onHover, Stage, stroke, trace } from "./view-stage.js";
import { describeBox, download, heading } from "./view-words.js";

/**
 * A frame's `mesh` is where the points of a grid over it lie, row by row; it has none if it was dropped.
 * @typedef {{frame: number, fate: string, reason: string, mesh?: number[]}} Member
 * @typedef {{key: string, width: number, height: number, wraps: boolean, base: number, error: number, grid: number,
 *            frames: Member[], picture: ImageBitmap}} Scene
 * @typedef {import("./view-stage.js").Mark & {frame: number, centre: number[], previous: number, step: number[],
 *           distance: number}} PanoMark
 * @typedef {{marks: PanoMark[], lengths: number[], detector: number, truth: boolean}} Trails
 * @typedef {{canvas: HTMLCanvasElement, x: number, y: number, width: number, height: number}} Layer
 */

const LAYER_PIXELS = 24e6; // of all the layers together

/**
 * What crosses one side of a full circle shows again at the other.
 * @param {Scene} scene
 */
function copies({ wraps, width }) {
    return wraps ? [0, -width, width] : [0];
}

/** @param {number[]} mesh @param {number} grid */
function outlineOf(mesh, grid) {
    const side = [...Array(grid).keys()], row = grid + 1;
    return [...side, ...side.map((i) => i * row + grid), ...side.map((i) => row * row - 1 - i), ...side.map((i) => (grid - i) * row)]
        .flatMap((point) => [mesh[2 * point], mesh[2 * point + 1]]);
}

/**
 * A picture warped to its mesh, a cell at a time. Cells overlap a little, which leaves no hairlines.
 * @param {ImageBitmap} picture @param {number[]} mesh @param {Scene} scene @param {number} pixels the most to spend
 * @returns {Layer}
 */
function warp(picture, mesh, scene, pixels) {
    const { grid } = scene, xs = mesh.filter((_, i) => i % 2 === 0), ys = mesh.filter((_, i) => i % 2);
    const x = Math.max(Math.min(...xs), -scene.width), y = Math.max(Math.min(...ys), 0);
    const width = Math.max(Math.min(Math.max(...xs), 2 * scene.width) - x, 1);
    const height = Math.max(Math.min(Math.max(...ys), scene.height) - y, 1);
    const canvas = document.createElement("canvas"), scale = Math.min(Math.sqrt(pixels / (width * height)), 1);
    Object.assign(canvas, { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
    const context = contextOf(canvas), across = picture.width / grid, down = picture.height / grid, spare = 1.5 / scale;
    context.setTransform(canvas.width / width, 0, 0, canvas.height / height, -x * canvas.width / width, -y * canvas.height / height);
    trace(context, outlineOf(mesh, grid));
    context.clip();
    const toLayer = context.getTransform();
    for (let cell = 0; cell < grid * grid; cell++) {
        const column = cell % grid, row = Math.floor(cell / grid), a = row * (grid + 1) + column, b = a + 1, c = a + grid + 1, d = c + 1;
        const [[xu, xv, x0], [yu, yv, y0]] = [xs, ys].map((at) =>
            [(at[b] - at[a] + at[d] - at[c]) / 2, (at[c] - at[a] + at[d] - at[b]) / 2, (at[a] + at[b] + at[c] + at[d]) / 4]);
        context.setTransform(toLayer);
        context.transform(xu / across, yu / across, xv / down, yv / down, x0, y0);
        const w = across + 2 * spare, h = down + 2 * spare;
        context.drawImage(picture, column * across - spare, row * down - spare, w, h, -w / 2, -h / 2, w, h);
    }
    return { canvas, x, y, width, height };
}

/**
 * A JPEG has no alpha, so the picture is cut out along its frames.
 * @param {Scene} scene
 */
function cutOut(scene) {
    const { width, height, frames, grid, picture } = scene;
    const canvas = Object.assign(document.createElement("canvas"), { width, height }), context = contextOf(canvas);
    for (const shift of copies(scene)) {
        context.setTransform(1, 0, 0, 1, shift, 0);
        for (const { mesh } of frames.filter(({ fate }) => fate === "used")) {
            context.beginPath();
            if (mesh) trace(context, outlineOf(mesh, grid));
            else context.rect(0, 0, width, height);
            context.fill();
        }
    }
    context.resetTransform();
    context.globalCompositeOperation = "source-in";
    context.drawImage(picture, 0, 0);
    picture.close();
    return canvas;
}

export class Panorama {
    /** @param {import("./view-state.js").Store} store @param {import("./view-data.js").Shots} shots */
    constructor(store, shots) {
        this.store = store;
        this.shots = shots;
        /** @type {Scene | null} */
        this.scene = null;
        /** @type {Trails[]} */
        this.trails = [];
        this.blended = document.createElement("canvas");
        /** @type {Layer[]} */
        this.layers = [];
        /** @type {HTMLCanvasElement | null} the layers, one over another */
        this.stack = null;
        /** @type {{member: Member, layer: Layer} | null} */
        this.lit = null;
        /** @type {PanoMark | null} */
        this.hovered = null;
        this.busy = { marks: {}, layers: {}, lit: false };
        const { state } = store, canvas = find("panorama", HTMLCanvasElement), slider = find("highlighted", HTMLInputElement);
        this.stage = new Stage(canvas, {
            paint: (context) => this.paint(context),
            margin: { x: 12, y: 32 },
            lift: 20,
            click: (point) => store.seek((this.markAt(point) || state).frame),
            moved: () => {
                const { free, centre, scale } = this.stage;
                store.set({ camera: free ? `${centre.x.toFixed(1)}_${centre.y.toFixed(1)}_${scale.toPrecision(4)}` : "" });
            },
        });
        onHover(canvas, (event) => this.describe(event));
        slider.oninput = () => this.scene && store.seek(this.scene.frames[slider.valueAsNumber].frame);
        store.watch(() => [this.scene, state.camera], () => this.aim());
        store.watch(() => [this.scene, state.detector, state.level], () => this.report(this.loadMarks()));
        store.watch(() => [this.scene, state.layers], () => this.report(this.loadLayers()));
        store.watch(() => [state.layerOpacity], () => this.restack());
        store.watch(() => [this.member(), state.highlight], () => {
            const member = this.member();
            if (this.scene) slider.max = `${this.scene.frames.length - 1}`;
            if (this.scene && member) slider.value = `${this.scene.frames.indexOf(member)}`;
            write("highlighted-value", member ? `${store.session.numbers[member.frame]}` : "–");
            this.report(this.light());
        });
        store.watch(() => [this.trails, this.member(), state.highlight, state.style, state.opacity, state.layers, state.hidden,
            state.truth, state.errors, state.focus], () => this.stage.redraw());
    }

    /** @param {Scene | null} scene */
    open(scene) {
        Object.assign(this, { scene, trails: [], layers: [], stack: null, lit: null, hovered: null });
        if (scene) this.blended = cutOut(scene);
        this.store.set();
    }

    /** @param {Promise<void>} work */
    report(work) {
        work.catch((error) => (write("fault", messageOf(error)).hidden = false));
    }

    aim() {
        const { stage, scene } = this, [x, y, scale] = this.store.state.camera.split("_").map(Number);
        for (const id of ["over", "under"]) find(id, HTMLElement).hidden = !scene;
        find("empty", HTMLElement).hidden = scene !== null;
        stage.free = Number.isFinite(x + y + scale) && scale > 0;
        if (stage.free) Object.assign(stage, { centre: { x, y }, scale });
        stage.show(scene || stage.size);
    }

    /** The panorama's frame that is nearest to the video's, while the video is among them. */
    member() {
        const { frame } = this.store.state, frames = this.scene ? this.scene.frames : [];
        if (!frames.length || frame < frames[0].frame || frame > frames[frames.length - 1].frame) return null;
        return frames[nearest(frames.map((member) => member.frame), frame)];
    }

    async loadMarks() {
        const { scene, store } = this, turn = this.busy.marks = {};
        if (!scene) return;
        const kinds = store.session.truth ? [true, false] : [false];
        const trails = await Promise.all(kinds.flatMap((truth) => store.shown().map(async (detector) => {
            const name = `panoramas/${scene.key}/marks/${detector}/${truth ? "truth" : store.state.level}`;
            /** @type {Trails} */
            const { marks, lengths } = await (await request(name)).json();
            return { marks: marks.map((mark) => ({ ...mark, detector, truth })), lengths, detector, truth };
        })));
        if (turn !== this.busy.marks || scene !== this.scene) return;
        this.trails = trails;
        store.set();
    }

    async loadLayers() {
        const { scene } = this, turn = this.busy.layers = {};
        if (!scene || !this.store.state.layers || this.layers.length) return;
        const used = scene.frames.filter(({ fate }) => fate === "used"), layers = [];
        for (const { frame, mesh } of used) {
            const { picture } = await this.shots.get(frame);
            if (turn !== this.busy.layers || scene !== this.scene) return;
            if (mesh) layers.push(warp(picture, mesh, scene, LAYER_PIXELS / used.length));
        }
        this.layers = layers;
        this.restack();
    }

    restack() {
        this.stack = null;
        this.stage.redraw();
    }

    /** Warps the highlighted frame, so that the video plays inside the panorama. */
    async light() {
        if (this.busy.lit) return;
        this.busy.lit = true;
        try {
            for (let member; this.store.state.highlight && (member = this.member())?.mesh && member !== this.lit?.member;) {
                const { picture } = await this.shots.get(member.frame);
                if (this.scene) this.lit = { member, layer: warp(picture, member.mesh, this.scene, 2e6) };
                this.stage.redraw();
            }
        } finally {
            this.busy.lit = false;
        }
    }

    /** Found truth would only repeat the detections, so only the missed is here. */
    marks() {
        const { store } = this, { truth, style } = store.state;
        return this.trails.flatMap(({ marks }) => marks.filter((mark) => store.passes(mark, mark.outcome === WRONG) &&
            (!mark.truth || (truth && mark.outcome === WRONG && style !== "arrows"))));
    }

    /** @param {import("./viewport.js").Point} point */
    markAt({ x, y }) {
        const { scene, stage: { scale } } = this, marks = this.marks();
        let best = null, least = 14 / scale;
        for (const shift of scene ? copies(scene) : []) {
            if (this.store.state.style === "boxes") best = best || boxAt(marks, { x: x - shift, y }, scale);
            for (const mark of this.store.state.style === "boxes" ? [] : marks) {
                const distance = Math.hypot(mark.centre[0] + shift - x, mark.centre[1] - y);
                if (distance < least) [best, least] = [mark, distance];
            }
        }
        return best;
    }

    /** @param {MouseEvent | null} event */
    describe(event) {
        const mark = event && this.markAt(this.stage.locate(event)), { session } = this.store;
        if (mark !== this.hovered) this.stage.redraw();
        this.hovered = mark;
        this.stage.canvas.style.cursor = mark ? "pointer" : "grab";
        if (!mark) return [];
        const moved = mark.previous < 0 || mark.truth ? [] : [[`Moved ${Math.round(mark.distance)} px`]];
        return [heading(session, mark.frame), ...describeBox(session, mark, mark.detector, mark.truth), ...moved];
    }

    /** @param {CanvasRenderingContext2D} context @param {Scene} scene @param {Layer} layer */
    drawLayer(context, scene, { canvas, x, y, width, height }) {
        for (const shift of copies(scene)) context.drawImage(canvas, x + shift, y, width, height);
    }

    /**
     * As in the paper, each frame is laid over the earlier ones. Where it is the first, it is solid.
     * @param {Scene} scene
     */
    stacked(scene) {
        if (this.stack) return this.stack;
        const context = contextOf(this.stack = document.createElement("canvas"));
        Object.assign(this.stack, { width: scene.width, height: scene.height });
        for (const layer of [...this.layers].reverse()) this.drawLayer(context, scene, layer);
        context.globalAlpha = this.store.state.layerOpacity / 100;
        for (const layer of this.layers) this.drawLayer(context, scene, layer);
        return this.stack;
    }

    /** @param {CanvasRenderingContext2D} context */
    paint(context) {
        const { scene, lit, store: { state } } = this, member = state.highlight ? this.member() : null;
        if (!scene) return;
        context.save();
        if (scene.wraps) {
            context.beginPath();
            context.rect(0, -scene.height, scene.width, 3 * scene.height);
            context.clip();
        }
        context.imageSmoothingQuality = "medium";
        context.globalAlpha = state.layers ? 1 : state.opacity / 100;
        context.drawImage(state.layers && this.layers.length ? this.stacked(scene) : this.blended, 0, 0);
        context.globalAlpha = 1;
        if (lit && lit.member === member) this.drawLayer(context, scene, lit.layer);
        const marks = this.marks();
        for (const shift of copies(scene)) {
            context.translate(shift, 0);
            if (member && member.mesh) {
                context.beginPath();
                trace(context, outlineOf(member.mesh, scene.grid));
                stroke(context, "#fff", 2.5, this.stage.scale);
            }
            this.paintMarks(context, marks, member ? member.frame : -1);
            context.translate(-shift, 0);
        }
        context.restore();
    }

    /** @param {CanvasRenderingContext2D} context @param {PanoMark[]} marks @param {number} frame the highlighted one */
    paintMarks(context, marks, frame) {
        const { store, hovered, stage: { scale } } = this, { style } = store.state, both = store.shown().length > 1;
        const focus = marks.some(({ label }) => label === store.state.focus) ? store.state.focus : -1;
        const faint = frame < 0 ? 1 : marks.length > 400 ? 0.4 : 0.7;
        for (const mark of [...marks.filter((other) => other.frame !== frame), ...marks.filter((other) => other.frame === frame)]) {
            const { color } = store.session.labels[mark.label], strong = mark.frame === frame || mark === hovered;
            context.globalAlpha = focus >= 0 && mark.label !== focus ? 0.1 : strong || style !== "boxes" ? 1 : faint;
            if (style === "boxes" || mark === hovered) {
                context.beginPath();
                trace(context, mark.corners);
                stroke(context, color, mark === hovered ? 3 : strong ? 2.25 : marks.length > 40 ? 1.1 : 1.75, scale, dashesOf(mark, both));
            }
            if (style === "arrows" && mark.previous >= 0) this.paintArrow(context, mark, color, dashesOf(mark, both));
            if (style === "boxes") continue;
            const radius = (style === "centroids" ? 4.5 : mark.previous < 0 ? 3.5 : 1.5) + (strong ? 1.5 : 0);
            const hollow = mark.truth || (both && mark.detector > 0);
            context.beginPath();
            context.arc(mark.centre[0], mark.centre[1], radius / scale, 0, 2 * Math.PI);
            context.fillStyle = color;
            if (!hollow) context.fill();
            stroke(context, hollow ? color : strong ? "#fff" : "#0000", hollow || strong ? 1.75 : 0.01, scale, mark.truth ? [2, 2] : []);
        }
        context.globalAlpha = 1;
        const named = marks.filter((mark) => mark.frame === frame && (focus < 0 || mark.label === focus));
        if (style === "boxes" && !store.state.swapped) nameBoxes(context, named, store, this.stage);
    }

    /** @param {CanvasRenderingContext2D} context @param {PanoMark} mark @param {string} color @param {number[]} dashes */
    paintArrow(context, { centre: [x, y], step: [dx, dy], distance }, color, dashes) {
        const { scale } = this.stage, head = Math.min(10 / scale / distance, 0.6);
        context.beginPath();
        context.moveTo(x - dx, y - dy);
        context.lineTo(x, y);
        stroke(context, color, 2.25, scale, dashes);
        if (distance * scale < 6) return;
        context.beginPath();
        trace(context, [x, y, ...[0.42, -0.42].flatMap((side) => [x - head * (dx + side * dy), y - head * (dy - side * dx)])]);
        stroke(context, color, 1, scale);
        context.fillStyle = color;
        context.fill();
    }

    save() {
        this.stage.canvas.toBlob((file) => file && download(file, `${this.store.session.name}-panorama.png`));
    }
}
