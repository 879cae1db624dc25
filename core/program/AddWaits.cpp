// The edits that put work in an order: AddWaits and JoinThread.

#include "core/program/Edit.h"

#include <set>
#include <utility>

namespace core::edit {
namespace {

/// The step of each task and of each stretch of host work.
class StepFinder {
public:
    explicit StepFinder(const Program& program)
        : m_ofTask(program.tasks.size(), none), m_ofWork(program.hostWork.size(), none)
    {
        for (const Index index : indicesOf(program.steps).all()) {
            const Step& step = program.steps[index];
            for (Index task = step.task; task != none; task = program.tasks[task].next)
                m_ofTask[task] = index;
            for (Index work = step.hostWork; work != none; work = program.hostWork[work].next)
                m_ofWork[work] = index;
        }
    }

    Index operator()(User user) const
    {
        return user.task != none ? m_ofTask[user.task] : m_ofWork[user.hostWork];
    }

private:
    std::vector<Index> m_ofTask;
    std::vector<Index> m_ofWork;
};

/// What leads to `work` in the step's list. With `none`, that is the list's end.
Index& linkTo(Index work, Step& step, Program& program)
{
    Index* link = &step.hostWork;
    while (*link != work)
        link = &program.hostWork[*link].next;
    return *link;
}

/// Gives the new call `earlier` all that the thread does before `work`, or before the step's call.
void takeWorkBefore(Index work, Step& step, Step& earlier, Program& program)
{
    const double cut = work == none ? 1 : program.hostWork[work].start;
    linkTo(work, step, program) = none;
    earlier.hostWork = std::exchange(step.hostWork, work);
    earlier.follows = std::exchange(step.follows, none);
    earlier.work = step.workUntil(cut);
    step.work -= earlier.work;
    const auto rescale = [&](Index first, double from, double width) {
        for (Index index = first; index != none; index = program.hostWork[index].next) {
            for (double* share : {&program.hostWork[index].start, &program.hostWork[index].end})
                *share = width > 0 ? (*share - from) / width : 0;
        }
    };
    rescale(earlier.hostWork, 0, cut);
    rescale(step.hostWork, cut, 1 - cut);
}

} // namespace

void apply(const AddWaits& edit, Program& program)
{
    const StepFinder stepOf(program);
    // By step: the steps to wait for, by the host work that waits, or by `none` for its tasks.
    std::map<Index, std::map<Index, std::set<Index>>> waits;
    std::map<Index, Index> records; // by the step that each follows: its new index
    for (const auto& [first, second] : edit.waits) {
        if (second.task != none && stepOf(first) == stepOf(second)) {
            std::vector<Edge> edges = program.edges.copyOf(program.tasks[second.task].edges);
            edges.push_back({first.task});
            program.tasks[second.task].edges = program.edges.add(edges);
        } else {
            waits[stepOf(second)][second.hostWork].insert(stepOf(first));
            records[stepOf(first)];
        }
    }
    if (waits.empty())
        return;

    // Until all new indices are known, each step names others by their old ones.
    std::vector<Step> steps;
    std::vector<Index> origins;
    std::vector<Index> newIndex;
    std::vector<Index> addedWaits;
    const auto add = [&](const Step& step, Index like) {
        steps.push_back(step);
        if (!program.origins.calls.empty())
            origins.push_back(like == none ? none : program.origins.calls[like]);
        return static_cast<Index>(steps.size() - 1);
    };
    const auto addWaits = [&](Index index, Index work, Step& step) {
        const auto own = waits.find(index);
        if (own == waits.end() || !own->second.contains(work))
            return;
        for (const Index source : own->second[work]) {
            const bool isHost = work != none;
            Step wait{.name = program.name(isHost ? "cudaEventSynchronize" : "cudaStreamWaitEvent"),
                      .thread = step.thread,
                      .stream = program.steps[isHost ? source : index].stream,
                      .waitsFor = source,
                      .action = isHost ? Action::Sync : Action::WaitEvent,
                      .awaits = isHost ? Await::Event : Await::Nothing};
            takeWorkBefore(work, step, wait, program);
            addedWaits.push_back(add(wait, none));
        }
    };
    const Index recordName = program.name("cudaEventRecord");
    for (const Index index : indicesOf(program.steps).all()) {
        Step step = program.steps[index];
        for (Index work = step.hostWork; work != none; work = program.hostWork[work].next)
            addWaits(index, work, step);
        addWaits(index, none, step);
        newIndex.push_back(add(step, index));
        if (const auto record = records.find(index); record != records.end())
            record->second = add({.name = recordName,
                                  .thread = step.thread,
                                  .stream = step.stream,
                                  .action = Action::RecordEvent},
                                 none);
    }
    for (const Index index : indicesOf(steps).all()) {
        Step& step = steps[index];
        step.follows = step.follows == none ? none : newIndex[step.follows];
        if (std::ranges::binary_search(addedWaits, index))
            step.waitsFor = records[step.waitsFor];
        else if (step.waitsFor != none && step.awaits != Await::Task)
            step.waitsFor = newIndex[step.waitsFor];
    }
    program.steps = std::move(steps);
    program.origins.calls = std::move(origins);
}

void apply(const JoinThread& edit, Program& program)
{
    const StepFinder stepOf(program);
    const auto startOf = [&](Index thread) {
        const Index first = std::ranges::find(program.steps, thread, &Step::thread)->hostWork;
        return first == none ? none : program.hostWork[first].after;
    };
    // Only the thread that started another can join it, so it does that before it starts this one.
    User place = edit.before;
    if (const Index start = startOf(program.steps[stepOf(place)].thread); start != none)
        place = {.hostWork = start};

    const auto end = static_cast<Index>(program.hostWork.size());
    const double share = place.hostWork == none ? 1 : program.hostWork[place.hostWork].start;
    program.hostWork.push_back({});
    program.hostWork.push_back(
        {.start = share, .end = share, .next = place.hostWork, .after = end});
    linkTo(place.hostWork, program.steps[stepOf(place)], program) = end + 1;
    program.steps.push_back({.cost = 0, .thread = edit.thread, .hostWork = end});
    if (!program.origins.calls.empty())
        program.origins.calls.push_back(none);
}

} // namespace core::edit
