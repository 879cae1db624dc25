#include "core/source/KernelTime.h"

#include <bit>
#include <cmath>
#include <numeric>
#include <set>

namespace core {
namespace {

std::int64_t partsOf(std::int64_t whole, std::int64_t part)
{
    return (whole + part - 1) / part;
}

double real(std::int64_t count)
{
    return static_cast<double>(count);
}

/// In rising order, each as often as it divides the number.
std::vector<std::int64_t> primeFactorsOf(std::int64_t number)
{
    std::vector<std::int64_t> factors;
    for (std::int64_t factor = 2; number > 1;) {
        if (number % factor == 0) {
            factors.push_back(factor);
            number /= factor;
        } else {
            factor = factor * factor > number ? number : factor + 1;
        }
    }
    return factors;
}

/// cuFFT's choices, as seen in traces of CUDA 13.
std::vector<KernelJob> fftKernels(std::int64_t samples, std::int64_t length)
{
    constexpr std::int64_t threads = 256;
    constexpr std::int64_t largestRadix = 127;
    constexpr std::int64_t largestThreadRadix = 31;
    constexpr std::int64_t longestInABlock = 20'000;
    constexpr std::int64_t longestPaddedInABlock = 4096;
    constexpr std::int64_t usualPaddedPasses = 6;
    constexpr std::int64_t paddedSteps = 20;
    const std::vector<std::int64_t> factors = primeFactorsOf(length);
    const bool padded = factors.back() > largestRadix;
    // A radix too large for one thread is spread over many, so each has fewer samples.
    const bool spread = !padded && factors.back() > largestThreadRadix;
    // One block holds the samples that go `together`, so a few long transforms leave SMs idle.
    const auto passes = [&](std::int64_t count, std::int64_t items, std::int64_t together,
                            std::int64_t steps) {
        const std::int64_t rounds =
            std::max<std::int64_t>(partsOf(together, threads), spread ? 2 : 8);
        return std::vector(
            static_cast<std::size_t>(count),
            KernelJob{"fft", partsOf(items, rounds * threads), threads, {items, steps, rounds}});
    };

    if (padded) {
        // Bluestein's method pads to twice the length or more, and transforms there and back.
        if (length > longestPaddedInABlock)
            return passes(usualPaddedPasses, 2 * samples, 0, paddedSteps);
        const auto whole =
            static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(2 * length - 1)));
        return passes(1, samples / length * whole, whole, paddedSteps);
    }
    // A radix of p costs each sample about p steps. A rate's item includes those of radix 2.
    const std::int64_t steps =
        std::reduce(factors.begin(), factors.end()) - 2 * std::ssize(factors);
    if (factors.size() == 1 || (!spread && length <= longestInABlock))
        return passes(1, samples, length, steps);
    // Otherwise each prime gets a pass over the data.
    const std::int64_t primes =
        std::max<std::int64_t>(std::ssize(std::set(factors.begin(), factors.end())), 2);
    return passes(primes, samples, 0, steps / primes);
}

/// The time of the slowest warp of a scattered kernel, with the SM to itself.
double scatteredWarpTime(std::int64_t items, std::int64_t rounds, const KernelRate& rate)
{
    constexpr std::int64_t warp = 32;
    // The cache serves the lanes one by one, and a lone warp cannot keep it busy.
    constexpr double loneLaneCost = 1.55;
    constexpr std::int64_t unrolled = 4;
    constexpr double cacheHit = 33;
    const auto timeWith = [&](std::int64_t lanes) {
        return real(rounds) * (rate.threadItem + real(lanes) * loneLaneCost * rate.smItem);
    };
    const std::int64_t fullThreads = items / rounds;
    const double full = timeWith(std::min(fullThreads, warp));
    // A last thread whose rounds do not fill the unrolled loop falls out of step with its warp.
    // Its cache misses then come on top of the others'.
    const std::int64_t rest = items % rounds;
    if (rest % unrolled == 0 || fullThreads % warp == 0)
        return full;
    return std::max(full, timeWith(fullThreads % warp) +
                              real(rest) * std::max(0.0, rate.threadItem - cacheHit));
}

/// As long as its longest thread or its share of the whole GPU's work, with no start and no tail.
KernelEstimate idealKernel(const KernelJob& job, const KernelRate& rate, const Hardware& hardware)
{
    const double items = real(std::max<std::int64_t>(job.work.items, 1));
    const double steps = real(std::max<std::int64_t>(job.work.steps, 1));
    const double pooled =
        items * std::max(steps * rate.smStep / real(hardware.multiprocessors), rate.memoryItem);
    const double alone =
        std::max(pooled, std::min(real(job.work.rounds), items) * steps * rate.threadStep);
    return {alone, holding(pooled / alone)};
}

} // namespace

std::string KernelJob::rateKey() const
{
    constexpr EnumNames<LinkUse, 3> uses{{"", ", zero-copy out", ", zero-copy"}};
    // The size of a template's argument does not change its speed.
    std::string key(name.substr(0, name.find('<')));
    return key.append(uses[link]).append(unaligned ? ", unaligned" : "");
}

std::vector<KernelJob> kernelsOf(const Script& script, const Call& call)
{
    const KernelLaunch<std::int64_t>& launch = call.launch;
    if (call.verb == Verb::Fft)
        return fftKernels(launch.work.items, script.fftPlans.at(call.name).length);
    const auto onHost = std::ranges::count_if(call.pointers, [&](const auto& pointer) {
        return script.memory[pointer.buffer].location != Location::Device;
    });
    KernelJob job{launch.kernel, launch.blocks, launch.threads, launch.work};
    job.scattered = launch.kernel == "addRowPerThread";
    if (onHost > 0) {
        // Writes go out in the host's cache lines, and reads come in the GPU's.
        const std::int64_t cacheLine = onHost > 1 ? 128 : 64;
        const auto& target = call.pointers.front();
        const std::int64_t bytes = script.memory[target.buffer].type.bytes;
        job.link = onHost > 1 ? LinkUse::Both : LinkUse::Writes;
        job.unaligned = !job.scattered && target.offset * bytes % cacheLine != 0;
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
    // Warps that queue for the cache hardly delay each other until it is always busy.
    constexpr double scatteredKnee = 6;
    if (hardware.isIdeal)
        return idealKernel(job, rate, hardware);
    const std::int64_t sms = hardware.multiprocessors;
    const std::int64_t items = std::max<std::int64_t>(job.work.items, 1);
    const std::int64_t rounds = std::clamp<std::int64_t>(job.work.rounds, 1, items);
    const std::int64_t busyBlocks = std::min(job.blocks, partsOf(items, rounds * job.threads));
    const std::int64_t places =
        sms * std::clamp<std::int64_t>(hardware.threadsPerMultiprocessor / job.threads, 1,
                                       mostBlocksPerSm);

    const double round = rate.threadItem + real(job.work.steps) * rate.threadStep;
    const double thread =
        job.scattered ? scatteredWarpTime(items, rounds, rate) : real(rounds) * round;
    const double item = rate.smItem + real(job.work.steps) * rate.smStep;
    const double block = real(items) / real(busyBlocks) * item;
    const double fullBlock = real(std::min(items, rounds * job.threads)) * item;
    const double busiest =
        std::max(real(partsOf(busyBlocks, sms)) * block, fullBlock) + tailShare * round;
    const double starting = real(job.blocks) / real(sms) * rate.smBlock *
                            std::max(1.0, real(job.threads) / threadsStartedAtOnce);
    const double memory = real(items) * rate.memoryItem;

    const double larger = std::max(thread, busiest);
    const double knee = job.scattered ? scatteredKnee : std::clamp(rate.knee, 0.5, 20.0);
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
