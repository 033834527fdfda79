// The script inside the SVG that -flamegraph writes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HOSTILE, open, report, save, shows } from "./support.js";

const stacks = `main;run;run 60\nmain;parse;run 10\nmain;parse;${HOSTILE} 30\n`;
const url = report("flame.svg", "-flamegraph", save("stacks.folded", stacks));

/** The width of each frame in sight, as a percentage. */
const widths = (page) =>
  page.$$eval("#frames g:not(.hidden) rect", (rects) =>
    rects.map((rect) =>
      Math.round((100 * rect.width.baseVal.value) / rects[0].width.baseVal.value),
    ),
  );

test("a click zooms, and the zoom can be reset", async (t) => {
  const page = await open(t, url);
  await page.click("text:text-is('parse')");
  assert.deepEqual(await widths(page), [100, 100, 100, 75, 25]);
  await page.click("#controls tspan:first-child");
  assert.deepEqual(await widths(page), [100, 100, 60, 60, 40, 30, 10]);
});

test("search counts a recursive match once", async (t) => {
  const page = await open(t, url);
  page.on("dialog", (dialog) => dialog.accept("^r.n$"));
  await page.click("#controls tspan:last-child");
  await shows(page, "#matched", /matches 70.0%$/);
  assert.equal(await page.locator(".match").count(), 3);
});

test("hovering gives details, in which a name stays text", async (t) => {
  const page = await open(t, url);
  await page.hover("#frames g:nth-child(6)");
  await shows(page, "#details", /^30 \(30.00%\)/);
  assert((await page.textContent("#details")).endsWith(HOSTILE));
  assert.equal(await page.locator("script").count(), 1);
});
