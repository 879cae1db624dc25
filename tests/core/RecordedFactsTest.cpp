// What `record` notes beyond times, as it goes through saving, what-ifs and merging.

#include "core/diagnosis/Diagnosis.h"
#include "core/formats/TraceReader.h"
#include "core/formats/TraceWriter.h"
#include "core/import/Open.h"
#include "core/trace/Merge.h"
#include "core/whatif/ChangeText.h"
#include "core/whatif/WhatIf.h"

#include <gmock/gmock.h>

namespace {

core::Trace recordedWithLines()
{
    return core::openTrace(TEST_DATA "/programs/scratch-in-loop-with-lines.sstrace.gz");
}

core::Trace writtenAndRead(const core::Trace& trace)
{
    core::TraceReader reader;
    writeTrace(trace, [&](std::string_view line) { reader.feed(line); });
    return std::move(reader).finish();
}

TEST(RecordedFacts, AreSaved)
{
    core::Trace trace = recordedWithLines();
    trace.operations[0].kind = core::OperationKind::OtherCopy;
    trace.operations[0].peer = 2;
    trace.operations[0].isFromPeer = true;
    ASSERT_FALSE(trace.sites.empty() || trace.uses.empty());
    ASSERT_GT(trace.device(0).rates.bothWays, 0);
    const core::Trace again = writtenAndRead(trace);
    EXPECT_EQ(again.sites, trace.sites);
    EXPECT_EQ(again.places, trace.places);
    EXPECT_EQ(again.uses, trace.uses);
    EXPECT_EQ(again.devices, trace.devices);
    EXPECT_EQ(again.operations[0].peer, 2);
    EXPECT_TRUE(again.operations[0].isFromPeer);
}

TEST(RecordedFacts, NeverNameAFolder)
{
    core::Trace trace = recordedWithLines();
    trace.places = {{1, {"../../secret/notes.txt", 1, ""}}};
    EXPECT_EQ(writtenAndRead(trace).places.at(1).file, "notes.txt");
}

TEST(RecordedFacts, GiveTheFindingsOfAWhatIfTheirLines)
{
    const core::WhatIfBase base(std::make_shared<const core::Trace>(recordedWithLines()));
    const auto edited =
        whatIf(base, core::parseChanges(std::vector<std::string>{"kernel-time=0.5"})).trace;
    EXPECT_EQ(diagnose(writtenAndRead(*edited)).findings.at(0).sources.at(0).label(), "Labs.cu:60");
}

TEST(Ranks, ShareAGpuOnlyIfItIsTheSameCard)
{
    const core::Trace first = recordedWithLines();
    core::Trace second = first;
    second.epoch += 1000;
    core::Trace elsewhere = second;
    elsewhere.devices.at(0).identity = "another";
    const core::Trace all = core::mergeTraces({first, second, elsewhere});
    EXPECT_EQ(all.devices.size(), 2);
    EXPECT_EQ(gpuSpan(all).length(), gpuSpan(first).length() + 1000);
    std::set<core::Index> calls;
    for (const core::Operation& op : all.operations)
        calls.insert(op.call);
    EXPECT_EQ(calls.size(), 3 * first.operations.size()) << "equal process ids are kept apart";
    EXPECT_EQ(all.sites.size(), 3 * first.sites.size());
}

} // namespace
