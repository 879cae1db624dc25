#pragma once
// What several commands share.

#include "app/Commands.h"
#include "core/report/Report.h"
#include "core/workload/Workload.h"
#include "ui/Services.h"
#include "ui/Theme.h"

#include <QFile>
#include <QGuiApplication>
#include <QLoggingCategory>
#include <filesystem>

namespace app {

/// Qt gets no arguments of ours: it would take some, such as -style, for its own.
template <typename Application>
Application startQt()
{
    // Newer releases of Qt find the program's folder, and so its other parts, by this name.
    static std::string name = std::filesystem::read_symlink("/proc/self/exe");
    static std::array<char*, 2> arguments{name.data(), nullptr};
    static int count = 1;
    return Application(count, arguments.data());
}

/// For commands that draw, with no display. Qt's remarks on the desktop's set-up do not bear on
/// them.
inline QGuiApplication startOffscreen()
{
    ui::prepareFonts();
    qputenv("QT_QPA_PLATFORM", "offscreen");
    QLoggingCategory::setFilterRules("default.warning=false");
    return startQt<QGuiApplication>();
}

inline QString qtPath(const std::string& path)
{
    return QFile::decodeName(path.c_str());
}

inline std::string recordingName(const Arguments& arguments)
{
    return arguments.output.empty() ? "trace.sstrace" : arguments.output;
}

/// To standard output. A failure is reported when the command ends, so it still writes its files.
void print(std::string_view text);
/// Whether the name asks for a picture, a page, data or source code, and not for a trace.
bool isExportName(const QString& path);
/// With what drawing needs, if -o asks for that.
std::shared_ptr<QCoreApplication> startForOutput(const Arguments& arguments);
/// Writes what -o asks for, if anything.
void saveResult(const std::shared_ptr<const core::Trace>& trace, const Arguments& arguments);

/// Splits "KEY=VALUE". `example` shows the option's use, for the error.
std::pair<std::string, std::string> splitAssignment(const std::string& assignment,
                                                    std::string_view example);
/// A built-in one by its id, or the scenario in a file.
core::Workload namedWorkload(const std::string& name);
/// The one that --baseline names, or else the trace's own.
core::Comparison baselineFor(const core::Trace& trace, const Arguments& arguments);
/// The trace in the file; for a scenario, its prediction.
core::Trace inputTrace(const std::string& file, const Arguments& arguments);
/// The GPU that `predict` would predict for.
core::Profile targetProfile(const Arguments& arguments);
core::Settings settingsFrom(const core::Workload& workload, const Arguments& arguments);
/// Passes a program's output on. Ctrl+C stops the program, and its trace is still kept.
ui::ProgramWatch watchFromTerminal(std::FILE* output);
/// A log gets only the waits for another machine, which can be long.
core::Progress stagesOnStandardError();
/// Prints the report, and on standard error each check that failed.
ExitCode judge(const core::Report& report, const Arguments& arguments);
/// The same, of the part of the trace that the arguments choose.
ExitCode judge(const core::Trace& trace, const Arguments& arguments);
/// The bundled profile or the file that --profile names.
core::Profile namedProfile(const Arguments& arguments);

} // namespace app
