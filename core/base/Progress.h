#pragma once

#include "core/base/Error.h"

#include <functional>
#include <stop_token>
#include <string>

namespace core {

/// How long work reports its state and learns that it was cancelled.
struct Progress {
    std::function<void(double fraction, const std::string& stage)> listener{};
    std::stop_token stop{};

    void throwIfCancelled() const
    {
        if (stop.stop_requested())
            throw Error(Fault::Cancelled, "Cancelled.");
    }

    /// Throws once cancelled, so a report is also a point where the work may end.
    void report(double fraction, const std::string& stage) const
    {
        throwIfCancelled();
        if (listener)
            listener(fraction, stage);
    }
};

} // namespace core
