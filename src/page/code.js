// Source and Disassembly: lines of text, each shaded by its share of the function's cost.

/** @param {Scale} scale @param {Routine} routine */
function routineCard(scale, { name, file, problem, flat, cum, lines }) {
  const hottest = lines.reduce((most, line) => Math.max(most, Math.abs(line[2])), 0);
  /** @param {number} value */
  const cell = (value) =>
    make("td", `number ${toneOf(scale, value)}`, value !== 0 && signedAmount(scale, value));
  const rows = lines.map(([place, self, total, text, remark]) => {
    const row = make(
      "tr",
      toneOf(scale, total),
      cell(self),
      cell(total),
      make("td", "number muted", place),
      make("td", "text", text),
      make("td", "muted", remark),
    );
    if (total) row.style.setProperty("--heat", `${6 + (28 * Math.abs(total)) / hottest}%`);
    row.classList.toggle("hottest", Math.abs(total) === hottest);
    return row;
  });
  const headings = ["Self", "Total", "", "", ""].map((title) => make("th", "number", title));
  return make(
    "article",
    "card",
    make(
      "header",
      "",
      make("div", "", make("h2", "name", name), make("div", "muted name", file)),
      make(
        "div",
        "figures",
        figure(scale, "Total", { value: cum }),
        figure(scale, "Self", { value: flat }),
      ),
    ),
    problem && make("p", "warning", problem),
    make(
      "div",
      "scrolls",
      make(
        "table",
        "code",
        make("thead", "", make("tr", "", ...headings)),
        make("tbody", "", ...rows),
      ),
    ),
  );
}

/** The reports behind these views take a pattern for functions, and not a search or a line. */
async function chosenFunctions() {
  const MOST_FUNCTIONS = 20;
  const subject = subjectQuery();
  if (subject.q) {
    const { rows, count } = await askNamed("top", { ...subject, g: "functions" }, unpackTop);
    const costliest = rows.toSorted((a, b) => largerFirst(a.cum, b.cum)).slice(0, MOST_FUNCTIONS);
    return { p: costliest.map(({ name }) => exactly(name.label)).join("|"), count };
  }
  if (!setting("fn") || ["", "functions"].includes(setting("g"))) return { p: subject.p, count: 0 };
  const { function: name } = await askJson("scale", subject);
  return { p: exactly(name || setting("fn")), count: 0 };
}

/** @param {"source" | "disasm"} kind */
async function loadCode(kind) {
  if (!hasSubject()) return loadChooser();
  const chosen = await chosenFunctions();
  /** @type {{scale: Scale, count: number, routines: Routine[]}} */
  const {
    scale,
    count = 0,
    routines = [],
  } = await askJson(chosen.p ? kind : "scale", { p: chosen.p });
  const cards = routines.map((routine) => routineCard(scale, routine));
  const rest = leftOut(cards.length, Math.max(count, chosen.count));
  return () => {
    if (showContent(scale, count ? make("div", "column wide", ...cards, rest) : noSubject()))
      cards[0]?.querySelector(".hottest")?.scrollIntoView({ block: "nearest" });
  };
}
