#include "ui/whatif/EditsPanel.h"

#include "core/whatif/ChangeText.h"
#include "ui/Paragraph.h"
#include "ui/Widgets.h"
#include "ui/panels/JobView.h"
#include "ui/panels/RunList.h"
#include "ui/timeline/Captions.h"
#include "ui/whatif/EditCard.h"
#include "ui/whatif/WorthView.h"
#include "ui/workspace/Workspace.h"

#include <QBoxLayout>
#include <QToolButton>

namespace ui {

EditsPanel::EditsPanel(Workspace& workspace)
    : m_workspace(workspace),
      m_whatIfs(workspace.whatIfs()),
      m_remark(new Paragraph({}, "value")),
      m_keep(makeLink("Keep as a variant…", "edits-keep")),
      m_undo(makeLink("Undo", "edits-undo")),
      m_redo(makeLink("Redo", "edits-redo")),
      m_clear(makeLink("Remove all", "edits-clear")),
      m_simulating(new QWidget),
      m_list(new QVBoxLayout),
      m_notes(new Paragraph({}, "small"))
{
    setAccessibleName("Edits");
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_remark->setObjectName("edits-remark");
    m_notes->setObjectName("edits-notes");
    connect(m_undo, &QToolButton::clicked, &m_whatIfs, &WhatIfs::undo);
    connect(m_redo, &QToolButton::clicked, &m_whatIfs, &WhatIfs::redo);
    connect(m_clear, &QToolButton::clicked, this,
            [this] { m_whatIfs.removeIf([](const core::Change&) { return true; }); });

    auto* top = new QHBoxLayout;
    top->addWidget(m_remark, 1);
    m_keep->setToolTip("Move these edits to a run of their own, which can be laid beside others");
    connect(m_keep, &QToolButton::clicked, this, [this] {
        const std::vector<core::Change> changes = m_whatIfs.changes();
        const core::Trace& trace = *m_workspace.runs().current()->chart->trace;
        const auto name =
            askForRunName(*this, "Keep as a variant", qt(titleOf(changes.back(), trace)));
        if (name && changes == m_whatIfs.changes())
            m_whatIfs.keepAsVariant(*name);
    });
    for (QToolButton* link : {m_keep, m_undo, m_redo, m_clear})
        top->addWidget(link);
    auto* content = new QWidget;
    content->setObjectName("edits");
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(pageMargin, 4, pageMargin, 8);
    column->setSpacing(4);
    column->addLayout(top);
    column->addWidget(makeProgress());
    column->addLayout(m_list);
    column->addWidget(m_notes);
    column->addStretch();
    setWidget(content);

    connect(&m_whatIfs, &WhatIfs::changed, this, &EditsPanel::showRanking);
    connect(&m_whatIfs, &WhatIfs::changed, this, &EditsPanel::refresh);
    connect(&m_whatIfs, &WhatIfs::simulatedChanged, this, &EditsPanel::refresh);
    refresh();
}

QWidget* EditsPanel::makeProgress()
{
    const auto addView = [this](const Job& job, QWidget* parent) {
        auto* view = new JobView(job, parent);
        QToolButton* cancel = makeLink("Cancel", "edits-cancel");
        connect(cancel, &QToolButton::clicked, &m_whatIfs, &WhatIfs::cancel);
        view->addButton(cancel);
        parent->layout()->addWidget(view);
    };
    auto* both = new QWidget;
    for (QWidget* holder : {both, m_simulating})
        (new QVBoxLayout(holder))->setContentsMargins({});
    addView(m_whatIfs.simulation(), m_simulating);
    addView(m_whatIfs.search(), both);
    both->layout()->addWidget(m_simulating);
    return both;
}

bool EditsPanel::isEmpty() const
{
    return m_whatIfs.changes().empty() && !m_whatIfs.canUndo() && !m_whatIfs.canRedo() &&
           m_whatIfs.ranking().empty() && m_whatIfs.remark().isEmpty() &&
           !m_whatIfs.search().isBusy();
}

void EditsPanel::refresh()
{
    const bool hasEdits = !m_whatIfs.changes().empty();
    m_undo->setEnabled(m_whatIfs.canUndo());
    m_redo->setEnabled(m_whatIfs.canRedo());
    m_clear->setEnabled(hasEdits);
    m_keep->setEnabled(hasEdits);
    // A bar that came and went at each step would make the list jump under a slider.
    m_simulating->setVisible(m_whatIfs.isLarge());
    m_remark->say(!m_whatIfs.remark().isEmpty() ? m_whatIfs.remark()
                  : hasEdits                    ? "Predicted. Each edit builds on those above it."
                             : "No edits. Right-click a bar, or use the What if tab.");
    const Simulated* simulated = m_whatIfs.simulated();
    const bool isShown = simulated != nullptr && simulated->chart;
    QString notes = isShown ? joinedLines(simulated->info.notes).replace('\n', ' ') : "";
    if (isShown && simulated->info.mostSpan > 0)
        notes += " It may take " + qt(simulated->chart->summary.spread) + '.';
    m_notes->say(notes.trimmed());
    showCards();
}

void EditsPanel::showCards()
{
    const std::vector<core::Change> changes = m_whatIfs.changes();
    std::size_t kept = 0;
    while (kept < std::min(changes.size(), m_cards.size()) && m_cards[kept]->isFor(changes[kept]))
        ++kept;
    for (; m_cards.size() > kept; m_cards.pop_back()) {
        // Its own button may be the cause of this call.
        m_cards.back()->setParent(nullptr);
        m_cards.back()->deleteLater();
    }
    const Simulated* simulated = m_whatIfs.simulated();
    for (std::size_t i = 0; const core::Change& change : changes) {
        if (i == m_cards.size())
            m_list->addWidget(m_cards.emplace_back(new EditCard(m_whatIfs, i, change)));
        const bool isSimulated = simulated != nullptr && i < simulated->changes.size() &&
                                 overrides(change, simulated->changes[i]) &&
                                 change.isOn == simulated->changes[i].isOn;
        const core::ChangeOutcome* outcome = isSimulated ? &simulated->info.outcomes[i] : nullptr;
        const core::Trace& original = *m_workspace.runs().current()->chart->trace;
        m_cards[i++]->present(change, qt(isSimulated ? outcome->title : titleOf(change, original)),
                              outcome);
    }
}

void EditsPanel::showRanking()
{
    if (QWidget* old = std::exchange(m_ranking, nullptr)) {
        old->setParent(nullptr);
        old->deleteLater();
    }
    if (m_whatIfs.ranking().empty())
        return;
    m_ranking = makeWorthView(m_whatIfs);
    m_list->insertWidget(0, m_ranking);
}

} // namespace ui
