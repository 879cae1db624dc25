#include "core/calibration/ProfileFacts.h"

#include "core/base/Units.h"
#include "core/calibration/HardwareEdits.h"

#include <fmt/format.h>

#include <cmath>

namespace core {

std::vector<Capability> pairGains(const Profile& profile)
{
    constexpr double leastGain = 1.15;
    std::vector<Capability> pairs;
    pairs.reserve(profile.pairs.size());
    for (const auto& [pair, gain] : profile.pairs)
        pairs.push_back(
            {pair,
             gain >= leastGain ? "yes, " + formatRatio(gain) : "no, " + formatRatio(gain),
             {}});
    return pairs;
}

std::vector<Attribute> profileFigures(const Profile& profile)
{
    const Link& link = profile.link;
    const Costs& costs = profile.untraced;
    const auto time = [](double nanos) { return formatDuration(std::llround(nanos)); };
    std::vector<Attribute> figures{{"Upload, pinned", formatBandwidth(link.upload.topSpeed())},
                                   {"Download, pinned", formatBandwidth(link.download.topSpeed())}};
    if (profile.hardware.copyEngines == 2) {
        figures.push_back({"Upload beside a download",
                           formatBandwidth(link.upload.topSpeed() * link.uploadBeside)});
        figures.push_back({"Download beside an upload",
                           formatBandwidth(link.download.topSpeed() * link.downloadBeside)});
    }
    figures.insert(
        figures.end(),
        {{"Upload, pageable", formatBandwidth(link.pageableUpload.topSpeed())},
         {"Download, pageable", formatBandwidth(link.pageableDownload.topSpeed())},
         {"A copy call", time(costs.copyCall)},
         {"A launch", time(costs.launchCall)},
         {"A launch, traced", time(profile.traced.launchCall)},
         {"Issuing a graph node", time(costs.graphNode)},
         {"Built-in kernels' loop",
          formatCount(std::llround(profile.device.rates.gpuSteps)) + " billion steps/s"}});
    return figures;
}

std::string describeProfile(const Profile& profile)
{
    std::string text = fmt::format(
        "{}\n  {}\n", profile.basis == Basis::Measured ? "Measured" : "Estimated", profile.note);
    const auto addLine = [&](const std::string& name, const std::string& value) {
        text += fmt::format("  {:<30}{}\n", name, value);
    };
    for (const auto& [name, value] : profileFigures(profile))
        addLine(name, value);
    for (const Capability& pair : pairGains(profile))
        addLine(pair.pair + " overlap", pair.answer);
    text += "\nHardware in the model\n";
    const Settings settings = hardwareSettings(profile);
    for (const Parameter& parameter : hardwareParameters())
        addLine(parameter.label,
                parameter.format(settings.values.at(parameter.key)) +
                    (std::ranges::count(profile.assumed, parameter.key) > 0 ? " (assumed)" : ""));
    return text;
}

} // namespace core
