#pragma once

// The commands, once their arguments are parsed. Each returns its exit code or throws an Error.

#include "core/formats/ProgramSpec.h"
#include "core/lesson/Questions.h"
#include "core/report/Grading.h"

#include <vector>

namespace app {

enum ExitCode : int { Done = 0, CheckFailed = 1, BadInput = 2, NoGpu = 3, RunFailed = 4 };

// There is only one, so its fields are grouped by command and not by size.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding)
struct Arguments {
    std::string file;
    std::vector<std::string> files; ///< for the commands that take several
    std::string baseline;
    std::string output;
    bool json = false;
    std::string workload;
    std::string streams;
    std::vector<std::string> assignments;
    int device = 0;
    core::Remote remote;
    std::string lessonFolder;
    std::string handout;
    std::string profile;
    std::vector<std::string> hardware;
    std::vector<std::string> varied;
    std::vector<std::string> fixes;
    std::vector<std::string> edits;
    bool savedEdits = false;
    bool bestPlan = false;
    bool assumesIndependence = false;
    bool worth = false;
    bool calibrate = false;
    bool strict = false;
    core::ProgramSpec program;
    std::optional<int> phase; ///< from 1
    std::optional<std::string> range;
    std::string from;
    std::string to;

    core::Standard standard;

    std::string size;
    std::string style;
    std::string colourBy;
    bool trueTime = false;
    std::vector<std::string> rows;
    bool withoutBaseline = false;
    bool withIdeal = false;
    bool oneStep = false;

    std::string preset;
    std::optional<int> typeSize; ///< percent
    std::string title;
    std::string caption;
    std::vector<std::string> labels;
    std::vector<std::string> hidden;
    std::string search;
    std::optional<std::uint32_t> explained; ///< an operation, from 1
    bool showsPath = false;
    bool isBlank = false;
    bool isPlayback = false;

    bool withoutAnswers = false;
    std::string key;
    core::Paper paper;
    std::vector<std::string> topics;
    std::string puzzle;
    bool ofCalls = false;
};

ExitCode exitCodeFor(core::Fault fault);
/// Throws an Error if the output is one of the inputs, by any name.
void refuseToReplaceInputs(const Arguments& arguments);

ExitCode listWorkloads(const Arguments& arguments);
ExitCode listDevices(const Arguments& arguments);
ExitCode runWorkload(const Arguments& arguments);
ExitCode predictWorkload(const Arguments& arguments);
ExitCode sweepWorkload(const Arguments& arguments);
ExitCode recordExamples(const Arguments& arguments);
/// Returns the program's own exit code.
ExitCode record(const Arguments& arguments);
ExitCode check(const Arguments& arguments);
ExitCode tryCures(const Arguments& arguments);
ExitCode serveRecording(const Arguments& arguments);
ExitCode report(const Arguments& arguments);
ExitCode whatIf(const Arguments& arguments);
ExitCode exportFile(const Arguments& arguments);
ExitCode listLessons(const Arguments& arguments);
ExitCode writeSite(const Arguments& arguments);
ExitCode writeExam(const Arguments& arguments);
ExitCode showWindow(const Arguments& arguments);

} // namespace app
