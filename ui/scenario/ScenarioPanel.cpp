#include "ui/scenario/ScenarioPanel.h"

#include "ui/Elided.h"
#include "ui/Widgets.h"
#include "ui/controls/ParameterField.h"
#include "ui/help/Manual.h"
#include "ui/scenario/BarEditing.h"
#include "ui/scenario/ScenarioCommands.h"
#include "ui/scenario/ScenarioEditor.h"
#include "ui/workspace/Workspace.h"

#include <QBoxLayout>
#include <QLabel>
#include <QMenu>
#include <QScopedValueRollback>
#include <QScrollArea>
#include <QTextBlock>
#include <QToolButton>

namespace ui {
namespace {

/// More outlines would slow each frame, and could not be told apart.
constexpr std::size_t mostOutlined = 200;

} // namespace

ScenarioPanel::ScenarioPanel(Workspace& workspace)
    : m_workspace(workspace),
      m_title(new ElidedLabel("small")),
      m_cuda(makeLink("CUDA…", "export-cuda")),
      m_editor(new ScenarioEditor),
      m_problem(makeLabel({}, "invalid")),
      m_hint(makeLabel({}, "small")),
      m_params(new QWidget),
      m_paramRoom(makeScrollArea(m_params))
{
    m_problem->setObjectName("scenario-problem");
    m_editor->setMinimumHeight(110);
    auto* sliders = new QGridLayout(m_params);
    sliders->setContentsMargins({});
    sliders->setHorizontalSpacing(16);
    sliders->setVerticalSpacing(2);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(4);
    column->addLayout(makeHeader());
    column->addWidget(m_editor, 1);
    for (QWidget* part : std::initializer_list<QWidget*>{m_problem, m_hint, m_paramRoom})
        column->addWidget(part);

    connectScenario();
    connect(&workspace.experiment(), &Experiment::replaced, this, &ScenarioPanel::showParams);
    connect(m_editor, &QPlainTextEdit::cursorPositionChanged, this, &ScenarioPanel::chooseBars);
    // The timeline must have the new chart first.
    connect(&workspace.comparer(), &Comparer::shownChanged, this, &ScenarioPanel::chooseBars,
            Qt::QueuedConnection);
    connect(&workspace.selection(), &Selection::changed, this, &ScenarioPanel::followSelection);
}

QLayout* ScenarioPanel::makeHeader()
{
    QToolButton* fresh = makeLink("New", "new-scenario");
    QToolButton* save = makeLink("Save", "save-scenario");
    auto* menu = new QMenu(this);
    makeNewScenarioMenu(*menu, m_workspace);
    fresh->setToolTip("Start from a template, or from an earlier text");
    m_cuda->setToolTip("Export it as a CUDA program");
    connect(fresh, &QToolButton::clicked, menu,
            [=] { menu->popup(fresh->mapToGlobal(fresh->rect().bottomLeft())); });
    connect(save, &QToolButton::clicked, this, [this] { saveScenario(m_workspace, *this, false); });
    connect(m_cuda, &QToolButton::clicked, this, [this] { exportCuda(m_workspace, *this); });

    auto* row = new QHBoxLayout;
    row->addWidget(m_title, 1);
    QToolButton* language = makeLink("Help", "scenario-help");
    language->setToolTip("Show the language beside the editor (F1)");
    setHelpTopic(*this, "scenarios.md#the-language");
    connect(language, &QToolButton::clicked, this, [this] { emit helpAsked(helpTopicOf(this)); });
    for (QToolButton* link : {fresh, save, m_cuda, language})
        row->addWidget(link);
    return row;
}

void ScenarioPanel::connectScenario()
{
    ScenarioDocument* scenario = &m_workspace.scenario();
    connect(m_editor, &QPlainTextEdit::textChanged, this, [this, scenario] {
        if (!m_isEchoing && scenario->isOpen())
            scenario->type(m_editor->text());
    });
    connect(scenario, &ScenarioDocument::replaced, this, [this, scenario] {
        const QScopedValueRollback echo(m_isEchoing, true);
        m_editor->setPlainText(qt(scenario->text()));
        qDeleteAll(std::exchange(m_fields, {}));
    });
    connect(scenario, &ScenarioDocument::rewritten, this, [this, scenario](bool continues) {
        const QScopedValueRollback echo(m_isEchoing, true);
        m_editor->changeTo(scenario->text(), continues);
    });
    connect(scenario, &ScenarioDocument::stateChanged, this, &ScenarioPanel::showState);
}

void ScenarioPanel::showState()
{
    const ScenarioDocument& scenario = m_workspace.scenario();
    const std::optional<core::Remark>& problem = scenario.problem();
    m_title->setText((scenario.isModified() ? "Edited: " : "") + scenario.title());
    m_editor->setProblem(problem);
    m_problem->setText(problem ? qt(problem->sentence()) : scenario.refusal());
    m_problem->setVisible(!m_problem->text().isEmpty());
    m_hint->setText(scenario.note().isEmpty() ? "Drag a bar to move it, its edge to stretch it, or "
                                                "its ring to a bar that must wait for it."
                                              : scenario.note());
    m_hint->setVisible(m_problem->text().isEmpty());
    m_cuda->setEnabled(!problem);
    // A slider can still mend a value that is out of range, but not text that does not parse.
    m_params->setEnabled(m_workspace.experiment().workload().scenario == scenario.text());
}

void ScenarioPanel::showParams()
{
    const core::Workload& workload = m_workspace.experiment().workload();
    if (!workload.isScenario())
        return;
    // A slider keeps its stops while it is dragged, and gets new ones for a value typed far off.
    const auto stays = [](const ParameterField* field, const core::Parameter& now) {
        const core::Parameter& old = field->parameter();
        const std::vector<core::Value> stops = old.stops();
        return old.key == now.key && old.type == now.type &&
               (field->value() == now.initial ||
                (now.initial >= stops.front() && now.initial <= stops.back()));
    };
    if (!std::ranges::equal(m_fields, workload.parameters, stays)) {
        for (ParameterField* old : std::exchange(m_fields, {})) {
            old->hide();
            old->deleteLater();
        }
        for (const core::Parameter& parameter : workload.parameters) {
            const auto place = static_cast<int>(m_fields.size());
            ParameterField* field = m_fields.emplace_back(new ParameterField(parameter));
            static_cast<QGridLayout*>(m_params->layout())->addWidget(field, place / 2, place % 2);
            connect(field, &ParameterField::changed, this, [this, field] {
                m_workspace.scenario().setParam(field->parameter().key, field->value());
            });
        }
    }
    for (std::size_t i = 0; i < m_fields.size(); ++i)
        m_fields[i]->showValue(workload.parameters[i].initial);
    const int rows = std::min(static_cast<int>(m_fields.size() + 1) / 2, 2);
    m_paramRoom->setFixedHeight(rows == 0 ? 0 : rows * (m_fields.front()->sizeHint().height() + 2));
}

bool ScenarioPanel::commit()
{
    if (const auto& problem = m_workspace.scenario().problem()) {
        m_editor->goTo(problem->where);
        m_editor->setFocus();
        return false;
    }
    return std::ranges::all_of(std::vector(m_fields), &ParameterField::commit);
}

void ScenarioPanel::chooseBars()
{
    std::vector<core::Record> bars;
    if (showsScenario(m_workspace)) {
        const core::ScenarioMap& map = m_workspace.comparer().shown()->chart->trace->scenario;
        const auto line = static_cast<core::Index>(m_editor->textCursor().blockNumber());
        for (const auto& [source, list] : {std::pair(core::Source::Operation, &map.operations),
                                           {core::Source::Range, &map.ranges},
                                           {core::Source::HostCall, &map.calls}}) {
            for (core::Index index = 0; index < list->size() && bars.size() < mostOutlined;
                 ++index) {
                if ((*list)[index].line == line)
                    bars.push_back({source, index});
            }
        }
    }
    emit barsChosen(bars);
}

void ScenarioPanel::followSelection()
{
    const std::optional<core::Hit>& bar = m_workspace.selection().bar();
    if (!bar || !showsScenario(m_workspace))
        return;
    if (const core::Index line =
            m_workspace.comparer().shown()->chart->trace->scenario.of(bar->record).line;
        line != core::none)
        m_editor->goTo({line});
}

} // namespace ui
