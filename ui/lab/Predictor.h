#pragma once

#include "core/chart/Chart.h"
#include "ui/ProfileFiles.h"
#include "ui/workspace/Job.h"

namespace ui {

class ExperimentForm;
class Lab;

/// Knows which GPU predictions are for, and predicts the form's experiment on it.
class Predictor : public QObject {
    Q_OBJECT

public:
    Predictor(Lab& lab, ExperimentForm& form);

    /// Whether Run predicts: a profile was chosen, or there is no GPU to run on.
    bool isTarget() const;
    /// With the edits. Null while a GPU that is not calibrated is the target.
    SharedProfile profile() const { return m_edited ? m_edited : unedited(); }
    SharedProfile unedited() const;
    /// The bundled ones, then those opened or pasted.
    const std::vector<SharedProfile>& choices() const { return m_choices; }

    /// Null goes back to the lab's GPU. Either way the edits are dropped.
    void choose(SharedProfile profile);
    /// Adds them to the choices, and chooses the first.
    void add(const std::vector<core::Profile>& profiles);
    void edit(const core::Settings& hardware);

    /// Predicts the form's settings now, or those that it has when the prediction in hand ends.
    void follow();
    /// For a prediction that is kept, with its progress and Cancel.
    void predictThrough(Job& job);
    void cancel();
    bool isBusy() const { return m_live.isBusy(); }

signals:
    void profileChanged();
    void predicted(const std::shared_ptr<const core::Chart>& chart,
                   const ui::SharedProfile& profile, bool isLive);
    void failed(const QString& message);

private:
    void start(Job& job);
    void followAgain();

    Lab& m_lab;
    ExperimentForm& m_form;
    std::vector<SharedProfile> m_choices;
    SharedProfile m_chosen;
    SharedProfile m_edited;
    bool m_stale = false;
    Job m_live;
};

} // namespace ui
