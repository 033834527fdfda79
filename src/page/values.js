// Values as text, in the units that the text reports use.

/** @param {Scale} scale @param {number} value a stored one */
function amount(scale, value) {
  const size = Math.abs(value * scale.factor);
  const unit = scale.units.findLast((each) => each.size <= size) ?? scale.units[0];
  const number = Number((size / unit.size).toFixed(2));
  return number ? `${value < 0 ? "−" : ""}${number.toLocaleString("en-US")}${unit.symbol}` : "0";
}

/** @param {Scale} scale @param {number} value */
const plusSign = (scale, value) => (scale.diff !== "none" && value > 0 ? "+" : "");

/** The same, but signed in a diff. @param {Scale} scale @param {number} value */
const signedAmount = (scale, value) => plusSign(scale, value) + amount(scale, value);

/** @param {number} fraction */
function percent(fraction) {
  const size = Math.abs(fraction) * 100;
  if (!size || !Number.isFinite(size)) return "0%";
  const digits = size < 0.01 ? "<0.01" : size.toFixed(size < 9.995 ? 2 : size < 99.95 ? 1 : 0);
  return `${fraction < 0 ? "−" : ""}${digits}%`;
}

/** @param {Scale} scale @param {number} value */
const shareOf = (scale, value) => plusSign(scale, value) + percent(value / scale.total);

/** The class that colours a value in a diff. @param {Scale} scale @param {number} value */
const toneOf = (scale, value) =>
  scale.diff === "none" || !value ? "" : value > 0 ? "grew" : "shrank";

/** For the reports' own JSON, whose values have had the factor applied. @param {Scale} scale */
const applied = (scale) => ({ ...scale, total: scale.total * scale.factor, factor: 1 });

/** A caption over a value and its share. @param {Scale} scale @param {string} caption @param {number} value */
const figure = (scale, caption, value) =>
  make(
    "div",
    "figure",
    make("span", "caption", caption),
    make("b", toneOf(scale, value), signedAmount(scale, value)),
    make("span", "muted", shareOf(scale, value)),
  );

/** @param {number} count @param {string} noun */
const counted = (count, noun) =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
