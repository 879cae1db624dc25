#include "ui/panels/PlaybackPanel.h"

#include "core/chart/details/Moment.h"
#include "ui/Elided.h"
#include "ui/Widgets.h"
#include "ui/timeline/Captions.h"
#include "ui/timeline/TimelineView.h"

#include <QGridLayout>
#include <QPushButton>
#include <QScrollArea>
#include <QSlider>

namespace ui {
namespace {

constexpr int positions = 1000;
constexpr double msPerView = 15'000; ///< to cross what is in view, at any zoom

QString linesOf(const std::vector<core::Attribute>& states)
{
    constexpr std::size_t mostLines = 64;
    QStringList lines;
    for (const auto& [name, state] : std::span(states).first(std::min(states.size(), mostLines)))
        lines << qt(name) + ": " + qt(state);
    return lines.join('\n');
}

} // namespace

PlaybackPanel::PlaybackPanel(TimelineView& timeline, QWidget* parent)
    : QWidget(parent),
      m_timeline(timeline),
      m_play(new QPushButton),
      m_position(new QSlider(Qt::Horizontal)),
      m_host(makeLabel({}, "strong")),
      m_code(new ElidedLabel("code")),
      m_engines(makeLabel({}, "value")),
      m_streams(makeLabel({}, "value"))
{
    auto* controls = new QHBoxLayout;
    controls->setContentsMargins(pageMargin, 6, pageMargin, 0);
    m_play->setObjectName("play");
    m_play->setMinimumWidth(64);
    controls->addWidget(m_play);
    using Step = std::optional<core::Nanos> (*)(const core::Trace&, core::Nanos);
    const auto addStep = [&](const char* text, const char* name, Step step) {
        auto* button = new QPushButton(text);
        button->setObjectName(name);
        button->setAutoRepeat(true);
        controls->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, step] {
            if (m_timeline.chart())
                stepTo(
                    step(*m_timeline.chart()->trace,
                         m_timeline.playhead().value_or(m_timeline.chart()->workAlone.start - 1)));
        });
    };
    addStep("Previous call", "previous-call", [](const core::Trace& trace, core::Nanos from) {
        return stepByCall(trace, from, true);
    });
    addStep("Next call", "next-call", [](const core::Trace& trace, core::Nanos from) {
        return stepByCall(trace, from, false);
    });
    addStep("Next operation", "next-operation", core::stepByOperation);
    m_position->setRange(0, positions);
    m_position->setPageStep(positions / 20);
    m_position->setObjectName("playhead");
    m_position->setAccessibleName("Playhead");
    controls->addWidget(m_position, 1);

    auto* state = new QWidget;
    state->setObjectName("playback");
    auto* grid = new QGridLayout(state);
    grid->setContentsMargins(pageMargin, 2, pageMargin, 4);
    grid->setVerticalSpacing(4);
    for (const auto& [label, name] : {std::pair(m_host, "playback-host"),
                                      {m_code, "playback-code"},
                                      {m_engines, "playback-engines"},
                                      {m_streams, "playback-streams"}}) {
        label->setObjectName(name);
        label->setAlignment(Qt::AlignTop);
        label->setMinimumWidth(1);
    }
    grid->addWidget(m_host, 0, 0, 1, 2);
    grid->addWidget(m_code, 1, 0, 1, 2);
    grid->addWidget(m_engines, 2, 0);
    grid->addWidget(m_streams, 2, 1);
    grid->setRowStretch(2, 1);
    grid->setColumnStretch(0, 2);
    grid->setColumnStretch(1, 3);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(controls);
    column->addWidget(makeScrollArea(state));

    m_ticks.setInterval(20);
    connect(&m_ticks, &QTimer::timeout, this, &PlaybackPanel::advance);
    connect(m_play, &QPushButton::clicked, this, &PlaybackPanel::togglePlaying);
    connect(m_position, &QSlider::valueChanged, this, [this](int position) {
        if (const auto& chart = m_timeline.chart())
            stepTo(chart->workAlone.start + chart->workAlone.length() * position / positions);
    });
    rewind();
}

void PlaybackPanel::rewind()
{
    setPlaying(false);
    m_timeline.setPlayhead(std::nullopt);
    const QSignalBlocker blocker(m_position);
    m_position->setValue(0);
    m_host->setText("Play the run slowly, or step through it call by call.");
    for (QLabel* label : {m_code, m_engines, m_streams})
        label->clear();
}

void PlaybackPanel::setPlaying(bool playing)
{
    playing ? m_ticks.start() : m_ticks.stop();
    m_sinceTick.start();
    m_play->setText(playing ? "Pause" : "Play");
}

void PlaybackPanel::togglePlaying()
{
    if (!m_timeline.chart())
        return;
    const core::Span work = m_timeline.chart()->workAlone;
    if (m_timeline.playhead().value_or(work.end) >= work.end)
        showMoment(std::max(work.start,
                            m_timeline.range().start < work.end ? m_timeline.range().start : 0));
    setPlaying(!m_ticks.isActive());
}

void PlaybackPanel::advance()
{
    const double share = static_cast<double>(m_sinceTick.restart()) / msPerView;
    const core::Nanos end = m_timeline.chart()->workAlone.end;
    const core::Nanos time =
        m_timeline.playhead().value_or(0) + 1 +
        static_cast<core::Nanos>(share * static_cast<double>(m_timeline.range().length()));
    showMoment(std::min(time, end));
    if (time >= end)
        setPlaying(false);
}

void PlaybackPanel::stepTo(std::optional<core::Nanos> time)
{
    setPlaying(false);
    if (time)
        showMoment(*time);
}

void PlaybackPanel::showMoment(core::Nanos time)
{
    const core::Chart& chart = *m_timeline.chart();
    m_timeline.setPlayhead(time);
    if (const core::Span view = m_timeline.range(); time < view.start || time > view.end)
        m_timeline.zoomTo({time - view.length() / 10, time - view.length() / 10 + view.length()});
    const QSignalBlocker blocker(m_position);
    m_position->setValue(
        static_cast<int>(std::clamp(static_cast<double>(time - chart.workAlone.start) /
                                        static_cast<double>(chart.workAlone.length()),
                                    0.0, 1.0) *
                         positions));

    const core::Moment moment = momentAt(chart, time);
    m_host->setText("At " + qt(core::formatDuration(time)) + ", the host is " + qt(moment.host));
    m_code->setText(moment.line == core::none ? "" : qt(chart.trace->code[moment.line]).trimmed());
    m_engines->setText(linesOf(moment.engines));
    m_streams->setText(linesOf(moment.streams));
}

void PlaybackPanel::hideEvent(QHideEvent*)
{
    rewind();
}

} // namespace ui
