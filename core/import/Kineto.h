#pragma once

#include "core/import/ChromeEvent.h"

namespace core {

/// The events of PyTorch's profiler, and of our own export.
class KinetoReader {
public:
    /// For each key of the document but its events.
    void readField(std::string_view key, JsonValue value);
    void add(const ChromeEvent& event);
    /// Whether anything so far was this profiler's.
    bool isRecognised() const { return m_isRecognised; }
    Trace finish() &&;

private:
    void readDevice(JsonValue object);
    Index nameOf(std::string_view text);
    HostCall onThread(const ChromeEvent& event);
    void addSync(const ChromeEvent& event);
    void addOperation(const ChromeEvent& event, OperationKind kind);

    TraceBuilder m_builder = startImport("PyTorch profiler trace");
    std::map<std::string, Index, std::less<>> m_names; ///< as the file has them
    bool m_isRecognised = false;
    bool m_keepsProcesses = false;
    bool m_wholeMicroseconds = true;
};

} // namespace core
