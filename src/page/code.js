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
      make("div", "figures", figure(scale, "Total", cum), figure(scale, "Self", flat)),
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

/** A selected row may be a line or an address, while these views take a function. */
async function functionPattern() {
  if (!setting("fn") || ["", "functions"].includes(setting("g"))) return subjectPattern();
  const { matched } = await backend.matched(subjectPattern());
  return exactly(matched.function || setting("fn"));
}

/** @param {"source" | "disasm"} kind */
async function loadCode(kind) {
  const p = await functionPattern();
  if (!p) return loadChooser();
  /** @type {{scale: Scale, count: number, routines: Routine[]}} */
  const { scale, count, routines } = await askJson(kind, { p });
  const cards = routines.map((routine) => routineCard(scale, routine));
  return () => {
    showContent(scale, make("div", "column wide", ...cards, leftOut(cards.length, count)));
    cards[0].querySelector(".hottest")?.scrollIntoView({ block: "nearest" });
  };
}
