#pragma once

#include "ui/ProfileFiles.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;

namespace ui {

class ParameterField;
class Workspace;

/// The knobs of the GPU of the run in view, with the ways to get and to share a profile.
class HardwareForm : public QWidget {
public:
    explicit HardwareForm(Workspace& workspace);

    void askToOpen();
    void askToPaste();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void askForName();
    void chooseGpu(int entry);
    void turn(const ParameterField& field);
    void reset();
    void listGpus();
    void showProfile();

    Workspace& m_workspace;
    SharedProfile m_profile; ///< that the fields show; null until it is known
    QComboBox* m_gpus;
    QLabel* m_note;
    QPushButton* m_reset;
    QPushButton* m_save;
    std::vector<ParameterField*> m_fields;
};

} // namespace ui
