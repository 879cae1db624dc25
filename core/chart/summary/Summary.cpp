#include "core/chart/summary/Summary.h"

#include "core/workload/Workload.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace core {
namespace {

constexpr double tolerableTracingEffect = 0.10;

double ratio(Nanos a, Nanos b)
{
    return static_cast<double>(a) / static_cast<double>(b);
}

Figure speedUpFigure(double speedUp, const std::string& baseline, bool wrongResult)
{
    if (wrongResult)
        return {"–", "no speed-up for a wrong result"};
    if (std::abs(speedUp - 1) < 0.02)
        return {formatRatio(speedUp), "as fast as " + baseline};
    if (speedUp > 1)
        return {formatRatio(speedUp), "faster than " + baseline};
    return {formatRatio(1 / speedUp), "slower than " + baseline};
}

void describeTiming(const RunInfo& run, const Comparison& with, bool predicted, Summary& summary)
{
    if (run.spans.size() > 1) {
        const auto [least, most] = std::ranges::minmax(run.spans);
        summary.spread = fmt::format("median of {}, {} to {}", run.spans.size(),
                                     formatDuration(least), formatDuration(most));
        summary.notes.push_back(fmt::format("The median of {} is shown; they took {} to {}.",
                                            formatCount(std::ssize(run.spans), "repetition"),
                                            formatDuration(least), formatDuration(most)));
    }
    if (run.traced <= 0 || run.untraced <= 0)
        return;
    summary.notes.push_back(
        fmt::format("{}: {} traced, {} untraced.",
                    predicted ? "From the first call to the last one's return" : "By CUDA events",
                    formatDuration(run.traced), formatDuration(run.untraced)));
    const double effect = ratio(run.traced, run.untraced) - 1;
    if (std::abs(effect) <= tolerableTracingEffect)
        return;
    std::string warning =
        fmt::format("Tracing {} this run {:.0f}% {}: without it, it takes {}",
                    predicted ? "would make" : "made", std::abs(effect) * 100,
                    effect > 0 ? "longer" : "shorter", formatDuration(run.untraced));
    if (summary.speedUp) {
        const Nanos baseline = with.trace->run.value_or(RunInfo()).untraced;
        if (baseline > 0) {
            const Figure figure = speedUpFigure(ratio(baseline, run.untraced), with.name, false);
            warning += fmt::format(" and is {} {}", figure.value, figure.caption);
        }
    }
    // A banner that came and went would make the chart jump under a slider.
    (predicted ? summary.notes : summary.warnings).push_back(warning + '.');
}

void describeLoss(const Loss& loss, const char* subject, std::vector<std::string>& warnings)
{
    if (loss.cutShort) {
        warnings.push_back(fmt::format(
            "The {} is incomplete: its file stops before the end mark, so later work is missing.",
            subject));
    }
    if (loss.dropped > 0) {
        warnings.push_back(fmt::format(
            "The {} lacks {} that the tracer had no room for, so some gaps may not be idle time.",
            subject, formatCount(loss.dropped, "dropped record")));
    }
    if (loss.untimed > 0) {
        warnings.push_back(fmt::format("The {} has {}, left out of the chart and the figures.",
                                       subject, formatCount(loss.untimed, "untimed record")));
    }
}

void describeGaps(const Trace& trace, const Comparison& with, Summary& summary)
{
    std::ranges::copy(with.doubts, std::back_inserter(summary.warnings));
    describeLoss(trace.loss, "trace", summary.warnings);
    if (with.trace)
        describeLoss(with.trace->loss, "baseline", summary.warnings);
    if (trace.loss == Loss() && trace.origin == Origin::Measured)
        summary.notes.emplace_back("No records were dropped or untimed.");
    if (trace.operations.empty())
        summary.warnings.emplace_back(
            "The trace holds no kernels, copies or memsets. Record with CUDA tracing on while the "
            "program uses the GPU, as 'streamscope record' does.");
    if (const std::int64_t races = std::ssize(trace.races); races > 0)
        summary.warnings.push_back(fmt::format(
            "{}{} Sooner or later the result would be wrong.{}", raceOpening,
            trace.races.front().text,
            races == 1 ? "" : fmt::format(" The chart marks {}.", formatCount(races, "race"))));
    std::ranges::copy(trace.warnings, std::back_inserter(summary.warnings));
    if (trace.resolution >= 10 && trace.operations.size() > 1) {
        summary.warnings.push_back(
            fmt::format("The file rounds its times to {0}. Work that ran back to back can seem to "
                        "overlap by that much, so small overlaps may not be real.",
                        formatDuration(trace.resolution)));
    }
    for (const Attribute& variable : trace.environment) {
        if (variable.name == "CUDA_LAUNCH_BLOCKING" && variable.value == "1") {
            summary.warnings.emplace_back("CUDA_LAUNCH_BLOCKING=1 made the host wait for every "
                                          "kernel. Unset it to see overlap.");
        }
    }
}

/// `outside` is the time of the whole span that the summary is not about.
void describeWhatIf(const WhatIfInfo& info, Nanos outside, Summary& summary)
{
    std::vector<std::string> titles;
    for (const ChangeOutcome& outcome : info.outcomes) {
        if (outcome.isApplied && summary.assumes.find(outcome.assumes) == std::string::npos)
            summary.assumes += (summary.assumes.empty() ? "Assumed: " : " ") + outcome.assumes;
        if (outcome.isApplied)
            titles.push_back(outcome.title);
        else if (!outcome.refusal.empty())
            summary.warnings.push_back(outcome.title + ": " + outcome.refusal);
    }
    if (!titles.empty() && summary.settings.empty())
        summary.settings = fmt::format("What if: {}", fmt::join(titles, " · "));
    std::ranges::copy(info.notes, std::back_inserter(summary.notes));
    if (info.mostSpan > 0 && info.leastSpan > outside) {
        summary.spread = fmt::format("{} to {}, by {}", formatDuration(info.leastSpan - outside),
                                     formatDuration(info.mostSpan - outside),
                                     !info.guessesWaits  ? "the link's guessed rates"
                                     : info.guessesRates ? "guessed rates and waits"
                                                         : "waits that the trace does not record");
        summary.notes.push_back(fmt::format("It may take {}.", summary.spread));
    }
}

/// Puts the original's simulation with no edit in the place of its own time.
void useReplay(const WhatIfInfo& info, Indices compared, Summary& summary)
{
    constexpr double tolerableError = 0.03;
    const auto replay =
        std::ranges::find(info.replays, compared, &std::pair<Indices, Nanos>::first);
    if (replay == info.replays.end())
        return;
    const double error = ratio(replay->second, summary.baselineTime) - 1;
    if (std::abs(error) > tolerableError)
        summary.warnings.push_back(
            fmt::format("With no edit the model gives {} for the original's {}, which is {:.0f}% "
                        "too {}. It lacks "
                        "something of this program, so this prediction is rough. The speed-up is "
                        "over the model's time.",
                        formatDuration(replay->second), formatDuration(summary.baselineTime),
                        std::abs(error) * 100, error > 0 ? "long" : "short"));
    summary.baselineTime = replay->second;
}

/// Null if no GPU communicates.
const Activity* mostExposed(const std::vector<Activity>& activities)
{
    const auto found = std::ranges::max_element(activities, {}, [](const Activity& one) {
        return std::pair(one.exposedCommunication, one.communicationBusy);
    });
    return found != activities.end() && found->communicationBusy > 0 ? &*found : nullptr;
}

/// "4 × NVIDIA H100, Tesla T4".
std::string gpusOf(const Trace& trace, const std::vector<Activity>& activities)
{
    if (activities.empty())
        return trace.devices.empty() ? "unknown GPU" : trace.devices.front().name;
    std::vector<std::string> names(activities.size());
    std::ranges::transform(activities, names.begin(),
                           [&](const Activity& one) { return trace.device(one.device).name; });
    std::string text;
    for (auto name = names.begin(); name != names.end(); ++name) {
        const auto count = std::ranges::count(names, *name);
        if (std::ranges::find(names, *name) == name)
            text += fmt::format("{}{}{}", text.empty() ? "" : ", ",
                                count > 1 ? fmt::format("{} × ", count) : "", *name);
    }
    return text;
}

bool isWrong(const Trace& trace)
{
    return trace.run && trace.run->verdict && !trace.run->verdict->correct;
}

std::string describeChanges(const Trace& trace, const std::vector<Activity>& activities,
                            const Comparison& with)
{
    std::vector<std::string> changes = changedSettings(*with.trace, trace);
    std::ranges::copy(changedFigures(analyse(*with.trace, with.compared()), activities),
                      std::back_inserter(changes));
    if (changes.empty())
        return fmt::format("No setting or figure differs from {}.", with.name);
    return fmt::format("Since {}: {}", with.name, fmt::join(changes, " · "));
}

} // namespace

Summary summarise(const Trace& trace, const std::vector<Activity>& activities,
                  const std::optional<Comparison>& chosen, const std::string& partName)
{
    const Comparison with = chosen.value_or(ownBaseline(trace));
    Summary summary;
    summary.title = trace.run             ? runTitle(*trace.run)
                    : trace.title.empty() ? "GPU trace"
                                          : trace.title;
    summary.origin = originLabels[trace.origin];
    summary.gpuTime = spanOf(activities).length();
    Nanos kernelTime = 0;
    Nanos overlap = 0;
    for (const Activity& activity : activities) {

        kernelTime += activity.kernelBusy;
        overlap += activity.copyAndKernel.total();
    }
    summary.gpu = gpusOf(trace, activities);
    const std::optional<Verdict> verdict = trace.run ? trace.run->verdict : std::nullopt;
    summary.wrongResult = isWrong(trace);

    summary.headline.push_back(
        {formatDuration(summary.gpuTime), partName.empty() ? "GPU time" : partName});
    const bool hasCounterpart = with.trace && (partName.empty() || with.operations);
    // A timeline that was cut short would look faster than it was.
    const bool comparable = hasCounterpart && !trace.loss.cutShort && !with.trace->loss.cutShort;
    summary.baselineTime = comparable && !isWrong(*with.trace)
                               ? partOf(*with.trace, with.compared()).span.length()
                               : 0;
    if (summary.baselineTime > 0 && trace.whatIf && with.trace == trace.baseline)
        useReplay(*trace.whatIf, with.compared(), summary);
    if (with.trace && isWrong(*with.trace))
        summary.warnings.emplace_back("The baseline's result is wrong, so it gives no speed-up.");
    // An edit of a recording can make a race that only inferred accesses show.
    const bool isRacy = !trace.races.empty() ||
                        (trace.whatIf && !trace.flow &&
                         std::ranges::any_of(trace.whatIf->outcomes, [](const ChangeOutcome& one) {
                             return one.check.safety == Safety::Breaks;
                         }));
    if (summary.baselineTime > 0 && summary.gpuTime > 0) {
        const double speedUp = ratio(summary.baselineTime, summary.gpuTime);
        if (summary.wrongResult || !isRacy)
            summary.headline.push_back(speedUpFigure(speedUp, with.name, summary.wrongResult));
        if (!summary.wrongResult && !isRacy)
            summary.speedUp = speedUp;
    }
    if (!summary.wrongResult && isRacy)
        summary.headline.push_back({"✗ Race", "so no speed-up counts", Tone::Bad});
    if (kernelTime > 0)
        summary.overlapShare = ratio(overlap, kernelTime);
    const std::vector<Metric> metrics = trace.run ? trace.run->metrics : std::vector<Metric>();
    const bool copies =
        std::ranges::any_of(activities, [](const Activity& one) { return one.copyBusy > 0; });
    // Two figures of a workload's own leave no room for this one.
    if (kernelTime > 0 && copies && metrics.size() < 2)
        summary.headline.push_back(
            {formatPercent(summary.overlapShare), "of kernel time overlaps copies"});
    if (const Activity* slowest = mostExposed(activities))
        summary.headline.push_back(
            {formatDuration(slowest->exposedCommunication), "of communication is exposed"});
    for (const Metric& metric : metrics)
        summary.headline.push_back({metric.text, metric.caption});
    if (verdict) {
        summary.headline.push_back(verdict->correct ? Figure{"✓", "result correct", Tone::Good}
                                                    : Figure{"✗ Wrong", "result", Tone::Bad});
        if (!verdict->correct)
            summary.warnings.push_back(wrongOpening + verdict->detail);
    }
    if (trace.origin == Origin::Predicted)
        summary.notes.emplace_back(
            "A model of the GPU predicted this. Nothing ran, so no result was checked.");
    if (trace.run) {
        summary.settings = settingsLine(*trace.run);
        describeTiming(*trace.run, with, trace.origin == Origin::Predicted, summary);
    }
    if (trace.whatIf)
        describeWhatIf(*trace.whatIf, gpuSpan(trace).length() - summary.gpuTime, summary);
    if (verdict && verdict->correct)
        summary.notes.push_back(verdict->detail);
    describeGaps(trace, with, summary);
    if (with.chosen && hasCounterpart)
        summary.changes = describeChanges(trace, activities, with);
    return summary;
}

void addPhases(Summary& summary, const Trace& trace, const Phases& phases, Index phase)
{
    if (const std::string compared = comparePhases(phases); summary.changes.empty())
        summary.changes = compared;
    if (phase == none || trace.run)
        return;
    const Phase& own = phases.all[phase];
    if (own.part.operations.empty())
        summary.headline = {
            {formatDuration(own.part.span.length()), own.name + ", on the host alone"}};
    if (own.sameWorkAs != none && !summary.speedUp)
        summary.headline.insert(summary.headline.begin() + 1,
                                speedUpFigure(own.speedUp, phases.all[own.sameWorkAs].name, false));
    if (own.steps.count == 0)
        return;
    summary.headline.push_back(
        {formatDuration(own.steps.median), "median of " + formatCount(own.steps.count, "step")});
    summary.notes.push_back(describeSteps(own.steps) + ". A step lasts until the next one starts.");
}

void addPredictionError(Summary& summary, Nanos predicted)
{
    const double error = ratio(predicted, std::max<Nanos>(summary.gpuTime, 1)) - 1;
    summary.changes += fmt::format("{}Predicted {}, measured {}: the prediction is {:.1f}% too {}",
                                   summary.changes.empty() ? "" : " · ", formatDuration(predicted),
                                   formatDuration(summary.gpuTime), std::abs(error) * 100,
                                   error > 0 ? "long" : "short");
}

} // namespace core
