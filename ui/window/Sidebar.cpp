#include "ui/window/Sidebar.h"

#include "ui/Widgets.h"
#include "ui/workspace/Job.h"

#include <QCheckBox>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>
#include <QToolButton>
#include <QVBoxLayout>

namespace ui {

Sidebar::Sidebar(QWidget* form, QWidget* runs, const Job& job)
    : runButton(new QPushButton),
      runOnChange(new QCheckBox("Run on change")),
      offer(makeLink({}, "offer")),
      progress(new QProgressBar),
      status(makeLabel({}, "small"))
{
    runButton->setObjectName("run");
    runOnChange->setObjectName("run-on-change");
    runOnChange->setToolTip("Run again whenever a setting changes");
    progress->setTextVisible(false);
    progress->setAccessibleName("Progress");
    QSizePolicy keepsItsPlace = progress->sizePolicy();
    keepsItsPlace.setRetainSizeWhenHidden(true);
    progress->setSizePolicy(keepsItsPlace);
    status->setObjectName("status");
    status->setMinimumWidth(1);
    runs->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    runs->setMinimumHeight(90);

    auto* below = new QVBoxLayout;
    below->setContentsMargins(16, 8, 16, 8);
    below->setSpacing(3);
    for (QWidget* part :
         std::initializer_list<QWidget*>{runButton, progress, runOnChange, offer, status})
        below->addWidget(part);
    below->addWidget(runs, 1);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    QScrollArea* scrolled = makeScrollArea(form);
    scrolled->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    column->addWidget(scrolled, 2);
    column->addLayout(below, 1);

    connect(&job, &Job::busyChanged, progress, [this] { progress->setValue(0); });
    connect(&job, &Job::progressed, this, [this](double fraction, const QString& stage) {
        progress->setValue(static_cast<int>(std::clamp(fraction, 0.0, 1.0) * 100));
        status->setText(stage + "…");
    });
}

} // namespace ui
