#include "kernels/injection/SharedFiles.h"

#include "core/base/Error.h"
#include "core/base/Units.h"
#include "core/formats/Injection.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>
#include <set>
#include <system_error>

namespace kernels {
namespace {

/// The shortest records then stay under the reader's limit on their number.
constexpr std::int64_t largestRecording = 3 * core::GiB;

class LockedFile {
public:
    explicit LockedFile(const std::string& path)
        : m_descriptor(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC))
    {
        flock(m_descriptor, LOCK_EX);
    }

    ~LockedFile()
    {
        // A child forked meanwhile shares the lock, so closing alone would not release it.
        flock(m_descriptor, LOCK_UN);
        close(m_descriptor);
    }

    LockedFile(const LockedFile&) = delete;
    LockedFile& operator=(const LockedFile&) = delete;

    std::int64_t size() const { return lseek(m_descriptor, 0, SEEK_END); }

    bool append(std::string_view text) const
    {
        while (!text.empty()) {
            const ssize_t written = write(m_descriptor, text.data(), text.size());
            if (written <= 0)
                return false;
            text.remove_prefix(static_cast<std::size_t>(written));
        }
        return true;
    }

private:
    int m_descriptor;
};

} // namespace

void SharedFiles::appendRecords(const std::string& lines) const
{
    const LockedFile file(m_trace);
    if (file.size() + std::ssize(lines) > largestRecording)
        core::refuse(fmt::format("The recording stopped at its limit of {}. Record a shorter run.",
                                 core::formatBytes(largestRecording)));
    // The line break ends any half line that a killed process left.
    if (!file.append("\n") || !file.append(lines))
        core::refuse(fmt::format("The recording stopped: {}. Record to a folder with room.",
                                 std::generic_category().message(errno)));
}

void SharedFiles::note(const std::string& word, const std::string& detail) const
{
    LockedFile(m_status).append(word + (detail.empty() ? "" : " ") + detail + '\n');
}

std::uint32_t SharedFiles::indexOfGpu(const std::string& identity, std::uint32_t localIndex) const
{
    const LockedFile file(m_status);
    const std::unique_ptr<FILE, int (*)(FILE*)> status(std::fopen(m_status.c_str(), "re"),
                                                       std::fclose);
    const std::string start = fmt::format("{} ", core::injection::gpu);
    std::set<std::uint32_t> taken;
    for (std::array<char, 1024> buffer{};
         status && std::fgets(buffer.data(), buffer.size(), status.get()) != nullptr;) {
        const std::string line = buffer.data();
        if (!line.starts_with(start))
            continue;
        const auto index = static_cast<std::uint32_t>(std::stoul(line.substr(line.rfind(' '))));
        if (line.starts_with(start + identity + ' '))
            return index;
        taken.insert(index);
    }
    while (taken.contains(localIndex))
        ++localIndex;
    file.append(fmt::format("{}{} {}\n", start, identity, localIndex));
    return localIndex;
}

} // namespace kernels
