#pragma once

// Where the program's other parts are. The build folder and the package have the same layout.

#include <QCoreApplication>

namespace app {

inline QString workerProgram()
{
    return QCoreApplication::applicationDirPath() + "/streamscope-worker";
}

inline QString recordingsFolder()
{
    return QCoreApplication::applicationDirPath() + "/../share/streamscope/recordings";
}

} // namespace app
