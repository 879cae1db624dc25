#pragma once

// What the program and its worker say to each other, one JSON object per line. The worker greets,
// then answers each request with any number of progress lines and one result or error.

#include "core/base/Progress.h"
#include "core/formats/TraceReader.h"

namespace core {

struct Profile;

/// How to reach another machine. It comes from the user alone, and is never sent or saved in a
/// trace.
struct Remote {
    std::string command{}; ///< empty for this computer
    std::string worker{};  ///< its path there; empty to look for it

    bool operator==(const Remote&) const = default;
};

/// With no workload, it asks for the list of GPUs or for a calibration.
struct Request {
    std::string workload{};
    Settings settings{};
    int device = 0;
    Remote remote{};
    bool calibrate = false;
    bool operator==(const Request&) const = default;
};

struct Reply {
    std::vector<Device> devices{};
    std::shared_ptr<const Trace> trace{};
    std::shared_ptr<const Profile> profile{};
};

std::string requestLine(const Request& request);
Request requestFrom(std::string_view line);

std::string helloLine();
std::string progressLine(double fraction, const std::string& stage);
std::string devicesLine(const std::vector<Device>& devices);
std::string profileLine(const Profile& profile);
std::string errorLine(const Error& error);

/// Reads the worker's answer to one request.
class ReplyReader {
public:
    explicit ReplyReader(const Progress& progress) : m_progress(progress) {}

    /// Throws the worker's own Error, or one of WorkerGarbled for a line that makes no sense.
    void feed(std::string_view line);
    const std::optional<Reply>& reply() const { return m_reply; }

private:
    /// Returns the worker's error, and throws if the line is at fault.
    std::optional<Error> take(std::string_view line);

    const Progress& m_progress;
    std::optional<TraceReader> m_trace;
    std::optional<Reply> m_reply;
};

} // namespace core
