// No command destroys a file, and each takes pipes as a shell's user expects.

#include "app/Installation.h"
#include "tests/support/Command.h"
#include "tests/support/Exported.h"
#include "tests/support/Samples.h"
#include "ui/Saving.h"

#include <QImage>
#include <QStringDecoder>
#include <QTemporaryDir>

namespace {

using testing::HasSubstr;

class InAShell : public testing::Test {
protected:
    InAShell() { ui::saveTrace(test::pipelineTrace(), folder.filePath("t.sstrace")); }

    /// `s` is the program.
    test::Outcome shell(const QString& script) const
    {
        QProcess process;
        process.setWorkingDirectory(folder.path());
        process.start("sh", {"-c", R"(p=$0; s() { "$p" "$@"; }; )" + script,
                             QCoreApplication::applicationDirPath() + "/streamscope"});
        process.waitForFinished(120'000);
        return {process.exitCode(), process.readAllStandardOutput().toStdString(),
                process.readAllStandardError().toStdString()};
    }

    QByteArray content(const QString& name) const { return test::contentOf(folder.filePath(name)); }

    QTemporaryDir folder;
};

TEST_F(InAShell, AnOutputThatIsAnInputByAnyNameIsRefused)
{
    ASSERT_EQ(shell("s export t.sstrace -o t.json && s device --profile h100 -o p.json && "
                    "ln -s t.json soft.json && ln t.json hard.json && cp t.json trace.sstrace && "
                    "cp /bin/true prog && echo 'A: kernel 1ms' > a.streams")
                  .code,
              0);
    for (const auto& [command, kept] : {std::pair("export t.json -o t.json", "t.json"),
                                        {"export t.json -o ./soft.json", "t.json"},
                                        {"export soft.json -o hard.json", "hard.json"},
                                        {"export - -o t.json < t.json", "t.json"},
                                        {"export t.sstrace --baseline t.json -o t.json", "t.json"},
                                        {"what-if t.sstrace -o t.sstrace", "t.sstrace"},
                                        {"predict pipeline --profile p.json -o p.json", "p.json"},
                                        {"predict a.streams -o a.streams", "a.streams"},
                                        {"record -o prog -- ./prog", "prog"},
                                        {"record -o a.streams -- cat a.streams", "a.streams"},
                                        {"record -- cat trace.sstrace", "trace.sstrace"}}) {
        const QByteArray before = content(kept);
        const test::Outcome outcome = shell(QString("s ") + command);
        EXPECT_EQ(outcome.code, 2) << command;
        EXPECT_THAT(outcome.err, HasSubstr("would be lost")) << command;
        EXPECT_EQ(content(kept), before) << command;
    }
}

TEST_F(InAShell, AFifoOrALinkIsWrittenThrough)
{
    EXPECT_EQ(shell("mkfifo pipe.csv; cat pipe.csv > got & s export t.sstrace -o pipe.csv; wait; "
                    "ln -s real.csv link.csv; s export t.sstrace -o link.csv; "
                    "test -p pipe.csv && test -L link.csv")
                  .code,
              0);
    EXPECT_EQ(content("got").count('\n'), 10);
    EXPECT_EQ(content("real.csv"), content("got"));
}

TEST_F(InAShell, RecordWritesThroughAFifoOrALink)
{
    if (!QFile::exists(app::tracerLibrary()))
        GTEST_SKIP() << "built without CUDA";
    test::writeFile(folder.filePath("program"),
                    R"(printf 'started\ncuda\nended\n' >> "$STREAMSCOPE_STATUS_FILE"
                    echo '{"type":"kernel","start":5,"end":9}' >> "$STREAMSCOPE_TRACE_FILE")");
    EXPECT_EQ(shell("mkfifo pipe; cat pipe > got & s record -o pipe -- sh program; wait; "
                    "ln -s real link; s record -o link -- sh program; test -p pipe && test -L link")
                  .code,
              0);
    for (const QString name : {"got", "real"})
        EXPECT_EQ(shell("s report --json " + name).json()["devices"][0]["kernels"], 1);
}

TEST_F(InAShell, APredictionWithAPicturesNameIsAPicture)
{
    EXPECT_EQ(shell("s predict pipeline -o a.png && s what-if t.sstrace -o b.svg").code, 0);
    EXPECT_FALSE(QImage(folder.filePath("a.png")).isNull());
    EXPECT_THAT(content("b.svg").toStdString(), HasSubstr("<svg"));
    EXPECT_THAT(shell("s record -o c.png -- true").err, HasSubstr("streamscope export"));
}

TEST_F(InAShell, AnOutputIsWhatItsEndingSaysOrIsRefused)
{
    EXPECT_EQ(
        shell("for e in json json.gz cu streams; do s what-if t.sstrace -o w.$e || exit; done; "
              "gzip -dc w.json.gz | cmp - w.json && s predict w.streams -o p.cu")
            .code,
        0);
    EXPECT_TRUE(QJsonDocument::fromJson(content("w.json"))["traceEvents"].isArray());
    for (const char* name : {"w.cu", "p.cu"})
        EXPECT_THAT(content(name).toStdString(), HasSubstr("int main()"));
    const QByteArray scenario = content("w.streams");
    for (const QString command : {"record -o w.streams true", "device --profile h100 -o w.streams",
                                  "what-if t.sstrace -o w.streams.gz"})
        EXPECT_EQ(shell("s " + command).code, 2) << command.toStdString();
    EXPECT_EQ(content("w.streams"), scenario);
}

TEST_F(InAShell, ALongRequestOutlastsTheWorkersExec)
{
    if (!QFile::exists(app::workerProgram()))
        GTEST_SKIP() << "built without CUDA";
    test::writeFile(folder.filePath("long.streams"),
                    "queues 3\nA: kernel 1ms\n" + (QByteArray(99, '#') + '\n').repeated(2000));
    EXPECT_EQ(shell("export CUDA_VISIBLE_DEVICES=-1; s run long.streams").code, 3) << "no GPU";
    EXPECT_EQ(shell("s record --via nice sh -c 'echo $#' sh $(seq 20000)").out, "20000\n");
}

TEST_F(InAShell, ADashIsStandardInput)
{
    for (const QString source : {"cat t.sstrace", "gzip < t.sstrace", "iconv -t UTF-16 t.sstrace",
                                 "s export t.sstrace -o t.json; cat t.json"})
        EXPECT_EQ(shell(source + " | s report - --json").json()["devices"][0]["kernels"], 3);
    EXPECT_THAT(shell("s report - < /dev/null").err, HasSubstr("standard input. It is empty"));
}

TEST_F(InAShell, AFullStandardOutputCostsNoFile)
{
    EXPECT_EQ(
        shell("s sweep pipeline --vary streams=1,2 --profile h100 --json -o sweep.csv > /dev/full")
            .code,
        2);
    EXPECT_THAT(content("sweep.csv").toStdString(), HasSubstr("streams"));
}

TEST_F(InAShell, AHostWithNoFontConfigurationExportsInSilence)
{
    const test::Outcome outcome =
        shell("export FONTCONFIG_FILE=absent; s export t.sstrace -o t.png");
    EXPECT_EQ(outcome.code, 0);
    EXPECT_EQ(outcome.err, "");
}

TEST_F(InAShell, EveryExportIsUtf8)
{
    test::writeFile(folder.filePath("latin.csv"), "Start (ns),Duration (ns),Strm,Device,Name\n"
                                                  "1,500,7,Cart\xE9 (0),fl\xFC\xDF\xED\xA0\x80\n");
    for (const QString name : {"out.csv", "out.json", "out.svg", "out.html", "out.streams"}) {
        ASSERT_EQ(shell("s export latin.csv -o " + name).code, 0);
        QStringDecoder decoder(QStringDecoder::Utf8);
        EXPECT_TRUE(QString(decoder(content(name))).contains("fl"));
        EXPECT_FALSE(decoder.hasError()) << name.toStdString();
    }
}

TEST_F(InAShell, AnUnknownRowGetsAShortMessage)
{
    ui::saveTrace(test::pipelineTrace(2000), folder.filePath("wide"));
    const std::string message = shell("s export wide --rows nonsense -o t.png").err;
    EXPECT_THAT(message, HasSubstr("no row 'nonsense'"));
    EXPECT_LT(message.size(), 1000U);
}

TEST_F(InAShell, TheSecondGpuOfADeviceQueryKeepsItsNumber)
{
    const QByteArray facts = "\n CUDA Capability Major/Minor version number: 8.6\n"
                             " (28) Multiprocessors, (128) CUDA Cores/MP: 3584 CUDA Cores\n";
    test::writeFile(folder.filePath("two.txt"),
                    "Device 0: \"First\"" + facts + "Device 1: \"Second\"" + facts);
    EXPECT_THAT(shell("s device --profile two.txt --device 1").out, HasSubstr("GPU 1: Second"));
    EXPECT_EQ(shell("s predict pipeline --profile two.txt --device 1").code, 0);
}

} // namespace
