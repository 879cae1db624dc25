#pragma once
// The few microseconds between one task's end and the start of a task that waited for it.

#include "core/engine/Profile.h"
#include "core/program/Program.h"

namespace core {

/// The three sets of hardware queues. A stream takes longer to go on when it changes between them.
enum class Route : std::uint8_t { Kernels, Uploads, Downloads };

constexpr Route routeOf(TaskKind kind, bool inlined)
{
    return kind == TaskKind::Download             ? Route::Downloads
           : kind == TaskKind::Upload && !inlined ? Route::Uploads
                                                  : Route::Kernels;
}

struct HandOver {
    Route from = Route::Kernels;
    Route to = Route::Kernels;
    double earlierTime = 0; ///< how long the task that it waited for ran
    bool sameStream = true;
    bool toMemset = false;
    bool inGraph = false;

    /// Which of a profile's costs applies.
    double Costs::* gap() const
    {
        // A queue that has waited for less than this notices the end sooner.
        constexpr double briefTask = 5000;
        if (toMemset && !sameStream)
            return &Costs::memsetGap;
        if (from != to) {
            return earlierTime < briefTask ? &Costs::briefGap
                   : to == Route::Kernels  ? &Costs::toKernelGap
                                           : &Costs::toCopyGap;
        }
        return inGraph && to == Route::Kernels ? &Costs::graphGap
               : !sameStream                   ? &Costs::crossingGap
               : to != Route::Kernels          ? &Costs::copyGap
                                               : &Costs::kernelGap;
    }

    /// Whether the other queues in use delay it too.
    bool feelsCrowding() const { return from != to && gap() != &Costs::memsetGap; }
};

} // namespace core
