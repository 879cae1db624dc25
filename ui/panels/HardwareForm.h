#pragma once

#include "ui/ProfileFiles.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace ui {

class ParameterField;
class Workspace;

/// The knobs of the modelled GPU, with the ways to get and to share a profile.
class HardwareForm : public QWidget {
public:
    explicit HardwareForm(Workspace& workspace);

    void askToOpen();
    void askToPaste();

private:
    void askForName();
    void showProfile();

    Workspace& m_workspace;
    SharedProfile m_profile; ///< that the fields show; null while the GPU is not calibrated
    QLabel* m_name;
    QLabel* m_note;
    QPushButton* m_reset;
    QPushButton* m_save;
    std::vector<ParameterField*> m_fields;
};

} // namespace ui
