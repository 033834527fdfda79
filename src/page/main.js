// Shows the view that the URL asks for, and sets up the header and the keyboard.

/** @type {View[]} */
const views = [
  { id: "flamegraph", title: "Flame graph", load: () => flameView.load(), available: true },
  { id: "top", title: "Top", load: loadTop, available: true },
  { id: "compare", title: "Compare", load: loadComparison, available: about.bases.length > 0 },
  { id: "graph", title: "Call graph", load: () => graphView.load(), available: !stored },
  { id: "peek", title: "Peek", load: loadPeek, available: !stored },
  { id: "source", title: "Source", load: () => loadCode("source"), available: !stored },
  { id: "disasm", title: "Disassembly", load: () => loadCode("disasm"), available: !stored },
  { id: "tags", title: "Tags", load: loadTags, available: !stored },
].filter((view) => view.available);

/** Counts calls of render(), so that a slow answer cannot replace a newer one. */
let renderings = 0;
/** What the view's scroll position belongs to. */
let scrolledFor = "";

/** @param {Scale | null} scale @param {HTMLElement} content */
function showContent(scale, content) {
  const main = part("view");
  const { scrollTop } = main;
  const subject = ["top", "compare"].includes(state.view)
    ? setting("by") + setting("q")
    : subjectPattern();
  showToolbar(scale);
  if (main.firstChild !== content) fill(main, content);
  main.scrollTop = scrolledFor === state.view + subject ? scrollTop : 0;
  scrolledFor = state.view + subject;
}

const noSamples = () =>
  message(
    "Nothing to show",
    make("p", "muted", "No samples are left by this sample type, these filters and this search."),
  );

async function loadMatches() {
  const output = part("matches");
  if (!setting("q") || state.view === "tags") return () => fill(output);
  try {
    const { scale, matched } = await backend.matched(searchPattern());
    return () => fill(output, `${matched.atLeast ? "≥ " : ""}${shareOf(scale, matched.cum)}`);
  } catch {
    return () => fill(output); // the view says what is wrong, if it is not just the pattern
  }
}

/** @param {View} view */
const changesFor = ({ id }) => ({ view: id, p: null, by: null });

/** @param {View} current */
function showHeader(current) {
  const tabs = views.map((view) =>
    Object.assign(link(changesFor(view), view.title), {
      id: `tab-${view.id}`,
      ariaCurrent: view === current ? "page" : null,
    }),
  );
  fill(part("tabs"), ...tabs);
  document.title = `${about.title} · ${current.title} · cprof`;
  if (document.activeElement !== part("search")) control("search").value = setting("q");
}

/** Controls are made anew for each state; the keyboard stays on the one that it was on. @param {() => void} change */
function keepingFocus(change) {
  const before = document.activeElement;
  change();
  if (!before || before.isConnected) return;
  const successor =
    (before.id && part(before.id)) ||
    document.querySelector("#view .selected a, #view canvas, #view a");
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

async function render() {
  const rendering = ++renderings;
  readLocation();
  const view = views.find(({ id }) => id === state.view) ?? views[0];
  state.view = view.id;
  keepingFocus(() => showHeader(view));
  document.body.ariaBusy = "true";
  try {
    const steps = await Promise.all([loadPanel(), view.load(), loadMatches()]);
    if (rendering === renderings) keepingFocus(() => steps.forEach((show) => show()));
  } catch (error) {
    if (rendering !== renderings) return;
    part("panel").hidden = true;
    showContent(null, message("This view cannot be shown", make("p", "name", errorText(error))));
  }
  if (rendering === renderings) document.body.ariaBusy = "false";
}

/** @param {string | null} theme null follows the system */
function applyTheme(theme) {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  document.documentElement.dataset.theme = theme ?? system;
  flameView.canvas.draw();
}

/** A browser may refuse storage, to a file above all. @param {string} [theme] to keep */
function savedTheme(theme) {
  try {
    if (theme) localStorage.setItem("cprof-theme", theme);
    return localStorage.getItem("cprof-theme");
  } catch {
    return theme ?? null;
  }
}

const switchTheme = () =>
  applyTheme(savedTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark"));
const showKeys = () => /** @type {HTMLDialogElement} */ (part("keys")).showModal();

/** Undoes one thing at a time, the most passing first. */
function retreat() {
  if (closeMenus()) return;
  const key = ["q", "fn", "p", "z"].find(setting);
  control("search").blur();
  if (key) go({ [key]: null });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const typing =
    event.target instanceof Element && event.target.matches("input:not([type=checkbox]), select");
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]"))
    return;
  const view = views[Number(event.key) - 1];
  /** @type {Record<string, () => void>} */
  const actions = {
    Escape: retreat,
    "/": () => control("search").select(),
    "?": showKeys,
    f: () => part("filter").setAttribute("open", ""),
    g: () => flameView.canvas.canvas.focus(),
    i: () => document.getElementById("option-inverted")?.click(),
    t: switchTheme,
  };
  const action = view ? () => go(changesFor(view)) : actions[event.key];
  if (!action || (typing && event.key !== "Escape")) return;
  event.preventDefault();
  action();
}

function setUpSearch() {
  const PAUSE_MILLISECONDS = 120;
  const search = control("search");
  let timer = 0;
  function apply() {
    const choosing = ["peek", "source", "disasm"].includes(state.view);
    // One entry in the history for a search, and not one for each letter.
    go(
      { q: search.value, ...(choosing && { fn: null, p: null }) },
      Boolean(setting("q") && search.value),
    );
  }
  search.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(apply, PAUSE_MILLISECONDS);
  };
}

function start() {
  const base =
    about.bases.length > 0 &&
    `against ${about.bases.length > 1 ? counted(about.bases.length, "run") : about.bases[0].replace(/.*\//, "")}`;
  const runs = about.sources.length > 1 && counted(about.sources.length, "profile");
  fill(part("title"), about.title);
  fill(part("facts"), [runs, base, about.time, about.duration].filter(Boolean).join(" · "));
  part("title").title = about.sources.slice(0, 20).join("\n");
  part("theme").onclick = switchTheme;
  part("help").onclick = showKeys;
  part("keys-close").onclick = () => /** @type {HTMLDialogElement} */ (part("keys")).close();
  matchMedia("(prefers-color-scheme: dark)").onchange = () => applyTheme(savedTheme());
  for (const [name, color] of Object.entries(about.colors))
    document.documentElement.style.setProperty(`--${name}-color`, cssColor(color));
  applyTheme(savedTheme());
  setUpToolbar();
  setUpSearch();
  addEventListener("keydown", onKey);
  addEventListener("popstate", () => {
    control("search").blur();
    render();
  });
  render();
}

start();
