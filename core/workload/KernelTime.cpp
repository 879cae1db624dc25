#include "core/workload/KernelTime.h"

#include <cmath>

namespace core {
namespace {

std::int64_t partsOf(std::int64_t whole, std::int64_t part)
{
    return (whole + part - 1) / part;
}

/// cuFFT's choices, as seen in traces: one pass over the data where a transform fits in an SM,
/// more where it has awkward prime factors, and Bluestein's padded convolution past those.
std::vector<KernelJob> fftKernels(std::int64_t samples, std::int64_t length)
{
    constexpr std::int64_t threads = 256;
    constexpr std::int64_t rounds = 8;
    std::int64_t largest = 1;
    std::size_t awkward = 0;
    for (std::int64_t rest = length, factor = 2; rest > 1;) {
        if (rest % factor != 0) {
            factor = factor * factor > rest ? rest : factor + 1;
            continue;
        }
        rest /= factor;
        largest = factor;
        awkward += factor > 13 ? 1 : 0;
    }
    const bool padded = largest > 127;
    const std::size_t passes = length <= 4096
                                   ? (!padded && largest > 60 && largest != length ? 2 : 1)
                               : padded          ? 6
                               : awkward > 0     ? 3
                               : length > 16'384 ? 2
                                                 : 1;
    const std::int64_t items = padded ? samples * 5 / 2 : awkward > 0 ? samples * 2 : samples;
    return std::vector(
        passes, KernelJob{"fft", partsOf(items, threads * rounds), threads, {items, 0, rounds}});
}

} // namespace

std::string KernelJob::rateKey() const
{
    constexpr EnumNames<LinkUse, 3> uses{{"", ", zero-copy out", ", zero-copy"}};
    // The size of a template's argument does not change its speed.
    std::string key(name.substr(0, name.find('<')));
    return key.append(uses[link]).append(unaligned ? ", unaligned" : "");
}

std::vector<KernelJob> kernelsOf(const Plan& plan, const Call& call, std::int64_t fftLength)
{
    if (call.api == Api::RunFft)
        return fftKernels(call.count, fftLength);
    const auto onHost = std::ranges::count_if(call.pointers, [&](const auto& pointer) {
        return plan.buffers[pointer.buffer].location != Location::Device;
    });
    KernelJob job{call.kernel, call.blocks, call.threads, call.work};
    if (onHost > 0) {
        constexpr std::int64_t cacheLine = 64;
        const auto& target = call.pointers.front();
        const std::int64_t bytes = plan.buffers[target.buffer].type.bytes;
        const bool coalesced = call.work.linkBytes == call.work.items * bytes * onHost;
        job.link = onHost > 1 ? LinkUse::Both : LinkUse::Writes;
        job.unaligned = coalesced && target.offset * bytes % cacheLine != 0;
    }
    return {job};
}

KernelEstimate estimateKernel(const KernelJob& job, const KernelRate& rate,
                              const Hardware& hardware)
{
    constexpr std::int64_t mostBlocksPerSm = 32;
    // An SM's last warps have too few others to hide their waits behind.
    constexpr double tailShare = 0.3;
    constexpr double threadsStartedAtOnce = 400;
    const auto real = [](std::int64_t count) { return static_cast<double>(count); };
    const std::int64_t sms = hardware.multiprocessors;
    const std::int64_t items = std::max<std::int64_t>(job.work.items, 1);
    const std::int64_t rounds = std::clamp<std::int64_t>(job.work.rounds, 1, items);
    const std::int64_t busyBlocks = std::min(job.blocks, partsOf(items, rounds * job.threads));
    const std::int64_t places =
        sms * std::clamp<std::int64_t>(hardware.threadsPerMultiprocessor / job.threads, 1,
                                       mostBlocksPerSm);

    const double round = rate.threadItem + real(job.work.steps) * rate.threadStep;
    const double thread = real(rounds) * round;
    const double item = rate.smItem + real(job.work.steps) * rate.smStep;
    const double block = real(items) / real(busyBlocks) * item;
    const double fullBlock = real(std::min(items, rounds * job.threads)) * item;
    const double busiest =
        std::max(real(partsOf(busyBlocks, sms)) * block, fullBlock) + tailShare * round;
    const double starting = real(job.blocks) / real(sms) * rate.smBlock *
                            std::max(1.0, real(job.threads) / threadsStartedAtOnce);
    const double memory = real(items) * rate.memoryItem;

    const double larger = std::max(thread, busiest);
    const double knee = std::clamp(rate.knee, 0.5, 20.0);
    const double computing =
        larger * std::pow(1 + std::pow(std::min(thread, busiest) / larger, knee), 1 / knee);
    const double alone = rate.start + std::max({computing, starting, memory});
    const double depth = real(busyBlocks) / real(sms);
    const double pooled = std::max({depth * block, starting, memory});
    return {alone,
            {.share = pooled / alone,
             .waves = real(busyBlocks) / real(places),
             .blocksPerSm = depth,
             .smShare = depth * block / alone,
             .tailShare = tailShare * round / alone,
             .writesToHost = job.link == LinkUse::Writes}};
}

KernelRate typicalRate(const KernelJob& job, const Profile& profile)
{
    KernelRate rate;
    if (const Rates& rates = profile.device.rates; rates.measured()) {
        const auto sms = static_cast<double>(profile.hardware.multiprocessors);
        rate.threadStep = 1 / rates.threadSteps;
        rate.smStep = sms / rates.gpuSteps;
        rate.memoryItem = memoryAccessCost / rates.gpuSteps;
    }
    if (job.link != LinkUse::None) {
        rate.memoryItem = static_cast<double>(job.work.linkBytes) /
                          static_cast<double>(std::max<std::int64_t>(job.work.items, 1)) /
                          profile.link.upload.topSpeed();
    }
    return rate;
}

} // namespace core
