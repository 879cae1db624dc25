#include "ui/web/ArrivingTrace.h"

#include "core/formats/Admission.h"
#include "core/formats/ReadAhead.h"
#include "core/input/InputFile.h"

#include <utility>

namespace web {

void ArrivingTrace::readWholeLines()
{
    if (m_readBytes == 0 && !core::startsOwnTrace(m_unread))
        core::refuse("This page opens only .sstrace files. A course page and the Streamscope "
                     "program open those of other tools.");
    core::checkFileSize(m_readBytes + std::ssize(m_unread));
    const std::size_t whole = m_unread.rfind('\n') + 1;
    std::string lines = std::exchange(m_unread, m_unread.substr(whole));
    lines.resize(whole);
    m_readBytes += std::ssize(lines);
    m_reader.feed(core::ReadAhead(std::move(lines)));
    // It refuses a line that is already too long.
    core::LineSplitter().feed(m_unread, [](std::string_view) {});
}

bool ArrivingTrace::add(std::string_view piece)
try {
    if (m_refusal)
        return false;
    if (m_isShorthand)
        m_shortLines.feed(piece,
                          [&](std::string_view line) { m_shorthand.append(line, m_unread); });
    else
        m_unread += piece;
    if (std::ssize(m_unread) > core::longestLine)
        readWholeLines();
    return true;
} catch (const std::exception&) {
    m_refusal = std::current_exception();
    return false;
}

core::Trace ArrivingTrace::finish() &&
{
    if (m_refusal)
        std::rethrow_exception(m_refusal);
    readWholeLines();
    m_reader.feedLast(m_unread);
    return admitted(std::move(m_reader).finish());
}

} // namespace web
