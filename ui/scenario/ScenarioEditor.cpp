#include "ui/scenario/ScenarioEditor.h"

#include "ui/Text.h"
#include "ui/scenario/ScenarioColours.h"

#include <QAbstractItemView>
#include <QCompleter>
#include <QPainter>
#include <QRegularExpression>
#include <QStringListModel>

namespace ui {

ScenarioEditor::ScenarioEditor()
    : m_numbers(new QWidget(this)),
      m_colours(new ScenarioColours(document())),
      m_words(new QStringListModel(this)),
      m_completer(new QCompleter(m_words, this))
{
    setObjectName("scenario");
    setProperty("role", "code");
    setAccessibleName("Scenario");
    setAccessibleDescription(
        "Ctrl+Space lists what can come next, and Tab takes it. Ctrl+Tab leaves the editor.");
    setLineWrapMode(NoWrap);
    m_completer->setWidget(this);
    m_completer->setCompletionMode(QCompleter::UnfilteredPopupCompletion);
    m_completer->popup()->setObjectName("completions");
    m_numbers->installEventFilter(this);

    connect(m_completer, qOverload<const QString&>(&QCompleter::activated), this,
            &ScenarioEditor::complete);
    connect(this, &QPlainTextEdit::cursorPositionChanged, this, &ScenarioEditor::mark);
    connect(this, &QPlainTextEdit::blockCountChanged, this, &ScenarioEditor::placeNumbers);
    connect(this, &QPlainTextEdit::updateRequest, m_numbers, qOverload<>(&QWidget::update));
}

/// `toPlainText` would turn a non-breaking space into another, and so move all places after it.
std::string ScenarioEditor::text() const
{
    return document()->toRawText().replace(QChar::ParagraphSeparator, '\n').toStdString();
}

void ScenarioEditor::changeTo(const std::string& text, bool continues)
{
    const QString before = qt(this->text());
    const QString after = qt(text);
    const auto head = std::ranges::mismatch(before, after).in1 - before.begin();
    const auto tail =
        std::mismatch(before.rbegin(), before.rend() - head, after.rbegin(), after.rend() - head)
            .first -
        before.rbegin();
    QTextCursor cursor(document());
    cursor.setPosition(static_cast<int>(head));
    cursor.setPosition(static_cast<int>(before.size() - tail), QTextCursor::KeepAnchor);
    continues ? cursor.joinPreviousEditBlock() : cursor.beginEditBlock();
    cursor.insertText(after.mid(head, after.size() - head - tail));
    cursor.endEditBlock();
    cursor.setPosition(static_cast<int>(head));
    setTextCursor(cursor);
}

QTextCursor ScenarioEditor::cursorAt(core::Where where) const
{
    const QTextBlock block =
        document()->findBlockByNumber(std::min(static_cast<int>(where.line), blockCount() - 1));
    const std::string line = block.text().toStdString();
    QTextCursor cursor(block);
    cursor.setPosition(block.position() + positionOf(line, where.to));
    cursor.setPosition(block.position() + positionOf(line, where.from), QTextCursor::KeepAnchor);
    return cursor;
}

void ScenarioEditor::goTo(core::Where where)
{
    setTextCursor(cursorAt({where.line, where.from, where.from}));
}

void ScenarioEditor::setProblem(const std::optional<core::Remark>& problem)
{
    m_problem = problem ? std::optional(problem->where) : std::nullopt;
    mark();
}

void ScenarioEditor::mark()
{
    const auto wholeLine = [](QTextCursor cursor, const QColor& colour) {
        cursor.clearSelection();
        QTextEdit::ExtraSelection line{cursor, {}};
        line.format.setBackground(theme().tint(colour));
        line.format.setProperty(QTextFormat::FullWidthSelection, true);
        return line;
    };
    QList marks{wholeLine(textCursor(), theme().colour(core::Ink::Marker))};
    if (m_problem) {
        QTextEdit::ExtraSelection fault{cursorAt(*m_problem), {}};
        fault.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        fault.format.setUnderlineColor(theme().bad);
        marks << wholeLine(fault.cursor, theme().bad) << fault;
    }
    setExtraSelections(marks);
}

QTextCursor ScenarioEditor::typedWord() const
{
    static const QRegularExpression word(R"((?<![\w.])[^\W\d][\w-]*$)",
                                         QRegularExpression::UseUnicodePropertiesOption);
    QTextCursor cursor = textCursor();
    const auto length =
        word.match(cursor.block().text().left(cursor.positionInBlock())).capturedLength();
    cursor.setPosition(cursor.position() - static_cast<int>(length), QTextCursor::KeepAnchor);
    return cursor;
}

void ScenarioEditor::offerCompletions(bool isAsked)
{
    const QTextCursor word = typedWord();
    const QString typed = word.selectedText();
    QStringList words;
    if (isAsked || !typed.isEmpty()) {
        for (const std::string& found : core::scenario::completions(
                 text(), word.block().text().left(word.positionInBlock()).toStdString())) {
            if (qt(found).startsWith(typed) && qt(found) != typed)
                words << qt(found);
        }
    }
    m_words->setStringList(words);
    QAbstractItemView& popup = *m_completer->popup();
    if (words.isEmpty()) {
        popup.hide();
        return;
    }
    QRect place = cursorRect(word).translated(viewport()->pos());
    place.setWidth(popup.sizeHintForColumn(0) + 32);
    m_completer->complete(place);
    // With none chosen, Enter still ends the line, so a new name is not taken for an old one.
    popup.setCurrentIndex({});
}

void ScenarioEditor::complete(const QString& word)
{
    m_completer->popup()->hide();
    typedWord().insertText(word);
}

void ScenarioEditor::breakLine()
{
    static const QRegularExpression opening(R"(^(\s*)((for|if|graph|thread)\s+[^\s:\[]|else\b)?)");
    const QRegularExpressionMatch line =
        opening.match(textCursor().block().text().left(textCursor().positionInBlock()));
    QString indent = line.captured(1) + (line.capturedLength(2) > 0 ? "  " : "");
    QTextCursor cursor = textCursor();
    cursor.beginEditBlock();
    // An `end` that was typed at the depth of its block's lines moves out.
    const QString above = cursor.block().previous().text();
    if (cursor.block().text().trimmed() == "end" && indent.endsWith("  ") &&
        opening.match(above).captured(1) == indent) {
        QTextCursor start(cursor.block());
        start.setPosition(start.position() + 2, QTextCursor::KeepAnchor);
        start.removeSelectedText();
        indent.chop(2);
    }
    cursor.insertText('\n' + indent);
    cursor.endEditBlock();
    ensureCursorVisible();
}

void ScenarioEditor::keyPressEvent(QKeyEvent* event)
{
    QAbstractItemView& popup = *m_completer->popup();
    const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    const bool isTab = event->key() == Qt::Key_Tab && event->modifiers() == Qt::NoModifier;
    const QModelIndex chosen = popup.currentIndex();
    if (popup.isVisible() && (isTab || (isEnter && chosen.isValid()))) {
        complete(chosen.isValid() ? chosen.data().toString() : m_words->stringList().first());
    } else if (popup.isVisible() && event->key() == Qt::Key_Escape) {
        popup.hide();
    } else if (isEnter) {
        popup.hide();
        breakLine();
    } else if (isTab) {
        insertPlainText("  ");
    } else if (event->key() == Qt::Key_Space && event->modifiers() == Qt::ControlModifier) {
        offerCompletions(true);
    } else {
        const int revision = document()->revision();
        QPlainTextEdit::keyPressEvent(event);
        const bool typedLetter = !event->text().isEmpty() && event->text().back().isPrint();
        if (document()->revision() != revision && (typedLetter || popup.isVisible()))
            offerCompletions(false);
        else if (event->key() != Qt::Key_Shift)
            popup.hide();
    }
}

void ScenarioEditor::placeNumbers()
{
    const int width =
        fontMetrics().horizontalAdvance(QString::number(std::max(blockCount(), 10))) + 12;
    setViewportMargins(width, 0, 0, 0);
    m_numbers->setGeometry(QRect(contentsRect().topLeft(), QSize(width, contentsRect().height())));
}

void ScenarioEditor::paintNumbers()
{
    QPainter painter(m_numbers);
    painter.setFont(font());
    painter.setPen(theme().muted);
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const QRectF line = blockBoundingGeometry(block).translated(contentOffset());
        if (line.top() > viewport()->height())
            break;
        painter.drawText(QRectF(0, line.top(), m_numbers->width() - 6, line.height()),
                         Qt::AlignRight, QString::number(block.blockNumber() + 1));
    }
}

bool ScenarioEditor::eventFilter(QObject* watched, QEvent* event)
{
    if (watched == m_numbers && event->type() == QEvent::Paint)
        paintNumbers();
    return QPlainTextEdit::eventFilter(watched, event);
}

void ScenarioEditor::resizeEvent(QResizeEvent* event)
{
    QPlainTextEdit::resizeEvent(event);
    placeNumbers();
}

void ScenarioEditor::changeEvent(QEvent* event)
{
    QPlainTextEdit::changeEvent(event);
    if (event->type() == QEvent::StyleChange || event->type() == QEvent::FontChange) {
        setTabStopDistance(2 * fontMetrics().horizontalAdvance(' '));
        m_colours->rehighlight();
        placeNumbers();
        mark();
    }
}

} // namespace ui
