/* The list of labels: the legend of every view, their filter, and the headings of the matrix's rows. */
import { clamp, find, make } from "./dom.js";
import { figure, named } from "./view-words.js";

export class Labels {
    /** @param {import("./view-state.js").Store} store @param {import("./view-pano.js").Panorama} panorama */
    constructor(store, panorama) {
        this.store = store;
        this.panorama = panorama;
        /** In pixels. */
        this.row = 18;
        this.scroll = 0;
        const { state, session } = store, list = find("labels", HTMLElement);
        this.rows = session.labels.map((label, index) => {
            const figures = make("small"), button = make("button", ...named(label), figures);
            button.onclick = (event) => this.toggle(index, event.altKey || event.shiftKey || event.detail === 2);
            button.onpointerenter = () => store.set({ focus: index });
            button.onpointerleave = () => store.set({ focus: -1 });
            list.append(button);
            return { button, figures };
        });
        list.onscroll = () => {
            this.scroll = list.scrollTop;
            store.set();
        };
        const fit = () => {
            this.row = clamp(Math.floor(list.clientHeight / this.rows.length), store.shown().length > 1 ? 17 : 15, 34);
            list.style.setProperty("--row", `${this.row}px`);
        };
        new ResizeObserver(() => {
            fit();
            store.set();
        }).observe(list);
        store.watch(() => [state.detector], fit);
        store.watch(() => [state.hidden, state.focus], () => this.rows.forEach(({ button }, label) => {
            button.className = state.hidden.has(label) ? "off" : state.focus === label ? "focus" : "";
        }));
        store.watch(() => [state.chart, state.detector, panorama.trails], () => this.rows.forEach(({ figures }, label) => {
            figures.textContent = store.shown().map((detector) => this.figureOf(detector, label)).join(" / ");
            figures.title = this.meaning();
        }));
    }

    /** @param {number} label @param {boolean} alone */
    toggle(label, alone) {
        const hidden = new Set(alone ? this.rows.keys() : this.store.state.hidden);
        if (!hidden.delete(label)) hidden.add(label);
        this.store.set({ hidden });
    }

    meaning() {
        const { chart } = this.store.state, errors = this.store.session.truth ? "False positives and negatives" : "Detections";
        return { confidence: "Mean confidence", iou: "Mean IoU", classes: errors }[chart] || "Pixels moved in all";
    }

    /** @param {number} detector @param {number} label */
    figureOf(detector, label) {
        const { session, state: { chart } } = this.store, totals = session.detectors[detector].labels[label];
        if (chart === "confidence" || chart === "iou") return figure(totals[chart]);
        if (chart === "classes") return (session.truth ? totals.fp + totals.fn : totals.detections).toLocaleString("en");
        const trails = this.panorama.trails.find((other) => other.detector === detector && !other.truth);
        return trails && trails.lengths[label] ? `${Math.round(trails.lengths[label])}` : "–";
    }
}
