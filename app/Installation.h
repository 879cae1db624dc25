#pragma once

// Where the program's other parts are. The build folder and the package have the same layout.

#include <QCoreApplication>
#include <QDir>

namespace app {

inline QString workerProgram()
{
    return QCoreApplication::applicationDirPath() + "/streamscope-worker";
}

inline QString tracerLibrary()
{
    return QDir::cleanPath(QCoreApplication::applicationDirPath() +
                           "/../lib/libstreamscope-tracer.so");
}

inline constexpr const char* builtWithoutCuda =
    "This copy of Streamscope was built without CUDA. To add GPU runs, install the CUDA toolkit "
    "(12 or 13, with CUPTI), put nvcc on the PATH and build again.";

inline QString recordingsFolder()
{
    return QCoreApplication::applicationDirPath() + "/../share/streamscope/recordings";
}

} // namespace app
