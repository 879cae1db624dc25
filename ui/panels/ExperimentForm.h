#pragma once

#include "core/workload/Workload.h"

#include <QWidget>

#include <map>

class QComboBox;
class QLabel;
class QVBoxLayout;

namespace ui {

class ParameterField;

/// The choice of workload, and a field for each parameter that it declares.
class ExperimentForm : public QWidget {
    Q_OBJECT

public:
    explicit ExperimentForm(QWidget* parent = nullptr);

    const core::Workload& workload() const;
    core::Settings settings() const;
    /// Takes any text still being typed. False if some of it is not valid.
    bool commit();
    /// Shows the settings of a run, as far as this release knows them. Emits nothing.
    void restore(const core::RunInfo& run);

    /// Tints the field of this key and scrolls to it; an empty key clears that.
    void pointAt(const std::string& key);

signals:
    void changed();

private:
    void showFields();

    QComboBox* m_workloads;
    QLabel* m_question;
    QVBoxLayout* m_column;
    std::vector<ParameterField*> m_fields;
    std::map<const core::Parameter*, core::Value> m_remembered; ///< across changes of workload
};

} // namespace ui
