#pragma once

#include <QScrollArea>

class QToolButton;
class QVBoxLayout;

namespace ui {

class EditCard;
class Paragraph;
class WhatIfs;
class Workspace;

/// The run's list of edits with the gain of each, and the answers of the two searches.
class EditsPanel : public QScrollArea {
public:
    explicit EditsPanel(Workspace& workspace);

    /// There is no edit, nothing to undo or redo, and no search or answer.
    bool isEmpty() const;

private:
    QWidget* makeProgress();
    void refresh();
    void showCards();
    void showRanking();

    Workspace& m_workspace;
    WhatIfs& m_whatIfs;
    Paragraph* m_remark;
    QToolButton* m_keep;
    QToolButton* m_undo;
    QToolButton* m_redo;
    QToolButton* m_clear;
    QWidget* m_simulating;
    QVBoxLayout* m_list;
    std::vector<EditCard*> m_cards;
    QWidget* m_ranking = nullptr;
    Paragraph* m_notes;
};

} // namespace ui
