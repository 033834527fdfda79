// The search box, and what the views say about a search. Its rule is in query/search.h.

/** Null if there is no search. */
const currentSearch = async () => (setting("q") ? backend.search(setting("q")) : null);

/** As call_tree_key() in the C, for the reports that give only a row's label. @param {string} label */
const keyOf = (label) =>
  new TextEncoder()
    .encode(label)
    .reduce((hash, byte) => Math.imul(hash ^ byte, 16777619) >>> 0, 2166136261);

/** Without a search, every label is. @param {Found | null} found @param {string} label */
const isFound = (found, label) => !found || found.keys.has(keyOf(label));

const ignoreCaseLink = () =>
  !setting("q").startsWith("(?i)") && link({ q: `(?i)${setting("q")}` }, "Ignore case");

/** What a view that lists only the matches shows if there are none. @param {string} what it looked at */
const noMatch = (what = "function") =>
  message(
    `No ${what} matches “${setting("q")}”`,
    what === "function" && make("p", "muted", about.searchRule),
    make("div", "actions", ignoreCaseLink(), link({ q: null }, "Clear the search")),
  );

/**
 * The same for a picture, which stays in sight.
 * @param {Found | null} found @param {number} count of the matches that it draws
 * @param {number} at the one that Enter has come to, or -1 @returns {Child[]}
 */
function matchNote(found, count, at) {
  if (!found) return [];
  if (!found.any) return ["No function matches.", ignoreCaseLink()];
  const canFocus = !stored && !settings("f").length;
  return [
    !count
      ? "No match is drawn here."
      : at < 0
        ? `${count.toLocaleString("en-US")} drawn; Enter steps through them.`
        : `${at + 1} of ${count.toLocaleString("en-US")}.`,
    canFocus && link({ f: asPattern(setting("q")), z: null }, "Focus on them"),
  ];
}

/** A search that stands for itself would be an error as a filter. @param {string} text */
const asPattern = (text) => (readPattern(text) ? text : quoted(text));

/** The place after `at` among `count`, round and round. @param {number} at or -1 @param {1 | -1} direction @param {number} count */
const nextPlace = (at, direction, count) =>
  at < 0 ? (direction > 0 ? 0 : count - 1) : (at + direction + count) % count;

async function loadMatches() {
  // The view says what is wrong, if anything is.
  const found = state.view === "tags" ? null : await currentSearch().catch(() => null);
  const bound = found?.isExact ? "" : found?.scale.diff === "none" && !isOn("mean") ? "≥ " : "≈ ";
  const share = found && (found.any ? bound + shareOf(found.scale, found.value) : "none");
  return () => fill(part("matches"), share);
}

/** @param {1 | -1} direction */
async function stepThroughMatches(direction) {
  await rendered;
  if (setting("q")) currentView().step?.(direction);
}

/** Hands the keyboard from the search box to the view. */
function leaveSearch() {
  part("search").blur();
  /** @type {HTMLElement | null} */
  const target =
    document.querySelector("#view .selected a") ??
    document.querySelector("#view [tabindex], #view tbody a");
  target?.focus({ preventScroll: true });
}

function setUpSearch() {
  const search = control("search");
  function apply() {
    if (search.value === setting("q")) return;
    const choosing = ["peek", "source", "disasm"].includes(state.view);
    // One entry in the history for a search, and not one for each letter.
    go(
      { q: search.value, ...(choosing && { fn: null, p: null }) },
      Boolean(setting("q") && search.value),
    );
  }
  // Letters that are typed while an answer is on its way make one search after it.
  search.oninput = () => rendered.then(apply);
  search.onkeydown = (event) => {
    if (!["Enter", "ArrowDown", "Escape"].includes(event.key) || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    apply();
    if (event.key === "Enter") stepThroughMatches(event.shiftKey ? -1 : 1);
    else leaveSearch();
  };
  for (const rule of document.querySelectorAll(".search-rule")) fill(rule, about.searchRule);
}
