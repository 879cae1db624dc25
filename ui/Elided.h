#pragma once

// Widgets whose one line of text ends in an ellipsis where it does not fit. text() stays whole.

#include <QLabel>
#include <QPushButton>

namespace ui {

class ElidedLabel : public QLabel {
public:
    /// `role` names a rule in resources/style.qss.
    explicit ElidedLabel(const char* role);

protected:
    void paintEvent(QPaintEvent* event) override;
};

class ElidedButton : public QPushButton {
public:
    explicit ElidedButton(const QString& text);

protected:
    void initStyleOption(QStyleOptionButton* option) const override;
};

} // namespace ui
