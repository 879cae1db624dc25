#pragma once
// What the window needs other processes for. Each is called off the UI thread, and may block or
// throw an Error.

#include "core/formats/ProgramSpec.h"
#include "core/formats/Protocol.h"
#include "core/import/Open.h"

#include <QByteArray>
#include <QString>

namespace ui {

/// Answers a request from the GPU.
using Backend = std::function<core::Reply(const core::Request&, const core::Progress&)>;

struct ProgramWatch {
    std::function<void(const QByteArray& bytes)> output;
    /// Ends the program and keeps what was recorded.
    std::stop_token stop;
};

struct TracedProgram {
    std::shared_ptr<const core::Trace> trace; ///< null if there is none
    std::string message;                      ///< how it ended, and what went wrong
};

struct Services {
    Backend ask;
    std::function<core::Trace(const std::string& path, const core::Progress&)> open =
        [](const std::string& path, const core::Progress& progress) {
            return core::openTrace(path, progress);
        };
    std::function<TracedProgram(const core::ProgramSpec&, const ProgramWatch&,
                                const core::Progress&)>
        trace{};
};

} // namespace ui
