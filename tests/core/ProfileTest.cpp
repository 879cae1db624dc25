#include "core/base/Error.h"
#include "core/calibration/HardwareEdits.h"
#include "core/formats/BundledProfiles.h"
#include "core/formats/ProfileFile.h"
#include "core/import/DeviceQueryText.h"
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
        EXPECT_THAT(profile.label(), testing::EndsWith("(estimate)")) << id;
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
