// The page's state, all of which is in its URL: in the path and query if it is served, and in the
// fragment if it is a file. Besides the options there are `p` (a pattern for the functions that a
// view is about), `z` (the zoom), `fn` (the selected function), `q` (the search), `by` (a table's
// order) and `key` (what Breakdown goes by).

/** @type {{about: About, instance?: string, live?: Live, stored?: Stored[], texts: string[]}} */
const { about, instance, live, stored, texts } = JSON.parse(String(part("data").textContent));

/** Relative to the page, so that it works behind a proxy that adds a prefix. */
const siteRoot = location.pathname.replace(/\/ui(\/\w*)?$|\/\w*$/, "/ui/");

const state = { view: "", params: new URLSearchParams() };

function readLocation() {
  const here = stored ? new URL(`x:/${location.hash.slice(1)}`) : location;
  state.view = here.pathname.replace(/.*\//, "");
  state.params = new URLSearchParams(here.search);
}

/** The values in force: the URL's, or else the command line's. @param {string} key */
const settings = (key) =>
  state.params.has(key) ? state.params.getAll(key).filter(Boolean) : (about.defaults[key] ?? []);

/** @param {string} key */
const setting = (key) => settings(key).at(-1) ?? "";

/** @param {string} key */
const isOn = (key) => /^(t|true|y|yes|1)$/i.test(setting(key));

/** The options alone, as the server takes them. @param {Record<string, string>} extra those that are not empty are added */
function optionQuery(extra = {}) {
  const options = [...state.params].filter(([key]) => Object.hasOwn(about.defaults, key));
  return new URLSearchParams([...options, ...Object.entries(extra).filter(([, value]) => value)]);
}

/** The URL of this state after some changes. Null removes a parameter. @param {Changes} changes */
function urlWith({ view = state.view, ...changes }) {
  const params = new URLSearchParams(state.params);
  for (const [key, value] of Object.entries(changes)) {
    const values = [value ?? []].flat().filter(Boolean);
    params.delete(key);
    if (value === null || String(values) === String(about.defaults[key] ?? [])) continue;
    // An empty value is what turns off an option that the command line gave.
    for (const each of values.length ? values : [""]) params.append(key, each);
  }
  const query = String(params);
  return `${stored ? "#" : siteRoot}${view}${query && `?${query}`}`;
}

/** @param {Changes} changes @param {boolean} replace the present entry of the history */
function go(changes, replace = false) {
  const url = new URL(urlWith(changes), location.href);
  if (url.href === location.href) return;
  history[replace ? "replaceState" : "pushState"](null, "", url);
  render();
}

/** A real link, which a plain click follows without a reload. @param {Changes} changes @param {Child[]} children */
function link(changes, ...children) {
  const element = make("a", { href: urlWith(changes) }, ...children);
  element.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  };
  return element;
}

/** A pattern for this text, in RE2's syntax. @param {string} text */
const quoted = (text) =>
  text
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/\p{Cc}/gu, (c) => `\\x${c.charCodeAt(0).toString(16).padStart(2, "0")}`)
    .replaceAll("\uFFFD", "."); // it stands for a byte that was not UTF-8

/** @param {string} name */
const exactly = (name) => `^${quoted(name)}$`;

/** The text that `exactly` made a pattern of; any other pattern stays as it is. @param {string} pattern */
function unquoted(pattern) {
  const text = pattern.slice(1, -1).replace(/\\x2c|\\(.)/gs, (_, character) => character ?? ",");
  return exactly(text) === pattern.replaceAll("\\x2c", ",") ? text : pattern;
}
