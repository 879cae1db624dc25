#include "ui/workspace/jobs/Job.h"

#include "ui/Text.h"

namespace ui {

Job::Job()
{
    connect(this, &Job::posted, this, &Job::deliver, Qt::QueuedConnection);
}

void Job::send(Message message)
{
    const std::lock_guard lock(m_mutex);
    m_inbox.push_back(std::move(message));
    emit posted();
}

void Job::deliver()
{
    std::unique_lock lock(m_mutex);
    const Message message = std::move(m_inbox.front());
    m_inbox.pop_front();
    lock.unlock();
    if (message.stop.stop_requested())
        return;
    if (message.isLast)
        setBusy(false);
    message.action();
}

Job::~Job()
{
    m_stop.request_stop();
    wait();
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
    m_fraction = 0;
    m_stage.clear();
    setBusy(true);
    std::erase_if(m_threads, [](const auto& thread) {
        return thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    const auto run = [this, work = std::move(work), stop = m_stop.get_token()] {
        const auto listener = [&](double fraction, const std::string& stage) {
            send({stop, [this, fraction, text = qt(stage)] {
                      m_fraction = std::clamp(fraction, 0.0, 1.0);
                      m_stage = text;
                      emit progressed();
                  }});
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
        send({stop, std::move(finish), true});
    };
    m_threads.push_back(std::async(std::launch::async, run));
}

} // namespace ui
