// A function between its callers and its callees: the side panel, and the Peek view.

const MOST_CALLS = 100;

/** @param {Scale} scale @param {Call} call @param {number} widest */
function callRow(scale, call, widest) {
  const { name, value, inlined } = call;
  const moved = setting("p") && state.view === "flamegraph" ? exactly(name.label) : null;
  const row = link(
    { fn: name.label, p: moved },
    swatch(name.color),
    clippedName(name.label),
    inlined && make("span", "badge", "inlined"),
    noveltyOf(call) && make("span", "badge", noveltyOf(call)),
    make("span", `number ${toneOf(scale, value)}`, signedAmount(scale, value)),
  );
  row.title = present([name.label, sidesOf(scale, call)]).join("\n");
  return withBar(row, value / widest, toneOf(scale, value));
}

/** @param {Scale} scale @param {string} heading @param {Call[]} calls @param {number} whole */
function callList(scale, heading, calls, whole) {
  const sorted = calls.toSorted(
    (a, b) => largerFirst(a.value, b.value) || inOrder(a.name.label, b.name.label),
  );
  const widest = Math.max(Math.abs(sorted[0]?.value ?? 0), Math.abs(whole));
  const rows = sorted.slice(0, MOST_CALLS).map((call) => callRow(scale, call, widest));
  const more = calls.length - rows.length;
  return make(
    "section",
    `calls ${heading.toLowerCase()}`,
    make("h3", "caption", heading),
    make(
      "div",
      "list",
      ...rows,
      !rows.length && make("div", "muted", "None"),
      more > 0 && make("div", "muted", `and ${more} more`),
    ),
  );
}

/** @param {string} label @param {Child[]} rest */
const subjectSection = (label, ...rest) =>
  make("section", "subject", make("h2", "name", label), ...rest);

/** @param {Scale} scale @param {Neighbourhood} row @param {Child} actions */
const neighbourhood = (scale, { name, flat, cum, callers, callees }, actions) => [
  callList(scale, "Callers", callers, cum.value),
  subjectSection(
    name.label,
    make("div", "figures", figure(scale, "Total", cum), figure(scale, "Self", flat)),
    actions,
  ),
  callList(scale, "Callees", callees, cum.value),
];

/** @param {string} label @param {boolean} hasSource */
function actionsFor(label, hasSource) {
  /** @param {string} text @param {string} key @param {Changes} also */
  const filter = (text, key, also) =>
    !stored &&
    !settings(key).includes(label) &&
    link({ [key]: [...settings(key), label], z: null, ...also }, text);
  return make(
    "div",
    "actions",
    hasSource && link({ view: "source", fn: label, p: null }, "Source"),
    link({ view: "flamegraph", fn: label, p: exactly(label) }, "Call paths"),
    filter("Focus", "fr", {}),
    filter("Ignore", "ir", { fn: null, p: null }),
    filter("Hide", "hr", { fn: null, p: null }),
  );
}

/** @param {Child[]} contents */
function fillPanel(...contents) {
  const onclick = () => go({ fn: null });
  const close = make("button", { className: "close", ariaLabel: "Close", onclick }, "×");
  fill(part("panel"), close, ...contents);
}

/** The panel takes its room at once, so that the view is laid out only once. */
function openPanel() {
  const panel = part("panel");
  const label = currentView().hasPanel ? setting("fn") : "";
  if (label && panel.dataset.label !== label) fillPanel(subjectSection(label));
  panel.dataset.label = label;
  panel.hidden = !label;
}

/** @param {string} label @returns {Promise<Child[]>} */
async function panelContents(label) {
  const measured = await backend.calls(label);
  const calls = state.view === "compare" ? await asCompared(measured) : measured;
  const actions = actionsFor(label, Boolean(measured.functionName));
  /** @param {string} text */
  const note = (text) => make("p", "footnote", text);
  if (!calls)
    return [subjectSection(label, actions), note("To compare the calls too, use -diff_base.")];
  const partial = calls.pruned && note("There was no room for the smallest calls.");
  if (!calls.rows.length)
    return [subjectSection(label), partial || note("No samples that are left pass through it.")];
  const isSeries = ["trend", "breakdown"].includes(state.view);
  return [
    ...calls.rows.flatMap((row) => neighbourhood(calls.scale, row, actions)),
    partial,
    isSeries &&
      note(live ? "These are of the latest round." : "These are of all the samples together."),
  ];
}

async function loadPanel() {
  const { label } = part("panel").dataset;
  if (!label) return () => {};
  const contents = await panelContents(label).catch((error) => [
    subjectSection(label, make("p", "warning", errorText(error)), retryButton(render)),
  ]);
  return () => fillPanel(...contents);
}

/** What Peek, Source and Disassembly are about. pprof's links give it as the focus. @returns {Record<string, string>} */
function subjectQuery() {
  const p = setting("fn") ? exactly(setting("fn")) : setting("p");
  return !p && setting("q") ? { q: setting("q") } : { p: p || settings("f").join("|") };
}

const hasSubject = () => Object.values(subjectQuery()).some(Boolean);

/** What those views show until they have one. */
async function loadChooser() {
  const by = state.view === "peek" ? "" : "functions";
  const { scale, rows } = await askNamed("top", { g: by }, unpackTop);
  const calls = rows
    .toSorted((a, b) => largerFirst(a.flat, b.flat))
    .slice(0, 20)
    .map(({ name, flat }) => ({ name, value: flat, inlined: false }));
  const hint = make("p", "muted", "Search for it, or start from one that costs most.");
  return () =>
    showContent(scale, message("Choose a function", hint, callList(scale, "Self", calls, 0)));
}

/** What they show if it matches nothing. */
const noSubject = () =>
  subjectQuery().q
    ? noMatch()
    : message(`No function with samples matches “${setting("fn") || subjectQuery().p}”`);

async function loadPeek() {
  const MOST_FUNCTIONS = 50;
  if (!hasSubject()) return loadChooser();
  const { scale, rows, count } = await askNamed("calls", subjectQuery(), unpackCalls);
  const measure = setting("sort") === "cum" ? "cum" : "flat";
  const hasSource = !["files", "packages"].includes(setting("g"));
  const cards = rows
    .toSorted((a, b) => largerFirst(a[measure].value, b[measure].value))
    .slice(0, MOST_FUNCTIONS)
    .map((row) =>
      make("article", "card", ...neighbourhood(scale, row, actionsFor(row.name.label, hasSource))),
    );
  return () =>
    showContent(
      scale,
      count ? make("div", "column", ...cards, leftOut(cards.length, count)) : noSubject(),
    );
}
