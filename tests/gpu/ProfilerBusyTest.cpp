#include "kernels/tracer/Tracer.h"
#include "tests/gpu/OnGpu.h"
#include "tests/support/Samples.h"

#include <cupti.h>

namespace {

using Tracing = test::OnGpu;

TEST_F(Tracing, SaysWhenAnotherProfilerHoldsCupti)
{
    CUpti_SubscriberHandle rival = nullptr;
    ASSERT_EQ(cuptiSubscribe(&rival, nullptr, nullptr), CUPTI_SUCCESS);
    EXPECT_THAT([] { kernels::Tracer(); }, test::fails(core::Fault::ProfilerBusy, "profiler"));
    cuptiUnsubscribe(rival);
}

} // namespace
