#include "core/workload/Listing.h"

#include "tests/support/Samples.h"
#include "tests/support/Variants.h"

namespace {

using namespace core;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> linesOf(const char* id, const std::map<std::string, Value>& given = {})
{
    const Workload& chosen = workload(id);
    return listingOf(chosen, chosen.resolve(chosen.validated({given}), {}));
}

std::vector<std::string> changes(const char* id, const char* key, const char* value)
{
    const std::vector<std::string> after = linesOf(id, {{key, value}});
    const std::vector<bool> changed = changedLines(linesOf(id), after);
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < after.size(); ++i) {
        if (changed[i])
            lines.push_back(after[i]);
    }
    return lines;
}

TEST(Listing, KeepsLoopsAndPrintsIndexArithmetic)
{
    const std::vector<std::string> lines = linesOf("pipeline");
    EXPECT_THAT(lines, Contains("for (size_t c = 0; c < chunks; ++c) {"));
    EXPECT_THAT(lines, Contains("    size_t count = (c + 1) * n / chunks - first;"));
    EXPECT_THAT(lines, Contains("    transform<<<(count - 1) / 256 + 1, 256, 0, stream[c % "
                                "streams]>>>(data + first, count, steps);"));
}

TEST(Listing, MarksOnlyWhatASwitchChanged)
{
    EXPECT_THAT(changes("pipeline", "mistake", "device-sync"),
                ElementsAre(HasSubstr("cudaDeviceSynchronize")));
    EXPECT_THAT(changes("pipeline", "mistake", "default-stream"), ElementsAre(HasSubstr("256>>>")));
    EXPECT_THAT(changes("pipeline", "memory", "pageable"),
                ElementsAre(HasSubstr("malloc("), HasSubstr("malloc(")));
    EXPECT_THAT(changes("concurrent-kernels", "connections", "2"),
                ElementsAre(HasSubstr("setenv")));
}

TEST(Listing, DiffersForEveryVariant)
{
    for (const Workload& listed : workloads()) {
        std::set<std::vector<std::string>> seen;
        for (const Settings& settings : test::everyVariant(listed)) {
            // Downloads have no input on the host that could be write-combined.
            const bool repeats = listed.id == "copies" && settings.is("direction", "downloads") &&
                                 settings.is("memory", "write-combined");
            EXPECT_EQ(seen.insert(listingOf(listed, settings)).second, !repeats) << listed.id;
        }
    }
}

TEST(Listing, GivesEachHostCallItsLineEvenInsideCufft)
{
    TraceBuilder builder;
    for (Nanos time = 1; const char* name : {"cudaMemcpyAsync", "cuCtxGetCurrent", "cuLaunchKernel",
                                             "cudaMemcpyAsync", "cudaDeviceSynchronize"}) {
        builder.add(HostCall{time, time + 1, builder.name(name), builder.thread({})});
        ++time;
    }
    Trace trace = std::move(builder).finish();
    const HostCode code = workload("fft").code(workload("fft").defaults().with("streams", 1));
    attachCode(code, unroll(code), trace);
    const auto lineOf = [&](std::size_t call) { return trace.code.at(trace.calls.at(call).line); };
    EXPECT_THAT(lineOf(0), HasSubstr("HostToDevice"));
    EXPECT_THAT(lineOf(1), HasSubstr("cufftExecC2C"));
    EXPECT_THAT(lineOf(2), HasSubstr("cufftExecC2C"));
    EXPECT_THAT(lineOf(3), HasSubstr("DeviceToHost"));
    EXPECT_EQ(lineOf(4), "cudaDeviceSynchronize();");
}

TEST(Workloads, TouchOnlyWithinTheirBuffers)
{
    for (const Workload& listed : workloads()) {
        for (const Settings& settings : test::everyVariant(listed)) {
            const Script script = unroll(listed.code(settings));
            script.forEachCall([&](const Call& call) {
                EXPECT_EQ(call.uses.size(), call.pointers.size()) << listed.id;
                for (const Access& use : call.uses)
                    ASSERT_LE(use.to, script.memory.at(use.buffer).count) << listed.id;
                for (const auto& [buffer, offset] : call.pointers) {
                    const Buffer& held = script.memory.at(buffer);
                    ASSERT_LE(offset * held.type.bytes + call.bytes, held.bytes()) << listed.id;
                }
            });
        }
    }
}

} // namespace
