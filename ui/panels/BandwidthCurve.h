#pragma once

#include "core/engine/Profile.h"
#include "ui/timeline/ScenePainter.h"

#include <QWidget>

namespace ui {

/// Copy speed against size, for each direction and kind of memory.
class BandwidthCurve : public QWidget {
public:
    explicit BandwidthCurve(const core::Profile& profile, QWidget* parent = nullptr);

    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    core::Link m_link;
    bool m_bothWays;
    ScenePainter m_painter;
};

} // namespace ui
