#pragma once

#include "ui/workspace/course/LessonPlayer.h"

#include <QWidget>

#include <set>

class QPushButton;
class QVBoxLayout;

namespace ui {

/// One step of a lesson, as things stand when it is made: its text, question, outcome and the way
/// on.
class StepView : public QWidget {
    Q_OBJECT

public:
    /// `isRunning` tells a run under way from one that failed.
    StepView(LessonPlayer& player, const std::vector<core::Term>& glossary, bool isRunning);

    /// Where the keyboard goes on from.
    QWidget* firstControl() const { return m_first; }
    /// What to scroll to once the outcome is there; else null.
    QWidget* news() const { return m_news; }

signals:
    void flipAsked();
    void finished();
    void handoutAsked();
    void handInAsked();
    void programAsked(const std::string& text);

private:
    QWidget* addProse(const std::string& markdown, const char* role = "");
    void addOptions();
    void addPuzzle();
    void addOutcome();
    void addChangedCode();
    QPushButton* addMainButton(const QString& text, const char* name);
    void addWayOn(bool isRunning);

    LessonPlayer& m_player;
    const std::vector<core::Term>& m_glossary;
    std::set<std::size_t> m_linked;
    QVBoxLayout* m_column;
    QWidget* m_first = nullptr;
    QWidget* m_news = nullptr;
};

} // namespace ui
