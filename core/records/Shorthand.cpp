#include "core/records/Shorthand.h"

#include "core/base/Error.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <iterator>

namespace core {
namespace {

constexpr const char* damagedPage = "The page's trace is damaged. Export it again.";

/// Damaged numbers must not overflow. The trace's reader refuses what comes of them.
Nanos wrappingSum(Nanos one, Nanos other)
{
    return static_cast<Nanos>(static_cast<std::uint64_t>(one) + static_cast<std::uint64_t>(other));
}

std::array<std::int64_t, 4> numbersOfShortLine(std::string_view line)
{
    std::array<std::int64_t, 4> numbers{};
    for (std::int64_t& number : numbers) {
        const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), number);
        if (error != std::errc())
            refuse(damagedPage);
        line.remove_prefix(std::min(line.size(), static_cast<std::size_t>(end - line.data()) + 1));
    }
    return numbers;
}

} // namespace

void ShorthandWriter::append(std::string_view line, std::string& text)
{
    const std::optional<TimedLine> timed = TimedLine::of(line);
    if (!timed) {
        text.append(line) += '\n';
        return;
    }
    const auto [form, isNew] =
        m_forms.try_emplace({std::string(timed->type), std::string(timed->rest)}, m_forms.size());
    if (isNew)
        text.append(line) += '\n';
    else
        fmt::format_to(std::back_inserter(text), "{} {} {} {}\n", form->second,
                       timed->span.start - m_start, timed->span.end - timed->span.start,
                       timed->correlation - m_correlation);
    m_start = timed->span.start;
    m_correlation = timed->correlation;
}

void ShorthandReader::append(std::string_view line, std::string& text)
{
    if (line.starts_with('{')) {
        if (const std::optional<TimedLine> timed = TimedLine::of(line)) {
            m_forms.emplace_back(timed->type, timed->rest);
            m_start = timed->span.start;
            m_correlation = timed->correlation;
        }
        text.append(line) += '\n';
        return;
    }
    const auto [form, later, length, further] = numbersOfShortLine(line);
    if (form < 0 || form >= std::ssize(m_forms))
        refuse(damagedPage);
    m_start = wrappingSum(m_start, later);
    m_correlation += static_cast<std::uint32_t>(further);
    const auto& [type, rest] = m_forms[static_cast<std::size_t>(form)];
    TimedLine{type, {m_start, wrappingSum(m_start, length)}, m_correlation, rest}.appendTo(text);
    text += '\n';
}

} // namespace core
