#include "core/trial/Trial.h"

#include "core/trial/Planner.h"
#include "core/trial/Sameness.h"
#include "core/trial/Timing.h"

#include <fmt/ranges.h>

#include <list>

namespace core::rerun {
namespace {

struct Attempt {
    Tried tried{};
    Causes causes{};
    Altering altering{};
    Version version{};
    Forecast forecast{};
    Stopwatch stopwatch{};
};

std::string joinedTitles(std::vector<std::string> titles)
{
    for (std::string& title : titles | std::views::drop(1))
        title[0] = static_cast<char>(std::tolower(title[0]));
    return fmt::format("{}", fmt::join(titles, "; "));
}

class Trial {
public:
    Trial(Trace& trace, const Run& first, const Runner& runner)
        : m_trace(trace),
          m_first(first),
          m_runner(runner),
          m_planner(trace, first.log),
          m_diagnosis(m_planner.diagnose()),
          m_work(m_planner.trace(), first.log)
    {
        m_original.endings.add(first);
    }

    Reruns run(Causes asked, int rounds) &&
    {
        for (const Finding& finding : m_diagnosis.findings) {
            if (causeKind(finding.cause) == CauseKind::Problem && asked.empty())
                plan(finding.cause);
        }
        for (const Cause cause : asked.list())
            plan(cause);
        Reruns reruns{.couldCheck = false};
        if (std::ranges::any_of(m_attempts,
                                [](const Attempt& one) { return one.tried.isApplied; })) {
            m_original.checked = checkThoroughly(m_trace, m_first.log, runnerOf(nullptr), nullptr);
            reruns = m_original.checked.reruns;
            for (Attempt& attempt : m_attempts)
                check(attempt);
            tryTogether();
            time(rounds, reruns);
        }
        reruns.cures.emplace();
        for (const Attempt& attempt : m_attempts)
            reruns.cures->push_back(attempt.tried);
        return reruns;
    }

private:
    void plan(Cause cause)
    {
        Attempt& attempt = m_attempts.emplace_back();
        Tried& tried = attempt.tried = {.cause = std::string(causeName(cause)),
                                        .title = fmt::format("Fix {}", causeLabel(cause))};
        tried.before.median = m_planner.part().span.length();
        const auto finding = std::ranges::find(m_diagnosis.findings, cause, &Finding::cause);
        const bool isFound = finding != m_diagnosis.findings.end();
        if (isFound && causeKind(cause) == CauseKind::Problem)
            tried.predicted = finding->spanAfter - m_diagnosis.outside;
        if (causeKind(cause) != CauseKind::Problem || !m_planner.assessment().canCure(cause)) {
            tried.refusal = isFound ? "It has no cure that can be applied from outside."
                                    : "The main phase shows no sign of that.";
            return;
        }
        const Finding words = m_planner.assessment().describe(cause);
        tried.advice = words.advice;
        tried.code = words.code;
        for (const Place& place : words.sources)
            tried.lines.push_back(place.label());
        prepare(attempt, m_planner.assessment().causesToCure(cause));
        if (!attempt.altering.advice.empty() && tried.isApplied)
            std::tie(tried.advice, tried.code) =
                std::tie(attempt.altering.advice, attempt.altering.code);
    }

    void prepare(Attempt& attempt, Causes causes)
    {
        attempt.causes = causes;
        attempt.altering = m_planner.alter(causes);
        Tried& tried = attempt.tried;
        tried.before.median = m_planner.part().span.length();
        tried.refusal = attempt.altering.refusal;
        tried.isApplied = tried.refusal.empty();
        if (!tried.isApplied)
            return;
        tried.title = joinedTitles(attempt.altering.titles);
        attempt.forecast = m_planner.predict(attempt.altering);
        attempt.version.doubt = attempt.forecast.doubt;
        tried.predicted = attempt.forecast.time;
    }

    /// With null, of the original.
    Runner runnerOf(Attempt* attempt)
    {
        return [this, attempt](Plan plan, const std::string& purpose) {
            plan.rules.namesCalls = true;
            if (attempt != nullptr) {
                plan.alterations = attempt->altering.alterations;
                plan.variables = attempt->altering.variables;
            }
            Run run =
                m_runner(plan, fmt::format("{}, {}",
                                           attempt != nullptr ? "cured of " + attempt->tried.cause
                                                              : "the original",
                                           purpose));
            // A run that the guard has ended is made again without one.
            if (run.isWhole || !plan.rules.guards)
                (attempt != nullptr ? attempt->version : m_original).endings.add(run);
            return run;
        };
    }

    void check(Attempt& attempt)
    {
        Tried& tried = attempt.tried;
        if (tried.isApplied && !m_trace.races.empty()) {
            tried.isApplied = false;
            tried.refusal = "The program has a race already, so it has no one result to keep. Cure "
                            "that first.";
        }
        if (!tried.isApplied)
            return;
        Trace scratch = m_planner.trace();
        Checked& checked = attempt.version.checked =
            checkThoroughly(scratch, m_first.log, runnerOf(&attempt), &m_original.checked);
        const auto altered =
            std::ranges::count(checked.reference.calls, true, &NamedCall::wasAltered);
        attempt.altering.leftAlone += std::ssize(attempt.altering.alterations) - altered;
        if (altered == 0 && attempt.altering.variables.empty() && checked.isThorough) {
            tried.isApplied = false;
            tried.refusal = "The driver refused the change, or the rerun made other calls.";
            return;
        }
        judge(attempt);
    }

    void judge(Attempt& attempt) const
    {
        const auto [isSame, reason] = judgeResult(attempt.version, m_original, m_work);
        attempt.tried.isSame = isSame;
        attempt.tried.reason = reason;
        if (const std::int64_t left = attempt.altering.leftAlone; left > 0)
            attempt.tried.reason +=
                fmt::format(" The cure left out {} that cannot be changed from outside.",
                            formatCount(left, "call"));
    }

    void tryTogether()
    {
        Causes held;
        for (const Attempt& attempt : m_attempts)
            held = held.with(attempt.tried.isSame == true ? attempt.causes : Causes());
        if (held.empty() || std::ranges::count(m_attempts, held, &Attempt::causes) > 0)
            return;
        Attempt& all = m_attempts.emplace_back();
        std::vector<std::string_view> names;
        std::ranges::transform(held.list(), std::back_inserter(names), causeName);
        all.tried.cause = fmt::format("{}", fmt::join(names, "+"));
        prepare(all, held);
        all.tried.title = "All that kept the result, together";
        check(all);
    }

    /// The recorded run is a first one, and pays for its stacks. So a timed one predicts better.
    static void predictAgain(const std::vector<Attempt*>& attempts, const Stopwatch& original)
    {
        const Run& run = original.typicalRun();
        const Planner planner(run.trace(), run.log);
        if (!Stopwatch(planner.trace(), planner.part(), planner.calls()).hasEndsOf(original))
            return;
        for (Attempt* attempt : attempts) {
            const Altering altering = planner.alter(attempt->causes);
            if (altering.refusal.empty() &&
                altering.edits.size() == attempt->altering.edits.size()) {
                attempt->forecast = planner.predict(altering);
                attempt->tried.predicted = attempt->forecast.time;
            }
        }
    }

    void time(int rounds, Reruns& reruns)
    {
        Stopwatch original(m_planner.trace(), m_planner.part(), m_planner.calls());
        std::vector<Attempt*> timed;
        for (Attempt& attempt : m_attempts) {
            if (attempt.tried.isApplied && attempt.tried.isSame != false)
                timed.push_back(&attempt);
            attempt.stopwatch = original;
        }
        for (int round = 0; round < rounds && !timed.empty(); ++round) {
            for (Attempt* attempt : timed)
                attempt->stopwatch.add(runnerOf(attempt)({{.isTimed = true}}, "timed"));
            original.add(runnerOf(nullptr)({{.isTimed = true}}, "timed"));
        }
        if (original.times())
            predictAgain(timed, original);
        const auto show = [&reruns](Trace trace, const std::string& title) {
            trace.title = title;
            reruns.timelines.push_back(std::make_shared<const Trace>(std::move(trace)));
        };
        for (Attempt* attempt : timed) {
            judge(*attempt);
            Tried& tried = attempt->tried;
            const Stopwatch& stopwatch = attempt->stopwatch;
            const std::optional<Times> before = original.times();
            if (tried.isSame == false)
                continue;
            if (!before || !stopwatch.times()) {
                tried.reason += " It has no time, since a timed run made other calls than the "
                                "recorded one, or lost records.";
                continue;
            }
            tried.before = *before;
            tried.after = stopwatch.times();
            tried.setUp = stopwatch.setUp();
            if (reruns.timelines.empty())
                show(original.typical(), "Original");
            show(std::move(attempt->forecast.timeline), "Predicted with " + tried.cause + " cured");
            show(stopwatch.typical(), "Measured with " + tried.cause + " cured");
        }
    }

    Trace& m_trace;
    const Run& m_first;
    const Runner& m_runner;
    Planner m_planner; ///< its trace has nothing that the reruns show
    const Diagnosis m_diagnosis;
    const RecordedWork m_work;
    Version m_original;
    std::list<Attempt> m_attempts;
};

} // namespace

Trace tryCures(Trace recorded, const Run& first, Causes causes, int rounds, const Runner& run)
{
    recorded.reruns =
        std::make_shared<const Reruns>(Trial(recorded, first, run).run(causes, rounds));
    return recorded;
}

} // namespace core::rerun
