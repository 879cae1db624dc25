#include "core/formats/BundledProfiles.h"

#include "core/calibration/Calibration.h"
#include "core/calibration/HardwareEdits.h"
#include "core/engine/Ideal.h"
#include "core/formats/ProfileFile.h"
#include "core/source/KernelTime.h"

#include <MeasuredProfile.h>

namespace core {
namespace {

const Profile& measuredProfile()
{
    static const Profile profile = parseProfile(measuredProfileText);
    return profile;
}

/// The cycles from one arithmetic instruction to the next that needs its result.
double latencyCycles(int capability)
{
    return capability < 30 ? 22 : capability < 50 ? 10 : capability < 70 ? 6 : 4;
}

struct DataSheet {
    const char* id;
    const char* name;
    const char* capability;
    const char* link;
    std::int64_t copyEngines;
    std::int64_t multiprocessors;
    std::int64_t threadsPerMultiprocessor;
    std::int64_t memoryGiB;
    double clock;
    double coresPerMultiprocessor;
    double memorySpeed;
    double linkSpeed;
};

constexpr std::array<DataSheet, 7> dataSheets{
    {{"rtx5080", "GeForce RTX 5080", "12.0", "PCIe 5 ×16", 2, 84, 1536, 16, 2.62, 128, 960, 50},
     {"t4", "Tesla T4", "7.5", "PCIe 3 ×16", 3, 40, 1024, 16, 1.59, 64, 320, 12},
     {"gtx750", "GeForce GTX 750", "5.0", "PCIe 3 ×16", 1, 4, 2048, 1, 1.02, 128, 80, 12},
     {"k20c", "Tesla K20c", "3.5", "PCIe 2 ×16", 2, 13, 2048, 5, 0.71, 192, 208, 6},
     {"c2050", "Tesla C2050", "2.0", "PCIe 2 ×16", 2, 14, 1536, 3, 1.15, 32, 144, 6},
     {"gtx460", "GeForce GTX 460", "2.1", "PCIe 2 ×16", 1, 7, 1536, 1, 1.35, 48, 115, 5.7},
     {"c1060", "Tesla C1060", "1.3", "PCIe 2 ×16", 1, 30, 1024, 4, 1.30, 8, 102, 5.5}}};

std::vector<BundledProfile> makeProfiles()
{
    std::vector<BundledProfile> all{{"h100", measuredProfile()}};
    for (const DataSheet& sheet : dataSheets) {
        const Device device{.name = sheet.name,
                            .computeCapability = sheet.capability,
                            .link = sheet.link,
                            .multiprocessors = sheet.multiprocessors,
                            .threadsPerMultiprocessor = sheet.threadsPerMultiprocessor,
                            .copyEngines = sheet.copyEngines,
                            .memoryBytes = sheet.memoryGiB * GiB};
        Profile profile = estimateProfile({device, sheet.clock, sheet.coresPerMultiprocessor,
                                           sheet.memorySpeed, sheet.linkSpeed});
        profile.note = "From the card's published figures. " + profile.note;
        // Owners of one GeForce model report different numbers of engines.
        if (device.name.find("RTX") != std::string::npos)
            profile.assumed.emplace_back("copy-engines");
        all.push_back({sheet.id, std::move(profile)});
    }
    all.push_back({"ideal", idealProfile()});
    return all;
}

} // namespace

const std::vector<BundledProfile>& bundledProfiles()
{
    static const std::vector<BundledProfile> all = makeProfiles();
    return all;
}

const Profile* findBundledProfile(std::string_view id)
{
    const auto found = std::ranges::find(bundledProfiles(), id, &BundledProfile::id);
    return found == bundledProfiles().end() ? nullptr : &found->profile;
}

const Profile* findProfileOfGpu(std::string_view name)
{
    // Newer drivers put the maker's name first.
    const auto found = std::ranges::find_if(bundledProfiles(), [name](const BundledProfile& one) {
        return name.ends_with(one.profile.device.name);
    });
    return found == bundledProfiles().end() ? nullptr : &found->profile;
}

Profile estimateProfile(const Card& card)
{
    // The measured profile is of an H100 SXM.
    const Card known{measuredProfile().device, 1.98, 128, 3350};
    // A slower link is rarely held back by the host's memory, as the measured one is.
    constexpr double besideTheOther = 0.9;
    constexpr double copyLatency = 2500;

    Profile profile = measuredProfile();
    setLinkSpeed(profile, card.linkSpeed);
    Link& link = profile.link;
    // The ups and downs of the measured curve are that host's own.
    for (Curve::Point& point : link.upload.points)
        point.nanos = (point.bytes <= KiB ? 900 : copyLatency) + point.bytes / card.linkSpeed;
    link.download = link.upload;
    link.uploadBeside = link.downloadBeside = besideTheOther;
    for (Curve::Point& point : link.bothWays.points)
        point.nanos = link.upload.timeFor(point.bytes / 2) / besideTheOther;

    const double clock = known.clock / card.clock;
    const double thread = clock * latencyCycles(capabilityOf(card.device)) /
                          latencyCycles(capabilityOf(known.device));
    const double sm = clock * known.coresPerMultiprocessor /
                      std::min(card.coresPerMultiprocessor, known.coresPerMultiprocessor);
    for (auto& [key, rate] : profile.kernels) {
        rate.threadStep *= thread;
        rate.threadItem *= clock;
        rate.smStep *= sm;
        rate.smItem *= clock;
        rate.smBlock *= clock;
        rate.memoryItem *= usesLink(key) ? 1 : known.memorySpeed / card.memorySpeed;
    }

    constexpr double memoryEfficiency = 0.9;
    Rates rates = profile.device.rates;
    const Hardware hardware = hardwareOf(card.device);
    rates.upload = rates.download = link.upload.topSpeed();
    rates.threadSteps /= thread;
    rates.gpuSteps *= static_cast<double>(hardware.multiprocessors) /
                      static_cast<double>(profile.hardware.multiprocessors) / sm;
    rates.memory = memoryEfficiency * card.memorySpeed;
    rates.bothWays = hardware.copyEngines == 2 ? link.bothWays.topSpeed() : 0;
    profile.hardware = hardware;
    profile.device = card.device;
    profile.device.rates = rates;
    profile.device.concurrentKernels = hardware.concurrentKernels > 1;
    profile.pairs.clear();
    profile.basis = Basis::Estimate;
    profile.assumed = {"link", "queues"};
    profile.note = "Nothing was measured on it: its kernels' speeds are scaled from an H100's by "
                   "clock, cores and memory, and its host is that H100's.";
    return profile;
}

} // namespace core
