#include "core/workload/Arithmetic.h"
#include "core/workload/Experiment.h"
#include "core/workload/ResultCheck.h"
#include "tests/support/Samples.h"

namespace {

using namespace core;
using test::fails;

const FreeMemory plenty{80 * GiB, 80 * GiB};

Device someGpu()
{
    return {.multiprocessors = 100, .threadsPerMultiprocessor = 2048, .rates = {50, 50, 5000, 0.1}};
}

Experiment pipeline(const Settings& given, const Device& device = someGpu(),
                    const FreeMemory& free = plenty)
{
    const Workload& chosen = workload("pipeline");
    return prepareExperiment(chosen, chosen.validated(given), device, free);
}

TEST(Workloads, DeclareParametersThatTheFormCanShowAndReadBack)
{
    for (const Workload& listed : workloads()) {
        for (const Parameter& parameter : listed.parameters) {
            SCOPED_TRACE(listed.id + ' ' + parameter.key);
            EXPECT_GT(parameter.help.size(), 20U);
            EXPECT_TRUE(parameter.allows(parameter.initial));
            if (parameter.type == ParameterType::Choice)
                continue;
            for (const Value& stop : parameter.stops())
                EXPECT_EQ(parameter.parse(parameter.format(stop)), stop);
        }
    }
}

TEST(Workloads, RefuseWhatTheyDoNotKnowAndListWhatTheyDo)
{
    const auto setting = [](const char* key, const char* value) {
        return [=] { pipeline({{{key, value}}}); };
    };
    EXPECT_THAT([] { workload("pipe"); }, fails(Fault::BadInput, "Choose from: pipeline"));
    EXPECT_THAT(setting("speed", "1"), fails(Fault::BadInput, "streams, chunks"));
    EXPECT_THAT(setting("streams", "65"), fails(Fault::BadInput, "1 to 64"));
    EXPECT_THAT(setting("streams", "auto"), fails(Fault::BadInput, "1 to 64"));
    EXPECT_THAT(setting("streams", ""), fails(Fault::BadInput, "1 to 64"));
    EXPECT_THAT(setting("size", "1KiB"), fails(Fault::BadInput, "4 KiB to"));
    EXPECT_THAT(setting("memory", "1"), fails(Fault::BadInput, "pinned or pageable"));
}

TEST(Pipeline, CoversEveryElementOnceWhenChunksDoNotDivideIt)
{
    for (const char* order : {"depth", "breadth"}) {
        const Script script =
            pipeline({{{"size", 4100}, {"streams", 3}, {"chunks", 7}, {"order", order}}})
                .run.script;
        std::vector<int> stages(1025);
        std::set<std::int64_t> streams;
        for (const Call& call : script.calls) {
            if (call.pointers.empty())
                continue;
            const std::int64_t count =
                call.verb == Verb::Kernel ? call.launch.numbers[0] : call.bytes / 4;
            for (std::int64_t i = 0; i < count; ++i)
                ++stages.at(static_cast<std::size_t>(call.pointers[0].offset + i));
            streams.insert(call.stream);
        }
        EXPECT_THAT(stages, testing::Each(3));
        EXPECT_THAT(streams, testing::ElementsAre(1, 2, 3));
    }
}

TEST(Pipeline, IssuesInTheOrderAskedFor)
{
    const auto issued = [](const char* order) {
        std::string text;
        const Script script = pipeline({{{"streams", 2}, {"order", order}}}).run.script;
        for (const Call& call : script.calls)
            text += call.verb == Verb::Kernel ? 'k' : movesBytes(call.verb) ? 'c' : '.';
        return text;
    };
    EXPECT_EQ(issued("depth"), "ckcckc.");
    EXPECT_EQ(issued("breadth"), "cckkcc.");
}

TEST(Pipeline, ScalesItsWorkToTheGpu)
{
    Device slowLink = someGpu();
    slowLink.rates.upload = slowLink.rates.download = 10;
    EXPECT_EQ(pipeline({}).run.info.parameters.number("work"), 400);
    EXPECT_EQ(pipeline({}, slowLink).run.info.parameters.number("work"), 2000);
    EXPECT_EQ(pipeline({}).baseline.info.parameters.number("work"), 400);
    EXPECT_EQ(pipeline({}).baseline.script.streams.size(), 2U) << "the default stream and one more";
}

TEST(Limits, NameTheLargestValueThatWorks)
{
    const auto sized = [](const char* size, FreeMemory free) {
        return [=] { pipeline({{{"size", size}}}, someGpu(), free); };
    };
    EXPECT_THAT(sized("2GiB", {GiB, 80 * GiB}), fails(Fault::GpuMemory, "to 1024 MiB or less"));
    EXPECT_NO_THROW(sized("1024 MiB", {GiB, 80 * GiB})());
    EXPECT_THAT(sized("2GiB", {80 * GiB, 3 * GiB}),
                fails(Fault::HostMemory, "to 1024 MiB or less"));

    Device desktop = someGpu();
    desktop.kernelTimeLimit = true;
    EXPECT_THAT([&] { pipeline({{{"work", 1'000'000}}}, desktop); },
                fails(Fault::BadInput, "(work) to 298,023 steps or less"));
    EXPECT_NO_THROW(pipeline({{{"work", 298'023}}}, desktop));
}

TEST(Limits, RefuseTooManyCallsAndZeroCopyFromPageableMemory)
{
    const auto prepare = [](const char* id, const Settings& given) {
        return [=] {
            prepareExperiment(workload(id), workload(id).validated(given), someGpu(), plenty);
        };
    };
    EXPECT_THAT(prepare("matrix-add", {{{"memory", "pageable"}, {"transfer", "zero-copy"}}}),
                fails(Fault::BadInput, "cannot reach pageable"));
    EXPECT_THAT(prepare("fft", {{{"batch", 1 << 22}}}), fails(Fault::GpuMemory, "FFTs or less"));
    EXPECT_THAT(prepare("launch-overhead", {{{"launches", 1'000'000}, {"method", "sync-each"}}}),
                fails(Fault::BadInput, "(launches) to 99,999 times or less"));
}

TEST(ResultCheck, AllowsRoundingOnlyWithinTheToleranceAndNeverPoison)
{
    Workload rounded = workload("fft");
    rounded.check = [](const Settings&, const Results&) { return Verdict{true}; };
    const auto passes = [&](float value) {
        const std::array baseline{1.0F, 2.0F};
        const std::array repetition{1.0F, value};
        ResultCheck check;
        check.begin(rounded, {}, {{std::as_bytes(std::span(baseline))}});
        check.inspect({{std::as_bytes(std::span(repetition))}});
        return check.verdict().correct;
    };
    EXPECT_TRUE(passes(2.001F));
    EXPECT_FALSE(passes(2.1F));
    EXPECT_FALSE(passes(std::bit_cast<float>(0xFFFFFFFFU)));
}

TEST(ResultCheck, CatchesOneWrongValueInOneRepetitionAndAWrongBaseline)
{
    const Settings settings = pipeline({{{"size", 40'000}, {"work", 5}}}).run.info.parameters;
    std::vector<std::uint32_t> right(10'000);
    for (std::int64_t i = 0; std::uint32_t& value : right)
        value = mix(seed(i++), 5);
    std::vector<std::uint32_t> wrong = right;
    wrong.back() ^= 1U;
    const auto verdict = [&](const auto& baseline, const auto& repetition) {
        ResultCheck check;
        check.begin(workload("pipeline"), settings, {{std::as_bytes(std::span(baseline))}});
        check.inspect({{std::as_bytes(std::span(repetition))}});
        check.inspect({{std::as_bytes(std::span(baseline))}});
        return check.verdict();
    };
    EXPECT_TRUE(verdict(right, right).correct);
    EXPECT_EQ(verdict(right, wrong),
              (Verdict{false, "1 of 10,000 values differ from the baseline's (1 stream)."}));
    EXPECT_EQ(verdict(wrong, wrong), (Verdict{false, "Value 9,999 differs from the CPU's."}));
}

} // namespace
