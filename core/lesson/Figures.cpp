#include "core/lesson/Figures.h"

#include "core/base/Error.h"
#include "core/workload/Listing.h"

#include <fmt/format.h>

#include <cmath>

namespace core {
namespace {

enum class FigureUnit { Time, Ratio, Share, Speed, Number, Count, Flag };

struct FigureKind {
    std::string_view name;
    const char* phrase;
    FigureUnit unit;
    double (*value)(const Chart&, const Activity&);
};

double over(Nanos part, Nanos whole)
{
    return static_cast<double>(part) / static_cast<double>(std::max<Nanos>(whole, 1));
}

double speedOf(const Chart& chart, OperationKind kind, Nanos busy)
{
    std::int64_t bytes = 0;
    for (const Operation& op : chart.trace->operations)
        bytes += op.kind == kind ? op.bytes : 0;
    return over(bytes, busy);
}

double isCorrect(const Chart& chart, const Activity&)
{
    const RunInfo run = chart.trace->run.value_or(RunInfo());
    return (run.verdict ? run.verdict->correct : chart.trace->races.empty()) ? 1 : 0;
}

constexpr std::string_view findingPrefix = "finding.";
constexpr std::string_view beforePrefix = "before.";

constexpr std::array<FigureKind, 17> figureKinds{{
    {"time", "the GPU time", FigureUnit::Time,
     [](const Chart& chart, const Activity&) { return over(chart.summary.gpuTime, 1); }},
    {"untraced", "the untraced time", FigureUnit::Time,
     [](const Chart& chart, const Activity&) {
         return over(chart.trace->run.value_or(RunInfo()).untraced, 1);
     }},
    {"baseline", "the baseline's time", FigureUnit::Time,
     [](const Chart& chart, const Activity&) { return over(chart.summary.baselineTime, 1); }},
    {"speedup", "the speed-up", FigureUnit::Ratio,
     [](const Chart& chart, const Activity&) {
         return over(chart.summary.baselineTime, chart.summary.gpuTime);
     }},
    {"slowdown", "the slowdown", FigureUnit::Ratio,
     [](const Chart& chart, const Activity&) {
         return over(chart.summary.gpuTime, chart.summary.baselineTime);
     }},
    {"gain", "the gain over the run before", FigureUnit::Ratio, nullptr},
    {"overlap", "the share of kernel time that overlaps copies", FigureUnit::Share,
     [](const Chart& chart, const Activity&) { return chart.summary.overlapShare; }},
    {"both-ways", "the share of the run with copies both ways", FigureUnit::Share,
     [](const Chart&, const Activity& gpu) { return over(gpu.bothDirections, gpu.span.length()); }},
    {"link-busy", "the share of the run with a copy running", FigureUnit::Share,
     [](const Chart&, const Activity& gpu) { return over(gpu.copyBusy, gpu.span.length()); }},
    {"uploads", "the uploads' time", FigureUnit::Time,
     [](const Chart&, const Activity& gpu) { return over(gpu.uploadBusy, 1); }},
    {"kernels", "the kernels' time", FigureUnit::Time,
     [](const Chart&, const Activity& gpu) { return over(gpu.kernelBusy, 1); }},
    {"downloads", "the downloads' time", FigureUnit::Time,
     [](const Chart&, const Activity& gpu) { return over(gpu.downloadBusy, 1); }},
    {"upload-speed", "the uploads' speed", FigureUnit::Speed,
     [](const Chart& chart, const Activity& gpu) {
         return speedOf(chart, OperationKind::Upload, gpu.uploadBusy);
     }},
    {"download-speed", "the downloads' speed", FigureUnit::Speed,
     [](const Chart& chart, const Activity& gpu) {
         return speedOf(chart, OperationKind::Download, gpu.downloadBusy);
     }},
    {"kernels-at-once", "the number of kernels at once", FigureUnit::Number,
     [](const Chart&, const Activity& gpu) { return gpu.kernelsAtOnce; }},
    {"calls", "the number of CUDA calls", FigureUnit::Count,
     [](const Chart& chart, const Activity&) { return over(std::ssize(chart.trace->calls), 1); }},
    {"correct", "a right result", FigureUnit::Flag, isCorrect},
}};

std::string inUnit(double value, FigureUnit unit)
{
    switch (unit) {
    case FigureUnit::Time: return formatDuration(std::llround(std::clamp(value, 0.0, 1e18)));
    case FigureUnit::Ratio: return formatRatio(value);
    case FigureUnit::Share: return formatPercent(std::clamp(value, 0.0, 1.0));
    case FigureUnit::Speed: return formatBandwidth(value);
    case FigureUnit::Number: return fmt::format("{:.1f}", value);
    case FigureUnit::Count: return formatCount(std::llround(std::clamp(value, 0.0, 1e18)));
    case FigureUnit::Flag: break;
    }
    return value != 0 ? "yes" : "no";
}

struct Reading {
    std::string phrase;
    FigureUnit unit;
    double value;
};

std::optional<Reading> read(const std::string& name, StepRuns runs)
{
    const FigureName figure = parseFigureName(name);
    const Chart* chart = figure.ofRunBefore ? runs.before : runs.now;
    if (chart == nullptr || (figure.runsNeeded > 1 && runs.before == nullptr))
        return std::nullopt;
    if (figure.bare.starts_with(findingPrefix)) {
        const std::string cause = figure.bare.substr(findingPrefix.size());
        const bool found =
            std::ranges::count(chart->diagnosis.findings, findCause(cause), &Finding::cause) > 0;
        return Reading{"the finding " + cause, FigureUnit::Flag, found ? 1.0 : 0.0};
    }
    const FigureKind& kind = *std::ranges::find(figureKinds, figure.bare, &FigureKind::name);
    return Reading{
        kind.phrase, kind.unit,
        kind.value == nullptr
            ? over(runs.before->summary.gpuTime, chart->summary.gpuTime)
            : kind.value(*chart, chart->focused.empty() ? Activity() : chart->focused.front())};
}

bool isPointedAt(const Pointing& pointing, const Chart& chart, Record record)
{
    const Operation* op = chart.operationOf(record);
    switch (pointing.at) {
    case Pointing::At::Kind: return op != nullptr && operationNames[op->kind] == pointing.which;
    case Pointing::At::Stream:
        return op != nullptr &&
               chart.trace->streams[op->stream].number == parseCount(pointing.which);
    case Pointing::At::Calls: return op == nullptr && chart.nameOf(record) == pointing.which;
    case Pointing::At::Finding:
        return std::ranges::any_of(chart.diagnosis.findings, [&](const Finding& finding) {
            return causeName(finding.cause) == pointing.which && finding.evidence.has(record);
        });
    case Pointing::At::Path: break;
    }
    return chart.diagnosis.path.records.has(record);
}

} // namespace

FigureName parseFigureName(const std::string& name)
{
    const bool before = name.starts_with(beforePrefix);
    FigureName figure{name.substr(before ? beforePrefix.size() : 0), before,
                      before || name == "gain" ? 2U : 1U};
    const bool known = figure.bare.starts_with(findingPrefix)
                           ? findCause(figure.bare.substr(findingPrefix.size())).has_value()
                           : std::ranges::count(figureKinds, figure.bare, &FigureKind::name) > 0;
    if (known && name != "before.gain")
        return figure;
    std::string names;
    for (const FigureKind& kind : figureKinds)
        names += fmt::format("{}, ", kind.name);
    refuse(fmt::format("There is no figure '{}'. Choose from: {}finding.CAUSE.",
                       printable(name, 40), names));
}

std::string withFigures(std::string_view markdown, StepRuns runs)
{
    return fillFigures(markdown, [&](const std::string& name) {
        const std::optional<Reading> reading = read(name, runs);
        std::string text = reading ? inUnit(reading->value, reading->unit) : "…";
        // A line must not break between a number and its unit.
        if (const std::size_t space = text.find(' '); space != std::string::npos)
            text = fmt::format("{}\u00A0{}", text.substr(0, space), text.substr(space + 1));
        return text;
    });
}

std::vector<std::string> failedClaims(const LessonStep& step, StepRuns runs)
{
    std::vector<std::string> failed;
    for (const Claim& claim : step.claims) {
        const std::optional<Reading> left = read(claim.left, runs);
        const std::optional<Reading> right =
            claim.right.empty() ? Reading{"", FigureUnit::Number, 1} : read(claim.right, runs);
        if (!left || !right)
            throw std::logic_error("a claim was checked before its run");
        const double bound = claim.factor * right->value;
        if (claim.relation == '<'   ? left->value < bound
            : claim.relation == '>' ? left->value > bound
                                    : left->value == bound)
            continue;
        if (left->unit == FigureUnit::Flag)
            failed.push_back(fmt::format("The lesson {} {}.",
                                         left->value != 0 ? "does not expect" : "expects",
                                         left->phrase));
        else
            failed.push_back(
                fmt::format("The lesson expects {} to be {} {}, and it is {}.", left->phrase,
                            claim.relation == '<'   ? "under"
                            : claim.relation == '>' ? "over"
                                                    : "just",
                            inUnit(bound, left->unit), inUnit(left->value, left->unit)));
    }
    return failed;
}

std::shared_ptr<const Spotlight> pointedBars(const LessonStep& step, const Chart& chart)
{
    auto bars = std::make_shared<Spotlight>(*chart.trace);
    bool any = false;
    for (const Pointing& pointing : step.pointings) {
        for (const Source source : {Source::Operation, Source::HostCall}) {
            const bool onGpu = source == Source::Operation;
            for (Index i = 0;
                 i < (onGpu ? chart.trace->operations.size() : chart.trace->calls.size()); ++i) {
                if (!isPointedAt(pointing, chart, {source, i}))
                    continue;
                onGpu ? bars->addOperation(i) : bars->addCall(i);
                any = true;
            }
        }
    }
    return any ? bars : nullptr;
}

std::vector<std::string> codeChanges(const LessonStep& step, const Trace& before,
                                     const Trace& after)
{
    constexpr std::size_t mostEachWay = 6;
    std::vector<std::string> changes;
    const auto addNew = [&](const Trace& from, const Trace& to, char sign) {
        const std::vector<bool> changed = changedLines(from.code, to.code);
        std::size_t count = 0;
        for (std::size_t i = 0; i < changed.size(); ++i) {
            const std::string& line = to.code[i];
            const std::size_t first = line.find_first_not_of(" }");
            const bool wanted = step.codeWords.empty() ||
                                std::ranges::any_of(step.codeWords, [&](const std::string& words) {
                                    return line.find(words) != std::string::npos;
                                });
            if (changed[i] && wanted && first != std::string::npos && ++count <= mostEachWay)
                changes.push_back(fmt::format("{} {}", sign, line.substr(first)));
        }
        if (count > mostEachWay)
            changes.push_back(fmt::format("{} … and {} more", sign, count - mostEachWay));
    };
    addNew(after, before, '-');
    addNew(before, after, '+');
    return changes;
}

std::string programOf(const Lesson& lesson, const Chart* run)
{
    return !lesson.program.empty() || run == nullptr ? lesson.program : wholeProgram(*run->trace);
}

} // namespace core
