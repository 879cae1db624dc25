#include "ui/help/HelpPanel.h"

#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/help/Manual.h"

#include <QAbstractTextDocumentLayout>
#include <QBoxLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>
#include <QToolButton>

namespace ui {
namespace {

/// Qt's Markdown has its own colours and fonts, and code that does not wrap.
void restyle(QTextDocument& document)
{
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        QTextBlockFormat format = block.blockFormat();
        format.setNonBreakableLines(false);
        format.setTopMargin(format.headingLevel() > 0 ? 14 : format.topMargin());
        QTextCursor(block).setBlockFormat(format);
        for (const QTextLayout::FormatRange& range : block.textFormats()) {
            QTextCharFormat change;
            if (range.format.isAnchor())
                change.setForeground(theme().accent);
            if (range.format.fontFixedPitch() ||
                range.format.hasProperty(QTextFormat::FontPointSize))
                change.setProperty(QTextFormat::FontPixelSize, qRound(12 * theme().scale));
            QTextCursor part(block);
            part.setPosition(block.position() + range.start);
            part.setPosition(part.position() + range.length, QTextCursor::KeepAnchor);
            part.mergeCharFormat(change);
        }
    }
    for (QTextFrame* frame : document.rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setBorderCollapse(true);
            format.setBorder(1);
            format.setBorderBrush(theme().line);
            format.setCellPadding(4);
            table->setFormat(format);
        }
    }
}

} // namespace

HelpPanel::HelpPanel() : m_search(new QLineEdit), m_found(new QListWidget), m_page(new QTextBrowser)
{
    m_search->setObjectName("help-search");
    m_search->setAccessibleName("Search the manual");
    m_search->setPlaceholderText("Search the manual");
    m_found->setObjectName("help-found");
    m_found->setAccessibleName("Sections of the manual");
    m_found->setWordWrap(true);
    m_found->setSpacing(2);
    m_found->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_page->setObjectName("help-page");
    m_page->setAccessibleName("The manual");
    m_page->setOpenLinks(false);
    m_page->document()->setDocumentMargin(12);
    QToolButton* contents = makeLink("Contents", "help-contents");
    QToolButton* close = makeLink("Close", "help-close");

    auto* top = new QHBoxLayout;
    top->setContentsMargins(12, 6, 8, 0);
    top->addWidget(m_search, 1);
    top->addWidget(contents);
    top->addWidget(close);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(top);
    for (QFrame* part : std::initializer_list<QFrame*>{m_found, m_page}) {
        part->setFrameShape(QFrame::NoFrame);
        column->addWidget(part);
    }
    m_found->hide();

    const auto open = [this](const QListWidgetItem* item) {
        if (item != nullptr && item->flags() != Qt::NoItemFlags)
            showTopic(item->data(Qt::UserRole).toString());
    };
    connect(m_search, &QLineEdit::textEdited, this, &HelpPanel::list);
    connect(m_search, &QLineEdit::returnPressed, this, [=, this] { open(m_found->item(0)); });
    connect(m_found, &QListWidget::itemClicked, this, open);
    connect(m_found, &QListWidget::itemActivated, this, open);
    connect(contents, &QToolButton::clicked, this, [this] { list({}); });
    connect(close, &QToolButton::clicked, this, &HelpPanel::closed);
    connect(m_page, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
        showTopic((link.path().isEmpty() ? m_file : link.path()) + '#' + link.fragment());
    });
}

void HelpPanel::list(const QString& words)
{
    m_found->clear();
    for (const ManualSection& section : searchManual(words))
        (new QListWidgetItem(section.title, m_found))->setData(Qt::UserRole, section.topic);
    if (m_found->count() == 0)
        (new QListWidgetItem("No section has all of these words.", m_found))
            ->setFlags(Qt::NoItemFlags);
    m_page->hide();
    m_found->show();
}

void HelpPanel::showTopic(const QString& topic)
{
    static const QRegularExpression picture(R"(!\[[^\]]*\]\([^)]*\))");
    QString page = manualPage(topic.section('#', 0, 0));
    if (page.isEmpty())
        return;
    m_file = topic.section('#', 0, 0);
    m_page->setMarkdown(page.remove(picture));
    restyle(*m_page->document());
    m_page->show();
    m_page->setFocus();
    m_found->hide();
    // The page has its width only once it is laid out.
    afterThisEvent(*this, [this, anchor = topic.section('#', 1)] {
        const QTextDocument& document = *m_page->document();
        for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
            if (block.blockFormat().headingLevel() == 0 || anchorOf(block.text()) != anchor)
                continue;
            m_page->setTextCursor(QTextCursor(block));
            m_page->verticalScrollBar()->setValue(
                qRound(document.documentLayout()->blockBoundingRect(block).top()) - 8);
        }
    });
}

} // namespace ui
