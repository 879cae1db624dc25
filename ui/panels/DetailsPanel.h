#pragma once

#include "core/chart/details/Details.h"

#include <QScrollArea>

class QFormLayout;
class QLabel;

namespace ui {

/// The facts of what is selected, as text that can be copied.
class DetailsPanel : public QScrollArea {
public:
    explicit DetailsPanel(QWidget* parent = nullptr);

    void setDetails(const core::Details& details);

private:
    QLabel* m_title;
    QLabel* m_explanation;
    QFormLayout* m_facts;
};

} // namespace ui
