#include "core/lesson/Questions.h"

#include "core/calibration/HardwareEdits.h"
#include "core/diagnosis/Diagnosis.h"
#include "core/engine/Ideal.h"
#include "core/lesson/ExamCuda.h"
#include "core/scenario/Assist.h"
#include "core/scenario/Rewrite.h"
#include "core/source/Script.h"
#include "core/trace/Activity.h"
#include "core/workload/Prediction.h"
#include "core/workload/ScenarioWorkload.h"

#include <fmt/ranges.h>
#include <random>
#include <set>
#include <utility>

namespace core {
namespace {

/// More would not fit a page, nor the time of an exam.
constexpr std::size_t mostBars = 40;
constexpr std::size_t mostExamLines = 60;
constexpr std::size_t mostTries = 40;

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

std::string inDialect(const std::string& text, bool isInCuda)
{
    return isInCuda ? asBlackboardCuda(text).value_or(text) : text;
}

std::string lineOfBar(const Trace& trace, Record bar)
{
    return fmt::format("line {}", trace.scenario.of(bar).line + 1);
}

/// A sentence for each pair of lines.
std::string racesOf(const Trace& trace)
{
    std::set<std::string> pairs;
    for (const Race& race : trace.races)
        pairs.insert(fmt::format("Nothing orders {} and {}, which both use '{}'.",
                                 lineOfBar(trace, race.first), lineOfBar(trace, race.second),
                                 race.buffer.substr(0, race.buffer.find('['))));
    return fmt::format("{}", fmt::join(pairs, " "));
}

std::vector<std::string> workingOf(const Trace& trace)
{
    constexpr EnumNames<Hold, 9> reasons{
        {"when the host issues it", "after earlier work in its stream", "after its event",
         "after the default stream's fence", "once the copy engine is free",
         "once the SMs are free", "behind its hardware queue", "in the engine's order", "at once"}};
    const std::vector<Wait> waits = diagnose(trace).waits;
    std::vector<std::string> lines;
    for (const Index index : indicesOf(trace.operations).all()) {
        const Operation& op = trace.operations[index];
        lines.push_back(fmt::format(
            "{} to {}: the {} of {}, {}", static_cast<double>(op.start) / 1e6, exactTime(op.end),
            operationNames[op.kind], lineOfBar(trace, {Source::Operation, index}),
            op.start == 0 ? "at once" : reasons[waits[index].hold]));
    }
    return lines;
}

/// Each way to put one mistake at this line.
std::vector<Slip> slipsAt(const std::vector<std::string>& lines, std::size_t at, bool isInCuda)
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
                             splitLines(inDialect(line.substr(indent.size()), isInCuda)).front(),
                             at + 1));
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
    Examiner(std::uint32_t seed, bool isInCuda) : m_random(seed), m_wantsCuda(isInCuda) {}

    /// Where a topic gives nothing new of this source, the next one is tried.
    std::optional<Question> next(const Workload* source, std::span<const Topic> topics,
                                 std::size_t number, std::span<const Question> asked,
                                 const Progress& progress)
    {
        for (std::size_t tries = 0; tries < topics.size() * mostTries; ++tries) {
            progress.throwIfCancelled();
            std::optional<Question> made = tryOne(
                source, topics[(number + tries / mostTries) % topics.size()], tries % 8 == 7);
            if (!made || std::ranges::any_of(asked, [&](const Question& old) {
                    return old.scenario == made->scenario && old.task == made->task;
                }))
                continue;
            made->listing = inDialect(made->scenario, m_isInCuda);
            if (made->topic == Topic::Draw || made->topic == Topic::AddWaits)
                made->working = workingOf(made->mended ? *made->mended : *made->trace);
            return made;
        }
        return std::nullopt;
    }

private:
    /// Empty if this try gave nothing fit to ask.
    std::optional<Question> tryOne(const Workload* source, Topic topic, bool keepsParams)
    try {
        const bool draws = topic == Topic::Draw;
        const std::string text = source != nullptr
                                     ? (keepsParams ? source->scenario : varied(*source))
                                 : draws                       ? madeUp()
                                 : topic == Topic::FindMistake ? madeUpPipeline()
                                                               : madeUpWithNoWaits();
        const std::int64_t engines = draws ? between(1, 2) : 2;
        m_profile = withHardware(idealProfile(), {{{"copy-engines", engines}}});
        Question question{topic,
                          fmt::format("The GPU is ideal, with {} and a link of 10 GB/s each way. ",
                                      engines == 1 ? "one copy engine" : "two copy engines")};
        const std::vector<std::string> lines = bareLines(text);
        question.trace = predicted(question.scenario = joinLines(lines));
        if (question.trace->operations.size() > mostBars || lines.size() > mostExamLines)
            return std::nullopt;
        m_isInCuda = m_wantsCuda && asBlackboardCuda(question.scenario);
        switch (topic) {
        case Topic::Draw: return toDraw(std::move(question));
        case Topic::FindMistake: return withMistake(std::move(question), lines);
        case Topic::FindRace: return withOneRace(std::move(question));
        case Topic::AddWaits: return withNoWaits(std::move(question));
        case Topic::SpareSync: return withSpareSync(std::move(question));
        }
        return std::nullopt;
    } catch (const Error&) {
        // Other values, or the mistake, broke a rule of the language.
        return std::nullopt;
    }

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

    /// Two inputs meet in one kernel, over three streams.
    std::string madeUpWithNoWaits()
    {
        std::string text;
        for (const char* line : {"{}: upload {}0MB writes left", "{}: upload {}0MB writes right",
                                 "{}: kernel blur {}ms reads left writes soft",
                                 "{}: kernel merge {}ms reads soft, right writes picture",
                                 "{}: download {}0MB reads picture"}) {
            const auto stream = static_cast<char>('A' + between(0, 2));
            text += fmt::format(fmt::runtime(line), stream, between(1, 4)) + '\n';
        }
        return text;
    }

    static Question toDraw(Question question)
    {
        question.task +=
            "Draw the timeline. How long is it from the GPU's first start to its last end?";
        question.answer = fmt::format("It takes {}.", exactTime(timeOfTrace(*question.trace)));
        if (!question.trace->races.empty()) {
            question.task += " Is its result sure to be right?";
            question.answer += " Its result is not sure. " + racesOf(*question.trace);
        }
        return question;
    }

    static std::vector<std::string> curedLines(const Question& question)
    {
        return bareLines(question.trace->races.empty()
                             ? question.scenario
                             : scenario::withRacesRemoved(question.scenario));
    }

    /// The places of the lines that hold this.
    static std::vector<std::size_t> linesWith(const std::vector<std::string>& lines,
                                              std::string_view text)
    {
        std::vector<std::size_t> places;
        for (std::size_t line = 0; line < lines.size(); ++line) {
            if (lines[line].find(text) != std::string::npos)
                places.push_back(line);
        }
        return places;
    }

    static std::string without(std::vector<std::string> lines, std::size_t line)
    {
        lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(line));
        return joinLines(lines);
    }

    std::size_t oneOf(const std::vector<std::size_t>& places)
    {
        if (places.empty())
            refuse("There is no such line.");
        return places[static_cast<std::size_t>(between(0, static_cast<int>(places.size()) - 1))];
    }

    /// It keeps other waits, so that the race is not the only pair that shares data.
    std::optional<Question> withOneRace(Question question)
    {
        const std::vector<std::string> lines = curedLines(question);
        const std::size_t line = oneOf(linesWith(lines, ": wait "));
        // A record that nothing waits for would give the answer away.
        std::vector<std::string> rest = bareLines(without(lines, line));
        const std::string event = lines[line].substr(lines[line].find(": wait ") + 7);
        if (linesWith(rest, ": wait " + event).empty())
            std::erase_if(
                rest, [&](const std::string& one) { return one.ends_with(": record " + event); });
        question.mended = predicted(joinLines(lines));
        question.mendedListing = inDialect(joinLines(lines), m_isInCuda);
        question.trace = predicted(question.scenario = joinLines(rest));
        question.task +=
            "This program has a race. Name each pair of lines that race, and their buffer.";
        question.answer = racesOf(*question.trace) + " This cures it:";
        return question.trace->races.empty() ? std::nullopt : std::optional(question);
    }

    std::optional<Question> withNoWaits(Question question)
    {
        std::vector<std::string> lines = bareLines(question.scenario);
        std::erase_if(lines, [](const std::string& line) {
            return line.find(": wait ") != std::string::npos ||
                   line.find(": record ") != std::string::npos;
        });
        question.trace = predicted(question.scenario = joinLines(lines));
        const std::vector<std::string> cured = curedLines(question);
        question.mended = predicted(joinLines(cured));
        question.mendedListing = inDialect(joinLines(cured), m_isInCuda);
        question.task +=
            "Add the fewest waits for events that make this program right, and move no "
            "line. How long does it then take?";
        question.answer = fmt::format("It needs {}, and then takes {}:",
                                      formatCount(std::ssize(linesWith(cured, ": wait ")), "wait"),
                                      exactTime(timeOfTrace(*question.mended)));
        return question.trace->races.empty() ? std::nullopt : std::optional(question);
    }

    /// The host does all the waiting, and once more than it must. Only one of those can go.
    std::optional<Question> withSpareSync(Question question)
    {
        std::vector<std::string> lines = curedLines(question);
        for (const std::size_t line : linesWith(lines, ": wait ")) {
            const std::size_t indent = lines[line].find_first_not_of(" \t");
            lines[line].replace(indent, lines[line].find(':') - indent, "host");
        }
        const std::size_t after =
            oneOf(linesWith(lines, between(0, 1) == 0 ? ": upload " : ": kernel "));
        const std::string who = lines[after].substr(0, lines[after].find(':'));
        const std::size_t indent = who.find_first_not_of(" \t");
        lines.insert(lines.begin() + static_cast<std::ptrdiff_t>(after) + 1,
                     who.substr(0, indent) + "host: sync " + who.substr(indent));
        question.trace = predicted(question.scenario = joinLines(lines));
        std::vector<std::size_t> syncs = linesWith(lines, "host: wait ");
        std::ranges::copy(linesWith(lines, "host: sync"), std::back_inserter(syncs));
        std::ranges::sort(syncs);
        std::string needed;
        for (const std::size_t line : syncs) {
            const std::shared_ptr<const Trace> rest = predicted(without(lines, line));
            if (rest->races.empty() && std::exchange(question.mended, rest))
                return std::nullopt;
            if (rest->races.empty())
                question.answer = fmt::format(
                    "Line {} can go. It takes {} without it, and {} with it.", line + 1,
                    exactTime(timeOfTrace(*rest)), exactTime(timeOfTrace(*question.trace)));
            else
                needed += fmt::format(" Without line {} there is a race on '{}'.", line + 1,
                                      rest->races.front().buffer);
        }
        question.task +=
            "The host waits in several places. Which one can go with no race? How long "
            "does it then take?";
        question.answer += needed;
        return question.mended && !needed.empty() && question.trace->races.empty()
                   ? std::optional(question)
                   : std::nullopt;
    }

    /// A mistake counts if it makes a race, or costs a tenth of the time.
    std::optional<Question> withMistake(Question question, const std::vector<std::string>& lines)
    {
        std::vector<Slip> slips;
        for (std::size_t line = 0; line < lines.size(); ++line)
            std::ranges::move(slipsAt(lines, line, m_isInCuda), std::back_inserter(slips));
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
    bool m_wantsCuda;
    bool m_isInCuda = false; ///< of the question in hand
};

} // namespace

std::vector<Question> makeQuestions(std::span<const Workload> sources, const Paper& paper,
                                    const Progress& progress)
{
    for (const Workload& source : sources)
        unroll(scenario::parse(source.scenario));
    std::vector<Question> asked;
    const auto ask = [&](Examiner& examiner, std::size_t number) {
        return examiner.next(
            sources.empty() ? nullptr : &sources[number / paper.topics.size() % sources.size()],
            paper.topics, number, asked, progress);
    };
    for (Examiner examiner(paper.seed, paper.isInCuda); std::cmp_less(asked.size(), paper.count);) {
        progress.report(static_cast<double>(asked.size()) / paper.count, "Making the questions");
        std::optional<Question> question = ask(examiner, asked.size());
        if (!question)
            break;
        asked.push_back(std::move(*question));
    }
    std::vector<Question> questions = asked;
    Examiner spare(~paper.seed, paper.isInCuda);
    for (const int number : paper.replaced) {
        const auto place = static_cast<std::size_t>(number - 1);
        if (const auto other = place < questions.size() ? ask(spare, place) : std::nullopt)
            questions[place] = asked.emplace_back(*other);
    }
    return questions;
}

std::string describeShortfall(std::size_t questions)
{
    return fmt::format("This gives only {}. One has at most {} bars and {} lines, and one on races "
                       "needs 'reads' and 'writes'. Ask for fewer, choose more topics, or give the "
                       "scenario params to vary.",
                       formatCount(static_cast<std::int64_t>(questions), "question"), mostBars,
                       mostExamLines);
}

} // namespace core
