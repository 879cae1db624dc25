#include "ui/workspace/files/SourceFiles.h"

#include "core/base/Units.h"
#include "ui/Text.h"
#include "ui/TextFile.h"

#include <QDir>

namespace ui {

std::vector<std::string> linesOfSource(const QString& name, QStringList folders,
                                       const core::Progress& progress)
{
    constexpr qsizetype mostFolders = 2000;
    constexpr std::int64_t largestSource = 512 * core::KiB;
    folders << QDir::currentPath();
    for (qsizetype next = 0; next < std::min(folders.size(), mostFolders); ++next) {
        progress.throwIfCancelled();
        const QDir folder(folders[next]);
        if (QFileInfo(folder, name).isFile()) {
            std::vector<std::string> lines;
            for (QString line :
                 qt(readText(folder.filePath(name), largestSource, "source file")).split('\n'))
                lines.push_back(
                    core::printable(line.remove('\r').replace('\t', "    ").toStdString(), 400));
            return lines;
        }
        for (const QString& inner :
             folder.entryList(QDir::Dirs | QDir::NoDotAndDotDot | QDir::NoSymLinks))
            folders << folder.filePath(inner);
    }
    return {"// " + name.toStdString() +
            " is not in the trace's folder or the current one. Put it there to see its lines."};
}

} // namespace ui
