#include "ui/panels/CodeView.h"

#include "core/workload/Listing.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/workspace/files/SourceFiles.h"

#include <QRegularExpression>
#include <QScrollBar>
#include <QSyntaxHighlighter>
#include <QTextBlock>

namespace ui {
namespace {

/// Qt's layout of plain text has no indents, so a line that wraps is laid out once more.
class HangingLayout : public QPlainTextDocumentLayout {
public:
    using QPlainTextDocumentLayout::QPlainTextDocumentLayout;

    QRectF blockBoundingRect(const QTextBlock& block) const override
    {
        const QRectF plain = QPlainTextDocumentLayout::blockBoundingRect(block);
        QTextLayout* text = block.isValid() ? block.layout() : nullptr;
        if (text == nullptr || text->lineCount() < 2 || text->lineAt(1).x() != text->lineAt(0).x())
            return plain;
        const QTextLine first = text->lineAt(0);
        const double left = first.x();
        const double width = first.width();
        const auto spaces = static_cast<int>(block.text().indexOf(block.text().trimmed()));
        const double indent = std::min(first.cursorToX(spaces) - left +
                                           4 * QFontMetricsF(text->font()).horizontalAdvance(' '),
                                       width / 2);
        double y = 0;
        text->beginLayout();
        for (QTextLine line = text->createLine(); line.isValid(); line = text->createLine()) {
            const double hang = line.lineNumber() == 0 ? 0 : indent;
            line.setLeadingIncluded(true);
            line.setLineWidth(width - hang);
            line.setPosition({left + hang, y});
            y += line.height();
        }
        text->endLayout();
        QTextBlock(block).setLineCount(text->lineCount());
        return QPlainTextDocumentLayout::blockBoundingRect(block);
    }
};

class CudaColours : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& text) override
    {
        using Rule = std::pair<QRegularExpression, QColor Theme::*>;
        // A later rule paints over an earlier one.
        static const std::array rules{
            Rule{R"(\b\d+\b|"[^"]*")", &Theme::bad},
            Rule{R"(\b(const|for|sizeof|size_t|unsigned|float|double|int|void)\b)",
                 &Theme::keyword},
            Rule{R"(\b(cuda|cufft)\w+(?=\())", &Theme::accent},
            Rule{R"(\w+(<\d+>)?<<<|>>>)", &Theme::good}, Rule{"//.*", &Theme::muted}};
        for (const auto& [pattern, colour] : rules) {
            for (const QRegularExpressionMatch& match : pattern.globalMatch(text))
                setFormat(static_cast<int>(match.capturedStart()),
                          static_cast<int>(match.capturedLength()), theme().*colour);
        }
    }
};

} // namespace

CodeView::CodeView(QWidget* parent) : QPlainTextEdit(parent), m_colours(new CudaColours(this))
{
    auto* text = new QTextDocument(this);
    text->setDocumentLayout(new HangingLayout(text));
    setDocument(text);
    m_colours->setDocument(text);
    setObjectName("code");
    setAccessibleName("CUDA code");
    setReadOnly(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setFrameShape(NoFrame);
    setViewportMargins(16, 0, 0, 0);
    connect(&m_finding, &Job::failed, this, [this](core::Fault, const QString& message) {
        setLines({"// " + message.toStdString()}, false);
    });
}

void CodeView::showPlace(const core::Place& place, const QStringList& folders)
{
    m_finding.start([this, place, folders](const core::Progress& progress) -> Job::Finish {
        return [this, line = place.line, lines = linesOfSource(qt(place.file), folders, progress)] {
            setLines(lines, false);
            selectLine(line - 1);
        };
    });
}

void CodeView::setLines(const std::vector<std::string>& lines, bool compare)
{
    m_finding.cancel();
    m_selected = core::none;
    if (lines != m_lines) {
        // Comparing takes time and memory by the product of the two lengths.
        constexpr std::size_t mostCompared = 1000;
        const bool isShort = std::max(lines.size(), m_lines.size()) <= mostCompared;
        m_changed = compare && isShort ? core::changedLines(m_lines, lines)
                                       : std::vector<bool>(lines.size());
        m_lines = lines;
        setPlainText(joinedLines(lines));
        scrollToMarks();
    }
    mark();
}

void CodeView::selectLine(core::Index line)
{
    m_selected = line < m_lines.size() ? line : core::none;
    mark();
    if (m_selected != core::none)
        scrollToMarks();
}

/// To the chosen line; else to the first change in the timed part; else to any; else to that part.
void CodeView::scrollToMarks()
{
    const auto timed = std::ranges::find_if(m_lines,
                                            [](const std::string& line) {
                                                return line.starts_with(core::timingComment);
                                            }) -
                       m_lines.begin();
    auto changed = std::find(m_changed.begin() + timed, m_changed.end(), true);
    if (changed == m_changed.end())
        changed = std::ranges::find(m_changed, true);
    const std::int64_t line = m_selected != core::none     ? m_selected
                              : changed != m_changed.end() ? changed - m_changed.begin()
                                                           : timed;
    const int rows = std::max(1, viewport()->height() / fontMetrics().lineSpacing());
    const bool showsWithTimedPart = line >= timed && line < timed + rows * 2 / 3;
    const std::int64_t top =
        std::max<std::int64_t>(0, showsWithTimedPart ? timed : line - rows / 4);
    verticalScrollBar()->setValue(
        document()->findBlockByNumber(static_cast<int>(top)).firstLineNumber());
}

void CodeView::mark()
{
    QList<QTextEdit::ExtraSelection> marks;
    for (core::Index line = 0; line < m_lines.size(); ++line) {
        if (line != m_selected && !m_changed[line])
            continue;
        QTextEdit::ExtraSelection& added = marks.emplace_back();
        added.cursor = QTextCursor(document()->findBlockByNumber(static_cast<int>(line)));
        added.format.setBackground(
            theme().tint(line == m_selected ? theme().accent : theme().warning, 0.22F));
        added.format.setProperty(QTextFormat::FullWidthSelection, true);
    }
    setExtraSelections(marks);
}

void CodeView::changeEvent(QEvent* event)
{
    QPlainTextEdit::changeEvent(event);
    if (event->type() == QEvent::StyleChange) {
        m_colours->rehighlight();
        mark();
    }
}

void CodeView::showEvent(QShowEvent* event)
{
    QPlainTextEdit::showEvent(event);
    scrollToMarks();
}

} // namespace ui
