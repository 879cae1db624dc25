#include "ui/Job.h"

#include "ui/Widgets.h"

namespace ui {

Job::~Job()
{
    m_stop.request_stop();
    m_threads.waitForDone();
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
    m_threads.start([this, work = std::move(work), stop = m_stop.get_token()] {
        const auto post = [&](const Finish& action) {
            QMetaObject::invokeMethod(this, [action, stop] {
                if (!stop.stop_requested())
                    action();
            });
        };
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
        }
        post([this, finish] {
            setBusy(false);
            finish();
        });
    });
}

} // namespace ui
