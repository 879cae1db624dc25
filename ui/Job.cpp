#include "ui/Job.h"

#include "ui/Widgets.h"

namespace ui {

Job::Job()
{
    connect(
        this, &Job::posted, this,
        [this](const std::stop_token& stop, const Finish& action, bool isLast) {
            if (stop.stop_requested())
                return;
            if (isLast)
                setBusy(false);
            action();
        },
        Qt::QueuedConnection);
}

Job::~Job()
{
    m_stop.request_stop();
    m_threads.clear();
}

void Job::setBusy(bool busy)
{
    if (std::exchange(m_busy, busy) != busy)
        emit busyChanged(busy);
}

void Job::cancel()
{
    m_stop.request_stop();
    setBusy(false);
}

void Job::start(Work work)
{
    m_stop.request_stop();
    m_stop = {};
    setBusy(true);
    std::erase_if(m_threads, [](const auto& thread) {
        return thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    const auto run = [this, work = std::move(work), stop = m_stop.get_token()] {
        const auto post = [&](const Finish& action) { emit posted(stop, action, false); };
        const auto listener = [&](double fraction, const std::string& stage) {
            post([this, fraction, text = qt(stage)] { emit progressed(fraction, text); });
        };
        const auto failure = [this](core::Fault fault, const QString& message) -> Finish {
            return [this, fault, message] { emit failed(fault, message); };
        };
        Finish finish;
        try {
            finish = work({listener, stop});
        } catch (const core::Error& error) {
            finish = failure(error.fault(), qt(error.what()));
        } catch (const std::bad_alloc&) {
            finish = failure(core::Fault::HostMemory, core::outOfMemory);
        } catch (const std::exception& error) {
            finish = failure(core::Fault::BadInput, qt(error.what()));
        }
        emit posted(stop, finish, true);
    };
    m_threads.push_back(std::async(std::launch::async, run));
}

} // namespace ui
