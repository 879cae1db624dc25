#include "core/formats/Fields.h"

#include "core/base/Units.h"

#include <fmt/format.h>

namespace core {
namespace {

[[noreturn]] void refuseField(std::string_view key, std::string_view expected)
{
    throw Error(Fault::BadInput, fmt::format("'{}' must be {}", printable(key, 40), expected));
}

std::int64_t inRange(std::string_view key, std::int64_t value, std::int64_t least,
                     std::int64_t most)
{
    if (value < least || value > most)
        refuseField(key, fmt::format("from {} to {}", least, most));
    return value;
}

} // namespace

std::optional<simdjson::dom::element> Fields::find(std::string_view key) const
{
    simdjson::dom::element element;
    if (!m_object || m_object->at_key(key).get(element) != simdjson::SUCCESS || element.is_null())
        return std::nullopt;
    return element;
}

template <typename Type>
std::optional<Type> Fields::get(std::string_view key, const char* expected) const
{
    const auto element = find(key);
    if (!element)
        return std::nullopt;
    Type value{};
    if (element->get(value) != simdjson::SUCCESS)
        refuseField(key, expected);
    return value;
}

template <typename Type, typename Item>
std::vector<Item> Fields::list(std::string_view key, const char* expected) const
{
    std::vector<Item> items;
    if (const auto array = get<simdjson::dom::array>(key, expected)) {
        for (const simdjson::dom::element element : *array) {
            Type value{};
            if (element.get(value) != simdjson::SUCCESS)
                refuseField(key, expected);
            items.emplace_back(value);
        }
    }
    return items;
}

std::string_view Fields::text(std::string_view key) const
{
    return get<std::string_view>(key, "text").value_or("");
}

bool Fields::isText(std::string_view key) const
{
    const auto element = find(key);
    return element && element->is_string();
}

std::optional<bool> Fields::flag(std::string_view key) const
{
    return get<bool>(key, "true or false");
}

double Fields::real(std::string_view key) const
{
    return get<double>(key, "a number").value_or(0);
}

std::optional<std::int64_t> Fields::integer(std::string_view key, std::int64_t least,
                                            std::int64_t most) const
{
    const auto value = get<std::int64_t>(key, "a whole number");
    return value ? std::optional(inRange(key, *value, least, most)) : std::nullopt;
}

std::int64_t Fields::required(std::string_view key) const
{
    const auto value = integer(key);
    if (!value)
        refuseField(key, "present");
    return *value;
}

std::uint32_t Fields::id(std::string_view key, std::uint32_t fallback) const
{
    return static_cast<std::uint32_t>(
        integer(key, 0, std::numeric_limits<std::uint32_t>::max()).value_or(fallback));
}

Fields Fields::object(std::string_view key) const
{
    const auto object = get<simdjson::dom::object>(key, "an object");
    return object ? Fields(*object) : Fields();
}

std::vector<Fields> Fields::objects(std::string_view key) const
{
    return list<simdjson::dom::object, Fields>(key, "a list of objects");
}

std::vector<std::int64_t> Fields::integers(std::string_view key, std::int64_t most) const
{
    auto values = list<std::int64_t, std::int64_t>(key, "a list of whole numbers");
    for (const std::int64_t value : values)
        inRange(key, value, 0, most);
    return values;
}

std::vector<std::string> Fields::texts(std::string_view key) const
{
    return list<std::string_view, std::string>(key, "a list of texts");
}

std::vector<std::string_view> Fields::keys() const
{
    std::vector<std::string_view> keys;
    if (m_object) {
        for (const auto field : *m_object)
            keys.push_back(field.key);
    }
    return keys;
}

std::optional<Fields> LineParser::parse(std::string_view line)
{
    simdjson::dom::object object;
    if (m_parser.parse(line.data(), line.size()).get(object) != simdjson::SUCCESS)
        return std::nullopt;
    return Fields(object);
}

} // namespace core
