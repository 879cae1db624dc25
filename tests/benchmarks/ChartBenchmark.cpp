// Times the start, a slider and full frames of the timeline, and weighs a chart. It needs no GPU.

#include "app/Services.h"
#include "app/WorkerThread.h"
#include "core/chart/details/Table.h"
#include "core/trace/TraceBuilder.h"
#include "tests/support/LargeTraces.h"
#include "tests/support/WindowParts.h"
#include "ui/export/Picture.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/MainWindow.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QKeyEvent>
#include <QPainter>
#include <QSlider>
#include <QTabWidget>
#include <QTemporaryDir>
#include <fmt/format.h>
#include <malloc.h>

#include <random>

namespace {

using core::Nanos;

double heapBytes()
{
    const auto heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

double millisecondsOf(const std::function<void()>& work)
{
    QElapsedTimer timer;
    timer.start();
    work();
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

/// The yardstick: one row drawn the plain way, with a rectangle for each operation.
double plainFrame(const core::Chart& chart)
{
    QImage image(1920, 1080, QImage::Format_RGB32);
    QPainter painter(&image);
    const core::Viewport view{chart.extent, 0, 1920};
    return millisecondsOf([&] {
        for (const core::Operation& op : chart.trace->operations)
            painter.fillRect(QRectF(view.x(op.start), 0, 1, 24), Qt::blue);
    });
}

void measure(std::uint32_t operations, int target)
{
    const double before = heapBytes();
    const auto trace = std::make_shared<const core::Trace>(test::largePipeline(operations));
    std::shared_ptr<const core::Chart> chart;
    const double building = millisecondsOf([&] {
        chart = core::makeChart(trace, {}, {}, {}, {.mostJudgedAtOnce = core::judgedInABlink});
    });
    const double judging = millisecondsOf([&] { chart = withFindings(chart); });
    fmt::print("{} operations and as many calls\n  memory: {:.0f} bytes per record (target 120); "
               "rows built in {:.0f} ms; findings follow in {:.0f} ms, {:.2f} times as long "
               "(target 1.5)\n",
               core::formatCount(operations), (heapBytes() - before) / (2.0 * operations), building,
               judging, judging / building);

    ui::Selection selection;
    ui::TimelineView view(selection);
    view.resize(1920, 1080);
    view.setChart(chart, {});
    view.show();
    QApplication::processEvents();
    std::vector<double> frames;
    for (const double x : {500, 1000, 1500}) {
        view.setPointer(core::Point{x, 300});
        view.setRange(chart->extent);
        while (view.range().length() > 10'000) {
            view.zoom(1.3);
            frames.push_back(millisecondsOf([&] { view.viewport()->repaint(); }));
        }
    }
    std::ranges::sort(frames);
    fmt::print(
        "  {} frames: median {:.1f} ms, 95th percentile {:.1f} ms, worst {:.1f} ms (target {})\n",
        frames.size(), frames[frames.size() / 2], frames[frames.size() * 95 / 100], frames.back(),
        target);
    fmt::print("  a rectangle for each operation takes {:.0f} times the worst frame\n",
               plainFrame(*chart) / frames.back());
    fmt::print("  table sorted by duration in {:.0f} ms; SVG of {}\n",
               millisecondsOf([&] { sortedRows(operationsTable(*chart), {4}); }),
               core::formatBytes(ui::Picture(*chart, {.range = chart->work}).svg().size()));
    if (const QString picture = qEnvironmentVariable("STREAMSCOPE_SCREENSHOT");
        !picture.isEmpty()) {
        view.zoomTo({0, chart->extent.end / 100});
        view.grab().save(picture);
    }
}

/// In a process of its own, so that loading the libraries counts.
void timeTheStart()
{
    std::vector<double> times(7);
    for (double& time : times) {
        QProcess child;
        time = millisecondsOf([&] {
            child.start(QCoreApplication::applicationFilePath(), {"--start"});
            child.waitForReadyRead();
        });
        if (!child.waitForFinished() || child.exitCode() != 0)
            throw std::runtime_error("the window did not start");
    }
    std::ranges::sort(times);
    fmt::print("From starting to a painted chart: median {:.0f} ms (target 500)\n", times[3]);
}

void paintNextChart(ui::MainWindow& window, const core::Chart* old)
{
    while (window.chart() == old)
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QApplication::processEvents();
}

void timeTheSlider(ui::MainWindow& window, const char* name, const char* what)
{
    auto* slider = &test::part<QSlider>(window, name);
    std::vector<double> times(100);
    for (int step = 0; double& time : times) {
        const core::Chart* old = window.chart();
        QKeyEvent press(QEvent::KeyPress, step++ % 10 < 5 ? Qt::Key_Right : Qt::Key_Left, {});
        time = millisecondsOf([&] {
            QApplication::sendEvent(slider, &press);
            paintNextChart(window, old);
        });
    }
    std::ranges::sort(times);
    fmt::print("From a slider's step to {}: median {:.1f} ms, 90th percentile {:.1f} ms\n", what,
               times[50], times[90]);
}

void useTheWindow(bool onlyStart)
{
    const auto noGpu = [](const auto&, const auto&) -> core::Reply {
        throw core::Error(core::Fault::NoDriver, "No driver.");
    };
    app::WorkerThread worker;
    ui::Workspace workspace(app::windowServices(onlyStart ? ui::Backend(std::ref(worker)) : noGpu),
                            app::recordingsFolder());
    ui::MainWindow window(workspace);
    workspace.start();
    window.show();
    paintNextChart(window, nullptr);
    if (onlyStart) {
        window.repaint();
        std::puts("Painted.");
        std::fflush(stdout);
        return;
    }
    while (window.isBusy())
        QApplication::processEvents();
    timeTheSlider(window, "streams-slider", "a painted prediction");

    test::part<QTabWidget>(window, "right-side").setCurrentIndex(2);
    for (const auto& [what, make] :
         {std::pair("the what-if of a pipeline of 10,000 operations (target 50)",
                    &test::largePipeline),
          {"that of a training loop of as many, with three faults", &test::largeLoop}}) {
        workspace.runs().add({ui::RunKind::File,
                              core::makeChart(std::make_shared<const core::Trace>(make(10'000)))});
        workspace.whatIfs().put({.kind = core::ChangeKind::KernelTime, .factor = 0.5});
        while (window.isBusy())
            QApplication::processEvents();
        timeTheSlider(window, "kernel-time-slider", what);
    }
}

} // namespace

int main(int argc, char** argv)
try {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QTemporaryDir home;
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_CACHE_HOME"})
        qputenv(variable, QFile::encodeName(home.path()));
    const QApplication application(argc, argv);
    ui::applyTheme(ui::Theme::light());
    if (argc > 1 && std::string_view(argv[1]) == "--start") {
        useTheWindow(true);
        return 0;
    }
    timeTheStart();
    useTheWindow(false);
    std::fflush(stdout);
    if (argc > 1 && std::string_view(argv[1]) == "--quick")
        return 0;
    measure(1'000'000, 16);
    measure(10'000'000, 16);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
