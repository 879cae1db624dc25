#include "core/import/Open.h"
#include "core/workload/Fix.h"
#include "core/workload/Prediction.h"
#include "tests/gpu/OnGpu.h"
#include "tests/support/Command.h"
#include "tests/support/Mistakes.h"

#include <QTemporaryDir>

namespace {

class Findings : public test::OnGpu {
protected:
    /// The middle one of three recordings, since each is a single cold run.
    core::Diagnosis ofProgram(const QString& words)
    {
        const QString file = m_folder.filePath("trace");
        std::vector<core::Diagnosis> tries;
        for (int i = 0; i < 3; ++i) {
            const test::Outcome outcome = test::streamscope(
                QStringList{"record", "-o", file, "--",
                            QCoreApplication::applicationDirPath() + "/streamscope-test-subject"} +
                words.split(' '));
            EXPECT_EQ(outcome.code, 0) << outcome.err;
            tries.push_back(core::diagnose(core::openTrace(file.toStdString())));
        }
        std::ranges::sort(tries, {}, &core::Diagnosis::span);
        return tries[1];
    }

private:
    QTemporaryDir m_folder;
};

TEST_F(Findings, NameEachBuiltInMistakeAndEstimateItsFix)
{
    test::EstimateErrors errors;
    for (const test::KnownFault& known : test::knownFaults()) {
        const auto& [listed, example, name, fault] = known;
        // One example is a race on purpose, so its result is wrong.
        const test::Finished before = races(listed, listed.validated(example.settings))
                                          ? runUnchecked(listed.id, example.settings)
                                          : run(listed.id, example.settings.values);
        const core::Diagnosis diagnosis = core::diagnose(*before.trace);
        EXPECT_EQ(test::mainProblem(diagnosis), fault) << name;
        if (diagnosis.problemCount() == 0)
            continue;
        if (const auto fix = fixFor(before.info, diagnosis.findings[0]))
            errors.add(name, diagnosis, run(listed.id, fix->settings.values).summary.gpuTime);
    }
    EXPECT_LE(errors.median(), 0.20);
}

TEST_F(Findings, NameTheSameMistakesInAPlainProgram)
{
    std::map<QString, core::Diagnosis> cured;
    for (const char* healthy : {"pipeline none", "pipeline stages", "tiny graph", "queues 32"}) {
        cured[healthy] = ofProgram(healthy);
        EXPECT_EQ(test::mainProblem(cured[healthy]), "") << healthy;
    }
    cured["tiny queued"] = ofProgram("tiny queued");
    const std::vector<std::array<const char*, 3>> cases{
        {"pipeline pageable", "pageable-memory", "pipeline none"},
        {"pipeline default-stream", "default-stream", "pipeline none"},
        {"pipeline memset", "default-stream", "pipeline none"},
        {"pipeline event", "default-stream", "pipeline none"},
        {"pipeline one-stream", "single-stream", "pipeline none"},
        {"pipeline blocking-copy", "blocking-copy", "pipeline none"},
        {"pipeline device-sync", "host-sync", "pipeline none"},
        {"pipeline malloc-in-loop", "allocation", "pipeline none"},
        {"pipeline cold-start", "lazy-loading", "pipeline stages"},
        {"tiny sync-each", "host-sync", "tiny queued"},
        {"tiny queued", "launch-bound", "tiny graph"},
        {"queues 2", "queue-sharing", "queues 32"}};
    test::EstimateErrors errors;
    for (const auto& [program, cause, fix] : cases) {
        const core::Diagnosis diagnosis =
            cured.contains(program) ? cured[program] : ofProgram(program);
        EXPECT_EQ(test::mainProblem(diagnosis), cause) << program;
        if (diagnosis.problemCount() > 0)
            errors.add(program, diagnosis, cured[fix].span);
    }
    EXPECT_LE(errors.median(), 0.20);
}

} // namespace
