#include "ui/workspace/jobs/JobQueue.h"

namespace ui {

JobQueue::JobQueue()
{
    connect(&m_job, &Job::progressed, this, &JobQueue::changed);
    connect(&m_job, &Job::failed, this, [this](core::Fault fault, const QString& message) {
        endFirst([&, failure = m_items.front().failure] { failure(fault, message); });
    });
}

JobQueue::~JobQueue()
{
    m_job.wait();
    for (std::size_t next = 1; next < m_items.size(); ++next) {
        try {
            m_items[next].work({});
        } catch (const std::exception& error) {
            qWarning("%s", error.what()); // no window is left to say it
        }
    }
}

void JobQueue::add(QString title, Job::Work work, Failure failure)
{
    m_items.push_back({std::move(title), std::move(work), std::move(failure)});
    if (m_items.size() == 1)
        startFirst();
    emit changed();
}

void JobQueue::startFirst()
{
    m_job.start([this, work = m_items.front().work, stop = m_items.front().stop.get_token()](
                    const core::Progress& progress) -> Job::Finish {
        return [this, finish = work({progress.listener, stop})] { endFirst(finish); };
    });
}

void JobQueue::endFirst(const Job::Finish& finish)
{
    m_items.pop_front();
    if (!m_items.empty())
        startFirst();
    finish();
    emit changed();
}

void JobQueue::cancelFirst()
{
    if (!m_items.empty())
        m_items.front().stop.request_stop();
}

void JobQueue::cancelAll()
{
    cancelFirst();
    while (m_items.size() > 1)
        m_items.pop_back();
}

QString JobQueue::status() const
{
    if (m_items.empty())
        return {};
    const std::size_t waiting = m_items.size() - 1;
    return m_items.front().title +
           (waiting > 0 ? QString(" (%1 more to come)…").arg(waiting) : "…");
}

} // namespace ui
