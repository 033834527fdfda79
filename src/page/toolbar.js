// The controls above the view: sample type, granularity, filters and the totals.

/** @param {string} id */
const control = (id) => /** @type {HTMLInputElement} */ (part(id));

/** @param {string} text @param {string} key */
function checkbox(text, key, on = "true", off = "false") {
  const checked = on === "true" ? isOn(key) : setting(key) === on;
  const onchange = () => go({ [key]: checked ? off : on, z: null });
  return make(
    "label",
    "",
    make("input", { type: "checkbox", id: `option-${key}`, checked, onchange }),
    text,
  );
}

/** A pattern that a click made is shown as the text that it stands for. @param {string} key @param {string} value */
const plainFilter = (key, value) =>
  about.filters[key].isPattern ? value.replace(/(?<=^|^[^=]*=)\^.*/s, unquoted) : value;

/** @param {string} key @param {string} value @param {string[]} unmatched */
function filterChip(key, value, unmatched) {
  const { name, isSwitch } = about.filters[key];
  const rest = settings(key).filter((other) => other !== value);
  const remove = make(
    "button",
    { ariaLabel: `Remove ${name} ${value}`, onclick: () => go({ [key]: rest, z: null }) },
    "×",
  );
  const isAlternative = key === "f" && value !== settings(key)[0];
  const idle = unmatched.includes(name);
  return make(
    "span",
    { className: idle ? "chip idle" : "chip", title: value },
    make("span", "muted", isAlternative ? "or" : name.replace("_row", "")),
    !(isSwitch && isOn(key)) && clippedName(plainFilter(key, value)),
    idle && make("span", "", "matches nothing"),
    !stored && remove,
  );
}

/** @param {Scale} scale */
function showLegend({ diff }) {
  const sides = diff === "sides";
  const hasFrames = state.view === "flamegraph";
  fill(
    part("legend"),
    sides && hasFrames && make("span", "vanished", make("i", ""), "vanished"),
    make("span", "", "shrank"),
    make("i", ""),
    sides && hasFrames ? "grew · new" : "grew",
  );
  part("legend").title =
    `A frame's width is ${sides ? "its old and new cost" : "its gains and losses"} together`;
}

/** @param {Scale} scale @returns {Child[]} */
function totalText(scale) {
  const { kept, whole, diff } = scale;
  return [
    make("b", "", amount(scale, kept)),
    kept !== whole && ` of ${amount(scale, whole)}`,
    diff === "sides"
      ? " in the base"
      : setting("time")
        ? " in this stretch"
        : kept === whole && " in all",
  ];
}

/** Without a scale, which a query that failed does not have, the filters can still be undone. @param {Scale | null} scale */
function showToolbar(scale) {
  if (scale) part("sample-type").querySelectorAll("option")[scale.sampleType].selected = true;
  control("granularity").value = setting("g") || "functions";
  fill(
    part("toggles"),
    state.view === "flamegraph" && !setting("p") && checkbox("Inverted", "inverted"),
    !stored && checkbox("Merge inlined", "noinlines"),
    !stored && (isOn("own") || !setting("own")) && checkbox("Own code", "own", "true", ""),
  );
  // A switch that is simply on has its checkbox, unless this is a file.
  const chips = Object.entries(about.filters)
    .filter(([key, { isSwitch }]) => stored || !isSwitch || !isOn(key))
    .flatMap(([key]) =>
      settings(key).map((value) => filterChip(key, value, scale?.unmatched ?? [])),
    );
  fill(part("chips"), ...chips);
  fill(part("warnings"), ...(scale?.warnings ?? []).map((text) => make("p", "warning", text)));
  part("legend").hidden = !scale || scale.diff === "none";
  if (scale) showLegend(scale);
  fill(part("total"), ...(scale ? totalText(scale) : []));
  for (const anchor of part("downloads").querySelectorAll("a"))
    anchor.href = urlFor(String(anchor.dataset.path));
}

/** A plain link would replace the page with the server's refusal. @param {string} url */
async function download(url) {
  const notice = part("notice");
  closeMenus();
  fill(notice, make("span", "muted", "Preparing the download…"));
  try {
    const response = await request(url);
    const [, name] = String(response.headers.get("Content-Disposition")).split("filename=");
    const href = URL.createObjectURL(await response.blob());
    make("a", { href, download: name }).click();
    URL.revokeObjectURL(href);
    fill(notice);
  } catch (error) {
    fill(
      notice,
      make("span", "warning", `The download failed: ${errorText(error)}`),
      make(
        "div",
        "actions",
        button("Retry", () => download(url)),
        button("Dismiss", () => fill(notice)),
      ),
    );
  }
}

function setUpFilterForm() {
  const [kind, text] = [control("filter-kind"), control("filter-text")];
  const filters = Object.entries(about.filters).filter(([key]) => key !== "time" || about.isTimed);
  fill(kind, ...filters.map(([value, { name }]) => make("option", { value }, name)));
  function explain() {
    fill(part("filter-help"), about.filters[kind.value].help);
    text.placeholder = about.filters[kind.value].value;
  }
  kind.onchange = explain;
  explain();
  part("filter").ontoggle = () => part("filter").hasAttribute("open") && text.focus();
  part("filter-form").onsubmit = (event) => {
    event.preventDefault();
    const { combines } = about.filters[kind.value];
    const values = [...(combines === "replace" ? [] : settings(kind.value)), text.value];
    go({ [kind.value]: combines === "commas" ? values.join(",") : values, z: null });
    text.value = "";
    text.blur();
    closeMenus();
  };
}

/** Returns whether any was open. @param {EventTarget | null} inside one that stays open */
function closeMenus(inside = null) {
  const open = [...document.querySelectorAll("details[open]")];
  for (const menu of open)
    if (!(inside instanceof Node && menu.contains(inside))) menu.removeAttribute("open");
  return open.length > 0;
}

function setUpToolbar() {
  const [type, granularity] = [control("sample-type"), control("granularity")];
  const isStored = (/** @type {number} */ index) =>
    !stored || stored.some(({ scale }) => scale.sampleType === index);
  // A name makes a better link, but only the first type of that name can be chosen by it.
  const types = about.sampleTypes.map((name, index) => {
    const value =
      /\D/.test(name) && about.sampleTypes.indexOf(name) === index ? name : String(index);
    return make("option", { value, disabled: !isStored(index) }, name || `type ${index}`);
  });
  fill(type, ...types);
  fill(granularity, ...about.granularities.map((name) => make("option", "", name)));
  type.onchange = () => go({ si: type.value, unit: stored ? null : "minimum" });
  granularity.onchange = () => go({ g: granularity.value, z: null, fn: null, p: null });
  setUpFilterForm();
  for (const anchor of part("downloads").querySelectorAll("a"))
    anchor.onclick = (event) => {
      event.preventDefault();
      download(anchor.href);
    };
  for (const element of document.querySelectorAll(".served"))
    element.toggleAttribute("hidden", Boolean(stored));
  addEventListener("pointerdown", (event) => closeMenus(event.target));
}
