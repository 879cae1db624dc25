#include "core/formats/TraceFile.h"

#include "core/formats/Lines.h"
#include "core/formats/TraceReader.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <zlib.h>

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

} // namespace

Trace readTrace(InputFile& file)
{
    file.refuseEarly(largestTraceFile, true);
    TraceReader reader;
    LineSplitter lines;
    for (std::string_view piece = file.next(); !piece.empty(); piece = file.next())
        lines.feed(piece, [&](std::string_view line) { reader.feed(line); });
    reader.feedLast(lines.rest());
    return std::move(reader).finish();
}

void storeText(int descriptor, bool gzip, std::size_t pieces,
               const std::function<void(const Sink&)>& write, const Progress& progress)
{
    constexpr const char* wayOut = "Free some space, or choose another folder.";
    // zlib closes its descriptor, so it gets a copy, which a worker must not inherit.
    GzFile file(gzdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), gzip ? "wb" : "wbT"));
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
