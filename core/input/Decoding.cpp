#include "core/input/Decoding.h"

#include "core/base/Error.h"

#include <iconv.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace core {
namespace {

using namespace std::string_view_literals;

struct Encoding {
    std::string_view mark;
    const char* name;
    std::size_t unitBytes;
};

constexpr std::array<Encoding, 6> encodings{{{"\xFF\xFE\0\0"sv, "UTF-32LE", 4},
                                             {"\0\0\xFE\xFF"sv, "UTF-32BE", 4},
                                             {"\xFF\xFE", "UTF-16LE", 2},
                                             {"\xFE\xFF", "UTF-16BE", 2},
                                             {"\xEF\xBB\xBF", "UTF-8", 1},
                                             {"", "UTF-8", 1}}};

} // namespace

void Decoder::decode(std::string& piece)
{
    if (!m_converter) {
        const Encoding& encoding = *std::ranges::find_if(
            encodings, [&](const Encoding& one) { return piece.starts_with(one.mark); });
        iconv_t opened = iconv_open("UTF-8", encoding.name);
        if (reinterpret_cast<std::intptr_t>(opened) == -1)
            refuse("This system cannot read its encoding. Save it again as UTF-8.");
        m_converter = {opened, iconv_close};
        m_unitBytes = encoding.unitBytes;
        piece.erase(0, encoding.mark.size());
    }
    // Checking is some fifty times as fast as converting.
    if (m_unitBytes == 1 && m_rest.empty() && simdjson::validate_utf8(piece))
        return;
    m_rest += piece;
    piece.resize(3 * m_rest.size());
    char* in = m_rest.data();
    char* out = piece.data();
    std::size_t inLeft = m_rest.size();
    std::size_t outLeft = piece.size();
    while (iconv(m_converter.get(), &in, &inLeft, &out, &outLeft) == std::string::npos &&
           errno == EILSEQ) {
        out = std::ranges::copy("\uFFFD"sv, out).out;
        outLeft -= 3;
        in += m_unitBytes;
        inLeft -= m_unitBytes;
    }
    piece.resize(piece.size() - outLeft);
    m_rest.erase(0, m_rest.size() - inLeft);
    // glibc lets through numbers past Unicode's last, which only these bytes can start.
    for (std::size_t at = 0; at < piece.size(); ++at) {
        const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(piece[i]); };
        if (byte(at) < 0xF4 || (byte(at) == 0xF4 && byte(at + 1) < 0x90))
            continue;
        do
            piece[at++] = '?';
        while ((byte(at) & 0xC0U) == 0x80);
        --at;
    }
}

std::string decoded(std::string_view bytes)
{
    if (simdjson::validate_utf8(bytes))
        return std::string(bytes);
    // The blanks keep its ends from passing for a mark, or for half of a character.
    std::string text = ' ' + std::string(bytes) + "     ";
    Decoder().decode(text);
    return text.substr(1, text.size() - 6);
}

} // namespace core
