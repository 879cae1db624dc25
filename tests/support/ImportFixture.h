#pragma once

#include "core/chart/summary/Summary.h"
#include "core/import/Open.h"
#include "tests/support/Samples.h"

#include <sqlite3.h>

#include <filesystem>
#include <fstream>
#include <regex>

namespace test {

using Figures = std::map<std::string, std::int64_t>;

inline std::vector<Figures> figuresOf(const core::Trace& trace)
{
    using enum core::OperationKind;
    std::vector<Figures> all;
    for (const core::Activity& gpu : analyse(trace)) {
        all.push_back({{"kernels", gpu.count(Kernel)},
                       {"h2d_copies", gpu.count(Upload)},
                       {"d2h_copies", gpu.count(Download)},
                       {"other_copies", gpu.count(OtherCopy)},
                       {"memsets", gpu.count(Memset)},
                       {"streams", gpu.streams},
                       {"span_ns", gpu.span.length()},
                       {"kernel_busy_ns", gpu.kernelBusy},
                       {"copy_busy_ns", gpu.copyBusy},
                       {"copy_kernel_overlap_ns", gpu.copyAndKernel.total()},
                       {"h2d_d2h_overlap_ns", gpu.bothDirections},
                       {"multi_kernel_ns", gpu.multiKernel}});
    }
    std::ranges::sort(all, {}, [](const Figures& figures) { return figures.at("span_ns"); });
    return all;
}

inline std::vector<std::string> warningsOf(const core::Trace& trace)
{
    return summarise(trace, analyse(trace)).warnings;
}

inline std::string replaced(const std::string& text, const char* pattern, const char* with)
{
    return std::regex_replace(text, std::regex(pattern), with);
}

class Import : public testing::Test {
protected:
    void TearDown() override { std::filesystem::remove(path); }

    core::Trace open(const std::string& content) const
    {
        std::ofstream(path, std::ios::binary) << content;
        return core::openTrace(path);
    }

    core::Trace openDatabase(const char* sql) const
    {
        std::filesystem::remove(path);
        sqlite3* database = nullptr;
        sqlite3_open(path.c_str(), &database);
        EXPECT_EQ(sqlite3_exec(database, sql, nullptr, nullptr, nullptr), SQLITE_OK)
            << sqlite3_errmsg(database);
        sqlite3_close(database);
        return core::openTrace(path);
    }

    const std::string path = testing::TempDir() + "odd name?#%" + std::to_string(getpid());
    const std::string nvprofCsv = R"csv(==7== Profiling result:
"Start","Duration","Grid X","Grid Y","Grid Z","Size","SrcMemType","Device","Context","Stream","Name"
ms,us,,,,KB,,,,,
806.383704,16.704000,,,,1.500000,"Pinned","Some GPU (1)","1","13","[CUDA memcpy HtoD]"
806.390001,120.500000,4,1,1,,,"Some GPU (1)","1","14","add(int, int) [12]"
806.400000,,,,,,,,,,"[Unified Memory CPU page faults]"
)csv";
};

} // namespace test
