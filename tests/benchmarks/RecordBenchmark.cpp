// Compares `record` with `nsys profile -t cuda` on the same programs, in turns. It needs a GPU, and
// nsys on the PATH.

#include "app/Services.h"
#include "app/WorkerClient.h"
#include "core/trace/Activity.h"
#include "tests/support/Torch.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <fmt/format.h>

namespace {

struct Timed {
    double seconds = 0;
    double perLaunch = 0; ///< nanoseconds
};

Timed timed(const QStringList& command)
{
    QElapsedTimer timer;
    timer.start();
    QProcess process;
    process.start(command.first(), command.mid(1));
    if (!process.waitForFinished(-1) || process.exitCode() != 0)
        throw std::runtime_error(fmt::format("{} failed: {}", command.join(' ').toStdString(),
                                             process.error() == QProcess::UnknownError
                                                 ? process.readAllStandardError().toStdString()
                                                 : process.errorString().toStdString()));
    const QString printed =
        QString(process.readAllStandardOutput()).section("per launch: ", 1).section('\n', 0, 0);
    return {static_cast<double>(timer.nsecsElapsed()) / 1e9, printed.toDouble()};
}

void printCounts(const char* tool, const QString& file)
{
    const core::Trace trace = app::openAnyTrace(file.toStdString());
    fmt::print(
        "  {:<12} kernels, uploads, downloads, other copies, memsets: {}; dropped or untimed: {}\n",
        tool, fmt::join(analyse(trace).at(0).counts, ", "),
        trace.loss.dropped + trace.loss.untimed);
}

void compare(const char* title, const QStringList& program, std::size_t rounds, bool withCounts)
{
    const QTemporaryDir folder;
    const QString streamscope = QCoreApplication::applicationDirPath() + "/streamscope";
    const QString ours = folder.filePath("ours");
    const std::array<QStringList, 3> prefixes{
        {{},
         {streamscope, "record", "-o", ours, "--"},
         {"nsys", "profile", "-t", "cuda", "-s", "none", "--cpuctxsw=none", "-f", "true", "-o",
          folder.filePath("theirs")}}};
    timed(program); // or the first to run would pay for reading it from disk: seconds, for PyTorch
    std::array<std::vector<Timed>, 3> times;
    for (std::size_t round = 0; round < rounds * times.size(); ++round)
        times[round % 3].push_back(timed(prefixes[round % 3] + program));
    const auto median = [&](std::size_t tool, double Timed::* figure) {
        std::ranges::sort(times[tool], {}, figure);
        return times[tool][rounds / 2].*figure;
    };

    const double plain = median(0, &Timed::seconds);
    const double added = median(1, &Timed::seconds) - plain;
    const double addedByNsys = median(2, &Timed::seconds) - plain;
    fmt::print("{}, median of {}: {:.2f} s alone; record adds {:.2f} s, nsys {:.2f} s; ratio "
               "{:.2f} (target 0.2); report takes {:.2f} s\n",
               title, rounds, plain, added, addedByNsys, added / addedByNsys,
               timed({streamscope, "report", ours}).seconds);
    if (program.last().toInt() > 1000) {
        fmt::print("  ns per launch: {} alone, {} under record, {} under nsys\n",
                   median(0, &Timed::perLaunch), median(1, &Timed::perLaunch),
                   median(2, &Timed::perLaunch));
    }
    printCounts("record", ours);
    if (withCounts)
        printCounts("nsys", folder.filePath("theirs.nsys-rep"));
    std::fflush(stdout);
}

} // namespace

int main(int argc, char** argv)
try {
    const QCoreApplication application(argc, argv);
    // The test program ignores CUDA's errors, so with no GPU it would be timed doing nothing.
    fmt::print("{}\n", app::WorkerClient().ask({}).devices.front().name);
    if (QStandardPaths::findExecutable("nsys").isEmpty())
        throw std::runtime_error("nsys is not on the PATH. It comes with Nsight Systems.");
    const QString subject = QCoreApplication::applicationDirPath() + "/streamscope-test-subject";
    compare("A short program", {subject, "threads"}, 5, true);
    compare("100,000 launches", {subject, "launches", "100000"}, 5, false);
    if (argc > 1 && std::string_view(argv[1]) == "--quick")
        return 0;
    compare("PyTorch", {"python3", "-c", test::torchScript}, 3, true);
    compare("A million launches", {subject, "launches", "1000000"}, 1, false);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
