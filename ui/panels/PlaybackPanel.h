#pragma once

#include "core/base/Units.h"

#include <QElapsedTimer>
#include <QTimer>
#include <QWidget>

#include <optional>

class QLabel;
class QPushButton;
class QSlider;

namespace ui {

class TimelineView;

/// Moves a playhead over the timeline, smoothly or call by call, and says what goes on there. The
/// playhead shows only while the panel does.
class PlaybackPanel : public QWidget {
public:
    explicit PlaybackPanel(TimelineView& timeline, QWidget* parent = nullptr);

    /// Stops, and takes the playhead away.
    void rewind();
    void togglePlaying();

protected:
    void hideEvent(QHideEvent* event) override;

private:
    void setPlaying(bool playing);
    void advance();
    /// Stops there; with no time, stays where it is.
    void stepTo(std::optional<core::Nanos> time);
    void showMoment(core::Nanos time);

    TimelineView& m_timeline;
    QPushButton* m_play;
    QSlider* m_position;
    QLabel* m_host;
    QLabel* m_code;
    QLabel* m_engines;
    QLabel* m_streams;
    QTimer m_ticks;
    QElapsedTimer m_sinceTick;
};

} // namespace ui
