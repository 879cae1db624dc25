// Makes elements. Text always goes in as text, so no name in a trace can be markup.
/* exported el, button, choice, slider, table, paragraphs, latestOnly */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} text
 * @param {() => void} onclick
 */
function button(text, onclick) {
  return el("button", { onclick }, text);
}

/**
 * Those that are empty are left out.
 * @param {string} className
 * @param {string[]} texts
 */
function paragraphs(className, ...texts) {
  return texts.filter(Boolean).map((text) => el("p", { className }, text));
}

/** @param {string[][]} rows */
function table(rows) {
  return el("table", {}, ...rows.map((row) => el("tr", {}, ...row.map((cell) => el("td", {}, cell)))));
}

/**
 * @param {string} label
 * @param {Stop[]} stops
 * @param {(argument: string) => void} take
 * @param {string} initial
 */
function choice(label, stops, take, initial = "") {
  const options = stops.map(({ text, argument }) =>
    el("option", { value: argument, selected: argument === initial }, text),
  );
  const select = el("select", { ariaLabel: label }, ...options);
  select.onchange = () => take(select.value);
  return el("label", { className: "knob" }, el("span", {}, label), select);
}

/**
 * @param {Slider} given
 * @param {(argument: string) => void} take
 */
function slider({ label, stops, at }, take) {
  const shown = el("span", {}, stops[at].text);
  const input = el("input", { type: "range", max: String(stops.length - 1), value: String(at) });
  input.setAttribute("aria-label", label);
  input.ariaValueText = stops[at].text;
  input.oninput = () => {
    input.ariaValueText = shown.textContent = stops[input.valueAsNumber].text;
    take(stops[input.valueAsNumber].argument);
  };
  return el("label", { className: "knob" }, el("span", {}, label), input, shown);
}

/**
 * Calls that come while the work is under way make it run once more, so a slider builds no backlog.
 * @param {() => Promise<unknown>} work
 */
function latestOnly(work) {
  let isBusy = false;
  let isStale = false;
  return async () => {
    isStale = true;
    if (isBusy) return;
    for (isBusy = true; isStale; await work()) isStale = false;
    isBusy = false;
  };
}
