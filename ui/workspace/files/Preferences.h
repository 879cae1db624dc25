#pragma once

#include "core/chart/model/Look.h"

#include <QStringList>
#include <QVariantMap>

namespace ui {

enum class ThemeChoice { Desktop, Light, Dark };

/// What the window remembers from one start to the next.
struct Preferences {
    ThemeChoice theme = ThemeChoice::Desktop;
    bool projector = false;
    bool devicePanel = true;
    bool lowerPanels = true;
    bool leftPanel = true;
    bool runOnChange = false;
    core::ColourBy colourBy = core::ColourBy::Kind;
    QString workbook{}; ///< the one to open at the start
    QStringList recentFiles{};
    QStringList
        remote{}; ///< the command and the worker's path, offered again and never run unasked
    /// The fields of its dialog, but for the environment, which may hold secrets.
    QStringList program{};
    bool welcomed = false;
    QString lessonFolder{}; ///< a lecturer's own lessons
    QStringList finishedLessons{};
    QVariantMap lessonSteps{}; ///< by id, the step that an unfinished lesson has reached
    QVariantMap lessonMarks{}; ///< by id: for each step, + for a right answer and - for a wrong one
    QByteArray geometry{};

    /// In the user's configuration folder.
    static QString file();
    /// Whatever is missing or damaged has its default.
    static Preferences load();
    void save() const;

    /// Saves this alone, at once, so that it outlasts a crash.
    void rememberWorkbook(const QString& path);
    void noteRecent(const QString& path);
};

} // namespace ui
