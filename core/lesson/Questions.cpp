#include "core/lesson/Questions.h"

#include "core/calibration/HardwareEdits.h"
#include "core/engine/Ideal.h"
#include "core/scenario/Assist.h"
#include "core/trace/Activity.h"
#include "core/workload/Prediction.h"
#include "core/workload/ScenarioWorkload.h"

#include <fmt/format.h>
#include <random>
#include <utility>

namespace core {
namespace {

/// More would not fit a page, nor the time of an exam.
constexpr std::size_t mostBars = 40;
constexpr std::size_t mostExamLines = 60;
constexpr int mostTries = 40;

Nanos timeOfTrace(const Trace& trace)
{
    return gpuSpan(trace).length();
}

/// Exact, since a student's own sum is.
std::string exactTime(Nanos time)
{
    return fmt::format("{} ms", static_cast<double>(time) / 1e6);
}

struct Slip {
    std::vector<std::string> lines;
    std::string explanation;
};

/// Each way to put one mistake at this line.
std::vector<Slip> slipsAt(const std::vector<std::string>& lines, std::size_t at)
{
    const std::string& line = lines[at];
    const std::size_t colon = line.find(':');
    const std::vector<scenario::Token> tokens = scenario::tokensOf(line);
    if (colon == std::string::npos || tokens.size() < 2 || tokens[0].role != scenario::Role::Stream)
        return {};
    const std::string indent = line.substr(0, tokens[0].where.from);
    const auto word = std::ranges::find_if(
        tokens, [&](const scenario::Token& token) { return token.where.from > colon; });
    const std::string verb = word == tokens.end()
                                 ? ""
                                 : line.substr(word->where.from, word->where.to - word->where.from);
    std::vector<Slip> slips;
    const auto slip = [&](const std::vector<std::string>& instead, const std::string& explanation) {
        std::vector<std::string>& changed = slips.emplace_back(Slip{lines, explanation}).lines;
        changed.insert(changed.erase(changed.begin() + static_cast<std::ptrdiff_t>(at)),
                       instead.begin(), instead.end());
    };
    if (verb == "wait")
        slip({}, fmt::format("A wait is missing. Put '{}' before line {}.",
                             line.substr(indent.size()), at + 1));
    if (verb == "upload" || verb == "download")
        slip({line + " pageable"}, fmt::format("Line {} copies pageable memory, so the host issues "
                                               "nothing more until it ends. Pin it.",
                                               at + 1));
    if (verb == "kernel")
        slip({indent + "default" + line.substr(colon)},
             fmt::format("Line {} is in the default stream, which waits for all the others and "
                         "they for it. Put it in {}.",
                         at + 1, line.substr(indent.size(), colon - indent.size())));
    if (verb == "kernel" || verb == "download")
        slip({line, indent + "host: sync"},
             fmt::format(
                 "The sync in line {} holds the host, so later work is issued late. Remove it.",
                 at + 2));
    return slips;
}

class Examiner {
public:
    explicit Examiner(std::uint32_t seed) : m_random(seed) {}

    /// Empty if this try gave nothing fit to ask.
    std::optional<Question> tryOne(const Workload* source, Question::Kind kind, bool keepsParams)
    try {
        const bool draws = kind == Question::Kind::Draw;
        const std::string text = source == nullptr ? (draws ? madeUp() : madeUpPipeline())
                                 : keepsParams     ? source->scenario
                                                   : varied(*source);
        const std::int64_t engines = draws ? between(1, 2) : 2;
        m_profile = withHardware(idealProfile(), {{{"copy-engines", engines}}});
        Question question{kind,
                          fmt::format("The GPU is ideal, with {} and a link of 10 GB/s each way. ",
                                      engines == 1 ? "one copy engine" : "two copy engines")};
        const std::vector<std::string> lines = bareLines(text);
        question.trace = predicted(question.scenario = joinLines(lines));
        if (question.trace->operations.size() > mostBars || lines.size() > mostExamLines)
            return std::nullopt;
        if (draws) {
            question.task +=
                "Draw the timeline. How long is it from the GPU's first start to its last end?";
            question.answer = fmt::format("It takes {}.", exactTime(timeOfTrace(*question.trace)));
            return question;
        }
        return withMistake(std::move(question), lines);
    } catch (const Error&) {
        // Other values, or the mistake, broke a rule of the language.
        return std::nullopt;
    }

private:
    /// The standard's distributions differ between libraries.
    int between(int least, int most)
    {
        return least + static_cast<int>(m_random() % static_cast<unsigned>(most - least + 1));
    }

    static std::vector<std::string> bareLines(const std::string& text)
    {
        std::vector<std::string> lines = splitLines(text);
        for (std::string& line : lines) {
            line.erase(std::min(line.find('#'), line.size()));
            line.erase(line.find_last_not_of(" \t") + 1);
        }
        std::erase(lines, "");
        return lines;
    }

    std::shared_ptr<const Trace> predicted(const std::string& text) const
    {
        const Workload workload = scenarioWorkload(text, "Question");
        return std::make_shared<const Trace>(predict(workload, workload.defaults(), m_profile));
    }

    /// Halves and doubles keep the numbers round.
    std::string varied(const Workload& source)
    {
        Settings settings;
        for (const Parameter& parameter : source.parameters) {
            const std::int64_t value = std::get<std::int64_t>(parameter.initial);
            const std::int64_t halves =
                std::array{1, 2, 2, 3, 4}.at(static_cast<std::size_t>(between(0, 4)));
            settings.values[parameter.key] = value * halves % 2 == 0 ? value * halves / 2 : value;
        }
        return scenarioText(source, settings);
    }

    std::string madeUp()
    {
        std::array<std::vector<std::string>, 2> work;
        for (std::size_t stream = 0; stream < work.size(); ++stream) {
            const char name = stream == 0 ? 'A' : 'B';
            const int up = between(1, 5);
            const int compute = between(1, 5);
            const int down = between(1, 4);
            work[stream] = {fmt::format("{}: upload {}0MB", name, up),
                            fmt::format("{}: kernel {}ms", name, compute),
                            fmt::format("{}: download {}0MB", name, down)};
        }
        switch (between(0, 3)) {
        case 0:
            work[0][1] += "\nA: record ready";
            work[1][1].insert(0, "B: wait ready\n");
            break;
        case 1: work[1][2].replace(0, 1, "default"); break;
        case 2: work[0][0] += " pageable"; break;
        default: work[0][1] += " share=50%"; work[1][1] += " share=50%";
        }
        if (between(0, 1) == 0)
            return joinLines(work[0]) + joinLines(work[1]);
        return joinLines({work[0][0], work[1][0], work[0][1], work[1][1], work[0][2], work[1][2]});
    }

    std::string madeUpPipeline()
    {
        const int chunks = between(3, 4);
        const int size = between(1, 3);
        const int time = between(2, 3);
        if (between(0, 1) == 0)
            return fmt::format("for i in {0}\n  s[i]: upload {1}0MB\n  s[i]: kernel {2}ms\n  s[i]: "
                               "download {1}0MB\nend\n",
                               chunks, size, time);
        return fmt::format("for i in {0}\n  feed: upload {1}0MB writes in[i]\n  feed: record "
                           "filled\n  calc: wait filled\n"
                           "  calc: kernel {2}ms reads in[i] writes out[i]\n  calc: download "
                           "{1}0MB reads out[i]\nend\n",
                           chunks, size, time);
    }

    /// A mistake counts if it makes a race, or costs a tenth of the time.
    std::optional<Question> withMistake(Question question, const std::vector<std::string>& lines)
    {
        std::vector<Slip> slips;
        for (std::size_t line = 0; line < lines.size(); ++line)
            std::ranges::move(slipsAt(lines, line), std::back_inserter(slips));
        if (slips.empty() || !question.trace->races.empty())
            return std::nullopt;
        const Slip& slip =
            slips[static_cast<std::size_t>(between(0, static_cast<int>(slips.size()) - 1))];
        question.mended =
            std::exchange(question.trace, predicted(question.scenario = joinLines(slip.lines)));
        const Nanos before = timeOfTrace(*question.trace);
        const Nanos after = timeOfTrace(*question.mended);
        const bool races = !question.trace->races.empty();
        if (!races && before * 10 < after * 11)
            return std::nullopt;
        question.task +=
            races ? "This program's result can be wrong. Find the mistake, and mend it."
                  : "This program is slower than it need be. Find the mistake, and mend it.";
        question.answer =
            fmt::format("{} It then takes {}{}.", slip.explanation, exactTime(after),
                        races ? ", with no race" : " in place of " + exactTime(before));
        return question;
    }

    std::mt19937 m_random;
    Profile m_profile;
};

} // namespace

std::vector<Question> makeQuestions(std::span<const Workload> sources, int count,
                                    std::uint32_t seed, const Progress& progress)
{
    Examiner examiner(seed);
    std::vector<Question> questions;
    for (std::size_t number = 0; std::cmp_less(number, count); ++number) {
        progress.report(static_cast<double>(number) / count, "Making the questions");
        const Workload* source = sources.empty() ? nullptr : &sources[number / 2 % sources.size()];
        if (source != nullptr)
            unroll(scenario::parse(source->scenario));
        const auto isNew = [&](const Question& made) {
            return std::ranges::none_of(questions, [&](const Question& asked) {
                return asked.scenario == made.scenario && asked.task == made.task;
            });
        };
        // A scenario in which no mistake would show is drawn instead.
        std::optional<Question> question;
        for (int tries = 0; tries < 2 * mostTries && !(question && isNew(*question)); ++tries) {
            progress.throwIfCancelled();
            const Question::Kind kind = number % 2 == 1 && tries < mostTries
                                            ? Question::Kind::FindMistake
                                            : Question::Kind::Draw;
            question = examiner.tryOne(source, kind, tries % 8 == 7);
        }
        if (!question || !isNew(*question))
            refuse(fmt::format("{} gives no new question for number {}. A question has {} bars and "
                               "{} lines at most. Ask for fewer, or give it params to vary.",
                               source == nullptr ? "This seed" : source->title, number + 1,
                               mostBars, mostExamLines));
        questions.push_back(std::move(*question));
    }
    return questions;
}

} // namespace core
