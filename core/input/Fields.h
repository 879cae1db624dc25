#pragma once

#include "core/base/EnumNames.h"
#include "core/base/Error.h"

#include <simdjson.h>

#include <array>
#include <limits>
#include <vector>

namespace core {

/// The values of one object by their keys. A record is asked for some twenty, of which it lacks
/// half, and walking through it for each took longer than parsing it.
class KeyTable {
public:
    /// False if it has too many keys.
    bool fill(simdjson::dom::object object);

    const simdjson::dom::element* find(std::string_view key) const
    {
        for (std::size_t slot = slotOf(key); isUsed(slot); slot = (slot + 1) % slots) {
            if (m_entries[slot].key == key)
                return &m_entries[slot].value;
        }
        return nullptr;
    }

private:
    static constexpr std::size_t slots = 64;

    struct Entry {
        std::string_view key;
        simdjson::dom::element value;
    };

    static std::size_t slotOf(std::string_view key)
    {
        const auto at = [&](std::size_t i) -> std::size_t {
            return static_cast<unsigned char>(key[i]);
        };
        return key.empty() ? 0 : (4 * key.size() + 2 * at(0) + at(key.size() - 1)) % slots;
    }
    bool isUsed(std::size_t slot) const { return (m_used >> slot & 1U) != 0; }

    std::array<Entry, slots> m_entries;
    std::uint64_t m_used = 0;
};

/// Typed access to one JSON object. A missing or null key gives the fallback. A key of the wrong
/// type or out of range throws an Error that names it. Valid until the parser's next line.
class Fields {
public:
    Fields() = default;
    explicit Fields(simdjson::dom::object object, const KeyTable* table = nullptr)
        : m_object(object), m_table(table)
    {
    }

    bool has(std::string_view key) const { return find(key).has_value(); }
    std::string_view text(std::string_view key) const;
    std::optional<bool> flag(std::string_view key) const;
    double real(std::string_view key) const;
    // These three are inline, so that the compiler hashes the keys.
    [[gnu::always_inline]] std::optional<std::int64_t>
    integer(std::string_view key, std::int64_t least = 0, std::int64_t most = largest) const
    {
        const auto element = find(key);
        if (!element)
            return std::nullopt;
        std::int64_t value = 0;
        if (element->get(value) != simdjson::SUCCESS)
            refuseField(key, "a whole number");
        if (value < least || value > most)
            refuseRange(key, least, most);
        return value;
    }
    [[gnu::always_inline]] std::int64_t required(std::string_view key) const
    {
        const auto value = integer(key);
        if (!value)
            refuseField(key, "present");
        return *value;
    }
    [[gnu::always_inline]] std::uint32_t id(std::string_view key, std::uint32_t fallback = 0) const
    {
        return static_cast<std::uint32_t>(integer(key, 0, UINT32_MAX).value_or(fallback));
    }
    /// Of a grid or a block. Those that are missing are 1.
    std::array<std::uint32_t, 3> dimensions(std::string_view key) const;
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
    [[noreturn]] static void refuseField(std::string_view key, std::string_view expected);
    [[noreturn]] static void refuseRange(std::string_view key, std::int64_t least,
                                         std::int64_t most);

    [[gnu::always_inline]] std::optional<simdjson::dom::element> find(std::string_view key) const
    {
        if (m_table == nullptr)
            return search(key);
        const simdjson::dom::element* element = m_table->find(key);
        return element == nullptr || element->is_null() ? std::nullopt : std::optional(*element);
    }
    std::optional<simdjson::dom::element> search(std::string_view key) const;
    template <typename Type>
    std::optional<Type> get(std::string_view key, const char* expected) const;
    template <typename Type, typename Item>
    std::vector<Item> list(std::string_view key, const char* expected) const;

    std::optional<simdjson::dom::object> m_object;
    const KeyTable* m_table = nullptr;
};

class LineParser {
public:
    /// Empty if the line is not one whole JSON object in UTF-8. It is not copied if `isPadded` says
    /// that SIMDJSON_PADDING more bytes may be read.
    std::optional<Fields> parse(std::string_view line, bool isPadded = false);

private:
    simdjson::dom::parser m_parser;
    KeyTable m_table;
};

} // namespace core
