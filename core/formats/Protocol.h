#pragma once

// What the program and its worker say to each other, one JSON object per line. The worker greets,
// then answers each request with any number of progress lines, perhaps a preview, and one result
// or error.

#include "core/base/Progress.h"
#include "core/formats/TraceReader.h"
#include "core/trace/Preview.h"

namespace core {

struct Profile;
struct Workload;

/// How to reach another machine. It comes from the user alone, and is never sent or saved in a
/// trace.
struct Remote {
    std::string command{}; ///< empty for this computer
    std::string worker{};  ///< its path there; empty to look for it

    bool operator==(const Remote&) const = default;
};

/// As the worker's only argument: it prints the rates up, down and both ways, and ends.
inline constexpr const char* measureLinkArgument = "--measure-link";
/// A request that starts with this makes the worker give way to `streamscope` with these two words.
inline constexpr std::string_view recordRequest = "record-for-client ";

/// With no workload, it asks for the list of GPUs or for a calibration.
struct Request {
    std::string workload{};
    Settings settings{};
    int device = 0;
    Remote remote{};
    bool calibrate = false;
    Preview preview{};
    std::string scenario{}; ///< its text, if the workload is one
    std::string title{};
    bool operator==(const Request&) const = default;
};

Request requestFor(const Workload& workload, const Settings& settings, int device,
                   const Remote& remote);
/// Throws an Error for an unknown id, or a text that is no scenario.
Workload workloadOf(const Request& request);

struct Reply {
    std::vector<Device> devices{};
    std::shared_ptr<const Trace> trace{};
    std::shared_ptr<const Profile> profile{};
};

std::string requestLine(const Request& request);
/// If the request wants a preview, it gets this one.
Request requestFrom(std::string_view line, const Preview& preview = {});

std::string helloLine();
std::string progressLine(double fraction, const std::string& stage);
/// The trace that follows it is the preview.
std::string previewLine();
std::string devicesLine(const std::vector<Device>& devices);
std::string profileLine(const Profile& profile);
std::string errorLine(const Error& error);

/// Reads the worker's answer to one request.
class ReplyReader {
public:
    ReplyReader(const Progress& progress, Preview preview)
        : m_progress(progress), m_preview(std::move(preview))
    {
    }

    /// Throws the worker's own Error, or one of WorkerGarbled for a line that makes no sense.
    void feed(std::string_view line);
    const std::optional<Reply>& reply() const { return m_reply; }

private:
    /// Returns the worker's error, and throws if the line is at fault.
    std::optional<Error> take(std::string_view line);

    const Progress& m_progress;
    Preview m_preview;
    bool m_isPreview = false;
    std::optional<TraceReader> m_trace;
    std::optional<Reply> m_reply;
};

} // namespace core
