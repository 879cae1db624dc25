#pragma once

#include "ui/workspace/jobs/Messages.h"

#include <QFrame>

class QLabel;

namespace ui {

/// A message across the top of the chart. It shows only while it has text.
class Banner : public QFrame {
    Q_OBJECT

public:
    /// The role is "info", "warning" or "error".
    Banner(const char* role, bool closable, QWidget* parent = nullptr);
    /// Shows what the channel says. Closing the banner clears the channel.
    Banner(const char* role, Messages& messages, Channel channel);

    void setText(const QString& text);
    QString text() const;

signals:
    void closed();

private:
    QLabel* m_label;
};

} // namespace ui
