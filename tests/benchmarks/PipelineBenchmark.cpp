// Compares Streamscope's times with plain CUDA code, and times the window, within one run.
// The plain code runs in this process, where CUPTI is never started; the two take turns.

#include "app/WorkerThread.h"
#include "core/workload/Workload.h"
#include "kernels/device/KernelTable.h"
#include "kernels/runtime/Cuda.h"
#include "tests/support/WindowDriver.h"
#include "ui/Theme.h"

#include <QElapsedTimer>
#include <QTemporaryDir>
#include <fmt/format.h>

#include <thread>

namespace {

constexpr std::int64_t bytes = 256 * core::MiB;
constexpr int rounds = 15;

double median(std::vector<double> values)
{
    std::ranges::sort(values);
    return values[values.size() / 2];
}

class PlainCuda {
public:
    PlainCuda()
    {
        CUDA_CHECK(cudaMallocHost(reinterpret_cast<void**>(&m_in), bytes));
        CUDA_CHECK(cudaMallocHost(reinterpret_cast<void**>(&m_out), bytes));
        CUDA_CHECK(cudaMalloc(reinterpret_cast<void**>(&m_data), 2 * bytes));
        std::memset(m_in, 0x5A, bytes);
    }

    double pipeline(int count, std::int64_t steps)
    {
        const void* transform = kernels::findKernel("transform").function;
        const auto part = static_cast<std::size_t>(bytes / count);
        auto elements = static_cast<std::int64_t>(part / 4);
        return time(count, [&](std::size_t i, cudaStream_t stream) {
            char* data = m_data + i * part;
            std::array<void*, 3> arguments{static_cast<void*>(&data), &elements, &steps};
            cudaMemcpyAsync(data, m_in + i * part, part, cudaMemcpyHostToDevice, stream);
            cudaLaunchKernel(transform, static_cast<unsigned>(elements / 256), 256,
                             arguments.data(), 0, stream);
            cudaMemcpyAsync(m_out + i * part, data, part, cudaMemcpyDeviceToHost, stream);
        });
    }

    double bothCopiesAtOnce()
    {
        return time(2, [&](std::size_t i, cudaStream_t stream) {
            cudaMemcpyAsync(i == 0 ? m_data : m_out, i == 0 ? m_in : m_data + bytes, bytes,
                            cudaMemcpyDefault, stream);
        });
    }

private:
    template <typename Issue>
    double time(int count, const Issue& issue)
    {
        std::vector<kernels::Stream> streams(static_cast<std::size_t>(count));
        std::ranges::generate(streams, [] { return kernels::makeStream(); });
        const auto once = [&] {
            return static_cast<double>(m_stopwatch.time([&] {
                for (std::size_t i = 0; i < streams.size(); ++i)
                    issue(i, streams[i].get());
                CUDA_CHECK(cudaDeviceSynchronize());
            }));
        };
        once();
        CUDA_CHECK(cudaGetLastError());
        return median({once(), once(), once(), once(), once()});
    }

    char* m_in = nullptr;
    char* m_out = nullptr;
    char* m_data = nullptr;
    kernels::Stopwatch m_stopwatch;
};

void compareWithPlainCuda(app::WorkerThread& worker)
{
    PlainCuda plain;
    double best = std::numeric_limits<double>::max();
    fmt::print("256 MiB. Medians of {} rounds; ratios are taken within each round.\n"
               "streams  untraced ms  over plain CUDA (target 0.97 to 1.03)  over the floor\n",
               rounds);
    for (const int streams : {1, 4, 8, 16, 32, 64}) {
        std::vector<double> times;
        std::vector<double> overPlain;
        std::vector<double> overFloor;
        for (int round = 0; round < rounds; ++round) {
            const core::RunInfo run =
                worker({"pipeline", {{{"streams", streams}, {"size", bytes}}}}, {})
                    .trace->run.value_or(core::RunInfo());
            times.push_back(static_cast<double>(run.untraced));
            overPlain.push_back(times.back() /
                                plain.pipeline(streams, run.parameters.number("work")));
            overFloor.push_back(times.back() / plain.bothCopiesAtOnce());
        }
        best = std::min(best, median(overFloor));
        fmt::print("{:7}  {:11.2f}  {:37.3f}  {:14.3f}\n", streams, median(times) / 1e6,
                   median(overPlain), median(overFloor));
    }
    fmt::print("Best stream count over the floor: {:.3f} (target 1.15 at most)\n", best);
}

void timeTheWindow(app::WorkerThread& worker)
{
    test::WindowDriver ui(std::ref(worker));
    ui.run();
    std::vector<double> firsts;
    std::vector<double> waits;
    QElapsedTimer timer;
    QObject::connect(&ui.workspace.lab(), &ui::Lab::previewed, &ui.window, [&] {
        ui.window.repaint();
        firsts.push_back(static_cast<double>(timer.elapsed()));
    });
    for (int round = 0; round < 3; ++round) {
        for (const char* streams : {"1", "2", "8", "16", "32", "64", "4"}) {
            ui.type("streams", streams);
            timer.start();
            ui.run();
            ui.window.repaint();
            waits.push_back(static_cast<double>(timer.elapsed()));
            if (!ui.banner("error").empty())
                throw std::runtime_error(ui.banner("error"));
        }
    }
    for (auto [what, times] : {std::pair("its first repetition (target 100)", firsts),
                               {"the median repetition (target 300)", waits}}) {
        std::ranges::sort(times);
        fmt::print("From Run with a changed setting to the painted chart of {}: median {} ms, 90th "
                   "percentile {} ms\n",
                   what, median(times), times.at(times.size() * 9 / 10));
    }
}

void timeCancelling(app::WorkerThread& worker)
{
    const std::stop_source cancel;
    QElapsedTimer timer;
    const std::jthread user([&] {
        std::this_thread::sleep_for(std::chrono::seconds(1));
        timer.start();
        cancel.request_stop();
    });
    try {
        worker({"pipeline", {{{"work", 1'000'000}}}}, {{}, cancel.get_token()});
    } catch (const core::Error& error) {
        if (error.fault() != core::Fault::Cancelled)
            throw;
        fmt::print("Cancel in mid-kernel: {} ms (target 1,000)\n", timer.elapsed());
    }
}

void timeTheDefaults(app::WorkerThread& worker)
{
    fmt::print(
        "Each workload at its defaults, worker warm (target 1,000 ms): first run, second run\n");
    for (const core::Workload& listed : core::workloads()) {
        QElapsedTimer timer;
        timer.start();
        worker({listed.id}, {});
        const qint64 first = timer.restart();
        worker({listed.id}, {});
        fmt::print("  {:<20}{:6}{:6}\n", listed.id, first, timer.elapsed());
    }
}

} // namespace

int main(int argc, char** argv)
try {
    // It runs for minutes, so a log should show each line as it comes.
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QTemporaryDir settings;
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_CACHE_HOME"})
        qputenv(variable, QFile::encodeName(settings.path()));
    const QApplication application(argc, argv);
    ui::applyTheme(ui::Theme::light());
    app::WorkerThread worker;
    fmt::print("{}\n", worker({}, {}).devices.front().name);
    timeTheWindow(worker);
    timeTheDefaults(worker);
    timeCancelling(worker);
    if (argc < 2 || std::string_view(argv[1]) != "--quick")
        compareWithPlainCuda(worker);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
