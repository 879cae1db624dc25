#include "core/base/Error.h"
#include "core/calibration/Calibration.h"
#include "core/calibration/HardwareEdits.h"
#include "core/calibration/Probes.h"
#include "core/formats/BundledProfiles.h"
#include "core/formats/ProfileFile.h"
#include "core/import/DeviceQueryText.h"
#include "core/workload/Experiment.h"
#include "core/workload/Prediction.h"

#include <gmock/gmock.h>

#include <fstream>
#include <regex>

namespace {

using namespace core;
using testing::HasSubstr;

std::string contentsOf(const std::string& path)
{
    std::ifstream file(path);
    return {std::istreambuf_iterator<char>(file), {}};
}

template <typename Action>
auto refusalOf(const Action& action)
{
    try {
        action();
    } catch (const Error& error) {
        return std::string(error.what());
    }
    return std::string("accepted");
}

TEST(Profiles, AreOneMeasuredH100AndLabelledEstimates)
{
    EXPECT_EQ(bundledProfiles().front().profile.basis, Basis::Measured);
    EXPECT_EQ(bundledProfiles().front().profile.label(), "NVIDIA H100 80GB HBM3")
        << "the estimates scale from its clock and memory";
    for (const auto& [id, profile] : std::span(bundledProfiles()).subspan(1)) {
        EXPECT_THAT(profile.label(), testing::EndsWith(id == "ideal" ? "Ideal GPU" : "(estimate)"))
            << id;
        EXPECT_THAT(profile.pairs, testing::IsEmpty());
    }
    const Profile& fermi = *findBundledProfile("gtx460");
    EXPECT_EQ(fermi.hardware.copyEngines, 1);
    EXPECT_NEAR(fermi.link.upload.topSpeed(), 5.7, 0.01);
    EXPECT_EQ(findBundledProfile("c2050")->hardware.queueing, Queueing::InOrder);
}

TEST(Profiles, ComeBackWholeFromTheirFile)
{
    for (const auto& [id, profile] : bundledProfiles()) {
        const Profile edited = withHardware(profile, {{{"sms", 3}, {"link", 200}}});
        EXPECT_EQ(parseProfile(profileText(profile)), profile) << id;
        EXPECT_EQ(parseProfile(profileText(edited)), edited) << id;
    }
}

TEST(Profiles, OfFormatVersion1OpenWhole)
{
    const std::string text = contentsOf(TEST_DATA "/profile-1.0.json");
    const Profile profile = parseProfile(text);
    EXPECT_EQ(profileText(profile), text);
    EXPECT_GT(forecast(workload("fft"), workload("fft").defaults(), profile).gpuTime, 0);
}

TEST(Profiles, AreRefusedByTheKeyAtFault)
{
    const std::string clean = profileText(*findBundledProfile("t4"));
    const auto with = [&](const std::string& key, const std::string& value) {
        return refusalOf([&] {
            parseProfile(std::regex_replace(clean, std::regex('"' + key + R"(": [^,\n]*)"),
                                            '"' + key + "\": " + value));
        });
    };
    EXPECT_THAT(with("version", R"("2.0")"), HasSubstr("version '2.0'"));
    EXPECT_EQ(with("version", R"("1.7", "later": 1)"), "accepted");
    for (const char* key : {"queues", "multiprocessors", "ns", "upload_beside_download",
                            "gpu_steps_per_ns", "sm_step_ns", "launch_call_ns", "queueing"}) {
        for (const char* value : {"-1", "1e300", "\"fast\""})
            EXPECT_THAT(with(key, value), HasSubstr(key)) << value;
    }
    EXPECT_THAT(refusalOf([&] { parseProfile(clean.substr(0, 900)); }), HasSubstr("whole JSON"));
}

Lowered loweredFor(const Profile& profile, const char* id, const Settings& settings)
{
    return lower(
        prepareExperiment(workload(id), workload(id).validated(settings), profile).run.script,
        profile);
}

/// The time of all the run's kernels, each with the GPU to itself.
double kernelTimeOn(const Profile& profile, const char* id, const Settings& settings)
{
    double time = 0;
    for (const Task& task : loweredFor(profile, id, settings).program.tasks)
        time += task.kind == TaskKind::Kernel ? task.time : 0;
    return time;
}

TEST(KernelTime, OfStridedAccessGrowsWithTheLanesOfOneWarp)
{
    // Microseconds on an H100. A second warp is free, and further ones queue for the cache.
    for (const auto& [rows, measured] :
         {std::pair(1, 50.1), {16, 95.6}, {32, 134.3}, {48, 134.4}, {128, 244.8}, {256, 484.8}}) {
        const double time =
            kernelTimeOn(*findBundledProfile("h100"), "matrix-add", {{{"size", 4 * KiB * rows}}});
        EXPECT_NEAR(time / 1000 / measured, 1, 0.15) << rows;
    }
}

TEST(KernelTime, OfStridedZeroCopyPaysForAThreadOutOfStep)
{
    const auto timeOf = [](std::int64_t values) {
        return kernelTimeOn(*findBundledProfile("h100"), "matrix-add",
                            {{{"size", 4 * values}, {"transfer", "zero-copy"}}});
    };
    // On an H100, 1,959 values took 386 microseconds and 2,048 took 228.
    EXPECT_GT(timeOf(1959), 1.4 * timeOf(2048));
    EXPECT_LE(timeOf(1960), timeOf(2048));
}

TEST(KernelTime, OfZeroCopyNeedsLongerAlignmentToReadThanToWrite)
{
    const auto secondIsUnaligned = [](const char* transfer) {
        const Settings settings{{{"size", 2 * (4 * KiB + 64)},
                                 {"streams", 2},
                                 {"transfer", transfer},
                                 {"access", "coalesced"}}};
        return loweredFor(*findBundledProfile("h100"), "matrix-add", settings).jobs.at(1).unaligned;
    };
    EXPECT_TRUE(secondIsUnaligned("zero-copy"));
    EXPECT_FALSE(secondIsUnaligned("zero-copy-out"));
}

TEST(KernelTime, OfAnFftFollowsTheFactorsOfItsLength)
{
    const Profile& h100 = *findBundledProfile("h100");
    const auto batchOf = [](int length) {
        return Settings{{{"streams", 1}, {"batch", 64}, {"length", length}}};
    };
    // The kernels that cuFFT launched on an H100.
    for (const auto& [length, kernels] : {std::pair(512, 1U),
                                          {127, 1},
                                          {74, 2},
                                          {426, 3},
                                          {1410, 4},
                                          {2039, 1},
                                          {8209, 6},
                                          {20'295, 4},
                                          {65'536, 2}}) {
        EXPECT_EQ(loweredFor(h100, "fft", batchOf(length)).jobs.size(), kernels) << length;
    }
    // One block does a whole transform, so a long one is slow however many SMs are free.
    EXPECT_GT(kernelTimeOn(h100, "fft", batchOf(16'384)),
              3 * kernelTimeOn(h100, "fft", batchOf(256)));
}

TEST(KernelTime, IsSensibleWithRatesThatWereFittedWithoutLanesAndRadices)
{
    const Profile old = parseProfile(contentsOf(TEST_DATA "/profile-1.0.json"));
    const Profile current = withHardware(*findBundledProfile("t4"), {{{"sms", 20}}});
    const auto ratioOf = [&](const char* id, const Settings& settings) {
        return kernelTimeOn(old, id, settings) / kernelTimeOn(current, id, settings);
    };
    for (const std::int64_t size : {4 * KiB, 128 * KiB, 16 * MiB})
        EXPECT_NEAR(ratioOf("matrix-add", {{{"size", size}}}), 1, 0.25) << size;
    for (const int length : {512, 310, 2039})
        EXPECT_NEAR(ratioOf("fft", {{{"batch", 4096}, {"length", length}}}), 1, 0.5) << length;
}

TEST(Calibration, HasAProbeThatFeelsEachCost)
{
    const Profile& profile = *findBundledProfile("h100");
    const std::vector<Probe> probes = calibrationProbes(profile.device);
    for (const auto& [key, cost] : costFields) {
        Profile usual = profile;
        usual.untraced = {};
        Profile doubled = usual;
        doubled.untraced.*cost *= 2;
        EXPECT_TRUE(std::ranges::any_of(probes, [&](const Probe& probe) {
            const auto timeOn = [&](const Profile& gpu) {
                return static_cast<double>(forecast(*probe.workload, probe.settings, gpu).untraced);
            };
            return timeOn(doubled) > 1.03 * timeOn(usual);
        })) << key;
    }
}

TEST(Calibration, FindsTheCostOfEventsAndTheRateOfABusyLink)
{
    const std::string scattered = "addRowPerThread, zero-copy";
    Profile truth = *findBundledProfile("h100");
    truth.traced.eventCall = 2500;
    truth.untraced.eventCall = 1800;
    // The link is slower for kernels in several streams, which keep it busy.
    Profile busy = truth;
    busy.kernels.at(scattered).memoryItem *= 1.5;
    std::vector<Trace> traces;
    for (const Probe& probe : calibrationProbes(truth.device)) {
        const bool keepsItBusy =
            probe.workload->id == "matrix-add" && probe.settings.number("streams") > 1;
        if (!probe.inOneStream)
            traces.push_back(predict(*probe.workload, probe.settings, keepsItBusy ? busy : truth));
    }
    const Profile found = fitProfile(truth.device, traces);
    EXPECT_NEAR(found.traced.eventCall / truth.traced.eventCall, 1, 0.05);
    EXPECT_NEAR(found.untraced.eventCall / truth.untraced.eventCall, 1, 0.1);
    EXPECT_NEAR(found.kernels.at(scattered).memoryItem / busy.kernels.at(scattered).memoryItem, 1,
                0.05);
}

constexpr const char* fermiQuery = R"(Device 0: "GeForce GTX 560"
  CUDA Driver Version / Runtime Version          4.10 / 4.10
  CUDA Capability Major/Minor version number:    2.1
  Total amount of global memory:                 1024 MBytes (1073414144 bytes)
  (07) Multiprocessors x (48) CUDA Cores/MP:     336 CUDA Cores
  GPU Clock Speed:                               1.62 GHz
  Concurrent copy and execution:                 Yes with 1 copy engine(s)
  Concurrent kernel execution:                   Yes
)";

TEST(DeviceQuery, StartsAProfileWithItsGuessesMarked)
{
    const Profile profile = profilesFromDeviceQuery(fermiQuery).at(0);
    EXPECT_EQ(profile.label(), "GeForce GTX 560 (estimate)");
    EXPECT_EQ(profile.hardware, (Hardware{1, 7, 2048, 16, 8, Queueing::InOrder}));
    EXPECT_EQ(profile.device.memoryBytes, GiB);
    EXPECT_EQ(profile.device.driverVersion, "4.10");
    EXPECT_THAT(profile.assumed, testing::AllOf(testing::Contains("link"),
                                                testing::Not(testing::Contains("copy-engines"))));
    EXPECT_EQ(parseProfile(profileText(profile)), profile);
}

TEST(DeviceQuery, ReadsAPasteAsAForumLeavesIt)
{
    const Profile clean = profilesFromDeviceQuery(fermiQuery).at(0);
    for (const auto& [from, to] : {std::pair("\n", "\r\n"),
                                   {"\n", "\n\n> "},
                                   {" +", " "},
                                   {"  ", "\u00A0 "},
                                   {"  +", "\t"},
                                   {"\"(.*)\"", "“$1”"}})
        EXPECT_EQ(
            profilesFromDeviceQuery(std::regex_replace(fermiQuery, std::regex(from), to)).at(0),
            clean)
            << to;
    EXPECT_THAT(refusalOf([] { profilesFromDeviceQuery("Result = FAIL"); }),
                HasSubstr("describes no GPU"));
    EXPECT_THAT(refusalOf([] { profilesFromDeviceQuery(std::string(fermiQuery, 150)); }),
                HasSubstr("Multiprocessors"));
}

TEST(DeviceQuery, ReadsOtherPeoplesPastes)
{
    const auto read = [](const char* name) {
        return contentsOf(std::string(REAL_TRACES "/public/devicequery/") + name);
    };
    if (read("rtx4090_1ce.txt").empty())
        GTEST_SKIP() << "REAL_TRACES has no deviceQuery output";
    const auto enginesAndSms = [&](const char* name) {
        std::vector<std::int64_t> counts;
        for (const Profile& profile : profilesFromDeviceQuery(read(name)))
            counts.insert(counts.end(), {profile.device.copyEngines.value_or(-1),
                                         profile.hardware.multiprocessors});
        return counts;
    };
    EXPECT_THAT(enginesAndSms("rtx4090_1ce.txt"), testing::ElementsAre(1, 128));
    EXPECT_THAT(enginesAndSms("gtx1080_gtx970_wddm_2ce.txt"), testing::ElementsAre(2, 20, 2, 13));
    EXPECT_THAT(enginesAndSms("h100_pcie_3ce_driver_api.txt"), testing::ElementsAre(3, 114));
    EXPECT_EQ(
        profilesFromDeviceQuery(read("jetson_tx2_integrated_excerpt.txt")).at(0).device.integrated,
        true);
}

} // namespace
