// The names that name_list.c writes: fitting them into frames, and searching them. The SVG and the
// page share this.

/** @param {PackedNames} packed @param {string[]} texts @returns {Name[]} */
const unpackNames = ({ names }, texts) =>
  names.map(([label, short, bare, key, color]) => ({
    label: texts[label],
    short: texts[short],
    bare: texts[bare],
    key,
    color,
  }));

/** How many cells of a fixed-width font a character takes, at most. @param {string} character */
const cellsOf = (character) => (/\p{M}/u.test(character) ? 0 : character < "\u1100" ? 1 : 2);

/** As much of the start of `text` as fits. @param {string} text @param {number} room in cells */
function textHead(text, room) {
  if (/^[ -~]*$/.test(text)) return text.slice(0, room);
  let end = 0;
  for (const character of text) {
    if ((room -= cellsOf(character)) < 0) break;
    end += character.length;
  }
  return text.slice(0, end);
}

/** The fullest form of a name that fits, as in flamegraph.c. @param {Name} name @param {number} room */
function fittingLabel({ label, short, bare }, room) {
  const whole = [label, short, bare].find((text) => textHead(text, room) === text);
  return whole ?? `${textHead(bare, room - 1)}…`;
}

/**
 * The names with a frame that a search matches, and of those the ones with no other frame. Only
 * their cost is sure to belong to the search. Without origins it can go only by the labels.
 * @param {string} source @param {PackedNames} packed @param {Name[]} names @param {string[]} texts
 */
function searchNames(source, { origins, names: packed }, names, texts) {
  const matches = matcherFor(source, texts);
  /** @type {boolean[]} */
  const verdicts = [];
  /** @type {Set<Name>[]} */
  const [found, missed] = [new Set(), new Set()];
  for (const [place, ...parts] of origins ?? packed.map(([label], at) => [at, label])) {
    const matched = parts.some((text) => (verdicts[text] ??= matches(texts[text])));
    (matched ? found : missed).add(names[place]);
  }
  const sure = new Set([...found].filter((name) => !missed.has(name)));
  return { found, sure, isExact: origins !== undefined && sure.size === found.size };
}
