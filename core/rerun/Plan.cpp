#include "core/rerun/Plan.h"

#include "core/base/Error.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <span>

namespace core::rerun {
namespace {

struct LabelTime {
    Name label;
    Nanos time;
};

/// One write, so that another process's cannot fall inside it. Returns where the file then ends.
template <typename Item>
std::int64_t appendItems(const std::vector<Item>& items, const std::string& path)
{
    if (items.empty())
        return 0;
    const auto bytes = std::as_bytes(std::span(items));
    const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    const bool isWhole = file >= 0 && write(file, bytes.data(), bytes.size()) == std::ssize(bytes);
    const std::int64_t end = isWhole ? lseek(file, 0, SEEK_CUR) : 0;
    if (file >= 0)
        close(file);
    if (!isWhole)
        refuse("Cannot write the notes of a rerun. Make room in the temporary folder.");
    return end;
}

template <typename Item>
std::vector<Item> readItems(const std::string& path)
{
    std::ifstream file(path, std::ios::binary);
    std::vector<Item> items;
    for (Item item{}; file.read(reinterpret_cast<char*>(&item), sizeof item);)
        items.push_back(item);
    return items;
}

} // namespace

Name combined(Name first, std::uint64_t second)
{
    const Name mixed = (first ^ (first >> 31U)) * 0x9E3779B97F4A7C15 + second + 1;
    return (mixed ^ (mixed >> 29U)) * 0xBF58476D1CE4E5B9;
}

void writePlan(const Plan& plan, const std::string& path)
{
    std::vector<LabelTime> times;
    times.reserve(plan.times.size());
    for (const auto& [label, time] : plan.times)
        times.push_back({label, time});
    appendItems(std::vector{plan.rules}, path + ".rules");
    appendItems(plan.list, path + ".list");
    appendItems(plan.postponed, path + ".postponed");
    appendItems(plan.alterations, path + ".alterations");
    appendItems(times, path + ".times");
}

Plan readPlan(const std::string& path)
{
    const std::vector<Rules> rules = readItems<Rules>(path + ".rules");
    Plan plan{rules.empty() ? Rules() : rules.front(), readItems<Name>(path + ".list")};
    plan.postponed = readItems<Name>(path + ".postponed");
    plan.alterations = readItems<Alteration>(path + ".alterations");
    for (const auto [label, time] : readItems<LabelTime>(path + ".times"))
        plan.times[label] = time;
    return plan;
}

void appendLog(const Log& log, const std::string& path)
{
    appendItems(log.work, path + ".work");
    appendItems(log.touches, path + ".touches");
    appendItems(log.calls, path + ".calls");
}

Log readLog(const std::string& path)
{
    Log log{readItems<Work>(path + ".work"), readItems<Touch>(path + ".touches"),
            readItems<NamedCall>(path + ".calls")};
    std::ranges::sort(log.work, {}, [](const Work& work) {
        return std::tuple(work.name & 0xFFU, work.issued, work.kind, work.ran, work.name);
    });
    return log;
}

std::uint32_t takeTurn(const std::string& path)
{
    return static_cast<std::uint32_t>(appendItems(std::vector{'+'}, path + ".turns") - 1);
}

} // namespace core::rerun
