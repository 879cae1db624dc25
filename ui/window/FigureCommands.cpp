#include "ui/window/FigureCommands.h"

#include "ui/Saving.h"
#include "ui/Widgets.h"
#include "ui/controls/SaveDialog.h"
#include "ui/export/Export.h"
#include "ui/export/ExportDialog.h"
#include "ui/panels/StackView.h"
#include "ui/timeline/TimelineView.h"
#include "ui/workspace/Workspace.h"

#include <QBuffer>
#include <QClipboard>
#include <QGuiApplication>

namespace ui {
namespace {

/// The workbook keeps the dialog's last choices under this key.
constexpr const char* lastPicture = "picture";

/// A large run has no critical path until it has been in view for a while.
PictureOptions withPaths(PictureOptions options, const core::Progress& progress)
{
    for (core::Panel& panel : options.panels)
        panel.chart = options.showsPath ? withFindings(panel.chart, progress) : panel.chart;
    return options;
}

/// Gives the figure its charts, and returns the first.
std::shared_ptr<const core::Chart> unpack(const Figure& kept, KeptFigure& figure,
                                          const core::Progress& progress)
{
    figure = figureFrom(kept.choices, kept.name);
    if (figure.sources.size() != kept.drawn.size())
        core::refuse("The figure " + kept.name.toStdString() + " is damaged. Keep it again.");
    auto drawn = kept.drawn.begin();
    return loadCharts(
        figure,
        [&](const QString&) {
            core::Trace trace = *drawn->trace;
            trace.markers = (drawn++)->markers;
            return trace;
        },
        progress);
}

PictureSubject subjectOf(const std::shared_ptr<const core::Chart>& first, const KeptFigure& figure)
{
    const std::vector<core::Panel>& panels = figure.options.panels;
    return {first,
            figure,
            {{"All GPU work", panels.empty() ? first->work : core::Stack::extentOf(panels)},
             {"As it was kept", figure.options.range}}};
}

} // namespace

FigureCommands::FigureCommands(Workspace& workspace, TimelineView& timeline, StackView& stack)
    : m_workspace(workspace), m_timeline(timeline), m_stack(stack)
{
}

void FigureCommands::copy(const SharedChart& chart, const PictureOptions& options)
{
    m_workspace.documents().produce(
        "Copying the picture",
        [chart, options,
         &messages = m_workspace.messages()](const core::Progress& progress) -> Job::Finish {
            const QImage image =
                Picture(*withFindings(chart, progress), withPaths(options, progress)).image();
            progress.throwIfCancelled();
            return [image, &messages] {
                QGuiApplication::clipboard()->setImage(image);
                messages.set(Channel::Outcome, "Copied the picture.");
            };
        });
}

PictureSubject FigureCommands::subjectInView() const
{
    const auto fileOf = [](const Run& run) {
        // A bundled recording's folder is another on the next computer.
        return run.markers != run.chart->trace->markers || run.edited ||
                       run.kind == RunKind::Recording
                   ? QString()
                   : run.path;
    };
    PictureSubject subject;
    if (m_stack.isVisible()) {
        subject.chart = m_stack.panels().front().chart;
        subject.times = {{"All of every run", core::Stack::extentOf(m_stack.panels())},
                         {"What is in view", m_stack.range()}};
        subject.figure.options.range = m_stack.range();
        subject.figure.options.look.colourBy = m_timeline.look().colourBy;
        subject.figure.options.panels = m_stack.panels();
        for (const Run* run : m_workspace.runs().onAxis())
            subject.figure.sources.push_back({fileOf(*run)});
        return subject;
    }
    const SharedChart chart = m_timeline.chart();
    const Run& run = *m_workspace.runs().current();
    const std::optional<core::Hit>& bar = m_timeline.selected();
    const std::optional<core::Span> measured = m_timeline.selectedRange();
    PictureOptions options{
        .range = measured ? core::rangeAround(*measured, chart->extent) : m_timeline.range(),
        .look = m_timeline.look(),
        .markers = m_timeline.markers(),
        .explained =
            bar && bar->record.source == core::Source::Operation ? bar->record.index : core::none};
    options.showsPath = options.look.spotlight.get() == &chart->diagnosis.path.records;
    options.look.spotlight = options.showsPath ? nullptr : options.look.spotlight;
    const bool isAsInFile =
        chart->trace == run.chart->trace && !chart->baseline.chosen && !chart->prediction;
    const bool hasPhases = chart->phases.areSeveral();
    subject.chart = chart;
    subject.figure.sources = {{isAsInFile ? fileOf(run) : "", hasPhases ? chart->phase : core::none,
                               chart->showsIdeal()}};
    subject.figure.options = std::move(options);
    subject.times = {
        {hasPhases ? qt(chart->phases.all[chart->phase].name) : "All GPU work", chart->work},
        {"The whole trace", chart->extent},
        {"What is in view", m_timeline.range()}};
    if (const auto selection = m_timeline.selectedSpan())
        subject.times.emplace_back("The selection", core::rangeAround(*selection, chart->extent));
    if (hasPhases)
        subject.times.emplace_back("All phases", chart->allWork);
    return subject;
}

void FigureCommands::askAbout(const PictureSubject& subject, std::size_t index)
{
    ExportDialog dialog(subject, m_timeline.window());
    // The dialog stays, for the same picture in another format.
    QObject::connect(&dialog, &ExportDialog::saveAsked, &dialog, [&] {
        const QString suffix = dialog.suffix();
        const QString path = askToSave(dialog, m_workspace.messages(), "Save the picture",
                                       {suffix.toUpper() + " (*." + suffix + ')'},
                                       fileStemOf(*subject.chart->trace));
        if (path.isEmpty())
            return;
        m_workspace.documents().write(path, [chart = subject.chart, options = dialog.options(),
                                             path](const core::Progress& progress) {
            exportChart(*withFindings(chart, progress), withPaths(options, progress), path,
                        progress);
        });
    });
    const Messages& messages = m_workspace.messages();
    QObject::connect(&messages, &Messages::changed, &dialog, [&] {
        dialog.say(
            (messages.text(Channel::FileError) + ' ' + messages.text(Channel::Outcome)).trimmed());
    });
    const int result = dialog.exec();
    const KeptFigure figure{subject.figure.sources, dialog.options()};
    QJsonObject choices = toJson(figure);
    choices["of_run"] = static_cast<int>(m_workspace.runs().current()->id);
    if (index == SIZE_MAX)
        m_workspace.workbook().setView(lastPicture, choices);
    if (result == ExportDialog::Copy)
        copy(subject.chart, figure.options);
    else if (result == ExportDialog::Keep)
        keep(subject.chart, figure, index);
}

void FigureCommands::exportPicture()
{
    PictureSubject subject = subjectInView();
    PictureOptions& options = subject.figure.options;
    options.setStyle(theme().isDark ? PictureStyle::Dark : PictureStyle::Light);
    if (const QJsonValue last = m_workspace.workbook().view(lastPicture); last.isObject()) {
        takeLayout(last.toObject(), options);
        // Another run's title would be wrong here.
        if (last["of_run"] != static_cast<int>(m_workspace.runs().current()->id))
            options.title = options.caption = {};
    }
    askAbout(subject);
}

void FigureCommands::copyPicture()
{
    PictureSubject subject = subjectInView();
    subject.figure.options.theme = theme();
    subject.figure.options.range = m_stack.isVisible() ? m_stack.range() : m_timeline.range();
    copy(subject.chart, subject.figure.options);
}

void FigureCommands::keep(const SharedChart& chart, const KeptFigure& figure, std::size_t index)
{
    const PictureOptions& options = figure.options;
    m_workspace.documents().produce(
        "Keeping the figure", [=, this](const core::Progress&) -> Job::Finish {
            Figure kept{qt(!options.title.empty() ? options.title
                           : options.panels.empty()
                               ? chart->summary.title
                               : core::formatCount(std::ssize(options.panels), "run")),
                        toJson(figure)};
            for (const core::Panel& panel :
                 options.panels.empty() ? std::vector{core::Panel{chart, "", {}, options.markers}}
                                        : options.panels) {
                const core::Comparison& baseline = panel.chart->baseline;
                kept.drawn.push_back({panel.chart->trace, panel.markers});
                if (!baseline.chosen)
                    continue;
                const auto compared = std::make_shared<core::Trace>(*panel.chart->trace);
                std::tie(compared->baseline, compared->baselineName) =
                    std::tie(baseline.trace, baseline.name);
                kept.drawn.back().trace = compared;
            }
            return [this, kept, index] {
                m_workspace.workbook().keepFigure(kept, index);
                m_workspace.messages().set(Channel::Outcome, "Kept under File > Figures.");
            };
        });
}

void FigureCommands::reopen(std::size_t index)
{
    m_workspace.documents().produce(
        "Opening the figure",
        [this, index, kept = m_workspace.workbook().figures().at(index)](
            const core::Progress& progress) -> Job::Finish {
            KeptFigure figure;
            const SharedChart first = unpack(kept, figure, progress);
            return [this, index, subject = subjectOf(first, figure)] {
                // The queue must go on behind the dialog.
                afterThisEvent(m_timeline, [=, this] { askAbout(subject, index); });
            };
        });
}

void FigureCommands::exportAll()
{
    const QString path = askToSave(m_timeline, m_workspace.messages(), "Export all figures",
                                   {"PDF (*.pdf)"}, "figures");
    if (path.isEmpty())
        return;
    m_workspace.documents().write(
        path, [path, all = m_workspace.workbook().figures()](const core::Progress& progress) {
            std::vector<SharedChart> charts;
            std::list<Picture> pictures;
            for (const Figure& kept : all) {
                KeptFigure figure;
                charts.push_back(unpack(kept, figure, progress));
                pictures.emplace_back(*charts.back(), figure.options);
            }
            QBuffer made;
            made.open(QBuffer::WriteOnly);
            Picture::writePdf(pictures, made);
            saveBytes(made.data(), path, progress);
        });
}

void FigureCommands::list(QMenu& menu)
{
    Workbook& workbook = m_workspace.workbook();
    qDeleteAll(menu.findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
    menu.clear();
    for (std::size_t i = 0; i < workbook.figures().size(); ++i) {
        QMenu* entry = menu.addMenu(QString("%1. ").arg(i + 1) +
                                    menuText(workbook.figures()[i].name.left(60)));
        entry->addAction("&Edit or export…", &menu, [this, i] { reopen(i); });
        if (i > 0)
            entry->addAction("Move &up", &menu, [&workbook, i] {
                const Figure above = workbook.figures()[i - 1];
                workbook.keepFigure(workbook.figures()[i], i - 1);
                workbook.keepFigure(above, i);
            });
        entry->addAction("&Remove", &menu, [&workbook, i] { workbook.removeFigure(i); });
    }
    if (workbook.figures().empty())
        menu.addAction("None yet. Keep one from Export picture.")->setEnabled(false);
    else
        menu.addAction("Export &all as one PDF…", &menu, [this] { exportAll(); });
}

void FigureCommands::openFile(const QString& path)
{
    m_workspace.documents().produce(
        "Opening " + QFileInfo(path).fileName(),
        [this, path](const core::Progress& progress) -> Job::Finish {
            KeptFigure figure = ui::openFigure(path);
            const SharedChart first = loadCharts(
                figure,
                [&](const QString& file) { return m_workspace.documents().read(file, progress); },
                progress);
            return [this, figure, first] {
                Runs& runs = m_workspace.runs();
                for (const Run& run : runs.all())
                    runs.setOnAxis(run.id, false);
                const std::vector<core::Panel>& panels = figure.options.panels;
                for (std::size_t i = 0; i < figure.sources.size(); ++i) {
                    const QString& file = figure.sources[i].file;
                    Run run{.kind = RunKind::File,
                            .chart = panels.empty() ? first : panels[i].chart,
                            .name = QFileInfo(file).fileName(),
                            .path = file,
                            .source = file};
                    if (!panels.empty()) {
                        run.givenName = qt(panels[i].name);
                        run.rows = panels[i].look;
                    }
                    runs.setOnAxis(runs.add(std::move(run)), !panels.empty());
                }
                const PictureSubject subject = subjectOf(first, figure);
                // The queue must go on behind the dialog.
                afterThisEvent(m_timeline, [this, subject] { askAbout(subject); });
            };
        });
}

} // namespace ui
