// A program for Node.js to record: node catalog.js ROUNDS. It keeps what it makes.
const fs = require("node:fs");

const kept = (globalThis.kept = []);
let seed = 1;

function random(limit) {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}

function describe() {
  const items = Array.from({ length: 12 }, () => ({ id: random(9999), name: `item${random(99)}` }));
  items.sort((a, b) => a.id - b.id);
  kept.push(JSON.stringify(items));
  return fs.statSync(__filename).size;
}

// These call each other at random, so that the stacks are many.
const parse = (depth) => route(depth) + 1;
const check = (depth) => route(depth) + 2;
const render = (depth) => route(depth) + 3;

function route(depth) {
  return depth ? [parse, check, render][random(3)](depth - 1) : describe();
}

for (let round = 0; round < Number(process.argv[2]); round++) route(random(12));
