#pragma once

#include "core/chart/input/Controller.h"
#include "core/chart/input/Handles.h"
#include "core/records/Json.h"

#include <utility>

namespace web {

/// The page's timeline. It gives the Controller the browser's events, and the script its scenes.
class Viewer : public core::Controller {
public:
    enum class Range { OfWork, Kept };

    using Controller::Controller;

    void show(std::shared_ptr<const core::Chart> shown, Range kept);
    /// Of small text, by ASCII code.
    void setLetterWidths(std::vector<double> widths) { m_letterWidths = std::move(widths); }

    /// Takes a frame's size and the input since the last, and gives the scene, the tooltip and the
    /// details of the selection. It needs a chart. If that is of the request's `text`, its bars
    /// take the editor's gestures.
    core::Json frame(const core::Json& request);
    /// What the last such gesture asked for, once. Empty if there was none.
    core::TextRewrite takeRewrite() { return std::exchange(m_rewrite, {}); }

private:
    core::Point chartSize() const override { return m_size; }
    core::TextWidth textWidth() const;
    bool takeOnBars(const core::Json& event);
    void take(const core::Json& event);
    void pressKey(const std::string& key);
    core::Json detailsJson() const;

    core::Point m_size{1200, 500};
    std::vector<double> m_letterWidths;
    core::BarDrag m_bars;
    core::TextRewrite m_rewrite;
};

} // namespace web
