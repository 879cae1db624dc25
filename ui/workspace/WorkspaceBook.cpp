// The Workspace as a Book, and back.

#include "core/calibration/HardwareEdits.h"
#include "ui/Text.h"
#include "ui/workspace/Workspace.h"
#include "ui/workspace/runs/Charts.h"

namespace ui {

void Workspace::connectWorkbook()
{
    const auto touch = [this] { m_workbook.touch(); };
    connect(&m_runs, &Runs::added, this, touch);
    connect(&m_runs, &Runs::edited, this, touch);
    connect(&m_runs, &Runs::arranged, this, touch);
    connect(&m_runs, &Runs::baselineChanged, this, touch);
    connect(&m_comparer, &Comparer::shownChanged, this, touch);
    connect(&m_scenario, &ScenarioDocument::stateChanged, this, touch);
    connect(&m_experiment, &Experiment::edited, this, touch);
    connect(&m_predictor, &Predictor::profileChanged, this, touch);
    connect(&m_workbook, &Workbook::opened, this, &Workspace::take);
    connect(&m_documents, &Documents::workbookAsked, &m_workbook, &Workbook::open);
}

Book Workspace::snapshot() const
{
    const auto placeOf = [this](const Run* run) -> std::optional<std::size_t> {
        return run == nullptr ? std::nullopt
                              : std::optional(static_cast<std::size_t>(run - m_runs.all().data()));
    };
    const bool isEdited = m_predictor.profile() != m_predictor.unedited();
    return {.runs = m_runs.all(),
            .current = placeOf(m_runs.current()),
            .baseline = placeOf(m_runs.baseline()),
            .showsAxis = m_runs.showsAxis(),
            .phase = m_comparer.phase(),
            .workload = m_scenario.isOpen() ? "" : m_experiment.workload().id,
            .settings = m_scenario.isOpen() ? core::Settings() : m_experiment.settings(),
            .scenarios = m_scenario.texts(),
            .gpu = m_predictor.isChosen() || isEdited ? m_predictor.unedited() : nullptr,
            .hardware = isEdited ? hardwareSettings(*m_predictor.profile()) : core::Settings()};
}

void Workspace::take(const Book& book, bool keepsWork)
{
    // Whatever the user has begun while the last workbook was read keeps the chart and the form.
    const bool hasBegun = keepsWork && (m_runs.current() != nullptr || m_task.isBusy() ||
                                        m_player.lesson() || m_scenario.isOpen());
    if (!keepsWork) {
        m_lab.cancel();
        m_predictor.cancel();
        if (m_player.lesson())
            m_player.leave();
    }
    const std::vector<RunId> ids = m_runs.restore(book.runs, !keepsWork && !book.runs.empty());
    if (hasBegun) {
        m_scenario.restore(book.scenarios, false, true);
        return;
    }
    if (!ids.empty())
        m_runs.select(ids.at(book.current.value_or(ids.size() - 1)));
    m_scenario.restore(book.scenarios, book.workload.empty(), false);
    if (const core::Workload* workload = core::findWorkload(book.workload))
        m_experiment.restore(*workload, book.settings);
    // The form rests beside a trace of the user's own.
    if (showsOwnWork() && !m_scenario.isOpen())
        m_runs.select(m_runs.current()->id);
    try {
        aimQuietly(book.gpu, book.hardware);
    } catch (const core::Error& error) {
        m_messages.set(Channel::Error, qt(error.what()));
    }
    m_runs.setBaseline(book.baseline ? std::optional(ids.at(*book.baseline)) : std::nullopt, false);
    m_runs.setShowsAxis(book.showsAxis);
    if (book.phase != core::none)
        m_comparer.choosePhase(book.phase);
    if (m_runs.all().empty())
        m_scenario.isOpen() ? followExperiment() : openFirstExample();
    emit viewsRestored();
}

void Workspace::startNewWorkbook()
{
    m_workbook.startNew([this](const core::Progress& progress) {
        const core::Workload& workload = core::workloads().front();
        const core::Example& example = workload.examples.front();
        Book book{.workload = workload.id, .settings = workload.defaults()};
        if (!m_recordings.isEmpty())
            book.runs = {{.kind = RunKind::Recording,
                          .chart = chartOfFile(
                              m_services, m_recordings + '/' + qt(workload.recordingName(example)),
                              progress),
                          .recording = &example,
                          .name = qt(example.title)}};
        return book;
    });
}

} // namespace ui
