// A batch of cuFFT transforms, with a plan for each stream.

#include "core/workload/Arithmetic.h"
#include "core/workload/builtin/Common.h"
#include "core/workload/builtin/Table.h"

#include <complex>
#include <numbers>

namespace core {
namespace {

using Sample = std::complex<float>;
constexpr ElementType sampleType{"cufftComplex", sizeof(Sample)};
/// cuFFT picks its kernels by the batch, so rounding differs. Outputs are of size 2 to 200.
constexpr float tolerance = 0.01F;

Sample signal(std::int64_t index)
{
    return {fraction(index, 0), fraction(index, 1)};
}

void fillSignal(void* data, std::int64_t first, std::int64_t last)
{
    for (std::int64_t i = first; i < last; ++i)
        static_cast<Sample*>(data)[i] = signal(i);
}

HostCode write(const Settings& settings)
{
    CodeBuilder code;
    const std::int64_t samples = settings.number("batch") * settings.number("length");
    const Formula batch = code.constant("batch", settings.number("batch"));
    const Formula length = code.constant("length", settings.number("length"));
    const Formula streams = code.streams(settings.number("streams"));
    const Pointer in = code.buffer({"in", sampleType, Location::Pinned, samples, fillSignal});
    const Pointer out = code.buffer({"out", sampleType, Location::Pinned, samples, nullptr, true});
    const Pointer data = code.buffer({"data", sampleType, Location::Device, samples});

    const auto streamOf = [&](const Chunk& chunk) {
        return settings.is("mistake", "default-stream") ? StreamRef() : StreamRef(chunk.stream);
    };
    issueChunks(code, {batch, streams, streams}, {[&](const Chunk& chunk) {
                    code.planFft(chunk.stream, length, chunk.count, streamOf(chunk));
                }});

    const auto copy = [&](const Pointer& target, const Pointer& source) -> Stage {
        return [&, target, source](const Chunk& chunk) {
            code.copyAsync(target + chunk.first * length, source + chunk.first * length,
                           chunk.count * length, streamOf(chunk));
        };
    };
    const Stage transform = [&](const Chunk& chunk) {
        code.fft(chunk.stream, data + chunk.first * length, chunk.count * length, streamOf(chunk));
    };
    Chunking chunking{batch, streams, streams, settings.is("order", "breadth")};
    if (settings.is("mistake", "sync"))
        chunking.afterEachTurn = [&](const Chunk& chunk) { code.sync(chunk.stream); };
    issueChunks(code, chunking, {copy(data, in), transform, copy(out, data)});
    HostCode written = std::move(code).finish();
    // A length with a large prime factor is padded, and needs the most room.
    written.workAreas = samples * sampleType.bytes * 8;
    return written;
}

/// Each sampled output is summed from the transform's definition.
Verdict check(const Settings& settings, const Results& results)
{
    constexpr std::int64_t stepsPerTerm = 30;
    const std::int64_t length = settings.number("length");
    return checkSample(results.as<Sample>(0), length * stepsPerTerm,
                       [&](std::int64_t i, Sample value) {
                           const std::int64_t bin = i % length;
                           std::complex<double> sum;
                           for (std::int64_t t = 0; t < length; ++t) {
                               const double turns = static_cast<double>(bin * t % length) /
                                                    static_cast<double>(length);
                               sum += std::complex<double>(signal(i - bin + t)) *
                                      std::polar(1.0, -2 * std::numbers::pi * turns);
                           }
                           return std::abs(sum - std::complex<double>(value)) <= tolerance;
                       });
}

std::vector<Metric> measure(const Settings& settings, const Timing& timing)
{
    // The last download runs alone, so even 4 perfect streams leave each direction idle a fifth of
    // the time.
    constexpr double limitingShare = 0.7;
    const double share =
        static_cast<double>(timing.busierDirection) / static_cast<double>(timing.span);
    return {timeEach("fft_ns", "per FFT", timing, settings.number("batch")),
            {"link_busy_share", share, formatPercent(share),
             share >= limitingShare ? "link busy: the limit" : "link busy: not the limit"}};
}

} // namespace

Workload fftWorkload()
{
    return {
        .id = "fft",
        .title = "Batched FFTs",
        .question = "Why did streaming 32,768 FFTs of 512 points not make them faster?",
        .parameters = {streamsParameter(
                           8,
                           "Each stream has a cuFFT plan of its own, for its part of the batch."),
                       {.key = "batch",
                        .label = "Batch",
                        .help = "How many transforms there are, over all streams.",
                        .initial = 32'768,
                        .minimum = 64,
                        .maximum = 1 << 22,
                        .unit = "FFT"},
                       {.key = "length",
                        .label = "Length",
                        .help = "Complex points in each transform. Powers of two are the fastest.",
                        .initial = 512,
                        .minimum = 8,
                        .maximum = 1 << 16,
                        .unit = "point"},
                       orderParameter(),
                       choiceParameter("mistake", "Mistake",
                                       "A copy with no stream argument, and a plan that never got "
                                       "cufftSetStream, use the default stream. A sync in the loop "
                                       "keeps the host from issuing the next part.",
                                       {{"default-stream", "All on the default stream"},
                                        {"sync", "A sync in the loop"},
                                        {"none", "None"}})},
        .code = write,
        .baseline = {"1 stream",
                     [](const Settings& settings) {
                         return onOneStream(settings).with("mistake", "none");
                     }},
        .check = check,
        .tolerance = tolerance,
        .measure = measure,
        .remedies = {{Cause::DefaultStream, "mistake", "none"},
                     {Cause::HostSync, "mistake", "none"},
                     {Cause::SingleStream, "streams", 8},
                     {Cause::FewChunks, "streams", 8},
                     {Cause::IssueOrder, "order", "breadth"},
                     {Cause::QueueSharing, "order", "breadth"}},
        .examples = {{"", "All on the default stream", {}},
                     {"sync", "A sync in the loop", {{{"mistake", "sync"}}}},
                     {"cured", "As fast as the link allows", {{{"mistake", "none"}}}}}};
}

} // namespace core
