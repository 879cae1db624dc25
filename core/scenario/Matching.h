#pragma once
// Finds the records of a measured or saved trace that stand for the parts of its scenario. Each
// thread's calls are matched in order by name. A graph's operations are matched by kind, size and
// time.

#include "core/engine/TracedFlow.h"
#include "core/source/Lowering.h"
#include "core/trace/SpanSet.h"

namespace core::scenario {

/// When the host carried out a `work` or a `function`, on the clock of the trace's source.
struct Spell {
    const Call* order = nullptr;
    Span span{};
};

/// What a run has noted beside its trace.
struct Correspondence {
    std::vector<std::uint32_t> threads{}; ///< their ids, by the script's threads
    std::vector<Spell> spells{};          ///< by start
};

/// For a trace that has just been measured. It gets a range for each spell.
Bars matchMeasured(Trace& trace, const Script& script, const Lowered& lowered,
                   const Correspondence& seen);

/// For one that has its labels. Empty unless every call is matched.
std::optional<Bars> matchLabelled(Trace& trace, const Script& script, const Lowered& lowered);

/// For built code, which has one thread and no host work. So its tasks are in the order in which
/// they were submitted. Empty unless the trace has the same work.
std::optional<Bars> matchInOrder(const Trace& trace, const Program& program);

} // namespace core::scenario
