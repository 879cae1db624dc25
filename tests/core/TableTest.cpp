// GPU traces as CSV and as console tables, in the states in which people keep and paste them.

#include "tests/support/ImportFixture.h"

#include <zlib.h>

namespace {

using test::figuresOf;
using test::replaced;
using testing::Contains;
using testing::HasSubstr;

const std::string nsysConsole = R"( ** CUDA GPU Trace (cuda_gpu_trace):

 Start (ns)  Duration (ns)  CorrId  GrdX   GrdY  GrdZ  BlkX  BlkY  BlkZ  Reg/Trd  Bytes (MB)  SrcMemKd  DstMemKd     Device      Ctx  Strm  Name
 ----------  -------------  ------  -----  ----  ----  ----  ----  ----  -------  ----------  --------  --------  -------------  ---  ----  ----
  7,000,000          9,000     101                                                 1,200.500  Pageable  Device    Card 3080 (2)    1    21  [CUDA memcpy Host-to-Device]
  7,005,000          6,000     102  2,048     2     1   128     1     1       40                                  Card 3080 (2)    1    22  void blur<int>(float *, int)
  7,012,000          1,500     103                                                     0.004  Device    Pinned    Card 3080 (2)    1    22  [CUDA memcpy Device-to-Host]
)";

const std::string nvprofConsole = R"(==40== Profiling result:
   Start  Duration    Grid Size   Block Size   Regs*  SSMem*  DSMem*      Size  Throughput           Device   Context    Stream  Name
7.0000ms  9.0000us            -            -       -       -       -  1.5000MB  9.1000GB/s  GeForce GTX 107         1        21  [CUDA memcpy HtoD]
7.0050ms  6.0000us   (2048 2 1)    (128 1 1)      40      0B      0B         -           -  GeForce GTX 107         1        22  void blur<int>(float *, int) [102]
7.0120ms  1.5000us            -            -       -       -       -  4.0000KB  2.0000GB/s  GeForce GTX 107         1        22  [CUDA memcpy DtoH]
)";

const std::string nsysCsv = R"csv(Start (ns),Duration (ns),Bytes (MB),Strm,Name
7000000,9000,"1,200.500",21,[CUDA memcpy Host-to-Device]
7005000,6000,,22,"void blur<int>(float *, int)"
7012000,1500,0.004,22,[CUDA memcpy Device-to-Host]
)csv";

std::string asUtf16(const std::string& ascii, bool isBigEndian)
{
    std::string wide = isBigEndian ? "\xFE\xFF" : "\xFF\xFE";
    for (const char c : ascii)
        wide += isBigEndian ? std::string{'\0', c} : std::string{c, '\0'};
    return wide;
}

class Tables : public test::Import {
protected:
    void expectTheSame(const std::string& clean, const std::string& variant) const
    {
        const core::Trace wanted = open(clean);
        const core::Trace trace = open(variant);
        EXPECT_EQ(trace.operations, wanted.operations) << variant.substr(0, 1000);
        EXPECT_EQ(trace.names, wanted.names);
        EXPECT_EQ(trace.loss, core::Loss()) << variant.substr(0, 1000);
    }

    const std::array<std::string, 3> all{nsysConsole, nvprofConsole, nsysCsv};
};

TEST_F(Tables, GiveOneTimelineInEveryForm)
{
    for (const std::string& table : all) {
        const core::Trace trace = open(table);
        EXPECT_THAT(figuresOf(trace).at(0),
                    testing::IsSupersetOf(test::Figures{{"kernels", 1},
                                                        {"h2d_copies", 1},
                                                        {"d2h_copies", 1},
                                                        {"streams", 2},
                                                        {"span_ns", 13'500},
                                                        {"copy_kernel_overlap_ns", 4000}}));
        EXPECT_EQ(trace.names.at(0), "void blur<int>(float *, int)");
    }
    EXPECT_EQ(open(nsysConsole).device(2).name, "Card 3080");
    EXPECT_EQ(open(nsysConsole).shapes.at(0).blocks(), 4096);
    EXPECT_EQ(open(nvprofConsole).operations.at(0).bytes, 3 * core::MiB / 2);
    EXPECT_THAT(test::warningsOf(open(replaced(nvprofConsole, "ms ", "s "))),
                Contains(HasSubstr("rounds its times")));
}

TEST_F(Tables, GiveEachValueItsOwnColumnWhereOthersAreBlank)
{
    const core::Trace trace = open(replaced(nsysConsole, "Ctx  Strm", "Ctx  GreenCtx  Strm") +
                                   "  7,020,000  900  0.004  Managed  Managed  Card 3080 (2)  "
                                   "[CUDA Unified Memory memcpy HtoD]\n");
    ASSERT_EQ(trace.operations.size(), 4U);
    for (const auto& [op, stream] : {std::pair(0U, 21U), {1, 22}, {2, 22}})
        EXPECT_EQ(trace.streams[trace.operations[op].stream].key,
                  (core::StreamKey{1, 2, 1, stream}));
}

TEST_F(Tables, ReadSizesWithThousandsSeparators)
{
    for (const std::string& table : {nsysConsole, nsysCsv})
        EXPECT_EQ(open(table).operations.at(0).bytes, 1'200'500'000);
    for (const char* size : {"1.200,500", "1 200,500", "1\u00A0200,500"}) {
        const std::string table =
            std::string("Start (ns);Duration (ns);Bytes (MB);Strm;Name\n1;2;") + size +
            ";7;[CUDA memcpy HtoD]\n5;2;0,004;7;[CUDA memcpy HtoD]\n";
        EXPECT_EQ(open(table).operations.at(0).bytes, 1'200'500'000) << size;
    }
}

TEST_F(Tables, AreTheSameAfterATerminalAnEditorOrAForum)
{
    for (const std::string& table : all) {
        for (const std::string& variant :
             {asUtf16(table, false), asUtf16(table, true), replaced(table, "\n", "\r\n"),
              replaced(table, "(.+)", "\x1B[0;32m$1\x1B[0m"), replaced(table, "(.+)", "> $1"),
              replaced(table, "(.+)", "0: $1"), replaced(table, " ", "\u00A0"),
              replaced(table, "\n", "\n\n"), replaced(table, "  +", " "), "```\n" + table + "```",
              table.substr(0, table.size() - 1)})
            expectTheSame(table, variant);
    }
}

TEST_F(Tables, AreFoundAmidAnyAmountOfAJobsOwnOutput)
{
    std::string chatter;
    for (int line = 0; line < 20'000; ++line)
        chatter += "epoch " + std::to_string(line) + ", loss 0.25, \"so far\n";
    for (const std::string& table : all) {
        expectTheSame(table, chatter + table);
        expectTheSame(table, table + chatter + "\nreal\t0m1.250s\nuser\t0m0.500s");
        expectTheSame(table, replaced(table, "\n", "\nstep 3, done\n100%|####| 5/5\n42\n"));
    }
}

TEST_F(Tables, KeepTheirRowsIfAJobPrintsOntoTheHeading)
{
    for (const std::string& table : {nsysConsole, nvprofConsole})
        expectTheSame(table, replaced(table, "Name\n", "Name  step 3 of 10\n"));
}

TEST_F(Tables, AreIncompleteIfCutInARowOrHoled)
{
    for (const std::string& table : all) {
        const std::size_t lastRow = table.rfind('\n', table.size() - 2) + 1;
        for (std::size_t size = lastRow + 8; size + 1 < table.size(); ++size)
            EXPECT_TRUE(open(table.substr(0, size)).loss.cutShort) << table.substr(0, size);
        std::string holed = table;
        holed.replace(table.find("blur"), 4, 4, '\0');
        EXPECT_TRUE(open(holed).loss.cutShort);
    }
}

TEST_F(Tables, AreIncompleteWhereverTheirGzipDataStops)
{
    std::string table = "Start (ns),Duration (ns),Strm,Name\n";
    for (int row = 1; row <= 400; ++row)
        table += std::to_string(row * 7919) + ",5,7,k\n";
    gzFile packed = gzopen(path.c_str(), "wb");
    gzputs(packed, table.c_str());
    gzclose(packed);
    EXPECT_EQ(core::openTrace(path).loss, core::Loss());
    for (std::uintmax_t size = std::filesystem::file_size(path) - 1; size > 400; size -= 3) {
        std::filesystem::resize_file(path, size);
        EXPECT_TRUE(core::openTrace(path).loss.cutShort) << size;
    }
}

TEST_F(Tables, TellGpusApartByProcessWhereTheirNamesAreCut)
{
    EXPECT_EQ(figuresOf(open(nvprofConsole + replaced(nvprofConsole, "==40", "==41"))).size(), 2U);
}

TEST_F(Tables, OfTwoRunsAreRefusedAndThoseOfOneJobAreNot)
{
    const std::string other = replaced(nvprofConsole, "==40", "==41");
    const std::string starts = "==40== NVPROF is profiling process 40\n";
    const std::string otherStarts = replaced(starts, "40", "41");
    const std::array notes{nsysCsv + nsysCsv,
                           nsysConsole + nsysConsole,
                           nvprofConsole + nvprofConsole,
                           nvprofConsole + "\nWith streams:\n" + other,
                           starts + nvprofConsole + otherStarts + other,
                           nsysCsv + "Later:\n" + replaced(nsysCsv, "\n7", "\n8")};
    for (const std::string& note : notes)
        EXPECT_THAT([&] { open(note); }, test::fails(core::Fault::BadInput, "two runs")) << note;
    const std::array jobs{starts + otherStarts + nvprofConsole + "rank 0 is done\n" + other,
                          replaced(nsysCsv, "(.+)", "0: $1") + replaced(nsysCsv, "(.+)", "1: $1")};
    for (const std::string& job : jobs)
        EXPECT_EQ(open(job).streams.size(), 4U) << job;
    const core::Trace paged = open(nsysCsv + replaced(nsysCsv, "\n7", "\n8"));
    EXPECT_EQ(paged.operations.size(), 6U);
    EXPECT_EQ(paged.streams.size(), 2U);
}

TEST_F(Tables, AreIncompleteIfCutInAKernelsName)
{
    for (const std::string& table : {nsysConsole, nvprofConsole}) {
        const std::size_t name = table.find("void blur");
        for (std::size_t size = name + 4; table[size - 1] != ')'; ++size) {
            for (const char* lineEnd : {"", "\n"})
                EXPECT_TRUE(open(table.substr(0, size) + lineEnd).loss.cutShort) << size - name;
        }
        EXPECT_EQ(open(table.substr(0, table.find('\n', name))).loss, core::Loss());
    }
    const std::string ofLibrary = replaced(nsysConsole, "void blur[^]*", "sgemm_64x64_nn");
    EXPECT_EQ(open(ofLibrary).loss, core::Loss());
}

} // namespace
