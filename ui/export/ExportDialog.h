#pragma once

#include "ui/export/Picture.h"
#include "ui/workspace/Job.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QLabel;
class QSpinBox;

namespace ui {

class RowPicker;
class TimelineView;

/// The choices for a picture, beside a preview that follows them.
class ExportDialog : public QDialog {
public:
    enum Result { Save = Accepted, Copy };

    /// It starts from what the timeline shows, which must have a chart.
    ExportDialog(const TimelineView& timeline, QWidget* parent);

    PictureOptions options() const;
    /// "png", "svg" or "pdf".
    QString suffix() const;

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void updatePreview();

    std::shared_ptr<const core::Chart> m_chart;
    std::vector<core::Marker> m_markers;
    std::vector<core::Span> m_ranges; ///< for the entries of `m_part` after the first
    QComboBox* m_format;
    QComboBox* m_part;
    QComboBox* m_style;
    QSpinBox* m_width;
    QSpinBox* m_height;
    QCheckBox* m_baseline;
    RowPicker* m_rows;
    QLabel* m_preview;
    QLabel* m_sizeNote;
    Job m_job;
};

} // namespace ui
