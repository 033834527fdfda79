// Zooming and searching in the SVG that flamegraph.c writes.
"use strict";
(() => {
  const MARGIN = 16;
  const TEXT_INSET = 4;
  const CHARACTER_WIDTH = 6.65;

  /** @param {string} id */
  const part = (id) => /** @type {Element} */ (document.getElementById(id));
  /** @param {string} tag @param {Element} parent */
  const add = (tag, parent) =>
    parent.appendChild(document.createElementNS(parent.namespaceURI, tag));

  /**
   * @typedef {{group: Element, rect: Element, name: string, numbers: string, x: number,
   *   width: number, row: number, thin: boolean}} SvgFrame
   */

  /** In reading order: the frames inside one follow it. @type {SvgFrame[]} */
  const frames = [...part("frames").children].map((group) => {
    const [title, rect] = group.children;
    const [name, numbers] = String(title.textContent).split("\n");
    const [x, width] = ["x", "width"].map((attribute) => Number(rect.getAttribute(attribute)));
    const row = Number(group.getAttribute("data-row"));
    return { group, rect, name, numbers, x, width, row, thin: group.classList.contains("thin") };
  });
  if (!frames.length) return;
  const [root] = frames;
  let query = "";

  /** @param {SvgFrame} frame @param {number} x @param {number} width */
  function place(frame, x, width) {
    frame.rect.setAttribute("x", String(x));
    frame.rect.setAttribute("width", String(width));
    frame.rect.setAttribute("stroke", width > 3 ? "#fff" : "none");
    const room = Math.floor((width - 2 * TEXT_INSET) / CHARACTER_WIDTH);
    frame.group.querySelector("text")?.remove();
    if (room < 3 || frame.thin) return;
    const name = frame.name.length <= room ? frame.name : frame.name.replace(/^[^([<]*\//, "");
    const text = add("text", frame.group);
    text.setAttribute("x", String(x + TEXT_INSET));
    text.setAttribute("y", String(Number(frame.rect.getAttribute("y")) + 12));
    text.textContent = name.length <= room ? name : `${name.slice(0, room - 1)}…`;
  }

  /** @param {SvgFrame} target */
  function zoom(target) {
    const index = frames.indexOf(target);
    const scale = root.width / Math.max(target.width, 0.01);
    for (const { group } of frames) group.classList.add("hidden");
    for (let i = index, row = target.row; row >= 0; i--) {
      if (frames[i].row !== row) continue;
      frames[i].group.classList.remove("hidden");
      frames[i].group.classList.toggle("above", row-- < target.row);
      place(frames[i], MARGIN, root.width);
    }
    for (let i = index + 1; frames[i]?.row > target.row; i++) {
      frames[i].group.classList.remove("hidden", "above");
      place(frames[i], MARGIN + (frames[i].x - target.x) * scale, frames[i].width * scale);
    }
    reset.textContent = target === root ? "" : "Reset zoom \u2003";
  }

  /** A name matches if it holds the text, or if the text is a pattern for it. @param {string} text */
  function search(text) {
    query = text;
    let pattern = /$^/;
    try {
      pattern = new RegExp(text, "i");
    } catch {
      // A pasted name such as main.(*T).f is still found as text.
    }
    let matched = 0;
    let matchedRow = Infinity;
    for (const { group, name, row, width, thin } of frames) {
      const matches =
        text !== "" && row > 0 && !thin && (name.includes(text) || pattern.test(name));
      group.classList.toggle("match", matches);
      if (row > matchedRow) continue;
      matchedRow = matches ? row : Infinity;
      if (matches) matched += width;
    }
    const share = ((100 * matched) / root.width).toFixed(1);
    const bound = frames.some((frame) => frame.thin) ? "at least " : "";
    part("frames").classList.toggle("searching", text !== "");
    part("matched").textContent = text && `“${text}” matches ${bound}${share}%`;
  }

  const ask = () => search(prompt("Search for a name or a regular expression", query) ?? query);
  const reset = add("tspan", part("controls"));
  const find = add("tspan", part("controls"));
  find.textContent = "Search";
  find.addEventListener("click", ask);
  reset.addEventListener("click", () => zoom(root));
  for (const frame of frames) {
    frame.group.addEventListener("click", () => zoom(frame));
    frame.group.addEventListener("mouseenter", () => {
      part("details").textContent = `${frame.numbers} \u2003${frame.name}`;
    });
  }
  addEventListener("keydown", (event) => {
    if (event.key === "/") {
      event.preventDefault();
      ask();
    } else if (event.key === "Escape") {
      search("");
      zoom(root);
    }
  });
})();
