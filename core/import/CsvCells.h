#pragma once
// CSV as a profiler writes it or a spreadsheet saves it again.

#include "core/import/Common.h"

namespace core {

using Cells = std::vector<std::string>;

/// Passes each row to `visit` until that returns false. Returns false if the text ends in quotes.
bool forEachRow(std::string_view text, char delimiter,
                const std::function<bool(const Cells&)>& visit);

/// Whether a file's numbers have a decimal point or a decimal comma. "16,704" alone could be
/// either, so it goes by the numbers that can be only one.
class NumberStyle {
public:
    void observe(std::string_view cell);
    /// The text with a decimal point and no grouping. `whole` says that the column has no
    /// fractions. Throws an Error if the cell is ambiguous or a spreadsheet has spoilt it.
    std::string plain(std::string_view cell, bool whole) const;

private:
    bool m_point = false;
    bool m_comma = false;
};

} // namespace core
