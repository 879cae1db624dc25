#include "core/lift/Schedule.h"

#include "core/lift/Dependencies.h"
#include "core/lift/Holds.h"
#include "core/lift/TraceProfile.h"

namespace core {

Schedule::Schedule(const Trace& source, const Progress& progress)
    : trace(source),
      submissions(source),
      types(callTypes(source)),
      rules(source, submissions, types),
      gpuOf(numberGpus(rules.streams)),
      gpus(readHardware(source, gpuOf)),
      hostFunctions(findHostFunctions(source, submissions, types, rules)),
      calls(source.calls.size()),
      waits(source.operations.size()),
      meetings(findMeetings(source))
{
    meetingOf.resize(meetings.empty() ? 0 : source.operations.size(), none);
    for (const Index meeting : indicesOf(meetings).all()) {
        for (const Index op : meetings[meeting])
            meetingOf[op] = meeting;
    }
    for (const LaunchShape& shape : source.shapes)
        grids.push_back({shape});
    progress.throwIfCancelled();
    const std::vector<bool> mayAwaitEvent = findDependencies(*this);
    progress.throwIfCancelled();
    findHolds(*this, mayAwaitEvent);
}

} // namespace core
