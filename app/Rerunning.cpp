#include "app/Rerunning.h"

#include "app/Services.h"
#include "core/diagnosis/Dialect.h"
#include "core/trial/Trial.h"
#include "core/whatif/ChangeText.h"
#include "ui/Saving.h"

#include <QElapsedTimer>
#include <QTemporaryDir>
#include <fmt/ranges.h>

#include <bit>

namespace app {
namespace {

using namespace core::rerun;

class Runs {
public:
    Runs(const core::ProgramSpec& spec, const ui::ProgramWatch& watch, const QString& tracer,
         RepeatedInput* input)
        : m_spec(spec), m_watch(watch), m_tracer(tracer), m_input(input)
    {
    }

    int count() const { return m_count; }
    bool isTrial() const { return m_spec.purpose == core::Purpose::Try; }
    /// Sets CUDA up so that in reruns of this program any work can pass any other.
    void fitTo(const core::Trace& trace)
    {
        // Streams must not share a hardware queue. Each further queue slows CUDA's start.
        constexpr std::size_t usualQueues = 8;
        const std::size_t queues =
            std::clamp<std::size_t>(std::bit_ceil(trace.streams.size() + 1), usualQueues, 32);
        m_variables = {fmt::format("CUDA_DEVICE_MAX_CONNECTIONS={}", queues)};
        // Loading a kernel waits for the GPU. A framework has too many to load them all.
        if (dialectOf(trace) == core::Dialect::Cuda)
            m_variables.emplace_back("CUDA_MODULE_LOADING=EAGER");
    }

    void say(const std::string& sentence) const
    {
        m_watch.output(QByteArray::fromStdString("streamscope: " + sentence + '\n'));
    }

    Run record(RecordingOutcome& outcome)
    {
        QElapsedTimer timer;
        timer.start();
        Run run = start({{.namesCalls = isTrial()}}, m_watch, QDeadlineTimer::Forever, outcome);
        // Work that runs one piece at a time can take far longer, and each hold has its own limit.
        m_patienceMs = 60'000 + 100 * timer.elapsed();
        return run;
    }

    Run rerun(const Plan& plan, const std::string& purpose)
    {
        throwIfStopped();
        say(fmt::format("Run {}, {}.", m_count + 1, purpose));
        RecordingOutcome outcome;
        m_endsUndisturbed = false;
        Run run = start(plan, {[](const QByteArray&) {}, m_watch.stop},
                        QDeadlineTimer(m_patienceMs), outcome);
        throwIfStopped();
        m_endsUndisturbed = plan.rules.order == Order::Untouched && plan.alterations.empty() &&
                            plan.variables.empty() && run.isWhole;
        return run;
    }

    /// Returns whether the program's files are then those of a plain run.
    bool endUndisturbed()
    try {
        if (!m_endsUndisturbed && m_spec.mostOperations == 0)
            rerun({}, "undisturbed, so that the program's files are right");
        return m_endsUndisturbed && m_spec.mostOperations == 0 && !m_watch.stop.stop_requested();
    } catch (const core::Error&) {
        return false;
    }

private:
    void throwIfStopped() const
    {
        if (m_watch.stop.stop_requested())
            throw core::Error(core::Fault::Cancelled, "The reruns were cancelled.");
    }

    Run start(Plan plan, const ui::ProgramWatch& watch, QDeadlineTimer deadline,
              RecordingOutcome& outcome)
    {
        const std::string stem =
            QFile::encodeName(m_folder.filePath(QString::number(++m_count))).toStdString();
        plan.rules.mostPieces = m_spec.mostOperations;
        writePlan(plan, stem);
        core::ProgramSpec spec = m_spec;
        // Lines of all calls would slow the run that a trial predicts from.
        spec.withLines = m_count == 1 && !isTrial();
        spec.withRates = m_count == 1 && m_spec.withRates;
        spec.onlyProfilerRange = false;
        spec.environment.push_back(planVariable + ('=' + stem));
        if (plan.rules.order != Order::Untouched)
            std::ranges::copy(m_variables, std::back_inserter(spec.environment));
        std::ranges::copy(plan.variables, std::back_inserter(spec.environment));
        std::string output;
        const ui::ProgramWatch keeping{[&](const QByteArray& bytes) {
                                           if (output.size() < core::MiB)
                                               output += bytes.toStdString();
                                           watch.output(bytes);
                                       },
                                       watch.stop};
        if (m_input != nullptr)
            m_input->rewind();
        const auto hasTouches = [&stem] { return !readLog(stem).touches.empty(); };
        const std::string file = stem + ".sstrace";
        outcome =
            recordProgram(spec, QFile::decodeName(file.c_str()), &keeping, m_tracer,
                          {m_input, deadline, m_count == 1 ? std::function<bool()>() : hasTouches});
        return {readLog(stem), outcome.complete && !deadline.hasExpired(),
                [file, isSaved = outcome.saved] {
                    return isSaved ? openAnyTrace(file) : core::Trace();
                },
                outcome.exitCode, std::move(output)};
    }

    const core::ProgramSpec& m_spec;
    const ui::ProgramWatch& m_watch;
    const QString& m_tracer;
    RepeatedInput* m_input;
    QTemporaryDir m_folder;
    int m_count = 0;
    qint64 m_patienceMs = 0;
    bool m_endsUndisturbed = true;
    std::vector<std::string> m_variables;
};

} // namespace

RecordingOutcome rerunProgram(const core::ProgramSpec& spec, const QString& path,
                              const ui::ProgramWatch& watch, const QString& tracer,
                              RepeatedInput* input)
{
    Runs runs(spec, watch, tracer, input);
    const core::Causes causes =
        spec.causes.empty() ? core::Causes()
                            : core::causesIn(fmt::format("{}", fmt::join(spec.causes, "+")));
    runs.say(fmt::format("The program will run several times, {}with its work in other orders. "
                         "Only the first run's output is shown.",
                         runs.isTrial() ? "with cures and " : ""));
    RecordingOutcome outcome;
    const Run first = runs.record(outcome);
    if (!outcome.saved)
        return outcome;
    core::Trace trace = first.trace();
    runs.fitTo(trace);
    core::Reruns reruns{.couldCheck = false};
    if (runs.isTrial())
        reruns.cures.emplace();
    try {
        if (!first.isWhole || first.log.work.empty()) {
            reruns.unchecked = {first.isWhole ? "The program gave the GPU no work."
                                              : "The recorded run did not come to its end."};
        } else {
            const Runner runner = std::bind_front(&Runs::rerun, &runs);
            trace = runs.isTrial() ? tryCures(trace, first, causes, spec.rounds, runner)
                                   : checkForRaces(trace, first.log, runner);
            reruns = *trace.reruns;
        }
    } catch (const core::Error& error) {
        reruns.unchecked = {error.what()};
    }
    reruns.endedUndisturbed = runs.endUndisturbed();
    reruns.count = runs.count();
    reruns.exitCode = outcome.exitCode;
    if (spec.mostOperations != 0)
        reruns.unchecked.push_back(fmt::format(
            "Each run was ended after {}.",
            core::formatCount(static_cast<std::int64_t>(spec.mostOperations), "operation")));
    trace.reruns = std::make_shared<const core::Reruns>(reruns);
    ui::saveTrace(trace, path);
    return outcome;
}

} // namespace app
