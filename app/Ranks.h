#pragma once
// A job with one `record` for each rank names its files by a pattern, in which %r stands for the
// rank and %p for the process's id.

#include "core/import/Open.h"

#include <QString>

#include <vector>

namespace app {

/// Empty outside mpirun, torchrun and srun.
QString ownRank();
/// Whether this is a rank, of a job that is not known to have just one.
bool hasOtherRanks();

/// Throws an Error for %r where there is no rank.
QString filledIn(const QString& pattern);

/// The files that such a job has left, in order of their numbers. Empty if the name is no pattern,
/// or is itself a file's. Throws an Error if none matches.
std::vector<core::RankFile> filesOfPattern(const QString& pattern);

} // namespace app
