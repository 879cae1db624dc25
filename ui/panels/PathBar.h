#pragma once

#include "core/chart/layout/Scene.h"
#include "core/diagnosis/Diagnosis.h"

#include <QWidget>

namespace ui {

/// The critical path's breakdown as one stacked bar, with a key that gives each part's time.
class PathBar : public QWidget {
public:
    explicit PathBar(const core::Diagnosis& diagnosis);

    QSize sizeHint() const override { return {0, heightForWidth(width())}; }
    int heightForWidth(int width) const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Part {
        QString text;
        double share;
        core::Ink ink;
        double textWidth = 0;
    };

    /// Where each part's key begins, in the chart's units.
    std::vector<QPointF> placeKeys(double width) const;

    std::vector<Part> m_parts;
};

} // namespace ui
