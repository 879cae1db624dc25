// The list of lessons, and their steps. A chart or a finding that would give the answer away waits for it.
/* exported Course */
/* global Editor, button, bytesOf, el, paragraphs */

class Course {
  /**
   * @param {Viewer} viewer
   * @param {Payload} payload
   */
  constructor(viewer, payload) {
    this.viewer = viewer;
    this.payload = payload;
    this.element = el("div", { id: "course" });
    this.showList();
  }

  showList() {
    document.body.classList.remove("veiled", "secret");
    this.element.replaceChildren(...(this.payload.lessons || []).map((lesson) =>
      el("button", { className: "lesson", onclick: () => this.showStep(lesson, 0) },
        el("b", {}, lesson.title), el("span", { className: "muted" }, lesson.summary))));
  }

  /**
   * @param {LessonStep} step
   * @param {() => void} reveal
   */
  question(step, reveal) {
    const options = step.options.map((text, index) => button(text, () => {
      options.forEach((option) => (option.disabled = true));
      options[step.answer].classList.add("right");
      options[step.answer].prepend("✓ ");
      if (index !== step.answer) options[index].prepend("✗ ");
      reveal();
    }));
    return options;
  }

  /**
   * @param {LessonStep} step
   * @param {() => void} reveal
   */
  puzzle(step, reveal) {
    const verdict = el("p", { id: "attempt" });
    const editor = new Editor(this.viewer, step.scenario, ({ attempt }) => {
      verdict.textContent = attempt ? attempt.verdict : "";
      if (attempt && attempt.is_solved) reveal();
    }, step.goal);
    const solution = step.solution ? [button("Show a solution", () => editor.retype(step.solution))] : [];
    editor.predict();
    return [editor.element, verdict, ...solution];
  }

  /**
   * @param {Lesson} lesson
   * @param {number} index
   */
  async showStep(lesson, index) {
    const step = lesson.steps[index];
    const { classList } = document.body;
    const isAsking = step.options.length > 0;
    classList.toggle("veiled", step.trace < 0 || (step.starts_run && !step.secret && (isAsking || !!step.flip)));
    classList.toggle("secret", (step.secret && isAsking) || step.goal > 0);
    if (step.trace >= 0) await this.viewer.open({ bytes: bytesOf(this.payload.traces[step.trace]) });

    const outcome = el("div", { id: "outcome", hidden: true, innerHTML: step.outcome });
    outcome.append(...paragraphs("code", step.code.join("\n")));
    const reveal = () => {
      outcome.hidden = false;
      classList.remove("secret");
      if (step.trace < 0) return;
      classList.remove("veiled");
      this.viewer.send({ do: "light", pointings: step.pointings });
    };
    const flip = button(step.flip, () => {
      flip.disabled = true;
      reveal();
    });
    const task = step.goal > 0 ? this.puzzle(step, reveal)
      : isAsking ? [...paragraphs("", step.flip), ...this.question(step, reveal)]
      : step.flip ? [flip] : [];
    const isLast = index + 1 === lesson.steps.length;
    this.element.replaceChildren(
      ...paragraphs("muted", `${lesson.title} · ${index + 1} of ${lesson.steps.length}`),
      el("h2", {}, step.title),
      el("div", { innerHTML: step.text }),
      ...paragraphs("code", step.goal > 0 || step.secret ? "" : step.scenario),
      el("div", { id: "task" }, ...task),
      outcome,
      el("p", {},
        button("Back", () => (index === 0 ? this.showList() : this.showStep(lesson, index - 1))),
        button(isLast ? "Finish" : "Next", () => (isLast ? this.showList() : this.showStep(lesson, index + 1)))));
    if (task.length === 0) reveal();
  }
}
