// The scenario editor. Each keystroke asks for a prediction, and an error keeps the last good chart.
/* exported Editor */
/* global choice, el, keep, kept, latestOnly, paragraphs, slider */

class Editor {
  /**
   * @param {Viewer} viewer
   * @param {string} key under which the browser keeps the text
   * @param {Stop[]} templates the first is for a student with no text yet
   * @param {(reply: Reply) => void} onPredicted
   * @param {number} goal in nanoseconds, for a puzzle; else 0
   * @param {string} profile
   */
  constructor(viewer, key, templates, onPredicted, goal = 0, profile = "ideal") {
    viewer.owner = this;
    this.viewer = viewer;
    this.key = key;
    this.templates = templates;
    this.goal = goal;
    this.onPredicted = onPredicted;
    this.profile = viewer.offers.profiles?.some(({ argument }) => argument === profile) ? profile : "ideal";
    /** "KEY=VALUE" from a slider, which the engine writes into the text. */
    this.set = "";
    /** While the script edits, for which a browser sends an event for each line. */
    this.isWriting = false;
    /** It changed while the chart was not its own. */
    this.isBehind = false;
    this.start = templates[0].argument;
    this.saved = kept(key, templates[0].argument);
    this.predict = latestOnly(() => this.predictOnce());
    this.area = el("textarea", { value: this.saved, spellcheck: false, wrap: "off" });
    this.area.oninput = () => {
      if (this.isWriting) return;
      this.save();
      this.predict();
    };
    this.area.setAttribute("aria-label", "Scenario");
    this.numbers = el("pre", { className: "numbers muted", ariaHidden: "true" });
    this.area.onscroll = () => (this.numbers.scrollTop = this.area.scrollTop);
    this.params = el("div", { id: "params" });
    // Writing takes the focus, which would end a drag. So the text follows once the slider is let go.
    this.isSliding = false;
    this.writeSlid = () => {};
    this.params.onpointerdown = () => (this.isSliding = true);
    this.params.onpointerup = this.params.onpointercancel = this.params.onchange = () => {
      this.isSliding = false;
      this.writeSlid();
    };
    this.starts = el("div", {});
    this.listStarts();
    const gpus = choice("Predict for", viewer.offers.profiles || [], (id) => {
      this.profile = id;
      this.predict();
    }, this.profile);
    this.element = el("div", {}, ...(goal > 0 ? [] : [gpus]),
      el("div", { className: "editor" }, this.numbers, this.area), this.params, this.starts,
      ...paragraphs("muted", "While no what-if is on, you can drag a bar to move it, its right edge to stretch it, " +
        "or its ring to another bar that must wait for it. Delete removes the selected bar."));
  }

  save() {
    // Another tab may have written since.
    const stored = kept(this.key, this.saved);
    if (stored !== this.saved) this.setAside(stored);
    keep(this.key, (this.saved = this.area.value));
  }

  /**
   * Puts a text of the student's own into the list of starts.
   * @param {string} text
   */
  setAside(text) {
    if (!this.templates.some(({ argument }) => argument === text))
      keep("earlier", [...new Set([text, ...kept("earlier", /** @type {string[]} */ ([]))])]);
    this.listStarts();
  }

  /** Choosing does not yet replace the text, since the arrow keys pass each entry. */
  listStarts() {
    const earlier = kept("earlier", /** @type {string[]} */ ([])).map((text) =>
      ({ text: `Your earlier text: ${text.trim().replace(/\s+/g, " ").slice(0, 30)}`, argument: text }));
    const starts = [...this.templates, ...earlier];
    const list = choice("Start from", starts, (text) => (this.start = text), this.start);
    list.className = "knob with-button";
    const hadFocus = this.starts.contains(document.activeElement);
    const load = el("button", { onclick: () => this.replaceText(this.start) }, "Load");
    list.append(load);
    this.starts.replaceChildren(list);
    if (hadFocus) load.focus();
  }

  /** @param {string} text */
  replaceText(text) {
    if (!text || text === this.area.value) return;
    this.setAside(this.area.value);
    this.retype(text);
  }

  /**
   * As typing would, so that Undo brings the old text back.
   * @param {string} text
   */
  retype(text) {
    this.write("insertText", text);
    this.predict();
  }

  /**
   * The browser edits only what has the focus, so the text borrows it.
   * @param {"insertText" | "undo" | "redo"} name
   * @param {string} [text] in place of all
   */
  write(name, text) {
    if (this.isWriting) return;
    this.isWriting = true;
    const { area } = this;
    const focused = /** @type {HTMLElement | null} */ (document.activeElement);
    area.inputMode = "none"; // a phone would bring up its keyboard
    area.focus({ preventScroll: true });
    if (text) area.select();
    document.execCommand(name, false, text);
    area.selectionStart = area.selectionEnd;
    focused?.focus({ preventScroll: true });
    area.inputMode = "text";
    this.isWriting = false;
    this.save();
  }

  async removeRaces() {
    const text = this.area.value;
    const reply = await this.viewer.send({ do: "remove-races", text });
    if (reply.text && this.area.value === text) this.retype(reply.text);
  }

  async predictOnce() {
    const { set, profile, goal, viewer } = this;
    this.isBehind = viewer.owner !== this;
    if (this.isBehind) return;
    const text = this.area.value;
    this.set = "";
    this.writeSlid = () => {};
    this.numbers.textContent = text.split("\n").map((_, line) => line + 1).join("\n") + "\n\n";
    viewer.forgetEdits();
    const reply = await viewer.send({ do: "predict", text, set, profile, goal });
    if (viewer.owner !== this) return;
    this.writeSlid = () => {
      if (reply.text && reply.text !== text && this.area.value === text) this.write("insertText", reply.text);
    };
    if (!this.isSliding) this.writeSlid();
    // A slider that is being dragged must stay.
    if (reply.params && !set)
      this.params.replaceChildren(...reply.params.map((param) => slider(param, (argument) => {
        this.set = argument;
        this.predict();
      })));
    this.onPredicted(reply);
  }
}
