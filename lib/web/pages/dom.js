/* Helpers for every page. Text is always set as text, never as markup. */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
    const element = document.getElementById(id);
    if (!(element instanceof type)) throw new Error(`the page has no #${id}`);
    return element;
}

/** @param {string} id @param {string} text */
export function write(id, text) {
    const element = find(id, HTMLElement);
    element.textContent = text;
    return element;
}

/** @param {string} tag @param {...(string | Node)} children */
export function make(tag, ...children) {
    const element = document.createElement(tag);
    element.append(...children);
    return element;
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
    const context = canvas.getContext("2d");
    if (!context) throw new Error("this browser cannot draw a picture of this size");
    return context;
}

/**
 * Clears a canvas and matches it to its size on the screen. Its units are then CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function wipe(canvas) {
    const width = Math.round(canvas.clientWidth * devicePixelRatio), height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = contextOf(canvas);
    context.resetTransform();
    context.clearRect(0, 0, width, height);
    context.scale(devicePixelRatio, devicePixelRatio);
    return context;
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
    return Math.min(Math.max(value, low), high);
}

/** @param {unknown} error */
export function messageOf(error) {
    return error instanceof Error ? error.message : String(error);
}
