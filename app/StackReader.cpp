#include "app/StackReader.h"

#include "app/Unwinder.h"
#include "core/records/RecordWriter.h"
#include "core/trace/TraceBuilder.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <utility>

namespace app {

using core::injection::StackCopy;

StackReader::StackReader()
{
    const std::string path = QFile::encodeName(m_folder.filePath("stacks")).toStdString();
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    if (!m_folder.isValid() || path.size() >= sizeof address.sun_path)
        return;
    path.copy(address.sun_path, path.size());
    m_socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (bind(m_socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
        m_listener = std::jthread([this](const std::stop_token& stop) { listen(stop); });
}

StackReader::~StackReader()
{
    m_listener = {};
    close(m_socket);
}

QString StackReader::socketPath() const
{
    return m_listener.joinable() ? m_folder.filePath("stacks") : QString();
}

void StackReader::listen(const std::stop_token& stop)
{
    constexpr int listeningMs = 10;
    const auto copy = std::make_unique<StackCopy>();
    std::map<std::uint32_t, Unwinder> unwinders; // by the process's number
    std::map<core::Thread, const std::vector<Frame>*> lastStacks;
    pollfd waiting{m_socket, POLLIN, 0};
    while (!stop.stop_requested()) {
        poll(&waiting, 1, listeningMs);
        const ssize_t size = recv(m_socket, copy.get(), sizeof(StackCopy), 0);
        if (std::cmp_not_equal(size, offsetof(StackCopy, stack) + copy->bytes))
            continue;
        const core::Thread thread{copy->process, copy->thread};
        const std::vector<Frame>*& stack = lastStacks[thread];
        if (copy->kind != StackCopy::Kind::Unmoved)
            stack = &*m_stacks
                          .insert(unwinders.try_emplace(copy->process, copy->pid)
                                      .first->second.framesOf(*copy))
                          .first;
        if (stack != nullptr)
            m_samples.push_back({thread, copy->time, copy->weight, stack});
    }
}

std::string StackReader::takeRecords()
{
    m_listener = {};
    SourceLines lines;
    std::map<const std::vector<Frame>*, std::string> names;
    for (const std::vector<Frame>& stack : m_stacks)
        names[&stack] = lines.nameOf(stack);
    core::TraceBuilder builder;
    for (const auto& [thread, time, weight, stack] : m_samples) {
        if (!names[stack].empty())
            builder.addSample(
                {time, time + weight, builder.name(names[stack]), builder.thread(thread)});
    }
    std::string text;
    writeRecords(builder.trace(), [&](std::string_view line) { text += line; });
    return text;
}

} // namespace app
