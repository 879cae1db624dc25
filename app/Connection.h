#pragma once
// Starting a worker on another machine, behind a command such as ssh or srun.

#include "core/formats/Protocol.h"

#include <QProcess>

namespace app {

inline constexpr const char* greetingStart = R"({"type":"hello")";

struct Connection {
    std::unique_ptr<QProcess> process;
    QByteArray received; ///< from the worker's greeting on
};

/// Waits for as long as the command does, reporting what it last said, until the worker greets.
/// Throws an Error that names the cause if the command ends or asks for a password instead.
Connection connectTo(const core::Remote& remote, const QString& localWorker,
                     const core::Progress& progress);

/// Asks the command to end, so that srun gives up its job, and kills it if it does not.
void disconnect(QProcess& process);

/// The last line that is not blank.
std::string lastLine(const QByteArray& output);

} // namespace app
