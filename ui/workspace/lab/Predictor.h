#pragma once

#include "core/scenario/Parser.h"
#include "ui/workspace/lab/Lab.h"
#include "ui/workspace/runs/Run.h"

namespace ui {

/// Knows which GPU predictions are for, and predicts the experiment on it.
class Predictor : public QObject {
    Q_OBJECT

public:
    Predictor(const Lab& lab, const Experiment& experiment);

    /// Whether Run predicts: a profile was chosen, or there is no GPU to run on.
    bool isTarget() const;
    /// Whether the user chose a profile, as against having no GPU.
    bool isChosen() const { return m_chosen != nullptr; }
    /// With the edits. Null while a GPU that is not calibrated is the target, but for a scenario
    /// the ideal GPU then stands in, as it does where there is no GPU.
    SharedProfile profile() const { return m_edited ? m_edited : unedited(); }
    SharedProfile unedited() const;
    /// The bundled ones, then those opened or pasted.
    const std::vector<SharedProfile>& choices() const { return m_choices; }

    /// Null goes back to the lab's GPU. Either way the edits are dropped.
    void choose(SharedProfile profile);
    /// As `choose`, but for the choice that equals it, if there is one.
    void chooseLike(const SharedProfile& profile);
    /// Adds them to the choices, and chooses the first.
    void add(const std::vector<core::Profile>& profiles);
    void edit(const core::Settings& hardware);

    /// Predicts the experiment now, or as it is when the prediction in hand ends.
    void follow();
    /// For a prediction that is kept, with its progress and Cancel.
    void predictThrough(Job& job);
    void cancel();
    bool isBusy() const { return m_live.isBusy(); }

signals:
    void profileChanged();
    void predicted(const ui::Run& run);
    void failed(const QString& message);
    /// The scenario with this text has a fault that shows only once it is unrolled.
    void refused(const std::string& text, const core::Remark& remark);
    /// The profile is another because the experiment is. That calls for no prediction.
    void standInChanged();

private:
    void start(Job& job, RunKind kind);
    void followAgain();

    const Lab& m_lab;
    const Experiment& m_experiment;
    std::vector<SharedProfile> m_choices;
    SharedProfile m_chosen;
    SharedProfile m_edited;
    SharedProfile m_editedFrom;
    bool m_isForScenario = false;
    bool m_stale = false;
    Job m_live;
};

} // namespace ui
