#include "core/formats/Repeats.h"

#include "core/formats/Fields.h"
#include "core/trace/SpanSet.h"

#include <algorithm>
#include <charconv>

namespace core {
namespace {

/// Takes `key` and its number from the front, if JSON allows the number and a field follows.
template <typename Number>
bool takeNumber(std::string_view& text, std::string_view key, Number& number)
{
    if (!text.starts_with(key))
        return false;
    text.remove_prefix(key.size());
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    const auto digits = static_cast<std::size_t>(end - text.data());
    const bool isPlain = error == std::errc() && (text[0] > '0' || digits == 1);
    text.remove_prefix(digits);
    return isPlain && text.starts_with(',');
}

} // namespace

bool Repeats::add(std::string_view line)
{
    constexpr std::string_view opening = R"({"type":")";
    const Trace& trace = m_builder.trace();
    m_rest = {};
    if (!line.starts_with(opening))
        return false;
    line.remove_prefix(opening.size());
    m_type = line.substr(0, line.find('"'));
    line.remove_prefix(m_type.size());
    Span span;
    std::uint32_t correlation = 0;
    if (!takeNumber(line, R"(","start":)", span.start) ||
        !takeNumber(line, R"(,"end":)", span.end) ||
        !takeNumber(line, R"(,"correlation":)", correlation) ||
        std::max(span.start, span.end) > Fields::largest)
        return false;
    const auto [first, last] = m_known.equal_range(line);
    const auto known =
        std::find_if(first, last, [&](const auto& one) { return one.second.type == m_type; });
    if (known == last) {
        m_rest = line;
        m_operations = trace.operations.size();
        m_calls = trace.calls.size();
        return false;
    }
    const auto again = [&](auto record) {
        record.start = span.start;
        record.end = span.end;
        record.correlation = correlation;
        m_builder.add(record);
    };
    if (m_type == "call")
        again(trace.calls[known->second.index]);
    else
        again(trace.operations[known->second.index]);
    return true;
}

void Repeats::learn()
{
    const Trace& trace = m_builder.trace();
    const bool isCall = m_type == "call";
    const std::size_t index = isCall ? m_calls : m_operations;
    if (!m_rest.empty() && index < (isCall ? trace.calls.size() : trace.operations.size()))
        m_known.emplace(m_rest, Known{m_type, static_cast<Index>(index)});
}

} // namespace core
