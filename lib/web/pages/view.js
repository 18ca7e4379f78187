/* grabar-view: the page around the views, and its commands. */
import { clamp, find, make, messageOf, write } from "./dom.js";
import { bindCommands } from "./keys.js";
import { Charts } from "./view-charts.js";
import { isReport, loadSession, Shots } from "./view-data.js";
import { Labels } from "./view-labels.js";
import { Menu } from "./view-menu.js";
import { Panorama } from "./view-pano.js";
import { Player } from "./view-player.js";
import { Axis, Slider } from "./view-slider.js";
import { onDrag } from "./view-stage.js";
import { SPEEDS, Store } from "./view-state.js";
import { clock, counted, figure, LETTERS, named, span } from "./view-words.js";

/** @param {Store} store */
function showHeader(store) {
    const { session, state } = store, { name, width, height, count, times, detectors, pictures } = session;
    document.title = `${write("name", name).textContent} – grabar-view`;
    write("facts", [`${width} × ${height}`, counted(count, "frame"), clock(times[count - 1] - times[0], 0),
        pictures && pictures.length < count ? `pictures of ${pictures.length}` : ""].filter(Boolean).join(" · "));
    const buttons = detectors.map(({ name: path, ap, all }, index) => {
        const scores = session.truth ? `AP ${figure(ap)} · P ${figure(all.precision)} · R ${figure(all.recall)}` :
            `mean confidence ${figure(all.confidence)}`;
        const button = make("button", ...detectors.length > 1 ? [make("b", LETTERS[index])] : [], make("bdi", path), make("small", scores));
        button.title = session.truth ? `${path}\nCOCO's average precision, then precision and recall at IoU ${session.minIou}` : path;
        return button;
    });
    if (detectors.length > 1) buttons.push(make("button", "Both"));
    find("detectors", HTMLElement).append(...buttons);
    buttons.forEach((button, index) => {
        const detector = ["a", "b", "both"][index];
        button.onclick = () => store.set({ detector });
        store.watch(() => [state.detector], () => button.setAttribute("aria-pressed", `${state.detector === detector}`));
    });
}

/**
 * Lists the worst stretches of the first detector shown. Gives a way to step through them.
 * @param {Store} store @param {Menu} menu
 */
function showStretches(store, menu) {
    const { session, state } = store, list = find("stretches", HTMLElement);
    const stretches = () => session.detectors[store.shown()[0]].stretches;
    const current = () => stretches().findIndex(({ first, last }) => first === state.first && last === state.last);
    let visited = false; // the worst is selected from the start, but not yet shown
    /** @param {import("./view-data.js").Stretch} stretch */
    const visit = ({ first, last }) => {
        const key = [...menu.built].reverse().find((other) => other.startsWith(`${first}_${last}_`));
        visited = true;
        if (key) menu.choose(key);
        else store.select(first, last);
    };
    store.watch(() => [stretches()], () => {
        list.replaceChildren(...stretches().map((stretch) => {
            const { first, last, faults, fp, fn, label } = stretch, meter = make("i");
            const row = make("button", make("b", span(session, first, last)), ...named(session.labels[label]));
            row.append(make("small", `${faults}`), meter);
            meter.className = "meter";
            meter.style.setProperty("--share", `${100 * faults / stretches()[0].faults}%`);
            row.title = session.truth ? `${counted(fp, "false positive")} and ${counted(fn, "false negative")}` : counted(faults, "fault");
            row.onclick = () => visit(stretch);
            row.ondblclick = () => isReport || menu.stitch();
            return row;
        }), ...stretches().length ? [] : [make("p", "No faults were found.")]);
    });
    store.watch(() => [stretches(), current()], () => list.querySelectorAll("button").forEach((row, index) => {
        row.setAttribute("aria-pressed", `${index === current()}`);
        if (index === current()) row.scrollIntoView({ block: "nearest" });
    }));
    return (/** @type {number} */ direction) => {
        const stretch = stretches()[clamp(current() + (visited ? direction : 0), 0, stretches().length - 1)];
        if (stretch) visit(stretch);
    };
}

/** @param {Store} store */
function bindSliders(store) {
    const { state } = store, level = find("level", HTMLInputElement), opacity = find("opacity", HTMLInputElement);
    level.max = `${store.session.levels - 1}`;
    level.oninput = () => store.set({ level: level.valueAsNumber });
    opacity.oninput = () => store.set({ [state.layers ? "layerOpacity" : "opacity"]: opacity.valueAsNumber });
    store.watch(() => [state.level, state.layers, state.opacity, state.layerOpacity, state.speed], () => {
        level.value = `${state.level}`;
        opacity.value = `${state.layers ? state.layerOpacity : state.opacity}`;
        write("level-value", figure(store.leastScore()));
        write("opacity-name", state.layers ? "Opacity of each frame" : "Opacity of the panorama");
        write("opacity-value", `${opacity.value}%`);
        write("speed", `${state.speed}×`);
    });
    onDrag(find("splitter", HTMLElement), () => ({
        move: ({ clientY }) => document.body.style.setProperty("--timeline", `${clamp(100 - 100 * clientY / innerHeight, 24, 76)}vh`),
    }));
}

/** @param {import("./view-data.js").Session} session */
function start(session) {
    const store = new Store(session), { state } = store, shots = new Shots(), axis = new Axis(store);
    const player = new Player(store, shots), panorama = new Panorama(store, shots), menu = new Menu(store, panorama);
    const slider = new Slider(store, axis), stepStretch = showStretches(store, menu), help = find("help", HTMLDialogElement);
    new Charts(store, axis, new Labels(store, panorama), panorama);
    showHeader(store);
    bindSliders(store);
    // Playing would pull the video's one decoder away from the work at every frame.
    store.watch(() => [menu.job], () => menu.job && player.playing && player.toggle());

    const hasScene = () => panorama.scene !== null, hasTruth = () => session.truth, isLive = () => !isReport;
    /** @param {"chart" | "style"} field @param {string} value */
    const choice = (field, value) => ({ run: () => store.set({ [field]: value }), pressed: () => state[field] === value });
    /** @param {"truth" | "errors" | "layers" | "highlight"} field */
    const toggle = (field) => ({ run: () => store.set({ [field]: !state[field] }), pressed: () => state[field] });
    /** @param {number} count */
    const step = (count) => ({ run: () => store.seek(store.frameAfter(count)), repeats: true });
    /** @param {number} direction */
    const stepMember = (direction) => ({
        run: () => {
            const frames = (panorama.scene?.frames || []).map(({ frame }) => frame);
            store.seek((direction > 0 ? frames : frames.reverse()).find((frame) => (frame - state.frame) * direction > 0) ?? state.frame);
        },
        repeats: true,
    });
    /** @template T @param {T[]} values @param {T} value */
    const after = (values, value) => values[(values.indexOf(value) + 1) % values.length];
    const isWhole = () => state.to - state.from >= session.count;

    store.views.push(() => document.body.classList.toggle("swapped", state.swapped || !hasScene()));
    store.views.push(bindCommands({
        play: { help: "Play or pause", keys: ["Space"], run: () => player.toggle(), pressed: () => player.playing !== null },
        speed: { help: "Change the speed", keys: ["S"], run: () => store.set({ speed: after(SPEEDS, state.speed) }) },
        back: { help: "Previous frame", keys: ["Left"], ...step(-1) },
        forward: { help: "Next frame", keys: ["Right"], ...step(1) },
        farBack: { help: "Ten frames back", keys: ["Shift+Left"], ...step(-10) },
        farForward: { help: "Ten frames on", keys: ["Shift+Right"], ...step(10) },
        start: { help: "First frame", keys: ["Home"], ...step(-Infinity) },
        end: { help: "Last frame", keys: ["End"], ...step(Infinity) },
        event: { help: "Next event", keys: ["N"], run: () => slider.skip(1), repeats: true },
        eventBack: { help: "Previous event", keys: ["Shift+N"], run: () => slider.skip(-1), repeats: true },
        stretch: { help: "Next of the worst stretches", keys: ["W"], run: () => stepStretch(1) },
        stretchBack: { help: "Previous of them", keys: ["Shift+W"], run: () => stepStretch(-1) },
        first: { help: "Start the range here", keys: ["I"], run: () => store.set({ first: state.frame }) },
        last: { help: "End the range here", keys: ["O"], run: () => slider.sweep(Math.min(state.first, state.frame), state.frame) },
        confidence: { help: "Matrix of confidence", keys: ["1"], ...choice("chart", "confidence") },
        iou: { help: "Matrix of IoU with the truth", keys: ["2"], ...choice("chart", "iou"), enabled: hasTruth },
        classes: { help: "Classification bars", keys: ["3"], ...choice("chart", "classes") },
        distance: { help: "Distances moved", keys: ["4"], ...choice("chart", "distance") },
        zoomIn: { help: "Zoom the timeline in", keys: ["+", "="], run: () => store.zoom(2), repeats: true },
        zoomOut: { help: "Zoom it out", keys: ["-"], run: () => store.zoom(0.5), repeats: true, enabled: () => !isWhole() },
        zoomRange: {
            help: "Zoom to the range, or out again",
            keys: ["Z"],
            run: () => isWhole() ? store.select(state.first, state.last) : store.set({ from: 0, to: session.count }),
        },
        stitch: { help: "Stitch the range", keys: ["Enter"], run: () => menu.stitch(), enabled: isLive },
        cancel: { help: "Cancel", keys: ["Escape"], run: () => menu.cancel() },
        boxes: { help: "Boxes", keys: ["B"], ...choice("style", "boxes") },
        centroids: { help: "Centroids", keys: ["C"], ...choice("style", "centroids") },
        arrows: { help: "Arrows", keys: ["A"], ...choice("style", "arrows") },
        truth: { help: "The true boxes", keys: ["T"], ...toggle("truth"), enabled: hasTruth, pressed: () => hasTruth() && state.truth },
        errors: { help: "Show only false and missed boxes", keys: ["E"], ...toggle("errors"), enabled: hasTruth },
        layers: { help: "Lay the frames over each other", keys: ["L"], ...toggle("layers") },
        highlight: { help: "Highlight the video's frame", keys: ["H"], ...toggle("highlight") },
        memberBack: { help: "The panorama's previous frame", keys: ["["], ...stepMember(-1) },
        member: { help: "Its next frame", keys: ["]"], ...stepMember(1) },
        fit: { help: "Fit the pictures", keys: ["F"], run: () => [panorama, player].forEach(({ stage }) => stage.reset()) },
        swap: {
            help: "Swap the video and the panorama",
            keys: ["V"],
            run: () => store.set({ swapped: !state.swapped }),
            enabled: hasScene,
        },
        labels: { help: "Show every label", keys: ["U"], run: () => store.set({ hidden: new Set() }) },
        detector: {
            help: "Detector A, B or both",
            keys: ["D"],
            run: () => store.set({ detector: after(["a", "b", "both"], state.detector) }),
            enabled: () => session.detectors.length > 1,
        },
        picture: { help: "Save the panorama as shown", keys: ["P"], run: () => panorama.save(), enabled: hasScene },
        report: { help: "Save all this as one page", keys: ["Ctrl+S"], run: () => menu.saveReport(), enabled: isLive },
        help: { help: "These keys", keys: ["?"], run: () => help.open ? help.close() : help.showModal() },
    }, find("keys", HTMLElement), () => store.set()));
    help.onclick = () => help.close();
}

document.body.classList.toggle("report", isReport);
loadSession().then(start).catch((error) => (write("fault", messageOf(error)).hidden = false));
