#pragma once

#include "core/diagnosis/Replay.h"
#include "core/diagnosis/Spotlight.h"

#include <map>

namespace core {

/// The signs of one cause in a trace, whether or not it cost any time.
struct Evidence {
    Spotlight records;
    std::int64_t count = 0; ///< calls that held the host, or operations that were held
    double time = 0;        ///< their sum, in nanoseconds
    Record worst{};
    Nanos worstTime = -1;

    void note(Record record, Nanos held);
};

/// Whether nine in ten operations are copies that cost more to issue than to run, on any host.
bool isAllTinyCopies(const Schedule& schedule);

/// For each cause that shows. `single-stream` is found apart.
std::map<Cause, Evidence> gatherEvidence(const Schedule& schedule, const Replay& replay);

} // namespace core
