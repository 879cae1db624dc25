#pragma once

#include "core/diagnosis/Detector.h"

namespace core::detectors {

std::optional<Suspect> allocation(const Subject& subject);
std::optional<Suspect> blockingCopy(const Subject& subject);
std::optional<Suspect> defaultStream(const Subject& subject);
std::optional<Suspect> gpuSaturated(const Subject& subject);
std::optional<Suspect> hostSync(const Subject& subject);
std::optional<Suspect> issueOrder(const Subject& subject);
std::optional<Suspect> launchBound(const Subject& subject);
std::optional<Suspect> lazyLoading(const Subject& subject);
std::optional<Suspect> linkSaturated(const Subject& subject);
std::optional<Suspect> pageableMemory(const Subject& subject);
std::optional<Suspect> queueSharing(const Subject& subject);
std::optional<Suspect> singleStream(const Subject& subject);
std::optional<Suspect> unexplained(const Subject& subject);

struct Entry {
    Detector detect;
    /// Whether it can hide another such cause, or be hidden by one: no sync costs anything while a
    /// pageable copy holds the host anyway.
    bool canHide;
};

/// A call goes to the first detector that wants it, so the vaguest causes come last.
inline constexpr std::array<Entry, 13> all{{{hostSync, true},
                                            {pageableMemory, true},
                                            {blockingCopy, true},
                                            {allocation, true},
                                            {lazyLoading, true},
                                            {defaultStream, true},
                                            {queueSharing, true},
                                            {issueOrder, true},
                                            {singleStream, false},
                                            {launchBound, false},
                                            {unexplained, false},
                                            {gpuSaturated, false},
                                            {linkSaturated, false}}};

} // namespace core::detectors
