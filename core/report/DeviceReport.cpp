#include "core/report/DeviceReport.h"

#include "core/calibration/ProfileFacts.h"
#include "core/formats/ProfileFile.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace core {

std::string devicesText(const std::vector<DeviceReport>& reports)
{
    std::string text;
    for (const DeviceReport& report : reports) {
        text += (text.empty() ? "" : "\n") + describeDevice(report.device);
        if (report.profile)
            text += '\n' + describeProfile(*report.profile);
        if (!report.checks.empty())
            text += "\nReady for class?\n";
        for (const Check& check : report.checks)
            text += fmt::format("  {:<5}{:<11}{}\n", check.passed ? "yes" : "NO", check.name,
                                check.detail);
    }
    return text;
}

std::string devicesJson(const std::vector<DeviceReport>& reports)
{
    Json list = Json::array();
    for (const DeviceReport& report : reports) {
        Json entry = toJson(report.device);
        if (report.profile)
            entry["profile"] = toJson(*report.profile);
        for (const Check& check : report.checks)
            entry["checks"].push_back(
                {{"name", check.name}, {"passed", check.passed}, {"detail", check.detail}});
        list.push_back(entry);
    }
    return jsonText(list, 2) + '\n';
}

} // namespace core
