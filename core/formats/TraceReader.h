#pragma once

#include "core/trace/Trace.h"

namespace core {

struct ReadAhead;

/// Whether a text that begins so is meant as an .sstrace, be it damaged or not.
bool startsOwnTrace(std::string_view head);

/// Reads .sstrace text line by line, from a file or from the worker's pipe.
class TraceReader {
public:
    /// `bytes` is the size of the text, if that is known.
    explicit TraceReader(std::int64_t bytes = 0);
    ~TraceReader();

    /// Throws an Error that names the line and what is wrong with it.
    void feed(std::string_view line);
    void feed(ReadAhead lines);
    /// For text after the last line break. If it is not a whole record, the file was cut there.
    void feedLast(std::string_view rest);
    bool sawEndMark() const;
    /// The trace, marked as cut short if the end mark never came.
    Trace finish() &&;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace core
