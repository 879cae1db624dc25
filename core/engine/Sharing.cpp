#include "core/engine/Sharing.h"
#include "core/engine/CopyTime.h"

#include <cmath>

namespace core {
namespace {

/// A task that has started does this share of its work, however much goes before it.
constexpr double trickle = 0.02;

/// From the table of compute capabilities in the CUDA Programming Guide.
double sharedKiBPerSm(int capability)
{
    if (capability >= 90 && capability < 120)
        return 228;
    if (capability == 80 || capability == 87)
        return 164;
    return capability > 80 ? 100 : capability == 75 ? 64 : capability >= 50 ? 96 : 48;
}

double mostBlocksPerSm(int capability)
{
    if (capability < 50)
        return capability < 30 ? 8 : 16;
    return capability == 89                                           ? 24
           : capability == 75 || capability == 86 || capability == 87 ? 16
                                                                      : 32;
}

bool runsInWaves(const Running& kernel)
{
    return kernel.demand->waves > 1;
}

/// Gives the free SMs to the kernels in turn, and returns the share that is in use.
double handOutSms(std::span<Running> kernels)
{
    double free = 1;
    for (Running& kernel : kernels)
        free -= kernel.held = kernel.kept();
    for (Running& kernel : kernels) {
        const double share = kernel.demand->share;
        const double more = std::min(share - kernel.held, std::max(free, 0.0));
        kernel.held += more;
        free -= more;
        kernel.speed = share > 0 ? kernel.held / share : 1;
    }
    return 1 - free;
}

/// Divides `capacity`, a share of the GPU's throughput, among the kernels, and returns what they
/// use. Those that fit on the SMs whole slow each other evenly. Those in waves count as one more
/// such kernel, since the SMs take all of one's blocks before the next one's: the first takes what
/// it can use, and the next gets the rest. So kernels whose shares add up to 2 run
/// at half speed, and of two that each fill the GPU, the second barely moves until the first ends.
double shareSms(std::span<Running> kernels, double capacity, bool kernelsToCome)
{

    if (std::ranges::any_of(kernels, [](const Running& one) { return one.demand->holdsSms; }))
        return handOutSms(kernels);
    if (kernels.size() == 1) {
        const double share = kernels.front().demand->share;
        kernels.front().speed = share > capacity ? capacity / share : 1;
        return std::min(share, capacity);
    }
    Demand whole; // of those that fit on the SMs whole
    double inWaves = 0;
    double waveKernels = 0;
    for (const Running& kernel : kernels) {
        if (runsInWaves(kernel)) {
            inWaves += kernel.demand->share;
            ++waveKernels;
            continue;
        }
        whole.share += kernel.demand->share;
        whole.smShare += kernel.demand->smShare;
        whole.blocksPerSm += kernel.demand->blocksPerSm;
        whole.tailShare = std::max(whole.tailShare, kernel.demand->tailShare);
    }
    if (waveKernels == 0 && whole.blocksPerSm > 1) {
        // With no kernel left to fill the gaps, the SM with the most blocks sets the pace.
        const double uneven =
            kernelsToCome ? 1 : std::ceil(whole.blocksPerSm - 1e-9) / whole.blocksPerSm;
        whole.share = std::max(whole.share, whole.smShare * uneven + whole.tailShare);
    }
    inWaves = std::min(inWaves, 1.0);
    const double even = capacity / std::max(capacity, whole.share + inWaves);
    const double reserved = inWaves * even * trickle;
    double spare = inWaves * even - reserved;
    double used = 0;
    for (Running& kernel : kernels) {
        const double share = kernel.demand->share;
        kernel.speed = even;
        if (runsInWaves(kernel) && waveKernels > 1 && share > 0) {
            spare += reserved / waveKernels;
            kernel.speed = std::min(1.0, spare / share);
            spare = std::max(0.0, spare - share * kernel.speed);
        }
        used += share * kernel.speed;
    }
    return used;
}

double statedOr(std::optional<std::int64_t> stated, double usual)
{
    return stated > 0 ? static_cast<double>(stated.value_or(0)) : usual;
}

} // namespace

bool givesWay(const Task& task, const Hardware& hardware)
{
    return task.isPageable() && static_cast<double>(task.bytes) > stagingPiece &&
           hardware.queueing == Queueing::HyperQ && hardware.copyEngines > 0 && !hardware.isIdeal;
}

std::uint32_t sharedBytesOfWholeSm(const Device& device)
{
    return static_cast<std::uint32_t>((sharedKiBPerSm(capabilityOf(device)) / 2 + 1) * KiB);
}

Occupancy::Occupancy(const Profile& profile, const std::vector<Grid>& grids)
    : m_grids(grids),
      m_estimates(grids.size()),
      m_sms(profile.knownMultiprocessors()),
      m_threadsPerSm(static_cast<double>(profile.hardware.threadsPerMultiprocessor)),
      m_blocksPerSm(statedOr(profile.device.blocksPerMultiprocessor,
                             mostBlocksPerSm(capabilityOf(profile.device)))),
      m_sharedBytesPerSm(statedOr(profile.device.sharedBytesPerMultiprocessor,
                                  sharedKiBPerSm(capabilityOf(profile.device)) * KiB))
{
}

Demand Occupancy::estimate(const LaunchShape& shape) const
{
    constexpr double registersPerSm = 65'536;
    constexpr double threadsThatFillAnyGpu = 400'000;
    const double blocks = shape.blocks();
    const double threads = shape.threads();
    if (m_sms <= 0)
        return {.share = 1, .waves = blocks * threads >= threadsThatFillAnyGpu ? 1.0 : 0.0};
    const double perSm = std::min({m_blocksPerSm, m_threadsPerSm / threads,
                                   registersPerSm / (std::max(1U, shape.registers) * threads),
                                   m_sharedBytesPerSm / std::max(1U, shape.sharedBytes)});
    const double waves = blocks / (m_sms * std::max(1.0, std::floor(perSm)));
    // One thread with half of an SM's shared memory does nothing but hold that SM.
    if (threads == 1 && perSm <= 2)
        return holding(waves);
    return {.share = std::min(1.0, std::max(waves, busySms(shape) / m_sms)), .waves = waves};
}

const Demand& Occupancy::demandOf(TaskKind kind, Index grid)
{
    static constexpr Demand nothing;
    static constexpr Demand unknown{.share = 1};
    if (kind != TaskKind::Kernel || grid == none)
        return kind == TaskKind::Kernel ? unknown : nothing;
    if (const std::optional<Demand>& own = m_grids[grid].demand)
        return *own;
    if (!m_estimates[grid])
        m_estimates[grid] = std::make_unique<Demand>(estimate(m_grids[grid].shape));
    return *m_estimates[grid];
}

void Load::shareAmongSeveral(const Profile& profile, bool kernelsToCome)
{
    const std::span<Running> kernels = std::span(m_tasks).first(m_kernels);
    const std::span<Running> copies = std::span(m_tasks).subspan(m_kernels);
    // A measured trace can show several copies on one engine, which then share it.
    struct Sharers {
        int holding = 0;
        int givingWay = 0;
    };
    std::array<Sharers, unitsPerGpu> sharers{};
    const auto sharersOf = [&](Unit unit) -> Sharers& {
        return sharers[static_cast<std::size_t>(unit)];
    };
    bool uploading = false;
    bool downloading = false;
    for (const Running& copy : copies) {
        ++(copy.givesWay ? sharersOf(copy.unit).givingWay : sharersOf(copy.unit).holding);
        uploading |= copy.kind == TaskKind::Upload;
        downloading |= copy.unit == Unit::DownloadEngine;
    }

    // To the link, a kernel that writes to the host is a download.
    const Link& link = profile.link;
    const bool writesOut = !kernels.empty() && kernels.front().demand->writesToHost;
    const double capacity = uploading && writesOut ? link.downloadBeside : 1;
    const double used = kernels.empty() ? 0 : shareSms(kernels, capacity, kernelsToCome);
    const double downward = downloading ? 1 : writesOut ? std::min(1.0, used / capacity) : 0;
    for (Running& copy : copies) {
        const auto [holding, givingWay] = sharersOf(copy.unit);
        copy.speed = !copy.givesWay ? 1.0 / holding : holding > 0 ? trickle : 1.0 / givingWay;
        if (copy.kind == TaskKind::Upload)
            copy.speed *= 1 + (link.uploadBeside - 1) * downward;
        else if (copy.kind == TaskKind::Download && uploading && downloading)
            copy.speed *= link.downloadBeside;
    }
}

double linkTime(double uploads, double downloads, const Profile& profile)
{
    if (profile.hardware.copyEngines < 2)
        return uploads + downloads;
    // Side by side, the two directions gain only what they do not lose to each other.
    const Link& link = profile.link;
    const double together = std::min(uploads / link.uploadBeside, downloads / link.downloadBeside);
    return uploads + downloads -
           together * std::max(0.0, link.uploadBeside + link.downloadBeside - 1);
}

} // namespace core
