#include "ui/Elided.h"

#include <QStyleOptionButton>
#include <QStylePainter>

namespace ui {

ElidedLabel::ElidedLabel(const char* role)
{
    setTextFormat(Qt::PlainText);
    setProperty("role", role);
    setMinimumWidth(1);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/)
{
    QStylePainter painter(this);
    const QRect room = contentsRect();
    painter.drawItemText(room, static_cast<int>(alignment().toInt()), palette(), isEnabled(),
                         fontMetrics().elidedText(text(), Qt::ElideRight, room.width()),
                         foregroundRole());
}

ElidedButton::ElidedButton(const QString& text) : QPushButton(text)
{
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void ElidedButton::initStyleOption(QStyleOptionButton* option) const
{
    QPushButton::initStyleOption(option);
    const int room = style()->subElementRect(QStyle::SE_PushButtonContents, option, this).width();
    option->text = fontMetrics().elidedText(text(), Qt::ElideRight, room, Qt::TextShowMnemonic);
}

} // namespace ui
