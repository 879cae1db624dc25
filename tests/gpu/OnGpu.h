#pragma once

#include "app/WorkerThread.h"
#include "core/chart/summary/Summary.h"
#include "core/workload/Workload.h"

#include <gmock/gmock.h>

namespace test {

/// A finished run, with its figures at hand.
struct Finished {
    std::shared_ptr<const core::Trace> trace;
    core::RunInfo info;
    core::Activity activity;
    core::Summary summary;

    double time() const { return static_cast<double>(summary.gpuTime); }
};

/// Runs workloads through the real worker, which the tests share. Skips where there is no GPU.
class OnGpu : public testing::Test {
protected:
    static void SetUpTestSuite() { worker = std::make_unique<app::WorkerThread>(); }
    static void TearDownTestSuite() { worker.reset(); }

    void SetUp() override
    {
        try {
            device = (*worker)({}, {}).devices.front();
        } catch (const core::Error& error) {
            if (!core::meansNoGpu(error.fault()))
                throw;
            GTEST_SKIP() << error.what();
        }
    }

    static Finished runUnchecked(const std::string& id, const core::Settings& given)
    {
        const auto trace = (*worker)({id, given}, {}).trace;
        const auto activities = analyse(*trace);
        return {trace, trace->run.value_or(core::RunInfo()), activities.at(0),
                summarise(*trace, activities)};
    }

    /// Expects what holds for every healthy run: a right result, and a whole, joined trace.
    static Finished run(const std::string& id, const std::map<std::string, core::Value>& given = {})
    {
        const Finished done = runUnchecked(id, {given});
        SCOPED_TRACE(id + ": " + done.summary.settings);
        const core::Verdict verdict = done.info.verdict.value_or(core::Verdict());
        EXPECT_TRUE(verdict.correct) << verdict.detail;
        EXPECT_EQ(done.trace->loss, core::Loss());
        EXPECT_EQ(std::ranges::count(done.trace->operations, core::none, &core::Operation::call),
                  0);
        return done;
    }

    static inline std::unique_ptr<app::WorkerThread> worker;
    core::Device device;
};

} // namespace test
