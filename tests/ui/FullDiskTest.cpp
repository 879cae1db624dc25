#include "core/chart/model/Chart.h"
#include "core/formats/BundledProfiles.h"
#include "tests/support/Samples.h"
#include "ui/ProfileFiles.h"
#include "ui/Saving.h"
#include "ui/TextFile.h"
#include "ui/export/Export.h"
#include "ui/workspace/files/Preferences.h"

#include <QTemporaryDir>
#include <sys/resource.h>

#include <csignal>

namespace {

/// While it lives, this process can write no file beyond its first hundred bytes.
class NoRoom {
public:
    NoRoom()
    {
        getrlimit(RLIMIT_FSIZE, &m_usual);
        const rlimit small{100, m_usual.rlim_max};
        setrlimit(RLIMIT_FSIZE, &small);
    }
    ~NoRoom()
    {
        setrlimit(RLIMIT_FSIZE, &m_usual);
        std::signal(SIGXFSZ, m_handler);
    }
    NoRoom(const NoRoom&) = delete;
    NoRoom& operator=(const NoRoom&) = delete;

private:
    sighandler_t m_handler = std::signal(SIGXFSZ, SIG_IGN);
    rlimit m_usual{};
};

TEST(FullDisk, EachKindOfSaveSaysWhyAndKeepsTheOldFile)
{
    const QTemporaryDir folder;
    const auto trace = std::make_shared<const core::Trace>(test::pipelineTrace());
    const auto chart = core::makeChart(trace, {});
    for (const QString kind :
         {"png", "svg", "pdf", "html", "json", "csv", "sstrace", "gz", "profile", "bytes"}) {
        const QString path = folder.filePath("old." + kind);
        ui::saveBytes("old", path);
        const auto saving = [&] {
            const NoRoom full;
            if (kind == "bytes")
                ui::saveBytes(QByteArray(200, 'x'), path);
            else if (kind == "profile")
                ui::saveProfile(core::bundledProfiles().front().profile, path);
            else if (kind == "sstrace" || kind == "gz")
                ui::saveTrace(*trace, path);
            else
                ui::exportChart(*chart, {.range = chart->work}, path);
        };
        EXPECT_THAT(saving, test::fails(core::Fault::BadInput, "File too large"))
            << kind.toStdString();
        EXPECT_EQ(ui::readText(path, 100, "file"), "old");
    }
    EXPECT_EQ(QDir(folder.path()).entryList(QDir::Files | QDir::Hidden).size(), 10);
}

TEST(FullDisk, KeepsTheOldSettings)
{
    ui::Preferences preferences;
    preferences.geometry = "kept";
    preferences.save();
    preferences.geometry = "lost";
    {
        const NoRoom full;
        preferences.save();
    }
    // QSettings itself would answer from its cache.
    EXPECT_THAT(ui::readText(ui::Preferences::file(), core::MiB, "file"),
                testing::HasSubstr("kept"));
}

} // namespace
