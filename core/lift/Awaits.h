#pragma once
// What each host call waited for. A wait that CUDA's rules promise is taken unless the timing
// contradicts it, even if there was nothing to wait for that time, since an edit may change that.
// Any other wait is taken only if the timing shows it.

#include "core/lift/Backlog.h"

namespace core {

class AwaitReader {
public:
    AwaitReader(Schedule& schedule, Backlog& backlog);

    /// Call it for each call in turn, with the backlog as it stood when the call was made. `use` is
    /// what the trace says of the call, or null.
    void read(Index index, const SyncUse* use);
    /// The call waits for the event that the call `record` made.
    void awaitEvent(Index call, Index record, Ending event);
    /// Before `read` of a query: the event that it asks about.
    void noteQueried(Index record, Ending event) { m_queried = {record, event}; }

private:
    /// A thread's queries since its last other call.
    struct Polls {
        Index first = none;
        Index last = none;
        int count = 0;
    };

    void readSync(Index call, const SyncUse* use);
    void readPoll(Index call, const SyncUse* use);
    bool readAnswer(Index call, const SyncUse* use);
    void readCopy(Index index);
    void readLaunch(Index call);
    void readGraphLaunch(Index call);
    void readDrain(Index index);
    Nanos toleranceOfNamed() const;
    bool awaitStream(Index call, Index stream, Await what, Nanos tolerance);
    bool awaitNamed(Index call, Index stream, Await what);
    void awaitOperation(Index call, Index op);
    void note(Index call, Await what, Ending ending);
    bool outlasts(Index call) const;

    Schedule& m_schedule;
    const Trace& m_trace;
    Backlog& m_backlog;
    std::vector<Polls> m_polls; ///< by thread
    std::optional<std::pair<Index, Ending>> m_queried;
    bool m_launchesBlock;
};

} // namespace core
