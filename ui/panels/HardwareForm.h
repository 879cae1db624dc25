#pragma once

#include "core/trace/Settings.h"
#include "ui/ProfileFiles.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace ui {

class ParameterField;

/// The knobs of the modelled GPU, with the ways to get and to share a profile.
class HardwareForm : public QWidget {
    Q_OBJECT

public:
    explicit HardwareForm(QWidget* parent = nullptr);

    /// Null while the GPU is not calibrated. Emits nothing.
    void setProfile(const SharedProfile& profile, bool isEdited);

signals:
    void edited(const core::Settings& hardware);
    void resetAsked();
    void openAsked();
    void saveAsked();
    void pasteAsked();

private:
    SharedProfile m_profile;
    QLabel* m_name;
    QLabel* m_note;
    QPushButton* m_reset;
    QPushButton* m_save;
    std::vector<ParameterField*> m_fields;
};

} // namespace ui
