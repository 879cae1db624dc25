#include "core/rerun/Results.h"

#include <algorithm>
#include <unordered_set>

namespace core::rerun {
namespace {

/// By thread. A value that the host polls has one name, and only what it ends as counts. A
/// graph's nodes are left out, since they run in the order that is being tried.
std::map<Name, std::vector<const Work*>> pathsOf(const Log& log)
{
    std::map<Name, std::vector<const Work*>> paths;
    for (const Work& work : log.work) {
        if (work.kind == WorkKind::Node)
            continue;
        std::vector<const Work*>& path = paths[work.thread];
        if (!path.empty() && path.back()->name == work.name)
            path.pop_back();
        path.push_back(&work);
    }
    return paths;
}

} // namespace

Difference compareResults(const Log& base, const Log& other, const std::set<Name>& ignored,
                          Closeness closeness)
{
    const auto paths = pathsOf(base);
    auto others = pathsOf(other);
    // Threads can take their jobs from one queue, so any of them may get a result.
    std::unordered_set<std::uint64_t> known;
    std::set<Name> fetchers;
    for (const Work& work : base.work) {
        if (work.hasResult && work.kind == WorkKind::Call)
            fetchers.insert(work.thread);
        known.insert(work.result.hash);
    }
    Difference difference;
    std::vector<const Work*> changed;
    for (const auto& [thread, path] : paths) {
        const std::vector<const Work*>& again = others[thread];
        for (std::size_t i = 0; i < path.size(); ++i) {
            const Work& own = *path[i];
            if (i == again.size() || again[i]->name != own.name) {
                difference.leftPathAt = own.name;
                break;
            }
            if (!own.hasResult || !again[i]->hasResult || ignored.contains(own.name))
                continue;
            ++difference.compared;
            if (!isSameData(own.result, again[i]->result, closeness) &&
                (fetchers.size() <= 1 || !known.contains(again[i]->result.hash)))
                changed.push_back(&own);
        }
    }
    std::ranges::sort(changed);
    for (const Work* work : changed)
        difference.changed.push_back(work->name);
    return difference;
}

std::vector<Name> orderOf(const Log& log)
{
    std::vector<Work> work = log.work;
    std::ranges::sort(work, {}, [](const Work& one) {
        return std::tuple(one.kind, one.name & 0xFFU, one.ran, one.issued, one.name);
    });
    std::vector<Name> names;
    std::unordered_set<Name> listed;
    for (const Work& one : work) {
        if (one.kind != WorkKind::Result && listed.insert(one.name).second)
            names.push_back(one.name);
    }
    return names;
}

} // namespace core::rerun
