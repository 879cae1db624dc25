// The site's side panel. The address says what it shows, so links and the Back button work.
/* exported Site */
/* global Course, Editor, Experiment, button, download, el, keep, kept, linkButton, mostLinkLetters */

class Site {
  /**
   * @param {Viewer} viewer
   * @param {Payload} payload
   */
  constructor(viewer, payload) {
    this.viewer = viewer;
    this.payload = payload;
    this.course = new Course(viewer, payload);
    /**
     * The last trace that was opened, for the Back button.
     * @type {File | null}
     */
    this.file = null;
    this.pane = el("div", {});
    const picker = el("input", { type: "file", hidden: true });
    picker.onchange = () => {
      Array.from(picker.files || [], (file) => this.open(file));
      picker.value = "";
    };
    const tab = (/** @type {string} */ text, /** @type {string} */ hash) => button(text, () => (location.hash = hash));
    const workloads = button("Workloads", () => (location.hash = kept("workload", "workload=pipeline")));
    this.element = el("nav", {},
      el("h1", {}, "Streamscope"),
      el("p", {},
        tab("Lessons", "lessons"), workloads, tab("Write a scenario", "scenario="),
        button("Open a file", () => picker.click()), tab("Glossary", "glossary"), picker),
      this.pane);
    window.onhashchange = () => this.route();
  }

  /** @param {Record<string, string>} place */
  static note(place) {
    const hash = `#${new URLSearchParams(place)}`;
    keep("place", hash);
    if (place.workload) keep("workload", hash);
    try {
      history.replaceState(null, "", hash);
    } catch (tooOften) {
      // Safari allows only a few changes a second. The next one catches up.
    }
  }

  async route() {
    const { viewer, course, pane } = this;
    const hash = location.hash.slice(1);
    const place = Object.fromEntries(new URLSearchParams(hash.length > mostLinkLetters ? "" : hash));
    const lesson = (this.payload.lessons || []).find(({ id }) => id === place.lesson);
    const { classList } = document.body;
    const hadFocus = pane.contains(document.activeElement);
    const reopened = "file" in place && viewer.title !== this.file?.name ? this.file : null;
    // A list keeps the last chart beside it, unless that would give an answer away.
    if (classList.contains("veiled") || classList.contains("secret")) viewer.element.hidden = true;
    if (viewer.element.hidden || reopened || lesson || "scenario" in place || "workload" in place) viewer.leave();
    classList.remove("veiled", "secret");
    viewer.owner = null;
    viewer.fault = "";
    viewer.complain("");
    course.showList();
    keep("place", "file" in place ? "" : location.hash);
    this.element.classList.toggle("wide", "scenario" in place);
    if ("scenario" in place) {
      this.write(place.scenario, place.gpu);
    } else if ("workload" in place) {
      pane.replaceChildren(new Experiment(viewer, place, Site.note).element);
    } else if ("glossary" in place) {
      pane.replaceChildren(el("dl", {}, ...(this.payload.glossary || []).flatMap(([term, meaning]) =>
        [el("dt", {}, el("b", {}, term)), el("dd", {}, meaning)])));
    } else {
      pane.replaceChildren(course.element);
      if (hadFocus) course.element.querySelector("h2")?.focus();
      if (reopened) await viewer.open(reopened);
      if (lesson) await course.showStep(lesson, lesson.steps[Number(place.step) - 1] ? Number(place.step) - 1 : 0);
    }
    if (hash.length > mostLinkLetters)
      viewer.complain("This link has over 20,000 characters. Ask for the file instead.");
    else if ("file" in place && !this.file)
      viewer.complain("A page cannot keep a trace file. Open it again.");
    else if (place.lesson && !lesson)
      viewer.complain("This page does not have the link's lesson. Choose one from the list.");
  }

  /**
   * @param {string} arriving a text to take the place of the student's own; empty for none
   * @param {string} gpu
   */
  write(arriving, gpu = kept("gpu", "ideal")) {
    /** @type {Editor} */
    const editor = new Editor(this.viewer, "scenario", this.viewer.offers.templates || [],
      () => keep("gpu", editor.profile), 0, gpu);
    this.pane.replaceChildren(editor.element,
      button("Download the scenario", () => download("scenario.streams", editor.area.value)),
      linkButton(() => ({ scenario: editor.area.value, gpu: editor.profile })),
      el("details", {}, el("summary", {}, "The language"), el("div", { innerHTML: this.payload.language })));
    this.viewer.timeline.fitsRows = true;
    // A reload must not bring the link's text back over later changes.
    Site.note({ scenario: "" });
    editor.replaceText(arriving);
    editor.predict();
  }

  /** @param {string} hash */
  visit(hash) {
    if (location.hash !== hash) history.pushState(null, "", hash);
    return this.route();
  }

  /**
   * The panel stays until the file is open. Then it goes, since it says nothing of that trace.
   * @param {File} file
   */
  async openTrace(file) {
    const { viewer } = this;
    const { owner } = viewer;
    viewer.owner = null;
    if (await viewer.open(file)) {
      this.file = file;
      document.body.classList.remove("veiled", "secret");
      await this.visit("#file");
    } else if (owner?.element.isConnected) {
      Object.assign(viewer, { owner });
      if (owner.isBehind) owner.predict();
    }
  }

  /** @param {File} file */
  open(file) {
    if (!/\.streams$/i.test(file.name)) return this.openTrace(file);
    if (file.size > 1 << 20) return this.viewer.complain(`Cannot open ${file.name}. A scenario has 1 MiB at most.`);
    // This reader, unlike the file's own, follows a byte-order mark.
    const reader = new FileReader();
    reader.addEventListener("loadend", async () => {
      const text = String(reader.result || "").replace(/\r\n?/g, "\n");
      if (!text.trim())
        return this.viewer.complain(`Cannot open ${file.name}. ${reader.error?.message || "It is empty."}`);
      // An answer to a puzzle means something only on that puzzle's GPU.
      const [[place, heading]] = [...(this.payload.lessons || []).flatMap(({ id, steps }) =>
        steps.flatMap(({ goal, hand_in: first }, index) => goal > 0 && text.startsWith(first)
          ? [[new URLSearchParams({ lesson: id, step: `${index + 1}` }).toString(), first]] : [])), ["scenario=", ""]];
      await this.visit(`#${place}`);
      this.viewer.editor?.replaceText(text.slice(heading.length));
    });
    reader.readAsText(file);
  }
}
