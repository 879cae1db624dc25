#pragma once
// The readers of other tools' traces. Each throws an Error that leaves naming the file to its
// caller.

#include "core/formats/InputFile.h"
#include "core/import/Database.h"
#include "core/trace/TraceBuilder.h"

namespace core {

inline constexpr int deepestJson = 64;

Trace importNvprof(Database& database);
Trace importNsys(Database& database);
Trace importKineto(InputFile& file, const Progress& progress);
/// nvprof's or nsys's GPU trace, also after a spreadsheet saved it again.
Trace importCsv(std::string_view text, const Progress& progress);
bool hasCsvHeader(std::string_view text);

} // namespace core
