#pragma once

#include "core/base/Error.h"
#include "core/base/Units.h"

#include <string>

namespace core {

inline constexpr std::int64_t longestLine = MiB;

inline bool isBlankLine(std::string_view line)
{
    return line.find_first_not_of(" \t\r") == std::string_view::npos;
}

/// Cuts bytes that arrive in pieces of any size into lines.
class LineSplitter {
public:
    /// Calls `take` with each line that `bytes` completes. Throws on a line over `longestLine`.
    template <typename Take>
    void feed(std::string_view bytes, const Take& take)
    {
        while (!bytes.empty()) {
            const std::size_t end = bytes.find('\n');
            m_rest.append(bytes.substr(0, end));
            if (std::ssize(m_rest) > longestLine) {
                throw Error(Fault::BadInput, "It has a line longer than the limit of " +
                                                 formatBytes(longestLine) +
                                                 ", so it is damaged. Record it again.");
            }
            if (end == std::string_view::npos)
                return;
            bytes.remove_prefix(end + 1);
            take(std::string_view(m_rest));
            m_rest.clear();
        }
    }

    /// What came after the last line break.
    std::string_view rest() const { return m_rest; }

private:
    std::string m_rest;
};

} // namespace core
