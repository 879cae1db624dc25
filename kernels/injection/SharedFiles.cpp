#include "kernels/injection/SharedFiles.h"

#include "core/base/Error.h"
#include "core/base/Units.h"
#include "core/records/Injection.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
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

std::vector<std::string> SharedFiles::noted(const std::string& word) const
{
    std::ifstream status(m_status);
    std::vector<std::string> found;
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with(word + ' '))
            found.push_back(line.substr(word.size() + 1));
    }
    return found;
}

std::uint32_t SharedFiles::numberOfProcess() const
{
    // Linux has no id this large, and the id can still be read off the number.
    constexpr std::uint32_t step = 10'000'000;
    const LockedFile file(m_status);
    const auto id = static_cast<std::uint32_t>(getpid());
    const auto earlier = std::ranges::count(noted(core::injection::process), std::to_string(id));
    file.append(fmt::format("{} {}\n", core::injection::process, id));
    return id + step * static_cast<std::uint32_t>(earlier);
}

std::uint32_t SharedFiles::indexOfGpu(const std::string& identity, std::uint32_t localIndex) const
{
    const LockedFile file(m_status);
    std::set<std::uint32_t> taken;
    for (const std::string& line : noted(core::injection::gpu)) {
        const auto index = static_cast<std::uint32_t>(std::stoul(line.substr(line.rfind(' '))));
        if (line.starts_with(identity + ' '))
            return index;
        taken.insert(index);
    }
    while (taken.contains(localIndex))
        ++localIndex;
    file.append(fmt::format("{} {} {}\n", core::injection::gpu, identity, localIndex));
    return localIndex;
}

} // namespace kernels
