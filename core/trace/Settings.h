#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>

namespace core {

/// A number, the id of a choice, or `automatic`.
using Value = std::variant<std::int64_t, std::string>;

inline constexpr const char* automatic = "auto";

/// The values of a workload's parameters, by key.
struct Settings {
    std::map<std::string, Value> values{};

    std::int64_t number(const std::string& key) const
    {
        return std::get<std::int64_t>(values.at(key));
    }

    const std::string& choice(const std::string& key) const
    {
        return std::get<std::string>(values.at(key));
    }

    bool is(const std::string& key, std::string_view id) const
    {
        const auto* text = std::get_if<std::string>(&values.at(key));
        return text != nullptr && *text == id;
    }

    Settings with(const std::string& key, Value value) const
    {
        Settings changed = *this;
        changed.values[key] = std::move(value);
        return changed;
    }

    /// Sets `key` only where the user left it automatic.
    Settings withAutomatic(const std::string& key, std::int64_t value) const
    {
        return is(key, automatic) ? with(key, value) : *this;
    }

    bool operator==(const Settings&) const = default;
};

} // namespace core
