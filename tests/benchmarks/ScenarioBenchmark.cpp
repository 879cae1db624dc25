// How soon a keystroke in the editor is drawn, and on a GPU how near the predictions of random
// scenarios come to their runs.

#include "app/WorkerClient.h"
#include "core/scenario/Assist.h"
#include "core/trace/Activity.h"
#include "tests/support/Fidelity.h"
#include "tests/support/FreshHome.h"
#include "tests/support/Scenarios.h"
#include "tests/support/WindowDriver.h"
#include "ui/Saving.h"
#include "ui/scenario/ScenarioEditor.h"

#include <CLI/CLI.hpp>
#include <QElapsedTimer>

namespace {

using namespace core;

/// From the key to a painted chart of the new text.
void timeKeystrokes(test::WindowDriver& ui, const char* name, const std::string& text)
{
    constexpr int keystrokes = 40;
    constexpr double targetMs = 50;
    ui.workspace.scenario().load(text + "last: kernel 1ms share=1", name);
    ui.settle();
    auto& editor = ui.find<ui::ScenarioEditor>();
    editor.moveCursor(QTextCursor::End);
    std::vector<double> times;
    for (int key = 0; key < keystrokes; ++key) {
        const Chart* before = ui.window.chart();
        QElapsedTimer timer;
        timer.start();
        QTest::keyClick(&editor, key % 2 == 0 ? Qt::Key_Percent : Qt::Key_Backspace);
        while (ui.window.chart() == before)
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        ui.window.repaint();
        times.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
        ui.settle();
    }
    fmt::print("{:<20}{:>8} operations: median {:5.1f} ms, 90th percentile {:5.1f} ms, which is "
               "{:.2f} of the target\n",
               name, ui.window.chart()->trace->operations.size(), test::percentile(times, 0.5),
               test::percentile(times, 0.9), test::percentile(times, 0.9) / targetMs);
}

void timeEditor()
{
    test::WindowDriver ui(test::noDriver);
    const auto looped = [](int turns) {
        return fmt::format(
            "for i in {}\n s[i%4]: upload 1MB\n s[i%4]: kernel 100us\n s[i%4]: download 1MB\nend\n",
            turns);
    };
    std::string flat;
    for (int line = 0; line < 500; ++line)
        flat += fmt::format("s[{}]: {}\n", line % 7, line % 3 == 0 ? "kernel 100us" : "upload 1MB");
    timeKeystrokes(ui, "The first template", std::string(scenario::templates().front().text));
    timeKeystrokes(ui, "500 lines", flat);
    timeKeystrokes(ui, "A loop of 300", looped(300));
    timeKeystrokes(ui, "A loop of 3,000", looped(3000));
}

void compareWithRuns(unsigned seed, unsigned count, const std::string& folder)
{
    app::WorkerClient worker;
    const ui::SharedProfile profile = worker.ask({.calibrate = true}).profile;
    fmt::print("{}, seed {}\n", profile->device.name, seed);
    if (!folder.empty())
        ui::saveProfile(*profile, QString::fromStdString(folder + "/profile.json"));
    std::vector<double> errors;
    for (unsigned number = seed; number - seed < count; ++number) {
        const std::string text = test::RandomScenario(number).text();
        const auto expected =
            static_cast<double>(gpuSpan(test::predicted(text, *profile)).length());
        const auto run =
            worker
                .ask(requestFor(scenarioWorkload(text, fmt::format("seed {}", number)), {}, 0, {}))
                .trace;
        const double error = 100 * (expected / static_cast<double>(gpuSpan(*run).length()) - 1);
        errors.push_back(std::abs(error));
        fmt::print("{:>12}{:>10}{:+7.1f}%\n", number, formatDuration(gpuSpan(*run).length()),
                   error);
        if (!folder.empty())
            ui::saveTrace(*run,
                          QString::fromStdString(fmt::format("{}/{}.sstrace.gz", folder, number)));
    }

    fmt::print("{} scenarios: median {:.1f}%, 90th percentile {:.1f}% (target 3 and 10)\n",
               errors.size(), test::percentile(errors, 0.5), test::percentile(errors, 0.9));
}

} // namespace

int main(int argc, char** argv)
try {
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    unsigned seed = std::random_device()();
    unsigned count = 100;
    bool withoutGpu = false;
    std::string folder;
    CLI::App options("Times the scenario editor, or checks predictions of scenarios against this "
                     "computer's GPU.");
    options.add_option("--seed", seed, "Of the first scenario; a new one unless given");
    options.add_option("--count", count, "How many scenarios")->check(CLI::PositiveNumber);
    options.add_option("--keep", folder, "Save the runs and the profile here")
        ->check(CLI::ExistingDirectory);
    options.add_flag("--no-gpu", withoutGpu, "Time the editor instead");
    CLI11_PARSE(options, argc, argv);

    const QTemporaryDir scratch;
    const test::FreshHome home(scratch);
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    ui::applyTheme(ui::Theme::light());
    withoutGpu ? timeEditor() : compareWithRuns(seed, count, folder);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
