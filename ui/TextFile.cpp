#include "ui/TextFile.h"

#include "core/base/Error.h"
#include "core/base/Units.h"

#include <QFile>
#include <QTextStream>
#include <fmt/format.h>

namespace ui {

std::string readText(const QString& path, std::int64_t mostBytes, const char* kind)
{
    QFile file(path);
    const std::string name = core::printable(path.toStdString(), 400);
    if (!file.open(QFile::ReadOnly))
        core::refuse(fmt::format("Cannot open the {} {}. {}.", kind, name,
                                 file.errorString().toStdString()));
    const QByteArray bytes = file.read(mostBytes + 1);
    if (bytes.size() > mostBytes)
        core::refuse(fmt::format("{} is over {}, the limit for a {}. Choose another file.", name,
                                 core::formatBytes(mostBytes), kind));
    return QTextStream(bytes).readAll().toStdString();
}

} // namespace ui
