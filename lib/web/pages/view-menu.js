/* Asking for panoramas and reports, their progress, and what became of each frame. */
import { find, make, messageOf, write } from "./dom.js";
import { isReport, packet, request } from "./view-data.js";
import { download, span } from "./view-words.js";

export class Menu {
    /** @param {import("./view-state.js").Store} store @param {import("./view-pano.js").Panorama} panorama */
    constructor(store, panorama) {
        this.store = store;
        this.panorama = panorama;
        /** @type {object | null} stands for the work in progress */
        this.job = null;
        this.built = new Set(store.session.panoramas);
        this.form = find("menu", HTMLFormElement);
        this.form.onsubmit = (event) => {
            event.preventDefault();
            this.stitch();
        };
        this.bindFields();
        const { state } = store, built = find("built", HTMLSelectElement);
        built.onchange = () => this.choose(built.value);
        addEventListener("change", ({ target }) => target instanceof HTMLSelectElement && target.blur());
        store.watch(() => [state.panorama], () => this.load(state.panorama));
        store.watch(() => [panorama.scene], () => this.list());
        store.watch(() => [panorama.member()], () => this.mark());
    }

    bindFields() {
        const { store } = this, { state, session } = store;
        for (const name of /** @type {const} */ (["first", "last"])) {
            const field = find(name, HTMLInputElement);
            field.onchange = () => {
                const frame = field.value ? store.frameOf(field.valueAsNumber) : state[name];
                store.set(name === "first" ? { first: frame } : { first: Math.min(state.first, frame), last: frame });
                field.value = `${session.numbers[state[name]]}`;
            };
            store.watch(() => [state[name]], () => (field.value = `${session.numbers[state[name]]}`));
        }
        const features = find("features", HTMLSelectElement), filter = find("filter", HTMLInputElement);
        features.append(...session.features.map((name) => new Option(name === "auto" ? "Automatic" : name.toUpperCase(), name)));
        for (const name of /** @type {const} */ (["step", "base", "ratio", "threshold", "features"])) {
            const field = name === "features" ? features : find(name, HTMLInputElement);
            field.onchange = () => store.set({ [name]: field.value });
            store.watch(() => [state[name]], () => (field.value = state[name]));
        }
        filter.onchange = () => store.set({ filter: filter.checked });
        store.watch(() => [state.filter], () => (filter.checked = state.filter));
    }

    /** A panorama's key is its recipe. */
    stitch() {
        if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
        if (!this.form.reportValidity()) return;
        const { store } = this, { first, last, step, base, features, ratio, threshold, filter, panorama } = store.state;
        const key = [first, last, Number(step), base ? store.frameOf(Number(base)) : -1, features, Number(ratio), Number(threshold),
            Number(filter)].join("_");
        if (key !== panorama) store.set({ panorama: key, camera: "" });
    }

    /** @param {string} key */
    rangeOf(key) {
        const [first, last] = key.split("_").map(Number);
        return { first, last };
    }

    /** @param {string} key */
    choose(key) {
        const { first, last } = this.rangeOf(key);
        this.store.set({ panorama: key, camera: "" });
        this.store.select(first, last);
    }

    /**
     * Shows the progress of `work`. Gives null if it fails or is cancelled, and undefined if other work has replaced it.
     * @template T
     * @param {() => Promise<T>} work
     */
    async run(work) {
        const job = this.job = {}, bar = find("progress", HTMLProgressElement), box = find("work", HTMLElement);
        const poll = async () => {
            const { stage, done, total } = await (await request("progress")).json();
            if (this.job !== job) return;
            write("stage", stage ? stage[0].toUpperCase() + stage.slice(1) + (total > 1 ? ` ${done} of ${total}` : "") : "Starting");
            bar.value = total > 0 ? done / total : 0;
            box.hidden = false;
            setTimeout(() => poll().catch(() => {}), 150);
        };
        if (!isReport) setTimeout(() => poll().catch(() => {}), 80);
        write("fault", "").hidden = true;
        const result = await work().catch((error) => {
            if (this.job === job && messageOf(error) !== "cancelled") write("fault", messageOf(error)).hidden = false;
            return null;
        });
        if (this.job !== job) return undefined;
        this.job = null;
        box.hidden = true;
        this.store.set();
        return result;
    }

    cancel() {
        find("fault", HTMLElement).hidden = true;
        if (this.job && !isReport) request("progress", { method: "DELETE" }).catch(() => {});
    }

    /** @param {string} key */
    async load(key) {
        const { panorama, store } = this, shown = panorama.scene ? panorama.scene.key : "";
        if (key === shown || !key) {
            if (this.job) this.cancel();
            if (key !== shown) panorama.open(null);
            return;
        }
        const scene = await this.run(async () => {
            if (!/^[\w.+-]+$/.test(key)) throw new Error("the address names no panorama");
            const { head, body } = await packet(`panoramas/${key}`), blended = await createImageBitmap(new Blob([body]));
            return { ...head, key, picture: blended };
        });
        if (scene) this.built.add(key);
        if (store.state.panorama !== key) return;
        if (scene) panorama.open(scene);
        else store.set({ panorama: shown });
    }

    async saveReport() {
        const { store } = this;
        const file = await this.run(async () => (await request("report", { method: "POST", body: store.address() })).blob());
        if (file) download(file, `${store.session.name}.html`);
    }

    list() {
        const { scene } = this.panorama, { session } = this.store, members = scene ? scene.frames : [];
        find("built", HTMLSelectElement).replaceChildren(...[...this.built].map((key) => {
            const { first, last } = this.rangeOf(key), features = key.split("_")[4];
            const name = span(session, first, last) + (features === "auto" ? "" : `, ${features.toUpperCase()}`);
            return new Option(name, key, false, key === scene?.key);
        }));
        const dropped = members.filter(({ fate }) => fate === "dropped").length;
        write("fate-summary", !scene ? "" : dropped ? `${dropped} of ${members.length} dropped` : `none of ${members.length} dropped`)
            .className = dropped ? "missing" : "";
        const note = scene ? `${scene.width} × ${scene.height}, aligned to ${scene.error.toFixed(1)} px` :
            "A panorama's frames are listed here, with the reason for each that was dropped.";
        // The dropped ones come first, as they are the ones to look into.
        const sorted = [...members].sort((a, b) => Number(b.fate === "dropped") - Number(a.fate === "dropped"));
        find("frames", HTMLElement).replaceChildren(...sorted.map(({ frame, fate, reason, mesh }) => {
            const words = frame === scene?.base ? "the base frame" : fate === "skipped" && mesh ? "aligned, not drawn" : reason;
            const row = make("button", `${session.numbers[frame]}`, make("small", words));
            row.title = reason;
            row.className = fate;
            row.dataset.frame = `${frame}`;
            row.onclick = () => this.store.seek(frame);
            return row;
        }), make("p", make("small", note)));
    }

    mark() {
        const frame = `${this.panorama.member()?.frame}`;
        for (const row of find("frames", HTMLElement).querySelectorAll("button")) {
            row.setAttribute("aria-pressed", `${row.dataset.frame === frame}`);
        }
    }
}
