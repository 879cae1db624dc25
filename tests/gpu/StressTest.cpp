#include "core/formats/BundledProfiles.h"
#include "core/workload/Prediction.h"
#include "tests/gpu/OnGpu.h"
#include "tests/support/RandomSettings.h"

#include <QDir>
#include <QProcess>
#include <unistd.h>

#include <csignal>
#include <fstream>

namespace {

using namespace core;
using Stress = test::OnGpu;

std::vector<int> childProcesses()
{
    std::vector<int> children;
    for (const QString& name : QDir("/proc").entryList({"[0-9]*"})) {
        std::ifstream status("/proc/" + name.toStdString() + "/status");
        for (std::string word; status >> word;) {
            if (int parent = 0; word == "PPid:" && status >> parent && parent == getpid())
                children.push_back(name.toInt());
        }
    }
    return children;
}

std::int64_t residentMiB(int process)
{
    std::int64_t pages = 0;
    std::ifstream("/proc/" + std::to_string(process) + "/statm") >> pages >> pages;
    return pages * getpagesize() / MiB;
}

std::int64_t gpuMemoryMiB()
{
    QProcess query;
    query.start("nvidia-smi", {"--query-gpu=memory.used", "--format=csv,noheader,nounits"});
    query.waitForFinished();
    return query.readLine().trimmed().toLongLong();
}

Request randomRequest(std::mt19937& random)
{
    const Profile& profile = bundledProfiles().front().profile;
    while (true) {
        const Workload& chosen = workloads()[random() % workloads().size()];
        Settings settings = test::randomSettings(chosen, profile.device, random, 1000, 64 * MiB);
        // Other queues would start the worker anew, and hide any growth.
        if (settings.values.contains("connections"))
            settings = settings.with("connections", "default");
        try {
            if (gpuSpan(*predict(chosen, settings, profile).baseline).length() < 10'000'000)
                return {chosen.id, settings};
        } catch (const Error&) {
            continue;
        }
    }
}

/// STREAMSCOPE_STRESS_RUNS sets the number of runs. In the first half, one in five is cancelled or
/// has its worker killed. The second half is one worker's, and repeats its first runs.
TEST_F(Stress, RandomRunsCancelsAndKillsLeaveNothingBehind)
{
    const int runs = std::max(qEnvironmentVariableIntValue("STREAMSCOPE_STRESS_RUNS"), 60);
    const QStringList temporaries = QDir::temp().entryList();
    std::mt19937 random(9); // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
    int interrupted = 0;
    for (int round = 0; round < runs / 2; ++round) {
        const std::stop_source cancel;
        const auto mischief = random() % 10;
        int reportsToGo = static_cast<int>(random() % 12);
        const auto listener = [&](double, const std::string&) {
            if (reportsToGo-- != 0 || mischief > 1)
                return;
            if (mischief == 0)
                cancel.request_stop();
            else
                kill(childProcesses().at(0), SIGKILL);
        };
        try {
            EXPECT_FALSE((*worker)(randomRequest(random), {listener, cancel.get_token()})
                             .trace->operations.empty());
        } catch (const Error& error) {
            ++interrupted;
            EXPECT_EQ(error.fault(), mischief == 0 ? Fault::Cancelled : Fault::WorkerCrashed)
                << error.what();
            EXPECT_LE(mischief, 1U) << error.what();
        }
    }

    std::vector<Request> repeated(static_cast<std::size_t>(runs / 10));
    std::ranges::generate(repeated, [&] { return randomRequest(random); });
    std::vector<std::array<std::int64_t, 3>> used;
    for (int pass = 0; pass < 5; ++pass) {
        for (const Request& request : repeated)
            (*worker)(request, {});
        ASSERT_EQ(childProcesses().size(), 1U);
        used.push_back({residentMiB(getpid()), residentMiB(childProcesses()[0]), gpuMemoryMiB()});
        std::printf("MiB after pass %d: client %ld, worker %ld, GPU %ld\n", pass + 1,
                    used.back()[0], used.back()[1], used.back()[2]);
    }
    std::printf("%d runs, %d of them cancelled or killed\n", runs, interrupted);
    EXPECT_GT(interrupted, 0);
    for (std::size_t kind = 0; kind < 3; ++kind)
        EXPECT_LE(used[4][kind] - used[1][kind], 16);
    SetUpTestSuite();
    EXPECT_THAT(childProcesses(), testing::IsEmpty());
    EXPECT_EQ(QDir::temp().entryList(), temporaries);
}

} // namespace
