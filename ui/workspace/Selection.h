#pragma once

#include "core/chart/Layout.h"

#include <QObject>

namespace ui {

/// What is selected in the chart in view: a bar or a range of time, never both.
class Selection : public QObject {
    Q_OBJECT

public:
    const std::optional<core::Hit>& bar() const { return m_bar; }
    const std::optional<core::Span>& range() const { return m_range; }

    /// No hit, or one without a record, clears the selection.
    void selectBar(const std::optional<core::Hit>& hit)
    {
        m_bar = hit && hit->record.index != core::none ? hit : std::nullopt;
        m_range.reset();
        emit changed();
    }

    void selectRange(core::Span range)
    {
        m_bar.reset();
        m_range = range;
        emit changed();
    }

    void clear() { selectBar(std::nullopt); }

signals:
    void changed();

private:
    std::optional<core::Hit> m_bar;
    std::optional<core::Span> m_range;
};

} // namespace ui
