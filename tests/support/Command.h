#pragma once

#include <QCoreApplication>
#include <QJsonDocument>
#include <QProcess>

namespace test {

struct Outcome {
    int code;
    std::string out;
    std::string err;
    QJsonDocument json() const { return QJsonDocument::fromJson(QByteArray::fromStdString(out)); }
};

/// Runs a program of this build, with no display.
inline Outcome program(const QString& file, const QStringList& arguments, bool hideGpus)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        environment.remove(name);
    if (hideGpus)
        environment.insert("CUDA_VISIBLE_DEVICES", "-1");
    QProcess process;
    process.setProcessEnvironment(environment);
    process.start(QCoreApplication::applicationDirPath() + "/" + file, arguments);
    process.waitForFinished(120'000);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
            process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

inline Outcome streamscope(const QStringList& arguments, bool hideGpus = false)
{
    return program("streamscope", arguments, hideGpus);
}

} // namespace test
