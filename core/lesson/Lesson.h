#pragma once
// A lesson: a Markdown file with a little structure. docs/teaching.md describes the format.

#include "core/engine/Profile.h"
#include "core/workload/Workload.h"

#include <algorithm>

namespace core {

inline constexpr std::int64_t largestLessonFile = 256 * KiB;
inline constexpr std::size_t mostLessonSteps = 40;

struct LessonRun {
    const Workload* workload = nullptr; ///< null for a trace
    Settings settings{};
    std::string gpu{};     ///< a bundled profile to predict on; empty for the student's GPU
    std::string flipped{}; ///< the key that the student changes to get here from the run before
    Settings hardware{};   ///< edits of that profile
    std::string file{};    ///< the path of a trace to show, which lies beside the lesson's
    std::shared_ptr<const Workload> scenario{}; ///< owns the workload, if that is one

    /// What it is predicted on, where it is neither run nor recorded.
    Profile profile() const;
};

/// `left` against `factor` times `right`; with no `right`, against `factor` itself.
struct Claim {
    std::string left;
    char relation = '=';
    double factor = 1;
    std::string right{};
};

/// Bars to light while the others fade.
struct Pointing {
    enum class At { Kind, Stream, Calls, Finding, Path };
    At at = At::Path;
    std::string which{};
};

struct LessonStep {
    std::string title;
    std::optional<std::size_t> run{}; ///< the last one so far
    bool startsRun = false;
    bool secret = false; ///< its run's settings, code and findings stay hidden until it is answered
    std::string text{};  ///< Markdown, with {figures}
    std::vector<std::string> options{};
    std::size_t answer = 0;
    std::string outcome{}; ///< the text that waits for the answer and the run
    std::vector<Pointing> pointings{};
    std::vector<Claim> claims{};
    std::string otherwise{};              ///< what to say where a claim fails
    std::vector<std::string> codeWords{}; ///< if any, the rule shows only lines that hold one
    std::optional<std::size_t>
        ruleSince{};        ///< set for the rule: the run that its code is compared with
    Nanos goal = 0;         ///< for a puzzle: the GPU time to reach by editing its scenario
    std::string solution{}; ///< a text that does

    bool isMarked() const { return !options.empty() || goal > 0; }
};

struct Lesson {
    std::string id;
    std::string title{};
    std::string summary{};
    std::vector<LessonRun> runs{};
    std::vector<LessonStep> steps{};
    std::string program{}; ///< a whole one in CUDA, to stand for those of its runs
    int number = 0;        ///< from 1, among those of its kind

    std::string heading() const { return std::to_string(number) + ". " + title; }
    bool isExercise() const
    {
        return std::ranges::any_of(steps, [this](const LessonStep& step) {
            return step.secret && step.run && runs[*step.run].workload != nullptr;
        });
    }
    bool isPuzzle() const { return std::ranges::any_of(steps, &LessonStep::goal); }
};

/// Throws an Error that starts with `file`, a colon and the line at fault.
Lesson parseLesson(std::string_view text, const std::string& id, const std::string& file);

/// Whether the brace at this place opens a subscript or a superscript, as in T_{up}.
bool opensScript(std::string_view text, std::size_t brace);

/// Replaces each {name} outside code with what `textOf` gives for it.
std::string fillFigures(std::string_view markdown,
                        const std::function<std::string(const std::string& name)>& textOf);

struct Term {
    std::vector<std::string> spellings; ///< the first is its name
    std::string meaning{};
};

/// Each "## name, other spelling" heading is a term, and the text under it its meaning.
std::vector<Term> parseGlossary(std::string_view text);

} // namespace core
