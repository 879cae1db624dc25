#include "core/formats/InputFile.h"

#include <fmt/format.h>
#include <zlib.h>

#include <filesystem>
#include <utility>

namespace core {
namespace {

constexpr unsigned pieceBytes = 256 * KiB;

[[noreturn]] void throwSystemError()
{
    throw Error(Fault::BadInput, std::generic_category().message(errno) +
                                     ". Check the file's name and permissions.");
}

void checkSize(std::int64_t bytes, std::int64_t limit)
{
    if (bytes > limit)
        throw Error(Fault::BadInput,
                    fmt::format("It holds more than the limit of {}. Record a shorter run.",
                                formatBytes(limit)));
}

std::int64_t lineBreaksIn(std::string_view text)
{
    std::int64_t count = 0;
    for (std::size_t at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1))
        ++count;
    return count;
}

} // namespace

void checkRecordCount(std::int64_t count)
{
    if (count > mostRecords)
        refuse(fmt::format("It has more than the limit of {} records. Record a shorter run.",
                           formatCount(mostRecords)));
}

InputFile::InputFile(const std::string& path, const Progress& progress)
    : m_file(gzopen(path.c_str(), "rbe"), gzclose), m_path(path), m_progress(progress)
{
    if (!m_file)
        throwSystemError();
    std::error_code noSize; // a pipe has none
    m_size = static_cast<std::int64_t>(std::filesystem::file_size(path, noSize));
    checkSize(m_size, largestTraceFile);
    read(m_head);
}

bool InputFile::isPacked() const
{
    return gzdirect(m_file.get()) == 0;
}

std::string_view InputFile::read(std::string& into)
{
    into.resize(pieceBytes);
    const int count = gzread(m_file.get(), into.data(), pieceBytes);
    if (count < 0) {
        int code = 0;
        gzerror(m_file.get(), &code);
        if (code == Z_ERRNO)
            throwSystemError();
        throw Error(Fault::BadInput, "Its gzip data is damaged. Copy the file again.");
    }
    into.resize(static_cast<std::size_t>(count));
    checkSize(m_unpacked += count, largestTraceFile);
    m_progress.report(
        m_size > 0 ? static_cast<double>(gzoffset(m_file.get())) / static_cast<double>(m_size) : 0,
        "Reading");
    return into;
}

void InputFile::refuseEarly(std::int64_t mostBytes, bool hasRecordPerLine) const
{
    checkSize(m_size, mostBytes);
    // Doubled, since the start of a file packs worse than the rest.
    const std::int64_t heads = 2 * m_size / std::max<std::int64_t>(gzoffset(m_file.get()), 1) + 1;
    const auto recordsIn = [&](std::string_view text) {
        return hasRecordPerLine ? lineBreaksIn(text) : 0;
    };
    if (m_size <= 0 ||
        (heads * std::ssize(m_head) <= mostBytes && heads * recordsIn(m_head) <= mostRecords))
        return;
    InputFile again(m_path, m_progress);
    std::int64_t records = 0;
    for (std::string_view piece = again.next(); !piece.empty(); piece = again.next()) {
        checkSize(again.m_unpacked, mostBytes);
        checkRecordCount(records += recordsIn(piece));
    }
}

std::string_view InputFile::next()
{
    return std::exchange(m_headTaken, true) ? read(m_piece) : m_head;
}

std::string InputFile::wholeText(std::size_t padding)
{
    refuseEarly(largestWholeText, false);
    std::string text;
    // Pages that are never written cost nothing, and growing would copy the text several times.
    const std::int64_t guess =
        std::min(std::max<std::int64_t>(m_size, 0) * (isPacked() ? 25 : 1), largestWholeText / 4);
    text.reserve(static_cast<std::size_t>(std::max(guess, m_size)) + padding);
    for (std::string_view piece = next(); !piece.empty(); piece = next()) {
        checkSize(m_unpacked, largestWholeText);
        text += text.empty() && piece.starts_with("\xEF\xBB\xBF") ? piece.substr(3) : piece;
    }
    text.reserve(text.size() + padding);
    return text;
}

} // namespace core
