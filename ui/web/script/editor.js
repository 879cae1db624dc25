// The scenario editor. Each keystroke asks for a prediction, and an error keeps the last good chart.
/* exported Editor */
/* global choice, el, keep, kept, latestOnly, paragraphs, slider */

class Editor {
  /**
   * @param {Viewer} viewer
   * @param {string} text
   * @param {(reply: Reply) => void} onPredicted
   * @param {number} goal in nanoseconds, for a puzzle; else 0
   * @param {string} profile
   */
  constructor(viewer, text, onPredicted, goal = 0, profile = "ideal") {
    this.viewer = viewer;
    this.goal = goal;
    this.onPredicted = onPredicted;
    this.profile = profile;
    /** "KEY=VALUE" from a slider, which the engine writes into the text. */
    this.set = "";
    this.predict = latestOnly(() => this.predictOnce());
    this.area = el("textarea", { value: text, spellcheck: false, wrap: "off", oninput: this.predict });
    this.area.setAttribute("aria-label", "Scenario");
    this.numbers = el("pre", { className: "numbers muted", ariaHidden: "true" });
    this.area.onscroll = () => (this.numbers.scrollTop = this.area.scrollTop);
    this.params = el("div", { id: "params" });
    this.starts = el("div", {});
    this.listStarts();
    const choices = [
      this.starts,
      choice("Predict for", viewer.offers.profiles || [], (id) => {
        this.profile = id;
        this.predict();
      }, this.profile),
    ];
    this.element = el("div", {}, ...(goal > 0 ? [] : choices),
      el("div", { className: "editor" }, this.numbers, this.area), this.params,
      ...paragraphs("muted", "In the chart, drag a bar to move it, its right edge to stretch it, or its ring to " +
        "another bar that must wait for it. Delete removes the selected bar."));
  }

  /** Choosing does not yet replace the text, since the arrow keys pass each entry. */
  listStarts() {
    const earlier = kept("earlier", /** @type {string[]} */ ([])).map((text) =>
      ({ text: `Your earlier text: ${text.trim().replace(/\s+/g, " ").slice(0, 30)}`, argument: text }));
    const starts = [...(this.viewer.offers.templates || []), ...earlier];
    let chosen = starts[0].argument;
    const list = choice("Start from", starts, (text) => (chosen = text));
    list.className = "knob with-button";
    list.append(el("button", { onclick: () => this.replaceText(chosen) }, "Load"));
    this.starts.replaceChildren(list);
  }

  /**
   * The student's own text goes into the list of starts.
   * @param {string} text
   */
  replaceText(text) {
    const own = this.area.value;
    if (!text || text === own) return;
    if (!(this.viewer.offers.templates || []).some(({ argument }) => argument === own))
      keep("earlier", [...new Set([own, ...kept("earlier", /** @type {string[]} */ ([]))])]);
    this.listStarts();
    this.retype(text);
  }

  /**
   * As typing would, so that Undo brings the old text back.
   * @param {string} text
   */
  retype(text) {
    if (!text) return;
    this.area.focus();
    this.area.select();
    document.execCommand("insertText", false, text);
  }

  async removeRaces() {
    const text = this.area.value;
    const reply = await this.viewer.send({ do: "remove-races", text });
    if (reply.text && this.area.value === text) this.retype(reply.text);
  }

  async predictOnce() {
    const { set, profile, goal, viewer } = this;
    const text = this.area.value;
    this.set = "";
    this.numbers.textContent = text.split("\n").map((_, line) => line + 1).join("\n") + "\n\n";
    viewer.forgetEdits();
    viewer.editor = this;
    const reply = await viewer.send({ do: "predict", text, set, profile, goal });
    if (reply.text !== undefined && this.area.value === text) this.area.value = reply.text;
    // A slider that is being dragged must stay.
    if (reply.params && !set)
      this.params.replaceChildren(...reply.params.map((param) => slider(param, (argument) => {
        this.set = argument;
        this.predict();
      })));
    this.onPredicted(reply);
  }
}
