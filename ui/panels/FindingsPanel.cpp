#include "ui/panels/FindingsPanel.h"

#include "core/whatif/ChangeText.h"
#include "ui/Elided.h"
#include "ui/Paragraph.h"
#include "ui/Widgets.h"
#include "ui/panels/PathBar.h"
#include "ui/timeline/Captions.h"

#include <QBoxLayout>
#include <QToolButton>

namespace ui {
namespace {

std::span<const core::Tried> curesOf(const core::Trace& trace)
{
    const core::Reruns* reruns = trace.reruns.get();
    return reruns != nullptr && reruns->cures ? *reruns->cures : std::span<const core::Tried>();
}

} // namespace

FindingsPanel::FindingsPanel(QWidget* parent) : QScrollArea(parent)
{
    setAccessibleName("Findings");
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void FindingsPanel::setChart(const std::shared_ptr<const core::Chart>& chart)
{
    // Laying out the cards would slow a what-if's slider, while the list of edits covers them.
    m_waiting = chart->trace->whatIf && !isVisible() ? chart : nullptr;
    if (m_waiting)
        return;
    m_chart = chart;
    m_switches.clear();
    m_fixes.clear();
    m_entries.clear();
    const core::Diagnosis& diagnosis = chart->diagnosis;
    auto* content = new QWidget;
    content->setObjectName("findings");
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(pageMargin, 6, pageMargin, 6);
    column->setSpacing(3);
    // Problems speak for themselves, and room is short.
    if (!chart->isJudged)
        column->addWidget(new Paragraph("This trace is large, so its findings follow the chart. If "
                                        "you cancel them, choose the run again to start them anew.",
                                        "strong"));
    else if (diagnosis.problemCount() == 0 || chart->summary.wrongResult)
        column->addWidget(new Paragraph(qt(diagnosis.verdict), "strong"));
    for (const core::Finding& finding : diagnosis.findings)
        addFinding(finding, *column);
    openCard(0);
    for (const core::Tried& tried : curesOf(*chart->trace)) {
        if (std::ranges::none_of(diagnosis.findings, [&](const core::Finding& finding) {
                return causeName(finding.cause) == tried.cause;
            }))
            addOutcome(tried, *column);
    }
    if (chart->trace->reruns && !chart->trace->reruns->timelines.empty()) {
        QToolButton* button = makeLink(
            "Lay the original, the prediction and the measured run on one axis", "show-trial");
        connect(button, &QToolButton::clicked, this, &FindingsPanel::timelinesAsked);
        column->addWidget(button);
    }
    if (diagnosis.span > 0) {
        auto* heading = new QHBoxLayout;
        heading->addWidget(makeLabel("CRITICAL PATH", "heading"), 1);
        heading->addWidget(makeSwitch("Show the path", diagnosis.path.records, {}));
        m_switches.back()->setObjectName("show-path");
        m_switches.back()->setToolTip(plainTip("The chain of work that set the run's length. Only "
                                               "shortening it makes the run faster."));
        column->addLayout(heading);
        column->addWidget(new PathBar(diagnosis));
        column->addWidget(new Paragraph(qt(diagnosis.floorLine), "value"));
    }
    if (!diagnosis.notes.empty())
        column->addWidget(new Paragraph(joinedLines(diagnosis.notes), "small"));
    if (!chart->trace->possibleRaces.empty() && !chart->trace->reruns) {
        QToolButton* button = makeLink("Check the program for races…", "check-races");
        connect(button, &QToolButton::clicked, this,
                [this] { emit rerunAsked(core::Purpose::Check, {}); });
        column->addWidget(button);
    }
    column->addStretch();
    // A button of the old content may be the cause of this call.
    if (QWidget* old = takeWidget())
        old->deleteLater();
    content->resize(viewport()->size()); // or it is first laid out at another width
    setWidget(content);
    setAccessibleDescription(qt(diagnosis.verdict));
    setFixesEnabled(m_fixesEnabled);
}

void FindingsPanel::showEvent(QShowEvent* event)
{
    QScrollArea::showEvent(event);
    if (const std::shared_ptr<const core::Chart> chart = std::move(m_waiting))
        setChart(chart);
}

int FindingsPanel::neededHeight() const
{
    return widget() == nullptr ? 0 : widget()->heightForWidth(viewport()->width());
}

void FindingsPanel::addFinding(const core::Finding& finding, QLayout& column)
{
    const QString cost =
        finding.lost > 0 ? " · " + qt(m_chart->diagnosis.timeAndShare(finding.lost)) : "";
    auto* line =
        new ElidedButton(menuText(finding.kindLabel() + (": " + qt(finding.title)) + cost));
    line->setObjectName("finding-" + qt(causeName(finding.cause)));
    line->setProperty("role", "entry");
    line->setProperty("kind", isLimit(finding.cause) ? "limit" : "problem");
    connect(line, &QPushButton::clicked, this, [this, index = m_entries.size()] {
        // The focus must not be lost with the line.
        m_entries[index].second->show();
        m_entries[index].second->findChild<QToolButton*>()->setFocus();
        openCard(index);
        afterThisEvent(*m_entries[index].second,
                       [this, card = m_entries[index].second] { ensureWidgetVisible(card, 0, 0); });
    });
    m_entries.emplace_back(line, makeCard(finding));
    column.addWidget(line);
    column.addWidget(m_entries.back().second);
}

void FindingsPanel::openCard(std::size_t index)
{
    for (std::size_t i = 0; i < m_entries.size(); ++i) {
        m_entries[i].first->setHidden(i == index);
        m_entries[i].second->setHidden(i != index);
    }
}

QWidget* FindingsPanel::makeCard(const core::Finding& finding)
{
    const core::Diagnosis& diagnosis = m_chart->diagnosis;
    auto* top = new QHBoxLayout;
    top->addWidget(new Paragraph(finding.kindLabel() + (": " + qt(finding.title)), "strong"), 1);
    top->addWidget(makeSwitch("Show the bars", finding.evidence, finding.example));
    m_switches.back()->setObjectName("show-evidence");
    const std::optional<core::RunInfo>& run = m_chart->trace->run;
    const std::optional<core::Fix> fix = run ? fixFor(*run, finding) : std::nullopt;
    if (!finding.fixes.empty() && !isLimit(finding.cause)) {
        QToolButton* button = makeLink("Try the fix", "try-fix");
        const bool isInText = hasFixInText(*m_chart->trace, finding);
        button->setToolTip(plainTip(isInText ? "Writes the waits into the scenario's text."
                                    : fix ? "Sets " + qt(fix->change) + ". Shows before and after."
                                          : "Simulates this trace with the fix. Nothing runs."));
        connect(button, &QToolButton::clicked, this,
                [this, isInText, fix, causes = finding.fixes, estimate = finding.spanAfter] {
                    if (isInText)
                        emit textFixChosen(m_chart->trace->run.value_or(core::RunInfo()));
                    else if (fix)
                        emit fixChosen(*fix, estimate);
                    else
                        emit changeChosen(core::fixOf(causes));
                });
        top->addWidget(button);
        m_fixes.push_back(button);
    }
    const std::string cause(causeName(finding.cause));
    if (finding.canBeTried && m_chart->trace->origin == core::Origin::Measured && !run) {
        QToolButton* button = makeLink("Try it for real…", "try-for-real");
        button->setToolTip(
            plainTip("Runs the program again with the cure, and compares the result."));
        connect(button, &QToolButton::clicked, this,
                [this, cause] { emit rerunAsked(core::Purpose::Try, {cause}); });
        top->addWidget(button);
    }

    auto* card = new QFrame;
    card->setProperty("role", isLimit(finding.cause) ? "limit" : "problem");
    auto* column = new QVBoxLayout(card);
    column->setContentsMargins(12, 3, 6, 7);
    column->setSpacing(3);
    column->addLayout(top);
    // What came of running the cure says all that the rest would only foretell.
    const auto cures = curesOf(*m_chart->trace);
    const auto tried = std::ranges::find(cures, cause, &core::Tried::cause);
    if (tried != cures.end())
        addOutcome(*tried, *column);
    if (tried != cures.end() && tried->isFaster())
        return card;
    column->addWidget(new Paragraph(qt(finding.summary + ' ' + finding.advice), "value"));
    if (!finding.code.empty())
        column->addWidget(new Paragraph(qt(finding.code), "code"));
    if (const std::string safety = describeSafety(finding.check); !safety.empty())
        column->addWidget(new Paragraph(qt(safety), "value"));
    column->addWidget(new Paragraph(qt(diagnosis.describeCost(finding)), "value"));
    if (!finding.caveats.empty())
        column->addWidget(new Paragraph(joinedLines(finding.caveats).replace('\n', ' '), "small"));
    return card;
}

void FindingsPanel::addOutcome(const core::Tried& tried, QLayout& column)
{
    auto* outcome = new Paragraph(qt(tried.title + ": " + describeOutcome(tried) + '.'), "strong");
    outcome->setObjectName("tried");
    column.addWidget(outcome);
    column.addWidget(new Paragraph(qt(explainOutcome(tried)), "value"));
    if (tried.isFaster() && !tried.code.empty())
        column.addWidget(new Paragraph(qt(tried.code), "code"));
}

QToolButton* FindingsPanel::makeSwitch(const QString& text, const core::Spotlight& bars,
                                       core::Record example)
{
    QToolButton* button = makeLink(text);
    button->setCheckable(true);
    const std::shared_ptr<const core::Spotlight> shared(m_chart, &bars);
    connect(button, &QToolButton::clicked, this, [this, button, shared, example](bool on) {
        for (QToolButton* other : m_switches)
            other->setChecked(on && other == button);
        emit spotlightChosen(on ? shared : nullptr, on ? example : core::Record());
    });
    m_switches.push_back(button);
    return button;
}

void FindingsPanel::setFixesEnabled(bool enabled)
{
    m_fixesEnabled = enabled;
    for (QToolButton* button : m_fixes)
        button->setEnabled(enabled);
}

} // namespace ui
