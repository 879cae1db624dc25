#include "core/input/Fields.h"

#include "core/base/Units.h"

#include <algorithm>
#include <fmt/format.h>

namespace core {

bool KeyTable::fill(simdjson::dom::object object)
{
    m_used = 0;
    if (object.size() > slots / 2)
        return false;
    for (const auto field : object) {
        std::size_t slot = slotOf(field.key);
        while (isUsed(slot))
            slot = (slot + 1) % slots;
        m_used |= std::uint64_t{1} << slot;
        m_entries[slot] = {field.key, field.value};
    }
    return true;
}

void Fields::refuseField(std::string_view key, std::string_view expected)
{
    throw Error(Fault::BadInput, fmt::format("'{}' must be {}", printable(key, 40), expected));
}

void Fields::refuseRange(std::string_view key, std::int64_t least, std::int64_t most)
{
    refuseField(key, fmt::format("from {} to {}", least, most));
}

std::optional<simdjson::dom::element> Fields::search(std::string_view key) const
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

std::array<std::uint32_t, 3> Fields::dimensions(std::string_view key) const
{
    constexpr const char* expected = "a list of whole numbers";
    std::array<std::uint32_t, 3> sizes{1, 1, 1};
    const auto array = get<simdjson::dom::array>(key, expected);
    if (!array)
        return sizes;
    for (std::size_t axis = 0; const simdjson::dom::element element : *array) {
        std::int64_t size = 0;
        if (element.get(size) != simdjson::SUCCESS)
            refuseField(key, expected);
        if (size < 0 || size > UINT32_MAX)
            refuseRange(key, 0, UINT32_MAX);
        if (axis < sizes.size())
            sizes[axis++] = static_cast<std::uint32_t>(size);
    }
    return sizes;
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
    if (std::ranges::any_of(values, [=](std::int64_t value) { return value < 0 || value > most; }))
        refuseRange(key, 0, most);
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

std::optional<Fields> LineParser::parse(std::string_view line, bool isPadded)
{
    simdjson::dom::object object;
    if (m_parser.parse(line.data(), line.size(), !isPadded).get(object) != simdjson::SUCCESS)
        return std::nullopt;
    return Fields(object, m_table.fill(object) ? &m_table : nullptr);
}

} // namespace core
