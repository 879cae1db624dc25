#include "ui/help/Manual.h"

#include <QDir>
#include <QRegularExpression>
#include <QVariant>
#include <QWidget>

namespace ui {
namespace {

constexpr const char* topicProperty = "helpTopic";
constexpr const char* firstPage = "guide.md";

void addSections(const QString& file, std::vector<ManualSection>& sections)
{
    QString page;
    bool isInCode = false;
    for (const QString& line : manualPage(file).split('\n')) {
        isInCode ^= line.startsWith("```");
        if (const QString heading = line.section(' ', 1); line.startsWith('#') && !isInCode) {
            sections.push_back({file + '#' + anchorOf(heading), page + heading, {}});
            page = page.isEmpty() ? heading + ": " : page;
        } else if (!page.isEmpty()) {
            sections.back().text += line + '\n';
        }
    }
}

} // namespace

QString manualPage(const QString& file)
{
    QFile page(":/manual/" + QFileInfo(file).fileName());
    return page.open(QFile::ReadOnly) ? QString::fromUtf8(page.readAll()) : QString();
}

QString anchorOf(const QString& heading)
{
    static const QRegularExpression punctuation(R"([^\w -])");
    return heading.toLower().remove(punctuation).replace(' ', '-');
}

const std::vector<ManualSection>& manualSections()
{
    static const std::vector<ManualSection> all = [] {
        std::vector<ManualSection> sections;
        addSections(firstPage, sections);
        for (const QString& file : QDir(":/manual").entryList({"*.md"})) {
            if (file != firstPage && file != "architecture.md")
                addSections(file, sections);
        }
        return sections;
    }();
    return all;
}

std::vector<ManualSection> searchManual(const QString& words)
{
    constexpr qsizetype worthOfATitle = 20;
    std::multimap<qsizetype, ManualSection, std::greater<>> found;
    for (const ManualSection& section : manualSections()) {
        qsizetype least = INT_MAX;
        for (const QString& word : words.split(' ', Qt::SkipEmptyParts))
            least = std::min(least, worthOfATitle * section.title.count(word, Qt::CaseInsensitive) +
                                        section.text.count(word, Qt::CaseInsensitive));
        if (least > 0)
            found.emplace(least, section);
    }
    std::vector<ManualSection> best;
    for (const auto& [score, section] : found)
        best.push_back(section);
    return best;
}

void setHelpTopic(QWidget& widget, const char* topic)
{
    widget.setProperty(topicProperty, topic);
}

QString helpTopicOf(const QWidget* widget)
{
    for (; widget != nullptr; widget = widget->parentWidget()) {
        if (const QVariant topic = widget->property(topicProperty); topic.isValid())
            return topic.toString();
    }
    return firstPage;
}

} // namespace ui
