/* The list of samples. Only the rows in view exist, so it may be of any length. */
import { find, make, write } from "./dom.js";

const ROW = 32;

export class SampleList {
    /** @param {import("./label-store.js").Store} store @param {(index: number) => void} open */
    constructor(store, open) {
        this.store = store;
        this.open = open;
        this.current = -1;
        this.drawn = "";
        this.scroller = find("list", HTMLElement);
        this.scroller.onscroll = () => this.draw();
        new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this.scroller);
    }

    /** @param {number} index */
    select(index) {
        const { scroller } = this;
        this.current = index;
        this.draw();
        const lowest = (index + 2) * ROW - scroller.clientHeight;
        scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest), (index - 1) * ROW);
    }

    /** @param {number} index */
    row(index) {
        const { key, status, doubt } = this.store.samples[index];
        const row = make("button", make("span", key), make("small", doubt < 0 ? "" : `${Math.round(100 * doubt)}%`));
        const state = this.store.errors.has(index) ? "unsaved" : status;
        row.className = `row ${state}`;
        row.title = `${key}: ${state}`;
        row.style.top = `${index * ROW}px`;
        row.setAttribute("aria-pressed", String(index === this.current));
        row.onclick = () => this.open(index);
        return row;
    }

    draw() {
        const { samples, errors } = this.store, { scrollTop, clientHeight } = this.scroller;
        const first = Math.floor(scrollTop / ROW), shown = samples.slice(first, first + clientHeight / ROW + 2);
        const done = samples.filter(({ status }) => status === "saved" || status === "locked").length;
        // Rows are replaced only when they change, or a click that began on one would be lost.
        const state = JSON.stringify([first, shown, done, this.current, [...errors.keys()]]);
        if (state === this.drawn) return;
        this.drawn = state;
        const rows = find("rows", HTMLElement);
        rows.style.height = `${samples.length * ROW}px`;
        rows.replaceChildren(...shown.map((_, i) => this.row(first + i)));
        write("done", `${done} of ${samples.length} done`);
        write("order", samples.some(({ doubt }) => doubt >= 0) ? "most doubt first" : "");
        find("progress", HTMLProgressElement).value = done / Math.max(samples.length, 1);
    }
}
