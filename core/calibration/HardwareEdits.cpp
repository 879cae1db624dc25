#include "core/calibration/HardwareEdits.h"

#include "core/base/Error.h"
#include "core/base/Units.h"
#include "core/source/KernelTime.h"

#include <fmt/ranges.h>

#include <cmath>

namespace core {

const std::vector<Parameter>& hardwareParameters()
{
    static const std::vector<Parameter> all{
        {.key = "copy-engines",
         .label = "Copy engines",
         .help = "With one, a copy can overlap a kernel. With two, an upload can also overlap a "
                 "download. More add nothing on the host link.",
         .initial = 2,
         .minimum = 0,
         .maximum = 2},
        {.key = "link",
         .label = "Link speed",
         .help = "Of a long upload from pinned memory. Sixteen lanes of PCIe 2, 3, 4 and 5 carry "
                 "about 6, 12, 25 and 50 GB/s.",
         .type = ParameterType::Speed,
         .initial = 50'000,
         .minimum = 200,
         .maximum = 500'000},
        {.key = "sms",
         .label = "SMs",
         .help = "Streaming multiprocessors, which run the kernels' blocks. Each keeps its speed.",
         .initial = 132,
         .maximum = mostMultiprocessors},
        {.key = "concurrent-kernels",
         .label = "Kernels at once",
         .help = "The most that run side by side, if the SMs have room for them.",
         .initial = 128,
         .maximum = 128},
        choiceParameter(
            "queueing", "Queue behaviour",
            "With Hyper-Q, streams have hardware queues of their own. Before it, each engine took "
            "all streams' work in issue order, so work that had to wait held up all behind it.",
            {{"hyper-q", "Hyper-Q: queues by stream"}, {"in-order", "In order: one per engine"}}),
        {.key = "queues",
         .label = "Hardware queues",
         .help = "With Hyper-Q, the queues that streams are dealt to. CUDA uses 8 unless told "
                 "otherwise.",
         .initial = 8,
         .maximum = 32}};
    return all;
}

const Parameter& hardwareParameter(std::string_view key)
{
    std::vector<std::string> keys;
    for (const Parameter& parameter : hardwareParameters()) {
        if (parameter.key == key)
            return parameter;
        keys.push_back(parameter.key);
    }
    refuse(fmt::format("The hardware has no setting '{}'. It has: {}.", printable(key, 40),
                       fmt::join(keys, ", ")));
}

Settings hardwareSettings(const Profile& profile)
{
    const Hardware& hardware = profile.hardware;
    return {{{"copy-engines", hardware.copyEngines},
             {"link", std::int64_t{std::llround(profile.link.upload.topSpeed() * 1000)}},
             {"sms", hardware.multiprocessors},
             {"concurrent-kernels", hardware.concurrentKernels},
             {"queueing", std::string(queueingNames[hardware.queueing])},
             {"queues", hardware.queues}}};
}

void setLinkSpeed(Profile& profile, double speed)
{
    Link& link = profile.link;
    const double slower = link.upload.topSpeed() / speed;
    for (Curve* curve : {&link.upload, &link.download, &link.bothWays}) {
        const double top = curve->topSpeed();
        for (Curve::Point& point : curve->points) {
            const double moving = std::min(point.bytes / top, point.nanos);
            point.nanos = std::max(point.nanos + moving * (slower - 1), 1.0);
        }
    }
    for (const auto& [pageable, pinned] : {std::pair(&link.pageableUpload, &link.upload),
                                           {&link.pageableDownload, &link.download}}) {
        for (Curve::Point& point : pageable->points)
            point.nanos = std::max(point.nanos, pinned->timeFor(point.bytes));
    }
    for (auto& [key, rate] : profile.kernels)
        rate.memoryItem *= usesLink(key) ? slower : 1;
    for (double* rate : {&profile.device.rates.upload, &profile.device.rates.download,
                         &profile.device.rates.bothWays})
        *rate /= slower;
}

Profile withHardware(Profile profile, const Settings& changes)
{
    const Settings before = hardwareSettings(profile);
    Settings after = before;
    std::vector<std::string> edits;
    for (const auto& [key, value] : changes.values) {
        const Parameter& parameter = hardwareParameter(key);
        if (value == before.values.at(key))
            continue;
        after.values[key] = value;
        edits.push_back(parameter.label + ": " + parameter.format(value));
        std::erase(profile.assumed, key);
    }
    if (edits.empty())
        return profile;
    if (!profile.unedited)
        profile.unedited = profile.device;
    profile.pairs.clear();
    profile.basis = Basis::Estimate;
    profile.note =
        printable(fmt::format("Edited ({}). {}", fmt::join(edits, ", "), profile.note), 600);

    Hardware& hardware = profile.hardware;
    Device& device = profile.device;
    device.rates.gpuSteps *=
        static_cast<double>(after.number("sms")) / static_cast<double>(hardware.multiprocessors);
    device.multiprocessors = hardware.multiprocessors = after.number("sms");
    if (after.number("copy-engines") != hardware.copyEngines)
        device.copyEngines = hardware.copyEngines = after.number("copy-engines");
    hardware.concurrentKernels = after.number("concurrent-kernels");
    device.concurrentKernels = hardware.concurrentKernels > 1;
    hardware.queues = after.number("queues");
    hardware.queueing = queueingNames.find(after.choice("queueing")).value_or(hardware.queueing);
    if (after.number("link") != before.number("link")) {
        setLinkSpeed(profile, static_cast<double>(after.number("link")) / 1000);
        device.link.clear();
    }
    return profile;
}

} // namespace core
