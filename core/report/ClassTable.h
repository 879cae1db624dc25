#pragma once
// The reports of many files as one table.

#include "core/report/Grading.h"

namespace core {

struct ClassRow {
    std::string file;
    std::optional<Origin> origin{}; ///< empty if the file could not be read or judged
    std::string gpu{};
    Nanos time = 0;
    double overlap = 0; ///< a share
    std::optional<double> speedUp{};
    std::string problem{}; ///< the first one's cause
    std::string problemTitle{};
    std::vector<std::string> failures{};
    std::vector<std::string> warnings{};
    std::string json{};          ///< the whole report
    bool isChecked = false;      ///< for races, with an outcome
    std::size_t fingerprint = 0; ///< 0 if it has none

    bool passes() const { return failures.empty(); }
};

ClassRow classRow(std::string file, const Report& report, const Standard& standard, bool withJson);
/// With a warning if it is a copy of an earlier one.
void addRow(ClassRow row, std::vector<ClassRow>& rows);

using ClassCells = std::array<std::string, 9>;
ClassCells classHeadings();
ClassCells classCells(const ClassRow& row);
/// Why it failed, and its warnings.
std::string remarksOf(const ClassRow& row);
/// "3 of 5 passed."
std::string classTally(std::span<const ClassRow> rows);

std::string classText(std::span<const ClassRow> rows);
std::string classCsv(std::span<const ClassRow> rows);
/// A list of the single reports, each with its file and its outcome.
std::string classJson(std::span<const ClassRow> rows);

} // namespace core
