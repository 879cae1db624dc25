// streamscope-worker: owns the GPU, and answers requests on standard input until that closes.

#include "core/formats/Protocol.h"
#include "core/formats/TraceWriter.h"
#include "kernels/DeviceQuery.h"
#include "kernels/Runner.h"

#include <poll.h>
#include <unistd.h>

#include <iostream>
#include <thread>

namespace {

void send(const std::string& line)
{
    std::cout << line << std::flush;
}

/// The reader of our answers is gone once the output pipe breaks, however that program ended.
/// Watching from a thread ends the worker even while it is stuck inside a CUDA call.
void exitWhenAbandoned()
{
    std::thread([] {
        pollfd output{.fd = STDOUT_FILENO, .events = 0, .revents = 0};
        while (poll(&output, 1, -1) < 0) {
        }
        _exit(0);
    }).detach();
}

class Server {
public:
    void answer(const core::Request& request)
    {
        if (request.workload.empty()) {
            send(core::devicesLine(kernels::queryDevices()));
            return;
        }
        const core::Progress progress{
            [](double done, const std::string& stage) { send(core::progressLine(done, stage)); }};
        const core::Workload& workload = core::workload(request.workload);
        const core::Settings settings = workload.validated(request.settings);
        if (!m_runner || m_runner->device().index != request.device) {
            progress.report(0, "Starting the GPU");
            m_runner.emplace(request.device);
        }
        core::writeTrace(m_runner->run(workload, settings, progress),
                         [](std::string_view line) { std::cout << line; });
        std::cout.flush();
    }

private:
    std::optional<kernels::Runner> m_runner;
};

} // namespace

int main()
try {
    std::ios::sync_with_stdio(false);
    exitWhenAbandoned();
    send(core::helloLine());
    Server server;
    for (std::string line; std::getline(std::cin, line);) {
        try {
            server.answer(core::requestFrom(line));
        } catch (const core::Error& error) {
            send(core::errorLine(error));
        } catch (const std::bad_alloc&) {
            send(core::errorLine({core::Fault::HostMemory, core::outOfMemory}));
        }
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
