// A function between its callers and its callees: the side panel, and the Peek view.

const MOST_CALLS = 100;

/** @param {Scale} scale @param {string} heading @param {Call[]} calls @param {number} whole */
function callList(scale, heading, calls, whole) {
  const widest = calls.reduce(
    (most, call) => Math.max(most, Math.abs(call.value)),
    Math.abs(whole),
  );
  const rows = calls.slice(0, MOST_CALLS).map(({ name, value, inlined, color }) => {
    const cells = [
      color !== undefined && swatch(color),
      clippedName(name || "others, too thin to list"),
      inlined && make("span", "badge", "inlined"),
      make("span", `number ${toneOf(scale, value)}`, signedAmount(scale, value)),
    ];
    const moved = setting("p") && state.view === "flamegraph" ? exactly(name) : null;
    const row = name ? link({ fn: name, p: moved }, ...cells) : make("div", "muted", ...cells);
    row.title = name;
    return withBar(row, value / widest, toneOf(scale, value));
  });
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

/** @param {Scale} scale @param {Peek["rows"][0]} row @param {Child} actions */
const neighbourhood = (scale, { name, flat, cum, callers, callees }, actions) => [
  callList(scale, "Callers", callers, cum),
  make(
    "section",
    "subject",
    make("h2", "name", name),
    make("div", "figures", figure(scale, "Total", cum), figure(scale, "Self", flat)),
    actions,
  ),
  callList(scale, "Callees", callees, cum),
];

/** @param {string} name @param {string | undefined} functionName what the filters would match */
function actionsFor(name, functionName) {
  /** @param {string} text @param {string} key */
  const filter = (text, key) => {
    const pattern = exactly(functionName || name);
    // Several patterns for `focus` are alternatives, so one more would widen it.
    return key === "f"
      ? link({ f: pattern, z: null }, text)
      : link({ [key]: [...settings(key), pattern], z: null, fn: null, p: null }, text);
  };
  const canFilter = !stored && functionName !== undefined;
  return make(
    "div",
    "actions",
    !stored && functionName && link({ view: "source", fn: name, p: null }, "Source"),
    link({ view: "flamegraph", fn: name, p: exactly(name) }, "Call paths"),
    ...(canFilter ? [filter("Focus", "f"), filter("Ignore", "i"), filter("Hide", "h")] : []),
  );
}

/** The calls next to the function at the top of a tree. @param {Branch | undefined} tree @returns {Call[]} */
const callsOf = (tree) =>
  (tree?.children[0]?.children ?? []).map((branch) => ({
    name: branch.name?.label ?? "",
    color: branch.name?.color,
    value: totalOf(branch),
    inlined: branch.inlined,
  }));

async function loadPanel() {
  const panel = part("panel");
  const name = ["flamegraph", "top", "graph", "compare"].includes(state.view) && setting("fn");
  if (!name) return () => (panel.hidden = true);
  const { scale, tree, callers, matched } = await backend.calls(exactly(name));
  // In the callers' tree the mark says that the caller was inlined, and not that the call was.
  const above = callsOf(callers).map((call) => ({ ...call, inlined: false }));
  const row = { name, flat: 0, cum: 0, ...matched, callers: above, callees: callsOf(tree) };
  const close = make(
    "button",
    { className: "close", ariaLabel: "Close", onclick: () => go({ fn: null }) },
    "×",
  );
  return () => {
    const note =
      matched?.atLeast &&
      make("p", "footnote", "This file leaves out thin frames, so there may be more.");
    fill(panel, close, ...neighbourhood(scale, row, actionsFor(name, matched?.function)), note);
    panel.hidden = false;
  };
}

/** The pattern that Peek, Source and Disassembly are about. pprof's links give it as the focus. */
const subjectPattern = () =>
  setting("fn")
    ? exactly(setting("fn"))
    : setting("p") || searchPattern() || settings("f").join("|");

/** What those views show until they have one. */
async function loadChooser() {
  /** @type {TopTable} */
  const { scale, top } = await askJson("top", state.view === "peek" ? {} : { g: "functions" });
  const calls = top.rows
    .toSorted((a, b) => Math.abs(b[1]) - Math.abs(a[1]))
    .slice(0, 20)
    .map(([name, value, , color]) => ({ name, value, color, inlined: false }));
  const hint = make("p", "muted", "Search for it, or start from one that costs most.");
  return () =>
    showContent(scale, message("Choose a function", hint, callList(scale, "Self", calls, 0)));
}

async function loadPeek() {
  const MOST_FUNCTIONS = 50;
  if (!subjectPattern()) return loadChooser();
  /** @type {{scale: Scale, report: Peek}} */
  const { scale, report } = await askReport("peek", { p: subjectPattern() });
  const cards = report.rows.slice(0, MOST_FUNCTIONS).map((row) => {
    const functionName = ["", "functions"].includes(setting("g")) ? row.name : undefined;
    return make(
      "article",
      "card",
      ...neighbourhood(scale, row, actionsFor(row.name, functionName)),
    );
  });
  return () =>
    showContent(scale, make("div", "column", ...cards, leftOut(cards.length, report.rows.length)));
}
