// Values as text, in the units that the text reports use.

/** @param {Scale} scale @param {number} value a stored one */
function amount(scale, value) {
  const size = Math.abs(value * scale.factor);
  const unit = scale.units.findLast((each) => each.size <= size) ?? scale.units[0];
  const number = Number((size / unit.size).toFixed(2));
  return number
    ? `${value < 0 ? "−" : ""}${number.toLocaleString("en-US")}${unit.symbol}${scale.per ?? ""}`
    : "0";
}

/** @param {Scale} scale @param {number} value */
const plusSign = (scale, value) => (scale.diff !== "none" && value > 0 ? "+" : "");

/** The same, but signed in a diff. @param {Scale} scale @param {number} value */
const signedAmount = (scale, value) => plusSign(scale, value) + amount(scale, value);

/** Always signed, unless it rounds to nothing. @param {Scale} scale @param {number} value */
const growth = (scale, value) => amount(scale, value).replace(/^(?=\d)(?!0$)/, "+");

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
function applied(scale) {
  const [total, whole, kept] = [scale.total, scale.whole, scale.kept].map((n) => n * scale.factor);
  return { ...scale, total, whole, kept, factor: 1 };
}

/** @param {Cost} cost */
const noveltyOf = ({ value, old }) =>
  old === undefined || !value ? "" : !old ? "new" : value === -old ? "vanished" : "";

/** Both sides of a diff, if they are known. @param {Scale} scale @param {Cost} cost */
function sidesOf(scale, cost) {
  const { value, old } = cost;
  if (old === undefined || (!old && !value)) return "";
  const change = noveltyOf(cost) || plusSign(scale, value) + percent(value / old);
  return `${amount(scale, old)} → ${amount(scale, old + value)} (${change})`;
}

/** A caption over a value and its share. @param {Scale} scale @param {string} caption @param {Cost} cost */
const figure = (scale, caption, cost) =>
  make(
    "div",
    "figure",
    make("span", "caption", caption),
    make("b", toneOf(scale, cost.value), signedAmount(scale, cost.value)),
    make("span", "muted", shareOf(scale, cost.value)),
    make("div", "muted sides", sidesOf(scale, cost)),
  );

/** @param {number} a @param {number} b */
const largerFirst = (a, b) => Math.abs(b) - Math.abs(a);

/** Not by the locale, so that ties fall as in the text reports. @param {string} a @param {string} b */
const inOrder = (a, b) => Number(a > b) - Number(a < b);

/** @param {number} count @param {string} noun */
const counted = (count, noun) =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

/** "main.go:12", or as much of it as is known. @param {Omit<CodePlace, "function">} place */
const placeText = ({ file, line }) =>
  file && `${file.replace(/.*\//, "")}${line ? `:${line}` : ""}`;
