#include "ui/TextFile.h"

#include "core/input/InputFile.h"

#include <QFile>
#include <fmt/format.h>

namespace ui {

std::string readText(const QString& path, std::int64_t mostBytes, const char* kind)
try {
    const core::Progress progress;
    return core::InputFile(QFile::encodeName(path).toStdString(), progress).wholeText(mostBytes);
} catch (const core::Error& error) {
    core::refuse(fmt::format("Cannot open the {} {}. {}", kind,
                             core::printable(path.toStdString(), 400), error.what()));
}

} // namespace ui
