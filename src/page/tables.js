// The views that are tables: Top, Compare and Tags.

const MOST_ROWS = 500;

/** @param {number} shown @param {number} count */
const leftOut = (shown, count) =>
  shown < count &&
  make(
    "p",
    "footnote",
    `Showing ${shown} of ${counted(count, "function")}. Search to find the others.`,
  );

/**
 * @template Row
 * @typedef {{title: string, key: string, by(row: Row): number | string, cells(row: Row): Node[]}} Column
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
    typeof a === "string" ? a.localeCompare(String(b)) : Math.abs(Number(b)) - Math.abs(a);
  const shown = sorted
    ? rows.toSorted(
        (a, b) => sign * compare(sorted.by(a), sorted.by(b)) || compare(nameOf(a), nameOf(b)),
      )
    : rows;
  const headings = columns.flatMap((column) => {
    const { key, title } = column;
    const rising = (key === "name") === sign > 0;
    const properties = {
      className: key === "name" ? "" : "number",
      ariaSort: column !== sorted ? null : rising ? "ascending" : "descending",
    };
    const rest = column.cells(rows[0]).length - 1;
    return present([
      make("th", properties, link({ by: order === key ? `-${key}` : key }, title)),
      rest > 0 && make("th", { colSpan: rest }),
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

/** @param {string} fn @param {Child} before @param {Child[]} after */
const nameCell = (fn, before, ...after) =>
  make(
    "td",
    { className: "label", title: fn },
    make("div", "", before, clippedName(link({ fn }, fn)), ...after),
  );

/** @param {number} share @param {string} tone */
const gaugeCell = (share, tone) => make("td", "gauge", withBar(make("div", ""), share, tone));

/** A value, its share, and a bar. @param {Scale} scale @param {number} value */
const valueCells = (scale, value) => [
  make("td", `number ${value ? toneOf(scale, value) : "muted"}`, signedAmount(scale, value)),
  make("td", "number muted", value !== 0 && shareOf(scale, value)),
  gaugeCell(value / scale.total, toneOf(scale, value)),
];

async function loadTop() {
  const { scale, top } = await backend.top(searchPattern());
  if (!top.rows.length) return () => showContent(scale, noSamples());
  /** @type {Column<TopRow>[]} */
  const columns = [
    { title: "Self", key: "flat", by: (row) => row[1], cells: (row) => valueCells(scale, row[1]) },
    { title: "Total", key: "cum", by: (row) => row[2], cells: (row) => valueCells(scale, row[2]) },
    {
      title: "Name",
      key: "name",
      by: ([name]) => name,
      cells: ([fn, , , color]) => [nameCell(fn, swatch(color))],
    },
  ];
  const table = sortedTable(top.rows, columns, ([name]) => name, setting("sort"));
  return () =>
    showContent(scale, make("div", "", table, leftOut(table.tBodies[0].rows.length, top.count)));
}

/** @param {Change} change */
const relativeChange = ({ percent: size }) =>
  size === null ? "new" : `${size > 0 ? "+" : ""}${percent(size / 100)}`;

/** @param {Comparison} comparison @param {(value: number) => string} show */
function comparisonSummary({ total, noise, ...comparison }, show) {
  const methods = {
    runs: "from the spread between runs",
    sampling: "from the number of samples",
    exact: "as none: the counts are exact",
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
  /** @param {string} text @param {string} key */
  const toggle = (text, key) => !stored && checkbox(text, key);
  const verdict = total.beyond_noise || !total.difference ? "" : ", within noise";
  return make(
    "div",
    "summary",
    card("Old", show(total.old), counted(comparison.old.runs, "run")),
    card("New", show(total.new), counted(comparison.new.runs, "run")),
    card(
      "Difference",
      `${total.difference > 0 ? "+" : ""}${show(total.difference)}`,
      relativeChange(total) + verdict,
      total.verdict,
    ),
    make(
      "div",
      "notes",
      make(
        "span",
        "muted",
        `Rows show ${comparison.measure === "cum" ? "total" : "self"} cost. Noise is judged ${methods[noise]}.`,
      ),
      comparison.durations_differ &&
        !comparison.per_second &&
        make("span", "warning", "The durations differ, so rates may be fairer."),
      make(
        "div",
        "toggles",
        !stored && checkbox("With callees", "sort", "cum", "flat"),
        toggle("Per second", "persec"),
        toggle("Show noise", "noise"),
      ),
    ),
  );
}

async function loadComparison() {
  const { scale, comparison } = await backend.comparison();
  /** @param {number} value */
  const show = (value) => amount(scale, value) + (comparison.per_second && value ? "/s" : "");
  const matches = searchTest();
  const rows = comparison.rows.filter(({ name }) => matches(name));
  const largest = rows.reduce((most, row) => Math.max(most, Math.abs(row.difference)), 0);
  /** @type {Column<ComparedRow>[]} */
  const columns = [
    {
      title: "Old",
      key: "old",
      by: (row) => row.old,
      cells: (row) => [make("td", "number", show(row.old))],
    },
    {
      title: "New",
      key: "new",
      by: (row) => row.new,
      cells: (row) => [make("td", "number", show(row.new))],
    },
    {
      title: "Difference",
      key: "difference",
      by: (row) => row.difference,
      cells: ({ difference, verdict }) => [
        make("td", `number ${verdict}`, `${difference > 0 ? "+" : ""}${show(difference)}`),
        gaugeCell(difference / largest, verdict),
      ],
    },
    {
      title: "Change",
      key: "change",
      by: (row) => row.percent ?? Number.MAX_VALUE,
      cells: (row) => [
        make("td", `number ${row.verdict}`, row.status === "gone" ? "gone" : relativeChange(row)),
      ],
    },
    {
      title: "Name",
      key: "name",
      by: (row) => row.name,
      cells: ({ name, caller, verdict }) => [
        nameCell(
          name,
          null,
          verdict === "noise" && make("span", "badge", "noise"),
          caller && make("span", "name muted via", `via ${caller.name}`),
        ),
      ],
    },
  ];
  const { noise, nodefraction } = comparison.omitted;
  const omitted = [
    noise && `${counted(noise, "change")} within noise`,
    nodefraction && `${counted(nodefraction, "small row")}`,
  ].filter(Boolean);
  const table = rows.length
    ? sortedTable(rows, columns, (row) => row.name, "")
    : message(setting("q") ? "No change matches the search" : "Nothing changed beyond noise");
  const footnote =
    omitted.length > 0 && make("p", "footnote", `Not shown: ${omitted.join(" and ")}.`);
  return () =>
    showContent(scale, make("div", "", comparisonSummary(comparison, show), table, footnote));
}

/** What -tagfocus takes to choose one value. A number with a unit stands for itself. @param {string} key @param {string} value */
const tagTest = (key, value) =>
  `${key}=${/^-?\d+[a-zA-Z]*$/.test(value) ? value : exactly(value).replaceAll(",", "\\x2c")}`;

async function loadTags() {
  /** @type {{scale: Scale, report: Tags}} */
  const { scale, report } = await askReport("tags");
  const matches = searchTest();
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
        : message("No labels", make("p", "muted", "None of these samples has a label to show.")),
    );
}
