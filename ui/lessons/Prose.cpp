#include "ui/lessons/Prose.h"

#include "ui/Theme.h"
#include "ui/Widgets.h"

#include <QTextBlock>
#include <QTextCursor>
#include <QTextDocument>
#include <QTextTable>

namespace ui {

namespace {

// Characters for private use carry the ends of a subscript or a superscript through the Markdown.
constexpr QChar subscriptMark(0xE000);
constexpr QChar superscriptMark(0xE001);
constexpr QChar closingMark(0xE002);

QString withScriptsMarked(const QString& markdown)
{
    const std::string text = markdown.toStdString();
    QString marked;
    std::size_t done = 0;
    bool inCode = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        inCode ^= text[at] == '`';
        const std::size_t end = text[at] == '{' && !inCode && core::opensScript(text, at)
                                    ? text.find_first_of("}\n", at)
                                    : std::string::npos;
        if (end == std::string::npos || text[end] != '}')
            continue;
        marked += qt(text.substr(done, at - 1 - done)) +
                  (text[at - 1] == '_' ? subscriptMark : superscriptMark) +
                  qt(text.substr(at + 1, end - at - 1)) + closingMark;
        done = (at = end) + 1;
    }
    return marked + qt(text.substr(done));
}

void setScripts(QTextDocument& document)
{
    for (const QChar mark : {subscriptMark, superscriptMark}) {
        for (QTextCursor opening; !(opening = document.find(mark)).isNull();) {
            opening.removeSelectedText();
            QTextCursor closing = document.find(closingMark, opening);
            if (closing.isNull())
                continue;
            closing.removeSelectedText();
            opening.setPosition(closing.position(), QTextCursor::KeepAnchor);
            QTextCharFormat format;
            format.setVerticalAlignment(mark == subscriptMark ? QTextCharFormat::AlignSubScript
                                                              : QTextCharFormat::AlignSuperScript);
            opening.mergeCharFormat(format);
        }
    }
}

void ruleTables(QTextDocument& document)
{
    for (QTextFrame* frame : document.rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setBorder(1);
            format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
            format.setBorderBrush(QColor(Qt::gray));
            format.setBorderCollapse(true);
            format.setCellPadding(4);
            format.setTopMargin(6);
            table->setFormat(format);
        }
    }
}

} // namespace

void setProse(QTextDocument& document, const QString& markdown)
{
    // Qt names tables only as a part of GitHub's dialect, in which _this_ would be underlined.
    constexpr int tables = 0x0100;
    document.setMarkdown(withScriptsMarked(markdown),
                         QTextDocument::MarkdownFeatures::fromInt(tables) |
                             QTextDocument::MarkdownNoHTML);
    setScripts(document);
    ruleTables(document);
    std::vector<QTextFragment> fragments;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        if (block.position() > 0 && block.textList() == nullptr &&
            QTextCursor(block).currentTable() == nullptr &&
            !block.blockFormat().hasProperty(QTextFormat::BlockCodeFence)) {
            QTextBlockFormat spaced;
            spaced.setTopMargin(0.6 * document.defaultFont().pixelSize());
            QTextCursor(block).mergeBlockFormat(spaced);
        }
        for (auto part = block.begin(); !part.atEnd(); ++part)
            fragments.push_back(part.fragment());
    }
    std::vector<std::pair<QTextCursor, QTextCharFormat>> changes;
    for (const QTextFragment& fragment : fragments) {
        QTextCharFormat format = fragment.charFormat();
        if (format.fontWeight() > QFont::DemiBold)
            format.setFontWeight(QFont::DemiBold); // the boldest that is bundled
        format.setAnchor(false);
        format.clearProperty(QTextFormat::AnchorHref);
        // Qt gives code the system's font at the system's size, which a bare host may lack.
        if (format.fontFixedPitch() || format.hasProperty(QTextFormat::FontFamilies)) {
            format = {};
            format.setFontFamilies({"DejaVu Sans Mono", "Liberation Mono", "Inter"});
            format.setFontFixedPitch(true);
            format.setProperty(QTextFormat::FontPixelSize, document.defaultFont().pixelSize() - 1);
        }
        QTextCursor cursor(&document);
        cursor.setPosition(fragment.position());
        cursor.setPosition(fragment.position() + fragment.length(), QTextCursor::KeepAnchor);
        changes.emplace_back(cursor, format);
    }
    for (auto& [cursor, format] : changes)
        cursor.setCharFormat(format);
}

QString plainProse(const std::string& markdown)
{
    QTextDocument document;
    setProse(document, qt(markdown));
    return document.toPlainText();
}

void linkTerms(QTextDocument& document, const std::vector<core::Term>& glossary,
               std::set<std::size_t>& seen)
{
    // The longest first, so that "default stream" is not taken for "stream".
    std::multimap<std::size_t, std::pair<QString, std::size_t>, std::greater<>> spellings;
    for (std::size_t term = 0; term < glossary.size(); ++term) {
        for (const std::string& spelling : glossary[term].spellings)
            spellings.emplace(spelling.size(), std::pair(qt(spelling), term));
    }
    for (const auto& [length, entry] : spellings) {
        const auto& [spelling, term] = entry;
        for (QTextCursor found(&document); !seen.contains(term);) {
            found = document.find(spelling, found, QTextDocument::FindWholeWords);
            if (found.isNull())
                break;
            if (found.charFormat().isAnchor() || found.charFormat().fontFixedPitch())
                continue;
            QTextCharFormat link;
            link.setAnchor(true);
            link.setAnchorHref(QString::number(term));
            link.setForeground(theme().accent);
            found.mergeCharFormat(link);
            seen.insert(term);
        }
    }
}

QString flipInstruction(const core::LessonRun& run)
{
    const core::Parameter& parameter = run.workload->parameter(run.flipped);
    return "Set " + qt(parameter.label) + " to “" +
           qt(parameter.format(run.settings.values.at(run.flipped))) + "”";
}

QString differenceNote(const core::LessonStep& step, const std::vector<std::string>& failed)
{
    if (failed.empty())
        return {};
    return ("This GPU behaves differently from the lesson's rule. " +
            joinedLines(failed).replace('\n', ' ') + ' ' + qt(step.otherwise))
        .trimmed();
}

} // namespace ui
