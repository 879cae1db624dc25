#include "core/input/InputFile.h"

#include <fmt/format.h>
#include <zlib.h>

#include <fcntl.h>
#include <filesystem>
#include <unistd.h>
#include <utility>

namespace core {
namespace {

constexpr unsigned pieceBytes = 256 * KiB;

[[noreturn]] void throwSystemError()
{
    throw Error(Fault::BadInput, std::generic_category().message(errno) +
                                     ". Check the file's name and permissions.");
}

std::int64_t lineBreaksIn(std::string_view text)
{
    std::int64_t count = 0;
    for (std::size_t at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1))
        ++count;
    return count;
}

} // namespace

void checkFileSize(std::int64_t bytes, std::int64_t limit)
{
    if (bytes > limit)
        throw Error(
            Fault::BadInput,
            fmt::format("It holds more than the limit of {}. {}", formatBytes(limit),
                        limit < largestWholeText ? "Choose another file." : adviceIfTooLarge));
}

void checkRecordCount(std::int64_t count)
{
    if (count > mostRecords)
        refuse(fmt::format("It has more than the limit of {} records. {}", formatCount(mostRecords),
                           adviceIfTooLarge));
}

InputFile::InputFile(const std::string& path, const Progress& progress)
    : m_file(path == "-" ? gzdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "rb")
                         : gzopen(path.c_str(), "rbe"),
             gzclose),
      m_path(path),
      m_progress(progress)
{
    if (!m_file)
        throwSystemError();
    std::error_code noSize; // a pipe has none
    m_size = static_cast<std::int64_t>(std::filesystem::file_size(path == "-" ? "" : path, noSize));
    checkFileSize(m_size);
    read(m_head);
}

bool InputFile::isPacked() const
{
    return gzdirect(m_file.get()) == 0;
}

bool InputFile::isCut() const
{
    int code = Z_OK;
    gzerror(m_file.get(), &code);
    return code == Z_BUF_ERROR;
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
    if (m_unpacked == 0)
        m_magic = into.substr(0, 64);
    checkFileSize(m_unpacked += count);
    m_decoder.decode(into);
    m_progress.report(
        m_size > 0 ? static_cast<double>(gzoffset(m_file.get())) / static_cast<double>(m_size) : 0,
        "Reading");
    return into;
}

void InputFile::refuseEarly(std::int64_t mostBytes, bool hasRecordPerLine) const
{
    checkFileSize(m_size, mostBytes);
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
        checkFileSize(again.m_unpacked, mostBytes);
        checkRecordCount(records += recordsIn(piece));
    }
}

std::string_view InputFile::next()
{
    return std::exchange(m_headTaken, true) ? read(m_piece) : m_head;
}

std::string InputFile::wholeText(std::int64_t mostBytes)
{
    refuseEarly(mostBytes, false);
    std::string text;
    // Pages that are never written cost nothing, and growing would copy the text several times.
    const std::int64_t guess =
        std::min(std::max<std::int64_t>(m_size, 0) * (isPacked() ? 25 : 1), mostBytes / 4);
    text.reserve(static_cast<std::size_t>(std::max(guess, m_size)));
    for (std::string_view piece = next(); !piece.empty(); piece = next()) {
        checkFileSize(m_unpacked, mostBytes);
        text += piece;
    }
    return text;
}

} // namespace core
