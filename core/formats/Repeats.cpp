#include "core/formats/Repeats.h"

#include "core/records/TimedLine.h"

#include <algorithm>

namespace core {

bool Repeats::add(std::string_view line)
{
    const Trace& trace = m_builder.trace();
    m_rest = {};
    const std::optional<TimedLine> found = TimedLine::of(line);
    if (!found)
        return false;
    const TimedLine& timed = *found;
    m_type = timed.type;
    const auto [first, last] = m_known.equal_range(timed.rest);
    const auto known =
        std::find_if(first, last, [&](const auto& one) { return one.second.type == m_type; });
    if (known == last) {
        m_rest = timed.rest;
        m_operations = trace.operations.size();
        m_calls = trace.calls.size();
        return false;
    }
    const auto again = [&](auto record) {
        record.start = timed.span.start;
        record.end = timed.span.end;
        record.correlation = timed.correlation;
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
