#include "core/sweep/Sweep.h"

#include "core/diagnosis/Diagnosis.h"
#include "core/trace/Activity.h"

#include <fmt/ranges.h>

#include <ranges>

namespace core {
namespace {

/// About 400 MB of traces.
constexpr std::size_t mostKeptOperations = 4'000'000;

/// Short runs differ by several percent with the queues that their streams happen to get. They cost
/// little, so this takes the median of several.
std::shared_ptr<const Trace> measureSteadily(const Measurer& measure, const Settings& settings,
                                             const Progress& progress)
{
    constexpr Nanos unsteadyBelow = 1'000'000;
    constexpr std::size_t runs = 7;
    const auto timeOf = [](const auto& trace) { return gpuSpan(*trace).length(); };
    std::vector traces{measure(settings, progress)};
    while (timeOf(traces[0]) < unsteadyBelow && traces.size() < runs)
        traces.push_back(measure(settings, progress));
    std::ranges::sort(traces, {}, timeOf);
    return traces[traces.size() / 2];
}

void fillPoint(SweepPoint& point, const Trace& trace)
{
    const RunInfo run = trace.run.value_or(RunInfo());
    point.time = point.least = point.most = gpuSpan(trace).length();
    if (!run.spans.empty()) {
        point.least = std::ranges::min(run.spans);
        point.most = std::ranges::max(run.spans);
    }
    point.untraced = run.untraced;
    point.baseline = trace.baseline ? gpuSpan(*trace.baseline).length() : point.time;
    point.wrong = run.verdict ? !run.verdict->correct : !trace.races.empty();
    const Diagnosis diagnosis = diagnose(trace);
    point.verdict =
        diagnosis.problemCount() == 0 || point.wrong
            ? diagnosis.verdict
            : fmt::format("{}. {}", diagnosis.findings[0].title, diagnosis.findings[0].advice);
}

} // namespace

SweepAxis sweepAxis(const Workload& workload, std::string_view key, std::string_view list)
{
    SweepAxis axis{std::make_shared<const Parameter>(workload.parameter(key))};
    for (const auto piece : std::views::split(list, ',')) {
        std::string_view text(piece.begin(), piece.end());
        text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
        text = text.substr(0, text.find_last_not_of(' ') + 1);
        if (text.empty())
            continue;
        if (const Value value = axis.parameter->parse(text);
            std::ranges::count(axis.values, value) == 0)
            axis.values.push_back(value);
        if (axis.values.size() > mostSweepPoints)
            break;
    }
    if (axis.values.empty())
        refuse(fmt::format("The sweep has no values for {}. List some, such as {}.", key,
                           usualSweepValues(*axis.parameter)));
    if (axis.parameter->type != ParameterType::Choice)
        std::ranges::sort(axis.values);
    return axis;
}

std::string usualSweepValues(const Parameter& parameter)
{
    std::vector<std::string> values(parameter.choices.size());
    std::ranges::transform(parameter.choices, values.begin(), &Choice::id);
    if (parameter.key == "streams")
        return "1,2,3,4,6,8,12,16,24,32,64";
    if (!parameter.suggested.empty()) {
        for (std::size_t i = 0; i < parameter.suggested.size(); i += 3)
            values.push_back(parameter.format(parameter.suggested[i]));
        // Commas part the values.
        for (std::string& value : values)
            std::erase(value, ',');
        return fmt::format("{}", fmt::join(values, ","));
    }
    if (parameter.type == ParameterType::Bytes)
        return "16KiB,64KiB,256KiB,1MiB,4MiB,16MiB,64MiB,256MiB";
    if (parameter.type == ParameterType::Count) {
        const auto* initial = std::get_if<std::int64_t>(&parameter.initial);
        const std::int64_t last =
            std::min(parameter.maximum,
                     std::max<std::int64_t>(initial != nullptr ? 4 * *initial : 4096, 64));
        for (std::int64_t value = std::max(parameter.minimum, last / 4096); value <= last;
             value *= last / parameter.minimum > 256 ? 4 : 2)
            values.push_back(std::to_string(value));
    }
    return fmt::format("{}", fmt::join(values, ","));
}

std::string Sweep::label(const SweepPoint& point) const
{
    std::string text;
    for (const SweepAxis& axis : axes)
        text += (text.empty() ? "" : " · ") +
                axis.parameter->phrase(point.settings.values.at(axis.parameter->key));
    return text;
}

std::string Sweep::fixedSettings() const
{
    RunInfo run{.workload = workload->id, .parameters = settings, .scenario = workload->scenario};
    for (const SweepAxis& axis : axes)
        run.parameters.values.erase(axis.parameter->key);
    return settingsLine(run);
}

Sweep planSweep(const Workload& workload, const Settings& settings, std::vector<SweepAxis> axes)
{
    if (axes.empty() || axes.size() > 2 ||
        (axes.size() == 2 && axes[0].parameter->key == axes[1].parameter->key))
        refuse(workload.parameters.empty()
                   ? "A sweep varies a param, and this scenario has none. Add a line such as "
                     "'param streams = 4'."
                   : "A sweep varies one parameter, or two different ones.");
    // The advice is on streams, for each value of the other.
    if (axes.size() == 2 && axes[1].parameter->key == "streams")
        std::swap(axes[0], axes[1]);
    Sweep sweep{std::make_shared<const Workload>(workload), settings, std::move(axes)};
    if (sweep.columns() * sweep.rows() > mostSweepPoints)
        refuse(
            fmt::format("A sweep can have {} points at most. List fewer values.", mostSweepPoints));
    return sweep;
}

void runSweep(Sweep& sweep, const Profile& profile, const Measurer& measure,
              const Progress& progress, const std::function<void()>& added)
{
    const Workload& workload = *sweep.workload;
    sweep.origin = measure ? Origin::Measured : Origin::Predicted;
    sweep.gpu = measure ? profile.device.name : profile.label();
    const std::size_t count = sweep.columns() * sweep.rows();
    std::size_t kept = 0;
    for (std::size_t index = sweep.points.size(); index < count; ++index) {
        SweepPoint point{sweep.settings.with(sweep.axes[0].parameter->key,
                                             sweep.axes[0].values[index % sweep.columns()])};
        if (sweep.axes.size() > 1)
            point.settings.values[sweep.axes[1].parameter->key] =
                sweep.axes[1].values[index / sweep.columns()];
        const Progress inner{[&](double done, const std::string&) {
                                 progress.report((static_cast<double>(index) + done) /
                                                     static_cast<double>(count),
                                                 fmt::format("Point {} of {}", index + 1, count));
                             },
                             progress.stop};
        inner.report(0, {});
        try {
            workload.refuseConflicts(point.settings);
            const Forecast expected = forecast(workload, point.settings, profile);
            const auto trace = measure ? measureSteadily(measure, point.settings, inner)
                                       : std::make_shared<const Trace>(
                                             predict(workload, point.settings, profile, inner));
            fillPoint(point, *trace);
            point.predicted = expected.gpuTime;
            point.floor = expected.floor;
            kept += 2 * trace->operations.size();
            if (kept <= mostKeptOperations)
                point.trace = trace;
        } catch (const Error& error) {
            if (error.fault() != Fault::BadInput && error.fault() != Fault::GpuMemory &&
                error.fault() != Fault::HostMemory)
                throw;
            point.refusal = error.what();
        }
        sweep.points.push_back(std::move(point));
        if (added)
            added();
    }
}

} // namespace core
