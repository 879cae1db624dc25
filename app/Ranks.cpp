#include "app/Ranks.h"

#include "core/base/Error.h"
#include "core/base/Units.h"
#include "core/records/Injection.h"

#include <QCoreApplication>
#include <QDir>
#include <QRegularExpression>

namespace app {

QString ownRank()
{
    for (const char* name : core::injection::rankVariables) {
        bool isNumber = false;
        if (const int rank = qEnvironmentVariableIntValue(name, &isNumber); isNumber && rank >= 0)
            return QString::number(rank);
    }
    return {};
}

bool hasOtherRanks()
{
    const auto valueOf = [](const char* name) { return qEnvironmentVariableIntValue(name); };
    // A step may have fewer tasks than its job.
    const char* slurm =
        qEnvironmentVariableIsSet("SLURM_STEP_NUM_TASKS") ? "SLURM_STEP_NUM_TASKS" : "SLURM_NTASKS";
    const int size = std::max({valueOf("WORLD_SIZE"), valueOf("OMPI_COMM_WORLD_SIZE"),
                               valueOf("PMI_SIZE"), valueOf(slurm)});
    return !ownRank().isEmpty() && (ownRank() != "0" || size != 1);
}

QString filledIn(const QString& pattern)
{
    const qsizetype slash = pattern.lastIndexOf('/') + 1;
    QString name = pattern.mid(slash);
    if (name.contains("%r") && ownRank().isEmpty())
        core::refuse("-o has %r for the rank, but this is no rank of a job. Put mpirun, torchrun "
                     "or srun before 'streamscope record', or use %p.");
    return pattern.left(slash) +
           name.replace("%r", ownRank())
               .replace("%p", QString::number(QCoreApplication::applicationPid()));
}

std::vector<core::RankFile> filesOfPattern(const QString& pattern)
{
    const QFileInfo given(pattern);
    if (given.exists() || !given.fileName().contains(QRegularExpression("%[rp]")))
        return {};
    const QRegularExpression matching(
        QRegularExpression::anchoredPattern(QRegularExpression::escape(given.fileName())
                                                .replace(R"(\%r)", "([0-9]+)")
                                                .replace(R"(\%p)", "[0-9]+")));
    QStringList files = given.dir().entryList(QDir::Files).filter(matching);
    if (files.isEmpty())
        core::refuse("No file matches " + core::printable(pattern.toStdString(), 400) +
                     ". Give the pattern that 'record -o' was given.");
    std::ranges::sort(files, {}, [](const QString& name) { return std::pair(name.size(), name); });
    std::vector<core::RankFile> paths;
    for (const QString& file : std::as_const(files)) {
        bool hasRank = false;
        const std::uint32_t rank = matching.match(file).captured(1).toUInt(&hasRank);
        paths.push_back({QFile::encodeName(given.dir().filePath(file)).toStdString(),
                         hasRank ? std::optional(rank) : std::nullopt});
    }
    return paths;
}

} // namespace app
