#include "core/import/DeviceQueryText.h"

#include "core/base/Error.h"
#include "core/base/Units.h"
#include "core/calibration/Calibration.h"
#include "core/formats/BundledProfiles.h"

#include <fmt/format.h>

#include <charconv>

namespace core {
namespace {

constexpr std::size_t mostPastedDevices = 64;

/// One blank between words, and none round them. Pastes gain hard spaces, and the signs of
/// quotations and comments.
std::string tidied(std::string_view line)
{
    std::string text;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const bool hard = line.substr(i).starts_with("\u00A0");
        i += hard ? 1 : 0;
        if (!hard && line[i] != ' ' && line[i] != '\t' &&
            (!text.empty() || std::string_view(">#*/|%").find(line[i]) == std::string_view::npos))
            text += line[i];
        else if (!text.empty() && text.back() != ' ')
            text += ' ';
    }
    return printable(text.substr(0, text.find_last_not_of(' ') + 1));
}

bool mentions(std::string_view text, std::string_view words)
{
    const auto lower = [](unsigned char c) { return std::tolower(c); };
    return !std::ranges::search(text, words, {}, lower, lower).empty();
}

std::vector<double> numbersIn(std::string_view text)
{
    std::vector<double> numbers;
    for (std::size_t at = 0;
         (at = text.find_first_of("0123456789", at)) != std::string_view::npos;) {
        const std::string_view digits =
            text.substr(at, text.find_first_not_of(".0123456789", at) - at);
        const char* end = readReal(digits, numbers.emplace_back()).ptr;
        at = std::max(at + 1, static_cast<std::size_t>(end - text.data()));
    }
    return numbers;
}

/// One GPU's lines.
struct Pasted {
    std::string name;
    std::vector<Attribute> lines{};

    const Attribute* find(std::string_view words) const
    {
        const auto found = std::ranges::find_if(
            lines, [&](const Attribute& line) { return mentions(line.name, words); });
        return found == lines.end() ? nullptr : &*found;
    }

    /// The first number of the value. One that no GPU could have is refused.
    std::optional<double> number(std::string_view words, double least, double most) const
    {
        const Attribute* line = find(words);
        if (line == nullptr)
            return std::nullopt;
        const std::vector<double> numbers = numbersIn(line->value);
        if (numbers.empty())
            return std::nullopt;
        if (numbers[0] < least || numbers[0] > most)
            refuse(fmt::format("'{}: {}' is past what a GPU can have. Paste the output unchanged.",
                               line->name, line->value));
        return numbers[0];
    }

    std::optional<bool> flag(std::string_view words) const
    {
        const Attribute* line = find(words);
        return line != nullptr ? std::optional(mentions(line->value, "yes")) : std::nullopt;
    }
};

std::vector<Pasted> splitDevices(std::string_view text)
{
    std::vector<Pasted> all;
    std::string heading;
    for (std::size_t at = 0; at < text.size() && all.size() <= mostPastedDevices;) {
        const std::size_t end = std::min(text.find_first_of("\r\n", at), text.size());
        std::string line = tidied(text.substr(at, end - at));
        at = end + 1;
        constexpr std::string_view versions = "CUDA Driver Version / Runtime Version";
        if (line.starts_with(versions) && line.find(':') == std::string::npos)
            line.insert(line.begin() + std::ssize(versions), ':');
        const std::size_t colon = line.find(':');
        if (colon == std::string::npos)
            continue;
        Attribute fact{line.substr(0, colon), tidied(line.substr(colon + 1))};
        if (fact.value.empty()) {
            heading = fact.name.substr(0, fact.name.find(" deviceQuery"));
        } else if (fact.name.starts_with("Device ") && parseCount(fact.name.substr(7))) {
            for (const std::string_view quote : {"\"", "“", "”"}) {
                while (fact.value.find(quote) != std::string::npos)
                    fact.value.erase(fact.value.find(quote), quote.size());
            }
            all.push_back({fact.value});
        } else {
            // A paste may have lost the lines that name the devices.
            const bool opens = fact.name.starts_with("CUDA Driver Version") ||
                               fact.name.starts_with("CUDA Capability");
            if (opens && (all.empty() ||
                          std::ranges::count(all.back().lines, fact.name, &Attribute::name) > 0))
                all.push_back({heading.empty() || mentions(heading, "Compute Mode")
                                   ? "Pasted GPU"
                                   : fmt::format("Pasted GPU {}", heading)});
            if (!all.empty())
                all.back().lines.push_back(std::move(fact));
        }
    }
    return all;
}

double megahertz(const Pasted& pasted, std::string_view words)
{
    const double value = pasted.number(words, 0.1, 100'000).value_or(0);
    return value < 10 ? value * 1000 : value;
}

Device deviceOf(const Pasted& pasted)
{
    const auto whole = [](std::optional<double> value) {
        return value ? std::optional(static_cast<std::int64_t>(*value)) : std::nullopt;
    };
    const std::optional<double> capability = pasted.number("Capability", 1, 99);
    const Attribute* sms = pasted.find("Multiprocessors");
    const std::vector<double> counts = numbersIn(sms != nullptr ? sms->name : "");
    if (!capability || counts.empty() || counts[0] < 1 || counts[0] > mostMultiprocessors)
        refuse(fmt::format("The text on '{}' lacks the line on its CUDA Capability or the one on "
                           "its Multiprocessors. Paste all that deviceQuery printed.",
                           pasted.name));

    Device device{.name = pasted.name,
                  .computeCapability = fmt::format("{:.1f}", *capability),
                  .multiprocessors = whole(counts[0]),
                  .threadsPerMultiprocessor =
                      whole(pasted.number("threads per multiprocessor", 32, 65'536)),
                  .concurrentKernels = pasted.flag("Concurrent kernel execution"),
                  .integrated = pasted.flag("Integrated GPU"),
                  .mapsHostMemory = pasted.flag("page-locked memory mapping"),
                  .kernelTimeLimit = pasted.flag("Run time limit")};
    if (const std::optional<bool> overlaps = pasted.flag("Concurrent copy and"))
        device.copyEngines =
            *overlaps ? whole(pasted.number("Concurrent copy and", 0, 64)).value_or(1) : 0;
    if (const std::optional<double> memory = pasted.number("global memory", 1, 1e13))
        device.memoryBytes = whole(*memory < 1e7 ? *memory * MiB : *memory);
    if (const Attribute* versions = pasted.find("CUDA Driver Version")) {
        const std::size_t slash = versions->value.find(" / ");
        device.driverVersion = versions->value.substr(0, slash);
        device.runtimeVersion = slash == std::string::npos ? "" : versions->value.substr(slash + 3);
    }
    device.attributes = pasted.lines;
    return device;
}

Profile profileOf(const Pasted& pasted)
{
    Card card{deviceOf(pasted)};
    const int capability = capabilityOf(card.device);
    const std::vector<double> counts = numbersIn(pasted.find("Multiprocessors")->name);
    card.coresPerMultiprocessor = counts.size() > 1 ? std::clamp(counts[1], 8.0, 256.0) : 128;
    const double clock =
        std::max(megahertz(pasted, "GPU Clock"), megahertz(pasted, "GPU Max Clock"));
    card.clock = clock > 0 ? clock / 1000 : 1.5;
    // Two transfers in each cycle of the reported clock.
    const double memory = megahertz(pasted, "Memory Clock") *
                          pasted.number("Memory Bus Width", 8, 65'536).value_or(0) / 4000;
    card.memorySpeed = memory > 0 ? memory : 8 * counts[0];
    // deviceQuery says nothing of the link, so take the PCIe of the card's years.
    card.linkSpeed = capability < 30 ? 6 : capability < 80 ? 12 : capability < 90 ? 25 : 50;
    if (card.device.integrated.value_or(false))
        card.linkSpeed = std::max(card.memorySpeed / 3, 1.0);

    Profile profile = estimateProfile(card);
    profile.note = "From pasted deviceQuery output. " + profile.note;
    profile.assumed.insert(profile.assumed.end(), {"queueing", "concurrent-kernels"});
    if (!card.device.copyEngines)
        profile.assumed.emplace_back("copy-engines");
    const Attribute* mode = pasted.find("Driver Mode");
    if (mode != nullptr && mentions(mode->value, "WDDM"))
        profile.note +=
            " Windows (WDDM) batches calls, which can prevent overlap; the model leaves that out.";
    return profile;
}

} // namespace

std::vector<Profile> profilesFromDeviceQuery(std::string_view text)
{
    const std::vector<Pasted> all = splitDevices(text);
    if (all.empty())
        refuse("The text describes no GPU. Paste all that deviceQuery printed, with the lines on "
               "CUDA Capability and Multiprocessors.");
    if (all.size() > mostPastedDevices)
        refuse(fmt::format("The text describes more than {} GPUs. Paste one of them.",
                           mostPastedDevices));
    std::vector<Profile> profiles(all.size());
    std::ranges::transform(all, profiles.begin(), profileOf);
    for (int index = 0; Profile & profile : profiles)
        profile.device.index = index++;
    return profiles;
}

} // namespace core
