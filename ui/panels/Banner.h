#pragma once

#include <QFrame>

class QLabel;

namespace ui {

/// A message across the top of the chart. It shows only while it has text.
class Banner : public QFrame {
public:
    /// The role is "info", "warning" or "error".
    Banner(const char* role, bool closable, QWidget* parent = nullptr);

    void setText(const QString& text);
    QString text() const;

private:
    QLabel* m_label;
};

} // namespace ui
