// Runs workloads in this process and without CUPTI, which leaves room for compute-sanitizer:
//   compute-sanitizer streamscope-gpu-tests --gtest_filter='Untraced.*'

#include "core/workload/Prediction.h"
#include "core/workload/ResultCheck.h"
#include "kernels/measure/Measurement.h"
#include "tests/support/Variants.h"

#include <gtest/gtest.h>

namespace {

TEST(Untraced, EveryCorrectVariantMatchesTheCpu)
{
    if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess || count == 0)
        GTEST_SKIP() << "no GPU";
    for (const core::Workload& listed : core::workloads()) {
        for (const core::Settings& settings : test::everyVariant(listed)) {
            if (races(listed, settings))
                continue;
            const core::Variant variant{.script = unroll(listed.code(settings))};
            kernels::BufferPool pool;
            kernels::Measurement measurement(variant, pool);
            measurement.prepare();
            const core::Verdict verdict = listed.check(settings, measurement.runChecked());
            EXPECT_TRUE(verdict.correct)
                << listed.id << ": "
                << core::settingsLine({.workload = listed.id, .parameters = settings}) << ": "
                << verdict.detail;
        }
    }
}

} // namespace
