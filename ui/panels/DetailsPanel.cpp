#include "ui/panels/DetailsPanel.h"

#include "ui/Widgets.h"

#include <QFormLayout>

namespace ui {

DetailsPanel::DetailsPanel(QWidget* parent)
    : QScrollArea(parent),
      m_title(makeLabel({}, "strong")),
      m_explanation(makeLabel({}, "value")),
      m_facts(new QFormLayout)
{
    setObjectName("selection");
    setAccessibleName("Details of the selection");
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(270);
    m_title->setMinimumWidth(1);
    m_explanation->setMinimumWidth(1);
    m_explanation->setObjectName("explanation");
    m_facts->setVerticalSpacing(2);
    m_facts->setHorizontalSpacing(10);
    auto* content = new QWidget;
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins(14, 8, 8, 8);
    layout->addWidget(m_title);
    layout->addWidget(m_explanation);
    layout->addLayout(m_facts);
    layout->addStretch();
    setWidget(content);
}

void DetailsPanel::setDetails(const core::Details& details)
{
    m_title->setText(qt(details.title));
    m_explanation->setText(qt(details.explanation));
    m_explanation->setVisible(!details.explanation.empty());
    // The labels are reused, since a dragged range changes their text at every pixel.
    while (m_facts->rowCount() > std::ssize(details.facts))
        m_facts->removeRow(m_facts->rowCount() - 1);
    QStringList spoken;
    for (int row = 0; const auto& [name, value] : details.facts) {
        if (row == m_facts->rowCount())
            m_facts->addRow(makeLabel({}, "small"), makeLabel({}, "value"));
        auto* left = static_cast<QLabel*>(m_facts->itemAt(row, QFormLayout::LabelRole)->widget());
        auto* right =
            static_cast<QLabel*>(m_facts->itemAt(row++, QFormLayout::FieldRole)->widget());
        left->setText(qt(name));
        left->setWordWrap(false);
        right->setText(qt(value));
        right->setToolTip(plainTip(qt(value)));
        right->setMinimumWidth(1);
        right->setTextInteractionFlags(Qt::TextSelectableByMouse);
        spoken << qt(name) + ": " + qt(value);
    }
    if (!details.explanation.empty())
        spoken << qt(details.explanation);
    setAccessibleDescription(spoken.join('\n'));
}

} // namespace ui
