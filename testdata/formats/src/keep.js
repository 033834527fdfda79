// Holds on to memory in two functions, about three to one.
/** @param {number} count */
function large(count) {
  return Array.from({ length: count }, () => new Array(3000).fill(0));
}

/** @param {number} count */
function small(count) {
  return Array.from({ length: count }, () => new Array(1000).fill(0));
}

Object.assign(globalThis, { kept: [large(500), small(500)] });
