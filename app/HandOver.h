#pragma once
// Takes a request through an exec. It may be longer than the 128 KiB that an argument can hold.

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <sstream>
#include <string>
#include <system_error>

namespace app {

/// Returns the argument for `takeOver`, which is the descriptor of a file in memory.
inline std::string handOver(const std::string& request)
{
    const int file = memfd_create("request", 0);
    if (file < 0 || write(file, request.data(), request.size()) != std::ssize(request))
        throw std::system_error(errno, std::generic_category(), "cannot hand the request over");
    return std::to_string(file);
}

inline std::string takeOver(const std::string& argument)
{
    std::ostringstream request;
    request << std::ifstream("/proc/self/fd/" + argument).rdbuf();
    close(std::stoi(argument));
    return request.str();
}

} // namespace app
