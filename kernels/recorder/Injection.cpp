// The tracer's entries, which kernels/loader passes on from the driver and from NVTX. It must not
// disturb that program: no output, no exceptions, no static destructors.

#include "core/records/Injection.h"

#include "kernels/injection/Exits.h"
#include "kernels/injection/Ranges.h"
#include "kernels/recorder/Recorder.h"
#include "kernels/shim/Shim.h"

namespace kernels {
namespace {

using namespace std::chrono_literals;

/// The thread that is leaving may hold a lock that the last flush needs. The trace is then marked
/// incomplete, and the program is only this much late.
constexpr auto patienceOfSuddenExit = 5s;
constexpr auto patienceOfExit = 120s;

std::atomic<Recorder*> recorder = nullptr;

void startRecording(Journal& journal)
{
    journal.files().note(core::injection::usedCuda);
    static std::atomic<bool> hasStarted = false;
    if (hasStarted.exchange(true)) {
        // CUPTI does not survive a fork. This start has no end, so the trace is marked incomplete.
        if (recorder != nullptr && !recorder.load()->isInItsProcess())
            journal.files().note(core::injection::started);
        return;
    }
    recorder = new Recorder(journal);
    // Handlers run last in, first out, so one that is registered as CUDA starts precedes its end.
    std::ignore = std::atexit([] {
        finishShim();
        recorder.load()->finish(patienceOfExit);
    });
    watchExits({[] {
                    finishShim();
                    recorder.load()->finish(patienceOfSuddenExit);
                },
                [] { recorder.load()->resume(); }});
}

} // namespace
} // namespace kernels

extern "C" __attribute__((visibility("default"))) int InitializeInjection()
try {
    if (kernels::Journal* journal = kernels::Journal::get())
        kernels::startRecording(*journal);
    return 1;
} catch (const std::exception&) {
    return 1;
}

extern "C" __attribute__((visibility("default"))) int
InitializeInjectionNvtx2(const void* (*exportTable)(unsigned id))
{
    return kernels::Journal::get() != nullptr && kernels::attachToNvtx(exportTable) ? 1 : 0;
}
