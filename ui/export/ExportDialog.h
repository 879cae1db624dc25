#pragma once

#include "ui/export/FigureFile.h"
#include "ui/workspace/jobs/Job.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QSpinBox;

namespace ui {

class RowPicker;

/// What the dialog starts from.
struct PictureSubject {
    std::shared_ptr<const core::Chart> chart;
    KeptFigure figure{}; ///< a source's file is empty while no file holds it as it is
    std::vector<std::pair<QString, core::Span>>
        times{}; ///< to choose from; the first is all the work
};

/// The choices for a picture, beside a preview that follows them.
class ExportDialog : public QDialog {
    Q_OBJECT

public:
    enum Result { Copy = Accepted, Keep };

    ExportDialog(PictureSubject subject, QWidget* parent);

    PictureOptions options() const;
    /// "png", "svg" or "pdf".
    QString suffix() const;
    /// How the last save ended.
    void say(const QString& outcome);

signals:
    void saveAsked();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* makePictureTab();
    QWidget* makeTextTab();
    QWidget* makeRowsTab();
    template <typename Field>
    Field* addField(QFormLayout& form, const QString& label);
    QCheckBox* addSwitch(QFormLayout& form, const QString& text, const QString& name, bool isOn);
    void showLayout(const PictureOptions& from);
    void updatePreview();

    PictureSubject m_subject;
    QComboBox* m_format = nullptr;
    QComboBox* m_part = nullptr;
    QComboBox* m_style = nullptr;
    QSpinBox* m_width = nullptr;
    QSpinBox* m_height = nullptr;
    QSpinBox* m_typeSize = nullptr;
    QCheckBox* m_baseline = nullptr;
    QCheckBox* m_path = nullptr;
    QCheckBox* m_wait = nullptr;
    QCheckBox* m_blank = nullptr;
    QLineEdit* m_title = nullptr;
    QLineEdit* m_caption = nullptr;
    std::map<PicturePart, QCheckBox*> m_parts;
    std::vector<QLineEdit*> m_names; ///< by panel
    std::vector<RowPicker*> m_rows;  ///< by panel, or the chart's
    QLabel* m_preview;
    QLabel* m_sizeNote;
    QLabel* m_outcome;
    QLineEdit* m_command;
    bool m_isBuilt = false;
    Job m_job;
};

} // namespace ui
