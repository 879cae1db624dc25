// The GPU waits while the host is in its own code, or in a long call that gives the GPU nothing.

#include "core/diagnosis/Descriptor.h"
#include "core/diagnosis/HostCode.h"

#include <fmt/format.h>

namespace core::causes {
namespace {

/// Names the code by its samples, or else by a range round it.
void nameCode(const Pauses& pauses, const Subject& subject, Suspect& suspect)
{
    constexpr std::size_t mostNamed = 3;
    SpanSet busy;
    if (!subject.trace.samples.empty())
        subject.forEachOperation(
            [&](Index, const Operation& op, const Wait&) { busy.merge({op.start, op.end}); });
    std::vector<NamedCode> names = sampledIn(pauses, busy, subject.trace);
    names.resize(std::min(names.size(), mostNamed));
    for (const auto& [name, time] : names)
        suspect.detail +=
            fmt::format(fmt::runtime(suspect.detail.empty() ? " {} of the GPU's idle time is in {}"
                                                            : "; {} in {}"),
                        formatDuration(time), name);
    if (names.empty()) {
        names = {rangeOver(pauses, subject.trace)};
        if (!names[0].name.empty())
            suspect.detail =
                fmt::format(" {} of it is in {}", formatDuration(names[0].time), names[0].name);
    }
    if (!suspect.detail.empty())
        suspect.detail += '.';
    else
        suspect.caveats.emplace_back(
            "The trace does not name that code. `streamscope record` does, for Python and for "
            "programs with symbols, and so does an NVTX range round it.");
    if (isDataLoaders(names[0].name))
        suspect.wording.idiom = Idiom::LoadSooner;
}

/// Pages that migrate meanwhile are what keeps the host.
SpanSet migrationsOf(const Subject& subject)
{
    SpanSet migrating;
    subject.forEachOperation([&](Index, const Operation& op, const Wait&) {
        if (isMigration(subject.trace, op) && !op.isPrefetch)
            migrating.merge({op.start, op.end + hostPause});
    });
    return migrating;
}

/// Threads that pause together count once.
double timeOf(const Pauses& pauses)
{
    std::vector<Span> spans;
    for (const auto& [thread, own] : pauses) {
        for (std::size_t i = 0; i < own.size(); ++i)
            spans.push_back(own[i]);
    }
    std::ranges::sort(spans, {}, &Span::start);
    SpanSet all;
    for (const Span span : spans)
        all.merge(span);
    return static_cast<double>(all.total());
}

bool isLongAndIdle(const Subject& subject, Index call)
{
    const CallFacts& facts = subject.schedule.calls[call];
    return subject.isUnclaimed(call) && facts.type == CallType::Other && facts.submitted == none &&
           facts.awaits == Await::Nothing && subject.lengthOf(call) >= hostPause;
}

std::optional<Suspect> hostWork(const Subject& subject)
{
    constexpr Wording wording{
        .title = "The GPU waits for the host's own work",
        .summary = "Between submissions the host spent {time} in its own code.{detail} The longest "
                   "pause, {worst}, came before {name}.",
        .advice = "Do that work while the GPU has work queued: issue the GPU's part first and wait "
                  "for it afterwards. Or give it to another thread, or make it faster.",
        .code = "issue(stream, batch[i]);\nprepare(batch[i + 1]);  // on the CPU, meanwhile\n"
                "cudaStreamSynchronize(stream);",
        .idiom = Idiom::FeedSooner};
    const Trace& trace = subject.trace;
    const SpanSet migrating = migrationsOf(subject);
    Evidence evidence(trace);
    Pauses pauses;
    double paused = 0;
    edit::ShortenWork shorten{{}, longestHandOver};
    edit::Unblock unblock;
    std::vector<bool> hasWaited(trace.threads.size()); // since its last submission
    for (const Index call : subject.calls.all()) {
        const CallFacts& facts = subject.schedule.calls[call];
        const Step& step = subject.lifted.program.steps[call];
        const Span pause{trace.calls[call].start - static_cast<Nanos>(step.work),
                         trace.calls[call].start};
        // A short pause amid a run of launches is part of issuing them, which is `launch-bound`.
        if (pause.length() >= (hasWaited[step.thread] ? longestHandOver : hostPause) &&
            subject.part.calls.has(facts.previous) && !subject.isProfilers(pause) &&
            migrating.busyWithin(pause) < pause.length() / 2) {
            evidence.noteCall(call, pause.length());
            shorten.steps.push_back(call);
            SpanSet& own = pauses[trace.calls[call].thread];
            own.merge({std::clamp(own.end(), pause.start, pause.end), pause.end});
            paused += static_cast<double>(pause.length());
        }
        if (isLongAndIdle(subject, call)) {
            evidence.noteCall(call, subject.lengthOf(call));
            unblock.steps.push_back(call);
        }
        hasWaited[step.thread] = (facts.awaits != Await::Nothing && !facts.isThrottled) ||
                                 (hasWaited[step.thread] && facts.submitted == none);
    }
    if (evidence.count == 0)
        return std::nullopt;
    if (pauses.size() > 1) {
        evidence.total -= paused;
        paused = timeOf(pauses);
        evidence.total += paused;
    }
    Suspect suspect{
        Cause::HostWork,
        wording,
        std::move(evidence),
        {std::move(shorten), std::move(unblock)},
        {"Can that work be done sooner or later, without the data that the GPU uses meanwhile?",
         false},
        {"It is the most that removing or hiding this work could gain."}};
    if (paused < suspect.evidence.total / 2 &&
        subject.lengthOf(suspect.evidence.worst.index) == suspect.evidence.worstTime) {
        suspect.wording = {.title = "The GPU waits for slow calls",
                           .summary = "Between submissions the host lost {time}, {worst} of it in "
                                      "one {name}, which gave the GPU nothing to do.",
                           .advice = "Make such calls once, before the work."};
    } else {
        nameCode(pauses, subject, suspect);
    }
    return suspect;
}

} // namespace

Descriptor describeHostWork()
{
    // A fix that lets the host run ahead hides some of its work. That much is the other's gain.
    return {.name = "host-work",
            .label = "the host's own work",
            .detect = hostWork,
            .isRemainder = true,
            .overlapsCopies = false,
            .isPlanned = false};
}

} // namespace core::causes
