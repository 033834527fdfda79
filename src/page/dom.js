// Making elements. Text only ever becomes text nodes, so no name in a profile can be markup.

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties or just the class
 * @param {Child[]} children
 */
function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  element.append(...present(children));
  return element;
}

/** @param {Element} element @param {Child[]} children */
const fill = (element, ...children) => element.replaceChildren(...present(children));

/** @param {number} color */
const cssColor = (color) => `#${color.toString(16).padStart(6, "0")}`;

/** @param {number} color */
function swatch(color) {
  const element = make("i", "swatch");
  element.style.background = cssColor(color);
  return element;
}

/**
 * Gives an element a bar behind its text.
 * @template {HTMLElement} T
 * @param {T} element @param {number} share @param {string} tone
 */
function withBar(element, share, tone) {
  element.classList.add("bar", tone || "plain");
  element.style.setProperty("--share", `${Math.min(Math.abs(share), 1) * 100 || 0}%`);
  return element;
}

/** On one line, without its start if need be: the end of a name says more. @param {Child} name */
const clippedName = (name) => make("span", "name tail", make("bdi", "", name));

/** What a view shows in place of data. @param {string} heading @param {Child[]} rest */
const message = (heading, ...rest) => make("div", "message", make("h2", "", heading), ...rest);

/** @param {string} text @param {() => void} action */
const button = (text, action) => make("button", { onclick: () => action() }, text);

/** @param {() => void} again */
const retryButton = (again) => make("div", "actions", button("Retry", again));

/** @param {unknown} error */
const errorText = (error) => (error instanceof Error ? error.message : String(error));
