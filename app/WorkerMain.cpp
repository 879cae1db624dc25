// streamscope-worker: owns the GPU, and answers requests on standard input until that closes.

#include "app/HandOver.h"
#include "core/formats/Protocol.h"
#include "core/formats/TraceWriter.h"
#include "kernels/measure/DeviceQuery.h"
#include "kernels/measure/Rates.h"
#include "kernels/measure/Runner.h"

#include <poll.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <thread>

namespace {

void send(const std::string& line)
{
    std::cout << line << std::flush;
}

void sendTrace(const core::Trace& trace)
{
    core::writeTrace(trace, [](std::string_view line) { std::cout << line; });
    std::cout.flush();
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

constexpr const char* connectionsVariable = "CUDA_DEVICE_MAX_CONNECTIONS";

std::string connections()
{
    const char* value = std::getenv(connectionsVariable);
    return value != nullptr ? value : "";
}

/// Empty to leave them as they are.
std::string queuesOf(const core::Workload& workload, const core::Settings& settings)
{
    // No option depends on the device, so any will do to resolve the settings.
    const auto queues =
        unroll(workload.code(workload.resolve(settings, {})), {.cutAfter = 0}).queues;
    return queues ? std::to_string(*queues) : "";
}

/// The client finds this machine's Streamscope through its worker, which it knows how to reach.
[[noreturn]] void giveWayToRecorder(const std::string& request)
{
    const std::string program =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("streamscope");
    const std::size_t space = core::recordRequest.size() - 1;
    execl(program.c_str(), program.c_str(), request.substr(0, space).c_str(),
          app::handOver(request.substr(space + 1)).c_str(), nullptr);
    throw std::system_error(errno, std::generic_category(), "cannot start " + program);
}

class Server {
public:
    /// `usersConnections` is the variable's value as the user had it, before any restart.
    explicit Server(std::string usersConnections) : m_usersConnections(std::move(usersConnections))
    {
    }

    void serve(const std::string& line)
    try {
        if (line.starts_with(core::recordRequest))
            giveWayToRecorder(line);
        answer(core::requestFrom(line, {[](const auto& first) {
                                     send(core::previewLine());
                                     sendTrace(*first);
                                 }}));
    } catch (const core::Error& error) {
        send(core::errorLine(error));
    } catch (const std::bad_alloc&) {
        send(core::errorLine({core::Fault::HostMemory, core::outOfMemory}));
    }

private:
    /// CUDA reads the variable once. The new program keeps the pipes, and takes over the request.
    [[noreturn]] void restartWith(const std::string& wanted, const core::Request& request)
    {
        m_runner.reset();
        if (wanted.empty())
            unsetenv(connectionsVariable);
        else
            setenv(connectionsVariable, wanted.c_str(), 1);
        const std::string self = std::filesystem::read_symlink("/proc/self/exe");
        execl(self.c_str(), self.c_str(), m_usersConnections.c_str(),
              app::handOver(core::requestLine(request)).c_str(), nullptr);
        throw std::system_error(errno, std::generic_category(), "cannot restart");
    }

    /// `queues` is empty to leave them as the user has them.
    kernels::Runner& runnerFor(const core::Request& request, const std::string& queues,
                               const core::Progress& progress)
    {
        if (const std::string& wanted = queues.empty() ? m_usersConnections : queues;
            wanted != connections())
            restartWith(wanted, request);
        if (!m_runner || m_runner->device().index != request.device) {
            progress.report(0, "Starting the GPU");
            m_runner.emplace(request.device);
        }
        return *m_runner;
    }

    void answer(const core::Request& request)
    {
        const core::Progress progress{
            [](double done, const std::string& stage) { send(core::progressLine(done, stage)); }};
        if (request.calibrate) {
            send(core::profileLine(runnerFor(request, {}, progress).calibrate(progress)));
            return;
        }
        if (request.workload.empty()) {
            send(core::devicesLine(kernels::queryDevices()));
            return;
        }
        const core::Workload workload = workloadOf(request);
        const core::Settings settings = workload.validated(request.settings);

        const std::string queues = queuesOf(workload, settings);
        sendTrace(runnerFor(request, queues, progress)
                      .run(workload, settings, progress, request.preview));
    }

    std::string m_usersConnections;
    std::optional<kernels::Runner> m_runner;
};

} // namespace

int main(int argc, char** argv)
try {
    std::ios::sync_with_stdio(false);
    if (argc == 2 && argv[1] == std::string_view(core::measureLinkArgument)) {
        const core::Rates rates = kernels::measureLink();
        std::cout << rates.upload << ' ' << rates.download << ' ' << rates.bothWays << '\n'
                  << std::flush;
        return 0;
    }
    exitWhenAbandoned();
    send(core::helloLine());
    const bool restarted = argc == 3;
    Server server(restarted ? argv[1] : connections());
    if (restarted)
        server.serve(app::takeOver(argv[2]));
    for (std::string line; std::getline(std::cin, line);)
        server.serve(line);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
