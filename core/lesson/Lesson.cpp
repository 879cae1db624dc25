#include "core/lesson/Lesson.h"

#include "core/base/Error.h"
#include "core/calibration/HardwareEdits.h"
#include "core/formats/BundledProfiles.h"
#include "core/lesson/Figures.h"
#include "core/source/Script.h"
#include "core/workload/ScenarioWorkload.h"

#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <ranges>
#include <utility>

namespace core {
namespace {

std::string_view stripped(std::string_view text)
{
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

std::vector<std::string_view> piecesOf(std::string_view text, char separator)
{
    std::vector<std::string_view> pieces;
    for (const auto piece : std::views::split(text, separator))
        pieces.emplace_back(piece.begin(), piece.end());
    return pieces;
}

using Words = std::span<const std::string_view>;

class LessonParser {
public:
    LessonParser(const std::string& id, const std::string& file)
        : m_lesson{id}, m_folder(file.substr(0, file.rfind('/') + 1))
    {
    }

    /// The line that an Error is about.
    std::size_t line() const { return m_line; }

    Lesson parse(std::string_view text)
    {
        for (std::string& line : splitLines(text)) {
            ++m_line;
            // A hard space after '#' is easy to type, and cannot be seen.
            for (std::size_t at = 0; (at = line.find("\u00A0", at)) != std::string::npos;)
                line.replace(at, 2, " ");
            take(line.substr(0, line.find_last_not_of(" \t") + 1));
        }
        if (m_fence != Fence::None) {
            m_line = m_fenceLine;
            refuse("This block never ends. Close it with ```.");
        }
        if (m_lesson.steps.empty()) {
            m_line = 1;
            refuse("A lesson needs a '# Title', then at least one step that starts with '## '.");
        }
        finishStep();
        m_lesson.summary = stripped(m_lesson.summary);
        return std::move(m_lesson);
    }

private:
    enum class Fence { None, Code, Directions, Scenario, Solution, Program };

    LessonStep& step()
    {
        if (m_lesson.steps.empty())
            refuse("This belongs in a step. Start one first, with '## ' and its title.");
        return m_lesson.steps.back();
    }

    void take(std::string_view line)
    {
        const std::string_view bare = stripped(line);
        if (bare.starts_with("```")) {
            const std::string_view kind = stripped(bare.substr(3));
            const Fence next = m_fence != Fence::None ? Fence::None
                               : kind == "step"       ? Fence::Directions
                               : kind == "scenario"   ? Fence::Scenario
                               : kind == "solution"   ? Fence::Solution
                               : kind == "program"    ? Fence::Program
                                                      : Fence::Code;
            if (m_fence == Fence::Code || next == Fence::Code)
                append(line);
            if (m_fence == Fence::Scenario || m_fence == Fence::Solution)
                finishScenario();
            m_fence = next;
            m_fenceLine = m_line;
        } else if (m_fence == Fence::Scenario || m_fence == Fence::Solution) {
            m_block.append(line).append("\n");
        } else if (m_fence == Fence::Program) {
            m_lesson.program.append(line).append("\n");
        } else if (m_fence == Fence::Directions) {
            direct(bare);
        } else if (m_fence == Fence::Code) {
            append(line);
        } else if (m_lesson.title.empty() && !bare.empty()) {
            if (!bare.starts_with("# "))
                refuse("A lesson starts with '# ' and its title.");
            m_lesson.title = printable(stripped(bare.substr(2)), 80);
        } else if (line.starts_with("## ")) {
            startStep(stripped(line.substr(3)));
        } else if (bare == "---") {
            step();
            m_inOutcome = true;
        } else if (bare.size() > 5 && (bare[0] == '-' || bare[0] == '*') &&
                   bare.substr(1, 2) == " [" && bare.substr(4, 2) == "] ") {
            addOption(bare[3] != ' ', stripped(bare.substr(6)));
        } else {
            if (line.find("![") != std::string_view::npos)
                refuse("A lesson cannot hold pictures. Let a step run the workload instead.");
            fillFigures(line,
                        [&](const std::string& name) { return checkFigure(name, !m_inOutcome); });
            append(line);
        }
    }

    void finishScenario()
    try {
        const std::string text = std::exchange(m_block, {});
        unroll(scenario::parse(text));
        if (m_fence == Fence::Solution)
            step().solution = text;
        else
            m_scenario = std::make_shared<const Workload>(scenarioWorkload(text, step().title));
    } catch (const TextError& error) {
        m_line = m_fenceLine + 1 + error.remark().where.line;
        refuse(fmt::format("In column {} of this scenario: {}", error.remark().column + 1,
                           error.remark().text));
    }

    void append(std::string_view line)
    {
        std::string& text = m_lesson.steps.empty() ? m_lesson.summary
                            : m_inOutcome          ? step().outcome
                                                   : step().text;
        text.append(line).append("\n");
    }

    void startStep(std::string_view title)
    {
        finishStep();
        if (m_lesson.steps.size() == mostLessonSteps)
            refuse(fmt::format("A lesson can have {} steps at most. Split it in two.",
                               mostLessonSteps));
        m_lesson.steps.push_back({printable(title, 80)});
        if (!m_lesson.runs.empty())
            step().run = m_lesson.runs.size() - 1;
        m_stepLine = m_line;
        m_inOutcome = m_showsOwnFigure = false;
        m_rightOptions = 0;
    }

    void finishStep()
    {
        if (m_lesson.steps.empty())
            return;
        const LessonStep& done = step();
        const std::size_t reached = std::exchange(m_line, m_stepLine);
        if (!done.options.empty() && (done.options.size() < 2 || m_rightOptions != 1))
            refuse("A question needs two or more options, and exactly one of them marked '- [x]'.");
        if (done.secret &&
            (done.options.empty() || !done.startsRun || !m_lesson.runs.back().flipped.empty()))
            refuse("A secret step needs a 'run' and a question.");
        if (done.goal > 0 && !done.options.empty())
            refuse("A step is a puzzle or a question, and not both. Split it in two.");
        const bool waits = done.startsRun && !done.secret &&
                           (!done.options.empty() || !m_lesson.runs.back().flipped.empty());
        if (waits && m_showsOwnFigure)
            refuse("This step shows a figure before its run. Move that under a '---' line, or "
                   "write {before.NAME} for the run before.");
        m_line = reached;
    }

    void addOption(bool isRight, std::string_view text)
    {
        if (isRight) {
            step().answer = step().options.size();
            ++m_rightOptions;
        }
        step().options.push_back(printable(text, 300));
    }

    std::string checkFigure(const std::string& name, bool isEarly)
    {
        const FigureName figure = parseFigureName(name);
        if (m_lesson.steps.empty() || m_lesson.runs.size() < figure.runsNeeded)
            refuse(fmt::format("'{}' needs {} before it.", name,
                               formatCount(static_cast<std::int64_t>(figure.runsNeeded), "run")));
        m_showsOwnFigure |= isEarly && !figure.ofRunBefore;
        return name;
    }

    void direct(std::string_view line)
    {
        std::string spaced(line);
        std::ranges::replace(spaced, '\t', ' ');
        std::vector<std::string_view> words = piecesOf(spaced, ' ');
        std::erase(words, "");
        if (words.empty())
            return;
        const Words rest = Words(words).subspan(1);
        if (words[0] == "run")
            addRun(rest);
        else if (words[0] == "flip")
            addFlip(rest);
        else if (words[0] == "hardware")
            addHardware(rest);
        else if (words[0] == "open")
            addTrace(stripped(line.substr(words[0].size())));
        else if (words[0] == "goal")
            addGoal(rest);
        else if (words[0] == "point")
            addPointing(rest);
        else if (words[0] == "claim")
            addClaim(rest);
        else if (words[0] == "otherwise")
            step().otherwise += fmt::format("{} ", fmt::join(rest, " "));
        else if (words[0] == "rule")
            makeRule(rest);
        else if (words[0] == "code" && !rest.empty())
            step().codeWords.push_back(fmt::format("{}", fmt::join(rest, " ")));
        else if (words[0] == "secret" && rest.empty())
            step().secret = true;
        else
            refuse(fmt::format("'{}' is not a direction. Use run, flip, hardware, open, goal, "
                               "point, claim, otherwise, "
                               "rule, code or secret.",
                               printable(line, 40)));
    }

    static std::pair<std::string, std::string> assignmentOf(std::string_view word)
    {
        const std::size_t equals = word.find('=');
        if (equals == std::string_view::npos)
            refuse(fmt::format("'{}' is not a setting. Write it like size=16MiB, with no spaces.",
                               printable(word, 40)));
        return {std::string(word.substr(0, equals)), std::string(word.substr(equals + 1))};
    }

    void startRun(LessonRun run)
    {
        if (std::exchange(step().startsRun, true) || !stripped(step().text).empty() ||
            !step().claims.empty())
            refuse(
                "A step has one run, flip, hardware or open at most, and that comes first in it.");
        if (run.workload != nullptr)
            run.settings = run.workload->validated(run.settings);
        step().run = m_lesson.runs.size();
        m_lesson.runs.push_back(std::move(run));
    }

    void addRun(Words words)
    {
        const std::string_view id = words.empty() ? "" : words[0];
        if (id == scenarioId && !m_scenario)
            refuse("There is no scenario yet. Put it above this, in a block that opens with "
                   "```scenario.");
        LessonRun run = id == scenarioId
                            ? LessonRun{.workload = m_scenario.get(), .scenario = m_scenario}
                            : LessonRun{&workload(id)};
        for (const std::string_view word : words.subspan(1)) {
            const auto [key, value] = assignmentOf(word);
            if (key.starts_with("hardware:"))
                editHardware(run, key.substr(key.find(':') + 1), value);
            else if (key != "gpu")
                run.settings.values[key] = value;
            else if (findBundledProfile(value) != nullptr)
                run.gpu = value;
            else
                refuse(fmt::format("There is no bundled profile '{}'. The menu at the window's top "
                                   "right lists them; one is gtx460.",
                                   printable(value, 40)));
        }
        startRun(std::move(run));
    }

    static void editHardware(LessonRun& run, const std::string& key, const std::string& value)
    {
        run.hardware.values[key] = hardwareParameter(key).parse(value);
    }

    void addHardware(Words words)
    {
        if (words.empty() || m_lesson.runs.empty() || m_lesson.runs.back().workload == nullptr)
            refuse(
                "This predicts an earlier run on other hardware, as in 'hardware copy-engines=1'.");
        LessonRun run = m_lesson.runs.back();
        run.flipped.clear();
        for (const std::string_view word : words) {
            const auto [key, value] = assignmentOf(word);
            editHardware(run, key, value);
        }
        startRun(std::move(run));
    }

    void addTrace(std::string_view name)
    {
        if (name.empty() || name.find('/') != std::string_view::npos)
            refuse("'open' takes the name of a trace in the lesson's own folder, with no folder in "
                   "it.");
        startRun({.file = m_folder + std::string(name)});
    }

    void addGoal(Words words)
    {
        const std::optional<Nanos> time = parseDuration(fmt::format("{}", fmt::join(words, "")));
        if (!time || *time <= 0 || !step().startsRun || !m_lesson.runs.back().scenario)
            refuse(
                "A goal follows 'run scenario' in its step, and gives a time, as in 'goal 18ms'.");
        step().goal = *time;
        // An attempt is judged by a prediction, so it is the same on every computer.
        if (std::string& gpu = m_lesson.runs.back().gpu; gpu.empty())
            gpu = "ideal";
    }

    void addFlip(Words words)
    {
        if (words.size() != 1 || m_lesson.runs.empty() || m_lesson.runs.back().workload == nullptr)
            refuse("A flip changes one setting of an earlier run, as in 'flip streams=4'.");
        const LessonRun before = m_lesson.runs.back();
        const auto [key, value] = assignmentOf(words[0]);
        startRun({before.workload,
                  before.settings.with(key, value),
                  before.gpu,
                  key,
                  before.hardware,
                  {},
                  before.scenario});
        if (m_lesson.runs.back().settings == before.settings)
            refuse(fmt::format("The run before already has {}. Flip it to another value.",
                               printable(words[0], 40)));
    }

    void addPointing(Words words)
    {
        using enum Pointing::At;
        const std::string_view what = words.empty() ? "" : words[0];
        const std::string which(words.size() == 2 ? words[1] : "");
        const bool alone = words.size() == 1;
        if (!step().run)
            refuse("There is no run to point at yet. Put a 'run' first.");
        if (alone && what.ends_with('s') && operationNames.find(what.substr(0, what.size() - 1)))
            step().pointings.push_back({Kind, std::string(what.substr(0, what.size() - 1))});
        else if (alone && what == "path")
            step().pointings.push_back({Path});
        else if (what == "stream" && parseCount(which))
            step().pointings.push_back({Stream, which});
        else if (what == "calls" && !which.empty())
            step().pointings.push_back({Calls, which});
        else if (what == "finding" && findCause(which))
            step().pointings.push_back({Finding, which});
        else
            refuse("Point at uploads, kernels, downloads, memsets, path, 'stream NUMBER', 'calls "
                   "NAME' or 'finding CAUSE'.");
    }

    static std::optional<double> numberOf(std::string_view word)
    {
        double value = 0;
        const auto [end, error] = readReal(word, value);
        const std::string_view unit(end, word.data() + word.size());
        if (error != std::errc() || !std::isfinite(value) || (!unit.empty() && unit != "%"))
            return std::nullopt;
        return unit.empty() ? value : value / 100;
    }

    void addClaim(Words words)
    {
        const bool scaled = words.size() == 5 && words[3] == "*" && numberOf(words[2]);
        if ((words.size() != 3 && !scaled) ||
            (words[1] != "<" && words[1] != ">" && words[1] != "="))
            refuse("Write a claim like 'claim speedup > 1.3' or 'claim time < 0.5 * before.time', "
                   "with the spaces.");
        Claim claim{checkFigure(std::string(words[0]), false), words[1][0],
                    numberOf(words[2]).value_or(1)};
        if (scaled || !numberOf(words[2]))
            claim.right = checkFigure(std::string(words.back()), false);
        step().claims.push_back(std::move(claim));
    }

    void makeRule(Words words)
    {
        const auto last = std::ssize(m_lesson.runs) - 1;
        const std::int64_t since = words.empty() ? last : parseCount(words[0]).value_or(0);
        if (words.size() > 1 || since < 1 || since > last)
            refuse("A rule shows how the code changed, so it needs two runs before it. 'rule 1' "
                   "compares with the lesson's first run.");
        step().ruleSince = static_cast<std::size_t>(since - 1);
    }

    Lesson m_lesson;
    std::string m_folder;
    std::string m_block;                        ///< of the scenario that is being read
    std::shared_ptr<const Workload> m_scenario; ///< the latest
    Fence m_fence = Fence::None;
    std::size_t m_line = 0;
    std::size_t m_stepLine = 0;
    std::size_t m_fenceLine = 0;
    int m_rightOptions = 0;
    bool m_inOutcome = false;
    bool m_showsOwnFigure = false;
};

} // namespace

Profile LessonRun::profile() const
{
    return withHardware(*findBundledProfile(!gpu.empty() ? gpu
                                            : scenario   ? "ideal"
                                                         : bundledProfiles().front().id),
                        hardware);
}

bool opensScript(std::string_view text, std::size_t brace)
{
    // With no letter before it, an underscore puts a figure in italics.
    return brace >= 2 && (text[brace - 1] == '_' || text[brace - 1] == '^') &&
           (std::isalnum(static_cast<unsigned char>(text[brace - 2])) != 0 ||
            (text[brace - 2] & 0x80) != 0 || text[brace - 2] == '}');
}

Lesson parseLesson(std::string_view text, const std::string& id, const std::string& file)
{
    LessonParser parser(id, file);
    try {
        return parser.parse(text);
    } catch (const Error& error) {
        refuse(fmt::format("{}:{}: {}", printable(file, 400), parser.line(), error.what()));
    }
}

std::string fillFigures(std::string_view markdown,
                        const std::function<std::string(const std::string& name)>& textOf)
{
    std::string filled;
    bool inCode = false;
    for (std::size_t at = 0; at < markdown.size(); ++at) {
        // A fence is an odd number of backticks too.
        inCode ^= markdown[at] == '`';
        const std::size_t end =
            markdown[at] != '{' || inCode || opensScript(markdown, at)
                ? at
                : markdown.find_first_not_of("abcdefghijklmnopqrstuvwxyz.-", at + 1);
        if (end > at + 1 && end < markdown.size() && markdown[end] == '}') {
            filled += textOf(std::string(markdown.substr(at + 1, end - at - 1)));
            at = end;
        } else {
            filled += markdown[at];
        }
    }
    return filled;
}

std::vector<Term> parseGlossary(std::string_view text)
{
    std::vector<Term> terms;
    for (const std::string_view line : piecesOf(text, '\n')) {
        if (line.starts_with("## ")) {
            Term& term = terms.emplace_back();
            for (const std::string_view spelling : piecesOf(line.substr(3), ','))
                term.spellings.emplace_back(stripped(spelling));
        } else if (!terms.empty() && !stripped(line).empty()) {
            terms.back()
                .meaning.append(terms.back().meaning.empty() ? "" : " ")
                .append(stripped(line));
        }
    }
    return terms;
}

} // namespace core
