#include "ui/sweep/SweepPanel.h"

#include "core/sweep/SweepAdvice.h"
#include "ui/Widgets.h"
#include "ui/export/Export.h"
#include "ui/lab/Lab.h"
#include "ui/lab/Predictor.h"
#include "ui/panels/Banner.h"
#include "ui/panels/ExperimentForm.h"
#include "ui/sweep/SweepView.h"
#include "ui/timeline/Captions.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>

namespace ui {

SweepPanel::SweepPanel(ExperimentForm& form, Lab& lab, Predictor& predictor)
    : m_form(form),
      m_lab(lab),
      m_predictor(predictor),

      m_errors(new Banner("error", true)),
      m_view(new SweepView),
      m_advice(makeLabel({}, "value")),
      m_progress(new QProgressBar),
      m_status(makeLabel({}, "small")),
      m_predict(new QPushButton("Predict")),
      m_measure(new QPushButton("Measure")),
      m_cancel(new QPushButton("Cancel")),
      m_export(new QPushButton("Export…"))
{
    setObjectName("sweep");
    setAttribute(Qt::WA_StyledBackground);
    m_advice->setMinimumWidth(1);
    m_status->setWordWrap(false);
    m_progress->setMaximumWidth(60);
    m_advice->setObjectName("sweep-advice");
    m_advice->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_progress->setTextVisible(false);
    m_progress->setAccessibleName("Progress");
    m_predict->setProperty("role", "primary");
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(pageMargin, 6, pageMargin, 6);
    std::array<QHBoxLayout*, 2> rows{makeAxis(0), makeAxis(1)};
    for (const auto& [button, name] : {std::pair(m_predict, "sweep-predict"),
                                       {m_measure, "sweep-measure"},
                                       {m_cancel, "sweep-cancel"},
                                       {m_export, "sweep-export"}})
        button->setObjectName(name);
    for (QWidget* part : std::initializer_list<QWidget*>{m_predict, m_measure})
        rows[0]->addWidget(part);
    for (QWidget* part : std::initializer_list<QWidget*>{m_status, m_progress, m_cancel, m_export})
        rows[1]->addWidget(part);
    grid->addLayout(rows[0], 0, 0);
    grid->addLayout(rows[1], 1, 0);
    grid->addWidget(m_errors, 2, 0);
    grid->addWidget(m_view, 3, 0);
    grid->addWidget(m_advice, 4, 0);
    grid->setRowStretch(3, 1);

    connect(m_predict, &QPushButton::clicked, this, [this] { start(false); });
    connect(m_measure, &QPushButton::clicked, this, [this] { start(true); });
    connect(m_cancel, &QPushButton::clicked, this, &SweepPanel::cancel);
    connect(m_export, &QPushButton::clicked, this, &SweepPanel::exportPlot);
    connect(m_view, &SweepView::pointChosen, this,
            [this](std::size_t index) { emit pointChosen(m_view->sweep(), index, m_profile); });
    connect(&m_form, &ExperimentForm::changed, this, &SweepPanel::followForm);
    connect(&m_lab, &Lab::devicesChanged, this, &SweepPanel::followForm);
    connect(&m_predictor, &Predictor::profileChanged, this, &SweepPanel::followForm);
    connect(&m_job, &Job::busyChanged, this, &SweepPanel::updateControls);
    connect(&m_job, &Job::progressed, this, [this](double fraction, const QString& stage) {
        m_progress->setValue(qRound(100 * fraction));
        m_status->setText(stage + "…");
    });
    connect(&m_job, &Job::failed, this, [this](core::Fault, const QString& message) {
        m_errors->setText(message);
        advise();
    });
    connect(&m_job, &Job::busyChanged, this, &SweepPanel::busyChanged);
    followForm();
}

QHBoxLayout* SweepPanel::makeAxis(std::size_t index)
{
    const AxisControls axis = m_axes[index] = {new QComboBox, new QLineEdit};
    const QString name = index == 0 ? "sweep-first" : "sweep-second";
    axis.parameter->setObjectName(name);
    axis.parameter->setAccessibleName(index == 0 ? "Parameter to vary" : "Second parameter");
    axis.parameter->setMinimumWidth(160);
    connect(axis.values, &QLineEdit::returnPressed, m_predict, &QPushButton::click);
    axis.values->setObjectName(name + "-values");
    axis.values->setAccessibleName(axis.parameter->accessibleName() + ": its values");
    axis.values->setToolTip("Its values, with commas between them");
    connect(axis.parameter, &QComboBox::currentIndexChanged, this, [this, axis] {
        const std::string key = axis.parameter->currentData().toString().toStdString();
        axis.values->setText(
            key.empty() ? "" : qt(usualSweepValues(m_workload->parameter(key))).replace(',', ", "));
        axis.values->setEnabled(!key.empty());
    });
    QLabel* label = makeLabel(index == 0 ? "Vary" : "and", "muted");
    label->setMinimumWidth(32);
    auto* row = new QHBoxLayout;
    row->addWidget(label);
    row->addWidget(axis.parameter);
    row->addWidget(axis.values, 1);
    return row;
}

void SweepPanel::followForm()
{
    if (std::exchange(m_workload, &m_form.workload()) != &m_form.workload()) {
        for (const AxisControls& axis : m_axes) {
            axis.parameter->clear();
            if (&axis != m_axes.data())
                axis.parameter->addItem("Nothing else");
            for (const core::Parameter& parameter : m_workload->parameters)
                axis.parameter->addItem(qt(parameter.label), qt(parameter.key));
        }
        m_axes[0].parameter->setCurrentIndex(std::max(m_axes[0].parameter->findData("streams"), 0));
    }
    const SharedProfile profile = m_predictor.profile();
    m_predict->setToolTip(plainTip(
        profile ? "For the " + qt(profile->label()) + ", with the other settings as on the left"
                : "The GPU is calibrated first, which takes a few seconds"));
    updateControls();
}

void SweepPanel::updateControls()
{
    const bool busy = m_job.isBusy();
    m_predict->setEnabled(!busy);
    m_measure->setEnabled(!busy && m_lab.obstacle().isEmpty());
    m_measure->setToolTip(
        plainTip(m_lab.obstacle().isEmpty() ? "Run every point on the GPU" : m_lab.obstacle()));
    m_cancel->setVisible(busy);
    m_progress->setVisible(busy);
    m_export->setEnabled(!busy && m_view->sweep() && !m_view->sweep()->points.empty());
    if (!busy)
        m_status->clear();
}

void SweepPanel::start(bool measure)
{
    followForm();
    core::Sweep planned;
    try {
        std::vector<core::SweepAxis> axes;
        for (const AxisControls& axis : m_axes) {
            if (axis.values->isEnabled())
                axes.push_back(sweepAxis(*m_workload,
                                         axis.parameter->currentData().toString().toStdString(),
                                         axis.values->text().toStdString()));
        }
        planned = planSweep(*m_workload, m_form.settings(), std::move(axes));
    } catch (const core::Error& error) {
        m_errors->setText(qt(error.what()));
        return;
    }
    m_errors->setText({});
    m_advice->clear();
    m_sweeping = true;
    const SharedProfile known = measure ? m_lab.calibration() : m_predictor.profile();
    m_job.start([this, planned, known, measure,
                 gpu = m_lab.gpu()](const core::Progress& progress) -> Job::Finish {
        const SharedProfile profile = known ? known : gpu.calibrate(progress);
        core::Sweep sweep = planned;
        const auto show = [&] {
            m_job.post(progress, [this, profile, isNew = !known && sweep.points.size() == 1, gpu,
                                  shown = std::make_shared<const core::Sweep>(sweep)] {
                m_profile = profile;
                m_view->setSweep(shown);
                if (isNew)
                    m_lab.takeCalibration(gpu, profile);
            });
        };
        const core::Measurer run = [&](const core::Settings& settings,
                                       const core::Progress& inner) {
            return gpu.run(*sweep.workload, settings, inner);
        };
        runSweep(sweep, *profile, measure ? run : core::Measurer(), progress, show);
        return [this] { advise(); };
    });
}

void SweepPanel::advise()
{
    if (!std::exchange(m_sweeping, false) || !m_view->sweep())
        return;
    m_job.start([this, before = m_view->sweep(),
                 profile = m_profile](const core::Progress&) -> Job::Finish {
        auto sweep = std::make_shared<core::Sweep>(*before);
        sweep->advice = sweepAdvice(*sweep, *profile);
        return [this, sweep] {
            m_view->setSweep(sweep);
            m_advice->setText(joinedLines(sweep->advice));
        };
    });
}

void SweepPanel::exportPlot()
{
    const QString path =
        askToSave(this, "Export the sweep",
                  {"PNG (*.png)", "SVG (*.svg)", "PDF (*.pdf)", "CSV (*.csv)"}, "sweep");
    if (path.isEmpty())
        return;
    m_job.start([this, path, sweep = m_view->sweep(),
                 options = PictureOptions{.theme = theme()}](const core::Progress&) -> Job::Finish {
        exportSweep(*sweep, options, path);
        return [this, path] { m_status->setText("Saved " + path.section('/', -1)); };
    });
}

void SweepPanel::cancel()
{
    m_job.cancel();
    advise();
}

} // namespace ui
