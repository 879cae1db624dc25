// The list of lessons, and their steps. A chart or a finding that would give the answer away waits for it.
/* exported Course */
/* global Editor, blobOf, button, download, el, keep, kept, linkButton, paragraphs */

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

  /**
   * @param {Lesson} lesson
   * @param {number} index
   * @param {StepState} news
   * @returns {StepState}
   */
  static state(lesson, index, news = {}) {
    const key = `lesson-${lesson.id}-${index}`;
    const state = { ...kept(key, {}), ...news };
    if (Object.keys(news).length > 0) keep(key, state);
    return state;
  }

  /** @param {Lesson} lesson */
  static progress(lesson) {
    const marks = lesson.steps.flatMap((step, index) => {
      const { chosen, isSolved } = Course.state(lesson, index);
      return step.goal > 0 ? [!!isSolved] : step.options.length > 0 ? [chosen === step.answer] : [];
    });
    const right = marks.filter(Boolean).length;
    const reached = kept(`reached-${lesson.id}`, 0);
    const isFinished = kept(`finished-${lesson.id}`, false) || Course.state(lesson, lesson.steps.length - 1).isSolved;
    if (!isFinished) return reached > 0 ? `at step ${reached + 1}` : "";
    return 2 * right > marks.length || marks.length === 0 ? "✓" : `${right} of ${marks.length} right`;
  }

  /**
   * @param {Lesson} lesson
   * @param {number} index past either end for the list
   */
  static go(lesson, index) {
    if (index === lesson.steps.length) {
      keep(`finished-${lesson.id}`, true);
      keep(`reached-${lesson.id}`, 0);
    }
    const place = new URLSearchParams({ lesson: lesson.id, step: `${index + 1}` });
    location.hash = lesson.steps[index] ? String(place) : "lessons";
  }

  showList() {
    const lessons = this.payload.lessons || [];
    const entry = (/** @type {Lesson} */ lesson) => el("button",
      { className: "lesson", onclick: () => Course.go(lesson, kept(`reached-${lesson.id}`, 0) % lesson.steps.length) },
      el("b", {}, `${lesson.title} `, el("i", { className: "good" }, Course.progress(lesson))),
      el("span", { className: "muted" }, lesson.summary));
    this.element.replaceChildren(...[...new Set(lessons.map(({ group }) => group))].flatMap((group) =>
      [el("h2", { tabIndex: -1 }, group), ...lessons.filter((lesson) => lesson.group === group).map(entry)]));
  }

  /**
   * The first answer is the one that counts.
   * @param {Lesson} lesson
   * @param {number} index
   * @param {(verdict: string) => void} reveal
   */
  question(lesson, index, reveal) {
    const step = lesson.steps[index];
    const answer = (/** @type {number} */ chosen) => {
      Course.state(lesson, index, { chosen });
      options.forEach((option) => (option.disabled = true));
      options[step.answer].classList.add("right");
      options[step.answer].prepend("✓ ");
      if (chosen !== step.answer) options[chosen].prepend("✗ ");
      reveal(chosen === step.answer ? "Right." : `Not so. The answer is: ${step.options[step.answer]}.`);
    };
    /** @type {HTMLButtonElement[]} */
    const options = step.options.map((text, chosen) => button(text, () => answer(chosen)));
    const { chosen = -1 } = Course.state(lesson, index);
    if (options[chosen]) queueMicrotask(() => answer(chosen));
    return options;
  }

  /**
   * @param {Lesson} lesson
   * @param {number} index
   * @param {(verdict: string) => void} reveal
   */
  puzzle(lesson, index, reveal) {
    const step = lesson.steps[index];
    const verdict = el("p", { id: "attempt" });
    verdict.setAttribute("role", "status");
    const start = { text: "The puzzle as it was set", argument: step.scenario };
    const editor = new Editor(this.viewer, `attempt-${lesson.id}-${index}`, [start], ({ attempt }) => {
      const { sawSolution } = Course.state(lesson, index);
      verdict.textContent = attempt ? attempt.verdict : "";
      if (!attempt || !attempt.is_solved) return;
      if (!sawSolution) Course.state(lesson, index, { isSolved: true });
      reveal("");
    }, step.goal);
    const solution = el("pre", { className: "code", id: "solution", hidden: true }, step.solution);
    const giveUp = () => {
      Course.state(lesson, index, { sawSolution: true });
      solution.hidden = false;
      reveal("A solution is shown under your text.");
    };
    editor.predict();
    return [el("p", {}, el("b", {}, `It must take ${step.goal_text} or less, with no race.`)),
      verdict, editor.element, solution,
      el("p", {},
        button("Download it to hand in", () => download(`${lesson.id}.streams`, step.hand_in + editor.area.value)),
        ...(step.solution ? [button("Show a solution", giveUp)] : []))];
  }

  /**
   * @param {Lesson} lesson
   * @param {number} index
   */
  async showStep(lesson, index) {
    const step = lesson.steps[index];
    const { classList } = document.body;
    const { hash } = location;
    keep(`reached-${lesson.id}`, index);
    const isAsking = step.options.length > 0;
    classList.toggle("veiled", step.trace < 0 || (step.starts_run && !step.secret && (isAsking || !!step.flip)));
    classList.toggle("secret", (step.secret && isAsking) || step.goal > 0);
    this.viewer.ownProgram = lesson.program;
    this.element.replaceChildren();
    this.element.closest("nav")?.classList.toggle("wide", step.goal > 0);
    if (step.trace >= 0) await this.viewer.open(blobOf(this.payload.traces[step.trace]));
    if (location.hash !== hash || this.element.hasChildNodes()) return;

    const said = el("p", { id: "verdict", tabIndex: -1 });
    const outcome = el("div", { id: "outcome", hidden: true, innerHTML: step.outcome });
    outcome.prepend(said);
    outcome.append(...paragraphs("code", step.code.join("\n")));
    const reveal = (/** @type {string} */ verdict) => {
      outcome.hidden = false;
      said.textContent = verdict;
      if (verdict) said.focus();
      classList.remove("secret");
      if (step.trace < 0) return;
      classList.remove("veiled");
      this.viewer.send({ do: "light", pointings: step.pointings });
    };
    const flip = button(step.flip, () => {
      flip.disabled = true;
      reveal("Done.");
    });
    const task = step.goal > 0 ? this.puzzle(lesson, index, reveal)
      : isAsking ? this.question(lesson, index, reveal)
      : step.flip ? [flip] : [];
    const heading = el("h2", { tabIndex: -1 }, step.title);
    this.element.replaceChildren(
      ...paragraphs("muted", `${lesson.title} · ${index + 1} of ${lesson.steps.length}`),
      heading,
      el("div", { innerHTML: step.text }),
      ...paragraphs("code", step.goal > 0 || step.secret ? "" : step.scenario),
      el("div", { id: "task" }, ...task),
      outcome,
      el("p", { id: "ways" },
        button(index + 1 === lesson.steps.length ? "Finish" : "Next", () => Course.go(lesson, index + 1)),
        button("Back", () => Course.go(lesson, index - 1)),
        linkButton(() => ({ lesson: lesson.id, step: `${index + 1}` }))));
    heading.focus();
    if (task.length === 0) reveal("");
  }
}
