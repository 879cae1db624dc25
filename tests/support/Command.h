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

/// Runs the real program, with no display.
inline Outcome streamscope(const QStringList& arguments, bool hideGpus = false)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        environment.remove(name);
    if (hideGpus)
        environment.insert("CUDA_VISIBLE_DEVICES", "-1");
    QProcess process;
    process.setProcessEnvironment(environment);
    process.start(QCoreApplication::applicationDirPath() + "/streamscope", arguments);
    process.waitForFinished(120'000);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
            process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

} // namespace test
