#include "core/import/RawStrings.h"

#include <algorithm>

namespace core {
namespace {

/// What follows the first quote that is not escaped. Empty if there is none.
std::string_view afterQuote(std::string_view text)
{
    std::size_t at = 0;
    while (at < text.size() && text[at] != '"')
        at += text[at] == '\\' ? 2U : 1U;
    return text.substr(std::min(at + 1, text.size()));
}

std::string_view afterBlanks(std::string_view text)
{
    while (!text.empty() && static_cast<unsigned char>(text[0]) <= ' ')
        text.remove_prefix(1);
    return text;
}

/// Whether JSON could go on so after a field: with the object's end, or with another key.
bool mayFollowField(std::string_view text)
{
    text = afterBlanks(text);
    if (!text.starts_with(','))
        return text.empty() || (text[0] == '}' && !text.starts_with("}\""));
    text = afterBlanks(text.substr(1));
    if (!text.starts_with('"'))
        return text.empty() || text[0] == '}';
    text = afterBlanks(afterQuote(text.substr(1)));
    return text.empty() || text[0] == ':';
}

} // namespace

std::optional<std::size_t> lengthOfRawString(std::string_view text)
{
    if (mayFollowField(afterQuote(text)))
        return std::nullopt;
    // PyTorch starts each event with its phase, and puts the process right after the name.
    text = text.substr(0, text.find(R"("ph":)"));
    if (const std::size_t end = text.substr(0, text.find('\n')).find(R"(", "pid": )");
        end != std::string_view::npos)
        return end;
    // Any other value is taken to have its quotes in pairs.
    bool isInPair = false;
    for (std::size_t at = 0; (at = text.find('"', at)) != std::string_view::npos; ++at) {
        if (!isInPair && at + 1 < text.size() && mayFollowField(text.substr(at + 1)))
            return at;
        isInPair = !isInPair;
    }
    return std::nullopt;
}

std::string escapedString(std::string_view raw)
{
    std::string text;
    for (const char c : raw) {
        if (c == '"' || c == '\\')
            text += '\\';
        text += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
    return text;
}

} // namespace core
