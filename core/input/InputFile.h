#pragma once

#include "core/base/Progress.h"
#include "core/base/Units.h"
#include "core/input/Decoding.h"

#include <memory>

struct gzFile_s;

namespace core {

#ifdef __EMSCRIPTEN__
// A browser gives WebAssembly 4 GiB at most, and one thread.
inline constexpr std::int64_t largestTraceFile = 400 * MiB;
inline constexpr std::int64_t largestWholeText = largestTraceFile;
inline constexpr std::int64_t mostRecords = 3'000'000;
inline constexpr const char* adviceIfTooLarge = "Use the Streamscope program.";
#else
inline constexpr std::int64_t largestTraceFile = 8 * GiB; ///< packed or unpacked
inline constexpr std::int64_t largestWholeText = 2 * GiB; ///< of other tools' JSON and tables
inline constexpr std::int64_t mostRecords = 30'000'000;
inline constexpr const char* adviceIfTooLarge = "Record a shorter run.";
#endif

/// These throw past their limits.
void checkFileSize(std::int64_t bytes, std::int64_t limit = largestTraceFile);
void checkRecordCount(std::int64_t count);

/// A text file read once from start to end: unpacked if it is gzipped, and decoded. It may be a
/// pipe, and "-" is standard input.
/// Errors give the cause, and leave naming the file to the caller.
class InputFile {
public:
    InputFile(const std::string& path, const Progress& progress);

    /// The first 256 KiB or so. Looking at them does not use them up.
    std::string_view head() const { return m_head; }
    /// The first few bytes as they are, which tell the formats that are not text.
    std::string_view magic() const { return m_magic; }
    bool isPacked() const;
    /// On the disk; not positive for a pipe.
    std::int64_t size() const { return m_size; }
    /// Once the end is reached: its gzip data stopped short.
    bool isCut() const;
    /// If the head suggests that the file is past a limit, goes through it once more, keeping
    /// nothing, so that it is refused before it fills the memory. A pipe is left to its reader.
    void refuseEarly(std::int64_t mostBytes, bool hasRecordPerLine) const;
    /// The next text, valid until the next call; none at the end.
    std::string_view next();
    /// All that is left.
    std::string wholeText(std::int64_t mostBytes = largestWholeText);

private:
    std::string_view read(std::string& into);

    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> m_file;
    std::string m_path;
    const Progress& m_progress;
    std::int64_t m_size = 0;
    std::int64_t m_unpacked = 0;
    Decoder m_decoder;
    std::string m_magic;
    std::string m_head;
    std::string m_piece;
    bool m_headTaken = false;
};

} // namespace core
