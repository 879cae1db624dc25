#pragma once

#include "app/WorkerClient.h"

#include <QThreadPool>

#include <future>

namespace app {

/// Keeps a WorkerClient on a thread of its own, so that any thread may ask. Requests take turns.
class WorkerThread {
public:
    explicit WorkerThread(WorkerOptions options = {})
        : m_client(std::make_unique<WorkerClient>(std::move(options)))
    {
        m_thread.setMaxThreadCount(1);
        m_thread.setExpiryTimeout(-1);
    }

    ~WorkerThread()
    {
        m_thread.start([this] { m_client.reset(); });
        m_thread.waitForDone();
    }

    core::Reply operator()(const core::Request& request, const core::Progress& progress)
    {
        const auto task = std::make_shared<std::packaged_task<core::Reply()>>(
            [&] { return m_client->ask(request, progress); });
        std::future<core::Reply> reply = task->get_future();
        m_thread.start([task] { (*task)(); });
        return reply.get();
    }

private:
    std::unique_ptr<WorkerClient> m_client;
    QThreadPool m_thread;
};

} // namespace app
