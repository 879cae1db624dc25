#include "ui/workspace/files/Preferences.h"

#include "ui/Saving.h"
#include "ui/Text.h"

#include <QDir>
#include <QSettings>
#include <QStandardPaths>

namespace ui {
namespace {

constexpr int formatVersion = 1;
constexpr qsizetype mostRecentFiles = 8;
constexpr core::EnumNames<ThemeChoice, 3> themeNames{{"desktop", "light", "dark"}};

/// On a full disk QSettings would replace the file with an empty one.
bool canSaveSettings()
try {
    QDir().mkpath(QFileInfo(Preferences::file()).path());
    checkWritable(Preferences::file());
    return true;
} catch (const core::Error&) {
    return false;
}

} // namespace

QString Preferences::file()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) +
           "/streamscope/settings.ini";
}

Preferences Preferences::load()
{
    const QSettings saved(file(), QSettings::IniFormat);
    const auto word = [&](const char* key) { return saved.value(key).toString().toStdString(); };
    return {.theme = themeNames.find(word("theme")).value_or(ThemeChoice::Desktop),
            .projector = word("projector") == "true",
            .devicePanel = word("device_panel") != "false",
            .lowerPanels = word("lower_panels") != "false",
            .leftPanel = word("left_panel") != "false",
            .runOnChange = word("run_on_change") == "true",
            .colourBy = core::colourByNames.find(word("colour_by")).value_or(core::ColourBy::Kind),
            .workbook = saved.value("workbook").toString(),
            .recentFiles = saved.value("recent_files").toStringList().mid(0, mostRecentFiles),
            .remote = saved.value("remote").toStringList(),
            .program = saved.value("program").toStringList(),
            .welcomed = word("welcomed") == "true",
            .lessonFolder = saved.value("lesson_folder").toString(),
            .finishedLessons = saved.value("finished_lessons").toStringList(),
            .lessonSteps = saved.value("lesson_steps").toMap(),
            .lessonMarks = saved.value("lesson_marks").toMap(),
            .geometry = saved.value("geometry").toByteArray()};
}

void Preferences::rememberWorkbook(const QString& path)
{
    workbook = path;
    if (canSaveSettings())
        QSettings(file(), QSettings::IniFormat).setValue("workbook", path);
}

void Preferences::save() const
{
    if (!canSaveSettings())
        return;
    QSettings saved(file(), QSettings::IniFormat);
    saved.setValue("version", formatVersion);
    saved.setValue("theme", qt(themeNames[theme]));
    saved.setValue("projector", projector);
    saved.setValue("device_panel", devicePanel);
    saved.setValue("lower_panels", lowerPanels);
    saved.setValue("left_panel", leftPanel);
    saved.setValue("run_on_change", runOnChange);
    saved.setValue("colour_by", qt(core::colourByNames[colourBy]));
    saved.setValue("recent_files", recentFiles);
    saved.setValue("remote", remote);
    saved.setValue("program", program);
    saved.setValue("welcomed", welcomed);
    saved.setValue("lesson_folder", lessonFolder);
    // Another window may have finished some since this one started.
    QStringList finished = saved.value("finished_lessons").toStringList() + finishedLessons;
    finished.removeDuplicates();
    saved.setValue("finished_lessons", finished);
    saved.setValue("lesson_steps", lessonSteps);
    saved.setValue("lesson_marks", lessonMarks);
    saved.setValue("geometry", geometry);
}

void Preferences::noteRecent(const QString& path)
{
    const QString absolute = QFileInfo(path).absoluteFilePath();
    recentFiles.removeAll(absolute);
    recentFiles.prepend(absolute);
    recentFiles = recentFiles.mid(0, mostRecentFiles);
}

} // namespace ui
