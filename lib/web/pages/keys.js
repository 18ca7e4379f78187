/* One table of commands drives a page's keys, its buttons and its help. */
import { make } from "./dom.js";

/**
 * @typedef {object} Command
 * @property {string} help
 * @property {string[]} keys such as "B", "Ctrl+Z", "Shift+Left"
 * @property {() => void} run
 * @property {() => void} [release] when the key comes up
 * @property {() => boolean} [enabled]
 * @property {() => boolean} [pressed]
 * @property {boolean} [repeats] while the key is held
 */

/** @param {KeyboardEvent} event */
function nameOf(event) {
    const key = event.key === " " ? "Space" : event.key.replace("Arrow", "");
    const symbol = key.length === 1 && key.toUpperCase() === key.toLowerCase();
    // Many keyboards need Shift or AltGr for a symbol or a digit.
    if (symbol && (event.altKey || !(event.ctrlKey || event.metaKey))) return key;
    return (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (event.altKey ? "Alt+" : "") +
        (event.shiftKey ? "Shift+" : "") + (key.length === 1 ? key.toUpperCase() : key);
}

/** @param {Command} command */
function isEnabled(command) {
    return !command.enabled || command.enabled();
}

/**
 * Whether all the keys are this element's own.
 * @param {Element | null} element
 */
function takesTyping(element) {
    return element instanceof HTMLSelectElement || (element instanceof HTMLInputElement && element.type === "number");
}

/** @param {Command[]} commands @param {() => void} changed */
function bindKeys(commands, changed) {
    /** @type {Map<string, Command>} */
    const held = new Map();
    /** @param {string} code */
    const release = (code) => {
        const command = held.get(code);
        held.delete(code);
        if (command && command.release) command.release();
        changed();
    };
    addEventListener("keydown", (event) => {
        const name = nameOf(event);
        const command = commands.find(({ keys }) => keys.includes(name));
        const focus = document.activeElement;
        const native = document.querySelector("dialog[open]") ? name !== "?" :
            takesTyping(focus) ? name !== "Escape" :
            focus instanceof HTMLInputElement && focus.type === "checkbox" ? name === "Space" :
            focus instanceof HTMLInputElement ? event.key.startsWith("Arrow") :
            focus instanceof HTMLButtonElement && (name === "Enter" || name === "Space");
        if (!command || native) return;
        event.preventDefault();
        if (!isEnabled(command) || (event.repeat && !command.repeats)) return;
        held.set(event.code, command);
        command.run();
        changed();
    });
    addEventListener("keyup", (event) => release(event.code));
    addEventListener("blur", () => [...held.keys()].forEach(release));
    // A control that was clicked gives the keys back; one reached with Tab keeps its own.
    addEventListener("pointerup", () => {
        const focus = document.activeElement;
        if (takesTyping(focus)) return;
        if (focus instanceof HTMLButtonElement || focus instanceof HTMLInputElement) focus.blur();
    });
}

/**
 * Binds the keys and the buttons with a data-command, and lists the keys in `help`.
 * @param {Record<string, Command>} commands
 * @param {HTMLElement} help
 * @param {() => void} changed called after each command
 * @returns {() => void} brings the buttons up to date
 */
export function bindCommands(commands, help, changed) {
    bindKeys(Object.values(commands), changed);
    for (const command of Object.values(commands)) {
        help.append(make("p", make("span", command.help), ...command.keys.map((key) => make("kbd", key))));
    }
    const buttons = [...document.querySelectorAll("button")].filter((button) => button.dataset.command);
    const updates = buttons.map((button) => {
        const command = commands[String(button.dataset.command)];
        button.title = `${command.help} (${command.keys[0]})`;
        button.onclick = () => {
            command.run();
            changed();
        };
        return () => {
            button.disabled = !isEnabled(command);
            if (command.pressed) button.setAttribute("aria-pressed", String(command.pressed()));
        };
    });
    return () => updates.forEach((update) => update());
}
