#include "ui/panels/Banner.h"

#include "ui/Widgets.h"

#include <QHBoxLayout>
#include <QToolButton>

namespace ui {

Banner::Banner(const char* role, bool closable, QWidget* parent)
    : QFrame(parent), m_label(makeLabel())
{
    setProperty("role", role);
    setObjectName(role);
    m_label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // A long file name must not widen the window.
    m_label->setMinimumWidth(1);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(12, 6, 6, 6);
    layout->addWidget(m_label, 1);
    if (closable) {
        auto* close = new QToolButton;
        close->setText("×");
        close->setAccessibleName("Close this message");
        close->setAutoRaise(true);
        connect(close, &QToolButton::clicked, this, [this] {
            setText({});
            emit closed();
        });
        layout->addWidget(close);
    }
    hide();
}

Banner::Banner(const char* role, Messages& messages, Channel channel) : Banner(role, true)
{
    connect(&messages, &Messages::changed, this,
            [this, &messages, channel] { setText(messages.text(channel)); });
    connect(this, &Banner::closed, &messages, [&messages, channel] { messages.clear(channel); });
}

void Banner::setText(const QString& text)
{
    m_label->setText(text);
    setVisible(!text.isEmpty());
}

QString Banner::text() const
{
    return m_label->text();
}

} // namespace ui
