#include "core/import/JsonPieces.h"

#include "core/import/RawStrings.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace core {
namespace {

constexpr std::size_t pieceTarget = 512 * KiB;
constexpr std::size_t lookahead = 32 * KiB; ///< the longest name with bare quotes
constexpr std::string_view blanks = " \t\r\n";

class JsonCutter {
public:
    explicit JsonCutter(const std::function<void(JsonPiece)>& take) : m_take(take) {}

    bool cut(const TextSource& source)
    {
        std::int64_t total = 0;
        for (bool isLast = false; !isLast;) {
            const std::string_view next = source();
            total += std::ssize(next);
            if (total > largestWholeText)
                refuse(fmt::format("It holds more than the limit of {}. Record a shorter run.",
                                   formatBytes(largestWholeText)));
            isLast = next.empty();
            m_in += next;
            scan(isLast ? m_in.size() : m_in.size() - std::min(m_in.size(), lookahead));
            flush();
            m_in.erase(0, m_at);
            m_at = m_copied = 0;
        }
        return m_depth == 0;
    }

private:
    void scan(std::size_t end)
    {
        // Nearly all bytes are neither, and this loop sees every one.
        static constexpr auto stops = [] {
            std::array<std::array<bool, 256>, 2> table{};
            for (const char c : {'"', '{', '}', '[', ']'})
                table[0][static_cast<unsigned char>(c)] = true;
            std::fill_n(table[1].begin(), ' ', true);
            table[1]['"'] = table[1]['\\'] = true;
            return table;
        }();
        while (m_at < end) {
            const std::array<bool, 256>& isStop = stops[m_inString ? 1 : 0];
            const char* at = m_in.data() + m_at;
            for (const char* last = m_in.data() + end;
                 at < last && !isStop[static_cast<unsigned char>(*at)];)
                ++at;
            m_at = static_cast<std::size_t>(at - m_in.data());
            if (m_at == end)
                break;
            m_inString ? takeInString(*at) : takeMark(*at);
            ++m_at;
        }
    }

    /// What follows the byte at this offset from the current one, without blanks before it.
    std::string_view after(std::size_t offset) const
    {
        const std::string_view rest =
            std::string_view(m_in).substr(std::min(m_at + offset + 1, m_in.size()), 128);
        return rest.substr(std::min(rest.find_first_not_of(blanks), rest.size()));
    }

    void flush()
    {
        if (m_depth > 0)
            m_out.append(m_in, m_copied, m_at - m_copied);
        m_copied = m_at;
    }

    void replace(std::string_view with)
    {
        flush();
        m_out += with;
        ++m_copied;
    }

    /// No valid JSON is changed by this.
    void takeInString(char c)
    {
        if (c == '\\') {
            if (isEscape())
                ++m_at;
            else
                replace(R"(\\)");
        } else if (c != '"') {
            // A run of zeros is a hole where events were, and is left for the parser to refuse.
            if (c != '\0' || m_in[m_at + 1] != '\0')
                replace(" ");
        } else if (const char next = m_in[m_at + 1];
                   next == ':' || next == ',' || after(0).empty() ||
                   std::string_view(",:}]").find(after(0)[0]) != std::string_view::npos) {
            m_inString = false;
            if (next == ':')
                mendValue();
        } else {
            replace(R"(\")");
        }
    }

    /// At the end of a key. If the value is a string with bare quotes, goes on to the end of that.
    void mendValue()
    {
        const std::size_t first = m_at + (m_in[m_at + 2] == ' ' ? 4 : 3);
        if (first > m_in.size() || m_in[first - 1] != '"')
            return;
        const std::string_view rest = std::string_view(m_in).substr(first, lookahead);
        const std::optional<std::size_t> length = lengthOfRawString(rest);
        // Zeros are a hole, as above.
        if (!length || rest.substr(0, *length).find({"\0\0", 2}) != std::string_view::npos)
            return;
        m_at = first;
        flush();
        m_out += escapedString(rest.substr(0, *length));
        m_at = m_copied = first + *length;
    }

    /// A Windows path has backslashes that are not, and may end in one.
    bool isEscape() const
    {
        const std::string_view rest = std::string_view(m_in).substr(m_at + 1, 8);
        if (rest.starts_with('u'))
            return rest.size() > 4 && rest.substr(1, 4).find_first_not_of(
                                          "0123456789abcdefABCDEF") == std::string_view::npos;
        if (!rest.starts_with("\","))
            return !rest.empty() &&
                   std::string_view("\"\\/bfnrt").find(rest[0]) != std::string_view::npos;
        const std::string_view key = after(2);
        return key.size() < 2 || key[0] != '"' ||
               std::isalpha(static_cast<unsigned char>(key[1])) == 0;
    }

    void takeMark(char c)
    {
        if (m_depth == 0) {
            if ((c == '{' && after(0).starts_with('"')) ||
                (c == '[' && after(0).starts_with('{')) ||
                (!m_hasBegun && (c == '{' || c == '[') && after(0).find_first_of("}]") == 0) ||
                (!m_hasBegun && c != '"' && after(0).empty())) {
                m_copied = m_at;
                m_eventsDepth = c == '[' ? 1 : 0;
                m_depth = 1;
                m_hasBegun = true;
            }
        } else if (c == '"') {
            m_inString = true;
        } else if (c == '{' || c == '[') {
            open(c);
        } else {
            close();
        }
    }

    void open(char c)
    {
        if (++m_depth > deepestJson)
            refuse(fmt::format(
                "It is JSON nested deeper than the limit of {} levels, which no profiler writes.",
                deepestJson));
        if (m_eventsDepth > 0 && m_depth == m_eventsDepth + 1 && m_out.size() >= pieceTarget) {
            flush();
            m_out.erase(m_out.find_last_not_of(", \t\r\n") + 1);
            give(JsonPiece::Kind::Events, "]", "[");
        } else if (m_eventsDepth == 0 && m_depth == 2 && c == '[') {
            flush();
            if (std::string_view(m_out)
                    .substr(0, m_out.find_last_not_of(": \t\r\n") + 1)
                    .ends_with(R"("traceEvents")")) {
                give(JsonPiece::Kind::Fields, "0}", "");
                m_eventsDepth = 2;
            }
        }
    }

    void close()
    {
        if (m_depth == m_eventsDepth || m_depth == 1) {
            replace(m_in.substr(m_at, 1));
            give(m_depth == m_eventsDepth ? JsonPiece::Kind::Events : JsonPiece::Kind::Fields, "",
                 m_depth == 1 ? "" : R"({"":0)", m_depth == 1);
            m_eventsDepth = 0;
        }
        --m_depth;
    }

    void give(JsonPiece::Kind kind, const char* closing, const char* nextOpening,
              bool endsDocument = false)
    {
        m_take({kind, std::exchange(m_out, nextOpening) + closing, endsDocument});
        m_out.reserve(2 * pieceTarget);
    }

    const std::function<void(JsonPiece)>& m_take;
    std::string m_in;
    std::size_t m_at = 0;
    std::size_t m_copied = 0; ///< `m_in` up to here is dealt with
    std::string m_out;
    int m_depth = 0;
    int m_eventsDepth = 0; ///< of the array of events, while within it
    bool m_inString = false;
    bool m_hasBegun = false;
};

} // namespace

bool cutJson(const TextSource& source, const std::function<void(JsonPiece)>& take)
{
    return JsonCutter(take).cut(source);
}

} // namespace core
