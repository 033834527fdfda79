// The Compare view: old against new, and what is beyond noise.

/** @param {Scale} scale @param {number} value */
const growth = (scale, value) => `${value > 0 ? "+" : ""}${amount(scale, value)}`;

/** @param {Change} change */
const relativeChange = ({ percent: size }) =>
  size === null ? "new" : `${size > 0 ? "+" : ""}${percent(size / 100)}`;

/** @param {Scale} scale @param {Comparison} comparison */
const comparedScale = (scale, { per_second }) => ({ ...scale, per: per_second ? "/s" : "" });

/**
 * A diff subtracts sums, while a comparison may be of means, rates or normalized values. This gives
 * each side of the calls the factor that its total has there. Null if the sides are not known.
 * @param {Neighbourhoods} calls @returns {Promise<Neighbourhoods | null>}
 */
async function asCompared(calls) {
  const { scale, comparison } = await backend.comparison();
  if (!calls.sides)
    return comparison.per_second || comparison.old.runs + comparison.new.runs > 2 ? null : calls;
  const [oldSum, newSum] = calls.sides;
  const [oldFactor, newFactor] = [
    oldSum && comparison.total.old / oldSum,
    newSum && comparison.total.new / newSum,
  ];
  /** @template {Cost} T @param {T} cost */
  function convert(cost) {
    const old = cost.old ?? 0;
    return {
      ...cost,
      old: old * oldFactor,
      value: (old + cost.value) * newFactor - old * oldFactor,
    };
  }
  return {
    ...calls,
    scale: { ...comparedScale(scale, comparison), total: calls.scale.total * oldFactor },
    rows: calls.rows.map(({ name, flat, cum, callers, callees }) => ({
      name,
      flat: convert(flat),
      cum: convert(cum),
      callers: callers.map(convert),
      callees: callees.map(convert),
    })),
  };
}

/** @param {Scale} scale @param {Comparison} comparison */
function comparisonSummary(scale, { total, noise, ...comparison }) {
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
    card("Old", amount(scale, total.old), counted(comparison.old.runs, "run")),
    card("New", amount(scale, total.new), counted(comparison.new.runs, "run")),
    card(
      "Difference",
      growth(scale, total.difference),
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

/** @param {Scale} scale @param {ComparedRow[]} rows @returns {Column<ComparedRow>[]} */
function comparisonColumns(scale, rows) {
  const largest = rows.reduce((most, row) => Math.max(most, Math.abs(row.difference)), 0);
  return [
    {
      title: "Old",
      key: "old",
      by: (row) => row.old,
      cells: (row) => [make("td", "number extra", amount(scale, row.old))],
    },
    {
      title: "New",
      key: "new",
      by: (row) => row.new,
      cells: (row) => [make("td", "number extra", amount(scale, row.new))],
    },
    {
      title: "Difference",
      key: "difference",
      by: (row) => row.difference,
      cells: ({ difference, verdict }) => [
        make("td", `number ${verdict}`, growth(scale, difference)),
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
}

/** @param {Comparison} comparison */
function omissions({ omitted }) {
  const parts = present([
    omitted.noise > 0 && `${counted(omitted.noise, "change")} within noise`,
    omitted.nodefraction > 0 && counted(omitted.nodefraction, "small row"),
    omitted.drop_negative > 0 && `${counted(omitted.drop_negative, "row")} that shrank`,
  ]);
  return parts.length > 0 && make("p", "footnote", `Not shown: ${parts.join(", ")}.`);
}

async function loadComparison() {
  const [{ scale, comparison }, found] = await Promise.all([backend.comparison(), currentSearch()]);
  const shownScale = comparedScale(scale, comparison);
  const rows = comparison.rows.filter(({ name }) => isFound(found, name));
  const table =
    rows.length > 0 &&
    sortedTable(rows, comparisonColumns(shownScale, rows), (row) => row.name, "");
  const body = table
    ? [table, leftOut(table.tBodies[0].rows.length, rows.length)]
    : [
        found && !found.any
          ? noMatch()
          : message(`Nothing ${found ? "that matches the search " : ""}changed beyond noise`),
      ];
  const summary = comparisonSummary(shownScale, comparison);
  return () => showContent(scale, make("div", "", summary, ...body, omissions(comparison)));
}
