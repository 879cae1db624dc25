#pragma once

#include "core/scenario/Parser.h"

#include <QPlainTextEdit>

class QCompleter;
class QStringListModel;
class QSyntaxHighlighter;

namespace ui {

/// A scenario's text, with line numbers, colours, completion and its fault underlined.
class ScenarioEditor : public QPlainTextEdit {
    Q_OBJECT

public:
    ScenarioEditor();

    std::string text() const;
    /// Changes only what differs, as one step to undo. With `continues`, it joins the last step.
    void changeTo(const std::string& text, bool continues);
    void setProblem(const std::optional<core::Remark>& problem);
    void goTo(core::Where where);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QTextCursor cursorAt(core::Where where) const;
    /// Selects the part of a word that lies before the cursor.
    QTextCursor typedWord() const;
    void offerCompletions(bool isAsked);
    void complete(const QString& word);
    void breakLine();
    void mark();
    void placeNumbers();
    void paintNumbers();

    QWidget* m_numbers;
    QSyntaxHighlighter* m_colours;
    QStringListModel* m_words;
    QCompleter* m_completer;
    std::optional<core::Where> m_problem;
};

} // namespace ui
