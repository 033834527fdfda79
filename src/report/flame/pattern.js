// RE2 patterns, for the files that have no server to ask: the SVG and the -html page.
//
// JavaScript's own expressions have another syntax, and some take exponential time. Here they only
// test single characters and assertions. A pattern is a function from the places in a text at which
// a match may start to those at which it then ends, so its time is a polynomial of the length.
"use strict";

/**
 * Null stands for every place.
 * @typedef {(text: string, from: Set<number> | null) => Set<number> | null} Step
 */

/** @type {Record<string, string>} */
const NAMED_CLASSES = {
  alnum: "0-9A-Za-z",
  alpha: "A-Za-z",
  ascii: "\\0-\\x7f",
  blank: "\\t ",
  cntrl: "\\0-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-/:-@[-`{-~",
  space: "\\t-\\r ",
  upper: "A-Z",
  word: "\\w",
  xdigit: "0-9A-Fa-f",
};

/** @param {string} source @param {string} flags @returns {Step} */
function atomStep(source, flags) {
  const [here, anywhere] = ["y", "g"].map((mode) => new RegExp(source, `u${mode}${flags}`));
  return (text, from) => {
    const ends = new Set();
    if (!from)
      for (const found of text.search(anywhere) < 0 ? [] : text.matchAll(anywhere))
        ends.add(found.index + found[0].length);
    for (const place of from ?? []) {
      here.lastIndex = place;
      if (here.test(text)) ends.add(here.lastIndex);
    }
    return ends;
  };
}

/** @param {Step[]} steps @returns {Step} */
const sequenceStep = (steps) => (text, from) => {
  for (let i = 0; i < steps.length && from?.size !== 0; i++) from = steps[i](text, from);
  return from;
};

/** @param {Step[]} steps @returns {Step} */
const choiceStep = (steps) => (text, from) => {
  const ends = steps.map((step) => step(text, from));
  return ends.includes(null) ? null : new Set(ends.flatMap((each) => [...(each ?? [])]));
};

/** @param {Step} step @param {number} least @param {number} most @returns {Step} */
function repeatStep(step, least, most) {
  const required = sequenceStep(Array(least).fill(step));
  return (text, from) => {
    const ends = required(text, from);
    if (!ends) return null;
    const reached = new Set(ends);
    for (let count = least, fresh = [...ends]; count < most && fresh.length; count++) {
      fresh = [...(step(text, new Set(fresh)) ?? [])].filter((place) => !reached.has(place));
      for (const place of fresh) reached.add(place);
    }
    return reached;
  };
}

/** @param {number} code */
const codeSource = (code) => `\\u{${code.toString(16)}}`;

/** Its methods throw on what RE2 refuses. */
class PatternReader {
  /** Those in force, of "i", "m" and "s". */
  flags = "";

  /** @param {string} text */
  constructor(text) {
    // Quoted text becomes escapes, which can then be read like any others.
    this.rest = text.replace(/\\Q(.*?)(?:\\E|$)|\\./gsu, (escape, literal) =>
      literal === undefined ? escape : literal.replace(/[!-/:-@[-`{-~]/g, "\\$&"),
    );
  }

  /** @param {RegExp} token */
  take(token) {
    const found = token.exec(this.rest);
    if (found) this.rest = this.rest.slice(found[0].length);
    return found;
  }

  /** @param {RegExp} token */
  expect(token) {
    const found = this.take(token);
    if (!found) throw new SyntaxError(this.rest);
    return found;
  }

  character() {
    const [, octal, hex, control, plain] = this.expect(
      /^(?:\\(0[0-7]{0,2}|[1-7][0-7]{1,2})|\\x([\da-fA-F]{2}|\{[\da-fA-F]+\})|\\([atnvfr])|(\\[^\p{L}\d]|[^\\]))/u,
    );
    if (octal) return codeSource(parseInt(octal, 8));
    if (hex) return codeSource(parseInt(hex.replace("{", ""), 16));
    if (control) return codeSource(7 + "abtnvfr".indexOf(control));
    return codeSource(Number(plain.replace(/^\\/, "").codePointAt(0)));
  }

  /** An escape that stands for a set of characters, if one is next. */
  escapedSet() {
    const [plain] = this.take(/^\\[dDsSwW]/) ?? [];
    if (plain) return plain;
    const [, letter, not, long, short] = this.take(/^\\([pP])(?:\{(\^?)(\w+)\}|(\w))/) ?? [];
    if (!letter) return undefined;
    const name = long?.length > 3 || long === "Han" ? `Script=${long}` : (long ?? short);
    return `\\${(letter === "P") === !not ? "P" : "p"}{${name}}`;
  }

  /** What follows an opening bracket. */
  characterClass() {
    const negated = this.take(/^\^/);
    const members = [];
    do {
      const [, not, name] = this.take(/^\[:(\^?)([a-z]+):\]/) ?? [];
      if (name && !Object.hasOwn(NAMED_CLASSES, name)) throw new SyntaxError(name);
      const set = name ? `${not}${NAMED_CLASSES[name]}` : this.escapedSet();
      members.push(set ?? this.character() + (this.take(/^-(?!\])/) ? `-${this.character()}` : ""));
    } while (!this.take(/^\]/));
    const any = members.map((member) => `[${member}]`).join("|");
    return negated ? `(?!${any})[^]` : any;
  }

  /** @param {string} changes such as "i-s" */
  setFlags(changes) {
    const [on, off = ""] = changes.split("-");
    const isSet = (/** @type {string} */ flag) =>
      (this.flags + on).includes(flag) && !off.includes(flag);
    this.flags = [..."ims"].filter(isSet).join("");
  }

  /** @returns {Step} */
  operand() {
    const group = this.take(/^\((?:\?([imsU-]*):|\?P?<\w+>)?/);
    if (group) {
      const outside = this.flags;
      this.setFlags(group[1] ?? "");
      const inside = this.choice();
      this.expect(/^\)/);
      this.flags = outside;
      return inside;
    }
    if (this.repetition()) throw new SyntaxError("nothing to repeat");
    const [special] = this.take(/^(?:[.^$]|\\[bBAz])/) ?? [];
    const source =
      special?.replace("\\A", "(?<![^])").replace("\\z", "(?![^])") ??
      (this.take(/^\[/) ? this.characterClass() : (this.escapedSet() ?? this.character()));
    return atomStep(source, this.flags);
  }

  /** The least and the most times, if a repetition is next. */
  repetition() {
    const [found, sign, least, comma, most] = this.take(/^(?:([*+?])|\{(\d+)(,?)(\d*)\})\??/) ?? [];
    if (!found) return undefined;
    if (sign) return [sign === "+" ? 1 : 0, sign === "?" ? 1 : Infinity];
    const bounds = [Number(least), comma && !most ? Infinity : Number(most || least)];
    if (bounds[0] > bounds[1] || Number(most || least) > 1000) throw new SyntaxError(found);
    return bounds;
  }

  choice() {
    const alternatives = [];
    do {
      const steps = [];
      while (!/^(?:[|)]|$)/.test(this.rest)) {
        const flags = this.take(/^\(\?([imsU-]*)\)/);
        if (flags) {
          this.setFlags(flags[1]);
          continue;
        }
        const [operand, times] = [this.operand(), this.repetition()];
        steps.push(times ? repeatStep(operand, times[0], times[1]) : operand);
      }
      alternatives.push(sequenceStep(steps));
    } while (this.take(/^\|/));
    return alternatives.length > 1 ? choiceStep(alternatives) : alternatives[0];
  }
}

/** @typedef {(text: string) => boolean} Matcher */

/** Null if the text is not a pattern. @param {string} source @returns {Matcher | null} */
function readPattern(source) {
  try {
    const reader = new PatternReader(source);
    const step = reader.choice();
    return reader.rest ? null : (text) => step(text, null)?.size !== 0;
  } catch {
    return null;
  }
}

/**
 * The same rule as in util/pattern.c and query/search.c. Text that is no pattern may be a pasted
 * name that occurs in `known`, perhaps anchored and among alternatives, or else stands for itself.
 * @param {string} source @param {string[]} known @returns {Matcher}
 */
function matcherFor(source, known) {
  /** @param {string} part */
  function patternOrName(part) {
    const [, start, name, end] = /^(\^?)(.*?)(\$?)$/s.exec(part) ?? [];
    const isKnown = () => known.some((text) => text.includes(name));
    return readPattern(part) ?? (isKnown() ? readPattern(`${start}\\Q${name}\\E${end}`) : null);
  }
  const whole = patternOrName(source);
  const parts = whole ? [whole] : source.split("|").map(patternOrName);
  if (parts.includes(null)) return (text) => text.includes(source);
  return (text) => parts.some((matches) => matches?.(text));
}
