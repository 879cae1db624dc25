// The text of an .sstrace at about a tenth of its size, for the inside of an exported page. Only
// that page's own engine reads it, so it is no format that must last.
//
// A TimedLine whose type and rest have occurred before becomes "FORM START LENGTH CORRELATION".
// Forms count from 0 as they first occur. The start and the correlation id are differences from the
// TimedLine before. All other lines stay as they are.

#pragma once

#include "core/records/TimedLine.h"

#include <map>

namespace core {

class ShorthandWriter {
public:
    /// `line` has no line break; one is added.
    void append(std::string_view line, std::string& text);

private:
    std::map<std::pair<std::string, std::string>, std::size_t> m_forms;
    Nanos m_start = 0;
    std::int64_t m_correlation = 0;
};

class ShorthandReader {
public:
    /// Appends the line that `line` stands for, and a line break. Throws if it is damaged.
    void append(std::string_view line, std::string& text);

private:
    std::vector<std::pair<std::string, std::string>> m_forms;
    Nanos m_start = 0;
    std::uint32_t m_correlation = 0;
};

} // namespace core
