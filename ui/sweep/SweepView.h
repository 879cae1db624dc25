#pragma once

#include "core/chart/drawing/SweepPlot.h"
#include "ui/timeline/ScenePainter.h"

#include <QWidget>

namespace ui {

/// A sweep's plot. The pointer or the arrow keys pick a point, and a click or Enter opens it.
class SweepView : public QWidget {
    Q_OBJECT

public:
    explicit SweepView(QWidget* parent = nullptr);

    void setSweep(std::shared_ptr<const core::Sweep> sweep);
    /// Null until there is one.
    const std::shared_ptr<const core::Sweep>& sweep() const { return m_sweep; }
    /// There must be a sweep.
    core::SweepPlot plot() const;

signals:
    void pointChosen(std::size_t index);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    void light(std::optional<std::size_t> index, QPointF at);

    std::shared_ptr<const core::Sweep> m_sweep;
    std::optional<std::size_t> m_lit;
    QPointF m_tipAt;
    ScenePainter m_painter;
};

} // namespace ui
