#include "ui/panels/JobView.h"

#include "ui/Elided.h"
#include "ui/workspace/jobs/JobQueue.h"

#include <QBoxLayout>
#include <QProgressBar>

namespace ui {

JobView::JobView(QWidget* parent)
    : QWidget(parent),
      m_text(new ElidedLabel("small")),
      m_progress(new QProgressBar),
      m_line(new QHBoxLayout)
{
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    m_patience.setSingleShot(true);
    connect(&m_patience, &QTimer::timeout, this, &QWidget::show);
    m_progress->setTextVisible(false);
    m_line->addWidget(m_text, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(3);
    column->addLayout(m_line);
    column->addWidget(m_progress);
}

JobView::JobView(const Job& job, QWidget* parent) : JobView(parent)
{
    const auto follow = [this, &job] { present(job.isBusy(), job.stage() + "…", job.fraction()); };
    connect(&job, &Job::busyChanged, this, follow);
    connect(&job, &Job::progressed, this, follow);
    follow();
}

JobView::JobView(const JobQueue& queue, QWidget* parent) : JobView(parent)
{
    const auto follow = [this, &queue] {
        present(queue.isBusy(), queue.status(), queue.fraction());
    };
    connect(&queue, &JobQueue::changed, this, follow);
    follow();
}

void JobView::addButton(QWidget* button)
{
    m_line->addWidget(button);
}

void JobView::present(bool isBusy, const QString& text, double fraction)
{
    m_text->setText(text);
    m_progress->setAccessibleName(text);
    m_progress->setValue(qRound(100 * fraction));
    if (!isBusy || m_patience.interval() == 0) {
        m_patience.stop();
        setVisible(isBusy);
    } else if (isHidden() && !m_patience.isActive()) {
        m_patience.start();
    }
}

} // namespace ui
