#pragma once

#include <QLabel>

#include <map>

namespace ui {

/// A paragraph that takes the width it is given. QLabel lays its text out anew for each of
/// a layout's many questions, which slows a slider.
class Paragraph : public QLabel {
public:
    Paragraph(const QString& text, const char* role)
    {
        setTextFormat(Qt::PlainText);
        setText(text);
        setWordWrap(true);
        setProperty("role", role);
        setTextInteractionFlags(Qt::TextSelectableByMouse);
    }

    /// Use it in place of setText. It hides while the text is empty.
    void say(const QString& words)
    {
        if (words != text()) {
            m_heights.clear();
            setText(words);
        }
        setHidden(words.isEmpty());
    }

    QSize sizeHint() const override { return {1, fontMetrics().height()}; }
    QSize minimumSizeHint() const override { return sizeHint(); }

    int heightForWidth(int width) const override
    {
        ensurePolished();
        const auto [known, isNew] = m_heights.try_emplace({width, fontMetrics().height()});
        if (isNew)
            known->second = QLabel::heightForWidth(width);
        return known->second;
    }

private:
    mutable std::map<std::pair<int, int>, int> m_heights; ///< by width and height of the type
};

} // namespace ui
