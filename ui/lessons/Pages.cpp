#include "ui/lessons/Pages.h"

#include "core/scenario/Parser.h"
#include "ui/Text.h"
#include "ui/export/Picture.h"
#include "ui/lessons/Prose.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QPdfWriter>
#include <QTextBlock>
#include <QTextDocumentFragment>

namespace ui {

Pages::Pages(const QString& title) : m_title(title)
{
    m_document.setDefaultFont(font(textPixels));
    addPlain(title, font(24, true), 0);
}

void Pages::startBlock(int above, const QFont& face)
{
    QTextBlockFormat block;
    block.setTopMargin(above);
    QTextCharFormat format;
    format.setFont(face);
    if (!m_document.isEmpty())
        m_cursor.insertBlock(block, format);
    m_cursor.setCharFormat(format);
}

void Pages::addHeading(const QString& text, bool startsPage)
{
    addPlain(text, font(17, true), 18);
    m_headings.push_back(m_cursor.blockNumber());
    QTextBlockFormat block;
    block.setPageBreakPolicy(startsPage ? QTextFormat::PageBreak_AlwaysBefore
                                        : QTextFormat::PageBreak_Auto);
    m_cursor.mergeBlockFormat(block);
}

void Pages::addPlain(const QString& text, const QFont& face, int above)
{
    startBlock(above, face);
    m_cursor.insertText(text);
}

void Pages::append(const QString& text, const QFont& face)
{
    QTextCharFormat format;
    format.setFont(face);
    m_cursor.insertText(text, format);
}

void Pages::addCode(const QString& line, int above)
{
    QFont code = font(11);
    code.setFamilies({"DejaVu Sans Mono", "Liberation Mono", "Inter"});
    addPlain(line, code, above);
}

void Pages::addScenario(const std::string& text)
{
    for (int number = 0; const std::string& line : core::splitLines(text)) {
        ++number;
        addCode(QString("%1  ").arg(number, 2) + qt(line), number == 1 ? 6 : 0);
    }
}

void Pages::addProse(const QString& markdown)
{
    QTextDocument part;
    part.setDefaultFont(m_document.defaultFont());
    setProse(part, markdown);
    if (part.isEmpty())
        return;
    startBlock(6);
    m_cursor.insertFragment(QTextDocumentFragment(&part));
}

void Pages::addPicture(const core::Chart& chart, PictureOptions options)
{
    constexpr double width = 660;
    options.width = 2000;
    const QImage image = Picture(chart, std::move(options)).image();
    QTextImageFormat format;
    format.setName(QString("picture-%1").arg(m_cursor.position()));
    format.setWidth(std::min(width, 1.3 * width * image.width() / image.height()));
    format.setHeight(format.width() * image.height() / image.width());
    m_document.addResource(QTextDocument::ImageResource, format.name(), image);
    startBlock(6);
    m_cursor.insertImage(format);
}

void Pages::keepHeadingsWithText()
{
    const auto pageOf = [this](const QTextBlock& block) {
        const double top = m_document.documentLayout()->blockBoundingRect(block).top();
        const double inset = block.layout()->lineCount() > 0 ? block.layout()->lineAt(0).y() : 0;
        return static_cast<int>((top + inset) / m_document.pageSize().height());
    };
    QTextBlockFormat onNewPage;
    onNewPage.setPageBreakPolicy(QTextFormat::PageBreak_AlwaysBefore);
    for (const int number : m_headings) {
        const QTextBlock heading = m_document.findBlockByNumber(number);
        if (heading.next().isValid() && pageOf(heading.next()) > pageOf(heading))
            QTextCursor(heading).mergeBlockFormat(onNewPage);
    }
}

QByteArray Pages::pdf()
{
    constexpr int dotsPerInch = 96;
    QBuffer buffer;
    buffer.open(QBuffer::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setCreator("Streamscope " STREAMSCOPE_VERSION);
    writer.setTitle(m_title);
    writer.setResolution(dotsPerInch);
    writer.setPageSize(QPageSize(QPageSize::A4));
    writer.setPageMargins({16, 16, 16, 16}, QPageLayout::Millimeter);
    m_document.documentLayout()->setPaintDevice(&writer);
    m_document.setPageSize(writer.pageLayout().paintRectPixels(dotsPerInch).size());
    keepHeadingsWithText();
    m_document.print(&writer);
    m_document.documentLayout()->setPaintDevice(nullptr);
    return buffer.buffer();
}

} // namespace ui
