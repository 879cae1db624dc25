#pragma once

#include "core/formats/TraceReader.h"
#include "core/input/Lines.h"
#include "core/records/Shorthand.h"

#include <exception>

namespace web {

/// Reads the text of an .sstrace while the script unpacks it, so the whole text is never in memory.
class ArrivingTrace {
public:
    /// A page's own traces are in shorthand, and a user's files are not.
    explicit ArrivingTrace(bool isShorthand = false) : m_isShorthand(isShorthand) {}

    /// A piece may end anywhere. False once the text is refused; `finish` then says why.
    bool add(std::string_view piece);
    /// Throws an Error that names the cause and the way out.
    core::Trace finish() &&;

private:
    void readWholeLines();

    bool m_isShorthand;
    core::LineSplitter m_shortLines;
    core::ShorthandReader m_shorthand;
    core::TraceReader m_reader;
    std::string m_unread;
    std::int64_t m_readBytes = 0;
    std::exception_ptr m_refusal;
};

} // namespace web
