#pragma once

#include "core/trace/TraceBuilder.h"

#include <unordered_map>

namespace core {

/// Most lines of a long trace differ from an earlier one only in the times and the correlation id,
/// which the writer puts first. Such a line is that record again, and need not be parsed: this is
/// four times as fast. It refers to the builder, and to the lines that it is given.
class Repeats {
public:
    explicit Repeats(TraceBuilder& builder) : m_builder(builder) {}

    /// Adds the line's record if it is a repeat.
    bool add(std::string_view line);
    /// After the reader has added the record of a line that was not.
    void learn();

private:
    struct Known {
        std::string_view type;
        Index index = none; ///< of a call if the type says so, or else of an operation
    };

    TraceBuilder& m_builder;
    std::unordered_multimap<std::string_view, Known> m_known; ///< by the rest of the line
    // Of the last line. The rest is empty if it is of another form.
    std::string_view m_type;
    std::string_view m_rest;
    std::size_t m_operations = 0; ///< before it
    std::size_t m_calls = 0;
};

} // namespace core
