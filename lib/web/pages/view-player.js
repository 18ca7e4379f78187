/* The video. What is written under it describes the picture on the screen, even while another is on its way. */
import { find, messageOf, write } from "./dom.js";
import { WRONG } from "./view-data.js";
import { boxAt, dashesOf, nameBoxes, onHover, Stage, stroke, trace } from "./view-stage.js";
import { clock, counted, describeBox, whose } from "./view-words.js";

const UNTIMED = 0.1, LONGEST_WAIT = 0.5; // seconds for a frame

export class Player {
    /** @param {import("./view-state.js").Store} store @param {import("./view-data.js").Shots} shots */
    constructor(store, shots) {
        this.store = store;
        this.shots = shots;
        /** @type {import("./view-data.js").Shot | null} */
        this.shot = null;
        this.loading = false;
        /** @type {object | null} stands for one run of play() */
        this.playing = null;
        const { state, session } = store, canvas = find("player", HTMLCanvasElement);
        this.stage = new Stage(canvas, { paint: (context) => this.paint(context), margin: { x: 0, y: 0 } });
        store.watch(() => [state.frame], () => this.load());
        store.watch(() => [state.detector, state.level, state.hidden, state.truth, state.errors, state.focus], () => this.show());
        onHover(canvas, (event) => {
            const mark = event && boxAt(this.marks(), this.stage.locate(event), this.stage.scale);
            if (state.focus !== (mark ? mark.label : -1)) store.set({ focus: mark ? mark.label : -1 });
            return mark ? describeBox(session, mark, mark.detector, mark.truth) : [];
        });
    }

    /** Frames that the user has scrubbed past are never asked for. */
    async load() {
        if (this.loading) return;
        this.loading = true;
        for (let frame = -1; frame !== this.store.state.frame;) {
            frame = this.store.state.frame;
            let fault = "";
            try {
                this.shot = await this.shots.get(frame);
            } catch (error) {
                [this.shot, fault] = [null, messageOf(error)];
            }
            write("player-fault", fault).hidden = !fault;
            write("frame", `Frame ${this.store.session.numbers[frame]}`).title = this.shot ? this.shot.key : "";
            write("time", clock(this.store.session.times[frame]));
            this.show();
        }
        this.loading = false;
    }

    show() {
        const { shot, store } = this, both = store.shown().length > 1;
        this.stage.show(shot || store.session);
        const verdicts = !shot ? [] : store.shown().map((detector) => {
            const { output, judged, gap, tp, fp, fn, boxes } = shot.detectors[detector], late = Math.round(1000 * gap);
            return whose(store.session, detector) + [
                output ? "" : "no output",
                judged ? `${tp} right, ${fp} false, ${fn} missed` : output ? counted(boxes.length, "box", "boxes") : "",
                late && !both ? `detected ${Math.abs(late)} ms ${late < 0 ? "earlier" : "later"}` : "",
            ].filter(Boolean).join(" · ");
        });
        write("verdict", verdicts.join("\u2003")).title = verdicts.join("\n");
    }

    /** @returns {import("./view-stage.js").Mark[]} */
    marks() {
        const { shot, store } = this;
        return !shot ? [] : store.shown().flatMap((detector, nth) => [true, false].flatMap((truth) => {
            const found = shot.detectors[detector];
            return (truth ? found.truth : found.boxes).filter(({ label, outcome, score }) => store.passes({ label }, outcome === WRONG) &&
                (truth ? store.state.truth && (!nth || outcome === WRONG) : score >= store.leastScore())).map((box) => {
                const [x, y, width, height] = box.box;
                return { ...box, detector, truth, corners: [x, y, x + width, y, x + width, y + height, x, y + height] };
            });
        }));
    }

    /** @param {CanvasRenderingContext2D} context */
    paint(context) {
        const { shot, stage, store } = this, marks = this.marks();
        const focus = marks.some(({ label }) => label === store.state.focus) ? store.state.focus : -1;
        if (!shot) return;
        context.imageSmoothingQuality = "medium";
        context.drawImage(shot.picture, 0, 0, shot.width, shot.height);
        for (const mark of marks) {
            context.globalAlpha = focus < 0 || mark.label === focus ? 1 : 0.25;
            context.beginPath();
            trace(context, mark.corners);
            const found = mark.truth && mark.outcome !== WRONG;
            stroke(context, found ? "#fff" : store.session.labels[mark.label].color, found ? 1 : 1.75, stage.scale,
                dashesOf(mark, store.shown().length > 1));
        }
        context.globalAlpha = 1;
        nameBoxes(context, marks.filter(({ label }) => focus < 0 || label === focus), store, stage);
    }

    /** Inside the selected range it loops. It shows every frame, and so slows down if they come late. */
    async play() {
        const run = this.playing = {}, { store } = this, { state, session: { times } } = store;
        for (let due = performance.now(); this.playing === run;) {
            const { frame, first, last } = state, after = store.frameAfter(1);
            const loops = frame >= first && frame <= last && last > first && (after > last || after === frame);
            const next = loops ? store.frameAfter(0, first) : after;
            const ready = next !== frame && this.shots.get(next).then(() => true, () => false);
            if (next === after) this.shots.get(store.frameAfter(2)).catch(() => {});
            if (!await ready) break;
            const gap = times[next] - times[frame];
            due = Math.max(due + 1000 * (gap > 0 ? Math.min(gap, LONGEST_WAIT) : UNTIMED) / state.speed, performance.now());
            await new Promise((done) => setTimeout(() => requestAnimationFrame(done), due - performance.now() - 8));
            if (this.playing === run && state.frame === frame) store.seek(next);
        }
        if (this.playing === run) this.playing = null;
        store.set();
    }

    toggle() {
        if (this.playing) this.playing = null;
        else this.play();
    }
}
