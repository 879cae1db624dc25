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
    this.pane = el("div", {});
    const picker = el("input", { type: "file", hidden: true });
    picker.onchange = () => {
      Array.from(picker.files || [], (file) => this.open(file));
      picker.value = "";
    };
    const tab = (/** @type {string} */ text, /** @type {string} */ hash) => button(text, () => (location.hash = hash));
    this.element = el("nav", {},
      el("h1", {}, "Streamscope"),
      el("p", {},
        tab("Lessons", "lessons"), tab("Workloads", "workload=pipeline"), tab("Write a scenario", "scenario"),
        button("Open a file", () => picker.click()), tab("Glossary", "glossary"), picker),
      this.pane);
    window.onhashchange = () => this.route();
  }

  /** @param {Record<string, string>} place */
  static note(place) {
    const hash = `#${new URLSearchParams(place)}`;
    keep("place", hash);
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
    viewer.title = "";
    course.showList();
    keep("place", location.hash);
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
      if (lesson) await course.showStep(lesson, lesson.steps[Number(place.step) - 1] ? Number(place.step) - 1 : 0);
    }
    if (hash.length > mostLinkLetters)
      viewer.complain("This link has over 20,000 characters. Ask for the file instead.");
    else if (place.lesson && !lesson)
      viewer.complain("This page does not have the link's lesson. Choose one from the list.");
  }

  /**
   * @param {string} arriving a text to take the place of the student's own; empty for none
   * @param {string} gpu
   */
  write(arriving, gpu = kept("gpu", "ideal")) {
    const [template] = this.viewer.offers.templates || [];
    /** @type {Editor} */
    const editor = new Editor(this.viewer, kept("scenario", template.argument), () => {
      keep("scenario", editor.area.value);
      keep("gpu", editor.profile);
    }, 0, gpu);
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

  /** @param {File} file */
  open(file) {
    if (!/\.streams$/i.test(file.name)) return this.viewer.open(file);
    if (file.size > 1 << 20) return this.viewer.complain(`Cannot open ${file.name}. A scenario has 1 MiB at most.`);
    // This reader, unlike the file's own, follows a byte-order mark.
    const reader = new FileReader();
    reader.onload = async () => {
      history.pushState(null, "", "#scenario");
      await this.route();
      this.write(String(reader.result));
    };
    reader.readAsText(file);
  }
}
