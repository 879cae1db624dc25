#pragma once

#include "core/base/EnumNames.h"
#include "core/base/Error.h"

#include <simdjson.h>

#include <limits>
#include <vector>

namespace core {

/// Typed access to one JSON object. A missing or null key gives the fallback. A key of the wrong
/// type or out of range throws an Error that names it. Valid until the parser's next line.
class Fields {
public:
    Fields() = default;
    explicit Fields(simdjson::dom::object object) : m_object(object) {}

    bool has(std::string_view key) const { return find(key).has_value(); }
    std::string_view text(std::string_view key) const;
    std::optional<bool> flag(std::string_view key) const;
    double real(std::string_view key) const;
    std::optional<std::int64_t> integer(std::string_view key, std::int64_t least = 0,
                                        std::int64_t most = largest) const;
    std::int64_t required(std::string_view key) const;
    std::uint32_t id(std::string_view key, std::uint32_t fallback = 0) const;
    Fields object(std::string_view key) const;
    std::vector<Fields> objects(std::string_view key) const;
    std::vector<std::int64_t> integers(std::string_view key, std::int64_t most = largest) const;
    std::vector<std::string> texts(std::string_view key) const;
    std::vector<std::string_view> keys() const;
    bool isText(std::string_view key) const;

    /// The first enumerator stands for a name that a later release added.
    template <typename Enum, std::size_t Count>
    Enum named(std::string_view key, const EnumNames<Enum, Count>& names) const
    {
        return names.find(text(key)).value_or(Enum());
    }

    /// Half of the type's range, so that the sum of two values cannot overflow.
    static constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max() / 2;

private:
    std::optional<simdjson::dom::element> find(std::string_view key) const;
    template <typename Type>
    std::optional<Type> get(std::string_view key, const char* expected) const;
    template <typename Type, typename Item>
    std::vector<Item> list(std::string_view key, const char* expected) const;

    std::optional<simdjson::dom::object> m_object;
};

class LineParser {
public:
    /// Empty if the line is not one whole JSON object in UTF-8.
    std::optional<Fields> parse(std::string_view line);

private:
    simdjson::dom::parser m_parser;
};

} // namespace core
