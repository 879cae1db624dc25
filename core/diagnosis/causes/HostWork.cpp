// The GPU waits while the host is in its own code, or in a long call that gives the GPU nothing.

#include "core/diagnosis/Descriptor.h"
#include "core/phases/Landmarks.h"

#include <fmt/format.h>

namespace core::causes {
namespace {

/// The range or operator that tells best what the host did in these pauses: the narrowest that
/// holds half of their time, or else the one that holds most. Empty if none holds a fifth.
std::string nameFor(const SpanSet& pauses, const Trace& trace)
{
    struct Cover {
        double within = 0;
        double length = 0;
    };
    std::map<Index, Cover> covers;
    for (const auto* list : {&trace.ranges, &trace.operators}) {
        for (const HostCall& range : *list) {
            const Nanos within = pauses.busyWithin({range.start, range.end});
            if (within == 0 || range.correlation != 0 || isProfilerStep(trace.names[range.name]))
                continue;
            covers[range.name].within += static_cast<double>(within);
            covers[range.name].length += static_cast<double>(range.end - range.start);
        }
    }
    const auto total = static_cast<double>(pauses.total());
    const auto best = std::ranges::min_element(covers, {}, [total](const auto& entry) {
        const auto [within, length] = entry.second;
        return within >= total / 2 ? std::pair(0, length) : std::pair(1, -within);
    });
    if (best == covers.end() || best->second.within < total / 5)
        return {};
    return fmt::format("{} of it in {}", formatPercent(std::min(1.0, best->second.within / total)),
                       printable(trace.names[best->first], 80));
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
        .summary = "Between submissions the host spent {time} in its own code{detail}. The longest "
                   "pause, {worst}, came before {name}.",
        .advice = "Do that work while the GPU has work queued: issue the GPU's part first and wait "
                  "for it afterwards. Or give it to another thread, or make it faster.",
        .code = "issue(stream, batch[i]);\nprepare(batch[i + 1]);  // on the CPU, meanwhile\n"
                "cudaStreamSynchronize(stream);",
        .idiom = Idiom::FeedSooner};
    const Trace& trace = subject.trace;
    const SpanSet migrating = migrationsOf(subject);
    Evidence evidence(trace);
    SpanSet pauses;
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
            pauses.merge({std::clamp(pauses.end(), pause.start, pause.end), pause.end});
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
    Suspect suspect{
        Cause::HostWork,
        wording,
        std::move(evidence),
        {std::move(shorten), std::move(unblock)},
        {"Can that work be done sooner or later, without the data that the GPU uses meanwhile?",
         false},
        {"It is the most that removing or hiding this work could gain."}};
    const std::string name = nameFor(pauses, trace);
    if (static_cast<double>(pauses.total()) < suspect.evidence.total / 2 &&
        subject.lengthOf(suspect.evidence.worst.index) == suspect.evidence.worstTime) {
        suspect.wording = {.title = "The GPU waits for slow calls",
                           .summary = "Between submissions the host lost {time}, {worst} of it in "
                                      "one {name}, which gave the GPU nothing to do.",
                           .advice = "Make such calls once, before the work."};
    } else if (name.empty()) {
        suspect.caveats.emplace_back("An NVTX range round that code would give it a name here.");
    } else {
        suspect.detail = ", " + name;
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
