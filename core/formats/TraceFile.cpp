#include "core/formats/TraceFile.h"

#include "core/formats/Lines.h"
#include "core/formats/TraceReader.h"

#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <filesystem>

namespace core {
namespace {

struct CloseGz {
    void operator()(gzFile file) const { gzclose(file); }
};
using GzFile = std::unique_ptr<gzFile_s, CloseGz>;

[[noreturn]] void throwSystemError(const char* wayOut)
{
    throw Error(Fault::BadInput,
                fmt::format("{}. {}", std::generic_category().message(errno), wayOut));
}

void checkSize(std::int64_t bytes)
{
    if (bytes > largestTraceFile) {
        throw Error(Fault::BadInput, fmt::format("It holds more than the limit of {}. Record a "
                                                 "shorter run.",
                                                 formatBytes(largestTraceFile)));
    }
}

Trace read(const std::string& path, const Progress& progress)
{
    constexpr const char* wayOut = "Check the file's name and permissions.";
    const GzFile file(gzopen(path.c_str(), "rbe"));
    if (!file)
        throwSystemError(wayOut);
    std::error_code noSize; // a pipe has none
    const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path, noSize));
    checkSize(size);

    TraceReader reader;
    LineSplitter lines;
    std::string piece(256 * KiB, '\0');
    std::int64_t unpacked = 0;
    while (const int count =
               gzread(file.get(), piece.data(), static_cast<unsigned>(piece.size()))) {
        if (count < 0) {
            int code = 0;
            gzerror(file.get(), &code);
            if (code == Z_ERRNO)
                throwSystemError(wayOut);
            throw Error(Fault::BadInput, "Its gzip data is damaged. Copy the file again.");
        }
        checkSize(unpacked += count);
        lines.feed({piece.data(), static_cast<std::size_t>(count)},
                   [&](std::string_view line) { reader.feed(line); });
        const auto done = static_cast<double>(gzoffset(file.get()));
        progress.report(size > 0 ? done / static_cast<double>(size) : 0, "Reading");
    }
    reader.feedLast(lines.rest());
    return std::move(reader).finish();
}

} // namespace

Trace loadTrace(const std::string& path, const Progress& progress)
{
    try {
        return read(path, progress);
    } catch (const Error& error) {
        throw Error(error.fault(),
                    fmt::format("Cannot open {}. {}", printable(path, 400), error.what()));
    }
}

void storeText(int descriptor, bool gzip, std::size_t pieces,
               const std::function<void(const Sink&)>& write, const Progress& progress)
{
    constexpr const char* wayOut = "Free some space, or choose another folder.";
    GzFile file(gzdopen(dup(descriptor), gzip ? "wb" : "wbT"));
    if (!file)
        throwSystemError(wayOut);
    const auto records = static_cast<double>(pieces + 1);
    std::int64_t written = 0;
    write([&](std::string_view line) {
        if (gzfwrite(line.data(), line.size(), 1, file.get()) != 1)
            throwSystemError(wayOut);
        if (written++ % 10'000 == 0)
            progress.report(std::min(1.0, static_cast<double>(written) / records), "Saving");
    });
    if (gzclose(file.release()) != Z_OK)
        throwSystemError(wayOut);
}

} // namespace core
