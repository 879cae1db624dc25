#include "kernels/injection/Sampler.h"

#include "kernels/injection/Journal.h"
#include "kernels/injection/NativeThread.h"
#include "kernels/injection/PythonStack.h"
#include "kernels/tracer/ThreadId.h"

#include <fmt/format.h>
#include <pthread.h>

#include <cmath>
#include <numbers>
#include <thread>
#include <utility>

namespace kernels {
namespace {

constexpr core::Nanos shortestPeriod = 1'000'000;
/// The period doubles after so many samples, so that a long run's file stays small.
constexpr std::int64_t samplesPerDoubling = 20'000;
constexpr core::Nanos restOverWork = 60;

struct Sampled {
    enum class State { Free, Taken, Live, Ended };

    std::atomic<State> state = State::Free;
    std::uint32_t thread = 0;
    PythonStack::Address python = 0;
    NativeThread native;
};

/// Never destroyed, since a signal may still be on its way to one of the threads.
struct Sampling {
    std::array<Sampled, 16> threads;
    const ProfiledRanges* ranges = nullptr;
    pthread_key_t endKey{};
};
Sampling* sampling = nullptr;

void samplePython(const Sampled& sampled, core::Nanos weight, PythonStack& stack)
{
    const core::Nanos time = Journal::now();
    const std::optional<PythonPlace> found = stack.readOther(sampled.python);
    if (!found)
        return;
    const std::string name = fmt::format("{} at {}{}", found->place.function, found->place.label(),
                                         found->isInLoader ? ", for a DataLoader" : "");
    Journal::get()->write([&](core::TraceBuilder& builder, std::uint32_t process) {
        builder.addSample(
            {time, time + weight, builder.name(name), builder.thread({process, sampled.thread})});
    });
}

/// Returns how many threads it looked at.
int sampleAll(core::Nanos weight, PythonStack& stack)
try {
    const bool isWanted = sampling->ranges == nullptr || sampling->ranges->isOpen();
    int count = 0;
    for (Sampled& sampled : sampling->threads) {
        if (sampled.state == Sampled::State::Ended) {
            sampled.native.detach();
            sampled.state = Sampled::State::Free;
        }
        if (sampled.state != Sampled::State::Live || !isWanted)
            continue;
        ++count;
        if (sampled.python != 0)
            samplePython(sampled, weight, stack);
        else
            sampled.native.sample(weight);
    }
    return count;
} catch (const std::exception&) {
    return 0;
}

} // namespace

void prepareSampling(const ProfiledRanges* ranges)
{
    auto made = std::make_unique<Sampling>();
    made->ranges = ranges;
    if (pthread_key_create(&made->endKey, [](void* sampled) {
            static_cast<Sampled*>(sampled)->state = Sampled::State::Ended;
        }) == 0)
        sampling = made.release();
}

void sampleThisThread()
{
    // A Python program's other threads run only its libraries' code.
    const PythonStack::Address python = PythonStack::ownThread();
    if (sampling == nullptr || (python == 0 && PythonStack::isAvailable()))
        return;
    for (Sampled& sampled : sampling->threads) {
        auto free = Sampled::State::Free;
        if (!sampled.state.compare_exchange_strong(free, Sampled::State::Taken))
            continue;
        sampled.thread = threadId();
        sampled.python = python;
        if (python == 0)
            sampled.native.attach();
        pthread_setspecific(sampling->endKey, &sampled);
        sampled.state = Sampled::State::Live;
        return;
    }
}

void sampleForEver()
{
    PythonStack stack;
    std::int64_t samples = 0;
    core::Nanos last = timeOn(CLOCK_MONOTONIC);
    core::Nanos worked = timeOn(CLOCK_THREAD_CPUTIME_ID);
    core::Nanos usualWork = 0;
    for (double jitter = 0;;) {
        const core::Nanos period =
            std::max(restOverWork * usualWork,
                     shortestPeriod << std::min<std::int64_t>(samples / samplesPerDoubling, 16));
        // An even period could keep step with the program's loop.
        jitter = std::fmod(jitter + std::numbers::phi, 1);
        std::this_thread::sleep_for(std::chrono::nanoseconds(period) * (0.5 + jitter));
        const core::Nanos now = timeOn(CLOCK_MONOTONIC);
        // A longer gap means that the process was stopped, and nothing is known of that time.
        const core::Nanos weight = std::min(now - std::exchange(last, now), 4 * period);
        samples += sampling == nullptr ? 0 : sampleAll(weight, stack);
        // An average, since some systems count a thread's time only in ticks of 10 ms.
        const core::Nanos total = timeOn(CLOCK_THREAD_CPUTIME_ID);
        usualWork += (total - std::exchange(worked, total) - usualWork) / 64;
    }
}

} // namespace kernels
