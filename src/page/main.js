// Shows the view that the URL asks for, and sets up the header and the keyboard.

/** @type {View[]} */
const allViews = [
  {
    id: "flamegraph",
    title: "Flame graph",
    load: () => flameView.load(),
    step: (direction) => flameView.step(direction),
    hasPanel: true,
    available: true,
  },
  { id: "top", title: "Top", load: loadTop, step: stepRows, hasPanel: true, available: true },
  {
    id: "compare",
    title: "Compare",
    load: loadComparison,
    step: stepRows,
    hasPanel: true,
    available: about.bases.length > 0,
  },
  {
    id: "graph",
    title: "Call graph",
    load: () => graphView.load(),
    step: (direction) => graphView.step(direction),
    hasPanel: true,
    available: !stored,
  },
  { id: "peek", title: "Peek", load: loadPeek, available: !stored },
  { id: "source", title: "Source", load: () => loadCode("source"), available: !stored },
  { id: "disasm", title: "Disassembly", load: () => loadCode("disasm"), available: !stored },
  { id: "tags", title: "Tags", load: loadTags, available: !stored },
  { id: "summary", title: "Summary", load: loadSummary, available: !stored },
  {
    id: "trend",
    title: "Trend",
    load: loadTrend,
    step: stepRows,
    hasPanel: true,
    available: !stored && (about.sources.length > 1 || about.isTimed || live !== undefined),
  },
  {
    id: "breakdown",
    title: "Breakdown",
    load: loadBreakdown,
    step: stepRows,
    hasPanel: true,
    available: !stored,
  },
];
const views = allViews.filter((view) => view.available);

const currentView = () => views.find(({ id }) => id === state.view) ?? views[0];

/** Counts calls of render(), so that a slow answer cannot replace a newer one. */
let renderings = 0;
/** It settles when the latest of them is done. */
let rendered = Promise.resolve();
/** How far each thing that has been shown was scrolled. @type {Map<string, number>} */
const scrolls = new Map();
let scrolledFor = "";

const noSamples = () =>
  message(
    "No samples to show",
    make("p", "muted", "This sample type has none, or the filters leave none."),
  );

/** Returns whether this is the first time that it is shown. @param {Scale | null} scale @param {HTMLElement} content */
function showContent(scale, content) {
  const main = part("view");
  const subject = currentView().hasPanel
    ? { by: setting("by"), q: setting("q"), key: setting("key") }
    : subjectQuery();
  // Asking for a scroll position costs a layout, which a picture that fills the view is spared.
  const isSame = main.firstChild === content;
  if (!isSame) scrolls.set(scrolledFor, main.scrollTop);
  scrolledFor = `${state.view}?${optionQuery(subject)}`;
  showToolbar(scale);
  // Whatever a view would make of having no samples, that is all there is to say.
  if (scale?.isEmpty) fill(main, noSamples());
  else if (!isSame) fill(main, content);
  if (!isSame) main.scrollTop = scrolls.get(scrolledFor) ?? 0;
  return !scrolls.has(scrolledFor);
}

/** @param {unknown} error */
async function loadFailure(error) {
  const { scale = null } = stored ? {} : await askJson("scale").catch(() => ({}));
  const reason = make("p", "name", errorText(error));
  return () =>
    showContent(scale, message("This view cannot be shown", reason, retryButton(render)));
}

/** @param {View} view */
const changesFor = ({ id }) => ({ view: id, p: null, by: null });

function showHeader() {
  const current = currentView();
  const isAnother = !part(`tab-${current.id}`)?.ariaCurrent;
  const tabs = views.map((view) =>
    Object.assign(link(changesFor(view), view.title), {
      id: `tab-${view.id}`,
      ariaCurrent: view === current ? "page" : null,
    }),
  );
  fill(part("tabs"), ...tabs);
  if (isAnother) part(`tab-${current.id}`).scrollIntoView({ block: "nearest", inline: "nearest" });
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
    document.querySelector("#view .selected a") ||
    document.querySelector("#view [tabindex], #view a");
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

async function showParts() {
  const rendering = ++renderings;
  document.body.ariaBusy = "true";
  // The view comes first, and does not share the server's cores with the panel.
  for (const load of [currentView().load, loadMatches, () => timelineView.load(), loadPanel]) {
    const show = await load().catch(loadFailure);
    if (rendering !== renderings) return;
    keepingFocus(show);
  }
  document.body.ariaBusy = "false";
}

function render() {
  readLocation();
  state.view = currentView().id;
  keepingFocus(() => {
    showHeader();
    openPanel();
    timelineView.open();
  });
  rendered = showParts();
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
    g: leaveSearch,
    n: () => stepThroughMatches(1),
    N: () => stepThroughMatches(-1),
    i: () => document.getElementById("option-inverted")?.click(),
    p: () => part("live").click(),
    t: switchTheme,
  };
  const action = view ? () => go(changesFor(view)) : actions[event.key];
  if (!action || (typing && event.key !== "Escape")) return;
  event.preventDefault();
  action();
}

function start() {
  showFacts();
  showLive();
  part("live").onclick = togglePause;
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
  addEventListener("focus", checkInstance);
  addEventListener("popstate", () => {
    control("search").blur();
    render();
  });
  render();
  followRounds();
}

start();
