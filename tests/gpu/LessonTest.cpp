#include "tests/gpu/OnGpu.h"
#include "tests/support/LessonWalk.h"

namespace {

using LiveLessons = test::OnGpu;

TEST_F(LiveLessons, EachIsWalkedAndThisGpuBearsOutEveryClaim)
{
    test::walkEveryLesson(std::ref(*worker), "Measured just now");
}

} // namespace
