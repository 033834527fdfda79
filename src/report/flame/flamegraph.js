// Zooming and searching in the SVG that flamegraph.c writes.
(() => {
  /** @param {string} id */
  const part = (id) => /** @type {Element} */ (document.getElementById(id));
  /** @param {string} tag @param {Element} parent */
  const add = (tag, parent) =>
    parent.appendChild(document.createElementNS(parent.namespaceURI, tag));

  /** @type {SvgData} */
  const data = JSON.parse(String(part("data").textContent));
  const names = unpackNames(data, data.texts);

  /** In reading order: the frames inside one follow it. @type {SvgFrame[]} */
  const frames = [...part("frames").children].map((group, index) => {
    const [title, rect] = group.children;
    const [name, sum, count = 0] = data.frames[index];
    const [x, width] = ["x", "width"].map((attribute) => Number(rect.getAttribute(attribute)));
    const row = Number(group.getAttribute("data-row"));
    return { group, title, rect, name: names[name], sum, count, x, width, row };
  });
  if (!frames.length) return;
  const [root] = frames;
  let query = "";

  /** @param {SvgFrame} frame @param {number} x @param {number} width */
  function place(frame, x, width) {
    frame.rect.setAttribute("x", String(x));
    frame.rect.setAttribute("width", String(width));
    frame.rect.setAttribute("stroke", width > 3 ? "#fff" : "none");
    if (!frame.name) return;
    const room = Math.floor((width - 2 * data.textInset) / data.characterWidth);
    frame.group.querySelector("text")?.remove();
    if (room < data.shortestLabel) return;
    const text = add("text", frame.group);
    text.setAttribute("x", String(x + data.textInset));
    text.setAttribute("y", String(Number(frame.rect.getAttribute("y")) + data.baseline));
    text.textContent = fittingLabel(frame.name, room);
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
      place(frames[i], root.x, root.width);
    }
    for (let i = index + 1; frames[i]?.row > target.row; i++) {
      frames[i].group.classList.remove("hidden", "above");
      place(frames[i], root.x + (frames[i].x - target.x) * scale, frames[i].width * scale);
    }
    reset.textContent = target === root ? "" : "Reset zoom \u2003";
  }

  /** The share of the samples under these names, as a tooltip has it. @param {Set<Name>} wanted */
  function shareOf(wanted, isExact = true) {
    let [sum, count, matchedRow] = [0, 0, Infinity];
    for (const frame of frames) {
      if (frame.row > matchedRow) continue;
      matchedRow = frame.name && wanted.has(frame.name) ? frame.row : Infinity;
      if (matchedRow === frame.row) [sum, count] = [sum + frame.sum, count + frame.count];
      else if (frame.row && !frame.name) isExact = false;
    }
    for (const [place, total] of data.totals?.entries() ?? [])
      if (wanted.has(names[place])) sum = Math.max(sum, total);
    const size = Math.abs((100 * sum) / (count || 1) / data.total) || 0;
    const digits = size >= 1 ? size.toFixed(2) : Number(size.toPrecision(2));
    const bound = isExact ? "" : data.isDiff || count ? "about " : "at least ";
    return `${bound}${sum < 0 ? "-" : data.isDiff && sum ? "+" : ""}${digits}%`;
  }

  /** @param {string} text */
  function search(text) {
    query = text;
    const { found, sure, isExact } = searchNames(text, data, names, data.texts);
    for (const { group, name } of frames)
      group.classList.toggle("match", text !== "" && name !== undefined && found.has(name));
    part("frames").classList.toggle("searching", text !== "");
    part("matched").textContent =
      text && `“${text}” matches ${found.size ? shareOf(sure, isExact) : "no frame that is drawn"}`;
  }

  /** Keeps the line of details at the foot of the window, however tall the picture is. */
  function placeDetails() {
    const svg = /** @type {SVGSVGElement} */ (document.querySelector("svg"));
    const foot = new DOMPoint(0, innerHeight).matrixTransform(svg.getScreenCTM()?.inverse());
    const lift = Math.min(foot.y - svg.viewBox.baseVal.height, 0);
    part("footer").setAttribute("transform", `translate(0 ${lift})`);
  }

  const ask = () => search(prompt(data.searchRule, query) ?? query);
  const reset = add("tspan", part("controls"));
  const find = add("tspan", part("controls"));
  find.textContent = "Search";
  find.addEventListener("click", ask);
  reset.addEventListener("click", () => zoom(root));
  for (const frame of frames) {
    const [name, numbers] = String(frame.title.textContent).split("\n");
    // The second click of a double one lands on whatever the zoom has moved under the pointer.
    frame.group.addEventListener("click", (event) => {
      if (/** @type {MouseEvent} */ (event).detail < 2) zoom(frame);
    });
    frame.group.addEventListener("mouseenter", () => {
      part("details").textContent = `${numbers} \u2003${name}`;
      placeDetails();
    });
  }
  addEventListener("scroll", placeDetails);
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
