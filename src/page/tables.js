// Tables, and the views that are little more: Top and Tags.

const MOST_ROWS = 500;

/** @param {number} shown @param {number} count */
const leftOut = (shown, count) =>
  shown < count &&
  make("p", "footnote", `Showing ${shown} of ${counted(count, "row")}. Search to find the others.`);

/**
 * @template Row
 * @typedef {{title: Child, key: string, by(row: Row): number | string, cells(row: Row): HTMLElement[]}} Column
 */

/**
 * A table in which a click on a heading sorts, and one on a row selects its function.
 * @template Row
 * @param {Row[]} rows @param {Column<Row>[]} columns @param {(row: Row) => string} nameOf
 * @param {string} usual the key to sort by unless the URL's `by` has one; with "-" it is reversed
 */
function sortedTable(rows, columns, nameOf, usual) {
  const order = setting("by") || usual;
  const sorted = columns.find(({ key }) => key === order.replace("-", ""));
  const sign = order.startsWith("-") ? -1 : 1;
  /** @param {number | string} a @param {number | string} b */
  const compare = (a, b) =>
    typeof a === "string" ? inOrder(a, String(b)) : largerFirst(a, Number(b));
  const shown = sorted
    ? rows.toSorted(
        (a, b) => sign * compare(sorted.by(a), sorted.by(b)) || compare(nameOf(a), nameOf(b)),
      )
    : rows;
  const headings = columns.flatMap((column) => {
    const { key, title } = column;
    const [first, ...rest] = column.cells(rows[0]);
    const rising = (key === "name") === sign > 0;
    const properties = {
      className:
        key === "name" ? "" : first.classList.contains("extra") ? "number extra" : "number",
      ariaSort: column !== sorted ? null : rising ? "ascending" : "descending",
    };
    return present([
      make("th", properties, link({ by: order === key ? `-${key}` : key }, title)),
      ...rest.map(({ classList }) => make("th", classList.contains("extra") ? "extra" : "")),
    ]);
  });
  const body = shown
    .slice(0, Number(setting("n")) > 0 ? Number(setting("n")) : MOST_ROWS)
    .map((row) => {
      const fn = nameOf(row);
      const onclick = (/** @type {MouseEvent} */ event) =>
        event.target instanceof HTMLAnchorElement || go({ fn });
      return make(
        "tr",
        { className: fn === setting("fn") ? "selected" : "", onclick },
        ...columns.flatMap((column) => column.cells(row)),
      );
    });
  return make(
    "table",
    "rows",
    make("thead", "", make("tr", "", ...headings)),
    make("tbody", "", ...body),
  );
}

/** Selects the next row of the table in sight. @param {1 | -1} direction */
function stepRows(direction) {
  const rows = [...part("view").querySelectorAll("tbody tr")];
  const at = rows.findIndex((row) => row.classList.contains("selected"));
  const row = rows[nextPlace(at, direction, rows.length)];
  row?.scrollIntoView({ block: "nearest" });
  if (row instanceof HTMLElement) row.click();
}

/** @param {string} fn @param {Child} before @param {Child[]} after */
const nameCell = (fn, before, ...after) =>
  make(
    "td",
    { className: "label", title: fn },
    make("div", "", before, clippedName(link({ fn }, fn)), ...after),
  );

/** @type {Column<{name: string}>} */
const nameColumn = {
  title: "Name",
  key: "name",
  by: ({ name }) => name,
  cells: ({ name }) => [nameCell(name, null)],
};

/** @param {string} caption @param {string} value @param {string} note */
const card = (caption, value, note, tone = "") =>
  make(
    "div",
    "figure card",
    make("span", "caption", caption),
    make("b", tone, value),
    make("span", "muted", note),
  );

/** What heads a table. @param {Child[]} cards @param {Child[]} notes a line each @param {Child[]} controls */
const summaryBar = (cards, notes, controls) =>
  make(
    "div",
    "summary",
    ...cards,
    make(
      "div",
      "notes muted",
      ...present(notes).map((note) => make("div", "", note)),
      make("div", "toggles", ...controls),
    ),
  );

/** @param {number} share @param {string} tone */
const gaugeCell = (share, tone) => make("td", "gauge extra", withBar(make("div", ""), share, tone));

/** A value, its share, and a bar. @param {Scale} scale @param {number} value */
const valueCells = (scale, value) => [
  make("td", `number ${value ? toneOf(scale, value) : "muted"}`, signedAmount(scale, value)),
  make("td", "number muted extra", value !== 0 && shareOf(scale, value)),
  gaugeCell(value / scale.total, toneOf(scale, value)),
];

/** The rows at hand are the costliest by each measure, so any other order is only among those. @param {TopTable} top @param {number} shown */
function topFootnote({ rows, count, isPartial }, shown) {
  const isByCost = ["", "flat", "cum"].includes(setting("by"));
  const note = isPartial
    ? "This file holds only the costliest rows, so more may match."
    : !isByCost &&
      rows.length < count &&
      `In this order, of only the costliest ${counted(rows.length, "row")}.`;
  return [leftOut(shown, count), note && make("p", "footnote", note)];
}

async function loadTop() {
  const top = await backend.top(setting("q"));
  const { scale, rows } = top;
  if (!rows.length) return () => showContent(scale, setting("q") ? noMatch() : noSamples());
  /** @param {string} title @param {"flat" | "cum"} key @returns {Column<TopRow>} */
  const costColumn = (title, key) => ({
    title,
    key,
    by: (row) => row[key],
    cells: (row) => valueCells(scale, row[key]),
  });
  /** @type {Column<TopRow>[]} */
  const columns = [
    costColumn("Self", "flat"),
    costColumn("Total", "cum"),
    {
      title: "Name",
      key: "name",
      by: ({ name }) => name.label,
      cells: ({ name }) => [nameCell(name.label, swatch(name.color))],
    },
  ];
  const table = sortedTable(rows, columns, ({ name }) => name.label, setting("sort"));
  const notes = topFootnote(top, table.tBodies[0].rows.length);
  return () => showContent(scale, make("div", "", table, ...notes));
}

/** What -tagfocus takes to choose one value. A number with a unit stands for itself. @param {string} key @param {string} value */
const tagTest = (key, value) =>
  `${key}=${/^-?\d+[a-zA-Z]*$/.test(value) ? value : exactly(value).replaceAll(",", "\\x2c")}`;

async function loadTags() {
  /** @type {{scale: Scale, report: Tags}} */
  const { scale, report } = await askReport("tags");
  const matches = matcherFor(setting("q"), []);
  const cards = report.tags.map(({ key, total, values }) => {
    const found = values.filter(({ value }) => matches(`${key}=${value}`));
    const rows = found.slice(0, MOST_CALLS).map(({ value, total: cost }) => {
      // A rounded size such as 1.12kB is no one value of the label.
      const name = /^\d+\.\d+[a-zA-Z]+$/.test(value)
        ? value
        : link(
            { view: "flamegraph", tf: [...settings("tf"), tagTest(key, value)], z: null, q: null },
            value,
          );
      return make("tr", "", ...valueCells(scale, cost), make("td", "name", name));
    });
    const split = link(
      { view: "flamegraph", tagroot: key, z: null, q: null },
      "Split the flame graph by it",
    );
    const heading = make(
      "header",
      "",
      make("h2", "name", key),
      make("span", "muted", signedAmount(scale, total)),
      make("div", "actions", split),
    );
    const more =
      found.length > rows.length && make("p", "footnote", `and ${found.length - rows.length} more`);
    return (
      rows.length > 0 &&
      make("article", "card", heading, make("table", "rows", make("tbody", "", ...rows)), more)
    );
  });
  return () =>
    showContent(
      scale,
      cards.some(Boolean)
        ? make("div", "column", ...cards)
        : cards.length
          ? noMatch("label")
          : message("No labels", make("p", "muted", "None of these samples has a label to show.")),
    );
}
