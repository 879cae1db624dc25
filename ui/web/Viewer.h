#pragma once

#include "core/chart/input/Controller.h"
#include "core/records/Json.h"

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
    /// details of the selection. It needs a chart.
    core::Json frame(const core::Json& request);

private:
    core::Point chartSize() const override { return m_size; }
    void take(const core::Json& event);
    void pressKey(const std::string& key);
    core::Json detailsJson() const;

    core::Point m_size{1200, 500};
    std::vector<double> m_letterWidths;
};

} // namespace web
