#pragma once

#include "core/chart/model/Chart.h"
#include "core/formats/ProgramSpec.h"
#include "core/trace/Reruns.h"
#include "core/workload/Fix.h"

#include <QScrollArea>

class QToolButton;

namespace ui {

/// The verdict, a card for each finding, the critical path and what cannot be known.
class FindingsPanel : public QScrollArea {
    Q_OBJECT

public:
    explicit FindingsPanel(QWidget* parent = nullptr);

    void setChart(const std::shared_ptr<const core::Chart>& chart);
    /// At which all of it is in view.
    int neededHeight() const;
    void setFixesEnabled(bool enabled);

signals:
    /// Null brings all bars back. `example` is one to bring into view, if its index is set.
    void spotlightChosen(const std::shared_ptr<const core::Spotlight>& bars, core::Record example);
    /// `estimate` is the GPU time that the finding expects of it.
    void fixChosen(const core::Fix& fix, core::Nanos estimate);
    /// For the races of this run's scenario.
    void textFixChosen(const core::RunInfo& run);
    /// For a fix that no setting of a workload makes.
    void changeChosen(const core::Change& change);
    /// To settle a possible race, or to try these causes' cures.
    void rerunAsked(core::Purpose purpose, const std::vector<std::string>& causes);
    /// Those of the trial that made this trace.
    void timelinesAsked();

protected:
    void showEvent(QShowEvent* event) override;

private:
    /// A line, and under it the card that the line opens.
    void addFinding(const core::Finding& finding, QLayout& column);
    void openCard(std::size_t index);
    QWidget* makeCard(const core::Finding& finding);
    static void addOutcome(const core::Tried& tried, QLayout& column);
    QToolButton* makeSwitch(const QString& text, const core::Spotlight& bars, core::Record example);

    std::shared_ptr<const core::Chart> m_chart;
    std::shared_ptr<const core::Chart> m_waiting; ///< to be shown once the panel is
    bool m_fixesEnabled = true;
    std::vector<std::pair<QWidget*, QWidget*>> m_entries; ///< each finding's line and card
    std::vector<QToolButton*> m_switches;
    std::vector<QToolButton*> m_fixes;
};

} // namespace ui
