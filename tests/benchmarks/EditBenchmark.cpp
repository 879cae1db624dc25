// Records plain programs before and after a change, and compares the what-if of the first with the
// second. It needs a GPU, and python3 with PyTorch and CuPy for their pairs.

#include "app/WorkerClient.h"
#include "core/formats/ProfileFile.h"
#include "core/whatif/ChangeText.h"
#include "core/whatif/WhatIf.h"
#include "tests/support/EditPairs.h"
#include "tests/support/EditableScripts.h"
#include "tests/support/Fidelity.h"
#include "ui/ProfileFiles.h"

#include <CLI/CLI.hpp>
#include <QCoreApplication>
#include <QProcess>
#include <QTemporaryDir>

#include <fstream>

namespace {

using namespace core;

QStringList wordsOf(const std::string& text)
{
    return QString::fromStdString(text).split(' ', Qt::SkipEmptyParts);
}

/// A file that is there already is used as it is.
Trace recorded(test::Editable program, const std::string& options, const std::string& path)
{
    const QString bin = QCoreApplication::applicationDirPath();
    const QString subject = bin + "/streamscope-test-subject";
    const std::array<QStringList, 4> commands{{{subject, "editable-pipeline"},
                                               {subject, "editable-kernels"},
                                               {"python3", "-c", test::editableTorch},
                                               {"python3", "-c", test::editableCupy}}};
    if (!std::filesystem::exists(path)) {
        QProcess process;
        process.start(bin + "/streamscope",
                      QStringList{"record", "-o", QString::fromStdString(path), "--"} +
                          commands.at(static_cast<std::size_t>(program)) + wordsOf(options));
        if (!process.waitForFinished(-1) || process.exitCode() != 0)
            refuse(process.readAllStandardError().trimmed().right(300).toStdString());
    }
    return openTrace(path);
}

/// First start to last end of the GPU's work in a range called "timed"; the median of those.
double timedSpan(const Trace& trace)
{
    std::vector<double> spans;
    for (const HostCall& range : trace.ranges) {
        Span work{range.end, range.start};
        for (const Operation& op : trace.operations) {
            if (op.call != none && trace.calls[op.call].start >= range.start &&
                trace.calls[op.call].start <= range.end)
                work = {std::min(work.start, op.start), std::max(work.end, op.end)};
        }
        if (trace.names[range.name] == "timed")
            spans.push_back(static_cast<double>(work.end - work.start));
    }
    if (spans.empty())
        refuse("It has no timed range.");
    return test::percentile(spans, 0.5);
}

double predicted(const Trace& before, const std::string& edits)
{
    std::vector<std::string> arguments;
    for (const QString& word : wordsOf(edits))
        arguments.push_back(word.toStdString());
    return timedSpan(
        *whatIf(WhatIfBase(std::make_shared<const Trace>(before)), parseChanges(arguments)).trace);
}

void compare(unsigned seed, const std::string& folder, const ui::SharedProfile& calibration)
{
    std::array<std::vector<double>, 2> errors;
    fmt::print("{:<28}{:>10}{:>10}{:>18}{:>18}\n", "", "before", "after", "predicted",
               "calibrated");
    const auto shown = [](double time) { return formatDuration(std::llround(time)); };
    for (int number = 0; const test::EditPair& pair : test::EditPairs(seed).all()) {
        const std::string stem = fmt::format("{}/{}-{:02}", folder, seed, ++number);
        try {
            Trace before = recorded(pair.program, pair.before, stem + "-before.sstrace.gz");
            const double after = timedSpan(recorded(pair.program, pair.before + ' ' + pair.change,
                                                    stem + "-after.sstrace.gz"));
            std::string line = fmt::format("{:<28}{:>10}{:>10}", pair.name,
                                           shown(timedSpan(before)), shown(after));
            for (std::vector<double>& kind : errors) {
                const double time = predicted(before, pair.edits);
                kind.push_back(100 * std::abs(time / after - 1));
                line += fmt::format("{:>10}{:+7.1f}%", shown(time), 100 * (time / after - 1));
                before.references[0] = {calibration, true};
            }
            fmt::print("{}\n", line);
        } catch (const Error& error) {
            fmt::print("{:<28}left out: {}\n", pair.name, error.what());
        }
    }
    for (const char* kind = "With no calibration"; const std::vector<double>& found : errors) {
        if (!found.empty())
            fmt::print("{}, {} pairs: median {:.1f}%, 90th percentile {:.1f}% (target 5 and 15)\n",
                       std::exchange(kind, "Calibrated"), found.size(),
                       test::percentile(found, 0.5), test::percentile(found, 0.9));
    }
}

} // namespace

int main(int argc, char** argv)
try {
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    const QCoreApplication application(argc, argv);
    const QTemporaryDir scratch;
    unsigned seed = std::random_device()();
    std::string folder = scratch.path().toStdString();
    CLI::App options("Checks what-ifs of plain programs against this computer's GPU.");
    options.add_option("--seed", seed, "Chooses the sizes; a new one unless given");
    options
        .add_option("--keep", folder,
                    "Save the recordings here. Those that it has already need no GPU")
        ->check(CLI::ExistingDirectory);
    CLI11_PARSE(options, argc, argv);

    const std::string profile = fmt::format("{}/{}-profile.json", folder, seed);
    if (!std::filesystem::exists(profile)) {
        const ui::SharedProfile measured = app::WorkerClient().ask({.calibrate = true}).profile;
        std::ofstream(profile) << profileText(*measured);
    }
    const auto calibration =
        std::make_shared<const Profile>(ui::openProfiles(QString::fromStdString(profile)).front());
    fmt::print("{}, seed {}\n", calibration->device.name, seed);
    compare(seed, folder, calibration);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
