#include "ui/whatif/WorthView.h"

#include "ui/Elided.h"
#include "ui/Widgets.h"
#include "ui/workspace/runs/WhatIfs.h"

#include <QGridLayout>
#include <QProgressBar>
#include <QToolButton>

namespace ui {

QWidget* makeWorthView(WhatIfs& whatIfs)
{
    constexpr int barSteps = 1000;
    auto* view = new QWidget;
    view->setObjectName("ranking");
    auto* grid = new QGridLayout(view);
    grid->setContentsMargins(0, 0, 0, 6);
    grid->setHorizontalSpacing(14);
    grid->setVerticalSpacing(1);
    grid->setColumnStretch(0, 1);
    grid->setColumnStretch(3, 1);
    const auto addCell = [&](const QString& text, const char* role, int row, int column) {
        QLabel* label = makeLabel(text, role);
        label->setWordWrap(false);
        grid->addWidget(label, row, column, column == 0 ? Qt::AlignLeft : Qt::AlignRight);
    };
    addCell("IN HALF THE TIME", "heading", 0, 0);
    addCell("IT TAKES", "heading", 0, 1);
    addCell("THE RUN GAINS", "heading", 0, 2);

    const auto most = static_cast<double>(std::max<core::Nanos>(whatIfs.ranking().front().gain, 1));
    for (int row = 1; const core::Worth& part : whatIfs.ranking()) {
        auto* name = new ElidedLabel("value");
        name->setText(qt(part.name));
        grid->addWidget(name, row, 0);
        addCell(qt(core::formatDuration(part.time)), "value", row, 1);
        addCell(qt(describeWorth(part)), "value", row, 2);
        auto* bar = new QProgressBar;
        bar->setTextVisible(false);
        bar->setRange(0, barSteps);
        bar->setValue(qRound(std::max(0.0, static_cast<double>(part.gain)) / most * barSteps));
        grid->addWidget(bar, row, 3);
        QToolButton* link = makeLink("Try it", "try-worth");
        link->setAccessibleName("Try " + qt(part.name) + " in half the time");
        QObject::connect(link, &QToolButton::clicked, &whatIfs, [&whatIfs, change = part.change] {
            core::Change halved = change;
            if (const core::Change* listed = whatIfs.find(change);
                listed != nullptr && listed->isOn)
                halved.factor *= listed->factor;
            whatIfs.put(halved);
        });
        grid->addWidget(link, row++, 4);
    }
    return view;
}

} // namespace ui
