#include "core/formats/TraceFile.h"

#include "core/base/Parallel.h"
#include "core/formats/ReadAhead.h"
#include "core/formats/TraceReader.h"
#include "core/input/Lines.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <zlib.h>

#include <deque>
#include <utility>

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
    TraceReader reader(file.isPacked() ? 0 : file.size());
    // This thread unpacks the text and gathers the records, while the others parse.
    std::deque<std::future<ReadAhead>> parsing;
    const auto gather = [&](std::size_t leaving) {
        for (; parsing.size() > leaving; parsing.pop_front())
            reader.feed(parsing.front().get());
    };
    std::string text;
    for (bool atEnd = false; !atEnd;) {
        text.reserve(2 * MiB);
        while (!atEnd && std::ssize(text) <= longestLine) {
            const std::string_view piece = file.next();
            atEnd = piece.empty();
            text += piece;
        }
        const std::size_t whole = text.rfind('\n') + 1;
        if (whole == 0)
            break;
        std::string lines = std::exchange(text, text.substr(whole));
        lines.resize(whole);
        const std::launch policy = policyFor(atEnd ? 0 : whole);
        parsing.push_back(std::async(
            policy, [](std::string given) { return ReadAhead(std::move(given)); },
            std::move(lines)));
        gather(usableCores() + 1);
    }
    gather(0);
    LineSplitter last;
    last.feed(text, [](std::string_view) {});
    reader.feedLast(last.rest());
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
        if (gzfwrite(line.data(), 1, line.size(), file.get()) != line.size())
            throwSystemError(wayOut);
        if (written++ % 10'000 == 0)
            progress.report(std::min(1.0, static_cast<double>(written) / records), "Saving");
    });
    if (gzclose(file.release()) != Z_OK)
        throwSystemError(wayOut);
}

} // namespace core
