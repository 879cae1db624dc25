#pragma once

#include "core/trace/Trace.h"
#include "ui/workspace/jobs/Job.h"

#include <QPlainTextEdit>

class QSyntaxHighlighter;

namespace ui {

/// CUDA host code in colour. It marks the lines that the last change made, and one chosen line.
class CodeView : public QPlainTextEdit {
public:
    explicit CodeView(QWidget* parent = nullptr);

    /// The same lines again keep their marks. Nothing counts as changed unless `compare` is set.
    void setLines(const std::vector<std::string>& lines, bool compare);
    /// `core::none` for no line.
    void selectLine(core::Index line);
    /// Shows the user's own file, once it is found in or below these folders.
    void showPlace(const core::Place& place, const QStringList& folders);
    bool isBusy() const { return m_finding.isBusy(); }

protected:
    void changeEvent(QEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    void mark();
    void scrollToMarks();

    QSyntaxHighlighter* m_colours;
    std::vector<std::string> m_lines;
    std::vector<bool> m_changed;
    core::Index m_selected = core::none;
    Job m_finding;
};

} // namespace ui
