#pragma once

#include <QCheckBox>
#include <QWidget>

namespace ui {

class HardwareForm;
class ParameterField;
class Workspace;

/// The What if tab: the knobs of the run in view, for its program and then for its hardware.
class WhatIfForm : public QWidget {
public:
    explicit WhatIfForm(Workspace& workspace);

    HardwareForm& hardware() const { return *m_hardware; }

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void showChanges();

    Workspace& m_workspace;
    QWidget* m_program;
    QCheckBox* m_assumes;
    HardwareForm* m_hardware;
    std::vector<ParameterField*> m_fields; ///< by `programKnobs`
};

} // namespace ui
