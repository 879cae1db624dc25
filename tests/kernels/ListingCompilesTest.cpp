#include "core/workload/Listing.h"
#include "tests/support/Variants.h"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <filesystem>

namespace {

TEST(Listing, CompilesWithNvccForEveryVariant)
{
    const bool hasCufft = std::filesystem::exists(CUDA_INCLUDE "/cufft.h");
    std::string source = hasCufft ? "#include <cufft.h>\n" : "";
    source += "#include \"kernels/device/KernelTable.cu\"\n";
    for (int number = 0; const core::Workload& listed : core::workloads()) {
        if (listed.id == "fft" && !hasCufft)
            continue;
        for (const core::Settings& settings : test::everyVariant(listed))
            source += fmt::format("void variant{}() {{\n{}\n}}\n", number++,
                                  fmt::join(listingOf(listed, settings), "\n"));
    }
    FILE* nvcc = popen(
        "'" NVCC "' -x cu - -c -o /dev/null -w -std=c++17 --expt-relaxed-constexpr -I '" SOURCE_DIR
        "'",
        "w");
    std::fputs(source.c_str(), nvcc);
    EXPECT_EQ(pclose(nvcc), 0);
}

} // namespace
